//! Kubernetes objects: their identity, how to pick them, and the set that one chart is made from.

mod descriptions;
mod field_path;
mod object;
mod selector;
mod set;
mod tidy;

pub use descriptions::strip_descriptions;
pub use field_path::{FieldPath, Reach, Segment};
pub use object::{Id, Object};
pub use selector::Selector;
pub use set::{Manifests, Scopes};

/// Objects from inline YAML, for tests.
#[cfg(test)]
pub fn parse(text: &str) -> Vec<Object> {
    let source = crate::source::Source::new("test", text.into());
    let mut objects = Vec::new();
    for document in crate::yaml::read(&source, &mut Vec::new()).unwrap() {
        Object::collect(document, &source, &mut objects).unwrap();
    }
    objects
}
