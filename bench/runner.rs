//! Runs and measures command lines in a scratch folder.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Runner {
    kustochart: String,
    scratch: tempfile::TempDir,
}

impl Runner {
    pub fn new(kustochart: &Path) -> Result<Self> {
        let kustochart = fs::canonicalize(kustochart)?.display().to_string();
        Ok(Self { kustochart, scratch: tempfile::tempdir()? })
    }

    /// Runs a command line in the scratch folder, and gives its standard output.
    pub fn run(&self, line: &str) -> Result<Vec<u8>> {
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
    pub fn times<const N: usize>(&self, lines: [&str; N]) -> Result<[f64; N]> {
        let mut times = [const { Vec::new() }; N];
        let start = Instant::now();
        while times[0].len() < 3 || times[0].len() < 25 && start.elapsed() < Duration::from_secs(5)
        {
            for (line, times) in lines.iter().zip(&mut times) {
                // A fresh checkout has no archive yet.
                for archive in ["dist/demo-1.0.0.tgz", "demo-1.0.0.tgz"] {
                    fs::remove_file(self.path(archive)).ok();
                }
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
    pub fn memory(&self, line: &str) -> Result<f64> {
        self.run(&format!("time --format=%M --output=memory {line}"))?;
        Ok(fs::read_to_string(self.path("memory"))?.trim().parse::<f64>()? / 1024.0)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(path, content)?)
    }
}
