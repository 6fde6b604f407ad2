//! Commands for a person to paste. Nothing here is ever run.

/// Quotes a word for a POSIX shell, if it needs it.
pub fn quote(word: &str) -> String {
    if super::ascii::is_word(word, "-_./:=@+,") {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
