//! `kustochart init`: looks at the repository and writes a `release.toml`.

mod draft;
mod guess;
mod image;
mod inputs;
mod options;
mod steps;
mod workflow;

use std::path::Path;

use serde::Serialize;

use self::draft::Draft;
use self::guess::Tags;
use self::options::Candidate;
use self::workflow::{Download, Workflow};
use super::{Outcome, Session};
use crate::chart::Notes;
use crate::config::{self, Input, Overrides, Project};
use crate::kube::{self, Manifests, Object, Scopes};
use crate::project::{main_namespace, workloads};
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::shell;
use crate::support::source::Source;
use crate::system::git::{Remote, Repository};
use crate::system::{kustomize, paths};

/// Some kubebuilder projects leave their CRDs out of `config/default`.
const CRD_BASES: &str = "config/crd/bases";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialised {
    path: String,
    name: String,
    manifests: Vec<String>,
    /// The kustomizations that could take their place.
    other_manifests: Vec<String>,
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
    let Found { manifests, other_manifests, objects } = find_manifests(root, flags, session)?;
    let mut namespaces = main_namespace::candidates(&objects, &Scopes::of(&objects));
    let namespace = flags.source_namespace.as_deref().or(namespaces.first().copied());
    namespaces.retain(|other| Some(*other) != namespace);
    let remote = Remote::find(&Repository::around(root), None).ok();
    let project_name = guess::name(root, remote.as_ref(), namespace);
    let name = flags.name.clone().unwrap_or_else(|| project_name.clone());
    let tags = Tags::find(root);
    let mut draft = Draft {
        flags,
        name: &name,
        home: remote.as_ref().and_then(guess::home),
        tags: tags.as_ref(),
        manifests: &manifests,
        other_manifests: &other_manifests,
        namespace,
        other_namespaces: namespaces,
        name_prefix: guess::name_prefix(&objects, [&name, &project_name], namespace),
        images: flags.images.clone(),
    };
    let publish = draft::publish(ci.is_some(), remote.as_ref().and_then(Remote::github_pages_url));
    let parse = |chart: &str| {
        let source = Source::new(path.display().to_string(), format!("{chart}{publish}"));
        Project::parse(source, root, &Overrides::default())
    };
    let main = main_image(&parse(&draft.chart())?, &objects, namespace);
    let guessed_image = (main.filter(|_| flags.images.is_empty()))
        .and_then(|main| image::of_releases(root, &main, &project_name, tags.as_ref()));
    draft.images.extend(guessed_image.clone());

    // What is written is known to build.
    let chart = draft.chart();
    let mut candidates = options::find(root, &manifests);
    let with_tables = |tables: &str| parse(&format!("{chart}{tables}"));
    let (project, notes) = build_with_options(&mut candidates, with_tables, session)?;
    let mut tables = options::to_toml(&candidates);
    // Where there is one workload, people look for its values at the top level.
    if let [only] = Vec::from_iter(&notes.workloads)[..] {
        let lifted = draft::lifted(only) + &tables;
        let mut quiet = Session::new(false, session.helm.clone(), |_| {}, |_| {});
        let built = with_tables(&lifted).and_then(|project| notes_of(&project, &mut quiet));
        if built.is_ok_and(|with| with.displaced == notes.displaced) {
            tables = lifted;
        }
    }
    let workflow = ci.map(|download| Workflow::plan(&project, &path, &download)).transpose()?;
    let text = chart + &draft.hints(&session.warnings) + &tables + &publish;
    std::fs::write(&path, text).map_err(|cause| Error::unwritable(&path, &cause))?;
    workflow.as_ref().map_or(Ok(()), Workflow::write)?;
    let mut steps = steps::all(&project, &path, workflow.as_ref(), &session.warnings);
    if let Some(image) = guessed_image {
        steps.insert(
            0,
            format!("check that each release pushes the image {image}, or correct `images`"),
        );
    }
    Ok(Initialised {
        path: path.display().to_string(),
        name,
        manifests,
        other_manifests,
        namespace: namespace.map(str::to_owned),
        options: candidates
            .iter()
            .filter(|found| found.obstacle.is_none())
            .map(|found| found.key.clone())
            .collect(),
        workflow: workflow.as_ref().map(|workflow| workflow.path.display().to_string()),
        importable: inputs::hand_written_charts(root),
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
) -> Result<(Project, Notes)> {
    let warned = session.warnings.len();
    loop {
        let built = parse(&options::to_toml(candidates))
            .and_then(|project| notes_of(&project, session).map(|notes| (project, notes)));
        let Err(error) = built else { return built };
        let blamed = |candidate: &&mut Candidate| {
            candidate.obstacle.is_none() && candidate.is_blamed_by(&error)
        };
        let Some(candidate) = candidates.iter_mut().rfind(blamed) else { return Err(error) };
        candidate.obstacle = Some(kustomize::cause_in(&error.diagnostic.message));
        session.warnings.truncate(warned);
    }
}

fn notes_of(project: &Project, session: &mut Session) -> Result<Notes> {
    let blueprint = session.generate_all(project)?.pop().and_then(|chart| chart.blueprint);
    Ok(blueprint.map(|blueprint| blueprint.notes).unwrap_or_default())
}

fn main_image(project: &Project, objects: &[Object], namespace: Option<&str>) -> Option<String> {
    let (namespace, scopes) = (namespace.map(str::to_owned), Scopes::of(objects));
    let manifests = Manifests::new(objects.to_vec(), namespace, scopes).ok()?;
    workloads::main_image_in(&project.charts[0], &manifests).ok()?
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
        other_manifests: Vec::new(),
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

pub(super) struct Found {
    pub manifests: Vec<String>,
    other_manifests: Vec<String>,
    objects: Vec<Object>,
}

/// The inputs that the flags name, or else the likeliest, and their objects.
pub(super) fn find_manifests(
    root: &Path,
    flags: &Overrides,
    session: &mut Session,
) -> Result<Found> {
    let mut other_manifests = Vec::new();
    let mut manifests = if flags.files.is_empty() {
        let choice = inputs::choose(root, &mut session.loader, &flags.kustomize_flags)?;
        other_manifests = choice.others;
        vec![choice.manifests]
    } else {
        flags.files.iter().map(|file| relative_to(root, file)).collect::<Result<_>>()?
    };
    let inputs: Vec<_> = manifests.iter().map(|pattern| Input::given(pattern, root)).collect();
    let objects = session.loader.load(&inputs, &flags.kustomize_flags, &mut Vec::new())?;
    if flags.files.is_empty()
        && root.join(CRD_BASES).is_dir()
        && !objects.iter().any(|object| object.is(kube::CRD))
    {
        manifests.push(CRD_BASES.to_owned());
    }
    Ok(Found { manifests, other_manifests, objects })
}

impl Outcome for Initialised {
    fn text(&self) -> String {
        let Self { path, name, .. } = self;
        let mut wrote =
            format!("Wrote {path}, for a chart named {name} from {}.\n", listing(&self.manifests));
        if !self.other_manifests.is_empty() {
            wrote += &format!("`manifests` could also name: {}.\n", listing(&self.other_manifests));
        }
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
                "\nThe repository has a chart already: {}.\nIf that has users, keep it and have it follow the manifests: remove {path}, and run `kustochart import {}{files}`.\n",
                listing(&self.importable),
                shell::quote(first)
            )
        });
        if self.was_kept { next } else { wrote + &options + &next + &import.unwrap_or_default() }
    }
}
