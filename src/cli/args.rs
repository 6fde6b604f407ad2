//! The commands and flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};

use super::helm_args::{
    DiffFlags, ExplainFlags, ImportFlags, InstallFlags, PreviewFlags, RehearseFlags, ReleaseFlags,
    VerifyFlags,
};
use crate::config::Overrides;
use crate::support::shell;

/// Turns an operator's kustomize output into a Helm chart that renders back to it
#[derive(Debug, Parser)]
#[command(
    name = "kustochart",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  kustochart init && kustochart build
  kustomize build config/default | kustochart package -f - --name demo --version 1.2.0

Exit codes: 0 done, 1 a check said no, 2 bad input or usage, 3 an outside program or service failed"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// The Helm to run [default: helm on PATH]
    #[arg(long, global = true, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub helm: Option<PathBuf>,

    /// Print the result, or the error, as JSON
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,

    /// Fail on any warning, and write nothing
    #[arg(long, global = true, help_heading = "Output")]
    pub deny_warnings: bool,

    /// Show the data of Secrets in previews and diffs
    #[arg(long, global = true, help_heading = "Output")]
    pub show_secrets: bool,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Look at the repository and write a release.toml
    #[command(after_help = "Examples:
  kustochart init
  kustochart init --ci github
  kustochart init -f deploy/overlays/production --name demo")]
    Init {
        /// Also write a workflow that checks pull requests and releases the chart
        #[arg(long, value_name = "SYSTEM")]
        ci: Option<crate::commands::init::Ci>,

        /// Where the workflow downloads kustochart: OWNER/NAME on github.com, or a URL [default: where this binary was released]
        #[arg(long, value_name = "REPOSITORY", requires = "ci")]
        kustochart_repository: Option<String>,

        #[command(flatten)]
        chart: ChartFlags,
    },

    /// Have an existing chart follow the manifests, and leave it as it is
    #[command(after_help = "Examples:
  kustochart import charts/existing -f config/default
  kustochart import charts/existing --dry-run -- --set auth.token=sample")]
    Import(ImportFlags),
    /// Carry the manifests' changes into a chart that follows them
    #[command(after_help = "Examples:
  kustochart sync
  kustochart sync --accept")]
    Sync {
        /// Leave the chart as it is, and accept all its differences in release.drift.toml
        #[arg(long)]
        accept: bool,

        /// Print the diff, and write nothing
        #[arg(long)]
        dry_run: bool,

        #[command(flatten)]
        chart: ChartFlags,
    },
    /// Write the chart to dist/NAME/
    #[command(after_help = "Examples:
  kustochart build
  kustochart build -f config/default --name demo --version 0.1.0")]
    Build(ChartFlags),
    /// Fail if dist/NAME/ is not what build would write, or a chart has drifted
    #[command(after_help = "Example:
  kustochart check --deny-warnings")]
    Check(ChartFlags),
    /// Write the chart's archive to dist/NAME-VERSION.tgz
    #[command(after_help = "Examples:
  kustochart package
  kustochart package --version 1.2.0 --image registry.example.com/demo:v1.2.0")]
    Package(ChartFlags),
    /// Write a bundle for the Operator Lifecycle Manager to dist/NAME-bundle/
    #[command(after_help = "Examples:
  kustochart bundle
  kustochart bundle -f config/default --name demo-operator --version 1.2.0")]
    Bundle(ChartFlags),
    /// Show which value sets which field, and what was changed or left alone
    #[command(after_help = "Examples:
  kustochart explain | less
  kustochart explain --html chart.html")]
    Explain(ExplainFlags),
    /// Render the chart with Helm
    #[command(after_help = "Examples:
  kustochart preview 'Deployment/*'
  kustochart preview --changes -- --set rbac.create=false")]
    Preview(PreviewFlags),
    /// Prove with Helm that the chart renders back to the manifests
    #[command(after_help = "Examples:
  kustochart verify
  kustochart verify dist/demo-1.2.0.tgz --cluster -- --kube-context staging")]
    Verify(VerifyFlags),
    /// Install, upgrade, roll back and uninstall on a throw-away API server
    #[command(after_help = "Examples:
  kustochart rehearse
  kustochart rehearse v1.2.0 -- --set rbac.namespaced=true

