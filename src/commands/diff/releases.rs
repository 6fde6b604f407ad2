//! Turns the two sides into releases. Helm renders a chart only where its sources cannot tell what it would give.

use std::collections::BTreeSet;

use serde_json::Value;

use super::pod_security;
use super::render::Renderer;
use super::sides::{Side, Sides};
use crate::chart::template::Expr;
use crate::chart::{Blueprint, Change};
use crate::check::compat::release_names::Names;
use crate::check::compat::{self, Release};
use crate::check::verify;
use crate::commands::Session;
use crate::commands::page::Page;
use crate::helm;
use crate::kube::Scopes;
use crate::project::main_namespace;
use crate::support::diagnostic::Result;
use crate::support::files::Files;

/// The namespace to render into where nothing names one.
const ANY_NAMESPACE: &str = "release-namespace";

impl Sides<'_> {
    pub fn releases(&self, sides: [Side; 2], session: &Session) -> Result<[Release; 2]> {
        let blueprints = || sides.iter().rev().filter_map(Side::blueprint);
        let namespace = self.namespace(&sides);
        // Where a value must be given, both sides get the same, so that it is no difference.
        let known: Vec<Value> = blueprints()
            .flat_map(|blueprint| {
                [verify::required_values(Some(blueprint)), verify::default_values(blueprint)]
            })
            .collect();
        let name = self.release_name();
        let (with_options, names) = match &sides {
            [Side::Chart(old, _), Side::Chart(new, _)] => {
                (compat::options::settings(old, new)?, Names::choose(&name, [old, new])?)
            }
            _ => (Vec::new(), None),
        };
        let mut new_options = match &sides {
            [Side::Chart(..), Side::Chart(new, _)] => compat::options::settings(new, new)?,
            _ => Vec::new(),
        };
        new_options.retain(|(setting, _)| with_options.iter().all(|(shared, _)| shared != setting));
        // Manifests lack the labels of `release-selectors`, which is only harmless if both sides get the same.
        let have_same_labels = sides[0].release_labels() == sides[1].release_labels();
        // By the promise, such a chart renders its manifests, so Helm is not needed.
        let is_promised = |blueprint: &Blueprint| {
            blueprint.renders_all_but_job_names()
                && have_same_labels
                && self.helm_arguments.is_empty()
                && with_options.is_empty()
                && new_options.is_empty()
        };
        // The second name is no reason to ask for Helm where nothing else does.
        let needs_helm = blueprints().filter(|blueprint| is_promised(blueprint)).count() < 2;
        let names = names.filter(|_| needs_helm);
        let renderer = Renderer {
            helm: &session.helm,
            name: &name,
            names: names.as_ref(),
            namespace: &namespace,
            known: &known,
            with_options: &with_options,
            arguments: self.helm_arguments,
        };
        let mut meanings = match &sides {
            [Side::Chart(old, _), Side::Chart(new, _)] if needs_helm => {
                renderer.meanings([old, new])?
            }
            [Side::Chart(_, Some(old)), Side::Chart(_, Some(new))] => {
                compat::targets::between_blueprints([old, new])
            }
            _ => Vec::new(),
        };
        meanings.extend(pod_security::compare(&sides, &namespace));
        let with_new_options = match &sides[1] {
            Side::Chart(files, _) if !new_options.is_empty() => {
                Renderer { names: None, with_options: &new_options, ..renderer }
                    .render(files)?
                    .with_options
            }
            _ => Default::default(),
        };
        // Two charts are read in the same way, since a render lacks what the cluster fills in.
        let are_charts = sides.iter().all(|side| matches!(side, Side::Chart(..)));
        let [old, new] = sides.map(|side| match side {
            Side::Manifests(objects) => Release::of_objects(objects, Some(namespace.clone())),
            Side::Chart(files, Some(blueprint))
                if is_promised(&blueprint)
                    && (!needs_helm || !are_charts && blueprint.renders_its_manifests()) =>
            {
                renderer.as_written(&files, &blueprint)
            }
            Side::Chart(files, _) => renderer.render(&files),
        });
        let (mut old, mut new) = (old?, new?);
        compat::versioned::pair(&mut old, &mut new);
        (new.meanings, new.with_new_options) = (meanings, with_new_options);
        Ok([old, new])
    }

    /// Renders a chart that is no side of the comparison, with each of its own options.
    pub fn render_alone(&self, files: &Files, session: &Session) -> Result<Release> {
        let renderer = Renderer {
            helm: &session.helm,
            name: &self.release_name(),
            names: None,
            namespace: ANY_NAMESPACE,
            known: &[],
            with_options: &compat::options::settings(files, files)?,
            arguments: self.helm_arguments,
        };
        // The arguments are meant for other releases, and may set keys that this one lacks.
        renderer.render(files).or_else(|_| Renderer { arguments: &[], ..renderer }.render(files))
    }

    /// The page about the new side.
    pub fn page(&self, sides: &[Side; 2], session: &Session) -> Result<Page> {
        let (name, namespace) = (self.release_name(), self.namespace(sides));
        match &sides[1] {
            Side::Manifests(objects) => {
                Page::of_objects("Manifests".into(), objects.clone(), &namespace, session)
            }
            Side::Chart(files, blueprint) => Page::of_chart(
                files,
                blueprint.as_deref(),
                [&name, &namespace],
                self.helm_arguments,
                session,
            ),
        }
    }

    fn namespace(&self, sides: &[Side; 2]) -> String {
        let given = helm::namespace_in(self.helm_arguments).or(self.source_namespace);
        let found = given.or_else(|| sides.iter().rev().find_map(Side::namespace));
        found.unwrap_or(ANY_NAMESPACE).to_owned()
    }

    fn release_name(&self) -> String {
        self.project.map_or("release".into(), |(_, settings)| helm::release_name(&settings.name))
    }
}

impl Side {
    pub(super) fn blueprint(&self) -> Option<&Blueprint> {
        match self {
            Self::Manifests(_) => None,
            Self::Chart(_, blueprint) => blueprint.as_deref(),
        }
    }

    /// The labels by which its pods are known to tell one release from another.
    fn release_labels(&self) -> BTreeSet<&str> {
        let is_instance = |expr: &Expr| matches!(expr, Expr::Helper { name: "instance", .. });
        let effects = self.blueprint().into_iter().flat_map(|blueprint| &blueprint.effects);
        let labels = effects.filter(|effect| {
            matches!(&effect.change, Change::Instead { content: Some(content), .. } if content.uses(&is_instance))
        });
        labels.filter_map(|effect| effect.field.path.keys().next_back()).collect()
    }

    /// The namespace that its manifests are written for.
    pub(super) fn namespace(&self) -> Option<&str> {
        match self {
            Self::Manifests(objects) => {
                main_namespace::candidates(objects, &Scopes::of(objects)).first().copied()
            }
            Self::Chart(..) => self.blueprint()?.manifests.namespace.as_deref(),
        }
    }
}
