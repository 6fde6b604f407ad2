//! A key that sets another container or field in the next release.

use crate::support::{
    Helm, Sandbox, assert_contains, config_map, deployment, findings_on_every_route, object,
    pair_file, workload,
};

tests! {
    [Helm, Git]: a_sidecar_that_takes_the_keys_breaks, a_key_that_leaves_its_field_behind_breaks,
        a_key_may_follow_its_field_to_a_new_name;
    [Helm]: a_new_tag_changes_the_meaning_of_no_key, a_false_may_be_left_out_where_that_means_false;
}

const MOVED: &str = "breaking value-meaning-changed";

fn pod(containers: &str) -> String {
    workload("Deployment", "web", containers)
}

fn expose_flag(flag: &str) -> String {
    format!(
        "[[chart.expose]]\nvalue = 'level'\ndescription = 'How much.'\ntarget = 'Deployment/web'\npath = 'spec.template.spec.containers.*.args'\nflag = '{flag}'"
    )
}

fn a_sidecar_that_takes_the_keys_breaks() {
    let [old, new] = ["old.yaml", "new.yaml"].map(|file| pair_file("values-sidecar-first", file));
    let (findings, sandbox) = findings_on_every_route((&old, ""), (&new, ""));
    assert_eq!(findings[0], MOVED);
    assert_eq!(sandbox.auto_version(), "2.0.0");
    let rendered = sandbox.render("--set opController.image.tag=mine");
    assert_eq!(rendered.container("proxy")["image"], "example.com/proxy:mine");
    assert_contains(
        &Helm::V4.drive(&sandbox, "diff --json old/demo").ok().stdout,
        &["opController.resources: it now sets containers.[name=proxy].resources"],
    );

    sandbox.configure("main-containers.'Deployment/*' = 'controller'");
    assert_eq!(sandbox.auto_version(), "1.1.0");
}

fn a_key_that_leaves_its_field_behind_breaks() {
    let flags = pod("{name: app, image: 'a:1', args: [--log=info, --trace=info]}");
    let two = deployment("a", "a:1") + &deployment("b", "b:1");
    let maps = config_map("a", "{}") + &config_map("b", "{}");
    let pins = |a, b| format!("keys = {{'Deployment/a' = '{a}', 'Deployment/b' = '{b}'}}");
    let toggle = |name| {
        format!(
            "[[chart.toggle]]\nvalue = 'more'\ndescription = 'More.'\ntarget = 'ConfigMap/{name}'"
        )
    };
    let renamed_behind_a_sidecar = pod("{name: proxy, image: 'p:1'}, {name: other, image: 'a:2'}");
    for (old, new) in [
        ((&flags, expose_flag("--log")), (&flags, expose_flag("--trace"))),
        ((&two, pins("x", "y")), (&two, pins("y", "x"))),
        ((&maps, toggle("a")), (&maps, toggle("b"))),
        ((&flags, String::new()), (&renamed_behind_a_sidecar, String::new())),
    ] {
        let (findings, _) = findings_on_every_route((old.0, &old.1), (new.0, &new.1));
        assert_eq!(findings[0], MOVED, "{}", new.1);
    }
}

fn a_key_may_follow_its_field_to_a_new_name() {
    let old = pod("{name: app, image: 'a:1', args: [--log=info]}");
    let new = pod("{name: other, image: 'a:1', args: [--new, --verbosity=info]}");
    let (findings, _) =
        findings_on_every_route((&old, &expose_flag("--log")), (&new, &expose_flag("--verbosity")));
    assert_eq!(findings, ["fix object-changed", "fix value-default-changed"]);
}

fn a_new_tag_changes_the_meaning_of_no_key() {
    let sandbox = Sandbox::new();
    let write = |chart: &str, tag: &str, registry: &str| {
        let containers = format!(
            "{{name: app, image: '{registry}{{{{ .Values.image.repository }}}}:{tag}{{{{ if .Values.fips }}}}-fips{{{{ end }}}}'}}, \
            {{{{ if .Values.proxy.enabled }}}} {{name: proxy, image: 'example.com/proxy:{tag}'}} {{{{ end }}}}"
        );
        sandbox.write(&format!("{chart}/Chart.yaml"), "{apiVersion: v2, name: a, version: 1.0.0}");
        let values = "image:\n  repository: team/app\nproxy:\n  enabled: false\nfips: false\n";
        sandbox.write(&format!("{chart}/values.yaml"), values);
        sandbox
            .write(&format!("{chart}/templates/a.yaml"), workload("Deployment", "a", &containers));
    };
    write("old", "v1.0.0", "");
    write("new", "v1.0.1", "");
    assert_contains(&Helm::V4.drive(&sandbox, "diff old new").ok().stdout, &["a patch change"]);

    let pinned = format!("v1.0.1@sha256:{}", "a".repeat(64));
    for (tag, registry) in [("v1.0.1", "example.com/"), (&pinned, "")] {
        write("new", tag, registry);
        let review = Helm::V4.drive(&sandbox, "diff old new").ok().stdout;
        assert_contains(
            &review,
            &["value-meaning-changed", "image.repository: it no longer gives"],
        );
    }
}

fn a_false_may_be_left_out_where_that_means_false() {
    for (field, verdict) in [("hostNetwork", "No changes"), ("hostUsers", "value-meaning-changed")]
    {
        let sandbox = Sandbox::new();
        let always = format!("{field}: {{{{ .Values.enabled }}}}");
        let if_true = format!("{{{{ if .Values.enabled }}}} {field}: true {{{{ end }}}}");
        for (chart, text) in [("old", always), ("new", if_true)] {
            sandbox
                .write(&format!("{chart}/Chart.yaml"), "{apiVersion: v2, name: a, version: 1.0.0}");
            sandbox.write(&format!("{chart}/values.yaml"), "enabled: true");
            let pod = object("v1", "Pod", "a", &format!("spec: {{restartPolicy: Never, {text} }}"));
            sandbox.write(&format!("{chart}/templates/a.yaml"), pod);
        }
        assert_contains(&Helm::V4.drive(&sandbox, "diff old new").ok().stdout, &[verdict]);
    }
}
