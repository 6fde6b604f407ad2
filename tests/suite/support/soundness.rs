//! The first three points of soundness, checked on plain JSON. This shares no code with `verify`.

use serde_json::Value;

use super::Objects;

const DATA_KINDS: [&str; 4] =
    ["CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim"];

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn selects(selector: &Value, labels: &Value) -> bool {
    selector.as_object().is_some_and(|wanted| {
        !wanted.is_empty() && wanted.iter().all(|(key, value)| labels[key] == *value)
    })
}

impl Objects {
    pub fn of_kind(&self, kind: &str) -> Vec<&Value> {
        self.0.values().filter(|object| object["kind"] == kind).collect()
    }

    /// What is wrong in a render that is meant to bring everything that it needs.
    pub fn unsound(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let mut require = |holds: bool, fault: String| faults.extend((!holds).then_some(fault));
        let workloads = self.of_kind("Deployment");
        for workload in &workloads {
            let (selector, pod) =
                (&workload["spec"]["selector"]["matchLabels"], &workload["spec"]["template"]);
            require(
                selects(selector, &pod["metadata"]["labels"]),
                format!("the selector {selector} misses its pods"),
            );
        }
        for service in self.of_kind("Service") {
            let pods = workloads.iter().map(|workload| &workload["spec"]["template"]);
            let reached: Vec<_> = pods
                .filter(|pod| selects(&service["spec"]["selector"], &pod["metadata"]["labels"]))
                .collect();
            require(
                !reached.is_empty(),
                format!("the Service {} reaches no pods", service["metadata"]["name"]),
            );
            let containers = reached.iter().flat_map(|pod| items(&pod["spec"]["containers"]));
            let ports: Vec<_> =
                containers.flat_map(|container| items(&container["ports"])).collect();
            for port in items(&service["spec"]["ports"]) {
                let target = port.get("targetPort").unwrap_or(&port["port"]);
                require(
                    ports
                        .iter()
                        .any(|own| own["name"] == *target || own["containerPort"] == *target),
                    format!("no container has the port {target}"),
                );
            }
        }
        for (kind, name) in self.references() {
            let is_issued = kind == "Secret"
                && self
                    .of_kind("Certificate")
                    .iter()
                    .any(|certificate| certificate["spec"]["secretName"] == name);
            require(
                is_issued || self.0.contains_key(&format!("{kind}/{name}")),
                format!("there is no {kind}/{name}"),
            );
        }
        for object in DATA_KINDS.iter().flat_map(|kind| self.of_kind(kind)) {
            let metadata = &object["metadata"];
            require(
                metadata["annotations"]["helm.sh/resource-policy"] == "keep",
                format!("an uninstall deletes {}", metadata["name"]),
            );
        }
        faults
    }

    /// The kind and name of everything that an object of the render names.
    fn references(&self) -> Vec<(String, String)> {
        let mut found = Vec::new();
        let mut add = |kind: &Value, name: &Value| {
            found.extend(
                kind.as_str()
                    .zip(name.as_str())
                    .map(|(kind, name)| (kind.to_owned(), name.to_owned())),
            )
        };
        for object in self.0.values() {
            let pod = &object["spec"]["template"]["spec"];
            add(&"ServiceAccount".into(), &pod["serviceAccountName"]);
            for volume in items(&pod["volumes"]) {
                add(&"Secret".into(), &volume["secret"]["secretName"]);
            }
            for named in items(&object["subjects"])
                .iter()
                .chain([&object["roleRef"], &object["spec"]["issuerRef"]])
            {
                add(&named["kind"], &named["name"]);
            }
            for hook in items(&object["webhooks"]) {
                add(&"Service".into(), &hook["clientConfig"]["service"]["name"]);
            }
            add(
                &"Service".into(),
                &object["spec"]["conversion"]["webhook"]["clientConfig"]["service"]["name"],
            );
            for host in items(&object["spec"]["dnsNames"])
                .iter()
                .filter_map(Value::as_str)
                .filter(|host| host.contains(".svc"))
            {
                add(&"Service".into(), &host.split('.').next().into());
            }
            let injected =
                object["metadata"]["annotations"]["cert-manager.io/inject-ca-from"].as_str();
            add(
                &"Certificate".into(),
                &injected.and_then(|source| source.split('/').nth(1)).into(),
            );
        }
        found
    }
}
