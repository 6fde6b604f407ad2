//! Writes the part of release.toml that keeps the old values, and the overlay's values.yaml.

use super::document::{Document, Owner, Table, quoted, to_toml};
use super::proposal::Proposal;
use super::renames::Renames;
use super::standard::Standard;
use super::units::{Unit, Way};
use super::{exposes, switches};
use crate::check::effects::NAMESPACE;
use crate::check::verify;
use crate::helm::{Key, files};
use crate::kube;
use crate::yaml::{Node, Writer};

const CREATES_NAMESPACE: &str = "createNamespace";

/// Where a key that no rename or expose gives is declared.
#[derive(PartialEq)]
enum Declaration {
    Option,
    Toggle,
    /// `[chart.values]` has it, for a `when` or for a dependency.
    Values,
    Overlay,
    Nowhere,
}

impl Proposal<'_> {
    /// There are none before the first build.
    fn said_units(&self) -> &[Unit<'_>] {
        if self.standard.is_some() { &self.units } else { &[] }
    }

    fn standard_values(&self) -> &[Standard] {
        self.standard.as_deref().unwrap_or_default()
    }

    fn renames(&self) -> Renames {
        Renames::of(self.said_units(), self.standard_values(), &self.refused)
    }

    fn switch_rules(&self, unit: &Unit) -> Vec<(Vec<String>, Table)> {
        let is_named = |object: &str| {
            self.units.iter().any(|own| {
                own.sites.iter().any(|site| site.object == object && site.is_at("metadata.name"))
            })
        };
        match unit.way() {
            Way::Standard(_) => Vec::new(),
            _ => switches::rules(unit, &self.homes, &is_named),
        }
    }

    fn declaration(&self, unit: &Unit) -> Declaration {
        let rules = self.switch_rules(unit);
        let is_shared =
            ["global", "tags"].contains(&unit.key.first()) && !self.old.dependencies.is_empty();
        let is_in_overlay = self.overlay.mentions(&format!(".{}", unit.key.last()));
        let is_condition = self
            .old
            .dependencies
            .iter()
            .any(|own| own.condition.as_deref() == Some(&unit.key.to_string()));
        if self.homes.options.iter().any(|option| option.key == unit.key) {
            Declaration::Option
        } else if rules.iter().any(|rule| is_plain_toggle(unit, rule)) {
            Declaration::Toggle
        } else if is_shared || is_condition || !rules.is_empty() && !is_in_overlay {
            Declaration::Values
        } else if is_in_overlay {
            Declaration::Overlay
        } else {
            Declaration::Nowhere
        }
    }

    fn is_declared_in(&self, unit: &Unit, declaration: Declaration) -> bool {
        *unit.way() == Way::Declared && self.declaration(unit) == declaration
    }
}

fn is_plain_toggle(unit: &Unit, (when, table): &(Vec<String>, Table)) -> bool {
    table.is("toggle")
        && *when == [unit.key.to_string()]
        && !unit.default.is_null()
        && unit.default.as_str().is_none()
}

pub fn lists(proposal: &Proposal, out: &mut Document) {
    let (units, standard) = (proposal.said_units(), proposal.standard_values());
    let replaced: Vec<String> = proposal
        .homes
        .replaced
        .iter()
        .filter_map(|name| Some(proposal.homes.layer.member(name)?.target()))
        .collect();
    let mut drops = proposal.renames().in_the_way(units, standard);
    drops.extend(
        standard.iter().filter(|own| own.is_only_for(&replaced)).map(|own| own.spec.key.clone()),
    );
    out.list(
        "Standard values whose keys or fields the old values have taken.",
        "drop",
        drops.iter().map(|key| (key.to_string(), None)).collect(),
    );

    let keys = |test: &dyn Fn(&Unit) -> bool| {
        units.iter().filter(|unit| test(unit)).map(|unit| (unit.key.to_string(), None)).collect()
    };
    let is_unused = |unit: &Unit| {
        *unit.way() == Way::Unused || proposal.is_declared_in(unit, Declaration::Nowhere)
    };
    out.list(
        "These did nothing. They stay accepted, so that older values files work.",
        "unused",
        keys(&is_unused),
    );
    out.list(
        "No rule says what these did. Helm refuses any setting but the default.",
        "frozen",
        keys(&|unit| *unit.way() == Way::Frozen),
    );
}

