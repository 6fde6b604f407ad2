//! The findings of a comparison, grouped so that a release fits on a screen or two.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::brief::brief;
use super::sections::{self, BREAKING, Entry, NOTICED, SECURITY, Section, Waived};
use super::shared_ends;
use crate::chart::markdown;
use crate::check::compat::{Class, Finding};
use crate::kube::Image;
use crate::support::diagnostic::listing;

/// How many things one line names, and how many lines a kind gets.
type Limits = [usize; 2];
const IN_FULL: Limits = [usize::MAX; 2];
const MANY: Limits = [20, 20];
const FEW: Limits = [3, 6];
const WIDTH: usize = 100;

/// An object or an item, with its old and new value.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Phrase {
    name: String,
    values: Option<[Option<String>; 2]>,
    /// How many things it stands for, if it ends a shortened list.
    more: usize,
}

/// Something, and what is to be said of it.
type Line = (Phrase, Vec<Phrase>);

struct Group {
    heading: String,
    lines: Vec<Line>,
}

impl Phrase {
    fn of(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    fn of_item(name: String, entry: &Entry) -> Self {
        let mut values = entry.values().map(brief);
        // An image that keeps its name needs only its new tag.
        if let (Some([Some(old), Some(new)]), "image-changed") = (&mut values, entry.finding.kind)
            && let Some(tag) = new.strip_prefix(&format!("{}:", Image::split(old).name()))
        {
            *new = tag.to_owned();
        }
        Self { values, ..Self::of(name) }
    }

    fn with_reason(mut self, entry: &Entry) -> Self {
        self.name.extend(entry.finding.waived.as_ref().map(|reason| format!(" ({reason})")));
        self
    }

    /// Joins the hardening that one container lacks into one phrase, and tells whether it has.
    fn takes_in(&mut self, next: &Self) -> bool {
        let are_unset = [&self.values, &next.values] == [&Some([None, None]); 2];
        let setting = next
            .name
            .split_once("].securityContext.")
            .filter(|(container, _)| are_unset && self.name.starts_with(&format!("{container}]")));
        setting.inspect(|(_, setting)| self.name += &format!(", {setting}")).is_some()
    }

    /// `quote` gets all text that comes from a release.
    fn show(&self, quote: fn(&str) -> String) -> String {
        let name = quote(&self.name);
        match &self.values {
            _ if self.more > 0 => format!("and {} more", self.more),
            None => name,
            Some([None, None]) => format!("{name}: not set, unlike in older containers"),
            Some(values) => {
                let [old, new] =
                    values.each_ref().map(|it| it.as_deref().map_or("(none)".into(), quote));
                format!("{name}: {old} → {new}")
            }
        }
    }
}

fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn groups(findings: &[Finding], waived: Waived) -> Vec<(&'static str, Vec<Group>)> {
    let of_section = |Section { title, entries }: Section| {
        let of_heading = |entries: &[Entry]| match title {
            SECURITY | BREAKING => group(entries, IN_FULL),
            NOTICED => group(entries, MANY),
            _ if entries[0].change.is_some() => group(entries, [FEW[0], MANY[1]]),
            _ => group(entries, FEW),
        };
        (title, entries.chunk_by(|a, b| a.heading() == b.heading()).map(of_heading).collect())
    };
    let mut all: Vec<(_, Vec<_>)> =
        sections::sections(findings, waived).into_iter().map(of_section).collect();
    let lines = Vec::from_iter(
        sections::restarts(findings).into_iter().map(|it| (Phrase::of(it), Vec::new())),
    );
    if !lines.is_empty() {
        let at = all.iter().take_while(|(title, _)| [SECURITY, BREAKING].contains(title)).count();
        if all.get(at).is_none_or(|(title, _)| *title != NOTICED) {
            all.insert(at, (NOTICED, Vec::new()));
        }
        all[at].1.insert(0, Group { heading: "pods-restart".into(), lines });
    }
    all
}

fn group(entries: &[Entry], [per_line, max_lines]: Limits) -> Group {
    let heading = entries[0].heading();
    if heading == "descriptions-changed" {
        let count: usize =
            entries.iter().filter_map(|it| it.finding.item.parse::<usize>().ok()).sum();
        return Group { heading, lines: vec![(Phrase::of(count.to_string()), Vec::new())] };
    }
    let (shared, others) = shared_ends::split(entries);
    let mut lines: Vec<Line> = shared.iter().map(|group| shared_line(group)).collect();
    lines.extend(plain_lines(&others));
    let more = |more: usize| Phrase { more, ..Phrase::default() };
    for (_, others) in &mut lines {
        others.dedup_by(|next, first| first.takes_in(next));
        let kept = if have_values(others) { per_line.max(MANY[0]) } else { per_line };
        if others.len().saturating_sub(1) > kept {
            let cut = others.split_off(kept);
            others.push(more(cut.len()));
        }
    }
    if lines.len().saturating_sub(1) > max_lines {
        let cut = lines.split_off(max_lines);
        lines.push((more(cut.len()), Vec::new()));
    }
    Group { heading, lines }
}

fn shared_line(group: &[Entry]) -> Line {
    let mut places: BTreeMap<String, usize> = BTreeMap::new();
    for entry in group {
        *places.entry(entry.object()).or_default() += 1;
    }
    let objects = places.into_iter().map(|(object, count)| match count {
        1 => object,
        _ => format!("{object} ({count} places)"),
    });
    let lead = Phrase::of_item(shared_ends::item(group), &group[0]);
    (lead.with_reason(&group[0]), objects.map(Phrase::of).collect())
}

/// Goes by object, or by item if many objects share one, whichever is shorter.
fn plain_lines(entries: &[Entry]) -> Vec<Line> {
    let by = |sides: fn(Phrase, Phrase) -> (Phrase, Phrase)| {
        let mut lines: BTreeMap<Phrase, Vec<Phrase>> = BTreeMap::new();
        for entry in entries {
            let (lead, other) =
                sides(Phrase::of(entry.object()), Phrase::of_item(entry.item(), entry));
            let others = lines.entry(lead.with_reason(entry)).or_default();
            others.extend(Some(other).filter(|other| !other.name.is_empty()));
        }
        Vec::from_iter(lines)
    };
    let (by_object, by_item) =
        (by(|object, item| (object, item)), by(|object, item| (item, object)));
    let have_items = entries.iter().all(|entry| !entry.item().is_empty());
    if by_item.len() < by_object.len() && have_items { by_item } else { by_object }
}

/// Values are hard to tell apart in a row, so each then gets a line.
fn have_values(phrases: &[Phrase]) -> bool {
    phrases.iter().any(|phrase| phrase.values.is_some())
}

pub fn text(findings: &[Finding], verdict: &str) -> String {
    let mut text = String::new();
    for (title, groups) in groups(findings, Waived::Apart) {
        text += &format!("{title}\n");
        for Group { heading, lines } in groups {
            text += &format!("  {heading}\n");
            text.extend(lines.iter().map(wrapped));
        }
        text.push('\n');
    }
    format!("{text}{verdict}\n")
}

/// Breaks a line between the things that it names, and inside one only if that is too long.
fn wrapped((lead, others): &Line) -> String {
    let (mut rows, mut row) = (Vec::new(), format!("    {}", lead.show(plain)));
    for (index, other) in others.iter().enumerate() {
        let is_apart =
            have_values(others) && others.len() > 1 || index == 0 && lead.values.is_some();
        let other = other.show(plain);
        if !is_apart {
            row.push(if index == 0 { ':' } else { ',' });
        }
        if !is_apart && row.chars().count() + other.chars().count() + 2 <= WIDTH {
            row += &format!(" {other}");
        } else {
            rows.push(std::mem::replace(&mut row, format!("      {other}")));
        }
    }
    rows.push(row);
    let options = textwrap::Options::new(WIDTH)
        .subsequent_indent("        ")
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    rows.iter().map(|row| textwrap::fill(row, &options) + "\n").collect()
}

/// The same groups, for the template of a page.
pub fn outline(findings: &[Finding], verdict: &str) -> Value {
    let line = |(lead, others): &Line| json!({"lead": lead.show(plain), "others": Vec::from_iter(others.iter().map(|it| it.show(plain)))});
    let group = |Group { heading, lines }: &Group| json!({"heading": in_words(heading), "lines": Vec::from_iter(lines.iter().map(line))});
    let sections = groups(findings, Waived::Apart).into_iter().map(|(title, groups)| {
        let is_grave = [SECURITY, BREAKING].contains(&title);
        json!({"title": title, "is_grave": is_grave, "groups": Vec::from_iter(groups.iter().map(group))})
    });
    json!({"verdict": verdict, "sections": Vec::from_iter(sections)})
}

fn in_words(kind: &str) -> String {
    kind.replace('-', " ").replace("crd", "CRD").replace("api", "API")
}

/// Each line of a summary without values as a sentence of its own, with the kind of its findings. Breaks come first.
pub fn sentences(findings: &[Finding]) -> Vec<(&'static str, String)> {
    let without_details = |entry: Entry| {
        let Finding { kind, item, .. } = entry.finding;
        let item = if *kind == "object-changed" { entry.item() } else { item.clone() };
        Finding { item, detail: Default::default(), ..entry.finding.clone() }
    };
    let mut bare = Vec::from_iter(sections::entries(findings).into_iter().map(without_details));
    bare.sort();
    bare.dedup();
    let mut sentences = Vec::new();
    for findings in bare.chunk_by(|a, b| (a.class, a.kind) == (b.class, b.kind)) {
        let Finding { class, kind, .. } = findings[0];
        let (start, limits) =
            if class == Class::Breaking { ("BREAKING: ", IN_FULL) } else { ("", FEW) };
        let words = in_words(kind);
        let what = words[..1].to_uppercase() + &words[1..];
        for (lead, others) in group(&sections::entries(findings), limits).lines {
            let others = listing(others.iter().map(|other| other.show(plain)));
            let others = if others.is_empty() { others } else { format!(" ({others})") };
            sentences.push((kind, format!("{start}{what}: {}{others}", lead.show(plain))));
        }
    }
    sentences
}

pub fn markdown(findings: &[Finding], verdict: &str, waived: Waived) -> String {
    let mut text = format!("{verdict}\n");
    for (title, groups) in groups(findings, waived) {
        text += &format!("\n### {title}\n\n");
        for Group { heading, lines } in groups {
            text += &format!("- {}\n", in_words(&heading));
            for (lead, others) in &lines {
                let [first, between] = match others.len() {
                    0 => [""; 2],
                    _ if lead.values.is_some() => ["\n    - ", ", "],
                    _ if have_values(others) => ["\n    - "; 2],
                    _ => [": ", ", "],
                };
                let others = Vec::from_iter(others.iter().map(|other| other.show(markdown::span)));
                text +=
                    &format!("  - {}{first}{}\n", lead.show(markdown::span), others.join(between));
            }
        }
    }
    text
}
