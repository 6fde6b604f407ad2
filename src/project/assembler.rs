//! Makes the manifests of a chart from the objects that have been read.

use super::input::Loader;
use super::main_namespace;
use crate::config::Settings;
use crate::kube::{self, Id, Manifests, Object, Scopes, Selector};
use crate::support::diagnostic::{Error, Result, Warning};

/// What the plain manifests and all their variants have in common.
pub struct Assembler<'a> {
    settings: &'a Settings,
    /// The objects of `[[chart.component]]`. They are only kept if there are variants to make.
    of_components: Vec<Object>,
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
            let own = loader.load(&component.inputs, &settings.kustomize_flags, warnings)?;
            objects.extend(
                own.into_iter().map(|object| Object { components: vec![position], ..object }),
            );
        }
        let of_components = if settings.rules.options.list.is_empty() {
            Vec::new()
        } else {
            objects[own_count..].to_vec()
        };

        let scopes = Scopes::of(&objects);
        // Charts that are cut from one source share its namespace, whichever objects each keeps.
        let namespace = match &settings.namespace {
            Some(given) => Ok(Some(given.value.clone())),
            None => main_namespace::find(&objects, &scopes),
        };
        let known = namespace.as_ref().ok().and_then(Option::as_deref);
        let (objects, left_out) = filter(settings, objects, known)?;
        let namespace = namespace.or_else(|_| main_namespace::find(&objects, &scopes))?;

        let assembler = Self { settings, of_components, namespace };
        let manifests = assembler.finish(objects, left_out, scopes)?;
        Ok((assembler, manifests))
    }

    /// The manifests of another build. Its main namespace is that of the plain one.
    pub fn variant(&self, mut objects: Vec<Object>) -> Result<Manifests> {
        objects.extend(self.of_components.iter().cloned());
        let scopes = Scopes::of(&objects);
        let (objects, left_out) = filter(self.settings, objects, self.namespace.as_deref())?;
        self.finish(objects, left_out, scopes)
    }

    fn finish(&self, objects: Vec<Object>, left_out: Vec<Id>, scopes: Scopes) -> Result<Manifests> {
        let mut manifests =
            Manifests { left_out, ..Manifests::new(objects, self.namespace.clone(), scopes)? };
        if let [only] = manifests.objects.as_slice()
            && manifests.is_main_namespace_object(only)
        {
            return Err(Error::input(
                "the chart would be empty: its only object is the Namespace, which Helm owns",
            )
            .at(only.place())
            .help("add the rest of the manifests"));
        }
        if !self.settings.crd_descriptions {
            for crd in manifests.objects.iter_mut().filter(|object| object.is(kube::CRD)) {
                kube::strip_descriptions(&mut crd.root);
            }
        }
        Ok(manifests)
    }
}

/// The objects that `include` picks (all, if it is empty) and `exclude` does not, and the rest.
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
    let picks = |selectors: &[Selector], id: &Id| {
        selectors.iter().any(|selector| selector.matches(id, namespace))
    };
    let is_taken = |object: &Object| {
        (include.is_empty() || picks(include, &object.id)) && !picks(exclude, &object.id)
    };
    let (objects, rest): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_taken);
    if objects.is_empty() {
        return Err(Error::input("`include` and `exclude` leave no object for the chart")
            .at(exclude.first().and_then(|selector| selector.place.clone()))
            .help("exclude less"));
    }
    Ok((objects, rest.into_iter().map(|object| object.id).collect()))
}
