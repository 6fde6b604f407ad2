//! The chart to import, and what renders have shown of it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use semver::Version;
use serde_json::{Value, json};

use super::marks::Marks;
use super::{Request, dependencies};
use crate::check::effects::{self, Behaviour, Scope, Seen, Snapshot, Subject, Survey, ValueKey};
use crate::check::verify;
use crate::helm::{self, ChartYaml, Dependency, Key, files};
use crate::kube;
use crate::support::diagnostic::{Error, Result, counted};
use crate::support::files::Files;
use crate::yaml::{Node, Path};

/// Stands in for what the installer has to give. What the user gave may be a secret, and must reach no file.
const PLACEHOLDER: &str = "placeholder";

const KEYS_BETWEEN_NOTICES: usize = 50;

pub struct OldChart<'a> {
    pub files: &'a Files,
    pub metadata: ChartYaml,
    pub version: Version,
    /// Its values.yaml.
    pub defaults: Node,
    pub dependencies: Vec<Dependency>,
    pub copied_dependencies: Files,
    pub subject: Subject<'a>,
    /// The arguments for Helm that set no values.
    pub arguments: Vec<String>,
    /// The values without which it does not render.
    pub required: Value,
    /// The required values with the marks.
    pub base: Value,
    pub marks: Marks,
    pub behaviours: Vec<Behaviour>,
    pub descriptions: HashMap<Key, String>,
    /// The render with `base`.
    pub plain: Arc<Snapshot>,
    /// Each object of any render, as it first appeared.
    pub objects: BTreeMap<String, Seen>,
}

impl<'a> OldChart<'a> {
    pub fn study(request: &Request<'a>) -> Result<Self> {
        let (files, metadata) = (request.chart, ChartYaml::of(request.chart)?);
        if metadata.r#type == "library" {
            return Err(Error::input(format!("{} is a library chart", request.chart_path))
                .help("it has no objects to import; list it in release.toml as a chart with only an `overlay`"));
        }
        let version = helm::version::parse(&metadata.version).map_err(|_| {
            Error::input(format!("the chart's version `{}` is not strict SemVer", metadata.version))
                .help("write it like 1.2.0 in its Chart.yaml")
        })?;
        let (dependencies, copied_dependencies) = dependencies::of(request)?;
        let (given, arguments) = effects::split_arguments(request.helm, request.helm_arguments)?;
        let mut subject = Subject::new(request.helm, files, &arguments)?;
        let (mut keys, descriptions) = effects::value_keys(files)?;
        let required = required_values(&subject, &keys, given)?;
        subject.prepare(files, &required)?;
        let marks = Marks::learn(&subject, &metadata, &required)?;
        let base = verify::merged(&required, &marks.values);
        subject.prepare(files, &base)?;
        for value in keys.iter_mut().filter(|value| !verify::get(&base, &value.key).is_null()) {
            value.is_guessed = false;
        }

        keys.retain(|value| {
            dependencies.iter().all(|own| {
                own.key() != value.key.first() || own.condition == Some(value.key.to_string())
            })
        });
        (request.announce)(&format!(
            "Trying {} of {}",
            counted(keys.len(), "key"),
            request.chart_path
        ));
        let tried = AtomicUsize::new(0);
        let (announce, total) = (request.announce, keys.len());
        let progress = || {
            let count = tried.fetch_add(1, Ordering::Relaxed) + 1;
            if count.is_multiple_of(KEYS_BETWEEN_NOTICES) && count < total {
                announce(&format!("  {count} of {total}"));
            }
        };
        let behaviours = Survey { subject: &subject, base: &base }.run(&keys, &|_| true, &progress);

