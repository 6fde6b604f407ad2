//! The project to release: flags first, then `release.toml`, then the variables of a `release.sh`.

use std::path::Path;

use super::Options;
use crate::commands::Session;
use crate::config::{self, ImageOverride, Overrides, Project, Settings};
use crate::kube;
use crate::project::input::Loader;
use crate::project::{hand_written, read_manifests, workloads};
use crate::support::diagnostic::{Error, Result};
use crate::system::environment::variable;

pub fn project(overrides: &Overrides, options: &Options, session: &mut Session) -> Result<Project> {
    let in_root = variable("REPO_ROOT")
        .map(|root| Path::new(&root).join(config::FILE_NAME))
        .filter(|path| path.exists());
    let mut project = Project::load(&Overrides {
        config: overrides.config.clone().or(in_root),
        ..overrides.clone()
    })?;

    let publish = &mut project.publish;
    publish.sign = options.sign.map(str::to_owned).or(publish.sign.take());
    publish.commit |= options.commit;
    publish.ignores_left_out = options.ignore_others;
    if !options.to.is_empty() {
        *publish = publish.only(options.to)?;
    } else if !publish.has_destinations() && publish.bundle.is_none() && !options.pull_request {
        // A job that sets these is that of a `release.sh`, which publishes to both.
        variable("CH_TOKEN").and(variable("GIT_REPOSITORY_URL")).ok_or_else(|| {
            Error::input("there is nowhere to release to")
                .help("add [publish.directory], [publish.pages], [publish.github] or [publish.oci] to release.toml, or pass --to")
        })?;
        *publish = publish.only(&["github".into(), "pages".into()])?;
    }

    if let Some(image) = variable("IMG") {
        let flag = ImageOverride::from_flags(&[image])
            .map_err(|error| error.help("fix or unset the variable IMG"))?;
        for settings in &mut project.charts {
            set_main_image(settings, &flag, session)?;
        }
    }
    Ok(project)
}

/// A chart's siblings get the image too, so that it bundles them as they are released.
fn set_main_image(
    settings: &mut Settings,
    flag: &[ImageOverride],
    session: &mut Session,
) -> Result<()> {
    // An image that follows the releases is only a guess at what the job has built.
    let fixed = settings.images.iter().filter(|image| !image.follows_releases());
    let has_main_image = fixed.chain(&settings.image_flags).any(|image| image.name.is_none());
    if !has_main_image && has_workloads(settings, &mut session.loader)? {
        settings.image_flags.splice(..0, flag.iter().cloned());
    }
    for sibling in &mut settings.siblings {
        set_main_image(&mut sibling.settings, flag, session)?;
    }
    Ok(())
}

/// Nothing replaces the images of a hand-written chart that follows no manifests. But its bundle has a Deployment.
fn has_workloads(settings: &Settings, loader: &mut Loader) -> Result<bool> {
    if !settings.follows.is_empty() {
        let (manifests, _) = hand_written::followed(settings, loader)?;
        return Ok(manifests
            .objects
            .iter()
            .any(|object| kube::workload_kind(&object.id).is_some()));
    } else if settings.hand_written().is_some() {
        return Ok(settings.bundle.is_some());
    }
    let settings = &settings.for_one_run();
    let manifests = read_manifests(settings, loader, &mut Vec::new())?;
    Ok(!workloads::find(settings, &manifests, &[], &Default::default(), &mut Vec::new())?
        .is_empty())
}
