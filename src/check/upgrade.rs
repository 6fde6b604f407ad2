//! Tells whether a chart that an older kustochart made is still true to its sources.
//!
//! Templates improve from one kustochart to the next, and charts gain standard values. Neither is
//! a change of the project's, so neither makes a committed chart stale or a published one differ.

use std::collections::{HashMap, HashSet};

use semver::Version;
use serde_json::{Value, json};

use super::compat::content;
use super::verify::{self, Changed, ReleaseId, Render};
use crate::chart::{
    Blueprint, Chart, FIRST_FILE, LARGE_OBJECTS, Landing, Remark, Role, SUBCHART, SUBCHART_FOLDER,
    is_helpers_file, markdown,
};
use crate::check::probe;
use crate::helm::{ChartYaml, Key, VersionRange, address, files, header};
use crate::kube::FieldRef;
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;
use crate::yaml::{Node, Path, Writer};

/// The kustochart that made a chart, if that is not this one.
fn other_maker(chart: &Files) -> Option<Version> {
    header::made_by(chart).filter(|maker| *maker != header::this_version())
}

fn older_maker(chart: &Files) -> Option<Version> {
    other_maker(chart).filter(|maker| *maker < header::this_version())
}

/// What to add to a message that says that a chart differs from its sources.
pub fn possible_cause(old: &Files, new: &Chart) -> Option<String> {
    let maker = other_maker(old).filter(|_| new.blueprint.is_some())?;
    Some(format!(
        "it was made by kustochart {maker} and this is {}, so the upgrade of kustochart may be the cause",
        header::this_version()
    ))
}

/// Whether two charts hold the same, or differ only as an upgrade of kustochart makes them.
pub fn is_same_chart(helm: &Helm, old: &Files, new: &Chart) -> Result<bool> {
    Ok(content::differences(old, &new.files)?.is_empty() || is_only_older(helm, old, new)?)
}

/// Whether an older kustochart made `old`, and the two are the same chart.
pub fn is_same_but_older(helm: &Helm, old: &Files, new: &Chart) -> Result<bool> {
    Ok(older_maker(old).is_some() && is_same_chart(helm, old, new)?)
}

/// Whether an older kustochart made `old`, and `new` has nothing that it lacks but standard values.
pub fn is_only_older(helm: &Helm, old: &Files, new: &Chart) -> Result<bool> {
    let (Some(maker), Some(blueprint)) = (older_maker(old), &new.blueprint) else {
        return Ok(false);
    };
    let Ok(old_defaults) = files::defaults(old).map(|defaults| Value::from(&defaults)) else {
        return Ok(false);
    };
    let [plain_old, plain_new] =
        [old, &new.files].map(|chart| as_any_version_makes_it(chart, blueprint));
    let Ok(differing) = content::differences(&plain_old, &plain_new) else { return Ok(false) };
    if !differing.iter().all(|difference| may_improve(&difference.file, blueprint))
        || !admit_same_kubernetes([old, &new.files])
        || !only_gains_values(&plain_old, &old_defaults, &plain_new, blueprint)
    {
        return Ok(false);
    }
    helm.version().map_err(|error| {
        error.help(format!(
            "kustochart {maker} made this chart, and after the upgrade of kustochart it takes Helm to compare the two; install Helm, or build the chart again"
        ))
    })?;
    renders_the_same(helm, old, &old_defaults, new, blueprint)
}

/// Ranges are compared by the releases that they admit, however they are spelt.
fn admit_same_kubernetes(charts: [&Files; 2]) -> bool {
    let [Ok(old), Ok(new)] = charts.map(ChartYaml::of) else { return false };
    match [&old, &new].map(|chart| VersionRange::parse(&chart.kube_version)) {
        [Some(old), Some(new)] => old.admits_same_releases(&new),
        _ => old.kube_version == new.kube_version,
    }
}

