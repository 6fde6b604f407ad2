//! Warns of what is wrong or risky in the manifests themselves. Each lint gives one warning for
//! all that it finds, so that a large input gives a short list.

mod leaks;
mod objects;
mod rbac;
mod text;
mod webhooks;

use std::collections::BTreeSet;

use crate::config::Settings;
use crate::kube::{Manifests, Object};
use crate::project::Sources;
use crate::project::references::References;
use crate::support::diagnostic::Severity::{self, Advice, StopsRelease};
use crate::support::diagnostic::{Lint, Warning, listing};
use crate::yaml::Path;

pub struct Subject<'a> {
    pub manifests: &'a Manifests,
    pub references: &'a References,
    pub settings: &'a Settings,
    pub sources: &'a Sources,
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

struct Check {
    lint: Lint,
    severity: Severity,
    /// What it says of its hits.
    problem: &'static str,
    fix: &'static str,
    find: Finder,
}

const CHECKS: [Check; 14] = [
    Check {
        lint: Lint::ClusterAdmin,
        severity: Advice,
        problem: "bound to cluster-admin",
        fix: "bind a role with only the permissions that are needed",
        find: rbac::cluster_admin,
    },
    Check {
        lint: Lint::WildcardRbac,
        severity: Advice,
        problem: "granting permissions by wildcard",
        fix: "list the verbs and resources that are needed",
        find: rbac::wildcards,
    },
    Check {
        lint: Lint::EscalatingRbac,
        severity: Advice,
        problem: "granting a way to gain more permissions",
        fix: "remove the verb, or limit it with resourceNames",
        find: rbac::escalation,
    },
    Check {
        lint: Lint::DefaultAccount,
        severity: Advice,
        problem: "bound to the account `default`, so the role goes to every pod that names no account, in whichever namespace the chart is installed",
        fix: "give the workload a ServiceAccount of its own, and bind that",
        find: rbac::default_account,
    },
    // `release` judges images by the render, since values may have replaced these.
    Check {
        lint: Lint::FloatingImage,
        severity: Advice,
        problem: "images that are untagged or `latest`",
        fix: "pin them, with --image or `images` in release.toml; `release` refuses the main one",
        find: text::floating_images,
    },
    Check {
        lint: Lint::PlaceholderImage,
        severity: Advice,
        problem: "images that are placeholders",
        fix: "replace them, with --image or `images` in release.toml; `release` refuses them",
        find: text::placeholder_images,
    },
    Check {
        lint: Lint::UnresolvedVariable,
        severity: Advice,
        problem: "placeholders that kustomize has not filled in",
        fix: "turn on the `replacements` or `vars` for them in the kustomization",
        find: text::unused_placeholders,
    },
    Check {
        lint: Lint::PlaceholderInUse,
        severity: StopsRelease,
        problem: "a pod relies on placeholders that kustomize has not filled in",
        fix: "turn on the `replacements` or `vars` for them in the kustomization, where kubebuilder has them commented out",
        find: text::used_placeholders,
    },
    Check {
        lint: Lint::RemovedApi,
        severity: Advice,
        problem: "APIs that Kubernetes has removed",
        fix: "move to the current version, or set `kube-version` to say which clusters work",
        find: objects::removed_apis,
    },
    Check {
        lint: Lint::MissingReference,
        severity: Advice,
        problem: "references to what is not in the chart",
        fix: "add it to the manifests, unless the installer is to provide it",
        find: objects::missing_roles_and_subjects,
    },
    Check {
        lint: Lint::MissingReference,
        severity: StopsRelease,
        problem: "a pod or a webhook needs what is not in the chart",
        fix: "add it to the manifests; if the installer or the operator provides it, write `allow = [\"missing-reference\"]` in release.toml",
        find: objects::missing_accounts_and_services,
    },
    Check {
        lint: Lint::InvalidObject,
        severity: StopsRelease,
        problem: "objects that the API server will refuse",
        fix: "quote every label and annotation",
        find: objects::unquoted,
    },
    Check {
        lint: Lint::WebhookWithoutCrd,
        severity: Advice,
        problem: "webhooks for a group whose CRDs are not in the chart",
        fix: "add the CRDs to `manifests`, such as config/crd/bases",
        find: webhooks::without_crd,
    },
    Check {
        lint: Lint::WebhookBlocksInstall,
        severity: Advice,
        problem: "while a webhook of the chart has no pod, it refuses",
        fix: "exempt them with the webhook's selectors, or set its failurePolicy to Ignore",
        find: webhooks::blocking,
    },
];

/// The subjects are the plain manifests, and those with each option on.
pub fn check(subjects: &[Subject]) -> Vec<Warning> {
    let warn = |Check { lint, severity, problem, fix, find }| {
        let hits: Vec<Hit> = subjects.iter().flat_map(find).collect();
        Some(warning(lint, problem, &hits)?.severity(severity).help(fix))
    };
    let found = crate::support::parallel::map(CHECKS, warn).into_iter().flatten();
    leaks::check(subjects).into_iter().chain(found).collect()
}

fn warning(lint: Lint, problem: &str, hits: &[Hit]) -> Option<Warning> {
    let labels: BTreeSet<&str> = hits.iter().map(|hit| hit.label.as_str()).collect();
    let place = hits.first().map(|first| first.object.place_of(&first.path))?;
    Some(Warning::new(lint, format!("{problem}: {}", listing(labels))).at(place))
}
