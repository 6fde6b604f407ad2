//! APIServices, which OLM makes itself from the base's `apiservicedefinitions`.
//!
//! An APIService does not say which kinds it serves, and OLM waits for exactly those that an entry
//! names. So the entries are written by hand, and only their Deployment and port are filled in.

use super::concerns::Concern;
use super::draft::{Draft, Endpoint};
use crate::kube;
use crate::project::ports;
use crate::support::diagnostic::{Lint, Result, Severity};
use crate::yaml::{Data, Path};

pub const OWNED: &str = "spec.apiservicedefinitions.owned";

const UNDESCRIBED: Concern = Concern {
    lint: Lint::BundleDropsObject,
    severity: Severity::Advice,
    problem: "these APIServices are left out, since only a base can say which kinds they serve",
    fix: "list each kind in the base under spec.apiservicedefinitions.owned, with its group, version, kind, and plural as name",
};

pub fn take(draft: &mut Draft) -> Result<()> {
    for (index, object) in draft.written(kube::API_SERVICE) {
        draft.objects.remove(&index);
        let spec = &object.root["spec"];
        let mut entries = draft.csv.select(&format!("{OWNED}.*"));
        entries.retain(|(_, entry)| {
            ["group", "version"].iter().all(|key| entry[key].text() == spec[key].text())
        });
        let entries: Vec<Path> = entries.into_iter().map(|(path, _)| path).collect();
        if entries.is_empty() {
            draft.concerns.of_object(&UNDESCRIBED, object);
            continue;
        }
        draft.concerns.of_absorbed(object, &["spec"]);
        draft.concerns.of_field(
            &super::concerns::MADE_BY_OLM,
            object,
            &Path::of("spec"),
            "its priorities and CA",
        );
        let endpoint = draft.endpoint(&spec["service"]);
        let known = [
            (
                "deploymentName",
                endpoint.deployment.map(|deployment| deployment.object.id.name.as_str().into()),
            ),
            ("containerPort", container_port(&endpoint).map(|port| Data::Int(port).into())),
        ];
        for path in entries {
            for (key, value) in &known {
                if let (None, Some(value)) = (draft.csv.find(&path.key(key)), value) {
                    draft.csv.put(&path.key(key), Clone::clone(value));
                }
            }
        }
    }
    Ok(())
}

/// OLM's Service has this one number as its port and as its target.
fn container_port(endpoint: &Endpoint) -> Option<i64> {
    let target = endpoint.target.as_ref()?;
    ports::number(target).or_else(|| {
        let containers = endpoint.deployment?.containers.iter();
        let mut declared = containers.flat_map(|container| container.node["ports"].items());
        ports::number(&declared.find(|port| port["name"].text() == target.text())?["containerPort"])
    })
}
