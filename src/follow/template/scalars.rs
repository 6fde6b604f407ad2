//! Changes a scalar that a template puts together from text and values, such as an image.

use std::ops::Range;

use super::{Patcher, Site, Way, together};
use crate::yaml::{self, Node, Path};

/// A default that occurs in a rendered text.
struct Piece {
    range: Range<usize>,
    file: &'static str,
    key: Path,
    default: Node,
}

impl<'a> Patcher<'a> {
    pub(super) fn scalar_ways(&self, site: &Site<'a>, old: &Node, new: &Node) -> Vec<Way> {
        let mut defaults = Vec::new();
        for (key, value) in self.values_of(site) {
            value.walk(&mut |below, leaf| {
                let key = Path([&key.0[..], &below.0].concat());
                defaults.extend((!leaf.has_children()).then(|| ("values.yaml", key, leaf.clone())));
                true
            });
        }
        // Most charts fall back on this where `tag` is empty.
        defaults.push((
            "Chart.yaml",
            Path::of("appVersion"),
            self.document(site, "Chart.yaml")["appVersion"].clone(),
        ));
        let [from, to] = [old, new]
            .map(|node| self.names.plain(&node.scalar_text().unwrap_or_default()).into_owned());

        let text_of = |default: &Node| default.scalar_text().unwrap_or_default();
        let whole = defaults.iter().filter(|(.., default)| text_of(default) == from);
        let mut ways: Vec<Way> =
            whole.flat_map(|(file, key, _)| self.set_in(site, file, key, Some(new))).collect();
        defaults.sort_by_key(|(.., default)| std::cmp::Reverse(text_of(default).len()));
        let mut pieces: Vec<Piece> = Vec::new();
        for (file, key, default) in defaults {
            let text = text_of(&default);
            let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() || c == 'v');
            let is_free = |range: &Range<usize>| {
                is_edge(from[..range.start].chars().next_back())
                    && is_edge(from[range.end..].chars().next())
                    && pieces.iter().all(|piece| {
                        piece.range.end <= range.start || range.end <= piece.range.start
                    })
            };
            let found = from.rmatch_indices(&text).map(|(at, _)| at..at + text.len()).find(is_free);
            pieces.extend(found.filter(|_| !text.is_empty() && text != from).map(|range| Piece {
                range,
                file,
                key,
                default,
            }));
        }
        pieces.sort_by_key(|piece| piece.range.start);
        if let Some(parts) = divided(&from, &pieces, &to).filter(|_| !pieces.is_empty()) {
            let changed = pieces
                .iter()
                .zip(parts)
                .filter(|(piece, part)| from[piece.range.clone()] != **part);
            let set = |(piece, part): (&Piece, &str)| {
                let typed = yaml::resolve(part).filter(|_| piece.default.as_str().is_none());
                self.set_in(
                    site,
                    piece.file,
                    &piece.key,
                    Some(&typed.map_or(part.into(), Node::from)),
                )
            };
            ways.extend(together(changed.map(set).collect()));
        }
        ways.extend(self.in_literal_text(site, &from, &to));
        ways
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
fn divided<'t>(from: &str, pieces: &[Piece], to: &'t str) -> Option<Vec<&'t str>> {
    let (first, last) = (pieces.first()?, pieces.last()?);
    let mut rest =
        to.strip_prefix(&from[..first.range.start])?.strip_suffix(&from[last.range.end..])?;
    let mut parts = Vec::new();
    for pair in pieces.windows(2) {
        let between = &from[pair[0].range.end..pair[1].range.start];
        // The last colon of an image is that of its tag, and the first slash that of its registry.
        let (part, after) = if between.starts_with([':', '@']) {
            rest.rsplit_once(between)
        } else {
            rest.split_once(between)
        }?;
        parts.push(part);
        rest = after;
    }
    parts.push(rest);
    Some(parts)
}
