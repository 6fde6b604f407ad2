//! The checked settings of one chart.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use semver::Version;

use super::document::Document;
use super::file::{Chart, CrdMode, Text};
use super::rules::Rules;
use super::{
    BundleSettings, FILE_NAME, ImageOverride, Input, Metadata, Overrides, Sibling, VersionSource,
    Versioning,
};
use crate::support::ascii::is_word;

use crate::helm::{Address, Dependency};
use crate::kube::{self, Id, Manifests, ObjectIdx, Selector};
use crate::support::diagnostic::{Error, Lint, Result};
use crate::support::misses::Misses;
use crate::support::source::{Located, Place};
use crate::yaml;

#[derive(Debug, Clone)]
pub struct Settings {
    pub name: String,
    pub version: VersionSource,
    pub tag_pattern: String,
    pub versioning: Versioning,
    pub app_version: Option<String>,
    pub metadata: Metadata,
    pub inputs: Vec<Input>,
    /// The manifests that a hand-written chart follows.
    pub follows: Vec<Input>,
    pub follow_values: serde_json::Value,
    pub samples: Vec<Input>,
    pub kustomize_flags: Vec<String>,
    pub namespace: Option<Located>,
    pub include: Vec<Selector>,
    pub exclude: Vec<Selector>,
    pub public_secrets: Vec<Selector>,
    /// The images that `release.toml` replaces.
    pub images: Vec<ImageOverride>,
    /// The images that `--image` replaces. The chart records them, so that `check` can allow for them.
    pub image_flags: Vec<ImageOverride>,
    /// What `{tag}` stands for in both, once that is filled in.
    pub tag: Option<String>,
    /// The commit that the sources are from, if they are not the checkout's.
    pub revision: Option<String>,
    pub main: Option<Selector>,
    pub name_prefix: String,
    pub keys: Vec<(Selector, Located)>,
    pub crds: Located<CrdMode>,
    pub crd_descriptions: bool,
    pub main_containers: Vec<(Selector, Located)>,
    pub rules: Rules,
    pub overlay: Option<Located<PathBuf>>,
    pub replace: Vec<Located>,
    pub dependencies: Vec<Located<Dependency>>,
    /// The other charts of `release.toml` that it depends on.
    pub siblings: Vec<Sibling>,
    /// The OLM bundle that goes with it.
    pub bundle: Option<BundleSettings>,
    /// Where `release.toml` says that it is published.
    pub address: Option<Address>,
    /// The folder of `release.toml`.
    pub root: PathBuf,
    /// The byte offset in `release.toml` of each setting that comes from `[shared]`.
    pub shared: Arc<HashSet<usize>>,
    pub allow: Vec<Lint>,
    pub misses: Misses,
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
        let inputs = match flags.files.is_empty()
            || !chart.follows.is_empty()
            || is_hand_written(chart) && own_field(chart, "name", document)?.is_some()
        {
            true => super::inputs(&chart.manifests, document),
            false => super::flag_inputs(flags, document),
        };
        if inputs.is_empty() && chart.component.is_empty() && chart.overlay.is_none() {
            return Err(missing("manifests", "-f PATH", "manifests = [\"config/default\"]"));
        }
        if let Some(followed) = chart.follows.first().filter(|_| !is_hand_written(chart)) {
            return Err(Error::input("only a hand-written chart follows manifests")
                .at(document.place(followed))
                .help("name the chart's folder in `overlay`, and remove `manifests`; or remove `follows`"));
        }
        if inputs.is_empty() && is_hand_written(chart) {
            require_no_shaping(chart, document)?;
        }
        let name = flags
            .name
            .clone()
            .map(Located::of_flag)
            .or(own_name(chart, document)?)
            .ok_or_else(|| missing("name", "--name NAME", "name = \"…\""))?;
        validate_name(&name)?;
        let version = (document
            .overridden(&flags.version, &chart.version)
            .or(own_field(chart, "version", document)?))
        .ok_or_else(|| missing("version", "--version 0.1.0", "version = \"0.1.0\""))?;
        let namespace = document.overridden(&flags.source_namespace, &chart.namespace);
        namespace.iter().try_for_each(validate_namespace)?;

