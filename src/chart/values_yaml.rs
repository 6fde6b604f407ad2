//! values.yaml, with comments in the form that helm-docs reads.

use std::collections::HashSet;

use super::examples;
use super::value_spec::{Listing, ValueSpec};
use super::values::Member;
use crate::yaml::{Node, Writer};

pub fn text<'a>(members: impl IntoIterator<Item = (&'a str, &'a Member)>) -> String {
    let mut file = File::default();
    for (name, member) in members {
        if !file.yaml.out.is_empty() {
            file.yaml.out.push('\n');
        }
        file.member(name, member, 0);
    }
    if file.yaml.out.is_empty() { "{}\n".to_owned() } else { file.yaml.out }
}

#[derive(Default)]
struct File<'a> {
    yaml: Writer,
    /// The keys that have been explained, each with what was said. Nothing is said twice.
    explained: HashSet<(&'a str, &'a str)>,
    /// The same for examples.
    shown: HashSet<&'static str>,
}

impl<'a> File<'a> {
    fn member(&mut self, name: &'a str, member: &'a Member, indent: usize) {
        let group = match member {
            Member::Value(spec) => return self.value(name, spec, indent),
            Member::Group(group) => group,
        };
        let description = group.description.as_deref().or_else(|| heading(name, indent));
        if let Some(description) = description.filter(|text| self.explained.insert((name, text))) {
            self.yaml.comment(description, indent);
        }
        self.yaml.indent(indent);
        self.yaml.key(name, indent);
        self.yaml.out.push_str(if group.members().next().is_none() { " {}\n" } else { "\n" });
        for (name, member) in group.members() {
            self.member(name, member, indent + 2);
        }
    }

    fn value(&mut self, name: &'a str, spec: &'a ValueSpec, indent: usize) {
        if spec.listing == Listing::CommentedOut {
            self.yaml.comment(&spec.description, indent);
            let entry = Writer::document(&Node::map([(name, spec.default.clone())]));
            for line in entry.lines() {
                self.yaml.indent(indent);
                self.yaml.out.extend([
                    format!("# {line}").trim_end(),
                    "
",
                ]);
            }
            return;
        }
        let listed = spec.unset.as_ref().unwrap_or(&spec.default);
        let is_new = self.explained.insert((name, &spec.description));
        if is_new || !spec.is_standard() || spec.listing == Listing::Explained {
            // helm-docs cannot tell the type of a null.
            let hint =
                if listed.is_null() { format!("({}) ", spec.shape.name()) } else { String::new() };
            self.yaml.comment(&format!("-- {hint}{}", spec.description), indent);
        }
        self.yaml.indent(indent);
        self.yaml.key(name, indent);
        self.yaml.value(listed, indent);
        let mut shown = Writer::default();
        if spec.unset.is_some()
            && (spec.default.has_children()
                || spec.default.scalar_text().is_some_and(|text| !text.is_empty()))
        {
            shown.out.push_str("The chart has:");
            shown.value(&spec.default, 0);
        }
        let mut lines: Vec<&str> =
            shown.out.lines().chain(spec.illustration.iter().map(String::as_str)).collect();
        if let Some(example) = examples::of(spec).filter(|example| self.shown.insert(example)) {
            if !lines.is_empty() {
                lines.push("For example, you could set:");
            }
            lines.extend(example.lines());
        }
        // yamllint wants a comment to start where its key does.
        for line in lines {
            self.yaml.indent(indent);
            self.yaml.out.extend(["#   ", line, "\n"]);
        }
    }
}

/// The heading of a group that every chart spells the same.
fn heading(name: &str, indent: usize) -> Option<&'static str> {
    Some(match (name, indent) {
        ("global", 0) => {
            "Settings for the whole release, shared with a parent chart and its other charts."
        }
        ("components", 0) => "The parts of the chart.",
        ("crds", 0) => "The custom resource definitions.",
        ("rbac", 0) => "The permissions of the application.",
        ("serviceAccounts", 0) => "The identities that the pods run as.",
        ("configMaps", 0) => "The configuration. Pods restart when a value changes what they read.",
        ("images", 0) => "Images that the application starts by itself.",
        ("services", 0) => "How the application is reached.",
        ("admissionWebhooks", 0) => "How the API server calls the application.",
        ("certificates", 0) => "The TLS certificates.",
        ("monitoring", 0) => "Objects for the Prometheus Operator.",
        ("networkPolicies", 0) => "Limits on the pods' traffic.",
        ("openshift", 0) => "Settings for OpenShift.",
        ("serviceMonitor", 2) => "Scraping through Services.",
        ("podMonitor", 2) => "Scraping of pods.",
        ("prometheusRule", 2) => "Alerts and recording rules.",
        ("ports", 2) => "The ports. Probes, Services and network policies follow them.",
        ("containers", 2) => "Its other containers, init containers too.",
        _ => return None,
    })
}
