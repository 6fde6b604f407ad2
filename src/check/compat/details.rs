//! Gives the findings about one object their values, their fields by key, and what matters to security.

use super::changes::{Change, Field};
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

    /// The masked states of an object, and the fields of it that matter to security.
    fn look_at(&self, old: &Node, new: Object) -> (Node, Object, Vec<Change>) {
        let [old, root] = self.mask.states([old, &new.root]);
        let new = Object { root, ..new };
        let alarms = security::of_object(self.releases, &old, &new);
        (old, new, alarms)
    }

    /// What matters to security in an object that is new, or that takes the place of `old`.
    pub fn alarms(&self, old: Option<&Object>, new: &Object) -> Vec<Change> {
        self.look_at(old.map_or(&Node::default(), |old| &old.root), new.clone()).2
    }

    /// Each finding comes with the path that its item spells, unless it is about an image. Such a path
    /// counts the items of lists, so each change goes to the finding that is nearest to it.
    pub fn fill_in(&self, [old, new]: [Object; 2], findings: &mut [(Option<Path>, Finding)]) {
        let (old, new, alarms) = self.look_at(&old.root, new);
        for (path, finding) in findings.iter_mut() {
            if let Some(path) = path {
                finding.set_values([old.at(path), new.root.at(path)]);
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
