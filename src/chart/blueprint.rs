//! What a chart was made from and what its edits do, for `explain` and `verify`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use super::draft::{Draft, Template};
use super::plan::Remark;
use super::template::Expr;
use super::variant::Variant;
use super::{Landing, Notes, Original, ValueSpec, options};
use crate::config::{ChartOption, Condition, OptionSet};
use crate::helm::Key;
use crate::kube::{FieldRef, Id, Manifests, Object, ObjectIdx};
use crate::project::Analysis;
use crate::support::diagnostic::Lint;
use crate::yaml::Node;

#[derive(Debug)]
pub struct Blueprint {
    /// The options that are on, as a message names them.
    pub options: Vec<String>,
    pub manifests: Arc<Manifests>,
    /// The objects that the chart can render: those of the manifests, and those that rules add.
    pub objects: BTreeMap<ObjectIdx, ChartObject>,
    pub effects: Vec<Effect>,
    /// The `when` of each toggle.
    pub conditions: Vec<Vec<Condition>>,
    /// Each value, with the fields that it reaches.
    pub values: Vec<(ValueSpec, Vec<Landing>)>,
    /// The groups of values that belong to other charts, or to hand-written templates.
    pub foreign_groups: Vec<Key>,
    pub notes: Notes,
    /// The files that are the overlay's, and the folders of other charts.
    pub hand_written: Vec<String>,
    pub has_subchart: bool,
    /// Whether the size of the release decides if there is a subchart.
    pub may_move_crds: bool,
    /// Whether the maintainer lets a switch take away what something else needs.
    pub allows_dangling: bool,
    /// The values that do nothing with these options on, or nothing that they do not in the plain chart.
    pub settled: HashSet<Key>,
    /// The default in values.yaml of each value whose default these options change.
    pub published: HashMap<Key, Node>,
    /// The plain blueprint has one for each set of options that kustomize has built.
    pub variants: Vec<Blueprint>,
    /// The sets of options that cannot be on together.
    pub conflicts: Vec<Vec<ChartOption>>,
}

#[derive(Debug)]
pub struct ChartObject {
    pub id: Id,
    /// The path of the file that renders the object.
    pub file: String,
}

/// What one edit does to a field, once the resolver has looked up its inputs.
#[derive(Debug)]
pub struct Effect {
    pub field: FieldRef,
    pub change: Change,
    pub remark: Option<Remark>,
}

#[derive(Debug)]
pub enum Change {
    /// A range of the written string is computed.
    Part(Range<usize>, Expr),
    /// The field has other content while a condition holds. Only a scalar's content is recorded.
    Instead {
        when: Expr,
        content: Option<Expr>,
    },
    OnlyWhen(Expr),
}

impl Blueprint {
    /// `files` has the objects of all variants, by their positions in the draft.
    pub(super) fn of(
        mut draft: Draft,
        files: &BTreeMap<ObjectIdx, ChartObject>,
        has_subchart: bool,
    ) -> Self {
        let Analysis { settings, sources, .. } = draft.variants[0].analysis;
        let mut plain = Self::of_variant(&mut draft, 0, files, has_subchart);
        let built = sources.variants.iter().enumerate().filter(|(_, variant)| variant.is_built);
        let mut all: Vec<Self> = built
            .map(|(at, _)| Self::of_variant(&mut draft, at + 1, files, has_subchart))
            .collect();
        for variant in &mut all {
            let own =
                variant.values.iter().zip(&plain.values).filter(|((spec, own), (_, others))| {
                    !variant.published.contains_key(&spec.key)
                        && variant.describe(own) == plain.describe(others)
                });
            let unchanged: Vec<Key> = own.map(|((spec, _), _)| spec.key.clone()).collect();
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
        case: usize,
        files: &BTreeMap<ObjectIdx, ChartObject>,
        has_subchart: bool,
    ) -> Self {
        let own = &mut draft.variants[case];
        let (mut landings, effects) = (take(&mut own.landings), take(&mut own.effects));
        let variant = &draft.variants[case];
        let Analysis { settings, overlay, manifests, on, .. } = variant.analysis;

        let (mut values, mut settled, mut published) = (Vec::new(), HashSet::new(), HashMap::new());
        for of_chart in draft.values.all() {
            let spec = spec_in(variant, of_chart, &draft.variants);
            if spec.is_option()
                || variant.spec(&spec.key).is_none() && !landings.contains_key(&spec.key)
            {
                settled.insert(spec.key.clone());
            }
            if spec.default != of_chart.default {
                published.insert(spec.key.clone(), of_chart.default.clone());
            }
            let own = landings.remove(&spec.key).unwrap_or_default();
            values.push((spec, own));
        }
        let placed = |(template, position): (&Template, &ObjectIdx)| {
            Some((
                template.object,
                ChartObject { id: template.id.clone(), file: files.get(position)?.file.clone() },
            ))
        };
        let own_files = overlay.files().map(|(path, _)| path.to_owned());
        let other_charts = settings
            .dependencies
            .iter()
            .map(|dependency| format!("charts/{}/", dependency.value.key()));
        Self {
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
            foreign_groups: draft.values.open_groups(),
            notes: variant.notes.clone(),
            hand_written: own_files.chain(other_charts).collect(),
            has_subchart,
            may_move_crds: settings.crds.value.is_automatic(),
            allows_dangling: settings.allow.contains(&Lint::DanglingReference),
            settled,
            published,
            variants: Vec::new(),
            conflicts: Vec::new(),
        }
    }

    /// The blueprints with one option on.
    pub fn singles(&self) -> impl Iterator<Item = &Self> {
        self.variants.iter().filter(|variant| variant.options.len() == 1)
    }

    /// Whether the default render is the manifests, with nothing changed or added on purpose.
    pub fn renders_its_manifests(&self) -> bool {
        let reads_release_name = |effect: &Effect| matches!(&effect.change, Change::Part(_, expr) if expr.uses(&|read| *read == Expr::Context("Release.Name")));
        self.hand_written.is_empty()
            && self.conditions.is_empty()
            && self.values.iter().all(|(spec, _)| matches!(spec.original, Original::Default))
            && !self.effects.iter().any(reads_release_name)
    }

    /// The objects of the manifests that a default render gives back. Helm owns the main Namespace.
    pub fn rendered_manifests(&self) -> impl Iterator<Item = (ObjectIdx, &Object)> {
        self.manifests.iter().filter(|(index, object)| {
            self.objects.contains_key(index) && !self.manifests.is_main_namespace_object(object)
        })
    }

    pub fn is_hand_written(&self, file: &str) -> bool {
        self.hand_written.iter().any(|start| file.starts_with(start))
    }

    /// Names the fields that a value reaches, each with its object.
    pub fn describe(&self, landings: &[Landing]) -> BTreeSet<String> {
        let describe = |landing: &Landing| {
            Some(
                format!("{} {landing}", self.objects.get(&landing.object)?.id)
                    .trim_end()
                    .to_owned(),
            )
        };
        landings.iter().filter_map(describe).collect()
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
    let (Some(own), Some(default)) =
        (variant.spec(&of_chart.key), options::default_in(variant, of_chart, variants))
    else {
        return of_chart.clone();
    };
    let original = match (&own.original, &of_chart.original) {
        (Original::Default, Original::Other(_) | Original::Lost(_)) => {
            Original::Other(own.default.clone())
        }
        (own, _) => own.clone(),
    };
    ValueSpec { default, original, shape: own.shape, ..of_chart.clone() }
}
