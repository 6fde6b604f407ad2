//! Reads `release.toml`, keeping the place of everything in it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::file::{File, Text};
use crate::kube::Selector;
use crate::support::diagnostic::{Error, Result, by_likeness};
use crate::support::limits;
use crate::support::source::{Located, Place, Source};

/// Lists to which a chart adds. Any other list of a chart replaces that of `[shared]`.
const ADDITIVE: [&str; 16] = [
    "allow",
    "component",
    "dependencies",
    "drop",
    "exclude",
    "expose",
    "follow",
    "frozen",
    "keep-names",
    "option",
    "public-secrets",
    "set",
    "stay",
    "toggle",
    "unused",
    "waive",
];

/// A value of the file, and where it is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(transparent)]
pub struct At<T>(Spanned<T>);

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: std::fmt::Display> std::fmt::Display for At<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.deref().fmt(f)
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

pub struct Document {
    source: Arc<Source>,
    /// The folder that its paths are relative to.
    pub root: PathBuf,
    /// The overlay of each chart that has one.
    pub overlays: Vec<PathBuf>,
    /// Where each key and value of `[shared]` starts.
    pub shared: Arc<HashSet<usize>>,
}

impl Document {
    /// Parses the file, and lays `[shared]` under each chart.
    pub fn parse(source: Arc<Source>, root: &Path) -> Result<(Self, File)> {
        let invalid = |cause: toml::de::Error| {
            let (message, help) = reword(cause.message());
            let unseen = cause
                .span()
                .and_then(|span| source.unseen_cause(span.start))
                .filter(|fix| !fix.contains("tabs"));
            let help = unseen.map_or(help, str::to_owned);
            Error::input(message).at(cause.span().map(|span| source.place(span))).help(help)
        };
        let mut table = DeTable::parse(&source.text).map_err(invalid)?;
        for value in table.get_ref().values() {
            require_representable(value, 1, &source)?;
        }
        let mut shared_starts = HashSet::new();
        if let Some(shared) = table.get_ref().get("shared").cloned() {
            collect_starts(&shared, &mut shared_starts);
            if let Some(DeValue::Array(charts)) =
                table.get_mut().get_mut("chart").map(Spanned::get_mut)
            {
                charts
                    .iter_mut()
                    .for_each(|chart| inherit(chart.get_mut(), shared.get_ref(), false));
            }
        }
        let file = File::deserialize(toml::de::Deserializer::from(table)).map_err(invalid)?;
        let overlays = file.chart.iter().filter_map(|chart| chart.overlay.as_ref());
        let document = Self {
            source,
            root: root.to_owned(),
            overlays: overlays.map(|folder| root.join(folder.as_str())).collect(),
            shared: Arc::new(shared_starts),
        };
        Ok((document, file))
    }

    /// The place of a value. For a table, that is its first line.
    pub fn place<T>(&self, value: &At<T>) -> Option<Place> {
        let span = value.0.span();
        let length = self.source.text.get(span.clone()).and_then(|text| text.find('\n'));
        Some(self.source.place(span.start..length.map_or(span.end, |length| span.start + length)))
    }

    pub fn setting<T: Clone>(&self, value: &At<T>) -> Located<T> {
        Located { value: T::clone(value), place: self.place(value) }
    }

    /// The flag, if it is given, and else the file's setting.
    pub fn overridden(&self, flag: &Option<String>, written: &Option<Text>) -> Option<Located> {
        let from_flag = flag.clone().map(Located::of_flag);
        from_flag.or_else(|| written.as_ref().map(|text| self.setting(text)))
    }

    pub fn selector(&self, text: &Text) -> Result<Selector> {
        Selector::parse(text, self.place(text))
    }

    pub fn selectors<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a Text>,
    ) -> Result<Vec<Selector>> {
        texts.into_iter().map(|text| self.selector(text)).collect()
    }
}

/// Refuses what TOML allows but a chart cannot hold. The parser limits the parts of a dotted key and the
/// nesting of brackets, but not the two together.
fn require_representable(
    value: &Spanned<DeValue>,
    depth: usize,
    source: &Arc<Source>,
) -> Result<()> {
    let below = |child| require_representable(child, depth + 1, source);
    let (problem, help) = match value.get_ref() {
        _ if depth > limits::DEPTH => {
            (format!("nested deeper than the limit of {} levels", limits::DEPTH), "flatten it")
        }
        DeValue::Table(table) => return table.values().try_for_each(below),
        DeValue::Array(items) => return items.iter().try_for_each(below),
        DeValue::Datetime(_) => {
            ("a chart cannot hold a date or a time".into(), "put it in quotes, to make it text")
        }
        DeValue::Float(number) if !number.as_str().parse().is_ok_and(f64::is_finite) => {
            ("a chart cannot hold this number".into(), "write a finite number, or put it in quotes")
        }
        _ => return Ok(()),
    };
    Err(Error::input(problem).at(source.place(value.span())).help(help))
}

fn inherit<'i>(of_chart: &mut DeValue<'i>, shared: &DeValue<'i>, is_additive: bool) {
    match (of_chart, shared) {
        (DeValue::Table(of_chart), DeValue::Table(shared)) => {
            for (key, value) in shared {
                match of_chart.get_mut(key.get_ref().as_ref()) {
                    Some(of_chart) => inherit(
                        of_chart.get_mut(),
                        value.get_ref(),
                        ADDITIVE.contains(&key.get_ref().as_ref()),
                    ),
                    None => drop(of_chart.insert(key.clone(), value.clone())),
                }
            }
        }
        (DeValue::Array(of_chart), DeValue::Array(shared)) if is_additive => {
            *of_chart = shared.iter().chain(of_chart.iter()).cloned().collect()
        }
        _ => {}
    }
}

fn collect_starts(value: &Spanned<DeValue>, starts: &mut HashSet<usize>) {
    starts.insert(value.span().start);
    match value.get_ref() {
        DeValue::Table(table) => {
            for (key, value) in table {
                starts.insert(key.span().start);
                collect_starts(value, starts);
            }
        }
        DeValue::Array(items) => items.iter().for_each(|item| collect_starts(item, starts)),
        _ => {}
    }
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a message and a suggestion.
fn reword(message: &str) -> (String, String) {
    const ALIKE: f64 = 0.75;
    let unknown = [("unknown field", "key"), ("unknown variant", "choice")].into_iter().find_map(
        |(start, noun)| Some((message.strip_prefix(start)?.rsplit_once(", expected")?, noun)),
    );
    let Some(((typed, expected), noun)) = unknown else {
        let help = match message.contains("expected a sequence") {
            _ if message.contains("invalid type: map, expected a string") => {
                "put quotes around a key that has dots in it"
            }
            true => "write a list: `[…]` around values, and `[[…]]` around the name of a table",
            false => "fix this line; text needs quotes, and a Windows path needs 'single' ones",
        };
        return (message.trim().to_owned(), help.to_owned());
    };
    let typed = typed.trim().trim_matches('`');
    let known = by_likeness(typed, expected.split('`').skip(1).step_by(2));
    let help = match known.first() {
        Some(nearest) if strsim::jaro_winkler(&typed.to_lowercase(), nearest) > ALIKE => {
            format!("did you mean `{nearest}`?")
        }
        _ => format!("use one of: {}", known.join(", ")),
    };
    (format!("unknown {noun} `{typed}`"), help)
}
