//! Tells a template whether the installer has changed what some fields hold.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Resolver;
use super::input::EditContext;
use crate::chart::plan::Changes;
use crate::chart::template::{Collection, Definition, Expr, Tree, WhenEmpty};
use crate::helm::Key;
use crate::support::diagnostic::Result;

impl Resolver<'_> {
    /// The result is null if nothing can change the fields.
    pub(super) fn changes(&mut self, changes: &Changes, context: &EditContext) -> Result<Expr> {
        let mut keys = BTreeSet::new();
        for field in &changes.fields {
            // Moving an object to another namespace makes it anew, which is no change to it.
            let moving = self.other_field(&field.object.field("metadata.namespace"))?.keys();
            keys.extend(&self.other_field(field)?.keys() - &moving);
        }
        // A group such as an image is read along with each of its values.
        let groups: BTreeSet<Key> = keys.iter().flat_map(Key::groups).collect();
        let mut lines: Vec<Expr> = (&keys - &groups)
            .into_iter()
            .map(|key| Expr::WithDefault(key).through("ifChanged"))
            .collect();
        for formula in &changes.more {
            lines.push(self.bind(formula, context)?);
        }
        if lines.is_empty() {
            return Ok(Expr::NULL);
        }
        let lines = lines
            .into_iter()
            .map(|line| Tree::Splice(Collection::of_yaml(line, WhenEmpty::Printed)));
        let definition =
            Definition::new(&changes.name, &changes.about, Tree::List(lines.collect()));
        Ok(Expr::Defined(Arc::new(definition)))
    }
}
