//! A Secret's data is neither published nor printed, unless the maintainer says so.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::{
    Helm, Run, Sandbox, assert_contains, config_map, deployment, object, workload,
};

tests! {
    []: approval_is_by_name, the_bundle_holds_nothing_that_is_required, errors_do_not_quote_a_secret,
        what_is_required_is_nowhere_in_the_chart, a_default_is_data_too;
    [Kustomize]: what_kustomize_copies_from_it_is_refused;
    [Helm]: no_command_writes_it, each_printed_remedy_works, no_command_prints_it, the_stamps_of_an_export_are_in_no_artifact,
        a_hand_written_secret_is_not_released;
}

pub const CANARY: &str = "canary-of-the-secret";
const REQUIRED: &str = "[[chart.expose]]\nvalue = 'password'\ntarget = 'Secret/login'\npath = 'stringData.password'\nrequired = true\n";

fn manifests() -> String {
    deployment("demo-a", "example.com/demo:v1")
        + &object("v1", "Secret", "login", &format!("stringData: {{password: {CANARY}}}"))
}

fn has_canary(text: &str) -> bool {
    text.contains(CANARY) || text.contains(BASE64_STANDARD.encode(CANARY).trim_end_matches('='))
}

/// Neither the output of a run, nor any file or archive that it may have written, has the canary.
#[track_caller]
pub fn assert_kept_secret(sandbox: &Sandbox, run: &Run) {
    assert!(!has_canary(&run.stdout) && !has_canary(&run.stderr), "{run:?}");
    for folder in ["dist", "public"] {
        for (path, text) in sandbox.files(folder) {
            let is_archive = path.ends_with("gz");
            let text = if is_archive {
                sandbox.tool("tar", &format!("-xzOf {folder}/{path}"))
            } else {
                text
            };
            assert!(!has_canary(&text), "{folder}/{path}");
        }
    }
}

fn no_command_writes_it() {
    let sandbox = Sandbox::with(&manifests(), "[bundle]");
    for command in
        ["build", "package", "bundle", "release --to ./public", "release --to ./public --dry-run"]
    {
        let run = Helm::V4
            .drive(&sandbox, command)
            .exits(1, &["Secret/login", "in.yaml:4", "public-secrets"]);
        assert!(!run.stderr.contains("\"secret-data\""), "{run:?}");
        assert_kept_secret(&sandbox, &run);
        assert_eq!(sandbox.files("").len(), 2);
    }
}

fn each_printed_remedy_works() {
    let sandbox = Sandbox::with(&manifests(), "");
    let refusal = sandbox.run("build --json").exits(1, &[]).json();
    let lines = refusal["error"]["help"].as_str().unwrap().lines().collect::<Vec<_>>();
    let remedies = lines.split(|line| !line.starts_with("  ")).filter(|lines| !lines.is_empty());
    let published = remedies.map(|remedy| {
        let sandbox = Sandbox::with(&manifests(), &remedy.join("\n"));
        Helm::V4.drive(&sandbox, "release --to ./public").ok();
        has_canary(&sandbox.tool("tar", "-xzOf public/demo-1.0.0.tgz"))
    });
    assert_eq!(published.collect::<Vec<_>>(), [false, false, true]);
}

fn approval_is_by_name() {
    let other = object("v1", "Secret", "other", "data: {k: eA==}");
    let empty = object("v1", "Secret", "empty", "data: {k: ''}");
    let sandbox =
        Sandbox::with(&(manifests() + &other + &empty), "public-secrets = ['Secret/login']");
    sandbox.run("package").exits(1, &["the data of: Secret/other\n"]);
    sandbox.run("package --public-secret Secret/other").quiet();
    sandbox.configure("allow = ['secret-data']");
    sandbox.run("package").quiet();
    sandbox.configure(
        "[[chart.expose]]\nvalue = 'k'\ntarget = 'Secret/*'\npath = 'type'\ndefault = 'Opaque'",
    );
    sandbox.run("package").exits(1, &["Secret/login, Secret/other"]);
}

