//! The estimate of a release's size, against Helm's own record of that release.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Helm, Sandbox, config_map, deployment};

tests! {
    [Helm]: the_estimate_holds_for_any_content, the_estimate_holds_for_few_and_for_many_objects;
}

const LIMIT: usize = 1 << 20;

/// Helm stores base64 of the gzipped JSON that a dry run prints.
fn real_bytes(sandbox: &Sandbox) -> usize {
    let record =
        Helm::V4.run(sandbox, "install test dist/demo --dry-run=client -o json").ok().stdout;
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(record.as_bytes()).unwrap();
    gzip.finish().unwrap().len() * 4 / 3
}

/// Returns the real size.
#[track_caller]
fn assert_estimated(sandbox: &Sandbox) -> usize {
    let estimate = sandbox.run("explain --json").ok().json()["charts"][0]["releaseBytes"]
        .as_u64()
        .unwrap() as usize;
    let real = real_bytes(sandbox);

    assert!(estimate.abs_diff(real) < real / 10, "{estimate} for {real}");
    real
}

fn the_estimate_holds_for_few_and_for_many_objects() {
    let names = |count| (0..count).map(|number| format!("n{}", number * 7919));
    let maps = |count| {
        names(count).map(|name| config_map(&name, &format!("{{{name}: a}}"))).collect::<String>()
    };
    let workloads = |count| {
        names(count).map(|name| deployment(&name, &format!("{name}:1"))).collect::<String>()
    };
    for manifests in [maps(1), maps(1500), workloads(1), workloads(60)] {
        assert_estimated(&Sandbox::built(&manifests, ""));
    }
}

fn the_estimate_holds_for_any_content() {
    let mut random = Rng::with_seed(1);
    let mut noise = |bytes: usize| {
        BASE64_STANDARD
            .encode(std::iter::repeat_with(|| random.u8(..)).take(bytes).collect::<Vec<_>>())
    };
    let digest = |number: usize| {
        Sha256::digest(number.to_string())
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    };
    let exposed = "[[chart.expose]]\nvalue = 'text'\ntarget = '*/a'\npath = 'data.text'";
    let cases: [(Vec<String>, &str); 5] = [
        ((0..7800).map(digest).collect(), ""),
        ((0..15_000).map(|_| format!("# {}", noise(57))).collect(), ""),
        ((0..20_000).map(|number| format!("<a href=\"{number}\">é & ü</a>")).collect(), ""),
        (
            (0..40_000)
                .map(|number| {
                    if (22_000..36_000).contains(&number) {
                        noise(66)
                    } else {
                        "same line".repeat(5)
                    }
                })
                .collect(),
            "",
        ),
        ((0..3000).map(|_| noise(57)).collect(), exposed),
    ];
    let mut verdicts = Vec::new();
    for (lines, settings) in cases {
        let sandbox = Sandbox::with(
            &config_map("a", &json!({"text": lines.join("\n")}).to_string()),
            settings,
        );
        let warns = sandbox.run("build").ok().stderr.contains("release-too-large");
        let real = assert_estimated(&sandbox);
        assert_eq!(warns, real > LIMIT, "{real}, of lines like {}", lines[0]);
        verdicts.push(warns);
    }
    assert_eq!(verdicts, [false, true, false, true, false]);
}
