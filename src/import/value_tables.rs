//! Writes the part of release.toml that keeps the old values.

use super::declaration::{Declaration, is_plain_toggle};
use super::document::{Document, Owner, quoted, to_toml};
use super::proposal::Proposal;
use super::units::{Unit, Way};
use super::{defaults, exposes};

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
    for (key, default, owner) in defaults::entries(proposal, &renames) {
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

fn namespaces(proposal: &Proposal, out: &mut Document) {
    out.section("The chart installs into a namespace that it creates.", Some("namespaces"));
    if let Some(key) = defaults::own_namespace(proposal) {
        let entry =
            [("value", key.to_string()), ("create", defaults::CREATES_NAMESPACE.to_owned())];
        let entry = toml::Table::from_iter(entry.map(|(name, key)| (name.to_owned(), key.into())));
        out.line(&quoted(&proposal.homes.layer.namespace), entry, None);
    }
}
