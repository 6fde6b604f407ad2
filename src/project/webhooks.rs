//! What the admission webhooks of the manifests refuse while no pod answers for them.

use std::sync::Arc;

use super::Sources;
use crate::kube::{self, Manifests, NAMESPACE_NAME_LABEL, Object};
use crate::yaml::{Node, Path};

pub fn is_configuration(object: &Object) -> bool {
    object.is(kube::MUTATING_WEBHOOKS) || object.is(kube::VALIDATING_WEBHOOKS)
}

/// A webhook that a Service of the manifests answers, and that refuses a request if it does not.
pub struct Gate<'a> {
    pub path: Path,
    pub hook: &'a Node,
    pub service: &'a Object,
    manifests: &'a Manifests,
}

pub fn gates<'a>(manifests: &'a Manifests, configuration: &'a Object) -> Vec<Gate<'a>> {
    let gate = |(path, hook): (Path, &'a Node)| {
        // The old API ignored failures unless told otherwise.
        let is_v1 = configuration.root["apiVersion"].text().ends_with("/v1");
        let is_strict = hook["failurePolicy"].as_str().map_or(is_v1, |policy| policy == "Fail");
        let mut services =
            manifests.named(kube::SERVICE.name, hook["clientConfig"]["service"]["name"].text());
        let (_, service) = services.find(|(_, object)| is_strict && object.is(kube::SERVICE))?;
        Some(Gate { path, hook, service, manifests })
    };
    configuration.root.select("webhooks.*").into_iter().filter_map(gate).collect()
}

impl Gate<'_> {
    /// Whether it is asked about the creation of an object.
    pub fn refuses(&self, object: &Object) -> bool {
        self.covers(
            &object.id.group,
            &object.id.kind,
            object.labels(),
            object.id.namespace.as_deref(),
        )
    }

    pub fn refuses_pods_of(&self, workload: &Object, labels: &Node) -> bool {
        self.covers("", "Pod", labels, workload.id.namespace.as_deref())
    }

    /// Helm records a release in a Secret.
    pub fn refuses_helm(&self) -> bool {
        self.covers("", kube::SECRET.name, &Node::map([("owner", "helm".into())]), None)
    }

    fn covers(&self, group: &str, kind: &str, labels: &Node, namespace: Option<&str>) -> bool {
        let lists = |list: &Node, wanted: &str| {
            list.items().iter().any(|item| ["*", wanted].contains(&item.text()))
        };
        let intercepts = |rule: &Node| {
            let mut resources = rule["resources"].items().iter().map(Node::text);
            (lists(&rule["operations"], "CREATE")
                || kind != "Pod" && lists(&rule["operations"], "UPDATE"))
                && lists(&rule["apiGroups"], group)
                && resources
                    .any(|resource| !resource.contains('/') && kube::is_resource_of(resource, kind))
        };
        self.hook["rules"].items().iter().any(intercepts)
            && admits(&self.hook["objectSelector"], labels)
            && admits(&self.hook["namespaceSelector"], &namespace_labels(self.manifests, namespace))
    }
}

fn admits(selector: &Node, labels: &Node) -> bool {
    selector.is_null() || kube::selects(selector, labels)
}

/// `None` stands for the main namespace.
fn namespace_labels(manifests: &Manifests, namespace: Option<&str>) -> Node {
    let name = namespace.or(manifests.namespace.as_deref()).unwrap_or_default();
    let declared =
        manifests.named(kube::NAMESPACE.name, name).map(|(_, namespace)| namespace.labels());
    let mut labels =
        declared.filter(|labels| labels.is_map()).last().cloned().unwrap_or_else(Node::empty_map);
    labels.set(NAMESPACE_NAME_LABEL, name.into());
    labels
}

pub fn spares_by_name(selector: &Node, namespace: &str) -> bool {
    selector["matchExpressions"].items().iter().any(|expression| {
        expression["key"].text() == NAMESPACE_NAME_LABEL
            && expression["operator"].text() == "NotIn"
            && expression["values"].items().iter().any(|value| value.text() == namespace)
    })
}

/// A release's namespace may lack the labels by which a webhook spares it, so the webhook spares it by name too.
pub fn spare_the_main_namespace(sources: &mut Sources) {
    let variants = sources.variants.iter_mut().map(|variant| &mut variant.manifests);
    for manifests in variants.chain([&mut sources.manifests]).filter_map(Arc::get_mut) {
        let Some(name) = manifests.namespace.clone() else { continue };
        let (labelled, bare) = (
            namespace_labels(manifests, None),
            Node::map([(NAMESPACE_NAME_LABEL, name.as_str().into())]),
        );
        let by_name =
            serde_json::json!({"key": NAMESPACE_NAME_LABEL, "operator": "NotIn", "values": [name]});
        for Object { root, .. } in
            manifests.objects.iter_mut().filter(|object| is_configuration(object))
        {
            let selectors = root.select("webhooks.*.namespaceSelector").into_iter();
            let by_label = selectors
                .filter(|(_, selector)| admits(selector, &bare) && !admits(selector, &labelled));
            for path in by_label.map(|(path, _)| path.key("matchExpressions")).collect::<Vec<_>>() {
                let expressions =
                    root.at(&path).items().iter().cloned().chain([Node::from(&by_name)]);
                root.put(&path, Node::list(expressions.collect::<Vec<_>>()));
            }
        }
    }
}
