//! `kustochart explain`: which value sets which field, and what was changed or left alone.

mod options;

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use self::options::OptionChanges;
use super::page::{self, Page};
use super::session::require_one_chart;
use super::{Outcome, Session};
use crate::chart::release_size::RELEASE_LIMIT;
use crate::chart::template::Expr;
use crate::chart::{
    Blueprint, Change, Chart, Doubt, Effect, Identity, Landing, Original, Remark, ValueSpec, size,
};
use crate::config::{CrdMode, Project, Settings};
use crate::helm;
use crate::kube::{self, Object, ObjectIdx};
use crate::support::diagnostic::{Result, counted, listing};

#[derive(Serialize)]
pub struct Explained {
    charts: Vec<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation {
    #[serde(flatten)]
    identity: Identity,
    values: Vec<ValueUse>,
    options: Vec<OptionChanges>,
    differences: Vec<String>,
    rewrites: Vec<Rewrite>,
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
    #[serde(skip)]
    is_option: bool,
}

/// A word within free text that is taken for a reference, and changes with what it names.
#[derive(Serialize)]
struct Rewrite {
    object: String,
    field: String,
    /// The word as the manifests have it.
    text: String,
    /// The release's name or namespace, and the keys of the values, that the word changes with.
    follows: Vec<String>,
    /// The line of the manifests, as `FILE:LINE`.
    source: String,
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
    let charts = session.generate_all(project)?.into_iter().zip(&project.charts);
    Ok(Explained {
        charts: charts.map(|(chart, settings)| explain(chart, settings)).collect(),
        page: None,
    })
}

/// `arguments` are for `helm template`.
pub fn write_page(
    project: &Project,
    session: &mut Session,
    path: &Path,
    arguments: &[String],
) -> Result<Explained> {
    require_one_chart(project, "explain --html")?;
    page::require_replaceable(path)?;
    let chart = session.generate_only(project)?;
    session.require_showable(&chart)?;
    session.heed_warnings()?;
    let namespace = helm::namespace_in(arguments).unwrap_or(chart.home_namespace());
    let release = helm::release_name(&chart.identity.name);
    Page::of_chart(
        &chart.files,
        chart.blueprint.as_ref(),
        [&release, namespace],
        arguments,
        session,
    )?
    .write(path)?;
    Ok(Explained {
        charts: vec![explain(chart, &project.charts[0])],
        page: Some(path.display().to_string()),
    })
}

fn explain(chart: Chart, settings: &Settings) -> Explanation {
    let blueprints = || chart.blueprint.iter();
    let mention = |doubt: &Doubt| Mention {
        form: doubt.form.clone(),
        places: doubt.places.clone(),
        rule: format!("follow = [{}]", toml::Value::from(doubt.form.as_str())),
    };
    Explanation {
        values: blueprints().flat_map(values).collect(),
        options: blueprints().flat_map(options::of_chart).collect(),
        rewrites: blueprints().flat_map(rewrites).collect(),
        differences: blueprints()
            .flat_map(|blueprint| differences(blueprint, settings, &chart.image_flags))
            .collect(),
        mentions: blueprints().flat_map(|blueprint| &blueprint.notes.doubts).map(mention).collect(),
        crds: blueprints().flat_map(|blueprint| crds(blueprint, settings)).collect(),
        images: blueprints().flat_map(|blueprint| blueprint.notes.images.clone()).collect(),
        release_bytes: chart.release_bytes(),
        release_limit: RELEASE_LIMIT,
        identity: chart.identity,
    }
}

fn values(plain: &Blueprint) -> Vec<ValueUse> {
    let describe = |(position, (spec, _)): (usize, &(ValueSpec, Vec<Landing>))| ValueUse {
        key: spec.key.to_string(),
        fields: plain.fields_of(position).into_iter().collect(),
        is_option: spec.is_option(),
    };
    plain.values.iter().enumerate().map(describe).collect()
}

fn differences(blueprint: &Blueprint, settings: &Settings, image_flags: &[String]) -> Vec<String> {
    let manifests = &blueprint.manifests;
    let mut rows: Vec<(&str, Vec<String>)> = Vec::new();
    let mut add = |heading, item: String| match rows.iter_mut().find(|(other, _)| *other == heading)
    {
        Some((_, items)) if items.last() == Some(&item) => {}
        Some((_, items)) => items.push(item),
        None => rows.push((heading, vec![item])),
    };
    for object in
        manifests.objects.iter().filter(|object| manifests.is_main_namespace_object(object))
    {
        add("Left out, since Helm owns it", object.id.to_string());
    }
    for id in &manifests.left_out {
        add("Left out by `include` and `exclude`", id.to_string());
    }
    for object in &manifests.objects {
        for field in &object.left_out {
            add("Left out, since the cluster owns it", format!("{} {field}", object.id));
        }
        if object.is(kube::CRD) && !settings.crd_descriptions {
            add("Stripped of descriptions", object.id.to_string());
        }
    }
    for Effect { field, remark, .. } in &blueprint.effects {
        if let (Some(Remark::Difference(heading)), Some(object)) =
            (remark, manifests.objects.get(field.object.0))
            && !manifests.is_main_namespace_object(object)
        {
            add(heading, object.id.to_string());
        }
    }
    for image in settings.images.iter().map(|image| &image.written.value).chain(image_flags) {
        add("Images replaced", image.clone());
    }
    for (spec, _) in
        blueprint.values.iter().filter(|(spec, _)| !matches!(spec.original, Original::Default))
    {
        add("Defaults that release.toml sets", spec.key.to_string());
    }
    for key in &blueprint.notes.displaced {
        add("Not offered, since release.toml takes the key", key.to_string());
    }
    for path in &blueprint.hand_written {
        add("Hand-written or bundled", path.clone());
    }
    let rows = rows.into_iter().map(|(heading, items)| format!("{heading}: {}", items.join(", ")));
    ["Every object gains Helm's standard labels.".to_owned()].into_iter().chain(rows).collect()
}

fn rewrites(blueprint: &Blueprint) -> Vec<Rewrite> {
    fn inputs(expr: &Expr) -> BTreeSet<String> {
        match expr {
            Expr::Value(key) => [key.to_string()].into(),
            Expr::Context(field) => [format!(".{field}")].into(),
            other => other.operands().into_iter().flat_map(inputs).collect(),
        }
    }
    let rewrite = |Effect { field, change, remark }: &Effect| {
        let (Change::Part(range, expr), Some(Remark::Rewrite)) = (change, remark) else {
            return None;
        };
        let object = blueprint.manifests.objects.get(field.object.0)?;
        Some(Rewrite {
            object: object.id.to_string(),
            field: field.path.to_string(),
            text: object.root.at(&field.path).text().get(range.clone())?.to_owned(),
            follows: inputs(expr).into_iter().collect(),
            source: object.place_of(&field.path).to_string(),
        })
    };
    let mut found: Vec<Rewrite> = blueprint.effects.iter().filter_map(rewrite).collect();
    for of_option in blueprint.singles().flat_map(rewrites) {
        if !found
            .iter()
            .any(|known| (&known.object, &known.text) == (&of_option.object, &of_option.text))
        {
            found.push(of_option);
        }
    }
    found
}

fn crds(blueprint: &Blueprint, settings: &Settings) -> Vec<Crd> {
    let placed = blueprint.manifests.iter().filter(|(_, object)| object.is(kube::CRD));
    let describe = |(index, crd): (ObjectIdx, &Object)| {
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
            file: blueprint
                .objects
                .get(&index)
                .map(|placed| placed.file.clone())
                .unwrap_or_default(),
            reason: reason.into(),
        }
    };
    placed.map(describe).collect()
}

impl Outcome for Explained {
    fn text(&self) -> String {
        if let Some(page) = &self.page {
            return format!("{page}\n");
        }
        let mut text = String::new();
        for chart in &self.charts {
            let width = chart.values.iter().map(|value| value.key.len()).max().unwrap_or(0).min(60);
            let value = |ValueUse { key, fields, is_option }: &ValueUse| {
                let fields = match fields.len() {
                    0 if *is_option => "(see the options below)".to_owned(),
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
            let rewrite = |Rewrite { object, field, text, follows, .. }: &Rewrite| {
                format!("{object} {field}: `{text}` follows {}", follows.join(", "))
            };
            let share = chart.release_bytes * 100 / chart.release_limit;
            let sections: [(&str, Vec<String>); 8] = [
                ("Values", chart.values.iter().map(value).collect()),
                ("Options", chart.options.iter().map(ToString::to_string).collect()),
                ("Differences from the manifests", chart.differences.clone()),
                ("Rewritten within free text", chart.rewrites.iter().map(rewrite).collect()),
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
