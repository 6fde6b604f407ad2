//! What whoever installs a chart has to be told. The README, NOTES.txt and Chart.yaml say it.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::helm::Key;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Notes {
    /// The namespace that the manifests are written for.
    pub namespace: Option<String>,
    pub namespace_marks: Vec<NamespaceMark>,
    pub doubts: Vec<Doubt>,
    pub crds: Vec<CrdNote>,
    pub crds_installed_once: Vec<String>,
    pub foreign_apis: Vec<ForeignApi>,
    pub has_certificates: bool,
    /// Whether Helm can make certificates with all that the manifests ask for.
    pub generates_certificates: bool,
    /// The standard key of each certificate.
    #[serde(skip)]
    pub certificates: BTreeSet<Key>,
    pub has_workloads: bool,
    /// The standard key of each workload.
    #[serde(skip)]
    pub workloads: BTreeSet<Key>,
    pub images: BTreeSet<String>,
    /// The registries of the images that mirrors move.
    #[serde(skip)]
    pub registries: BTreeSet<String>,
    pub fixed_images: Vec<FixedImage>,
    pub instances: Vec<Instance>,
    /// The CRDs whose versions a Service of the chart converts.
    pub converted_crds: Vec<String>,
    pub options: Vec<OptionNote>,
    /// The standard values whose keys have gone to others.
    #[serde(skip)]
    pub displaced: BTreeSet<Key>,
}

/// A label or annotation of the main Namespace, which the chart leaves out.
#[derive(Debug, Clone, Serialize)]
pub struct NamespaceMark {
    /// The kubectl command that sets it.
    pub verb: &'static str,
    pub key: String,
    pub value: String,
    /// Whether the value is the namespace's own name.
    pub follows: bool,
}

/// Mentions of one form that may mean a namespace that moves, and were left alone.
#[derive(Debug, Clone, Serialize)]
pub struct Doubt {
    pub form: String,
    pub objects: String,
    /// Each as `FILE:LINE`, with its object and field.
    #[serde(skip)]
    pub places: Vec<String>,
    pub namespace: String,
    /// The template code that gives the namespace in its place.
    pub now: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct CrdNote {
    pub name: String,
    pub kind: String,
    /// The version that is stored.
    pub version: String,
    pub description: String,
    pub is_managed: bool,
}

/// An API group that the chart uses, and that something else has to install.
#[derive(Debug, Clone, Serialize)]
pub struct ForeignApi {
    pub group: String,
    pub kinds: String,
    /// The values that turn all of those objects off, if there are such.
    pub switches: Option<String>,
    /// The options that bring those objects, unless the plain manifests have some.
    pub options: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct OptionNote {
    /// The option as `--set` turns it on.
    pub setting: String,
    pub description: String,
    /// The options that it cannot be on with.
    pub conflicts: Vec<String>,
}

/// What looks like an image, and does not move to a mirror.
#[derive(Debug, Clone, Serialize)]
pub struct FixedImage {
    pub text: String,
    pub object: String,
}

/// An object of a kind that the chart itself defines.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Instance {
    /// The name of its CRD, by which kubectl knows the kind.
    pub resource: String,
    pub name: String,
    pub is_namespaced: bool,
    /// Its namespace, unless that is the release's.
    pub namespace: Option<String>,
}
