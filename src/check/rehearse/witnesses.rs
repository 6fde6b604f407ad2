//! What no step may lose: objects that hold data, and what the cluster or a user has written.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Step;
use super::cluster::{Cluster, Live};
use crate::kube::{self, Id, Object};
use crate::support::diagnostic::Result;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    HoldsData,
    /// A custom resource that the chart does not keep. It may go, but not be made anew.
    Instance,
    /// An operator has written into it.
    Filled,
    Scaled,
    Sample,
    /// A sample that only the new chart takes whole.
    NewSample,
}

struct Witness {
    id: Id,
    role: Role,
    uid: Value,
    /// The fields that have to stay as they are.
    content: Value,
}

/// Each is under its path on the API server.
#[derive(Default)]
pub struct Witnesses(BTreeMap<String, Witness>);

impl Witnesses {
    fn add(&mut self, live: &Live, role: Role, content: Value) {
        let witness = Witness {
            id: live.id.clone(),
            role,
            uid: live.state["metadata"]["uid"].clone(),
            content,
        };
        self.0.entry(live.path.clone()).or_insert(witness);
    }

    /// Takes note of the objects of a release, and writes to them as an operator and an autoscaler would.
    /// `coming` are those of the new chart.
    pub fn watch(&mut self, cluster: &Cluster, objects: &[Live], coming: &[Object]) -> Result<()> {
        let crds: Vec<&Value> = objects
            .iter()
            .filter(|live| live.id.is(kube::CRD))
            .map(|crd| &crd.state["spec"])
            .collect();
        for live in objects {
            let is_instance = crds.iter().any(|spec| {
                spec["group"] == live.id.group && spec["names"]["kind"] == live.id.kind
            });
            if self.0.contains_key(&live.path) {
                continue;
            } else if kube::DATA_KINDS.iter().any(|kind| live.id.is(*kind))
                || is_instance && is_kept(live)
            {
                self.add(live, Role::HoldsData, json!({}));
            } else if is_instance {
                self.add(live, Role::Instance, json!({}));
            } else if let Some(content) = filling(live, coming) {
                if cluster.api.patch(&live.path, &content)?.is_ok() {
                    self.add(live, Role::Filled, content);
                }
            } else if let Some(content) = scaling(live, objects)
                && cluster.api.patch(&format!("{}/scale", live.path), &content)?.is_ok()
            {
                self.add(live, Role::Scaled, content);
            }
        }
        Ok(())
    }

    pub fn watch_sample(&mut self, id: Id, path: String, state: &Value, is_new: bool) {
        let fields = state
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !["metadata", "status"].contains(&key.as_str()));
        let content = fields.map(|(key, value)| (key.clone(), value.clone())).collect();
        if self.0.get(&path).is_some_and(|known| known.content != content) {
            self.0.remove(&path);
        }
        self.add(
            &Live { id, path, state: state.clone() },
            if is_new { Role::NewSample } else { Role::Sample },
            content,
        );
    }

    /// A chart that has no autoscaler for a workload sets its count.
    pub fn forget_unscaled(&mut self, chart: &[Object]) {
        let is_scaled = |id: &Id| {
            chart
                .iter()
                .any(|object| object.root["spec"]["scaleTargetRef"]["name"].text() == id.name)
        };
        self.0.retain(|_, witness| witness.role != Role::Scaled || is_scaled(&witness.id));
    }

    /// An uninstall deletes workloads and their settings, and whatever the values have given up.
    pub fn forget_what_goes(&mut self, given_up: &[Id]) {
        let goes_with = |id: &Id, other: &Id| {
            let (resource, group) = other.name.split_once('.').unwrap_or_default();
            (&id.kind, &id.name) == (&other.kind, &other.name)
                || other.is(kube::CRD)
                    && group == id.group
                    && kube::is_resource_of(resource, &id.kind)
        };
        self.0.retain(|_, witness| {
            !matches!(witness.role, Role::Instance | Role::Filled | Role::Scaled)
                && !given_up.iter().any(|other| goes_with(&witness.id, other))
        });
    }

    /// Reports each that is lost or changed, once. If Helm 3 `has_old_crds` put back, no chart can save newer fields.
    pub fn check(&mut self, cluster: &Cluster, has_old_crds: bool, step: &mut Step) -> Result<()> {
        for (path, witness) in std::mem::take(&mut self.0) {
            let state = match cluster.api.get(&path) {
                Err(error) if error.diagnostic.message.contains("conversion webhook") => {
                    step.not_tried
                        .push(format!("{}, which needs a conversion webhook", witness.id));
                    continue;
                }
                state => state?.filter(|state| state["metadata"]["deletionTimestamp"].is_null()),
            };
            match witness.problem(state.as_ref()) {
                Some(problem) if has_old_crds && witness.role == Role::NewSample => {
                    step.notes.push(format!(
                        "Helm 3 rolls CRDs back, which no chart can help. {}: {problem}",
                        witness.id
                    ));
                }
                Some(problem) => step.fail(&witness.id, problem),
                None => _ = self.0.insert(path, witness),
            }
        }
        Ok(())
    }
}

