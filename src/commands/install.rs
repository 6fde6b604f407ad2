//! `kustochart install`: builds the chart, and installs or upgrades it.

use serde::Serialize;

use super::session::require_one_chart;
use super::{Outcome, Session};
use crate::chart::Chart;
use crate::config::Project;
use crate::helm;
use crate::support::diagnostic::{Error, Result};
use crate::system::cluster::Cluster;
use crate::system::helm::{Helm, Staged};
use crate::system::helm_settings;

pub struct Options<'a> {
    pub release: Option<&'a str>,
    pub helm_arguments: &'a [String],
}

/// Shaped like a condition in the status of a Kubernetes object.
#[derive(Serialize)]
pub struct Installed {
    r#type: &'static str,
    status: &'static str,
    reason: &'static str,
    message: String,
    #[serde(skip)]
    notes: String,
    #[serde(skip)]
    error: Option<Error>,
}

impl Installed {
    fn failed(reason: &'static str, error: Error) -> Self {
        Self {
            r#type: "Installed",
            status: "False",
            reason,
            message: error.diagnostic.message.clone(),
            notes: String::new(),
            error: Some(error),
        }
    }
}

/// A failure is an outcome too, since a pipeline records that as well.
pub fn run(project: Result<Project>, session: &mut Session, options: &Options) -> Installed {
    match project.and_then(|project| only_chart(&project, session)) {
        Ok(chart) => install(&chart, session, options)
            .unwrap_or_else(|(reason, error)| Installed::failed(reason, error)),
        Err(error) => Installed::failed("BuildFailed", error),
    }
}

fn only_chart(project: &Project, session: &mut Session) -> Result<Chart> {
    require_one_chart(project, "install")?;
    session.generate_only(project)
}

fn install(
    chart: &Chart,
    session: &Session,
    options: &Options,
) -> std::result::Result<Installed, (&'static str, Error)> {
    let because = |reason: &'static str| move |error| (reason, error);
    let mut arguments = options.helm_arguments.to_vec();
    let has = |flag: &str| helm::switch(options.helm_arguments, flag) == Some(true);
    let (major, _) = session.helm.version().map_err(because("HelmUnavailable"))?;
    let cluster = Cluster::reached_with(&arguments).map_err(because("NoCluster"))?;
    let staged = Staged::new(&chart.files).map_err(because("BuildFailed"))?;
    let release =
        options.release.map_or_else(|| helm::release_name(&chart.identity.name), str::to_owned);

    let home = chart.home_namespace();
    let namespace = helm_settings::namespace(options.helm_arguments).unwrap_or_else(|| {
        arguments.extend(["--namespace", home, "--create-namespace"].map(str::to_owned));
        home.to_owned()
    });
    // After `kubectl apply`, kubectl owns the fields, and a server-side apply would stop at the
    // first that differs. Helm refuses this flag with any other way of applying.
    let has_own_way = ["--force-conflicts", "--force-replace", "--force"]
        .iter()
        .any(|flag| helm::switch(options.helm_arguments, flag).is_some());
    if major >= 4
        && has("--take-ownership")
        && !has_own_way
        && applies_on_the_server(&session.helm, &release, &namespace, options.helm_arguments)
    {
        arguments.push("--force-conflicts".into());
    }
    let what = format!(
        "{} {} as {release} in the namespace {namespace} of {cluster}",
        chart.identity.name, chart.identity.version
    );
    (session.announce)(&format!(
        "{} {what}",
        if has("--dry-run") { "Trying" } else { "Installing" }
    ));

    let crds: Vec<&[u8]> = chart
        .files
        .iter()
        .filter(|(path, _)| helm::files::is_in_crds_folder(path))
        .map(|(_, content)| content.as_slice())
        .collect();
    if !crds.is_empty() && !has("--skip-crds") && !has("--dry-run") {
        let file = staged.attach(&crds.join(&b"\n---\n"[..])).map_err(because("BuildFailed"))?;
        cluster.apply_crds(&file).map_err(because("CRDsFailed"))?;
    }
    let start = [
        "upgrade".into(),
        "--install".into(),
        release,
        staged.path().display().to_string(),
        "--output=json".into(),
    ];
    let (mut labelled, mut retries, mut is_first) = (Vec::new(), 0, false);
    let printed = loop {
        let error = match session.helm.run(start.iter().chain(&arguments)) {
            Ok(printed) => break printed,
            Err(error) => error,
        };
        match helm::refusals::missing_labels(&error.diagnostic.message) {
            Some((name, labels))
                if !has("--dry-run") && !labelled.iter().any(|done| done == name) =>
            {
                (session.announce)(&format!("Labelling the namespace {name} as the manifests do"));
                cluster.label_namespace(&staged, name, &labels).map_err(because("HelmFailed"))?;
                labelled.push(name.to_owned());
            }
            _ if helm::refusals::is_too_early_for_a_hook(&error.diagnostic.message)
                && retries < 2 =>
            {
                (session.announce)("Waiting for the API server to serve the new CRDs");
                std::thread::sleep(helm::refusals::CRD_DELAY);
                is_first |= error.diagnostic.message.contains("post-install");
                retries += 1;
            }
            _ => return Err(("HelmFailed", error)),
        }
    };
    let result: serde_json::Value = serde_json::from_slice(&printed).unwrap_or_default();
    let (status, reason, verb) = match result["version"].as_u64() {
        _ if has("--dry-run") => ("Unknown", "DryRun", "Would install"),
        Some(2..) if !is_first => ("True", "UpgradeSucceeded", "Upgraded"),
        _ => ("True", "InstallSucceeded", "Installed"),
    };
    let notes = result["info"]["notes"].as_str().unwrap_or_default().to_owned();
    Ok(Installed {
        r#type: "Installed",
        status,
        reason,
        message: format!("{verb} {what}"),
        notes,
        error: None,
    })
}

/// Unless it is told otherwise, Helm 4 applies a new release on the server, and an existing one as
/// its last revision was applied. Helm 3 did that on the client.
fn applies_on_the_server(
    helm: &Helm,
    release: &str,
    namespace: &str,
    arguments: &[String],
) -> bool {
    if let Some(told) = helm::flag_value(arguments, &["--server-side"]).and_then(helm::boolean) {
        return told;
    }
    let question = ["get", "metadata", release, "--namespace", namespace, "--output=json"];
    let question = question.map(str::to_owned).into_iter();
    // Any fault but that the release is new will stop the upgrade too, with Helm's own words.
    let Ok(printed) = helm.run(question.chain(helm_settings::connection_flags(arguments))) else {
        return true;
    };
    let last: serde_json::Value = serde_json::from_slice(&printed).unwrap_or_default();
    last["applyMethod"] == "ssa" || last["status"] == "uninstalled"
}

impl Outcome for Installed {
    fn text(&self) -> String {
        if self.error.is_some() {
            String::new()
        } else {
            format!("{}\n\n{}\n", self.message, self.notes.trim_end())
        }
    }

    fn objection(&self) -> Option<Error> {
        self.error.clone()
    }
}
