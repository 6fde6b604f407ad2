//! The maintainer's last word on values: dependencies' values, the overlay's, and `values`.

use std::collections::{HashMap, HashSet};

use super::named_keys::no_such_value;
use super::plan::Plan;
use super::template::{Escaping, Expr, Piece};
use super::values::{Member, Values};
use super::{Landing, Origin, Original, Role, Usage, ValueSpec, listed_keys};
use crate::config;
use crate::helm::Key;
use crate::kube::Shape;
use crate::project::{Analysis, Overlay};
use crate::support::diagnostic::{Error, Lint, Result, Severity, Warning};
use crate::support::source::{Located, Place};
use crate::yaml::{Data, Node, Path};

/// There is a plan for each variant.
pub fn lay_over(
    analysis: &Analysis,
    plans: &[Plan],
    values: &mut Values,
    has_crds: bool,
) -> Result<()> {
    declare_dependencies(analysis, values, has_crds)?;
    listed_keys::declare_kept(&analysis.settings.rules, values)?;
    if let Some((source, root)) = &analysis.overlay.values {
        let layer = Layer {
            place: &|node| Some(source.rest_of_line(node.at as usize)),
            overlay: Some(analysis.overlay),
        };
        for (name, node) in root.entries() {
            lay(values, Key::top(name), node, &layer)?;
        }
    }
    listed_keys::declare_conditions(&analysis.settings.rules, plans, values)?;
    for (name, node) in &analysis.settings.rules.values {
        let layer = Layer { place: &|_| name.place.clone(), overlay: None };
        match lay(values, Key::top(&name.value), node, &layer) {
            Err(_)
                if analysis.is_for_other_charts(&name.place)
                    && values.member(&name.value).is_none() => {}
            laid => laid?,
        }
    }
    Ok(())
}

fn foreign(key: Key, shape: Shape, description: String, place: Option<Place>) -> ValueSpec {
    ValueSpec { origin: Origin::Foreign(place), ..ValueSpec::new(key, shape, description) }
}

/// Warns of each exposed value that has no effect, since the maintainer has changed its field in the
/// default of a value around it.
pub fn warn_of_hidden_values(
    values: &Values,
    landings: &HashMap<Key, Vec<Landing>>,
) -> Vec<Warning> {
    let fields = |spec: &ValueSpec| {
        landings
            .get(&spec.key)
            .into_iter()
            .flatten()
            .filter(|landing| landing.role == Role::Content)
            .collect::<Vec<_>>()
    };
    let (all, mut warnings) = (values.all(), Vec::new());
    let of_rules: Vec<_> =
        all.iter().filter(|spec| matches!(spec.origin, Origin::Rule(_))).collect();
    for outer in all.iter().filter(|spec| spec.is_standard() && spec.is_from_fields) {
        let Original::Other(original) = &outer.original else { continue };
        let changes: HashSet<String> =
            original.differences(&outer.default).iter().map(Path::to_string).collect();
        let outer_fields = fields(outer);
        let [before, after] =
            [original, &outer.default].map(|node| serde_json::Value::from(node).to_string());
        for inner in &of_rules {
            let placeholder =
                Piece::of_value(&inner.key, Expr::<Key>::NULL, Escaping::Json).placeholder;
            let is_changed = |(around, field): (&Landing, &Landing)| {
                let within =
                    || Landing { path: field.path[around.path.len()..].to_vec(), ..*field };
                field.meets(around)
                    && field.path.len() > around.path.len()
                    && changes.contains(&within().to_string())
            };
            let mut pairs = fields(inner)
                .into_iter()
                .flat_map(|field| outer_fields.iter().map(move |&around| (around, field)));
            if before.contains(&placeholder) && !after.contains(&placeholder)
                || pairs.any(is_changed)
            {
                let message = format!(
                    "the default that is set for `{}` hides the value `{}`",
                    outer.key, inner.key
                );
                warnings.push(
                    Warning::new(Lint::ValueHidden, message)
                        .severity(Severity::StopsRelease)
                        .at(inner.place())
                        .help(format!("set the default of `{}` in its place", inner.key)),
                );
            }
        }
    }
    warnings
}

