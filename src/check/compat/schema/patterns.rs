//! Decides whether one regular expression accepts all that another does.

use std::collections::HashSet;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

/// The bounds within which a pair is decided: pairs of states, and bytes for each automaton.
const MAX_STATES: usize = 20_000;
const MAX_BYTES: usize = 8 << 20;

/// Go's escapes for classes, which hold only ASCII. The capital letter stands for the complement.
const ASCII_CLASSES: [(char, &str); 3] = [('d', "0-9"), ('w', "0-9A-Za-z_"), ('s', r"\t\n\f\r ")];

/// Whether every text with a match of `inner` has one of `outer`. If in doubt, the answer is no.
pub fn is_within(inner: &str, outer: &str) -> bool {
    inner == outer || has_counterexample(inner, outer) == Some(false)
}

/// The pattern that accepts these texts and no other.
pub fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let spelled: Vec<String> = texts.map(|text| text.chars().map(escaped).collect()).collect();
    format!("^(?:{})$", spelled.join("|"))
}

/// Runs both automata side by side through all texts.
fn has_counterexample(inner: &str, outer: &str) -> Option<bool> {
    let (mut inner, mut outer) = (Automaton::new(inner)?, Automaton::new(outer)?);
    let mut bytes: Vec<u8> = (0..=u8::MAX).collect();
    bytes.dedup_by_key(|byte| [&inner, &outer].map(|side| side.dfa.byte_classes().get(*byte)));
    let start = (inner.start()?, outer.start()?);
    let (mut open, mut seen) = (vec![start], HashSet::from([start]));
    while let Some((ours, theirs)) = open.pop() {
        if inner.accepts(ours)? && !outer.accepts(theirs)? {
            return Some(true);
        }
        for &byte in &bytes {
            let next = (inner.next(ours, byte)?, outer.next(theirs, byte)?);
            if !next.0.is_dead() && seen.insert(next) {
                open.push(next);
            }
        }
        if seen.len() > MAX_STATES {
            return None;
        }
    }
    Some(false)
}

/// Accepts the whole texts in which a pattern finds a match.
struct Automaton {
    dfa: DFA,
    cache: Cache,
}

impl Automaton {
    fn new(pattern: &str) -> Option<Self> {
        // A cache that is cleared renumbers the states, so a full one has to end the search.
        let bounded = DFA::config().cache_capacity(MAX_BYTES).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder()
            .configure(bounded.match_kind(MatchKind::All))
            .thompson(thompson::Config::new().nfa_size_limit(Some(MAX_BYTES)))
            .build(&format!(r"(?s:.*)(?:{})(?s:.*)\z", from_go(pattern)?))
            .ok()?;
        Some(Self { cache: dfa.create_cache(), dfa })
    }

    fn start(&mut self) -> Option<LazyStateID> {
        self.dfa.start_state(&mut self.cache, &start::Config::new().anchored(Anchored::Yes)).ok()
    }

    fn next(&mut self, state: LazyStateID, byte: u8) -> Option<LazyStateID> {
        self.dfa.next_state(&mut self.cache, state, byte).ok()
    }

    fn accepts(&mut self, state: LazyStateID) -> Option<bool> {
        Some(self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match())
    }
}

fn escaped(character: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(character))
}

/// Respells what Go, which the API server uses, reads otherwise than Rust. In a Rust class, `[`
/// nests, and `&&`, `~~` and `--` are operators.
fn from_go(pattern: &str) -> Option<String> {
    let (mut rust, mut rest) = (String::new(), pattern.chars());
    let mut is_in_class = false;
    while let Some(character) = rest.next() {
        match character {
            '\\' => rust += &escape_from_go(rest.next()?),
            '[' if !is_in_class => {
                is_in_class = true;
                // A bracket at the start of a class does not end it.
                let start = ["^]", "]", ""].iter().find(|start| rest.as_str().starts_with(**start));
                rust.push('[');
                rust.extend(rest.by_ref().take(start?.len()));
            }
            '[' if rest.as_str().starts_with(':') => {
                let (name, after) = rest.as_str().split_once(":]")?;
                rust += &format!("[{name}:]");
                rest = after.chars();
            }
            '[' | '&' | '~' => rust += &escaped(character),
            '-' if is_in_class && rest.as_str().starts_with('-') => return None,
            _ => {
                is_in_class &= character != ']';
                rust.push(character);
            }
        }
    }
    Some(rust)
}

fn escape_from_go(letter: char) -> String {
    let class = ASCII_CLASSES.iter().find(|(name, _)| name.eq_ignore_ascii_case(&letter));
    match (letter, class) {
        (_, Some((name, members))) if *name == letter => format!("[{members}]"),
        (_, Some((_, members))) => format!("[^{members}]"),
        ('b' | 'B', _) => format!(r"(?-u:\{letter})"),
        _ if letter.is_ascii_alphanumeric() => format!(r"\{letter}"),
        _ => escaped(letter),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wider_pattern_includes_a_narrower_one_and_not_the_reverse() {
        for (narrow, wide) in [
            ("^(http|https)://.+$", "^(http|https|socks5)://.+$"),
            ("^[a-z]+$", "[a-z]+"),
            ("^a$|^b$", "^a|b$"),
            ("^.*$", "(?s)^.*$"),
            ("^abc$", "(?i)^abc$"),
            (r"^\d$", r"^\p{Nd}$"),
            (r"^\s$", "^[[:space:]]$"),
            (r"^[\w.]+$", r"^[\w-.]+$"),
            ("^[a&]$", "^[a&&b]$"),
            ("^[a]$", "^[]a[]$"),
            (r"^\<a\>$", "^<[ab]>$"),
            (r"\bcat\b", "cat"),
            ("^[a-z]{1,63}$", "^[a-z0-9]{1,253}$"),
            (&of_texts(["a.b", "é"].into_iter()), "^(a.b|.)$"),
        ] {
            assert!(is_within(narrow, wide) && !is_within(wide, narrow), "{narrow} {wide}");
        }
    }

    #[test]
    fn two_spellings_include_each_other() {
        for (one, other) in [(r"^\d+$", "^[0-9][0-9]*$"), (r"^[^\S]$", r"^\s$"), ("", ".*")] {
            assert!(is_within(one, other) && is_within(other, one), "{one} {other}");
        }
    }

    #[test]
    fn what_is_out_of_bounds_or_unreadable_is_not_included() {
        for narrow in ["^[ab]*a[ab]{30}$", "^((a{999}){999}){999}$", "(", "^[+--]$", "a\\"] {
            assert!(!is_within(narrow, "(?s)."), "{narrow}");
        }
    }
}
