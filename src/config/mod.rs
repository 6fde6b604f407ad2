//! What to build: `release.toml`, with the flags laid over it.

mod file;
mod metadata;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;

pub use file::CrdMode;
pub use metadata::Metadata;
pub use settings::{ImageOverride, MentionRule, Settings, VersionSource};

use crate::diagnostic::{Error, Result, listing};
use crate::source::{Place, Source};

pub const FILE_NAME: &str = "release.toml";

/// The flags that override `release.toml`.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub config: Option<PathBuf>,
    pub chart: Option<String>,
    pub out: Option<PathBuf>,
    pub files: Vec<String>,
    pub name: Option<String>,
    pub version: Option<String>,
    pub app_version: Option<String>,
    pub images: Vec<String>,
    pub source_namespace: Option<String>,
}

/// A value, and its line if it is from `release.toml`.
#[derive(Debug, Clone)]
pub struct Setting<T = String> {
    pub value: T,
    pub place: Option<Place>,
}

#[derive(Debug, Clone)]
pub struct Project {
    /// The folder of `release.toml`; empty for the current one.
    pub root: PathBuf,
    pub out: PathBuf,
    /// The charts to work on.
    pub charts: Vec<Settings>,
    /// The names of all charts, those that `--chart` left out too.
    pub all_names: Vec<String>,
}

/// The file that settings are read from.
struct Document {
    source: Arc<Source>,
    root: PathBuf,
}

impl Document {
    fn place<T>(&self, spanned: &Spanned<T>) -> Option<Place> {
        Some(self.source.place(spanned.span()))
    }

    fn setting<T: Clone>(&self, spanned: &Spanned<T>) -> Setting<T> {
        Setting { value: spanned.get_ref().clone(), place: self.place(spanned) }
    }

    /// The flag, if it is given, and else the file's setting.
    fn overridden(&self, flag: &Option<String>, written: &Option<file::Text>) -> Option<Setting> {
        let from_flag = flag.clone().map(|value| Setting { value, place: None });
        from_flag.or_else(|| written.as_ref().map(|text| self.setting(text)))
    }
}

impl Project {
    pub fn load(overrides: &Overrides) -> Result<Self> {
        let path =
            overrides.config.as_deref().or(Some(Path::new(FILE_NAME)).filter(|path| path.exists()));
        let source =
            path.map_or_else(|| Ok(Source::new(FILE_NAME, String::new())), Source::read)?;
        Self::parse(source, path.and_then(Path::parent).unwrap_or(Path::new("")), overrides)
    }

    pub fn parse(source: Arc<Source>, root: &Path, overrides: &Overrides) -> Result<Self> {
        let tables = file::parse(&source)?.chart;
        let document = Document { source, root: root.to_owned() };
        let names: Vec<_> =
            tables.iter().filter_map(|table| table.get_ref().name.as_ref()).collect();
        require_distinct(&names, &document)?;
        let mut all_names: Vec<String> = names.iter().map(|name| name.get_ref().clone()).collect();

        let chosen = choose(&tables, &all_names, overrides)?;
        let charts = match chosen.is_empty() {
            true => vec![Settings::resolve(&file::Chart::default(), None, &document, overrides)?],
            false => chosen
                .iter()
                .map(|table| {
                    let header = document.source.rest_of_line(table.span().start);
                    Settings::resolve(table.get_ref(), Some(header), &document, overrides)
                })
                .collect::<Result<_>>()?,
        };
        all_names.extend(overrides.name.clone());
        let out = overrides.out.clone().unwrap_or_else(|| root.join("dist"));
        Ok(Self { root: document.root, out, charts, all_names })
    }

    /// Where `build` writes a chart.
    pub fn folder(&self, chart: &str) -> PathBuf {
        self.out.join(chart)
    }
}

fn require_distinct(names: &[&file::Text], document: &Document) -> Result<()> {
    for (position, name) in names.iter().enumerate() {
        // Two folders that differ only in case are one on some disks.
        if let Some(twin) = names[..position]
            .iter()
            .find(|twin| twin.get_ref().eq_ignore_ascii_case(name.get_ref()))
        {
            return Err(Error::input(format!("two charts are named `{name}`"))
                .at(document.place(twin))
                .at(document.place(name))
                .help("rename one of them"));
        }
    }
    Ok(())
}

fn choose<'a>(
    tables: &'a [Spanned<file::Chart>],
    names: &[String],
    overrides: &Overrides,
) -> Result<Vec<&'a Spanned<file::Chart>>> {
    let is_wanted = |table: &&Spanned<file::Chart>, wanted: &String| {
        table.get_ref().name.as_ref().is_some_and(|name| name.get_ref() == wanted)
    };
    // With several charts, a `--name` that is one of them can only mean that one.
    let by_name = overrides.name.as_ref().filter(|name| names.contains(name));
    let Some(wanted) = overrides.chart.as_ref().or(by_name) else {
        if tables.len() > 1 && overrides.name.is_some() {
            return Err(Error::input(format!(
                "--name would give all charts of {FILE_NAME} one name"
            ))
            .help(format!("add --chart with one of: {}", listing(names))));
        }
        return Ok(tables.iter().collect());
    };
    let table = tables.iter().find(|table| is_wanted(table, wanted)).ok_or_else(|| {
        Error::input(format!("{FILE_NAME} has no chart named `{wanted}`")).help(
            match names.is_empty() {
                true => {
                    format!("--chart picks a [[chart]] of {FILE_NAME}; without one, use --name")
                }
                false => format!("use one of: {}", listing(names)),
            },
        )
    })?;
    Ok(vec![table])
}
