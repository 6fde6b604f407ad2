//! `[[chart.option]]`: the switches and enums. What they do is merged in later, by [`crate::chart::options`].

use std::collections::HashSet;

use super::Context;
use crate::chart::plan::Plan;
use crate::chart::{Origin, Original, ValueSpec};

use crate::kube::Shape;
use crate::support::diagnostic::Result;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let options = &context.settings.rules.options;
    let used: HashSet<_> =
        context.sources.options().map(|option| &options[option].key.value).collect();
    for value in options.values.iter().filter(|value| used.contains(&value.key.value)) {
        let shape = if value.members.is_empty() { Shape::Bool } else { Shape::Str };
        let spec = ValueSpec {
            origin: Origin::Option(value.key.place.clone()),
            choices: value.members.iter().map(|member| member.as_str().into()).collect(),
            original: if value.default == value.off {
                Original::Default
            } else {
                Original::Other((&value.off).into())
            },
            ..ValueSpec::new(value.key.value.clone(), shape, &value.description)
        };
        plan.declare_part(spec.with_default(&value.default).never_null());
    }
    Ok(())
}
