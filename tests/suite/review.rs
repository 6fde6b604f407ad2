//! What a reviewer reads in `diff`: values, security first, and the rendered changes.

use serde_json::{Value, json};

use crate::findings::pair;
use crate::secrets::CANARY;
use crate::support::{Helm, Sandbox, assert_contains, config_map, fault, object};

tests! {
    []: privilege_comes_first_and_values_are_shown, items_go_by_their_keys, what_loosens_is_an_alarm_and_the_way_back_is_none,
        what_is_new_is_looked_into, a_new_policy_may_open_what_others_closed, an_alarm_that_breaks_says_so, a_pipe_outside_a_table_stays, text_of_manifests_stays_text,
        a_long_review_fits_a_comment, restarts_are_named, power_beside_the_pod_s_spec_is_an_alarm, the_main_namespace_s_level_is_compared;
    [Helm]: a_new_option_is_looked_into, chance_is_no_change, a_published_chart_s_level_is_compared, hooks_without_names_of_their_own_are_reviewed,
        a_library_chart_is_compared_by_its_values, release_notes_have_values_and_no_diffs;
}

pub fn compared(old: &str, new: &str, flags: &str) -> String {
    pair(old, new).run(&format!("diff old.yaml new.yaml {flags}")).ok().stdout
}

fn findings(old: &str, new: &str) -> Vec<Value> {
    let answer: Value = serde_json::from_str(&compared(old, new, "--json")).unwrap();
    answer["findings"].as_array().unwrap().clone()
}

pub fn concerns(old: &str, new: &str) -> Vec<String> {
    let mut all = Vec::from_iter(
        findings(old, new).iter().filter_map(|it| Some(it["security"].as_str()?.to_owned())),
    );
    all.dedup();
    all
}

/// A Deployment with more fields in its pod, and in its container.
pub fn pods(pod: &str, container: &str) -> String {
    let spec =
        format!("{{containers: [{{name: app, image: 'example.com/a:1', {container}}}], {pod}}}");
    object("apps/v1", "Deployment", "a", &format!("spec: {{template: {{spec: {spec}}}}}"))
}

fn privilege_comes_first_and_values_are_shown() {
    let (old, new) = (fault("review.old"), fault("review.new"));
    assert_eq!(
        compared(&old, &new, ""),
        "Security
  more-privilege
    Deployment/demo-manager: containers[manager].securityContext.privileged: (none) → true

What installers notice
  pods-restart
    Deployment/demo-manager
  object-changed
    Deployment/demo-manager: containers[manager].resources.limits.memory: 1Gi → 64Mi

This is a patch change.
"
    );
    assert_contains(
        &compared(&old, &new, "--markdown"),
        &[
            "change.\n\n### Security\n",
            "memory`: `1Gi` → `64Mi`",
            "```diff\n@@",
            "+            privileged: true\n",
        ],
    );
    let [memory, context] = &findings(&old, &new)[..] else { panic!("not two findings") };
    assert_eq!(memory["item"], "spec.template.spec.containers.0.resources.limits.memory");
    assert_eq!([&memory["old"], &memory["new"], &context["class"]], ["1Gi", "64Mi", "fix"]);
    let field = "spec.template.spec.containers[manager].securityContext.privileged";
    assert_eq!(
        context["changes"],
        json!([{"field": field, "old": null, "new": true, "security": "more-privilege"}])
    );
}

fn items_go_by_their_keys() {
    let old = pods(
        "",
        "args: [run, --a=1, --b=1, --port, p80], env: [{name: A, value: x}, {name: B, value: z}]",
    );
    let new = pods(
        "",
        "args: [run, --new, --a=1, --b=2, --port, p81], env: [{name: C, value: w}, {name: A, value: v}]",
    );
    let text = compared(&old, &new, "");
    let mut lines =
        Vec::from_iter(text.lines().filter_map(|line| line.trim().strip_prefix("containers")));
    lines.sort();
    assert_eq!(
        lines,
        [
            "[app].args[--b]: --b=1 → --b=2",
            "[app].args[--new]: (none) → --new",
            "[app].args[--port]: p80 → p81",
            "[app].env[A].value: x → v",
            "[app].env[B]: {name: B, value: z} → (none)",
            "[app].env[C]: (none) → {name: C, value: w}",
        ]
    );
}

