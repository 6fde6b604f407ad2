//! Builds a kustomization with the user's own kustomize.

mod failed_patch;
mod stand_in;
mod stored_copy;
mod tree;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use crate::support::diagnostic::{Error, Result};
use crate::support::limits;
use crate::support::source::Source;
use crate::system::output;
use crate::system::program::Call;
use crate::yaml::{self, Node};

pub use self::stand_in::{Extras, ORIGIN_ANNOTATION};
use self::stored_copy::StoredCopy;
pub use self::tree::{GeneratorFile, Tree};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const BUILDERS: [(&str, &str); 2] = [("kustomize", "build"), ("kubectl", "kustomize")];

/// What kustomize says when it lacks a flag, with that flag.
const WANTED_FLAGS: [(&str, &str); 4] = [
    ("--enable-helm", "--enable-helm"),
    ("is not in or below", "--load-restrictor=LoadRestrictionsNone"),
    ("external plugins disabled", "--enable-alpha-plugins"),
    ("--enable-exec", "--enable-exec"),
];

/// The kustomization file of a folder.
pub fn file_in(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

pub fn is_kustomization(folder: &Path) -> bool {
    file_in(folder).is_some()
}

/// The kustomization of a folder. One that cannot be read is null here, and kustomize will say why.
pub fn read(folder: &Path) -> Node {
    file_in(folder)
        .and_then(|file| yaml::read_one(&file).ok())
        .map(|(_, root)| root)
        .unwrap_or_default()
}

pub fn is_component(folder: &Path) -> bool {
    read(folder)["kind"].text() == "Component"
}

pub fn build(folder: &Path, flags: &[String]) -> Result<Arc<Source>> {
    let copy = StoredCopy::of([folder])?;
    // The leading `./` keeps a folder from being taken for a flag or a git URL.
    run(&Path::new(".").join(copy.place_of(folder)), folder, flags)
        .map_err(|error| copy.unmask(error))
}

/// Builds a kustomization as if it had some more entries. The user's files are not changed.
/// Without a folder, the kustomization has nothing but those entries.
pub fn build_with(folder: Option<&Path>, extras: &Extras, flags: &[String]) -> Result<Arc<Source>> {
    let scratch = output::scratch()?;
    // Origins have to be the user's own files, and that build's content is never used.
    let folders = folder.into_iter().chain(extras.folders.iter().map(PathBuf::as_path));
    let copy = StoredCopy::of(folders.filter(|_| !extras.reports_origins))?;
    let folders = extras.folders.iter().map(|folder| copy.place_of(folder)).collect();
    let host = folder.map(|folder| copy.place_of(folder));
    let stand_in =
        stand_in::write(scratch.path(), host.as_deref(), &Extras { folders, ..extras.clone() })?;
    let shown = folder.unwrap_or(Path::new(""));
    let built = run(&stand_in.scratch, shown, flags).map_err(|mut error| {
        // The scratch folder is gone by the time that anybody reads the message.
        let message = &mut error.diagnostic.message;
        *message = stand_in::unmask(message, &stand_in.scratch, shown);
        copy.unmask(error)
    })?;
    let has_paths = folder.is_some_and(|folder| read(folder)["buildMetadata"].has_children());
    Ok(match has_paths && !extras.reports_origins {
        true => Source::new(built.name.clone(), stand_in.as_from_the_folder(&built.text)),
        false => built,
    })
}

/// `folder` is what messages call the kustomization at `path`.
fn run(path: &Path, folder: &Path, flags: &[String]) -> Result<Arc<Source>> {
    for (builder, verb) in BUILDERS {
        let shown = format!("{builder} {verb} {}", Path::new(".").join(folder).display());
        let output = Call::new(shown, Command::new(builder).arg(verb).arg(path).args(flags))
            .size_limit(limits::TEXT)
            .output();
        if let Some(output) =
            output.map_err(|error| with_fix(failed_patch::locate(error, folder), flags))?
        {
            return Source::decode(format!("<kustomize build {}>", folder.display()), output);
        }
    }
    Err(Error::outside(format!(
        "{} is a kustomization, but neither kustomize nor kubectl is on PATH",
        folder.display()
    ))
    .help("install one of them, or pass manifests that are already built"))
}

/// The innermost cause in the message of a failed build. kustomize wraps it once for each folder on the way.
pub fn cause_in(message: &str) -> String {
    let last = message.lines().next_back().unwrap_or_default().trim_start_matches("Error: ");
    let innermost = last.rsplit("': ").next().unwrap_or(last);
    innermost.split("; ").next().unwrap_or(innermost).replace(['\\', '"'], "")
}

fn with_fix(error: Error, flags: &[String]) -> Error {
    let is_wanted = |(sign, flag): &&(&str, &str)| {
        error.diagnostic.message.contains(sign) && !flags.iter().any(|given| given == flag)
    };
    let Some((_, flag)) = WANTED_FLAGS.iter().find(is_wanted) else { return error };
    let all = toml::Value::from([flags, &[flag.to_string()]].concat());
    error.help(format!("if you trust these files, set `kustomize-flags = {all}` in release.toml, or pass --kustomize-flag={flag}"))
}
