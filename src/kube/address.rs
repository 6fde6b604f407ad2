//! Names a field in a way that holds across renders, in which the items of a list may move.

use super::args;
use crate::yaml::{Node, Path, Step};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Address(pub Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Key(String),
    /// The item in which a field, such as `name`, has this text.
    Named(&'static str, String),
    /// A scalar item, by its text. A flag goes by its name alone, so that its value may change.
    Word(String),
    /// An item that has no name, and that only one of two renders has.
    Equal(Node),
    Index(usize),
}

/// A mount is told apart by its path, since one volume may be mounted twice.
const NAMING_FIELDS: [&str; 2] = ["mountPath", "name"];

/// Where a name has changed, an item may still be known by one of these.
const TELLING_FIELDS: [&str; 2] = ["containerPort", "port"];

/// Pairs the items of two lists: equal ones, then namesakes, then the maps that have no name, in order.
/// The result has the second list's order, and each item that only the first has follows its neighbour.
pub fn align(
    old: &[Node],
    new: &[Node],
    same: impl Fn(&Node, &Node) -> bool,
) -> Vec<[Option<usize>; 2]> {
    let has_same =
        |field: &str, a: &Node, b: &Node| !a[field].is_null() && same(&a[field], &b[field]);
    let naming = |item: &Node| NAMING_FIELDS.into_iter().find(|field| !item[*field].is_null());
    type Test<'t> = &'t dyn Fn(&Node, &Node) -> bool;
    let tests: [Test; 4] = [
        &same,
        &|a, b| match a.as_str().and_then(args::flag_of) {
            Some(flag) => args::flag_of(b.text()) == Some(flag),
            None => naming(a).is_some_and(|field| has_same(field, a, b)),
        },
        &|a, b| TELLING_FIELDS.iter().any(|field| has_same(field, a, b)),
        &|a, b| {
            let is_alike = a.keys().any(|key| has_same(key, a, b)) || old.len() == new.len();
            a.is_map() && b.is_map() && naming(a).or(naming(b)).is_none() && is_alike
        },
    ];
    let (mut twins, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for test in tests {
        for (item, twin) in new.iter().zip(&mut twins).filter(|(_, twin)| twin.is_none()) {
            *twin = (0..old.len()).find(|&at| !is_taken[at] && test(&old[at], item));
            twin.inspect(|&at| is_taken[at] = true);
        }
    }
    let mut pairs: Vec<_> =
        twins.into_iter().enumerate().map(|(at, twin)| [twin, Some(at)]).collect();
    for at in (0..old.len()).filter(|&at| !is_taken[at]) {
        let neighbour = pairs.iter().position(|[twin, _]| at > 0 && *twin == Some(at - 1));
        pairs.insert(neighbour.map_or(0, |position| position + 1), [Some(at), None]);
    }
    pairs
}

impl Part {
    /// The part that names each item of a list.
    pub fn of_items(items: &[Node]) -> Vec<Self> {
        let parts: Vec<Self> = (0..items.len()).map(|at| Self::of_item(items, at)).collect();
        let distinct = |(at, part): (usize, &Self)| {
            if parts.iter().filter(|other| *other == part).count() == 1 {
                return part.clone();
            }
            items[at].scalar_text().map_or(Self::Index(at), Self::Word)
        };
        parts.iter().enumerate().map(distinct).collect()
    }

    fn of_item(items: &[Node], at: usize) -> Self {
        let item = &items[at];
        let Some(text) = item.scalar_text() else {
            // The name in a reference, such as a binding's subject, is content like any other.
            let name = |field| Some(Self::Named(field, item[field].as_str()?.to_owned()));
            let named = NAMING_FIELDS.into_iter().find_map(name);
            return named.filter(|_| item["kind"].is_null()).unwrap_or(Self::Index(at));
        };
        args::split(&text).map(|(flag, _)| format!("{flag}=")).map_or(Self::Word(text), Self::Word)
    }

    pub fn is_flag(&self) -> bool {
        matches!(self, Self::Word(word) if args::flag_of(word).is_some())
    }

    /// The step to the child of `node` that this names.
    pub fn step_in(&self, node: &Node) -> Option<Step> {
        let items = node.items();
        let position = match self {
            Self::Key(key) => return node.get(key).map(|_| Step::Key(key.into())),
            Self::Index(index) => Some(*index).filter(|index| *index < items.len()),
            Self::Equal(wanted) => items.iter().position(|item| item == wanted),
            Self::Named(field, name) => items.iter().position(|item| item[*field].text() == name),
            Self::Word(word) => items
                .iter()
                .position(|item| item.scalar_text().as_ref() == Some(word))
                .or_else(|| (0..items.len()).position(|at| Self::of_item(items, at) == *self)),
        };
        position.map(Step::Index)
    }
}

/// As it follows the path of its parent.
impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Key(key) => write!(f, ".{}", Path::default().key(key)),
            Self::Named(_, name) | Self::Word(name) => {
                write!(f, "[{}]", name.trim_end_matches('='))
            }
            Self::Equal(item) => write!(f, "[{}]", serde_json::Value::from(item)),
            Self::Index(index) => write!(f, "[{index}]"),
        }
    }
}

impl Address {
    pub fn join(&self, part: Part) -> Self {
        Self(self.0.iter().cloned().chain([part]).collect())
    }

    pub fn key(&self, key: &str) -> Self {
        self.join(Part::Key(key.to_owned()))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    /// The path to as much of this as `root` has.
    pub fn reach(&self, root: &Node) -> Path {
        let mut path = Path::default();
        for part in &self.0 {
            let Some(step) = part.step_in(root.at(&path)) else { break };
            path.0.push(step);
        }
        path
    }

    pub fn path_in(&self, root: &Node) -> Option<Path> {
        Some(self.reach(root)).filter(|path| path.0.len() == self.0.len())
    }

    /// The entries or items of `node`, which is at this address.
    pub fn children<'n>(&self, node: &'n Node) -> Vec<(Self, &'n Node)> {
        let entries = node.entries().iter().map(|(key, child)| (Part::Key(key.to_string()), child));
        let items = Part::of_items(node.items()).into_iter().zip(node.items());
        entries.chain(items).map(|(part, child)| (self.join(part), child)).collect()
    }

    /// `node` and everything below it, outermost first.
    pub fn descendants<'n>(&self, node: &'n Node) -> Vec<(Self, &'n Node)> {
        let below =
            self.children(node).into_iter().flat_map(|(address, child)| address.descendants(child));
        [(self.clone(), node)].into_iter().chain(below).collect()
    }
}
