//! kustomize's `fieldPath` syntax, such as `spec.containers.[name=manager].args`.

use std::fmt;

use crate::support::diagnostic::{Error, Result};
use crate::support::limits;
use crate::support::source::Place;
use crate::yaml::{Node, Path};

#[derive(Debug, Clone)]
pub struct FieldPath {
    text: String,
    pub segments: Vec<Segment>,
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Segment {
    /// A key of a map; in a list, an index.
    Key(String),
    /// `*`
    Every,
    /// `[KEY=VALUE]`, or `[=VALUE]` in a list of scalars.
    Item { key: String, value: String },
}

/// How far one branch of a field path gets in an object.
#[derive(Debug)]
pub struct Reach<'a> {
    /// The deepest node that exists.
    pub path: Path,
    pub node: &'a Node,
    /// The segments that are left; none if the field exists.
    pub missing: &'a [Segment],
}

impl FieldPath {
    pub fn parse(text: &str, place: Option<Place>) -> Result<Self> {
        let Some(segments) = segments(text) else {
            let help = "write it like spec.containers.[name=manager].args, or metadata.annotations.[example.com/key]";
            return Err(Error::input(format!("`{text}` is not a field path")).at(place).help(help));
        };
        if segments.len() > limits::KEY_PARTS {
            let message = format!("this field path has more than {} parts", limits::KEY_PARTS);
            return Err(Error::input(message)
                .at(place)
                .help("name a field that is nested less deeply"));
        }
        Ok(Self { text: text.to_owned(), segments, place })
    }

    pub fn reach<'a>(&'a self, root: &'a Node) -> Vec<Reach<'a>> {
        Reach::all(root, &self.segments)
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Segment {
    /// How a rule names each item of a list: by its text, by its field `key`, or else by its position.
    pub fn of_items(list: &Node, key: &str) -> impl Iterator<Item = Self> {
        list.items().iter().enumerate().map(move |(index, item)| {
            match (item.scalar_text(), item[key].scalar_text()) {
                (Some(value), _) => Self::Item { key: String::new(), value },
                (_, Some(value)) => Self::Item { key: key.to_owned(), value },
                _ => Self::Key(index.to_string()),
            }
        })
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => f.write_str(key),
            Self::Every => f.write_str("*"),
            Self::Item { key, value } => write!(f, "[{key}={value}]"),
        }
    }
}

fn segments(mut text: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    loop {
        let (segment, rest) = match text.strip_prefix('[') {
            Some(inner) => {
                let end = inner.find("].").or_else(|| inner.strip_suffix(']').map(str::len))?;
                let segment = match inner[..end].split_once('=') {
                    Some((key, value)) => Segment::Item { key: key.into(), value: value.into() },
                    None => Segment::Key(inner[..end].into()),
                };
                (segment, &inner[end + 1..])
            }
            None => {
                let is_end =
                    |&(at, c): &(usize, char)| c == '[' || c == '.' && !text[..at].ends_with('\\');
                let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
                (
                    if &text[..end] == "*" {
                        Segment::Every
                    } else {
                        Segment::Key(text[..end].replace("\\.", "."))
                    },
                    &text[end..],
                )
            }
        };
        if segment == Segment::Key(String::new()) {
            return None;
        }
        segments.push(segment);
        if rest.is_empty() {
            return Some(segments);
        }
        text = rest.strip_prefix('.').unwrap_or(rest);
    }
}

impl<'a> Reach<'a> {
    pub fn all(root: &'a Node, segments: &'a [Segment]) -> Vec<Self> {
        let mut reached = Vec::new();
        Self { path: Path::default(), node: root, missing: segments }.follow(&mut reached);
        reached
    }

    fn follow(self, reached: &mut Vec<Self>) {
        let Some((segment, missing)) = self.missing.split_first() else {
            return reached.push(self);
        };
        let picks = |index: usize, item: &Node| match segment {
            Segment::Key(key) => key.parse() == Ok(index),
            Segment::Every => true,
            Segment::Item { key, value } => {
                let field = if key.is_empty() { item } else { &item[key.as_str()] };
                field.as_str().map_or_else(
                    || field.scalar_text().as_ref() == Some(value),
                    |text| text == value,
                )
            }
        };
        let items =
            self.node.items().iter().enumerate().filter(|(index, item)| picks(*index, item));
        let mut children: Vec<_> =
            items.map(|(index, node)| (self.path.index(index), node)).collect();
        if let Segment::Key(key) = segment {
            children.extend(self.node.get(key).map(|node| (self.path.key(key), node)));
        }
        if children.is_empty() {
            return reached.push(self);
        }
        for (path, node) in children {
            Self { path, node, missing }.follow(reached);
        }
    }

    /// Follows the segments that are left in another tree.
    pub fn within<'r>(&self, root: &'r Node) -> Vec<Reach<'r>>
    where
        'a: 'r,
    {
        Reach::all(root, self.missing)
    }

    /// What the first missing segment could have been.
    pub fn alternatives(&self) -> Vec<String> {
        let key = match self.missing.first() {
            Some(Segment::Item { key, .. }) => key.as_str(),
            _ => "name",
        };
        let items = Segment::of_items(self.node, key).map(|segment| segment.to_string());
        self.node.keys().map(str::to_owned).chain(items).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_finds_its_fields() {
        let root = Node::from(
            &json!({"a.b/c": 1, "list": [{"name": "x.y", "port": 80}, {"name": "z", "port": 81}], "args": ["--a=b"]}),
        );
        for (text, expected) in [
            ("[a.b/c]", &["[a.b/c]"][..]),
            ("a\\.b/c", &["[a.b/c]"]),
            ("list.[name=x.y].port", &["list.0.port"]),
            ("list[port=81].name", &["list.1.name"]),
            ("list.1", &["list.1"]),
            ("list.*.port", &["list.0.port", "list.1.port"]),
            ("args.[=--a=b]", &["args.0"]),
        ] {
            let path = FieldPath::parse(text, None).unwrap();
            let reached = path.reach(&root);
            assert!(reached.iter().all(|reach| reach.missing.is_empty()), "{text}");
            assert_eq!(
                reached.iter().map(|reach| reach.path.to_string()).collect::<Vec<_>>(),
                expected
            );
        }
        ["", "a..b", "a.", "a.[b", "[]"]
            .iter()
            .for_each(|text| assert!(FieldPath::parse(text, None).is_err(), "{text}"));
    }
}
