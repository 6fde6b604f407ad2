//! Bad input gets one error, with its place and its fix, and nothing is written.

use crate::support::{Sandbox, config_map, deployment, object};

tests! {
    []: bad_manifests, bad_settings, bad_flags, differing_duplicates_show_both_places, a_secret_is_not_quoted,
        a_fault_in_one_chart_leaves_all_unwritten, errors_and_warnings_come_as_json, warnings_can_be_denied_or_allowed;
}

#[track_caller]
pub fn assert_refused(sandbox: &Sandbox, arguments: &str, words: &[&str]) {
    let run = sandbox.run(arguments).exits(2, words).exits(2, &["help: "]);
    assert_eq!(run.stderr.matches("error: ").count(), 1, "{}", run.stderr);
    assert_eq!(run.stdout, "");
    assert!(!sandbox.path("dist").exists());
}

fn bad_manifests() {
    let rows: [(&[u8], &[&str]); 13] = [
        (b"", &["`in.yaml` is empty", "release.toml:4"]),
        (b"# only\n---\n", &["no Kubernetes objects"]),
        (b"a: 1\nb: [2\nc: 3\n", &["invalid YAML", "in.yaml:"]),
        (b"a:\n\tb: 1\n", &["invalid YAML", "in.yaml:2"]),
        (b"Just some prose.\n", &["not a Kubernetes manifest", "in.yaml:1", "Just some prose."]),
        (b"---\nreplicaCount: 1\n", &["has no apiVersion", "in.yaml:2", "replicaCount: 1"]),
        (b"apiVersion: v1\nkind: Pod\nmetadata: {}\n", &["has no metadata.name"]),
        (b"apiVersion: v1\nkind: Pod\nmetadata:\n  name: 12\n", &["must be a string", "in.yaml:4", "name: 12"]),
        (b"apiVersion: v1\nkind: Pod\nmetadata:\n  generateName: a-\n", &["generateName", "in.yaml:4"]),
        (b"apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  labels: [a]\n", &["must be a map", "in.yaml:5"]),
        (b"resources:\n- a.yaml\n", &["a kustomization", "name its folder"]),
        (b"a: 1\nb: caf\xe9\n", &["not UTF-8", "in.yaml:2"]),
        (b"{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {helm.sh/hook: crd-install}}}", &["silently drop"]),
    ];
    for (manifests, words) in rows {
        let sandbox = Sandbox::with("", "");
        sandbox.write("in.yaml", manifests);
        assert_refused(&sandbox, "build", words);
    }
}

fn bad_settings() {
    let manifests = deployment("one", "a:1") + &deployment("two", "b:1");
    for (settings, words) in [
        (
            "descripton = 'x'",
            &["unknown key `descripton`", "did you mean `description`?", "release.toml:5"][..],
        ),
        ("appVersion = '1'", &["did you mean `app-version`?"]),
        ("crds = 'subcharts'", &["did you mean `subchart`?"]),
        ("allow = ['zzz']", &["use one of", "key-collision"]),
        ("keywords = 'one'", &["release.toml:5", "write a list"]),
        ("home = nothing", &["release.toml:5"]),
        ("home = 'example.com'", &["is not a URL"]),
        ("kube-version = 'recent'", &["not a range"]),
        ("values.nameOverride = 2031-04-09", &["cannot hold a date", "in quotes"]),
        ("values.nameOverride = nan", &["cannot hold this number"]),
        ("kube-version = '>=1.25 | <1.20'", &["not a range"]),
        ("maintainers = [{name = 'Team', email = 'team'}]", &["not an email address"]),
        (
            "exclude = ['Deployment/tow']",
            &["matches no object", "the nearest: Deployment/two", "release.toml:5"],
        ),
        ("exclude = ['two']", &["not a KIND/NAME pattern"]),
        ("exclude = ['*/*']", &["leave no object"]),
        ("main = 'Deployment/*'", &["matches several", "Deployment/one, Deployment/two"]),
        ("main = 'Job/one'", &["matches no workload"]),
        ("keys = {'Deployment/one' = 'rbac'}", &["reserved"]),
        ("keys = {'Deployment/*' = 'same'}", &["both have the value key `same`"]),
        ("keys = {'Deployment/three' = 'three'}", &["`Deployment/three` matches no"]),
        ("mentions.follow = ['x']", &["matches no doubtful mention"]),
        ("[[chart]]\nname = 'Demo'", &["two charts are named", "release.toml:2"]),
    ] {
        assert_refused(&Sandbox::with(&manifests, settings), "build", words);
    }
}

