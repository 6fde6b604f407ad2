//! Turns a field into a value whose default is what the manifests say.

use serde_json::json;

use crate::chart::{Declaration, Draft};
use crate::diagnostic::Result;
use crate::template::{Expr, Key, Tree};
use crate::yaml::{Data, Node, Path};

/// What a field holds.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Count,
    Map,
}

/// Leaves a field that does not have its usual shape as it is written.
pub fn offer(
    draft: &mut Draft,
    template: usize,
    path: &Path,
    key: Key,
    shape: Shape,
    description: String,
) -> Result<()> {
    let tree = &mut draft.templates[template].tree;
    let written = match tree.entry(path).map(|entry| &entry.tree) {
        Some(Tree::Literal(node)) => node.as_ref().clone(),
        Some(_) => return Ok(()),
        None => Node::default(),
    };
    let (default, schema) = match (shape, &written.data) {
        (Shape::Count, Data::Null | Data::Int(0..)) => {
            (written, json!({"type": ["integer", "null"], "minimum": 0}))
        }
        (Shape::Map, Data::Null) => (Node::empty_map(), json!({"type": "object"})),
        (Shape::Map, Data::Map(_)) => (written, json!({"type": "object"})),
        _ => return Ok(()),
    };
    let Some(entry) = tree.ensure(path) else { return Ok(()) };
    let value = draft.values.declare(Declaration { key, default, description, schema })?;
    match shape {
        Shape::Count => {
            entry.conditions.push(value.clone().is_set());
            entry.tree = Tree::inline(value.pipe("int64"));
        }
        Shape::Map => {
            entry.binding = Some(value);
            entry.tree = Tree::block(Expr::Bound.yaml());
        }
    }
    Ok(())
}
