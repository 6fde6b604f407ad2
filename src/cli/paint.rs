//! Colours a command's output, for a terminal.

use clap::builder::styling::{AnsiColor, Style};

use super::args::Command;

pub fn paint(command: &Command, text: &str) -> String {
    let line: fn(&str) -> String = match command {
        Command::Check(_) | Command::Release(_) => diff_line,
        Command::Preview(flags) if flags.changes => diff_line,
        Command::Preview(_) => yaml_line,
        Command::Diff(flags) if !flags.markdown => summary_line,
        _ => str::to_owned,
    };
    text.split_inclusive('\n').map(line).collect()
}

fn summary_line(line: &str) -> String {
    let style = match line {
        "Breaking\n" => AnsiColor::Red.on_default(),
        "Features\n" => AnsiColor::Green.on_default(),
        "Fixes\n" => AnsiColor::Cyan.on_default(),
        _ if line.starts_with([' ', '\n']) => return line.to_owned(),
        _ => Style::new(),
    };
    styled(style.bold(), line)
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
