//! Where release.toml or the overlay declares each old value.

use super::document::Table;
use super::proposal::Proposal;
use super::renames::Renames;
use super::standard::Standard;
use super::switches;
use super::units::{Unit, Way};

/// Where a key that no rename or expose gives is declared.
#[derive(PartialEq)]
pub enum Declaration {
    Option,
    Toggle,
    /// `[chart.values]` has it, for a `when` or for a dependency.
    Values,
    Overlay,
    Nowhere,
}

impl Proposal<'_> {
    /// The values that release.toml is to say. There are none before the first build.
    pub fn said_units(&self) -> &[Unit<'_>] {
        if self.standard.is_some() { &self.units } else { &[] }
    }

    pub fn standard_values(&self) -> &[Standard] {
        self.standard.as_deref().unwrap_or_default()
    }

    pub fn renames(&self) -> Renames {
        Renames::of(self.said_units(), self.standard_values(), &self.refused)
    }

    pub fn switch_rules(&self, unit: &Unit) -> Vec<(Vec<String>, Table)> {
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

    pub fn is_declared_in(&self, unit: &Unit, declaration: Declaration) -> bool {
        *unit.way() == Way::Declared && self.declaration(unit) == declaration
    }
}

pub fn is_plain_toggle(unit: &Unit, (when, table): &(Vec<String>, Table)) -> bool {
    table.is("toggle")
        && *when == [unit.key.to_string()]
        && !unit.default.is_null()
        && unit.default.as_str().is_none()
}
