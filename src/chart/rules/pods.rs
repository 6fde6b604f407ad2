//! The values of each workload's pods, and its labels and annotations.

use super::lifecycle::jobs;
use super::{Context, metadata, mirrors, ports, restarts};
use crate::chart::ValueSpec;
use crate::chart::plan::{Addition, Content, Form, Formula, Input, Operation, Plan, Yields};
use crate::chart::template::{Quoting, WhenEmpty};
use crate::helm::Key;
use crate::kube::{FieldRef, ObjectIdx, Shape, shapes};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;
use crate::yaml::Node;

const DNS_POLICIES: Shape =
    Shape::OneOf(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);

const USUAL_DNS_POLICY: &str = "ClusterFirst";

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
        "Use the node's network. Unless a dnsPolicy is set, it becomes ClusterFirstWithHostNet.",
    ),
    ("dnsPolicy", DNS_POLICIES, "ClusterFirst, ClusterFirstWithHostNet, Default or None."),
    ("dnsConfig", shapes::DNS_CONFIG, "Name servers, search domains and resolver options."),
    ("hostAliases", shapes::HOST_ALIASES, "Entries for the pods' /etc/hosts."),
    ("runtimeClassName", Shape::Str, "RuntimeClass of the pods."),
    ("automountServiceAccountToken", Shape::Bool, "Give the pods their account's token."),
    ("terminationGracePeriodSeconds", Shape::COUNT, "How long a pod may take to stop."),
];

