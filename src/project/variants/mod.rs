//! Builds the manifests with options on, and finds the options that cannot be on together.
//!
//! What two options do together need not follow from what each does, and only kustomize can tell.
//! But it is slow to start, so not even every pair is built:
//!
//! 1. Each option is built alone, and each pair that touches a common object.
//! 2. The other pairs are expected to keep out of each other's way. A few large sets that hold
//!    them all are built to check that. Only if one of those is a surprise are its pairs built too.
//! 3. Larger sets are left to compose field by field. The largest is kept, to show whether they do.
//! 4. Where they do not, each set of the options that touch one object is built. The hash in a name never does.
//!
//! Each pair becomes a variant, since even options that keep apart may affect each other's objects in the chart.

mod builds;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use self::builds::Builds;
use super::assembler::Assembler;
use super::input::Loader;
use crate::config::{OptionSet, Options, Settings};
use crate::kube::Manifests;
use crate::support::diagnostic::{Error, Lint, Result, Warning};
use crate::system::kustomize;

/// More options than this on one object have too many sets to build them all.
const MAX_SHARING: usize = 6;

/// Which sets of options become variants.
#[derive(Clone, Copy, PartialEq)]
pub enum Sets {
    /// The pairs, the largest set, and each set of the options that change a generated name.
    Few,
    /// Also each set of the options that touch one object.
    OfEachObject,
}

/// The manifests with some options on.
pub struct Variant<M = Arc<Manifests>> {
    pub on: OptionSet,
    pub manifests: M,
    /// Whether kustomize has built exactly this set. If not, it is put together from its options' builds.
    pub is_built: bool,
}

#[derive(Default)]
pub struct Variants {
    /// The smaller sets come first.
    pub list: Vec<Variant<Manifests>>,
    /// The options that cannot be on together.
    pub conflicts: Vec<OptionSet>,
}

pub fn build(
    settings: &Settings,
    loader: &mut Loader,
    assembler: &Assembler,
    plain: &Manifests,
    wanted: Sets,
    warnings: &mut Vec<Warning>,
) -> Result<Variants> {
    let (options, mut variants) = (&settings.rules.options, Variants::default());
    if options.list.is_empty() {
        return Ok(variants);
    }
    let mut builds = Builds::start(settings, loader)?;
    let are_whole_builds = |on: &OptionSet| {
        on.iter().filter(|&&option| !options[option].manifests.is_empty()).count() > 1
    };
    let assemble = |builds: &Builds, variants: &Variants, on: &OptionSet| {
        let build = builds
            .get(on)
            .cloned()
            .or_else(|| builds.expected(on).filter(|_| !are_whole_builds(on)).map(Ok));
        let objects = build.unwrap_or_else(|| Err(Error::input("each is a whole other build")))?;
        let alone = variants
            .list
            .iter()
            .take_while(|variant| variant.on.len() == 1)
            .filter(|variant| variant.on.is_subset(on));
        let alone: Vec<&Manifests> = alone.map(|variant| &variant.manifests).collect();
        let manifests = assembler.variant(objects.into_values().flatten().collect(), &alone)?;
        Ok(Variant { on: on.clone(), manifests, is_built: builds.get(on).is_some() })
    };
    let mut effective = OptionSet::new();
    for option in options.positions() {
        let on = OptionSet::from([option]);
        let variant =
            assemble(&builds, &variants, &on).map_err(|error| options.blame(&on, error))?;
        let [before, after] = [plain, &variant.manifests]
            .map(|manifests| manifests.objects.iter().map(|object| &object.root));
        if !(settings.is_for_other_charts(&options[option].key.place, &variant.manifests)
            && before.eq(after))
        {
            effective.insert(option);
            variants.list.push(variant);
        }
    }

    // Members of one enum are never on together.
    let mut pairs = pairs_in(&effective);
    pairs.retain(|pair| {
        let keys: HashSet<_> = pair.iter().map(|&option| &options[option].key.value).collect();
        keys.len() == 2
    });
    build_pairs(
        &mut builds,
        &effective,
        pairs.iter().filter(|pair| !are_whole_builds(pair)).cloned().collect(),
    )?;
    for pair in pairs {
        variants.add(assemble(&builds, &variants, &pair), pair, options, warnings);
    }
    let allowed: BTreeSet<OptionSet> =
        variants.list.iter().map(|variant| variant.on.clone()).collect();
    let largest = grown(OptionSet::new(), &effective, &allowed);
    let mut larger = BTreeSet::from([largest]);
    for (id, sharing) in builds.touching().filter(|(_, sharing)| sharing.len() <= MAX_SHARING) {
        if wanted == Sets::OfEachObject || id.stable_name() != id.name {
            larger.extend(subsets_of(sharing));
        }
    }
    larger.retain(|set| set.len() > 2 && pairs_in(set).iter().all(|pair| allowed.contains(pair)));
    builds.run(larger.iter().cloned())?;
    let mut larger = Vec::from_iter(larger);
    larger.sort_by_key(OptionSet::len);
    for set in larger {
        if !variants.conflicts.iter().any(|conflict| conflict.is_subset(&set)) {
            variants.add(assemble(&builds, &variants, &set), set, options, warnings);
        }
    }
    Ok(variants)
}

