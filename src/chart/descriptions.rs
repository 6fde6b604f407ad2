//! `[chart.descriptions]`: the maintainer's words for values and groups.

use super::named_keys::no_such_value;
use super::values::{Member, Values};
use crate::helm::Key;
use crate::project::Analysis;
use crate::support::diagnostic::Result;

pub fn lay_over(analysis: &Analysis, values: &mut Values) -> Result<()> {
    for (key, text) in &analysis.settings.rules.descriptions {
        match values.find(&Key::of(&key.value)) {
            Some(Member::Value(spec)) => spec.describe(text),
            Some(Member::Group(group)) => {
                group.description = Some(text.clone()).filter(|text| !text.is_empty())
            }
            None if analysis.is_for_other_charts(&key.place) => {}
            None => {
                return Err(
                    no_such_value(&key.value, "value or group", values).at(key.place.clone())
                );
            }
        }
    }
    Ok(())
}
