//! What kustomize builds with sets of options on. No set is built twice.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::config::{Input, OptionSet, Settings};
use crate::kube::{Id, Object};
use crate::project::input::Loader;
use crate::support::diagnostic::Result;
use crate::support::parallel;

/// The objects of one build. Several inputs may bring the same one.
pub type Build = BTreeMap<Id, Vec<Object>>;

pub struct Builds<'a> {
    settings: &'a Settings,
    loader: &'a mut Loader,
    plain: Build,
    /// An error here means that kustomize cannot build that set.
    built: HashMap<OptionSet, Result<Build>>,
    /// The options that add, remove or change each object when they are on alone.
    touching: BTreeMap<Id, OptionSet>,
}

fn by_id(objects: Vec<Object>) -> Build {
    let mut build = Build::new();
    for object in objects {
        build.entry(object.id.clone()).or_default().push(object);
    }
    build
}

fn are_same(a: Option<&Vec<Object>>, b: Option<&Vec<Object>>) -> bool {
    a.into_iter()
        .flatten()
        .map(|object| &object.root)
        .eq(b.into_iter().flatten().map(|object| &object.root))
}

impl<'a> Builds<'a> {
    /// Builds each option alone.
    pub fn start(settings: &'a Settings, loader: &'a mut Loader) -> Result<Self> {
        let options = &settings.rules.options;
        let plain =
            by_id(loader.load(&settings.inputs, &settings.kustomize_flags, &mut Vec::new())?);
        let mut builds =
            Self { settings, loader, plain, built: HashMap::new(), touching: BTreeMap::new() };
        builds.run(options.positions().map(|option| [option].into()))?;
        for option in options.positions() {
            let on = OptionSet::from([option]);
            let alone =
                builds.built[&on].as_ref().map_err(|error| options.blame(&on, error.clone()))?;
            for id in alone
                .keys()
                .chain(builds.plain.keys())
                .filter(|id| !are_same(alone.get(id), builds.plain.get(id)))
            {
                builds.touching.entry(id.clone()).or_default().insert(option);
            }
        }
        Ok(builds)
    }

    /// Builds the sets that have not been built. It fails only on a bad path; kustomize's refusals are kept.
    pub fn run(&mut self, sets: impl IntoIterator<Item = OptionSet>) -> Result<()> {
        let Settings { rules, inputs, kustomize_flags: flags, .. } = self.settings;
        let mut recipes = Vec::new();
        for on in BTreeSet::from_iter(sets)
            .into_iter()
            .filter(|on| !on.is_empty() && !self.built.contains_key(on))
        {
            let options = || on.iter().map(|&option| &rules.options[option]);
            let inputs = options()
                .map(|option| &option.manifests)
                .find(|inputs| !inputs.is_empty())
                .unwrap_or(inputs);
            let added: Vec<&Input> = options().flat_map(|option| &option.add).collect();
            let recipe = self
                .loader
                .recipe(inputs, &added, flags)
                .map_err(|error| rules.options.blame(&on, error))?;
            recipes.push((on, recipe));
        }
        self.built.extend(parallel::map(recipes, |(on, recipe)| {
            let objects = recipe.build(flags, on.len() == 1);
            (on, objects.map(by_id))
        }));
        Ok(())
    }

    pub fn get(&self, on: &OptionSet) -> Option<&Result<Build>> {
        self.built.get(on)
    }

    pub fn touching(&self) -> impl Iterator<Item = (&Id, &OptionSet)> {
        self.touching.iter()
    }

    pub fn share_an_object(&self, pair: &OptionSet) -> bool {
        self.touching.values().any(|options| pair.is_subset(options))
    }

    /// The builds that [`Builds::expected`] takes the objects of a set from.
    pub fn parts_of(&self, on: &OptionSet) -> impl Iterator<Item = OptionSet> {
        self.touching.values().map(move |options| options & on)
    }

    /// What a set would build if each option changed only the objects that it changes when it is on alone.
    pub fn expected(&self, on: &OptionSet) -> Option<Build> {
        let mut expected = self.plain.clone();
        for (id, options) in self.touching.iter().filter(|(_, options)| !options.is_disjoint(on)) {
            match self.built.get(&(options & on))?.as_ref().ok()?.get(id) {
                Some(objects) => expected.insert(id.clone(), objects.clone()),
                None => expected.remove(id),
            };
        }
        Some(expected)
    }

    pub fn is_as_expected(&self, on: &OptionSet) -> bool {
        let (Some(Ok(built)), Some(expected)) = (self.get(on), self.expected(on)) else {
            return false;
        };
        built.keys().chain(expected.keys()).all(|id| are_same(built.get(id), expected.get(id)))
    }
}
