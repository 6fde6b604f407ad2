//! `[[chart.toggle]]` and `[[chart.component]]`: objects and fields behind a switch.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::targets::{existing, find_flag, missed_flag};
use super::{Context, selectors};
use crate::chart::plan::{Formula, Input, Owner, Plan, Remark};
use crate::chart::resolve::agreed_default;
use crate::chart::{Original, ValueSpec};
use crate::config::{self, Condition, Conditional, FieldSelector};
use crate::helm::Key;
use crate::kube::{CONTAINER_LISTS, FieldRef, Object, ObjectIdx, Shape};
use crate::project::references::{Target, is_needed};
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};
use crate::support::source::Located;
use crate::yaml::Path;

/// The ports of Services that need each field, since it is or holds the port of a container.
type ServedPorts = HashMap<FieldRef, Vec<FieldRef>>;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut ports = ServedPorts::new();
    if !context.settings.rules.toggles.is_empty() {
        for (port, source) in selectors::served_ports(context) {
            for field in source.ancestors().chain([source.clone()]) {
                ports.entry(field).or_default().push(port.clone());
            }
        }
    }
    switch_components(context, plan)?;
    for rules in config::by_key(&context.settings.rules.toggles, |rule| &rule.key) {
        let mut switched = Vec::new();
        for rule in &rules {
            switched
                .extend(locate(context, &rule.selector)?.into_iter().map(|field| (field, rule)));
        }
        if switched.is_empty() {
            continue;
        }
        let fields: Vec<FieldRef> = switched.iter().map(|(field, _)| field.clone()).collect();
        let described = rules.iter().find_map(|rule| rule.description.clone());
        let description = described.unwrap_or_else(|| {
            format!("Include {}.", listing(fields.iter().map(|field| describe(context, field))))
        });
        let defaults = rules.iter().filter_map(|rule| Some((rule.default?, &rule.key.place)));
        let default = agreed_default(&rules[0].key.value, defaults)?.unwrap_or(true);
        let switch = declare(&rules[0].key, default, description, plan);
        for (field, rule) in switched {
            plan.owner = Owner::Maintainer(rule.key.place.clone());
            plan.only_when(field, switch.clone());
        }
        warn_of_dangling(context, &rules[0].key, &fields, &ports, plan);
    }
    for Conditional { selector, when } in &context.settings.rules.conditionals {
        let fields = locate(context, selector)?;
        if !fields.is_empty() {
            plan.conditions.push(when.clone());
        }
        plan.owner = Owner::Maintainer(when[0].key.place.clone());
        for field in fields {
            plan.only_when(field, Formula::all(when.iter().map(formula))).remarked(Remark::When);
        }
    }
    Ok(())
}

pub fn formula(Condition { key, equals, is_negated }: &Condition) -> Formula {
    let value = Formula::from(Input::Key(key.value.clone()));
    let holds = equals.as_ref().map_or(value.clone(), |text| value.through("text").is(text));
    if *is_negated { holds.negated() } else { holds }
}

/// The manifests come back with every switch on.
fn declare(key: &Located<Key>, default: bool, description: String, plan: &mut Plan) -> Formula {
    let original = if default { Original::Default } else { Original::Other(true.into()) };
    plan.declare(ValueSpec {
        original,
        ..ValueSpec::of_rule(key, Shape::Bool, description).with_default(default)
    })
}

fn describe(context: &Context, FieldRef { object, path }: &FieldRef) -> String {
    let id = &context.manifests[*object].id;
    if path.0.is_empty() { id.to_string() } else { format!("{path} of {id}") }
}

fn locate(context: &Context, selector: &FieldSelector) -> Result<Vec<FieldRef>> {
    context.in_each_target(selector, |index, object| {
        Ok(paths_in(object, selector)?.into_iter().map(|path| index.at(path)).collect())
    })
}

