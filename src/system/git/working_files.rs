//! How the files on disk differ from what git has: some it ignores, and some it has given other line endings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{fields, missing};
use crate::support::diagnostic::{Error, Result};
use crate::system::paths;
use crate::system::program::Call;

/// How many paths go on one command line.
const PATHS_PER_CALL: usize = 200;

/// The top of the checkout or submodule around a real path. An export's empty `.git` is no repository.
pub(super) fn checkout_of(path: &Path) -> Option<&Path> {
    let top = path.ancestors().find(|folder| folder.join(".git").exists())?;
    (top.join(".git").is_file() || top.join(".git/HEAD").exists()).then_some(top)
}

/// The files of each checkout, by their paths from its top. A link counts under its own name and its target's.
fn by_checkout<'a>(
    files: impl IntoIterator<Item = &'a Path>,
) -> BTreeMap<PathBuf, BTreeMap<String, Vec<&'a Path>>> {
    let mut checkouts: BTreeMap<PathBuf, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for file in files {
        let named =
            paths::real(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default());
        let target = named.is_symlink().then(|| paths::real(&named));
        for real in target.into_iter().chain([named]) {
            if let Some(top) = checkout_of(&real)
                && let Some(name) = paths::within(top, &real)
            {
                checkouts.entry(top.to_owned()).or_default().entry(name).or_default().push(file);
            }
        }
    }
    checkouts
}

fn git(top: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(top).env("GIT_WORK_TREE", top);
    command
}

/// The files that git ignores. A repository that ignores the whole `project` is somebody else's, and has no say.
pub fn ignored<'a>(
    files: impl IntoIterator<Item = &'a Path>,
    project: &Path,
) -> Result<BTreeSet<PathBuf>> {
    let (project, mut ignored) = (paths::real(project), BTreeSet::new());
    for (top, files) in by_checkout(files) {
        let whole = paths::within(&top, &project).filter(|name| !name.is_empty());
        let names: Vec<&str> = files.keys().chain(&whole).map(String::as_str).collect();
        let found = check_ignore(&top, &names).or_else(|error| without_git(&top, &names, error))?;
        if whole.is_none_or(|whole| !found.contains(&whole)) {
            ignored.extend(
                found.iter().filter_map(|name| files.get(name)).flatten().map(PathBuf::from),
            );
        }
    }
    Ok(ignored)
}

fn check_ignore(top: &Path, names: &[&str]) -> Result<Vec<String>> {
    // The `./` keeps a name that starts with a colon from being taken for a pattern.
    let input: String = names.iter().flat_map(|name| ["./", name, "\0"]).collect();
    let mut command = git(top);
    let call = Call::new("git check-ignore", command.args(["check-ignore", "-z", "--stdin"]));
    let done = call.input(input).finish()?.ok_or_else(missing)?;
    if !matches!(done.status.code(), Some(0 | 1)) {
        let said = String::from_utf8_lossy(&done.stderr);
        return Err(Error::outside(format!("`git check-ignore` failed\n{}", said.trim_end())));
    }
    Ok(fields(&done.stdout).iter().map(|name| name.trim_start_matches("./").to_owned()).collect())
}

/// Only git knows whether a file is tracked. But where no pattern matches any, there is no need of git.
fn without_git(top: &Path, names: &[&str], mut error: Error) -> Result<Vec<String>> {
    let mut patterns = ignore::WalkBuilder::new(top).hidden(false).ignore(false).build_matchers();
    let mut matches = |name: &str| {
        patterns
            .iter_mut()
            .any(|pattern| pattern.matched(name, top.join(name).is_dir()).is_ignore())
    };
    let Some(suspect) = names.iter().find(|name| matches(name)) else { return Ok(Vec::new()) };
    error.diagnostic.message.insert_str(0, &format!("cannot tell whether git ignores {suspect}: "));
    Err(error.help("make git work here, or move that file away"))
}

/// The files that git stores with LF, and that have CRLF only because of this machine's settings.
pub fn with_added_crs<'a>(files: impl IntoIterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
    let mut converted = BTreeSet::new();
    for (top, files) in by_checkout(files) {
        for names in Vec::from_iter(files.keys()).chunks(PATHS_PER_CALL) {
            let mut command = git(&top);
            command.args(["--literal-pathspecs", "ls-files", "--eol", "-z", "--"]).args(names);
            // Without git, nothing tells what it stores.
            let listed = Call::new("git ls-files", &mut command).output().ok().flatten();
            for entry in fields(&listed.unwrap_or_default()) {
                let (about, name) = entry.split_once('\t').unwrap_or_default();
                if about.starts_with("i/lf")
                    && about.contains("w/crlf")
                    && !about.contains("eol=crlf")
                {
                    converted.extend(files.get(name).into_iter().flatten().map(PathBuf::from));
                }
            }
        }
    }
    converted
}

pub fn has_crlf(content: &[u8]) -> bool {
    memchr::memmem::find(content, b"\r\n").is_some()
}

/// The content of one of [`with_added_crs`], as git stores it.
pub fn as_stored(content: &[u8]) -> Vec<u8> {
    let is_added = |at: usize| content[at..].starts_with(b"\r\n");
    (0..content.len()).filter(|&at| !is_added(at)).map(|at| content[at]).collect()
}
