//! What the commands need of a chart that follows manifests: its files, its drift, and its images.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::Session;
use super::generate::{Generator, written_version};
use crate::chart::{self, Chart};
use crate::config::{Project, Settings};
use crate::follow::{self, Accepted, Comparison, Followed, Renderer, Reported};
use crate::helm::{ChartYaml, files};
use crate::kube::Image;
use crate::project::hand_written::{self, HandWritten};
use crate::project::workloads;
use crate::support::diagnostic::{Error, Failure, Result, counted};
use crate::support::files::Files;
use crate::support::source::Source;
use crate::system::helm::Helm;
use crate::system::paths;
use crate::yaml;

/// A chart as it is on disk, with its dependencies, and the manifests that it follows.
pub struct Follower<'a> {
    pub settings: &'a Settings,
    /// The name in its own Chart.yaml, by which its drift is accepted.
    pub name: String,
    pub folder: &'a Path,
    pub files: Files,
    followed: Followed,
}

#[derive(Serialize)]
pub struct Drifted {
    pub name: String,
    pub drift: Vec<Reported>,
}

impl Follower<'_> {
    pub fn compare<'h>(&self, helm: &'h Helm) -> Result<(Comparison<'_>, Renderer<'h>)> {
        helm.version()?;
        let (mut renderer, render) = Renderer::new(
            helm,
            &self.files,
            self.followed.namespace(),
            &fallback_values(self.settings),
        )
        .map_err(|error| does_not_render(error, self.folder))?;
        Ok((Comparison::new(&self.followed, &mut renderer, self.files.clone(), render)?, renderer))
    }

    pub fn shown_folder(&self) -> String {
        paths::with_slashes(self.folder)
    }
}

fn does_not_render(mut error: Error, folder: &Path) -> Error {
    error.diagnostic.message.insert_str(0, &format!("{} does not render: ", folder.display()));
    let help = "if it needs values, put them under [chart.follow-values] in release.toml; `import` takes them after `--`";
    Error { failure: Failure::BadInput, ..error.help(help) }
}

/// What to render a chart with if its defaults will not do.
fn fallback_values(settings: &Settings) -> Vec<Value> {
    let for_tests =
        settings.hand_written().and_then(|folder| hand_written::test_values(&folder.value));
    let for_tests = for_tests
        .and_then(|path| yaml::read_one(&path).ok())
        .map(|(_, values)| Value::from(&values));
    [settings.follow_values.clone()].into_iter().chain(for_tests).collect()
}

pub fn accepted_path(project: &Project) -> PathBuf {
    project.root.join(follow::FILE_NAME)
}

pub fn read_accepted(project: &Project) -> Result<Accepted> {
    let path = accepted_path(project);
    if path.exists() { Accepted::parse(&Source::read(&path)?) } else { Ok(Accepted::default()) }
}

impl Session {
    /// The chosen charts that follow manifests.
    pub(super) fn followers<'a>(&mut self, project: &'a Project) -> Result<Vec<Follower<'a>>> {
        let mut followers = Vec::new();
        for settings in project.charts.iter().filter(|settings| !settings.follows.is_empty()) {
            let Some(folder) = settings.hand_written() else { continue };
            let bare = Settings { images: Vec::new(), image_flags: Vec::new(), ..settings.clone() };
            let mut files = self.generate_quietly(project, &bare, written_version(settings))?.files;
            // A build has another Chart.yaml, and git's line endings. An edit has to fit the bytes on disk.
            for (path, content) in &mut files {
                if let Ok(on_disk) = std::fs::read(folder.value.join(path)) {
                    *content = on_disk;
                }
            }
            let (manifests, withheld) = hand_written::followed(settings, &mut self.loader)?;
            let (name, followed) =
                (ChartYaml::of(&files)?.name, Followed::new(manifests, withheld));
            followers.push(Follower { settings, name, folder: &folder.value, files, followed });
        }
        Ok(followers)
    }

    /// The drift of each such chart that is not accepted.
    pub(super) fn drift(&mut self, project: &Project) -> Result<Vec<Drifted>> {
        let mut all = Vec::new();
        for follower in self.followers(project)? {
            let (comparison, _) = follower.compare(&self.helm)?;
            let open = read_accepted(project)?.lacking(&follower.name, &comparison.drift);
            all.push(Drifted {
                name: follower.name.clone(),
                drift: comparison.report(open, &follower.shown_folder()),
            });
        }
        Ok(all)
    }

    pub(super) fn require_no_drift(&mut self, project: &Project) -> Result<()> {
        let all = self.drift(project)?;
        objection(&all).map_or(Ok(()), |mut error| {
            error.diagnostic.message.extend(
                all.iter().map(|one| format!("\n{}", follow::describe(&one.drift).trim_end())),
            );
            Err(error)
        })
    }
}

pub fn objection(all: &[Drifted]) -> Option<Error> {
    let drifted: Vec<_> = all.iter().filter(|one| !one.drift.is_empty()).collect();
    let counts = drifted.iter().map(|one| {
        format!("{} differs from its manifests in {}", one.name, counted(one.drift.len(), "place"))
    });
    (!drifted.is_empty()).then(|| {
        Error::new(Failure::CheckSaidNo, Vec::from_iter(counts).join(", and "))
            .help("`kustochart sync` changes the chart to match, and `kustochart sync --accept` keeps it as it is")
    })
}

impl Generator<'_> {
    /// A hand-written chart with the images of the settings, if it follows manifests. Its source stays as it is.
    pub(super) fn with_images(
        &mut self,
        settings: &Settings,
        mut read: HandWritten,
        version: semver::Version,
    ) -> Result<Chart> {
        let has_images = settings.images_in_force().next().is_some();
        let Some(folder) =
            settings.hand_written().filter(|_| !settings.follows.is_empty() && has_images)
        else {
            return chart::hand_written::chart(settings, read, version);
        };
        let mut whole = read.files.clone();
        whole.extend(read.bundle.files.clone());
        let (renderer, render) =
            Renderer::new(self.helm, &whole, "default", &fallback_values(settings))
                .map_err(|error| does_not_render(error, &folder.value))?;
        let mut main = || {
            let (manifests, _) = hand_written::followed(settings, self.loader).ok()?;
            Some(
                Image::split(
                    &workloads::main_image_in(&settings.with_deferred_misses(), &manifests)
                        .ok()??,
                )
                .name(),
            )
        };
        (read.files, read.image_flags) = follow::images::replace(
            &renderer,
            (whole, render),
            settings,
            &version,
            self.unused_image,
            &mut main,
        )?;
        read.metadata
            .set("appVersion", files::document(&read.files, "Chart.yaml")?["appVersion"].clone());
        chart::hand_written::chart(settings, read, version)
    }
}
