//! Colours YAML and diffs. For a terminal only.

use anstyle::{AnsiColor, Style};

/// Colours the lines of a unified diff, or else of YAML.
pub fn paint(text: &str) -> String {
    let is_diff = text.starts_with("--- ");
    text.split_inclusive('\n')
        .map(|line| if is_diff { diff_line(line) } else { yaml_line(line) })
        .collect()
}

fn styled(style: Style, text: &str) -> String {
    let body = text.trim_end_matches('\n');
    format!("{style}{body}{style:#}{}", &text[body.len()..])
}

fn diff_line(line: &str) -> String {
    match line.as_bytes() {
        [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => {
            styled(Style::new().bold(), line)
        }
        [b'-', ..] => styled(AnsiColor::Red.on_default(), line),
        [b'+', ..] => styled(AnsiColor::Green.on_default(), line),
        [b'@', ..] => styled(AnsiColor::Cyan.on_default(), line),
        _ => line.to_owned(),
    }
}

fn yaml_line(line: &str) -> String {
    if line.starts_with('#') || line == "---\n" {
        return styled(Style::new().dimmed(), line);
    }
    let start = line.len() - line.trim_start_matches([' ', '-']).len();
    match line[start..]
        .split_once(':')
        .filter(|(key, rest)| !key.contains(' ') && rest.starts_with([' ', '\n']))
    {
        Some((key, rest)) => {
            format!("{}{}:{rest}", &line[..start], styled(AnsiColor::Blue.on_default(), key))
        }
        None => line.to_owned(),
    }
}
