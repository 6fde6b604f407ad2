//! `[chart.namespaces]`: a namespace gets a value, and a switch that creates it.

use super::{Context, lifecycle};
use crate::chart::ValueSpec;
use crate::chart::plan::{Formula, Input, Operation, Plan};
use crate::chart::template::{Escaping, Expr, Piece};
use crate::chart::value_spec::LABEL_OR_EMPTY;
use crate::config::NamespaceRule;
use crate::helm::Key;
use crate::kube::{self, Shape};

/// The namespaces that the chart may create, each as its name and its condition. Two values may
/// name the same namespace, and then only the first creates it.
#[derive(Default)]
pub struct NamespaceValues(Vec<(Formula, Formula)>);

/// The name that the namespace of a rule has, given the rule's value.
pub fn name<V: Clone + PartialEq>(
    context: &Context,
    rule: &NamespaceRule,
    value: Expr<V>,
) -> Expr<V> {
    if is_main(context, rule) { value.or_else(Piece::release_namespace().expr) } else { value }
}

/// `namespaceOverride`, for a main namespace that no rule gives a value. The results are what
/// mentions of the namespace become, and that value.
pub fn offer_override(plan: &mut Plan) -> (Piece<Input>, Formula) {
    let description =
        "The namespace to install into, if that is not the release's. It has to exist.";
    let spec = ValueSpec::new(Key::top("namespaceOverride"), LABEL_OR_EMPTY, description);
    let (value, release) = (plan.declare(spec.with_default("")), Piece::release_namespace());
    (Piece { expr: value.clone().or_else(release.expr), ..release }, value)
}

fn is_main(context: &Context, rule: &NamespaceRule) -> bool {
    context.manifests.namespace.as_deref() == Some(context.namespace_of(rule))
}

impl NamespaceValues {
    /// Declares the values of a rule. The results are what mentions of the namespace become, and its value.
    pub fn declare(
        &mut self,
        context: &Context,
        rule: &NamespaceRule,
        plan: &mut Plan,
    ) -> (Piece<Input>, Formula) {
        let written = rule.namespace.value.as_str();
        let spec = match is_main(context, rule) {
            true => ValueSpec::of_rule(
                &rule.key,
                LABEL_OR_EMPTY,
                "The namespace to install into. Empty means the release's.",
            )
            .with_default(""),
            false => ValueSpec::of_rule(
                &rule.key,
                Shape::Label,
                format!("The namespace that takes the place of {written}."),
            )
            .with_default(written),
        };
        let value = plan.declare(spec.never_null());
        let piece =
            Piece::of_value(&rule.key.value, name(context, rule, value.clone()), Escaping::None);
        self.create(context, rule, &piece, plan);
        (piece, value)
    }

    fn create(
        &mut self,
        context: &Context,
        rule: &NamespaceRule,
        name: &Piece<Input>,
        plan: &mut Plan,
    ) {
        let written = context.namespace_of(rule);
        let existing =
            context.of_kind(kube::NAMESPACE).find(|(_, object)| object.id.name == *written);
        let description = format!(
            "Create the namespace that `{}` names, unless it is the release's own. Uninstalling leaves it in place.",
            rule.key.value
        );
        let create = rule.create.as_ref().map(|key| {
            plan.declare(
                ValueSpec::of_rule(key, Shape::Bool, description).with_default(existing.is_some()),
            )
        });
        let object = match existing {
            Some((index, _)) if context.placement(index).is_templated() => index,
            None if create.is_some() => lifecycle::namespaces::add(written, &[], plan),
            _ => return,
        };

        let is_release = name.expr.clone().equals(Piece::release_namespace().expr);
        let is_made = Formula::all(create.into_iter().chain([is_release.negated()]));
        plan.only_when(object, is_made.clone());
        for (other, is_created) in &self.0 {
            plan.only_when(
                object,
                Formula::all([is_created.clone(), name.expr.clone().equals(other.clone())])
                    .negated(),
            );
        }
        self.0.push((name.expr.clone(), is_made));

        let labels = object.field("metadata.labels");
        for field in [
            object.field("metadata.name"),
            labels.key("name"),
            labels.key(kube::NAMESPACE_NAME_LABEL),
        ] {
            if plan.written(&field).text() == written {
                plan.edit(field, Operation::Part(0..written.len(), name.clone()));
            }
        }
    }
}
