//! Errors and warnings, for a person and for a program.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, Error, Warning};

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

/// Only names the lines: there may be many warnings, and a line may hold a secret.
pub fn warning(warning: &Warning) -> String {
    let diagnostic = &warning.diagnostic;
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        return annotation(warning);
    }
    let title = Level::WARNING.primary_title(&diagnostic.message).id(warning.lint.to_string());
    let origins =
        diagnostic.places.iter().map(|place| Origin::path(&place.source.name).line(place.line()));
    render(Group::with_title(title).elements(origins), diagnostic)
}

/// A workflow command of GitHub Actions, which shows the warning beside its line.
fn annotation(warning: &Warning) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let Diagnostic { message, places, help } = &warning.diagnostic;
    // The output of kustomize is no file of the repository.
    let place = places.first().filter(|place| !place.source.name.starts_with('<'));
    let place = place
        .map(|place| format!("file={},line={},", property(&place.source.name), place.line()))
        .unwrap_or_default();
    format!(
        "::warning {place}title={}::{}",
        warning.lint,
        data(&[message.as_str()].into_iter().chain(help.as_deref()).collect::<Vec<_>>().join("\n"))
    )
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
