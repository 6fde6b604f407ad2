//! The workloads whose pods an upgrade replaces.

use super::{Findings, Release};
use crate::kube::{self, Object};

/// Names each on the findings about its pods, and about the ConfigMaps and Secrets that they read.
pub fn mark(old: &Release, new: &Release, findings: &mut Findings) {
    for (id, before, after) in old.pairs(new, |id| !id.kind.ends_with("Job")) {
        let [Some(before), Some(template)] = [before, after.filter(|it| rolls_out(it))]
            .map(|side| side.and_then(kube::pod_template))
        else {
            continue;
        };
        let is_change = |path: &crate::yaml::Path| {
            let field = path.keys().next_back().unwrap_or_default();
            !kube::is_empty_either_way(field, before.at(path), template.at(path))
        };
        if !before.differences(template).iter().any(is_change) {
            continue;
        }
        let is_read = |object: &Object| {
            (object.is(kube::CONFIG_MAP) || object.is(kube::SECRET))
                && template.any(&|node| node.text() == object.id.name)
        };
        let read = new.objects.iter().filter(|(_, object)| is_read(object));
        let (read, workload) = (Vec::from_iter(read.map(|(id, _)| id.to_string())), id.to_string());
        for finding in &mut findings.0 {
            let is_in_pods =
                finding.kind == "image-changed" || finding.item.starts_with("spec.template");
            if finding.object == workload && is_in_pods || read.contains(&finding.object) {
                finding.detail.restarts.push(workload.clone());
            }
        }
    }
}

fn rolls_out(workload: &Object) -> bool {
    let spec = &workload.root["spec"];
    spec["updateStrategy"]["type"].text() != "OnDelete" && !spec["paused"].is_true()
}
