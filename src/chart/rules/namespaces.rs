//! Makes references to a namespace follow the release or a value, and reports the doubtful ones.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Context;
use super::namespace_values::{self, NamespaceValues};
use crate::chart::Doubt;
use crate::chart::plan::{Content, Formula, Input, Link, Operation, Plan, Remark};
use crate::chart::template::{Escaping, Expr, Piece, Printer};
use crate::config::{MentionRule, NamespaceRule};
use crate::kube::{self, FieldRef, Scope, secrets};
use crate::project::mentions::{self, Mention, Verdict};
use crate::project::withheld::Withheld;
use crate::support::diagnostic::{
    Error, Lint, Result, Severity, Warning, by_likeness, counted, listing,
};
use crate::support::source::Located;
use crate::support::wildcard::matches_with_stars;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let main = context.manifests.namespace.as_deref();
    let rules = &context.settings.rules.namespaces;
    let others =
        rules.iter().map(|rule| context.namespace_of(rule)).filter(|name| Some(*name) != main);
    let moving: Vec<&str> = main.into_iter().chain(others).collect();
    let mut found: Vec<Vec<Mention>> =
        moving.iter().map(|namespace| mentions::find(context.manifests, namespace)).collect();
    require_rules_to_match(context, &found)?;

    let withheld = Withheld::of(context.settings, context.manifests);
    let mut encoded: BTreeMap<FieldRef, Vec<_>> = BTreeMap::new();
    let mut values = NamespaceValues::default();
    let has_own_value = rules.iter().any(|rule| Some(context.namespace_of(rule)) == main);
    let (mut home, mut home_value) = match has_own_value {
        true => (Piece::release_namespace(), None),
        false => {
            let (piece, value) = namespace_values::offer_override(plan);
            (piece, Some(value))
        }
    };
    for (&namespace, mentions) in moving.iter().zip(&mut found) {
        let (rule, is_main) = (
            rules.iter().find(|rule| context.namespace_of(rule) == namespace),
            Some(namespace) == main,
        );
        settle(&context.settings.rules.mentions, mentions)?;
        mentions.retain(|mention| {
            let is_replaced = mention.form.is_some() && withheld.has(&mention.field);
            mention.verdict != Verdict::Stays && !is_replaced
        });
        // A value's default is plain text, in which base64 could not be undone.
        let is_exposed = |field: &FieldRef| context.is_exposed(field.object, &field.path);
        let (sure, doubtful): (Vec<_>, Vec<_>) = mentions.drain(..).partition(|mention| {
            mention.follows() && !(mention.is_encoded && is_exposed(&mention.field))
        });
        let now = rule.map_or(Piece::release_namespace().expr, |rule| {
            namespace_values::name(context, rule, Expr::Value(rule.key.value.clone()))
        });
        report(context, namespace, &now, &doubtful, plan);
        let (piece, value) = match rule {
            Some(rule) if is_main || is_used(context, rule, &sure)? => {
                let (piece, value) = values.declare(context, rule, plan);
                (piece, Some(value))
            }
            Some(_) => continue,
            None => (home.clone(), home_value.clone()),
        };
        if is_main {
            warn_if_unused(context, namespace, &sure, plan);
            (home, home_value) = (piece.clone(), value);
        }
        for Mention { field, range, .. } in sure.iter().filter(|mention| mention.is_encoded) {
            encoded.entry(field.clone()).or_default().push((range.clone(), piece.expr.clone()));
        }
        rewrite(sure, plan, |range| Operation::Part(range, piece.clone()));
    }
    encoded.into_iter().for_each(|(field, parts)| encode_anew(context, field, parts, plan));
    follow_exposed_names(context, plan);
    super::lifecycle::namespaces::mark_the_main_one(context, &home, plan);
    place_homeless_objects(context, &home, home_value, plan);
    Ok(())
}

