//! `kustochart import`: has an existing chart follow its manifests from now on. No byte of the chart changes.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::{Outcome, Session, follower, init};
use crate::check::effects::split_arguments;
use crate::config::{self, Overrides, Project};
use crate::follow::{self, Reported};
use crate::support::diagnostic::{Error, Result, counted};
use crate::support::source::Source;
use crate::system::{output, paths};
use crate::yaml;

/// The report is a first look. The file has all of it, and so has `--json`.
const MAX_PER_OBJECT: usize = 8;
const HEADER: &str = "# How kustochart checks and releases this project's Helm chart.\n";

pub struct Options<'a> {
    pub chart: &'a Path,
    pub dry_run: bool,
    pub helm_arguments: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Done {
    name: String,
    path: String,
    dry_run: bool,
    drift: Vec<Reported>,
    /// The text of release.toml and of the file of accepted drift.
    files: BTreeMap<String, String>,
}

pub fn run(flags: &Overrides, session: &mut Session, options: &Options) -> Result<Done> {
    let path = flags.config.clone().unwrap_or_else(|| config::FILE_NAME.into());
    let root = path.parent().unwrap_or(Path::new(""));
    if flags.name.is_some() {
        return Err(Error::input("an imported chart keeps its name").help("remove --name"));
    } else if options.chart.is_file() {
        return Err(Error::input(format!(
            "{} is no folder, so nothing could edit it",
            options.chart.display()
        ))
        .help("name the chart's folder; unpack an archive with `tar -xzf`"));
    }
    let name = yaml::read_one(&options.chart.join("Chart.yaml"))?.1["name"].text().to_owned();
    let earlier = if path.exists() { Source::read(&path)?.text.clone() } else { HEADER.to_owned() };
    let only = Overrides { chart: Some(name.clone()), ..Overrides::default() };
    let parse = |text: &str| {
        Project::parse(Source::new(path.display().to_string(), text.to_owned()), root, &only)
    };
    if parse(&earlier).is_ok() {
        return Err(Error::input(format!("{} already has a chart named {name}", path.display()))
            .help("remove its [[chart]] table to start again, or give that `follows`"));
    }
    let manifests = init::find_manifests(root, flags, session)?.manifests;
    let table = table(&paths::relative(root, options.chart)?, &manifests, flags);
    let plain = format!("{}\n\n{table}", earlier.trim_end());
    let (values, _) = split_arguments(&session.helm, options.helm_arguments)?;
    let with_values = plain.clone() + &values_table(&values);

    // The values may be secrets, so they are only written if the chart does not render without.
    let project = parse(&with_values)?;
    let followers = session.followers(&project)?;
    let (comparison, renderer) = followers[0].compare(&session.helm)?;
    let text = if renderer.needs_values() { with_values } else { plain };
    let mut accepted = follower::read_accepted(&project)?;
    accepted.set(&name, &Vec::from_iter(&comparison.drift));
    let drift = comparison.report(&comparison.drift, &followers[0].shown_folder());

    // release.toml comes last, so that it never has a chart whose drift is not accepted yet.
    let files = [(follower::accepted_path(&project), accepted.text()), (path.clone(), text)];
    match options.dry_run {
        true => (session.announce)(summary(&drift).trim_end()),
        false => output::replace_files(
            root,
            &files.clone().map(|(path, text)| (path, Some(text.into_bytes()))),
        )?,
    }
    let files = files.into_iter().map(|(path, text)| (path.display().to_string(), text)).collect();
    Ok(Done { name, path: path.display().to_string(), dry_run: options.dry_run, drift, files })
}

fn table(chart: &str, manifests: &[String], flags: &Overrides) -> String {
    let list = |items: &[String]| (!items.is_empty()).then(|| toml::Value::from(items.to_vec()));
    let lines: [(&str, &str, Option<toml::Value>); 8] = [
        (
            "# The chart, which you go on editing by hand. Its name and version are those of its Chart.yaml.\n",
            "overlay",
            Some(chart.into()),
        ),
        (
            "# `kustochart check` fails if the chart lacks a change to these, and `kustochart sync` makes it.\n",
            "follows",
            list(manifests),
        ),
        ("", "kustomize-flags", list(&flags.kustomize_flags)),
        ("", "namespace", flags.source_namespace.clone().map(Into::into)),
        ("", "version", flags.version.clone().map(Into::into)),
        ("", "app-version", flags.app_version.clone().map(Into::into)),
        ("", "images", list(&flags.images)),
        ("", "public-secrets", list(&flags.public_secrets)),
    ];
    let lines = lines
        .into_iter()
        .filter_map(|(comment, key, value)| Some(format!("{comment}{key} = {}\n", value?)));
    let hint = "# To release each git tag with its own image, and leave the chart's source as it is:\n\
        # version = \"git\"\n# images = [\"registry.example.com/operator:{tag}\"]\n";
    format!("[[chart]]\n{}{hint}", String::from_iter(lines))
}

fn values_table(values: &serde_json::Value) -> String {
    let entries = values.as_object().into_iter().flatten();
    let lines = entries.filter_map(|(key, value)| {
        Some(format!(
            "{} = {}\n",
            toml::Value::from(key.as_str()),
            toml::Value::try_from(value).ok()?
        ))
    });
    match String::from_iter(lines) {
        lines if lines.is_empty() => lines,
        lines => format!(
            "\n# The chart does not render without these. They are never published.\n[chart.follow-values]\n{lines}"
        ),
    }
}

fn summary(drift: &[Reported]) -> String {
    if drift.is_empty() {
        return "The chart matches its manifests.\n".to_owned();
    }
    let mut text = format!(
        "The chart differs from its manifests in {}, the worst first:\n\n",
        counted(drift.len(), "place")
    );
    for of_object in drift.chunk_by(|a, b| a.object == b.object) {
        let (shown, more) = of_object.split_at(of_object.len().min(MAX_PER_OBJECT));
        text += &follow::describe(shown);
        text.extend((!more.is_empty()).then(|| format!("  and {} more\n", more.len())));
    }
    text + &format!(
        "\nAll of these are accepted in {}. To fix one, delete its entry there and run `kustochart sync`.\n",
        follow::FILE_NAME
    )
}

impl Outcome for Done {
    /// A dry run prints nothing but release.toml, so that it can be saved.
    fn text(&self) -> String {
        match self.dry_run {
            true => self.files.get(&self.path).cloned().unwrap_or_default(),
            false => format!(
                "{}Wrote {} and {}. Commit both, and run `kustochart check` on pull requests.\n",
                summary(&self.drift),
                self.path,
                follow::FILE_NAME
            ),
        }
    }
}
