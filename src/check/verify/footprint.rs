//! Matches the fields of a render with those that a value is meant to reach.

use super::probes;
use super::render::Render;
use crate::chart::{Blueprint, Landing};
use crate::kube::{ObjectIdx, Segment};
use crate::yaml::{Node, Path, Step};

/// A field in which two renders differ.
pub struct Changed<'r> {
    pub object: ObjectIdx,
    /// The empty path means that only one of the renders has the object.
    pub path: Path,
    /// The object in each render that has it.
    roots: Vec<&'r Node>,
    /// Whether the field is a list that has gained or lost items.
    is_resized: bool,
}

/// The fields of generated objects in which two renders differ. A list that has changed its length counts as one.
pub fn changes<'r>(
    blueprint: &Blueprint,
    before: &'r Render,
    after: &'r Render,
) -> Vec<Changed<'r>> {
    let mut changes = Vec::new();
    for (&object, placed) in
        blueprint.objects.iter().filter(|(_, placed)| !blueprint.is_hand_written(&placed.file))
    {
        match [before, after].map(|render| render.of_file(&placed.file)) {
            [Some(old), Some(new)] if old.text != new.text => {
                let (old, new) = (&old.object.root, &new.object.root);
                for path in old.differences(new) {
                    let list = path.parent();
                    let is_resized = old.at(&list).items().len() != new.at(&list).items().len();
                    changes.push(Changed {
                        object,
                        path: if is_resized { list } else { path },
                        roots: vec![old, new],
                        is_resized,
                    });
                }
            }
            [Some(_), None] | [None, Some(_)] => changes.push(Changed {
                object,
                path: Path::default(),
                roots: Vec::new(),
                is_resized: false,
            }),
            _ => {}
        }
    }
    changes
}

impl Changed<'_> {
    /// Works like [`Changed::is_at`], but a list that has lost items only shows the switches of those items.
    pub fn shows(&self, landing: &Landing) -> bool {
        let is_still_there =
            || self.roots.iter().all(|root| field_at(root, &landing.path).is_some());
        self.is_at(landing)
            && !(self.is_resized
                && probes::is_switch_of_item(landing)
                && landing.path.len() > self.path.0.len()
                && is_still_there())
    }

    /// Whether the change is at a landing, below it, or in a map or list that has come or gone with it.
    pub fn is_at(&self, landing: &Landing) -> bool {
        // A switch on a whole object does not account for a change within it.
        // Nor does a field within an item account for the loss of an item.
        landing.object == self.object
            && !(self.is_resized && landing.path.len() > self.path.0.len() + 1)
            && landing.path.is_empty() == self.path.0.is_empty()
            && (self.path.0.is_empty()
                || self.roots.iter().any(|root| runs_along(landing, root, &self.path)))
    }
}

/// Whether a path and a landing agree for as far as both go. Switches move the items of a list, so
/// an item without a name matches at any position.
pub fn runs_along(landing: &Landing, root: &Node, path: &Path) -> bool {
    let mut node = root;
    landing.path.iter().zip(&path.0).all(|(segment, step)| {
        node = node.at_step(step);
        match (segment, step) {
            (Segment::Key(wanted), Step::Key(key)) => wanted == key,
            (Segment::Item { key, value }, Step::Index(_)) => node[key.as_str()].text() == value,
            (Segment::Item { .. }, Step::Key(_)) => false,
            (Segment::Key(_) | Segment::Every, _) => true,
        }
    })
}

/// The field of a landing, if an object has it.
pub fn field_at<'n>(root: &'n Node, path: &[Segment]) -> Option<&'n Node> {
    let Some((segment, rest)) = path.split_first() else {
        return Some(root).filter(|node| !node.is_null());
    };
    match segment {
        Segment::Key(key) if root.is_map() => field_at(&root[key.as_str()], rest),
        Segment::Key(index) => field_at(root.items().get(index.parse::<usize>().ok()?)?, rest),
        Segment::Item { key, value } => {
            let mut named = root.items().iter().filter(|item| item[key.as_str()].text() == value);
            named.find_map(|item| field_at(item, rest))
        }
        Segment::Every => None,
    }
}
