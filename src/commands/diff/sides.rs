//! Reads the two sides of a comparison: charts, archives, manifests, git revisions, the current build.

use std::path::Path;

use semver::Version;
use serde_json::Value;

use super::render::Renderer;
use super::revision::Revision;
use crate::chart::{Blueprint, Chart};
use crate::check::compat::release_names::{self, Names};
use crate::check::compat::{self, Release};
use crate::check::verify;
use crate::commands::Session;
use crate::config::{self, Input, Overrides, Project, Settings, VersionSource};
use crate::helm::{self, ChartYaml, archive};
use crate::kube::Object;
use crate::project::version;
use crate::publish;
use crate::support::diagnostic::{Error, Lint, Result, Warning};
use crate::support::files::Files;
use crate::system::chart_folder;
use crate::system::git::Repository;

/// The namespace to render into where nothing names one.
const ANY_NAMESPACE: &str = "release-namespace";

pub struct Sides<'a> {
    pub project: Option<(&'a Project, &'a Settings)>,
    pub source_namespace: Option<&'a str>,
    pub kustomize_flags: &'a [String],
    pub helm_arguments: &'a [String],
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
        }
    }

    pub fn read(
        &self,
        old: Option<&str>,
        new: Option<&str>,
        session: &mut Session,
    ) -> Result<[Release; 2]> {
        let old = match old {
            Some(old) => self.named(old, session)?,
            None => self.last_release(session)?,
        };
        let new = match new {
            Some(new) => self.named(new, session)?,
            None => session
                .generate_all(self.project()?.0)?
                .pop()
                .map(Side::from)
                .unwrap_or(Side::Manifests(Vec::new())),
        };
        self.releases([old, new], session)
    }

    /// The last that is published, or else the last that is tagged.
    fn last_release(&self, session: &mut Session) -> Result<Side> {
        let (project, settings) = self.project()?;
        let destinations = session.destinations(project)?;
        if let Some(last) = publish::last_stable(&destinations.versions(&settings.name)?) {
            return Ok(Side::Chart(destinations.files(&settings.name, last)?, None));
        }
        let (version, tag) = version::last_release(project, settings)?.ok_or_else(|| {
            Error::input("there is no release to compare with: none is published, and no tag holds a version")
                .help("name OLD: a chart, an archive, manifests or a git revision")
        })?;
        self.at_revision(&tag, Some(version), session)
    }

    /// A published chart and its successor. What is published cannot be mended, so a chart that
    /// does not render must not stop every later release: then only the values are compared.
    pub fn published(&self, old: Files, new: Chart, session: &mut Session) -> Result<[Release; 2]> {
        session.helm.version()?;
        let values_only =
            [Release::default().with_chart(&old)?, Release::default().with_chart(&new.files)?];
        let is_library = ChartYaml::of(&new.files)?.r#type == "library";
        let name = new.identity.name.clone();
        self.releases([Side::Chart(old, None), new.into()], session).or_else(|error| {
            let message = format!(
                "only the values of {name} are compared with its last release: {}",
                error.diagnostic.message
            );
            let warning = Warning::new(Lint::NotCompared, message)
                .help("run `kustochart diff -- --set …` with the values that it needs");
            let is_wanted = !is_library && !self.project()?.1.allow.contains(&Lint::NotCompared);
            session.warnings.extend(is_wanted.then_some(warning));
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

    /// Renders a chart that is no side of the comparison, with each of its own options.
    pub fn render_alone(&self, files: &Files, session: &Session) -> Result<Release> {
        let renderer = Renderer {
            helm: &session.helm,
            name: &self.release_name(),
            names: None,
            namespace: ANY_NAMESPACE,
            known: &[],
            with_options: &compat::options::settings(files, files)?,
            arguments: self.helm_arguments,
        };
        // The arguments are meant for other releases, and may set keys that this one lacks.
        renderer.render(files).or_else(|_| Renderer { arguments: &[], ..renderer }.render(files))
    }

    fn release_name(&self) -> String {
        self.project.map_or("release".into(), |(_, settings)| helm::release_name(&settings.name))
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
        } else if path.exists() || name == "-" {
            session
                .loader
                .load(&[Input::given(name, Path::new(""))], self.kustomize_flags, &mut Vec::new())
                .map(Side::Manifests)
        } else {
            self.at_revision(name, None, session)
        }
    }

    /// Builds the chart from the sources of a revision: by its own `release.toml`, unless it has
    /// none or `-f` overrides that, and then by today's settings.
    pub fn at_revision(
        &self,
        revision: &str,
        version: Option<Version>,
        session: &mut Session,
    ) -> Result<Side> {
        let (project, settings) = self.project()?;
        let repository = Repository::around(&project.root);
        let commit = repository.commit(revision).map_err(|_| {
            Error::input(format!("`{revision}` is no file, folder or git revision"))
                .help("check the spelling; a shallow clone may need `git fetch --unshallow --tags`")
        })?;
        let exported = Revision::export(&repository, revision, &commit)?;
        let root = &exported.root;
        let config = root.join(
            project.file.as_deref().and_then(Path::file_name).unwrap_or(config::FILE_NAME.as_ref()),
        );
        let own = Overrides {
            config: Some(config.clone()),
            chart: Some(settings.name.clone()),
            kustomize_flags: self.kustomize_flags.to_vec(),
            ..Overrides::default()
        };
        let own_settings = Project::load(&own)
            .ok()
            .filter(|_| {
                project.file.is_some() && settings.all_inputs().all(|input| input.place.is_some())
            })
            .and_then(|mut then| then.charts.pop());
        let has_own_settings = own_settings.is_some();
        let then = own_settings.unwrap_or_else(|| settings.moved_to(root));
        // Such an input would be today's on both sides, and hide every change.
        if let Some(outside) = then
            .all_inputs()
            .find(|input| input.pattern == "-" || Path::new(&input.pattern).is_absolute())
        {
            return Err(Error::input(format!(
                "`{}` cannot be read from the revision {revision}",
                outside.pattern
            ))
            .at(outside.place.clone())
            .help("name the manifests by a relative path, or compare with a chart or a file"));
        }
        let version = match (version, &then.version) {
            (Some(version), _) => version,
            (None, VersionSource::Fixed(version)) if config.exists() => version.clone(),
            _ => version::at_commit(&repository, &commit, project, &then)?
                .unwrap_or(Version::new(0, 0, 0)),
        };
        exported.require_submodules(&then)?;
        let chart = session.generate_quietly(project, &then, version);
        chart.map(Side::from).map_err(|error| exported.explain(error, &then.name, has_own_settings))
    }

    fn releases(&self, sides: [Side; 2], session: &Session) -> Result<[Release; 2]> {
        let blueprints = || {
            sides.iter().rev().filter_map(|side| {
                if let Side::Chart(_, blueprint) = side { blueprint.as_deref() } else { None }
            })
        };
        let written_for = |side: &Side| match side {
            Side::Manifests(objects) => crate::project::main_namespace::candidates(
                objects,
                &crate::kube::Scopes::of(objects),
            )
            .first()
            .map(|name| name.to_string()),
            Side::Chart(_, blueprint) => blueprint.as_ref()?.manifests.namespace.clone(),
        };
        let given =
            helm::namespace_in(self.helm_arguments).or(self.source_namespace).map(str::to_owned);
        let namespace = given
            .or_else(|| sides.iter().rev().find_map(written_for))
            .unwrap_or_else(|| ANY_NAMESPACE.into());
        // Where a value must be given, both sides get the same, so that it is no difference.
        let known: Vec<Value> = blueprints()
            .flat_map(|blueprint| {
                [verify::required_values(Some(blueprint)), verify::default_values(blueprint)]
            })
            .collect();
        let name = self.release_name();
        let (with_options, names) = match &sides {
            [Side::Chart(old, _), Side::Chart(new, _)] => {
                (compat::options::settings(old, new)?, Names::choose(&name, [old, new])?)
            }
            _ => (Vec::new(), None),
        };
        // By the promise, such a chart renders its manifests, so Helm is not needed.
        let is_promised = |blueprint: &Blueprint| {
            blueprint.renders_its_manifests()
                && self.helm_arguments.is_empty()
                && with_options.is_empty()
        };
        // The second name is no reason to ask for Helm where nothing else does.
        let needs_helm = blueprints().filter(|blueprint| is_promised(blueprint)).count() < 2;
        let names = names.filter(|_| needs_helm);
        let renderer = Renderer {
            helm: &session.helm,
            name: &name,
            names: names.as_ref(),
            namespace: &namespace,
            known: &known,
            with_options: &with_options,
            arguments: self.helm_arguments,
        };
        let meanings = match &sides {
            [Side::Chart(old, _), Side::Chart(new, _)] if needs_helm => {
                renderer.meanings([old, new])?
            }
            [Side::Chart(_, Some(old)), Side::Chart(_, Some(new))] => {
                compat::targets::between_blueprints([old, new])
            }
            _ => Vec::new(),
        };
        let [old, new] = sides.map(|side| match side {
            Side::Manifests(objects) => Release::of_objects(objects, Some(namespace.clone())),
            Side::Chart(files, Some(blueprint))
                if is_promised(&blueprint)
                    && (names.is_none() || !release_names::is_read_by(&files)) =>
            {
                renderer.as_written(&files, &blueprint.manifests)
            }
            Side::Chart(files, _) => renderer.render(&files),
        });
        let (mut old, mut new) = (old?, new?);
        compat::versioned::pair(&mut old, &mut new);
        new.meanings = meanings;
        Ok([old, new])
    }
}
