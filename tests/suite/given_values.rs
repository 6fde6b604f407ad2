//! What an installer sets is honoured, or else refused or pointed out.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, config_map, deployment, fault, object};

tests! {
    [Helm]: a_null_within_a_map_removes_the_field, empty_text_counts_as_unset_where_kubernetes_refuses_it,
        placeholders_work_in_every_value, other_template_text_stays_and_is_pointed_out,
        extra_objects_follow_the_release, two_accounts_of_one_name_keep_their_rules,
        a_patch_goes_by_the_rendered_kind, a_habit_gets_our_key, a_monitor_goes_by_the_flags,
        added_objects_can_be_tuned, pods_share_annotations_and_spread_by_their_own_labels,
        placeholders_work_in_names_and_beside_template_text, a_later_field_of_kubernetes_gets_through,
        a_patching_job_follows_the_failure_policy;
}

fn chart(name: &str) -> Sandbox {
    Sandbox::built(&fault(&format!("chart/{name}")), "allow = ['app-version']")
}

fn may_get(resource: &str) -> Value {
    json!([{"apiGroups": [""], "resources": [resource], "verbs": ["get"]}])
}

fn a_null_within_a_map_removes_the_field() {
    let resources = json!({"limits": {"cpu": null}, "requests": {"cpu": null, "memory": "1Mi"}});
    let rendered =
        chart("null-in-resources").render_with(json!({"manager": {"resources": resources}}));
    assert_eq!(
        rendered.container("manager")["resources"],
        json!({"limits": {"memory": "128Mi"}, "requests": {"memory": "1Mi"}})
    );
}

fn empty_text_counts_as_unset_where_kubernetes_refuses_it() {
    let sandbox = chart("null-in-resources");
    let with = |nothing: Value| {
        let budget = json!({"enabled": true, "minAvailable": nothing, "maxUnavailable": 1});
        let resources = json!({"limits": {"cpu": nothing}});
        let manager = json!({"runtimeClassName": nothing, "podDisruptionBudget": budget, "resources": resources});
        sandbox.render_with(json!({"manager": manager}))
    };
    assert_eq!(with(json!("")), with(Value::Null));
    assert_eq!(with(json!(""))["PodDisruptionBudget/demo-manager"]["spec"]["maxUnavailable"], 1);
}

fn placeholders_work_in_every_value() {
    let sandbox = chart("placeholder-in-flags");
    let with = |text: &str, namespace: &str| {
        let manager = json!({
            "flags": {"skip-namespace": [text, "kube-system"]}, "extraArgs": [text],
            "env": {"PEER": text}, "podAnnotations": {"peer": text},
        });
        let extra = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}, "data": {"peer": text}});
        sandbox.render_with(
            json!({"manager": manager, "extraObjects": [extra], "namespaceOverride": namespace}),
        )
    };
    let text = "{{ .Release.Name }}.{{.Release.Namespace}}";
    assert_eq!(with(text, ""), with("test.elsewhere", ""));
    assert_eq!(with(text, "other"), with("test.other", "other"));
}

fn other_template_text_stays_and_is_pointed_out() {
    let written = "{{ .Release.Name }} in {{ .Release.Namespace }}";
    let manifests = deployment("a", "a:1") + &config_map("c", &format!("{{text: '{written}'}}"));
    let sandbox = Sandbox::built(&manifests, "");
    let notes = json!({"alert": "{{ $labels.pod }}", "version": "{{ .Chart.Version }}"});
    let rendered = sandbox.render_with(json!({"a": {"podAnnotations": notes}}));
    assert_eq!(rendered["Deployment/a"]["spec"]["template"]["metadata"]["annotations"], notes);
    assert_eq!(rendered["ConfigMap/c"]["data"]["text"], written);

    let text = sandbox.notes("-f given.json");
    assert_contains(&text, &["a.podAnnotations has {{ .Chart.Version }}"]);
    assert_eq!(
        [text.matches("WARNING").count(), sandbox.notes("").matches("WARNING").count()],
        [1, 0]
    );
}

