//! Makes references to a namespace follow the release or a value, and reports the doubtful ones.

use std::collections::{BTreeMap, BTreeSet};

use super::{Context, namespace_values};
use crate::chart::template::{Expr, Piece, Printer, Text, Tree};
use crate::chart::{Doubt, Draft, Edit};
use crate::config::{MentionRule, NamespaceRule};
use crate::kube::{self, Scope};
use crate::project::mentions::{self, Mention};
use crate::support::diagnostic::{Error, Lint, Result, Warning, by_likeness, counted, listing};
use crate::support::source::Located;
use crate::support::wildcard::matches_with_stars;
use crate::yaml::Path;

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let manifests = context.manifests;
    let main = manifests.namespace.as_deref();
    let rules = &context.settings.rules.namespaces;
    let main_rule = rules.iter().find(|rule| Some(rule.namespace.value.as_str()) == main);
    let main_piece = main_rule
        .map_or_else(Piece::release_namespace, |rule| namespace_values::piece(context, rule));
    let others = rules.iter().filter(|rule| Some(rule.namespace.value.as_str()) != main);
    let moving: Vec<(&str, Piece)> =
        (main.map(|main| (main, main_piece.clone())).into_iter())
            .chain(others.map(|rule| {
                (rule.namespace.value.as_str(), namespace_values::piece(context, rule))
            }))
            .collect();

    let mut found: Vec<Vec<Mention>> =
        moving.iter().map(|(namespace, _)| mentions::find(manifests, namespace)).collect();
    require_rules_to_match(context, &found)?;
    let mut used = Vec::from_iter(main_rule);
    for ((namespace, piece), mentions) in moving.iter().zip(&mut found) {
        settle(&context.settings.rules.mentions, mentions)?;
        let (doubtful, sure): (Vec<_>, Vec<_>) =
            mentions.drain(..).partition(|mention| mention.doubt.is_some());
        for Mention { object, path, range, .. } in &sure {
            if let Some(range) = range {
                draft.compute(*object, path, range.clone(), piece.clone());
                let edit =
                    Edit { object: *object, path: path.clone(), range: range.clone(), name: None };
                draft.intent.edits.extend((Some(*namespace) == main).then_some(edit));
            }
        }
        report(context, namespace, piece, &doubtful, draft);
        match rules
            .iter()
            .find(|rule| rule.namespace.value == *namespace)
            .filter(|_| Some(*namespace) != main)
        {
            Some(rule) => used.extend(is_used(context, rule, &sure)?.then_some(rule)),
            None => warn_if_unused(context, namespace, &sure, draft),
        }
    }
    place_homeless_objects(context, &main_piece, main_rule, draft);
    namespace_values::declare(context, &used, draft)
}

fn place_homeless_objects(
    context: &Context,
    main: &Piece,
    rule: Option<&NamespaceRule>,
    draft: &mut Draft,
) {
    for (index, object) in
        context.objects(|object| object.root["metadata"]["namespace"].text().is_empty())
    {
        // Helm puts an object of a kind that we do not know into the release's namespace by itself.
        let condition = match (context.manifests.scopes.get(&object.id), rule) {
            (Some(Scope::Namespaced), _) => None,
            (None, Some(rule)) => Some(Expr::Value(rule.key.value.clone())),
            _ => continue,
        };
        if let Some(entry) = draft.templates[index].tree.ensure(&Path::of("metadata.namespace")) {
            entry.tree = Tree::Text(Text::of(main.clone()));
            entry.conditions.extend(condition);
        }
    }
}

fn is_used(context: &Context, rule: &NamespaceRule, sure: &[Mention]) -> Result<bool> {
    let Located { value: name, place } = &rule.namespace;
    let declared = || {
        context
            .objects(|object| object.is(kube::NAMESPACE))
            .map(|(_, object)| object.id.name.as_str())
    };
    let is_used = !sure.is_empty() || declared().any(|declared| declared == name);
    if !is_used && !context.is_for_other_charts(place) {
        let homes =
            context.manifests.objects.iter().filter_map(|object| object.id.namespace.as_deref());
        let known: BTreeSet<&str> =
            homes.chain(declared()).chain(context.manifests.namespace.as_deref()).collect();
        return Err(Error::input(format!(
            "nothing in the manifests refers to the namespace `{name}`"
        ))
        .at(place.clone())
        .help(format!("mend or remove it; the nearest: {}", listing(by_likeness(name, known)))));
    }
    Ok(is_used)
}

