//! `[[chart.toggle]]` and `[[chart.component]]`: objects and fields behind a switch.

use std::collections::{BTreeSet, HashMap};

use super::Context;
use super::aim::{claimed_twice, find_flag, missed, missed_flag};
use super::setting::{Setting, Site};
use crate::chart::template::Expr;
use crate::chart::{Draft, Placement};
use crate::config::{self, Toggle};
use crate::helm::Key;
use crate::kube::{CONTAINER_LISTS, Object, Shape};
use crate::project::references::Target;
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};
use crate::support::source::Place;
use crate::yaml::Path;

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    switch_components(context, draft)?;
    let mut claims: HashMap<Site, &Option<Place>> = HashMap::new();
    for rules in config::by_key(&context.settings.rules.toggles, |rule| &rule.key) {
        let mut sites = Vec::new();
        for rule in &rules {
            for site in locate(context, rule, draft)? {
                if let Some(first) = claims.insert(site.clone(), &rule.key.place) {
                    return Err(claimed_twice(describe(context, &site), first, &rule.key.place));
                }
                sites.push(site);
            }
        }
        if sites.is_empty() {
            continue;
        }
        let mut defaults = rules.iter().filter_map(|rule| Some((rule.default?, &rule.key.place)));
        let (default, first) = defaults.next().unwrap_or((true, &None));
        if let Some((_, second)) = defaults.find(|(other, _)| *other != default) {
            return Err(claimed_twice(
                format!("`{}`, with different defaults", rules[0].key.value),
                first,
                second,
            ));
        }
        let described = rules.iter().find_map(|rule| rule.description.clone());
        let description = described.unwrap_or_else(|| {
            format!("Include {}.", listing(sites.iter().map(|site| describe(context, site))))
        });
        let switch =
            Setting::own(&rules[0].key, Shape::Bool, description).declare_with(draft, default)?;
        draft
            .intent
            .originals
            .extend((!default).then(|| (rules[0].key.value.clone(), true.into())));
        for (index, path) in &sites {
            let template = &mut draft.templates[*index];
            if path.0.is_empty() {
                template.conditions.push(switch.clone())
            } else {
                template.tree.require(path, &switch)
            }
        }
        warn_of_dangling(context, &rules[0].key, &sites, draft);
    }
    Ok(())
}

fn describe(context: &Context, (index, path): &Site) -> String {
    let id = &context.manifests.objects[*index].id;
    if path.0.is_empty() { id.to_string() } else { format!("{path} of {id}") }
}

/// A whole object has the empty path.
fn locate(context: &Context, rule: &Toggle, draft: &Draft) -> Result<Vec<Site>> {
    let mut sites = Vec::new();
    for (index, object) in context.aimed_at(&rule.aim, draft)? {
        let Some(field) = &rule.aim.path else {
            sites.push((index, Path::default()));
            continue;
        };
        let (found, lacking): (Vec<_>, Vec<_>) =
            field.reach(&object.root).into_iter().partition(|reach| reach.missing.is_empty());
        if let (None, Some(reach)) = (found.first(), lacking.first()) {
            return Err(missed(&rule.aim, object, reach, ""));
        }
        for reach in found {
            let Some(flag) = &rule.aim.flag else {
                sites.push((index, reach.path));
                continue;
            };
            let uses = find_flag(&flag.value, &reach.path, reach.node, false);
            if uses.is_empty() {
                return Err(missed_flag(flag, object, &reach.path, reach.node, ""));
            }
            for flag in uses {
                let separate_value =
                    flag.value.map(|(item, _)| item).filter(|item| *item != flag.item);
                sites.extend(
                    [flag.item].into_iter().chain(separate_value).map(|item| (index, item)),
                );
            }
        }
    }
    Ok(sites)
}

