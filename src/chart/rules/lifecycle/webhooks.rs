//! Helm writes some objects after the webhook configurations, and before any pod can answer for them.

use serde_json::json;

use super::{has_cluster, managed};
use crate::chart::plan::{Content, Formula, Plan};
use crate::chart::rules::Context;
use crate::chart::template::Quoting;
use crate::kube::{self, FieldRef, ObjectIdx};
use crate::project::webhooks::{self, Gate};
use crate::yaml::Node;

pub fn configurations(context: &Context) -> Vec<ObjectIdx> {
    managed(context, webhooks::is_configuration)
}

/// Spares the chart's own custom resources while the configuration is new, and Helm's record of the release.
pub fn let_the_release_through(context: &Context, index: ObjectIdx, plan: &mut Plan) {
    let call = Formula::Call;
    let has_conditions = call(
        "semverCompare",
        vec![Formula::str(">=1.28.0-0"), Formula::Context("Capabilities.KubeVersion.Version")],
    );
    let applies = Formula::all([has_cluster(), has_conditions]);
    let configuration = &context.manifests[index];
    let identity =
        [configuration.root["apiVersion"].text(), &configuration.id.kind, ""].map(Formula::str);
    let live = call(
        "lookup",
        identity.into_iter().chain([Formula::field(index.field("metadata.name"))]).collect(),
    );
    for gate in webhooks::gates(context.manifests, configuration) {
        let list = index.at(gate.path.key("matchConditions"));
        let mut conditions = Vec::new();
        if let Some(expression) = sparing_instances(context, &gate) {
            let when = Formula::all([applies.clone(), live.clone().negated()]);
            conditions.push(add(&list, "not-installing", expression, when, plan));
        }
        if gate.refuses_helm() {
            let text = "!(request.namespace == '%s' && request.name.startsWith('sh.helm.release.v1.%s.v'))";
            let parts = vec![
                Formula::str(text),
                Formula::Context("Release.Namespace"),
                Formula::Context("Release.Name"),
            ];
            conditions.push(add(
                &list,
                "not-this-release",
                call("printf", parts),
                applies.clone(),
                plan,
            ));
        }
        if !conditions.is_empty() && plan.written(&list).is_null() {
            plan.only_when(list, Formula::any(conditions));
        }
    }
}

/// A write passes if it creates such an object, or leaves its spec as it is.
fn sparing_instances(context: &Context, gate: &Gate) -> Option<Formula> {
    let blocked =
        context.objects(|object| !kube::is_built_in(&object.id.group) && gate.refuses(object));
    let identity = |(index, object): (ObjectIdx, &kube::Object)| {
        let namespace = Formula::field(index.field("metadata.namespace")).through("text");
        let name = Formula::field(index.field("metadata.name"));
        Formula::Call(
            "print",
            vec![Formula::str(&format!("{}/", object.id.kind)), namespace, Formula::str("/"), name],
        )
    };
    let identities: Vec<Formula> = blocked.map(identity).collect();
    let text = "!(request.kind.kind + '/' + (has(request.namespace) ? request.namespace : '') + '/' + request.name in %s \
        && (request.operation == 'CREATE' || request.operation == 'UPDATE' && (!has(object.spec) || object.spec == oldObject.spec)))";
    (!identities.is_empty()).then(|| {
        Formula::Call(
            "printf",
            vec![Formula::str(text), Formula::Call("list", identities).pipe("toJson")],
        )
    })
}

fn add(
    list: &FieldRef,
    name: &str,
    expression: Formula,
    when: Formula,
    plan: &mut Plan,
) -> Formula {
    let item = plan.add_item(list.clone(), Node::from(&json!({"name": name})));
    plan.set(item.key("expression"), Content::Scalar(expression, Quoting::Json));
    plan.only_when(item, when.clone());
    when
}
