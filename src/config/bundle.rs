//! The `[bundle]` table: a bundle for the Operator Lifecycle Manager, made beside one of the charts.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::document::{At, Document};
use super::file::{Chart, Text};
use super::{FILE_NAME, Input, Overrides, Publish, Settings};
use crate::kube::{self, Selector};
use crate::support::ascii::is_word;
use crate::support::diagnostic::{Error, Lint, Result, listing};
use crate::support::source::{Located, Place};

/// The start of the annotations that say what a bundle is.
pub const CORE_ANNOTATION: &str = "operators.operatorframework.io.bundle.";
/// operator-sdk's default, so that a project which moves to us keeps its subscribers.
const DEFAULT_CHANNEL: &str = "alpha";

/// The table as it is written.
#[derive(Debug, Clone, Default, JsonSchema, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Bundle")]
pub struct Table {
    /// The chart whose version, images and metadata it has. Default: the only one.
    chart: Option<Text>,
    /// Files, folders, globs and kustomizations, relative to this file. Default: the chart's.
    manifests: Vec<Text>,
    /// KIND/NAME globs of objects to leave out.
    exclude: Vec<Text>,
    /// The package's name. Default: the chart's.
    package: Option<Text>,
    /// A hand-written ClusterServiceVersion. Default: the one among the manifests, or else one from the chart's metadata.
    base: Option<Text>,
    /// The channels that a version goes into. Default: ["alpha"].
    channels: Vec<Text>,
    /// Those that a prerelease goes into instead. Default: the same.
    prerelease_channels: Vec<Text>,
    /// The channel that a subscription gets if it names none. Default: the first of `channels`.
    default_channel: Option<Text>,
    /// Accounts that no Deployment runs as, but whose rights OLM is to manage too.
    extra_service_accounts: Vec<Text>,
    /// Packages and APIs that OLM has to install first.
    dependencies: Vec<At<Dependency>>,
    /// More entries for metadata/annotations.yaml and the image's labels, such as "com.redhat.openshift.versions".
    annotations: BTreeMap<Text, String>,
    /// The names of warnings not to give, besides those that the chart allows.
    allow: Vec<Lint>,
}

impl Table {
    /// If the file has no `[[chart]]`, this table stands in for one.
    pub(super) fn as_chart(&self) -> Chart {
        Chart { name: self.package.clone(), manifests: self.manifests.clone(), ..Chart::default() }
    }
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected `package` and `version`, or `group`, `kind` and `version`"
)]
#[schemars(rename = "BundleDependency")]
pub enum Dependency {
    Package {
        /// The name of another package.
        package: String,
        /// A range of its versions, such as ">=1.14.0 <2.0.0".
        version: String,
    },
    Api {
        /// The API's group. Any package that owns the API will do.
        group: String,
        /// Its kind.
        kind: String,
        /// Its version, such as "v1".
        version: String,
    },
}

#[derive(Debug, Clone)]
pub struct BundleSettings {
    /// The table's header, if there is a table.
    pub place: Option<Place>,
    /// Whether the command is for the bundle alone.
    pub is_alone: bool,
    pub package: Located,
    /// If there are none, the bundle has the chart's objects.
    pub inputs: Vec<Input>,
    pub exclude: Vec<Selector>,
    pub base: Option<Input>,
    pub channels: Vec<String>,
    pub prerelease_channels: Vec<String>,
    pub default_channel: Option<String>,
    pub extra_accounts: Vec<Located>,
    pub dependencies: Vec<Dependency>,
    pub annotations: Vec<(String, String)>,
    pub allow: Vec<Lint>,
}

impl BundleSettings {
    /// opm takes only a DNS label for the name of a package.
    pub(super) fn require_fit_for(&self, publish: &Publish) -> Result<()> {
        let Located { value: name, place } = &self.package;
        if kube::is_dns_label(name) || publish.bundle.iter().all(|bundle| bundle.catalog.is_none())
        {
            return Ok(());
        }
        Err(Error::input(format!(
            "a catalog cannot hold the package `{name}`, since its name has a dot"
        ))
        .at(place.clone())
        .help(format!("set `package = \"{}\"` under [bundle]", name.replace('.', "-"))))
    }
}

