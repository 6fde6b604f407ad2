//! The files of a bundle, under the names that operator-sdk gives them.

use std::collections::HashMap;

use semver::Version;
use serde_json::{Value, json};

use super::draft::Draft;
use crate::config::{BundleDependency, CORE_ANNOTATION};
use crate::helm::files::documents;
use crate::helm::header::{BUNDLE_FILE, header};
use crate::kube::{self, Object};
use crate::support::diagnostic::Result;
use crate::support::files::Files;

use crate::yaml::{Node, Writer};

pub const MANIFESTS: &str = "manifests/";
pub const DOCKERFILE: &str = "Dockerfile";
const SCORECARD_FOLDER: &str = "tests/scorecard/";
const CSV_SUFFIX: &str = ".clusterserviceversion.yaml";

pub fn annotations(draft: &Draft, version: &Version) -> Vec<(String, String)> {
    let settings = draft.settings;
    let channels = super::channels_of(settings, version);
    // OLM's tools can infer the default only from a single channel.
    let is_inferred = channels.len() == 1 && *channels == settings.channels;
    let default =
        settings.default_channel.as_ref().or(settings.channels.first().filter(|_| !is_inferred));
    let core = [
        ("mediatype.v1", "registry+v1"),
        ("manifests.v1", MANIFESTS),
        ("metadata.v1", "metadata/"),
        ("package.v1", &settings.package.value),
        ("channels.v1", &channels.join(",")),
    ];
    let core = core.into_iter().chain(default.map(|name| ("channel.default.v1", name.as_str())));
    let mut all: Vec<_> =
        core.map(|(key, value)| (format!("{CORE_ANNOTATION}{key}"), value.to_owned())).collect();
    if draft.sources.scorecard.is_some() {
        for (key, value) in [("mediatype.v1", "scorecard+v1"), ("config.v1", SCORECARD_FOLDER)] {
            all.push((format!("operators.operatorframework.io.test.{key}"), value.to_owned()));
        }
    }
    all.retain(|(key, _)| settings.annotations.iter().all(|(given, _)| given != key));
    all.extend(settings.annotations.iter().cloned());
    all
}

pub fn print(draft: &Draft, annotations: &[(String, String)]) -> Result<Files> {
    let mut texts: Vec<(String, String)> = Vec::new();
    let mut named: HashMap<String, &Object> = HashMap::new();
    for object in draft.objects.values() {
        let name = file_name(object);
        // Two names that differ only in case are one on some disks.
        if let Some(twin) = named.insert(name.to_lowercase(), object) {
            return Err(super::loose::collision(twin, object));
        }
        texts.push((format!("{MANIFESTS}{name}"), Writer::document(&object.root)));
    }
    // With its keys in operator-sdk's order, a project's first diff shows only what has changed.
    let mut csv = Value::from(&draft.csv);
    csv.sort_all_objects();
    let csv_name = format!("{MANIFESTS}{}{CSV_SUFFIX}", draft.settings.package.value);
    texts.push((csv_name, Writer::document(&(&csv).into())));

    let entries = Node::map(annotations.iter().map(|(key, value)| (key, value.as_str().into())));
    let start =
        header(&draft.sources.installed.image_flags, draft.analysis.settings.tag.as_deref());
    texts.push((
        BUNDLE_FILE.into(),
        start + &Writer::document(&Node::map([("annotations", entries)])),
    ));
    let dependencies: Vec<Value> = draft.settings.dependencies.iter().map(dependency).collect();
    if !dependencies.is_empty() {
        let list = json!({"dependencies": dependencies});
        texts.push(("metadata/dependencies.yaml".into(), Writer::document(&(&list).into())));
    }
    let mut folders = vec![MANIFESTS, "metadata/"];
    if let Some(scorecard) = &draft.sources.scorecard {
        texts.push((format!("{SCORECARD_FOLDER}config.yaml"), Writer::document(&scorecard.root)));
        folders.push(SCORECARD_FOLDER);
    }
    texts.push((DOCKERFILE.into(), dockerfile(annotations, &folders)));
    Ok(texts.into_iter().map(|(path, text)| (path, text.into_bytes())).collect())
}

fn file_name(object: &Object) -> String {
    let (id, version) = (&object.id, object.root["apiVersion"].text());
    let name = match id.name.split_once('.').filter(|_| object.is(kube::CRD)) {
        Some((plural, group)) => format!("{group}_{plural}"),
        None => format!("{}_{version}_{}", id.name, id.kind.to_lowercase()),
    };
    // A role's name may have any character, and Windows has no colon in a file's.
    let safe = name
        .replace('/', "_")
        .replace(|c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c), "-");
    // Kubernetes allows longer names than a file system does, and OLM passes over hidden files.
    let start = safe.len().saturating_sub(200);
    format!("{}.yaml", safe[start..].trim_start_matches('.'))
}

fn dependency(dependency: &BundleDependency) -> Value {
    match dependency {
        BundleDependency::Package { package, version } => {
            json!({"type": "olm.package", "value": {"packageName": package, "version": version}})
        }
        BundleDependency::Api { group, kind, version } => {
            json!({"type": "olm.gvk", "value": {"group": group, "kind": kind, "version": version}})
        }
    }
}

fn dockerfile(labels: &[(String, String)], folders: &[&str]) -> String {
    let quoted = |value: &str| json!(value).to_string().replace('$', "\\$");
    let labels: String =
        labels.iter().map(|(key, value)| format!("LABEL {key}={}\n", quoted(value))).collect();
    let copies: String =
        folders.iter().map(|folder| format!("COPY {folder} /{folder}\n")).collect();
    format!("FROM scratch\n\n{labels}\n{copies}")
}

/// The version of a bundle that has been written.
pub fn version_of(files: &Files) -> Option<Version> {
    let path = files.keys().find(|path| path.ends_with(CSV_SUFFIX))?;
    documents(files, path).ok()?.first()?["spec"]["version"].text().parse().ok()
}

/// Whether two bundles say the same, however they are printed.
pub fn is_same_content(old: &Files, new: &Files) -> bool {
    let is_same = |path: &String| {
        old[path] == new[path]
            || matches!([old, new].map(|files| documents(files, path)), [Ok(a), Ok(b)] if a == b)
    };
    old.keys().eq(new.keys()) && old.keys().all(is_same)
}
