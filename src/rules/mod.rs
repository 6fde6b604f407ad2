//! The features of a chart. Each rule marks fields of the objects as values or conditions, and
//! declares those values.

mod crds;
mod hooks;
mod image;
mod labels;
mod namespace_object;
mod namespaces;
mod rbac;
mod setting;
mod workload;

use crate::analysis::workloads::Workload;
use crate::chart::Draft;
use crate::config::Settings;
use crate::diagnostic::Result;
use crate::manifest::{Manifests, Object};

/// What the rules read.
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub manifests: &'a Manifests,
    pub workloads: &'a [Workload<'a>],
}

impl<'a> Context<'a> {
    /// The objects that pass a test, each with its position, which is also that of its template.
    fn objects(&self, test: impl Fn(&Object) -> bool) -> impl Iterator<Item = (usize, &'a Object)> {
        self.manifests.objects.iter().enumerate().filter(move |(_, object)| test(object))
    }
}

type Rule = for<'a> fn(&Context<'a>, &mut Draft<'a>) -> Result<()>;

/// References are marked first: a CRD that has any cannot go into `crds/`.
const RULES: [Rule; 7] = [
    namespaces::apply,
    namespace_object::apply,
    crds::apply,
    hooks::apply,
    rbac::apply,
    workload::apply,
    labels::apply,
];

pub fn apply<'a>(context: &Context<'a>) -> Result<Draft<'a>> {
    let mut draft = Draft::of(context.manifests);
    RULES.iter().try_for_each(|rule| rule(context, &mut draft))?;
    Ok(draft)
}