/// A file's `[bundle]`, with what it is resolved against.
pub(super) struct Request<'a> {
    pub table: Option<&'a At<Table>>,
    pub document: &'a Document,
    /// The names of all charts of the file.
    pub names: &'a [&'a Located],
    pub overrides: &'a Overrides,
    /// Whether the command is for the bundle alone. Then `-f` is for it too, and it needs no table.
    pub is_alone: bool,
}

impl Request<'_> {
    /// Gives the bundle to its chart, if that is among those to work on.
    pub fn attach(&self, charts: &mut [Settings], chosen: &[Option<&str>]) -> Result<()> {
        if self.table.is_none() && !self.is_alone {
            return Ok(());
        }
        let owner = match self.owner()? {
            Some(owner) => chosen.iter().position(|name| *name == Some(owner)),
            None if charts.len() > 1 => {
                return Err(Error::input("there are several charts that the bundle could go with")
                    .help(format!("add --chart with one of: {}", self.known())));
            }
            None => Some(0),
        };
        match owner.and_then(|at| charts.get_mut(at)) {
            Some(chart) => chart.bundle = Some(self.resolve(chart)?),
            None if self.is_alone => {
                return Err(Error::input("the bundle goes with another chart than this one")
                    .at(self.place())
                    .help("leave out --chart"));
            }
            None => {}
        }
        Ok(())
    }

    fn place(&self) -> Option<Place> {
        self.table.and_then(|table| self.document.place(table))
    }

    fn known(&self) -> String {
        listing(self.names.iter().map(|name| &name.value))
    }

    /// The chart that the table names, which it has to if there are several.
    fn owner(&self) -> Result<Option<&str>> {
        match self.table.map(|table| &table.chart) {
            Some(Some(chart)) if self.names.iter().all(|name| name.value != **chart) => {
                Err(Error::input(format!("{FILE_NAME} has no chart named `{chart}`"))
                    .at(self.document.place(chart))
                    .help(format!("remove this line, or use one of: {}", self.known())))
            }
            Some(None) if self.names.len() > 1 => {
                Err(Error::input("there are several charts that the bundle could go with")
                    .at(self.place())
                    .help(format!("add `chart = \"…\"` with one of: {}", self.known())))
            }
            named => Ok(named.and_then(Option::as_ref).map(|chart| chart.as_str())),
        }
    }

    fn resolve(&self, chart: &Settings) -> Result<BundleSettings> {
        let Self { document, overrides, names, .. } = self;
        let table = self.table.map(|table| Table::clone(table)).unwrap_or_default();
        let folder = bundle_name(&chart.name);
        if let Some(twin) = names.iter().find(|name| name.value.eq_ignore_ascii_case(&folder)) {
            return Err(Error::input(format!("this chart and the bundle would share {folder}/"))
                .at(twin.place.clone())
                .help("rename the chart"));
        }
        // A `--name` that is a chart's only picks that chart.
        let renamed =
            overrides.name.clone().filter(|new| names.iter().all(|known| known.value != *new));
        let own_name = names.iter().find(|name| name.value == chart.name);
        let package = document.overridden(&renamed, &table.package).unwrap_or(Located {
            value: chart.name.clone(),
            place: own_name.and_then(|name| name.place.clone()),
        });
        if !kube::is_dns_name(&package.value) {
            return Err(Error::input(format!("`{}` cannot be a package's name", package.value))
                .at(package.place)
                .help("use lower-case letters, digits and dashes, with --name or `package` under [bundle]"));
        }
        let inputs = match self.is_alone && !overrides.files.is_empty() {
            true => super::flag_inputs(overrides, document),
            false => super::inputs(&table.manifests, document),
        };
        if inputs.is_empty()
            && chart.inputs.is_empty()
            && chart.follows.is_empty()
            && chart.rules.components.is_empty()
        {
            return Err(Error::input(format!(
                "{} has no manifests to make a bundle of",
                chart.name
            ))
            .at(self.place())
            .help("add `manifests = [\"config/manifests\"]` under [bundle]"));
        }
        let channels = |texts: &[Text]| channels(texts, document);
        let mut stable = channels(&table.channels)?;
        if stable.is_empty() {
            stable.push(DEFAULT_CHANNEL.to_owned());
        }
        Ok(BundleSettings {
            place: self.place(),
            is_alone: self.is_alone,
            package,
            inputs,
            exclude: document.selectors(&table.exclude)?,
            base: super::inputs(table.base.as_slice(), document).pop(),
            channels: stable,
            prerelease_channels: channels(&table.prerelease_channels)?,
            default_channel: channels(table.default_channel.as_slice())?.pop(),
            extra_accounts: table
                .extra_service_accounts
                .iter()
                .map(|name| document.setting(name))
                .collect(),
            dependencies: table
                .dependencies
                .iter()
                .map(|entry| dependency(entry, document))
                .collect::<Result<_>>()?,
            annotations: table
                .annotations
                .iter()
                .map(|entry| annotation(entry, document))
                .collect::<Result<_>>()?,
            allow: [&table.allow[..], &chart.allow].concat(),
        })
    }
}