fn webhook(fields: &str) -> String {
    let hooks = format!("webhooks: [{{name: a.example.com, {fields}}}]");
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "w", &hooks)
}

fn rule(resources: &str) -> String {
    webhook(&format!(
        "rules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [{resources}]}}]"
    ))
}

fn service(spec: &str) -> String {
    object("v1", "Service", "s", &format!("spec: {{ports: [{{port: 80}}], {spec}}}"))
}

fn what_loosens_is_an_alarm_and_the_way_back_is_none() {
    let context = |fields: &str| pods("", &format!("securityContext: {{{fields}}}"));
    let of_pod = |fields: &str| pods(fields, "");
    let host = |path: &str, mount: &str| {
        pods(
            &format!("volumes: [{{name: v, hostPath: {{path: {path}}}}}]"),
            &format!("volumeMounts: [{{name: v, mountPath: /v, {mount}}}]"),
        )
    };
    let balancer =
        |range: &str| service(&format!("type: LoadBalancer, loadBalancerSourceRanges: [{range}]"));
    let excluded = |names: &str| {
        webhook(&format!(
            "namespaceSelector: {{matchExpressions: [{{key: k, operator: NotIn, values: [{names}]}}]}}"
        ))
    };
    let policy = |spec: &str| {
        object(
            "networking.k8s.io/v1",
            "NetworkPolicy",
            "p",
            &format!("spec: {{podSelector: {{}}, {spec}}}"),
        )
    };
    let from = |peer: &str| policy(&format!("ingress: [{{from: [{{{peer}}}]}}]"));
    let role = |verbs: &str| {
        object(
            "rbac.authorization.k8s.io/v1",
            "Role",
            "r",
            &format!("rules: [{{resources: [pods], verbs: [{verbs}]}}]"),
        )
    };
    let plain = of_pod("");
    for (tight, loose, concern) in [
        (context("privileged: false"), context("privileged: true"), "more-privilege"),
        (
            context("capabilities: {add: [A]}"),
            context("capabilities: {add: [A, B]}"),
            "more-privilege",
        ),
        (context("runAsUser: 1"), context("runAsUser: 0"), "more-privilege"),
        (
            context("allowPrivilegeEscalation: false"),
            context("allowPrivilegeEscalation: true"),
            "more-privilege",
        ),
        (plain.clone(), context("seccompProfile: {type: Unconfined}"), "more-privilege"),
        (
            context("capabilities: {drop: [ALL]}"),
            context("capabilities: {drop: [A]}"),
            "less-hardening",
        ),
        (context("readOnlyRootFilesystem: true"), plain.clone(), "less-hardening"),
        (of_pod("securityContext: {runAsNonRoot: true}"), plain.clone(), "less-hardening"),
        (
            of_pod("securityContext: {seccompProfile: {type: RuntimeDefault}}"),
            plain.clone(),
            "less-hardening",
        ),
        (plain.clone(), of_pod("hostNetwork: true"), "host-access"),
        (plain.clone(), of_pod("hostPID: true"), "host-access"),
        (plain.clone(), pods("", "ports: [{containerPort: 80, hostPort: 80}]"), "host-access"),
        (host("/var/log", ""), host("/var", ""), "host-access"),
        (host("/var", "readOnly: true"), host("/var", ""), "host-access"),
        (rule("pods"), rule("'*'"), "wider-webhook"),
        (rule("'*'"), rule("'*/*'"), "wider-webhook"),
        (excluded("a, b"), excluded("a"), "wider-webhook"),
        (service(""), service("type: NodePort"), "opened-to-the-outside"),
        (service(""), service("externalIPs: [192.0.2.1]"), "opened-to-the-outside"),
        (balancer("10.1.0.0/16"), balancer("10.0.0.0/8"), "opened-to-the-outside"),
        (role("get"), role("get, delete"), "new-rights"),
        (policy("ingress: [{ports: [{port: 80}]}]"), policy("ingress: [{}]"), "less-hardening"),
        (policy("ingress: []"), policy("ingress: [{from: [{podSelector: {}}]}]"), "less-hardening"),
        (
            from("ipBlock: {cidr: 10.1.0.0/16}"),
            from("ipBlock: {cidr: 10.0.0.0/8}"),
            "less-hardening",
        ),
        (
            from("namespaceSelector: {matchLabels: {a: b}}"),
            from("namespaceSelector: {}"),
            "less-hardening",
        ),
        (
            policy(""),
            policy("").replace("Selector: {}", "Selector: {matchLabels: {a: b}}"),
            "less-hardening",
        ),
        (policy("policyTypes: [Ingress, Egress]"), policy(""), "less-hardening"),
        (policy("egress: [{ports: [{port: 53}]}]"), policy(""), "less-hardening"),
    ] {
        assert_eq!(concerns(&tight, &loose), [concern], "{loose}");
        assert_eq!(concerns(&loose, &tight), [""; 0], "back from {loose}");
    }
    let [apart, merged] =
        ["{port: 1}]}, {ports: [{port: 2}", "{port: 1, protocol: TCP}, {port: 2}"]
            .map(|ports| policy(&format!("ingress: [{{ports: [{ports}]}}]")));
    assert_eq!(concerns(&apart, &merged), [""; 0]);
    let moved = of_pod("securityContext: {runAsNonRoot: true}");
    assert_eq!(concerns(&context("runAsNonRoot: true, runAsUser: 1"), &moved), [""; 0]);
    assert_eq!(concerns(&plain, &plain.replace("a:1", "b:2")), [""; 0]);
    assert_eq!(
        concerns(&plain, &plain.replace("example.com/", "example.org/")),
        ["another-registry"]
    );
}

