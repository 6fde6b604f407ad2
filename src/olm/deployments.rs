//! The Deployments, as the install strategy.

use serde_json::json;

use super::concerns::{MADE_BY_OLM, MOVED};
use super::draft::Draft;
use crate::kube::Object;
use crate::support::diagnostic::{Error, Result};
use crate::yaml::{Data, Node, Path};

pub const LIST: &str = "spec.install.spec.deployments";

pub fn take(draft: &mut Draft) -> Result<()> {
    let mut entries: Vec<Node> = Vec::new();
    let mut taken: Vec<Object> = Vec::new();
    for workload in draft.deployments() {
        let Some(mut object) = draft.objects.remove(&workload.index) else { continue };
        if let Some(twin) = taken.last().filter(|twin| twin.id.name == object.id.name) {
            return Err(super::loose::collision(twin, &object));
        } else if object.id.namespace.is_some() {
            draft.concerns.of_object(&MOVED, &object);
        }
        draft.concerns.of_absorbed(&object, &["spec", "metadata.labels"]);
        watch_target_namespaces(draft, &mut object);
        quote_fractions(&mut object.root);
        let mut entry = Node::map([
            ("name", object.id.name.as_str().into()),
            ("spec", object.root["spec"].clone()),
        ]);
        if object.labels().has_children() {
            entry.set("label", object.labels().clone());
        }
        entries.push(entry);
        taken.push(object);
    }
    if entries.is_empty() {
        return Err(Error::input("a bundle needs a Deployment, and the manifests have none")
            .at(draft.settings.place.clone())
            .help("add the operator's; OLM runs no other kind of workload"));
    }
    super::loose::warn_of_fixed_namespace(draft, taken)?;
    draft.csv.put(&Path::of("spec.install.strategy"), "deployment".into());
    draft.replace_list(LIST, "name", entries);
    Ok(())
}

/// OLM tells an operator which namespaces it is installed for in an annotation of its pod.
fn watch_target_namespaces(draft: &mut Draft, deployment: &mut Object) {
    const NAME: &str = "WATCH_NAMESPACE";
    let field = json!({"fieldRef": {"fieldPath": "metadata.annotations['olm.targetNamespaces']"}});
    let wanted = Node::from(&json!({"name": NAME, "valueFrom": field}));
    let mut variables = deployment.root.select("spec.template.spec.containers.*.env.*");
    variables.retain(|(_, variable)| variable["name"].text() == NAME && **variable != wanted);
    for path in variables.into_iter().map(|(path, _)| path).collect::<Vec<_>>() {
        draft.concerns.of_field(&MADE_BY_OLM, deployment, &path, NAME);
        deployment.root.put(&path, wanted.clone());
    }
}

/// A Deployment takes `cpu: 0.5`, but the schema of a ClusterServiceVersion takes only integers and strings.
/// Amounts are the only fractions that a Deployment has.
fn quote_fractions(deployment: &mut Node) {
    let mut fractions = Vec::new();
    deployment.walk(&mut |path, node| {
        if let Data::Float(amount) = node.data {
            fractions.push((path.clone(), amount.to_string()));
        }
        true
    });
    for (path, text) in fractions {
        deployment.put(&path, text.as_str().into());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fraction_of_a_resource_becomes_text() {
        let with = |cpu: serde_json::Value| {
            let container = json!({"resources": {"limits": {"cpu": cpu, "pods": 2}}});
            Node::from(&json!({"spec": {"template": {"spec": {"containers": [container]}}}}))
        };
        let mut deployment = with(json!(0.5));
        quote_fractions(&mut deployment);
        assert_eq!(deployment, with(json!("0.5")));
    }
}
