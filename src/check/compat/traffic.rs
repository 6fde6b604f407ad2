//! Whether a NetworkPolicy lets more traffic through than the release before.

use super::changes::gains;
use super::{Release, service_reach};
use crate::kube::{self, Object};
use crate::yaml::Node;

/// Takes the two specs of one policy.
pub fn is_wider([old, new]: [&Node; 2]) -> bool {
    let [old_pods, new_pods] = [old, new].map(|spec| &spec["podSelector"]);
    ["ingress", "egress"].into_iter().filter(|direction| restricts(old, direction)).any(
        |direction| {
            !restricts(new, direction)
                || selects_more(new_pods, old_pods)
                || selects_more(old_pods, new_pods) && new[direction].has_children()
                || allows_more(&[old], new, direction)
        },
    )
}

/// Policies add up. So a new one opens the pods that older ones have isolated, and restricts any others.
pub fn opens_isolated_pods(before: &Release, policy: &Object, direction: &str) -> bool {
    let beside = before.objects.values().filter(|it| it.id.namespace == policy.id.namespace);
    let new = &policy.root["spec"];
    let shares_pods = |old: &Node| {
        let [one, other] = [old, new].map(|spec| &spec["podSelector"]);
        let is_in_both = |pod: &Node| {
            [one, other].iter().all(|it| kube::selects(it, &pod["metadata"]["labels"]))
        };
        !selects_more(one, other)
            || !selects_more(other, one)
            || beside.clone().filter_map(kube::pod_template).any(is_in_both)
    };
    let older = beside.clone().filter(|it| it.is(kube::NETWORK_POLICY)).map(|it| &it.root["spec"]);
    let isolating =
        Vec::from_iter(older.filter(|old| restricts(old, direction) && shares_pods(old)));
    !isolating.is_empty() && restricts(new, direction) && allows_more(&isolating, new, direction)
}

fn allows_more(older: &[&Node], new: &Node, direction: &str) -> bool {
    let peers = if direction == "ingress" { "from" } else { "to" };
    let is_allowed = |peer: Option<&Node>, port: Option<&Node>| {
        older.iter().flat_map(|old| old[direction].items()).any(|rule| {
            covers(&rule[peers], peer, covers_peer) && covers(&rule["ports"], port, covers_port)
        })
    };
    new[direction].items().iter().any(|rule| {
        each(&rule[peers]).any(|peer| each(&rule["ports"]).any(|port| !is_allowed(peer, port)))
    })
}

/// Without `policyTypes`, a policy restricts ingress, and egress if it has rules for that.
fn restricts(spec: &Node, direction: &str) -> bool {
    match spec["policyTypes"].items() {
        [] => direction == "ingress" && !spec.is_null() || spec[direction].has_children(),
        types => types.iter().any(|it| it.text().eq_ignore_ascii_case(direction)),
    }
}

/// An empty list of peers or ports stands for all, which is `None` here.
fn each(list: &Node) -> impl Iterator<Item = Option<&Node>> {
    list.items().iter().map(Some).chain((!list.has_children()).then_some(None))
}

fn covers(list: &Node, item: Option<&Node>, test: fn(&Node, &Node) -> bool) -> bool {
    each(list).any(|old| old.is_none_or(|old| item.is_some_and(|new| test(old, new))))
}

fn covers_peer(old: &Node, new: &Node) -> bool {
    let [was, is] = [old, new].map(|peer| &peer["ipBlock"]);
    if was.is_map() || is.is_map() {
        return service_reach::covers(was["cidr"].text(), is["cidr"].text())
            && !gains(&is["except"], &was["except"]);
    }
    // Without a selector of namespaces, a peer is in the policy's own.
    let [had, has] = [old, new].map(|peer| &peer["namespaceSelector"]);
    !selects_more(&old["podSelector"], &new["podSelector"])
        && (had.is_map() || !has.is_map())
        && !selects_more(had, has)
}

fn covers_port(old: &Node, new: &Node) -> bool {
    let [was, is] = [old, new].map(|port| port["protocol"].as_str().unwrap_or("TCP"));
    was == is
        && (old["port"].is_null() || ["port", "endPort"].iter().all(|key| old[*key] == new[*key]))
}

/// Whether a label selector has lost one of its demands, or eased it.
pub fn selects_more(old: &Node, new: &Node) -> bool {
    let is_kept = |before: &Node| {
        new["matchExpressions"].items().iter().any(|after| {
            let is_eased = match before["operator"].text() {
                "In" => gains(&before["values"], &after["values"]),
                _ => gains(&after["values"], &before["values"]),
            };
            before["key"] == after["key"] && before["operator"] == after["operator"] && !is_eased
        })
    };
    old["matchLabels"]
        .entries()
        .iter()
        .any(|(key, value)| new["matchLabels"][key.as_str()] != *value)
        || !old["matchExpressions"].items().iter().all(is_kept)
}
