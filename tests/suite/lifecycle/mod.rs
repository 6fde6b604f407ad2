//! A release through its life, on a real API server and under both Helms.

mod crds;
mod data;
mod documents;
mod installs;
mod rehearse;
mod upgrades;

use serde_json::Value;

use crate::support::{Helm, Run, Sandbox, Test, fault};

pub fn tests() -> Vec<Test> {
    [crds::tests, data::tests, documents::tests, installs::tests, rehearse::tests, upgrades::tests]
        .into_iter()
        .flat_map(|tests| tests())
        .collect()
}

fn input(name: &str) -> String {
    fault(&format!("lifecycle/{name}"))
}

/// The chart `demo` of each of some manifests, as the versions 1.0.0, 2.0.0 and so on.
fn versions(manifests: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with("", "");
    for (text, number) in manifests.iter().zip(1..) {
        sandbox.write("in.yaml", text);
        sandbox.run(&format!("package --version {number}.0.0")).ok();
    }
    sandbox
}

/// The release `demo` of one Helm, in a namespace of its own.
struct Release<'a> {
    sandbox: &'a Sandbox,
    helm: Helm,
    namespace: String,
}

/// Runs some steps under each Helm, with nothing cluster-wide left from the other.
fn each_helm(sandbox: &Sandbox, steps: impl Fn(&Release)) {
    for helm in Helm::BOTH {
        let release = Release::new(sandbox, helm);
        steps(&release);
        release.kubectl(
            "delete validatingwebhookconfigurations,validatingadmissionpolicies,crds --all",
        );
        release.kubectl(
            "delete clusterroles,clusterrolebindings -l app.kubernetes.io/managed-by=Helm",
        );
    }
}

impl<'a> Release<'a> {
    fn new(sandbox: &'a Sandbox, helm: Helm) -> Self {
        Self { sandbox, helm, namespace: format!("{helm:?}-{}", fastrand::u32(..)).to_lowercase() }
    }

    fn helm(&self, arguments: &str) -> Run {
        self.helm.run(self.sandbox, &format!("{arguments} -n {}", self.namespace))
    }

    /// Installs or upgrades to a major version.
    fn go_to(&self, version: u8, flags: &str) -> Run {
        self.helm(&format!(
            "upgrade --install demo dist/demo-{version}.0.0.tgz --create-namespace {flags}"
        ))
    }

    #[track_caller]
    fn kubectl(&self, arguments: &str) -> String {
        self.sandbox.tool("kubectl", &format!("-n {} {arguments}", self.namespace))
    }

    #[track_caller]
    fn get(&self, what: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get -o json {what}"))).unwrap()
    }

    fn has(&self, what: &str) -> bool {
        !self.kubectl(&format!("get --ignore-not-found -o name {what}")).is_empty()
    }

    fn apply(&self, manifests: &str, flags: &str) -> Run {
        let mut kubectl =
            self.sandbox.command("kubectl", &format!("-n {} apply -f - {flags}", self.namespace));
        Run::fed(&mut kubectl, manifests.as_bytes())
    }
}

/// Tries until the API server has caught up with a change.
#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(200));
    assert!((0..150).any(|_| holds() || {
        pause();
        false
    }));
}

fn with_colour(manifests: &str) -> String {
    manifests
        .replace(
            "size: {type: integer}",
            "size: {type: integer}\n                colour: {type: string}",
        )
        .replace("  size: 1", "  size: 1\n  colour: red")
}
