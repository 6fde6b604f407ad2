//! `kustochart init`: looks at the repository and writes a `release.toml`.

mod guess;
mod options;
mod steps;
mod workflow;

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use self::options::Candidate;
use self::workflow::{Download, Workflow};
use super::{Outcome, Session};
use crate::chart::{self, Chart};
use crate::config::{self, Input, Overrides, Project};
use crate::kube::Object;
use crate::kube::{self, Scopes};
use crate::project::{main_namespace, version};
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};
use crate::support::shell;
use crate::support::source::Source;
use crate::system::git::Repository;
use crate::system::kustomize;
use crate::system::paths;

/// Some kubebuilder projects leave their CRDs out of `config/default`.
const CRD_BASES: &str = "config/crd/bases";

const TO_GITHUB: &str = "
# `kustochart release` attaches each version to a GitHub release, and lists it in an index on gh-pages.
[publish.github]

[publish.pages]
";
const TO_NOWHERE_YET: &str = "
# Where `kustochart release` publishes. There are also [publish.github], [publish.pages] and [publish.oci].
# [publish.directory]
# path = \"public\"
";

#[derive(Serialize)]
pub struct Initialised {
    path: String,
    name: String,
    manifests: Vec<String>,
    namespace: Option<String>,
    /// The keys of the options.
    options: Vec<String>,
    workflow: Option<String>,
    /// The hand-written charts in the repository, which `import` would keep the users of.
    importable: Vec<String>,
    /// Whether `release.toml` was there already, and only the workflow was written.
    #[serde(skip)]
    was_kept: bool,
    /// When the workflow runs.
    #[serde(skip)]
    about_workflow: String,
    /// What the maintainer has to do next.
    #[serde(skip)]
    steps: Vec<String>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Ci {
    Github,
}

pub struct Options<'a> {
    pub ci: Option<Ci>,
    pub kustochart_repository: Option<&'a str>,
}

pub fn run(flags: &Overrides, session: &mut Session, given: &Options) -> Result<Initialised> {
    let ci =
        given.ci.map(|Ci::Github| Download::choose(given.kustochart_repository)).transpose()?;
    let path = flags.config.clone().unwrap_or_else(|| config::FILE_NAME.into());
    if let Some(download) = ci.as_ref().filter(|_| path.exists()) {
        return add_workflow(&path, flags, download);
    } else if path.symlink_metadata().is_ok() {
        return Err(Error::input(format!("{} already exists", path.display()))
            .help("edit it, or remove it to start again"));
    }
    let root = path.parent().unwrap_or(Path::new(""));
    let (manifests, objects) = manifests(root, flags, session)?;
    let candidates = main_namespace::candidates(&objects, &Scopes::of(&objects));
    let namespace = flags.source_namespace.as_deref().or(candidates.first().copied());
    let own_name = guess::name(root, namespace);
    let name = flags.name.clone().unwrap_or_else(|| own_name.clone());
    let plan = Plan {
        flags,
        root,
        name: &name,
        manifests: &manifests,
        namespace,
        candidates: &candidates,
    };
    let chart = plan.to_toml(guess::name_prefix(&objects, &own_name).filter(|_| own_name != name));

    // What is written is known to build.
    let publish = if ci.is_some() { TO_GITHUB } else { TO_NOWHERE_YET };
    let parse = |tables: &str| {
        Project::parse(
            Source::new(path.display().to_string(), format!("{chart}{tables}{publish}")),
            root,
            &Overrides::default(),
        )
    };
    let mut candidates = options::find(root, &manifests);
    let (project, charts) = build_with_options(&mut candidates, parse, session)?;
    let values = recreate_jobs(&charts);
    let workflow = ci.map(|download| Workflow::plan(&project, &path, &download)).transpose()?;
    let text = chart
        + &hints(&session.warnings, &name)
        + &values
        + &options::to_toml(&candidates)
        + publish;
    std::fs::write(&path, text).map_err(|cause| Error::unwritable(&path, &cause))?;
    workflow.as_ref().map_or(Ok(()), Workflow::write)?;
    let steps = steps::all(&project, &path, workflow.as_ref(), &session.warnings);
    Ok(Initialised {
        path: path.display().to_string(),
        name,
        manifests,
        namespace: namespace.map(str::to_owned),
        options: candidates
            .iter()
            .filter(|found| found.obstacle.is_none())
            .map(|found| found.key.clone())
            .collect(),
        workflow: workflow.as_ref().map(|workflow| workflow.path.display().to_string()),
        importable: guess::hand_written_charts(root),
        was_kept: false,
        about_workflow: workflow.map(|workflow| workflow.about).unwrap_or_default(),
        steps,
    })
}

