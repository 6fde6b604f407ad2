//! Names the file of each object.

use std::collections::HashMap;

use crate::kube::{self, Id};
use crate::support::digest::sha256;

/// Leaves room for the folders within the path limit of Windows.
const MAX_STEM: usize = 110;

/// `ROLE/KIND-NAME.yaml` for each object, in lower case, so that no disk confuses two of them.
///
/// A name depends on its own object alone, unless two objects want the same. Then one that is
/// spelt exactly so keeps it, and the others get a hash of their identity.
pub fn assign(ids: &[&Id]) -> Vec<String> {
    let stems: Vec<(String, bool)> = ids.iter().map(|id| stem(id)).collect();
    let mut claims: HashMap<&str, (usize, usize)> = HashMap::new();
    for (stem, is_exact) in &stems {
        let (all, exact) = claims.entry(stem).or_default();
        *all += 1;
        *exact += usize::from(*is_exact);
    }
    let name = |(id, (stem, is_exact)): (&&Id, &(String, bool))| match claims[stem.as_str()] {
        (1, _) => format!("{stem}.yaml"),
        (_, 1) if *is_exact => format!("{stem}.yaml"),
        // No stem contains `+`, so this cannot be the plain name of a third object.
        _ => format!("{stem}+{}.yaml", &sha256(format!("{}/{id}", id.group).as_bytes())[..10]),
    };
    ids.iter().zip(&stems).map(name).collect()
}

/// The path without its extension, and whether it spells the object's name exactly.
fn stem(id: &Id) -> (String, bool) {
    let mut wanted = match id.is(kube::CRD) {
        true => id.name.clone(),
        false => format!("{}-{}", id.kind.to_lowercase(), id.stable_name()),
    };
    if let Some(namespace) = &id.namespace {
        wanted = format!("{wanted}_{namespace}");
    }
    let portable = |c: char| {
        if c.is_ascii_alphanumeric() || "-.".contains(c) { c.to_ascii_lowercase() } else { '_' }
    };
    let mut safe: String = wanted.chars().map(portable).take(MAX_STEM).collect();
    // Helm renders nothing from a file that starts with `_`, and does not package a hidden one.
    if safe.starts_with(['_', '.']) {
        safe.insert(0, 'x');
    }
    let is_exact = safe == wanted && id.stable_name() == id.name;
    (format!("{}/{safe}", kube::role(&id.group, &id.kind)), is_exact)
}
