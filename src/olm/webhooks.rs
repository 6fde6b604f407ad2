//! Admission and conversion webhooks, as `webhookdefinitions`.

use std::collections::BTreeMap;

use serde_json::json;

use super::concerns::{Concern, LOST_FIELD, MADE_BY_OLM};
use super::draft::Draft;
use crate::kube::{self, Kind, Object};
use crate::support::diagnostic::{Error, Lint, Result, Severity};
use crate::support::digest::sha256;
use crate::support::source::Place;
use crate::yaml::{Data, Node, Path};

pub const DEFINITIONS: &str = "spec.webhookdefinitions";

/// OLM v1 takes a name of 253 characters, and that of a conversion webhook has 7 besides its CRDs' plurals.
const MAX_PLURALS: usize = 246;

const TYPES: [(Kind, &str); 2] = [
    (kube::MUTATING_WEBHOOKS, "MutatingAdmissionWebhook"),
    (kube::VALIDATING_WEBHOOKS, "ValidatingAdmissionWebhook"),
];

/// The fields that a definition has under the same name.
const KEPT: [&str; 8] = [
    "admissionReviewVersions",
    "failurePolicy",
    "matchPolicy",
    "objectSelector",
    "reinvocationPolicy",
    "rules",
    "sideEffects",
    "timeoutSeconds",
];

const WIDER: Concern = Concern {
    lint: Lint::BundleDropsField,
    severity: Severity::StopsRelease,
    problem: "a bundle cannot hold these, so the webhooks will be called for objects that they now skip",
    fix: "use an objectSelector, or have the webhook admit those objects; OLM selects the namespaces that the operator is installed for",
};

const AT_A_URL: Concern = Concern {
    lint: Lint::BundleDropsObject,
    severity: Severity::StopsRelease,
    problem: "a bundle cannot hold webhooks that are called at a URL",
    fix: "call them through a Service, or patch them out of the bundle's manifests",
};

const GUESSED: Concern = Concern {
    lint: Lint::BundleNamespace,
    severity: Severity::Advice,
    problem: "these call a Service in another namespace, and now go to the operator's Service of that name",
    fix: "fix their namespace, or patch them out of the bundle's manifests",
};

const WITHOUT_RULES: Concern = Concern {
    lint: Lint::BundleReplaced,
    severity: Severity::Advice,
    problem: "these webhooks have no rules, and OLM registers them under names of its own, where the operator cannot add any",
    fix: "write their rules into the bundle's manifests",
};

pub fn take(draft: &mut Draft) -> Result<()> {
    let mut definitions = conversions(draft);
    for (kind, type_name) in TYPES {
        for (index, configuration) in draft.written(kind) {
            draft.objects.remove(&index);
            draft.concerns.of_absorbed(configuration, &["webhooks"]);
            for (path, _) in configuration.root.select("webhooks.*") {
                definitions.extend(admission(draft, configuration, &path, type_name)?);
            }
        }
    }
    definitions.sort_by(|a, b| a["generateName"].text().cmp(b["generateName"].text()));
    draft.replace_list(DEFINITIONS, "generateName", definitions);
    Ok(())
}

/// What both sorts of definition have.
fn definition(draft: &Draft, name: &str, type_name: &str, service: &Node) -> Node {
    let endpoint = draft.endpoint(service);
    let service_name = service["name"].text();
    let guess = service_name.strip_suffix("-service").unwrap_or(service_name);
    let mut definition = Node::from(&json!({
        "generateName": name,
        "type": type_name,
        "deploymentName": endpoint.deployment.map_or(guess, |deployment| &deployment.object.id.name),
        "admissionReviewVersions": ["v1beta1"],
        "sideEffects": "None",
    }));
    definition.set("containerPort", Data::Int(endpoint.port).into());
    for (key, value) in
        [("targetPort", endpoint.target), ("webhookPath", service.get("path").cloned())]
    {
        if let Some(value) = value {
            definition.set(key, value);
        }
    }
    definition
}