/// Builds the chart with all the options that it can have. The others get their obstacle.
fn build_with_options(
    candidates: &mut [Candidate],
    parse: impl Fn(&str) -> Result<Project>,
    session: &mut Session,
) -> Result<(Project, Vec<Chart>)> {
    let warned = session.warnings.len();
    loop {
        let built = parse(&options::to_toml(candidates)).and_then(|mut project| {
            // The file that is written has each Job made anew, so that warning does not apply to it.
            for settings in &mut project.charts {
                settings.allow.push(Lint::JobUpgrade);
            }
            session.generate_all(&project).map(|charts| (project, charts))
        });
        let Err(error) = built else { return built };
        let blamed = |candidate: &&mut Candidate| {
            candidate.obstacle.is_none() && candidate.is_blamed_by(&error)
        };
        let Some(candidate) = candidates.iter_mut().rfind(blamed) else { return Err(error) };
        candidate.obstacle = Some(kustomize::cause_in(&error.diagnostic.message));
        session.warnings.truncate(warned);
    }
}

/// The table that has each changed Job made anew.
fn recreate_jobs(charts: &[Chart]) -> String {
    let values =
        charts.iter().flat_map(|chart| &chart.blueprint).flat_map(|blueprint| &blueprint.values);
    let switches =
        values.filter(|(spec, _)| spec.is_standard() && spec.key.last() == chart::RECREATE);
    let lines: String = switches.map(|(spec, _)| format!("{} = true\n", spec.key)).collect();
    if lines.is_empty() {
        return lines;
    }

    format!(
        "\n# Kubernetes refuses to change a Job, so a changed one gets a new name and runs \
            again.\n[chart.values]\n{lines}"
    )
}

/// The lines that would settle the warnings, as comments.
fn hints(warnings: &[Warning], name: &str) -> String {
    let mut lints: Vec<Lint> = warnings.iter().map(|warning| warning.lint).collect();
    let mut seen = HashSet::new();
    lints.retain(|lint| seen.insert(lint.to_string()));
    let mut text = String::new();
    if lints.contains(&Lint::PlaceholderImage) {
        lints.retain(|lint| *lint != Lint::PlaceholderImage);
        text += &format!(
            "# The image to ship in place of the placeholder. CI can pass --image instead.\n# images = [\"registry.example.com/{}:v0.1.0\"]\n",
            name.to_lowercase()
        );
    }
    if !lints.is_empty() {
        let names = toml::Value::from(lints.iter().map(Lint::to_string).collect::<Vec<_>>());
        text += &format!(
            "# Warnings not to give again, once you have looked into them.\n# allow = {names}\n"
        );
    }
    text
}

fn add_workflow(path: &Path, flags: &Overrides, download: &Download) -> Result<Initialised> {
    let project = Project::load(flags)?;
    let workflow = Workflow::plan(&project, path, download)?;
    workflow.write()?;
    let first = &project.charts[0];
    Ok(Initialised {
        path: path.display().to_string(),
        name: first.name.clone(),
        manifests: first.inputs.iter().map(|input| input.pattern.clone()).collect(),
        namespace: first.namespace.as_ref().map(|namespace| namespace.value.clone()),
        options: first
            .rules
            .options
            .values
            .iter()
            .map(|value| value.key.value.to_string())
            .collect(),
        workflow: Some(workflow.path.display().to_string()),
        importable: Vec::new(),
        was_kept: true,
        steps: steps::all(&project, path, Some(&workflow), &[]),
        about_workflow: workflow.about,
    })
}

/// A path from the command line, as `release.toml` has to spell it.
fn relative_to(root: &Path, file: &str) -> Result<String> {
    if file == "-" {
        return Err(Error::input("release.toml has to name manifests that stay")
            .help("pass -f with a file or folder"));
    }
    paths::relative(root, Path::new(file))
}

