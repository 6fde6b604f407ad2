//! Keeps guaranteed entries in place when a value or a switch is put around them.

use std::sync::Arc;

use super::Resolver;
use crate::chart::template::{Definition, Expr, Tree};
use crate::kube::FieldRef;
use crate::support::diagnostic::Result;
use crate::yaml::Step;

impl<'a> Resolver<'a> {
    /// The map of a field with nothing in it but the guaranteed entries below it, if it has any.
    pub(super) fn guaranteed_below(&mut self, field: &FieldRef) -> Result<Tree<'a>> {
        let mut entries = Vec::new();
        for step in self.index.steps_below(field) {
            let Step::Key(key) = step else { continue };
            let child = field.key(&key);
            let tree = match self.index.is_guaranteed(&child) {
                true => self.field(&child, self.plan.written(&child))?,
                false => self.guaranteed_below(&child)?,
            };
            entries.push((Some(key.into()), tree));
        }
        entries.retain(|(_, tree)| !tree.is_absent());
        let has_entries = Expr::any(entries.iter().map(|(_, tree)| tree.presence()));
        // The entries that every such map gains stay too, since a selector may ask for them.
        let tree = match self.index.merge_on(field).filter(|_| !entries.is_empty()) {
            Some(edit) => self.merged(edit, entries, Expr::NULL)?,
            None => Tree::Map(entries),
        };
        Ok(tree.only_when(has_entries))
    }

    /// Lays the guaranteed entries below a field over its value, and tells whether there are any.
    pub(super) fn with_guarantees(
        &mut self,
        field: &FieldRef,
        given: Expr,
    ) -> Result<(Expr, bool)> {
        let tree = self.peek(|resolver| resolver.guaranteed_below(field))?;
        if tree.is_absent() {
            return Ok((given, false));
        }
        let name = format!("{} guaranteed", self.name_of(field));
        let definition =
            Definition::new(name, "The entries that hold whatever the values say.", tree);
        let copy = given.or_empty_map().pipe("deepCopy");
        let guaranteed = Expr::Defined(Arc::new(definition)).pipe("fromYaml");
        Ok((Expr::Call("mergeOverwrite", vec![copy, guaranteed]), true))
    }
}
