//! What a mention that is not sure nearly always means. Each test here spares maintainers a decision.

use super::text::{
    Around, QUOTES, hints_at_a_namespace, is_named_for_a_name, is_named_for_a_namespace,
};
use super::{Contents, Verdict};
use crate::kube::{self, Object};
use crate::project::words::{self, is_name_char, is_word_char, leading, trailing};
use crate::yaml::Path;

/// Fields that only people read. `_example` is how Knative and Tekton document a ConfigMap.
const PROSE: [&str; 9] = [
    "_example",
    "description",
    "displayName",
    "doc",
    "message",
    "organizationalUnits",
    "organizations",
    "summary",
    "title",
];
/// The fields that hold CEL.
const EXPRESSIONS: [&str; 3] = ["expression", "rule", "valueExpression"];

pub fn verdict(contents: &Contents, object: &Object, path: &Path, around: &Around) -> Verdict {
    let holder = words::holder(object, path);
    let is_webhook_name = path.keys().eq(["webhooks", "name"]);
    if PROSE.contains(&holder) || is_webhook_name || is_in_comment(around) || is_in_domain(around) {
        Verdict::Stays
    } else if holder == "namespaces" && is_affinity_to_itself(object, path) {
        Verdict::Follows
    } else if contents.is_shared {
        Verdict::Doubtful
    } else if is_compared_with_a_namespace(holder, around)
        || is_setting(around)
        || is_in_api_path(contents, around)
        || is_own_host(object, holder, around)
    {
        Verdict::Follows
    } else if is_a_name(contents, holder, around) {
        Verdict::Stays
    } else {
        Verdict::Doubtful
    }
}

/// A workload's pods keep apart from each other, or together, wherever they are installed.
fn is_affinity_to_itself(object: &Object, path: &Path) -> bool {
    let pod = kube::pod_template(object);
    let selected =
        words::owner(object, path).map(|term| term["labelSelector"]["matchLabels"].entries());
    pod.zip(selected).is_some_and(|(pod, labels)| {
        !labels.is_empty()
            && labels.iter().all(|(key, value)| pod["metadata"]["labels"][key.as_str()] == *value)
    })
}

/// In a file or a script, the line is a comment.
fn is_in_comment(around: &Around) -> bool {
    let line = around.before.rsplit('\n').next().unwrap_or_default().trim_start();
    let is_a_file = around.before.contains('\n') || around.after.contains('\n');
    is_a_file && (line.starts_with('#') || line.starts_with("//"))
}

/// `SERVICE.NS.example.com` is no name within a cluster.
fn is_in_domain(around: &Around) -> bool {
    let rest = leading(around.after, is_name_char).trim_end_matches('.');
    let labels: Vec<&str> = rest.split('.').skip(1).collect();
    labels.len() > 1 && !["cluster", "pod", "svc"].contains(&labels[0])
}

/// `request.namespace != 'NS'`, `'NS' == object.metadata.namespace`, or `request.namespace in ['a', 'NS']`.
pub fn is_compared_with_a_namespace(holder: &str, around: &Around) -> bool {
    let is_quote = |c: char| QUOTES.contains(&c);
    let is_literal = around.before.ends_with(is_quote) && around.after.starts_with(is_quote);
    if !is_literal || !EXPRESSIONS.contains(&holder) {
        return false;
    }
    let is_in_list = |c: char| is_word_char(c) || is_quote(c) || c == ',' || c.is_whitespace();
    let before = around.before.trim_end_matches(is_quote).trim_end();
    let after = around.after.trim_start_matches(is_quote).trim_start();
    let list = before
        .trim_end_matches(is_in_list)
        .strip_suffix('[')
        .and_then(|start| start.trim_end().strip_suffix(" in"));
    let left = ["==", "!="].iter().find_map(|operator| before.strip_suffix(operator)).or(list);
    let right = ["==", "!="].iter().find_map(|operator| after.strip_prefix(operator));
    let operands = [
        left.map(|left| trailing(left.trim_end(), is_name_char)),
        right.map(|right| leading(right.trim_start(), is_name_char)),
    ];
    operands.into_iter().flatten().any(|operand| {
        is_named_for_a_namespace(operand) || operand == "namespaceObject.metadata.name"
    })
}

/// `namespace: NS` or `"rootNamespace": "NS"` as a line of a file. A flag of such a name follows too.
fn is_setting(around: &Around) -> bool {
    let lead = around.lead();
    let rest = around.after.lines().next().unwrap_or_default();
    let is_last = rest.trim_start_matches(|c| QUOTES.contains(&c) || " ,".contains(c)).is_empty();
    lead.operator.trim() == ":" && is_named_for_a_namespace(lead.name) && is_last
}

/// `namespaces/NS/deployments/NAME`, of an object in the manifests.
fn is_in_api_path(contents: &Contents, around: &Around) -> bool {
    let name = around.after.split('/').nth(2).map_or("", |rest| leading(rest, is_name_char));
    around.before.ends_with("namespaces/") && contents.names.contains(name)
}

/// A Certificate names the Services of its own namespace, and Istio writes all hosts of a namespace as `NS/*`.
fn is_own_host(object: &Object, holder: &str, around: &Around) -> bool {
    match holder {
        "dnsNames" => {
            object.is(kube::CERTIFICATE)
                && object.id.namespace.is_none()
                && around.before.ends_with('.')
        }
        "hosts" => around.before.is_empty() && around.after == "/*",
        _ => false,
    }
}

/// The application is often named like its namespace, and a setting for a name or a label takes that name.
fn is_a_name(contents: &Contents, holder: &str, around: &Around) -> bool {
    let lead = around.lead();
    let setting = if around.is_whole() { holder } else { lead.name };
    let is_alone = !around.before.ends_with(['.', '/']) && !around.after.starts_with(['.', '/']);
    let is_for_names = is_named_for_a_name(setting)
        && !setting.ends_with("metadata.name")
        && !lead.operator.trim().is_empty();
    let is_label =
        words::words(setting).iter().any(|word| ["app", "job", "label"].contains(&word.as_str()));
    // `kind: Namespace` may be a line or two above a `name`.
    let is_near_a_hint = words::last_bytes(around.before, 40).lines().any(hints_at_a_namespace);
    is_alone
        && !hints_at_a_namespace(holder)
        && !is_near_a_hint
        && (is_for_names
            || is_label
            || contents.all_names.contains(contents.namespace) && setting.is_empty())
}
