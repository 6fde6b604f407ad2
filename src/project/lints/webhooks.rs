//! Admission webhooks that will get in the way of their own chart.

use std::collections::HashSet;

use super::{Hit, Subject};
use crate::kube::{self, Object};
use crate::project::webhooks;
use crate::yaml::{Node, Path};

fn hooks<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a Object, Path, &'a Node)> {
    let configurations =
        subject.manifests.objects.iter().filter(|object| webhooks::is_configuration(object));
    configurations.flat_map(|object| {
        object.root.select("webhooks.*").into_iter().map(move |(path, hook)| (object, path, hook))
    })
}

pub fn without_crd<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let manifests = subject.manifests;
    let ids = manifests.objects.iter().map(|object| &object.id).chain(&manifests.left_out);
    let definitions = ids.filter(|id| id.is(kube::CRD) || id.is(kube::API_SERVICE));
    let defined: HashSet<&str> =
        definitions.filter_map(|id| Some(id.name.split_once('.')?.1)).collect();
    let mut hits = Vec::new();
    for (object, path, hook) in hooks(subject) {
        let groups = hook.select("rules.*.apiGroups.*").into_iter().map(|(_, group)| group.text());
        let lacking = groups.filter(|group| !kube::is_built_in(group) && !defined.contains(group));
        hits.extend(lacking.map(|group| Hit {
            object,
            path: path.clone(),
            label: group.to_owned(),
        }));
    }
    hits
}

/// The webhook's own pods would wait for it for ever. The chart gets its own release past a webhook on Secrets, and no other.
pub fn blocking<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let objects = &subject.manifests.objects;
    let mut hits = Vec::new();
    for configuration in objects.iter().filter(|object| webhooks::is_configuration(object)) {
        let gates = webhooks::gates(subject.manifests, configuration).into_iter();
        for gate in gates.filter(|gate| !gate.hook["matchConditions"].has_children()) {
            let serves =
                Node::map([("matchLabels", gate.service.root["spec"]["selector"].clone())]);
            let is_blocked = |object: &&Object| {
                kube::workload_kind(&object.id).is_some_and(|kind| {
                    let labels =
                        object.root.at(&Path::of(kind.pod_template).join("metadata.labels"));
                    kube::selects(&serves, labels) && gate.refuses_pods_of(object, labels)
                })
            };
            let own_pods = objects.iter().filter(is_blocked);
            hits.extend(
                own_pods.map(|object| {
                    Hit::at(object, Path::of("metadata.name")).because("its own pods")
                }),
            );
            if gate.refuses_helm() {
                hits.push(
                    Hit::at(configuration, gate.path).because("the Secrets of other Helm releases"),
                );
            }
        }
    }
    hits
}