        let public_flags = flags.public_secrets.iter().map(|flag| Selector::parse(flag, None));
        let public_secrets = chart.public_secrets.iter().map(|text| document.selector(text));
        let by_target = |(target, text): (&Text, &Text)| {
            Ok((document.selector(target)?, document.setting(text)))
        };
        Ok(Self {
            version: VersionSource::parse(&version)?,
            tag_pattern: chart.tag_pattern.as_ref().map_or("v*", |pattern| pattern).to_owned(),
            versioning: Versioning::resolve(chart, document)?,
            app_version: document
                .overridden(&flags.app_version, &chart.app_version)
                .map(|setting| setting.value),
            metadata: Metadata::resolve(chart, document)?,
            inputs,
            follows: match flags.files.is_empty() || chart.follows.is_empty() {
                true => super::inputs(&chart.follows, document),
                false => super::flag_inputs(flags, document),
            },
            follow_values: chart
                .follow_values
                .iter()
                .map(|(key, value)| (key.to_string(), value.clone()))
                .collect(),
            samples: super::inputs(&chart.samples, document),
            kustomize_flags: kustomize_flags(chart, document, flags)?,
            namespace,
            include: document.selectors(&chart.include)?,
            exclude: document.selectors(&chart.exclude)?,
            public_secrets: public_secrets.chain(public_flags).collect::<Result<_>>()?,
            images: chart
                .images
                .iter()
                .map(|text| ImageOverride::parse(document.setting(text)))
                .collect::<Result<_>>()?,
            image_flags: ImageOverride::from_flags(&flags.images)?,
            tag: None,
            revision: None,
            main: chart.main.as_ref().map(|main| document.selector(main)).transpose()?,
            name_prefix: chart
                .name_prefix
                .as_deref()
                .cloned()
                .unwrap_or_else(|| format!("{}-", name.value)),
            keys: chart.keys.iter().map(by_target).collect::<Result<_>>()?,
            crds: chart
                .crds
                .as_ref()
                .map_or(Located { value: CrdMode::Auto, place: None }, |mode| {
                    document.setting(mode)
                }),
            crd_descriptions: chart.crd_descriptions.as_deref() != Some(&false),
            main_containers: chart.main_containers.iter().map(by_target).collect::<Result<_>>()?,
            rules: Rules::resolve(chart, document)?,
            overlay: chart.overlay.as_ref().map(|folder| Located {
                value: document.root.join(folder.as_str()),
                place: document.place(folder),
            }),
            replace: chart.replace.iter().map(|path| document.setting(path)).collect(),
            dependencies: chart
                .dependencies
                .iter()
                .map(|dependency| document.setting(dependency))
                .collect(),
            siblings: Vec::new(),
            bundle: None,
            address: None,
            root: document.root.clone(),
            shared: Arc::clone(&document.shared),
            allow: chart.allow.clone(),
            misses: Misses::default(),
            name: name.value,
        })
    }

    /// Changes its settings, and those of its siblings.
    pub fn for_each_chart(&mut self, change: &impl Fn(&mut Self)) {
        change(self);
        self.siblings.iter_mut().for_each(|sibling| sibling.settings.for_each_chart(change));
    }

    /// The images of `release.toml` and of the flags, but for those that a flag replaces in turn.
    pub fn images_in_force(&self) -> impl Iterator<Item = &ImageOverride> {
        let is_kept =
            |image: &&ImageOverride| self.image_flags.iter().all(|flag| flag.name != image.name);
        self.images.iter().filter(is_kept).chain(&self.image_flags)
    }

    /// The settings with `{tag}` and `{version}` filled in.
    pub fn with_images_of(&self, tag: Option<String>, version: &Version) -> Result<Self> {
        let tag = tag.filter(|_| self.images_in_force().any(ImageOverride::uses_tag));
        let mut filled = Self { tag: tag.clone(), ..self.clone() };
        let tag = tag.unwrap_or_else(|| format!("v{version}"));
        for image in filled.images.iter_mut().chain(&mut filled.image_flags) {
            *image = image.filled(&tag, version)?;
        }
        Ok(filled)
    }

    /// The chart's own inputs, and those of its components and options.
    pub fn all_inputs(&self) -> impl Iterator<Item = &Input> {
        let of_components = self.rules.components.iter().flat_map(|component| &component.inputs);
        let of_options = self
            .rules
            .options
            .list
            .iter()
            .flat_map(|option| option.add.iter().chain(&option.manifests));
        self.inputs.iter().chain(of_components).chain(of_options)
    }

    /// The settings for generating the chart once.
    pub fn for_one_run(&self) -> Self {
        let misses =
            if self.rules.options.list.is_empty() { Misses::default() } else { Misses::deferred() };
        Self { misses, ..self.clone() }
    }

    /// The settings for analysing its bundle or its render, in which the chart's selectors need not match.
    pub fn with_deferred_misses(&self) -> Self {
        Self { misses: Misses::deferred(), ..self.clone() }
    }

    /// The same settings, for a copy of the project in another folder.
    pub fn moved_to(&self, root: &std::path::Path) -> Self {
        let mut moved = Self { root: root.to_owned(), image_flags: Vec::new(), ..self.clone() };
        let components =
            moved.rules.components.iter_mut().flat_map(|component| &mut component.inputs);
        let options = moved
            .rules
            .options
            .list
            .iter_mut()
            .flat_map(|option| option.add.iter_mut().chain(&mut option.manifests));
        let shift = |folder: &mut PathBuf| {
            *folder = root.join(folder.strip_prefix(&self.root).unwrap_or(folder))
        };
        for input in
            moved.inputs.iter_mut().chain(&mut moved.follows).chain(components).chain(options)
        {
            input.base = root.to_owned();
            input.overlays.iter_mut().for_each(shift);
        }
        if let Some(overlay) = &mut moved.overlay {
            shift(&mut overlay.value);
        }
        for sibling in &mut moved.siblings {
            sibling.settings = sibling.settings.moved_to(root);
        }
        moved
    }

    /// The folder that is the whole chart, if it has no manifests.
    pub fn hand_written(&self) -> Option<&Located<PathBuf>> {
        self.overlay.as_ref().filter(|_| self.inputs.is_empty() && self.rules.components.is_empty())
    }

    /// Whether `public-secrets` names a Secret. `home` is the main namespace.
    pub fn is_public(&self, secret: &kube::Object, home: Option<&str>) -> bool {
        self.public_secrets.iter().any(|selector| selector.picks(secret, home))
    }

    pub fn is_shared(&self, place: &Option<Place>) -> bool {
        place.as_ref().is_some_and(|place| self.shared.contains(&place.span.start))
    }

    /// Whether a setting that finds nothing is meant for objects that only other charts take.
    pub fn is_for_other_charts(&self, place: &Option<Place>, manifests: &Manifests) -> bool {
        self.is_shared(place) && !manifests.left_out.is_empty()
    }

    /// The positions of the objects that a selector picks among those that pass `is_such`, which a message calls
    /// a `what`. Picking none is a miss, unless the selector is from `[shared]` and is meant for other charts.
    pub fn pick(
        &self,
        selector: &Selector,
        manifests: &Manifests,
        what: &str,
        is_such: impl Fn(&Id) -> bool,
    ) -> Result<Vec<ObjectIdx>> {
        let picks = |id: &Id| is_such(id) && selector.matches(id, manifests.namespace.as_deref());
        let mut picked = manifests.picked_by(selector);
        picked.retain(|&at| is_such(&manifests[at].id));
        let is_for_others =
            || self.is_shared(&selector.place) && manifests.left_out.iter().any(picks);
        let outcome = if picked.is_empty() && !is_for_others() {
            let ids = manifests.objects.iter().map(|object| &object.id);
            Err(selector.unmatched(what, ids.filter(|id| is_such(id))))
        } else {
            Ok(picked)
        };
        Ok(self.misses.note(&selector.place, outcome)?.unwrap_or_default())
    }
}

