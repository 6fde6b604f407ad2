//! `release`, against real folders, git repositories, registries and gpg, and a stand-in for GitHub.

mod artifact_hub;
mod bundle;
mod catalog;
mod cosign;
mod defects;
mod directory;
mod faults;
mod front_page;
mod git;
mod git_settings;
mod github;
mod github_refusals;
mod logins;
mod notes;
mod oci;
mod plan;
mod siblings;
mod some_destinations;
mod uncommitted;

use std::process::Command;

use serde_json::Value;

use crate::support::{Gpg, Helm, Run, Sandbox, TOKEN, Test, config_map};

pub fn tests() -> Vec<Test> {
    [
        artifact_hub::tests,
        bundle::tests,
        catalog::tests,
        cosign::tests,
        defects::tests,
        directory::tests,
        faults::tests,
        front_page::tests,
        git::tests,
        git_settings::tests,
        github::tests,
        github_refusals::tests,
        logins::tests,
        notes::tests,
        oci::tests,
        plan::tests,
        siblings::tests,
        some_destinations::tests,
        uncommitted::tests,
    ]
    .iter()
    .flat_map(|tests| tests())
    .collect()
}

const TO_PUBLIC: &str = "[publish.directory]\npath = 'public'\n";
/// With all that a version may hold.
const ODD_VERSION: &str = "1.1.0-rc.1+build.7";

/// A generated chart `demo` 1.0.0.
fn generated(manifests: &str, settings: &str) -> Sandbox {
    let sandbox = Sandbox::with(manifests, settings);
    sandbox.write(".home/.keep", "");
    sandbox
}

/// A hand-written chart `demo` 1.0.0 in `chart/`, which is quicker to verify.
fn hand_written(publish: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".home/.keep", "");
    sandbox.write("release.toml", format!("[[chart]]\noverlay = 'chart'\n{publish}"));
    write_chart(&sandbox, "chart", "demo");
    sandbox
}

fn write_chart(sandbox: &Sandbox, folder: &str, name: &str) {
    sandbox.write(
        &format!("{folder}/Chart.yaml"),
        format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\ndescription: A chart\n"),
    );
    sandbox.write(&format!("{folder}/README.md"), format!("# {name}\n"));
    sandbox.write(&format!("{folder}/templates/a.yaml"), config_map("a", "{k: one}"));
}

impl Sandbox {
    fn release_command(&self, flags: &str) -> Command {
        let mut command = self.kustochart(&format!("release {flags} --helm"));
        command.arg(Helm::V4.program()).env("GITHUB_TOKEN", TOKEN);
        command
    }

    #[track_caller]
    fn release(&self, flags: &str) -> Run {
        let run = Run::of(&mut self.release_command(flags));
        assert!(!run.stdout.contains(TOKEN) && !run.stderr.contains(TOKEN), "{run:?}");
        run
    }

    /// The status and version of each chart, after a release that has to succeed.
    #[track_caller]
    fn released(&self, flags: &str) -> String {
        let describe = |chart: &Value| {
            format!("{} {}", chart["status"].as_str().unwrap(), chart["version"].as_str().unwrap())
        };
        self.release(&format!("--json {flags}")).ok().json()["charts"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Makes it a checkout of `main`, pushed to the bare repository `.home/acme/demo.git`.
    fn push_to_new_origin(&self) {
        self.append_to(".gitignore", "/.home\n/public\n/pulled\n");
        self.git(&format!("init -q --bare -b main {ORIGIN}"));
        self.git("init -q -b main");
        self.git(&format!("remote add origin {ORIGIN}"));
        self.commit_and_push();
    }

    fn append_to(&self, path: &str, text: &str) {
        self.write(path, std::fs::read_to_string(self.path(path)).unwrap_or_default() + text);
    }

    fn commit_and_push(&self) {
        ["add .", "commit -q --allow-empty -m step", "push -q origin main"]
            .iter()
            .for_each(|step| drop(self.git(step)));
    }

    fn origin(&self, arguments: &str) -> String {
        self.git(&format!("-C {ORIGIN} {arguments}"))
    }

    /// Puts the branch `gh-pages` into the folder `public`.
    fn deploy_pages(&self) {
        self.origin("archive -o ../../pages.tar gh-pages");
        self.write("public/.keep", "");
        self.tool("tar", "-xf .home/pages.tar -C public");
    }

    /// `NAME-VERSION` for each entry of `public/index.yaml`, in its order.
    fn indexed(&self) -> Vec<String> {
        let index = self.yaml("public/index.yaml");
        let entries = index["entries"]
            .as_object()
            .unwrap()
            .values()
            .flat_map(|list| list.as_array().unwrap());
        entries
            .map(|entry| {
                format!(
                    "{}-{}",
                    entry["name"].as_str().unwrap(),
                    entry["version"].as_str().unwrap()
                )
            })
            .collect()
    }

    /// Both Helms find a version in the repository at a URL, and pull the very archive that is in `dist/`.
    #[track_caller]
    fn assert_served(&self, url: &str, version: &str, is_signed: bool) {
        for helm in Helm::BOTH {
            helm.run(self, &format!("repo add --force-update test {url}")).ok();
            let found = helm
                .run(self, "search repo test/demo --devel --versions --output json")
                .ok()
                .json();
            assert!(
                found.as_array().unwrap().iter().any(|chart| chart["version"] == version),
                "{found}"
            );
            self.assert_pulls(helm, "test/demo", version, is_signed);
        }
    }

    #[track_caller]
    fn assert_pulls(&self, helm: Helm, chart: &str, version: &str, is_signed: bool) {
        let folder = tempfile::tempdir().unwrap();
        let verify =
            if is_signed { format!("--verify --keyring {}", Gpg::KEYRING) } else { String::new() };
        helm.run(
            self,
            &format!("pull {chart} --version {version} -d {} {verify}", folder.path().display()),
        )
        .ok();
        let name = format!("demo-{version}.tgz");
        assert!(
            std::fs::read(folder.path().join(&name)).unwrap()
                == self.bytes(&format!("dist/{name}"))
        );
    }
}

const ORIGIN: &str = ".home/acme/demo.git";
