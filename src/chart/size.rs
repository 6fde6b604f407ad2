//! Helm's limits on the size of a chart.

use super::release_size::RELEASE_LIMIT;
use crate::support::diagnostic::{Error, Lint, Result, Severity, Warning};
use crate::support::files::Files;
use crate::support::limits;

const FILE_LIMIT: usize = 5 << 20;

/// Refuses a chart that Helm would not even load.
pub fn require_loadable(files: &Files) -> Result<()> {
    if let Some((path, content)) = files.iter().find(|(_, content)| content.len() > FILE_LIMIT) {
        return Err(Error::input(format!(
            "{path} would be {}, and Helm loads no file above {}",
            in_kib(content.len()),
            in_kib(FILE_LIMIT)
        ))
        .help("`exclude` that object, or make it smaller"));
    }
    let total: usize = files.values().map(Vec::len).sum();
    if total >= limits::CHART.0 {
        return Err(Error::input(format!(
            "the chart would be {}, and Helm loads none above {}",
            in_kib(total),
            limits::CHART
        ))
        .help("split it into several charts with `include` and `exclude`"));
    }
    Ok(())
}

/// The start of the warning for a release of so many bytes.
pub fn too_large(bytes: usize) -> Warning {
    let (needed, limit) = (in_kib(bytes), in_kib(RELEASE_LIMIT));
    let message = format!(
        "`helm install` will fail: the release needs about {needed}, and Helm's release Secret holds {limit}"
    );
    Warning::new(Lint::ReleaseTooLarge, message).severity(Severity::StopsRelease)
}

pub fn in_kib(bytes: usize) -> String {
    format!("{} KiB", bytes.div_ceil(1024))
}
