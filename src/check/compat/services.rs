//! What the clients of a Service rely on: its name, its ports, and how it resolves.

use super::Class::Breaking;
use super::webhook_ports::WebhookPorts;
use super::{Findings, Release, service_reach};
use crate::helm::HOOK;
use crate::kube::{self, Object};
use crate::yaml::{Node, Path};

/// The Services of two releases.
pub struct Services<'a> {
    old_webhooks: WebhookPorts<'a>,
    new_webhooks: WebhookPorts<'a>,
}

impl<'a> Services<'a> {
    pub fn of(old: &'a Release, new: &'a Release) -> Self {
        Self { old_webhooks: WebhookPorts::of(old), new_webhooks: WebhookPorts::of(new) }
    }

    /// Whether an old object is a Service that someone still calls after the upgrade.
    pub fn has_clients(&self, object: &Object) -> bool {
        is_lasting_service(object) && holds_for_a_port(object, |port| self.is_dialled(object, port))
    }

    pub fn compare(&self, before: &Object, after: &Object, findings: &mut Findings) {
        if !is_lasting_service(before) {
            return;
        }
        for port in ports(before) {
            let successor = ports(after).iter().find(|other| address(other) == address(port));
            match successor {
                None if self.is_dialled(before, port) => {
                    findings.add((Breaking, "port-removed"), &before.id, address(port));
                }
                Some(successor) if loses_its_name(port, after) && self.is_public(before, port) => {
                    let name = successor["name"].as_str().unwrap_or("no name");
                    findings.add_step(
                        (Breaking, "port-renamed"),
                        &before.id,
                        [port["name"].text(), name],
                    );
                }
                _ => {}
            }
        }
        let [old, new] = [before, after].map(|service| &service.root["spec"]);
        for item in service_reach::losses(old, new) {
            let field = Path::of(item.split(' ').next().unwrap_or_default());
            let values = [before, after].map(|service| service.root.at(&field));
            findings.add_values((Breaking, "service-narrowed"), &before.id, item, values);
        }
        if stays_headless(old, new) && holds_for_a_port(before, |port| self.is_public(before, port))
        {
            findings.add((Breaking, "service-stays-headless"), &before.id, "");
        }
    }

    fn is_public(&self, service: &Object, port: &Node) -> bool {
        !self.old_webhooks.is_private(service, port)
    }

    /// A webhook that does not move along with its port is a client like any other.
    fn is_dialled(&self, service: &Object, port: &Node) -> bool {
        self.is_public(service, port) || self.new_webhooks.is_called(service, port)
    }
}

fn is_lasting_service(object: &Object) -> bool {
    object.is(kube::SERVICE) && object.annotations().get(HOOK).is_none()
}

fn ports(service: &Object) -> &[Node] {
    service.root["spec"]["ports"].items()
}

/// A Service with no ports is there for its name, so it counts as one that passes.
fn holds_for_a_port(service: &Object, test: impl Fn(&Node) -> bool) -> bool {
    ports(service).is_empty() || ports(service).iter().any(test)
}

/// A port as clients dial it, such as `443/TCP`.
pub fn address(port: &Node) -> String {
    let protocol = port["protocol"].as_str().filter(|written| !written.is_empty()).unwrap_or("TCP");
    format!("{}/{protocol}", port["port"].scalar_text().unwrap_or_default())
}

/// A name may move to another number, as long as it leads to the same port of the pods.
fn loses_its_name(port: &Node, after: &Object) -> bool {
    let [name, target] = [&port["name"], port.get("targetPort").unwrap_or(&port["port"])];
    let keeps_it = |other: &Node| {
        other["name"] == *name
            && (address(other) == address(port) || other["targetPort"] == *target)
    };
    !name.text().is_empty() && !ports(after).iter().any(keeps_it)
}

/// The API server keeps a cluster IP that an update leaves out, even if that is `None`.
fn stays_headless(old: &Node, new: &Node) -> bool {
    old["clusterIP"].text() == "None"
        && new["clusterIP"].text().is_empty()
        && ["", "ClusterIP"].contains(&new["type"].text())
}
