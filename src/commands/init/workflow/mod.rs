//! The GitHub Actions workflow of `init --ci github`, fitted to the project's `release.toml`.

mod access;
mod download;
mod trigger;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::access::Access;
pub use self::download::Download;
use self::trigger::Trigger;
use super::steps::Folders;
use crate::config::{self, Project, VersionSource};
use crate::support::diagnostic::{Error, Result};
use crate::support::shell;
use crate::support::text_template::{self, Filter};
use crate::system::git::Repository;
use crate::yaml::Writer;

const TEMPLATE: &str = include_str!("../../../../templates/github-workflow.yml");
const PLACE: &str = ".github/workflows/chart.yml";
/// The Helm that scripts/install-tools tests with.
const HELM_VERSION: &str = "v4.2.0";
const FILTERS: [Filter; 2] = [("shell", shell_word), ("yaml", step_value)];

pub struct Workflow {
    pub path: PathBuf,
    text: String,
    /// When it runs.
    pub about: String,
    /// What the maintainer has to do for it.
    pub steps: Vec<String>,
}

/// What the template reads.
#[derive(Serialize)]
struct Facts<'a> {
    version: &'static str,
    helm_version: &'static str,
    action: Option<&'a str>,
    download_url: Option<&'a str>,
    trigger: String,
    /// Those that each kustochart command needs, after a space.
    flags: String,
    charts: &'a [String],
    /// Whether a pull request has to bring the charts' folders up to date.
    is_checked: bool,
    has_fixed_version: bool,
    has_auto_version: bool,
    /// Whether the push that starts a release may also start the build of its images.
    waits_for_images: bool,
    /// Whether the chart is committed back from a checkout that is on no branch.
    needs_branch: bool,
    uses_directory: bool,
    #[serde(flatten)]
    access: Access,
}

impl Workflow {
    pub fn plan(project: &Project, config: &Path, download: &Download) -> Result<Self> {
        let repository = Repository::around(&project.root);
        let top = repository.top().unwrap_or_else(|_| project.root.clone());
        let path: PathBuf =
            top.join(PLACE).components().filter(|part| part.as_os_str() != ".").collect();
        if path.symlink_metadata().is_ok() {
            return Err(Error::input(format!("{} already exists", path.display()))
                .help("edit it, or remove it to start again"));
        }
        let trigger = Trigger::of(project, &repository);
        let publish = &project.publish;
        let has_version = |test: fn(&VersionSource) -> bool| {
            project.charts.iter().any(|chart| test(&chart.version))
        };
        let facts = Facts {
            version: env!("CARGO_PKG_VERSION"),
            helm_version: HELM_VERSION,
            action: download.action(),
            download_url: download.url(),
            trigger: trigger.to_yaml(),
            flags: config_flag(&repository, config),
            charts: &project.all_names,
            is_checked: matches!(Folders::of(project), Folders::Committed | Folders::ToCommit)
                || project.charts.iter().all(|chart| !chart.follows.is_empty()),
            has_fixed_version: has_version(|version| matches!(version, VersionSource::Fixed(_))),
            has_auto_version: has_version(|version| matches!(version, VersionSource::Auto)),
            waits_for_images: publish.check_images && matches!(trigger, Trigger::Tags(_)),
            needs_branch: publish.commit
                && publish.branch.is_none()
                && matches!(trigger, Trigger::Tags(_)),
            uses_directory: publish.directory.is_some(),
            access: Access::of(publish),
        };
        let context = tera::Context::from_serialize(&facts)
            .map_err(|cause| Error::input(format!("cannot render {PLACE}\n{cause}")))?;
        let text = text_template::render(PLACE, TEMPLATE, &context, &FILTERS)?;
        let steps = facts.steps_to_take(project, config, download);
        let about = format!("It checks pull requests, and releases {trigger}.");
        Ok(Self { path, text, about, steps })
    }

    pub fn write(&self) -> Result<()> {
        let write = || {
            self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            std::fs::File::create_new(&self.path)?.write_all(self.text.as_bytes())
        };
        write().map_err(|cause| {
            Error::unwritable(&self.path, &cause).help("check the folder's permissions")
        })
    }
}

impl Facts<'_> {
    fn steps_to_take(&self, project: &Project, config: &Path, download: &Download) -> Vec<String> {
        let mut steps = Vec::new();
        if let Download::FromVariable = download {
            steps.push(
                "set the repository variable KUSTOCHART_REPOSITORY to where kustochart is released, \
                 as OWNER/NAME or a URL; this build does not know, and the workflow fails without it"
                    .to_owned(),
            );
        }
        let secrets = self.access.required_secrets();
        if !secrets.is_empty() {
            steps.push(format!("set these secrets in the repository: {}", secrets.join(", ")));
        }
        if !project.publish.has_destinations() {
            steps.push(format!("add [publish.github] and [publish.pages] to {}", config.display()));
        }
        if self.has_fixed_version {
            steps.push(
                "raise `version` in each change to the chart before you merge it, or write \
                 `version = \"auto\"`: a published version never changes"
                    .into(),
            );
        }
        if self.uses_directory {
            steps.push(
                "add steps to the workflow that keep the folder of [publish.directory]".into(),
            );
        }
        if let Some(pages) = &project.publish.pages {
            let branch = pages.branch.as_deref().unwrap_or("gh-pages");
            steps.push(format!("after the first release, turn on GitHub Pages for {branch}"));
        }
        steps
    }
}

/// The workflow runs at the top of the repository.
fn config_flag(repository: &Repository, config: &Path) -> String {
    let from_top = repository.prefix().unwrap_or_default()
        + &config.file_name().unwrap_or_default().to_string_lossy();
    if from_top == config::FILE_NAME {
        return String::new();
    }
    format!(" --config {}", shell_word(&from_top))
}

/// One word of a script. GitHub would evaluate `${{` even between the shell's quotes.
fn shell_word(text: &str) -> String {
    shell::quote(text).replace("${{", "$''{{").replace('\n', r"'$'\n''")
}

/// Text as the value of a step's key.
fn step_value(text: &str) -> String {
    const COLUMN_OF_KEYS: usize = 8;
    let mut writer = Writer::default();
    writer.string(text, COLUMN_OF_KEYS, true);
    writer.out.trim().to_owned()
}
