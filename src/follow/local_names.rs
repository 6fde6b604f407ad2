//! The names that mean nothing outside their object, which a chart is free to choose.

use crate::kube::{self, Image};
use crate::yaml::{Node, Path};

/// Gives the containers and volumes of a pod the names that the chart has for them.
pub fn take_from_pod(pod: &mut Node, chart: &Node) {
    let mut volumes: Vec<(Node, Node)> = Vec::new();
    for list in kube::CONTAINER_LISTS {
        let (ours, theirs) = (pod[list].items().to_vec(), chart[list].items());
        let lacks = |all: &[Node], one: &Node| all.iter().all(|other| other["name"] != one["name"]);
        let mut spare: Vec<&Node> = theirs.iter().filter(|twin| lacks(&ours, twin)).collect();
        for (at, container) in ours.iter().enumerate() {
            let program = |container: &Node| {
                Image::split(container["image"].text())
                    .repository
                    .rsplit('/')
                    .next()
                    .map(str::to_owned)
            };
            let is_renamed = |twin: &&Node| {
                program(twin) == program(container)
                    || twin["command"].has_children()
                        && twin["command"].items().first() == container["command"].items().first()
                    || ours.len() == 1 && theirs.len() == 1
            };
            let namesake = theirs.iter().find(|twin| twin["name"] == container["name"]);
            let Some(twin) =
                namesake.or_else(|| Some(spare.remove(spare.iter().position(is_renamed)?)))
            else {
                continue;
            };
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
    let ours = wanted["webhooks"].items().to_vec();
    let is_spare = |twin: &&Node| ours.iter().all(|webhook| webhook["name"] != twin["name"]);
    let mut spare: Vec<&Node> = chart["webhooks"].items().iter().filter(is_spare).collect();
    for (at, webhook) in ours.iter().enumerate() {
        let has_namesake =
            chart["webhooks"].items().iter().any(|twin| twin["name"] == webhook["name"]);
        let is_moved = |twin: &&Node| {
            ours.iter().all(|other| path(other) != path(twin)) && twin["rules"] == webhook["rules"]
        };
        let twin = spare
            .iter()
            .position(|twin| path(twin) == path(webhook))
            .or(spare.iter().position(is_moved));
        if let Some(twin) = twin.filter(|_| !has_namesake) {
            wanted.put(
                &Path::of("webhooks").index(at).key("name"),
                spare.remove(twin)["name"].clone(),
            );
        }
    }
}
