//! Reports what is harmless to `kubectl apply`, but makes Helm treat an object differently.

use super::Context;
use crate::chart::plan::Plan;
use crate::helm::{HOOK, unknown_hook};
use crate::kube::Object;
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};
use crate::yaml::Path;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let rendered = context.templated().map(|(_, object)| object);
    let hooks: Vec<&Object> =
        rendered.filter(|object| object.annotations().get(HOOK).is_some()).collect();
    let annotation = Path::of("metadata.annotations").key(HOOK);
    if let Some((object, event)) =
        hooks.iter().find_map(|object| Some((object, unknown_hook(object)?)))
    {
        return Err(Error::input(format!(
            "Helm would silently drop {}, since `{event}` is not a hook that it knows",
            object.id
        ))
        .at(object.place_of(&annotation))
        .help("remove the annotation with a kustomize patch, or `exclude` the object"));
    }
    if let Some(first) = hooks.first() {
        plan.warnings.push(
            Warning::new(
                Lint::HelmHook,
                format!(
                    "Helm will run these as hooks, and leave them behind on uninstall: {}",
                    listing(hooks.iter().map(|object| object.id.to_string()))
                ),
            )
            .at(first.place_of(&annotation))
            .help("if they are ordinary objects, remove the annotation with a kustomize patch"),
        );
    }
    Ok(())
}
