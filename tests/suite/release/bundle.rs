//! The OLM bundle of a release: its archive and its image, with a real registry and crane.

use serde_json::Value;

use super::faults::survives;
use super::{TO_PUBLIC, hand_written};
use crate::bundle::{BASE, crd, documents, manager};
use crate::support::server::{Reply, Server};
use crate::support::{Github, Login, Registry, Run, Sandbox, assert_contains};

tests! {
    [Helm, Registry, Crane]: crane_reads_the_image_back_with_its_labels_and_files, a_tag_that_holds_another_image_stops_the_release;
    [Helm, Registry]: a_published_bundle_never_changes, a_missing_login_is_found_before_anything_is_public,
        killed_after_any_change_it_is_finished_by_the_next_run;
    [Helm]: a_change_to_the_bundle_alone_is_a_patch, github_keeps_the_archive_and_is_asked_for_it,
        a_version_that_is_out_may_still_get_its_bundle, it_gets_the_image_beside_a_hand_written_chart,
        its_own_allow_silences_an_edit_by_hand;
    [Helm, Git]: an_edit_to_the_base_counts_under_a_version_from_git;
}

const ARCHIVE: &str = "public/demo-1.0.0/demo-bundle-1.0.0.tar.gz";

/// A hand-written chart, which is quick to verify, with a bundle from `olm.yaml`.
pub fn with_bundle(table: &str, publish: &str) -> Sandbox {
    let sandbox = hand_written(&format!("[bundle]\nmanifests = ['olm.yaml']\n{table}\n{publish}"));
    let variables = "env: [{name: RELATED_IMAGE_DB, value: 'example.com/db:1'}]";
    sandbox.write("olm.yaml", manager(variables, "") + &crd("things", "Thing", "") + BASE);
    sandbox
}

/// The table for a registry at a host, with the catalog in `catalog/`.
pub fn to_registry(host: &str, name: &str) -> String {
    let host = host.trim_start_matches("http://");
    format!("[publish.bundle]\nimage = '{host}/{name}'\nplain-http = true\ncatalog = 'catalog'\n")
}

fn change_base(sandbox: &Sandbox) {
    sandbox.replace("olm.yaml", "displayName: Demo", "displayName: Demo II");
}

fn crane_reads_the_image_back_with_its_labels_and_files() {
    let registry = Registry::start(Login::None);
    let sandbox = with_bundle(
        "channels = ['stable']",
        &(to_registry(&registry.host, "demo-bundle") + TO_PUBLIC),
    );
    let planned = sandbox.release("--dry-run").ok().stdout;
    assert_contains(
        &planned,
        &["demo-bundle-1.0.0.tar.gz", "demo-bundle:v1.0.0", "catalog/demo/catalog.yaml"],
    );
    assert!(!sandbox.path("catalog").exists() && !sandbox.path("dist").exists());

    let released =
        Run::of(sandbox.release_command("--json").env("GITHUB_OUTPUT", "outputs")).ok().json();
    let image = format!("{}/demo-bundle:v1.0.0", registry.host);
    let crane = |arguments: &str| sandbox.tool("crane", &format!("--insecure {arguments}"));
    crane(&format!("validate --remote {image}"));
    let digest = crane(&format!("digest {image}")).trim().to_owned();
    assert_eq!(released["charts"][0]["destinations"][1]["digest"], digest);
    assert_contains(
        &sandbox.read("outputs"),
        &["\ndigest=\n", &format!("bundle-image={}/demo-bundle@{digest}\n", registry.host)],
    );
    assert_contains(&sandbox.read("catalog/demo/catalog.yaml"), &[&digest]);

    let mut files = sandbox.files("dist/demo-bundle");
    files.remove("Dockerfile").unwrap();
    let config: Value = serde_json::from_str(&crane(&format!("config {image}"))).unwrap();
    assert_eq!(
        config["config"]["Labels"],
        documents(&files["metadata/annotations.yaml"])[0]["annotations"]
    );
    crane(&format!("export {image} image.tar"));
    for (archive, folder) in [("image.tar", "of-image"), (ARCHIVE, "of-archive")] {
        sandbox.tool("tar", &format!("-xf {archive} --one-top-level={folder}"));
        assert_eq!(sandbox.files(folder), files);
    }
    Run::of(
        sandbox
            .command("sha256sum", "-c SHA256SUMS")
            .current_dir(sandbox.path("public/demo-1.0.0")),
    )
    .ok();
    assert_contains(&sandbox.read("public/demo-1.0.0/SHA256SUMS"), &["demo-bundle-1.0.0.tar.gz"]);
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
}

