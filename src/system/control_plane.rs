//! A throw-away etcd and kube-apiserver on loopback. They have no nodes, and cannot dial out.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::api::Api;
use super::daemon::Daemon;
use super::interrupt::Scratch;
use super::output;
use crate::support::diagnostic::{Error, Result};
use crate::support::digest::sha256;
use crate::support::files::Files;

const START_LIMIT: Duration = Duration::from_secs(120);
/// No pod answers a webhook, and the other plugins wait for a controller or for what a real cluster brings.
const DISABLED_ADMISSION: &str = "MutatingAdmissionWebhook,ValidatingAdmissionWebhook,Priority,ResourceQuota,RuntimeClass,StorageObjectInUseProtection";

/// The fields are dropped in their order, so the servers end before their folder goes.
pub struct ControlPlane {
    pub api: Api,
    _servers: [Daemon; 2],
    folder: Scratch,
}

/// etcd and kube-apiserver, from `KUBEBUILDER_ASSETS` or from PATH.
pub fn programs() -> Result<[PathBuf; 2]> {
    let lists = ["KUBEBUILDER_ASSETS", "PATH"]
        .into_iter()
        .filter_map(std::env::var_os)
        .filter(|list| !list.is_empty());
    let folders: Vec<PathBuf> =
        lists.flat_map(|list| Vec::from_iter(std::env::split_paths(&list))).collect();
    let find = |name: &str| {
        folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file()).ok_or_else(|| {
            Error::outside(format!("this needs {name}, which is neither in KUBEBUILDER_ASSETS nor on PATH")).help(
                "get etcd and kube-apiserver as kubebuilder's tests do:\n  \
                export KUBEBUILDER_ASSETS=$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@release-0.22 use -p path)",
            )
        })
    };
    Ok([find("etcd")?, find("kube-apiserver")?])
}

impl ControlPlane {
    pub fn start([etcd, server]: &[PathBuf; 2]) -> Result<Self> {
        let folder = output::scratch()?;
        let at = |name: &str| folder.path().join(name).display().to_string();
        let [client, peer, port] = free_ports()?;
        let (client, url) =
            (format!("http://127.0.0.1:{client}"), format!("https://127.0.0.1:{port}"));
        let token = sha256(&random()?);
        let files = Files::from([
            ("tokens.csv".into(), format!("{token},admin,admin,system:masters\n").into()),
            ("accounts.key".into(), private_key(&random()?).into()),
            ("egress.json".into(), dead_end(&at("nowhere")).into()),
            ("kubeconfig".into(), kubeconfig(&url, &at("apiserver.crt"), &token).into()),
        ]);
        output::write(folder.path(), &files)
            .map_err(|cause| Error::unwritable(folder.path(), &cause))?;

        let mut etcd = Command::new(etcd);
        etcd.args(["--data-dir", &at("etcd"), "--unsafe-no-fsync", "--log-level=error"])
            .args(["--listen-client-urls", &client, "--advertise-client-urls", &client])
            .arg(format!("--listen-peer-urls=http://127.0.0.1:{peer}"));
        let mut server = Command::new(server);
        server
            .args([
                "--etcd-servers",
                &client,
                "--cert-dir",
                &at(""),
                "--secure-port",
                &port.to_string(),
            ])
            .args([
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
            ])
            .args([
                "--service-cluster-ip-range=10.96.0.0/12",
                "--allow-privileged",
                "--authorization-mode=RBAC",
            ])
            .args([
                "--token-auth-file",
                &at("tokens.csv"),
                "--service-account-issuer=https://kubernetes.default.svc",
            ])
            .args(["--service-account-key-file", &at("accounts.key")])
            .args(["--service-account-signing-key-file", &at("accounts.key")])
            .args([
                "--egress-selector-config-file",
                &at("egress.json"),
                "--enable-aggregator-routing",
            ])
            .args(["--disable-admission-plugins", DISABLED_ADMISSION]);
        let servers = [
            Daemon::start(isolated(&mut etcd), &folder.path().join("etcd"))?,
            Daemon::start(isolated(&mut server), &folder.path().join("server"))?,
        ];
        let api =
            wait_until_ready(&servers, || Api::new(&url, Path::new(&at("apiserver.crt")), &token))?;
        Ok(Self { api, _servers: servers, folder })
    }

