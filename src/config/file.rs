//! The shape of `release.toml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::At;
use crate::helm::Dependency;
use crate::support::diagnostic::Lint;

pub type Text = At<String>;

/// The configuration of kustochart.
#[derive(Debug, Default, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct File {
    /// Settings that every chart starts from.
    #[expect(dead_code, reason = "it is laid under each chart before that is read")]
    pub shared: Option<Chart>,
    /// The charts to make.
    #[serde(default)]
    pub chart: Vec<At<Chart>>,
    /// A bundle for the Operator Lifecycle Manager, from the same manifests.
    pub bundle: Option<At<super::bundle::Table>>,
    /// Where `release` publishes them.
    #[serde(default)]
    pub publish: super::publish::Table,
}

#[derive(Debug, Clone, Default, JsonSchema, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Chart {
    /// The chart's name.
    pub name: Option<Text>,
    /// A SemVer version, "git" to take it from the latest tag, or "auto" for the last release plus the step that it needs.
    pub version: Option<Text>,
    /// The glob of the tags that count for `version = "git"`. Default: "v*".
    pub tag_pattern: Option<Text>,
    /// The step that a breaking change takes. With "minor", anything else fits a patch. Default: "major".
    pub breaking_in: BreakingIn,
    /// The version of the application. Default: the main image's tag.
    pub app_version: Option<Text>,
    /// One sentence about the chart.
    pub description: Option<String>,
    /// The URL of the project's home page.
    pub home: Option<Text>,
    /// The URL of an SVG or PNG icon.
    pub icon: Option<Text>,
    /// The URLs of the source code.
    pub sources: Vec<Text>,
    /// Words to find the chart by.
    pub keywords: Vec<String>,
    /// Who looks after the chart.
    pub maintainers: Vec<At<Maintainer>>,
    /// The Kubernetes versions that the chart supports, such as ">=1.28.0".
    pub kube_version: Option<Text>,
    /// The type of chart.
    pub r#type: Option<ChartType>,
    /// Marks the chart as deprecated.
    pub deprecated: bool,
    /// Annotations of Chart.yaml.
    pub annotations: BTreeMap<String, String>,

    /// Files, folders, globs and kustomizations, relative to this file.
    pub manifests: Vec<Text>,
    /// The manifests that a hand-written chart has to keep up with.
    pub follows: Vec<Text>,
    /// The values without which that chart does not render. They are only for the comparison.
    pub follow_values: BTreeMap<Text, serde_json::Value>,
    /// Custom resources that `rehearse` stores, and that no upgrade may change.
    pub samples: Vec<Text>,
    /// Flags for `kustomize build`, such as "--enable-helm".
    pub kustomize_flags: Vec<Text>,
    /// The namespace that the manifests are written for. Default: found from the manifests.
    pub namespace: Option<Text>,
    /// KIND/NAME globs of the only objects to take.
    pub include: Vec<Text>,
    /// KIND/NAME globs of objects to leave out.
    pub exclude: Vec<Text>,
    /// KIND/NAME globs of the Secrets whose data may be published.
    pub public_secrets: Vec<Text>,
    /// Images to replace, each as [NAME=]REF. {tag} stands for the git tag, and {version} for the chart's version.
    pub images: Vec<Text>,
    /// The main workload, as a KIND/NAME glob.
    pub main: Option<Text>,
    /// What is dropped from names to make value keys. Default: "NAME-".
    pub name_prefix: Option<Text>,
    /// Value keys of your own choice, by the KIND/NAME of their object.
    pub keys: BTreeMap<Text, Text>,
    /// Where the CRDs go.
    pub crds: Option<At<CrdMode>>,
    /// Settles the doubtful mentions of a namespace.
    pub mentions: Mentions,
    /// Whether the CRDs keep their descriptions. Default: true.
    pub crd_descriptions: Option<At<bool>>,
    /// The main container of a workload, by the workload's KIND/NAME.
    pub main_containers: BTreeMap<Text, Text>,
    /// Makes fields values.
    pub expose: Vec<At<Expose>>,
    /// Puts objects, fields or list items behind a switch.
    pub toggle: Vec<At<Toggle>>,
    /// Gives fields other content under conditions, makes names within text from the release's, or keeps list items last.
    pub set: Vec<At<Set>>,
    /// Parts of the chart, each with manifests and a switch of its own.
    pub component: Vec<Component>,
    /// Features that are written in kustomize, each behind a switch or a member of an enum.
    pub option: Vec<At<ChartOption>>,
    /// Gives namespaces values that their references follow.
    pub namespaces: BTreeMap<Text, NamespaceValue>,
    /// New defaults, laid out as in values.yaml.
    pub values: BTreeMap<Text, serde_json::Value>,
    /// New keys for standard values, or for groups of them. An empty one is the top level.
    pub rename: BTreeMap<Text, Text>,
    /// Standard values not to offer. `*` matches any text.
    pub drop: Vec<Text>,
    /// Keys that accept anything and have no effect, so that older values files still work.
    pub unused: Vec<Text>,
    /// The same for keys that accept only their default.
    pub frozen: Vec<Text>,
    /// Descriptions in place of the chart's own, by the dotted key of a value or a group.
    pub descriptions: BTreeMap<Text, String>,
    /// Whether pods restart when a value changes a ConfigMap or Secret that they read. Default: true.
    pub checksums: Option<At<bool>>,
    /// Starts the names of objects with the release's.
    pub release_names: Option<At<bool>>,
    /// KIND/NAME globs of objects that keep their names all the same.
    pub keep_names: Vec<Text>,
    /// Whether pods get a label with their release, and are selected by it. Default: as `release-names`.
    pub release_selectors: Option<At<bool>>,
    /// Names by KIND/NAME, made of text and {release}, {chart}, {name} and {fullname} as in `helm create`, {own} and {cut}.
    pub names: BTreeMap<Text, Text>,
    /// The same for the values of labels, by LABEL or LABEL=VALUE, with {version} and {appVersion} in place of {own}. Selectors follow.
    pub labels: BTreeMap<Text, Text>,
    /// A folder of hand-written files. Without manifests, it is the whole chart.
    pub overlay: Option<Text>,
    /// The generated files that the overlay may replace.
    pub replace: Vec<Text>,
    /// Other charts to bundle.
    pub dependencies: Vec<At<Dependency>>,
    /// Findings of `diff` that are not to count toward the version.
    pub waive: Vec<Waiver>,
    /// The names of warnings not to give.
    pub allow: Vec<Lint>,
}

