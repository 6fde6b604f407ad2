//! Finds the objects and flags that a rule of `release.toml` names, and says what is near when it misses.

use std::ops::Range;

use super::Context;
use crate::chart::Placement;
use crate::config::FieldSelector;
use crate::kube::args::{self, Argument};
use crate::kube::{Object, ObjectIdx, Reach, Selector};
use crate::project::words;
use crate::support::diagnostic::{Error, Result, by_likeness, listing};
use crate::support::source::{Located, Place};
use crate::yaml::{Node, Path};

impl<'a> Context<'a> {
    /// The positions of the objects that some selectors pick. Each has to pick one.
    pub(super) fn pick(&self, selectors: &[Selector]) -> Result<Vec<ObjectIdx>> {
        let mut picked = Vec::new();
        for selector in selectors {
            picked.extend(self.settings.pick(selector, self.manifests, "object", |_| true)?);
        }
        picked.sort_unstable();
        picked.dedup();
        Ok(picked)
    }

    /// Notes whether the setting at a place has matched. A shared one may be meant for another chart.
    pub(super) fn require_match(
        &self,
        place: &Option<Place>,
        has_matched: bool,
        missed: impl FnOnce() -> Error,
    ) -> Result<()> {
        let outcome =
            if has_matched || self.is_for_other_charts(place) { Ok(()) } else { Err(missed()) };
        self.settings.misses.note(place, outcome).map(drop)
    }

