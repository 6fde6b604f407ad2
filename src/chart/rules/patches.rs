//! `patches`: the installer's last word on any field. Each object's file hands itself to a helper.

use std::collections::BTreeSet;

use super::Context;
use crate::chart::ValueSpec;
use crate::chart::placement::Template;
use crate::chart::plan::{Formula, Plan};
use crate::chart::template::Expr;
use crate::helm::Key;
use crate::kube::{Id, Shape};
use crate::project::Analysis;
use crate::support::diagnostic::Result;

pub const KEY: &str = "patches";

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let description = "For whatever has no value: by `KIND/NAME` or `KIND/*`, a patch that is \
        merged into the object. Maps merge, lists merge by Kubernetes' keys, and `{$patch: delete}` removes. \
        NAME is the name in the object's template.";
    let spec = ValueSpec::new(Key::top(KEY), Shape::Map(&Shape::OBJECT), description);
    if context.templated().next().is_some() {
        plan.declare(ValueSpec { has_own_template: true, ..spec });
    }
    Ok(())
}

/// An object goes by its name in the manifests, with kustomize's hash or without. One with a lasting
/// key goes by its name without the version too, unless that is another object's.
fn targets(id: &Id, analysis: &Analysis) -> Vec<String> {
    let is_free = |name: &&str| {
        let mut objects = analysis.all().flat_map(|variant| &variant.manifests.objects);
        objects.all(|other| other.id.kind != id.kind || other.id.stable_name() != *name)
    };
    let lasting = id.unversioned_name().filter(|_| analysis.lasting_keys.has(id)).filter(is_free);
    let mut names: Vec<&str> = lasting.into_iter().chain([id.stable_name(), &id.name]).collect();
    names.dedup();
    names.into_iter().map(|name| format!("{}/{name}", id.kind)).collect()
}

fn argument<V: Clone + PartialEq>(id: &Id, analysis: &Analysis) -> Expr<V> {
    Expr::Call(
        "list",
        [Expr::Root]
            .into_iter()
            .chain(targets(id, analysis).iter().map(|target| Expr::str(target)))
            .collect(),
    )
}

/// The YAML of an object with its patches, or nothing while it has none.
pub fn applied_to(id: &Id, analysis: &Analysis) -> Expr {
    argument(id, analysis).through("applyPatches")
}

/// The patches for an object as text, or nothing while it has none.
pub fn found_for(id: &Id, analysis: &Analysis) -> Formula {
    argument(id, analysis).through("patchesFor")
}

/// Every `KIND/NAME` and `KIND/*` that a patch may name.
pub fn all_targets(templates: &[Template], analysis: &Analysis) -> BTreeSet<String> {
    let rendered = templates
        .iter()
        .filter(|template| template.placement.is_templated() && !template.tree.is_absent());
    rendered
        .flat_map(|Template { id, .. }| {
            targets(id, analysis).into_iter().chain([format!("{}/*", id.kind)])
        })
        .collect()
}
