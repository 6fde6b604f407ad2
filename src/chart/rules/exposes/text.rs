//! `text`: the occurrences of some text become the value, and the rest of each string stays.

use std::collections::BTreeSet;
use std::ops::Range;

use super::site::{Footing, Site};
use crate::chart::rules::Context;
use crate::kube;
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::source::Located;
use crate::yaml::{self, Path};

/// Narrows each site to the occurrences at or below it.
pub fn narrow<'a>(
    context: &Context,
    wanted: &Located,
    sites: Vec<Site<'a>>,
) -> Result<Vec<Site<'a>>> {
    let mut found = Vec::new();
    for site in &sites {
        let mut add = |path: &Path, footing| {
            found.push(Site {
                field: site.field.object.at(path.clone()),
                footing,
                entry: None,
                ..*site
            })
        };
        let node = site.object.root.at(&site.field.path);
        match &site.footing {
            Footing::Text(range) | Footing::InFile(yaml::Slot { range, .. }, _) => {
                for own in occurrences(&wanted.value, node.text())
                    .filter(|own| range.start <= own.start && own.end <= range.end)
                {
                    add(&site.field.path, Footing::Text(own));
                }
            }
            Footing::Field => node.walk(&mut |below, node| {
                let path = Path([&site.field.path.0[..], &below.0].concat());
                match path.keys().next() {
                    Some("apiVersion" | "kind") => return false,
                    Some("data") if site.object.is(kube::SECRET) => return false,
                    _ if node.as_str().is_none()
                        && node.scalar_text().as_ref() == Some(&wanted.value) =>
                    {
                        add(&path, Footing::Field)
                    }
                    _ => occurrences(&wanted.value, node.text())
                        .for_each(|own| add(&path, Footing::Text(own))),
                }
                true
            }),
            _ => {}
        }
    }
    if !sites.is_empty() {
        let objects: BTreeSet<String> =
            sites.iter().map(|site| site.object.id.to_string()).collect();
        let missed = || {
            Error::input(format!("`{}` does not occur there in {}", wanted.value, listing(objects)))
                .at(wanted.place.clone())
                .help("write it exactly as the manifests have it, or mend `path`")
        };
        context.settings.misses.note(&wanted.place, found.first().ok_or_else(missed))?;
    }
    Ok(found)
}

/// A number does not occur within a longer one: 80 is in neither 8080 nor 10.80.0.1.
fn occurrences<'t>(wanted: &'t str, string: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_cut = move |range: &Range<usize>| {
        let (before, after) = (&string[..range.start], &string[range.end..]);
        wanted.starts_with(is_digit)
            && before.strip_suffix('.').unwrap_or(before).ends_with(is_digit)
            || wanted.ends_with(is_digit)
                && after.strip_prefix('.').unwrap_or(after).starts_with(is_digit)
    };
    string
        .match_indices(wanted)
        .map(|(start, _)| start..start + wanted.len())
        .filter(move |range| !is_cut(range))
}
