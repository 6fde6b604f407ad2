//! Puts any text into one line, one table cell or one block of Markdown.

/// Appends text on one line, with a backslash before each special character.
fn push_escaped(into: &mut String, text: &str, is_special: impl Fn(char) -> bool) {
    for c in text.chars() {
        if is_special(c) {
            into.push('\\');
        }
        into.push(if c.is_control() { ' ' } else { c });
    }
}

/// Text that is to show exactly as it is.
pub fn text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    push_escaped(&mut escaped, text, |c| {
        matches!(c, '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '&')
    });
    escaped
}

/// Text that may hold `code spans`, but no other markup.
pub fn prose(written: &str) -> String {
    if written.matches('`').count() % 2 == 1 {
        return text(written);
    }
    written
        .split('`')
        .enumerate()
        .map(|(position, part)| if position % 2 == 1 { code(part) } else { text(part) })
        .collect()
}

/// A code span for a table's cell, where a pipe needs a backslash.
pub fn code(text: &str) -> String {
    span(text).replace('|', "\\|")
}

fn longest_run(text: &str) -> usize {
    text.as_bytes().split(|c| *c != b'`').map(<[u8]>::len).max().unwrap_or(0)
}

/// A block of code that no line of the text can end.
pub fn block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

/// A code span outside a table.
pub fn span(text: &str) -> String {
    let longest_run = longest_run(text);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    let mut span = String::with_capacity(text.len() + 2);
    span.extend([&fence, padding]);
    push_escaped(&mut span, text, |_| false);
    span + padding + &fence
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_breaks_out_of_a_cell() {
        assert_eq!(code("a|b\n`c`"), "`` a\\|b `c` ``");
        assert_eq!(prose("use `a|b` <br>\n| x"), "use `a\\|b` \\<br\\> \\| x");
    }
}
