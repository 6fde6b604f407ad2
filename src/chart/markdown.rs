//! Puts any text into one line, or one table cell, of Markdown.

fn on_one_line(text: &str) -> String {
    text.split(char::is_control).collect::<Vec<_>>().join(" ")
}

/// Text that is to show exactly as it is.
pub fn text(text: &str) -> String {
    let escape =
        |c: char| if "\\`*_[]<>|#&".contains(c) { format!("\\{c}") } else { c.to_string() };
    on_one_line(text).chars().map(escape).collect()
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

pub fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", on_one_line(text).replace('|', "\\|"))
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
