//! The flags of the commands that run Helm.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::args::ChartFlags;

#[derive(Debug, Args)]
pub struct ImportFlags {
    /// The folder of the existing chart
    #[arg(value_name = "CHART", value_hint = ValueHint::AnyPath)]
    pub old: PathBuf,
    /// Print release.toml, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// For `helm template`, such as the values without which the chart does not render
    #[arg(last = true, value_name = "HELM ARGUMENTS")]
    pub helm_arguments: Vec<String>,
    #[command(flatten)]
    pub chart: ChartFlags,
}

#[derive(Debug, Args)]
pub struct PreviewFlags {
    /// Show only these objects
    #[arg(value_name = "KIND/NAME")]
    pub only: Vec<String>,

    /// Show only what the given values change against the defaults
    #[arg(long)]
    pub changes: bool,

    /// Render again whenever an input changes
    #[arg(long)]
    pub watch: bool,

    /// Passed on to `helm template`, such as --set, -f and -n
    #[arg(last = true, value_name = "HELM ARGUMENTS")]
    pub helm_arguments: Vec<String>,

    #[command(flatten)]
    pub chart: ChartFlags,
}

#[derive(Debug, Args)]
pub struct VerifyFlags {
    /// A chart's folder or archive [default: a fresh build]
    #[arg(value_name = "CHART", value_hint = ValueHint::AnyPath)]
    pub given: Option<PathBuf>,

    /// Also have the current cluster check it, in a server-side dry run
    #[arg(long)]
    pub cluster: bool,

    /// Helm's flags for reaching that cluster, such as --kube-context and -n
    #[arg(last = true, value_name = "HELM ARGUMENTS", requires = "cluster")]
    pub helm_arguments: Vec<String>,

    #[command(flatten)]
    pub chart: ChartFlags,
}

#[derive(Debug, Args)]
pub struct RehearseFlags {
    /// A chart's folder or archive, manifests, or a git revision [default: the last release]
    #[arg(value_hint = ValueHint::AnyPath)]
    pub old: Option<String>,
    /// Values for both charts, with --set or --values
    #[arg(last = true, value_name = "HELM ARGUMENTS")]
    pub helm_arguments: Vec<String>,
    #[command(flatten)]
    pub chart: ChartFlags,
}

#[derive(Debug, Args)]
pub struct InstallFlags {
    /// The release's name [default: the chart's]
    #[arg(value_name = "RELEASE")]
    pub release: Option<String>,

    /// The namespace [default: HELM_NAMESPACE, or else that of the manifests, created if need be]
    #[arg(short, long)]
    namespace: Option<String>,

    /// A file of values (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    values: Vec<String>,

    /// Set values (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// Set values as strings (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    set_string: Vec<String>,

    /// The kubeconfig to use
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    kubeconfig: Option<String>,

    /// The context of the kubeconfig to use
    #[arg(long, value_name = "NAME")]
    kube_context: Option<String>,

    /// How long to wait, such as 5m
    #[arg(long, value_name = "DURATION")]
    timeout: Option<String>,

    /// Create the namespace if it is missing
    #[arg(long)]
    create_namespace: bool,

    /// Wait until the workloads are ready
    #[arg(long)]
    wait: bool,

    /// Leave the CRDs of a crds/ folder alone
    #[arg(long)]
    skip_crds: bool,

    /// Adopt objects that exist already, such as those of `kubectl apply` (Helm 3.17 or later)
    #[arg(long)]
    take_ownership: bool,

    /// Change nothing
    #[arg(long)]
    dry_run: bool,

    /// Any others, passed on to `helm upgrade --install`
    #[arg(last = true, value_name = "HELM ARGUMENTS")]
    more: Vec<String>,

    #[command(flatten)]
    pub chart: ChartFlags,
}

impl InstallFlags {
    pub fn helm_arguments(&self) -> Vec<String> {
        let with_values: [(&str, &[String]); 7] = [
            ("--namespace", self.namespace.as_slice()),
            ("--values", &self.values),
            ("--set", &self.set),
            ("--set-string", &self.set_string),
            ("--kubeconfig", self.kubeconfig.as_slice()),
            ("--kube-context", self.kube_context.as_slice()),
            ("--timeout", self.timeout.as_slice()),
        ];
        let switches = [
            ("--create-namespace", self.create_namespace),
            ("--wait", self.wait),
            ("--skip-crds", self.skip_crds),
            ("--take-ownership", self.take_ownership),
            ("--dry-run=client", self.dry_run),
        ];
        let with_values = with_values
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |value| format!("{flag}={value}")));
        let switches =
            switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned());
        with_values.chain(switches).chain(self.more.iter().cloned()).collect()
    }
}

#[derive(Debug, Args)]
pub struct ExplainFlags {
    /// Write a page with a picture of the chart, its values, its rights and its objects
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub html: Option<std::path::PathBuf>,

    /// Passed on to `helm template`, such as values that the chart needs
    #[arg(last = true, value_name = "HELM ARGUMENTS", requires = "html")]
    pub helm_arguments: Vec<String>,

    #[command(flatten)]
    pub chart: ChartFlags,
}

#[derive(Debug, Args)]
pub struct DiffFlags {
    /// A chart's folder or archive, manifests, or a git revision [default: the last release]
    #[arg(value_hint = ValueHint::AnyPath)]
    pub old: Option<String>,

    /// The same [default: the current build]
    #[arg(value_hint = ValueHint::AnyPath)]
    pub new: Option<String>,

    /// Fail if the version steps too little for the changes
    #[arg(long)]
    pub check: bool,

    /// Print Markdown, for a pull request or release notes
    #[arg(long)]
    pub markdown: bool,

    /// Also write the page of `explain --html`, with the changes marked
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub html: Option<std::path::PathBuf>,

    /// Passed on to `helm template` for both charts, such as values that they need
    #[arg(last = true, value_name = "HELM ARGUMENTS")]
    pub helm_arguments: Vec<String>,

    #[command(flatten)]
    pub chart: ChartFlags,
}

#[derive(Debug, Args)]
pub struct ReleaseFlags {
    /// Print the plan and check that it would work, but change nothing
    #[arg(long)]
    pub dry_run: bool,

    /// With --dry-run, fail only on what a pull request can settle: it needs no tag, image, key or write access
    #[arg(long, requires = "dry_run")]
    pub pull_request: bool,

    /// Publish only to github, pages, oci, directory, bundle, an oci:// URL or a ./FOLDER (repeatable)
    #[arg(long, value_name = "DESTINATION")]
    pub to: Vec<String>,

    /// With --to, do not ask the other destinations of release.toml what is published
    #[arg(long, requires = "to")]
    pub ignore_others: bool,

    /// Sign the archives with this gpg key
    #[arg(long, value_name = "KEY")]
    pub sign: Option<String>,

    /// Commit the regenerated charts back to the branch
    #[arg(long)]
    pub commit: bool,

    /// Publish uncommitted edits under a version that comes from git
    #[arg(long)]
    pub allow_dirty: bool,

    #[command(flatten)]
    pub chart: ChartFlags,
}
