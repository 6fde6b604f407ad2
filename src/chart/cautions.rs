//! The warnings that depend on the whole chart, with its final defaults.

use std::collections::BTreeMap;

use semver::Version;

use super::{Blueprint, Landing, Original, Role};
use crate::config::Settings;
use crate::kube::secrets::DATA_FIELDS;
use crate::kube::{self, Manifests, Segment};
use crate::project::Analysis;
use crate::support::diagnostic::{Lint, Severity, Warning, listing};

/// A chart that runs nothing has no application, and its own version serves well.
pub fn of_app_version(analysis: &Analysis, version: &Version) -> Option<Warning> {
    let first = analysis
        .workloads
        .iter()
        .min_by_key(|workload| (!workload.is_main, !workload.keeps_running()))?;
    let (cause, fix) = match first.is_main {
        true => ("the main image has no tag", "give it one with --image".to_owned()),
        false => (
            "no workload is plainly the main one",
            format!("name it in release.toml, as in `main = \"{}\"`", first.object.id),
        ),
    };
    let message = format!("appVersion is the chart's own version {version}, since {cause}");
    Some(
        Warning::new(Lint::AppVersion, message)
            .at(first.object.place())
            .help(format!("{fix}; or set `app-version`")),
    )
}

/// The defaults that `release.toml` or the overlay gives the data of a Secret. The manifests' own are a lint's affair.
pub fn of_secret_defaults(settings: &Settings, plain: &Blueprint) -> Option<Warning> {
    let mut found = BTreeMap::new();
    for blueprint in plain.variants.iter().chain([plain]) {
        let Manifests { objects, namespace, .. } = &*blueprint.manifests;
        let given = blueprint.values.iter().filter(|(spec, _)| {
            !matches!(spec.original, Original::Default)
                && spec.default.any(&|node| node.scalar_text().is_some_and(|text| !text.is_empty()))
        });
        for (spec, landings) in given {
            let is_data = |landing: &&Landing| {
                landing.role == Role::Content
                    && matches!(landing.path.first(), Some(Segment::Key(key)) if DATA_FIELDS.contains(&key.as_str()))
            };
            let reached =
                landings.iter().filter(is_data).filter_map(|landing| objects.get(landing.object.0));
            let secrets = reached.filter(|object| {
                object.is(kube::SECRET) && !settings.is_public(object, namespace.as_deref())
            });
            found.extend(secrets.map(|secret| (secret.id.stable().to_string(), spec)));
        }
    }
    let message = format!(
        "the chart would publish the data of {}, as the default of {}",
        listing(found.keys()),
        listing(found.values().map(|spec| format!("`{}`", spec.key)))
    );
    let help = format!(
        "remove the default, and make the value `required = true`\nor, if it is no secret, name it under [[chart]]:\n  public-secrets = {}",
        toml::Value::from(Vec::from_iter(found.keys().cloned()))
    );
    let place = found.values().next()?.place().clone();
    Some(
        Warning::new(Lint::SecretData, message)
            .severity(Severity::StopsWriting)
            .at(place)
            .help(help),
    )
}
