//! The pages that `explain --html` and `diff --html` write, in a real browser.

use serde_json::json;

use crate::support::browser::{Browser, ENTER, TAB};
use crate::support::{
    Helm, Sandbox, assert_contains, config_map, corpus, deployment, object, workload,
};

tests! {
    [Helm, Chromium]: the_picture_has_the_references, the_values_can_be_searched, a_switch_shows_what_comes_and_goes,
        each_account_has_its_rights, it_fits_a_phone_and_the_dark, a_hand_written_chart_has_a_page,
        a_diff_marks_the_changes, text_stays_text_and_secrets_stay_hidden;
    [Helm, Chromium, Corpus]: no_boxes_overlap_in_large_charts;
    [Helm]: a_default_that_may_reach_a_secret_is_hidden;
    [Chromium]: the_browser_reports_errors_and_requests;
    []: another_file_is_not_overwritten;
}

fn explained(sandbox: &Sandbox, flags: &str) -> Browser {
    Helm::V4.drive(sandbox, &format!("explain --html page.html {flags}")).ok();
    Browser::open_file(&sandbox.path("page.html"))
}

fn arrows(page: &Browser) -> Vec<String> {
    let all = "[...document.querySelectorAll('svg path')].map(({dataset}) => dataset.from + ' > ' + dataset.to)";
    serde_json::from_value(page.eval(all)).unwrap()
}

fn the_picture_has_the_references() {
    let page = explained(&Sandbox::whole_example(), "");
    let arrows = arrows(&page);
    for arrow in [
        "ValidatingWebhookConfiguration/parcel-validating > Service/parcel-webhook-service",
        "CustomResourceDefinition/routes.parcel.example.com > Certificate/parcel-serving-cert",
        "Service/parcel-webhook-service > Deployment/parcel-controller-manager",
        "Deployment/parcel-controller-manager > Certificate/parcel-serving-cert",
        "Deployment/parcel-controller-manager > ServiceAccount/parcel-controller-manager",
    ] {
        assert!(arrows.iter().any(|drawn| drawn == arrow), "{arrow}: {arrows:#?}");
    }
    assert_eq!(page.texts("a.chip[data-object]"), ["depots.parcel.example.com"]);

    // From the keyboard, the first box comes after the switch, and opens its object.
    page.type_into("#switch", TAB);
    assert!(!page.texts("path.lit").is_empty());
    let name = page.eval("document.activeElement.dataset.object");
    page.type_into(":focus", ENTER);
    let (kind, name) = name.as_str().unwrap().split_once('/').unwrap();
    assert_contains(
        &page.texts(".object pre").concat(),
        &[&format!("kind: {kind}"), &format!("name: {name}")],
    );
    page.close();
}

fn the_values_can_be_searched() {
    let page = explained(&Sandbox::whole_example(), "");
    assert!(page.texts(".value").len() > 100);
    page.type_into("[data-filter=value]", "Number SPEC.REPLICAS manager.replicas");
    assert_eq!(page.texts(".value b"), ["controllerManager.replicas"]);
    assert_eq!(page.texts(".value pre"), ["1"]);
    assert_eq!(page.texts(".value li"), ["Deployment/parcel-controller-manager spec.replicas"]);
    assert!(page.texts("output")[0].starts_with("1 of "));
    page.close();
}

fn a_switch_shows_what_comes_and_goes() {
    let page = explained(&Sandbox::whole_example(), "");
    assert_eq!(page.texts("[data-setting]"), [""; 0]);
    assert_eq!(
        page.texts("td:has([value='certificates.mode=generated']) pre"),
        ["\"certManager\""]
    );
    page.type_into("button[value='certificates.mode=generated']", ENTER);
    assert_eq!(page.texts("[data-setting] .added"), ["Secret/parcel-webhook-tls"]);
    assert_eq!(
        page.texts("[data-setting] .removed"),
        ["Certificate/parcel-serving-cert", "Issuer/parcel-selfsigned"]
    );
    assert_eq!(page.texts(".box.goes .name"), ["parcel-selfsigned", "parcel-serving-cert"]);
    page.click("[data-setting]:not([hidden]) .added");
    assert_contains(&page.texts(".object pre").concat(), &["tls.key: (hidden)"]);

    page.type_into("#switch", "monitoring.serviceMonitor");
    assert_contains(&page.texts("[data-setting] .added").concat(), &["ServiceMonitor/"]);
    assert_eq!(page.texts(".box.goes"), [""; 0]);
    page.close();
}

const RIGHTS: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: [''], resources: [pods, services], verbs: [watch, get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, name: default, namespace: demo-system}]
---
";

