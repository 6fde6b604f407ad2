//! Reads the two sides of a comparison: charts, archives, manifests, git revisions, the current build.

use std::path::Path;

use semver::Version;

use super::{history, revision};
use crate::chart::{Blueprint, Chart};
use crate::check::compat::{self, Finding, Release, Step};
use crate::commands::Session;
use crate::config::{Input, Project, Settings};
use crate::helm::archive;
use crate::kube::Object;
use crate::project::version;
use crate::publish;
use crate::support::diagnostic::{Error, Lint, Result, Warning};
use crate::support::files::Files;
use crate::system::chart_folder;
use crate::system::git::Repository;
use crate::yaml;

const NAME_OLD: &str = "name OLD: a .tgz, a chart, manifests or a git revision; \
    if you release with `--to ./FOLDER`, add [publish.directory] with that `path`";

/// The chart that `name` stands for, or else that of the last release, if there is one. Manifests get today's settings.
pub fn chart_before(
    project: &Project,
    settings: &Settings,
    name: Option<&str>,
    session: &mut Session,
) -> Result<Option<Files>> {
    let sides = Sides::of(project, settings, &[]);
    let side = match name {
        Some(name) => Some(sides.named(name, session)?),
        None => {
            session.do_without_unreadable_destinations(project)?;
            match sides.last_release(session) {
                Err(_)
                    if !Repository::around(&project.root).exists()
                        && session.destinations(project)?.versions(&settings.name)?.is_empty() =>
                {
                    None
                }
                found => found?,
            }
        }
    };
    Ok(match side {
        Some(Side::Chart(files, _)) => Some(files),
        Some(Side::Manifests(_)) if settings.hand_written().is_some() => {
            return Err(Error::input("no hand-written chart can be made from manifests")
                .help("name a chart or a git revision"));
        }
        Some(Side::Manifests(_)) => {
            let inputs = vec![Input::given(name.unwrap_or_default(), Path::new(""))];
            let then = Settings {
                inputs,
                images: Vec::new(),
                image_flags: Vec::new(),
                ..settings.clone()
            };
            Some(session.generate_quietly(project, &then, Version::new(0, 0, 0))?.files)
        }
        None => None,
    })
}

pub struct Sides<'a> {
    pub project: Option<(&'a Project, &'a Settings)>,
    pub source_namespace: Option<&'a str>,
    pub kustomize_flags: &'a [String],
    pub helm_arguments: &'a [String],
    /// Whether the project's earlier releases came before the old side. Two files may be anybody's.
    pub has_history: bool,
}

pub enum Side {
    Manifests(Vec<Object>),
    /// A chart has its blueprint if it has just been generated.
    Chart(Files, Option<Box<Blueprint>>),
}

impl From<Chart> for Side {
    fn from(chart: Chart) -> Self {
        Self::Chart(chart.files, chart.blueprint.map(Box::new))
    }
}

impl<'a> Sides<'a> {
    /// The sides of a comparison between releases of one chart.
    pub fn of(project: &'a Project, settings: &'a Settings, helm_arguments: &'a [String]) -> Self {
        Self {
            project: Some((project, settings)),
            source_namespace: None,
            kustomize_flags: &settings.kustomize_flags,
            helm_arguments,
            has_history: true,
        }
    }

    /// The findings between two releases that this has read, and the step that they need. `version` is the
    /// new release's, if that is settled.
    pub fn compare(
        &self,
        releases: &mut [Release; 2],
        version: Option<&Version>,
        session: &mut Session,
    ) -> Result<(Vec<Finding>, Step)> {
        if self.has_history {
            history::recall(self, releases, session)?;
        }
        let [old, new] = releases;
        let mut findings = compat::compare(old, new);
        let rules =
            self.project.map(|(_, settings)| settings.versioning.clone()).unwrap_or_default();
        let version = version.filter(|version| !version::is_between_tags(version));
        let step = Step::of(&mut findings, &rules, old.version.as_ref(), version);
        Ok((findings, step))
    }

