//! A hand-written chart that follows its manifests: `import`, `check` and `sync`.

mod commands;
mod edits;
mod import;
mod random;

use crate::support::{Helm, Objects, Run, Sandbox, Test, repository};

pub fn tests() -> Vec<Test> {
    [commands::tests, edits::tests, import::tests, random::tests]
        .iter()
        .flat_map(|tests| tests())
        .collect()
}

/// A project with `chart` and `manifests.yaml`, from a folder of `tests`.
fn project(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository(&format!("tests/{folder}")), ".");
    sandbox
}

fn imported(folder: &str) -> Sandbox {
    let sandbox = project(folder);
    sandbox.follow("import chart -f manifests.yaml").ok();
    sandbox
}

/// An operator whose chart has the usual kinds of templates, and no drift.
fn ferry() -> Sandbox {
    imported("fixtures/charts/ferry")
}

impl Sandbox {
    fn follow(&self, arguments: &str) -> Run {
        Helm::V4.drive(self, arguments)
    }

    /// `check` has to fail, and to pass after `sync`. Gives the lines that the chart has lost and gained.
    #[track_caller]
    fn synced(&self) -> Vec<String> {
        self.follow("check").exits(1, &["differs from its manifests"]);
        let printed = self.follow("sync").ok().stdout;
        self.follow("check").ok();
        let of_chart = printed.split("--- release.drift.toml").next().unwrap().lines();
        let is_change = |line: &&str| {
            line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("--- ")
        };
        of_chart.filter(is_change).map(str::to_owned).collect()
    }

    fn rendered(&self, flags: &str) -> Objects {
        Helm::V4.render(self, "chart", &format!("--include-crds {flags}"))
    }
}
