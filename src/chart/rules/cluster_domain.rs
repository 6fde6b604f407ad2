//! `global.clusterDomain`: the addresses within the cluster follow its domain.

use super::Context;
use crate::chart::ValueSpec;
use crate::chart::plan::{Formula, Operation, Plan};
use crate::chart::template::Piece;
use crate::chart::value_spec::NAME_OR_EMPTY;
use crate::helm::Key;
use crate::kube::Object;
use crate::project::words;
use crate::support::diagnostic::Result;
use crate::yaml::Path;

const USUAL: &str = "cluster.local";

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut mentions = Vec::new();
    for (index, object) in context.manifests.iter() {
        object.root.walk(&mut |path, node| {
            let Some(text) = node.as_str() else { return !words::is_schema(object, path) };
            let starts = text.match_indices(USUAL).map(|(start, _)| start);
            mentions.extend(
                starts
                    .filter(|&start| is_the_domain(object, path, text, start))
                    .map(|start| (index.at(path.clone()), start)),
            );
            false
        });
    }
    let spec = ValueSpec::new(
        Key::of("global.clusterDomain"),
        NAME_OR_EMPTY,
        "The DNS domain of the cluster, for addresses and certificates.",
    );
    let domain = plan.declare(spec.with_default(USUAL)).or_else(Formula::str(USUAL));
    for (field, start) in mentions {
        plan.edit(
            field,
            Operation::Part(start..start + USUAL.len(), Piece::verbatim(USUAL, domain.clone())),
        );
    }
    Ok(())
}

/// The domain ends a host's name, or is the whole of a setting that is named for it. A mesh's trust
/// domain only looks the same, and so does the host of an image, which a node looks up.
fn is_the_domain(object: &Object, path: &Path, text: &str, start: usize) -> bool {
    let after = &text[start + USUAL.len()..];
    let goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(words::is_word_char);
    if goes_on || path.keys().next_back() == Some("image") || path.keys().eq(["metadata", "name"]) {
        return false;
    }
    let (name, value) = words::setting(object, path, text);
    let name = words::words(name);
    let has = |wanted: &[&str]| name.iter().any(|word| wanted.contains(&word.as_str()));
    text[..start].ends_with('.')
        || value == (start..text.len())
            && has(&["domain", "dns", "suffix", "searches"])
            && !has(&["trust"])
}
