//! The maintainer's last word on values: dependencies' values, the overlay's, `values` and `drop`.

use super::Context;
use super::setting::Setting;
use crate::chart::{self, Draft, Member};
use crate::config;
use crate::helm::Key;
use crate::kube::Shape;
use crate::project::Overlay;
use crate::support::diagnostic::{Error, Result, by_likeness, listing};
use crate::support::source::Place;
use crate::yaml::{Data, Node};

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    withdraw_dead_values(draft);
    declare_dependencies(context, draft)?;
    if let Some((source, root)) = &context.overlay.values {
        let origin = Origin {
            place: &|node| Some(source.rest_of_line(node.at as usize)),
            overlay: Some(context.overlay),
        };
        for (name, node) in root.entries() {
            lay(draft, Key::top(name), node, &origin)?;
        }
    }
    for (name, node) in &context.settings.rules.values {
        let origin = Origin { place: &|_| name.place.clone(), overlay: None };
        match lay(draft, Key::top(&name.value), node, &origin) {
            Err(_)
                if context.is_for_other_charts(&name.place)
                    && draft.values.member(&name.value).is_none() => {}
            laid => laid?,
        }
    }
    match draft.drops.unused().find(|pattern| !context.is_for_other_charts(&pattern.place)) {
        Some(pattern) => {
            Err(no_such_value(&pattern.value, "standard value that can be dropped", draft)
                .at(pattern.place.clone()))
        }
        None => Ok(()),
    }
}

/// Exposing a whole container, say, takes away the fields that its standard values would set.
fn withdraw_dead_values(draft: &mut Draft) {
    if draft.claims.is_empty() {
        return;
    }
    for (value, fields) in chart::uses_of_values(draft) {
        if fields.is_empty() && value.place.is_none() && value.key != Key::top("extraObjects") {
            draft.values.withdraw(&value.key);
        }
    }
}

fn no_such_value(key: &str, what: &str, draft: &Draft) -> Error {
    let keys = by_likeness(key, draft.values.all().into_iter().map(|value| value.key.to_string()));
    Error::input(format!("`{key}` matches no {what}"))
        .help(format!("mend or remove it; the nearest: {}", listing(keys.iter().take(3))))
}

fn declare_dependencies(context: &Context, draft: &mut Draft) -> Result<()> {
    for crate::support::source::Located { value: dependency, place } in
        &context.settings.dependencies
    {
        let name = dependency.alias.as_ref().unwrap_or(&dependency.name);
        if draft.values.member(name).is_some() || name == "crds" && !draft.notes.crds.is_empty() {
            return Err(Error::input(format!(
                "the dependency `{name}` would share its values with others of the chart"
            ))
            .at(place.clone())
            .help("give it an `alias`"));
        }
        draft.intent.foreign_values.push(Key::top(name));
        draft.values.open(&Key::top(name), format!("The values of the chart {}.", dependency.name));
    }
    for crate::support::source::Located { value: dependency, place } in
        &context.settings.dependencies
    {
        for condition in dependency.condition.iter().flat_map(|keys| keys.split(',')).take(1) {
            let key = config::value_key(condition.trim(), place.clone())?;
            if draft.values.find(&key.value).is_none() {
                draft.intent.foreign_values.push(key.value.clone());
                Setting::own(&key, Shape::Bool, format!("Install the chart {}.", dependency.name))
                    .declare_with(draft, true)?;
            }
        }
        if !dependency.tags.is_empty() {
            draft.intent.foreign_values.push(Key::top("tags"));
            draft.values.open(&Key::top("tags"), "Switches for groups of dependencies.".into());
        }
    }
    Ok(())
}

struct Origin<'a> {
    place: &'a dyn Fn(&Node) -> Option<Place>,
    /// An overlay may bring keys of its own, for its templates.
    overlay: Option<&'a Overlay>,
}

/// Lays a node over the defaults at a key, as Helm lays an installer's values over them.
fn lay(draft: &mut Draft, key: Key, node: &Node, origin: &Origin) -> Result<()> {
    let place = (origin.place)(node);
    // Among generated values, a new key that no template reads is a typing mistake.
    let is_its_own =
        |overlay: &Overlay| key.parts().len() == 1 || overlay.mentions(&format!(".{}", key.last()));
    let may_add = draft.values.is_open_at(&key) || origin.overlay.is_some_and(is_its_own);
    match draft.values.find(&key) {
        Some(Member::Value(declaration)) => {
            let original = declaration.default.clone();
            merge(&mut declaration.default, node);
            declaration.check(place)?;
            draft.intent.originals.push((key, original));
            Ok(())
        }
        Some(Member::Group(_)) if node.is_map() => node
            .entries()
            .iter()
            .try_for_each(|(name, child)| lay(draft, key.child(name), child, origin)),
        Some(Member::Group(_)) => Err(Error::input(format!(
            "`{key}` is a group of values, but this is {}",
            node.type_name()
        ))
        .at(place)
        .help("set a value within it")),
        None if !may_add => Err(no_such_value(&key.to_string(), "value", draft).at(place)),
        None => {
            let comment = |node: &Node| {
                (origin.place)(node)
                    .filter(|_| origin.overlay.is_some())
                    .and_then(|place| place.comment_above())
            };
            draft.intent.foreign_values.push(key.clone());
            // A map is taken apart only to keep the comments within it.
            if node.entries().iter().any(|(_, child)| child.any(&|below| comment(below).is_some()))
            {
                draft.values.open(&key, comment(node).unwrap_or_default());
                return lay(draft, key, node, origin);
            }
            let description =
                comment(node).unwrap_or_else(|| "Set by the chart's maintainers.".into());
            let setting = Setting::own(
                &crate::support::source::Located { value: key, place },
                Shape::Any,
                description,
            );
            draft.values.declare(setting.into_declaration(node.clone())).map(drop)
        }
    }
}

fn merge(default: &mut Node, new: &Node) {
    let Data::Map(entries) = &new.data else { return *default = new.clone() };
    if !default.is_map() {
        *default = Node::empty_map();
    }
    for (key, value) in entries {
        let mut merged = default[key.as_str()].clone();
        merge(&mut merged, value);
        if merged.is_null() { drop(default.remove(key)) } else { default.set(key, merged) }
    }
}
