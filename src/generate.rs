//! From settings to a chart in memory: input, manifests, analysis, rules, files.

use semver::Version;

use crate::analysis::references::References;
use crate::analysis::{images, keys, main_namespace, workloads};
use crate::chart::{self, Chart, Identity};
use crate::config::Settings;
use crate::diagnostic::{Error, Result, Warning};
use crate::input::Loader;
use crate::kubernetes::Image;
use crate::manifest::{Manifests, Scopes};
use crate::rules;

/// Adds to `warnings` those that the settings do not allow.
pub fn generate(
    settings: &Settings,
    version: Version,
    loader: &mut Loader,
    warnings: &mut Vec<Warning>,
) -> Result<Chart> {
    let start = warnings.len();
    let chart = make(settings, version, loader, warnings);
    warnings.extract_if(start.., |warning| settings.allow.contains(&warning.lint)).for_each(drop);
    chart
}

fn make(
    settings: &Settings,
    version: Version,
    loader: &mut Loader,
    warnings: &mut Vec<Warning>,
) -> Result<Chart> {
    let manifests = read_manifests(settings, loader, warnings)?;
    keys::require_pins_to_match(settings, &manifests)?;
    let workloads = workloads::find(settings, &manifests, warnings)?;
    let references = References::find(&manifests);
    let draft = rules::apply(&rules::Context {
        settings,
        manifests: &manifests,
        workloads: &workloads,
        references: &references,
    })?;

    let tag = workloads::main_image(&workloads)
        .map(|image| Image::split(image).tag)
        .filter(|tag| !tag.is_empty());
    let app_version = settings.app_version.clone().or(tag).unwrap_or_else(|| version.to_string());
    let identity = Identity { name: settings.name.clone(), version, app_version };
    chart::assemble(settings, identity, draft, warnings)
}

fn read_manifests(
    settings: &Settings,
    loader: &mut Loader,
    warnings: &mut Vec<Warning>,
) -> Result<Manifests> {
    let objects = loader.load(&settings.inputs, warnings)?;
    let scopes = Scopes::of(&objects);
    // Charts that are cut from one source share its namespace, whichever objects each keeps.
    let namespace = match &settings.namespace {
        Some(given) => Ok(Some(given.value.clone())),
        None => main_namespace::find(&objects, &scopes),
    };
    let known = namespace.as_ref().ok().and_then(Option::as_deref);
    let objects = Manifests::filter(objects, &settings.include, &settings.exclude, known)?;
    let namespace = namespace.or_else(|_| main_namespace::find(&objects, &scopes))?;

    let mut manifests = Manifests::new(objects, namespace, scopes)?;
    if let [only] = manifests.objects.as_slice()
        && manifests.is_main_namespace_object(only)
    {
        return Err(Error::input(
            "the chart would be empty: its only object is the Namespace, which Helm owns",
        )
        .at(only.place())
        .help("add the rest of the manifests"));
    }
    images::replace(settings, &mut manifests)?;
    Ok(manifests)
}
