//! The features of a chart. Each rule marks fields of the objects as values or conditions, and
//! declares those values.

mod accounts;
mod aim;
mod certificates;
mod containers;
mod crds;
mod defaults;
mod disruption_budgets;
mod exposes;
mod extra_objects;
mod hooks;
mod images;
mod inventory;
mod metadata;
mod namespace_object;
mod namespace_values;
mod namespaces;
mod release_names;
mod security_contexts;
mod services;
mod setting;
mod switches;
mod toggles;
mod webhooks;
mod workloads;

use crate::chart::Draft;
use crate::chart::template::Piece;
use crate::config::Settings;
use crate::helm::Key;
use crate::kube::{Kind, Manifests, Object};
use crate::project::Overlay;
use crate::project::keys::Keys;
use crate::project::references::{References, Target};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;

/// What the rules read.
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub manifests: &'a Manifests,
    pub workloads: &'a [Workload<'a>],
    pub references: &'a References,
    pub overlay: &'a Overlay,
}

type Rule = for<'a> fn(&Context<'a>, &mut Draft<'a>) -> Result<()>;

/// Rules that mark parts of strings come before those that lift whole fields into values.yaml,
/// so that the defaults carry those marks.
const RULES: &[Rule] = &[
    namespace_object::apply,
    namespaces::apply,
    release_names::apply,
    crds::apply,
    hooks::apply,
    switches::apply,
    toggles::apply,
    exposes::scalars,
    accounts::apply,
    certificates::apply,
    exposes::collections,
    workloads::switch,
    images::apply,
    containers::apply,
    security_contexts::apply,
    workloads::apply,
    disruption_budgets::apply,
    accounts::annotate,
    services::apply,
    webhooks::apply,
    metadata::apply,
    extra_objects::apply,
    inventory::apply,
    defaults::apply,
];

pub fn apply<'a>(context: &Context<'a>) -> Result<Draft<'a>> {
    let mut draft = Draft::of(context.manifests, &context.settings.rules.drops);
    RULES.iter().try_for_each(|rule| rule(context, &mut draft))?;
    Ok(draft)
}

impl<'a> Context<'a> {
    /// The objects that pass a test, each with its position, which is also that of its template.
    fn objects(&self, test: impl Fn(&Object) -> bool) -> impl Iterator<Item = (usize, &'a Object)> {
        self.manifests.objects.iter().enumerate().filter(move |(_, object)| test(object))
    }

    /// The objects of a kind, each with a key of its own within a group of values.
    fn keyed(
        &self,
        kind: Kind,
        group: &str,
        reserved: &[&str],
        draft: &mut Draft,
    ) -> Result<Vec<(usize, &'a Object, Key)>> {
        let (indexes, objects): (Vec<_>, Vec<_>) = self.objects(|object| object.is(kind)).unzip();
        let keys = Keys { settings: self.settings, manifests: self.manifests, reserved }
            .assign(&objects, &mut draft.warnings)?;
        let keys = keys.into_iter().map(|key| Key::top(group).child(&key));
        Ok(indexes
            .into_iter()
            .zip(objects)
            .zip(keys)
            .map(|((index, object), key)| (index, object, key))
            .collect())
    }

    /// Makes every reference to an object follow its computed name.
    fn rename_references(&self, target: &Target, name: &Piece, draft: &mut Draft) {
        for reference in self.references.to(target) {
            draft.compute(reference.from, &reference.path, reference.range.clone(), name.clone());
        }
    }
}
