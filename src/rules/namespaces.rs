//! Makes references to the main namespace follow the release, and reports the doubtful ones.

use std::collections::{BTreeMap, BTreeSet};

use super::Context;
use crate::analysis::mentions::{self, Mention};
use crate::chart::{Doubt, Draft};
use crate::config::MentionRule;
use crate::diagnostic::{Error, Lint, Result, Warning, by_likeness, counted, listing};
use crate::kubernetes::Scope;
use crate::template::{Piece, Text, Tree};
use crate::yaml::Path;

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let manifests = context.manifests;
    let namespace = manifests.namespace.as_deref();
    let mut found =
        namespace.map(|namespace| mentions::find(manifests, namespace)).unwrap_or_default();
    settle(&context.settings.mentions, &mut found)?;
    let (doubtful, sure): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|mention| mention.doubt.is_some());

    for Mention { object, path, range, .. } in &sure {
        if let Some(range) = range {
            draft.templates[*object].tree.compute(path, range.clone(), Piece::release_namespace());
        }
    }
    // Helm also puts an object of a kind that we do not know into the release's namespace.
    let is_namespaced = |id| manifests.scopes.get(id) == Some(Scope::Namespaced);
    for (index, object) in
        context.objects(|object| object.root["metadata"]["namespace"].text().is_empty())
    {
        if is_namespaced(&object.id)
            && let Some(entry) = draft.templates[index].tree.ensure(&Path::of("metadata.namespace"))
        {
            entry.tree = Tree::Text(Text::of(Piece::release_namespace()));
        }
    }
    if let Some(namespace) = namespace {
        report(context, namespace, &doubtful, draft);
        warn_if_unused(context, namespace, &sure, draft);
    }
    Ok(())
}

/// Applies `[chart.mentions]`: a doubtful mention becomes a sure one, or none at all.
fn settle(rules: &[MentionRule], mentions: &mut Vec<Mention>) -> Result<()> {
    let forms: BTreeSet<&str> =
        mentions.iter().filter_map(|mention| mention.doubt.as_deref()).collect();
    if let Some(unused) = rules.iter().find(|rule| !forms.iter().any(|form| rule.matches(form))) {
        let help = match by_likeness(&unused.form.value, forms).as_slice() {
            [] => "remove it: no mention is doubtful".to_owned(),
            nearest => format!("mend or remove it; the doubtful forms are: {}", listing(nearest)),
        };
        return Err(Error::input(format!("`{}` matches no doubtful mention", unused.form.value))
            .at(unused.form.place.clone())
            .help(help));
    }
    let mut settled = Vec::new();
    for mention in mentions.drain(..) {
        let form = mention.doubt.clone().unwrap_or_default();
        let matching = |follows| {
            rules
                .iter()
                .find(|rule| !form.is_empty() && rule.follows == follows && rule.matches(&form))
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

fn report(context: &Context, namespace: &str, doubtful: &[Mention], draft: &mut Draft) {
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
        let place = object(mentions[0]).place_of(&mentions[0].path);
        draft.warnings.push(Warning::new(Lint::NamespaceMention, message).at(place).help(help));
        draft.notes.doubts.push(Doubt { form: form.to_owned(), objects });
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