fn bad_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", deployment("one", "a:1"));
    sandbox.write("config/default/kustomization.yaml", "resources: []");
    for (flags, words) in [
        ("", &["has no manifests", "kustochart init"][..]),
        ("-f in.yaml", &["has no name", "--name"]),
        ("-f in.yaml --name a", &["has no version", "--version"]),
        ("-f in.yaml --name ../a --version 1.0.0", &["not a valid chart name"]),
        ("-f in.yaml --name a --version 1.2", &["`1.2` is not a SemVer version"]),
        ("-f in.yaml --name a --version 01.2.3", &["leading zero"]),
        ("-f in.yaml --name a --version 1.0.0 --source-namespace A_B", &["not a valid namespace"]),
        ("-f in.yaml --name a --version 1.0.0 --image a@sha256:12", &["not an image reference"]),
        ("-f in.yaml --name a --version 1.0.0 --image b=c:1", &["names no image", "one of: a"]),
        ("-f in.yaml -f *.yml --name a --version 1.0.0", &["`*.yml` matches no file"]),
        (
            "-f in.yaml -f - --name a --version 1.0.0",
            &["standard input is empty", "kustomize build"],
        ),
        ("-f config --name a --version 1.0.0", &["config/default below it"]),
        ("--config gone.toml", &["cannot read gone.toml"]),
        ("--chart a", &["no chart named `a`"]),
    ] {
        assert_refused(&sandbox, &format!("package {flags}"), words);
    }
}

fn differing_duplicates_show_both_places() {
    let sandbox = Sandbox::with(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  k: one\n",
        "",
    );
    sandbox
        .write("more.yaml", format!("# more\n{}", sandbox.read("in.yaml").replace("one", "two")));
    assert_refused(
        &sandbox,
        "build -f *.yaml",
        &["ConfigMap/a", "data.k", "in.yaml:5", "k: one", "more.yaml:6", "k: two"],
    );
}

fn a_secret_is_not_quoted() {
    let secret = |value| {
        format!(
            "---\napiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nstringData:\n  k: {value}\n"
        )
    };
    let run = Sandbox::with(&(secret("hunter1") + &secret("hunter2")), "")
        .run("build")
        .exits(2, &["stringData.k"]);
    assert!(!run.stderr.contains("hunter"));
}

fn a_fault_in_one_chart_leaves_all_unwritten() {
    let sandbox = Sandbox::with(
        &config_map("a", "{}"),
        "[[chart]]\nname = 'other'\nversion = '1.0.0'\nmanifests = ['gone']",
    );
    assert_refused(&sandbox, "build", &["`gone` matches no file", "release.toml:8"]);
    assert_refused(&sandbox, "build --name third", &["--chart"]);
    sandbox.run("build --chart demo").quiet();
}

fn errors_and_warnings_come_as_json() {
    let sandbox = Sandbox::with(&(config_map("a", "{k: '1', k: '2'}") + "---\nprose\n"), "");
    let answer = sandbox.run("build --json").exits(2, &[]).json();
    assert_eq!(answer["error"]["places"], serde_json::json!([{"file": "in.yaml", "line": 4}]));
    assert_eq!(answer["warnings"][0]["name"], "duplicate-key");
}

fn warnings_can_be_denied_or_allowed() {
    let hook = object("v1", "Pod", "a", "")
        .replace("name: 'a'", "name: a, resourceVersion: '7', annotations: {helm.sh/hook: test}");
    let sandbox = Sandbox::with(&hook, "");
    sandbox.run("build --deny-warnings").exits(1, &["warning[helm-hook]", "in.yaml:2"]);
    assert!(!sandbox.path("dist").exists());
    sandbox.configure("allow = ['helm-hook', 'live-object']");
    sandbox.run("build --deny-warnings").quiet();
}
