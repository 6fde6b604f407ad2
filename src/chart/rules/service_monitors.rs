//! An optional ServiceMonitor for each workload with a metrics port, if the manifests have nothing
//! that scrapes.

use std::collections::HashSet;

use serde_json::json;

use super::companions::Companion;
use super::{Context, metadata, ports};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Form, Formula, Operation, Plan};
use crate::chart::template::Piece;
use crate::helm::Key;
use crate::kube::args;
use crate::kube::{self, FieldRef, MONITORING_GROUP, Object, ObjectIdx, Shape};
use crate::project::ports::Port;
use crate::project::words;

use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;

const GROUP: &str = "monitoring.serviceMonitor";
const TOKEN_FILE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";
const COMPONENT: &str = "app.kubernetes.io/component";
const ENDPOINT_FIELDS: [(&str, Shape, &str); 3] = [
    ("interval", Shape::Str, "How often to scrape, such as `30s`."),
    ("scrapeTimeout", Shape::Str, "How long a scrape may take, such as `10s`."),
    ("metricRelabelings", Shape::OBJECTS, "Rules for the samples' labels, after a scrape."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let scrapes = |object: &Object| {
        object.id.group == MONITORING_GROUP && object.id.kind.ends_with("Monitor")
    };
    if context.sources.all_objects().any(scrapes) {
        return Ok(());
    }
    let mut monitored = HashSet::new();
    for workload in context.workloads.iter().filter(|workload| workload.keeps_running()) {
        let Some(port) =
            context.ports_of(workload).iter().find(|port| serves_metrics(context, port))
        else {
            continue;
        };
        let description =
            "Create ServiceMonitors for the metrics. They need the Prometheus Operator.";
        let enabled = plan.declare(spec("enabled", Shape::Bool, description).with_default(false));
        let is_installed = Formula::exists(workload.index);
        let named =
            port.services.iter().find(|item| !plan.written(&item.key("name")).text().is_empty());
        let (of, item, is_there) = match named {
            Some(item) if !monitored.insert(item.object) => continue,
            Some(item) => {
                let is_served = if context.pods.behind(&context.manifests[item.object]).len() > 1 {
                    Formula::ALWAYS
                } else {
                    is_installed
                };
                (item.object, item.clone(), Formula::all([Formula::exists(item.object), is_served]))
            }
            None => {
                let Some(service) = add_service(context, workload, port, plan) else { continue };
                plan.only_when(service, Formula::all([is_installed.clone(), enabled.clone()]));
                (workload.index, service.field("spec.ports").index(0), is_installed)
            }
        };
        let monitor = add_monitor(context, of, &item, is_secure(workload, port, &item, plan), plan);
        plan.only_when(monitor, Formula::all([is_there, enabled]));
    }
    Ok(())
}

fn spec(name: &str, shape: Shape, description: &str) -> ValueSpec {
    ValueSpec::new(Key::of(GROUP).child(name), shape, description)
}

fn serves_metrics(context: &Context, port: &Port) -> bool {
    let says_so = |name: &str| {
        words::words(name).iter().any(|word| ["metrics", "prometheus"].contains(&word.as_str()))
    };
    let is_for_metrics = |item: &FieldRef| {
        let service = &context.manifests[item.object];
        let is_all_for_metrics = service.root["spec"]["ports"].items().len() == 1
            && service.id.name.trim_end_matches("-service").ends_with("-metrics");
        says_so(service.root.at(&item.path)["name"].text()) || is_all_for_metrics
    };
    !port.is_local()
        && (port.name.as_deref().is_some_and(says_so) || port.services.iter().any(is_for_metrics))
}

/// A flag such as `--metrics-secure` decides. Without one, the names of the port and of its flags do.
fn is_secure(workload: &Workload, port: &Port, item: &FieldRef, plan: &Plan) -> bool {
    let says = |name: &str, wanted: &[&str]| {
        words::words(name).iter().any(|word| wanted.contains(&word.as_str()))
    };
    let says_secure = |name: &str| says(name, &["https", "secure", "tls"]);
    let container = workload.containers[port.container].node;
    let arguments = ["command", "args"].into_iter().flat_map(|list| {
        let items = container[list].items();
        args::read(items)
            .into_iter()
            .map(move |argument| (argument.flag, &items[argument.items.end - 1]))
    });
    let mut switches = arguments.filter_map(|(flag, last)| {
        let flag = flag.filter(|flag| says(flag, &["metrics"]) && says_secure(flag))?;
        let value = args::split(last.text()).map_or(last.text(), |(_, value)| value);
        let is_on = if value == flag { true } else { value.parse::<bool>().ok()? };
        Some(is_on != says(flag, &["disable", "no"]))
    });
    switches.next_back().unwrap_or_else(|| {
        let flags = port.settings.iter().map(|setting| setting.name.as_str());
        flags
            .chain(port.name.as_deref())
            .chain([plan.written(&item.key("name")).text()])
            .any(says_secure)
    })
}

/// A Service for a port that none of the manifests names.
fn add_service(
    context: &Context,
    workload: &Workload,
    port: &Port,
    plan: &mut Plan,
) -> Option<ObjectIdx> {
    const SUFFIX: &str = "-metrics";
    let labels = &workload.object.root["spec"]["selector"]["matchLabels"];
    if !labels.has_children()
        || !kube::is_dns_label(&format!("{}{SUFFIX}", workload.object.id.name))
    {
        return None;
    }
    let body = json!({"spec": {"clusterIP": "None", "selector": null, "ports": [{"name": "metrics", "port": port.number}]}});
    let service =
        Companion { kind: kube::SERVICE, version: "v1", of: workload.index, suffix: SUFFIX, body }
            .add(context, plan);
    // A long release name leaves the workload's name no room for the suffix.
    if context.settings.rules.naming.release_names {
        let pattern = Formula::str(&format!("^(.{{{}}}).+({SUFFIX})$", 63 - SUFFIX.len()));
        let cut = Formula::Call(
            "regexReplaceAll",
            vec![pattern, Formula::SUBJECT, Formula::str("${1}${2}")],
        );
        let name = service.field("metadata.name");
        let piece = Piece::verbatim(plan.written(&name).text(), cut);
        plan.edit(name, Operation::Wrap(piece));
    }
    plan.set(service.field("metadata.labels").key(COMPONENT), Content::Literal("metrics".into()));
    plan.edit(
        service.field("spec.selector"),
        Operation::Copy(workload.index.field("spec.selector.matchLabels")),
    );
    let field = service.field("spec.ports").index(0).key("port");
    ports::repeat(context, workload, port, port.declared.first(), field, plan);
    Some(service)
}

/// `item` is the port of a Service, and `of` the object of the manifests that the monitor is named after.
fn add_monitor(
    context: &Context,
    of: ObjectIdx,
    item: &FieldRef,
    is_secure: bool,
    plan: &mut Plan,
) -> ObjectIdx {
    let (service, name) = (item.object, plan.written(&item.key("name")).text().to_owned());
    // Other Services may have the same labels, so the name decides.
    let only_this = json!({"action": "keep", "sourceLabels": ["__meta_kubernetes_service_name"], "regex": plan.written(&service.field("metadata.name")).text()});
    let mut endpoint = json!({"port": name, "relabelings": [only_this]});
    if is_secure {
        endpoint["scheme"] = json!("https");
        endpoint["bearerTokenFile"] = json!(TOKEN_FILE);
        endpoint["tlsConfig"] = json!({"insecureSkipVerify": true});
    }
    let body = json!({"spec": {"selector": {"matchLabels": null}, "endpoints": [endpoint]}});
    let monitor = Companion { kind: kube::SERVICE_MONITOR, version: "v1", of, suffix: "", body }
        .add(context, plan);
    select(monitor.field("spec.selector.matchLabels"), service, service == of, plan);
    let endpoint = monitor.field("spec.endpoints").index(0);
    plan.follow(endpoint.key("port"), item.key("name"), false);
    plan.follow(
        endpoint.key("relabelings").index(0).key("regex"),
        service.field("metadata.name"),
        false,
    );
    let labels = spec(
        "labels",
        Shape::TEXT_MAP,
        "More labels for them, such as the one that your Prometheus selects by.",
    );
    plan.tie(&[monitor.field("metadata.labels")], labels, Form::Field);
    for (name, shape, description) in ENDPOINT_FIELDS {
        plan.offer(endpoint.key(name), spec(name, shape, description));
    }
    let description = "More rules for the targets' labels, before a scrape.";
    plan.offer_items(endpoint.key("relabelings"), spec("relabelings", Shape::OBJECTS, description));
    monitor
}

/// Every object of the chart has Helm's label, so a Service with none of its own is selected by that.
fn select(selector: FieldRef, service: ObjectIdx, is_written: bool, plan: &mut Plan) {
    let labels = service.field("metadata.labels");
    let keys: Vec<String> = match is_written {
        true => plan
            .written(&labels)
            .keys()
            .filter(|key| *key != metadata::MANAGED_BY)
            .map(str::to_owned)
            .collect(),
        false => vec![COMPONENT.to_owned()],
    };
    for key in &keys {
        plan.edit(selector.key(key), Operation::Copy(labels.key(key)));
    }
    if keys.is_empty() {
        plan.set(
            selector.key(metadata::MANAGED_BY),
            Content::Text(Piece::release("Release.Service")),
        );
    }
}
