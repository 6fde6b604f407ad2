//! What to build: `release.toml`, with the flags laid over it.

mod bundle;
mod condition;
mod document;
mod field_rules;
mod file;
mod images;
mod metadata;
mod naming;
mod options;
pub mod publish;
mod renames;
mod rules;
mod scheme;
mod sets;
mod settings;
mod siblings;
mod versioning;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::document::Document;
use crate::helm::Key;
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::source::{Located, Place, Source};

pub use bundle::{
    BundleSettings, CORE_ANNOTATION, Dependency as BundleDependency, bundle_name, is_range,
};
pub use condition::Condition;
pub use field_rules::{Conditional, Expose, FieldSelector};
pub use file::{BreakingIn, CrdMode, schema};
pub use images::ImageOverride;
pub use metadata::Metadata;
pub use naming::LabelRule;
pub use options::{ChartOption, OptionIdx, OptionSet, Options, changes_nothing};
pub use publish::Publish;
pub use renames::Renames;
pub use rules::{MentionRule, NamespaceRule, Rules, value_key};
pub use scheme::Scheme;
pub use sets::{SetField, SetText};
pub use settings::Settings;
pub use siblings::Sibling;
pub use versioning::{VersionSource, Versioning, Waiver};

pub const FILE_NAME: &str = "release.toml";
const DEFAULT_OUT: &str = "dist";

/// The flags that override `release.toml`.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub config: Option<PathBuf>,
    pub chart: Option<String>,
    pub out: Option<PathBuf>,
    pub files: Vec<String>,
    pub kustomize_flags: Vec<String>,
    pub name: Option<String>,
    pub version: Option<String>,
    pub app_version: Option<String>,
    pub images: Vec<String>,
    pub public_secrets: Vec<String>,
    pub source_namespace: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Project {
    /// The folder of `release.toml`; empty for the current one.
    pub root: PathBuf,
    /// `release.toml`, if there is one.
    pub file: Option<PathBuf>,
    pub out: PathBuf,
    /// The charts to work on.
    pub charts: Vec<Settings>,
    /// The names of all charts, those that `--chart` left out too.
    pub all_names: Vec<String>,
    pub publish: Publish,
    /// What stands in for the chart of a bundle that has none.
    pub lone_bundle: Option<Settings>,
}

/// What a command works on.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// There has to be a chart.
    Charts,
    /// Whatever `release.toml` has, which may be a bundle alone.
    All,
    /// The bundle, even if `release.toml` has no table for it.
    Bundle,
}

/// One `-f`, or one entry of `manifests`.
#[derive(Debug, Clone)]
pub struct Input {
    pub pattern: String,
    /// The folder that the pattern is relative to.
    pub base: PathBuf,
    pub place: Option<Place>,
    /// The overlays of the project's charts. A folder or a glob around them does not read them as manifests.
    pub overlays: Vec<PathBuf>,
}

impl Input {
    /// An input that comes from the command line.
    pub fn given(pattern: &str, base: &Path) -> Self {
        Self {
            pattern: pattern.to_owned(),
            base: base.to_owned(),
            place: None,
            overlays: Vec::new(),
        }
    }
}

/// Groups the rules that share a value, in the order in which the values first appear.
pub fn by_key<R>(rules: &[R], key: impl Fn(&R) -> &Located<Key>) -> Vec<Vec<&R>> {
    let (mut groups, mut positions) = (Vec::<Vec<&R>>::new(), HashMap::new());
    for rule in rules {
        let position = *positions.entry(&key(rule).value).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(rule),
            None => groups.push(vec![rule]),
        }
    }
    groups
}

fn inputs(patterns: &[file::Text], document: &Document) -> Vec<Input> {
    patterns
        .iter()
        .map(|text| Input {
            pattern: text.to_string(),
            base: document.root.clone(),
            place: document.place(text),
            overlays: document.overlays.clone(),
        })
        .collect()
}

fn flag_inputs(overrides: &Overrides, document: &Document) -> Vec<Input> {
    let input = |pattern: &String| Input {
        overlays: document.overlays.clone(),
        ..Input::given(pattern, Path::new(""))
    };
    overrides.files.iter().map(input).collect()
}

impl Project {
    pub fn load(overrides: &Overrides) -> Result<Self> {
        Self::load_for(Goal::Charts, overrides)
    }

    pub fn load_for(goal: Goal, overrides: &Overrides) -> Result<Self> {
        let path =
            overrides.config.as_deref().or(Some(Path::new(FILE_NAME)).filter(|path| path.exists()));
        let source =
            path.map_or_else(|| Ok(Source::new(FILE_NAME, String::new())), Source::read)?;
        let project = Self::parse_for(
            goal,
            source,
            path.and_then(Path::parent).unwrap_or(Path::new("")),
            overrides,
        )?;
        Ok(Self { file: path.map(Path::to_owned), ..project })
    }

    pub fn parse(source: Arc<Source>, root: &Path, overrides: &Overrides) -> Result<Self> {
        Self::parse_for(Goal::Charts, source, root, overrides)
    }

