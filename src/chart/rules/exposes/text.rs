//! `text`: the occurrences of some text become the value, and the rest of each string stays.

use std::collections::BTreeSet;
use std::ops::Range;

use super::site::{ExistingContent, Site};
use crate::chart::rules::Context;
use crate::kube;
use crate::project::images;
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::source::Located;
use crate::yaml::Path;

/// Narrows each site to the occurrences at or below it.
pub fn narrow<'a>(
    context: &Context,
    wanted: &Located,
    sites: Vec<Site<'a>>,
) -> Result<Vec<Site<'a>>> {
    let mut found = Vec::new();
    for site in &sites {
        for (path, existing) in within(site, wanted)? {
            found.push(Site { field: site.field.object.at(path), existing, entry: None, ..*site });
        }
    }
    if !sites.is_empty() {
        let objects: BTreeSet<String> =
            sites.iter().map(|site| site.object.id.to_string()).collect();
        let missed = || {
            Error::input(format!("`{}` does not occur there in {}", wanted.value, listing(objects)))
                .at(wanted.place.clone())
                .help("write it as the manifests have it, or fix `path`; the base64 `data` of a Secret is not searched")
        };
        context.settings.misses.note(&wanted.place, found.first().ok_or_else(missed))?;
    }
    Ok(found)
}

fn within(
    site: &Site,
    Located { value: wanted, place }: &Located,
) -> Result<Vec<(Path, ExistingContent)>> {
    let (object, start) = (site.object, &site.field.path);
    let refusal =
        |problem: String, help: &str| Err(Error::input(problem).at(place.clone()).help(help));
    let in_range = |range: &Range<usize>, existing: fn(Range<usize>) -> ExistingContent| {
        let inside = occurrences(wanted, object.root.at(start).text())
            .filter(|found| range.start <= found.start && found.end <= range.end);
        Ok(inside.map(|found| (start.clone(), existing(found))).collect())
    };
    let is_number = wanted.parse::<u32>().is_ok_and(|number| number.to_string() == *wanted);
    match &site.existing {
        ExistingContent::Text(range) => return in_range(range, ExistingContent::Text),
        ExistingContent::InFile(slot, _) if is_number => {
            return in_range(&slot.range, ExistingContent::NumberInFile);
        }
        ExistingContent::InFile(..) => {
            let problem = "within a field of a file, only a number can be a value, since other \
                text could break its quotes";
            return refusal(problem.into(), "remove `text`, to expose the whole field");
        }
        ExistingContent::Field => {}
        _ => return Ok(Vec::new()),
    }

    let mut found = Vec::new();
    object.root.at(start).walk(&mut |below, node| {
        let path = Path([&start.0[..], &below.0].concat());
        match path.keys().next() {
            Some("apiVersion" | "kind") => return false,
            Some("data") if object.is(kube::SECRET) => return false,
            _ if node.as_str().is_none() && node.scalar_text().as_ref() == Some(wanted) => {
                found.push((path.clone(), ExistingContent::Field))
            }
            _ => found.extend(
                occurrences(wanted, node.text())
                    .map(|found| (path.clone(), ExistingContent::Text(found))),
            ),
        }
        true
    });
    // A value on an image takes the place of the image's own values, which has to be asked for.
    let images = images::occurrences(object);
    match found.iter().find(|(path, _)| images.iter().any(|(image, ..)| image == path)) {
        Some((path, _)) => refusal(
            format!(
                "`{wanted}` is a part of the image in `{path}` of {}, whose parts are values already",
                object.id
            ),
            "narrow the rule with `path`; [chart.rename] gives an image's parts other keys",
        ),
        None => Ok(found),
    }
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
