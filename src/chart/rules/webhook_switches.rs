//! Webhooks go along with what serves them, since a dead one blocks the requests that it is for.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::json;

use super::{Context, workloads};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Formula, Operation, Plan, Yields};
use crate::helm::Key;
use crate::kube::{self, FieldRef, Object, ObjectIdx, Shape};
use crate::project::webhooks::is_configuration;
use crate::project::words;
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Path};

/// Where kubebuilder's programs read their certificate. These obey [`KUBEBUILDER_SWITCH`] even if
/// the manifests do not set it.
const KUBEBUILDER_CERTIFICATES: &str = "/tmp/k8s-webhook-server/serving-certs";
const KUBEBUILDER_SWITCH: &str = "ENABLE_WEBHOOKS";

/// The workloads that answer each place at which the API server is told to call a Service.
pub type Servers<'c> = HashMap<FieldRef, Vec<&'c Workload<'c>>>;

pub fn servers<'c>(context: &'c Context) -> Servers<'c> {
    let mut servers = Servers::new();
    for (_, service) in context.of_kind(kube::SERVICE) {
        for to in context
            .references_to(service)
            .iter()
            .filter(|to| to.field.path.keys().rev().take(2).eq(["name", "service"]))
        {
            servers.insert(to.field.parent().parent(), context.pods.behind(service));
        }
    }
    servers
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let servers = servers(context);
    for (index, object) in context.of_kind(kube::API_SERVICE) {
        follow_servers(index, object, &servers, plan);
    }
    let mut description = "Register the admission webhooks. Their Services and certificates \
        stay, since the program or a conversion may need them."
        .to_owned();
    if context.objects(may_change_configurations).next().is_some() {
        description += " The chart grants the right to change their configurations, so a program \
            may expect those to exist. If it does, turn off each webhook below instead.";
    }
    let enabled = plan.declare(
        ValueSpec::new(Key::of("admissionWebhooks.enabled"), Shape::Bool, description)
            .with_default(true),
    );
    let mut needs: HashMap<ObjectIdx, Vec<Formula>> = HashMap::new();
    for (index, configuration) in context.objects(is_configuration) {
        let is_served = follow_servers(index, configuration, &servers, plan);
        plan.only_when(index, enabled.clone());
        for user in users_of(context, configuration) {
            needs.entry(user).or_default().push(is_served.clone());
        }
    }
    let (mut serve_webhooks, mut serve_others) = (HashSet::new(), HashSet::new());
    for (caller, workloads) in &servers {
        let is_webhook = is_configuration(&context.manifests[caller.object]);
        let serving = if is_webhook { &mut serve_webhooks } else { &mut serve_others };
        serving.extend(workloads.iter().map(|workload| workload.index));
    }
    for workload in &context.workloads {
        // A Job that is there to patch a configuration would fail without it.
        if let Some(served) = needs.remove(&workload.index).filter(|_| workload.kind.name == "Job")
        {
            plan.only_when(workload.index, Formula::all([enabled.clone(), Formula::any(served)]));
        } else if serve_webhooks.contains(&workload.index)
            && !serve_others.contains(&workload.index)
        {
            tell_program(workload, &enabled, plan);
        }
    }
    Ok(())
}

/// Whether an object is a role for a program that puts its CA into the configurations by itself.
fn may_change_configurations(role: &Object) -> bool {
    role.is(kube::CLUSTER_ROLE)
        && role.root["rules"].items().iter().any(|rule| {
            rule["resources"]
                .items()
                .iter()
                .any(|resource| resource.text().ends_with("webhookconfigurations"))
                && rule["verbs"]
                    .items()
                    .iter()
                    .any(|verb| ["patch", "update", "*"].contains(&verb.text()))
        })
}

/// The objects that refer to a webhook configuration, or are told its name.
pub fn users_of(context: &Context, configuration: &Object) -> BTreeSet<ObjectIdx> {
    // One flag often names both a mutating and a validating configuration.
    let namesakes =
        context.objects(|other| is_configuration(other) && other.id.name == configuration.id.name);
    let users =
        namesakes.flat_map(|(_, other)| context.references_to(other)).map(|to| to.field.object);
    let told =
        context.references.in_free_text(&configuration.id.name).iter().map(|field| field.object);
    users.chain(told.filter(|user| is_told_of(&context.manifests[*user], configuration))).collect()
}

/// Whether a setting that is named for a webhook has the name of a configuration.
fn is_told_of(user: &Object, configuration: &Object) -> bool {
    let mut is_told = false;
    user.root.walk(&mut |path, node| {
        let (name, value) = words::setting(user, path, node.text());
        is_told |=
            node.text()[value] == configuration.id.name && name.to_lowercase().contains("webhook");
        true
    });
    is_told
}

/// Gives the condition under which anything answers for the object.
fn follow_servers(
    index: ObjectIdx,
    object: &Object,
    servers: &Servers,
    plan: &mut Plan,
) -> Formula {
    let mut conditions = Vec::new();
    for path in kube::client_configs(&object.id, &object.root) {
        let is_served = match servers.get(&index.at(path.clone())).map(Vec::as_slice) {
            None | Some([]) => Formula::ALWAYS,
            Some(servers) => {
                Formula::any(servers.iter().map(|server| workloads::enabled(server, plan)))
            }
        };
        conditions.push((index.at(path.parent()), is_served));
    }
    let Some((_, first)) = conditions.first().cloned() else { return Formula::ALWAYS };
    let is_any_served = Formula::any(conditions.iter().map(|(_, is_served)| is_served.clone()));
    plan.only_when(index, is_any_served.clone());
    if conditions.iter().any(|(_, is_served)| *is_served != first) {
        for (hook, is_served) in conditions {
            plan.only_when(hook, is_served).yielding(Yields::ToOuterValue);
        }
    }
    is_any_served
}

/// Turns off the settings that surely switch a program's webhook server.
fn tell_program(workload: &Workload, enabled: &Formula, plan: &mut Plan) {
    for container in &workload.containers {
        let mut has_setting = false;
        for (within, node) in ["command.*", "args.*", "env.*.value"]
            .into_iter()
            .flat_map(|pattern| container.node.select(pattern))
        {
            let (path, text) = (Path([container.path.0.clone(), within.0].concat()), node.text());
            let (name, value) = words::setting(workload.object, &path, text);
            if is_the_switch(name) && text[value.clone()].eq_ignore_ascii_case("true") {
                let off =
                    Content::Literal(format!("{}false", &text[..value.start]).as_str().into());
                plan.edit(
                    workload.index.at(path.clone()),
                    Operation::Instead(enabled.clone().negated(), off),
                )
                .yielding(Yields::ToAnyValue);
            }
            has_setting |= is_the_switch(name);
        }
        let has = |list: &str, field: &str, text: &str| {
            container.node[list].items().iter().any(|item| item[field].text() == text)
        };
        if has("volumeMounts", "mountPath", KUBEBUILDER_CERTIFICATES)
            && !has_setting
            && !has("env", "name", KUBEBUILDER_SWITCH)
        {
            let variable = Node::from(&json!({"name": KUBEBUILDER_SWITCH, "value": "false"}));
            let item = plan.add_item(workload.index.at(container.path.key("env")), variable);
            plan.only_when(item, enabled.clone().negated());
        }
    }
}

fn is_the_switch(name: &str) -> bool {
    let mut words = words::words(name);
    words.retain(|word| word != "admission");
    words.sort();
    matches!(&words[..], [switch, subject] if ["enable", "enabled"].contains(&switch.as_str()) && ["webhook", "webhooks"].contains(&subject.as_str()))
}
