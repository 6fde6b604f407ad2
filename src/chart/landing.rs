//! Finds the fields that each value reaches.

use std::collections::HashMap;
use std::fmt;

use super::Template;
use super::template::{Expr, ON_CLUSTER, Tree};
use crate::helm::Key;
use crate::kube::{ObjectIdx, Segment};
use crate::yaml::Path;

/// The helpers that give another result each time that Helm renders them.
const RANDOM_HELPERS: [&str; 1] = ["certificate"];

/// A field that a value reaches. An item of a list goes by its name, if it has a fixed one.
#[derive(Debug, Clone, PartialEq)]
pub struct Landing {
    pub object: ObjectIdx,
    pub path: Vec<Segment>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The value decides whether the field is there, or which content it has.
    Condition,
    /// The field's content is made from the value.
    Content,
    /// The field's content is made from the value and from chance.
    Random,
    /// The field holds a hash, which changes with the value.
    Checksum,
}

impl Landing {
    /// Whether it only decides how an object is fitted to a cluster.
    pub fn is_on_cluster(&self) -> bool {
        matches!(self.path.first(), Some(Segment::Key(key)) if key == ON_CLUSTER)
    }

    /// Whether two landings are on one field, or one lies within the other. A whole object only meets itself.
    pub fn meets(&self, other: &Self) -> bool {
        self.object == other.object
            && ![self.role, other.role].contains(&Role::Checksum)
            && self.path.is_empty() == other.path.is_empty()
            && self.path.iter().zip(&other.path).all(|(a, b)| a == b)
    }
}

/// The path is spelt as a rule would spell it.
impl fmt::Display for Landing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |segment: &Segment| match segment {
            Segment::Key(key) => Path::default().key(key).to_string(),
            other => other.to_string(),
        };
        f.write_str(&self.path.iter().map(spell).collect::<Vec<_>>().join("."))
    }
}

pub fn find(templates: &[Template]) -> HashMap<Key, Vec<Landing>> {
    let mut landings = HashMap::new();
    for Template { object, tree, .. } in templates {
        Walker { object: *object, path: Vec::new(), landings: &mut landings }.tree(tree);
    }
    landings
}

struct Walker<'a> {
    object: ObjectIdx,
    path: Vec<Segment>,
    landings: &'a mut HashMap<Key, Vec<Landing>>,
}

impl Walker<'_> {
    fn tree(&mut self, tree: &Tree) {
        match tree {
            Tree::Absent | Tree::Literal(_) => {}
            Tree::Text(text) => {
                text.pieces().for_each(|piece| self.expr(&piece.expr, Role::Content))
            }
            Tree::Scalar(expr, _) => self.expr(expr, Role::Content),
            Tree::Collection(computed) | Tree::Splice(computed) => {
                self.expr(&computed.content, Role::Content);
                self.expr(&computed.yaml, Role::Condition);
            }
            Tree::OnlyWhen(condition, tree) => {
                self.expr(condition, Role::Condition);
                self.tree(tree);
            }
            Tree::Choice { when, then, otherwise } => {
                self.expr(when, Role::Condition);
                self.tree(then);
                self.tree(otherwise);
            }
            Tree::Map(entries) => {
                for (key, tree) in entries {
                    self.below(key.clone().map(Segment::Key), tree);
                }
            }
            Tree::List(items) => {
                // After a splice, an item has no fixed position.
                let first_splice = items.iter().position(Tree::is_splice).unwrap_or(items.len());
                for (index, item) in items.iter().enumerate() {
                    self.below(
                        item_segment(Some(index).filter(|index| *index < first_splice), item),
                        item,
                    );
                }
            }
        }
    }

    /// A splice has no segment of its own.
    fn below(&mut self, segment: Option<Segment>, tree: &Tree) {
        let length = self.path.len();
        self.path.extend(segment);
        self.tree(tree);
        self.path.truncate(length);
    }

    fn expr(&mut self, expr: &Expr, mut role: Role) {
        match expr {
            Expr::Value(key) | Expr::WithDefault(key) => {
                let role = if matches!(expr, Expr::Value(_)) { role } else { Role::Checksum };
                let landing = Landing { object: self.object, path: self.path.clone(), role };
                let known = self.landings.entry(key.clone()).or_default();
                if known.last() != Some(&landing) {
                    known.push(landing);
                }
            }
            Expr::Helper { name, .. } if RANDOM_HELPERS.contains(name) => role = Role::Random,
            Expr::Call("ternary", operands) if role == Role::Content && operands.len() == 3 => {
                let roles = [role, role, Role::Condition];
                return operands
                    .iter()
                    .zip(roles)
                    .for_each(|(operand, role)| self.expr(operand, role));
            }
            Expr::Defined(definition) => match &definition.tree {
                Tree::Map(versions) if definition.holds_versions => {
                    versions.iter().for_each(|(_, version)| self.tree(version))
                }
                tree => self.tree(tree),
            },
            _ => {}
        }
        for operand in expr.operands() {
            self.expr(operand, role);
        }
    }
}

fn item_segment(index: Option<usize>, item: &Tree) -> Option<Segment> {
    let name = match item {
        Tree::Splice(_) => return None,
        Tree::OnlyWhen(_, item) | Tree::Choice { then: item, .. } => {
            return item_segment(index, item);
        }
        Tree::Literal(node) => node["name"].as_str(),
        Tree::Map(entries) => entries.iter().find_map(|entry| match entry {
            (Some(key), Tree::Literal(name)) if key == "name" => name.as_str(),
            _ => None,
        }),
        _ => None,
    };
    let named = name.map(|name| Segment::Item { key: "name".into(), value: name.into() });
    named.or(index.map(|index| Segment::Key(index.to_string())))
}
