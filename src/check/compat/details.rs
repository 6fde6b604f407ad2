//! Gives the findings about one object their values, their fields by key, and what matters to security.

use super::changes::{Change, Field, value_of};
use super::mask::Mask;
use super::{Finding, Release, objects, security};
use crate::kube::Object;
use crate::project::images;
use crate::yaml::{Node, Path};

pub struct Details<'a> {
    releases: [&'a Release; 2],
    mask: Mask<'a>,
}

impl<'a> Details<'a> {
    pub fn of(releases: [&'a Release; 2]) -> Self {
        Self { releases, mask: Mask::of(releases) }
    }

    /// What matters to security in an object that is new, or that takes the place of `old`. It is judged
    /// before it is masked, or a Secret whose data is `Unconfined` would hide that word.
    pub fn alarms(&self, old: Option<&Object>, new: &Object) -> Vec<Change> {
        let nothing = Node::default();
        let mut alarms =
            security::of_object(self.releases, old.map_or(&nothing, |it| &it.root), new);
        for Change { field, old, new, .. } in &mut alarms {
            let values = [&old, &new].map(|it| it.as_ref().map(Node::from).unwrap_or_default());
            [*old, *new] = self.mask.states(values.each_ref()).each_ref().map(value_of);
            *field = self.mask.text(field, true);
        }
        alarms
    }

    /// Each finding comes with the path that its item spells, unless it is about an image. Such a path
    /// counts the items of lists, so each change goes to the finding that is nearest to it.
    pub fn fill_in(&self, [old, new]: [Object; 2], findings: &mut [(Option<Path>, Finding)]) {
        let alarms = self.alarms(Some(&old), &new);
        let [old, root] = self.mask.states([&old.root, &new.root]);
        let new = Object { root, ..new };
        for (path, finding) in findings.iter_mut() {
            if let Some(path) = path {
                finding.set_values([old.at(path), new.root.at(path)]);
            }
            // A path has the keys of maps. That of a break is one of Kubernetes' own, and a waiver spells it.
            if !finding.breaks() {
                finding.item = self.mask.text(&finding.item, true);
            }
        }
        let is_opened = |field: &Field| {
            let is_item = field.name.ends_with(']');
            ["labels", "annotations"].iter().any(|map| field.name.ends_with(map))
                || !is_item && alarms.iter().any(|alarm| alarm.is_within(&field.name))
        };
        let mut fields = Field::root(&old, &new.root).differences(&is_opened);
        fields.retain(|it| !objects::is_only_respelt(&new.id, &it.path, [it.old, it.new]));
        let mut changes: Vec<Change> = fields.iter().map(Field::change).collect();
        for alarm in alarms {
            let within = changes.iter_mut().filter(|change| change.is_within(&alarm.field));
            if within.map(|change| change.security = alarm.security).count() == 0 {
                changes.push(alarm);
            }
        }
        let images = images::occurrences(&new);
        for change in changes {
            let nearness = |(path, finding): &(Option<Path>, Finding)| match path {
                Some(path) => {
                    let shared =
                        path.0.iter().zip(&change.path.0).take_while(|(a, b)| a == b).count();
                    1 + 2 * shared + usize::from(shared == path.0.len())
                }
                None => {
                    let is_its = |image: &str| finding.detail.new == Some(image.into());
                    let is_here = images.iter().any(|it| it.0 == change.path && is_its(it.2));
                    if is_here { usize::MAX } else { 0 }
                }
            };
            if let Some((_, finding)) = findings.iter_mut().max_by_key(|it| nearness(it)) {
                finding.detail.changes.push(change);
            }
        }
    }
}
