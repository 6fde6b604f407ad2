//! `kubectl apply` takes a variable or a port that is listed twice, and a server-side apply refuses it.

use super::has_cluster;
use crate::chart::plan::{Plan, Yields};
use crate::chart::rules::Context;
use crate::chart::rules::ports::protocol;
use crate::support::diagnostic::{Lint, Severity, Warning};
use crate::yaml::Node;

/// On a cluster, leaves out each item that makes no difference. Only the maintainer can settle the others.
pub fn leave_out(context: &Context, plan: &mut Plan) {
    for workload in &context.workloads {
        for container in &workload.containers {
            let found = [
                ("env", variables(container.node["env"].items())),
                ("ports", ports(context, container.node["ports"].items())),
            ];
            for (list, repeats) in found {
                for (position, problem) in repeats {
                    let path = container.path.key(list).index(position);
                    let Some(problem) = problem else {
                        plan.only_when(workload.index.at(path), has_cluster().negated())
                            .yielding(Yields::ToOuterValue);
                        continue;
                    };
                    let message =
                        format!("Helm 4 cannot install {}, which {problem}", workload.object.id);
                    let warning =
                        Warning::new(Lint::InvalidObject, message).severity(Severity::StopsRelease);
                    plan.warnings
                        .push(warning.at(workload.object.place_of(&path)).help("list it once"));
                }
            }
        }
    }
}

/// The position of an item that is one too many, and why it cannot be left out, if it cannot.
type Repeat = (usize, Option<String>);

/// The last variable of a name counts, unless one up to there has used the earlier.
fn variables(items: &[Node]) -> Vec<Repeat> {
    let mut last = std::collections::HashMap::new();
    let repeat = |(position, item): (usize, &Node)| {
        let name = item["name"].text().to_owned();
        let earlier = last.insert(name.clone(), position)?;
        let is_used = items[earlier + 1..=position]
            .iter()
            .any(|item| item["value"].text().contains(&format!("$({name})")));
        Some((earlier, is_used.then(|| format!("sets {name} twice and uses both"))))
    };
    items.iter().enumerate().filter_map(repeat).collect()
}

/// Of two items for one port, one can go if nothing calls it by its name.
fn ports(context: &Context, items: &[Node]) -> Vec<Repeat> {
    let is_called = |item: &Node, twin: &Node| {
        let calls =
            |node: &Node| ["port", "targetPort"].iter().any(|field| node[*field] == item["name"]);
        !item["hostPort"].is_null() && item["hostPort"] != twin["hostPort"]
            || !item["name"].is_null()
                && item["name"] != twin["name"]
                && context.manifests.objects.iter().any(|object| object.root.any(&calls))
    };
    let (mut staying, mut repeats) = (std::collections::HashMap::new(), Vec::new());
    for (position, item) in items.iter().enumerate() {
        let number = item["containerPort"].scalar_text().unwrap_or_default();
        let earlier = staying.entry((number.clone(), protocol(item))).or_insert(position);
        match (is_called(item, &items[*earlier]), is_called(&items[*earlier], item)) {
            _ if *earlier == position => {}
            (false, _) => repeats.push((position, None)),
            (true, false) => repeats.push((std::mem::replace(earlier, position), None)),
            (true, true) => {
                repeats.push((position, Some(format!("calls the port {number} by two names"))))
            }
        }
    }
    repeats
}