    /// What a rule finds in its objects. It has to find something in each.
    pub(super) fn in_each_target<T>(
        &self,
        selector: &FieldSelector,
        find: impl Fn(ObjectIdx, &'a Object) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let (mut found, mut outcome) = (Vec::new(), None);
        for (index, object) in self.targets_of(selector)? {
            let searched = find(index, object).map(|more| found.extend(more));
            outcome = Some(outcome.unwrap_or(Ok(())).and(searched));
        }
        if let (Some(outcome), Some(path)) = (outcome, &selector.path) {
            self.settings.misses.note(&path.place, outcome)?;
        }
        Ok(found)
    }

    /// The objects of a rule, which have to be ones that Helm renders.
    fn targets_of(&self, selector: &FieldSelector) -> Result<Vec<(ObjectIdx, &'a Object)>> {
        let picked = self.pick(&selector.targets)?;
        for &index in &picked {
            let (why, help) = match self.placement(index) {
                Placement::InstalledOnce => (
                    "is in the untemplated crds/ folder",
                    "narrow the target, or let the release manage that CRD",
                ),
                Placement::LeftOut => (
                    "is left out, since Helm owns it",
                    "narrow the target, or give it a value under [chart.namespaces]",
                ),
                Placement::Template | Placement::Crd => continue,
            };
            return Err(Error::input(format!("{} {why}", self.manifests[index].id))
                .at(selector.targets[0].place.clone())
                .help(help));
        }
        Ok(picked.into_iter().map(|index| (index, &self.analysis.manifests[index])).collect())
    }

    /// Whether references name something else while an object is off.
    pub(super) fn has_stand_in(&self, index: ObjectIdx) -> bool {
        let rules = self.settings.rules.exposes.iter().filter(|rule| rule.otherwise.is_some());
        rules
            .flat_map(|rule| &rule.selector.targets)
            .any(|target| target.picks(&self.manifests[index], self.manifests.namespace.as_deref()))
    }

    /// Whether `[[chart.expose]]` names a field, or one around it. A rule for a flag names that flag alone.
    pub(super) fn is_exposed(&self, index: ObjectIdx, path: &Path) -> bool {
        let (object, home) = (&self.manifests[index], self.manifests.namespace.as_deref());
        let (setting, _) = words::setting(object, path, object.root.at(path).text());
        let selectors = self
            .settings
            .rules
            .exposes
            .iter()
            .filter(|rule| !rule.appends)
            .map(|rule| &rule.selector);
        selectors
            .filter(|selector| selector.targets.iter().any(|target| target.picks(object, home)))
            .filter(|selector| selector.flag.as_ref().is_none_or(|flag| flag.value == setting))
            .flat_map(|selector| selector.path.iter().flat_map(|field| field.reach(&object.root)))
            .any(|reach| reach.missing.is_empty() && path.0.starts_with(&reach.path.0))
    }
}

pub fn place_of_path(selector: &FieldSelector) -> Option<Place> {
    selector.path.as_ref()?.place.clone()
}

/// The fields that a rule's path reaches, which have to exist. Without a path, that is the whole object.
pub fn existing(selector: &FieldSelector, object: &Object) -> Result<Vec<Path>> {
    let Some(field) = &selector.path else { return Ok(vec![Path::default()]) };
    let (found, lacking): (Vec<_>, Vec<_>) =
        field.reach(&object.root).into_iter().partition(|reach| reach.missing.is_empty());
    if let (None, Some(reach)) = (found.first(), lacking.first()) {
        let more_help = match reach.node.as_str() {
            Some(_) => ", and this rule does not reach into a file",
            None => "",
        };
        return Err(missed(selector, object, reach, more_help));
    }
    Ok(found.into_iter().map(|reach| reach.path).collect())
}

/// The error for a path that does not reach a field.
pub fn missed(selector: &FieldSelector, object: &Object, reach: &Reach, more_help: &str) -> Error {
    let wanted = reach.missing.first().map(ToString::to_string).unwrap_or_default();
    let within =
        if reach.path.0.is_empty() { String::new() } else { format!(" in {}", reach.path) };
    let help = match by_likeness(&wanted, reach.alternatives()) {
        nearest if nearest.is_empty() => {
            format!("fix the path: that is {}{more_help}", reach.node.type_name())
        }
        nearest => {
            format!("fix the path; the nearest: {}{more_help}", listing(nearest.iter().take(4)))
        }
    };
    Error::input(format!("{} has no `{wanted}`{within}", object.id))
        .at(place_of_path(selector))
        .help(help)
}

/// Whether a name is missing only because it is misspelt.
pub fn is_misspelling<T: AsRef<str>>(wanted: &str, existing: impl IntoIterator<Item = T>) -> bool {
    existing.into_iter().any(|name| {
        wanted.len() > 3
            && strsim::osa_distance(&wanted.to_lowercase(), &name.as_ref().to_lowercase())
                <= 1 + wanted.len() / 10
    })
}

/// One use of a flag in a list of arguments.
pub struct Flag {
    pub item: Path,
    /// The item that holds its value, and where in it; `None` for a flag that stands alone.
    pub value: Option<(Path, Range<usize>)>,
}

/// Each use of a flag, as `--a=b`, `--a b` or `--a`. `is_switch` rules the second out.
pub fn find_flag(flag: &str, list: &Path, arguments: &Node, is_switch: bool) -> Vec<Flag> {
    let items = arguments.items();
    let uses = args::read(items).into_iter().filter(|argument| argument.flag == Some(flag));
    let found = uses.map(|Argument { items: Range { start, end }, .. }| {
        let (item, text) = (list.index(start), items[start].text());
        let next = items[start + 1..end].first().and_then(Node::as_str).filter(|_| !is_switch);
        let joined = args::split(text).map(|_| (item.clone(), flag.len() + 1..text.len()));
        Flag { value: joined.or(next.map(|next| (list.index(start + 1), 0..next.len()))), item }
    });
    found.collect()
}

pub fn flag_names(arguments: &Node) -> impl Iterator<Item = &str> {
    arguments.items().iter().filter_map(|item| args::flag_of(item.text()))
}

pub fn missed_flag(
    flag: &Located,
    object: &Object,
    list: &Path,
    arguments: &Node,
    more_help: &str,
) -> Error {
    let help = match by_likeness(&flag.value, flag_names(arguments)) {
        nearest if nearest.is_empty() => format!(
            "fix the path: that is {} with no flags in it{more_help}",
            arguments.type_name()
        ),
        nearest => {
            format!("fix the flag; the nearest: {}{more_help}", listing(nearest.iter().take(4)))
        }
    };
    Error::input(format!("{} has no flag `{}` in {list}", object.id, flag.value))
        .at(flag.place.clone())
        .help(help)
}
