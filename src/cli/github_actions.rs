//! GitHub Actions, which takes some lines of a log for commands.

use crate::support::diagnostic::{Diagnostic, Warning};

pub fn is_running() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Keeps text from the manifests from being taken for a command: `::NAME::` at the start of a line, or `##[NAME]` anywhere.
pub fn defuse(text: &str) -> String {
    let line = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", ": :", 1),
        false => line.to_owned(),
    };
    if is_running() {
        text.replace("##[", "## [").split_inclusive(['\n', '\r']).map(line).collect()
    } else {
        text.to_owned()
    }
}

/// The same for JSON, whose meaning stays. None of its lines starts with a colon.
pub fn defuse_json(json: String) -> String {
    if is_running() { json.replace("##[", "##\\u005b") } else { json }
}

/// The command that shows the warning beside its line.
pub fn annotation(warning: &Warning) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let Diagnostic { message, places, help } = &warning.diagnostic;
    // The output of kustomize is no file of the repository.
    let place = places.first().filter(|place| !place.source.name.starts_with('<'));
    let place = place
        .map(|place| format!("file={},line={},", property(&place.source.name), place.line()))
        .unwrap_or_default();
    let help = help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    format!("::warning {place}title={}::{}", warning.lint, data(&format!("{message}{help}")))
}
