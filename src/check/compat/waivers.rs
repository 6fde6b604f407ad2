//! Which findings `release.toml` waives.

use std::collections::HashMap;

use super::Finding;
use crate::config::Waiver;
use crate::support::wildcard::matches_with_stars;

/// A waiver for a removed group holds for its keys, and waivers for all its keys hold for the group.
pub fn apply(waivers: &[&Waiver], findings: &mut [Finding]) {
    let mut of_groups: HashMap<String, Option<String>> = HashMap::new();
    for finding in findings.iter_mut() {
        let ids = ids(finding);
        finding.waived = waivers
            .iter()
            .find(|waiver| ids.iter().any(|id| matches_with_stars(&waiver.finding, id)))
            .map(|waiver| waiver.reason.clone());
        if let Some(group) = &finding.group {
            let so_far = of_groups.entry(id_at(finding, group)).or_insert(finding.waived.clone());
            so_far.take_if(|_| finding.waived.is_none());
        }
    }
    for finding in findings.iter_mut().filter(|finding| finding.waived.is_none()) {
        finding.waived = of_groups.remove(&finding.id()).flatten();
    }
}

/// The finding's own id, and that of each removed group around its key.
fn ids(finding: &Finding) -> Vec<String> {
    let is_removed = |key: &&str| finding.group.as_ref().is_some_and(|top| key.len() >= top.len());
    let around = finding.item.match_indices('.').map(|(dot, _)| &finding.item[..dot]);
    around.filter(is_removed).map(|group| id_at(finding, group)).chain([finding.id()]).collect()
}

fn id_at(finding: &Finding, item: &str) -> String {
    Finding { item: item.to_owned(), ..finding.clone() }.id()
}
