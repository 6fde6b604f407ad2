//! Keeps an object from Helm's uninstall and from Argo CD's pruning.

use crate::chart::plan::{Content, Formula, Operation, Plan, Remark};
use crate::helm::KEEP_POLICY;
use crate::kube::ObjectIdx;

/// Leaves an object in place while a condition holds. Its annotations get Argo CD's option from that.
pub fn keep(object: ObjectIdx, condition: Formula, plan: &mut Plan) {
    let policy = object.field("metadata.annotations").key(KEEP_POLICY);
    plan.set(policy.clone(), Content::Literal("keep".into()))
        .remarked(Remark::Difference("Kept on uninstall"));
    plan.only_when(policy.clone(), condition.clone());
    plan.edit(policy, Operation::Guarantee { needed_by: None });
    plan.kept.insert(object, condition);
}
