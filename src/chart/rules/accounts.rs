//! `serviceAccounts`: each account can be renamed, annotated, or left to the installer.

use super::setting::{Setting, lift};
use super::{Context, metadata};
use crate::chart::Draft;
use crate::chart::template::{Expr, Piece, Text, Tree};
use crate::helm::Key;
use crate::kube::{self, Shape};
use crate::project::references::Target;
use crate::support::diagnostic::Result;
use crate::yaml::Path;

const GROUP: &str = "serviceAccounts";

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    for (index, account, key) in context.keyed(kube::SERVICE_ACCOUNT, GROUP, &[], draft)? {
        draft.values.describe(&key, format!("The ServiceAccount {}.", account.id.name));
        let create = draft.switch(
            key.child("create"),
            true,
            "Create the account. Turn off to use one that exists.",
        )?;
        draft.templates[index].conditions.push(create);

        let path = Path::of("metadata.name");
        let setting = Setting::new(
            key.child("name"),
            Shape::Name,
            "Its name. Pods and role bindings follow it.",
        );
        if lift(draft, &(index, path.clone())).is_some()
            && let Some(name) = setting.declare_name(draft, &Target::of(account))?
        {
            draft.compute(index, &path, 0..account.id.name.len(), name.clone());
            context.rename_references(&Target::of(account), &name, draft);
            if account.id.name == "default" {
                follow_implicit_uses(context, account.id.namespace.as_deref(), &name, draft);
            }
        }
        draft.templates[index].key = Some(key);
    }
    Ok(())
}

/// A pod that names no account uses `default`.
fn follow_implicit_uses(
    context: &Context,
    namespace: Option<&str>,
    name: &Piece,
    draft: &mut Draft,
) {
    for workload in context
        .workloads
        .iter()
        .filter(|workload| workload.object.id.namespace.as_deref() == namespace)
    {
        if workload.pod_field("spec.serviceAccountName").is_null()
            && workload.pod_field("spec.serviceAccount").is_null()
        {
            let is_renamed: Expr = name.expr.clone().equals("default").negated();
            let path = workload.pod().join("spec.serviceAccountName");
            draft.templates[workload.index].tree.replace_when(
                &path,
                is_renamed,
                Tree::Text(Text::of(name.clone())),
            );
        }
    }
}

/// Comes later than [`apply`], since annotations may mention other accounts.
pub fn annotate<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    for (index, _) in context.objects(|object| object.is(kube::SERVICE_ACCOUNT)) {
        let key = draft.templates[index].key.clone().unwrap_or(Key::top(GROUP));
        let description = "Its annotations, such as the cloud identity that it may assume.".into();
        metadata::offer_annotations(draft, index, key.child("annotations"), description)?;
    }
    Ok(())
}