/// Values that add items to a list of the pod.
const POD_LISTS: [(&str, &str, &str); 2] = [
    ("extraVolumes", "volumes", "More volumes for the pods."),
    ("extraContainers", "containers", "More containers for the pods."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let read = restarts::read_by(context);
    for workload in &context.workloads {
        let spec = workload.pod().key("spec");
        mirrors::add_pull_secrets(spec.key("imagePullSecrets"), plan);
        let read = read.get(&workload.index).map_or(&[][..], Vec::as_slice);
        offer_metadata(workload, plan);
        offer_pod_annotations(context, workload, read, plan);
        for &(name, shape, description) in POD_FIELDS {
            // There is nothing to spread about a pod that runs once.
            let is_idle = name == "topologySpreadConstraints" && !workload.keeps_running();
            if is_idle && plan.written(&spec.key(name)).is_null() {
                continue;
            }
            // The API server refuses an empty name of a RuntimeClass.
            let form = if name == "runtimeClassName" { Form::FieldUnless("") } else { Form::Field };
            plan.offer_in(
                &[spec.key(name)],
                ValueSpec::new(workload.key.child(name), shape, description),
                form,
            );
            // `--set` makes numbers and booleans of some strings, which the helper turns back.
            if shape == Shape::TEXT_MAP {
                plan.edit(
                    spec.key(name),
                    Operation::Format(Formula::helper("strings", [("extra", Formula::SUBJECT)])),
                );
            }
        }
        add_global_scheduling(&spec, plan);
        spread_own_pods(workload, plan);
        follow_host_network(&spec, plan);
        for (name, list, description) in POD_LISTS {
            plan.offer_items(
                spec.key(list),
                ValueSpec::new(workload.key.child(name), Shape::OBJECTS, description),
            );
        }
        let description = "More init containers for the pods, after their own.";
        plan.offer_items(
            spec.key("initContainers"),
            ValueSpec::new(workload.key.child("extraInitContainers"), Shape::OBJECTS, description),
        );
    }
    Ok(())
}

/// A constraint without a selector counts no pod. What the manifests have stays as it is.
fn spread_own_pods(workload: &Workload, plan: &mut Plan) {
    let field = workload.pod().join("spec.topologySpreadConstraints");
    let selector = &workload.object.root["spec"]["selector"];
    let are_all_selective =
        plan.written(&field).items().iter().all(|item| !item["labelSelector"].is_null());
    if selector.is_map() && are_all_selective {
        let arguments = [("constraints", Formula::SUBJECT), ("selector", as_code(selector))];
        plan.edit(field, Operation::Format(Formula::helper("spread", arguments)));
    }
}

/// Unlike a constant, a call may be wrapped over several lines.
fn as_code(node: &Node) -> Formula {
    let entries =
        node.entries().iter().flat_map(|(key, child)| [Formula::str(key), as_code(child)]);
    if node.is_map() {
        Formula::Call("dict", entries.collect())
    } else {
        Formula::Constant(node.into())
    }
}

fn add_global_scheduling(spec: &FieldRef, plan: &mut Plan) {
    let global = |name: &str, shape, description| {
        ValueSpec::new(Key::top("global").child(name), shape, description)
    };
    let labels = plan.declare(global(
        "nodeSelector",
        Shape::TEXT_MAP,
        "Node labels for every pod. A workload's own win.",
    ));
    plan.edit(spec.key("nodeSelector"), Operation::Add(Addition::Entries(labels)));
    plan.offer_items(
        spec.key("tolerations"),
        global("tolerations", shapes::TOLERATIONS, "Tolerations for every pod, besides its own."),
    );
    let class = plan.declare(global(
        "priorityClassName",
        Shape::Str,
        "PriorityClass of every pod that has none.",
    ));
    let field = spec.key("priorityClassName");
    let is_needed = Formula::all([class.clone(), is_unset(&field)]);
    plan.edit(field, Operation::Override(is_needed, Content::Scalar(class, Quoting::Json)))
        .yielding(Yields::ToOuterValue);
}

/// On the host's network, a pod would no longer find the cluster's Services.
fn follow_host_network(spec: &FieldRef, plan: &mut Plan) {
    let (network, policy) = (spec.key("hostNetwork"), spec.key("dnsPolicy"));
    if plan.written(&network).is_null() || *plan.written(&network) == false.into() {
        // Manifests often spell out Kubernetes' default, which is no choice of theirs.
        let is_usual = match plan.written(&policy).text() {
            USUAL_DNS_POLICY => Formula::field(policy.clone()).is(USUAL_DNS_POLICY),
            _ => Formula::NEVER,
        };
        let is_open = Formula::any([is_unset(&policy), is_usual]);
        let is_needed = Formula::all([Formula::field(network), is_open]);
        plan.edit(
            policy,
            Operation::Override(is_needed, Content::Literal("ClusterFirstWithHostNet".into())),
        )
        .yielding(Yields::ToOuterValue);
    }
}

fn is_unset(field: &FieldRef) -> Formula {
    Formula::field(field.clone()).not_null().negated()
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
    let (extra, own_keys) = (Formula::SUBJECT, Input::OwnKeys(selected.collect()).into());
    let selector = Input::Given(index.field("spec.selector.matchLabels")).into();
    let formula = match jobs::is_upgraded(workload.object) {
        // The pods of a Job cannot change, so the common labels would make an upgrade fail.
        true => Formula::helper(
            "strings",
            [
                ("common", Formula::Call("list", vec![extra])),
                ("extra", selector),
                ("own", own_keys),
            ],
        ),
        false => Formula::helper(
            "podLabels",
            [("root", Formula::Root), ("extra", extra), ("selector", selector), ("own", own_keys)],
        )
        .reading([metadata::common_labels(plan)]),
    };
    plan.edit(
        labels,
        Operation::Add(Addition::Merged {
            formula,
            when_empty: WhenEmpty::LeftOut,
            keeps_written: true,
        }),
    );
}

/// `read` are the ConfigMaps and Secrets that the pods read.
fn offer_pod_annotations(
    context: &Context,
    workload: &Workload,
    read: &[ObjectIdx],
    plan: &mut Plan,
) {
    let (key, annotations) = (&workload.key, workload.pod().join("metadata.annotations"));
    metadata::offer_annotations(
        annotations.clone(),
        key.child("podAnnotations"),
        "Annotations of the pods.",
        plan,
    );
    let description = "Annotations for every pod. A workload's own win.";
    let common = ValueSpec::new(Key::of("global.podAnnotations"), Shape::TEXT_MAP, description);
    let common = Formula::Call("list", vec![plan.declare(common)]);
    let arguments = [
        ("common", common),
        ("extra", Formula::SUBJECT),
        ("own", Input::OwnKeys(Vec::new()).into()),
    ];
    let computed = [
        ("changes", restarts::changes_for(context, workload, read)),
        ("scraped", ports::scraped(context, workload, plan)),
    ];
    let computed: Vec<_> =
        computed.into_iter().filter_map(|(name, formula)| Some((name, formula?))).collect();
    let helper = if computed.is_empty() { "strings" } else { "annotationsOfPods" };
    let formula = Formula::helper(helper, arguments.into_iter().chain(computed));
    plan.edit(
        annotations,
        Operation::Add(Addition::Merged {
            formula,
            when_empty: WhenEmpty::LeftOut,
            keeps_written: false,
        }),
    );
}