fn a_tag_that_holds_another_image_stops_the_release() {
    let registry = Registry::start(Login::None);
    let sandbox = with_bundle("", &(to_registry(&registry.host, "demo") + TO_PUBLIC));
    sandbox.tool("tar", "-cf layer.tar olm.yaml");
    sandbox
        .tool("crane", &format!("--insecure append -f layer.tar -t {}/demo:v1.0.0", registry.host));
    sandbox.release("").exits(1, &["demo:v1.0.0 holds another image", "a repository of its own"]);
    assert!(!sandbox.path("public").exists());
    assert_eq!(sandbox.released("--version 1.0.1"), "released 1.0.1");
}

fn a_published_bundle_never_changes() {
    let registry = Registry::start(Login::None);
    for first in ["bundle", "directory"] {
        let sandbox = with_bundle("", &(to_registry(&registry.host, first) + TO_PUBLIC));
        sandbox.release(&format!("--to {first}")).ok();
        let published = sandbox.bytes("dist/demo-1.0.0/demo-bundle-1.0.0.tar.gz");
        let base = sandbox.read("olm.yaml");
        change_base(&sandbox);
        let refused =
            sandbox.release("").exits(1, &["published with another bundle", "1.0.1 or later"]);
        assert_contains(&refused.stdout, &["clusterserviceversion.yaml\n"]);
        assert_contains(&sandbox.release("--json").stdout, &["+  displayName: Demo II"]);

        // Another time would give other bytes, but those that are out win.
        sandbox.write("olm.yaml", base);
        Run::of(sandbox.release_command("").env("SOURCE_DATE_EPOCH", "1800000000")).ok();
        assert!(sandbox.bytes(ARCHIVE) == published);
        assert_eq!(sandbox.released(""), "unchanged 1.0.0");
    }
}

fn a_missing_login_is_found_before_anything_is_public() {
    let registry = Registry::start(Login::Bearer);
    let sandbox = with_bundle("", &(to_registry(&registry.host, "demo-bundle") + TO_PUBLIC));
    sandbox.release("").exits(3, &["helm registry login"]);
    assert!(!sandbox.path("public").exists());
    sandbox.write(".home/.docker/config.json", registry.logins("registry-password"));
    assert_eq!(sandbox.released(""), "released 1.0.0");
}

fn killed_after_any_change_it_is_finished_by_the_next_run() {
    let registry = Registry::start(Login::None);
    let front = Server::in_front_of(format!("http://{}", registry.host));
    for step in 0.. {
        let sandbox =
            with_bundle("", &(to_registry(&front.url, &format!("step{step}")) + TO_PUBLIC));
        let has_survived = survives(&sandbox, &[&front], step);
        assert_eq!(sandbox.path("catalog").exists(), has_survived);
        let digest =
            &sandbox.release("--json").ok().json()["charts"][0]["destinations"][1]["digest"];
        let blobs = documents(&sandbox.read("catalog/demo/catalog.yaml"));
        assert!(
            blobs.len() == 3
                && blobs[2]["image"].as_str().unwrap().ends_with(digest.as_str().unwrap())
        );
        if has_survived {
            return assert!(step >= 5, "only {step} steps");
        }
    }
}

