//! Changes a scalar that a template puts together from text and values, such as an image.

use std::ops::Range;

use super::{Patcher, Site, Way, together};
use crate::kube::Image;
use crate::yaml::{self, Data, Node, Path};

/// Helm reads a default as a float, and prints this one as `1e+06`.
const MIN_WITH_EXPONENT: u64 = 1_000_000;

/// A default that a template may print.
#[derive(Clone)]
struct Setting {
    file: &'static str,
    key: Path,
    content: Node,
}

impl Setting {
    fn text(&self) -> String {
        self.content.scalar_text().unwrap_or_default()
    }
}

impl<'a> Patcher<'a> {
    pub(super) fn scalar_ways(&self, site: &Site<'a>, old: &Node, new: &Node) -> Vec<Way> {
        let [from, to] = [old, new]
            .map(|node| self.names.plain(&node.scalar_text().unwrap_or_default()).into_owned());
        let mut values = Vec::new();
        for (key, value) in self.values_of(site) {
            value.walk(&mut |below, leaf| {
                let key = Path([&key.0[..], &below.0].concat());
                values.extend((!leaf.has_children()).then(|| Setting {
                    file: "values.yaml",
                    key,
                    content: leaf.clone(),
                }));
                true
            });
        }
        let whole = values.iter().filter(|default| default.text() == from);
        let mut ways: Vec<Way> =
            whole.flat_map(|default| self.set(site, default, new.clone())).collect();

        // Most charts fall back on `appVersion` where `tag` is empty. Either of the two can take a new tag.
        let content = self.document(site, "Chart.yaml")["appVersion"].clone();
        let app_version = Setting { file: "Chart.yaml", key: Path::of("appVersion"), content };
        let image = Image::split(&from);
        let is_empty_tag = |default: &&Setting| {
            default.key.keys().next_back() == Some("tag") && default.text().is_empty()
        };
        let tag = values.iter().find(is_empty_tag).map(|empty| {
            let content = from[image.name().len()..].trim_start_matches(':').into();
            Setting { content, ..empty.clone() }
        });
        for fallback in [app_version].into_iter().chain(tag) {
            ways.extend(self.by_pieces(site, [&values[..], &[fallback]].concat(), &from, &to));
        }
        ways.extend(self.in_literal_text(site, &from, &to));
        ways.dedup();
        ways
    }

    fn set(&self, site: &Site<'a>, Setting { file, key, .. }: &Setting, mut new: Node) -> Vec<Way> {
        if let Data::Int(number) = new.data
            && number.unsigned_abs() >= MIN_WITH_EXPONENT
        {
            new = number.to_string().as_str().into();
        }
        // `appVersion` goes into a label, which cannot hold a digest.
        if *file == "Chart.yaml" && new.text().contains('@') {
            Vec::new()
        } else {
            self.set_in(site, file, key, Some(&new))
        }
    }

    /// Sets each default that occurs in the old text to what stands in its place in the new.
    fn by_pieces(
        &self,
        site: &Site<'a>,
        mut defaults: Vec<Setting>,
        from: &str,
        to: &str,
    ) -> Vec<Way> {
        defaults.sort_by_key(|default| std::cmp::Reverse(default.text().len()));
        let mut pieces: Vec<(Range<usize>, Setting)> = Vec::new();
        for default in defaults {
            let text = default.text();
            let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() || c == 'v');
            let is_free = |range: &Range<usize>| {
                is_edge(from[..range.start].chars().next_back())
                    && is_edge(from[range.end..].chars().next())
                    && pieces
                        .iter()
                        .all(|(taken, _)| taken.end <= range.start || range.end <= taken.start)
            };
            let found = from.rmatch_indices(&text).map(|(at, _)| at..at + text.len()).find(is_free);
            pieces.extend(found.filter(|_| !text.is_empty()).map(|range| (range, default)));
        }
        pieces.sort_by_key(|(range, _)| range.start);
        let ranges = Vec::from_iter(pieces.iter().map(|(range, _)| range.clone()));
        let Some(parts) = divided(from, &ranges, to) else { return Vec::new() };
        let changed =
            pieces.iter().zip(parts).filter(|((range, _), part)| from[range.clone()] != **part);
        let set = |((_, default), part): (&(_, Setting), &str)| {
            let typed = yaml::resolve(part).filter(|_| default.content.as_str().is_none());
            self.set(site, default, typed.map_or(part.into(), Node::from))
        };
        together(changed.map(set).collect())
    }

    /// Replaces the words that differ, where the template or one of its helpers spells them out once.
    fn in_literal_text(&self, site: &Site<'a>, from: &str, to: &str) -> Option<Way> {
        let words = |text| -> Vec<&str> {
            str::split_inclusive(text, [' ', '\n', '=', ':', '/', ',']).collect()
        };
        let (old, new) = (words(from), words(to));
        let start = old
            .iter()
            .zip(&new)
            .take_while(|(a, b)| a == b)
            .count()
            .min(old.len().saturating_sub(1));
        let end = old[start..]
            .iter()
            .rev()
            .zip(new[start..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let end = end.min((old.len() - start).saturating_sub(1));
        let [old, new] = [old, new].map(|words| words[start..words.len() - end].concat());
        self.templates.sources(site).into_iter().find_map(|Site { file, block, .. }| {
            let range = block.value.start..block.end;
            let mut found = file.actions.masked[range.clone()]
                .match_indices(&old)
                .map(|(at, _)| range.start + at);
            let at = found.next().filter(|_| !old.is_empty() && found.next().is_none())?;
            self.splice(file, at..at + old.len(), &new)
        })
    }
}

/// The parts of `to` that stand where `from` has its pieces, if the text around them is the same.
fn divided<'t>(from: &str, pieces: &[Range<usize>], to: &'t str) -> Option<Vec<&'t str>> {
    let (first, last) = (pieces.first()?, pieces.last()?);
    let mut rest = to.strip_prefix(&from[..first.start])?.strip_suffix(&from[last.end..])?;
    let mut parts = Vec::new();
    for pair in pieces.windows(2) {
        let between = &from[pair[0].end..pair[1].start];
        // An image's tag starts at the last colon before its digest, and its registry ends at the first slash.
        let at = match between.starts_with(':') {
            true => rest.split('@').next()?.rfind(between)?,
            false => rest.find(between)?,
        };
        parts.push(&rest[..at]);
        rest = &rest[at + between.len()..];
    }
    parts.push(rest);
    Some(parts)
}
