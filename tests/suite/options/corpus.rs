//! The Components of real projects, alone and in pairs, against kustomize itself.

use crate::support::{Helm, Run, Sandbox, assert_contains, corpus};

tests! {
    [Helm, Kustomize, Corpus]: metrics_server, online_boutique, kubebuilder;
}

/// Has `init` find the options, and then tries each alone and each pair. Gives the pairs that are refused.
fn try_pairs(tree: &str, host: &str, namespace: &str, count: usize) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.copy(&corpus().unwrap().join(tree), ".");
    sandbox.run(&format!("init --name demo --source-namespace {namespace}")).ok();
    sandbox.run("build").ok();
    let config: toml::Table = sandbox.read("release.toml").parse().unwrap();
    let options = config["chart"][0]["option"].as_array().unwrap();
    assert_eq!(options.len(), count);

    let (file, mut refused) = (format!("{host}/kustomization.yaml"), Vec::new());
    let (written, up) = (sandbox.read(&file), "../".repeat(host.split('/').count()));
    for (number, (later, earlier)) in
        (0..count).flat_map(|later| (0..=later).map(move |earlier| (later, earlier))).enumerate()
    {
        let mut on = vec![&options[earlier], &options[later]];
        on.dedup();
        let folders: Vec<String> =
            on.iter().map(|option| format!("{up}{}", option["add"][0].as_str().unwrap())).collect();
        let keys: Vec<&str> = on.iter().map(|option| option["value"].as_str().unwrap()).collect();
        match folders[0].contains("components/") {
            true => sandbox.write(&file, format!("{written}\ncomponents: {folders:?}\n")),
            false => sandbox.write(
                &file,
                written.replace(
                    "\nresources:\n",
                    &format!("\nresources:\n- {}\n", folders.join("\n- ")),
                ),
            ),
        }
        let (built, flags) = (
            Run::of(&mut sandbox.command("kustomize", &format!("build {host}"))),
            format!("--set {}=true", keys.join("=true,")),
        );
        // Each option alone goes through both Helms, and the pairs take turns.
        for helm in
            Helm::BOTH.into_iter().filter(|&helm| on.len() == 1 || helm as usize == number % 2)
        {
            if built.code == 0 {
                sandbox.write("in.yaml", &built.stdout);
                helm.assert_renders_back_with(&sandbox, "in.yaml", "dist/demo", namespace, &flags);
            } else {
                assert_contains(
                    &helm
                        .run(&sandbox, &format!("template dist/demo {flags}"))
                        .exits(1, &[])
                        .stderr,
                    &keys,
                );
                refused.push(keys.join(" ").replace(".enabled", ""));
            }
        }
    }
    refused
}

fn metrics_server() {
    assert_eq!(try_pairs("options/metrics-server", "base", "kube-system", 4), [""; 0]);
}

fn online_boutique() {
    let refused = try_pairs("options/online-boutique", "base", "default", 12);
    assert_eq!(
        refused,
        [
            "alloydb memorystore",
            "nonPublicFrontend serviceMeshIstio",
            "alloydb spanner",
            "memorystore spanner"
        ]
    );
}

fn kubebuilder() {
    assert_eq!(
        try_pairs("trees/kubebuilder-v4", "config/default", "project-v4-with-plugins-system", 2),
        [""; 0]
    );
}
