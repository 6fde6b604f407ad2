//! A real OCI registry on loopback.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Stdio};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::Sandbox;
use super::server::{Reply, Server};

/// With the password `registry-password`.
const HTPASSWD: &str = "pusher:$2b$04$egss2A1SsONHgDbU1h2QVuOBvIytHKjKE8NNiTmYqvZKzZi3oAJ5q";

#[derive(Clone, Copy, PartialEq)]
pub enum Login {
    None,
    Basic,
    Bearer,
}

pub struct Registry {
    pub host: String,
    pub folder: Sandbox,
    process: Child,
}

impl Registry {
    pub fn start(login: Login) -> Self {
        let folder = Sandbox::new();
        folder.write("htpasswd", HTPASSWD);
        let auth = match login {
            Login::None => Value::Null,
            Login::Basic => json!({"htpasswd": {"realm": "test", "path": "htpasswd"}}),
            Login::Bearer => {
                json!({"token": {"realm": token_service(&folder), "service": "registry", "issuer": "test", "rootcertbundle": "ca.pem"}})
            }
        };
        Self::serve(folder, auth, json!({}))
    }

    /// Its certificate is signed by `ca.pem` in its folder.
    pub fn with_tls() -> Self {
        let folder = Sandbox::new();
        make_authority(&folder);
        folder.tool(
            "openssl",
            "req -x509 -newkey rsa:2048 -nodes -subj /CN=registry -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        );
        Self::serve(folder, Value::Null, json!({"certificate": "cert.pem", "key": "key.pem"}))
    }

    fn serve(folder: Sandbox, auth: Value, tls: Value) -> Self {
        let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut config = json!({
            "version": "0.1",
            "log": {"accesslog": {"disabled": true}},
            "storage": {"filesystem": {"rootdirectory": folder.path("storage")}},
            "http": {"addr": host, "tls": tls},
        });
        if !auth.is_null() {
            config["auth"] = auth.clone();
        }
        folder.write("config.yaml", config.to_string());
        let mut process = folder
            .command("docker-registry", "serve config.yaml")
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        match log.find(|line| line.contains("listening on") || line.contains("already in use")) {
            Some(line) if line.contains("listening on") => {
                std::thread::spawn(move || log.count());
                Self { host, folder, process }
            }
            ended => {
                process.wait().unwrap();
                assert!(ended.is_some(), "the registry did not start");
                Self::serve(folder, auth, tls)
            }
        }
    }

    /// The table of `release.toml`, for a registry at a host.
    pub fn table(host: &str, path: &str) -> String {
        format!(
            "[publish.oci]\nurl = 'oci://{}/{path}'\nplain-http = true\n",
            host.trim_start_matches("http://")
        )
    }

    /// A file of logins, as Helm and Docker store them.
    pub fn logins(&self, password: &str) -> String {
        json!({"auths": {&self.host: {"auth": BASE64_STANDARD.encode(format!("pusher:{password}"))}}}).to_string()
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn make_authority(folder: &Sandbox) {
    folder.tool(
        "openssl",
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=authority -keyout ca.key -out ca.pem",
    );
}

/// Gives a token for `charts/demo` to whoever has the password, or the identity token `refresh-me`.
fn token_service(folder: &Sandbox) -> String {
    make_authority(folder);
    let certificate: String =
        folder.read("ca.pem").lines().filter(|line| !line.starts_with('-')).collect();
    let access =
        json!([{"type": "repository", "name": "charts/demo", "actions": ["pull", "push"]}]);
    let parts = [
        json!({"typ": "JWT", "alg": "RS256", "x5c": [certificate]}),
        json!({"iss": "test", "sub": "pusher", "aud": "registry", "nbf": 0, "exp": 4_102_444_800_u64, "access": access}),
    ];
    let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    folder.write("signed", &signed);
    folder.tool("openssl", "dgst -sha256 -sign ca.key -out signature signed");
    let token = format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(folder.bytes("signature")));
    let login = format!("Basic {}", BASE64_STANDARD.encode("pusher:registry-password"));
    let service = Server::start(move |request| match request.query("service").as_deref() {
        Some("registry") if request.header("authorization") == login => {
            Reply::new(200, json!({"token": token}).to_string())
        }
        None if request.body.ends_with(b"refresh_token=refresh-me") => {
            Reply::new(200, json!({"access_token": token}).to_string())
        }
        _ => Reply::new(401, ""),
    });
    service.url + "/token"
}
