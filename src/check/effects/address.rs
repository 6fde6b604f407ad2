//! Names a field in a way that holds across renders, in which the items of a list may move.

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
        match text.split_once('=') {
            Some((flag, _)) if flag.starts_with('-') => Self::Word(format!("{flag}=")),
            _ => Self::Word(text),
        }
    }

    pub fn is_flag(&self) -> bool {
        matches!(self, Self::Word(word) if word.starts_with('-'))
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

impl Address {
    pub fn of(dotted: &str) -> Self {
        Self(dotted.split('.').map(|key| Part::Key(key.to_owned())).collect())
    }

    pub fn join(&self, part: Part) -> Self {
        Self(self.0.iter().cloned().chain([part]).collect())
    }

    pub fn key(&self, key: &str) -> Self {
        self.join(Part::Key(key.to_owned()))
    }

    /// The first `length` parts.
    pub fn start(&self, length: usize) -> Self {
        Self(self.0.iter().take(length).cloned().collect())
    }

    pub fn parent(&self) -> Self {
        self.start(self.0.len().saturating_sub(1))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    /// The keys of maps along the way.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Key(key) => Some(key.as_str()),
            _ => None,
        })
    }

    pub fn last_key(&self) -> &str {
        self.keys().next_back().unwrap_or_default()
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

    pub fn find<'n>(&self, root: &'n Node) -> Option<&'n Node> {
        root.find(&self.path_in(root)?)
    }

    /// The entries or items of `node`, which is at this address.
    pub fn children<'n>(&self, node: &'n Node) -> Vec<(Self, &'n Node)> {
        let entries = node.entries().iter().map(|(key, child)| (Part::Key(key.to_string()), child));
        let items = Part::of_items(node.items()).into_iter().zip(node.items());
        entries.chain(items).map(|(part, child)| (self.join(part), child)).collect()
    }

    /// `node` and everything below it, outermost first.
    pub fn descendants<'n>(&self, node: &'n Node) -> Vec<(Self, &'n Node)> {
        let below = self.children(node).into_iter().flat_map(|(own, child)| own.descendants(child));
        [(self.clone(), node)].into_iter().chain(below).collect()
    }
}
