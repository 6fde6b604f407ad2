//! The keys that show in no render. One may still matter on a cluster, as a key that guards a `lookup` does.

use super::proposal::Proposal;
use super::units::Way;
use crate::check::effects::Verdict;
use crate::check::verify;
use crate::helm::Key;

/// Settles each of them by whether the text of a template reads it.
pub fn place(Proposal { old, overlay, units, .. }: &mut Proposal) {
    let templates: Vec<String> = old.object_templates().map(|path| old.text_of(path)).collect();
    for unit in units.iter_mut().filter(|unit| unit.trials().next().is_none()) {
        let key = &unit.key;
        let is_read_by_overlay =
            overlay.origins.values().any(|path| reads(&old.text_of(path), key))
                || overlay.mentions(&format!(".Values.{key}"));
        let (way, verdict) = if !verify::get(&old.marks.values, key).is_null() {
            // `fullnameOverride` has hidden it in the trials, but the names were learnt by it.
            (unit.way().clone(), Verdict::KEPT)
        } else if is_read_by_overlay {
            (Way::Declared, Verdict::KEPT)
        } else if unit.members[0].is_refused || templates.iter().any(|text| reads(text, key)) {
            let reason = "no render shows what it does, though the old chart reads it";
            (Way::Unused, Verdict::lost(reason))
        } else {
            (Way::Unused, Verdict::KEPT)
        };
        (unit.ways, unit.best) = (vec![way.clone()], Some((way, vec![verdict])));
    }
}

/// A template may spell the key out, or take a group around it and go on from there.
fn reads(template: &str, key: &Key) -> bool {
    let names = |key: &Key, goes_on: fn(char) -> bool| {
        template.split(&format!(".Values.{key}")).skip(1).any(|rest| !rest.starts_with(goes_on))
    };
    let is_read_through = |group: Key| {
        names(&group, |c| c.is_alphanumeric() || c == '.')
            && template.contains(&format!(".{}", key.parts()[group.parts().len()]))
    };
    names(key, char::is_alphanumeric) || key.groups().any(is_read_through)
}
