//! `[[chart.set]]` with `text`: a name that no reference accounts for is made from the release's.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::targets::existing;
use super::{Context, release_names};
use crate::chart::plan::{Operation, Owner, Plan, Remark};
use crate::chart::resolve::claimed_twice;
use crate::config::SetText;
use crate::kube::{self, FieldRef, Object};
use crate::project::references::Target;
use crate::project::{images, images_in_text};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::Path;

type Occurrence = (FieldRef, Range<usize>);

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut rules: Vec<&SetText> = context.settings.rules.sets.texts.iter().collect();
    if rules.is_empty() {
        return Ok(());
    }
    // Of two parts that overlap, the resolver takes the first.
    rules.sort_by_key(|rule| Reverse(rule.text.value.len()));
    let references = references(context);
    let mut claimed: HashMap<Occurrence, &SetText> = HashMap::new();
    for rule in rules {
        let scheme = &rule.to.0;
        plan.owner = Owner::Maintainer(rule.text.place.clone());
        for (field, range) in locate(context, rule)? {
            let mut taken = references.get(&field).into_iter().flatten();
            if taken.any(|taken| overlap(taken, &range)) {
                continue;
            }
            match claimed.insert((field.clone(), range.clone()), rule) {
                Some(earlier) if earlier.to.0.value == scheme.value => continue,
                Some(earlier) => {
                    let what = format!("`{}` in {}", rule.text.value, plan.describe(&field));
                    return Err(claimed_twice(
                        &what,
                        earlier.to.0.place.clone(),
                        scheme.place.clone(),
                    ));
                }
                None => {}
            }
            let placeholder = format!("{{{{ name {} }}}}", scheme.value);
            let piece = release_names::piece_of_scheme(&rule.to, placeholder, plan);
            plan.edit(field, Operation::Part(range, piece)).remarked(Remark::Rewrite);
        }
    }
    Ok(())
}

/// Each text that a rule replaces, with a field in which it does.
pub fn covered<'a>(context: &Context<'a>) -> Result<HashSet<(&'a str, FieldRef)>> {
    let mut covered = HashSet::new();
    for rule in &context.analysis.settings.rules.sets.texts {
        let found = locate(context, rule)?;
        covered.extend(found.into_iter().map(|(field, _)| (rule.text.value.as_str(), field)));
    }
    Ok(covered)
}

/// The ranges that name an object, and so have to stay true to it. A Certificate's `secretName` is
/// not among them, since it is what gives its Secret a name.
fn references<'c>(context: &'c Context) -> HashMap<&'c FieldRef, Vec<&'c Range<usize>>> {
    let secret_name = Path::of("spec.secretName");
    let existing: HashSet<Target> =
        context.manifests.objects.iter().flat_map(Target::all_of).collect();
    let mut ranges: HashMap<_, Vec<_>> = HashMap::new();
    for reference in existing.iter().flat_map(|target| context.references.to(target)) {
        let FieldRef { object, path } = &reference.field;
        if !(context.manifests[*object].is(kube::CERTIFICATE) && *path == secret_name) {
            ranges.entry(&reference.field).or_default().push(&reference.range);
        }
    }
    ranges
}

fn locate(context: &Context, SetText { selector, text, .. }: &SetText) -> Result<Vec<Occurrence>> {
    let starts = context.in_each_target(selector, |index, object| {
        Ok(existing(selector, object)?.into_iter().map(|path| index.at(path)).collect())
    })?;
    let mut found = Vec::new();
    for FieldRef { object, path } in &starts {
        let in_field = occurrences(&context.manifests[*object], path, &text.value);
        found.extend(in_field.into_iter().map(|(path, range)| (object.at(path), range)));
    }
    if !starts.is_empty() {
        let missed = || {
            Error::input(format!("`{}` does not occur there as a whole word", text.value))
                .at(text.place.clone())
                .help("write it as the manifests have it, or fix the target or `path`; the object's own name, images and the base64 `data` of a Secret are not searched")
        };
        context.settings.misses.note(&text.place, found.first().ok_or_else(missed))?;
    }
    Ok(found)
}

fn occurrences(object: &Object, start: &Path, wanted: &str) -> Vec<(Path, Range<usize>)> {
    let mut found = Vec::new();
    object.root.at(start).walk(&mut |below, node| {
        let path = Path([&start.0[..], &below.0].concat());
        match path.keys().collect::<Vec<_>>()[..] {
            ["apiVersion" | "kind"] | ["metadata", "name"] => return false,
            ["data", ..] if object.is(kube::SECRET) => return false,
            _ => found.extend(whole_words(wanted, node.text()).map(|range| (path.clone(), range))),
        }
        true
    });
    if !found.is_empty() {
        let of_fields =
            images::occurrences(object).into_iter().map(|(path, range, _)| (path, range));
        let of_text = images_in_text::find(object)
            .into_iter()
            .filter_map(|image| Some((image.path, image.range?)));
        for (image, taken) in of_fields.chain(of_text) {
            found.retain(|(path, range)| *path != image || !overlap(&taken, range));
        }
    }
    found
}

fn whole_words<'t>(wanted: &'t str, string: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let goes_on = |c: char| c.is_alphanumeric() || c == '-';
    string.match_indices(wanted).map(|(start, _)| start..start + wanted.len()).filter(
        move |range| {
            !string[..range.start].ends_with(goes_on) && !string[range.end..].starts_with(goes_on)
        },
    )
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
