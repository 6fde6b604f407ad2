//! Breaks long actions between their arguments.
//!
//! Code is printed with marks, which are characters that the YAML writer and quoted strings always escape.

/// A space at which the line may be broken.
pub const BREAK: char = '\u{1}';
/// These two enclose what is within parentheses.
pub const DEEPER: char = '\u{2}';
pub const SHALLOWER: char = '\u{3}';

/// A line that is longer than this is broken into lines that fit [`WIDTH`].
const LONGEST: usize = 140;
const WIDTH: usize = 120;

pub fn on_one_line(code: &str) -> String {
    code.replace([DEEPER, SHALLOWER], "").replace(BREAK, " ")
}

pub fn long_lines(text: String) -> String {
    if memchr::memchr2(BREAK as u8, DEEPER as u8, text.as_bytes()).is_none() {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match memchr::memchr2(BREAK as u8, DEEPER as u8, line.as_bytes()) {
            Some(_) if on_one_line(line).len() > LONGEST => wrap(line, &mut out),
            Some(_) => out.push_str(&on_one_line(line)),
            None => out.push_str(line),
        }
    }
    out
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
        assert_eq!(long_lines(line), format!("  f {a}\n    ({b} {c})\n"));
    }
}
