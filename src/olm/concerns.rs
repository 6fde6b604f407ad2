//! The warnings of a bundle. Each concern gives one, which names all that it is about.

use crate::kube::Object;
use crate::support::diagnostic::{Lint, Severity, Warning};
use crate::support::source::Place;
use crate::yaml::Path;

/// A warning has at most so many places, though it names everything.
const MAX_PLACES: usize = 8;

#[derive(PartialEq)]
pub struct Concern {
    pub lint: Lint,
    pub severity: Severity,
    pub problem: &'static str,
    pub fix: &'static str,
}

pub const MADE_BY_OLM: Concern = Concern {
    lint: Lint::BundleReplaced,
    severity: Severity::Advice,
    problem: "OLM makes its own in place of these",
    fix: "nothing needs to change, unless something else relies on them",
};

pub const LOST_FIELD: Concern = Concern {
    lint: Lint::BundleDropsField,
    severity: Severity::Advice,
    problem: "a bundle cannot hold these fields",
    fix: "make sure that the operator works without them, and patch them out of the bundle's manifests",
};

pub const LOST_OBJECT: Concern = Concern {
    lint: Lint::BundleDropsObject,
    severity: Severity::Advice,
    problem: "a bundle cannot hold these objects",
    fix: "have the operator create them when it starts, or list them in `exclude` under [bundle]",
};

pub const LOST_WORKLOAD: Concern = Concern {
    severity: Severity::StopsRelease,
    problem: "a bundle runs only Deployments, so it would lack these workloads",
    ..LOST_OBJECT
};

pub const MOVED: Concern = Concern {
    lint: Lint::BundleNamespace,
    severity: Severity::Advice,
    problem: "these are written for another namespace, but OLM installs everything into the operator's",
    fix: "have the operator create them when it starts; for rights, use a ClusterRoleBinding",
};

pub const STALE_BASE: Concern = Concern {
    lint: Lint::BundleBase,
    severity: Severity::Advice,
    problem: "the base describes what the manifests do not have, so it is left out",
    fix: "remove it from the base, or add its objects to the manifests",
};

/// One thing that a concern is about, and where it is.
type Hit = (String, Option<Place>);

#[derive(Default)]
pub struct Concerns(Vec<(&'static Concern, Vec<Hit>)>);

impl Concerns {
    pub fn add(&mut self, concern: &'static Concern, what: String, place: Option<Place>) {
        match self.0.iter_mut().find(|(known, _)| *known == concern) {
            Some((_, hits)) => hits.push((what, place)),
            None => self.0.push((concern, vec![(what, place)])),
        }
    }

    pub fn of_object(&mut self, concern: &'static Concern, object: &Object) {
        self.add(concern, object.id.to_string(), Some(object.place()));
    }

    /// `detail` says which field it is.
    pub fn of_field(
        &mut self,
        concern: &'static Concern,
        object: &Object,
        path: &Path,
        detail: &str,
    ) {
        self.add(concern, format!("{} ({detail})", object.id), Some(object.place_of(path)));
    }

    /// Names what is lost of an object that becomes a part of the ClusterServiceVersion. `kept` has
    /// the dotted fields that carry over.
    pub fn of_absorbed(&mut self, object: &Object, kept: &[&str]) {
        const IDENTITY: [&str; 5] =
            ["apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace"];
        let within = object.root["metadata"].keys().map(|key| Path::of("metadata").key(key));
        for path in object.root.keys().map(|key| Path::default().key(key)).chain(within) {
            let (field, node) = (path.to_string(), object.root.at(&path));
            if IDENTITY.contains(&field.as_str()) || kept.contains(&field.as_str()) {
                continue;
            } else if field == "metadata.annotations" {
                // Those of cert-manager are named with its Certificates.
                for key in node.keys().filter(|key| !super::certificates::is_injection(key)) {
                    self.of_field(
                        &LOST_FIELD,
                        object,
                        &path.key(key),
                        &format!("annotation {key}"),
                    );
                }
            } else if field == "metadata.labels" && node.has_children() {
                self.of_field(&MADE_BY_OLM, object, &path, "labels");
            } else if node.has_children() || node.scalar_text().is_some() {
                self.of_field(&LOST_FIELD, object, &path, &field);
            }
        }
    }

    pub fn into_warnings(self) -> impl Iterator<Item = Warning> {
        self.0.into_iter().map(|(concern, mut hits)| {
            hits.sort_by(|a, b| a.0.cmp(&b.0));
            hits.dedup_by(|a, b| a.0 == b.0);
            let (names, places): (Vec<_>, Vec<_>) = hits.into_iter().unzip();
            let mut places: Vec<Place> = places.into_iter().flatten().collect();
            places.dedup_by_key(|place| place.to_string());
            let message = match &names[..] {
                [only] => format!("{}: {only}", concern.problem),
                _ => format!("{}:\n  {}", concern.problem, names.join("\n  ")),
            };
            let help = match concern.severity {
                Severity::Advice => concern.fix.to_owned(),
                _ => format!(
                    "{}\nto release it as it is, write under [bundle]:\n  allow = [\"{}\"]",
                    concern.fix, concern.lint
                ),
            };
            let warning = Warning::new(concern.lint, message).severity(concern.severity).help(help);
            places.into_iter().take(MAX_PLACES).fold(warning, Warning::at)
        })
    }
}