#[derive(Debug, Clone, JsonSchema, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Maintainer {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// A library chart renders no objects, so manifests cannot become one.
#[derive(Debug, Clone, Copy, Default, JsonSchema, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChartType {
    #[default]
    Application,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, JsonSchema, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BreakingIn {
    /// As SemVer has it: a break takes a major version, and a feature a minor one.
    #[default]
    Major,
    /// As Kubernetes numbers its releases: a break takes a minor version, and anything else fits a patch.
    Minor,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, JsonSchema, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CrdMode {
    /// "templates" while the release fits Helm's limit with room to spare, else "subchart".
    #[default]
    Auto,
    /// Upgraded with the release.
    Templates,
    /// Upgraded with the release, from an embedded subchart, which makes the release smaller.
    Subchart,
    /// Installed once, and never upgraded by Helm.
    Crds,
}

#[derive(Debug, Clone, Default, JsonSchema, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mentions {
    /// The forms that mean the namespace, as the warning spells them. `*` matches any text.
    pub follow: Vec<Text>,
    /// The forms that mean something else.
    pub stay: Vec<Text>,
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expose {
    /// The value's key, with dots between its parts. Rules may share one.
    pub value: Text,
    /// The objects, as a KIND/NAME glob.
    pub target: Option<Text>,
    /// The same, for several globs.
    #[serde(default)]
    pub targets: Vec<Text>,
    /// The field, in kustomize's fieldPath syntax. It may go on into a YAML or JSON file within a string.
    pub path: Option<Text>,
    /// A part of a string: each occurrence at or below `path`, or else in the whole object.
    pub text: Option<Text>,
    /// Add the value to the list or map, in place of replacing that.
    #[serde(default)]
    pub append: bool,
    /// For the name of an object: what references name while that object is switched off.
    pub otherwise: Option<Text>,
    /// One flag within the list of arguments at that path.
    pub flag: Option<Text>,
    /// What the value is for.
    pub description: Option<String>,
    /// Its default, in place of what the manifests say.
    pub default: Option<At<serde_json::Value>>,
    /// Its type, where the manifests do not tell.
    pub r#type: Option<ValueType>,
    /// Ship no default, and make the installer set it.
    #[serde(default)]
    pub required: bool,
    /// The only values that it may have.
    #[serde(default)]
    pub r#enum: Vec<serde_json::Value>,
}

#[derive(Debug, Clone, Copy, JsonSchema, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueType {
    String,
    Integer,
    Number,
    Boolean,
    Object,
    Array,
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Toggle {
    /// The switch's key, with dots between its parts. Rules may share one.
    pub value: Option<Text>,
    /// Conditions on values that exist, all of which have to hold: KEY, !KEY, KEY=TEXT or KEY!=TEXT.
    #[serde(default)]
    pub when: Vec<Text>,
    /// The objects, as a KIND/NAME glob.
    pub target: Option<Text>,
    /// The same, for several globs.
    #[serde(default)]
    pub targets: Vec<Text>,
    /// One field or list item of them, in kustomize's fieldPath syntax.
    pub path: Option<Text>,
    /// One flag within the list of arguments at that path.
    pub flag: Option<Text>,
    /// What the switch is for.
    pub description: Option<String>,
    /// Whether it starts out on. Default: true.
    pub default: Option<bool>,
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    /// The objects, as a KIND/NAME glob.
    pub target: Option<Text>,
    /// The same, for several globs.
    #[serde(default)]
    pub targets: Vec<Text>,
    /// The field or list item, in kustomize's fieldPath syntax.
    pub path: Option<Text>,
    /// Conditions as a toggle has them. While all hold, the scalar at `path` is `to`.
    #[serde(default)]
    pub when: Vec<Text>,
    /// A name to replace: each occurrence as a whole word at or below `path`, or else in the whole object.
    pub text: Option<Text>,
    /// With `when`, any scalar. With `text`, a name that may hold {release}, {chart}, {name}, {fullname} and {cut}.
    pub to: Option<At<serde_json::Value>>,
    /// The items at `path`, which end their list, stay after whatever values add to it. In place of `to`.
    #[serde(default)]
    pub last: bool,
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    /// Gives the switch `components.NAME.enabled`, in camelCase.
    pub name: Text,
    /// Files, folders, globs and kustomizations, relative to this file.
    pub manifests: Vec<Text>,
    /// What the component is.
    pub description: Option<String>,
    /// Whether it starts out on. Default: true.
    pub default: Option<bool>,
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChartOption {
    /// The key of its switch or enum, with dots between its parts.
    pub value: Text,
    /// The member of the enum that it is. Options with different members may share a value.
    pub is: Option<Text>,
    /// Components and resources to build with, as if the chart's kustomization listed them.
    #[serde(default)]
    pub add: Vec<Text>,
    /// Other manifests to build, in place of the chart's.
    #[serde(default)]
    pub manifests: Vec<Text>,
    /// What the option is for.
    pub description: Option<String>,
    /// Whether it starts out on, or the member that the enum starts out as. Default: false.
    pub default: Option<At<OptionDefault>>,
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(untagged, expecting = "expected true, false, or a member of the enum")]
pub enum OptionDefault {
    On(bool),
    Member(String),
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a value key, or a table with `value` and `create`"
)]
pub enum NamespaceValue {
    /// The key of the value that names the namespace.
    Key(String),
    Table {
        /// The key of the value that names the namespace.
        value: String,
        /// The key of a switch that creates it.
        create: Option<String>,
    },
}

#[derive(Debug, Clone, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The finding's kind, object and item, with spaces between. `*` matches any text.
    pub finding: String,
    /// Why it breaks nobody.
    pub reason: Text,
    /// The only release that it holds for, with its prereleases. Default: every release.
    pub version: Option<Text>,
}

/// The JSON Schema of the file, for editors.
pub fn schema() -> serde_json::Value {
    schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<File>()
        .to_value()
}

impl CrdMode {
    /// Whether the CRDs move into a subchart when the release is too large for them.
    pub fn is_automatic(self) -> bool {
        matches!(self, Self::Auto | Self::Crds)
    }
}
