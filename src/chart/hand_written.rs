//! A chart without manifests: its overlay is all of it, and is only versioned and packaged.

use semver::Version;

use super::{Chart, Identity, chart_yaml, size};
use crate::config::Settings;
use crate::helm::lock;
use crate::project::hand_written::HandWritten;
use crate::support::diagnostic::Result;

pub fn chart(settings: &Settings, read: HandWritten, version: Version) -> Result<Chart> {
    let HandWritten { mut files, metadata: written, bundle, image_flags } = read;
    let app_version = settings
        .app_version
        .clone()
        .or(written["appVersion"].as_str().map(str::to_owned))
        .unwrap_or_else(|| version.to_string());
    let identity = Identity { name: settings.name.clone(), version, app_version };
    files.insert(
        "Chart.yaml".into(),
        chart_yaml::hand_written(written, settings, &identity, &bundle.entries, &image_flags)
            .into_bytes(),
    );
    if !bundle.entries.is_empty() {
        files.insert("Chart.lock".into(), lock::text(&bundle.entries).into_bytes());
    }
    files.extend(bundle.files);
    size::require_loadable(&files)?;
    Ok(Chart {
        identity,
        objects: 0,
        files,
        blueprint: None,
        image_flags,
        new_locks: Vec::from_iter(bundle.new_lock),
        faults: Vec::new(),
    })
}
