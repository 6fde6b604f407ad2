//! The plan of a chart: the values and edits that the rules state.
//!
//! A rule writes to the plan, and never reads what another has written. So only the resolver
//! knows how two edits meet. The order of rules decides the order of values and of added fields.

mod drops;
mod edit;
mod offer;
mod precedence;

use std::collections::{HashMap, HashSet};

use self::drops::Drops;
use super::key_set::KeySet;
use super::template::{Escaping, Piece};
use super::{Notes, Placement, ValueSpec};
use crate::config::{Condition, Rules, Settings};
use crate::helm::Key;
use crate::kube::{FieldRef, Id, Manifests, ObjectIdx};
use crate::support::diagnostic::Warning;

use crate::yaml::Node;

pub use edit::*;

/// The position of a value in the plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueIdx(pub usize);

pub struct Plan<'a> {
    pub(super) manifests: &'a Manifests,
    /// The objects that rules have added. Their positions follow those of the manifests.
    pub(super) skeletons: Vec<Skeleton>,
    added_ids: HashSet<Id>,
    /// The skeleton of each added item, by its list and its JSON.
    added_items: HashMap<(FieldRef, String), ObjectIdx>,
    pub(super) edits: Vec<Edit>,
    /// The values are in the order in which values.yaml lists them.
    pub(super) values: Vec<ValueSpec>,
    standard_values: HashMap<Key, ValueIdx>,
    /// The values that only go along with their group.
    parts: HashSet<ValueIdx>,
    /// The comments on groups of values.
    pub(super) headings: Vec<(Key, String)>,
    pub(super) drops: Drops<'a>,
    rules: &'a Rules,
    maintainers_keys: KeySet,
    /// The `when` of each rule that has found something to switch or set.
    pub conditions: Vec<Vec<Condition>>,
    /// The owner of the edits that are stated next.
    pub owner: Owner,
    /// The objects that outlive the release, each with its condition.
    pub kept: HashMap<ObjectIdx, Formula>,
    /// The objects that are yet to get the annotations which all get.
    pub annotated: Vec<ObjectIdx>,
    pub notes: Notes,
    pub warnings: Vec<Warning>,
}

/// The literal part of something that a rule adds. Edits compute the rest, and a null holds a field's place.
pub struct Skeleton {
    pub root: Node,
    pub purpose: Purpose,
}

pub enum Purpose {
    Object(Id, Placement),
    /// A named template, which a helper reads.
    Definition {
        name: &'static str,
        about: &'static str,
    },
    /// An item of the list in this field.
    Item(FieldRef),
}

impl<'a> Plan<'a> {
    pub fn new(manifests: &'a Manifests, settings: &'a Settings) -> Self {
        let rules = &settings.rules;
        Self {
            manifests,
            skeletons: Vec::new(),
            added_ids: HashSet::new(),
            added_items: HashMap::new(),
            edits: Vec::new(),
            values: Vec::new(),
            standard_values: HashMap::new(),
            parts: HashSet::new(),
            headings: Vec::new(),
            drops: Drops::new(&rules.drops),
            rules,
            maintainers_keys: precedence::declared_keys(settings),
            conditions: Vec::new(),
            kept: HashMap::new(),
            annotated: Vec::new(),
            owner: Owner::Maintainer(None),
            notes: Notes { namespace: manifests.namespace.clone(), ..Notes::default() },
            warnings: Vec::new(),
        }
    }

    /// States an edit. Unless told otherwise, a built-in value or addition gives way to the maintainer's values.
    pub fn edit(&mut self, field: FieldRef, operation: Operation) -> &mut Edit {
        let yields = match &operation {
            _ if self.owner.is_maintainer() => Yields::Never,
            Operation::Value(_) | Operation::Add(Addition::Overlaid { .. }) => Yields::ToAnyValue,
            Operation::Add(_) | Operation::Wrap(_) => Yields::ToOuterValue,
            _ => Yields::Never,
        };
        let position = self.edits.len();
        self.edits.push(Edit { field, operation, owner: self.owner.clone(), yields, remark: None });
        &mut self.edits[position]
    }

    pub fn only_when(&mut self, field: impl Into<FieldRef>, condition: Formula) -> &mut Edit {
        self.edit(field.into(), Operation::OnlyWhen(condition))
    }

    /// Gives a field other content, or adds it.
    pub fn set(&mut self, field: FieldRef, content: Content) -> &mut Edit {
        self.edit(field, Operation::Instead(Formula::ALWAYS, content))
    }

    /// Adds computed text to the end of an object's name, however the rest of that is computed.
    pub fn append_to_name(&mut self, object: ObjectIdx, end: Formula) {
        if end == Formula::str("") {
            return;
        }
        let field = object.field("metadata.name");
        let longer = Formula::Call("print", vec![Formula::SUBJECT, end]);
        let name = Piece::verbatim(self.written(&field).text(), longer);
        self.edit(field, Operation::Wrap(Piece { escaping: Escaping::Json, ..name }));
    }

    /// Makes the whole of a field follow another.
    pub fn follow(&mut self, field: FieldRef, source: FieldRef, is_mutual: bool) -> &mut Edit {
        let range = self.written(&field).as_str().map(|text| 0..text.len());
        self.edit(
            field,
            Operation::Follows(Link { source, range, is_mutual, preferred_text: None }),
        )
    }

    /// Whether an identity is taken, so that a new object needs another name.
    pub fn has_object(&self, id: &Id) -> bool {
        self.added_ids.contains(id)
            || self.manifests.named(&id.kind, &id.name).any(|(_, object)| object.id == *id)
    }

    pub fn add(&mut self, root: Node, purpose: Purpose) -> ObjectIdx {
        if let Purpose::Object(id, _) = &purpose {
            self.added_ids.insert(id.clone());
        }
        self.skeletons.push(Skeleton { root, purpose });
        ObjectIdx(self.manifests.objects.len() + self.skeletons.len() - 1)
    }

    /// Appends an item to a list, and gives the field through which edits reach it. Rules that
    /// add the same item to the same list share it.
    pub fn add_item(&mut self, list: FieldRef, item: Node) -> FieldRef {
        let identity = (list.clone(), serde_json::Value::from(&item).to_string());
        if let Some(&known) = self.added_items.get(&identity) {
            return known.into();
        }
        let skeleton = self.add(item, Purpose::Item(list.clone()));
        self.added_items.insert(identity, skeleton);
        self.edit(list, Operation::Add(Addition::Item(skeleton.into())));
        skeleton.into()
    }

    pub(super) fn skeleton(&self, object: ObjectIdx) -> Option<&Skeleton> {
        self.skeletons.get(object.0.checked_sub(self.manifests.objects.len())?)
    }

    pub(super) fn root(&self, object: ObjectIdx) -> &Node {
        self.skeleton(object)
            .map_or_else(|| &self.manifests[object].root, |skeleton| &skeleton.root)
    }

    /// The content of a field before any edit, or null.
    pub fn written(&self, field: &FieldRef) -> &Node {
        self.root(field.object).at(&field.path)
    }

    /// Names a field for a message.
    pub fn describe(&self, field: &FieldRef) -> String {
        let id = match self.skeleton(field.object).map(|skeleton| &skeleton.purpose) {
            Some(Purpose::Item(list)) => return format!("a new item in {}", self.describe(list)),
            Some(Purpose::Definition { name, .. }) => name.to_string(),
            Some(Purpose::Object(id, _)) => id.to_string(),
            None => self.manifests[field.object].id.to_string(),
        };
        if field.path.0.is_empty() { id } else { format!("`{}` of {id}", field.path) }
    }
}