fn the_bundle_holds_nothing_that_is_required() {
    let sandbox =
        Sandbox::with(&manifests(), &format!("allow = ['secret-data']\n{REQUIRED}[bundle]"));
    let run = sandbox.run("build").exits(1, &["bundle would publish", "under [bundle]"]);
    assert_kept_secret(&sandbox, &run);
    sandbox.append("release.toml", "exclude = ['Secret/login']");
    assert_kept_secret(&sandbox, &sandbox.run("build").ok());
    assert!(sandbox.path("dist/demo-bundle").exists());
}

fn no_command_prints_it() {
    let exposed = REQUIRED.replace("required = true", "");
    for rules in ["", &exposed] {
        let sandbox = Sandbox::with(&manifests(), &format!("allow = ['secret-data']\n{rules}"));
        Helm::V4.drive(&sandbox, "release --to ./public").ok();
        sandbox.replace("in.yaml", CANARY, &format!("{CANARY}-2"));
        for command in [
            "check",
            "verify dist/demo",
            "diff dist/demo",
            "explain",
            "preview",
            "release --to ./public",
        ] {
            for format in ["", "--json"] {
                let run = Helm::V4.drive(&sandbox, &format!("{command} {format}"));
                assert!(run.code < 2 && !has_canary(&format!("{run:?}")), "{command}: {run:?}");
            }
        }
        assert_contains(&sandbox.run("check --show-secrets").exits(1, &[]).stdout, &[CANARY]);
    }
}

fn errors_do_not_quote_a_secret() {
    let block = format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nstringData:\n  password: {CANARY}"
    );
    for broken in [
        format!("{block}: [\n"),
        format!("{block}\n  password: {CANARY}-2\n"),
        format!("{block}\n---\n{block}-2\n"),
        block.replace("{name: s}", "{}"),
        manifests().replace("name: 'login'", "name: login, labels: {a: 1}"),
    ] {
        let run = Sandbox::with(&broken, "allow = ['secret-data']").run("build --deny-warnings");
        assert!(
            run.code > 0 && run.stderr.contains("in.yaml") && !has_canary(&run.stderr),
            "{run:?}"
        );
    }
}

fn the_stamps_of_an_export_are_in_no_artifact() {
    let stamps = format!(
        "uid: '1-{CANARY}', resourceVersion: '7', managedFields: [{{manager: {CANARY}}}], \
         ownerReferences: [{{name: {CANARY}}}], annotations: {{ours: kept, kapp.k14s.io/original: {CANARY}, \
         kubectl.kubernetes.io/last-applied-configuration: '{{\"stringData\": {{\"password\": \"{CANARY}\"}}}}'}}, namespace:"
    );
    let service = object(
        "v1",
        "Service",
        "s",
        "spec: {clusterIP: 10.0.0.7, clusterIPs: [10.0.0.7], ports: [{port: 80}]}",
    );
    let exported = (manifests() + &service).replace("namespace:", &stamps);
    let sandbox =
        Sandbox::with(&exported, &format!("{REQUIRED}[bundle]\nexclude = ['Secret/login']"));
    assert_kept_secret(&sandbox, &Helm::V4.drive(&sandbox, "release --to ./public").ok());
    let service = &sandbox.render("--set password=p")["Service/s"];
    assert_eq!(service["metadata"]["annotations"], json!({"ours": "kept"}));
    assert_eq!(service["spec"].get("clusterIP"), None);
}

