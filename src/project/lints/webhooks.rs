//! Admission webhooks that will get in the way of their own chart.

use std::collections::HashSet;

use super::{Hit, Subject};
use crate::kube::{self, NAMESPACE_NAME_LABEL, Object};
use crate::yaml::{Node, Path};

fn hooks<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a Object, Path, &'a Node)> {
    let configurations = subject.manifests.objects.iter().filter(|object| {
        object.is(kube::MUTATING_WEBHOOKS) || object.is(kube::VALIDATING_WEBHOOKS)
    });
    configurations.flat_map(|object| {
        object.root.select("webhooks.*").into_iter().map(move |(path, hook)| (object, path, hook))
    })
}

pub fn without_crd<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let manifests = subject.manifests;
    let ids = manifests.objects.iter().map(|object| &object.id).chain(&manifests.left_out);
    let definitions = ids.filter(|id| id.is(kube::CRD) || id.is(kube::API_SERVICE));
    let defined: HashSet<&str> =
        definitions.filter_map(|id| Some(id.name.split_once('.')?.1)).collect();
    let mut hits = Vec::new();
    for (object, path, hook) in hooks(subject) {
        let groups = hook.select("rules.*.apiGroups.*").into_iter().map(|(_, group)| group.text());
        let lacking = groups.filter(|group| !kube::is_built_in(group) && !defined.contains(group));
        hits.extend(lacking.map(|group| Hit {
            object,
            path: path.clone(),
            label: group.to_owned(),
        }));
    }
    hits
}

/// Helm creates custom resources after the webhook configurations, and pods come later still.
pub fn blocking<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let objects = &subject.manifests.objects;
    let mut hits = Vec::new();
    for (configuration, _, hook) in hooks(subject) {
        // The old API ignored failures unless told otherwise.
        let is_strict = hook["failurePolicy"]
            .as_str()
            .map_or(configuration.root["apiVersion"].text().ends_with("/v1"), |policy| {
                policy == "Fail"
            });
        let mut services = subject
            .manifests
            .named(kube::SERVICE.name, hook["clientConfig"]["service"]["name"].text());
        let service =
            services.find(|(_, object)| object.is(kube::SERVICE)).map(|(_, service)| service);
        let Some(service) =
            service.filter(|_| is_strict && !hook["matchConditions"].has_children())
        else {
            continue;
        };
        let serves = Node::map([("matchLabels", service.root["spec"]["selector"].clone())]);
        for object in objects {
            let pod_labels = kube::workload_kind(&object.id)
                .map(|kind| object.root.at(&Path::of(kind.pod_template).join("metadata.labels")));
            let (group, kind, labels) = match pod_labels {
                // Other pods only wait; the webhook's own would wait for ever.
                Some(labels) if kube::selects(&serves, labels) => ("", "Pod", labels),
                None if !kube::is_built_in(&object.id.group) => {
                    (object.id.group.as_str(), object.id.kind.as_str(), object.labels())
                }
                _ => continue,
            };
            if intercepts(hook, group, kind)
                && admits(&hook["objectSelector"], labels)
                && admits(&hook["namespaceSelector"], &namespace_labels(subject, object))
            {
                hits.push(Hit::at(object, Path::of("metadata.name")));
            }
        }
    }
    hits
}

fn admits(selector: &Node, labels: &Node) -> bool {
    selector.is_null() || kube::selects(selector, labels)
}

fn intercepts(hook: &Node, group: &str, kind: &str) -> bool {
    let lists = |list: &Node, wanted: &str| {
        list.items().iter().any(|item| ["*", wanted].contains(&item.text()))
    };
    hook["rules"].items().iter().any(|rule| {
        let mut resources = rule["resources"]
            .items()
            .iter()
            .map(Node::text)
            .filter(|resource| !resource.contains('/'));
        lists(&rule["operations"], "CREATE")
            && lists(&rule["apiGroups"], group)
            && resources.any(|resource| kube::is_resource_of(resource, kind))
    })
}

/// The main Namespace is left out of the chart, so it has only the label that every namespace has.
fn namespace_labels(subject: &Subject, object: &Object) -> Node {
    let manifests = subject.manifests;
    let mut declared =
        manifests.named(kube::NAMESPACE.name, object.id.namespace.as_deref().unwrap_or_default());
    let declared = declared
        .find(|(_, namespace)| namespace.is(kube::NAMESPACE))
        .map(|(_, namespace)| namespace);
    let mut labels = declared
        .map(Object::labels)
        .filter(|labels| labels.is_map())
        .cloned()
        .unwrap_or_else(Node::empty_map);
    labels.set(
        NAMESPACE_NAME_LABEL,
        object
            .id
            .namespace
            .as_ref()
            .or(manifests.namespace.as_ref())
            .map_or("", String::as_str)
            .into(),
    );
    labels
}