It needs etcd and kube-apiserver, in KUBEBUILDER_ASSETS or on PATH. No pod runs.")]
    Rehearse(RehearseFlags),
    /// Install or upgrade the chart on a cluster
    #[command(after_help = "Example:
  kustochart install --namespace demo --create-namespace --set replicas=2 --wait")]
    Install(InstallFlags),
    /// Compare two releases, and name the version step between them
    #[command(after_help = "Examples:
  kustochart diff v1.2.0 --check
  kustochart diff charts/hand-written --markdown
  kustochart diff old.yaml new.yaml")]
    Diff(DiffFlags),
    /// Build, verify, compare, package, sign and publish whatever has changed
    #[command(after_help = "Examples:
  kustochart release --dry-run
  kustochart release --to ./public
  kustochart release --image registry.example.com/demo:v1.2.0 --sign releases@example.com

It is always safe to run again: it adds what a destination lacks, and replaces nothing.")]
    Release(ReleaseFlags),
    /// Print the JSON Schema of release.toml, for editors
    #[command(after_help = "Example:
  kustochart schema > release.schema.json")]
    Schema,
    /// Print a shell's completion script
    #[command(after_help = "Example:
  source <(kustochart completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Chart (these override release.toml)")]
pub struct ChartFlags {
    /// Manifests: a file, folder, glob or kustomization, or - for standard input (repeatable)
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    file: Vec<String>,

    /// A flag for `kustomize build`, such as --enable-helm (repeatable)
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    kustomize_flag: Vec<String>,

    /// The chart's name
    #[arg(long)]
    name: Option<String>,

    /// The chart's SemVer version, `git` for the latest tag, or `auto` for the step that the changes need
    #[arg(long)]
    version: Option<String>,

    /// The application's version [default: the main image's tag]
    #[arg(long, value_name = "VERSION")]
    app_version: Option<String>,

    /// Replace the main image, or the one named (repeatable)
    #[arg(long, value_name = "[NAME=]REF")]
    image: Vec<String>,

    /// Let the data of these Secrets be published (repeatable)
    #[arg(long, value_name = "Secret/NAME")]
    public_secret: Vec<String>,

    /// The namespace that the manifests are written for [default: found from them]
    #[arg(long, value_name = "NAMESPACE")]
    source_namespace: Option<String>,

    /// The folder to write into [default: dist]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// The configuration [default: release.toml, if there is one]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,

    /// Work on this chart of release.toml only
    #[arg(long, value_name = "NAME")]
    chart: Option<String>,
}

impl ChartFlags {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            config: self.config.clone(),
            chart: self.chart.clone(),
            out: self.out.clone(),
            files: self.file.clone(),
            kustomize_flags: self.kustomize_flag.clone(),
            name: self.name.clone(),
            version: self.version.clone(),
            app_version: self.app_version.clone(),
            images: self.image.clone(),
            public_secrets: self.public_secret.clone(),
            source_namespace: self.source_namespace.clone(),
        }
    }

    /// The command line that runs another command on the same charts.
    pub fn command_line(&self, command: &str) -> String {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let single = [
            ("--config", path(&self.config)),
            ("--chart", self.chart.clone()),
            ("--name", self.name.clone()),
            ("--version", self.version.clone()),
            ("--app-version", self.app_version.clone()),
            ("--source-namespace", self.source_namespace.clone()),
            ("--out", path(&self.out)),
        ];
        let files = self.file.iter().map(|file| ("-f", file.clone()));
        let images = self.image.iter().map(|image| ("--image", image.clone()));
        let for_kustomize =
            self.kustomize_flag.iter().map(|flag| ("--kustomize-flag", flag.clone()));
        let flags = files
            .chain(for_kustomize)
            .chain(single.into_iter().filter_map(|(flag, value)| Some((flag, value?))))
            .chain(images)
            .chain(self.public_secret.iter().map(|secret| ("--public-secret", secret.clone())));
        flags.fold(format!("kustochart {command}"), |line, (flag, value)| {
            format!("{line} {flag} {}", shell::quote(&value))
        })
    }
}
