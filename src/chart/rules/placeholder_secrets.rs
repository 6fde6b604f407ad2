//! A Secret that is shipped empty, for a program to fill, keeps its data across upgrades.

use super::{Context, live};
use crate::chart::plan::{Content, Formula, Operation, Plan, Yields};
use crate::chart::template::Quoting;
use crate::kube::secrets::DATA_FIELDS;
use crate::kube::{self, Object};
use crate::support::diagnostic::Result;

pub fn is_placeholder(object: &Object) -> bool {
    let mut entries = DATA_FIELDS.iter().flat_map(|map| object.root[*map].entries()).peekable();
    object.is(kube::SECRET)
        && entries.peek().is_some()
        && entries.all(|(_, entry)| entry.as_str() == Some(""))
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for (index, secret) in context.objects(is_placeholder) {
        for (map, name) in
            DATA_FIELDS.iter().flat_map(|&map| secret.root[map].keys().map(move |name| (map, name)))
        {
            let (written, filled) =
                (index.field(map).key(name), live::field(secret, index, "data", name));
            if context.is_exposed(index, &written.path) {
                continue;
            }
            let when = if map == "data" { Formula::ALWAYS } else { filled.clone() };
            // What the cluster has may be binary, so it goes into `data`, and `stringData` must not blank it.
            if map != "data" {
                plan.only_when(written, filled.clone().negated()).yielding(Yields::ToAnyValue);
            }
            let content = Content::Scalar(filled, Quoting::Quoted);
            plan.edit(index.field("data").key(name), Operation::Instead(when, content))
                .yielding(Yields::ToAnyValue);
        }
    }
    Ok(())
}