/// The name of the folder and the archive of the bundle that goes with a chart.
pub fn bundle_name(chart: &str) -> String {
    format!("{chart}-bundle")
}

fn channels(texts: &[Text], document: &Document) -> Result<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for text in texts {
        if !is_word(text, "-._") || names.contains(text) {
            return Err(Error::input(format!("`{text}` is no channel's name, or is listed twice"))
                .at(document.place(text))
                .help("list each channel once, like [\"stable\", \"fast-1.2\"]"));
        }
        names.push(text.to_string());
    }
    Ok(names)
}

fn dependency(written: &At<Dependency>, document: &Document) -> Result<Dependency> {
    let (is_valid, help) = match &**written {
        Dependency::Package { package, version } => (
            is_word(package, "-.") && is_range(version),
            "name a package, and a range of whole versions like \">=1.14.0 <2.0.0\"; OLM reads no ^, ~ or comma",
        ),
        Dependency::Api { group, kind, version } => (
            is_word(group, "-.") && is_word(kind, "") && is_word(version, "-"),
            "write it like { group = \"cert-manager.io\", kind = \"Certificate\", version = \"v1\" }",
        ),
    };
    if is_valid {
        return Ok(Dependency::clone(written));
    }
    Err(Error::input("OLM cannot read this dependency").at(document.place(written)).help(help))
}

fn annotation((key, value): (&Text, &String), document: &Document) -> Result<(String, String)> {
    let (problem, help) = if key.starts_with(CORE_ANNOTATION) {
        ("is made from other settings", "remove it; set `package`, `channels` or `default-channel`")
    } else if !is_word(key, "-._/") || value.contains(char::is_control) {
        ("cannot be a label of the image", "use a key without spaces, and a value of one line")
    } else {
        return Ok((key.to_string(), value.clone()));
    };
    Err(Error::input(format!("the annotation `{key}` {problem}"))
        .at(document.place(key))
        .help(help))
}

/// Whether OLM reads text as a range of versions. It uses blang/semver, which is stricter than Helm.
pub fn is_range(text: &str) -> bool {
    let is_version = |version: &str| {
        let whole = match version.matches('.').count() {
            1 if version.ends_with(".x") => format!("{version}.x"),
            _ => version.to_owned(),
        };
        semver::Version::parse(&whole.replace(".x", ".0")).is_ok()
    };
    text.split("||").all(|alternative| {
        let words = alternative.split_whitespace();
        let versions = words.map(|word| word.trim_start_matches(['<', '>', '=', '!']));
        let versions: Vec<&str> = versions.filter(|version| !version.is_empty()).collect();
        !versions.is_empty() && versions.into_iter().all(is_version)
    })
}

#[cfg(test)]
mod tests {
    use super::is_range;

    #[test]
    fn a_range_has_whole_versions_or_wildcards() {
        for range in ["1.2.3", ">=1.2.3 <2.0.0-0", ">= 1.2.x", "1.x || >2.0.0 !2.1.0"] {
            assert!(is_range(range), "{range}");
        }
        for range in ["", ">=", "^1.2.3", "~1.2.3", ">=1.2", "v1.2.3", ">1.0.0, <2.0.0", "1.0.0 ||"]
        {
            assert!(!is_range(range), "{range}");
        }
    }
}