    fn parse_for(
        goal: Goal,
        source: Arc<Source>,
        root: &Path,
        overrides: &Overrides,
    ) -> Result<Self> {
        let (document, file::File { chart: tables, bundle, publish, .. }) =
            Document::parse(source, root)?;
        let names = tables
            .iter()
            .map(|table| settings::own_name(table, &document))
            .collect::<Result<Vec<_>>>()?;
        let known: Vec<&Located> = names.iter().flatten().collect();
        require_distinct(&known)?;
        let chosen = choose(&names, overrides)?;
        let out = overrides.out.clone().unwrap_or_else(|| root.join(DEFAULT_OUT));
        let all = siblings::Tables {
            charts: &tables,
            names: &names,
            chosen: &chosen,
            document: &document,
            overrides,
            out: &out,
        };
        let lone = bundle.as_ref().filter(|_| {
            tables.is_empty()
                && goal != Goal::Charts
                && (goal == Goal::Bundle || overrides.files.is_empty())
        });
        let mut charts = match lone {
            Some(table) => vec![Settings::resolve(&table.as_chart(), None, &document, overrides)?],
            None if tables.is_empty() => {
                vec![Settings::resolve(&file::Chart::default(), None, &document, overrides)?]
            }
            None => chosen.iter().map(|position| all.resolve(*position)).collect::<Result<_>>()?,
        };
        let request = bundle::Request {
            table: bundle.as_ref(),
            document: &document,
            names: &known,
            overrides,
            is_alone: goal == Goal::Bundle,
        };
        let chosen_names =
            chosen.iter().map(|at| names[*at].as_ref().map(|name| name.value.as_str()));
        request.attach(&mut charts, &chosen_names.collect::<Vec<_>>())?;
        let lone_bundle = lone.and_then(|_| charts.pop());
        let all_names = names
            .into_iter()
            .flatten()
            .map(|name| name.value)
            .chain(overrides.name.clone())
            .collect();
        let publish = Publish::resolve(publish, bundle.is_some(), &document)?;
        for chart in &mut charts {
            chart.bundle.iter().try_for_each(|bundle| bundle.require_fit_for(&publish))?;
            chart.for_each_chart(&|settings| settings.address = publish.address());
        }
        Ok(Self { root: document.root, file: None, out, charts, all_names, publish, lone_bundle })
    }

    /// The charts to work on and the siblings that they bundle, each after its own siblings.
    pub fn in_build_order(&self) -> Vec<&Settings> {
        let mut order = Vec::new();
        self.charts.iter().for_each(|settings| siblings::add_in_order(settings, &mut order));
        order
    }

    /// Where `build` writes a chart.
    pub fn folder(&self, chart: &str) -> PathBuf {
        self.out.join(chart)
    }

    /// The OLM bundle to work on, with the chart that it goes with.
    pub fn bundled(&self) -> Option<(&Settings, &BundleSettings)> {
        let mut charts = self.charts.iter().chain(&self.lone_bundle);
        charts.find_map(|chart| Some((chart, chart.bundle.as_ref()?)))
    }

    /// Where `build` writes the bundle that goes with a chart.
    pub fn bundle_folder(&self, chart: &str) -> PathBuf {
        self.out.join(bundle_name(chart))
    }
}

fn require_distinct(names: &[&Located]) -> Result<()> {
    let mut seen = HashMap::new();
    for name in names {
        // Two folders that differ only in case are one on some disks.
        if let Some(twin) = seen.insert(name.value.to_ascii_lowercase(), name) {
            return Err(Error::input(format!("two charts are named `{}`", name.value))
                .at(twin.place.clone())
                .at(name.place.clone())
                .help("rename one of them"));
        }
    }
    Ok(())
}

/// The positions of the charts to work on.
fn choose(names: &[Option<Located>], overrides: &Overrides) -> Result<Vec<usize>> {
    let position = |wanted: &String| {
        names.iter().position(|name| name.as_ref().is_some_and(|name| name.value == *wanted))
    };
    let known = || listing(names.iter().flatten().map(|name| &name.value));
    // With several charts, a `--name` that is one of them can only mean that one.
    let by_name = overrides.name.as_ref().filter(|name| position(name).is_some());
    let Some(wanted) = overrides.chart.as_ref().or(by_name) else {
        if names.len() > 1 && overrides.name.is_some() {
            return Err(Error::input(format!(
                "--name would give all charts of {FILE_NAME} one name"
            ))
            .help(format!("add --chart with one of: {}", known())));
        }
        return Ok((0..names.len()).collect());
    };
    position(wanted).map(|position| vec![position]).ok_or_else(|| {
        Error::input(format!("{FILE_NAME} has no chart named `{wanted}`")).help(
            match names.is_empty() {
                true => {
                    format!("--chart picks a [[chart]] of {FILE_NAME}; without one, use --name")
                }
                false => format!("use one of: {}", known()),
            },
        )
    })
}
