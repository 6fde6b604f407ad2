//! `serviceAccounts`: each account can be renamed, annotated, or left to the installer.

use super::{Context, extra_rules, metadata};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Form, Formula, Operation, Plan};
use crate::chart::template::Quoting;
use crate::helm::Key;
use crate::kube::{self, FieldRef, Object, Shape};
use crate::project::keys::SERVICE_ACCOUNTS;
use crate::support::diagnostic::Result;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for (index, account, key) in
        context.keyed(kube::SERVICE_ACCOUNT, SERVICE_ACCOUNTS, &[], plan)?
    {
        plan.heading(&key, format!("The ServiceAccount {}.", account.id.name));
        let create = plan.switch(
            key.child("create"),
            true,
            "Create the account. Turn off to use one that exists.",
        );
        plan.only_when(index, create);

        let name = index.field("metadata.name");
        offer_name(
            name.clone(),
            key.child("name"),
            "Its name. Pods and role bindings follow it.",
            plan,
        );
        if account.id.name == "default" {
            follow_implicit_uses(context, account, name, plan);
        }
        let description = "Its annotations, such as the cloud identity that it may assume.";
        metadata::offer_annotations(
            index.field("metadata.annotations"),
            key.child("annotations"),
            description,
            plan,
        );
        let labels = ValueSpec::new(key.child("labels"), Shape::TEXT_MAP, "More labels for it.");
        metadata::offer_entries(index.field("metadata.labels"), labels, plan);
        extra_rules::offer(context, index, &key, &context.grants, plan);
    }
    Ok(())
}

/// Makes the name in a field a value, unless it has characters that would need escaping wherever it is used.
pub fn offer_name(field: FieldRef, key: Key, description: &str, plan: &mut Plan) {
    let written = plan.written(&field).clone();
    if Shape::Name.admits(&written) {
        let spec = ValueSpec::new(key, Shape::Name, description).with_default(written).never_null();
        plan.tie(&[field], spec, Form::Name);
    }
}

/// A pod that names no account uses `default`, so it has to name that account once it is renamed.
fn follow_implicit_uses(context: &Context, account: &Object, name: FieldRef, plan: &mut Plan) {
    let name = Formula::field(name);
    for workload in context
        .workloads
        .iter()
        .filter(|workload| workload.object.id.namespace == account.id.namespace)
    {
        if workload.pod_field("spec.serviceAccountName").is_null()
            && workload.pod_field("spec.serviceAccount").is_null()
        {
            let content = Content::Scalar(name.clone(), Quoting::Quoted);
            let is_renamed = name.clone().is("default").negated();
            plan.edit(
                workload.pod().join("spec.serviceAccountName"),
                Operation::Instead(is_renamed, content),
            );
        }
    }
}
