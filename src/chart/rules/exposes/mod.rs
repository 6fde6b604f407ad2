//! `[[chart.expose]]`: any field becomes a value.

mod spot;

use self::spot::{Form, Spot};
use super::Context;
use super::aim::claimed_twice;
use super::setting::Setting;
use crate::chart::template::{Expr, Lifted, Piece};
use crate::chart::{Claim, Declaration, Draft, REQUIRED_NOTE};
use crate::config::{self, Expose};
use crate::helm::Key;
use crate::kube::Shape;
use crate::project::references::Target;
use crate::support::diagnostic::{Error, Result, listing};
use crate::yaml::{self, Data, Node, Path};

/// Comes before the standard values that mark strings, to take precedence over them.
pub fn scalars<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    apply(context, draft, false)
}

/// Comes after those, so that a default carries their marks.
pub fn collections<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    apply(context, draft, true)
}

fn apply(context: &Context, draft: &mut Draft, collections: bool) -> Result<()> {
    for rules in config::by_key(&context.settings.rules.exposes, |rule| &rule.key) {
        let mut spots = Vec::new();
        for rule in &rules {
            spots.extend(spot::locate(context, rule, draft)?);
        }
        if spots.iter().any(Spot::is_collection) != collections {
            continue;
        }
        // The entries of a Secret's data each get a value of their own.
        let mut entries: Vec<Option<String>> =
            spots.iter().map(|spot| spot.entry.clone()).collect();
        entries.sort();
        entries.dedup();
        for entry in entries {
            let key = entry.as_ref().map_or_else(
                || rules[0].key.value.clone(),
                |entry| rules[0].key.value.child(entry),
            );
            let spots: Vec<&Spot> = spots.iter().filter(|spot| spot.entry == entry).collect();
            expose(context, &rules, key, &spots, draft)?;
        }
    }
    Ok(())
}

fn expose(
    context: &Context,
    rules: &[&Expose],
    key: Key,
    spots: &[&Spot],
    draft: &mut Draft,
) -> Result<()> {
    let mut written = Vec::new();
    for spot in spots {
        claim(spot, draft)?;
        written.extend(spot.take_written(draft)?.map(|lifted| (*spot, lifted)));
    }
    let is_required = rules.iter().any(|rule| rule.is_required);
    let explicit = agreed_default(rules)?;
    // What brings the manifests back, if one value can.
    let original = agreed_content(&key, written.clone()).ok().filter(|lifted| {
        lifted.placeholders().next().is_none() && [0, spots.len()].contains(&written.len())
    });
    let lifted = match explicit {
        Some(default) => Lifted::plain(default.clone()),
        None if is_required => written
            .into_iter()
            .next()
            .map(|(_, lifted)| Lifted::plain(lifted.default))
            .unwrap_or_default(),
        None => agreed_content(&key, written)?,
    };
    let choices = rules
        .iter()
        .map(|rule| &rule.choices)
        .find(|choices| !choices.is_empty())
        .cloned()
        .unwrap_or_default();
    let stated = rules.iter().find_map(|rule| rule.shape);
    let shape =
        stated.unwrap_or_else(|| shape_of(choices.first().unwrap_or(&lifted.default), spots));
    let default = match &lifted.default {
        _ if is_required => Node::default(),
        // An empty flag is not passed, so the manifests come back.
        none if none.is_null() && shape == Shape::Text && choices.is_empty() => "".into(),
        none if none.is_null() => shape.empty(),
        text if !shape.admits(text) => {
            text.as_str().and_then(yaml::resolve).map_or_else(|| text.clone(), Node::from)
        }
        default => default.clone(),
    };

    if explicit.is_some() || is_required {
        let original = original.map(|lifted| lifted.default).filter(|node| {
            shape.admits(node)
                && !(is_required
                    && node.scalar_text().is_none_or(|text| text.is_empty())
                    && !node.has_children())
        });
        let sites = || spots.iter().map(|spot| (spot.template, spot.path.clone()));
        draft.intent.excused.extend(sites().filter(|_| original.is_none()));
        draft.intent.withheld.extend(sites());
        let stand_in = || choices.first().or(explicit).cloned().unwrap_or_else(|| sample(shape));
        draft.intent.originals.push((key.clone(), original.unwrap_or_else(stand_in)));
    }

    let described = rules.iter().find_map(|rule| rule.description.clone());
    let mut description = described
        .unwrap_or_else(|| format!("Sets {}.", listing(spots.iter().map(|spot| spot.describe()))));
    if !choices.is_empty() {
        description += &format!(
            " One of: {}.",
            choices.iter().filter_map(Node::scalar_text).collect::<Vec<_>>().join(", ")
        );
    }
    description += if is_required { REQUIRED_NOTE } else { "" };
    let setting = Setting { key: key.clone(), ..Setting::own(&rules[0].key, shape, description) }
        .noting_placeholders(&lifted);
    let is_blank_when_unset = default.as_str() == Some("") && explicit.is_none();
    let declaration =
        Declaration { choices, must_be_given: is_required, ..setting.into_declaration(default) };
    declaration.check(rules.iter().find_map(|rule| rule.default.as_ref()?.place.clone()))?;
    let mut value = draft.values.declare(declaration)?;
    if is_required {
        value =
            Expr::Call("required", vec![Expr::str(&format!("the value {key} is required")), value]);
    }

    let feed = spot::Feed { key: &key, value, shape, lifted: &lifted, is_blank_when_unset };
    for spot in spots {
        spot.feed(&feed, draft);
        draft
            .claims
            .iter_mut()
            .filter(|claim| claim.template == spot.template && claim.path == spot.path)
            .for_each(|claim| {
                claim.value = Some(lifted.filled(feed.value.clone()));
            });
        let names = [
            ("metadata.name", Some(Target::of(spot.object))),
            ("spec.secretName", Target::secret_of(spot.object)),
        ];
        for target in names
            .into_iter()
            .filter_map(|(path, target)| target.filter(|_| spot.path == Path::of(path)))
        {
            context.rename_references(&target, &Piece::derived(&key, feed.text()), draft);
        }
    }
    Ok(())
}

