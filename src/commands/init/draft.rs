//! The text of a new `release.toml`.

use super::guess::Tags;
use crate::config::Overrides;
use crate::helm::Key;
use crate::support::diagnostic::{Lint, Warning, listing};

const TO_NOWHERE_YET: &str = "
# Where `kustochart release` publishes. There are also [publish.github], [publish.pages] and [publish.oci].
# [publish.directory]
# path = \"public\"
";

/// What `init` has been told, and what it has found out.
pub struct Draft<'a> {
    pub flags: &'a Overrides,
    pub name: &'a str,
    pub home: Option<String>,
    pub tags: Option<&'a Tags>,
    pub manifests: &'a [String],
    pub other_manifests: &'a [String],
    pub namespace: Option<&'a str>,
    pub other_namespaces: Vec<&'a str>,
    pub name_prefix: Option<String>,
    pub images: Vec<String>,
}

impl Draft<'_> {
    /// The keys of `[[chart]]`.
    pub fn chart(&self) -> String {
        let by_default = if self.tags.is_some() { "git" } else { "0.1.0" };
        let version = self.flags.version.as_deref().unwrap_or(by_default);
        let odd_tags = self.tags.filter(|tags| !tags.start_with_v());
        let about_manifests = with_others(
            "Files, folders, globs and kustomizations, relative to this file.",
            self.other_manifests,
        );
        let about_namespace =
            with_others("References to this namespace follow the release.", &self.other_namespaces);
        let list = |items: &[String]| (!items.is_empty()).then(|| items.to_vec().into());
        let lines: [(&str, &str, Option<toml::Value>); 14] = [
            ("", "name", Some(self.name.into())),
            (
                "A SemVer version, \"git\" for the latest tag, or \"auto\" for the last release plus the step it needs.",
                "version",
                Some(version.into()),
            ),
            ("", "tag-pattern", odd_tags.map(|tags| tags.pattern.into())),
            (
                "A breaking change needs a new minor version. With \"major\", SemVer's rules hold.",
                "breaking-in",
                (version == "git").then(|| "minor".into()),
            ),
            ("", "app-version", self.flags.app_version.clone().map(Into::into)),
            ("", "description", Some(format!("A Helm chart for {}", self.name).into())),
            ("", "home", self.home.clone().map(Into::into)),
            ("", "sources", list(self.home.as_slice())),
            (&about_manifests, "manifests", list(self.manifests)),
            ("Flags for `kustomize build`.", "kustomize-flags", list(&self.flags.kustomize_flags)),
            (&about_namespace, "namespace", self.namespace.map(Into::into)),
            (
                "Dropped from names to make value keys.",
                "name-prefix",
                self.name_prefix.clone().map(Into::into),
            ),
            (
                "Images to replace, each as [NAME=]REF. {tag} is the git tag, and {version} the chart's version.",
                "images",
                list(&self.images),
            ),
            ("Their data is published.", "public-secrets", list(&self.flags.public_secrets)),
        ];
        let mut text = "# How kustochart makes this project's Helm chart. Run `kustochart build` after a change.\n\n[[chart]]\n".to_owned();
        for (comment, key, value) in lines {
            let Some(value) = value else { continue };
            if !comment.is_empty() {
                text += &format!("# {}\n", comment.replace(char::is_control, " "));
            }
            text += &format!("{key} = {value}\n");
        }
        text + "# Objects to leave out, as KIND/NAME globs.\n# exclude = [\"ConfigMap/*-debug\"]\n"
    }

    /// The lines that would settle the warnings, as comments.
    pub fn hints(&self, warnings: &[Warning]) -> String {
        let mut text = String::new();
        if warnings.iter().any(|warning| warning.lint == Lint::PlaceholderImage) {
            let tag = if self.tags.is_some() { "{tag}" } else { "v{version}" };
            text += &format!(
                "# The image to ship in place of the placeholder. CI can pass --image instead.\n# images = [\"registry.example.com/{}:{tag}\"]\n",
                self.name.to_lowercase()
            );
        }
        let is_advice =
            |warning: &&Warning| warning.is_advice() && warning.lint != Lint::FloatingImage;
        let mut lints: Vec<_> =
            warnings.iter().filter(is_advice).map(|warning| warning.lint.to_string()).collect();
        lints.sort();
        lints.dedup();
        if !lints.is_empty() {
            text += &format!(
                "# Warnings not to give again, once you have looked into them.\n# allow = {}\n",
                toml::Value::from(lints)
            );
        }
        text
    }
}

/// The table that puts a workload's values at the top level.
pub fn lifted(workload: &Key) -> String {
    format!(
        "\n# The values of the only workload are at the top level, such as `image.tag`.\n[chart.rename]\n{workload} = \"\"\n"
    )
}

fn with_others(comment: &str, others: &[impl AsRef<str>]) -> String {
    match others {
        [] => comment.to_owned(),
        _ => format!("{comment} It could also be: {}.", listing(others)),
    }
}

/// The tables of `[publish]`. `site` is where GitHub would serve the pages branch.
pub fn publish(is_on_github: bool, site: Option<String>) -> String {
    if !is_on_github {
        return TO_NOWHERE_YET.to_owned();
    }
    let url = site.map(|url| format!("url = {}\n", toml::Value::from(url))).unwrap_or_default();
    format!(
        "
[publish]
# A release is refused if a registry says that one of its images is not there.
check-images = true

# `kustochart release` attaches each version to a GitHub release, and lists it in an index on gh-pages.
[publish.github]

[publish.pages]
{url}"
    )
}