/// The files of a chart without what kustochart decides, such as where large objects fit, and without its range of Kubernetes.
fn as_any_version_makes_it(chart: &Files, blueprint: &Blueprint) -> Files {
    let subcharts = [LARGE_OBJECTS].into_iter().chain(blueprint.may_move_crds.then_some(SUBCHART));
    let mut files = chart.clone();
    let mut metadata = files::document(chart, "Chart.yaml").unwrap_or_default();
    let mut dependencies = metadata["dependencies"].items().to_vec();
    let mut schema = Node::from(&files::values_schema(chart));
    for name in subcharts {
        for (inner, content) in files::subchart(chart, name) {
            files.remove(&format!("charts/{name}/{inner}"));
            if inner.contains("crds/") && !inner.contains("/_") {
                files.insert(inner, content);
            }
        }
        dependencies.retain(|entry| entry["name"].text() != name);
        schema.remove_at(&Path::of("properties").key(name));
    }
    metadata.set("dependencies", Node::list(dependencies));
    let range = markdown::code(metadata["kubeVersion"].text());
    metadata.remove("kubeVersion");
    files.insert("Chart.yaml".into(), Writer::document(&metadata).into_bytes());
    files.insert("values.schema.json".into(), Value::from(&schema).to_string().into_bytes());
    if let Some(readme) = files.get_mut(address::README) {
        address::take_out(readme);
        *readme = String::from_utf8_lossy(readme).replace(&range, "").into_bytes();
    }
    files
}

/// Whether a file is one that kustochart writes from the manifests and the values.
fn may_improve(path: &str, blueprint: &Blueprint) -> bool {
    let inner = outside_subchart(path);
    let is_generated = [
        "values.yaml",
        "values.schema.json",
        "README.md",
        "templates/extra-objects.yaml",
        "templates/options.yaml",
        files::DEFAULTS_FILE,
    ]
    .contains(&inner)
        || inner == "templates/NOTES.txt" && !blueprint.has_own_notes
        || inner.starts_with("templates/crds/_")
        || is_helpers_file(inner)
        || inner.ends_with(FIRST_FILE)
        || [blueprint]
            .into_iter()
            .chain(&blueprint.variants)
            .flat_map(|variant| variant.objects.values())
            .any(|placed| place_of(&placed.file) == place_of(inner));
    is_generated && !blueprint.is_hand_written(path)
}

fn outside_subchart(path: &str) -> &str {
    path.strip_prefix(SUBCHART_FOLDER).unwrap_or(path)
}

/// An object's file, wherever a version of kustochart puts it.
fn place_of(path: &str) -> &str {
    outside_subchart(path).trim_start_matches("templates/")
}

fn lookup<'a>(values: &'a Value, key: &Key) -> Option<&'a Value> {
    key.parts().iter().try_fold(values, |map, part| map.get(part))
}

fn only_gains_values(
    old: &Files,
    old_defaults: &Value,
    new: &Files,
    blueprint: &Blueprint,
) -> bool {
    let old_schema = files::values_schema(old);
    let mut new_defaults = json!({});
    let shows_by_default = |landings: &[Landing]| {
        landings.iter().any(|landing| {
            landing.object.0 < blueprint.manifests.objects.len() && landing.role == Role::Content
        })
    };
    for (spec, landings) in &blueprint.values {
        let default = Value::from(&spec.default);
        let described =
            spec.key.parts().iter().fold(&old_schema, |group, part| &group["properties"][part]);
        // What the chart says of its standard values is kustochart's to improve.
        let is_described_alike =
            spec.is_standard() || described["description"] == spec.description.as_str();
        match lookup(old_defaults, &spec.key) {
            Some(old) if *old == default && is_described_alike => {}
            // The renders show any change to these.
            Some(_) if spec.is_standard() && shows_by_default(landings) => {}
            None if spec.is_standard() => {}
            _ => return false,
        }
        probe::set(
            &mut new_defaults,
            &spec.key,
            lookup(old_defaults, &spec.key).cloned().unwrap_or(default),
        );
    }
    for group in &blueprint.foreign_groups {
        if lookup(&new_defaults, group).is_none() {
            probe::set(&mut new_defaults, group, json!({}));
        }
    }
    is_part_of(old_defaults, &new_defaults)
        && (!blueprint.has_own_readme || prose(old).is_subset(&prose(new)))
        && keeps_choices(&old_schema, &files::values_schema(new))
}

