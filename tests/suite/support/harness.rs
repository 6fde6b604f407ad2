//! Runs the tests whose needs this machine meets, and reports the others as not run.

use std::env;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use libtest_mimic::{Arguments, Trial};

use super::{Helm, Run, command, repository};

/// Set in the copy of this process that runs beside an API server.
const IN_CLUSTER: &str = "KUSTOCHART_TEST_CLUSTER";
const CORPUS: &str = "KUSTOCHART_CORPUS";
/// Set to run only the tests that need no other program.
const QUICK: &str = "KUSTOCHART_QUICK";
const TIME_LIMIT: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    /// Helm 3 and 4, with kubectl, OpenSSL and Python to judge what they render.
    Helm,
    Kustomize,
    Git,
    /// chart-testing, with the linters that it runs, and helm-docs.
    ChartTools,
    /// An API server of the test's own.
    Cluster,
    Corpus,
    Registry,
    Cosign,
    Crane,
    Gpg,
    /// actionlint, with shellcheck for the scripts in a workflow.
    Actionlint,
    /// What `install.sh` runs.
    Curl,
    Make,
    PreCommit,
    Chromium,
}

impl Need {
    fn missing(self) -> Vec<&'static str> {
        let absent = |programs: &[&'static str]| {
            programs.iter().copied().filter(|name| which(name).is_none()).collect()
        };
        match self {
            Self::Helm => [absent(&["kubectl", "openssl", "python3"]), Helm::missing()].concat(),
            Self::Kustomize => absent(&["kustomize", "kubectl"]),
            Self::Git => absent(&["git"]),
            Self::ChartTools => absent(&["ct", "yamale", "yamllint", "helm-docs"]),
            Self::Cluster => {
                absent(&["etcd", "kube-apiserver", "kubectl", "openssl", "unshare", "ip"])
            }
            Self::Registry => absent(&["docker-registry", "openssl"]),
            Self::Cosign => absent(&["cosign"]),
            Self::Crane => absent(&["crane"]),
            Self::Gpg => absent(&["gpg", "gpgconf"]),
            Self::Actionlint => absent(&["actionlint", "shellcheck"]),
            Self::Curl => absent(&["curl", "jq", "tar"]),
            Self::Chromium => absent(&["chromium", "chromedriver"]),
            Self::Make => absent(&["make"]),
            Self::PreCommit => absent(&["pre-commit"]),
            Self::Corpus => corpus().map_or(vec![CORPUS], |_| Vec::new()),
        }
    }
}

pub fn which(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

/// The folder of other projects' manifests. One that is named has to be there.
pub fn corpus() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os(CORPUS).filter(|folder| !folder.is_empty())?);
    let found = folder.canonicalize();
    Some(found.unwrap_or_else(|cause| panic!("{CORPUS} names {}: {cause}", folder.display())))
}

pub fn is_in_cluster() -> bool {
    env::var_os(IN_CLUSTER).is_some()
}

pub struct Test {
    name: String,
    needs: Vec<Need>,
    body: Box<dyn FnOnce() + Send>,
}

impl Test {
    pub fn new(
        module: &str,
        name: &str,
        needs: &[Need],
        body: impl FnOnce() + Send + 'static,
    ) -> Self {
        let name = format!("{}::{name}", module.trim_start_matches("suite::"));
        Self { name, needs: needs.to_vec(), body: Box::new(body) }
    }

    fn into_trial(self) -> Trial {
        let Self { name, needs, body } = self;
        let missing = needs.iter().flat_map(|need| need.missing()).collect::<Vec<_>>().join(", ");
        if !missing.is_empty() {
            // CI installs each program, but a clone has no corpus.
            let is_excused = env::var_os("CI").is_none() || missing == CORPUS;
            let label = format!("not run, needs {missing}");
            let trial = Trial::test(name, move || Err(format!("needs {missing}").into()));
            return trial.with_kind(label).with_ignored_flag(is_excused);
        }
        Trial::test(name.clone(), move || {
            let _watchdog = watch(name.clone());
            if needs.contains(&Need::Cluster) && !is_in_cluster() {
                run_beside_a_cluster(&name)
            } else {
                body()
            }
            Ok(())
        })
    }
}

/// Ends the whole run, unless the result is dropped in time. Whatever a test waits for, it then cannot wait for ever.
fn watch(name: String) -> mpsc::Sender<()> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        if receiver.recv_timeout(TIME_LIMIT) == Err(mpsc::RecvTimeoutError::Timeout) {
            eprintln!("{name} has not ended within {} minutes", TIME_LIMIT.as_secs() / 60);
            std::process::exit(101);
        }
    });
    sender
}

/// The cluster lives in a network namespace of its own, so the test has to move in with it.
fn run_beside_a_cluster(name: &str) {
    let mut wrapper = command(repository("tests/tools/with-cluster"));
    wrapper.arg(env::current_exe().unwrap()).args(["--exact", name]).env(IN_CLUSTER, "1");
    let run = Run::of(&mut wrapper);
    // If this is quoted in a failure, scripts/test must not count it.
    let printed = Run { stdout: run.stdout.replace("test result:", "result:"), ..run }.ok().stdout;
    super::assert_contains(&printed, &["1 passed"]);
    printed
        .lines()
        .filter(|line| line.contains("The estimate"))
        .for_each(|line| println!("{line}"));
}

pub fn run(mut tests: Vec<Test>) -> ! {
    tests.retain(|test| test.needs.is_empty() || env::var_os(QUICK).is_none());
    libtest_mimic::run(&Arguments::from_args(), tests.into_iter().map(Test::into_trial).collect())
        .exit()
}
