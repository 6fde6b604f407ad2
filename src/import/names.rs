//! The entries of `[chart.names]` that give each object its old name under any release name.

use std::collections::BTreeMap;

use super::layer::{Layer, Member};
use super::old_chart::OldChart;
use crate::check::effects::Scope;
use crate::check::verify;
use crate::kube;

const LONGEST: usize = 63;
const OWN: &str = "{own}";

pub fn entries(old: &OldChart, layer: &Layer) -> Vec<(String, String)> {
    let long_names = long_names(old);
    let prefix = layer.name_prefix.as_deref().unwrap_or_default();
    let mut schemes: Vec<(&Member, String, String)> = Vec::new();
    for member in layer.members.iter().filter(|member| can_be_renamed(member)) {
        let Some(name) = &member.old_name else { continue };
        let scheme = with_cut(old.marks.scheme(&old.objects[name].id.name), long_names.get(name));
        let own = member.id.name.strip_prefix(prefix).unwrap_or(&member.id.name);
        let general = match scheme.rsplit_once(own) {
            Some((start, end @ ("" | "{cut}"))) if start.ends_with('-') => {
                format!("{start}{OWN}{end}")
            }
            _ => scheme.clone(),
        };
        schemes.push((member, scheme, general));
    }

    // The usual scheme also names what only the manifests have, so that two releases do not share it.
    let count = |wanted: &String| schemes.iter().filter(|(.., general)| general == wanted).count();
    let is_as_written = |member: &Member, scheme: &str| {
        member.original["metadata"]["name"].text() == scheme
            || member.id.name == scheme && member.original.is_null()
    };
    let renamed = schemes.iter().filter(|(member, scheme, general)| {
        general.contains(OWN) && !is_as_written(member, scheme)
    });
    let usual = renamed.map(|(.., general)| general).max_by_key(|general| count(general));
    let usual = usual.filter(|general| count(general) > 1 && count(general) * 3 > schemes.len());

    let mut entries = Vec::from_iter(usual.map(|general| ("*/*".to_owned(), general.clone())));
    for (member, scheme, general) in &schemes {
        if Some(general) != usual && (usual.is_some() || !is_as_written(member, scheme)) {
            entries.push((member.target(), scheme.clone()));
        }
    }
    entries
}

fn can_be_renamed(member: &Member) -> bool {
    ![kube::CRD, kube::API_SERVICE, kube::NAMESPACE].iter().any(|kind| member.id.is(*kind))
}

/// What each object is called when the release's part of its name is as long as it can be.
fn long_names(old: &OldChart) -> BTreeMap<String, String> {
    let (release, long) = old.marks.longest();
    let trials = old.behaviours.iter().flat_map(|behaviour| &behaviour.trials);
    let fullest = trials.map(|trial| &trial.context).max_by_key(|context| context.len());
    let mut names = BTreeMap::new();
    for context in [&Vec::new()].into_iter().chain(fullest) {
        let values = verify::merged(&old.survey().values_with(context), &long);
        let short = old.survey().render(Scope::WithoutCrds, context);
        if let (Ok(short), Ok(long)) =
            (short, old.subject.snapshot_as(&release, Scope::WithoutCrds, &values))
        {
            for (name, [_, twin]) in short.paired_with(&long) {
                names.extend(twin.map(|twin| (name.to_owned(), twin.id.name.clone())));
            }
        }
    }
    names
}

/// Marks where the old chart cuts a name that is too long: before its end if that survives, and else at the end.
fn with_cut(scheme: String, long: Option<&String>) -> String {
    let Some((start, end)) = scheme.rfind('}').map(|at| scheme.split_at(at + 1)) else {
        return scheme;
    };
    match long.filter(|long| (LONGEST - 1..=LONGEST).contains(&long.len())) {
        Some(long) if !end.is_empty() && long.ends_with(end) => format!("{start}{{cut}}{end}"),
        Some(_) if scheme != "{fullname}" => format!("{scheme}{{cut}}"),
        _ => scheme,
    }
}
