//! Compares a render with the manifests, field by field.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::conditions::switched_off;
use super::evaluate::{Conditions, Evaluator};
use super::footprint::runs_along;
use super::{Finding, ReleaseId, Render};
use crate::chart::template::{Expr, ON_CLUSTER};
use crate::chart::{Blueprint, Change, Effect, Original, Remark, Role};
use crate::helm::{Key, Rendered, SYNC_OPTIONS, own_sync_options};
use crate::kube::{self, Id, Manifests, Object, ObjectIdx, Scope, Scopes};
use crate::project::references::{References, Target};
use crate::yaml::{Data, Node, Path};

/// `values` are those that the render was made with.
pub fn findings(
    blueprint: &Blueprint,
    release: &ReleaseId,
    values: &Value,
    render: &Render,
) -> Vec<Finding> {
    let evaluator = Evaluator::new(blueprint, *release, values);
    let expected = expected_roots(blueprint, &evaluator);
    [
        unlike_objects(blueprint, release, &expected, &render.0),
        dangling(blueprint, release, &expected, render),
    ]
    .concat()
}

/// Compares some objects alone, and leaves out the fields that some `varied` values reach.
pub fn of_objects(
    blueprint: &Blueprint,
    given: &Evaluator,
    objects: &[ObjectIdx],
    varied: &[Key],
    render: &Render,
) -> Vec<Finding> {
    let (expected, conditions) = (expected_roots(blueprint, given), Conditions::of(blueprint));
    let mut findings = Vec::new();
    for (index, object) in
        blueprint.rendered_manifests().filter(|(index, _)| objects.contains(index))
    {
        let file = &blueprint.objects[&index].file;
        if blueprint.is_hand_written(file)
            || given.is_there(&conditions, &index.into()) != Some(true)
        {
            continue;
        }
        match render.of_file(file) {
            Some(rendered) => findings.extend(differences(
                blueprint,
                index,
                &expected[index.0],
                &rendered.object.root,
                varied,
            )),
            None => findings.push(about(object, None, "is missing from the render")),
        }
    }
    findings
}

