//! The checked settings of one chart.

use std::path::PathBuf;

use semver::Version;

use super::file::{Chart, CrdMode, Text};
use super::{Document, FILE_NAME, Metadata, Overrides, Setting};
use crate::diagnostic::{Error, Lint, Result};
use crate::input::Input;
use crate::kubernetes::{self, Image};
use crate::manifest::Selector;
use crate::source::Place;
use crate::version;

#[derive(Debug, Clone)]
pub struct Settings {
    pub name: String,
    pub version: VersionSource,
    pub app_version: Option<String>,
    pub metadata: Metadata,
    pub inputs: Vec<Input>,
    pub namespace: Option<Setting>,
    pub include: Vec<Selector>,
    pub exclude: Vec<Selector>,
    /// The images that `release.toml` replaces.
    pub images: Vec<ImageOverride>,
    /// The images that `--image` replaces. The chart records them, so that `check` can allow for them.
    pub stamps: Vec<ImageOverride>,
    pub main: Option<Selector>,
    pub name_prefix: String,
    pub keys: Vec<(Selector, Setting)>,
    pub crds: Setting<CrdMode>,
    pub mentions: Vec<MentionRule>,
    pub allow: Vec<Lint>,
}

#[derive(Debug, Clone)]
pub enum VersionSource {
    Fixed(Version),
    Git { tag_pattern: String },
}

/// `[NAME=]REF`.
#[derive(Debug, Clone)]
pub struct ImageOverride {
    pub written: Setting,
    /// The image to replace, or `None` for the main one.
    pub name: Option<String>,
    /// An empty repository keeps the old name, as kustomize's `*` does.
    pub new: Image,
}

#[derive(Debug, Clone)]
pub struct MentionRule {
    pub form: Setting,
    pub follows: bool,
}

impl MentionRule {
    /// Only `*` is special: forms are full of the brackets and question marks that globs use.
    pub fn matches(&self, form: &str) -> bool {
        let literals: Vec<_> = self
            .form
            .value
            .split('*')
            .filter(|part| !part.is_empty())
            .map(glob::Pattern::escape)
            .collect();
        let star = |present: bool| if present { "*" } else { "" };
        let (starts, ends) = (
            self.form.value.starts_with('*'),
            self.form.value.ends_with('*') && !literals.is_empty(),
        );
        let pattern = [star(starts), &literals.join("*"), star(ends)].concat();
        glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(form))
    }
}

impl Settings {
    pub(super) fn resolve(
        chart: &Chart,
        header: Option<Place>,
        document: &Document,
        flags: &Overrides,
    ) -> Result<Self> {
        let missing = |what: &str, flag: &str, line: &str| {
            Error::input(format!("the chart has no {what}")).at(header.clone()).help(match header {
                Some(_) => format!("add `{line}`, or pass {flag}"),
                None => format!("pass {flag}, or run `kustochart init` to write a {FILE_NAME}"),
            })
        };
        let inputs = inputs(chart, document, flags);
        if inputs.is_empty() {
            return Err(missing("manifests", "-f PATH", "manifests = [\"config/default\"]"));
        }
        let name = document
            .overridden(&flags.name, &chart.name)
            .ok_or_else(|| missing("name", "--name NAME", "name = \"…\""))?;
        validate_name(&name)?;
        let version = document
            .overridden(&flags.version, &chart.version)
            .ok_or_else(|| missing("version", "--version 0.1.0", "version = \"0.1.0\""))?;
        let namespace = document.overridden(&flags.source_namespace, &chart.namespace);
        namespace.iter().try_for_each(validate_namespace)?;

        let selector = |text: &Text| Selector::parse(text.get_ref(), document.place(text));
        let mention_rules = [(&chart.mentions.follow, true), (&chart.mentions.stay, false)];
        Ok(Self {
            version: version_source(&version, chart.tag_pattern.as_ref())?,
            app_version: document
                .overridden(&flags.app_version, &chart.app_version)
                .map(|setting| setting.value),
            metadata: Metadata::resolve(&name.value, chart, document)?,
            inputs,
            namespace,
            include: chart.include.iter().map(selector).collect::<Result<_>>()?,
            exclude: chart.exclude.iter().map(selector).collect::<Result<_>>()?,
            images: chart
                .images
                .iter()
                .map(|text| ImageOverride::parse(document.setting(text)))
                .collect::<Result<_>>()?,
            stamps: ImageOverride::from_flags(&flags.images)?,
            main: chart.main.as_ref().map(selector).transpose()?,
            name_prefix: chart.name_prefix.clone().unwrap_or_else(|| format!("{}-", name.value)),
            keys: chart
                .keys
                .iter()
                .map(|(target, key)| Ok((selector(target)?, document.setting(key))))
                .collect::<Result<_>>()?,
            crds: chart
                .crds
                .as_ref()
                .map_or(Setting { value: CrdMode::Auto, place: None }, |mode| {
                    document.setting(mode)
                }),
            mentions: mention_rules
                .into_iter()
                .flat_map(|(forms, follows)| {
                    forms
                        .iter()
                        .map(move |form| MentionRule { form: document.setting(form), follows })
                })
                .collect(),
            allow: chart.allow.clone(),
            name: name.value,
        })
    }
}

