//! Words of ASCII letters and digits.

/// Whether text is not empty, and has nothing but ASCII letters, digits and some signs.
pub fn is_word(text: &str, signs: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}
