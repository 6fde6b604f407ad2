//! Renders the files of `templates/`, and those of an overlay, with Tera.

use tera::{Context, Delimiters, Kwargs, State, Tera};

use super::diagnostic::{Error, Result};

/// A Tera filter and its name. Each filter escapes text for one kind of place, such as a comment.
pub type Filter = (&'static str, fn(&str) -> String);

/// `name` is what an error calls the template.
pub fn render(name: &str, text: &str, context: &Context, filters: &[Filter]) -> Result<String> {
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
        for &(name, filter) in filters {
            tera.register_filter(name, move |text: &str, _: Kwargs, _: &State| filter(text));
        }
        // A checkout on Windows may have given the built-in templates other line endings.
        tera.add_raw_template(name, &text.replace('\r', ""))?;
        tera.render(name, context)
    };
    run().map_err(|cause| {
        Error::input(format!("cannot render {name}\n{cause}"))
            .help("fix the template; its delimiters are <@ @> and <% %>")
    })
}