fn inputs(chart: &Chart, document: &Document, flags: &Overrides) -> Vec<Input> {
    if !flags.files.is_empty() {
        let from_flag = |pattern: &String| Input {
            pattern: pattern.clone(),
            base: PathBuf::new(),
            place: None,
        };
        return flags.files.iter().map(from_flag).collect();
    }
    let from_file = |text: &Text| Input {
        pattern: text.get_ref().clone(),
        base: document.root.clone(),
        place: document.place(text),
    };
    chart.manifests.iter().map(from_file).collect()
}

/// Narrower than what Helm accepts: the name also becomes a folder, a label and a template name.
fn validate_name(name: &Setting) -> Result<()> {
    let text = &name.value;
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    if text.len() <= 100
        && text.starts_with(is_edge)
        && text.ends_with(is_edge)
        && text.chars().all(|c| is_edge(c) || "-_.".contains(c))
    {
        return Ok(());
    }
    Err(Error::input(format!("`{text}` is not a valid chart name"))
        .at(name.place.clone())
        .help("use up to 100 letters and digits, with dashes between them, like demo-operator"))
}

fn validate_namespace(namespace: &Setting) -> Result<()> {
    if kubernetes::is_dns_label(&namespace.value) {
        return Ok(());
    }
    Err(Error::input(format!("`{}` is not a valid namespace", namespace.value))
        .at(namespace.place.clone())
        .help("use up to 63 lower-case letters and digits, with dashes between them"))
}

fn version_source(version: &Setting, tag_pattern: Option<&Text>) -> Result<VersionSource> {
    if version.value == "git" {
        let tag_pattern = tag_pattern.map_or("v*", |pattern| pattern.get_ref()).to_owned();
        return Ok(VersionSource::Git { tag_pattern });
    }
    version::parse(&version.value).map(VersionSource::Fixed).map_err(|cause| {
        Error::input(format!("`{}` is not a SemVer version: {cause}", version.value))
            .at(version.place.clone())
            .help(
                "write MAJOR.MINOR.PATCH, like 1.2.0 or 1.2.0-rc.1, or `git` to use the latest tag",
            )
    })
}

impl ImageOverride {
    pub fn from_flags(flags: &[String]) -> Result<Vec<Self>> {
        flags.iter().map(|flag| Self::parse(Setting { value: flag.clone(), place: None })).collect()
    }

    fn parse(written: Setting) -> Result<Self> {
        let text = written.value.as_str();
        let (name, reference) =
            text.split_once('=').map_or((None, text), |(name, new)| (Some(name), new));
        let new = match reference.strip_prefix('*').filter(|_| name.is_some()) {
            Some(suffix) => Image::parse(&format!("name{suffix}"))
                .filter(|image| image.name() == "name")
                .map(|image| Image { repository: String::new(), ..image }),
            None => Image::parse(reference.strip_suffix(":*").unwrap_or(reference)),
        };
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_graphic());
        match new {
            Some(new) if name.is_none_or(is_name) => {
                Ok(Self { name: name.map(str::to_owned), new, written })
            }
            _ => Err(Error::input(format!("`{text}` is not an image reference"))
                .at(written.place.clone())
                .help("write [NAME=]REGISTRY/REPOSITORY:TAG, or …@sha256: and 64 hex digits")),
        }
    }
}
