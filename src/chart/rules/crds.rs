//! Decides which CRDs the release manages, and gives those `crds.enabled` and `crds.keep`.

use std::collections::HashMap;

use super::metadata::keep_on_uninstall;
use super::{Context, hooks};
use crate::chart::template::Tree;
use crate::chart::{Draft, Placement};
use crate::config::CrdMode;
use crate::helm::Key;
use crate::kube::{self, Object};
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};

/// Why a CRD has to be installed once, from a `crds/` folder.
enum Reason<'a> {
    Asked,
    /// Helm checks every object against the cluster's kinds before it creates any.
    HasInstance(&'a Object),
    /// From `templates/`, Helm would drop it.
    HasUnknownHook,
}

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let instances: HashMap<_, _> = context
        .manifests
        .objects
        .iter()
        .rev()
        .map(|object| ((object.id.group.as_str(), object.id.kind.as_str()), object))
        .collect();
    let mut managed = Vec::new();
    let mut forced = Vec::new();
    for (index, crd) in context.objects(|object| object.is(kube::CRD)) {
        let spec = &crd.root["spec"];
        let reason = match instances.get(&(spec["group"].text(), spec["names"]["kind"].text())) {
            _ if context.settings.crds.value == CrdMode::Crds => Reason::Asked,
            Some(instance) => Reason::HasInstance(instance),
            None if hooks::unknown(crd).is_some() => Reason::HasUnknownHook,
            None => {
                managed.push(index);
                continue;
            }
        };
        let template = &mut draft.templates[index];
        if !matches!(template.tree, Tree::Literal(_)) {
            return Err(needs_templating(context, crd, &reason));
        }
        template.placement = Placement::InstalledOnce;
        keep_on_uninstall(template, None);
        draft.notes.crds_installed_once.push(crd.id.name.clone());
        forced.extend((!matches!(reason, Reason::Asked)).then_some(crd));
    }
    if let Some(first) = forced.first() {
        let names = listing(forced.iter().map(|crd| &crd.id.name));
        let message = format!(
            "Helm will install, but never upgrade, the CRDs that must exist before the rest of the \
             chart: {names}"
        );
        let help = "they go into a crds/ folder; to have them upgraded, `exclude` their instances, \
                    or give the CRDs a chart of their own";
        draft
            .warnings
            .push(Warning::new(Lint::CrdNotUpgraded, message).at(first.place()).help(help));
    }
    if !managed.is_empty() {
        manage(&managed, draft)?;
    }
    Ok(())
}

fn manage(crds: &[usize], draft: &mut Draft) -> Result<()> {
    let enabled = match draft.notes.crds_installed_once.is_empty() {
        true => "Install the CRDs, and upgrade them with the release.",
        false => {
            "Install the CRDs, and upgrade them with the release. Those in a `crds/` folder obey `--skip-crds` instead."
        }
    };
    let enabled = draft.switch(Key::of("crds.enabled"), true, enabled)?;
    let keep =
        "Leave the CRDs in place on uninstall. Deleting a CRD deletes every object of its kind.";
    let keep = draft.switch(Key::of("crds.keep"), true, keep)?;
    for &index in crds {
        let template = &mut draft.templates[index];
        template.placement = Placement::Crd;
        template.conditions.push(enabled.clone());
        keep_on_uninstall(template, Some(keep.clone()));
    }
    Ok(())
}

fn needs_templating(context: &Context, crd: &Object, reason: &Reason) -> Error {
    let (why, place, help) = match reason {
        Reason::Asked => (
            "`crds = \"crds\"` asks for it".to_owned(),
            context.settings.crds.place.clone(),
            "use `crds = \"auto\"`, or a separate CRD chart".to_owned(),
        ),
        Reason::HasInstance(instance) => (
            format!("the chart also holds its instance {}", instance.id),
            Some(instance.place()),
            format!(
                "put the CRDs in a separate chart (`include = [\"CustomResourceDefinition/*\"]`), \
                 or leave the instances out (`exclude = [\"{}/*\"]`)",
                instance.id.kind
            ),
        ),
        Reason::HasUnknownHook => (
            "of its hook annotation".to_owned(),
            None,
            "remove its helm.sh/hook annotation".to_owned(),
        ),
    };
    Error::input(format!(
        "the CRD {} needs templating, as a conversion webhook in the release's namespace does, \
         but has to go into the untemplated crds/ folder because {why}",
        crd.id.name
    ))
    .at(crd.place())
    .at(place)
    .help(help)
}
