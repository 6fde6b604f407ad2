//! What to try in a key. Each sample is valid where such a key usually lands, and easy to find there.

use serde_json::Value;

use super::keys::ValueKey;
use super::snapshot::opened;
use crate::check::probe::marks;
use crate::yaml::{Data, Node};

const MAX_MEMBERS: usize = 8;

/// The endings of keys, in lower case and without dots, and their samples as JSON. The first row that fits counts.
/// `@` starts a mark.
const BY_NAME: [(&[&str], &str); 34] = [
    (
        &["objects", "extradeploy", "manifests", "extraresources"],
        r#"[[{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "@object"}}]]"#,
    ),
    (&["pullpolicy"], r#"["Never", "Always"]"#),
    (&["repository"], r#"["@owner/@image"]"#),
    (&["registry"], r#"["@registry.example.com"]"#),
    (&["image", "imagename"], r#"["@registry.example.com/@image:v7.3.19"]"#),
    (&["tag"], r#"["v7.3.19"]"#),
    (&["digest"], r#"["sha256:7319731973197319731973197319731973197319731973197319731973197319"]"#),
    (&["secrets"], r#"[[{"name": "@secret"}], ["@secret"]]"#),
    (&["envfrom"], r#"[[{"secretRef": {"name": "@secret"}}]]"#),
    (
        &["env", "envs", "envvars"],
        r#"[[{"name": "ZQNAME", "value": "@text"}], {"ZQNAME": "@text"}]"#,
    ),
    (&["volumes"], r#"[[{"name": "@volume", "emptyDir": {"sizeLimit": "731Mi"}}]]"#),
    (&["mounts"], r#"[[{"name": "@volume", "mountPath": "/@path"}]]"#),
    (&["containers", "sidecars"], r#"[[{"name": "@container", "image": "@image:v1"}]]"#),
    (&["tolerations"], r#"[[{"key": "@key", "operator": "Exists"}]]"#),
    (
        &["affinity"],
        r#"[{"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "@key"}]}}]"#,
    ),
    (
        &["constraints"],
        r#"[[{"maxSkew": 7, "topologyKey": "@key", "whenUnsatisfiable": "DoNotSchedule"}]]"#,
    ),
    (&["hostaliases"], r#"[[{"ip": "192.0.2.73", "hostnames": ["@host"]}]]"#),
    (&["ports"], r#"[[{"name": "@port", "port": 7319}]]"#),
    (&["permissions", "relabelings", "rules"], r#"[[{"@key": "@text"}]]"#),
    (&["dnsconfig"], r#"[{"searches": ["@host"]}]"#),
    (&["dnspolicy"], r#"["Default", "None"]"#),
    (&["ipfamilypolicy"], r#"["RequireDualStack", "SingleStack"]"#),
    (&["ipfamilies"], r#"[["IPv6"], ["IPv4"]]"#),
    (&["failurepolicy"], r#"["Ignore", "Fail"]"#),
    (&["securitycontext"], r#"[{"runAsGroup": 7319}]"#),
    (&["resources"], r#"[{"requests": {"memory": "731Mi"}}]"#),
    (&["cpu", "memory", "storage", "size", "storagerequest"], r#"["731Mi"]"#),
    (&["capabilitiesdrop", "capabilitiesadd"], r#"[["SYS_TIME"]]"#),
    (&["issuerref"], r#"[{"name": "@issuer", "kind": "ClusterIssuer"}]"#),
    (&["strategy"], r#"[{"rollingUpdate": {"maxUnavailable": 73}}]"#),
    (&["strategytype", "profiletype"], r#"["Recreate", "RollingUpdate"]"#),
    (&["servicetype"], r#"["LoadBalancer", "NodePort"]"#),
    (&["available", "maxsurge", "limit", "seconds", "replicas", "count", "port"], r#"[73, "73%"]"#),
    (&["hostusers", "hostnetwork", "token", "enabled"], r#"[true, false]"#),
];

/// The samples to try, until one has an effect.
pub fn of(value: &ValueKey) -> Vec<Node> {
    let (ValueKey { default, example, .. }, name) =
        (value, value.key.parts().concat().to_lowercase());
    let row = BY_NAME.iter().find(|(endings, _)| endings.iter().any(|end| name.ends_with(end)));
    let json = row.and_then(|(_, json)| {
        serde_json::from_str::<Value>(&json.replace('@', marks::WORD_START)).ok()
    });
    let named = Node::from(&json.unwrap_or_default()).items().to_vec();
    let is_untyped = example.is_null() || example.as_str() == Some("");
    let fits = |sample: &Node| is_untyped || sample.type_name() == example.type_name();

    let mut samples = match &example.data {
        _ if !value.members.is_empty() => value.members.clone(),
        Data::Bool(_) => vec![(!default.is_true()).into(), false.into()],
        // A schema may bound a number closely.
        Data::Int(number) => {
            [13, 1, -1].map(|step| Data::Int(number.saturating_add(step)).into()).into()
        }
        Data::Float(number) => vec![Data::Float(number + 13.0).into()],
        _ => named.into_iter().filter(fits).chain([plain(example)]).collect(),
    };
    samples.retain(|sample| sample != default);
    samples.dedup();
    samples.truncate(MAX_MEMBERS);
    samples
}

fn text() -> Node {
    marks::named("text").as_str().into()
}

/// A line for a YAML file.
pub fn entry() -> String {
    format!("{}: {}", marks::named("key"), marks::named("text"))
}

fn plain(example: &Node) -> Node {
    match &example.data {
        Data::Map(_) => Node::map([(marks::named("key").as_str(), text())]),
        Data::List(items) => match items.first() {
            Some(first) if first.has_children() => Node::list([marked(first)]),
            _ => Node::list([format!("--{}=1", marks::named("flag")).as_str().into()]),
        },
        // A chart may read such a text, and fail on one that is no map.
        Data::Str(text) if opened(text).is_some() => {
            format!("{}\n{}", text.trim_end(), entry()).as_str().into()
        }
        _ => text(),
    }
}

/// An item of the same shape, which a template can read as it reads the default's.
fn marked(item: &Node) -> Node {
    let mut item = item.clone();
    let text_field = item.entries().iter().find(|(_, field)| field.as_str().is_some());
    let name = text_field.map_or(marks::named("key").into(), |(name, _)| name.clone());
    item.set(&name, text());
    item
}

/// The words of a key's description that may be members of an enum: those in quotes, or else those that it lists.
pub fn described_members(value: &ValueKey) -> Vec<Node> {
    let text = &value.description;
    let is_word = |word: &&str| crate::helm::key::is_valid(word) && !["or", "and"].contains(word);
    let mut words: Vec<&str> =
        text.split(['`', '"', '\'']).skip(1).step_by(2).filter(is_word).collect();
    if words.is_empty() && text.contains(value.default.text()) {
        let list = text.rsplit([':', '(']).next().unwrap_or_default();
        words = list.split([' ', ',', '|', '/', ')', '.']).filter(is_word).collect();
    }
    let mut members: Vec<Node> = Vec::new();
    for word in words.into_iter().map(Node::from) {
        if word != value.default && !members.contains(&word) && members.len() < MAX_MEMBERS {
            members.push(word);
        }
    }
    members
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_row_is_a_list_in_json() {
        for (_, json) in super::BY_NAME {
            assert!(serde_json::from_str::<Vec<serde_json::Value>>(json).is_ok(), "{json}");
        }
    }
}
