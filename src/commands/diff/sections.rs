//! The findings in the order in which a reviewer needs them.

use serde_json::Value;

use crate::check::compat::{CONCERNS, Change, Class, Finding};

pub const SECURITY: &str = "Security";
pub const BREAKING: &str = "Breaking";
pub const NOTICED: &str = "What installers notice";
const TITLES: [&str; 6] = [SECURITY, BREAKING, NOTICED, "Features", "Fixes", "Waived"];

/// The kinds that installers notice even if no pod restarts, by how their names start.
const NOTICED_KINDS: [&str; 5] =
    ["value-", "image-", "object-added", "object-removed", "object-renamed"];
/// The kinds that say nothing beyond their changes.
const ONLY_CHANGES: [&str; 4] =
    ["value-default-changed", "object-changed", "immutable-field", "image-changed"];
/// The way to a pod's fields is the same in each workload, so it is left out.
const POD_SPECS: [&str; 2] = ["spec.template.spec.", "spec.jobTemplate.spec.template.spec."];

/// Where waived findings are listed. A waiver changes the version, and not what happens to an installer.
#[derive(Clone, Copy, PartialEq)]
pub enum Waived {
    Apart,
    InPlace,
}

pub struct Section<'a> {
    pub title: &'static str,
    /// Those with the same [`Entry::heading`] are next to each other.
    pub entries: Vec<Entry<'a>>,
}

/// A finding, or one of the changes that it stands for. Those may belong to different sections.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub finding: &'a Finding,
    pub change: Option<&'a Change>,
}

/// The sections that have entries.
pub fn sections(findings: &[Finding], waived: Waived) -> Vec<Section<'_>> {
    let mut all = entries(findings);
    all.sort_by_key(|entry| {
        let concern = CONCERNS.iter().position(|concern| Some(*concern) == entry.security());
        (concern, !entry.is_breaking_alarm(), entry.heading())
    });
    let section = |title| {
        let entries = all.iter().copied().filter(|entry| entry.title(waived) == title);
        Section { title, entries: entries.collect() }
    };
    TITLES.into_iter().map(section).filter(|section| !section.entries.is_empty()).collect()
}

pub fn entries(findings: &[Finding]) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    // A removed group of values stands for its keys.
    for finding in findings.iter().filter(|finding| finding.group.is_none()) {
        let changes = &finding.detail.changes;
        let is_said = match changes.is_empty() {
            false => ONLY_CHANGES.contains(&finding.kind),
            // The item has only moved in its list, and other findings have the changes to that list.
            true => {
                finding.kind == "object-changed"
                    && finding.item.split('.').any(|part| part.parse::<usize>().is_ok())
                    && findings
                        .iter()
                        .any(|it| it.object == finding.object && !it.detail.changes.is_empty())
            }
        };
        entries.extend((!is_said).then_some(Entry { finding, change: None }));
        entries.extend(changes.iter().map(|change| Entry { finding, change: Some(change) }));
    }
    entries
}

/// The workloads that get new pods.
pub fn restarts(findings: &[Finding]) -> Vec<String> {
    let mut all = Vec::new();
    for Finding { detail, with, .. } in findings {
        all.extend(detail.restarts.iter().map(|workload| (workload, with.as_deref())));
    }
    all.sort();
    all.dedup_by_key(|(workload, _)| *workload);
    all.into_iter().map(|(workload, with)| with_setting(workload, with)).collect()
}

fn with_setting(object: &str, setting: Option<&str>) -> String {
    setting.map_or(object.to_owned(), |setting| format!("{object} with {setting}"))
}

impl<'a> Entry<'a> {
    pub fn security(&self) -> Option<&'static str> {
        let detail = &self.finding.detail;
        match self.change {
            Some(change) => change.security,
            None => detail.security.filter(|_| detail.changes.is_empty()),
        }
    }

    /// Whether it is listed under security, and would otherwise be among the breaks.
    pub fn is_breaking_alarm(&self) -> bool {
        self.security().is_some() && self.finding.class == Class::Breaking
    }

    fn title(&self, waived: Waived) -> &'static str {
        let Finding { class, kind, detail, item, .. } = self.finding;
        let is_noticed = NOTICED_KINDS.iter().any(|start| kind.starts_with(start))
            || !detail.restarts.is_empty()
            || item == "spec.replicas";
        match class {
            _ if self.security().is_some() => SECURITY,
            _ if self.finding.waived.is_some() && waived == Waived::Apart => "Waived",
            Class::Breaking => BREAKING,
            _ if is_noticed => NOTICED,
            Class::Feature => "Features",
            Class::Fix => "Fixes",
        }
    }

    /// The finding's kind, or why it matters to security.
    pub fn heading(&self) -> String {
        let kind = self.finding.kind;
        match self.security() {
            Some(concern) if self.is_breaking_alarm() => format!("{concern} (BREAKING: {kind})"),
            Some(concern) if self.change.is_none() => format!("{concern} ({kind})"),
            Some(concern) => concern.to_owned(),
            None => kind.to_owned(),
        }
    }

    /// The object, and the setting that it takes.
    pub fn object(&self) -> String {
        let Finding { object, with, kind, item, .. } = self.finding;
        let object = match (self.change, *kind) {
            (Some(_), "workload-replaced") => item.trim_start_matches("by "),
            _ => object,
        };
        with_setting(object, self.change.and_then(|it| it.with.as_deref()).or(with.as_deref()))
    }

    /// The field, with list items by their keys, or else the finding's item.
    pub fn item(&self) -> String {
        let Finding { item, kind, .. } = self.finding;
        let Some(Change { field, .. }) = self.change else { return item.clone() };
        match field.strip_prefix(item.as_str()).filter(|_| *kind == "immutable-field") {
            // A waiver has to name the item, so its end is marked.
            Some("") => item.clone(),
            Some(rest) => format!("{item}: {}", rest.trim_start_matches('.')),
            None => POD_SPECS.iter().find_map(|it| field.strip_prefix(it)).unwrap_or(field).into(),
        }
    }

    /// The old and the new value, unless there are none or the item spells them out.
    pub fn values(&self) -> Option<[Option<&'a Value>; 2]> {
        if let Some(Change { old, new, .. }) = self.change {
            return Some([old.as_ref(), new.as_ref()]);
        }
        let Finding { detail, item, kind, .. } = self.finding;
        let values = [detail.old.as_ref(), detail.new.as_ref()];
        let is_spelt = match values {
            [None, None] => true,
            [Some(Value::String(old)), Some(Value::String(new))]
                if item.ends_with(&format!("{old} to {new}")) =>
            {
                true
            }
            _ => *kind == "image-changed" || item.contains(": now "),
        };
        (!is_spelt).then_some(values)
    }
}
