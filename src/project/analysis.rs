//! What the manifests of a project mean. Every output format is made from this.

use std::sync::Arc;

use super::lasting_keys::LastingKeys;
use super::references::References;
use super::workloads::{self, Workload};
use super::{Overlay, Sources, keys, lints};
use crate::config::{NamespaceRule, OptionSet, Settings};
use crate::kube::Manifests;
use crate::support::diagnostic::{Result, Warning};
use crate::support::parallel;
use crate::support::source::Place;

pub struct Analysis<'a> {
    pub settings: &'a Settings,
    pub sources: &'a Sources,
    /// The options that these manifests are built with.
    pub on: OptionSet,
    pub manifests: &'a Arc<Manifests>,
    pub overlay: &'a Overlay,
    /// The main workload comes first.
    pub workloads: Vec<Workload<'a>>,
    pub references: References,
    /// These are the same in all variants.
    pub lasting_keys: Arc<LastingKeys>,
    /// The analysis of each variant. Only the analysis of the plain manifests has these.
    pub variants: Vec<Analysis<'a>>,
}

impl<'a> Analysis<'a> {
    pub fn of(
        settings: &'a Settings,
        sources: &'a Sources,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let lasting_keys = Arc::new(LastingKeys::find(settings, sources));
        let one = |on: &OptionSet,
                   manifests: &'a Arc<Manifests>,
                   earlier: &[&Workload],
                   warnings: &mut Vec<Warning>| {
            keys::require_pins_to_match(settings, manifests)?;
            let workloads = workloads::find(settings, manifests, earlier, &lasting_keys, warnings)?;
            let (references, overlay) = (References::find(manifests), &sources.overlay);
            Ok(Self {
                settings,
                sources,
                on: on.clone(),
                manifests,
                overlay,
                workloads,
                references,
                lasting_keys: Arc::clone(&lasting_keys),
                variants: Vec::new(),
            })
        };
        let mut plain = one(&OptionSet::new(), &sources.manifests, &[], warnings)?;
        let (singles, larger): (Vec<_>, Vec<_>) =
            sources.variants.iter().partition(|variant| variant.on.len() == 1);
        for variants in [singles, larger] {
            let sets = variants.into_iter().map(|variant| (&variant.on, variant));
            let analysed = in_variants(settings, sets, warnings, |variant, warnings| {
                let earlier = plain
                    .all()
                    .filter(|other| other.on.is_subset(&variant.on))
                    .flat_map(|other| &other.workloads);
                one(&variant.on, &variant.manifests, &earlier.collect::<Vec<_>>(), warnings)
            })?;
            plain.variants.extend(analysed);
        }
        let subjects =
            plain.all().filter(|analysis| analysis.on.len() < 2).map(|analysis| lints::Subject {
                manifests: analysis.manifests,
                references: &analysis.references,
                settings,
                sources,
            });
        warnings.extend(lints::check(&subjects.collect::<Vec<_>>()));
        Ok(plain)
    }

    /// This analysis, and those of its variants.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.variants)
    }

    /// The namespace that a rule is about. An overlay may have given the main one another name.
    pub fn namespace_of(&self, rule: &'a NamespaceRule) -> &'a str {
        let is_main = self.sources.manifests.namespace.as_ref() == Some(&rule.namespace.value);
        self.manifests.namespace.as_ref().filter(|_| is_main).unwrap_or(&rule.namespace.value)
    }

    /// Whether a setting that finds nothing is meant for objects that only other charts take.
    pub fn is_for_other_charts(&self, place: &Option<Place>) -> bool {
        self.settings.is_for_other_charts(place, self.manifests)
    }
}

/// Does some work for each of several sets of options. An error names those options, and a warning
/// is only given if it is new.
pub fn in_variants<'v, T: Send, R: Send>(
    settings: &Settings,
    sets: impl Iterator<Item = (&'v OptionSet, T)>,
    warnings: &mut Vec<Warning>,
    work: impl Fn(T, &mut Vec<Warning>) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let run = |(on, input)| {
        let mut found = Vec::new();
        (on, work(input, &mut found), found)
    };
    // The plain manifests go first, so that a setting which misses everywhere is reported as it misses there.
    let mut sets = sets.peekable();
    let plain = sets.next_if(|(on, _)| on.is_empty()).map(run);
    let mut results = Vec::new();
    for (on, result, mut found) in plain.into_iter().chain(parallel::map(sets, run)) {
        // A set of several options would only repeat the warnings that each of them has alone.
        found.retain(|new| {
            on.is_empty() || on.len() == 1 && !warnings.iter().any(|old| is_repeated(old, new))
        });
        for mut warning in found {
            warning.diagnostic.message.insert_str(0, &settings.rules.options.lead_in(on));
            warnings.push(warning);
        }
        results.push(result.map_err(|error| settings.rules.options.blame(on, error))?);
    }
    Ok(results)
}

fn is_repeated(old: &Warning, new: &Warning) -> bool {
    let [here, there] =
        [old, new].map(|warning| warning.diagnostic.places.first().map(ToString::to_string));
    old.lint == new.lint
        && (here == there || old.diagnostic.message.ends_with(&new.diagnostic.message))
}
