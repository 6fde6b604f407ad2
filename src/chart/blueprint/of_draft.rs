//! Makes the blueprints of a draft: one for the plain manifests, and one for each variant that kustomize has built.

use std::collections::{BTreeMap, HashSet};
use std::mem::take;
use std::sync::Arc;

use super::Blueprint;
use crate::chart::ChartObject;
use crate::chart::draft::Draft;
use crate::chart::placement::Template;
use crate::chart::variant::Variant;
use crate::chart::{Identity, Original, ValueSpec, options};
use crate::config::OptionSet;
use crate::helm::Key;
use crate::kube::ObjectIdx;
use crate::project::Analysis;
use crate::support::diagnostic::Lint;

impl Blueprint {
    /// `files` has the objects of all variants, by their positions in the draft.
    pub(in crate::chart) fn of(
        mut draft: Draft,
        identity: &Identity,
        files: &BTreeMap<ObjectIdx, ChartObject>,
        has_subchart: bool,
    ) -> Self {
        let Analysis { settings, sources, .. } = draft.variants[0].analysis;
        let mut plain = Self::of_variant(&mut draft, identity, 0, files, has_subchart);
        let built = sources.variants.iter().enumerate().filter(|(_, variant)| variant.is_built);
        let mut all: Vec<Self> = built
            .map(|(at, _)| Self::of_variant(&mut draft, identity, at + 1, files, has_subchart))
            .collect();
        for variant in &mut all {
            let pairs = variant.values.iter().zip(&plain.values);
            let alike = pairs.filter(|((spec, landings), (plain_spec, others))| {
                spec.default == plain_spec.default
                    && variant.describe(landings) == plain.describe(others)
            });
            let unchanged: Vec<Key> = alike.map(|((spec, _), _)| spec.key.clone()).collect();
            variant.settled.extend(unchanged);
        }
        let options = |conflict: &OptionSet| {
            conflict.iter().map(|&option| settings.rules.options[option].clone()).collect()
        };
        plain.conflicts = sources.conflicts.iter().map(options).collect();
        Self { variants: all, notes: draft.notes, ..plain }
    }

    fn of_variant(
        draft: &mut Draft,
        identity: &Identity,
        case: usize,
        files: &BTreeMap<ObjectIdx, ChartObject>,
        has_subchart: bool,
    ) -> Self {
        let resolved = &mut draft.variants[case];
        let (mut landings, effects) = (take(&mut resolved.landings), take(&mut resolved.effects));
        let variant = &draft.variants[case];
        let Analysis { settings, overlay, manifests, on, .. } = variant.analysis;

        let (mut values, mut settled) = (Vec::new(), HashSet::new());
        for of_chart in draft.values.all() {
            let spec = spec_in(variant, of_chart, &draft.variants);
            if variant.spec(&spec.key).is_none() && !landings.contains_key(&spec.key) {
                settled.insert(spec.key.clone());
            }
            let fields = landings.remove(&spec.key).unwrap_or_default();
            values.push((spec, fields));
        }
        let placed = |(template, position): (&Template, &ObjectIdx)| {
            Some((
                template.object,
                ChartObject { id: template.id.clone(), file: files.get(position)?.file.clone() },
            ))
        };
        let overlay_files = overlay.files().map(|(path, _)| path.to_owned());
        let other_charts = settings
            .dependencies
            .iter()
            .map(|dependency| format!("charts/{}/", dependency.value.key()));
        Self {
            identity: identity.clone(),
            options: on.iter().map(|&option| settings.rules.options[option].to_string()).collect(),
            manifests: Arc::clone(manifests),
            objects: variant
                .templates
                .iter()
                .zip(&draft.combined.positions[case])
                .filter_map(placed)
                .collect(),
            effects,
            conditions: variant.conditions.to_vec(),
            values,
            text_parts: variant.text_parts.clone(),
            foreign_groups: draft.values.open_groups(),
            notes: variant.notes.clone(),
            hand_written: overlay_files.chain(other_charts).collect(),
            has_own_notes: overlay.template_for("templates/NOTES.txt").is_some(),
            has_own_readme: overlay.template_for("README.md").is_some(),
            has_subchart,
            may_move_crds: settings.crds.value.is_automatic(),
            allows_dangling: settings.allow.contains(&Lint::DanglingReference),
            settled,
            variants: Vec::new(),
            conflicts: Vec::new(),
        }
    }
}

/// A value as it is with the options of one variant on.
fn spec_in(variant: &Variant, of_chart: &ValueSpec, variants: &[Variant]) -> ValueSpec {
    let Analysis { settings, on, .. } = variant.analysis;
    if let Some(option) = on
        .iter()
        .map(|&option| &settings.rules.options[option])
        .find(|option| option.key.value == of_chart.key)
    {
        return ValueSpec { original: Original::Other((&option.on()).into()), ..of_chart.clone() };
    }
    let (Some(in_variant), Some(default)) =
        (variant.spec(&of_chart.key), options::default_in(variant, of_chart, variants))
    else {
        return of_chart.clone();
    };
    let original = match (&in_variant.original, &of_chart.original) {
        (Original::Default, Original::Other(_) | Original::Lost(_)) => {
            Original::Other(in_variant.default.clone())
        }
        (in_variant, _) => in_variant.clone(),
    };
    ValueSpec { default, original, shape: in_variant.shape, ..of_chart.clone() }
}