fn declare_dependencies(analysis: &Analysis, values: &mut Values, has_crds: bool) -> Result<()> {
    for Located { value: dependency, place } in &analysis.settings.dependencies {
        let name = dependency.key();
        if values.member(name).is_some() || name == "global" || name == "crds" && has_crds {
            return Err(Error::input(format!(
                "the dependency `{name}` would share its values with others of the chart"
            ))
            .at(place.clone())
            .help("give it an `alias`"));
        }
        values.open(&Key::top(name), format!("The values of the chart {}.", dependency.name));
    }
    for Located { value: dependency, place } in &analysis.settings.dependencies {
        for condition in dependency.condition.iter().flat_map(|keys| keys.split(',')).take(1) {
            let key = config::value_key(condition.trim(), place.clone())?;
            if values.find(&key.value).is_none() {
                let description = format!("Install the chart {}.", dependency.name);
                values.declare(
                    foreign(key.value, Shape::Bool, description, key.place).with_default(true),
                )?;
            }
        }
        if !dependency.tags.is_empty() {
            values.open(&Key::top("tags"), "Switches for groups of dependencies.".into());
        }
    }
    Ok(())
}

/// A source of defaults: the overlay's values.yaml, or `[chart.values]`.
struct Layer<'a> {
    place: &'a dyn Fn(&Node) -> Option<Place>,
    /// An overlay may bring keys of its own, for its templates.
    overlay: Option<&'a Overlay>,
}

/// Lays a node over the defaults at a key, as Helm lays an installer's values over them.
fn lay(values: &mut Values, key: Key, node: &Node, layer: &Layer) -> Result<()> {
    let place = (layer.place)(node);
    // Among generated values, a new key that no template reads, alone or with its group, is a typing mistake.
    let is_read = |overlay: &Overlay| match key.parts() {
        [.., group, name] => [format!(".{name}"), format!(".{group} "), format!(".{group})")]
            .iter()
            .any(|read| overlay.mentions(read)),
        _ => true,
    };
    let may_add = values.is_open_at(&key) || layer.overlay.is_some_and(is_read);
    match values.find(&key) {
        Some(Member::Value(spec)) => {
            // A value of any other usage is in no field, so it has no original to go back to.
            if let (Original::Default, Usage::Ordinary) = (&spec.original, spec.usage) {
                spec.original = Original::Other(spec.default.clone());
            }
            merge(&mut spec.default, node);
            spec.check(place)
        }
        Some(Member::Group(_)) if node.is_map() => node
            .entries()
            .iter()
            .try_for_each(|(name, child)| lay(values, key.child(name), child, layer)),
        Some(Member::Group(_)) => Err(Error::input(format!(
            "`{key}` is a group of values, but this is {}",
            node.type_name()
        ))
        .at(place)
        .help("set a value within it")),
        None if !may_add => Err(no_such_value(&key.to_string(), "value", values).at(place)),
        None => {
            let comment = |node: &Node| {
                (layer.place)(node)
                    .filter(|_| layer.overlay.is_some())
                    .and_then(|place| place.comment_above())
            };
            // A map is taken apart only to keep the comments within it.
            if node.entries().iter().any(|(_, child)| child.any(&|below| comment(below).is_some()))
            {
                values.open(&key, comment(node).unwrap_or_default());
                return lay(values, key, node, layer);
            }
            let description =
                comment(node).unwrap_or_else(|| "Set by the chart's maintainers.".into());
            values.declare(foreign(key, Shape::Any, description, place).with_default(node.clone()))
        }
    }
}

fn merge(default: &mut Node, new: &Node) {
    let Data::Map(entries) = &new.data else { return *default = new.clone() };
    if !default.is_map() {
        *default = Node::empty_map();
    }
    for (key, value) in entries.iter() {
        let mut merged = default[key.as_str()].clone();
        merge(&mut merged, value);
        if merged.is_null() { drop(default.remove(key)) } else { default.set(key, merged) }
    }
}
