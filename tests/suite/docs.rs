//! What the docs and the help texts show is run as it is written.

use std::fs;

use crate::support::{Helm, Run, Sandbox, repository};

tests! {
    []: the_configurations_load, the_links_lead_somewhere, every_page_is_listed, each_warning_has_a_remedy;
    [Helm, Kustomize, Git, Gpg]: the_commands_of_the_docs_run, the_examples_of_the_help_run;
    [Helm, Kustomize, Git, Cluster]: the_commands_that_need_a_cluster_run;
}

fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let mut names: Vec<String> = docs
        .filter(|name| name.ends_with(".md"))
        .chain(["CHANGELOG.md".into(), "CONTRIBUTING.md".into(), "README.md".into()])
        .collect();
    names.sort();
    names
        .into_iter()
        .map(|name| (fs::read_to_string(repository(&name)).unwrap(), name))
        .map(|(text, name)| (name, text))
        .collect()
}

/// The blocks that stand alone. Those of the tutorial build on each other, and have their own test.
fn blocks(language: &str) -> Vec<String> {
    let of_page = |text: &str| {
        text.split(&format!("```{language}\n"))
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let pages = pages().into_iter().filter(|(name, _)| name != "docs/tutorial.md");
    pages.flat_map(|(_, text)| of_page(&text)).collect()
}

/// Those that start kustochart. Building and testing it is what CI does anyway.
fn is_ours(line: &&str) -> bool {
    line.contains("kustochart ") && !line.starts_with("cargo ")
}

fn needs_a_cluster(line: &str) -> bool {
    line.starts_with("kustochart install")
        || line.starts_with("kustochart rehearse")
        || line.contains("--cluster")
}

/// A PATH on which `kustochart` is the one under test, and `helm` is Helm 4.
pub fn path_with_our_programs(sandbox: &Sandbox) -> String {
    sandbox.write(".home/bin/.keep", "");
    for (name, program) in
        [("helm", Helm::V4.program()), ("kustochart", env!("CARGO_BIN_EXE_kustochart").into())]
    {
        std::os::unix::fs::symlink(program, sandbox.path(".home/bin").join(name)).unwrap();
    }
    format!("{}:{}", sandbox.path(".home/bin").display(), std::env::var("PATH").unwrap())
}

/// A kubebuilder project with one release behind it, and the files that the examples name.
fn project(is_initialised: bool) -> Sandbox {
    let sandbox = Sandbox::new();
    // Without the objects whose CRDs a bare cluster lacks.
    let example = Sandbox::example().read("in.yaml");
    let own = example.split("---\n").filter(|text| {
        !text.contains("apiVersion: cert-manager") && !text.contains("apiVersion: monitoring")
    });
    sandbox.write("config/default/all.yaml", own.collect::<Vec<_>>().join("---\n"));
    sandbox.write("config/default/kustomization.yaml", "resources: [all.yaml]");
    sandbox.write(
        "deploy/overlays/production/kustomization.yaml",
        "resources: [../../../config/default]",
    );
    let manifests = sandbox.tool("kustomize", "build config/default");
    ["old.yaml", "new.yaml"].iter().for_each(|name| sandbox.write(name, &manifests));
    sandbox.write("mine.yaml", "replicas: 3");
    sandbox.run("build -f old.yaml --name demo --version 1.2.0 --out charts").ok();
    ["old", "hand-written"]
        .iter()
        .for_each(|name| sandbox.copy(&sandbox.path("charts/demo"), &format!("charts/{name}")));
    sandbox.write("charts/existing/Chart.yaml", "{apiVersion: v2, name: demo, version: 1.1.0}");
    sandbox.write(".home/.keep", "");
    if is_initialised {
        sandbox.run("init --name demo --version 1.2.0").ok();
        sandbox.append("release.toml", "[publish.directory]\npath = 'site'\n");
        ["build", "package"].iter().for_each(|command| drop(sandbox.run(command).ok()));
    }
    sandbox.write(".gitignore", ".home");
    ["init -q", "add .", "commit -q -m start", "tag v1.2.0"]
        .iter()
        .for_each(|step| drop(sandbox.git(step)));
    sandbox
}

fn run_all(lines: &[&str]) {
    let sandbox = project(
        !["kustochart init", "kustochart import"].iter().any(|start| lines[0].starts_with(start)),
    );
    if lines[0].starts_with("kustochart sync") {
        sandbox.write(
            "release.toml",
            "[[chart]]\noverlay = 'charts/existing'\nfollows = ['config/default']",
        );
        Helm::V4.drive(&sandbox, "sync --accept").ok();
    }
    let _gpg = lines
        .iter()
        .any(|line| line.contains("--sign"))
        .then(|| crate::support::Gpg::with_key(&sandbox, ""));
    let path = path_with_our_programs(&sandbox);
    for line in lines {
        // No pod ever runs on the test cluster, and it has one context.
        let line = line
            .replace(" --wait", "")
            .replace(" -- --kube-context staging", "")
            .replace("| less", "| cat");
        let run = Run::of(sandbox.command("bash", "-o pipefail -c").arg(&line).env("PATH", &path));
        assert_eq!(run.code, 0, "{line}\n{}{}", run.stdout, run.stderr);
    }
}

fn help_examples() -> Vec<String> {
    let help = |command: &str| Sandbox::new().run(&format!("{command} --help")).ok().stdout;
    let top = help("");
    let commands = top
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let examples = |text: String| {
        let (_, shown) = text.split_once("\nExample").unwrap();
        shown
            .lines()
            .skip(1)
            .map_while(|line| line.strip_prefix("  "))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    commands.filter(|command| *command != "help").chain([""]).map(help).flat_map(examples).collect()
}

fn every_page_is_listed() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let (_, list) = readme.split_once("\n## Docs\n").unwrap();
    for (name, _) in pages().iter().filter(|(name, _)| name != "README.md") {
        assert!(list.contains(&format!("]({name})")), "{name}");
    }
}

fn each_warning_has_a_remedy() {
    let source = fs::read_to_string(repository("src/support/diagnostic.rs")).unwrap();
    let variants = source.split_once("pub enum Lint {").unwrap().1.split_once('}').unwrap().0;
    let lines: Vec<&str> = variants.lines().map(str::trim).collect();
    // What the schema skips is never given.
    let given: Vec<String> = (lines.windows(2).filter(|pair| pair[0] != "#[schemars(skip)]"))
        .filter_map(|pair| pair[1].strip_suffix(','))
        .map(|variant| format!("`{}`", variant.to_lowercase()))
        .collect();
    assert!(given.len() > 40);
    let page = fs::read_to_string(repository("docs/warnings.md")).unwrap();
    let rows = page.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    let remedied: String = rows
        .filter(|cells| cells.len() == 5 && !cells[3].is_empty())
        .map(|cells| cells[1].replace('-', ""))
        .collect();
    for name in given {
        assert!(remedied.contains(&name), "{name}");
    }
}

fn the_commands_of_the_docs_run() {
    let blocks = blocks("sh");
    let runs = blocks.iter().map(|block| {
        block.lines().filter(is_ours).filter(|line| !needs_a_cluster(line)).collect::<Vec<_>>()
    });
    assert!(runs.filter(|lines| !lines.is_empty()).map(|lines| run_all(&lines)).count() >= 7);
}

fn the_examples_of_the_help_run() {
    let examples = help_examples();
    assert!(examples.len() > 20);
    examples.iter().filter(|line| !needs_a_cluster(line)).for_each(|line| run_all(&[line]));
}

fn the_commands_that_need_a_cluster_run() {
    let shown = [blocks("sh"), help_examples()].concat();
    let mut lines: Vec<&str> =
        shown.iter().flat_map(|block| block.lines()).filter(|line| needs_a_cluster(line)).collect();
    lines.sort_by_key(|line| line.contains("install"));
    lines.dedup();
    assert!(lines.len() >= 2);
    run_all(&lines);
}

/// A block may be a fragment, so this stops at the first thing that it lacks. An unknown key or a wrong type comes before that.
fn the_configurations_load() {
    let blocks = blocks("toml");
    assert!(blocks.len() > 10);
    for block in blocks {
        let sandbox = Sandbox::new();
        sandbox.write(
            "release.toml",
            if block.contains("[[chart]]") { block.clone() } else { format!("[[chart]]\n{block}") },
        );
        let error =
            sandbox.run("build --json --version 1.0.0").exits(2, &[]).json()["error"]["message"]
                .to_string();
        assert!(
            ["has no manifests", "has no name", "matches no file", "cannot read"]
                .iter()
                .any(|lack| error.contains(lack)),
            "{error}\n{block}"
        );
    }
}

fn the_links_lead_somewhere() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (name, text) in pages() {
        for link in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() {
                repository(&name)
            } else {
                repository(&name).with_file_name(file)
            };
            assert!(path.exists(), "{name}: {link}");
            let target = fs::read_to_string(path).unwrap_or_default();
            assert!(
                wanted.is_empty()
                    || target.lines().any(|line| line.starts_with('#') && anchor(line) == wanted),
                "{name}: {link}"
            );
        }
    }
}
