//! Errors and warnings, for a person and for a program.

use std::collections::BTreeSet;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use crate::support::diagnostic::{Diagnostic, Error, Warning};

/// Quotes the offending lines.
pub fn error(error: &Error) -> String {
    let diagnostic = &error.diagnostic;
    // What follows the first line is another program's own words.
    let (title, details) = diagnostic.message.split_once('\n').unwrap_or((&diagnostic.message, ""));
    let snippets = diagnostic.places.iter().map(|place| {
        Snippet::source(&place.source.text)
            .path(&place.source.name)
            .annotation(AnnotationKind::Primary.span(place.span.clone()))
    });
    let details = Some(details)
        .filter(|details| !details.is_empty())
        .map(|details| Level::NOTE.message(details));
    render(
        Group::with_title(Level::ERROR.primary_title(title)).elements(snippets).elements(details),
        diagnostic,
    )
}

/// Each of them, and how to be rid of them.
pub fn warnings(warnings: &[Warning]) -> String {
    let names: BTreeSet<String> =
        warnings.iter().map(|warning| format!("\"{}\"", warning.lint)).collect();
    let silence = format!(
        " = note: if that is as it should be, add `allow = [{}]` to the chart in release.toml",
        Vec::from_iter(names).join(", ")
    );
    warnings.iter().map(warning).chain([silence]).collect::<Vec<_>>().join("\n")
}

/// A warning names its lines and does not quote them: there may be many warnings, and a line may hold a secret.
fn warning(warning: &Warning) -> String {
    let diagnostic = &warning.diagnostic;
    let title = Level::WARNING.primary_title(&diagnostic.message).id(warning.lint.to_string());
    let origins =
        diagnostic.places.iter().map(|place| Origin::path(&place.source.name).line(place.line()));
    render(Group::with_title(title).elements(origins), diagnostic)
}

fn render<'a>(group: Group<'a>, diagnostic: &'a Diagnostic) -> String {
    let help = diagnostic.help.as_deref().map(|help| Level::HELP.message(help));
    Renderer::styled().render(&[group.elements(help)])
}

pub fn error_json(error: &Error) -> Value {
    to_json(json!({"exitCode": error.failure as u8}), &error.diagnostic)
}

pub fn warning_json(warning: &Warning) -> Value {
    to_json(json!({"name": warning.lint}), &warning.diagnostic)
}

fn to_json(mut object: Value, diagnostic: &Diagnostic) -> Value {
    object["message"] = json!(diagnostic.message);
    object["places"] = diagnostic
        .places
        .iter()
        .map(|place| json!({"file": place.source.name, "line": place.line()}))
        .collect();
    object["help"] = json!(diagnostic.help);
    object
}