fn unlike_objects(
    blueprint: &Blueprint,
    release: &ReleaseId,
    expected: &[Node],
    rendered: &[Rendered],
) -> Vec<Finding> {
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
    let mut findings = Vec::new();
    let mut found: HashMap<Id, &Rendered> = HashMap::new();
    for rendered in rendered.iter().filter(|rendered| !blueprint.is_hand_written(&rendered.file)) {
        if found.insert(identify(&rendered.object.id, &rendered.object.root), rendered).is_some() {
            findings.push(Finding {
                object: Some(rendered.object.id.to_string()),
                ..Finding::new(format!("is rendered twice, once by {}", rendered.file))
            });
        }
    }

    let mut unmatched = Vec::new();
    for (index, object) in
        blueprint.rendered_manifests().filter(|(index, _)| !expected[index.0].is_null())
    {
        let (file, expected) = (&blueprint.objects[&index].file, &expected[index.0]);
        match found.remove(&identify(&object.id, expected)) {
            _ if blueprint.is_hand_written(file) => {}
            Some(rendered) => {
                findings.extend(differences(blueprint, index, expected, &rendered.object.root, &[]))
            }
            None => unmatched.push((index, file, expected)),
        }
    }
    for (index, file, expected) in unmatched {
        // One that has landed under another name or namespace is best reported by that field.
        let stray =
            found.iter().find(|(_, rendered)| rendered.file == *file).map(|(id, _)| id.clone());
        match stray.and_then(|id| found.remove(&id)) {
            Some(rendered) => {
                findings.extend(differences(blueprint, index, expected, &rendered.object.root, &[]))
            }
            None => findings.push(about(&manifests[index], None, "is missing from the render")),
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

/// The manifests, with the edits that are meant to show by default: what depends on the release, and added fields.
/// An object that a `when` has switched off is null.
fn expected_roots(blueprint: &Blueprint, evaluator: &Evaluator) -> Vec<Node> {
    let mut roots: Vec<Node> =
        blueprint.manifests.objects.iter().map(|object| object.root.clone()).collect();
    let mut effects: Vec<&Effect> = blueprint
        .effects
        .iter()
        .filter(|effect| {
            effect.field.object.0 < roots.len()
                && effect.field.path.keys().next() != Some(ON_CLUSTER)
        })
        .collect();
    // Parts go from the end of each string, so that the ranges before stay true.
    effects.sort_by_key(|effect| match &effect.change {
        Change::Part(range, _) => std::cmp::Reverse(range.start + 1),
        _ => std::cmp::Reverse(0),
    });
    // A part that repeats a field which a `when` sets may differ with the defaults too.
    let is_condition =
        |read: &Expr| matches!(read, Expr::Value(key) if blueprint.is_condition(key));
    for Effect { field, change, .. } in effects {
        let root = &mut roots[field.object.0];
        match change {
            Change::Part(range, expr) if expr.depends_on_release() || expr.uses(&is_condition) => {
                if let (Some(Node { data: Data::Str(text), .. }), Some(new)) =
                    (root.find_mut(&field.path), evaluator.text(expr))
                {
                    text.replace_range(range.clone(), &new);
                }
            }
            Change::Instead { when, content: Some(content) }
                if evaluator.holds(when) == Some(true) =>
            {
                if let Some(new) = evaluator.value(content) {
                    root.put(&field.path, Node::from(&new));
                }
            }
            _ => {}
        }
    }
    // Items go from the end of each list, so that the positions before stay true.
    let mut off = switched_off(blueprint, evaluator);
    off.sort_by(|a, b| (b.object, &b.path.0).cmp(&(a.object, &a.path.0)));
    off.dedup();
    for field in off {
        roots[field.object.0].remove_at(&field.path);
    }
    roots
}

fn differences(
    blueprint: &Blueprint,
    index: ObjectIdx,
    expected: &Node,
    found: &Node,
    varied: &[Key],
) -> Vec<Finding> {
    let object = &blueprint.manifests[index];
    let mut paths = expected.differences(found);
    let lost = blueprint.values.iter().filter(|(spec, _)| {
        matches!(spec.original, Original::Lost(_)) || varied.contains(&spec.key)
    });
    // The original of a value whose default release.toml changes counts as a change.
    let changed =
        blueprint.values.iter().filter(|(spec, _)| matches!(spec.original, Original::Other(_)));
    let checksums =
        changed.flat_map(|(_, landings)| landings).filter(|landing| landing.role == Role::Checksum);
    let excused: Vec<_> = lost
        .flat_map(|(_, landings)| landings)
        .chain(checksums)
        .filter(|landing| {
            landing.object == index && (varied.is_empty() || !landing.path.is_empty())
        })
        .collect();
    let is_excused = |path: &Path| {
        excused
            .iter()
            .any(|landing| [expected, found].iter().any(|root| runs_along(landing, root, path)))
    };
    // A `when` may leave a map or list empty, or with the entries that nothing switches off.
    let is_remnant = |path: &Path| {
        let mut toggled = blueprint
            .effects
            .iter()
            .filter(|effect| effect.remark == Some(Remark::When) && effect.field.object == index)
            .map(|effect| &effect.field.path);
        toggled.any(|field| match field.parent() == *path {
            true => found.at(path).is_null() && !expected.at(path).has_children(),
            false => {
                path.0.starts_with(&field.0)
                    && expected.find(field).is_none()
                    && found.at(field).is_map()
                    && object.root.at(field) != found.at(field)
            }
        })
    };
    paths.retain(|path| {
        !is_excused(path)
            && !is_remnant(path)
            && !is_promised(path, expected.at(path), found.at(path))
    });

    let show = |node: &Node, path: &Path| match object.is(kube::SECRET)
        && path.keys().next().is_some_and(|field| kube::secrets::DATA_FIELDS.contains(&field))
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

/// Whether a difference is one of those that docs/promise.md lists for every object.
pub fn is_promised(path: &Path, expected: &Node, found: &Node) -> bool {
    match path.keys().collect::<Vec<_>>()[..] {
        ["metadata", "labels", "app.kubernetes.io/managed-by"] => found.text() == "Helm",
        ["metadata", "labels", label] => expected.is_null() && kube::HELM_LABELS.contains(&label),
        ["metadata", "annotations", SYNC_OPTIONS] => {
            own_sync_options(expected.text()) == own_sync_options(found.text())
        }
        [.., field] => kube::is_empty_either_way(field, expected, found),
        [] => false,
    }
}

/// References to objects that the manifests have, and the render does not.
fn dangling(
    blueprint: &Blueprint,
    release: &ReleaseId,
    expected: &[Node],
    render: &Render,
) -> Vec<Finding> {
    let objects: Vec<Object> = render.objects().cloned().collect();
    let scopes = Scopes::of(&objects);
    let Ok(rendered) = Manifests::new(objects, Some(release.namespace.to_owned()), scopes) else {
        return Vec::new();
    };
    let references = References::find(&rendered);
    let existing: HashSet<Target> = rendered.objects.iter().flat_map(Target::all_of).collect();
    let is_needed = |(index, _): &(ObjectIdx, &Object)| {
        !(blueprint.allows_dangling && expected[index.0].is_null())
    };
    let mut findings = Vec::new();
    for target in blueprint
        .manifests
        .iter()
        .filter(is_needed)
        .map(|(_, object)| Target::of(object))
        .filter(|target| !existing.contains(target))
    {
        let problem =
            format!("refers to {}/{}, which the chart does not render", target.kind, target.name);
        for reference in references.to(&target) {
            findings.push(Finding::in_file(
                &rendered[reference.field.object].id,
                &reference.field.path,
                &problem,
            ));
        }
    }
    findings
}
