//! Input that is too large, and output that cannot be written, each come to a clean end.

use std::io::Write;
use std::process::Stdio;

use crate::support::{Helm, Run, Sandbox, config_map};

tests! {
    []: manifests_past_a_limit_are_refused_in_little_memory, an_archive_past_the_limit_is_refused_in_little_memory,
        a_closed_pipe_is_no_failure, a_full_standard_output_is_reported, a_read_only_folder_is_reported,
        endless_keys_and_paths_are_refused, too_many_objects_are_refused_in_little_memory,
        as_many_objects_as_allowed_fit_in_little_memory,
        the_limits_hold_for_all_files_together, what_kustomize_prints_has_a_limit, a_long_enum_takes_little_memory;
    [Helm]: an_index_past_a_limit_is_refused_in_little_memory;
}

const PROGRAM: &str = env!("CARGO_BIN_EXE_kustochart");

fn within_512_mib(sandbox: &Sandbox, arguments: &str) -> Run {
    Run::of(
        sandbox
            .command("sh", "-c")
            .args([&format!("ulimit -v 524288; exec \"$0\" {arguments}"), PROGRAM]),
    )
}

fn bombs() -> [(String, &'static str); 6] {
    let aliases: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    [
        (format!("a0: &a0 x\n{aliases}"), "aliases expand past the limit of 64 MiB"),
        ("[".repeat(100_000), "limit of 128 levels"),
        ("- ".repeat(100_000), "limit of 128 levels"),
        ((0..200).map(|depth| format!("{:depth$}a:\n", "")).collect(), "limit of 128 levels"),
        (format!("a: [{}]", "0,".repeat(20_000_000)), "limit of 2 million lines and items"),
        ("a".repeat(65 << 20), "limit of 64 MiB"),
    ]
}

fn manifests_past_a_limit_are_refused_in_little_memory() {
    let sandbox = Sandbox::with("", "");
    for (text, limit) in bombs() {
        sandbox.write("in.yaml", text);
        within_512_mib(&sandbox, "package").exits(2, &["in.yaml", limit]);
    }
    for endless in ["-f /dev/zero", "-f - </dev/zero", "--config /dev/zero"] {
        within_512_mib(&sandbox, &format!("package {endless}")).exits(2, &["limit of 64 MiB"]);
    }
    assert!(!sandbox.path("dist").exists());
}

fn too_many_objects_are_refused_in_little_memory() {
    let tiny =
        |number| format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c{number}\n");
    let sandbox = Sandbox::with(&(0..100_000).map(tiny).collect::<String>(), "");
    within_512_mib(&sandbox, "package")
        .exits(2, &["100000 objects", "limit of 15000", "name: c15000"]);
    assert!(!sandbox.path("dist").exists());
    sandbox.append("release.toml", "include = ['*/c*999']\n");
    within_512_mib(&sandbox, "package").ok();
}

fn as_many_objects_as_allowed_fit_in_little_memory() {
    let tiny = |number| config_map(&format!("c{number}"), "{a: b}");
    let sandbox = Sandbox::with(&(0..15_000).map(tiny).collect::<Vec<_>>().join("\n---\n"), "");
    within_512_mib(&sandbox, "package").ok();
}

fn endless_keys_and_paths_are_refused() {
    let parts = |count: usize| vec!["a"; count].join(".");
    let expose = |value: &str, path: &str| {
        format!(
            "[[chart.expose]]\nvalue = '{value}'\ntarget = '*/a'\npath = '{path}'\ntype = 'string'"
        )
    };
    let dependency = format!(
        "[[chart.dependencies]]\nname = 'd'\nversion = '1'\nrepository = 'file://d'\ncondition = '{}'",
        parts(20_000)
    );
    for settings in [
        expose(&parts(20_000), "data.k"),
        expose("a", &parts(20_000)),
        dependency,
        format!("values.{} = 1", parts(20_000)),
        format!("values = {}1{}", format!("{{{} = ", parts(70)).repeat(70), "}".repeat(70)),
    ] {
        let sandbox = Sandbox::with(&config_map("a", "{}"), &settings);
        sandbox.write("d/Chart.yaml", "{apiVersion: v2, name: d, version: 1.0.0}");
        sandbox.run("build").exits(2, &["release.toml:"]);
    }
    Sandbox::with(&config_map("a", "{}"), &expose(&parts(60), &parts(60))).run("build").quiet();
}

fn an_index_past_a_limit_is_refused_in_little_memory() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    // Go cannot start under such a cap, so Helm's version is noted beforehand.
    let version = Helm::V4.run(&sandbox, "version --template {{.Version}}").ok().stdout;
    sandbox.write_script("bin/helm", &format!("echo {version}"));
    for (text, limit) in bombs() {
        sandbox.write("public/index.yaml", text);
        within_512_mib(&sandbox, "release --to ./public --helm bin/helm")
            .exits(2, &["index.yaml", limit]);
    }
}

