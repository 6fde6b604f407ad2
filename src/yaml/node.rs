//! The tree of a YAML document.

use compact_str::CompactString;

use super::map::{Entry, Map};

/// A value, and where it was written.
#[derive(Debug, Clone, Default)]
pub struct Node {
    pub data: Data,
    /// The byte offset in its source: that of its key, if it is a value in a map.
    pub at: u32,
}

/// What JSON can hold. Maps keep the order in which they were written.
#[derive(Debug, Clone, Default)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(CompactString),
    List(Vec<Node>),
    Map(Map),
}

pub static NULL: Node = Node { data: Data::Null, at: 0 };

impl Node {
    pub fn list(items: impl IntoIterator<Item = Node>) -> Self {
        Data::List(items.into_iter().collect()).into()
    }

    pub fn map<K: Into<CompactString>>(entries: impl IntoIterator<Item = (K, Node)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
        Data::Map(Vec::from_iter(entries).into()).into()
    }

    pub fn empty_list() -> Self {
        Data::List(Vec::new()).into()
    }

    pub fn empty_map() -> Self {
        Data::Map(Map::default()).into()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self.data, Data::Bool(true))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.data, Data::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.data, Data::List(_))
    }

    /// Whether this is a map or list with something in it.
    pub fn has_children(&self) -> bool {
        !self.items().is_empty() || !self.entries().is_empty()
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.data {
            Data::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The string, or `""` for anything else.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// A string, number or boolean as text.
    pub fn scalar_text(&self) -> Option<String> {
        match &self.data {
            Data::Str(text) => Some(text.to_string()),
            Data::Bool(_) | Data::Int(_) | Data::Float(_) => {
                Some(serde_json::Value::from(self).to_string())
            }
            _ => None,
        }
    }

    /// The items of a list, or none for anything else.
    pub fn items(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            _ => &[],
        }
    }

    /// The entries of a map, or none for anything else.
    pub fn entries(&self) -> &[Entry] {
        match &self.data {
            Data::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().iter().map(|(key, _)| key.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Data::Map(map) = &self.data else { return None };
        map.get(key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let Data::Map(map) = &mut self.data else { return None };
        map.get_mut(key)
    }

    /// Replaces or appends an entry of a map.
    pub fn set(&mut self, key: &str, value: Node) {
        if let Data::Map(map) = &mut self.data {
            map.set(key, value);
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let Data::Map(map) = &mut self.data else { return None };
        map.remove(key)
    }

    /// Keeps the entries that pass a test, in every map at any depth. Inner ones are tested first.
    pub fn retain_fields(&mut self, test: &impl Fn(&Node) -> bool) {
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.retain_fields(test)),
            Data::Map(entries) => entries.retain(|_, value| {
                value.retain_fields(test);
                test(value)
            }),
            _ => {}
        }
    }

    /// Whether this node, or any below it, passes the test.
    pub fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self)
            || self.items().iter().any(|item| item.any(test))
            || self.entries().iter().any(|(_, value)| value.any(test))
    }

    /// How many bytes of its source lie between its start and that of its last descendant.
    pub fn extent(&self) -> usize {
        fn last_child<'a>(node: &&'a Node) -> Option<&'a Node> {
            node.items().last().or(node.entries().last().map(|(_, value)| value))
        }
        std::iter::successors(Some(self), last_child)
            .last()
            .map_or(0, |last| last.at.saturating_sub(self.at) as usize)
    }

    /// The type, as an error message names it.
    pub fn type_name(&self) -> &'static str {
        match self.data {
            Data::Null => "null",
            Data::Bool(_) => "a boolean",
            Data::Int(_) | Data::Float(_) => "a number",
            Data::Str(_) => "a string",
            Data::List(_) => "a list",
            Data::Map(_) => "a map",
        }
    }
}

/// Looks a key up, giving null where it is missing, so that look-ups chain.
impl std::ops::Index<&str> for Node {
    type Output = Node;

    fn index(&self, key: &str) -> &Node {
        self.get(key).unwrap_or(&NULL)
    }
}

impl From<Data> for Node {
    fn from(data: Data) -> Self {
        Self { data, at: 0 }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Data::Str(text.into()).into()
    }
}

impl From<bool> for Node {
    fn from(value: bool) -> Self {
        Data::Bool(value).into()
    }
}

impl From<&serde_json::Value> for Node {
    fn from(value: &serde_json::Value) -> Self {
        use serde_json::Value;
        match value {
            Value::Null => Self::default(),
            Value::Bool(value) => (*value).into(),
            Value::Number(number) => match number.as_i64() {
                Some(whole) => Data::Int(whole).into(),
                None => number.as_f64().map(Data::Float).unwrap_or_default().into(),
            },
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => Self::list(items.iter().map(Self::from)),
            Value::Object(map) => Self::map(map.iter().map(|(key, value)| (key, value.into()))),
        }
    }
}

impl From<&Node> for serde_json::Value {
    fn from(node: &Node) -> Self {
        match &node.data {
            Data::Null => Self::Null,
            Data::Bool(value) => (*value).into(),
            Data::Int(value) => (*value).into(),
            Data::Float(value) => (*value).into(),
            Data::Str(text) => text.as_str().into(),
            Data::List(items) => items.iter().map(Self::from).collect(),
            Data::Map(entries) => {
                entries.iter().map(|(key, value)| (key.as_str(), Self::from(value))).collect()
            }
        }
    }
}
