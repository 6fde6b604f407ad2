//! What OLM's validators refuse. Each step checks the fields that it reads itself, since it knows their lines.

mod crd;
mod hub;
mod installers;

use std::io::Write;

use serde_json::Value;

use super::base::INSTALL_MODES;
use super::concerns::Concern;
use super::draft::Draft;
use super::{api_services, deployments, permissions, webhooks};
use crate::config;
use crate::kube;
use crate::support::diagnostic::{Error, Lint, Result, Severity};
use crate::support::files::Files;
use crate::yaml::Path;

pub use crd::require_valid as require_valid_crd;

/// OLM unpacks a bundle into one ConfigMap.
const MAX_BYTES: usize = 1 << 20;
const SMALLER: &str = "set `crd-descriptions = false` in the chart's table, or leave objects out";

const NEARLY_TOO_LARGE: Concern = Concern {
    lint: Lint::BundleSize,
    severity: Severity::Advice,
    problem: "the bundle is nearly too large for OLM",
    fix: SMALLER,
};

/// Each pattern leads to maps in which the field beside it may not be empty.
const REQUIRED: [(&str, &str); 2] =
    [("spec", "displayName"), ("spec.apiservicedefinitions.owned.*", "deploymentName")];

pub fn run(draft: &mut Draft, files: &Files) -> Result<()> {
    for check in [
        names,
        required_fields,
        versions,
        properties,
        install_modes,
        api_deployments,
        loose_accounts,
    ] {
        check(draft)?;
    }
    size(draft, files)?;
    hub::warn(draft);
    installers::warn(draft);
    Ok(())
}

/// A name becomes the value of a label.
fn names(draft: &Draft) -> Result<()> {
    let is_valid = |name: &str| name.len() <= 63 && kube::is_dns_name(name);
    let rule = "it may have up to 63 lower-case letters, digits, dashes and dots";
    let (name, replaces) =
        (draft.field("metadata.name").text(), draft.field("spec.replaces").text());
    if !is_valid(name) {
        return Err(Error::input(format!("the bundle cannot be named {name}: {rule}"))
            .at(draft.settings.package.place.clone())
            .help("use a version without `+` or capitals, or a shorter `package` under [bundle]"));
    } else if !replaces.is_empty() && (!is_valid(replaces) || replaces == name) {
        let message = format!("`{replaces}` is not the name of an earlier bundle: {rule}");
        return Err(draft.refuse(
            &Path::of("spec.replaces"),
            message,
            "write PACKAGE.vVERSION, or remove it",
        ));
    }
    Ok(())
}

fn required_fields(draft: &Draft) -> Result<()> {
    for (pattern, field) in REQUIRED {
        for (path, node) in draft.csv.select(pattern) {
            if node[field].text().is_empty() {
                let path = path.key(field);
                return Err(draft.refuse(
                    &path,
                    format!("the base needs {path}"),
                    "give it a text",
                ));
            }
        }
    }
    Ok(())
}

fn versions(draft: &Draft) -> Result<()> {
    let lowest = Path::of("spec.minKubeVersion");
    let text = draft.csv.at(&lowest).text();
    if !text.is_empty() && semver::Version::parse(text).is_err() {
        let message = format!("minKubeVersion `{text}` is not a SemVer version");
        return Err(draft.refuse(&lowest, message, "write it like \"1.28.0\""));
    }
    const SKIP_RANGE: &str = "olm.skipRange";
    for (key, value) in draft.field("metadata.annotations").entries() {
        if key.eq_ignore_ascii_case(SKIP_RANGE)
            && (key != SKIP_RANGE || !config::is_range(value.text()))
        {
            let help = "write it like `olm.skipRange: '>=1.0.0 <1.2.0'`, with that capital R";
            let path = Path::of("metadata.annotations").key(key);
            return Err(draft.refuse(
                &path,
                "OLM cannot read this range of skipped versions",
                help,
            ));
        }
    }
    Ok(())
}

