//! Builds the chart of a git revision in a scratch folder, and says why if that fails.

use std::path::{Path, PathBuf};

use semver::Version;

use crate::chart::Chart;
use crate::commands::Session;
use crate::config::{FILE_NAME, Overrides, Project, Settings, VersionSource};
use crate::project::version;
use crate::support::diagnostic::{Error, Failure, Result};
use crate::system::git::{Export, Extent, Repository, Submodule};
use crate::system::{kustomize, paths};

/// The revision's own `release.toml` counts. If it has none, or `-f` overrides that, today's settings do.
pub fn chart(
    project: &Project,
    settings: &Settings,
    revision: &str,
    version: Option<Version>,
    session: &mut Session,
) -> Result<Chart> {
    let repository = Repository::around(&project.root);
    repository.require_usable()?;
    let commit = repository.commit(revision).map_err(|_| {
        Error::input(format!("`{revision}` is no file, folder or git revision"))
            .help("check the spelling; a shallow clone may need `git fetch --unshallow --tags`")
    })?;
    let exported = Revision::export(&repository, revision, &commit)?;
    let root = &exported.root;
    let config =
        root.join(project.file.as_deref().and_then(Path::file_name).unwrap_or(FILE_NAME.as_ref()));
    let moved = Overrides {
        config: Some(config.clone()),
        chart: Some(settings.name.clone()),
        kustomize_flags: settings.kustomize_flags.clone(),
        ..Overrides::default()
    };
    let own_settings = Project::load(&moved)
        .ok()
        .filter(|_| {
            project.file.is_some() && settings.all_inputs().all(|input| input.place.is_some())
        })
        .and_then(|mut then| then.charts.pop());
    let has_own_settings = own_settings.is_some();
    let mut then = own_settings.unwrap_or_else(|| settings.moved_to(root));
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
    then.for_each_chart(&|settings| settings.revision = Some(commit.clone()));
    let chart = session.generate_quietly(project, &then, version);
    chart.map_err(|error| exported.explain(error, &then.name, has_own_settings))
}

struct Revision<'a> {
    name: &'a str,
    export: Export,
    /// The project's folder in the export.
    root: PathBuf,
}

impl<'a> Revision<'a> {
    fn export(repository: &Repository, name: &'a str, commit: &str) -> Result<Self> {
        let export = Export::of(repository, commit, &Extent::Whole)?;
        Ok(Self { name, root: export.top().join(repository.prefix()?), export })
    }

    /// Refuses to read a folder or a glob around an empty submodule, whose objects would seem to be new.
    fn require_submodules(&self, settings: &Settings) -> Result<()> {
        let inputs = settings.all_inputs().map(|input| input.base.join(&input.pattern));
        let overlay = settings.overlay.iter().map(|overlay| overlay.value.clone());
        let local_charts = settings.dependencies.iter().filter_map(|dependency| {
            Some(settings.root.join(dependency.value.repository.strip_prefix("file://")?))
        });
        // kustomize reads only what is listed, and fails if that is not there.
        let inputs = inputs.filter(|path| !kustomize::is_kustomization(path));
        for path in inputs.chain(overlay).chain(local_charts) {
            let is_read =
                |absent: &&Submodule| reaches(&path, &self.export.top().join(&absent.path));
            if let Some(absent) = self.export.absent.iter().find(is_read) {
                return Err(Error::input(self.lacks(absent)).help(how_to_fetch(absent)));
            }
        }
        settings.siblings.iter().try_for_each(|sibling| self.require_submodules(&sibling.settings))
    }

    fn lacks(&self, Submodule { path, commit }: &Submodule) -> String {
        format!(
            "the revision {} has the submodule {path} at {commit}, which this clone lacks",
            self.name
        )
    }

    /// Rewords a failure to build the revision. Its own fix would have the user edit the past.
    fn explain(&self, mut error: Error, chart: &str, has_own_settings: bool) -> Error {
        let name = self.name;
        let cause = error.diagnostic.message.replace("/./", "/");
        let cause = cause.replace(&format!("{}/", self.export.top().display()), "");
        let absent = self.export.absent.iter().find(|absent| cause.contains(&absent.path));
        let other_side = format!(
            "compare with the chart that was released then, as in `kustochart diff {chart}-VERSION.tgz`; \
             for `version = \"auto\"`, pass --version until a later release is published or tagged"
        );
        let (context, help) = match (absent, has_own_settings) {
            (Some(absent), _) => (self.lacks(absent), how_to_fetch(absent)),
            (None, true) => (format!("the revision {name} does not build"), other_side),
            (None, false) if self.root.join(FILE_NAME).exists() => (
                format!("today's settings for {chart} do not build the revision {name}"),
                other_side,
            ),
            (None, false) => (
                format!(
                    "the revision {name} is from before the move to kustochart, and today's settings do not build it"
                ),
                other_side,
            ),
        };
        error.diagnostic.message = format!("{context}: {cause}");
        // A program that is missing has to be installed whichever revision it is.
        match error.failure == Failure::Outside && error.diagnostic.help.is_some() {
            true => error,
            false => error.help(help),
        }
    }
}

fn how_to_fetch(Submodule { path, commit }: &Submodule) -> String {
    format!(
        "at the top of the repository, run `git submodule update --init --recursive` and \
         `git -C {path} fetch origin {commit}`; in GitHub Actions, set `submodules: recursive` and `fetch-depth: 0`"
    )
}

/// Whether a path or glob can name a folder, something in it, or something around it.
fn reaches(pattern: &Path, folder: &Path) -> bool {
    let (pattern, folder) = (paths::real(pattern), paths::real(folder));
    let pairs = pattern.iter().zip(&folder).take_while(|(part, _)| *part != "**");
    pairs.map(|(part, name)| (part.to_string_lossy(), name.to_string_lossy())).all(
        |(part, name)| {
            part == name || glob::Pattern::new(&part).is_ok_and(|part| part.matches(&name))
        },
    )
}
