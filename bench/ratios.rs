//! `package`, `verify` and a render, each beside what does the least that it has to do.

use std::fs;
use std::path::Path;

use crate::input::{self, Size};
use crate::runner::{Result, Runner};

pub fn packaging(runner: &Runner, folder: Option<&Path>) -> Result<()> {
    let generated = input::manifests(Size { crds: 15, objects: 40, workloads: 3 }, 1).into_bytes();
    let inputs = [vec![("(generated)".to_owned(), generated)], manifests_in(folder)?].concat();
    println!(
        "{:30} {:>6} {:>10} {:>7} {:>7} {:>6} {:>6} {:>6}",
        "", "MB", "package ms", "gzip ms", "helm ms", "/gzip", "/helm", "MiB"
    );
    let mut ratios = Vec::new();
    for (position, (name, bytes)) in inputs.iter().enumerate() {
        let package = format!("kustochart package {}", build(runner, bytes)?);
        let [ours, gzip, helm] =
            runner.times([&package, "gzip -6 -c in.yaml", "helm package dist/demo"])?;
        let (megabytes, memory) = (bytes.len() as f64 / 1e6, runner.memory(&package)?);
        let (by_gzip, by_helm) = (ours / gzip, ours / helm);
        println!(
            "{name:30} {megabytes:6.2} {ours:10.1} {gzip:7.1} {helm:7.1} {by_gzip:6.2} {by_helm:6.2} {memory:6.1}"
        );
        if megabytes > 1.0 && position > 0 {
            ratios.push(by_gzip);
        }
    }
    print_mean("package / gzip", &ratios, "of the folder's files above 1 MB");
    Ok(())
}

pub fn verifying(runner: &Runner, folder: Option<&Path>) -> Result<()> {
    println!("{:30} {:>10} {:>11} {:>6}", "", "verify ms", "template ms", "times");
    let mut ratios = Vec::new();
    let mut measure = |name: &str, flags: &str, chart: &str| -> Result<()> {
        let [ours, helm] = runner.times([
            &format!("kustochart verify {flags}"),
            &format!("helm template demo {chart}"),
        ])?;
        println!("{name:30} {ours:10.0} {helm:11.0} {:6.1}", ours / helm);
        ratios.push(ours / helm);
        Ok(())
    };
    // A link keeps a space in the repository's path out of the command lines.
    std::os::unix::fs::symlink(env!("CARGO_MANIFEST_DIR"), runner.path("example"))?;
    measure("(the example)", "--config example/release.toml", "example/dist/parcel-operator")?;
    for (name, bytes) in manifests_in(folder)? {
        measure(&name, &build(runner, &bytes)?, "dist/demo")?;
    }
    print_mean("verify / helm template", &ratios, "charts");
    Ok(())
}

/// `pairs` has manifests, then the folder of the chart that their project has written by hand, and so on.
pub fn rendering(runner: &Runner, pairs: &[&str]) -> Result<()> {
    println!("{:30} {:>12} {:>15} {:>6}", "", "generated ms", "hand-written ms", "times");
    for [manifests, chart] in pairs.as_chunks().0 {
        build(runner, &fs::read(manifests)?)?;
        std::os::unix::fs::symlink(fs::canonicalize(chart)?, runner.path("theirs"))?;
        // The two differ by less than one round's noise.
        let round =
            |_| runner.times(["helm template demo dist/demo", "helm template demo theirs/"]);
        let mut rounds = (0..9).map(round).collect::<Result<Vec<_>>>()?;
        rounds.sort_by(|[a, b], [c, d]| (a / b).total_cmp(&(c / d)));
        let [ours, theirs] = rounds[rounds.len() / 2];
        fs::remove_file(runner.path("theirs"))?;
        let name = Path::new(manifests).file_stem().unwrap_or_default().display();
        println!("{name:30} {ours:12.0} {theirs:15.0} {:6.2}", ours / theirs);
    }
    Ok(())
}

/// The YAML files of a folder, each with its name.
fn manifests_in(folder: Option<&Path>) -> Result<Vec<(String, Vec<u8>)>> {
    let mut found = Vec::new();
    for entry in folder.map(fs::read_dir).transpose()?.into_iter().flatten() {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            found.push((name.into_owned(), fs::read(&path)?));
        }
    }
    found.sort();
    Ok(found)
}

/// Builds `dist/demo` from `in.yaml`, with the namespace that `init` would choose, and gives the flags for that.
fn build(runner: &Runner, manifests: &[u8]) -> Result<String> {
    runner.write("in.yaml", manifests)?;
    let found: serde_json::Value = serde_json::from_slice(
        &runner.run("kustochart init -f in.yaml --config guess.toml --json")?,
    )?;
    fs::remove_file(runner.path("guess.toml"))?;
    let namespace = found["namespace"].as_str().map(|name| format!(" --source-namespace {name}"));
    let flags = format!(
        "-f in.yaml --name demo --version 1.0.0 --public-secret=Secret/*{}",
        namespace.unwrap_or_default()
    );
    runner.run(&format!("kustochart build {flags}"))?;
    Ok(flags)
}

fn print_mean(ratio: &str, ratios: &[f64], over: &str) {
    if !ratios.is_empty() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("{ratio}, the geometric mean over {} {over}: {mean:.2}", ratios.len());
    }
}
