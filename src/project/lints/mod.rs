//! Warns of what is wrong or risky in the manifests themselves. Each lint gives one warning for
//! all that it finds, so that a large input gives a short list.

mod objects;
mod rbac;
mod text;
mod webhooks;

use std::collections::BTreeSet;

use crate::config::Settings;
use crate::kube::{Manifests, Object};
use crate::project::references::References;
use crate::support::diagnostic::{Lint, Warning, listing};
use crate::yaml::Path;

pub struct Subject<'a> {
    pub manifests: &'a Manifests,
    pub references: &'a References,
    pub settings: &'a Settings,
}

/// A field that a lint objects to, and how the warning lists it.
struct Hit<'a> {
    object: &'a Object,
    path: Path,
    label: String,
}

impl<'a> Hit<'a> {
    fn at(object: &'a Object, path: Path) -> Self {
        Self { object, path, label: object.id.to_string() }
    }

    fn because(self, detail: impl std::fmt::Display) -> Self {
        Self { label: format!("{} ({detail})", self.label), ..self }
    }
}

type Finder = for<'a> fn(&Subject<'a>) -> Vec<Hit<'a>>;

/// Each lint, what it says of its hits, its cure, and how it finds them.
const LINTS: [(Lint, &str, &str, Finder); 12] = [
    (
        Lint::ClusterAdmin,
        "bound to cluster-admin",
        "bind a role with only the permissions that are needed",
        rbac::cluster_admin,
    ),
    (
        Lint::WildcardRbac,
        "granting permissions by wildcard",
        "list the verbs and resources that are needed",
        rbac::wildcards,
    ),
    (
        Lint::EscalatingRbac,
        "granting a way to gain more permissions",
        "remove the verb, or limit it with resourceNames",
        rbac::escalation,
    ),
    (
        Lint::SecretData,
        "Secret data is about to be published",
        "`exclude` the Secret, or expose its data with `required = true`",
        objects::secret_data,
    ),
    (
        Lint::FloatingImage,
        "images that are untagged or `latest`",
        "pin them, with --image or `images` in release.toml",
        text::floating_images,
    ),
    (
        Lint::PlaceholderImage,
        "images that are placeholders",
        "replace them, with --image or `images` in release.toml",
        text::placeholder_images,
    ),
    (
        Lint::UnresolvedVariable,
        "placeholders that kustomize has not filled in",
        "turn on the `replacements` or `vars` for them in the kustomization",
        text::unresolved,
    ),
    (
        Lint::RemovedApi,
        "APIs that Kubernetes has removed",
        "move to the current version, or set `kube-version` to say which clusters work",
        objects::removed_apis,
    ),
    (
        Lint::MissingReference,
        "references to what is not in the chart",
        "add it to the manifests, unless the installer is to provide it",
        objects::missing_references,
    ),
    (
        Lint::InvalidObject,
        "objects that the API server will refuse",
        "quote every label and annotation, and name each variable once",
        objects::invalid,
    ),
    (
        Lint::WebhookWithoutCrd,
        "webhooks for a group whose CRDs are not in the chart",
        "add the CRDs to `manifests`, such as config/crd/bases",
        webhooks::without_crd,
    ),
    (
        Lint::WebhookBlocksInstall,
        "on a first install, the chart's own webhook will block these before it is up",
        "exempt them with the webhook's selectors, set its failurePolicy to Ignore, or `exclude` them",
        webhooks::blocking,
    ),
];

/// The subjects are the plain manifests, and those with each option on.
pub fn check(subjects: &[Subject]) -> Vec<Warning> {
    let warn = |(lint, problem, cure, find): (Lint, &str, &str, Finder)| {
        let hits: Vec<Hit> = subjects.iter().flat_map(find).collect();
        let labels: BTreeSet<&str> = hits.iter().map(|hit| hit.label.as_str()).collect();
        hits.first().map(|first| {
            Warning::new(lint, format!("{problem}: {}", listing(labels)))
                .at(first.object.place_of(&first.path))
                .help(cure)
        })
    };
    crate::support::parallel::map(LINTS, warn).into_iter().flatten().collect()
}
