//! The keys of a generated chart that may have changed, going by its files. Trying all would take a minute.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::check::effects::ValueKey;
use crate::helm::{Key, files, header, reads};
use crate::support::files::Files;
use crate::yaml::Data;

/// For each dotted key, the templates that read it, each with the lines that do.
type Readings<'a> = HashMap<String, HashSet<(&'a str, String)>>;

pub struct Suspects<'a> {
    new: &'a Files,
    schemas: [Value; 2],
    readings: [Readings<'a>; 2],
}

impl<'a> Suspects<'a> {
    pub fn of(charts: [&'a Files; 2]) -> Self {
        let [old_maker, new_maker] = charts.map(header::made_by);
        Self {
            new: charts[1],
            schemas: charts.map(files::values_schema),
            readings: charts.map(|chart| readings(chart, old_maker == new_maker)),
        }
    }

    /// A switch leaves no mark in a render, so only a trial shows what it now decides.
    pub fn has(&self, value: &ValueKey) -> bool {
        let is_switch = matches!(value.example.data, Data::Bool(_));
        self.is_described_anew(&value.key) || is_switch && self.is_read_elsewhere(&value.key)
    }

    fn is_described_anew(&self, key: &Key) -> bool {
        let [old, new] = self.schemas.each_ref().map(|schema| {
            let nested = key.parts().iter().scan(schema, |schema, part| {
                *schema = &schema["properties"][part];
                Some(&schema["description"])
            });
            nested.filter(|description| !description.is_null()).last()
        });
        old != new
    }

    fn is_read_elsewhere(&self, key: &Key) -> bool {
        let [Some(old), Some(new)] = self.readings.each_ref().map(|all| all.get(&key.to_string()))
        else {
            return false;
        };
        old.is_disjoint(new) && old.iter().any(|(file, _)| self.new.contains_key(*file))
    }
}

/// The line after a condition says what it is about. Another kustochart prints other lines for the same.
fn readings(chart: &Files, with_lines: bool) -> Readings<'_> {
    reads::keys(chart, |file, lines| {
        (file, if with_lines { lines.join("\n") } else { String::new() })
    })
}