/// The flags for kustomize: first the file's, and then those of the command line.
fn kustomize_flags(chart: &Chart, document: &Document, flags: &Overrides) -> Result<Vec<String>> {
    let given = flags.kustomize_flags.iter().cloned().map(Located::of_flag);
    let check = |Located { value: flag, place }: Located| {
        let (problem, help) = match flag.split('=').next().unwrap_or_default() {
            name if name.starts_with("-o") || name == "--output" => {
                ("would send the manifests elsewhere", "remove it")
            }
            name if name.starts_with('-') && name.contains(' ') => {
                ("is more than one word", "write a flag and its value as `--flag=value`")
            }
            _ => return Ok(flag),
        };
        Err(Error::input(format!("the kustomize flag `{flag}` {problem}")).at(place).help(help))
    };
    chart
        .kustomize_flags
        .iter()
        .map(|flag| document.setting(flag))
        .chain(given)
        .map(check)
        .collect()
}

fn is_hand_written(chart: &Chart) -> bool {
    chart.manifests.is_empty() && chart.component.is_empty() && chart.overlay.is_some()
}

/// Refuses the settings that shape a generated chart, since a hand-written one would ignore them.
/// Those of `[shared]` are meant for the other charts.
fn require_no_shaping(chart: &Chart, document: &Document) -> Result<()> {
    let of_manifests = [&chart.kustomize_flags, &chart.include, &chart.exclude, &chart.images];
    let of_manifests = (of_manifests.into_iter().flatten())
        .chain(
            chart
                .namespace
                .iter()
                .chain(&chart.main)
                .chain(chart.main_containers.keys())
                .chain(chart.follow_values.keys()),
        )
        .filter(|_| chart.follows.is_empty());
    let lists = [
        &chart.drop,
        &chart.unused,
        &chart.frozen,
        &chart.replace,
        &chart.keep_names,
        &chart.mentions.follow,
        &chart.mentions.stay,
    ];
    let texts = (lists.into_iter().flatten())
        .chain(of_manifests.chain(&chart.name_prefix))
        .chain(
            chart
                .keys
                .keys()
                .chain(chart.namespaces.keys())
                .chain(chart.values.keys())
                .chain(chart.rename.keys())
                .chain(chart.descriptions.keys())
                .chain(chart.names.keys())
                .chain(chart.labels.keys()),
        )
        .chain(chart.expose.iter().map(|rule| &rule.value))
        .chain(chart.toggle.iter().flat_map(|rule| rule.value.iter().chain(&rule.when)))
        .chain(chart.option.iter().map(|option| &option.value));
    let switches = (chart.release_names.iter().chain(&chart.release_selectors).filter(|on| ***on))
        .chain(chart.crd_descriptions.iter().chain(&chart.checksums).filter(|on| !***on));
    let mut places = (texts.map(|text| document.place(text)))
        .chain(switches.map(|switch| document.place(switch)))
        .chain(
            chart
                .crds
                .iter()
                .filter(|mode| ***mode != CrdMode::Auto)
                .map(|mode| document.place(mode)),
        )
        .chain(chart.set.iter().map(|rule| document.place(rule)))
        .chain(chart.dependencies.iter().map(|dependency| document.place(dependency)))
        .flatten();
    match places.find(|place| !document.shared.contains(&place.span.start)) {
        Some(place) => Err(Error::input("this does nothing in a chart that has no manifests")
            .at(place)
            .help("remove it and make the change in the chart's own files, or add `manifests`")),
        None => Ok(()),
    }
}