fn extra_objects_follow_the_release() {
    let extra =
        |metadata: Value| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
    let own = json!({"name": "b", "namespace": "mine", "labels": {"team": "b"}, "annotations": {"n": "2"}});
    let rendered = chart("habits").render_with(json!({
        "namespaceOverride": "other", "global": {"commonLabels": {"team": "a"}, "commonAnnotations": {"n": 1}},
        "extraObjects": [extra(json!({"name": "a"})), extra(own.clone())],
    }));
    assert_eq!(
        rendered["ConfigMap/a"]["metadata"],
        json!({"name": "a", "namespace": "other", "labels": {"team": "a"}, "annotations": {"n": "1"}})
    );
    assert_eq!(rendered["ConfigMap/b"]["metadata"], own);
}

fn two_accounts_of_one_name_keep_their_rules() {
    let account =
        |resource| json!({"create": false, "name": "demo-shared", "extraRules": may_get(resource)});
    let accounts = json!({"web": account("secrets"), "db": account("nodes")});
    let rendered =
        chart("shared-account-extra-rules").render_with(json!({"serviceAccounts": accounts}));
    for (key, resource) in [("web", "secrets"), ("db", "nodes")] {
        let name = format!("demo-shared-extra-{key}");
        let binding = &rendered[&format!("ClusterRoleBinding/{name}")];
        assert_eq!(
            [&binding["roleRef"]["name"], &binding["subjects"][0]["name"]],
            [&name, "demo-shared"]
        );
        assert_eq!(rendered[&format!("ClusterRole/{name}")]["rules"], may_get(resource));
    }
}

fn a_patch_goes_by_the_rendered_kind() {
    let sandbox = chart("shared-account-extra-rules");
    let label = |kind| json!({"metadata": {"labels": {"kind": kind}}});
    for (namespaced, kind) in
        [(json!(true), "Role"), (json!(false), "ClusterRole"), (Value::Null, "ClusterRole")]
    {
        let rendered = sandbox.render_with(json!({
            "rbac": {"namespaced": namespaced}, "serviceAccounts": {"web": {"extraRules": may_get("secrets")}},
            "patches": {"Role/*": label("Role"), "ClusterRole/*": label("ClusterRole")},
        }));
        assert_eq!(rendered[&format!("{kind}/demo-web-extra")]["metadata"]["labels"]["kind"], kind);
    }
}

fn a_habit_gets_our_key() {
    let sandbox = Sandbox::built_example();
    for (values, ours) in [
        (json!({"image": {"tag": "v2"}}), "controllerManager.image.tag"),
        (json!({"replicaCount": 2}), "controllerManager.replicas"),
        (json!({"serviceAccount": {"create": false}}), "serviceAccounts.controllerManager.create"),
        (json!({"installCRDs": true}), "crds.enabled"),
    ] {
        assert_eq!(sandbox.refusal_of(values).matches(ours).count(), 2, "{ours}");
    }
    for key in ["imageRegistery", "image.registry"] {
        assert_contains(
            &sandbox.notes(&format!("--set global.{key}=x")),
            &["It has global.imageRegistry"],
        );
    }
    assert!(!sandbox.notes("--set global.postgresql.user=x").contains("does not read"));
}

fn a_monitor_goes_by_the_flags() {
    let rendered =
        chart("service-monitor-scheme").render("--set monitoring.serviceMonitor.enabled=true");
    let endpoint =
        |name: &str| &rendered[&format!("ServiceMonitor/{name}")]["spec"]["endpoints"][0];
    assert_eq!(
        [&endpoint("demo-plain")["scheme"], &endpoint("demo-secure")["scheme"]],
        [&Value::Null, &json!("https")]
    );
    assert!(endpoint("demo-secure")["bearerTokenFile"].is_string());
}

