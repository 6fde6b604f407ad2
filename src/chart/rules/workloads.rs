//! The values of each workload and its pods.

use super::setting::Setting;
use super::{Context, metadata};
use crate::chart::Draft;
use crate::chart::template::{Expr, Tree};
use crate::helm::Key;
use crate::kube::{Shape, shapes};
use crate::project::references::Target;
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Path};

/// Fields of a workload's `spec`, with the kinds that have them. Each value is named like its field.
const SPEC_FIELDS: [(&str, &[&str], Shape, &str); 5] = [
    (
        "replicas",
        &["Deployment", "StatefulSet"],
        Shape::COUNT,
        "Number of pods. Null leaves that to an autoscaler.",
    ),
    (
        "strategy",
        &["Deployment"],
        shapes::STRATEGY,
        "How pods are replaced. The type Recreate drops `rollingUpdate`; to switch a release to it, Helm 4 may need `--server-side=false`.",
    ),
    (
        "updateStrategy",
        &["DaemonSet", "StatefulSet"],
        shapes::UPDATE_STRATEGY,
        "How pods are replaced. The type OnDelete drops `rollingUpdate`.",
    ),
    ("schedule", &["CronJob"], Shape::Str, "When to run, in cron format."),
    ("suspend", &["CronJob", "Job"], Shape::Bool, "Start no new pods."),
];

const DNS_POLICIES: Shape =
    Shape::OneOf(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);

const POD_FIELDS: [(&str, Shape, &str); 8] = [
    ("nodeSelector", Shape::TEXT_MAP, "Labels that a node needs to run the pods."),
    ("tolerations", shapes::TOLERATIONS, "Node taints that the pods tolerate."),
    ("affinity", shapes::AFFINITY, "Nodes and pods to run near, or away from."),
    (
        "topologySpreadConstraints",
        shapes::SPREAD_CONSTRAINTS,
        "How to spread the pods over zones or nodes.",
    ),
    ("priorityClassName", Shape::Str, "PriorityClass of the pods."),
    (
        "hostNetwork",
        Shape::Bool,
        "Use the node's network. Usually goes with the dnsPolicy ClusterFirstWithHostNet.",
    ),
    ("dnsPolicy", DNS_POLICIES, "ClusterFirst, ClusterFirstWithHostNet, Default or None."),
    ("dnsConfig", shapes::DNS_CONFIG, "Name servers, search domains and resolver options."),
];

/// Values that add items to a list of the pod.
const POD_LISTS: [(&str, &str, &str); 2] = [
    ("extraVolumes", "volumes", "More volumes for the pods."),
    ("extraContainers", "containers", "More containers for the pods."),
];

/// Comes first, so that `enabled` leads each workload's values.
pub fn switch<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    for workload in context.workloads {
        let kind = workload.kind.name;
        draft.values.describe(&workload.key, format!("The {kind} {}.", workload.object.id.name));
        let enabled =
            draft.switch(workload.key.child("enabled"), true, &format!("Install this {kind}."))?;
        let references = context.references.to(&Target::of(workload.object)).iter();
        let autoscalers = references
            .filter(|reference| reference.path == Path::of("spec.scaleTargetRef.name"))
            .map(|reference| reference.from);
        for index in autoscalers.chain([workload.index]) {
            draft.templates[index].conditions.push(enabled.clone());
        }
        for (field, _, shape, description) in
            SPEC_FIELDS.into_iter().filter(|(_, kinds, ..)| kinds.contains(&kind))
        {
            let site = (workload.index, Path::of("spec").key(field));
            Setting::new(workload.key.child(field), shape, description).offer_as(
                draft,
                &[site],
                strategy,
            )?;
        }
    }
    Ok(())
}

