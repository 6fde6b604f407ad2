//! Reports what is harmless to `kubectl apply`, but makes Helm treat an object differently.

use super::Context;
use crate::chart::{Draft, Placement};
use crate::kube::Object;
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};
use crate::yaml::Path;

const HOOK: &str = "helm.sh/hook";
const EVENTS: [&str; 10] = [
    "pre-install",
    "post-install",
    "pre-upgrade",
    "post-upgrade",
    "pre-rollback",
    "post-rollback",
    "pre-delete",
    "post-delete",
    "test",
    "test-success",
];

/// The event in an object's hook annotation that Helm does not know, if there is one.
pub fn unknown(object: &Object) -> Option<&str> {
    let mut events = object.annotations()[HOOK].as_str()?.split(',').map(str::trim);
    events.find(|event| !EVENTS.contains(&event.to_lowercase().as_str()))
}

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let rendered = |test: fn(&Object) -> bool| -> Vec<&Object> {
        let is_rendered = |index: usize| {
            matches!(draft.templates[index].placement, Placement::Template | Placement::Crd)
        };
        context
            .objects(test)
            .filter(|(index, _)| is_rendered(*index))
            .map(|(_, object)| object)
            .collect()
    };
    let hooks = rendered(|object| object.annotations().get(HOOK).is_some());
    let exported = rendered(|object| !object.root["metadata"]["resourceVersion"].text().is_empty());
    let annotation = Path::of("metadata.annotations").key(HOOK);
    if let Some((object, event)) = hooks.iter().find_map(|object| Some((object, unknown(object)?)))
    {
        return Err(Error::input(format!(
            "Helm would silently drop {}, since `{event}` is not a hook that it knows",
            object.id
        ))
        .at(object.place_of(&annotation))
        .help("remove the annotation with a kustomize patch, or `exclude` the object"));
    }
    let names = |objects: &[&Object]| listing(objects.iter().map(|object| object.id.to_string()));
    if let Some(first) = hooks.first() {
        draft.warnings.push(
            Warning::new(
                Lint::HelmHook,
                format!(
                    "Helm will run these as hooks, and leave them behind on uninstall: {}",
                    names(&hooks)
                ),
            )
            .at(first.place_of(&annotation))
            .help("if they are ordinary objects, remove the annotation with a kustomize patch"),
        );
    }
    if let Some(first) = exported.first() {
        draft.warnings.push(
            Warning::new(
                Lint::LiveObject,
                format!(
                    "these were exported from a cluster, and another will refuse them: {}",
                    names(&exported)
                ),
            )
            .at(first.place_of(&Path::of("metadata.resourceVersion")))
            .help("remove resourceVersion, uid and managedFields from their metadata"),
        );
    }
    Ok(())
}