fn a_change_to_the_bundle_alone_is_a_patch() {
    let sandbox = with_bundle("", TO_PUBLIC);
    sandbox.release("").ok();
    assert_eq!(sandbox.released("--version auto"), "unchanged 1.0.0");
    change_base(&sandbox);
    assert_eq!(sandbox.released("--version auto"), "released 1.0.1");
    assert_eq!(sandbox.released("--version auto"), "unchanged 1.0.1");
    assert_eq!(sandbox.indexed(), ["demo-1.0.1", "demo-1.0.0"]);
}

fn github_keeps_the_archive_and_is_asked_for_it() {
    let sandbox = with_bundle("", "");
    let github = Github::start(sandbox.path(".home"));
    sandbox.append("release.toml", &github.table());
    // A run that is cut off leaves a draft with the same chart, but with a bundle that is then changed.
    github.server.meddle(|request, answer| match request.target.contains("SHA256SUMS") {
        true => Reply::new(400, "no"),
        false => answer(),
    });
    sandbox.release("").exits(3, &[]);
    github.server.behave();
    sandbox.replace("olm.yaml", "Looks after", "Minds");
    sandbox.release("").exits(0, &["another draft"]);
    github.state().releases.retain(|release| !release.is_draft());
    let name = "demo-bundle-1.0.0.tar.gz";
    assert!(
        github.release("demo-1.0.0").asset(name)
            == sandbox.bytes(&format!("dist/demo-1.0.0/{name}"))
    );
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
    change_base(&sandbox);
    sandbox.release("").exits(1, &["published with another bundle"]);
}

fn a_version_that_is_out_may_still_get_its_bundle() {
    let sandbox = with_bundle("", TO_PUBLIC);
    let settings = sandbox.read("release.toml");
    sandbox.write("release.toml", format!("[[chart]]\noverlay = 'chart'\n{TO_PUBLIC}"));
    sandbox.release("").ok();
    let before = sandbox.files("public");
    sandbox.write("release.toml", settings);
    assert_eq!(sandbox.released(""), "released 1.0.0");
    let mut after = sandbox.files("public");
    assert!(after.remove(ARCHIVE.trim_start_matches("public/")).is_some() && after == before);
}

fn it_gets_the_image_beside_a_hand_written_chart() {
    let sandbox = with_bundle("", TO_PUBLIC);
    let csv = || sandbox.read("dist/demo-bundle/manifests/demo.clusterserviceversion.yaml");
    sandbox.release("--image example.com/demo:flag").ok();
    assert_contains(&csv(), &["image: example.com/demo:flag"]);
    Run::of(sandbox.release_command("--version 1.0.1").env("IMG", "example.com/demo:variable"))
        .ok();
    assert_contains(&csv(), &["image: example.com/demo:variable"]);
}

fn its_own_allow_silences_an_edit_by_hand() {
    let sandbox = with_bundle("allow = ['edited-by-hand']", TO_PUBLIC);
    sandbox.run("build").ok();
    sandbox.append("dist/demo-bundle/Dockerfile", "# Mine.\n");
    sandbox.append("dist/demo/README.md", "Mine.\n");
    let told = sandbox.release("").exits(0, &["dist/demo is generated"]).stderr;
    assert!(!told.contains("dist/demo-bundle is generated"), "{told}");
}

fn an_edit_to_the_base_counts_under_a_version_from_git() {
    let sandbox = with_bundle("", TO_PUBLIC);
    sandbox.append_to(".gitignore", "/dist\n");
    sandbox.push_to_new_origin();
    sandbox.git("tag v1.0.0");
    sandbox.replace("olm.yaml", "example.com/demo:1.0.0", "example.com/demo:1.0.1");
    assert_eq!(sandbox.released("--version git"), "released 1.0.0");
    sandbox.commit_and_push();
    assert_eq!(sandbox.released("--version git"), "unchanged 1.0.0");

    change_base(&sandbox);
    sandbox.release("--version git").exits(1, &["uncommitted edits", "olm.yaml"]);
    sandbox.commit_and_push();
    sandbox.git("tag v1.0.1");
    assert_eq!(sandbox.released("--version git"), "released 1.0.1");
}
