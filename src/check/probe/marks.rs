//! A mark is nonsense that is given to a key, and so shows where that key lands in a render.

/// Each word that is made up for a trial starts with this, so that it can be told from a real one.
/// Stored data: a waiver may match a finding that shows such a word.
pub const WORD_START: &str = "zq";
const NUMBER_START: &str = "730";
const LENGTH: usize = 10;

/// For a key that is tried by itself. A finding may show it, so it says what it stands for.
pub fn named(what: &str) -> String {
    format!("{WORD_START}{what}")
}

/// For one of many keys that are tried together.
pub fn word(key: usize) -> String {
    format!("{WORD_START}{key:08}")
}

/// A template takes this as a number, and as text too.
pub fn number(key: usize) -> u64 {
    7_300_000_000 + key as u64
}

/// The numbered marks in a text, each as where it starts and the number of its key.
pub fn find(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let starts = [WORD_START, NUMBER_START].into_iter().flat_map(|start| text.match_indices(start));
    starts.filter_map(|(at, start)| {
        Some((at, text.get(at + start.len()..at + LENGTH)?.parse().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_are_found_within_text() {
        let text = format!("--a={}:{} zqtext 7301", word(12), number(3));
        assert_eq!(Vec::from_iter(find(&text)), [(4, 12), (15, 3)]);
    }
}
