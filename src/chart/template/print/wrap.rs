//! Breaks long actions between their arguments.
//!
//! Code is printed with marks, which are characters that the YAML writer and quoted strings always escape.

use memchr::{memchr2, memchr3_iter};

/// A space at which the line may be broken.
pub const BREAK: char = '\u{1}';
/// These two enclose what is within parentheses.
pub const DEEPER: char = '\u{2}';
pub const SHALLOWER: char = '\u{3}';

/// A line that is longer than this is broken into lines that fit [`WIDTH`].
const LONGEST: usize = 140;
const WIDTH: usize = 120;

pub fn on_one_line(code: &str) -> String {
    let (mut line, mut done) = (String::with_capacity(code.len()), 0);
    for mark in memchr3_iter(BREAK as u8, DEEPER as u8, SHALLOWER as u8, code.as_bytes()) {
        line.push_str(&code[done..mark]);
        if code[mark..].starts_with(BREAK) {
            line.push(' ');
        }
        done = mark + 1;
    }
    line + &code[done..]
}

/// Most of a CRD has no marks, so it is copied from one marked line to the next.
pub fn long_lines(text: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(mark) = memchr2(BREAK as u8, DEEPER as u8, rest.as_bytes()) {
        let start = rest[..mark].rfind('\n').map_or(0, |newline| newline + 1);
        let end = rest[mark..].find('\n').map_or(rest.len(), |newline| mark + newline + 1);
        out.push_str(&rest[..start]);
        match on_one_line(&rest[start..end]) {
            line if line.len() > LONGEST => wrap(&rest[start..end], &mut out),
            line => out.push_str(&line),
        }
        rest = &rest[end..];
    }
    out + rest
}

/// Text between two breaks, and how many parentheses are open where it starts.
struct Word {
    text: String,
    depth: usize,
}

/// A line is broken before the first argument that does not fit as a whole.
fn wrap(line: &str, out: &mut String) {
    let (mut words, mut depth) = (Vec::new(), 0);
    for text in line.split(BREAK) {
        words.push(Word { text: on_one_line(text), depth });
        depth =
            (depth + text.matches(DEEPER).count()).saturating_sub(text.matches(SHALLOWER).count());
    }
    let indent = line.len() - line.trim_start_matches(' ').len();
    let mut column = 0;
    for (position, word) in words.iter().enumerate() {
        let within = words[position + 1..].iter().take_while(|later| later.depth > word.depth);
        let length = word.text.len() + within.map(|later| later.text.len() + 1).sum::<usize>();
        let start = indent + 2 + 2 * word.depth;
        if position > 0 && column + 1 + length > WIDTH && column > start + WIDTH / 8 {
            out.push('\n');
            out.push_str(&" ".repeat(start));
            column = start;
        } else if position > 0 {
            out.push(' ');
            column += 1;
        }
        out.push_str(&word.text);
        column += word.text.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_stays_whole_if_it_can() {
        let [a, b, c] = ["a", "b", "c"].map(|letter| letter.repeat(50));
        let line = format!("  f{BREAK}{a}{BREAK}({DEEPER}{b}{BREAK}{c}{SHALLOWER})\n");
        assert_eq!(long_lines(&line), format!("  f {a}\n    ({b} {c})\n"));
    }
}