fn rewrite(sure: Vec<Mention>, plan: &mut Plan, operation: impl Fn(Range<usize>) -> Operation) {
    for Mention { field, range, is_in_text, .. } in
        sure.into_iter().filter(|mention| !mention.is_encoded)
    {
        plan.edit(field, operation(range)).remarked(is_in_text.then_some(Remark::Rewrite));
    }
}

/// Computes an entry of a Secret's base64 `data` from its text, with some parts replaced.
fn encode_anew(
    context: &Context,
    field: FieldRef,
    mut parts: Vec<(Range<usize>, Formula)>,
    plan: &mut Plan,
) {
    let object = &context.manifests[field.object];
    let (written, text) = (
        object.root.at(&field.path).text(),
        secrets::decoded(object, &field.path).unwrap_or_default(),
    );
    parts.sort_by_key(|(range, _)| range.start);
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (range, formula) in parts {
        pieces.extend([Formula::str(&text[done..range.start]), formula]);
        done = range.end;
    }
    pieces.push(Formula::str(&text[done..]));
    let piece = Piece::verbatim(written, Formula::Call("print", pieces).pipe("b64enc"));
    plan.edit(
        field,
        Operation::Part(0..written.len(), Piece { escaping: Escaping::Quotes, ..piece }),
    );
}

/// What is in a Namespace, or mentions it, moves along when `[[chart.expose]]` renames that Namespace.
fn follow_exposed_names(context: &Context, plan: &mut Plan) {
    for (index, namespace) in context.objects(|object| {
        object.is(kube::NAMESPACE) && !context.manifests.is_main_namespace_object(object)
    }) {
        let source: FieldRef = index.field("metadata.name");
        if context.is_exposed(index, &source.path) {
            let mut sure = mentions::find(context.manifests, &namespace.id.name);
            sure.retain(|mention| mention.follows() && mention.field != source);
            rewrite(sure, plan, |range| Operation::Follows(Link::to_range(source.clone(), range)));
        }
    }
}

/// `value` is the main namespace's own value, if it has one.
fn place_homeless_objects(
    context: &Context,
    home: &Piece<Input>,
    value: Option<Formula>,
    plan: &mut Plan,
) {
    for (index, object) in
        context.objects(|object| object.root["metadata"]["namespace"].text().is_empty())
    {
        // Helm puts an object of a kind that we do not know into the release's namespace by itself.
        let when = match (context.manifests.scopes.get(&object.id), &value) {
            (Some(Scope::Namespaced), _) => Formula::ALWAYS,
            (None, Some(value)) => value.clone(),
            _ => continue,
        };
        plan.edit(
            index.field("metadata.namespace"),
            Operation::Instead(when, Content::Text(home.clone())),
        )
        .remarked(Remark::Difference("Put into the release's namespace"));
    }
}

fn is_used(context: &Context, rule: &NamespaceRule, sure: &[Mention]) -> Result<bool> {
    let Located { value: name, place } = &rule.namespace;
    let declared = || context.of_kind(kube::NAMESPACE).map(|(_, object)| object.id.name.as_str());
    let is_used = !sure.is_empty() || declared().any(|declared| declared == name);
    let missed = || {
        let homes =
            context.manifests.objects.iter().filter_map(|object| object.id.namespace.as_deref());
        let known: BTreeSet<&str> =
            homes.chain(declared()).chain(context.manifests.namespace.as_deref()).collect();
        Error::input(format!("nothing in the manifests refers to the namespace `{name}`"))
            .at(place.clone())
            .help(format!("fix or remove it; the nearest: {}", listing(by_likeness(name, known))))
    };
    context.require_match(place, is_used, missed)?;
    Ok(is_used)
}

fn require_rules_to_match(context: &Context, found: &[Vec<Mention>]) -> Result<()> {
    let forms: BTreeSet<&str> =
        found.iter().flatten().filter_map(|mention| mention.form.as_deref()).collect();
    for MentionRule { form, .. } in &context.settings.rules.mentions {
        let missed = || {
            let help = match by_likeness(&form.value, &forms).as_slice() {
                [] => "remove it: no mention is doubtful".to_owned(),
                nearest => {
                    format!("fix or remove it; the doubtful forms are: {}", listing(nearest))
                }
            };
            Error::input(format!("`{}` matches no doubtful mention", form.value))
                .at(form.place.clone())
                .help(help)
        };
        let has_matched = forms.iter().any(|found| matches_with_stars(&form.value, found));
        context.require_match(&form.place, has_matched, missed)?;
    }
    Ok(())
}