/// The lines of a chart's README, but for the rows of its table of values.
fn prose(chart: &Files) -> HashSet<String> {
    let text = String::from_utf8_lossy(chart.get("README.md").map_or(&[], Vec::as_slice));
    let is_a_row = |line: &str| line.starts_with("| `") && line.matches(" | ").count() >= 3;
    text.lines().filter(|line| !is_a_row(line)).map(str::to_owned).collect()
}

/// Whether a schema has each key of an older one, with the same members and at least the same types.
fn keeps_choices(old: &Value, new: &Value) -> bool {
    let mut properties = old["properties"].as_object().into_iter().flatten();
    let keeps_types = !old["type"].is_array()
        || !new["type"].is_array()
        || is_part_of(&old["type"], &new["type"]);
    let choices = |schema: &Value| {
        Vec::from_iter(
            schema["enum"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|choice| !choice.is_null())
                .cloned(),
        )
    };
    choices(old) == choices(new)
        && keeps_types
        && properties.all(|(name, property)| {
            new["properties"].get(name).is_some_and(|twin| keeps_choices(property, twin))
        })
}

/// Whether everything in one document is in another too, in any order.
fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => part
            .iter()
            .all(|(key, value)| whole.get(key).is_some_and(|twin| is_part_of(value, twin))),
        (Value::Array(part), Value::Array(whole)) => part.iter().all(|item| whole.contains(item)),
        _ => part == whole,
    }
}

/// Renders both charts with their defaults, with every switch on that both have, and with their options.
fn renders_the_same(
    helm: &Helm,
    old: &Files,
    old_defaults: &Value,
    new: &Chart,
    blueprint: &Blueprint,
) -> Result<bool> {
    let release = ReleaseId { chart: &new.identity.name, name: "compared", namespace: "compared" };
    let (old_chart, new_chart) =
        (StagedChart::new(helm, old)?, StagedChart::new(helm, &new.files)?);
    let all_on = verify::all_on(blueprint, |spec| lookup(old_defaults, &spec.key).is_some());
    let plain =
        [verify::required_values(Some(blueprint)), all_on].map(|values| (blueprint, values));
    let with_options =
        blueprint.variants.iter().map(|variant| (variant, verify::original_values(Some(variant))));
    for (blueprint, values) in plain.into_iter().chain(with_options) {
        let after = release.render(&new_chart, &values)?;
        if !release
            .render(&old_chart, &values)
            .is_ok_and(|before| are_alike(blueprint, before, &after))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

fn are_alike(blueprint: &Blueprint, mut before: Render, after: &Render) -> bool {
    let moved: HashMap<&str, &String> =
        blueprint.objects.values().map(|placed| (place_of(&placed.file), &placed.file)).collect();
    for rendered in &mut before.0 {
        if let Some(file) = moved.get(place_of(&rendered.file)) {
            rendered.file.clone_from(file);
        }
    }
    before.0.sort_by(|a, b| a.file.cmp(&b.file));
    let landings = blueprint.values.iter().flat_map(|(_, landings)| landings);
    // A checksum shows as soon as a value that has to be given is.
    let random: Vec<_> =
        landings.filter(|landing| matches!(landing.role, Role::Random | Role::Checksum)).collect();
    // What the promise lists as differences from the manifests is kustochart's to improve.
    let promised = blueprint
        .effects
        .iter()
        .filter(|effect| matches!(effect.remark, Some(Remark::Difference(_))));
    let promised: Vec<&FieldRef> = promised.map(|effect| &effect.field).collect();
    let is_promised = |change: &Changed| {
        let is_there = |field: &&FieldRef| {
            field.object == change.object
                && (field.path == change.path || field.path.parent() == change.path)
        };
        let file = blueprint.objects.get(&change.object).map_or("", |placed| &placed.file);
        let sides =
            [&before, after].map(|render| Some(render.of_file(file)?.object.root.at(&change.path)));
        promised.iter().any(is_there)
            || matches!(sides, [Some(old), Some(new)] if verify::is_promised(&change.path, old, new))
    };
    before.0.iter().map(|rendered| &rendered.file).eq(after.0.iter().map(|rendered| &rendered.file))
        && verify::changes(blueprint, &before, after)
            .iter()
            .all(|change| is_promised(change) || random.iter().any(|landing| change.is_at(landing)))
}