/// Where two pairs disagree, the later option wins, so the order goes by the later of each.
fn pairs_in(set: &OptionSet) -> Vec<OptionSet> {
    set.iter()
        .flat_map(|&later| set.range(..later).map(move |&earlier| [earlier, later].into()))
        .collect()
}

fn subsets_of(set: &OptionSet) -> Vec<OptionSet> {
    set.iter().fold(vec![OptionSet::new()], |without, &option| {
        let with = without.iter().map(|subset| subset | &[option].into());
        with.chain(without.iter().cloned()).collect()
    })
}

/// Grows a set by each option that forms an `allowed` pair with every option in the set so far.
fn grown(mut set: OptionSet, options: &OptionSet, allowed: &BTreeSet<OptionSet>) -> OptionSet {
    for &option in options {
        if set.iter().all(|&other| allowed.contains(&[other, option].into())) {
            set.insert(option);
        }
    }
    set
}

/// Builds each pair whose result does not follow from the builds of its two options.
fn build_pairs(
    builds: &mut Builds,
    options: &OptionSet,
    mut pairs: BTreeSet<OptionSet>,
) -> Result<()> {
    let (sharing, mut apart): (BTreeSet<_>, BTreeSet<_>) =
        pairs.iter().cloned().partition(|pair| builds.share_an_object(pair));
    builds.run(sharing)?;
    pairs.retain(|pair| builds.get(pair).is_none_or(Result::is_ok));

    let mut samples = Vec::new();
    while let Some(pair) = apart.pop_first() {
        let sample = grown(pair, options, &pairs);
        apart.retain(|pair| !pair.is_subset(&sample));
        samples.push(sample);
    }
    let parts: Vec<OptionSet> = samples.iter().flat_map(|sample| builds.parts_of(sample)).collect();
    builds.run(samples.iter().cloned().chain(parts))?;

    let doubtful: Vec<OptionSet> =
        samples.iter().filter(|sample| !builds.is_as_expected(sample)).flat_map(pairs_in).collect();
    builds.run(doubtful)
}

impl Variants {
    fn add(
        &mut self,
        variant: Result<Variant<Manifests>>,
        on: OptionSet,
        options: &Options,
        warnings: &mut Vec<Warning>,
    ) {
        match variant {
            Ok(variant) => self.list.push(variant),
            Err(error) => {
                let cause = kustomize::cause_in(&error.diagnostic.message);
                let message = format!("{} cannot be on together: {cause}", options.describe(&on));
                let help = "the chart refuses that; if they are alternatives, give them one `value`, and each an `is`";
                let warning = Warning::new(Lint::OptionConflict, message).help(help);
                warnings.push(on.iter().fold(warning, |warning, &option| {
                    warning.at(options[option].key.place.clone())
                }));
                self.conflicts.push(on);
            }
        }
    }
}
