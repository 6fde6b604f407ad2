//! Compares a render with the manifests, field by field.

use std::collections::HashMap;

use serde_json::Value;

use super::{Finding, Release};
use crate::chart::Blueprint;
use crate::helm::Rendered;
use crate::kube::{self, Id, Object, Scope};
use crate::yaml::{Data, Node, Path};

pub fn findings(blueprint: &Blueprint, release: &Release, rendered: &[Rendered]) -> Vec<Finding> {
    let manifests = &blueprint.manifests;
    let identify = |id: &Id, root: &Node| {
        let namespace = root["metadata"]["namespace"]
            .as_str()
            .filter(|name| !name.is_empty())
            .unwrap_or(release.namespace);
        let namespace =
            Some(namespace.to_owned()).filter(|_| manifests.scopes.get(id) != Some(Scope::Cluster));
        Id { name: root["metadata"]["name"].text().to_owned(), namespace, ..id.clone() }
    };
    let is_hand_written =
        |file: &str| blueprint.hand_written.iter().any(|start| file.starts_with(start));
    let mut findings = Vec::new();
    let mut found: HashMap<Id, &Rendered> = HashMap::new();
    for rendered in rendered.iter().filter(|rendered| !is_hand_written(&rendered.file)) {
        if found.insert(identify(&rendered.object.id, &rendered.object.root), rendered).is_some() {
            findings.push(Finding {
                object: Some(rendered.object.id.to_string()),
                ..Finding::new(format!("is rendered twice, once by {}", rendered.file))
            });
        }
    }

    let mut unmatched = Vec::new();
    for (index, (object, expected)) in
        manifests.objects.iter().zip(expected_roots(blueprint, release)).enumerate()
    {
        if blueprint.files[index].as_deref().is_some_and(|file| !is_hand_written(file)) {
            let id = identify(&object.id, &expected);
            match found.remove(&id) {
                Some(rendered) => {
                    findings.extend(differences(blueprint, index, &expected, &rendered.object.root))
                }
                None => unmatched.push((index, expected)),
            }
        }
    }
    for (index, expected) in unmatched {
        // One that has landed under another name or namespace is best reported by that field.
        let stray = found
            .iter()
            .find(|(_, rendered)| Some(&rendered.file) == blueprint.files[index].as_ref())
            .map(|(id, _)| id.clone());
        match stray.and_then(|id| found.remove(&id)) {
            Some(rendered) => {
                findings.extend(differences(blueprint, index, &expected, &rendered.object.root))
            }
            None => {
                findings.push(about(&manifests.objects[index], None, "is missing from the render"))
            }
        }
    }
    let mut extra: Vec<&Rendered> = found.into_values().collect();
    extra.sort_by_key(|rendered| &rendered.object.id);
    let report = |rendered: &Rendered| Finding {
        object: Some(format!("{}/{}", rendered.object.id.kind, rendered.object.id.name)),
        ..Finding::new(format!("is rendered by {}, but is not in the manifests", rendered.file))
    };
    findings.extend(extra.into_iter().map(report));
    findings
}

fn about(object: &Object, field: Option<&Path>, problem: &str) -> Finding {
    Finding {
        object: Some(object.id.to_string()),
        field: field.map(ToString::to_string),
        source: Some(
            field.map_or_else(|| object.place(), |field| object.place_of(field)).to_string(),
        ),
        ..Finding::new(problem)
    }
}

/// The manifests, with what depends on the release filled in.
fn expected_roots(blueprint: &Blueprint, release: &Release) -> Vec<Node> {
    let mut roots: Vec<Node> =
        blueprint.manifests.objects.iter().map(|object| object.root.clone()).collect();
    let mut edits: Vec<_> = blueprint.intent.edits.iter().collect();
    // From the end of each string, so that the ranges before stay true.
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.range.start));
    edits.dedup_by(|a, b| (a.object, &a.path, &a.range) == (b.object, &b.path, &b.range));
    for edit in edits {
        if let Some(Node { data: Data::Str(text), .. }) = roots[edit.object].find_mut(&edit.path)
            && text.get(edit.range.clone()).is_some()
        {
            let new = edit.name.as_ref().map_or_else(
                || release.namespace.to_owned(),
                |name| name.under(release.name, release.chart),
            );
            text.replace_range(edit.range.clone(), &new);
        }
    }
    for (index, path) in &blueprint.intent.release_labels {
        roots[*index].put(path, release.name.into());
    }
    roots
}

fn differences(blueprint: &Blueprint, index: usize, expected: &Node, found: &Node) -> Vec<Finding> {
    let object = &blueprint.manifests.objects[index];
    let mut paths = expected.differences(found);
    let is_excused = |path: &Path| {
        let mut excused = blueprint.intent.excused.iter().filter(|(other, _)| *other == index);
        excused.any(|(_, start)| path.0.starts_with(&start.0) || start.0.starts_with(&path.0))
    };
    paths.retain(|path| {
        !is_excused(path) && !is_promised(object, path, expected.at(path), found.at(path))
    });

    let show = |node: &Node, path: &Path| match object.is(kube::SECRET)
        && matches!(path.keys().next(), Some("data" | "stringData"))
    {
        true if !node.is_null() => Value::from("(hidden)"),
        _ => node.into(),
    };
    let report = |path: &Path| Finding {
        expected: Some(show(expected.at(path), path)),
        found: Some(show(found.at(path), path)),
        ..about(object, Some(path), "differs")
    };
    paths.iter().map(report).collect()
}

/// Whether a difference is one of those that docs/promise.md lists.
fn is_promised(object: &Object, path: &Path, expected: &Node, found: &Node) -> bool {
    match path.keys().collect::<Vec<_>>()[..] {
        ["metadata", "namespace"] => {
            expected.text().is_empty() && object.id.namespace.is_none() && found.as_str().is_some()
        }
        ["metadata", "labels", "app.kubernetes.io/managed-by"] => found.text() == "Helm",
        ["metadata", "labels", label] => expected.is_null() && kube::HELM_LABELS.contains(&label),
        ["metadata", "annotations", "helm.sh/resource-policy"] => {
            found.text() == "keep" && (object.is(kube::CRD) || object.is(kube::NAMESPACE))
        }
        [.., field] => kube::is_empty_either_way(field, expected, found),
        [] => false,
    }
}
