//! A mark is nonsense that stands for one key, and so shows where that key lands in a render.

const WORD_START: &str = "mrk";
const NUMBER_START: &str = "730";
const LENGTH: usize = 10;

pub fn word(key: usize) -> String {
    format!("{WORD_START}{key:07}")
}

/// A template takes this as a number, and as text too.
pub fn number(key: usize) -> u64 {
    7_300_000_000 + key as u64
}

/// The marks in a text, each as where it starts and the number of its key.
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
        let text = format!("--a={}:{} mrk 7301", word(12), number(3));
        assert_eq!(Vec::from_iter(find(&text)), [(4, 12), (15, 3)]);
    }
}
