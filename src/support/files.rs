//! A folder of files, held in memory.

use std::collections::BTreeMap;

/// Contents by path, with `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

pub fn entries(files: &Files) -> impl Iterator<Item = (&str, &[u8])> + Clone {
    files.iter().map(|(path, content)| (path.as_str(), content.as_slice()))
}

pub fn is_yaml_or_json(path: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|ending| path.ends_with(ending))
}
