//! Patterns with `*`.

/// A glob in which only `*` is special: forms and keys are full of brackets and question marks.
pub fn matches_with_stars(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between
        .and_then(|text| {
            middle
                .split('*')
                .try_fold(text, |text, part| Some(&text[text.find(part)? + part.len()..]))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::matches_with_stars;

    #[test]
    fn only_stars_are_special() {
        assert!(matches_with_stars("*.ns.*[0]?", "a.ns.svc[0]?") && matches_with_stars("**", ""));
        assert!(
            !matches_with_stars("a*a", "a")
                && !matches_with_stars("a?", "ab")
                && !matches_with_stars("*b*c*", "cb")
        );
    }
}
