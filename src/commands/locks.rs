//! The lock files that record the versions to which a chart's dependencies have been resolved.

use crate::chart::Chart;
use crate::support::diagnostic::{Error, Result};

/// Refuses a lock file that [`save`] will not write.
pub fn require_writable(chart: &Chart) -> Result<()> {
    for (path, _) in &chart.new_locks {
        if path.is_symlink() {
            return Err(Error::input(format!(
                "{} is a symbolic link, so it will not be written",
                path.display()
            ))
            .help("remove it"));
        }
    }
    Ok(())
}

pub fn save(chart: &Chart) -> Result<()> {
    require_writable(chart)?;
    chart.new_locks.iter().try_for_each(|(path, text)| {
        std::fs::write(path, text).map_err(|cause| Error::unwritable(path, &cause))
    })
}