fn require_rules_to_match(context: &Context, found: &[Vec<Mention>]) -> Result<()> {
    let forms: BTreeSet<&str> =
        found.iter().flatten().filter_map(|mention| mention.doubt.as_deref()).collect();
    let is_unused = |form: &&Located| {
        !forms.iter().any(|found| matches_with_stars(&form.value, found))
            && !context.is_for_other_charts(&form.place)
    };
    let Some(unused) =
        context.settings.rules.mentions.iter().map(|rule| &rule.form).find(is_unused)
    else {
        return Ok(());
    };
    let help = match by_likeness(&unused.value, forms).as_slice() {
        [] => "remove it: no mention is doubtful".to_owned(),
        nearest => format!("mend or remove it; the doubtful forms are: {}", listing(nearest)),
    };
    Err(Error::input(format!("`{}` matches no doubtful mention", unused.value))
        .at(unused.place.clone())
        .help(help))
}

/// Applies `[chart.mentions]`: a doubtful mention becomes a sure one, or none at all.
fn settle(rules: &[MentionRule], mentions: &mut Vec<Mention>) -> Result<()> {
    let mut settled = Vec::new();
    for mention in mentions.drain(..) {
        let form = mention.doubt.clone().unwrap_or_default();
        let matching = |follows| {
            rules.iter().find(|rule| {
                !form.is_empty()
                    && rule.follows == follows
                    && matches_with_stars(&rule.form.value, &form)
            })
        };
        match (matching(true), matching(false)) {
            (Some(follow), Some(stay)) => {
                return Err(Error::input(format!("`{form}` is told both to follow and to stay"))
                    .at(follow.form.place.clone())
                    .at(stay.form.place.clone())
                    .help("narrow or remove one of them"));
            }
            (Some(follow), None) if mention.range.is_none() => {
                return Err(Error::input(format!(
                    "`{form}` cannot follow from within the base64 `data` of a Secret"
                ))
                .at(follow.form.place.clone())
                .help("write that entry under `stringData`"));
            }
            (Some(_), None) => settled.push(Mention { doubt: None, ..mention }),
            (None, Some(_)) => {}
            (None, None) => settled.push(mention),
        }
    }
    *mentions = settled;
    Ok(())
}

fn report(
    context: &Context,
    namespace: &str,
    now: &Piece,
    doubtful: &[Mention],
    draft: &mut Draft,
) {
    let mut by_form: BTreeMap<&str, Vec<&Mention>> = BTreeMap::new();
    for mention in doubtful {
        by_form.entry(mention.doubt.as_deref().unwrap_or_default()).or_default().push(mention);
    }
    for (form, mentions) in by_form {
        let object = |mention: &Mention| &context.manifests.objects[mention.object];
        let objects = listing(
            mentions.iter().map(|mention| object(mention).id.to_string()).collect::<BTreeSet<_>>(),
        );
        let message = format!(
            "`{form}` may mean the namespace {namespace}, but is left as written ({} in {objects})",
            counted(mentions.len(), "time")
        );
        let rule = toml::Value::from(form);
        let help = match mentions.iter().all(|mention| mention.range.is_some()) {
            true => format!(
                "under [chart.mentions] in release.toml, write `follow = [{rule}]`, or the same with `stay`"
            ),
            false => format!(
                "move it from `data` to `stringData`, or write `stay = [{rule}]` under [chart.mentions]"
            ),
        };
        let mut places: Vec<String> = mentions
            .iter()
            .map(|mention| {
                format!(
                    "{} ({} {})",
                    object(mention).place_of(&mention.path),
                    object(mention).id,
                    mention.path
                )
            })
            .collect();
        places.dedup();
        let place = object(mentions[0]).place_of(&mentions[0].path);
        draft.warnings.push(Warning::new(Lint::NamespaceMention, message).at(place).help(help));
        draft.notes.doubts.push(Doubt {
            form: form.to_owned(),
            objects,
            places,
            namespace: namespace.to_owned(),
            now: Printer::code_of(&now.expr),
        });
    }
}

/// A misspelt namespace would otherwise give a chart that silently ignores the release's.
fn warn_if_unused(context: &Context, namespace: &str, sure: &[Mention], draft: &mut Draft) {
    let others: BTreeSet<&str> = context
        .manifests
        .objects
        .iter()
        .filter_map(|object| object.id.namespace.as_deref())
        .collect();
    if let Some(given) =
        context.settings.namespace.as_ref().filter(|_| sure.is_empty() && !others.is_empty())
    {
        draft.warnings.push(
            Warning::new(
                Lint::NamespaceUnused,
                format!("nothing in the manifests refers to the namespace {namespace}"),
            )
            .at(given.place.clone())
            .help(format!(
                "did you mean one of these, which stay as written: {}?",
                listing(by_likeness(namespace, others))
            )),
        );
    }
}
