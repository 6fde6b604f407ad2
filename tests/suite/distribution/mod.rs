//! The ways to get kustochart, and the workflow of `init --ci`, against a release on loopback.

mod installer;
mod runner;
mod workflow;
mod workflow_runs;
mod wrappers;

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::sync::{Arc, LazyLock, OnceLock};

use crate::support::server::{Reply, Server};
use crate::support::{Run, Sandbox, Test, repository};

pub fn tests() -> Vec<Test> {
    [installer::tests, workflow::tests, workflow_runs::tests, wrappers::tests]
        .iter()
        .flat_map(|tests| tests())
        .collect()
}

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// What the docs have in place of the repository's URL.
const PLACEHOLDER: &str = "https://github.com/OWNER/NAME";

type Assets = BTreeMap<String, Vec<u8>>;

/// The URL of a repository that has released the binary under test.
static RELEASED: LazyLock<String> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    sandbox.tool("strip", &format!("-o binary {}", env!("CARGO_BIN_EXE_kustochart")));
    serve(|url| build_archives(&sandbox.bytes("binary"), url)).1
});

/// As GOOS/GOARCH.
fn platform() -> String {
    let arch = ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    format!("{}/{arch}", OS.replace("macos", "darwin"))
}

fn archive_name() -> String {
    format!("kustochart_{VERSION}_{}.tar.gz", platform().replace('/', "_"))
}

/// A checkout in which cargo's build only copies a given binary.
fn checkout_that_builds(binary: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    for file in ["install.sh", "README.md", "scripts/build-archives"] {
        sandbox.write(file, fs::read(repository(file)).unwrap());
    }
    sandbox.git("init -q");
    sandbox.git("add .");
    let mut commit =
        sandbox.command("git", "-c user.name=a -c user.email=a@example.com commit -qma");
    Run::of(commit.env("GIT_AUTHOR_DATE", "@1000000000").env("GIT_COMMITTER_DATE", "@1000000000"))
        .ok();
    sandbox.write("binary", binary);
    sandbox.write_script("bin/rustc", "echo .");
    let cargo = format!(
        r#"[ "$1" = rustc ] || exec echo path+file:///checkout#kustochart@{VERSION}
        while [ "$1" != --target ]; do shift; done
        mkdir -p "target/$2/dist" && install binary "target/$2/dist/kustochart""#
    );
    sandbox.write_script("bin/cargo", &cargo);
    sandbox
}

/// The files that scripts/build-archives makes of a binary, for the repository at a URL.
fn build_archives(binary: &[u8], url: &str) -> Assets {
    let sandbox = checkout_that_builds(binary);
    let mut script = sandbox.command("bash", &format!("scripts/build-archives {}", platform()));
    Run::of(script.env("PATH", path_with(&sandbox, "bin")).env("KUSTOCHART_REPOSITORY", url)).ok();
    let entries = fs::read_dir(sandbox.path("target/archives")).unwrap().flatten();
    entries
        .map(|entry| (entry.file_name().display().to_string(), fs::read(entry.path()).unwrap()))
        .collect()
}

/// Serves a release as GitHub does, behind a redirect. Gives the server and the repository's URL.
fn serve(assets_for: impl FnOnce(&str) -> Assets) -> (Server, String) {
    let assets = Arc::<OnceLock<Assets>>::default();
    let (served, release) = (assets.clone(), format!("/acme/tool/releases/download/v{VERSION}/"));
    let server = Server::start(move |request| {
        let path = request.path();
        if let Some(name) = path.strip_prefix(&release) {
            return Reply::new(302, "").header("location", format!("/assets/{name}"));
        }
        let asset = path.strip_prefix("/assets/").and_then(|name| served.wait().get(name));
        asset.map_or(Reply::new(404, "Not Found"), |bytes| Reply::new(200, bytes.clone()))
    });
    let url = format!("{}/acme/tool", server.url);
    assets.set(assets_for(&url)).unwrap();
    (server, url)
}

/// `PATH`, with a folder of the sandbox first.
fn path_with(sandbox: &Sandbox, folder: &str) -> String {
    format!("{}:{}", sandbox.path(folder).display(), std::env::var("PATH").unwrap())
}

/// The block of docs/installing.md that holds some words.
fn documented(language: &str, words: &str) -> String {
    let page = fs::read_to_string(repository("docs/installing.md")).unwrap();
    let opening = format!("```{language}\n");
    let mut blocks = page.split(&opening).skip(1).filter_map(|rest| rest.split("```").next());
    blocks.find(|block| block.contains(words)).unwrap().to_owned()
}

#[track_caller]
fn assert_is_kustochart(sandbox: &Sandbox, path: &str) {
    let printed = Run::of(&mut sandbox.command(sandbox.path(path), "--version")).ok().stdout;
    assert_eq!(printed, format!("kustochart {VERSION}\n"));
}
