//! A real registry.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{ODD_VERSION, hand_written};
use crate::support::server::{Reply, Server};
use crate::support::{Gpg, Helm, Login, Registry, Run, assert_contains};

tests! {
    [Helm, Registry, Gpg]: helm_pulls_and_verifies_our_bytes;
    [Helm, Registry]: a_tag_is_never_replaced, tls_takes_the_system_s_certificates_and_proxy,
        every_page_of_tags_is_read, tags_with_a_v_are_versions_unless_they_are_images, the_digest_is_the_one_that_helm_sees,
        a_default_port_that_is_left_out_is_the_same_host, a_registry_without_tls_is_told_its_table;
}

fn helm_pulls_and_verifies_our_bytes() {
    let registry = Registry::start(Login::None);
    let sandbox = hand_written(&Registry::table(&registry.host, "team/charts"));
    sandbox.append(
        "chart/Chart.yaml",
        "annotations: {flag: true}\nsources: ['https://example.com/demo']\n",
    );
    let _gpg = Gpg::with_key(&sandbox, "");
    for version in ["1.0.0", ODD_VERSION] {
        let flags = format!("--version {version} --sign {}", Gpg::KEY);
        assert_eq!(
            [sandbox.released(&flags), sandbox.released(&flags)],
            [format!("released {version}"), format!("unchanged {version}")]
        );
        for helm in Helm::BOTH {
            sandbox.assert_pulls(
                helm,
                &format!("oci://{}/team/charts/demo --plain-http", registry.host),
                version,
                true,
            );
        }
    }
}

fn a_tag_is_never_replaced() {
    let registry = Registry::start(Login::None);
    let sandbox = hand_written(&Registry::table(&registry.host, "charts"));
    Helm::V4.run(&sandbox, "package chart -d dist").ok();
    Helm::V4
        .run(
            &sandbox,
            &format!("push dist/demo-1.0.0.tgz oci://{}/charts --plain-http", registry.host),
        )
        .ok();
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
    // A destination that is added later gets the bytes that are out, not ours.
    sandbox.release("--to oci --to ./public").ok();
    sandbox.replace("chart/templates/a.yaml", "one", "two");
    sandbox.release("").exits(1, &["published with other content"]);
    sandbox.write("dist/demo-1.0.0.tgz", sandbox.bytes("public/demo-1.0.0.tgz"));
    sandbox.assert_pulls(
        Helm::V4,
        &format!("oci://{}/charts/demo --plain-http", registry.host),
        "1.0.0",
        false,
    );
}

/// A proxy that knows one address only, and leads it to `host`. Gives its URL, and the count of its tunnels.
fn proxy_to(address: String, host: String) -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, count) =
        (format!("http://{}", listener.local_addr().unwrap()), Arc::new(AtomicUsize::new(0)));
    let tunnels = count.clone();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&client)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            assert!(head[0].starts_with(&format!("CONNECT {address} ")));
            tunnels.fetch_add(1, Ordering::SeqCst);
            let server = TcpStream::connect(&host).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            for (mut from, mut to) in
                [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)]
            {
                std::thread::spawn(move || {
                    (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both))
                });
            }
        }
    });
    (url, count)
}

fn tls_takes_the_system_s_certificates_and_proxy() {
    let registry = Registry::with_tls();
    let sandbox = hand_written("");
    let to = format!("--to oci://{}/charts", registry.host);
    sandbox.release(&to).exits(3, &["SSL_CERT_FILE"]);

    let (proxy, tunnels) = proxy_to(registry.host.clone(), registry.host.clone());
    let is_proxied = |variables: &[(&str, &str)]| {
        Run::of(
            sandbox
                .release_command(&to)
                .env("SSL_CERT_FILE", registry.folder.path("ca.pem"))
                .envs(variables.iter().copied()),
        )
        .ok();
        tunnels.swap(0, Ordering::SeqCst) > 0
    };
    assert!(is_proxied(&[("https_proxy", &proxy)]));
    assert!(!is_proxied(&[("HTTP_PROXY", &proxy)]));
    assert!(!is_proxied(&[("HTTPS_PROXY", &proxy), ("NO_PROXY", "example.com, 127.0.0.0/8")]));
    assert!(is_proxied(&[
        ("HTTPS_PROXY", &proxy),
        ("no_proxy", "127.1.0.0/16"),
        ("NO_PROXY", "*")
    ]));
}

