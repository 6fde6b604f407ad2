//! The ports on which the containers of workloads listen, and what surely means each.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::workloads::{Container, Pods, Workload};
use super::{keys, words};
use crate::helm::key;
use crate::kube::{self, FieldRef, Manifests, ObjectIdx};

use crate::yaml::{Data, Node, Path};

/// Both lists have hosts that stand for the pod itself. Only the pod can reach a loopback address.
const ANY_HOST: [&str; 3] = ["", "0.0.0.0", "[::]"];
const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
/// Words in the name of a setting that tells a program where to listen.
const LISTENING: [&str; 2] = ["bind", "listen"];
const ADDRESS: [&str; 3] = ["addr", "address", "port"];
/// Words in the name of a setting whose port is another program's.
const OF_OTHERS: [&str; 10] = [
    "backend", "client", "connect", "database", "db", "peer", "remote", "service", "target",
    "upstream",
];

#[derive(Debug, Default)]
pub struct Port {
    pub number: i64,
    /// The position of its container among those of the workload.
    pub container: usize,
    /// Its own name, or else one made from a setting or a Service. No two of a container have the same.
    pub name: Option<String>,
    /// Its items in the container's `ports`. TCP and UDP make two.
    pub declared: Vec<Path>,
    pub settings: Vec<PortSetting>,
    /// The ports of Services that reach it.
    pub services: Vec<FieldRef>,
    /// Whether a Service calls this number on the pods of other workloads too, so that it cannot move alone.
    pub is_shared: bool,
}

/// A flag or variable that holds a port.
#[derive(Debug, Clone)]
pub struct PortSetting {
    pub container: usize,
    pub path: Path,
    /// The range of the number.
    pub range: Range<usize>,
    /// The name of the variable, or of the flag with its dashes.
    pub name: String,
    number: i64,
    /// A bare number has no host.
    host: Option<String>,
}

impl Port {
    /// Whether only its own pod and its node are known to call the port.
    pub fn is_local(&self) -> bool {
        self.declared.is_empty()
            && self.services.is_empty()
            && self.settings.iter().all(PortSetting::is_loopback)
    }

    /// Whether a setting of its own container tells the program the port.
    pub fn is_told(&self) -> bool {
        self.settings.iter().any(|setting| setting.container == self.container)
    }
}

impl PortSetting {
    fn has_word(&self, wanted: &[&str]) -> bool {
        words::words(&self.name).iter().any(|word| wanted.contains(&word.as_str()))
    }

    fn is_loopback(&self) -> bool {
        self.host.as_deref().is_some_and(|host| LOOPBACK.contains(&host))
    }

    /// Whether it means a port that a container of its pod is known to have.
    fn means(&self, port: &Port) -> bool {
        let is_own = self.host.is_some() || self.has_word(&ADDRESS) && !self.has_word(&OF_OTHERS);
        self.number == port.number
            && (self.is_loopback() || self.container == port.container && is_own)
    }

    /// Whether it shows by itself that its program listens.
    fn listens(&self) -> bool {
        let is_an_own_address =
            self.host.is_some() && !self.is_loopback() && self.has_word(&ADDRESS);
        (self.has_word(&LISTENING) || is_an_own_address) && !self.has_word(&OF_OTHERS)
    }

    /// `--health-probe-bind-address` gives `health`.
    fn subject(&self) -> Option<String> {
        let mut words = words::words(&self.name);
        words.retain(|word| {
            !LISTENING.iter().chain(&ADDRESS).chain(&["probe"]).any(|noise| noise == word)
        });
        Some(key::camel_case(&words.join("-"))).filter(|name| !name.is_empty())
    }
}

pub fn find(manifests: &Manifests, workloads: &[Workload]) -> HashMap<ObjectIdx, Vec<Port>> {
    let pods = Pods::of(workloads);
    let mut served: HashMap<ObjectIdx, Vec<Served>> = HashMap::new();
    for (index, service) in manifests.all(kube::SERVICE) {
        let reached = pods.behind(service);
        for (path, node) in service.root.select("spec.ports.*") {
            for workload in &reached {
                served.entry(workload.index).or_default().push(Served {
                    field: index.at(path.clone()),
                    node,
                    is_shared: reached.len() > 1,
                });
            }
        }
    }
    let of_one = |workload: &Workload| {
        (
            workload.index,
            of_workload(workload, served.get(&workload.index).map_or(&[], Vec::as_slice)),
        )
    };
    workloads.iter().map(of_one).collect()
}

/// A port of a Service that selects a workload's pods.
struct Served<'a> {
    field: FieldRef,
    node: &'a Node,
    /// Whether the Service selects those of other workloads too.
    is_shared: bool,
}

impl Served<'_> {
    fn target(&self) -> &Node {
        target_of(self.node)
    }
}

/// The number or name of the container's port that a port of a Service leads to.
pub fn target_of(port: &Node) -> &Node {
    port.get("targetPort").unwrap_or(&port["port"])
}

pub fn number(node: &Node) -> Option<i64> {
    if let Data::Int(number @ 1..=65535) = node.data { Some(number) } else { None }
}