pub fn tables(proposal: &Proposal, out: &mut Document) {
    let units = proposal.said_units();
    let renames = proposal.renames();
    out.section("Standard values, under the keys that installers know.", Some("rename"));
    renames.lines().for_each(|(from, to, owner)| out.line(&from, to, owner));

    namespaces(proposal, out);
    out.section("The old defaults.", Some("values"));
    for (key, default, owner) in defaults(proposal, &renames) {
        if let Some(value) = to_toml(&default) {
            out.line(&key.to_string(), value, owner);
        }
    }

    out.section("Values that set fields of their own.", None);
    for unit in units {
        if let Way::Exposed(rules) = unit.way() {
            rules.iter().for_each(|rule| out.table(rule, Some(Owner::Key(unit.key.clone()))));
        }
    }

    out.section(
        "These items follow those of the values, as they did, so that no pod restarts.",
        None,
    );
    for unit in units.iter().filter(|unit| matches!(unit.way(), Way::Standard(_) | Way::Exposed(_)))
    {
        exposes::last_items(proposal.old, unit, units, &proposal.homes.layer)
            .iter()
            .for_each(|rule| out.table(rule, None));
    }

    out.section("What the switches add, take away and change.", None);
    for unit in units {
        let mut is_first = true;
        for rule in proposal.switch_rules(unit) {
            let start = rule.1.emptied();
            if proposal.is_declared_in(unit, Declaration::Toggle) && is_plain_toggle(unit, &rule) {
                let mut table = start.with("value", unit.key.to_string()).and(&rule.1);
                if std::mem::take(&mut is_first) {
                    table = table
                        .with("default", unit.default.is_true())
                        .with("description", unit.description.as_str());
                }
                out.table(&table, None);
            } else {
                out.table(&start.with("when", rule.0).and(&rule.1), None);
            }
        }
    }

    out.section("What values.yaml said of each.", Some("descriptions"));
    for unit in units.iter().filter(|unit| !unit.description.is_empty()) {
        let is_said_elsewhere = matches!(unit.way(), Way::Exposed(_) | Way::Declared)
            && !proposal.is_declared_in(unit, Declaration::Values);
        if !is_said_elsewhere {
            out.line(&quoted(&unit.key), unit.description.as_str(), None);
        }
    }
}

/// The old chart may create the namespace that it installs into. A chart without it would delete it.
fn own_namespace(proposal: &Proposal) -> Option<Key> {
    let layer = &proposal.homes.layer;
    let name = format!("{}/{}", kube::NAMESPACE.name, layer.old_namespace);
    let unit = proposal.said_units().iter().find(|unit| *unit.way() == Way::Namespace);
    let is_generated = proposal.standard.is_some()
        && layer.old_namespace != NAMESPACE
        && layer.member(&name).is_some();
    is_generated.then(|| unit.map_or(Key::top("namespace"), |unit| unit.key.clone()))
}

fn namespaces(proposal: &Proposal, out: &mut Document) {
    out.section("The chart installs into a namespace that it creates.", Some("namespaces"));
    if let Some(key) = own_namespace(proposal) {
        let entry = Node::map([
            ("value", key.to_string().as_str().into()),
            ("create", CREATES_NAMESPACE.into()),
        ]);
        out.line(
            &quoted(&proposal.homes.layer.namespace),
            to_toml(&entry).unwrap_or(false.into()),
            None,
        );
    }
}

