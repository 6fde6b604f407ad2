//! A scratch project, and the programs run in it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::harness::{is_in_cluster, which};
use super::{assert_contains, repository};

const SKETCHY: [&str; 5] = [
    "app-version",
    "uninstall-order",
    "floating-image",
    "placeholder-image",
    "webhook-without-crd",
];

/// A command that sees none of the user's clusters, logins or settings.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    // kubectl caches a cluster's kinds in the home folder, so each cluster gets its own.
    let kubeconfig = PathBuf::from(if is_in_cluster() {
        std::env::var("KUBECONFIG").unwrap()
    } else {
        "/dev/null".into()
    });
    let home = if is_in_cluster() {
        kubeconfig.with_file_name("home")
    } else {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("home")
    };
    fs::create_dir_all(&home).unwrap();
    let mut command = Command::new(program);
    command.env_clear().envs(
        std::env::vars().filter(|(name, _)| name == "PATH" || name.starts_with("KUSTOCHART_")),
    );

    // Helm and kubectl run briefly and often, and spend much of that time collecting garbage.
    command.env("GOGC", "400");
    command.env("HOME", home).env("KUBECONFIG", kubeconfig).env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Self::fed(command, b"")
    }

    pub fn fed(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0, &[])
    }

    /// Requires an exit code, and some words on standard error.
    #[track_caller]
    pub fn exits(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        assert_contains(&self.stderr, words);
        self
    }

    /// Requires success with no warning, but for those that sketchy manifests are bound to get.
    #[track_caller]
    pub fn quiet(self) -> Self {
        let is_expected = |line: &str| {
            line.starts_with([' ', '-'])
                || line.starts_with("Verifying ")
                || SKETCHY.iter().any(|name| line.starts_with(&format!("warning[{name}]")))
        };
        assert!(self.stderr.lines().all(is_expected), "{}{}", self.stdout, self.stderr);
        self.ok()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// The chart `demo` from `in.yaml`, with further lines of `release.toml`.
    pub fn with(manifests: &str, settings: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("in.yaml", manifests);
        sandbox.configure(settings);
        sandbox
    }

    /// Like [`Sandbox::with`], and built.
    #[track_caller]
    pub fn built(manifests: &str, settings: &str) -> Self {
        let sandbox = Self::with(manifests, settings);
        sandbox.run("build").ok();
        sandbox
    }

    /// Like [`Sandbox::built`], and verified.
    #[track_caller]
    pub fn verified(manifests: &str, settings: &str) -> Self {
        let sandbox = Self::built(manifests, settings);
        super::Helm::V4.drive(&sandbox, "verify").ok();
        sandbox
    }

    /// A copy of the repository's example, with its plain manifests also joined in `in.yaml`.
    pub fn whole_example() -> Self {
        let sandbox = Self::new();
        sandbox.copy(&repository("manifests"), "manifests");
        sandbox.write("release.toml", fs::read(repository("release.toml")).unwrap());
        let plain = sandbox.files("manifests").into_iter().filter(|(path, _)| !path.contains('/'));
        sandbox.write("in.yaml", plain.map(|(_, text)| text).collect::<Vec<_>>().join("---\n"));
        sandbox
    }

    /// The same without its option, so that a test can append keys to the chart's table.
    pub fn example() -> Self {
        let sandbox = Self::whole_example();
        sandbox.write(
            "release.toml",
            sandbox.read("release.toml").split("# A folder of plain").next().unwrap(),
        );
        fs::remove_dir_all(sandbox.path("manifests/monitoring")).unwrap();
        sandbox
    }

    /// The example, built as `dist/demo`.
    pub fn built_example() -> Self {
        let sandbox = Self::example();
        sandbox.run("build --name demo").quiet();
        sandbox
    }

    pub fn configure(&self, settings: &str) {
        self.write("release.toml", format!("[[chart]]\nname = \"demo\"\nversion = \"1.0.0\"\nmanifests = [\"in.yaml\"]\n{settings}\n"));
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert_contains(&text, &[old]);
        self.write(path, text.replace(old, new));
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    #[track_caller]
    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn write_script(&self, path: &str, script: &str) {
        // Written by another process: while we had it open, a fork on another thread would keep it busy.
        let mut shell = self.command("sh", "-c");
        Run::fed(
            shell.args([r#"mkdir -p "${0%/*}" && cat >"$0" && chmod +x "$0""#, path]),
            format!("#!/bin/sh\n{script}\n").as_bytes(),
        )
        .ok();
    }

    pub fn copy(&self, folder: &Path, to: &str) {
        for path in files(folder).into_keys() {
            self.write(&format!("{to}/{path}"), fs::read(folder.join(&path)).unwrap());
        }
    }

    /// The text of each file at any depth in a folder.
    pub fn files(&self, folder: &str) -> BTreeMap<String, String> {
        files(&self.path(folder))
    }

    /// A program to run here, with arguments that are split at spaces.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = command(program);
        // A test that logs in, or adds a repository, makes itself a home.
        if self.path(".home").is_dir() {
            command.env("HOME", self.path(".home"));
        }
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    pub fn kustochart(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_kustochart"), arguments)
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.kustochart(arguments))
    }

    /// Runs kustochart with only these programs on PATH.
    pub fn run_with_only(&self, programs: &[&str], arguments: &str) -> Run {
        let bin = tempfile::tempdir().unwrap();
        for program in programs {
            std::os::unix::fs::symlink(which(program).unwrap(), bin.path().join(program)).unwrap();
        }
        Run::of(self.kustochart(arguments).env("PATH", bin.path()))
    }

    /// Runs another program, which has to succeed, and gives its output.
    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &str) -> String {
        Run::of(&mut self.command(program, arguments)).ok().stdout
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.tool("git", &format!("-c user.name=Test -c user.email=test@example.com {arguments}"))
    }
}

fn files(folder: &Path) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap().display().to_string();
        (path, String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned())
    };
    entries.map(read).collect()
}