/// A field of a hand-written chart's own Chart.yaml.
pub(super) fn own_field(
    chart: &Chart,
    field: &str,
    document: &Document,
) -> Result<Option<Located>> {
    let path = chart
        .overlay
        .as_ref()
        .filter(|_| is_hand_written(chart))
        .map(|folder| document.root.join(folder.as_str()).join("Chart.yaml"));
    let Some(path) = path.filter(|path| path.exists()) else { return Ok(None) };
    let (source, metadata) = yaml::read_one(&path)?;
    Ok(metadata[field].scalar_text().map(|value| Located {
        value,
        place: Some(source.rest_of_line(metadata[field].at as usize)),
    }))
}

/// The name that a chart has without `--name`.
pub(super) fn own_name(chart: &Chart, document: &Document) -> Result<Option<Located>> {
    Ok(chart
        .name
        .as_ref()
        .map(|name| document.setting(name))
        .or(own_field(chart, "name", document)?))
}

/// Narrower than what Helm accepts: the name also becomes a folder, a label and a template name.
fn validate_name(name: &Located) -> Result<()> {
    let text = &name.value;
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    if text.len() <= 100
        && text.starts_with(is_edge)
        && text.ends_with(is_edge)
        && is_word(text, "-_.")
    {
        return Ok(());
    }
    Err(Error::input(format!("`{text}` is not a valid chart name"))
        .at(name.place.clone())
        .help("use up to 100 letters and digits, with dashes between them, like demo-operator"))
}

pub(super) fn validate_namespace(namespace: &Located) -> Result<()> {
    if kube::is_dns_label(&namespace.value) {
        return Ok(());
    }
    Err(Error::input(format!("`{}` is not a valid namespace", namespace.value))
        .at(namespace.place.clone())
        .help("use up to 63 lower-case letters and digits, with dashes between them"))
}
