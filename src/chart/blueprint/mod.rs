//! What a chart was made from and what its edits do, for `explain` and `verify`.

mod of_draft;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use crate::chart::template::Expr;
use crate::chart::{Change, ChartObject, Effect, Identity, Landing, Notes, Original, ValueSpec};
use crate::config::{ChartOption, Condition};
use crate::helm::Key;
use crate::kube::{FieldRef, Manifests, Object, ObjectIdx};

#[derive(Debug)]
pub struct Blueprint {
    pub identity: Identity,
    /// The options that are on, as a message names them.
    pub options: Vec<String>,
    pub manifests: Arc<Manifests>,
    /// The objects that the chart can render: those of the manifests, and those that rules add.
    pub objects: BTreeMap<ObjectIdx, ChartObject>,
    pub effects: Vec<Effect>,
    /// The `when` of each rule.
    pub conditions: Vec<Vec<Condition>>,
    /// Each value, with the fields that it reaches.
    pub values: Vec<(ValueSpec, Vec<Landing>)>,
    /// Each value that is a part of a string, with that field and the start of the part.
    pub text_parts: Vec<(Key, FieldRef, usize)>,
    /// The groups of values that belong to other charts, or to hand-written templates.
    pub foreign_groups: Vec<Key>,
    pub notes: Notes,
    /// The files that are the overlay's, and the folders of other charts.
    pub hand_written: Vec<String>,
    /// Whether the overlay has the template of NOTES.txt.
    pub has_own_notes: bool,
    pub has_own_readme: bool,
    pub has_subchart: bool,
    /// Whether the size of the release decides if there is a subchart.
    pub may_move_crds: bool,
    /// Whether the maintainer lets a switch take away what something else needs.
    pub allows_dangling: bool,
    /// The values that do nothing with these options on, or the same as in the plain chart.
    pub settled: HashSet<Key>,
    /// The plain blueprint has one for each set of options that kustomize has built.
    pub variants: Vec<Blueprint>,
    /// The sets of options that cannot be on together.
    pub conflicts: Vec<Vec<ChartOption>>,
}

impl Blueprint {
    /// The blueprints with one option on.
    pub fn singles(&self) -> impl Iterator<Item = &Self> {
        self.variants.iter().filter(|variant| variant.options.len() == 1)
    }

    /// Whether the default render is the manifests, with nothing changed or added on purpose.
    pub fn renders_its_manifests(&self) -> bool {
        self.renders_all_but_job_names() && self.recreated_jobs().is_empty()
    }

    /// The objects that the name of a Job reaches, if that ends in a hash by default.
    pub fn recreated_jobs(&self) -> HashSet<ObjectIdx> {
        let on = self.values.iter().filter(|(spec, _)| spec.names_a_job && spec.default.is_true());
        on.flat_map(|(_, landings)| landings).map(|landing| landing.object).collect()
    }

    pub fn renders_all_but_job_names(&self) -> bool {
        let is_release_name = |read: &Expr| *read == Expr::Context("Release.Name");
        let reads_release_name = |effect: &Effect| match &effect.change {
            Change::Part(_, expr) => expr.uses(&is_release_name),
            _ => false,
        };
        self.hand_written.is_empty()
            && self.conditions.is_empty()
            && self
                .values
                .iter()
                .all(|(spec, _)| spec.names_a_job || matches!(spec.original, Original::Default))
            && !self.effects.iter().any(reads_release_name)
    }

    /// The objects of the manifests that a default render gives back. Helm owns the main Namespace.
    pub fn rendered_manifests(&self) -> impl Iterator<Item = (ObjectIdx, &Object)> {
        self.manifests.iter().filter(|(index, object)| {
            self.objects.contains_key(index) && !self.manifests.is_main_namespace_object(object)
        })
    }

    /// Whether a `when` names a value.
    pub fn is_condition(&self, key: &Key) -> bool {
        self.conditions.iter().flatten().any(|condition| condition.key.value == *key)
    }

    pub fn is_hand_written(&self, file: &str) -> bool {
        self.hand_written.iter().any(|start| file.starts_with(start))
    }

    /// The fields that the value at a position reaches with any one option on, or with none.
    pub fn fields_of(&self, position: usize) -> BTreeSet<String> {
        let all = [self].into_iter().chain(self.singles());
        all.flat_map(|blueprint| blueprint.describe(&blueprint.values[position].1)).collect()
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
