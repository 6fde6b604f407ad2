//! The order of the folders in `src/`.

use crate::support::{Sandbox, repository};

tests! {
    []: the_files_of_chart_import_each_other_in_no_circle, each_folder_imports_only_from_those_before_it, making_a_chart_touches_nothing_outside;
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

/// The files and folders of `src/chart/`, each with those that it imports.
fn imports_within_chart() -> std::collections::BTreeMap<String, Vec<String>> {
    let files = crate::support::Sandbox::new();
    files.copy(&repository("src/chart"), "chart");
    let files = files.files("chart");
    let module = |path: &str| path.split(['/', '.']).next().unwrap().to_owned();
    let words = |text: &str| {
        Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned))
    };
    // `mod.rs` passes some names on.
    let home = |word: &String| {
        let mut lines = files["mod.rs"]
            .split("use ")
            .map(|rest| words(rest.trim_start_matches("self::").split(';').next().unwrap()));
        lines
            .find(|line| line[1..].contains(word) && line[0] != "crate")
            .map_or(word.clone(), |line| line[0].clone())
    };
    let mut imports = std::collections::BTreeMap::<String, Vec<String>>::new();
    for (path, text) in
        files.iter().filter(|(path, _)| !["mod.rs", "tests.rs"].contains(&path.as_str()))
    {
        let is_top = !path.contains('/') || *path == format!("{}/mod.rs", module(path));
        let uses = text.split("\nuse ").filter_map(|rest| {
            let line = rest.split(';').next()?;
            line.strip_prefix("crate::chart::").or(line.strip_prefix("super::").filter(|_| is_top))
        });
        let firsts = uses.flat_map(|line| {
            if line.starts_with('{') { words(line) } else { words(line)[..1].to_vec() }
        });
        imports
            .entry(module(path))
            .or_default()
            .extend(firsts.filter(|word| !word.is_empty()).map(|word| home(&word)));
    }
    imports
}

fn the_files_of_chart_import_each_other_in_no_circle() {
    let mut open = imports_within_chart();
    assert!(open["assembly"].contains(&"layout".to_owned()));
    while let Some(leaf) = open
        .keys()
        .find(|&name| open[name].iter().all(|other| other == name || !open.contains_key(other)))
    {
        open.remove(&leaf.clone());
    }
    assert_eq!(Vec::from_iter(open.keys()), [""; 0]);
}