/// The inputs that the flags name, or else the likeliest, and their objects.
pub(super) fn manifests(
    root: &Path,
    flags: &Overrides,
    session: &mut Session,
) -> Result<(Vec<String>, Vec<Object>)> {
    let mut manifests = match flags.files.is_empty() {
        true => vec![guess::manifests(root)?],
        false => flags.files.iter().map(|file| relative_to(root, file)).collect::<Result<_>>()?,
    };
    let inputs: Vec<_> = manifests.iter().map(|pattern| Input::given(pattern, root)).collect();
    let objects = session.loader.load(&inputs, &flags.kustomize_flags, &mut Vec::new())?;
    if flags.files.is_empty()
        && root.join(CRD_BASES).is_dir()
        && !objects.iter().any(|object| object.is(kube::CRD))
    {
        manifests.push(CRD_BASES.to_owned());
    }
    Ok((manifests, objects))
}

struct Plan<'a> {
    flags: &'a Overrides,
    root: &'a Path,
    name: &'a str,
    manifests: &'a [String],
    namespace: Option<&'a str>,
    candidates: &'a [&'a str],
}

impl Plan<'_> {
    fn to_toml(&self, name_prefix: Option<String>) -> String {
        let has_tags = || {
            version::from_git(&Repository::around(self.root), "v*", &[self.name.to_owned()]).is_ok()
        };
        let version = self
            .flags
            .version
            .as_deref()
            .unwrap_or_else(|| if has_tags() { "git" } else { "0.1.0" });
        let others: Vec<_> = self
            .candidates
            .iter()
            .filter(|candidate| Some(**candidate) != self.namespace)
            .collect();
        let about_namespace = match others.is_empty() {
            true => "References to this namespace follow the release.".to_owned(),
            false => format!(
                "References to this namespace follow the release. It could also be: {}.",
                listing(others)
            ),
        };
        let list = |items: &[String]| (!items.is_empty()).then(|| items.to_vec().into());
        let lines: [(&str, &str, Option<toml::Value>); 9] = [
            ("", "name", Some(self.name.into())),
            (
                "A SemVer version, \"git\" for the latest v* tag, or \"auto\" for the last release plus the step it needs.",
                "version",
                Some(version.into()),
            ),
            ("", "app-version", self.flags.app_version.clone().map(Into::into)),
            ("", "description", Some(format!("A Helm chart for {}", self.name).into())),
            (
                "Files, folders, globs and kustomizations, relative to this file.",
                "manifests",
                Some(self.manifests.to_vec().into()),
            ),
            ("Flags for `kustomize build`.", "kustomize-flags", list(&self.flags.kustomize_flags)),
            (&about_namespace, "namespace", self.namespace.map(Into::into)),
            ("Dropped from names to make value keys.", "name-prefix", name_prefix.map(Into::into)),
            ("Images to replace, each as [NAME=]REF.", "images", list(&self.flags.images)),
        ];
        let mut text = "# How kustochart makes this project's Helm chart. Run `kustochart build` after a change.\n\n[[chart]]\n".to_owned();
        for (comment, key, value) in lines {
            let Some(value) = value else { continue };
            if !comment.is_empty() {
                text += &format!("# {comment}\n");
            }
            text += &format!("{key} = {value}\n");
        }
        text + "# Objects to leave out, as KIND/NAME globs.\n# exclude = [\"ConfigMap/*-debug\"]\n"
    }
}

impl Outcome for Initialised {
    fn text(&self) -> String {
        let Self { path, name, .. } = self;
        let wrote =
            format!("Wrote {path}, for a chart named {name} from {}.\n", listing(&self.manifests));
        let mut next = match &self.workflow {
            None => String::new(),
            Some(workflow) => format!("Wrote {workflow}. {}\n", self.about_workflow),
        };
        if !self.steps.is_empty() {
            next += "Next:\n";
            next.extend(self.steps.iter().map(|step| format!("  - {step}\n")));
        }
        let options = if self.options.is_empty() {
            String::new()
        } else {
            format!("Its options start out off: {}.\n", listing(&self.options))
        };
        let import = self.importable.first().map(|first| {
            let files: String = self.manifests.iter().map(|input| format!(" -f {}", shell::quote(input))).collect();
            format!(
                "\nThe repository has a chart already: {}.\nIf that has users, keep its names and values: remove {path}, and run `kustochart import {}{files}`.\n",
                listing(&self.importable),
                shell::quote(first)
            )
        });
        if self.was_kept { next } else { wrote + &options + &next + &import.unwrap_or_default() }
    }
}
