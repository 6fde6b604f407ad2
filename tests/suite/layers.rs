//! The order of the folders in `src/`.

use crate::support::{Sandbox, repository};

tests! {
    []: each_folder_imports_only_from_those_before_it, making_a_chart_touches_nothing_outside;
}

const LAYERS: [&str; 14] = [
    "support", "yaml", "kube", "helm", "system", "config", "project", "chart", "olm", "check",
    "follow", "publish", "commands", "cli",
];

/// The text of each source file that is in a folder, with that folder and the file's path.
fn sources() -> Vec<(String, String, String)> {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository("src"), "src");
    let files = sandbox.files("src").into_iter();
    files
        .filter(|(path, _)| !["lib.rs", "main.rs"].contains(&path.as_str()))
        .map(|(path, text)| (path.split('/').next().unwrap().to_owned(), path, text))
        .collect()
}

fn each_folder_imports_only_from_those_before_it() {
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    for (folder, path, text) in sources() {
        let own = rank(&folder).unwrap_or_else(|| panic!("{path} is in no layer"));
        for rest in text.split("crate::").skip(1) {
            let used = rest.split(|c: char| !c.is_ascii_lowercase()).next().unwrap();
            // This also refuses `crate::{a, b}`, which would hide its layers from this test.
            assert!(rank(used).is_some_and(|used| used <= own), "{path} uses `crate::{used}`");
        }
    }
}

fn making_a_chart_touches_nothing_outside() {
    for (_, path, text) in
        sources().into_iter().filter(|(folder, ..)| folder == "chart" || folder == "olm")
    {
        for outside in ["crate::system", "std::fs", "std::env", "std::process"] {
            assert!(!text.contains(outside), "{path} uses {outside}");
        }
    }
}
