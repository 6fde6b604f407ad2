//! Makes `src/kube/api.rs` from the OpenAPI document of a real API server, and holds the committed file against that.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde_json::Value;

use crate::support::{Sandbox, repository};

tests! {
    [Cluster]: the_table_is_what_the_api_server_says;
}

/// The structs that values hold, each after those within it. Any other is only known to be a map.
#[rustfmt::skip]
const STRUCTS: [(&str, &str); 20] = [
    ("resources", "ResourceRequirements"), ("execAction", "ExecAction"), ("grpcAction", "GRPCAction"),
    ("httpGetAction", "HTTPGetAction"), ("tcpSocketAction", "TCPSocketAction"), ("probe", "Probe"),
    ("appArmorProfile", "AppArmorProfile"), ("seccompProfile", "SeccompProfile"), ("capabilities", "Capabilities"),
    ("securityContext", "SecurityContext"), ("podSecurityContext", "PodSecurityContext"), ("toleration", "Toleration"),
    ("affinity", "Affinity"), ("labelSelector", "LabelSelector"), ("topologySpreadConstraint", "TopologySpreadConstraint"),
    ("dnsConfig", "PodDNSConfig"), ("volumeMount", "VolumeMount"), ("policyRule", "PolicyRule"), ("hostAlias", "HostAlias"),
    ("pullSecret", "LocalObjectReference"),
];

fn the_table_is_what_the_api_server_says() {
    let printed = Sandbox::new().tool("kubectl", "get --raw /openapi/v2");
    let table = table(&serde_json::from_str(&printed).unwrap());
    let path = repository("src/kube/api.rs");
    if std::env::var_os("KUSTOCHART_UPDATE").is_some() {
        std::fs::write(&path, &table).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    let first = table.lines().zip(committed.lines()).find(|(made, committed)| made != committed);
    assert!(table == committed, "run scripts/kubernetes-api; the first difference is {first:?}");
}

fn table(document: &Value) -> String {
    let version = document["info"]["version"].as_str().unwrap().trim_start_matches('v');
    let minor = Vec::from_iter(version.split('.').take(2)).join(".");
    let mut text = format!(
        "//! The API of Kubernetes {minor}, from its OpenAPI document. `scripts/kubernetes-api` writes this file.\n\n\
        use super::Scope::{{self, Cluster, Namespaced}};\n\
        use super::Shape::{{self, Bool, Either, IntOrString, List, Map, Number, Str, Struct}};\n\n\
        /// Each kind, with its group, its resource and its scope.\n\
        #[rustfmt::skip]\npub const KINDS: &[(&str, &str, &str, Scope)] = &[\n"
    );
    for ((group, kind), (resource, is_namespaced)) in kinds(document) {
        let scope = if is_namespaced { "Namespaced" } else { "Cluster" };
        writeln!(text, "    ({group:?}, {kind:?}, {resource:?}, {scope}),").unwrap();
    }
    text += "];\n\n/// The field by which the items of each list are merged. A list may have two, in different kinds.\n\
        #[rustfmt::skip]\npub const MERGE_KEYS: &[(&str, &str)] = &[\n";
    for (list, key) in merge_keys(document) {
        writeln!(text, "    ({list:?}, {key:?}),").unwrap();
    }
    text += "];\n";
    for (name, definition) in STRUCTS {
        let definitions = document["definitions"].as_object().unwrap();
        let (_, schema) = definitions
            .iter()
            .find(|(full, _)| full.ends_with(&format!(".v1.{definition}")))
            .unwrap();
        writeln!(
            text,
            "\n#[rustfmt::skip]\npub const {}: Shape = Struct({name:?}, &[",
            constant(name)
        )
        .unwrap();
        let fields = schema["properties"].as_object().unwrap().iter();
        let fields = Vec::from_iter(
            fields.map(|(field, schema)| format!("({field:?}, {}),", shape(field, schema))),
        );
        fields.chunks(3).for_each(|line| writeln!(text, "    {}", line.join(" ")).unwrap());
        text += "]);\n";
    }
    text
}

/// A kind's resource is where objects of it are made or listed.
fn kinds(document: &Value) -> BTreeMap<(&str, &str), (&str, bool)> {
    let mut kinds = BTreeMap::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let is_collection = !path.contains("{name}") && !path.contains("/watch/");
        for operation in ["get", "post"].map(|method| &methods[method]) {
            let of = |part: &str| operation["x-kubernetes-group-version-kind"][part].as_str();
            if let (Some(group), Some(kind), true) = (of("group"), of("kind"), is_collection) {
                let entry =
                    kinds.entry((group, kind)).or_insert((path.rsplit('/').next().unwrap(), false));
                entry.1 |= path.contains("{namespace}");
            }
        }
    }
    kinds
}

/// No manifest has a status.
fn merge_keys(document: &Value) -> BTreeSet<(&str, &str)> {
    let definitions = document["definitions"].as_object().unwrap().iter();
    let fields = definitions
        .filter(|(name, _)| !name.ends_with("Status"))
        .filter_map(|(_, schema)| schema["properties"].as_object());
    fields
        .flatten()
        .filter_map(|(list, schema)| {
            Some((list.as_str(), schema["x-kubernetes-patch-merge-key"].as_str()?))
        })
        .collect()
}

fn constant(name: &str) -> String {
    name.chars()
        .map(|c| if c.is_uppercase() { format!("_{c}") } else { c.to_uppercase().to_string() })
        .collect()
}

fn shape(field: &str, schema: &Value) -> String {
    let target = schema["$ref"].as_str().and_then(|to| to.rsplit('.').next());
    let listed = STRUCTS.iter().find(|(_, definition)| Some(*definition) == target);
    match (target, schema["type"].as_str()) {
        _ if listed.is_some() => constant(listed.unwrap().0),
        (Some("IntOrString"), _) => "IntOrString".into(),
        (Some("Quantity"), _) => "Either(&Str, &Number)".into(),
        (Some(_), _) => "Shape::OBJECT".into(),
        (_, Some("array")) => format!("List(&{})", shape(field, &schema["items"])),
        (_, Some("object")) => format!("Map(&{})", shape(field, &schema["additionalProperties"])),
        (_, Some("boolean")) => "Bool".into(),
        // The document has no bounds. This is the one number that may be negative.
        (_, Some("integer")) if field == "tolerationSeconds" => "Shape::INTEGER".into(),
        (_, Some("integer")) => "Shape::COUNT".into(),
        (_, Some("string")) => "Str".into(),
        _ => panic!("{field} has no known type: {schema}"),
    }
}