fn of_workload(workload: &Workload, served: &[Served]) -> Vec<Port> {
    let (settings, mut ports) = (settings(workload), declared(workload));
    for setting in &settings {
        let is_called = probed(&workload.containers[setting.container])
            .any(|number| number == setting.number)
            || served.iter().any(|port| number(port.target()) == Some(setting.number));
        let port = Port { number: setting.number, container: setting.container, ..Port::default() };
        let is_new = ports.iter().all(|known| known.number != port.number);
        if is_new
            && (setting.listens() || is_called && setting.means(&port) && !setting.is_loopback())
        {
            ports.push(port);
        }
    }
    for service in served {
        let by_number = number(service.target());
        let has_name = |path: &Path| workload.object.root.at(path)["name"] == *service.target();
        let position = ports
            .iter()
            .position(|port| Some(port.number) == by_number || port.declared.iter().any(has_name));
        if let (None, Some(number)) = (position, by_number) {
            ports.push(Port { number, ..Port::default() });
        }
        let position = position.or(by_number.map(|_| ports.len() - 1));
        if let Some(port) = position.map(|position| &mut ports[position]) {
            port.services.push(service.field.clone());
            port.is_shared |= service.is_shared && by_number.is_some();
        }
    }
    for (container, listed) in workload.containers.iter().enumerate() {
        for number in probed(listed) {
            if ports.iter().all(|known| known.number != number) {
                ports.push(Port { number, container, ..Port::default() });
            }
        }
    }
    for port in &mut ports {
        port.settings = settings.iter().filter(|setting| setting.means(port)).cloned().collect();
    }
    name_the_rest(workload, &mut ports, served);
    ports
}

/// The port that a probe's handler calls on its own pod. A command names it within a loopback address.
pub fn called_by(handler: &Node) -> Option<i64> {
    let in_word = |word: &Node| {
        let (_, rest) =
            LOOPBACK.iter().find_map(|host| word.text().split_once(&format!("{host}:")))?;
        words::leading(rest, |c| c.is_ascii_digit()).parse().ok()
    };
    number(&handler["port"]).or_else(|| handler["command"].items().iter().find_map(in_word))
}

/// The numbers of the ports that a container's probes call.
fn probed<'a>(container: &Container<'a>) -> impl Iterator<Item = i64> + use<'a> {
    let probes = container.node.entries().iter().filter(|(key, _)| key.ends_with("Probe"));
    probes
        .flat_map(|(_, probe)| probe.entries())
        .filter_map(|(_, handler)| number(&handler["port"]))
}

fn declared(workload: &Workload) -> Vec<Port> {
    let mut ports: Vec<Port> = Vec::new();
    for (container, listed) in workload.containers.iter().enumerate() {
        for (position, item) in listed.node["ports"].items().iter().enumerate() {
            let Some(number) = number(&item["containerPort"]) else { continue };
            let path = listed.path.key("ports").index(position);
            let name = item["name"].as_str().filter(|name| key::is_valid(name)).map(str::to_owned);
            match ports.iter_mut().find(|port| (port.number, port.container) == (number, container))
            {
                Some(twin) => twin.declared.push(path),
                None => ports.push(Port {
                    number,
                    container,
                    name,
                    declared: vec![path],
                    ..Port::default()
                }),
            }
        }
    }
    ports
}

fn name_the_rest(workload: &Workload, ports: &mut [Port], served: &[Served]) {
    for container in ports.iter().map(|port| port.container).collect::<BTreeSet<_>>() {
        let mut named = Vec::new();
        for port in ports.iter_mut().filter(|port| port.container == container) {
            let of_setting = port
                .settings
                .iter()
                .filter(|setting| setting.container == container)
                .find_map(PortSetting::subject);
            let mut of_services = served
                .iter()
                .filter(|service| port.services.contains(&service.field))
                .map(|service| service.node["name"].text());
            let wish = port
                .name
                .clone()
                .or(of_setting)
                .or(of_services.find(|name| key::is_valid(name)).map(str::to_owned));
            let is_probed =
                || probed(&workload.containers[container]).any(|number| number == port.number);
            let wish = wish.or_else(|| is_probed().then(|| "health".to_owned()));
            named.extend(wish.map(|wish| (port, vec![wish])));
        }
        // A port's own name comes before one that is made up.
        named.sort_by_key(|(port, _)| port.name.is_none());
        let (ports, wishes): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        for (port, name) in ports.into_iter().zip(keys::distinct(&wishes)) {
            port.name = Some(name);
        }
    }
}

fn settings(workload: &Workload) -> Vec<PortSetting> {
    let mut found = Vec::new();
    for (container, listed) in workload.containers.iter().enumerate() {
        for (within, node) in ["command.*", "args.*", "env.*.value"]
            .into_iter()
            .flat_map(|pattern| listed.node.select(pattern))
        {
            let (path, text) = (Path([listed.path.0.clone(), within.0].concat()), node.text());
            let (name, value) = words::setting(workload.object, &path, text);
            let is_named = name.starts_with('-') || path.keys().next_back() == Some("value");
            if let Some((host, range)) = own_address(&text[value.clone()]).filter(|_| is_named) {
                let range = value.start + range.start..value.start + range.end;
                let number = text[range.clone()]
                    .parse::<u16>()
                    .ok()
                    .filter(|number| *number > 0 && !text[range.clone()].starts_with(['0', '+']));
                let (name, host) = (name.to_owned(), host.map(str::to_owned));
                found.extend(number.map(|number| PortSetting {
                    container,
                    path: path.clone(),
                    range,
                    name,
                    number: number.into(),
                    host,
                }));
            }
        }
    }
    found
}

/// Takes `PORT` or `[SCHEME://]HOST:PORT[/PATH]` apart, unless the host is another than the pod.
fn own_address(value: &str) -> Option<(Option<&str>, Range<usize>)> {
    let start = value.find("://").map_or(0, |at| at + "://".len());
    let end = value[start..].find('/').map_or(value.len(), |at| start + at);
    let Some((host, port)) = value[start..end].rsplit_once(':') else {
        return Some((None, 0..value.len()));
    };
    let is_the_pod = ANY_HOST.contains(&host)
        || LOOPBACK.contains(&host)
        || host.trim_matches(['[', ']']) == "$(POD_IP)";
    is_the_pod.then_some((Some(host), end - port.len()..end))
}
