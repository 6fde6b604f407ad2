//! Runs the user's Helm.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, OnceLock};

use crate::helm::{ChartYaml, version};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::system::interrupt::Scratch;
use crate::system::output;
use crate::system::program::{self, Call};
use crate::yaml;

const OLDEST: (u32, u32) = (3, 14);
const HOW_TO_GET_ONE: &str = "install Helm 3.14 or later, or name it with --helm";
/// At Go's usual pace, a fifth of a short run of Helm goes into collecting the garbage of its start.
const GARBAGE_COLLECTION: [(&str, &str); 2] = [("GOGC", "800"), ("GOMEMLIMIT", "1GiB")];

#[derive(Debug, Clone)]
pub struct Helm {
    program: PathBuf,
    /// Helm is asked for its version only once.
    version: OnceLock<(u32, u32)>,
    /// The first run that ended without an answer.
    crash: Arc<OnceLock<Error>>,
}

/// A chart in a scratch folder, for Helm to read.
pub struct Staged(Scratch);

impl Staged {
    pub fn new(files: &Files) -> Result<Self> {
        let staged = Self(output::scratch()?);
        output::write(&staged.path(), files)
            .map_err(|cause| Error::unwritable(&staged.path(), &cause))?;
        Ok(staged)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("chart")
    }

    /// A file of values, as the argument of `--values`.
    pub fn attach_values(&self, values: &serde_json::Value) -> Result<String> {
        let document = yaml::Node::from(values);
        let text =
            if document.has_children() { yaml::Writer::document(&document) } else { "{}".into() };
        Ok(self.attach(text.as_bytes())?.display().to_string())
    }

    /// A file beside the chart. It may hold a secret, and goes away with the folder.
    pub fn attach(&self, content: &[u8]) -> Result<PathBuf> {
        let write = || {
            let (mut file, path) =
                tempfile::Builder::new().suffix(".yaml").tempfile_in(self.0.path())?.keep()?;
            file.write_all(content).map(|()| path)
        };
        write().map_err(|cause| Error::unwritable(self.0.path(), &cause))
    }
}

impl Helm {
    /// The one that `--helm` names, or the one on PATH.
    pub fn new(program: Option<PathBuf>) -> Self {
        Self {
            program: program.unwrap_or_else(|| "helm".into()),
            version: OnceLock::new(),
            crash: Arc::default(),
        }
    }

    pub fn command<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments);
        if GARBAGE_COLLECTION.iter().all(|(name, _)| std::env::var_os(name).is_none()) {
            command.envs(GARBAGE_COLLECTION);
        }
        command
    }

    fn missing(&self) -> Error {
        Error::outside(format!("this needs Helm, and `{}` was not found", self.program.display()))
            .help(HOW_TO_GET_ONE)
    }

    /// Runs Helm, and returns its standard output.
    pub fn run<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> Result<Vec<u8>> {
        let mut command = self.command(arguments);
        // The rest of the command line may hold a password.
        let verb: Vec<_> = command
            .get_args()
            .take_while(|word| {
                word.to_str().is_some_and(|word| word.bytes().all(|c| c.is_ascii_lowercase()))
            })
            .take(2)
            .collect();
        let shown = format!("helm {}", verb.join(" ".as_ref()).to_string_lossy());
        program::stdout_of(self.finish(&shown, &mut command)?, &shown)
    }

    /// Helm exits 1 for whatever it refuses. A signal, or the 2 of Go's runtime, is a crash.
    fn finish(&self, shown: &str, command: &mut Command) -> Result<Output> {
        self.require_no_crash()?;
        let done = Call::new(shown, command).finish()?.ok_or_else(|| self.missing())?;
        if matches!(done.status.code(), Some(0 | 1)) {
            return Ok(done);
        }
        let help = "that says nothing about the chart; see whether Helm has run out of memory, and try again";
        let crash = program::stdout_of(done, shown).err().unwrap_or_else(|| self.missing());
        Err(self.crash.get_or_init(|| crash.help(help)).clone())
    }

    /// Whoever takes a failed render for a verdict on a chart has to call this before giving it.
    pub fn require_no_crash(&self) -> Result<()> {
        self.crash.get().cloned().map_or(Ok(()), Err)
    }

    /// Helm's major and minor version. A Helm that is missing, broken or too old is an error.
    pub fn version(&self) -> Result<(u32, u32)> {
        if let Some(known) = self.version.get() {
            return Ok(*known);
        }
        let printed =
            String::from_utf8_lossy(&self.run(["version", "--template", "{{.Version}}"])?)
                .trim()
                .to_owned();
        // A distribution's build may call itself `v3.14+unreleased`, which is not SemVer.
        let mut numbers = printed
            .trim_start_matches('v')
            .split(['.', '+', '-'])
            .map_while(|part| part.parse().ok());
        match numbers.next().zip(numbers.next()) {
            Some(found) if found >= OLDEST => Ok(*self.version.get_or_init(|| found)),
            _ => Err(Error::outside(format!(
                "`{}` has the version `{printed}`",
                self.program.display()
            ))
            .help(HOW_TO_GET_ONE)),
        }
    }

    pub fn template(&self, release: &str, chart: &Path, arguments: &[String]) -> Result<String> {
        let start =
            ["template".as_ref(), release.as_ref(), chart.as_os_str(), "--include-crds".as_ref()];
        Ok(String::from_utf8_lossy(
            &self.run(start.into_iter().chain(arguments.iter().map(OsStr::new)))?,
        )
        .into_owned())
    }

    /// The arguments that make Helm assume a Kubernetes within a chart's `kubeVersion`. There are none
    /// if its own assumption will do. Helm has its own dialect of ranges, so Helm is asked.
    pub fn kube_version_arguments(&self, chart: &Files) -> Result<Vec<String>> {
        let range = ChartYaml::of(chart).map(|metadata| metadata.kube_version).unwrap_or_default();
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let empty = serde_json::json!({"apiVersion": "v2", "name": "empty", "version": "1.0.0", "kubeVersion": range});
        let staged =
            Staged::new(&Files::from([("Chart.yaml".into(), empty.to_string().into_bytes())]))?;
        let given = version::near_bounds(&range)
            .into_iter()
            .map(|version| vec!["--kube-version".to_owned(), version.to_string()]);
        let is_accepted =
            |arguments: &Vec<String>| self.template("empty", &staged.path(), arguments).is_ok();
        Ok([Vec::new()].into_iter().chain(given).find(is_accepted).unwrap_or_default())
    }

    /// The warnings and errors of `helm lint`, which prints them whether it fails or not.
    pub fn lint(&self, chart: &Path, values: &Path, arguments: &[String]) -> Result<Vec<String>> {
        let mut command = self.command([
            "lint".as_ref(),
            "--strict".as_ref(),
            chart.as_os_str(),
            "--values".as_ref(),
            values.as_os_str(),
        ]);
        let done = self.finish("helm lint", command.args(arguments))?;
        let printed = String::from_utf8_lossy(&done.stdout);
        let findings = printed
            .split("\n[")
            .filter(|line| line.starts_with("WARNING]") || line.starts_with("ERROR]"));
        let mut findings: Vec<String> = findings
            .map(|line| format!("[{}", line.split("\n\n").next().unwrap_or(line).trim()))
            .collect();
        if findings.is_empty() && !done.status.success() {
            findings.push(
                format!("{printed}{}", String::from_utf8_lossy(&done.stderr)).trim().to_owned(),
            );
        }
        Ok(findings)
    }
}
