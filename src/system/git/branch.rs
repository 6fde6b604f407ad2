//! A branch of a remote, read and changed through a scratch repository. The checkout lends only its settings.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use super::remote::{self, Direction};
use super::remote_url::RemoteUrl;
use super::{NO_SIDE_EFFECTS, Remote, as_text, fields, run};
use crate::support::diagnostic::{Error, Result};
use crate::support::limits;
use crate::system::http::retry;
use crate::system::interrupt::Scratch;
use crate::system::output;

/// A push that loses a race is tried so often. Each loss means that another release has got through.
const PUSHES: u32 = 12;
const FETCHES: u32 = 3;
const DRAFT: &str = "refs/heads/draft";
/// The message of a commit that is never pushed.
const TRIAL: &str = "Try a commit";
/// The name and address in a commit, if git knows of none.
const NOBODY: (&str, &str) = ("kustochart", "kustochart@example.com");

/// New contents by path; `None` removes a file.
pub type Changes = BTreeMap<String, Option<Vec<u8>>>;

pub struct Branch {
    pub remote: Remote,
    pub name: String,
    /// How many commits to fetch.
    depth: u32,
    scratch: Scratch,
    tip: RefCell<Option<String>>,
}

impl Branch {
    /// The branch need not exist.
    pub fn fetch(remote: Remote, name: &str, depth: u32) -> Result<Self> {
        let branch = Self {
            remote,
            name: name.to_owned(),
            depth,
            scratch: output::scratch()?,
            tip: RefCell::default(),
        };
        let path = branch.path().display().to_string();
        branch.git(&["init", "--quiet", "--bare", "--template=", &path], b"")?;
        branch.text(&["check-ref-format", &branch.reference()]).map_err(|_| {
            Error::input(format!("`{name}` is not a valid name for a branch"))
                .help("fix `branch` in release.toml")
        })?;
        branch.refresh()?;
        Ok(branch)
    }

