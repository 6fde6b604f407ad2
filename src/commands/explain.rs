//! `kustochart explain`: which value sets which field, and what was changed or left alone.

use serde::Serialize;

use super::{Outcome, Session};
use crate::chart::{Blueprint, Chart, Identity, size};
use crate::config::{CrdMode, Project, Settings};
use crate::kube;
use crate::support::diagnostic::{Result, counted, listing};

#[derive(Serialize)]
pub struct Explained {
    charts: Vec<Explanation>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation {
    #[serde(flatten)]
    identity: Identity,
    values: Vec<ValueUse>,
    differences: Vec<String>,
    mentions: Vec<Mention>,
    crds: Vec<Crd>,
    images: Vec<String>,
    release_bytes: usize,
    release_limit: usize,
}

#[derive(Serialize)]
struct ValueUse {
    key: String,
    fields: Vec<String>,
}

#[derive(Serialize)]
struct Mention {
    form: String,
    places: Vec<String>,
    /// The line of `[chart.mentions]` that makes it follow.
    rule: String,
}

#[derive(Serialize)]
struct Crd {
    name: String,
    file: String,
    reason: String,
}

pub fn run(project: &Project, session: &mut Session) -> Result<Explained> {
    session.wants_blueprints = true;
    let charts = session.generate_all(project)?;
    Ok(Explained {
        charts: charts
            .into_iter()
            .zip(&project.charts)
            .map(|(chart, settings)| explain(chart, settings))
            .collect(),
    })
}

fn explain(chart: Chart, settings: &Settings) -> Explanation {
    let blueprints = || chart.blueprint.iter();
    let value = |(value, fields): &(crate::chart::Declaration, Vec<String>)| ValueUse {
        key: value.key.to_string(),
        fields: fields.clone(),
    };
    let mention = |doubt: &crate::chart::Doubt| Mention {
        form: doubt.form.clone(),
        places: doubt.places.clone(),
        rule: format!("follow = [{}]", toml::Value::from(doubt.form.as_str())),
    };
    Explanation {
        values: blueprints().flat_map(|blueprint| &blueprint.values).map(value).collect(),
        differences: blueprints()
            .flat_map(|blueprint| differences(blueprint, settings, &chart.image_flags))
            .collect(),
        mentions: blueprints().flat_map(|blueprint| &blueprint.notes.doubts).map(mention).collect(),
        crds: blueprints().flat_map(|blueprint| crds(blueprint, settings)).collect(),
        images: blueprints().flat_map(|blueprint| blueprint.notes.images.clone()).collect(),
        release_bytes: size::Estimate::of(crate::support::files::entries(&chart.files)).total,
        release_limit: size::RELEASE_LIMIT,
        identity: chart.identity,
    }
}

fn differences(blueprint: &Blueprint, settings: &Settings, image_flags: &[String]) -> Vec<String> {
    let Blueprint { manifests, intent, .. } = blueprint;
    let names = |test: &dyn Fn(usize, &crate::kube::Object) -> bool| -> Vec<String> {
        manifests
            .objects
            .iter()
            .enumerate()
            .filter(|(index, object)| test(*index, object))
            .map(|(_, object)| object.id.to_string())
            .collect()
    };
    let is_homeless = |object: &crate::kube::Object| {
        object.root["metadata"]["namespace"].is_null() && manifests.is_in_main_namespace(object)
    };
    let renamed = |index: usize| {
        intent.edits.iter().any(|edit| {
            edit.object == index
                && edit.name.is_some()
                && edit.path == crate::yaml::Path::of("metadata.name")
        })
    };
    let defaults = blueprint
        .values
        .iter()
        .filter(|(value, _)| intent.originals.iter().any(|(key, _)| *key == value.key));
    let rows: [(&str, Vec<String>); 10] = [
        (
            "Left out, since Helm owns it",
            names(&|_, object| manifests.is_main_namespace_object(object)),
        ),
        (
            "Left out by `include` and `exclude`",
            manifests.left_out.iter().map(ToString::to_string).collect(),
        ),
        (
            "Left out, since the cluster owns it",
            manifests
                .objects
                .iter()
                .flat_map(|object| {
                    object.left_out.iter().map(|field| format!("{} {field}", object.id))
                })
                .collect(),
        ),
        (
            "Kept on uninstall",
            names(&|index, object| {
                blueprint.files[index].is_some()
                    && (object.is(kube::CRD) || object.is(kube::NAMESPACE))
            }),
        ),
        ("Put into the release's namespace", names(&|_, object| is_homeless(object))),
        (
            "Stripped of descriptions",
            names(&|_, object| object.is(kube::CRD) && !settings.crd_descriptions),
        ),
        ("Named after the release", names(&|index, _| renamed(index))),
        (
            "Images replaced",
            settings
                .images
                .iter()
                .map(|image| image.written.value.clone())
                .chain(image_flags.iter().cloned())
                .collect(),
        ),
        (
            "Defaults that release.toml sets",
            defaults.map(|(value, _)| value.key.to_string()).collect(),
        ),
        ("Hand-written or bundled", blueprint.hand_written.clone()),
    ];
    let labels = "Every object gains Helm's standard labels.".to_owned();
    [labels]
        .into_iter()
        .chain(
            rows.into_iter()
                .filter(|(_, items)| !items.is_empty())
                .map(|(what, items)| format!("{what}: {}", items.join(", "))),
        )
        .collect()
}

fn crds(blueprint: &Blueprint, settings: &Settings) -> Vec<Crd> {
    let placed = blueprint
        .manifests
        .objects
        .iter()
        .zip(&blueprint.files)
        .filter(|(object, _)| object.is(kube::CRD));
    let describe = |(crd, file): (&crate::kube::Object, &Option<String>)| {
        let is_once = blueprint.notes.crds_installed_once.contains(&crd.id.name);
        let reason = match settings.crds.value {
            CrdMode::Crds => "never upgraded, as `crds = \"crds\"` asks",
            _ if is_once => "never upgraded: it has to exist before the rest of the chart",
            CrdMode::Auto if blueprint.has_subchart => {
                "upgraded with the release, which is too large to hold it in templates/"
            }
            CrdMode::Auto => "upgraded with the release, which has room for it",
            CrdMode::Templates | CrdMode::Subchart => {
                "upgraded with the release, from where `crds` asks"
            }
        };
        Crd {
            name: crd.id.name.clone(),
            file: file.clone().unwrap_or_default(),
            reason: reason.into(),
        }
    };
    placed.map(describe).collect()
}

impl Outcome for Explained {
    fn text(&self) -> String {
        let mut text = String::new();
        for chart in &self.charts {
            let width = chart.values.iter().map(|value| value.key.len()).max().unwrap_or(0).min(60);
            let value = |ValueUse { key, fields }: &ValueUse| {
                let fields = match fields.len() {
                    0 => "(no field of the manifests)".to_owned(),
                    1..=5 => fields.join(&format!("\n  {:width$}  ", "")),
                    many => format!("{}, such as {}", counted(many, "field"), fields[0]),
                };
                format!("{key:width$}  {fields}")
            };
            let mention = |Mention { form, places, rule }: &Mention| {
                format!(
                    "{form}\n    at {}\n    settle it under [chart.mentions] with {rule}, or `stay`",
                    listing(places)
                )
            };
            let share = chart.release_bytes * 100 / chart.release_limit;
            let sections: [(&str, Vec<String>); 6] = [
                ("Values", chart.values.iter().map(value).collect()),
                ("Differences from the manifests", chart.differences.clone()),
                (
                    "Mentions of a namespace that are left alone",
                    chart.mentions.iter().map(mention).collect(),
                ),
                (
                    "CRDs",
                    chart
                        .crds
                        .iter()
                        .map(|crd| format!("{}\n    {}", crd.file, crd.reason))
                        .collect(),
                ),
                ("Images", chart.images.clone()),
                (
                    "Release size",
                    vec![format!(
                        "about {} of {} ({share}%)",
                        size::in_kib(chart.release_bytes),
                        size::in_kib(chart.release_limit)
                    )],
                ),
            ];
            text += &format!("{} {}\n", chart.identity.name, chart.identity.version);
            for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
                text += &format!("\n{heading}\n  {}\n", lines.join("\n  "));
            }
        }
        text
    }
}
