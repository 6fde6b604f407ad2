//! Errors and warnings, for a person and for a program.

use std::collections::BTreeSet;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use crate::kube::secrets;
use crate::support::diagnostic::{Diagnostic, Error, Severity, Warning};
use crate::support::source::Place;

pub fn error(error: &Error) -> String {
    [&error.diagnostic]
        .into_iter()
        .chain(&error.others)
        .map(one_error)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Quotes the offending lines, unless they may hold a Secret's data.
fn one_error(diagnostic: &Diagnostic) -> String {
    // What follows the first line is a list, or another program's own words.
    let (title, details) = diagnostic.message.split_once('\n').unwrap_or((&diagnostic.message, ""));
    let (hidden, quoted): (Vec<_>, Vec<_>) =
        diagnostic.places.iter().partition(|place| secrets::is_near_secret_data(place));
    let snippets = quoted.into_iter().map(|place| {
        Snippet::source(&place.source.text)
            .path(&place.source.name)
            .annotation(AnnotationKind::Primary.span(place.span.clone()))
    });
    let details = (!details.is_empty()).then(|| Level::NOTE.message(details));
    let group = Group::with_title(Level::ERROR.primary_title(title));
    render(
        group.elements(hidden.into_iter().map(origin)).elements(snippets).elements(details),
        diagnostic,
    )
}

fn origin(place: &Place) -> Origin<'_> {
    Origin::path(&place.source.name).line(place.line())
}

/// Each of them, and how to be rid of those that are only advice.
pub fn warnings(warnings: &[Warning]) -> String {
    let advice = warnings.iter().filter(|warning| warning.is_advice());
    let names: BTreeSet<String> = advice.map(|warning| format!("\"{}\"", warning.lint)).collect();
    let silence = (!names.is_empty()).then(|| {
        format!(
            " = note: if that is as it should be, add `allow = [{}]` to the chart in release.toml",
            Vec::from_iter(names).join(", ")
        )
    });
    warnings.iter().map(warning).chain(silence).collect::<Vec<_>>().join("\n")
}

/// A warning names its lines and does not quote them, since there may be many warnings.
fn warning(Warning { lint, severity, diagnostic }: &Warning) -> String {
    let title = Level::WARNING.primary_title(&diagnostic.message).id(lint.to_string());
    let refusal = match severity {
        Severity::Advice => None,
        Severity::StopsRelease => Some("`release` refuses this"),
        Severity::StopsWriting => Some("`build`, `package`, `bundle` and `release` refuse this"),
    };
    let group = Group::with_title(title).elements(diagnostic.places.iter().map(origin));
    render(group.elements(refusal.map(|text| Level::NOTE.message(text))), diagnostic)
}

fn render<'a>(group: Group<'a>, diagnostic: &'a Diagnostic) -> String {
    let help = diagnostic.help.as_deref().map(|help| Level::HELP.message(help));
    Renderer::styled().render(&[group.elements(help)])
}

pub fn error_json(error: &Error) -> Value {
    let mut object = to_json(json!({"exitCode": error.failure as u8}), &error.diagnostic);
    if !error.others.is_empty() {
        object["others"] = error.others.iter().map(|other| to_json(json!({}), other)).collect();
    }
    object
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
