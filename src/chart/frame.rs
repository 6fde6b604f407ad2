//! The files of a chart that are not objects, made from the Tera templates in `templates/`.

use std::collections::BTreeSet;

use serde_json::json;
use tera::{Delimiters, Kwargs, State, Tera};

use super::Identity;
use super::draft::Notes;
use crate::diagnostic::{Error, Result};
use crate::{shell, template};

pub const HELMIGNORE: &str = include_str!("../../templates/helmignore");
const NOTES: &str = include_str!("../../templates/NOTES.txt");

macro_rules! helpers {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../templates/helpers/", $name, ".tpl")))),*]
    };
}

/// Each comes before the helpers that it calls.
const HELPERS: &[(&str, &str)] = helpers!["labels", "image", "yaml", "json"];

/// `_helpers.tpl`, with the helpers that are called and those that they call in turn.
pub fn helpers(chart: &str, prefix: &str, called: &BTreeSet<&str>) -> Result<String> {
    let mut needed: Vec<&str> = Vec::new();
    for (name, text) in HELPERS {
        let call = format!("include \"<@ prefix @>.{name}\"");
        if called.contains(name) || needed.iter().any(|caller| caller.contains(&call)) {
            needed.push(text);
        }
    }
    render("_helpers.tpl", &needed.join("\n"), &json!({"name": chart, "prefix": prefix}))
}

pub fn notes(identity: &Identity, notes: &Notes) -> Result<String> {
    render("NOTES.txt", NOTES, &json!({"chart": identity, "notes": notes}))
}

fn render(name: &str, text: &str, context: &serde_json::Value) -> Result<String> {
    let run = || {
        let mut tera = Tera::new();
        // Go's `{{ }}` passes through, and these collide with neither YAML nor the shell.
        tera.set_delimiters(Delimiters {
            block_start: "<%".into(),
            block_end: "%>".into(),
            variable_start: "<@".into(),
            variable_end: "@>".into(),
            comment_start: "<#".into(),
            comment_end: "#>".into(),
        })?;
        tera.register_filter("literal", |text: &str, _: Kwargs, _: &State| template::escape(text));
        tera.register_filter("shell", |text: &str, _: Kwargs, _: &State| shell::quote(text));
        // A checkout on Windows may have given the built-in templates other line endings.
        tera.add_raw_template(name, &text.replace("\r\n", "\n"))?;
        tera.render(name, &tera::Context::from_serialize(context)?)
    };
    run().map_err(|cause| Error::input(format!("cannot render {name}: {cause}")))
}