fn each_account_has_its_rights() {
    let page = explained(&Sandbox::with(&[RIGHTS, &deployment("a", "a:1")].concat(), ""), "");
    assert_eq!(page.texts(".holder summary"), ["ServiceAccount/default used by Deployment/a"]);
    assert_eq!(
        page.texts(".holder tbody :is(th, td)"),
        ["pods, services", "whole cluster", "get watch"]
    );
    page.close();
}

fn it_fits_a_phone_and_the_dark() {
    let page = explained(&Sandbox::whole_example(), "");
    page.resize(360);
    page.eval("document.querySelectorAll('details').forEach(it => it.open = true)");
    assert_eq!(page.eval("document.documentElement.scrollWidth <= innerWidth"), true);
    let brightness = |scheme: &str| {
        page.emulate(
            "setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        ["backgroundColor", "color"].map(|of| {
            page.eval(&format!("+getComputedStyle(document.body).{of}.match(/\\d+/)[0]"))
                .as_u64()
                .unwrap()
                > 128
        })
    };
    assert_eq!([brightness("light"), brightness("dark")], [[true, false], [false, true]]);
    page.close();
}

fn hand_written() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("release.toml", "[[chart]]\noverlay = 'chart'\n");
    sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: kept, version: 1.0.0}");
    sandbox.write(
        "chart/values.yaml",
        "# -- The image.\nimage: a:1\npassword: hunter2\nextra: {enabled: false}\n",
    );
    sandbox.write("chart/templates/a.yaml", deployment("a", "{{ .Values.image }}"));
    let secret = object("v1", "Secret", "s", "stringData: {password: '{{ .Values.password }}'}");
    sandbox.write("chart/templates/s.yaml", secret);
    let extra = config_map("extra", "{who: '{{ required \"who?\" .Values.who }}'}");
    sandbox.write(
        "chart/templates/extra.yaml",
        format!("{{{{ if .Values.extra.enabled }}}}\n{extra}\n{{{{ end }}}}"),
    );
    sandbox
}

fn a_hand_written_chart_has_a_page() {
    let sandbox = hand_written();
    Helm::V4
        .drive(&sandbox, "explain --html page.html -- --set extra.enabled=true")
        .exits(3, &["who?", "after `--`"]);
    assert!(!sandbox.path("page.html").exists());

    let page = explained(&sandbox, "-- --set who=me");
    assert!(!sandbox.read("page.html").contains("hunter2"));
    page.type_into("[data-filter=value]", "the image");
    assert_contains(&page.texts(".value").concat(), &["a:1", "containers.[name=", "].image"]);
    page.type_into("#switch", "extra");
    assert_contains(&page.texts("[data-setting] .added").concat(), &["ConfigMap/", "extra"]);
    page.close();
}

fn a_default_that_may_reach_a_secret_is_hidden() {
    let sandbox = hand_written();
    sandbox.append(
        "chart/values.yaml",
        "users: [{name: a, password: in-list}]\nmode: none\nlater: in-mode\n",
    );
    let secret = |name, password: &str| {
        object("v1", "Secret", name, &format!("stringData: {{url: 'u:{password}@db'}}"))
    };
    let each =
        ["{{ range .Values.users }}\n---", &secret("{{ .name }}", "{{ .password }}"), "{{ end }}"];
    sandbox.write("chart/templates/users.yaml", each.join("\n"));
    let one = [
        r#"{{ if eq .Values.mode "basic" }}"#,
        &secret("later", "{{ .Values.later }}"),
        "{{ end }}",
    ];
    sandbox.write("chart/templates/later.yaml", one.join("\n"));
    Helm::V4.drive(&sandbox, "explain --html page.html").ok();
    let page = sandbox.read("page.html");
    assert!(!page.contains("in-list") && !page.contains("in-mode"));
    assert_contains(&page, &["<pre>&quot;a:1&quot;</pre>"]);
}