fn properties(draft: &Draft) -> Result<()> {
    let path = Path::of("metadata.annotations").key("olm.properties");
    let is_property =
        |property: &Value| property["type"].is_string() && !property["value"].is_null();
    let text = draft.csv.at(&path).as_str().unwrap_or("[]");
    if serde_json::from_str::<Vec<Value>>(text).is_ok_and(|all| all.iter().all(is_property)) {
        return Ok(());
    }
    let help = r#"write JSON like [{"type": "olm.maxOpenShiftVersion", "value": "4.19"}]"#;
    Err(draft.refuse(&path, "olm.properties is not a list of properties", help))
}

pub fn supported_modes<'a>(draft: &'a Draft) -> Vec<&'a str> {
    let modes = draft.field("spec.installModes").items().iter();
    modes.filter(|mode| mode["supported"].is_true()).map(|mode| mode["type"].text()).collect()
}

fn install_modes(draft: &Draft) -> Result<()> {
    let path = Path::of("spec.installModes");
    let mut open = INSTALL_MODES.to_vec();
    for (at, mode) in draft.csv.at(&path).items().iter().enumerate() {
        let position = open.iter().position(|name| *name == mode["type"].text());
        let Some(position) = position else {
            let help = format!("list each of these at most once: {}", INSTALL_MODES.join(", "));
            return Err(draft.refuse(
                &path.index(at),
                "this install mode is unknown, or listed twice",
                &help,
            ));
        };
        open.remove(position);
    }
    let supported = supported_modes(draft);
    let converts = draft
        .field(webhooks::DEFINITIONS)
        .items()
        .iter()
        .any(|webhook| webhook["conversionCRDs"].is_list());
    if supported.is_empty() {
        let help = "set `supported: true` for one, such as AllNamespaces";
        Err(draft.refuse(&path, "no install mode is supported", help))
    } else if converts && supported != ["AllNamespaces"] {
        let message =
            "an operator with a conversion webhook can be installed only for all namespaces";
        Err(draft.refuse(&path, message, "set `supported: true` for AllNamespaces alone"))
    } else {
        Ok(())
    }
}

pub fn has_deployment(draft: &Draft, name: &str) -> bool {
    draft
        .field(deployments::LIST)
        .items()
        .iter()
        .any(|deployment| deployment["name"].text() == name)
}

fn api_deployments(draft: &Draft) -> Result<()> {
    for (path, name) in draft.csv.select(&format!("{}.*.deploymentName", api_services::OWNED)) {
        if !has_deployment(draft, name.text()) {
            let message = format!("the manifests have no Deployment {}", name.text());
            return Err(draft.refuse(
                &path,
                message,
                "name the one that serves this API, as kustomize prints it",
            ));
        }
    }
    Ok(())
}

fn loose_accounts(draft: &Draft) -> Result<()> {
    let used: Vec<&str> = draft.deployments().into_iter().map(permissions::account_of).collect();
    let mut loose = draft.objects.values().filter(|object| object.is(kube::SERVICE_ACCOUNT));
    let Some(account) = loose.find(|account| used.contains(&account.id.name.as_str())) else {
        return Ok(());
    };
    Err(Error::input(format!(
        "{} has the name of a Deployment's account, which OLM makes itself",
        account.id
    ))
    .at(account.place())
    .help("rename it, or list it in `exclude` under [bundle]"))
}

/// The validator takes the sum of the files, each gzipped and in base64.
fn size(draft: &mut Draft, files: &Files) -> Result<()> {
    let packed = |content: &Vec<u8>| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        let zipped = encoder.write_all(content).and_then(|()| encoder.finish());
        zipped.map_or(content.len(), |bytes| bytes.len()).div_ceil(3) * 4
    };
    let bytes: usize = crate::support::parallel::map(files.values(), packed).into_iter().sum();
    let figure = format!("{} KiB of {} KiB when packed", bytes.div_ceil(1024), MAX_BYTES / 1024);
    let largest = draft
        .objects
        .values()
        .max_by_key(|object| object.root.extent())
        .map(|object| object.place());
    if bytes > MAX_BYTES {
        return Err(Error::input(format!("the bundle is too large for OLM: {figure}"))
            .at(largest)
            .help(SMALLER));
    } else if bytes * 100 > MAX_BYTES * 85 {
        draft.concerns.add(&NEARLY_TOO_LARGE, figure, largest);
    }
    Ok(())
}