fn claim(spot: &Spot, draft: &mut Draft) -> Result<()> {
    let Spot { template, path, rule, .. } = spot;
    let flag = rule.aim.flag.as_ref().map(|flag| flag.value.clone());
    let new = Claim {
        template: *template,
        path: path.clone(),
        flag,
        key: rule.key.value.clone(),
        place: rule.key.place.clone(),
        value: None,
    };
    if let Some(old) = draft.claims.iter().find(|old| old.overlaps(&new)) {
        return Err(claimed_twice(spot.describe(), &old.place, &new.place));
    }
    draft.claims.push(new);
    Ok(())
}

fn agreed_default<'a>(rules: &[&'a Expose]) -> Result<Option<&'a Node>> {
    let mut defaults = rules.iter().filter_map(|rule| rule.default.as_ref());
    let Some(first) = defaults.next() else { return Ok(None) };
    match defaults.find(|other| other.value.difference(&first.value).is_some()) {
        Some(second) => Err(claimed_twice(
            format!("`{}`, with different defaults", rules[0].key.value),
            &first.place,
            &second.place,
        )),
        None => Ok(Some(&first.value)),
    }
}

/// What the fields say, which has to be the same. A port may be 80 in one and "80" in another.
fn agreed_content(key: &Key, mut written: Vec<(&Spot, Lifted)>) -> Result<Lifted> {
    written.sort_by_key(|(_, lifted)| lifted.default.as_str().is_some());
    let Some((first, content)) = written.first() else { return Ok(Lifted::default()) };
    let agrees = |other: &Node| {
        other.difference(&content.default).is_none()
            || other.as_str().is_some() && other.scalar_text() == content.default.scalar_text()
    };
    match written.iter().find(|(_, other)| !agrees(&other.default)) {
        None => Ok(content.clone()),
        Some((second, _)) => Err(Error::input(format!(
            "`{key}` would feed fields that differ: {} and {}",
            first.describe(),
            second.describe()
        ))
        .at(first.rule.key.place.clone())
        .at(second.rule.key.place.clone().filter(|_| !std::ptr::eq(first.rule, second.rule)))
        .help("give each a value of its own, or set `default` to make them the same")),
    }
}

fn shape_of(sample: &Node, spots: &[&Spot]) -> Shape {
    let is_in_text =
        spots.iter().all(|spot| spot.rule.aim.flag.is_some() || matches!(spot.form, Form::Encoded));
    match &sample.data {
        Data::Bool(_) => Shape::Bool,
        Data::Int(_) => Shape::INTEGER,
        Data::Float(_) => Shape::Number,
        Data::Map(_) => Shape::OBJECT,
        Data::List(_) => Shape::List(&Shape::Any),
        // `--set workers=8` gives a number, which the chart turns back into text.
        Data::Str(text) if !text.is_empty() && yaml::resolve(text).is_some() => Shape::Text,
        Data::Str(_) | Data::Null if is_in_text => Shape::Text,
        Data::Str(_) => Shape::Str,
        Data::Null => Shape::Any,
    }
}

/// Some value of a shape, to render with where the installer would have to give one.
fn sample(shape: Shape) -> Node {
    match shape {
        Shape::Bool => true.into(),
        Shape::Int(..) | Shape::Number => Data::Int(1).into(),
        Shape::Map(_) | Shape::List(_) => shape.empty(),
        _ => "sample".into(),
    }
}
