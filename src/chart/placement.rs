//! Decides where in a chart each object of the manifests goes.

use super::template::Tree;
use crate::config::CrdMode;
use crate::helm::unknown_hook;
use crate::kube::{self, Object};
use crate::kube::{Id, ObjectIdx};
use crate::project::Analysis;
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Template,
    /// The object is a CRD that the release manages, from `templates/` or from the subchart.
    Crd,
    /// The object is a CRD in a `crds/` folder, which Helm does not render.
    InstalledOnce,
    /// The object is the main Namespace, which Helm owns.
    LeftOut,
}

impl Placement {
    pub fn is_templated(self) -> bool {
        matches!(self, Self::Template | Self::Crd)
    }
}

/// Why a CRD has to be installed once, from a `crds/` folder.
enum Reason {
    Asked,
    /// From `templates/`, Helm would drop the CRD.
    HasUnknownHook,
}

/// The placement of each object of the manifests, in their order.
pub struct Placements {
    pub of_objects: Vec<Placement>,
    reasons: Vec<Option<Reason>>,
}

impl Placements {
    pub fn decide(analysis: &Analysis, warnings: &mut Vec<Warning>) -> Self {
        let (settings, objects) = (analysis.settings, &analysis.manifests.objects);
        let reason = |crd: &Object| match settings.crds.value {
            _ if !crd.is(kube::CRD) => None,
            CrdMode::Crds => Some(Reason::Asked),
            _ => unknown_hook(crd).map(|_| Reason::HasUnknownHook),
        };
        let reasons: Vec<_> = objects.iter().map(reason).collect();
        let may_be_created = |namespace: &Object| {
            settings.rules.namespaces.iter().any(|rule| {
                analysis.namespace_of(rule) == namespace.id.name && rule.create.is_some()
            })
        };
        let place = |(object, reason): (&Object, &Option<Reason>)| match reason {
            Some(_) => Placement::InstalledOnce,
            None if object.is(kube::CRD) => Placement::Crd,
            None if analysis.manifests.is_main_namespace_object(object)
                && !may_be_created(object) =>
            {
                Placement::LeftOut
            }
            None => Placement::Template,
        };

        let forced = objects
            .iter()
            .zip(&reasons)
            .filter(|(_, reason)| !matches!(reason, None | Some(Reason::Asked)));
        warn_of_forced(&forced.map(|(crd, _)| crd).collect::<Vec<_>>(), warnings);
        Self { of_objects: objects.iter().zip(&reasons).map(place).collect(), reasons }
    }

    /// Refuses a CRD that computes something, and has to go where Helm renders nothing.
    pub fn require_untemplated(&self, analysis: &Analysis, templates: &[Template]) -> Result<()> {
        for (template, reason) in templates.iter().zip(&self.reasons) {
            if let Some(reason) = reason.as_ref().filter(|_| template.tree.uses(&|_| true)) {
                return Err(needs_templating(
                    analysis,
                    &analysis.manifests[template.object],
                    reason,
                ));
            }
        }
        Ok(())
    }
}

fn warn_of_forced(crds: &[&Object], warnings: &mut Vec<Warning>) {
    let Some(first) = crds.first() else { return };
    let names = listing(crds.iter().map(|crd| &crd.id.name));
    let message =
        format!("Helm will install, but never upgrade, the CRDs with a hook of Helm 2: {names}");
    let help = "remove their helm.sh/hook annotations";
    warnings.push(Warning::new(Lint::CrdNotUpgraded, message).at(first.place()).help(help));
}

fn needs_templating(analysis: &Analysis, crd: &Object, reason: &Reason) -> Error {
    let (why, place, help) = match reason {
        Reason::Asked => (
            "`crds = \"crds\"` asks for it".to_owned(),
            analysis.settings.crds.place.clone(),
            "use `crds = \"auto\"`, or a separate CRD chart".to_owned(),
        ),
        Reason::HasUnknownHook => (
            "of its hook annotation".to_owned(),
            None,
            "remove its helm.sh/hook annotation".to_owned(),
        ),
    };
    Error::input(format!(
        "the CRD {} needs templating, as a conversion webhook in the release's namespace does, \
         but has to go into the untemplated crds/ folder because {why}",
        crd.id.name
    ))
    .at(crd.place())
    .at(place)
    .help(help)
}

/// An object with its placement, ready to print.
pub struct Template<'a> {
    pub object: ObjectIdx,
    pub id: Id,
    pub placement: Placement,
    /// The tree is absent if the object is never rendered.
    pub tree: Tree<'a>,
}

/// An object with the file that it has got.
#[derive(Debug, Clone)]
pub struct ChartObject {
    pub id: Id,
    /// The path of the file that renders the object.
    pub file: String,
}
