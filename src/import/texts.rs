//! The `[[chart.set]]` rules for texts that hold the release's name, and that no reference takes along.

use std::collections::{BTreeMap, BTreeSet};

use super::document::Table;
use super::homes::Homes;
use super::old_chart::OldChart;
use super::translation::is_in_name;
use crate::check::effects::{Address, Snapshot};
use crate::kube;

/// `new` is a render of the chart without these rules, with its options on.
pub fn rules(old: &OldChart, homes: &Homes, new: &Snapshot) -> Vec<Table> {
    let layer = &homes.layer;
    let trials = old.behaviours.iter().filter(|own| own.is_switch()).flat_map(|own| &own.trials);
    let switched = trials.flat_map(|trial| {
        trial
            .after
            .0
            .iter()
            .filter(|(name, _)| trial.changes.iter().any(|change| change.object == **name))
    });

    let mut places: BTreeMap<(String, String, String), BTreeSet<String>> = BTreeMap::new();
    for (name, seen) in old.objects.iter().chain(switched).filter(|(name, _)| homes.is_ruled(name))
    {
        let (Some(member), Some(twin)) = (layer.member(name), new.0.get(name)) else { continue };
        for (address, node) in Address::default().descendants(&seen.written) {
            let is_label = address.keys().any(|key| kube::LABEL_MAPS.contains(&key));
            let path = old
                .marks
                .occur_in(node.text())
                .then(|| layer.translate_address(&address).path_in(&member.root));
            let Some(path) = path.flatten().filter(|_| !is_label) else { continue };
            // A reference may have followed, so the render's text is found by position.
            let (written, rendered) = (member.root.at(&path).text(), twin.written.at(&path).text());
            for word in words(node.text()).filter(|word| old.marks.occur_in(word)) {
                let candidates = [layer.translate_text(word), old.marks.plain(word)];
                let text = candidates.into_iter().find(|text| {
                    [written, rendered].iter().all(|whole| words(whole).any(|own| own == text))
                });
                if let Some(text) = text {
                    let rule =
                        (text, old.marks.scheme(word), layer.spell(name, &address).join("."));
                    places.entry(rule).or_default().insert(member.target());
                }
            }
        }
    }
    let table = |((text, to, path), targets): ((String, String, String), BTreeSet<String>)| {
        Table::new("set")
            .targets(targets, layer)
            .with("path", path)
            .with("text", text)
            .with("to", to)
    };
    places.into_iter().map(table).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c))
}