fn what_is_new_is_looked_into() {
    let old = pods("", "securityContext: {runAsNonRoot: true, readOnlyRootFilesystem: true}");
    let sidecar = "containers: [{name: side, image: 'example.org/s:1', securityContext: {privileged: true}}, ";
    let agent = pods("hostPID: true", "").replace("'a'", "agent");
    let new = old.replace("containers: [", sidecar)
        + &agent
        + &rule("pods")
        + &service("type: LoadBalancer");
    let text = compared(&old, &new, "");
    assert_contains(
        text.split("\n\n").next().unwrap(),
        &[
            "containers[side].securityContext.privileged: (none) → true",
            "containers[side].securityContext.runAsNonRoot, readOnlyRootFilesystem: not set",
            "containers[app].securityContext.runAsNonRoot, readOnlyRootFilesystem: not set",
            "containers[side].image: (none) → example.org/s:1",
            "Deployment/agent: hostPID: (none) → true",
            "webhooks[a.example.com].rules",
            "Service/s: spec.type: (none) → LoadBalancer",
        ],
    );
    assert_eq!(concerns(&old, &(old.clone() + &old.replace("'a'", "b"))), [""; 0]);
}

fn a_new_policy_may_open_what_others_closed() {
    let policy = |name: &str, app: &str, rules: &str| {
        let spec = format!("spec: {{podSelector: {{matchLabels: {{{app}}}}}, {rules}}}");
        object("networking.k8s.io/v1", "NetworkPolicy", name, &spec)
    };
    let old = policy("metrics", "app: a", "ingress: [{ports: [{port: 8443}]}]");
    for (app, rules, opens) in [
        ("app: a", "ingress: [{}]", true),
        ("", "ingress: [{ports: [{port: 9443}]}]", true),
        ("app: a, tier: b", "ingress: [{}]", true),
        ("app: a", "ingress: [{ports: [{port: 8443}], from: [{podSelector: {}}]}]", false),
        ("app: b", "ingress: [{}]", false),
        ("app: a", "egress: [{}]", false),
    ] {
        let found = concerns(&old, &(old.clone() + &policy("added", app, rules)));
        assert_eq!(found, Vec::from_iter(opens.then_some("less-hardening")), "{app} {rules}");
    }
    assert_eq!(concerns(&pods("", ""), &(pods("", "") + &old)), [""; 0]);

    let with_pods = |labels: &str| {
        let template = format!("template: {{metadata: {{labels: {{{labels}}}}}, ");
        pods("", "").replace("template: {", &template) + &old
    };
    for (labels, app, namespace, opens) in [
        ("app: a, tier: b", "tier: b", "demo-system", true),
        ("app: a, tier: c", "tier: b", "demo-system", false),
        ("app: a", "app: a", "elsewhere", false),
    ] {
        let added = policy("added", app, "ingress: [{}]").replace("demo-system", namespace);
        let found = concerns(&with_pods(labels), &(with_pods(labels) + &added));
        assert_eq!(found, Vec::from_iter(opens.then_some("less-hardening")), "{labels} {app}");
    }
}

