//! The labels and annotations that Helm's conventions ask for.

use super::Context;
use crate::chart::{Draft, Placement, Template};
use crate::diagnostic::Result;
use crate::template::{Entry, Expr, Tree};
use crate::yaml::Path;

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const STANDARD: [&str; 3] =
    ["app.kubernetes.io/instance", "app.kubernetes.io/version", "helm.sh/chart"];

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    for (template, object) in draft.templates.iter_mut().zip(&context.manifests.objects) {
        if template.placement == Placement::InstalledOnce {
            continue;
        }
        if let Some(labels) = template
            .tree
            .ensure(&Path::of("metadata.labels"))
            .and_then(|entry| entry.tree.entries())
        {
            labels.retain(|label| label.key.as_deref() != Some(MANAGED_BY));
            let own = object.labels().keys().filter(|key| STANDARD.contains(key)).map(Expr::str);
            let arguments = Expr::Call("list", [Expr::Root].into_iter().chain(own).collect());
            labels.push(Entry::splice(Expr::Helper("labels", vec![arguments])));
        }
    }
    Ok(())
}

/// Tells Helm to leave the object in place, always or under a condition.
pub fn keep_on_uninstall(template: &mut Template, condition: Option<Expr>) {
    let annotations = Path::of("metadata.annotations");
    let had_annotations = template.tree.entry(&annotations).is_some();
    let policy = annotations.key("helm.sh/resource-policy");
    if let Some(entry) = template.tree.ensure(&policy) {
        entry.tree = Tree::literal("keep");
    }
    if let Some(entry) = template.tree.entry(if had_annotations { &policy } else { &annotations }) {
        entry.conditions.extend(condition);
    }
}