/// The entries of `[chart.values]`.
fn defaults(proposal: &Proposal, renames: &Renames) -> Vec<(Key, Node, Option<Owner>)> {
    let (old, layer, standard) = (proposal.old, &proposal.homes.layer, proposal.standard_values());
    let mut defaults = Vec::new();
    for unit in proposal.said_units() {
        let owner = Some(Owner::Key(unit.key.clone()));
        match unit.way() {
            Way::Standard(key) => {
                let written = standard
                    .iter()
                    .find(|own| own.spec.key == *key)
                    .map(|own| own.spec.default.clone())
                    .unwrap_or_default();
                let is_unset = written.is_null()
                    && unit.default == false.into()
                    && unit.sites.iter().all(|site| exposes::is_unset_by_default(unit, site));
                let news =
                    news_in(&unit.default, &written).filter(|_| unit.has_default() && !is_unset);
                defaults.extend(news.map(|news| (unit.key.clone(), news, owner)));
                defaults.extend(registry_within(unit, key, proposal).map(|registry| {
                    (Key::of(&renames.apply(&registry).join(".")), "".into(), None)
                }));
            }
            Way::Declared if proposal.is_declared_in(unit, Declaration::Values) => {
                defaults.push((
                    unit.key.clone(),
                    if unit.default.is_null() { "".into() } else { unit.default.clone() },
                    None,
                ));
            }
            Way::Unused | Way::Frozen => {
                defaults.push((unit.key.clone(), unit.default.clone(), None))
            }
            _ => {}
        }
    }

    let is_said = |unit: &Unit| matches!(unit.way(), Way::Standard(key) if key.first() == "namespaceOverride");
    if let Some(key) = own_namespace(proposal) {
        defaults.push((key, layer.old_namespace.as_str().into(), None));
        defaults.push((Key::top(CREATES_NAMESPACE), true.into(), None));
    } else if layer.old_namespace != NAMESPACE
        && proposal.standard.is_some()
        && !proposal.units.iter().any(is_said)
    {
        defaults.push((Key::top("namespaceOverride"), layer.old_namespace.as_str().into(), None));
    }
    let all = files::document(old.files, "values.yaml").unwrap_or_default();
    for dependency in &old.dependencies {
        let own = all[dependency.key()]
            .entries()
            .iter()
            .filter(|(name, _)| crate::helm::key::is_valid(name));
        for (name, node) in own {
            let key = Key::top(dependency.key()).child(name);
            defaults.retain(|(known, ..)| !known.is_within(&key));
            defaults.push((key, node.clone(), None));
        }
    }
    defaults
}

/// What of `default` has to be laid over `written`.
fn news_in(default: &Node, written: &Node) -> Option<Node> {
    if !default.is_map() || !written.is_map() {
        return (default != written).then(|| default.clone());
    }
    let entries = default
        .entries()
        .iter()
        .filter_map(|(key, own)| Some((key.clone(), news_in(own, &written[key.as_str()])?)));
    Some(Node::map(entries)).filter(Node::has_children)
}

/// The key of an image's registry, if the old `repository` held that too. Ours would put it before any other.
fn registry_within(unit: &Unit, key: &Key, proposal: &Proposal) -> Option<Key> {
    let registry =
        key.groups().next_back().filter(|_| key.last() == "repository")?.child("registry");
    let written =
        &proposal.standard_values().iter().find(|own| own.spec.key == registry)?.spec.default;
    (!written.text().is_empty() && unit.default.text().starts_with(written.text()))
        .then_some(registry)
}

/// The values that only the overlay's templates read, with their descriptions.
pub fn overlay_values(proposal: &Proposal) -> Option<String> {
    let units = proposal
        .said_units()
        .iter()
        .filter(|unit| proposal.is_declared_in(unit, Declaration::Overlay));
    let mut values = serde_json::json!({});
    units.for_each(|unit| verify::set(&mut values, &unit.key, (&unit.default).into()));
    let mut writer = Writer::default();
    write_values(proposal, None, &Node::from(&values), &mut writer);
    Some(writer.out).filter(|text| !text.is_empty())
}

fn write_values(proposal: &Proposal, group: Option<&Key>, values: &Node, out: &mut Writer) {
    let indent = group.map_or(0, |group| group.parts().len() * 2);
    for (name, node) in values.entries() {
        let key = group.map_or(Key::top(name), |group| group.child(name));
        out.comment(proposal.old.descriptions.get(&key).map_or("", String::as_str), indent);
        out.indent(indent);
        out.key(name, indent);
        if proposal.units.iter().any(|unit| unit.key == key) {
            out.value(node, indent);
        } else {
            out.out.push('\n');
            write_values(proposal, Some(&key), node, out);
        }
    }
}