    fn reference(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    fn command(&self, direction: Direction) -> Command {
        let mut command = self.remote.git(direction);
        command.arg("--git-dir").arg(self.path()).arg("--literal-pathspecs").args(NO_SIDE_EFFECTS);
        command
    }

    fn git(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        run(self.command(Direction::Fetch), arguments, input)
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        self.git(arguments, b"").map(as_text)
    }

    /// The scratch repository.
    pub(super) fn path(&self) -> &Path {
        self.scratch.path()
    }

    pub fn tip(&self) -> Option<String> {
        self.tip.borrow().clone()
    }

    fn refresh(&self) -> Result<()> {
        let (url, reference) = (&self.remote, self.reference());
        let fetch = || {
            let listed = self.text(&["ls-remote", remote::NAME, &reference])?;
            if !listed.lines().any(|line| line.split('\t').nth(1) == Some(&reference)) {
                return Ok(None);
            }
            self.text(&[
                "fetch",
                "--quiet",
                "--no-tags",
                &format!("--depth={}", self.depth),
                remote::NAME,
                &reference,
            ])?;
            self.text(&["rev-parse", "FETCH_HEAD"]).map(Some)
        };
        let mut tip = fetch();
        for failures in 1..FETCHES {
            tip = tip.or_else(|_| {
                std::thread::sleep(retry::pause(failures));
                fetch()
            });
        }
        self.tip.replace(tip.map_err(|error: Error| {
            error.help(format!("check that git can reach {url}, and is logged in"))
        })?);
        Ok(())
    }

    /// Whether a commit is among those that were fetched.
    pub fn has_commit(&self, commit: &str) -> bool {
        self.text(&["cat-file", "-e", commit]).is_ok()
    }

    /// The hash of a file or folder in a commit or a tree.
    pub fn hash(&self, commit: &str, path: &str) -> Result<Option<String>> {
        Ok(self
            .text(&["ls-tree", commit, "--", path])?
            .split_whitespace()
            .nth(2)
            .map(str::to_owned))
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(tip) = self.tip() else { return Ok(None) };
        let listed = self.text(&["ls-tree", "--long", &tip, "--", path])?;
        let [_, _, hash, size] = listed.split_whitespace().take(4).collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        if size.parse().is_ok_and(|size: usize| size > limits::CHART.0) {
            return Err(Error::unreadable(path.as_ref(), &limits::CHART.exceeded()));
        }
        self.git(&["cat-file", "blob", hash], b"").map(Some)
    }

    /// Whether the tip has a file or folder as an earlier commit has it.
    pub fn is_unchanged_since(&self, commit: &str, path: &str) -> Result<bool> {
        Ok(self.hash(&self.tip().unwrap_or_default(), path)? == self.hash(commit, path)?)
    }

    /// The file, link or submodule that stands where a path needs a folder, if there is one.
    pub fn obstacle(&self, path: &str) -> Result<Option<String>> {
        let (Some(tip), true) = (self.tip(), path.contains('/')) else { return Ok(None) };
        let mut arguments = vec!["ls-tree", "-z", &tip, "--"];
        arguments.extend(path.match_indices('/').map(|(end, _)| &path[..end]));
        Ok(fields(&self.git(&arguments, b"")?).iter().find_map(|entry| {
            let (about, path) = entry.split_once('\t')?;
            (!about.contains(" tree ")).then(|| path.to_owned())
        }))
    }

    /// The tree of the tip with some changes.
    pub fn tree_with(&self, changes: &Changes) -> Result<String> {
        // One run of fast-import takes any number of files, but it cannot sign, so only its tree is kept.
        let mut stream =
            format!("commit {DRAFT}\ncommitter <{}> 0 +0000\ndata 0\n", NOBODY.1).into_bytes();
        stream.extend(self.tip().map(|tip| format!("from {tip}\n")).unwrap_or_default().bytes());
        for (path, content) in changes {
            let path = path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            stream.extend(match content {
                Some(content) => {
                    let head = format!("M 100644 inline \"{path}\"\ndata {}\n", content.len());
                    [head.as_bytes(), content, b"\n"].concat()
                }
                None => format!("D \"{path}\"\n").into_bytes(),
            });
        }
        self.git(&["fast-import", "--quiet", "--force"], &stream)?;
        self.tree_of(DRAFT)
    }

    fn tree_of(&self, commit: &str) -> Result<String> {
        self.text(&["rev-parse", &format!("{commit}^{{tree}}")])
    }

    /// Makes a commit on top of the tip, signed if the user's commits are. It is not pushed.
    fn commit(&self, message: &str, tree: &str) -> Result<String> {
        // `commit-tree` does not read this setting by itself.
        if self.text(&["config", "--type=bool", "--default=false", "commit.gpgsign"])? != "true" {
            return self.commit_tree(message, tree, "--no-gpg-sign");
        }
        self.commit_tree(message, tree, "--gpg-sign").map_err(|error| {
            error.help(format!(
                "`commit.gpgsign` asks to sign the commit to {}; make `git commit -S` work here, or run `git config commit.gpgsign false`",
                self.name
            ))
        })
    }

    fn commit_tree(&self, message: &str, tree: &str, signing_flag: &str) -> Result<String> {
        let mut command = self.command(Direction::Fetch);
        for role in ["GIT_AUTHOR", "GIT_COMMITTER"] {
            if self.text(&["var", &format!("{role}_IDENT")]).is_err() {
                command
                    .env(format!("{role}_NAME"), NOBODY.0)
                    .env(format!("{role}_EMAIL"), NOBODY.1);
            }
        }
        let tip = self.tip();
        let mut arguments = vec!["commit-tree", signing_flag, tree, "-m", message];
        if let Some(tip) = &tip {
            arguments.extend(["-p", tip]);
        }
        run(command, &arguments, b"").map(as_text)
    }

    /// Makes a commit that nobody will see, which tries the key if commits are signed.
    pub fn require_committable(&self) -> Result<()> {
        self.commit(TRIAL, &self.tree_with(&Changes::new())?).map(drop)
    }

    /// Takes a push as far as it goes without sending anything. That tries the push URL and the
    /// login, but not the rules that a server has for the branch.
    pub fn require_pushable(&self) -> Result<()> {
        let trial = || self.commit_tree(TRIAL, &self.tree_with(&Changes::new())?, "--no-gpg-sign");
        self.push(&["--dry-run"], &|| trial().map(Some)).map(drop)
    }

    /// Commits and pushes, never by force: if the branch has moved, `changes` is asked again on top of it.
    /// The result is the new commit, if there was anything to change.
    pub fn update(
        &self,
        message: &str,
        changes: &dyn Fn() -> Result<Changes>,
    ) -> Result<Option<String>> {
        let commit = || {
            let changes = changes()?;
            if changes.is_empty() {
                return Ok(None);
            }
            let tree = self.tree_with(&changes)?;
            let old = self.tip().map(|tip| self.tree_of(&tip)).transpose()?;
            (old.as_ref() != Some(&tree)).then(|| self.commit(message, &tree)).transpose()
        };
        let pushed = self.push(&[], &commit)?;
        if pushed.is_some() {
            self.tip.replace(pushed.clone());
        }
        Ok(pushed)
    }

    /// Pushes what `commit` makes on top of the tip, and starts again if that fails.
    fn push(
        &self,
        flags: &[&str],
        commit: &dyn Fn() -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        let (mut pushes, mut refusals) = (0, 0);
        let (mut before, mut made) = (self.tip(), commit()?);
        while let Some(hash) = &made {
            let target = format!("{hash}:{}", self.reference());
            let start = ["push", "--quiet", "--no-verify", "--recurse-submodules=no"];
            let arguments = [&start, flags, &[remote::NAME, &target]].concat();
            let Err(error) = run(self.command(Direction::Push), &arguments, b"") else { break };
            pushes += 1;
            if pushes == PUSHES || refusals == 2 {
                return Err(error.help(self.fix_for_refusal()));
            }
            std::thread::sleep(retry::pause(refusals));
            self.refresh()?;
            // A signature may take a touch of the key, so a commit is made again only on a new tip.
            if self.tip() == before {
                refusals += 1;
            } else {
                (before, made) = (self.tip(), commit()?);
            }
        }
        Ok(made)
    }

    /// Where git fetches or pushes, once it has applied `insteadOf` and `pushInsteadOf`.
    fn effective_url(&self, direction: Direction) -> Option<String> {
        let label = match direction {
            Direction::Fetch => " (fetch)",
            Direction::Push => " (push)",
        };
        let listed = self.text(&["remote", "--verbose"]).ok()?;
        let url = listed.lines().find_map(|line| {
            line.strip_prefix(remote::NAME)?.strip_prefix('\t')?.strip_suffix(label)
        })?;
        Some(RemoteUrl::new(url, &self.remote.top).url)
    }

    /// Whether a token could log its pushes in.
    pub fn is_pushed_over_http(&self) -> bool {
        let url = self.effective_url(Direction::Push).unwrap_or_default();
        url.starts_with("https://") || url.starts_with("http://")
    }

    fn fix_for_refusal(&self) -> String {
        let check = format!("check that this login may push to the branch {}", self.name);
        match [Direction::Fetch, Direction::Push].map(|direction| self.effective_url(direction)) {
            [Some(fetch), Some(push)] if fetch != push => format!(
                "the remote's push URL is {push}; {check} there, or set `remote` in release.toml to the one to publish to"
            ),
            _ => format!("{check}, then run this again"),
        }
    }
}