fn a_diff_marks_the_changes() {
    let secret =
        |password| object("v1", "Secret", "s", &format!("stringData: {{password: {password}}}"));
    let job = |image| workload("Job", "once", &format!("{{name: a, image: '{image}'}}"));
    let old = [
        deployment("a", "a:1"),
        config_map("gone", "{a: b}"),
        secret("hunter2-old"),
        job("a:1"),
        config_map("same", "{a: b}"),
    ];
    let sandbox =
        Sandbox::built(&[RIGHTS, &old.join("\n---\n")].concat(), "public-secrets = ['Secret/s']");
    sandbox.copy(&sandbox.path("dist/demo"), "old");
    sandbox.write("old.yaml", sandbox.read("in.yaml"));
    let new = [
        deployment("a", "a:2"),
        deployment("b", "a:2"),
        secret("hunter2-new"),
        job("a:2"),
        config_map("same", "{a: b}"),
    ];
    sandbox.write("in.yaml", RIGHTS.replace("watch", "delete") + &new.join("\n---\n"));

    for sides in ["old.yaml in.yaml", "old"] {
        assert_contains(
            &Helm::V4.drive(&sandbox, &format!("diff {sides} --html page.html")).ok().stdout,
            &["Security"],
        );
        assert!(!sandbox.read("page.html").contains("hunter2"));
        let page = Browser::open_file(&sandbox.path("page.html"));
        assert_eq!(page.texts(".findings summary")[0], "Security");
        let marked = page.texts("[data-object]:is(.added, .changed, .removed)");
        assert_eq!(marked.len(), 5, "{marked:?}");
        assert_contains(
            &marked.join("|"),
            &["gone · removed", "a · changed", "b · added", "s · changed", "once"],
        );
        assert_eq!(page.texts(".holder .chip.added"), ["+ delete"]);
        assert_eq!(page.texts(".holder .chip.removed"), ["watch"]);
        page.click("[data-object='Deployment/a']");
        page.click("[id='Deployment/a'] a");
        assert_contains(&page.texts(".line.added").concat(), &["a:2"]);
        if sides == "old" {
            page.type_into("[data-filter=value]", "b.replicas");
            assert_eq!(page.texts(".value .tag"), ["added"]);
        }
        page.close();
    }
}

fn text_stays_text_and_secrets_stay_hidden() {
    let text = "</pre></script><img src=//example.com/x onerror=alert(1)><@ title @>";
    let manifests = [
        config_map("c", &json!({"page": text}).to_string()),
        object(
            "rbac.authorization.k8s.io/v1",
            "Role",
            "\"><b id=odd>",
            "rules: [{apiGroups: [''], resources: ['<b id=odd>'], verbs: [get]}]",
        ),
        object("v1", "Secret", "s", "stringData: {password: hunter2}"),
    ];
    let settings = format!("description = {}\npublic-secrets = ['Secret/s']", json!(text));
    let sandbox = Sandbox::with(&manifests.join("\n---\n"), &settings);
    let page = explained(&sandbox, "");
    assert_eq!(page.texts("header p"), [text]);
    assert_eq!(page.eval("document.querySelectorAll('img, #odd').length"), 0);
    page.click("a[data-object='ConfigMap/c']");
    assert_contains(&page.texts(".object pre").concat(), &[text]);
    page.close();

    assert!(!sandbox.read("page.html").contains("hunter2"));
    Helm::V4.drive(&sandbox, "explain --html page.html --show-secrets").ok();
    assert_contains(&sandbox.read("page.html"), &["hunter2"]);
}

fn no_boxes_overlap_in_large_charts() {
    const OVERLAPS: &str = "(boxes => boxes.flatMap((a, at) => boxes.slice(0, at).filter(b =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length)(
        [...document.querySelectorAll('.box')].map(it => it.getBoundingClientRect()))";
    for name in ["keda", "kube-prometheus"] {
        let file = corpus().unwrap().join(format!("real/{name}.yaml"));
        let flags =
            format!("-f {} --name demo --version 1.0.0 --public-secret Secret/*", file.display());
        let page = explained(&Sandbox::new(), &flags);
        assert!(page.texts(".box.workload").len() >= 3, "{name}");
        assert_eq!(page.eval(OVERLAPS), 0, "{name}");
        page.close();
    }
}

fn the_browser_reports_errors_and_requests() {
    let sandbox = Sandbox::new();
    sandbox.write("page.html", "<img src=beside.png><script>undefinedName()</script>");
    let complaints = Browser::open_file(&sandbox.path("page.html")).complaints();
    assert!(
        complaints.iter().any(|line| line.starts_with("file:") && line.ends_with("beside.png"))
    );
    assert_contains(&complaints.concat(), &["undefinedName"]);
}

fn another_file_is_not_overwritten() {
    let manifests = deployment("a", "a:1");
    let sandbox = Sandbox::with(&manifests, "");
    for command in ["explain --html in.yaml", "diff --html in.yaml other.yaml", "explain --html ."]
    {
        sandbox.run(command).exits(2, &["will not be overwritten", "name a new file"]);
    }
    sandbox.run("explain --html new/").exits(2, &["not the name of a file"]);
    sandbox.run("explain --html new/a.html").exits(2, &["a folder that does not exist"]);
    assert_eq!(sandbox.read("in.yaml"), manifests);
}
