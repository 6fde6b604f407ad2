//! Names a field in a way that holds across renders, in which the items of a list may move.

use super::api::MERGE_KEYS;
use super::args;
use crate::support::pairing::Pairing;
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
    Index(usize),
}

/// A mount is told apart by its path, since one volume may be mounted twice.
const NAMING_FIELDS: [&str; 2] = ["mountPath", "name"];

/// Pairs the items of two lists: equal ones, then namesakes, then those that share another of Kubernetes' merge
/// keys, such as a port's number, and then the maps that have no name, in order.
pub fn pair_items<'n>(
    old: &'n [Node],
    new: &'n [Node],
    same: impl Fn(&Node, &Node) -> bool,
) -> Pairing<'n, Node> {
    let has_same =
        |field: &str, a: &Node, b: &Node| !a[field].is_null() && same(&a[field], &b[field]);
    let naming = |item: &Node| NAMING_FIELDS.into_iter().find(|field| !item[*field].is_null());
    let other_keys =
        MERGE_KEYS.iter().map(|(_, key)| key).filter(|key| !NAMING_FIELDS.contains(key));
    Pairing::new(old, new)
        .by(&same)
        .by(|a, b| match a.as_str().and_then(args::flag_of) {
            Some(flag) => args::flag_of(b.text()) == Some(flag),
            None => naming(a).is_some_and(|field| has_same(field, a, b)),
        })
        .by(|a, b| a.is_map() && other_keys.clone().any(|key| has_same(key, a, b)))
        .by(|a, b| {
            let is_alike = a.keys().any(|key| has_same(key, a, b)) || old.len() == new.len();
            a.is_map() && b.is_map() && naming(a).or(naming(b)).is_none() && is_alike
        })
}

/// The positions of those pairs in the second list's order. Each item that only the first has follows its neighbour.
pub fn align(
    old: &[Node],
    new: &[Node],
    same: impl Fn(&Node, &Node) -> bool,
) -> Vec<[Option<usize>; 2]> {
    let mut pairs = Vec::from_iter((0..new.len()).map(|to| [None, Some(to)]));
    let pairing = pair_items(old, new, same);
    for (from, to) in pairing.positions() {
        pairs[to][0] = Some(from);
    }
    for &at in &pairing.unpaired()[0] {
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
    fn step_in(&self, node: &Node) -> Option<Step> {
        let items = node.items();
        let position = match self {
            Self::Key(key) => return node.get(key).map(|_| Step::Key(key.into())),
            Self::Index(index) => Some(*index).filter(|index| *index < items.len()),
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
            Self::Index(index) => write!(f, "[{index}]"),
        }
    }
}

impl Address {
    /// Spelt so that it does not depend on the order of any list.
    pub fn pattern(&self) -> String {
        let spell = |part: &Part| match part {
            Part::Key(key) => Path::default().key(key).to_string(),
            Part::Named(field, name) => format!("[{field}={name}]"),
            Part::Word(_) | Part::Index(_) => "*".to_owned(),
        };
        Vec::from_iter(self.0.iter().map(spell)).join(".")
    }

    pub fn join(&self, part: Part) -> Self {
        Self(self.0.iter().cloned().chain([part]).collect())
    }

    pub fn key(&self, key: &str) -> Self {
        self.join(Part::Key(key.to_owned()))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|part| if let Part::Key(key) = part { Some(key.as_str()) } else { None })
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    pub fn path_in(&self, root: &Node) -> Option<Path> {
        self.0.iter().try_fold(Path::default(), |mut path, part| {
            path.0.push(part.step_in(root.at(&path))?);
            Some(path)
        })
    }

    /// `node`, which is at this address, and everything below it, outermost first.
    pub fn descendants(self, node: &Node) -> Vec<(Self, &Node)> {
        let entries = node.entries().iter().map(|(key, child)| (Part::Key(key.to_string()), child));
        let children = entries.chain(Part::of_items(node.items()).into_iter().zip(node.items()));
        let below = children.flat_map(|(part, child)| self.join(part).descendants(child));
        [(self.clone(), node)].into_iter().chain(below).collect()
    }
}
