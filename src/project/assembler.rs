//! Makes the manifests of a chart from the objects that have been read.

use std::collections::BTreeSet;

use super::input::Loader;
use super::main_namespace;
use crate::config::Settings;
use crate::kube::{self, Id, Manifests, Object, Scope, Scopes, Selector};
use crate::support::diagnostic::{Error, Result, Warning};
use crate::support::limits;

/// What the plain manifests and all their variants have in common.
pub struct Assembler<'a> {
    settings: &'a Settings,
    /// The objects of `[[chart.component]]`. They are only kept if there are variants to make.
    of_components: Vec<Object>,
    /// The objects of the plain build, those that the chart leaves out too.
    plain: Vec<Id>,
    namespace: Option<String>,
}

impl<'a> Assembler<'a> {
    /// Reads the plain manifests.
    pub fn read(
        settings: &'a Settings,
        loader: &mut Loader,
        warnings: &mut Vec<Warning>,
    ) -> Result<(Self, Manifests)> {
        let mut objects = loader.load(&settings.inputs, &settings.kustomize_flags, warnings)?;
        let own_count = objects.len();
        for (position, component) in settings.rules.components.iter().enumerate() {
            let of_component =
                loader.load(&component.inputs, &settings.kustomize_flags, warnings)?;
            objects.extend(
                of_component
                    .into_iter()
                    .map(|object| Object { components: vec![position], ..object }),
            );
        }
        let of_components = if settings.rules.options.list.is_empty() {
            Vec::new()
        } else {
            objects[own_count..].to_vec()
        };

        let plain = objects.iter().map(|object| object.id.stable()).collect();
        let scopes = Scopes::of(&objects);
        // Charts that are cut from one source share its namespace, whichever objects each keeps.
        let namespace = match &settings.namespace {
            Some(given) => Ok(Some(given.value.clone())),
            None => main_namespace::find(&objects, &scopes),
        };
        let known = namespace.as_ref().ok().and_then(Option::as_deref);
        let (objects, left_out) = filter(settings, objects, known)?;
        let namespace = namespace.or_else(|_| main_namespace::find(&objects, &scopes))?;

        let assembler = Self { settings, of_components, plain, namespace: namespace.clone() };
        let manifests = assembler.finish(objects, left_out, namespace, scopes)?;
        Ok((assembler, manifests))
    }

    /// The manifests of a build with options on. `alone` has the manifests that each of those options gives by itself.
    pub fn variant(&self, mut objects: Vec<Object>, alone: &[&Manifests]) -> Result<Manifests> {
        objects.extend(self.of_components.iter().cloned());
        let added = alone
            .iter()
            .flat_map(|manifests| &manifests.objects)
            .filter(|object| object.plain_name.is_none());
        find_plain_names(&mut objects, self.plain.iter().chain(added.map(|object| &object.id)));
        let scopes = Scopes::of(&objects);
        // An overlay that moves everything to another namespace is written for that one.
        let is_at_home = |object: &Object| {
            object.id.namespace == self.namespace
                && scopes.get(&object.id) == Some(Scope::Namespaced)
        };
        let elsewhere = if objects.iter().any(is_at_home) {
            None
        } else {
            main_namespace::find(&objects, &scopes).ok().flatten()
        };
        let namespace = elsewhere.or(self.namespace.clone());
        let (objects, left_out) = filter(self.settings, objects, namespace.as_deref())?;
        self.finish(objects, left_out, namespace, scopes)
    }

    fn finish(
        &self,
        objects: Vec<Object>,
        left_out: Vec<Id>,
        namespace: Option<String>,
        scopes: Scopes,
    ) -> Result<Manifests> {
        if let Some(first_too_many) = objects.get(limits::OBJECTS) {
            let (count, limit) = (objects.len(), limits::OBJECTS);
            return Err(Error::input(format!(
                "the chart would have {count} objects, more than the limit of {limit}"
            ))
            .at(first_too_many.place())
            .help("split the chart with `include` and `exclude`"));
        }
        let mut manifests = Manifests::new(objects, namespace, scopes)?;
        manifests.left_out = left_out;
        if let [only] = manifests.objects.as_slice()
            && manifests.is_main_namespace_object(only)
        {
            return Err(Error::input(
                "the chart would be empty: its only object is the Namespace, which Helm owns",
            )
            .at(only.place())
            .help("add the rest of the manifests"));
        }
        strip_unwanted_descriptions(self.settings, &mut manifests);
        Ok(manifests)
    }
}

pub fn strip_unwanted_descriptions(settings: &Settings, manifests: &mut Manifests) {
    if !settings.crd_descriptions {
        for crd in manifests.objects.iter_mut().filter(|object| object.is(kube::CRD)) {
            kube::strip_descriptions(&mut crd.root);
        }
    }
}

/// A new object is a renamed one if an object of its kind is gone, and its name has only gained some text.
fn find_plain_names<'a>(objects: &mut [Object], earlier: impl Iterator<Item = &'a Id>) {
    let kind_and_name = |id: &Id| (id.kind.clone(), id.stable_name().to_owned());
    let before: BTreeSet<_> = earlier.map(kind_and_name).collect();
    let now: BTreeSet<_> = objects.iter().map(|object| kind_and_name(&object.id)).collect();
    let mut gone: Vec<&(String, String)> = before.difference(&now).collect();
    // `web-cache` has to find its own before `web` takes that.
    gone.sort_by_key(|(_, name)| std::cmp::Reverse(name.len()));
    for (kind, name) in gone {
        let is_new = |object: &&mut Object| {
            object.id.kind == *kind
                && object.plain_name.is_none()
                && !before.contains(&kind_and_name(&object.id))
        };
        let renamed = objects
            .iter_mut()
            .filter(is_new)
            .filter(|object| has_grown_from(object.id.stable_name(), name));
        if let Some(object) = renamed.min_by_key(|object| object.id.name.len()) {
            object.plain_name = Some(name.clone());
        }
    }
}

/// A Component's prefix goes between the kustomization's own and the rest of the name.
fn has_grown_from(new: &str, old: &str) -> bool {
    let is_cut_at = |(at, _): (usize, &str)| {
        new.starts_with(&old[..=at]) && new[at + 1..].contains(&old[at + 1..])
    };
    new.contains(old) || old.match_indices('-').any(is_cut_at)
}

/// Whether `include` picks an object (as it does all, if it is empty) and `exclude` does not.
pub fn is_taken(settings: &Settings, object: &Object, namespace: Option<&str>) -> bool {
    let picks =
        |selectors: &[Selector]| selectors.iter().any(|selector| selector.picks(object, namespace));
    (settings.include.is_empty() || picks(&settings.include)) && !picks(&settings.exclude)
}

/// The objects that the chart takes, and the rest.
fn filter(
    settings: &Settings,
    objects: Vec<Object>,
    namespace: Option<&str>,
) -> Result<(Vec<Object>, Vec<Id>)> {
    let Settings { include, exclude, misses, .. } = settings;
    for selector in include.iter().chain(exclude) {
        let ids = || objects.iter().map(|object| &object.id);
        let matched = ids().find(|id| selector.matches(id, namespace));
        misses.note(&selector.place, matched.ok_or_else(|| selector.unmatched("object", ids())))?;
    }
    let is_taken = |object: &Object| is_taken(settings, object, namespace);
    let (objects, rest): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_taken);
    if objects.is_empty() {
        return Err(Error::input("`include` and `exclude` leave no object for the chart")
            .at(exclude.first().and_then(|selector| selector.place.clone()))
            .help("exclude less"));
    }
    Ok((objects, rest.into_iter().map(|object| object.id).collect()))
}
