//! `kustochart import`: writes the release.toml that lets a generated chart take an existing one's place.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::generate::{Generator, written_version};
use super::{Outcome, Session, diff, init};
use crate::chart::Chart;
use crate::check::effects::Fate;
use crate::config::{self, Overrides, Project};
use crate::import::{self, FOLDER, Imported, Pins, Report, Request};
use crate::project::UnusedImage;
use crate::project::dependencies::Supply;
use crate::project::input::Loader;
use crate::support::diagnostic::{Error, Result, Warning, counted, listing};
use crate::system::helm::Helm;
use crate::system::{chart_folder, output, paths};

pub struct Options<'a> {
    pub chart: &'a Path,
    pub dry_run: bool,
    pub helm_arguments: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Done {
    #[serde(flatten)]
    report: Report,
    path: String,
    dry_run: bool,
    /// The text of each file, release.toml among them.
    files: BTreeMap<String, String>,
}

pub fn run(flags: &Overrides, session: &mut Session, options: &Options) -> Result<Done> {
    let path = flags.config.clone().unwrap_or_else(|| config::FILE_NAME.into());
    let root = path.parent().unwrap_or(Path::new(""));
    let folder = root.join(FOLDER);
    if let Some(taken) =
        [&path, &folder].into_iter().find(|own| !options.dry_run && own.symlink_metadata().is_ok())
    {
        return Err(Error::input(format!("{} already exists", taken.display()))
            .help("remove it to start again, or pass --dry-run to see what would be written"));
    } else if flags.name.is_some() {
        return Err(Error::input("an imported chart keeps its name").help("remove --name"));
    }
    let chart = chart_folder::read_chart(options.chart)?;
    session.helm.version()?;
    let request = Request {
        chart: &chart,
        chart_path: &paths::relative(root, options.chart)?,
        root,
        manifests: &init::find_manifests(root, flags, session)?.manifests,
        flags,
        helm_arguments: options.helm_arguments,
        helm: &session.helm,
        announce: session.announce,
        generate,
    };
    let Imported { release_toml, files, report, warnings } =
        import::run(&request, std::mem::take(&mut session.loader))?;
    session.warnings.extend(warnings);
    session.heed_warnings()?;

    if !options.dry_run {
        // release.toml comes last, so that it never names what is not there.
        output::write_new(&folder, &files)?;
        std::fs::write(&path, &release_toml).map_err(|cause| Error::unwritable(&path, &cause))?;
    }
    let path = path.display().to_string();
    let text = |(name, content): (String, Vec<u8>)| {
        (folder.join(name).display().to_string(), String::from_utf8_lossy(&content).into_owned())
    };
    let files = files.into_iter().map(text).chain([(path.clone(), release_toml)]).collect();
    if options.dry_run {
        (session.announce)(summary(&report).trim_end());
    }
    Ok(Done { report, path, dry_run: options.dry_run, files })
}

fn generate(project: &Project, loader: &mut Loader, helm: &Helm) -> Result<(Chart, Vec<Warning>)> {
    let (settings, mut warnings) = (&project.charts[0], Vec::new());
    let mut generator = Generator {
        loader,
        supply: Supply::Helm(helm),
        unused_image: UnusedImage::Refuse,
        warnings: Some(&mut warnings),
    };
    Ok((generator.chart(settings, written_version(settings), &[])?, warnings))
}

fn summary(report: &Report) -> String {
    let Report { keys, drift, upgrade, .. } = report;
    let mut text = String::new();
    if !drift.is_empty() {
        text += "Drift: the new chart follows the manifests, which differ from the old chart.\n\n";
        text += diff::summary::text(drift, "").trim_end();
        text += "\n\n";
    }

    text += &pinned(&report.pins);

    let with = |fate: Fate| keys.iter().filter(move |key| key.status == fate);
    let [kept, changed, lost] =
        [Fate::Kept, Fate::Changed, Fate::Lost].map(|fate| with(fate).count());
    text += &format!("Keys: {kept} kept, {changed} changed, {lost} lost.\n");
    for (word, fate) in [("changed", Fate::Changed), ("lost   ", Fate::Lost)] {
        text.extend(with(fate).map(|key| format!("  {word} {}: {}\n", key.key, key.reason)));
    }
    let unused: Vec<&String> = keys.iter().filter(|key| key.unused).map(|key| &key.key).collect();
    if !unused.is_empty() {
        text += &format!("  unused  {}\n", listing(unused));
    }

    text += if upgrade.succeeds {
        "\nAn upgrade succeeds, going by the renders, and "
    } else {
        "\nAn upgrade fails, and "
    };
    text += if upgrade.pods_restart { "pods restart.\n" } else { "no pod restarts.\n" };
    text.extend(upgrade.obstacles.iter().map(|obstacle| format!("  {obstacle}\n")));
    text.extend(
        upgrade
            .restarts
            .iter()
            .map(|own| format!("  {}: {}\n", own.workload, listing(&own.fields))),
    );
    if !report.templates.is_empty() {
        text += &format!(
            "\nThe overlay has {}: {}.\n",
            counted(report.templates.len(), "old template"),
            listing(&report.templates)
        );
    }
    text.extend(report.notes.iter().map(|note| format!("{note}\n")));
    text
}

/// What a new image in the manifests will not change, and what to do about that.
fn pinned(Pins { images, app_version, values }: &Pins) -> String {
    let mut lines = String::new();
    for image in images {
        lines += &format!("  `images` ships {} in place of {}\n", image.chart, image.manifests);
    }
    if let Some(version) = app_version {
        lines += &format!("  `app-version` stays {version}\n");
    }
    if !values.is_empty() {
        lines += &format!("  [chart.values] sets {}\n", listing(values));
    }
    if lines.is_empty() {
        return lines;
    }

    let settings = [("`images`", !images.is_empty()), ("`app-version`", app_version.is_some())];
    let written: Vec<&str> =
        settings.into_iter().filter(|(_, is_written)| *is_written).map(|(key, _)| key).collect();
    if !written.is_empty() {
        lines += &format!("To let the manifests lead, delete {}.\n", written.join(" and "));
    }
    if !values.is_empty() {
        lines += "Keep the lines of [chart.values], and edit them when an image changes.\n";
    }
    format!(
        "Pinned in release.toml: a new image in the manifests does not change these.\n{lines}\n"
    )
}

impl Outcome for Done {
    /// A dry run prints nothing but release.toml, so that it can be saved.
    fn text(&self) -> String {
        if self.dry_run {
            return self.files.get(&self.path).cloned().unwrap_or_default();
        }
        let Report { name, old_version, version, .. } = &self.report;
        let beside = if self.files.len() > 1 { format!(" and {FOLDER}/") } else { String::new() };
        format!(
            "{}\nWrote {}{beside}, for {name} {version} after {old_version}.\nNext, run `kustochart \
             verify` and `kustochart build`, and delete the old chart.\n",
            summary(&self.report),
            self.path
        )
    }
}