fn admission(
    draft: &mut Draft,
    object: &Object,
    path: &Path,
    type_name: &str,
) -> Result<Option<Node>> {
    let webhook = object.root.at(path);
    let (name, config) = (webhook["name"].text(), &webhook["clientConfig"]);
    if config["service"].is_null() {
        draft.concerns.of_field(&AT_A_URL, object, path, name);
        return Ok(None);
    }
    require_allowed_rules(object, path)?;
    if !config["caBundle"].is_null() {
        draft.concerns.of_field(&MADE_BY_OLM, object, path, &format!("caBundle of {name}"));
    }
    let doubts = [
        (draft.endpoint(&config["service"]).is_guessed, &GUESSED),
        (!webhook["rules"].has_children(), &WITHOUT_RULES),
    ];
    for (_, concern) in doubts.into_iter().filter(|(holds, _)| *holds) {
        draft.concerns.of_field(concern, object, path, name);
    }
    let mut definition = definition(draft, name, type_name, &config["service"]);
    // OLM uses the current API, which has other defaults.
    if object.root["apiVersion"].text().ends_with("/v1beta1") {
        let defaults =
            json!({"failurePolicy": "Ignore", "matchPolicy": "Exact", "timeoutSeconds": 30});
        for (key, value) in Node::from(&defaults).entries() {
            definition.set(key, value.clone());
        }
    }
    for (key, value) in webhook.entries() {
        let is_empty = !value.has_children() && value.scalar_text().is_none();
        let concern = match key.as_str() {
            "name" | "clientConfig" => continue,
            _ if is_empty => continue,
            key if KEPT.contains(&key) => {
                definition.set(key, value.clone());
                continue;
            }
            "namespaceSelector" | "matchConditions" => &WIDER,
            _ => &LOST_FIELD,
        };
        draft.concerns.of_field(concern, object, &path.key(key), &format!("{key} of {name}"));
    }
    Ok(Some(definition))
}

/// OLM fails the install of an operator whose webhook could keep OLM itself from removing it.
fn require_allowed_rules(object: &Object, webhook: &Path) -> Result<()> {
    for (at, rule) in object.root.at(webhook)["rules"].items().iter().enumerate() {
        let has = |list: &str, test: &dyn Fn(&str) -> bool| {
            rule[list].items().iter().any(|item| test(item.text()))
        };
        let is_configuration = |resource: &str| {
            resource == "*" || resource.to_lowercase().contains("webhookconfiguration")
        };
        let what = if has("apiGroups", &|group| group == "*") {
            "all API groups"
        } else if has("apiGroups", &|group| group == kube::CLUSTER_SERVICE_VERSION.group) {
            "OLM's own API group"
        } else if has("apiGroups", &|group| group == kube::MUTATING_WEBHOOKS.group)
            && has("resources", &is_configuration)
        {
            "webhook configurations"
        } else {
            continue;
        };
        return Err(Error::input(format!("OLM refuses a webhook for {what}"))
            .at(object.place_of(&webhook.key("rules").index(at)))
            .help("list only other groups and resources, or have the operator register this webhook when it starts"));
    }
    Ok(())
}

/// CRDs that are converted at one Service, port and path share a definition.
fn conversions(draft: &Draft) -> Vec<Node> {
    let mut groups: BTreeMap<_, Vec<(&Object, Path)>> = BTreeMap::new();
    for (_, crd) in draft.written(kube::CRD) {
        for config in kube::client_configs(&crd.id, &crd.root) {
            let service = &crd.root.at(&config)["service"];
            if service.is_map() {
                let address =
                    (service["name"].text(), draft.endpoint(service).port, service["path"].text());
                groups.entry(address).or_default().push((crd, config));
            }
        }
    }
    let of_group = |crds: Vec<(&Object, Path)>| {
        let names: Vec<&str> = crds.iter().map(|(crd, _)| crd.id.name.as_str()).collect();
        let plurals: String = names.iter().filter_map(|name| name.split('.').next()).collect();
        let plurals = match plurals.get(..MAX_PLURALS - 9).filter(|_| plurals.len() > MAX_PLURALS) {
            Some(start) => format!("{start}-{}", &sha256(plurals.as_bytes())[..8]),
            None => plurals,
        };
        let (first, config) = &crds[0];
        let service = &first.root.at(config)["service"];
        let mut definition =
            definition(draft, &format!("c{plurals}.kb.io"), "ConversionWebhook", service);
        definition.set("conversionCRDs", (&json!(names)).into());
        let versions = &first.root.at(&config.parent())["conversionReviewVersions"];
        if versions.has_children() {
            definition.set("admissionReviewVersions", versions.clone());
        }
        definition
    };
    groups.into_values().map(of_group).collect()
}

/// Where the webhook is written that a definition is made from.
pub fn place_of(draft: &Draft, definition: &Node) -> Option<Place> {
    if let [crd, ..] = definition["conversionCRDs"].items() {
        let (_, crd) = draft.analysis.manifests.named(kube::CRD.name, crd.text()).next()?;
        return Some(crd.place_of(&Path::of("spec.conversion")));
    }
    let configurations = TYPES.iter().flat_map(|(kind, _)| draft.written(*kind));
    configurations.rev().find_map(|(_, object)| {
        let names = object.root.select("webhooks.*.name");
        let (path, _) =
            names.iter().rfind(|(_, name)| name.text() == definition["generateName"].text())?;
        Some(object.place_of(path))
    })
}
