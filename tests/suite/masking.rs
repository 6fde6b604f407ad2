//! What `diff` keeps out of a review: a Secret's data, copies of it, and files that git ignores.

use crate::review::{compared, concerns, pods};
use crate::secrets::CANARY;
use crate::support::{Helm, Sandbox, assert_contains, config_map, object};

tests! {
    []: copies_of_a_secret_s_data_are_masked, an_encoded_copy_is_masked, a_copy_as_a_number_is_masked, a_copy_as_a_key_is_masked,
        a_secret_hides_no_alarm;
    [Helm]: a_default_that_may_feed_a_secret_is_masked;
    [Helm, Git, Kustomize]: ignored_data_is_not_shown;
}

fn copies_of_a_secret_s_data_are_masked() {
    let release = |word: &str| {
        let secret = object("v1", "Secret", "s", &format!("stringData: {{k: {CANARY}-{word}}}"));
        let inner = format!("{{kind: Secret, stringData: {{k: {CANARY}{word}}}}}");
        pods("", &format!("args: ['--url=db://me:{CANARY}-{word}@db']"))
            + &secret
            + &config_map("c", &format!("{{file: '{inner}'}}"))
            + &object("example.com/v1", "Bundle", "b", &format!("spec: {{objects: [{inner}]}}"))
    };
    for flags in ["", "--json", "--markdown"] {
        for old in [release("one"), config_map("c", "{}")] {
            let printed =
                compared(&old, &release("two"), flags) + &compared(&release("two"), &old, flags);
            assert!(!printed.contains(CANARY), "{printed}");
        }
    }
    assert_contains(
        &compared(&release("one"), &release("two"), ""),
        &["stringData.k: (hidden) → (hidden, changed)", "db://me:(hidden, changed)@db"],
    );
}

fn an_encoded_copy_is_masked() {
    let secret = object("v1", "Secret", "s", "stringData: {a: password}");
    let copy = config_map("c", "{auth: 'Basic cGFzc3dvcmQ='}");
    let review = compared(&secret, &format!("{secret}\n---\n{copy}"), "--markdown");
    assert_contains(&review, &["Basic (hidden)"]);
    assert!(!review.contains("cGFzc3dvcmQ"));
}

fn a_copy_as_a_number_is_masked() {
    let secret = object("v1", "Secret", "s", "stringData: {pin: '90817263'}");
    let copy = object("example.com/v1", "Lock", "l", "spec: {pin: 90817263}");
    let review = compared(&secret, &(secret.clone() + &copy), "--markdown");
    assert_contains(&review, &["pin: (hidden)"]);
    assert!(!review.contains("90817263"));
}

fn a_copy_as_a_key_is_masked() {
    let release = |word: &str, user: &str| {
        object("v1", "Secret", "s", &format!("stringData: {{k: {CANARY}-{word}, l: {CANARY}-z}}"))
            + &config_map("tokens", &format!("{{{CANARY}-{word}: {user}, {CANARY}-z: guest}}"))
    };
    for new in [release("one", "robot"), release("two", "admin")] {
        for flags in ["", "--json", "--markdown"] {
            let printed = compared(&release("one", "admin"), &new, flags);
            assert!(printed.contains("admin") && !printed.contains(CANARY), "{printed}");
        }
    }
}

fn a_secret_hides_no_alarm() {
    let secret = object("v1", "Secret", "s", "stringData: {a: Unconfined, b: seccompProfile}");
    let loose = pods("", "securityContext: {seccompProfile: {type: Unconfined}}");
    assert_eq!(concerns(&(pods("", "") + &secret), &(loose + &secret)), ["more-privilege"]);
}

fn a_default_that_may_feed_a_secret_is_masked() {
    let sandbox = Sandbox::new();
    let secret = object("v1", "Secret", "s", "stringData: {k: {{ quote .Values.password }} }");
    for (chart, more) in [
        ("old", "level: info\nresources: {a: true, b: true}"),
        ("new", "level: debug\nresources: {a: true, b: false}\ntoken: CANARY"),
    ] {
        sandbox
            .write(&format!("{chart}/Chart.yaml"), "{apiVersion: v2, name: demo, version: 1.0.0}");
        let values =
            format!("auth: false\npassword: CANARY-{chart}\n{more}").replace("CANARY", CANARY);
        sandbox.write(&format!("{chart}/values.yaml"), values);
        sandbox.write(
            &format!("{chart}/templates/c.yaml"),
            config_map("c", "{k: {{ .Values.level }} }"),
        );
        sandbox.write(
            &format!("{chart}/templates/s.yaml"),
            format!("{{{{ if .Values.auth }}}}\n{secret}{{{{ end }}}}"),
        );
    }
    let printed = ["", "--json", "--markdown"]
        .map(|flags| Helm::V4.drive(&sandbox, &format!("diff old new {flags}")).ok().stdout)
        .concat();
    assert!(!printed.contains(CANARY), "{printed}");
    assert_contains(
        &printed,
        &[
            "level: info → debug",
            "resources.b: true → false",
            "password: (hidden) → (hidden, changed)",
        ],
    );
}

fn ignored_data_is_not_shown() {
    let sandbox = Sandbox::new();
    sandbox.git("init -q");
    sandbox.write(".gitignore", "*.env\n");
    sandbox.write("base/local.env", format!("TOKEN={CANARY}\n"));
    sandbox.write("base/kustomization.yaml", "configMapGenerator: [{name: c, envs: [local.env]}]");
    sandbox.write("old.yaml", config_map("other", "{a: b}"));
    let diff = |flags: &str| {
        let command = format!("diff old.yaml -f base --name demo --version 1.0.0 {flags}");
        Helm::V4.drive(&sandbox, &command)
    };
    for flags in ["--markdown", "--html page.html"] {
        let run = diff(flags).exits(2, &["a file that git ignores", "--show-secrets"]);
        assert!(!format!("{run:?}").contains(CANARY));
    }
    assert!(!sandbox.path("page.html").exists());
    assert_contains(&diff("--markdown --show-secrets").ok().stdout, &[CANARY]);
}
