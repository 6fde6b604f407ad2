//! The values of each workload's pods, and its labels and annotations.

use super::{Context, metadata};
use crate::chart::ValueSpec;
use crate::chart::plan::{Addition, Form, Formula, Input, Operation, Plan};
use crate::chart::template::WhenEmpty;
use crate::helm::Key;
use crate::kube::{Shape, shapes};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;

const DNS_POLICIES: Shape =
    Shape::OneOf(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);

/// Fields of a pod's `spec`. Each value is named like its field.
const POD_FIELDS: &[(&str, Shape, &str)] = &[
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

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for workload in &context.workloads {
        let spec = workload.pod().key("spec");
        add_pull_secrets(workload, plan);
        offer_metadata(workload, plan);
        for &(name, shape, description) in POD_FIELDS {
            plan.offer(
                spec.key(name),
                ValueSpec::new(workload.key.child(name), shape, description),
            );
            // `--set` makes numbers and booleans of some strings, which the helper turns back.
            if shape == Shape::TEXT_MAP {
                plan.edit(
                    spec.key(name),
                    Operation::Format(Formula::helper(
                        "strings",
                        [("extra", Input::Subject.into())],
                    )),
                );
            }
        }
        for (name, list, description) in POD_LISTS {
            plan.offer_items(
                spec.key(list),
                ValueSpec::new(workload.key.child(name), Shape::OBJECTS, description),
            );
        }
    }
    Ok(())
}

fn add_pull_secrets(workload: &Workload, plan: &mut Plan) {
    let description =
        "Names of Secrets that the workloads' pods may pull images with, besides their own.";
    let global = plan.declare(ValueSpec::new(
        Key::of("global.imagePullSecrets"),
        shapes::PULL_SECRETS,
        description,
    ));
    let own = workload
        .pod_field("spec.imagePullSecrets")
        .items()
        .iter()
        .map(|secret| secret["name"].text());
    let secrets =
        Formula::helper("pullSecrets", [("root", Formula::Root), ("own", Formula::strings(own))])
            .reading([global]);
    plan.edit(
        workload.pod().join("spec.imagePullSecrets"),
        Operation::Add(Addition::Yaml(secrets)),
    );
}

fn offer_metadata(workload: &Workload, plan: &mut Plan) {
    let Workload { index, key, kind, .. } = workload;
    metadata::offer_labels(&[*index], key.child("labels"), &format!("the {}", kind.name), plan);
    let description = format!("Annotations of the {}.", kind.name);
    metadata::offer_annotations(
        index.field("metadata.annotations"),
        key.child("annotations"),
        &description,
        plan,
    );

    let labels = workload.pod().join("metadata.labels");
    let description = "More labels for the pods. Those that they have already keep their values, so selectors stay true.";
    plan.tie(
        std::slice::from_ref(&labels),
        ValueSpec::new(key.child("podLabels"), Shape::TEXT_MAP, description),
        Form::Field,
    );
    // A selector may also ask for a label to be absent.
    let expressions = workload.object.root["spec"]["selector"]["matchExpressions"].items();
    let selected = expressions.iter().map(|expression| expression["key"].text().to_owned());
    let arguments = [
        ("root", Formula::Root),
        ("extra", Input::Subject.into()),
        ("selector", Input::Given(index.field("spec.selector.matchLabels")).into()),
        ("own", Input::OwnKeys(selected.collect()).into()),
    ];
    let formula = Formula::helper("podLabels", arguments).reading([metadata::common_labels(plan)]);
    plan.edit(
        labels,
        Operation::Add(Addition::Merged {
            formula,
            when_empty: WhenEmpty::LeftOut,
            keeps_written: true,
        }),
    );

    let annotations = workload.pod().join("metadata.annotations");
    metadata::offer_annotations(
        annotations.clone(),
        key.child("podAnnotations"),
        "Annotations of the pods.",
        plan,
    );
    let formula = Formula::helper(
        "strings",
        [("extra", Input::Subject.into()), ("own", Input::OwnKeys(Vec::new()).into())],
    );
    plan.edit(
        annotations,
        Operation::Add(Addition::Merged {
            formula,
            when_empty: WhenEmpty::LeftOut,
            keeps_written: false,
        }),
    );
}