/// An object that several components bring is there while any of them is.
fn switch_components(context: &Context, draft: &mut Draft) -> Result<()> {
    let mut switches: Vec<Vec<Expr>> = vec![Vec::new(); context.manifests.objects.len()];
    for (position, component) in context.settings.rules.components.iter().enumerate() {
        let is_switchable = |index: &usize| {
            matches!(draft.templates[*index].placement, Placement::Template | Placement::Crd)
        };
        let members: Vec<usize> = context
            .objects(|object| object.components.contains(&position))
            .map(|(index, _)| index)
            .filter(is_switchable)
            .collect();
        if members.is_empty() && context.is_for_other_charts(&component.key.place) {
            continue;
        } else if members.is_empty() {
            return Err(Error::input(format!(
                "the component `{}` has no object of its own to switch",
                component.name
            ))
            .at(component.key.place.clone())
            .help("give it manifests that the chart does not take already, or exclude"));
        }
        let description =
            component.description.clone().unwrap_or_else(|| format!("Install {}.", component.name));
        let switch = Setting::own(&component.key, Shape::Bool, description)
            .declare_with(draft, component.default)?;
        draft
            .intent
            .originals
            .extend((!component.default).then(|| (component.key.value.clone(), true.into())));
        members.iter().for_each(|&index| switches[index].push(switch.clone()));
        let own = members
            .into_iter()
            .filter(|&index| context.manifests.objects[index].components.len() == 1);
        warn_of_dangling(
            context,
            &component.key,
            &own.map(|index| (index, Path::default())).collect::<Vec<_>>(),
            draft,
        );
    }
    for (template, mut switches) in draft.templates.iter_mut().zip(switches) {
        template.conditions.extend(if switches.len() > 1 {
            Some(Expr::Call("or", switches))
        } else {
            switches.pop()
        });
    }
    Ok(())
}

/// Warns of what would still refer to the sites while their switch is off.
fn warn_of_dangling(
    context: &Context,
    key: &crate::support::source::Located<Key>,
    sites: &[Site],
    draft: &mut Draft,
) {
    let is_off = |index: usize, path: &Path| {
        sites.iter().any(|(other, start)| *other == index && path.0.starts_with(&start.0))
    };
    let mut dangling = BTreeSet::new();
    for site @ (index, path) in sites {
        let object = &context.manifests.objects[*index];
        let users: Vec<Site> = match path.0.is_empty() {
            true => {
                let targets =
                    [Some(Target::of(object)), Target::secret_of(object)].into_iter().flatten();
                let references = targets.flat_map(|target| context.references.to(&target));
                references.map(|reference| (reference.from, reference.path.clone())).collect()
            }
            false => mounts_of(object, path).into_iter().map(|mount| (*index, mount)).collect(),
        };
        for (from, field) in users.into_iter().filter(|(from, field)| !is_off(*from, field)) {
            let user = &context.manifests.objects[from];
            let is_optional = user.root.at(&field.parent())["optional"].is_true();
            if !is_optional && field.keys().next_back() != Some("resourceNames") {
                dangling.insert(format!("{} needs {}", user.id, describe(context, site)));
            }
        }
    }
    if !dangling.is_empty() {
        draft.warnings.push(
            Warning::new(Lint::DanglingReference, format!("with `{}` off, references dangle: {}", key.value, listing(dangling)))
                .at(key.place.clone())
                .help("put what refers to them behind the same switch, unless the installer is to provide them"),
        );
    }
}

/// The mounts of the volume at a path, if that is one.
fn mounts_of(object: &Object, volume: &Path) -> Vec<Path> {
    if volume.parent().keys().next_back() != Some("volumes") {
        return Vec::new();
    }
    let (pod, name) = (volume.parent().parent(), object.root.at(volume)["name"].text());
    let mounts = CONTAINER_LISTS
        .iter()
        .flat_map(|list| object.root.at(&pod).select(&format!("{list}.*.volumeMounts.*.name")));
    mounts
        .filter(|(_, mounted)| mounted.text() == name)
        .map(|(path, _)| Path([pod.0.clone(), path.0].concat()))
        .collect()
}