fn paths_in(object: &Object, selector: &FieldSelector) -> Result<Vec<Path>> {
    let found = existing(selector, object)?;
    let Some(flag) = &selector.flag else { return Ok(found) };

    let mut paths = Vec::new();
    for list in found {
        let arguments = object.root.at(&list);
        let uses = find_flag(&flag.value, &list, arguments, false);
        if uses.is_empty() {
            return Err(missed_flag(flag, object, &list, arguments, ""));
        }
        for flag in uses {
            let separate_value = flag.value.map(|(item, _)| item).filter(|item| *item != flag.item);
            paths.extend([flag.item].into_iter().chain(separate_value));
        }
    }
    Ok(paths)
}

/// An object that several components bring is there while any of them is.
fn switch_components(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut brought: HashMap<usize, BTreeSet<ObjectIdx>> = HashMap::new();
    for (index, object) in context.templated() {
        for &position in &object.components {
            brought.entry(position).or_default().insert(index);
        }
    }
    let mut switches: BTreeMap<ObjectIdx, Vec<Formula>> = BTreeMap::new();
    for (position, component) in context.settings.rules.components.iter().enumerate() {
        let members = brought.remove(&position).unwrap_or_default();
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
        let switch = declare(&component.key, component.default, description, plan);
        for &index in &members {
            switches.entry(index).or_default().push(switch.clone());
        }
        let unshared =
            members.into_iter().filter(|&index| context.manifests[index].components.len() == 1);
        let exclusive: Vec<FieldRef> = unshared.map(FieldRef::from).collect();
        warn_of_dangling(context, &component.key, &exclusive, &ServedPorts::new(), plan);
    }
    for (object, switches) in switches {
        plan.only_when(object, Formula::any(switches));
    }
    Ok(())
}

/// Warns of what would still refer to some fields or objects while their switch is off.
fn warn_of_dangling(
    context: &Context,
    key: &Located<Key>,
    switched: &[FieldRef],
    ports: &ServedPorts,
    plan: &mut Plan,
) {
    let off: HashSet<&FieldRef> = switched.iter().collect();
    let stays = |user: &FieldRef| {
        !off.contains(user) && user.ancestors().all(|above| !off.contains(&above))
    };
    let mut dangling = BTreeSet::new();
    for field in switched {
        let object = &context.manifests[field.object];
        let users: Vec<FieldRef> = match field.path.0.is_empty() {
            true if context.has_stand_in(field.object) => Vec::new(),
            true => {
                let targets = Target::all_of(object);
                targets
                    .flat_map(|target| context.references.to(&target))
                    .map(|reference| reference.field.clone())
                    .collect()
            }
            false => {
                let mounts =
                    mounts_of(object, &field.path).into_iter().map(|mount| field.object.at(mount));
                mounts.chain(ports.get(field).into_iter().flatten().cloned()).collect()
            }
        };
        for user in users.into_iter().filter(stays) {
            let from = &context.manifests[user.object];
            if is_needed(from, &user.path) {
                dangling.insert(format!("{} needs {}", from.id, describe(context, field)));
            }
        }
    }
    if !dangling.is_empty() {
        let message = format!("with `{}` off, references dangle: {}", key.value, listing(dangling));
        let help = "put what refers to them behind the same switch, unless the installer is to provide them";
        plan.warnings
            .push(Warning::new(Lint::DanglingReference, message).at(key.place.clone()).help(help));
    }
}

/// The mounts of the volume at a path, or of the whole list of volumes there.
fn mounts_of(object: &Object, path: &Path) -> Vec<Path> {
    let (list, volumes) = match object.root.at(path) {
        all if all.is_list() => (path.clone(), all.items()),
        one => (path.parent(), std::slice::from_ref(one)),
    };
    if list.keys().next_back() != Some("volumes") {
        return Vec::new();
    }
    let pod = list.parent();
    let mounts = CONTAINER_LISTS
        .iter()
        .flat_map(|list| object.root.at(&pod).select(&format!("{list}.*.volumeMounts.*.name")));
    mounts
        .filter(|(_, mounted)| volumes.iter().any(|volume| volume["name"].text() == mounted.text()))
        .map(|(path, _)| Path([pod.0.clone(), path.0].concat()))
        .collect()
}
