//! Unified diffs, for a person to read.

use std::collections::BTreeSet;
use std::time::Duration;

use super::files::Files;

/// How one file of a chart differs.
#[derive(Debug, serde::Serialize)]
pub struct Difference {
    pub file: String,
    pub diff: String,
}

impl Difference {
    /// `None` if the contents are the same. The diff calls the file `label`.
    pub fn between(
        file: &str,
        label: &str,
        old: Option<&[u8]>,
        new: Option<&[u8]>,
    ) -> Option<Self> {
        let text =
            |side: Option<&[u8]>| side.map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        (old != new).then(|| Self {
            file: file.to_owned(),
            diff: unified(label, text(old), text(new))
                .unwrap_or_else(|| format!("{label} differs, and is not text\n")),
        })
    }
}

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

/// The differences between two states of a folder, file by file.
pub fn of_folders(folder: &str, old: &Files, new: &Files) -> Vec<Difference> {
    of_files(&format!("{folder}/"), old, new)
}

/// The same, with any text before each path that a diff shows.
pub fn of_files(prefix: &str, old: &Files, new: &Files) -> Vec<Difference> {
    let paths: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let compare = |path: &String| {
        let [old, new] = [old, new].map(|files| files.get(path).map(Vec::as_slice));
        Difference::between(path, &format!("{prefix}{path}"), old, new)
    };
    paths.into_iter().filter_map(compare).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_are_not_text_differ_by_their_bytes() {
        let [old, new] = [0xfe, 0xff].map(|byte| Files::from([("logo.png".into(), vec![byte])]));
        assert_eq!(
            of_folders("dist", &old, &new)[0].diff,
            "dist/logo.png differs, and is not text\n"
        );
        assert!(of_folders("dist", &old, &old).is_empty());
    }
}
