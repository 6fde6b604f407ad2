//! The findings of a comparison, grouped so that a release fits on a screen or two.

use std::collections::BTreeMap;

use super::shared_ends;
use crate::chart::markdown;
use crate::check::compat::{Class, Finding};
use crate::support::diagnostic::listing;

/// How many things one line names, and how many lines a kind gets, unless it is breaking.
const PER_LINE: usize = 3;
const LINES: usize = 6;
const WIDTH: usize = 100;

/// Something, and what is to be said of it.
type Line = (String, Vec<String>);

struct Group {
    kind: &'static str,
    lines: Vec<Line>,
}

/// Where waived findings are listed. A waiver changes the version, and not what happens to an installer.
#[derive(Clone, Copy, PartialEq)]
pub enum Waived {
    Apart,
    InPlace,
}

fn sections(findings: &[Finding], waived: Waived) -> Vec<(&'static str, Vec<Group>)> {
    let heading = |finding: &Finding| match finding.class {
        _ if finding.waived.is_some() && waived == Waived::Apart => "Waived",
        Class::Breaking => "Breaking",
        Class::Feature => "Features",
        Class::Fix => "Fixes",
    };
    let section = |title: &'static str| {
        // A removed group of values stands for its keys.
        let shown = findings.iter().filter(|finding| finding.group.is_none());
        let under_heading: Vec<&Finding> =
            shown.filter(|finding| heading(finding) == title).collect();
        (
            title,
            under_heading
                .chunk_by(|a, b| a.kind == b.kind)
                .map(|findings| group(findings, title == "Breaking"))
                .collect::<Vec<_>>(),
        )
    };
    ["Breaking", "Features", "Fixes", "Waived"]
        .into_iter()
        .map(section)
        .filter(|(_, groups)| !groups.is_empty())
        .collect()
}

fn group(findings: &[&Finding], is_in_full: bool) -> Group {
    let kind = findings[0].kind;
    if kind == "descriptions-changed" {
        let count: usize =
            findings.iter().filter_map(|finding| finding.item.parse::<usize>().ok()).sum();
        return Group { kind, lines: vec![(count.to_string(), Vec::new())] };
    }
    let (shared, others) = shared_ends::split(findings);
    let mut lines: Vec<Line> = shared.iter().map(|group| shared_line(group)).collect();
    lines.extend(plain_lines(&others));
    if !is_in_full {
        let more = |count: usize| format!("and {count} more");
        for (_, others) in lines.iter_mut().filter(|(_, others)| others.len() > PER_LINE + 1) {
            let cut = others.split_off(PER_LINE);
            others.push(more(cut.len()));
        }
        if lines.len() > LINES + 1 {
            let cut = lines.split_off(LINES);
            lines.push((more(cut.len()), Vec::new()));
        }
    }
    Group { kind, lines }
}

fn object_with_setting(finding: &Finding) -> String {
    let Finding { object, with, .. } = finding;
    with.as_ref().map_or(object.clone(), |setting| format!("{object} with {setting}"))
}

fn with_reason(lead: String, finding: &Finding) -> String {
    finding.waived.as_ref().map_or(lead.clone(), |reason| format!("{lead} ({reason})"))
}

fn shared_line(group: &[&Finding]) -> Line {
    let mut places: BTreeMap<String, usize> = BTreeMap::new();
    for finding in group {
        *places.entry(object_with_setting(finding)).or_default() += 1;
    }
    let objects = places.into_iter().map(|(object, count)| match count {
        1 => object,
        _ => format!("{object} ({count} places)"),
    });
    (with_reason(shared_ends::item(group), group[0]), objects.collect())
}

/// Goes by object, or by item if many objects share one, whichever is shorter.
fn plain_lines(findings: &[&Finding]) -> Vec<Line> {
    let by = |sides: fn(String, String) -> (String, String)| {
        let mut lines: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for finding in findings {
            let (lead, other) = sides(object_with_setting(finding), finding.item.clone());
            let others = lines.entry(with_reason(lead, finding)).or_default();
            others.extend(Some(other).filter(|other| !other.is_empty()));
        }
        Vec::from_iter(lines)
    };
    let (by_object, by_item) =
        (by(|object, item| (object, item)), by(|object, item| (item, object)));
    let have_items = findings.iter().all(|finding| !finding.item.is_empty());
    if by_item.len() < by_object.len() && have_items { by_item } else { by_object }
}

pub fn text(findings: &[Finding], verdict: &str) -> String {
    let mut text = String::new();
    for (title, groups) in sections(findings, Waived::Apart) {
        text += &format!("{title}\n");
        for Group { kind, lines } in groups {
            text += &format!("  {kind}\n");
            text.extend(lines.into_iter().map(wrapped));
        }
        text.push('\n');
    }
    format!("{text}{verdict}\n")
}

/// Breaks a line between the things that it names, and inside one only if that is too long.
fn wrapped((lead, others): Line) -> String {
    let (mut rows, mut row) = (Vec::new(), format!("    {lead}"));
    for (index, other) in others.iter().enumerate() {
        row.push(if index == 0 { ':' } else { ',' });
        if row.chars().count() + other.chars().count() + 2 <= WIDTH {
            row += &format!(" {other}");
        } else {
            rows.push(std::mem::replace(&mut row, format!("      {other}")));
        }
    }
    rows.push(row);
    let options = textwrap::Options::new(WIDTH)
        .subsequent_indent("        ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    rows.iter().map(|row| textwrap::fill(row, &options) + "\n").collect()
}

fn in_words(kind: &str) -> String {
    kind.replace('-', " ").replace("crd", "CRD").replace("api", "API")
}

/// Each line of the summary as a sentence of its own, with the kind of its findings.
pub fn sentences(findings: &[Finding]) -> Vec<(&'static str, String)> {
    let mut sentences = Vec::new();
    for (title, groups) in sections(findings, Waived::InPlace) {
        let start = if title == "Breaking" { "BREAKING: " } else { "" };
        for Group { kind, lines } in groups {
            let words = in_words(kind);
            let what = words[..1].to_uppercase() + &words[1..];
            for (lead, others) in lines {
                let others = if others.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", listing(others))
                };
                sentences.push((kind, format!("{start}{what}: {lead}{others}")));
            }
        }
    }
    sentences
}

pub fn markdown(findings: &[Finding], verdict: &str, waived: Waived) -> String {
    let show = |text: &String| {
        if text.starts_with("and ") { markdown::text(text) } else { markdown::code(text) }
    };
    let mut text = format!("{verdict}\n");
    for (title, groups) in sections(findings, waived) {
        text += &format!("\n### {title}\n\n");
        for Group { kind, lines } in groups {
            text += &format!("- {}\n", in_words(kind));
            for (lead, others) in lines {
                let others = others.iter().map(show).collect::<Vec<_>>().join(", ");
                text += &format!(
                    "  - {}{}{others}\n",
                    show(&lead),
                    if others.is_empty() { "" } else { ": " }
                );
            }
        }
    }
    text
}