fn an_alarm_that_breaks_says_so() {
    let job = |pod: &str| pods(pod, "").replace("apps/v1", "batch/v1").replace("Deployment", "Job");
    let text = compared(&job(""), &job("hostIPC: true"), "");
    assert!(text.starts_with("Security\n  host-access (BREAKING: immutable-field)\n"), "{text}");
    assert!(text.ends_with("This is a major change.\n"), "{text}");
}

fn a_pipe_outside_a_table_stays() {
    let crd = |more: &str| {
        let schema = format!(
            "{{type: object, properties: {{a: {{type: string}}, b: {{type: string}}}}, {more}}}"
        );
        let version = format!(
            "{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {schema}}}}}"
        );
        let spec = format!(
            "spec: {{group: example.com, names: {{kind: Demo, plural: demos}}, versions: [{version}]}}"
        );
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "demos.example.com", &spec)
    };
    let ruled =
        crd("maxProperties: 1, x-kubernetes-validations: [{rule: 'has(self.a) || has(self.b)'}]");
    let text = compared(&crd("maxProperties: 2"), &ruled, "--markdown");
    assert_contains(&text, &["`v1: has(self.a) || has(self.b)`", "`v1: maxProperties`: `2` → `1`"]);
}

fn text_of_manifests_stays_text() {
    let new = config_map("c", r#"{k: "```\n</details>\n@someone"}"#)
        + &config_map("</summary>@all", "{}");
    let text = compared(&config_map("c", "{k: a}"), &new, "--markdown");
    assert_contains(
        &text,
        &[
            r#"```` "```\n</details>\n@someone" ````"#,
            "\n````diff\n",
            "\n````\n\n</details>",
            "<code>ConfigMap/&lt;/summary&gt;@all</code>",
        ],
    );
}

fn a_long_review_fits_a_comment() {
    let maps = |word: &str| {
        config_map("small", &format!("{{k: {word}}}"))
            + &config_map("large", &format!("{{k: {}}}", word.repeat(40_000)))
    };
    let text = compared(&maps("é"), &maps("ü"), "--markdown");
    assert_contains(
        &text,
        &["<code>ConfigMap/small</code>", "1 of 2 diffs.\n\n- `ConfigMap/large`"],
    );
    assert!(text.len() < 2000, "{text}");

    let services = String::from_iter((0..1500).map(|number| {
        service("").replace("name: 's'", &format!("name: {}{number}", "s".repeat(40)))
    }));
    let text = compared(&services, &maps("a"), "--markdown");
    assert!((60_000..65_000).contains(&text.len()), "{}", text.len());
    assert_contains(&text, &["more lines. `kustochart diff --json` has every finding."]);
}

fn restarts_are_named() {
    let release = |hash: &str, data: &str| {
        config_map(&format!("c-{hash}"), data)
            + &pods(&format!("volumes: [{{name: v, configMap: {{name: c-{hash}}}}}]"), "")
    };
    let old = release("7hk2m9c4tb", "{k: a}");
    assert_eq!(
        findings(&old, &release("g556t8d2f4", "{k: b}"))[0]["restarts"],
        json!(["Deployment/a"])
    );
    for new in [
        release("7hk2m9c4tb", "{k: b}"),
        old.replace("spec: {template", "spec: {replicas: 2, template"),
    ] {
        assert!(!compared(&old, &new, "").contains("restart"), "{new}");
    }
}

fn release_notes_have_values_and_no_diffs() {
    let secret =
        |word: &str| object("v1", "Secret", "s", &format!("stringData: {{k: {CANARY}-{word}}}"));
    let sandbox = Sandbox::with(&(fault("review.old") + &secret("one")), "allow = ['secret-data']");
    Helm::V4.drive(&sandbox, "release --to ./public").ok();
    sandbox.write("in.yaml", fault("review.new") + &secret("two"));
    Helm::V4.drive(&sandbox, "release --to ./public --version 2.0.0").ok();
    let [notes, index] =
        ["demo-2.0.0/NOTES.md", "index.yaml"].map(|file| sandbox.read(&format!("public/{file}")));
    assert_contains(&notes, &["### Security", "`1Gi` → `64Mi`"]);
    assert_contains(&index, &["containers[manager].resources.limits.memory"]);
    assert!(
        !(notes.clone() + &index).contains(CANARY)
            && !notes.contains("<details>")
            && !index.contains("64Mi"),
        "{notes}{index}"
    );
}

fn power_beside_the_pod_s_spec_is_an_alarm() {
    let plain = pods("", "");
    let annotation = "template: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}, ";
    let volume = object("v1", "PersistentVolume", "v", "spec: {hostPath: {path: /}}");
    for (new, concern) in [
        (plain.replace("template: {", annotation), "more-privilege"),
        (format!("{plain}\n---\n{volume}"), "host-access"),
    ] {
        assert_eq!(concerns(&plain, &new), [concern]);
        assert_eq!(concerns(&new, &plain), [""; 0]);
    }
    let [here, elsewhere] = ["one", "other"].map(|namespace| {
        let hooks = format!("webhooks: [{{name: a.example.com, clientConfig: {{service: {{name: a, namespace: {namespace}}}}}}}]");
        let configuration = object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "w", &hooks);
        format!("{plain}\n---\n{configuration}")
    });
    assert_eq!(concerns(&here, &elsewhere), ["wider-webhook"]);
}

