//! Plays the part of a real cluster: of its controllers, and of the other charts in it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::{Value, json};

use super::Step;
use crate::helm::HOOK;
use crate::kube::{self, Id, Object, Scope};
use crate::support::diagnostic::{Error, Result};
use crate::system::api::Api;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub struct Cluster<'a> {
    pub api: &'a Api,
    /// The release's.
    pub namespace: &'a str,
}

/// An object as the API server has it.
pub struct Live {
    pub id: Id,
    pub path: String,
    pub state: Value,
}

pub fn definition_of<'a>(id: &Id, objects: &'a [Object]) -> Option<&'a Object> {
    objects.iter().filter(|object| object.is(kube::CRD)).find(|crd| {
        let spec = &crd.root["spec"];
        spec["group"].text() == id.group && spec["names"]["kind"].text() == id.kind
    })
}

impl Cluster<'_> {
    /// Adds the namespaces and the kinds that two charts and some samples use, and do not bring.
    pub fn provide_for(
        &self,
        release: &str,
        charts: [&[Object]; 2],
        samples: &[Object],
    ) -> Result<()> {
        let mut kinds: BTreeMap<(&str, &str), (&Object, BTreeSet<&str>)> = BTreeMap::new();
        for (users, chart) in [(charts[0], charts[0]), (charts[1], charts[1]), (samples, charts[1])]
        {
            let is_brought = |name: &str| {
                chart.iter().any(|object| object.is(kube::NAMESPACE) && object.id.name == name)
            };
            for name in users
                .iter()
                .filter_map(|user| user.id.namespace.as_deref())
                .collect::<BTreeSet<_>>()
            {
                if name != self.namespace && !is_brought(name) {
                    self.add_namespace(name, &[])?;
                }
            }
            let is_foreign = |user: &&Object| {
                !kube::is_built_in(&user.id.group) && definition_of(&user.id, chart).is_none()
            };
            for user in users.iter().filter(is_foreign) {
                let version = user.root["apiVersion"].text().rsplit('/').next().unwrap_or_default();
                kinds
                    .entry((&user.id.group, &user.id.kind))
                    .or_insert((user, BTreeSet::new()))
                    .1
                    .insert(version);
            }
        }
        for (user, versions) in kinds.into_values() {
            let shipped = charts.iter().find_map(|chart| definition_of(&user.id, chart));
            let mut crd =
                shipped.map_or_else(|| stand_in(user, &versions), |crd| Value::from(&crd.root));
            if shipped.is_some() {
                // One chart brings what the other only uses, so whoever upgrades has handed it to the release.
                crd["metadata"] = json!({
                    "name": crd["metadata"]["name"], "labels": {"app.kubernetes.io/managed-by": "Helm"},
                    "annotations": {"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": self.namespace, "api-approved.kubernetes.io": "unapproved"},
                });
            }
            self.api.create(CRDS, &crd)?.map_err(|why| {
                Error::input(format!("no CRD can stand in for {}: {why}", user.id))
            })?;
            self.wait_for_kind(user)?;
        }
        Ok(())
    }

    /// Adds the storage classes that claims need and the charts do not bring. Their volumes can grow.
    pub fn provide_storage(&self, charts: [&[Object]; 2]) -> Result<()> {
        let objects = || charts.into_iter().flatten();
        let claims = objects().filter(|object| object.is(kube::CLAIM));
        for name in claims.map(|claim| claim.root["spec"]["storageClassName"].as_str()) {
            let is_brought = |class: &Object| {
                class.id.kind == "StorageClass" && name.is_none_or(|name| class.id.name == name)
            };
            if !objects().any(is_brought) {
                let marks = json!({"storageclass.kubernetes.io/is-default-class": name.is_none().to_string()});
                let metadata = json!({"name": name.unwrap_or("rehearsal"), "annotations": marks});
                let class = json!({"metadata": metadata, "provisioner": "rehearsal", "allowVolumeExpansion": true});
                let _ = self.api.create("/apis/storage.k8s.io/v1/storageclasses", &class)?;
            }
        }
        Ok(())
    }

    /// Says that each claim has the volume that it asks for.
    pub fn bind_claims(&self, objects: &[Live]) -> Result<()> {
        for Live { path, state, .. } in objects.iter().filter(|live| live.id.is(kube::CLAIM)) {
            let status =
                json!({"phase": "Bound", "capacity": state["spec"]["resources"]["requests"]});
            let _ = self.api.patch(&format!("{path}/status"), &json!({"status": status}))?;
        }
        Ok(())
    }

    /// Where an object belongs, once the API server has taken up a CRD that it has just been given.
    pub fn wait_for_kind(&self, object: &Object) -> Result<Option<String>> {
        for _ in 0..30 {
            if let Some(path) = self.api.path_of(object, self.namespace)? {
                return Ok(Some(path));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(None)
    }

    pub fn add_namespace(&self, name: &str, labels: &[(&str, &str)]) -> Result<()> {
        let namespace = kube::namespace(name, labels);
        if self.api.create("/api/v1/namespaces", &namespace)?.is_err() && kube::is_dns_label(name) {
            let _ = self.api.patch(&format!("/api/v1/namespaces/{name}"), &namespace)?;
        }
        Ok(())
    }

    /// Those of some objects that exist, each once.
    pub fn look_up<'o>(&self, objects: impl Iterator<Item = &'o Object>) -> Result<Vec<Live>> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for object in objects {
            if let Some(path) =
                self.api.path_of(object, self.namespace)?.filter(|path| seen.insert(path.clone()))
                && let Some(state) = self.api.get(&path)?
            {
                found.push(Live { id: self.named(&object.id), path, state });
            }
        }
        Ok(found)
    }

    /// An identity as a message has it, without the release's namespace.
    pub fn named(&self, id: &Id) -> Id {
        Id { namespace: id.namespace.clone().filter(|name| name != self.namespace), ..id.clone() }
    }

    /// Says that each Job and Pod that is a hook has succeeded.
    pub fn finish_hooks(&self, step: &mut Step) -> Result<()> {
        let now = format!("{:.0}", jiff::Timestamp::now());
        let conditions =
            ["SuccessCriteriaMet", "Complete"].map(|kind| json!({"type": kind, "status": "True"}));
        let done = [
            (
                "/apis/batch/v1",
                "jobs",
                json!({"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions}),
            ),
            ("/api/v1", "pods", json!({"phase": "Succeeded"})),
        ];
        for (api, resource, status) in done {
            let listed = self.api.get(&format!("{api}/{resource}"))?.unwrap_or_default();
            for hook in listed["items"].as_array().into_iter().flatten() {
                let is_done =
                    hook["status"]["succeeded"] == 1 || hook["status"]["phase"] == "Succeeded";
                if is_done || hook["metadata"]["annotations"][HOOK].is_null() {
                    continue;
                }
                let [namespace, name] = ["namespace", "name"]
                    .map(|field| hook["metadata"][field].as_str().unwrap_or_default());
                if resource == "jobs" {
                    self.try_pod(&format!("Job/{name}"), hook, &hook["spec"]["template"], step)?;
                }
                let _ = self.api.patch(
                    &format!("{api}/namespaces/{namespace}/{resource}/{name}/status"),
                    &json!({"status": status}),
                )?;
            }
        }
        Ok(())
    }

    /// Asks whether each workload's namespace would take its pod.
    pub fn try_pods(&self, objects: &[Live], step: &mut Step) -> Result<()> {
        for Live { id, state, .. } in objects {
            // What a hook needs may be gone by now, so its pod is tried while it runs.
            if let Some(kind) =
                kube::workload_kind(id).filter(|_| state["metadata"]["annotations"][HOOK].is_null())
            {
                let template = kind.pod_template.split('.').fold(state, |map, key| &map[key]);
                self.try_pod(&id.to_string(), state, template, step)?;
            }
        }
        Ok(())
    }

    fn try_pod(
        &self,
        name: &str,
        workload: &Value,
        template: &Value,
        step: &mut Step,
    ) -> Result<()> {
        let namespace = format!(
            "/api/v1/namespaces/{}",
            workload["metadata"]["namespace"].as_str().unwrap_or_default()
        );
        let _ = self.api.create(
            &format!("{namespace}/serviceaccounts"),
            &json!({"metadata": {"name": "default"}}),
        )?;

        let mut pod = template.clone();
        pod["metadata"]["generateName"] = json!("rehearsal-");
        pod["metadata"]["namespace"] = Value::Null;
        let claims = workload["spec"]["volumeClaimTemplates"].as_array().into_iter().flatten();
        let claims: Vec<&Value> = claims.map(|claim| &claim["metadata"]["name"]).collect();
        let volumes = template["spec"]["volumes"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|volume| !claims.contains(&&volume["name"]));
        let claimed = claims
            .iter()
            .map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}}));
        pod["spec"]["volumes"] = volumes.cloned().chain(claimed).collect();
        if let Err(why) = self.api.create(&format!("{namespace}/pods?dryRun=All"), &pod)? {
            step.fail(name, format!("its pod would be refused: {why}"));
        }
        Ok(())
    }
}

/// A CRD that takes anything.
fn stand_in(user: &Object, versions: &BTreeSet<&str>) -> Value {
    let Id { group, kind, namespace, .. } = &user.id;
    let is_cluster_wide = kube::scope(group, kind)
        .map_or(namespace.is_none() && kind.starts_with("Cluster"), |scope| {
            scope == Scope::Cluster
        });
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version =
        |(at, name)| json!({"name": name, "served": true, "storage": at == 0, "schema": schema});
    let plural = format!("{}s", kind.to_lowercase());
    json!({
        "metadata": {"name": format!("{plural}.{group}"), "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {
            "group": group, "names": {"kind": kind, "plural": plural},
            "scope": if is_cluster_wide { "Cluster" } else { "Namespaced" },
            "versions": Vec::from_iter(versions.iter().enumerate().map(version)),
        },
    })
}
