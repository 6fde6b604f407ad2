//! Unified diffs, for a person to read.

use std::time::Duration;

/// How one text became another, unless they are the same. `None` stands for one that does not exist.
pub fn unified(name: &str, old: Option<String>, new: Option<String>) -> Option<String> {
    if old == new {
        return None;
    }
    let label = |side: &Option<String>| if side.is_some() { name } else { "/dev/null" };
    let diff = similar::TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(old.as_deref().unwrap_or_default(), new.as_deref().unwrap_or_default())
        .unified_diff()
        .to_string();
    Some(format!("--- {}\n+++ {}\n{diff}", label(&old), label(&new)))
}
