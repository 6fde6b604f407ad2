//! Makes every reference to an object follow that object's name, whichever edits compute it.

use std::collections::BTreeMap;

use super::Context;
use crate::chart::plan::{Link, Operation, Plan, Remark};
use crate::kube::FieldRef;
use crate::project::references::Target;
use crate::support::diagnostic::Result;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    // A Certificate names its Secret, even if the manifests ship that Secret empty.
    let mut names: BTreeMap<Target, FieldRef> = BTreeMap::new();
    for (index, object) in context.manifests.iter() {
        if let Some(secret) = Target::secret_of(object) {
            names.entry(secret).or_insert(index.field("spec.secretName"));
        }
    }
    for (index, object) in context.manifests.iter() {
        let name_field = index.field("metadata.name");
        let source = names.entry(Target::of(object)).or_insert(name_field.clone());
        if source.path != name_field.path {
            plan.follow(name_field, source.clone(), true);
        }
    }
    for (target, source) in names {
        for reference in context.references.to(&target).iter().filter(|to| to.field != source) {
            let link = Link::to_range(source.clone(), reference.range.clone());
            plan.edit(reference.field.clone(), Operation::Follows(link))
                .remarked(reference.is_in_text.then_some(Remark::Rewrite));
        }
    }
    Ok(())
}