        let plain = subject.snapshot(Scope::Whole, &base)?;
        let mut objects = plain.0.clone();
        let mut trials: Vec<_> =
            behaviours.iter().flat_map(|behaviour| &behaviour.trials).collect();
        trials.sort_by_key(|trial| trial.context.len());
        for trial in trials {
            for change in trial.changes.iter().filter(|change| change.is_of_whole_object()) {
                if let Some(seen) = trial.after.0.get(&change.object) {
                    objects.entry(change.object.clone()).or_insert_with(|| seen.clone());
                }
            }
        }
        // Helm prints the source of a file in crds/ once, above its first document, which may be empty.
        for seen in objects.values_mut().filter(|seen| seen.file.is_empty()) {
            let has_it = |path: &&String| {
                let is_it = |document: &Node| document["metadata"]["name"].text() == seen.id.name;
                files::is_in_crds_folder(path)
                    && files::documents(files, path).is_ok_and(|all| all.iter().any(is_it))
            };
            seen.file = files.keys().find(has_it).cloned().unwrap_or_default();
        }
        Ok(Self {
            files,
            metadata,
            version,
            defaults: files::document(files, "values.yaml")?,
            dependencies,
            copied_dependencies,
            subject,
            arguments,
            required,
            base,
            marks,
            behaviours,
            descriptions,
            plain,
            objects,
        })
    }

    pub fn survey(&self) -> Survey<'_> {
        Survey { subject: &self.subject, base: &self.base }
    }

    pub fn is_required(&self, key: &Key) -> bool {
        !verify::get(&self.required, key).is_null()
    }

    /// Whether it restarts pods for a changed ConfigMap or Secret. Such an annotation is all that `fields` leaves out.
    pub fn has_checksums(&self) -> bool {
        self.plain.0.values().any(|seen| {
            let annotations = kube::workload_kind(&seen.id)
                .map(|kind| Path::of(kind.pod_template).join("metadata.annotations"));
            annotations.is_some_and(|path| seen.written.at(&path) != seen.fields.at(&path))
        })
    }

    /// The templates that are neither helpers nor notes.
    pub fn object_templates(&self) -> impl Iterator<Item = &String> {
        self.files.keys().filter(|path| {
            path.starts_with("templates/") && !path.contains("/_") && !path.ends_with(".txt")
        })
    }

    pub fn text_of(&self, path: &str) -> String {
        String::from_utf8_lossy(self.files.get(path).map_or(&[], Vec::as_slice))
            .replace("\r\n", "\n")
    }
}

/// The fewest values with which the chart renders: of those that the user gave, and else of its empty texts.
fn required_values(subject: &Subject, keys: &[ValueKey], given: Value) -> Result<Value> {
    let renders = |values: &Value| subject.snapshot(Scope::Whole, values).map(drop);
    let Err(refusal) = renders(&json!({})) else { return Ok(json!({})) };
    let mut settings: Vec<(Key, Value)> = Vec::new();
    leaves(None, &given, &mut settings);
    let is_given = !settings.is_empty();
    if !is_given {
        let empty =
            keys.iter().filter(|value| !value.is_guessed && value.default == Node::from(""));
        settings.extend(empty.map(|value| (value.key.clone(), PLACEHOLDER.into())));
    }
    let values_of = |settings: &[(Key, Value)]| {
        let mut values = json!({});
        settings.iter().for_each(|(key, value)| verify::set(&mut values, key, value.clone()));
        values
    };
    if let Err(still) = renders(&values_of(&settings)) {
        let message = if is_given { still } else { refusal }.diagnostic.message;
        return Err(Error::input(format!("the chart does not render: {message}")).help(
            "give the values that it needs after `--`, as in `-- --set KEY=VALUE`; if it lacks a \
             dependency, run `helm dependency build` first",
        ));
    }
    for at in (0..settings.len()).rev() {
        let (key, value) = settings.remove(at);
        if renders(&values_of(&settings)).is_err() {
            settings.insert(at, (key, PLACEHOLDER.into()));
            if renders(&values_of(&settings)).is_err() {
                settings[at].1 = value;
            }
        }
    }
    Ok(values_of(&settings))
}

fn leaves(key: Option<Key>, value: &Value, found: &mut Vec<(Key, Value)>) {
    match value.as_object() {
        Some(map) => map
            .iter()
            .for_each(|(name, child)| leaves(Some(Key::below(key.as_ref(), name)), child, found)),
        None => found.extend(key.map(|key| (key, value.clone()))),
    }
}