fn an_archive_past_the_limit_is_refused_in_little_memory() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let mebibyte = gzip(&vec![0; 1 << 20]);
    // A gzip stream may be many in a row, which makes gigabytes cheap to write.
    let entry = |name: &str, mebibytes: usize| {
        let mut header = tar::Header::new_gnu();
        header.set_path(name).unwrap();
        header.set_size((mebibytes as u64) << 20);
        header.set_cksum();
        [gzip(header.as_bytes()), mebibyte.repeat(mebibytes)].concat()
    };
    for archive in [
        entry("a/large", 2000),
        (0..2000).flat_map(|number| entry(&format!("a/{number}"), 1)).collect(),
    ] {
        sandbox.write("bomb.tgz", archive);
        for command in ["verify", "diff"] {
            within_512_mib(&sandbox, &format!("{command} bomb.tgz"))
                .exits(2, &["bomb.tgz", "limit of 100 MiB"]);
        }
    }
}

fn a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::with(&crate::support::deployment("a", "untagged"), "");
    for command in ["explain", "schema", "completions bash", "--help", "build --json"] {
        let closed = || std::io::pipe().unwrap().1;
        assert_eq!(
            sandbox.kustochart(command).stdout(closed()).stderr(closed()).status().unwrap().code(),
            Some(0),
            "{command}"
        );
    }
}

fn a_full_standard_output_is_reported() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let done = Sandbox::example()
        .kustochart("explain")
        .stdout(full)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(done.status.code(), Some(3));
    crate::support::assert_contains(
        &String::from_utf8_lossy(&done.stderr),
        &["cannot write to standard output", "No space left"],
    );
}

fn a_read_only_folder_is_reported() {
    let sandbox = Sandbox::built(&config_map("a", "{k: old}"), "");
    let before = sandbox.files("dist");
    sandbox.replace("in.yaml", "old", "new");
    sandbox.tool("chmod", "-R a-w dist");
    // Root may write anywhere, but not from a user namespace in which it is nobody.
    let prefix = if sandbox.tool("id", "-u") == "0\n" { "unshare --user" } else { "" };
    for command in ["build", "package"] {
        Run::of(sandbox.command("env", prefix).args([PROGRAM, command]))
            .exits(3, &["cannot write dist/demo", "permissions"]);
    }
    sandbox.tool("chmod", "-R u+w dist");
    assert_eq!(sandbox.files("dist"), before);
}

fn the_limits_hold_for_all_files_together() {
    let sandbox = Sandbox::new();
    let package = "package -f many --name demo --version 1.0.0";
    for file in 0..5 {
        let objects = (0..60_000).map(|at| config_map(&format!("m-{file}-{at}"), "{}"));
        sandbox.write(&format!("many/{file}.yaml"), objects.collect::<String>());
    }
    within_512_mib(&sandbox, package).exits(2, &["many/1.yaml", "more than the limit of 15000"]);
    for file in 0..5 {
        sandbox.write(
            &format!("many/{file}.yaml"),
            config_map("m", &format!("{{a: {}}}", "b".repeat(30 << 20))),
        );
    }
    within_512_mib(&sandbox, package).exits(2, &["many/2.yaml", "limit of 64 MiB"]);
}

fn what_kustomize_prints_has_a_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("kustomization.yaml", "resources: []");
    sandbox.write_script("bin/kustomize", "exec yes 'a: b'");
    let script = "ulimit -v 524288; PATH=$PWD/bin:$PATH exec \"$0\" package -f . --name demo --version 1.0.0";
    Run::of(sandbox.command("sh", "-c").args([script, PROGRAM])).exits(2, &["limit of 64 MiB"]);
}

fn a_long_enum_takes_little_memory() {
    let sandbox = Sandbox::new();
    for count in [5000, 5001] {
        let members = Vec::from_iter((0..count).map(|at| format!("m{at}")));
        let spec = serde_json::json!({"type": "object", "properties": {"machine": {"type": "string", "enum": members}}});
        sandbox.write(
            &format!("{count}.yaml"),
            crate::support::dry_runs::widget_crd("example.com", &spec).to_string(),
        );
    }
    for (sides, finding) in
        [("5000.yaml 5001.yaml", "field-loosened"), ("5001.yaml 5000.yaml", "field-tightened")]
    {
        let run = within_512_mib(&sandbox, &format!("diff --json {sides}")).ok();
        crate::support::assert_contains(&run.stdout, &[finding]);
    }
}
