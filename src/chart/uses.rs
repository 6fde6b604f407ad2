//! Which fields each value sets.

use std::collections::{BTreeSet, HashMap};

use super::{Declaration, Definition, Draft, Placement, Template};
use crate::chart::template::{Entry, Expr, Tree};
use crate::helm::Key;
use crate::kube::Id;
use crate::yaml::Path;

/// The values that a helper reads by itself, from the top-level context.
const READ_BY_HELPERS: [(&str, &str); 9] = [
    ("annotations", "global.commonAnnotations"),
    ("certificate", "certificates.validityDays"),
    ("image", "global.imageRegistry"),
    ("labels", "global.commonLabels"),
    ("mirror", "global.imageRegistry"),
    ("name", "fullnameOverride"),
    ("name", "nameOverride"),
    ("podLabels", "global.commonLabels"),
    ("pullSecrets", "global.imagePullSecrets"),
];

/// Each value of a draft, with the objects and fields that it sets.
pub fn uses_of_values(draft: &Draft) -> Vec<(Declaration, Vec<String>)> {
    let mut uses = HashMap::new();
    for template in
        draft.templates.iter().filter(|template| template.placement != Placement::LeftOut)
    {
        let Template { id, definitions, .. } = template;
        let mut walker = Walker { id, definitions, uses: &mut uses };
        template.conditions.iter().for_each(|condition| walker.expr(condition, ""));
        walker.tree(&template.tree, "");
    }
    let fields = |key: &Key| {
        // A helper may be handed a whole group, such as `image`, which has no say in the pull policy.
        let group = Key::of(&key.parts()[..key.parts().len() - 1].join("."));
        uses.get(key).or_else(|| uses.get(&group)).into_iter().flatten().cloned().collect()
    };
    draft.values.all().into_iter().map(|value| (value.clone(), fields(&value.key))).collect()
}

struct Walker<'a> {
    id: &'a Id,
    definitions: &'a [Definition<'a>],
    uses: &'a mut HashMap<Key, BTreeSet<String>>,
}

impl Walker<'_> {
    fn tree(&mut self, tree: &Tree, path: &str) {
        match tree {
            Tree::Literal(_) => {}
            Tree::Text(text) => text.pieces().for_each(|piece| self.expr(&piece.expr, path)),
            Tree::Computed(expr, _) => self.expr(expr, path),
            Tree::Map(entries) | Tree::List(entries) => {
                for (index, entry) in entries.iter().enumerate() {
                    let path = [path.to_owned(), step(index, entry)]
                        .join(".")
                        .trim_matches('.')
                        .to_owned();
                    entry
                        .conditions
                        .iter()
                        .chain(&entry.binding)
                        .for_each(|expr| self.expr(expr, &path));
                    self.tree(&entry.tree, &path);
                }
            }
        }
    }

    fn expr(&mut self, expr: &Expr, path: &str) {
        let mut record = |key: Key| {
            _ = self
                .uses
                .entry(key)
                .or_default()
                .insert(format!("{} {path}", self.id).trim_end().to_owned())
        };
        match expr {
            Expr::Value(key) => record(key.clone()),
            Expr::Helper(name, argument) => {
                READ_BY_HELPERS
                    .iter()
                    .filter(|(helper, _)| helper == name)
                    .for_each(|(_, key)| record(Key::of(key)));
                if let ("certificate", Expr::Call(_, arguments)) = (*name, argument.as_ref())
                    && let Some(Expr::Str(name)) = arguments.get(3)
                    && path.ends_with("caBundle")
                {
                    record(Key::top("certificates").child(name).child("caBundle"));
                }
                self.expr(argument, path);
            }
            Expr::Pipe(input, _) => self.expr(input, path),
            Expr::Call(_, arguments) => {
                arguments.iter().for_each(|argument| self.expr(argument, path))
            }
            Expr::Defined(name) => {
                let definitions = self.definitions;
                definitions
                    .iter()
                    .filter(|definition| definition.name == *name)
                    .for_each(|definition| self.tree(&definition.tree, path));
            }
            _ => {}
        }
    }
}

/// One part of a field path, spelt as a rule would spell it.
fn step(index: usize, entry: &Entry) -> String {
    let name = match &entry.tree {
        Tree::Computed(..) if entry.key.is_none() => return String::new(),
        Tree::Map(fields) => fields
            .iter()
            .find(|field| field.key.as_deref() == Some("name"))
            .map(|field| &field.tree),
        _ => None,
    };
    match (&entry.key, name) {
        (Some(key), _) => Path::default().key(key).to_string(),
        (None, Some(Tree::Literal(name))) => format!("[name={}]", name.text()),
        _ => index.to_string(),
    }
}