fn strategy(value: Expr, written: &Node) -> Expr {
    // What the manifests combine has to come back, even if it makes no sense.
    let is_contradictory = !written["rollingUpdate"].is_null()
        && !["", "RollingUpdate"].contains(&written["type"].text());
    if is_contradictory { value.yaml() } else { value.through("strategy") }
}

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    if !context.workloads.is_empty() {
        let description =
            "Names of Secrets that the workloads' pods may pull images with, besides their own.";
        Setting::new(Key::of("global.imagePullSecrets"), shapes::PULL_SECRETS, description)
            .declare(draft)?;
    }
    for workload in context.workloads {
        offer_metadata(workload, draft)?;
        let spec = workload.pod().key("spec");
        for (field, shape, description) in POD_FIELDS {
            let to_yaml = |value: Expr, _: &Node| {
                if shape == Shape::TEXT_MAP {
                    Expr::helper("strings", [("extra", value)])
                } else {
                    value.yaml()
                }
            };
            Setting::new(workload.key.child(field), shape, description).offer_as(
                draft,
                &[(workload.index, spec.key(field))],
                to_yaml,
            )?;
        }
        for (name, field, description) in POD_LISTS {
            let value = Setting::new(workload.key.child(name), Shape::OBJECTS, description)
                .declare(draft)?;
            draft.templates[workload.index].tree.extend(
                &spec.key(field),
                value,
                Expr::Bound.yaml(),
            );
        }
        let own = workload
            .pod_field("spec.imagePullSecrets")
            .items()
            .iter()
            .map(|secret| secret["name"].text());
        let secrets =
            Expr::helper("pullSecrets", [("root", Expr::Root), ("own", Expr::strings(own))]);
        draft.templates[workload.index].tree.extend(
            &spec.key("imagePullSecrets"),
            secrets,
            Expr::Bound,
        );
    }
    Ok(())
}

fn offer_metadata(workload: &Workload, draft: &mut Draft) -> Result<()> {
    let Workload { index, key, kind, .. } = workload;
    metadata::offer_labels(draft, &[*index], key.child("labels"), &format!("the {}", kind.name))?;
    metadata::offer_annotations(
        draft,
        *index,
        key.child("annotations"),
        format!("Annotations of the {}.", kind.name),
    )?;

    let description = "More labels for the pods. Those that they have already keep their values, so selectors stay true.";
    let site = (*index, workload.pod().join("metadata.labels"));
    let labels = metadata::declare_labels(
        draft,
        site.clone(),
        Setting::new(key.child("podLabels"), Shape::TEXT_MAP, description),
    )?;
    // A selector may also ask for a label to be absent.
    let selected = workload.object.root["spec"]["selector"]["matchExpressions"]
        .items()
        .iter()
        .map(|expression| expression["key"].text());
    let own = draft.templates[*index].tree.entry(&site.1).and_then(|entry| entry.tree.entries());
    let own = Expr::strings(
        own.into_iter().flatten().filter_map(|entry| entry.key.as_deref()).chain(selected),
    );
    let labels = Expr::helper("podLabels", [("root", Expr::Root), ("extra", labels), ("own", own)]);

    let metadata = workload.pod().key("metadata");
    let path = metadata.key("annotations");
    let annotations = metadata::lift_annotations(
        draft,
        *index,
        &path,
        key.child("podAnnotations"),
        "Annotations of the pods.".into(),
    )?;
    let tree: &mut Tree = &mut draft.templates[*index].tree;
    let kept = tree
        .entry(&path)
        .and_then(|entry| entry.tree.entries())
        .map(|kept| Expr::strings(kept.iter().filter_map(|entry| entry.key.as_deref())));
    let annotations = Expr::helper(
        "strings",
        [("extra", annotations)].into_iter().chain(kept.map(|kept| ("own", kept))),
    );
    let has_marks = tree.copy(&metadata).is_some_and(|tree| tree.uses(&|_| true));
    tree.extend(&metadata.key("labels"), labels.clone(), Expr::Bound);
    tree.extend(&path, annotations.clone(), Expr::Bound);
    // With nothing in it, the key would be null; in the manifests it is absent or `{}`.
    let written = workload.pod_field("metadata");
    if !has_marks
        && !written.entries().iter().any(|(_, value)| !value.is_map() || value.has_children())
    {
        let either = Expr::Call("or", vec![labels, annotations]);
        match written.is_null() {
            true => tree.require(&metadata, &either),
            false => {
                tree.replace_when(&metadata, either.negated(), Tree::literal(Node::empty_map()))
            }
        }
    }
    Ok(())
}
