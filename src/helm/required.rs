//! How a generated chart says that a value must be given.

use std::collections::BTreeSet;

use super::Key;
use crate::support::files::Files;

/// Stored data: `diff` looks for these words in the templates of every release.
const START: &str = "the value ";
const END: &str = " is required";

/// The message that a template hands to Helm's function `required`.
pub fn message(key: &Key) -> String {
    format!("{START}{key}{END}")
}

/// The dotted keys of the values without which the templates of a chart refuse to render.
pub fn keys(files: &Files) -> BTreeSet<String> {
    let call = format!("required \"{START}");
    let mut keys = BTreeSet::new();
    for (_, content) in files.iter().filter(|(path, _)| path.contains("templates/")) {
        for rest in String::from_utf8_lossy(content).split(&call).skip(1) {
            let message = rest.split('"').next().unwrap_or_default();
            keys.extend(message.strip_suffix(END).map(str::to_owned));
        }
    }
    keys
}