    /// Starts a client such as Helm, which knows of no other cluster.
    pub fn start_client(&self, mut command: Command) -> Result<Daemon> {
        let at = |name: &str| self.folder.path().join(name);
        isolated(&mut command).env("KUBECONFIG", at("kubeconfig")).env("KUBECACHEDIR", at("cache"));
        Daemon::start(&command, &at("client"))
    }
}

/// Takes out the variables that would lead a program to another server.
fn isolated(command: &mut Command) -> &mut Command {
    const STARTS: [&str; 6] =
        ["ETCD_", "HELM_DRIVER", "HELM_KUBE", "HELM_NAMESPACE", "KUBERNETES_", "OTEL_"];
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.ends_with("_PROXY") || STARTS.iter().any(|start| upper.starts_with(start)) {
            command.env_remove(name);
        }
    }
    command
}

fn wait_until_ready(servers: &[Daemon; 2], connect: impl Fn() -> Option<Api>) -> Result<Api> {
    let start = Instant::now();
    loop {
        let is_ready = |api: &Api| {
            ["/readyz", "/api/v1/namespaces/default"]
                .iter()
                .all(|path| matches!(api.get(path), Ok(Some(_))))
        };
        if let Some(api) = connect().filter(is_ready) {
            return Ok(api);
        }
        let ended = servers.iter().position(|server| server.outcome().is_some());
        if let Some(position) = ended.or((start.elapsed() > START_LIMIT).then_some(1)) {
            let [_, log] = servers[position].output();
            let lines: Vec<&str> = log.lines().collect();
            let (name, last) =
                (["etcd", "kube-apiserver"][position], &lines[lines.len().saturating_sub(5)..]);
            return Err(Error::outside(format!("{name} has not started\n{}", last.join("\n")))
                .help("check that it is Kubernetes 1.27 or later and for this machine, and that loopback is up"));
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn free_ports() -> Result<[u16; 3]> {
    let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0"));
    let [a, b, c] = listeners
        .each_ref()
        .map(|listener| Some(listener.as_ref().ok()?.local_addr().ok()?.port()));
    a.zip(b)
        .zip(c)
        .map(|((a, b), c)| [a, b, c])
        .ok_or_else(|| Error::outside("no port is free on 127.0.0.1"))
}

fn random() -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    #[allow(deprecated, reason = "its key exchange is not used here")]
    let filled = rustls::crypto::ring::default_provider().secure_random.fill(&mut bytes);
    filled.map(|()| bytes).map_err(|_| Error::outside("the system gives no random numbers"))
}

/// A P-256 key in the form of RFC 5915. The API server does not start without one to sign tokens with.
fn private_key(number: &[u8; 32]) -> String {
    let der = [
        b"\x30\x31\x02\x01\x01\x04\x20",
        &number[..],
        b"\xa0\x0a\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07",
    ];
    format!(
        "-----BEGIN EC PRIVATE KEY-----\n{}\n-----END EC PRIVATE KEY-----\n",
        BASE64_STANDARD.encode(der.concat())
    )
}

/// Sends every call of a conversion webhook or an APIService to a socket that does not exist.
fn dead_end(socket: &str) -> String {
    let connection =
        json!({"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": socket}}});
    let selections =
        ["cluster", "controlplane"].map(|name| json!({"name": name, "connection": connection}));
    json!({"apiVersion": "apiserver.k8s.io/v1beta1", "kind": "EgressSelectorConfiguration", "egressSelections": selections})
        .to_string()
}

fn kubeconfig(url: &str, certificate: &str, token: &str) -> String {
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "rehearsal",
        "clusters": [{"name": "rehearsal", "cluster": {"server": url, "certificate-authority": certificate}}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "rehearsal", "context": {"cluster": "rehearsal", "user": "admin"}}],
    })
    .to_string()
}
