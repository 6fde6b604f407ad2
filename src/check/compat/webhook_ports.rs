//! The ports that serve only a release's own webhooks, and so are no part of its interface.

use std::collections::HashSet;

use super::Release;
use crate::kube::{self, Object};
use crate::yaml::Node;

/// The API server dials this if a client config names no port.
const DEFAULT_PORT: &str = "443";

/// What the admission webhooks, conversion webhooks and APIServices of a release call.
pub struct WebhookPorts<'a> {
    release: &'a Release,
    /// The namespace, if it is not the main one, the Service's name, and the port.
    called: HashSet<(Option<&'a str>, &'a str, String)>,
}

impl<'a> WebhookPorts<'a> {
    pub fn of(release: &'a Release) -> Self {
        let mut called = HashSet::new();
        for object in release.objects.values() {
            for config in kube::client_configs(&object.id, &object.root) {
                let service = &object.root.at(&config)["service"];
                // What stands for the main namespace is no DNS label.
                let namespace =
                    service["namespace"].as_str().filter(|name| kube::is_dns_label(name));
                let port = service["port"].scalar_text().unwrap_or_else(|| DEFAULT_PORT.into());
                called.insert((namespace, service["name"].text(), port));
            }
        }
        Self { release, called }
    }

    pub fn is_called(&self, service: &Object, port: &Node) -> bool {
        let number = port["port"].scalar_text().unwrap_or_default();
        self.called.contains(&(service.id.namespace.as_deref(), &service.id.name, number))
    }

    /// Whether a webhook calls a port, and nothing suggests that anyone else does.
    pub fn is_private(&self, service: &Object, port: &Node) -> bool {
        let spec = &service.root["spec"];
        let is_exposed = ["LoadBalancer", "NodePort"].contains(&spec["type"].text())
            || spec["externalIPs"].has_children();
        let is_client = |other: &Object| routes_to(other, service) || scrapes(other, service, port);
        self.is_called(service, port)
            && !is_exposed
            && !self.release.objects.values().any(is_client)
    }
}

fn routes_to(object: &Object, service: &Object) -> bool {
    let is_route = object.id.kind == "Ingress" || object.id.kind.ends_with("Route");
    is_route && object.root["spec"].any(&|node| node["name"].text() == service.id.name)
}

fn scrapes(object: &Object, service: &Object, port: &Node) -> bool {
    let spec = &object.root["spec"];
    let is_of_port =
        |endpoint: &Node| endpoint.get("port").is_some_and(|name| *name == port["name"]);
    object.is(kube::SERVICE_MONITOR)
        && kube::selects(&spec["selector"], service.labels())
        && spec["endpoints"].items().iter().any(is_of_port)
}
