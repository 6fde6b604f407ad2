//! The objects that differ between two releases, as text that holds no Secret's data.

use super::Release;
use super::mask::Mask;
use super::objects::normalise;
use crate::kube::{Id, Object};
use crate::support::text_diff;
use crate::yaml::{Node, Path, Writer};

pub struct ChangedObject {
    /// As findings name it.
    pub id: Id,
    /// The option that it takes for it to differ, as `KEY=VALUE`.
    pub with: Option<String>,
    /// Its YAML with sorted keys, on each side that has it.
    pub old: Option<String>,
    pub new: Option<String>,
}

impl ChangedObject {
    /// The hunks of a unified diff.
    pub fn diff(&self) -> String {
        let diff = text_diff::unified("", self.old.clone(), self.new.clone()).unwrap_or_default();
        diff.splitn(3, '\n').nth(2).unwrap_or_default().to_owned()
    }
}

/// Those of the default render, and then those that differ only with an option.
pub fn changed_objects(old: &Release, new: &Release) -> Vec<ChangedObject> {
    let with_options = old.shared_options(new).map(|(setting, sides)| (Some(setting), sides));
    let mut changed: Vec<ChangedObject> = Vec::new();
    for (with, [old, new]) in [(None, [old, new])].into_iter().chain(with_options) {
        let (mask, nothing) = (Mask::of([old, new]), Node::default());
        for (id, before, after) in old.pairs(new, |_| true) {
            let roots =
                [before, after].map(|side: Option<&Object>| side.map_or(&nothing, |it| &it.root));
            if roots[0] == roots[1] || changed.iter().any(|known| known.id == *id) {
                continue;
            }
            let [old, new] = mask.states(roots).map(|mut root| {
                // These are left empty in a render, once Helm's labels and annotations are out.
                for map in ["metadata.labels", "metadata.annotations"].map(Path::of) {
                    if !root.at(&map).has_children() {
                        root.remove_at(&map);
                    }
                }
                normalise(&mut root, &Default::default(), false);
                (!root.is_null()).then(|| Writer::document(&root))
            });
            if old != new {
                changed.push(ChangedObject {
                    id: id.clone(),
                    with: with.map(Into::into),
                    old,
                    new,
                });
            }
        }
    }
    changed
}