fn under_level(level: &str) -> String {
    let metadata =
        format!("{{name: demo-system, labels: {{pod-security.kubernetes.io/enforce: {level}}}}}");
    let pods = pods("", "").replace("name: 'a'", "name: 'a', namespace: demo-system");
    format!("{pods}\n---\n{{apiVersion: v1, kind: Namespace, metadata: {metadata}}}")
}

fn the_main_namespace_s_level_is_compared() {
    let [strict, loose] = ["restricted", "privileged"].map(under_level);
    assert_contains(
        &compared(&strict, &loose, ""),
        &["Security\n  less-hardening (BREAKING", "restricted → privileged"],
    );
    assert_eq!(concerns(&loose, &strict), [""; 0]);
    assert_eq!(compared(&loose, &loose, ""), "No changes.\n");
}

fn a_new_option_is_looked_into() {
    let sandbox = Sandbox::built(&pods("", ""), "");
    sandbox.write("debug/a.yaml", pods("hostPID: true", "").replace("name: 'a'", "name: 'debug'"));
    sandbox.append("release.toml", "[[chart.option]]\nvalue = 'debugging'\nadd = ['debug']\n");
    let review = Helm::V4.drive(&sandbox, "diff dist/demo").ok().stdout;
    assert_contains(&review, &["Security\n  host-access", "with debugging=true", "a minor change"]);
}

