//! A chart once its edits are resolved, and before it is laid out as files.

use super::options::{self, Combined};
use super::plan::Plan;
use super::value_spec::{Listing, Original};
use super::values::{Member, Values};
use super::variant::Variant;
use super::{Notes, defaults, descriptions, merged_notes, named_keys};
use crate::config::OptionSet;
use crate::helm::Key;
use crate::project::workloads;
use crate::support::diagnostic::{Result, Warning};

pub struct Draft<'a> {
    /// The plain manifests come first.
    pub variants: Vec<Variant<'a>>,
    pub combined: Combined<'a>,
    pub values: Values,
    pub notes: Notes,
}

impl<'a> Draft<'a> {
    /// There is a plan for each variant.
    pub fn of(
        mut variants: Vec<Variant<'a>>,
        plans: &[Plan],
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let analysis = variants[0].analysis;
        let mut values = declare_values(&variants)?;
        for (key, heading) in plans.iter().rev().flat_map(|plan| &plan.headings) {
            values.describe(key, heading.clone());
        }
        values.put_in_order(workloads::in_reading_order(
            analysis.all().flat_map(|variant| &variant.workloads),
        ));
        let notes = merged_notes::of(&variants);
        defaults::lay_over(analysis, plans, &mut values, !notes.crds.is_empty())?;
        named_keys::require_to_match(analysis, plans, &values)?;
        descriptions::lay_over(analysis, &mut values)?;
        warnings.extend(defaults::warn_of_hidden_values(&values, &variants[0].landings));
        if !analysis.settings.dependencies.is_empty() {
            leave_globals_unset(&mut values);
        }
        let combined = options::combine(&mut variants, &mut values, warnings)?;
        super::defaults_file::declare_image_defaults(&mut values)?;
        Ok(Self { variants, combined, values, notes })
    }
}

/// A default in values.yaml would override that of a dependency.
fn leave_globals_unset(values: &mut Values) {
    let globals = values.member("global").map(Member::specs).unwrap_or_default().into_iter();
    let ours =
        globals.filter(|spec| spec.is_standard() && matches!(spec.original, Original::Default));
    for key in Vec::from_iter(ours.map(|spec| spec.key.clone())) {
        if let Some(Member::Value(spec)) = values.find(&key) {
            spec.listing = Listing::CommentedOut;
        }
    }
}

/// A value is declared as the first variant has it.
fn declare_values(variants: &[Variant]) -> Result<Values> {
    let mut values = Values::default();
    for (position, variant) in variants.iter().enumerate() {
        let (options, on) = (&variant.analysis.settings.rules.options, &variant.analysis.on);
        for spec in &variant.specs {
            if variants[..position].iter().any(|earlier| earlier.spec(&spec.key).is_some()) {
                continue;
            }
            let mut spec = spec.clone();
            if !on.is_empty() {
                spec.add_note(&only_with(&spec.key, variants, on));
            }
            values.declare(spec).map_err(|error| options.blame(on, error))?;
        }
    }
    Ok(values)
}

/// Tells the installer which options have to be on for a value to do anything. `first` is the first
/// set of options that has the value.
fn only_with(key: &Key, variants: &[Variant], first: &OptionSet) -> String {
    let options = &variants[0].analysis.settings.rules.options;
    let having = variants
        .iter()
        .filter(|variant| variant.analysis.on.len() == first.len() && variant.spec(key).is_some());
    format!(
        "Only with {}.",
        having
            .map(|variant| options.describe(&variant.analysis.on))
            .collect::<Vec<_>>()
            .join(", or ")
    )
}
