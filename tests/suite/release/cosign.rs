//! The real cosign, with a key and a real registry, and with every outside service switched off.

use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::hand_written;
use crate::support::server::{Reply, Server};
use crate::support::{Login, Registry, Run, Sandbox};

tests! {
    [Helm, Registry, Cosign]: each_form_of_signature_is_made_once_with_helm_s_login, a_missing_signature_is_added_by_the_next_run,
        a_registry_s_own_list_of_referrers_is_read, what_cosign_cannot_do_is_found_before_the_push;
}

const OFFLINE: &str = "--use-signing-config=false --tlog-upload=false";

struct Signer {
    sandbox: Sandbox,
    /// It stands in front of the registry.
    front: Server,
    /// The proxy for all but loopback, which lets nothing through.
    outside: Server,
}

impl Signer {
    fn new(registry: &Registry) -> Self {
        let signer = Self {
            sandbox: hand_written(""),
            front: Server::in_front_of(format!("http://{}", registry.host)),
            outside: Server::start(|_| Reply::new(403, "")),
        };
        signer.cosign("generate-key-pair");
        signer.configure("--key cosign.key");
        signer
    }

    fn configure(&self, flags: &str) {
        let flags: Vec<_> = OFFLINE.split(' ').chain(flags.split(' ')).collect();
        let table = Registry::table(&self.front.url, "charts");
        let text = format!("[[chart]]\noverlay = 'chart'\n{table}cosign = {}\n", json!(flags));
        self.sandbox.write("release.toml", text);
    }

