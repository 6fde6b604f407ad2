//! Paths: as release.toml and kustomizations write them, and as they really are.

use std::path::{Component, Path, PathBuf};

use crate::support::diagnostic::{Error, Result};

/// The way from the folder `from` to `to`, with slashes.
pub fn relative(from: &Path, to: &Path) -> Result<String> {
    let absolute = |path: &Path| {
        std::path::absolute(Path::new(".").join(path))
            .map_err(|cause| Error::unreadable(path, &cause))
    };
    let (from, to) = (absolute(from)?, absolute(to)?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(to.components().skip(shared)).collect();
    Ok(if relative.as_os_str().is_empty() { ".".into() } else { with_slashes(&relative) })
}

/// A relative path, spelt the same on every system.
pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The way from a folder to a path within it, unless that is no text.
pub fn within(folder: &Path, path: &Path) -> Option<String> {
    path.strip_prefix(folder).ok().filter(|way| way.to_str().is_some()).map(with_slashes)
}

/// Appends `path` to `folder`. Each `..` at its start takes the last part of `folder` away.
pub fn joined(folder: &str, path: &str) -> String {
    let (above, last) = folder.rsplit_once('/').unwrap_or((".", folder));
    match path.strip_prefix("../") {
        Some(rest) if ![".", ".."].contains(&last) => joined(above, rest),
        _ if folder == "." => path.to_owned(),
        _ => format!("{folder}/{path}"),
    }
}

/// An absolute path without links, `.` or `..`. It has to exist, and the empty path is the current folder.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    Path::new(".").join(path).canonicalize().map_err(|cause| Error::unreadable(path, &cause))
}

/// As [`canonical`], for a path that need not exist.
pub fn real(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or_default().components() {
        match part {
            Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// A path as messages name it: from the current folder, if it is within that.
pub fn shown(path: &Path) -> PathBuf {
    let path = real(path);
    path.strip_prefix(real(Path::new(""))).map_or(path.clone(), Path::to_owned)
}
