//! `[chart.namespaces]`: a namespace gets a value, and a switch that creates it.

use super::Context;
use super::setting::Setting;
use crate::chart::template::{Expr, Piece, Text, Tree};
use crate::chart::{Draft, Placement};
use crate::config::NamespaceRule;
use crate::kube::{self, Id, Shape};
use crate::support::diagnostic::Result;
use crate::yaml::Path;

/// What references to the namespace of a rule become.
pub fn piece(context: &Context, rule: &NamespaceRule) -> Piece {
    let piece = Piece::name(&rule.key.value);
    if !is_main(context, rule) {
        return piece;
    }
    Piece {
        expr: Expr::Call("default", vec![Piece::release_namespace().expr, piece.expr]),
        ..piece
    }
}

fn is_main(context: &Context, rule: &NamespaceRule) -> bool {
    context.manifests.namespace.as_ref() == Some(&rule.namespace.value)
}

/// Declares the values of the rules, and puts each Namespace object under them.
pub fn declare(context: &Context, rules: &[&NamespaceRule], draft: &mut Draft) -> Result<()> {
    // What creates each earlier namespace, since two values may name the same one.
    let mut earlier: Vec<Vec<Expr>> = Vec::new();
    let mut names: Vec<Expr> = Vec::new();
    for rule in rules {
        let written = &rule.namespace.value;
        let (shape, default, description) = match is_main(context, rule) {
            true => (
                Shape::Either(&Shape::OneOf(&[""]), &Shape::Label),
                "",
                "The namespace to install into. Empty means the release's.".to_owned(),
            ),
            false => (
                Shape::Label,
                written.as_str(),
                format!("The namespace that takes the place of {written}."),
            ),
        };
        Setting::own(&rule.key, shape, description).require(draft, default)?;

        let name = piece(context, rule);
        let existing = context
            .objects(|object| object.is(kube::NAMESPACE) && object.id.name == *written)
            .next()
            .map(|(index, _)| index);
        let description = format!(
            "Create the namespace that `{}` names, unless it is the release's own. Uninstalling leaves it in place.",
            rule.key.value
        );
        let create = rule
            .create
            .as_ref()
            .map(|key| {
                Setting::own(key, Shape::Bool, description).declare_with(draft, existing.is_some())
            })
            .transpose()?;
        let index = match existing {
            _ if create.is_none() && is_main(context, rule) => continue,
            Some(index) => index,
            None if create.is_some() => add_namespace(written, draft),
            None => continue,
        };

        let is_release = Expr::Call("eq", vec![name.expr.clone(), Piece::release_namespace().expr]);
        let own: Vec<Expr> = create.into_iter().chain([is_release.negated()]).collect();
        let is_created_already = earlier.iter().zip(&names).map(|(conditions, other)| {
            Expr::Call(
                "and",
                conditions
                    .iter()
                    .cloned()
                    .chain([Expr::Call("eq", vec![name.expr.clone(), other.clone()])])
                    .collect(),
            )
        });
        let template = &mut draft.templates[index];
        template.placement = Placement::Template;
        template
            .conditions
            .extend(own.iter().cloned().chain(is_created_already.map(Expr::negated)));
        for path in [
            Path::of("metadata.name"),
            Path::of("metadata.labels").key("name"),
            Path::of("metadata.labels").key(kube::NAMESPACE_NAME_LABEL),
        ] {
            if let Some(entry) = template.tree.entry(&path).filter(
                |entry| matches!(&entry.tree, Tree::Literal(node) if node.text() == written),
            ) {
                entry.tree = Tree::Text(Text::of(name.clone()));
            }
        }
        super::metadata::keep_on_uninstall(template, None);
        earlier.push(own);
        names.push(name.expr);
    }
    Ok(())
}

fn add_namespace(name: &str, draft: &mut Draft) -> usize {
    let kind = kube::NAMESPACE.name;
    let id = Id { kind: kind.into(), name: name.into(), group: String::new(), namespace: None };
    let metadata = Tree::map([("name", Tree::literal(name))]);
    draft.add(
        id,
        Tree::map([
            ("apiVersion", Tree::literal("v1")),
            ("kind", Tree::literal(kind)),
            ("metadata", metadata),
        ]),
        Vec::new(),
    )
}
