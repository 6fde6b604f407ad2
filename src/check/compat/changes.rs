//! The fields in which two states of an object differ, with the items of lists named by their keys.

use serde::Serialize;
use serde_json::Value;

use crate::kube::{self, Part, args};
use crate::yaml::{Node, Path};

/// Pairing by keys takes quadratic time, so the items of a longer list go by position.
const MAX_PAIRED: usize = 500;
/// Up to this many characters, a list of words is easier to read as a whole.
const SHORT_LIST: usize = 24;
/// What tells apart the items that have no name of their own.
const OTHER_KEYS: [&str; 8] =
    ["name", "containerPort", "port", "host", "ip", "key", "topologyKey", "alert"];

/// One field of an object, with what it was and what it is.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Change {
    /// Such as `spec.template.spec.containers[manager].args[--zone]`.
    pub field: String,
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// Why it matters to security, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub security: Option<&'static str>,
    /// The option that it takes for it to show, where its finding shows without.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
    /// Where it is now, or else where it was.
    #[serde(skip)]
    pub(super) path: Path,
}

impl Change {
    pub(super) fn is_within(&self, field: &str) -> bool {
        let rest = self.field.strip_prefix(field);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

/// What is not set has no value.
pub fn value_of(node: &Node) -> Option<Value> {
    (!node.is_null()).then(|| node.into())
}

/// Whether a list has an item that it lacked.
pub fn gains(old: &Node, new: &Node) -> bool {
    new.items().iter().any(|item| !old.items().contains(item))
}

/// The same place in two states of an object. A side that lacks it is null.
#[derive(Clone)]
pub struct Field<'a> {
    pub name: String,
    pub path: Path,
    pub old: &'a Node,
    pub new: &'a Node,
}

impl<'a> Field<'a> {
    pub fn root(old: &'a Node, new: &'a Node) -> Self {
        Self { name: String::new(), path: Path::default(), old, new }
    }

    pub fn key(&self, key: &str) -> Self {
        let dot = if self.name.is_empty() { "" } else { "." };
        let name = format!("{}{dot}{}", self.name, Path::default().key(key));
        Self { name, path: self.path.key(key), old: &self.old[key], new: &self.new[key] }
    }

    pub fn items(&self) -> Vec<Self> {
        let lists = [self.old.items(), self.new.items()];
        let names = lists.map(item_names);
        let item = |[from, to]: [Option<usize>; 2]| {
            let (side, at) = to.map(|to| (1, to)).or(from.map(|from| (0, from)))?;
            let node = |list: &'a Node, at: Option<usize>| {
                list.at(&Path::default().index(at.unwrap_or(usize::MAX)))
            };
            Some(Self {
                name: format!("{}{}", self.name, names[side][at]),
                path: self.path.index(at),
                old: node(self.old, from),
                new: node(self.new, to),
            })
        };
        positions(lists, &names).into_iter().filter_map(item).collect()
    }

    pub fn children(&self) -> Vec<Self> {
        let entries = self.old.paired_with(self.new).into_keys().map(|key| self.key(key));
        entries.chain(self.items()).collect()
    }

    /// The fields that a dotted pattern reaches, in which `*` stands for each child that is there now.
    pub fn select(&self, pattern: &str) -> Vec<Self> {
        pattern.split('.').fold(vec![self.clone()], |found, part| match part {
            "*" => found.iter().flat_map(Self::children).filter(|it| !it.new.is_null()).collect(),
            key => found.iter().map(|field| field.key(key)).collect(),
        })
    }

    pub fn change(&self) -> Change {
        let (old, new) = (value_of(self.old), value_of(self.new));
        Change { field: self.name.clone(), old, new, path: self.path.clone(), ..Change::default() }
    }

    /// The deepest fields that differ. A map that comes or goes is one change, unless `is_opened` picks it.
    pub fn differences(&self, is_opened: &impl Fn(&Self) -> bool) -> Vec<Self> {
        if self.old == self.new {
            return Vec::new();
        }
        let mut children = self.children();
        children.retain(|child| child.old != child.new);
        let sides = [self.old, self.new];
        let is_short_list_of_words = |list: &&Node| {
            let words: Option<Vec<String>> = list.items().iter().map(Node::scalar_text).collect();
            words.is_some_and(|words| words.join(", ").len() <= SHORT_LIST)
        };
        let is_taken_apart = sides.iter().all(|side| side.is_map())
            || sides.iter().all(|side| side.is_map() || side.is_null()) && is_opened(self)
            || sides.iter().all(|side| side.is_list() || side.is_null())
                && !sides.iter().all(is_short_list_of_words);
        if is_taken_apart && !children.is_empty() {
            children.iter().flat_map(|child| child.differences(is_opened)).collect()
        } else {
            vec![self.clone()]
        }
    }
}

/// The positions of each item in the old and the new list.
fn positions([old, new]: [&[Node]; 2], names: &[Vec<Part>; 2]) -> Vec<[Option<usize>; 2]> {
    let length = old.len().max(new.len());
    if length > MAX_PAIRED {
        let at = |at| [old, new].map(|list| (at < list.len()).then_some(at));
        return (0..length).map(at).collect();
    }
    let mut pairing = kube::pair_items(old, new, Node::eq);
    let [left, spare] = pairing.unpaired();
    for from in left {
        let namesakes = spare.iter().filter(|to| names[0][from] == names[1][**to]);
        namesakes.for_each(|to| pairing.join(from, *to));
    }
    let added = pairing.unpaired()[1].iter().map(|to| [None, Some(*to)]).collect::<Vec<_>>();
    pairing.twins.iter().enumerate().map(|(from, to)| [Some(from), *to]).chain(added).collect()
}

fn item_names(items: &[Node]) -> Vec<Part> {
    if items.len() > MAX_PAIRED {
        return (0..items.len()).map(Part::Index).collect();
    }
    let by_other_key = |item: &Node| {
        let is_unique = |key: &&str| items.iter().filter(|it| it[*key] == item[*key]).count() == 1;
        OTHER_KEYS.into_iter().filter(is_unique).find_map(|key| item[key].scalar_text())
    };
    let name = |(at, part): (usize, Part)| match part {
        Part::Index(_) => by_other_key(&items[at]).map_or(part, Part::Word),
        // A word is a value, which may be a whole script. It goes by the flag before it, or by its position.
        Part::Word(_) if !part.is_flag() => {
            args::flag_before(items, at).map_or(Part::Index(at), |flag| Part::Word(flag.into()))
        }
        named => named,
    };
    Part::of_items(items).into_iter().enumerate().map(name).collect()
}