    pub fn read(
        &self,
        old: Option<&str>,
        new: Option<&str>,
        session: &mut Session,
    ) -> Result<[Side; 2]> {
        let old = match old {
            Some(old) => self.named(old, session)?,
            None => self.last_release(session)?.ok_or_else(|| {
                Error::input("there is no release to compare with: no destination in release.toml has one, and no tag holds a version")
                    .help(NAME_OLD)
            })?,
        };
        let new = match new {
            Some(new) => self.named(new, session)?,
            None => {
                let chart = session.generate_only(self.project()?.0)?;
                session.require_showable(&chart)?;
                chart.into()
            }
        };
        Ok([old, new])
    }

    /// The last release that is published, or else the last that is tagged.
    fn last_release(&self, session: &mut Session) -> Result<Option<Side>> {
        let (project, settings) = self.project()?;
        let destinations = session.destinations(project)?;
        if let Some(last) = publish::last_stable(&destinations.versions(&settings.name)?) {
            return Ok(Some(Side::Chart(destinations.files(&settings.name, last)?, None)));
        }
        let tagged = version::last_release(project, settings).map_err(|mut error| {
            error.diagnostic.help.get_or_insert_with(|| NAME_OLD.into());
            error
        })?;
        tagged.map(|(version, tag)| self.at_revision(&tag, Some(version), session)).transpose()
    }

    /// A published chart and its successor. What is published cannot be fixed, so a chart that
    /// does not render must not stop every later release: then only the values are compared.
    pub fn published(&self, old: Files, new: Chart, session: &mut Session) -> Result<[Release; 2]> {
        session.helm.version()?;
        let values_only =
            [Release::default().with_chart(&old)?, Release::default().with_chart(&new.files)?];
        let name = new.identity.name.clone();
        self.releases([Side::Chart(old, None), new.into()], session).or_else(|error| {
            let message = format!(
                "only the values of {name} are compared with its last release: {}",
                error.diagnostic.message
            );
            let warning = Warning::new(Lint::NotCompared, message)
                .help("run `kustochart diff -- --set …` with the values that it needs");
            if !self.project()?.1.allow.contains(&Lint::NotCompared) {
                session.warnings.push(warning);
            }
            Ok(values_only)
        })
    }

    /// A tag and the current build, both under the tag's version.
    pub fn since(
        &self,
        tag: &str,
        version: &Version,
        session: &mut Session,
    ) -> Result<[Release; 2]> {
        let (project, settings) = self.project()?;
        let old = self.at_revision(tag, Some(version.clone()), session)?;
        let new = session.generate_quietly(project, settings, version.clone())?.into();
        self.releases([old, new], session)
    }

    fn project(&self) -> Result<(&Project, &Settings)> {
        self.project.ok_or_else(|| {
            Error::input("this needs one chart's settings")
                .help("pass --config and --chart, or -f, --name and --version")
        })
    }

    fn named(&self, name: &str, session: &mut Session) -> Result<Side> {
        let path = Path::new(name);
        if path.join("Chart.yaml").is_file() {
            Ok(Side::Chart(chart_folder::read(path, path)?, None))
        } else if name.ends_with(".tgz") || name.ends_with(".tar.gz") {
            Ok(Side::Chart(archive::read(path)?, None))
        } else if is_chart_repository(path) {
            let chart = self.project.map_or("NAME", |(_, settings)| &settings.name);
            let archive = path.join(format!("{chart}-VERSION.tgz"));
            Err(Error::input(format!("`{name}` is a chart repository, not one release")).help(format!(
                "name an archive, as in {}; or add [publish.directory] with this `path` to release.toml, and leave out OLD",
                archive.display()
            )))
        } else if path.exists() || name == "-" {
            session
                .loader
                .load(&[Input::given(name, Path::new(""))], self.kustomize_flags, &mut Vec::new())
                .map(Side::Manifests)
        } else {
            self.at_revision(name, None, session)
        }
    }

    pub fn at_revision(
        &self,
        revision: &str,
        version: Option<Version>,
        session: &mut Session,
    ) -> Result<Side> {
        let (project, settings) = self.project()?;
        revision::chart(project, settings, revision, version, session).map(Side::from)
    }
}

fn is_chart_repository(folder: &Path) -> bool {
    let index = yaml::read_one(&folder.join("index.yaml"));
    index.is_ok_and(|(_, root)| root["entries"].is_map() && root["kind"].is_null())
}