fn added_objects_can_be_tuned() {
    let service = object(
        "v1",
        "Service",
        "demo-web",
        "spec: {selector: {app: demo-plain}, ports: [{port: 8443}]}",
    );
    let sandbox = Sandbox::verified(
        &(fault("chart/service-monitor-scheme") + &service),
        "allow = ['app-version']",
    );
    let (rule, peers) = (json!({"action": "drop", "regex": "a"}), json!([{"podSelector": {}}]));
    let balancer = json!({"type": "LoadBalancer", "loadBalancerClass": "a", "loadBalancerSourceRanges": ["192.0.2.0/24"]});
    let mut web = balancer.clone();
    web["labels"] = json!({"tier": 1});
    let rendered = sandbox.render_with(json!({
        "monitoring": {"serviceMonitor": {"enabled": true, "scrapeTimeout": "5s", "relabelings": [rule], "metricRelabelings": [rule]}},
        "plain": {
            "networkPolicy": {"enabled": true, "from": peers, "egress": [{"to": peers}]},
            "podDisruptionBudget": {"enabled": true, "unhealthyPodEvictionPolicy": "AlwaysAllow"},
        },
        "secure": {"networkPolicy": {"enabled": true}},
        "services": {"web": web},
    }));
    let spec = |name: &str| &rendered[name]["spec"];
    let endpoint = &spec("ServiceMonitor/demo-secure")["endpoints"][0];
    assert_eq!([&endpoint["relabelings"][1], &endpoint["metricRelabelings"][0]], [&rule; 2]);
    assert_eq!(endpoint["scrapeTimeout"], "5s");

    let policy = spec("NetworkPolicy/demo-plain");
    assert_eq!([&policy["ingress"][0]["from"], &policy["egress"][0]["to"]], [&peers; 2]);
    assert_eq!(policy["policyTypes"], json!(["Ingress", "Egress"]));
    assert_eq!(spec("NetworkPolicy/demo-secure")["policyTypes"], json!(["Ingress"]));

    assert_eq!(spec("PodDisruptionBudget/demo-plain")["unhealthyPodEvictionPolicy"], "AlwaysAllow");
    for (field, value) in balancer.as_object().unwrap() {
        assert_eq!(spec("Service/demo-web")[field], *value);
    }
    assert_eq!(rendered["Service/demo-web"]["metadata"]["labels"]["tier"], "1");
}

fn pods_share_annotations_and_spread_by_their_own_labels() {
    let other = json!({"matchLabels": {"app": "other"}});
    let rendered = chart("habits").render_with(json!({
        "global": {"podAnnotations": {"a": "all", "b": "all"}},
        "manager": {
            "podAnnotations": {"b": "own"},
            "topologySpreadConstraints": [{"topologyKey": "zone"}, {"topologyKey": "node", "labelSelector": other}],
        },
    }));
    let spec = &rendered["Deployment/demo-manager"]["spec"];
    assert_eq!(spec["template"]["metadata"]["annotations"], json!({"a": "all", "b": "own"}));
    let constraints = &spec["template"]["spec"]["topologySpreadConstraints"];
    assert_eq!(
        [&constraints[0]["labelSelector"], &constraints[1]["labelSelector"]],
        [&spec["selector"], &other]
    );
}