fn a_hand_written_secret_is_not_released() {
    let sandbox = Sandbox::with(&deployment("demo-a", "example.com/demo:v1"), "overlay = 'chart'");
    let template = |password: &str| {
        let secret =
            "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData:\n  password: ";
        sandbox.write("chart/templates/login.yaml", format!("{secret}{password}\n"));
        Helm::V4.drive(&sandbox, "release --to ./public")
    };
    assert_kept_secret(&sandbox, &template(CANARY).exits(1, &["Secret/login"]));
    sandbox.write("chart/values.yaml", "login: false");
    let switched = format!(
        "{{{{ if .Values.login }}}}\n{}{{{{ end }}}}",
        sandbox.read("chart/templates/login.yaml")
    );
    sandbox.write("chart/templates/login.yaml", switched);
    Helm::V4.drive(&sandbox, "release --to ./public").exits(1, &["Secret/login"]);
    template("{{ randAlphaNum 20 | quote }}").ok();

    sandbox.write("release.toml", "[[chart]]\noverlay = 'chart'");
    sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: whole, version: 1.0.0}");
    sandbox.write("chart/ci/test-values.yaml", "password: sample");
    let required = r#"{{ required "give one" .Values.password }}"#;
    template(&format!("{required}\n  other: {CANARY}")).exits(1, &["Secret/login"]);
    template(required).ok();
}

fn what_is_required_is_nowhere_in_the_chart() {
    let pod =
        |more: &str| workload("Deployment", "a", &format!("{{name: app, image: 'a:1', {more}}}"));
    let variable = pod("env: [{name: URL, value: 'db://X'}]");
    for (manifests, rule) in [
        (&variable, "path = 'spec.template.spec.containers.0.env.0.value'"),
        (&variable, "path = 'spec.template.spec.containers.0.env.0.value'\ntext = 'X'"),
        (
            &pod("args: [--token=X]"),
            "path = 'spec.template.spec.containers.0.args'\nflag = '--token'",
        ),
        (&pod("command: [run, X]"), "path = 'spec.template.spec.containers.0.command.1'"),
        (
            &pod("livenessProbe: {httpGet: {port: 1, path: /X}}"),
            "path = 'spec.template.spec.containers.0.livenessProbe.httpGet.path'",
        ),
        (&config_map("a", "{token: X}"), "path = 'data.token'"),
        (&config_map("a", "{settings: 'token: X'}"), "path = 'data.settings.token'"),
        (&object("example.com/v1", "Thing", "a", "spec: {token: X}"), "path = 'spec.token'"),
    ] {
        let rule =
            format!("[[chart.expose]]\nvalue = 'token'\ntarget = '*/a'\nrequired = true\n{rule}");
        let sandbox = Sandbox::with(&manifests.replace('X', CANARY), &rule.replace('X', CANARY));
        assert_kept_secret(&sandbox, &sandbox.run("build").ok());
    }
}

fn a_default_is_data_too() {
    let (empty, optional) =
        (manifests().replace(CANARY, "''"), REQUIRED.replace("required = true\n", ""));
    for (manifests, settings) in [
        (empty.clone(), format!("{optional}default = '{CANARY}'")),
        (empty, format!("{optional}[chart.values]\npassword = '{CANARY}'")),
        (manifests(), format!("overlay = 'chart'\n{REQUIRED}")),
        (
            manifests()
                .replace(&format!("{{password: {CANARY}}}"), &format!("'password:{CANARY}'")),
            String::new(),
        ),
    ] {
        let sandbox = Sandbox::with(&manifests, &settings);
        sandbox.write("chart/values.yaml", format!("password: {CANARY}"));
        let run = sandbox.run("package").exits(1, &["Secret/login"]);
        assert_kept_secret(&sandbox, &run);
    }
}

fn what_kustomize_copies_from_it_is_refused() {
    for withheld in [REQUIRED, "exclude = ['Secret/login']"] {
        let sandbox = Sandbox::with("", withheld);
        sandbox.replace("release.toml", "in.yaml", "config");
        sandbox.write("config/all.yaml", manifests());
        sandbox.write(
            "config/kustomization.yaml",
            "resources: [all.yaml]\nreplacements:\n- source: {kind: Secret, name: login, fieldPath: stringData.password}\n  \
             targets: [{select: {kind: Deployment}, fieldPaths: [metadata.annotations.copy], options: {create: true}}]",
        );
        assert_kept_secret(
            &sandbox,
            &sandbox.run("package").exits(1, &["kustomize copies", "login"]),
        );
    }
}
