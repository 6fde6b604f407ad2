//! The benchmark. `scripts/bench` builds and runs it.

mod input;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use self::input::Size;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MIB: f64 = (1 << 20) as f64;
const SMALLEST: Size = Size { crds: 0, objects: 0, workloads: 1 };

struct Bench {
    kustochart: String,
    scratch: tempfile::TempDir,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let kustochart =
        fs::canonicalize(arguments.next().ok_or("run scripts/bench")?)?.display().to_string();
    let bench = Bench { kustochart, scratch: tempfile::tempdir()? };
    match arguments.next().as_deref() {
        Some("--scale") => bench.scale(),
        folder => bench.packaging(folder.map(Path::new)),
    }
}

impl Bench {
    /// Runs a command line in the scratch folder, and gives its standard output.
    fn run(&self, line: &str) -> Result<Vec<u8>> {
        let words: Vec<&str> = line
            .split(' ')
            .map(|word| if word == "kustochart" { &self.kustochart } else { word })
            .collect();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.scratch.path()).env("KUBECONFIG", "/dev/null");
        // Reading gzip's output would take time from it.
        command.stdout(if line.contains("--json") { Stdio::piped() } else { Stdio::null() });
        match command.output().map_err(|cause| format!("cannot run {}: {cause}", words[0]))? {
            done if done.status.success() => Ok(done.stdout),
            done => {
                Err(format!("`{line}` failed: {}", String::from_utf8_lossy(&done.stderr)).into())
            }
        }
    }

    /// The median milliseconds of each command. They take turns, so that noise hits all alike.
    fn times<const N: usize>(&self, lines: [&str; N]) -> Result<[f64; N]> {
        let mut times = [const { Vec::new() }; N];
        let start = Instant::now();
        while times[0].len() < 3 || times[0].len() < 25 && start.elapsed() < Duration::from_secs(5)
        {
            for (line, times) in lines.iter().zip(&mut times) {
                // As in a fresh checkout.
                ["dist/demo-1.0.0.tgz", "demo-1.0.0.tgz"]
                    .iter()
                    .for_each(|path| drop(fs::remove_file(self.path(path))));
                let start = Instant::now();
                self.run(line)?;
                times.push(start.elapsed());
            }
        }
        Ok(times.map(|mut times| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1000.0
        }))
    }

    /// The peak resident MiB of a command, or of a program that it runs.
    fn memory(&self, line: &str) -> Result<f64> {
        self.run(&format!("time --format=%M --output=memory {line}"))?;
        Ok(fs::read_to_string(self.path("memory"))?.trim().parse::<f64>()? / 1024.0)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn packaging(&self, folder: Option<&Path>) -> Result<()> {
        let mut inputs = vec![(
            "(generated)".to_owned(),
            input::manifests(Size { crds: 15, objects: 40, workloads: 3 }, 1).into_bytes(),
        )];
        for entry in folder.map(fs::read_dir).transpose()?.into_iter().flatten() {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
                inputs.push((
                    path.file_stem().unwrap_or_default().to_string_lossy().into(),
                    fs::read(&path)?,
                ));
            }
        }
        inputs.sort();
        println!(
            "{:30} {:>6} {:>10} {:>7} {:>7} {:>6} {:>6} {:>6} {:>7}",
            "", "MB", "package ms", "gzip ms", "helm ms", "/gzip", "/helm", "MiB", "allowed"
        );
        let mut logarithms = Vec::new();
        for (position, (name, bytes)) in inputs.iter().enumerate() {
            fs::write(self.path("in.yaml"), bytes)?;
            let flags = self.flags()?;
            self.run(&format!("kustochart build {flags}"))?;
            let package = format!("kustochart package {flags}");
            let [ours, gzip, helm] =
                self.times([&package, "gzip -6 -c in.yaml", "helm package dist/demo"])?;
            let (megabytes, allowed) =
                (bytes.len() as f64 / 1e6, 14.0 + 8.0 * bytes.len() as f64 / MIB);
            let (by_gzip, by_helm, memory) = (ours / gzip, ours / helm, self.memory(&package)?);
            println!(
                "{name:30} {megabytes:6.2} {ours:10.1} {gzip:7.1} {helm:7.1} {by_gzip:6.2} {by_helm:6.3} {memory:6.1} {allowed:7.1}"
            );
            logarithms.extend((megabytes > 1.0 && position > 0).then(|| by_gzip.ln()));
        }
        if !logarithms.is_empty() {
            let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
            println!(
                "package / gzip, the geometric mean over the folder's {} files above 1 MB: {mean:.2}",
                logarithms.len()
            );
        }
        Ok(())
    }

    /// Those for `in.yaml`, with the namespace that `init` would choose.
    fn flags(&self) -> Result<String> {
        let found: serde_json::Value = serde_json::from_slice(
            &self.run("kustochart init -f in.yaml --config guess.toml --json")?,
        )?;
        fs::remove_file(self.path("guess.toml"))?;
        let namespace =
            found["namespace"].as_str().map(|namespace| format!(" --source-namespace {namespace}"));
        Ok(format!("-f in.yaml --name demo --version 1.0.0{}", namespace.unwrap_or_default()))
    }

    fn scale(&self) -> Result<()> {
        let dimensions = [
            ("5 to 50 CRDs", [5, 50].map(|crds| Size { crds, ..SMALLEST })),
            ("300 to 3000 objects", [300, 3000].map(|objects| Size { objects, ..SMALLEST })),
            ("20 to 200 workloads", [20, 200].map(|workloads| Size { workloads, ..SMALLEST })),
        ];
        println!(
            "{:20} {:8} {:>9} {:>9} {:>6} {:>7} {:>7} {:>6}",
            "", "", "ms", "then", "times", "MiB", "then", "times"
        );
        for (name, sizes) in dimensions {
            for (side, size) in ["small", "large"].into_iter().zip(sizes) {
                fs::write(self.path(&format!("{side}.yaml")), input::manifests(size, 2))?;
                fs::write(self.path(&format!("{side}-old.yaml")), input::manifests(size, 1))?;
            }
            for command in ["build", "package", "verify", "diff"] {
                let [small, large] = ["small", "large"].map(|side| {
                    let old = if command == "diff" { format!(" {side}-old.yaml") } else { String::new() };
                    format!("kustochart {command}{old} -f {side}.yaml --name demo --version 1.0.0 --out {side}")
                });
                let ([time, later], [memory, more]) =
                    (self.times([&small, &large])?, [self.memory(&small)?, self.memory(&large)?]);
                println!(
                    "{name:20} {command:8} {time:9.1} {later:9.1} {:6.1} {memory:7.1} {more:7.1} {:6.1}",
                    later / time,
                    more / memory
                );
            }
        }
        Ok(())
    }
}