fn placeholders_work_in_names_and_beside_template_text() {
    let annotations = "annotations: {alert: '{{ $labels.pod }}', argo: '{{ .Release.Namespace }}'}";
    let workload = fault("chart/user-placeholder")
        .replace("metadata: {labels:", &format!("metadata: {{{annotations}, labels:"));
    let manifests = fault("chart/shared-account-extra-rules") + "---\n" + &workload;
    let sandbox = Sandbox::built(&manifests, "allow = ['app-version']");
    let with = |name: &str, namespace: &str| {
        sandbox.render_with(json!({
            "namespaceOverride": format!("ops-{name}"), "rbac": {"namespaced": true, "namespaces": [namespace, "b"]},
            "serviceAccounts": {"web": {"name": format!("{name}-web")}}, "manager": {"podAnnotations": {"release": name}},
        }))
    };
    let rendered = with("{{ .Release.Name }}", "{{ .Release.Namespace }}");
    assert_eq!(rendered, with("test", "ops-test"));
    assert_eq!(
        rendered["Deployment/demo-manager"]["spec"]["template"]["metadata"]["annotations"],
        json!({"alert": "{{ $labels.pod }}", "argo": "{{ .Release.Namespace }}", "release": "test"})
    );
    assert_contains(
        &sandbox.refusal_of(json!({"namespaceOverride": "{{ .Chart.Name }}"})),
        &["pattern"],
    );

    let own = sandbox.render_with(json!({"namespaceOverride": "{{ .Release.Namespace }}-x"}));
    assert_eq!(own["Deployment/demo-manager"]["metadata"]["namespace"], "elsewhere-x");

    let text = "{{ .Release.Namespace }}";
    let rendered = chart("user-placeholder")
        .render_with(json!({"manager": {"args": [text, "{{ .Release.Name }}"]}}));
    assert_eq!(rendered.container("manager")["args"], json!(["elsewhere", "test"]));
}

fn a_later_field_of_kubernetes_gets_through() {
    let sandbox = chart("habits");
    let context = json!({"runAsNonRoot": true, "laterPolicy": "Strict"});
    let rendered = sandbox.render_with(json!({"manager": {"podSecurityContext": context}}));
    assert_eq!(rendered.pod("Deployment/demo-manager")["securityContext"], context);
    for (values, slip) in [
        (json!({"resources": {"limit": {}}}), "limit"),
        (json!({"resources": {"cpu": 1}}), "cpu"),
        (json!({"securityContext": {"runasuser": 1}}), "runasuser"),
        (json!({"env": {"A": {"valeu": 1}}}), "valeu"),
        (json!({"podDisruptionBudget": {"enable": true}}), "enable"),
    ] {
        assert_contains(&sandbox.refusal_of(json!({"manager": values})), &[slip]);
    }
}

fn a_patching_job_follows_the_failure_policy() {
    let one = fault("chart/job-failure-policy");
    let configuration = one.split("\n---\n").nth(2).unwrap().replace("Validating", "Mutating");
    let flag = |sandbox: &Sandbox, values: Value| {
        sandbox.render_with(json!({"admissionWebhooks": values})).container("patch")["args"][2]
            .clone()
    };
    let ignore = json!({"failurePolicy": "Ignore"});
    let sandbox = Sandbox::verified(&one, "");
    assert_eq!(flag(&sandbox, json!({})), "--patch-failure-policy=Fail");
    assert_eq!(flag(&sandbox, json!({"validating": ignore})), "--patch-failure-policy=Ignore");
    let of_one = json!({"validating": {"webhooks": {"check.example.com": ignore}}});
    assert_eq!(flag(&sandbox, of_one), "--patch-failure-policy=Ignore");

    let sandbox = Sandbox::verified(&format!("{one}---\n{configuration}"), "");
    assert_eq!(flag(&sandbox, json!({"validating": ignore})), "--patch-failure-policy=");
    let both = json!({"validating": ignore, "mutating": ignore});
    assert_eq!(flag(&sandbox, both), "--patch-failure-policy=Ignore");

    let lenient = format!("{one}---\n{configuration}").replace("Policy: Fail", "Policy: Ignore");
    let sandbox = Sandbox::verified(&lenient, "");
    assert_eq!(flag(&sandbox, json!({})), "--patch-failure-policy=Fail");
    let both = json!({"validating": ignore, "mutating": ignore});
    assert_eq!(flag(&sandbox, both), "--patch-failure-policy=Ignore");
    let rendered = sandbox.render_with(json!({"admissionWebhooks": {"validating": ignore}}));
    assert_eq!(rendered.container("patch")["args"][2], "--patch-failure-policy=");
    for (kind, policy) in [("Validating", "Ignore"), ("Mutating", "Fail")] {
        let name = rendered.names().into_iter().find(|name| name.starts_with(kind)).unwrap();
        assert_eq!(rendered[name]["webhooks"][0]["failurePolicy"], policy);
    }
}