fn chance_is_no_change() {
    let sandbox = Sandbox::new();
    sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}");
    let template = config_map("c-{{ randAlpha 9 | lower }}", "{a: '{{ uuidv4 }}', b: fixed}");
    sandbox.write("chart/templates/c.yaml", &template);
    sandbox.copy(&sandbox.path("chart"), "old");
    assert_eq!(Helm::V4.drive(&sandbox, "diff old chart").ok().stdout, "No changes.\n");
    sandbox.replace("chart/templates/c.yaml", "fixed", "edited");
    assert_contains(
        &Helm::V4.drive(&sandbox, "diff old chart").ok().stdout,
        &["data.b: fixed → edited"],
    );
}

fn a_published_chart_s_level_is_compared() {
    let sandbox = Sandbox::built(&under_level("restricted"), "");
    assert_eq!(Helm::V4.drive(&sandbox, "diff dist/demo").ok().stdout, "No changes.\n");
    sandbox.write("in.yaml", under_level("privileged"));
    assert_contains(
        &Helm::V4.drive(&sandbox, "diff dist/demo").ok().stdout,
        &["Namespace/demo-system", "restricted → privileged", "a major change"],
    );
    let review = Helm::V4.drive(&sandbox, "diff dist/demo in.yaml").ok().stdout;
    assert_contains(&review, &["restricted → privileged"]);
}

fn hooks_without_names_of_their_own_are_reviewed() {
    let sandbox = Sandbox::new();
    for (chart, pod) in [("old", ""), ("new", "hostPID: true")] {
        let hook = |event: &str, pod: &str| {
            let metadata =
                format!("{{generateName: migrate-, annotations: {{helm.sh/hook: {event}}}}}");
            let spec = format!("{{containers: [{{name: a, image: 'example.com/a:1'}}], {pod}}}");
            format!("---\n{{apiVersion: v1, kind: Pod, metadata: {metadata}, spec: {spec} }}\n")
        };
        sandbox.write(&format!("{chart}/Chart.yaml"), "{apiVersion: v2, name: a, version: 1.0.0}");
        let mut hooks = [hook("pre-install", ""), hook("pre-upgrade", pod)];
        hooks.rotate_left(usize::from(chart == "old"));
        sandbox.write(&format!("{chart}/templates/hooks.yaml"), hooks.concat());
    }
    let review = Helm::V4.drive(&sandbox, "diff old new --html page.html").ok().stdout;
    assert_contains(&review, &["host-access", "Pod/migrate- (pre-upgrade): spec.hostPID"]);
    assert!(!review.contains("pre-install"), "{review}");
    assert_contains(&sandbox.read("page.html"), &["migrate- (pre-upgrade)"]);
}

fn a_library_chart_is_compared_by_its_values() {
    let sandbox = Sandbox::new();
    for (chart, values) in [("old", "{kept: 1, gone: 2}"), ("new", "kept: 1")] {
        let metadata = "{apiVersion: v2, name: a, version: 1.0.0, type: library}";
        sandbox.write(&format!("{chart}/Chart.yaml"), metadata);
        sandbox.write(&format!("{chart}/values.yaml"), values);
        sandbox.write(&format!("{chart}/templates/_a.tpl"), format!("{{{{/* {chart} */}}}}"));
    }
    let review = Helm::V4.drive(&sandbox, "diff old new --html page.html").ok().stdout;
    assert_contains(&review, &["value-removed", "gone", "a major change"]);
    assert_contains(&sandbox.read("page.html"), &["kept"]);

    sandbox.copy(&sandbox.path("new"), "application");
    sandbox.replace("application/Chart.yaml", "library", "application");
    let review = Helm::V4.drive(&sandbox, "diff application new").ok().stdout;
    assert_contains(&review, &["became-library", "a major change"]);
}
