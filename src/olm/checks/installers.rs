//! Warns of a bundle that OLM v0 or OLM v1 does not install.

use std::collections::{HashMap, HashSet};

use super::{has_deployment, supported_modes};
use crate::kube::{self, Object};
use crate::olm::concerns::Concern;
use crate::olm::draft::Draft;
use crate::olm::{api_services, certificates, crds, webhooks};
use crate::support::diagnostic::{Lint, Severity};
use crate::yaml::Path;

const BY_V0: Concern = Concern {
    lint: Lint::OlmV0,
    severity: Severity::StopsRelease,
    problem: "OLM v0 will fail to install the bundle, for",
    fix: "patch that in the bundle's manifests; OLM makes a Service DEPLOYMENT-service for the webhooks of each Deployment, and takes a ServiceMonitor in place of a PodMonitor",
};

const INVALID: Concern = Concern {
    problem: "OLM's validators will refuse the bundle",
    fix: "correct that in the base or in the manifests",
    ..BY_V0
};

const OPERATOR_GROUP_ANNOTATIONS: [&str; 4] =
    ["olm.operatorGroup", "olm.operatorNamespace", "olm.providedAPIs", "olm.targetNamespaces"];
const APPROVAL: &str = "api-approved.kubernetes.io";

/// The value of a label and the name of a Service may be this long.
const LONGEST_NAME: usize = 63;

const BY_V1: Concern = Concern {
    lint: Lint::OlmV1,
    severity: Severity::Advice,
    problem: "OLM v1 will refuse the bundle, for",
    fix: "do without that, or tell users to install it with OLM v0",
};

pub fn warn(draft: &mut Draft) {
    let in_base = |field: &str| draft.place_of(&Path::of(field));
    let mut found = Vec::new();
    if !supported_modes(draft).contains(&"AllNamespaces") {
        found.push((
            &BY_V1,
            "not supporting AllNamespaces".to_owned(),
            in_base("spec.installModes"),
        ));
    }
    if !draft.settings.dependencies.is_empty() {
        found.push((&BY_V1, "its dependencies".to_owned(), draft.settings.place.clone()));
    }
    if !crds::apis(&draft.csv, "required").is_empty() {
        found.push((
            &BY_V1,
            "the APIs that it requires".to_owned(),
            in_base("spec.customresourcedefinitions.required"),
        ));
    }
    if draft.field(api_services::OWNED).has_children() {
        found.push((&BY_V1, "its APIServices".to_owned(), in_base(api_services::OWNED)));
    }
    let (mut names, mut typed_names, mut targets) =
        (HashSet::new(), HashSet::new(), HashMap::new());
    for webhook in draft.field(webhooks::DEFINITIONS).items() {
        let (name, place) = (webhook["generateName"].text(), webhooks::place_of(draft, webhook));
        let repeated = format!("a second webhook named {name}");
        if !names.insert(name) {
            found.push((&BY_V0, repeated.clone(), place.clone()));
        }
        if !typed_names.insert((name, webhook["type"].text())) {
            found.push((&BY_V1, repeated, place.clone()));
        }
        if name.len() > LONGEST_NAME && webhook["conversionCRDs"].is_null() {
            found.push((
                &BY_V0,
                format!("the name {name}, which has over {LONGEST_NAME} characters"),
                place.clone(),
            ));
        }
        if webhook
            .select("rules.*.apiGroups.*")
            .iter()
            .any(|(_, group)| group.text() == "olm.operatorframework.io")
        {
            found.push((
                &BY_V1,
                format!("the webhook {name}, which covers OLM v1's own API group"),
                place.clone(),
            ));
        }
        let target = webhook["targetPort"].scalar_text();
        let port = (webhook["deploymentName"].text(), webhook["containerPort"].scalar_text());
        if *targets.entry(port).or_insert(target.clone()) != target {
            found.push((
                &BY_V0,
                format!("the port of {name}, which another webhook has with another target"),
                place.clone(),
            ));
        }
        if !has_deployment(draft, webhook["deploymentName"].text()) {
            let unserved = format!("the webhook {name}, which no Deployment serves");
            found
                .extend([&BY_V0, &BY_V1].map(|concern| (concern, unserved.clone(), place.clone())));
        }
    }
    let holders = certificates::holders(draft);
    for deployment in draft.deployments().into_iter().map(|workload| workload.object) {
        let fault =
            service_fault(draft, deployment).filter(|_| holders.contains(&deployment.id.name));
        found.extend(
            fault.map(|why| {
                (&BY_V0, format!("{} ({why})", deployment.id), Some(deployment.place()))
            }),
        );
    }
    for monitor in draft.objects.values().filter(|object| object.id.kind == "PodMonitor") {
        found.push((&BY_V0, monitor.id.to_string(), Some(monitor.place())));
    }
    for key in draft.field("metadata.annotations").keys() {
        if let Some(right) = OPERATOR_GROUP_ANNOTATIONS
            .iter()
            .find(|known| **known != key && known.eq_ignore_ascii_case(key))
        {
            let place = draft.place_of(&Path::of("metadata.annotations").key(key));
            found.push((&INVALID, format!("the annotation {key} has to be spelt {right}"), place));
        }
    }
    for (_, crd) in draft.written(kube::CRD) {
        let group = format!(".{}", crd.root["spec"]["group"].text());
        let is_protected = [".k8s.io", ".kubernetes.io"].iter().any(|end| group.ends_with(end));
        if is_protected
            && crd.annotations()[APPROVAL].text().is_empty()
            && crd.root["apiVersion"].text().ends_with("/v1")
        {
            found.push((
                &INVALID,
                format!(
                    "{} is in a group of Kubernetes' own, and needs the annotation {APPROVAL}",
                    crd.id
                ),
                Some(crd.place()),
            ));
        }
    }
    for (concern, what, place) in found {
        draft.concerns.add(concern, what, place);
    }
}

/// Why OLM cannot make its Service for a Deployment.
fn service_fault(draft: &Draft, deployment: &Object) -> Option<&'static str> {
    let name = format!("{}-service", deployment.id.name);
    let is_taken =
        draft.objects.values().any(|object| object.is(kube::SERVICE) && object.id.name == name);
    let faults = [
        (!kube::is_dns_label(&name), "its name is too long for a Service's, or has a dot"),
        (
            !deployment.root["spec"]["selector"]["matchLabels"].has_children(),
            "its selector has no matchLabels",
        ),
        (is_taken, "a Service has the name that OLM's own needs"),
    ];
    faults.into_iter().find(|(holds, _)| *holds).map(|(_, why)| why)
}