    fn confined(&self, mut command: Command) -> Command {
        command.envs(["HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name, &self.outside.url)));
        command.env("NO_PROXY", "127.0.0.1").env("COSIGN_PASSWORD", "key-password");
        command
    }

    #[track_caller]
    fn cosign(&self, arguments: &str) {
        let mut command = self.confined(self.sandbox.command("cosign", arguments));
        Run::of(command.env("DOCKER_CONFIG", ".home/.config/helm/registry")).ok();
    }

    fn command(&self, flags: &str) -> Command {
        self.confined(self.sandbox.release_command(&format!("--json {flags}")))
    }

    fn release(&self, flags: &str) -> Run {
        Run::of(&mut self.command(flags))
    }

    #[track_caller]
    fn adds(&self, flags: &str) -> Value {
        self.release(flags).ok().json()["charts"][0]["destinations"][0]["adds"].clone()
    }

    fn reference(&self, version: &str) -> String {
        format!("{}/charts/demo:{version}", self.front.url.replace("http://", ""))
    }

    /// The signature holds, and another release leaves the registry alone.
    #[track_caller]
    fn assert_signed(&self, version: &str) {
        let reference = self.reference(version);
        self.cosign(&format!("verify --key cosign.pub --insecure-ignore-tlog {reference}"));
        self.front.requests();
        assert_eq!(self.adds(&format!("--version {version}")), json!([]));
        assert!(!self.front.was_written_to() && self.outside.requests().is_empty());
    }
}

fn each_form_of_signature_is_made_once_with_helm_s_login() {
    let registry = Registry::start(Login::Basic);
    let signer = Signer::new(&registry);
    let logins = Registry::logins_for(&signer.front.url, "pusher", "registry-password");
    signer.sandbox.write(".home/.config/helm/registry/config.json", logins);
    assert_eq!(signer.adds("--dry-run"), json!(["demo:1.0.0", "cosign signature"]));
    assert!(!signer.front.was_written_to());
    // The key's path starts at release.toml, wherever the release is run.
    let mut elsewhere = signer.command("--config ../release.toml");
    Run::of(elsewhere.current_dir(signer.sandbox.path(".home"))).ok();
    signer.assert_signed("1.0.0");

    signer.configure("--key=cosign.key --new-bundle-format=false");
    signer.release("--version 1.0.1").ok();
    signer.assert_signed("1.0.1");
}

fn a_missing_signature_is_added_by_the_next_run() {
    let registry = Registry::start(Login::None);
    let signer = Signer::new(&registry);
    let running = Arc::new(Mutex::new(None::<Child>));
    let victim = running.clone();
    signer.front.meddle(move |request, answer| {
        let reply = answer();
        if request.method == "PUT" && request.path().ends_with("/manifests/1.0.0") {
            victim.lock().unwrap().as_mut().unwrap().kill().unwrap();
        }
        reply
    });
    let mut command = signer.command("");
    command
        .env("TMPDIR", signer.sandbox.path(".home"))
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut stdout =
        running.lock().unwrap().insert(command.spawn().unwrap()).stdout.take().unwrap();
    std::io::copy(&mut stdout, &mut std::io::sink()).unwrap();
    assert!(!running.lock().unwrap().take().unwrap().wait().unwrap().success());

    // cosign is cut off between its signature and the index that leads to it.
    signer.front.meddle(|request, answer| {
        match request.method == "PUT" && request.path().contains("/manifests/sha256-") {
            true => Reply::new(400, "not today"),
            false => answer(),
        }
    });
    signer.release("").exits(3, &["not today", "pushed, but not signed"]);
    signer.front.behave();

    // An attestation is no signature.
    signer.sandbox.write(".home/predicate.json", "{}");
    let attest = format!("attest {OFFLINE} --key cosign.key --predicate .home/predicate.json");
    signer.cosign(&format!("{attest} {}", signer.reference("1.0.0")));
    assert_eq!(signer.adds(""), json!(["cosign signature"]));
    signer.assert_signed("1.0.0");
}

/// The real registry is too old to have that API.
fn a_registry_s_own_list_of_referrers_is_read() {
    let registry = Registry::start(Login::None);
    let signer = Signer::new(&registry);
    let (index, referrers) = ("application/vnd.oci.image.index.v1+json", Mutex::new(Vec::new()));
    signer.front.meddle(move |request, answer| {
        let (path, mut referrers) = (request.path(), referrers.lock().unwrap());
        if path.contains("/referrers/") {
            let listed = json!({"schemaVersion": 2, "mediaType": index, "manifests": *referrers});
            return Reply::new(200, listed.to_string()).header("content-type", index);
        } else if request.method == "PUT" && path.contains("/manifests/sha256") {
            let digest = path.rsplit('/').next().unwrap();
            assert!(digest.starts_with("sha256:"), "cosign has fallen back on a tag");
            let kind = request.header("content-type");
            referrers
                .push(json!({"mediaType": kind, "digest": digest, "size": request.body.len()}));
        }
        answer()
    });
    signer.release("").ok();
    signer.assert_signed("1.0.0");
}

fn what_cosign_cannot_do_is_found_before_the_push() {
    let registry = Registry::start(Login::None);
    let signer = Signer::new(&registry);
    for (name, value, code, words) in [
        ("COSIGN_PASSWORD", "wrong", 3, "put its password into COSIGN_PASSWORD"),
        (
            "COSIGN_REPOSITORY",
            &signer.reference("1").replace("demo:1", "signatures"),
            2,
            "unset it",
        ),
        ("PATH", "/nowhere", 3, "needs cosign, which is not on PATH"),
    ] {
        Run::of(signer.command("").env(name, value)).exits(code, &[words]);
    }
    for (flags, code, words) in [
        ("--key lost.key", 3, "lost.key"),
        ("--kye cosign.key", 3, "unknown flag: --kye"),
        ("sign --key cosign.key", 2, "release.toml:3"),
        ("--key cosign.key --use-signing-config=true", 2, "refuses --tlog-upload=false"),
    ] {
        signer.configure(flags);
        signer.release("").exits(code, &[words]);
    }
    assert!(!signer.front.was_written_to());

    signer.configure("--key cosign.key --upload=false");
    signer.release("").exits(3, &["cosign has left no signature"]);
    assert!(signer.outside.requests().is_empty());
}