impl Witness {
    fn problem(&self, state: Option<&Value>) -> Option<String> {
        let Some(state) = state else {
            return (!matches!(self.role, Role::Instance | Role::Scaled))
                .then(|| "it is lost".into());
        };
        if state["metadata"]["uid"] != self.uid {
            return Some("it has been made anew".into());
        }
        let [before, after] = [&self.content, state].map(Node::from);
        // A field that has appeared is a default.
        let path =
            before.differences(&after).into_iter().find(|path| !before.at(path).is_null())?;
        let [old, new] = [before, after].map(|root| Value::from(root.at(&path)));
        Some(match self.role {
            Role::Filled => format!("what the operator has written to {path} is lost"),
            Role::Scaled => format!("the autoscaler's {old} replicas have become {new}"),
            _ => format!("the sample comes back changed: {path} was {old}, and is {new}"),
        })
    }
}

fn is_kept(live: &Live) -> bool {
    live.state["metadata"]["annotations"][crate::helm::KEEP_POLICY] == "keep"
}

/// What an operator might write into a Secret or ConfigMap that is empty.
fn filling(Live { id, state, .. }: &Live, coming: &[Object]) -> Option<Value> {
    let entries = state["data"].as_object().cloned().unwrap_or_default();
    let is_empty = entries.values().all(|entry| entry == "") && state["binaryData"].is_null();
    // A ConfigMap with no entries at all is an installer's to fill, unless the chart says otherwise.
    let is_awaited = id.is(kube::SECRET)
        || id.is(kube::CONFIG_MAP)
            && (!entries.is_empty()
                || !state["metadata"]["annotations"]["kustochart/filled"].is_null());
    let text = if id.is(kube::SECRET) { BASE64_STANDARD.encode("{}") } else { "{}".into() };
    let successors =
        coming.iter().filter(|object| (&object.id.kind, &object.id.name) == (&id.kind, &id.name));
    let later = successors
        .flat_map(|secret| kube::secrets::DATA_FIELDS.map(|map| &secret.root[map]))
        .flat_map(Node::keys);
    // A generated chart leaves the empty entries out, so only a later chart can tell their names.
    let unnamed = later.chain(["rehearsal"]).filter(|_| entries.is_empty());
    let keys = entries.keys().map(String::as_str).chain(unnamed);
    (is_empty && is_awaited && id.stable_name() == id.name)
        .then(|| json!({"data": Value::from_iter(keys.map(|key| (key, text.as_str())))}))
}

/// A count that the autoscaler of a workload might choose, and the chart has not.
fn scaling(workload: &Live, objects: &[Live]) -> Option<Value> {
    kube::workload_kind(&workload.id).filter(|kind| kind.has_replicas)?;
    let scales = |live: &Live| {
        let target = &live.state["spec"]["scaleTargetRef"];
        target["name"] == workload.id.name
            && target["kind"].as_str().unwrap_or("Deployment") == workload.id.kind
            && live.id.namespace == workload.id.namespace
    };
    let count = workload.state["spec"]["replicas"].as_i64()? + 3;
    objects.iter().any(scales).then(|| json!({"spec": {"replicas": count}}))
}