fn every_page_of_tags_is_read() {
    let registry = Registry::start(Login::None);
    let front = Server::in_front_of(format!("http://{}", registry.host));
    let sandbox = hand_written(&Registry::table(&front.url, "charts"));
    sandbox.release("--version 3.0.0").ok();
    // This registry gives all tags at once; others give a hundred.
    front.meddle(|request, answer| match request.target.ends_with("/tags/list") {
        true => Reply::new(200, r#"{"tags": ["latest"]}"#)
            .header("link", r#"</v2/charts/demo/tags/list?last=latest>; rel="next""#),
        false => answer(),
    });
    assert_eq!(sandbox.released("--version auto"), "unchanged 3.0.0");
}

fn tags_with_a_v_are_versions_unless_they_are_images() {
    let registry = Registry::start(Login::None);
    let front = Server::in_front_of(format!("http://{}", registry.host));
    let sandbox = hand_written(&Registry::table(&front.url, "charts"));
    Helm::V4.run(&sandbox, "package chart --version v2.3.0 -d .home").ok();
    let push = format!("push .home/demo-v2.3.0.tgz oci://{}/charts --plain-http", registry.host);
    Helm::V4.run(&sandbox, &push).ok();
    assert_eq!(sandbox.released("--version auto"), "unchanged 2.3.0");
    assert!(!front.was_written_to());
    sandbox.replace("chart/templates/a.yaml", "one", "two");
    sandbox.release("--version 2.3.0").exits(1, &["published with other content"]);

    let with_images = |tags: &'static str| {
        front.meddle(move |request, answer| match request.path().rsplit('/').next().unwrap() {
            "list" => Reply::new(200, format!(r#"{{"tags": {tags}}}"#)),
            "v2.3.1" | "v9.0.0" => Reply::new(200, r#"{"layers": [{"mediaType": "image"}]}"#),
            _ => answer(),
        });
    };
    with_images(r#"["v2.3.0", "v2.3.1", "v9.0.0"]"#);
    assert_eq!(sandbox.released("--version auto"), "released 2.3.1");
    with_images(r#"["2.3.1", "v2.3.1", "v9.0.0"]"#);
    assert_eq!(sandbox.released("--version auto"), "unchanged 2.3.1");
}

fn the_digest_is_the_one_that_helm_sees() {
    let registry = Registry::start(Login::None);
    let sandbox = hand_written(&Registry::table(&registry.host, "charts"));
    let release = |flags: &str| {
        sandbox.write(".home/outputs", "");
        let mut command = sandbox.release_command(&format!("--json {flags}"));
        let report = Run::of(command.env("GITHUB_OUTPUT", ".home/outputs")).ok().json();
        (report["charts"][0]["destinations"][0]["digest"].clone(), sandbox.read(".home/outputs"))
    };
    let (planned, outputs) = release("--dry-run");
    assert!(planned.is_null() && outputs.ends_with("\ndigest=\n"), "{outputs}");

    let (digest, outputs) = release("");
    let line = format!("\ndigest={}\n", digest.as_str().unwrap());
    assert_contains(&outputs, &[&line, &format!(r#""digest":{digest}"#)]);
    let pull = format!("pull oci://{}/charts/demo --plain-http -d .home", registry.host);
    let pulled = Helm::V4.run(&sandbox, &pull).ok();
    let printed = pulled.stdout + &pulled.stderr;
    assert_contains(&printed, &[&format!("Digest: {}", digest.as_str().unwrap())]);

    // A job that failed in a later step is run again, and needs the digest again.
    let (again, outputs) = release("");
    assert_eq!(again, digest);
    assert_contains(&outputs, &["released=false\n", &line]);
}

fn a_default_port_that_is_left_out_is_the_same_host() {
    let registry = Registry::start(Login::Basic);
    let front = Server::in_front_of(format!("http://{}", registry.host));
    front.meddle(|_, answer| {
        let mut reply = answer();
        reply.headers.iter_mut().for_each(|(_, value)| *value = value.replace(":443/", "/"));
        reply
    });
    for port in [80, 443] {
        // Only the proxy knows this name.
        let host = format!("registry.invalid:{port}");
        let (proxy, _) = proxy_to(host.clone(), front.url.replace("http://", ""));
        let sandbox = hand_written(&Registry::table(&host, &format!("port{port}")));
        let logins = Registry::logins_for(&host, "pusher", "registry-password");
        sandbox.write(".home/.docker/config.json", logins);
        Run::of(sandbox.release_command("").env("HTTP_PROXY", proxy)).ok();
    }
}

fn a_registry_without_tls_is_told_its_table() {
    let registry = Registry::start(Login::None);
    let sandbox = hand_written("");
    let flags = format!("--to oci://{}/charts", registry.host);
    sandbox.release(&flags).exits(3, &["plain-http = true", "[publish.oci] with the same `url`"]);
    sandbox.append("release.toml", &Registry::table(&registry.host, "charts"));
    sandbox.release(&flags).ok();
}
