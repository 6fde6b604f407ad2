//! The upgrade graph of a channel: one head, from which every entry is replaced or skipped.

use std::collections::{HashMap, HashSet};

use semver::Version;

use super::Listing;
use crate::support::diagnostic::{Error, Result, listing as list_of};
use crate::yaml::Node;

/// A channel's entries with one more. `versions` has those of the package's bundles, by name.
pub fn with(
    entries: &[Node],
    listing: &Listing,
    versions: &[(String, Version)],
) -> Result<Vec<Node>> {
    let (bundle, spec) = (listing.bundle, &listing.bundle.csv["spec"]);
    let name = bundle.csv["metadata"]["name"].text();
    let mut entries = entries.to_vec();
    if entries.iter().any(|entry| entry["name"].text() == name) {
        return require_sound(&entries).map(|()| entries);
    }
    let by_name: HashMap<&str, &Version> =
        versions.iter().rev().map(|(name, version)| (name.as_str(), version)).collect();
    let version_of = |entry: &Node| by_name.get(entry["name"].text()).copied();
    let known = entries.iter().enumerate().filter_map(|(at, entry)| Some((version_of(entry)?, at)));
    let (below, above): (Vec<_>, Vec<_>) =
        known.partition(|(version, _)| **version < bundle.version);

    let is_skipped = |name: &str| spec["skips"].items().iter().any(|skip| skip.text() == name);
    let below = below.into_iter().map(|(version, at)| (version, entries[at]["name"].text()));
    let highest_below =
        below.filter(|(_, name)| !is_skipped(name)).max().map(|(_, name)| name.to_owned());
    // A stable release follows a stable one, as it does for a chart.
    let may_precede = |version: &Version| {
        *version < bundle.version && (version.pre.is_empty() || !bundle.version.pre.is_empty())
    };
    let published = listing
        .previous
        .map(|version| (crate::olm::name_of(&bundle.package, version), version.clone()));
    let anywhere = versions
        .iter()
        .cloned()
        .chain(published)
        .filter(|(name, version)| may_precede(version) && !is_skipped(name));
    let elsewhere = anywhere.max_by(|a, b| a.1.cmp(&b.1)).map(|(name, _)| name);
    let by_hand = spec["replaces"].as_str().filter(|name| !name.is_empty()).map(str::to_owned);
    let replaces = by_hand.or(highest_below).or(elsewhere).map(|name| Node::from(name.as_str()));
    let fields = [
        ("name", Some(name.into())),
        ("replaces", replaces),
        ("skips", spec.get("skips").cloned()),
        ("skipRange", bundle.csv["metadata"]["annotations"].get("olm.skipRange").cloned()),
    ];
    // A fix for an older line would be a second head, so the next higher version becomes its way up.
    if let Some((_, at)) = above.into_iter().min() {
        let skips = entries[at]["skips"].items().iter().cloned().chain([name.into()]);
        let skips = Node::list(skips.collect::<Vec<_>>());
        entries[at].set("skips", skips);
    }
    entries.push(Node::map(fields.into_iter().filter_map(|(key, value)| Some((key, value?)))));
    require_sound(&entries).map(|()| entries)
}

/// Refuses what `opm validate` would.
fn require_sound(entries: &[Node]) -> Result<()> {
    fn name(entry: &Node) -> &str {
        entry["name"].text()
    }
    let refuse = |problem: String| {
        Err(Error::input(format!("with this release, a channel of the catalog would have {problem}"))
            .help("fix the `replaces` and `skips` of its entries, or those of the base; a base needs neither"))
    };
    let skipped: HashSet<&str> =
        entries.iter().flat_map(|entry| entry["skips"].items()).map(Node::text).collect();
    let replaced: HashSet<&str> = entries.iter().map(|entry| entry["replaces"].text()).collect();
    let is_head = |entry: &&Node| !skipped.contains(name(entry)) && !replaced.contains(name(entry));
    let head = match entries.iter().filter(is_head).collect::<Vec<_>>()[..] {
        [only] => only,
        [] => return refuse("a cycle".into()),
        ref several => {
            return refuse(format!(
                "several heads: {}",
                list_of(several.iter().map(|entry| name(entry)))
            ));
        }
    };
    let by_name: HashMap<&str, &Node> =
        entries.iter().rev().map(|entry| (name(entry), entry)).collect();
    let (mut chain, mut current) = (HashSet::from([name(head)]), Some(head));
    while let Some(next) =
        current.and_then(|entry| entry["replaces"].as_str()).filter(|next| !skipped.contains(next))
    {
        if !chain.insert(next) {
            return refuse(format!("a cycle through {next}"));
        }
        current = by_name.get(next).copied();
    }
    let stranded: Vec<&str> = entries
        .iter()
        .map(name)
        .filter(|entry| !chain.contains(entry) && !skipped.contains(entry))
        .collect();
    if stranded.is_empty() {
        Ok(())
    } else {
        refuse(format!("no way up from {}", list_of(stranded)))
    }
}