/// Applies `[chart.mentions]`, which has the last word on each mention that is not sure.
fn settle(rules: &[MentionRule], mentions: &mut [Mention]) -> Result<()> {
    for mention in mentions {
        let Some(form) = &mention.form else { continue };
        let matching = |follows| {
            rules
                .iter()
                .find(|rule| rule.follows == follows && matches_with_stars(&rule.form.value, form))
        };
        match (matching(true), matching(false)) {
            (Some(follow), Some(stay)) => {
                return Err(Error::input(format!("`{form}` is told both to follow and to stay"))
                    .at(follow.form.place.clone())
                    .at(stay.form.place.clone())
                    .help("narrow or remove one of them"));
            }
            (Some(_), None) => mention.verdict = Verdict::Follows,
            (None, Some(_)) => mention.verdict = Verdict::Stays,
            (None, None) => {}
        }
    }
    Ok(())
}

fn report(context: &Context, namespace: &str, now: &Expr, doubtful: &[Mention], plan: &mut Plan) {
    let mut by_form: BTreeMap<&str, Vec<&Mention>> = BTreeMap::new();
    for mention in doubtful {
        by_form.entry(mention.form.as_deref().unwrap_or_default()).or_default().push(mention);
    }
    for (form, mentions) in by_form {
        let object = |mention: &Mention| &context.manifests[mention.field.object];
        let objects = listing(
            mentions.iter().map(|mention| object(mention).id.to_string()).collect::<BTreeSet<_>>(),
        );
        let message = format!(
            "`{form}` may mean the namespace {namespace}, but is left as written ({} in {objects})",
            counted(mentions.len(), "time")
        );
        let rule = toml::Value::from(form);
        let how = match mentions.iter().any(|mention| mention.follows()) {
            true => "have it follow by writing that exposed entry under `stringData`".to_owned(),
            false => format!(
                "have it follow the release, in release.toml:\n  [chart.mentions]\n  follow = [{rule}]"
            ),
        };
        let help = format!("{how}\nor leave it as it is:\n  [chart.mentions]\n  stay = [{rule}]");
        let mut places: Vec<String> = mentions
            .iter()
            .map(|mention| {
                format!(
                    "{} ({} {})",
                    object(mention).place_of(&mention.field.path),
                    object(mention).id,
                    mention.field.path
                )
            })
            .collect();
        places.dedup();
        let place = object(mentions[0]).place_of(&mentions[0].field.path);
        plan.warnings.push(
            Warning::new(Lint::NamespaceMention, message)
                .severity(Severity::StopsRelease)
                .at(place)
                .help(help),
        );
        plan.notes.doubts.push(Doubt {
            form: form.to_owned(),
            objects,
            places,
            namespace: namespace.to_owned(),
            now: Printer::code_of(now),
        });
    }
}

/// A misspelt namespace would otherwise give a chart that silently ignores the release's.
fn warn_if_unused(context: &Context, namespace: &str, sure: &[Mention], plan: &mut Plan) {
    let others: BTreeSet<&str> = context
        .manifests
        .objects
        .iter()
        .filter_map(|object| object.id.namespace.as_deref())
        .collect();
    if let Some(given) =
        context.settings.namespace.as_ref().filter(|_| sure.is_empty() && !others.is_empty())
    {
        plan.warnings.push(
            Warning::new(
                Lint::NamespaceUnused,
                format!("nothing in the manifests refers to the namespace {namespace}"),
            )
            .severity(Severity::StopsRelease)
            .at(given.place.clone())
            .help(format!(
                "did you mean one of these, which stay as written: {}?",
                listing(by_likeness(namespace, others))
            )),
        );
    }
}
