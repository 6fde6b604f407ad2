//! The names that mean nothing outside their object, which a chart is free to choose.

use crate::kube::{self, Image};
use crate::support::pairing::Pairing;
use crate::yaml::{Node, Path};

/// Gives the containers and volumes of a pod the names that the chart has for them.
pub fn take_from_pod(pod: &mut Node, chart: &Node) {
    let mut volumes: Vec<(Node, Node)> = Vec::new();
    let lacks = |all: &[Node], one: &Node| !all.iter().any(|other| are_namesakes(one, other));
    let program = |container: &Node| {
        Image::split(container["image"].text()).repository.rsplit('/').next().map(str::to_owned)
    };
    for list in kube::CONTAINER_LISTS {
        let (ours, theirs) = (pod[list].items().to_vec(), chart[list].items());
        let is_renamed = |container: &Node, twin: &Node| {
            program(twin) == program(container)
                || twin["command"].has_children()
                    && twin["command"].items().first() == container["command"].items().first()
                || ours.len() == 1 && theirs.len() == 1
        };
        for (at, to) in Pairing::new(&ours, theirs).by(are_namesakes).by(is_renamed).positions() {
            let (container, twin) = (&ours[at], &theirs[to]);
            pod.put(&Path::of(list).index(at).key("name"), twin["name"].clone());
            for mount in container["volumeMounts"].items() {
                let same_path = twin["volumeMounts"]
                    .items()
                    .iter()
                    .find(|other| other["mountPath"] == mount["mountPath"]);
                let renamed = same_path.filter(|other| {
                    lacks(pod["volumes"].items(), other) && lacks(chart["volumes"].items(), mount)
                });
                volumes.extend(renamed.map(|other| (mount["name"].clone(), other["name"].clone())));
            }
        }
    }
    let uses = [
        "volumes.*.name",
        "containers.*.volumeMounts.*.name",
        "initContainers.*.volumeMounts.*.name",
    ];
    let renamed = |(path, name): (Path, &Node)| {
        Some((path, volumes.iter().find(|(old, _)| old == name)?.1.clone()))
    };
    for (path, name) in
        Vec::from_iter(uses.iter().flat_map(|pattern| pod.select(pattern)).filter_map(renamed))
    {
        pod.put(&path, name);
    }
}

/// Gives each webhook the name that the chart has for the same path, or else for the same rules.
pub fn take_from_webhooks(wanted: &mut Node, chart: &Node) {
    let path =
        |webhook: &Node| webhook["clientConfig"]["service"]["path"].as_str().map(str::to_owned);
    let (ours, theirs) = (wanted["webhooks"].items().to_vec(), chart["webhooks"].items());
    let pairing = Pairing::new(&ours, theirs)
        .by(are_namesakes)
        .by(|webhook, twin| path(twin) == path(webhook))
        .by(|webhook, twin| {
            ours.iter().all(|other| path(other) != path(twin)) && twin["rules"] == webhook["rules"]
        });
    for (at, to) in pairing.positions().filter(|&(at, to)| !are_namesakes(&ours[at], &theirs[to])) {
        wanted.put(&Path::of("webhooks").index(at).key("name"), theirs[to]["name"].clone());
    }
}

fn are_namesakes(one: &Node, other: &Node) -> bool {
    one["name"] == other["name"]
}
