//! Reads a container's `command` or `args`. A flag has its value after `=`, in the next item, or not at all.

use std::ops::Range;

use crate::yaml::Node;

/// A flag with its value, or a word that is neither.
#[derive(Debug, Clone, PartialEq)]
pub struct Argument<'a> {
    pub flag: Option<&'a str>,
    /// The one or two items that it takes.
    pub items: Range<usize>,
}

/// The flag of `--flag` or `--flag=value`. The helper `flagOf` says the same in a chart.
pub fn flag_of(text: &str) -> Option<&str> {
    let name = text.split('=').next()?;
    let word = name.strip_prefix("--").or(name.strip_prefix('-'))?;
    (word.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains(' ')).then_some(name)
}

/// The two parts of `--flag=value`.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let flag = flag_of(text)?;
    Some((flag, text[flag.len()..].strip_prefix('=')?))
}

/// The flag whose value an item may be. Only the program knows whether that flag takes one.
pub fn flag_before(items: &[Node], index: usize) -> Option<&str> {
    let before = items.get(index.checked_sub(1)?)?.as_str()?;
    flag_of(before).filter(|flag| *flag == before)
}

pub fn read(items: &[Node]) -> Vec<Argument<'_>> {
    let mut arguments: Vec<Argument> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let flag = flag_of(item.text());
        match arguments.last_mut() {
            Some(last)
                if flag.is_none() && item.text() != "--" && flag_before(items, index).is_some() =>
            {
                last.items.end += 1
            }
            _ => arguments.push(Argument { flag, items: index..index + 1 }),
        }
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_goes_with_its_flag() {
        let items = ["serve", "--a=1", "file", "--b", "-1", "-c", "--d"].map(Node::from);
        let found = read(&items)
            .into_iter()
            .map(|Argument { flag, items }| (flag.unwrap_or(""), items.len()));
        assert_eq!(
            Vec::from_iter(found),
            [("", 1), ("--a", 1), ("", 1), ("--b", 2), ("-c", 1), ("--d", 1)]
        );
    }
}
