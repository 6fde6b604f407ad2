//! Errors and warnings: what happened, where, and what to do about it.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::support::source::Place;

pub type Result<T> = std::result::Result<T, Error>;

/// What errors and warnings have in common.
#[derive(Debug, Clone, Default)]
pub struct Diagnostic {
    pub message: String,
    pub places: Vec<Place>,
    pub help: Option<String>,
}

/// Why a command failed. The discriminant is the exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    CheckSaidNo = 1,
    BadInput = 2,
    Outside = 3,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub failure: Failure,
    pub diagnostic: Diagnostic,
    /// What else is wrong, so that one run shows all of it.
    pub others: Box<[Diagnostic]>,
}

impl Error {
    pub fn new(failure: Failure, message: impl Into<String>) -> Self {
        Self {
            failure,
            diagnostic: Diagnostic { message: message.into(), ..Diagnostic::default() },
            others: Box::default(),
        }
    }

    /// One error for all that a check has found, unless that is nothing.
    pub fn of_all(found: impl IntoIterator<Item = Diagnostic>) -> Option<Self> {
        let mut seen = HashSet::new();
        let mut found = found.into_iter().filter(|next| seen.insert(next.message.clone()));
        Some(Self {
            failure: Failure::CheckSaidNo,
            diagnostic: found.next()?,
            others: found.collect(),
        })
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Failure::BadInput, message)
    }

    pub fn outside(message: impl Into<String>) -> Self {
        Self::new(Failure::Outside, message)
    }

    pub fn unreadable(path: &Path, cause: &io::Error) -> Self {
        Self::input(format!("cannot read {}: {cause}", path.display())).help(match cause.kind() {
            io::ErrorKind::FileTooLarge => "split it, or leave out what does not belong in a chart",
            _ => "check the path and its permissions",
        })
    }

    pub fn unwritable(path: &Path, cause: &impl std::fmt::Display) -> Self {
        // The alternate form prints each step of a chain of causes.
        Self::outside(format!("cannot write {}: {cause:#}", path.display()))
            .help("check the folder's permissions and free space, or choose another with --out")
    }

    /// Adds a place, if there is one: a setting that came from a flag has none.
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.diagnostic.places.extend(place.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.diagnostic.help = Some(help.into());
        self
    }
}

/// The stable name of a warning, as `allow` in `release.toml` and the JSON output spell it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lint {
    AppVersion,
    BundleBase,
    BundleCertificate,
    BundleDropsField,
    BundleDropsObject,
    BundleExample,
    BundleNamespace,
    BundleReplaced,
    BundleSize,
    ClusterAdmin,
    CrdNotUpgraded,
    DanglingReference,
    DefaultAccount,
    DuplicateKey,
    EditedByHand,
    EscalatingRbac,
    FloatingImage,
    HelmHook,
    IgnoredFile,
    ImageNotMirrored,
    InvalidObject,
    JobUpgrade,
    KeyCollision,
    /// Never given, but the `allow` of a stored file may list it.
    #[schemars(skip)]
    LiveObject,
    MissingReference,
    NameInText,
    NamespaceLabels,
    NamespaceMention,
    NamespaceUnused,
    NotCompared,
    OlmV0,
    OlmV1,
    Operatorhub,
    OptionConflict,
    OptionsInteract,
    PlaceholderImage,
    ReleaseTooLarge,
    RemovedApi,
    RequiredInBundle,
    SecretData,
    /// The same.
    #[schemars(skip)]
    UninstallOrder,
    UnresolvedVariable,
    ValueHidden,
    WebhookBlocksInstall,
    WebhookWithoutCrd,
    WildcardRbac,
    // `allow` does not take the names below.
    #[serde(skip_deserializing)]
    IgnoredData,
    #[serde(skip_deserializing)]
    PlaceholderInUse,
    #[serde(skip_deserializing)]
    RequiredSecret,
}

impl std::fmt::Display for Lint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Which commands refuse what a warning is about. The others go on, so that it can be looked into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Advice,
    /// The result is known to be broken, so `release` refuses it.
    StopsRelease,
    /// The result would leak something, so no command writes it.
    StopsWriting,
}

#[derive(Debug, Clone)]
pub struct Warning {
    pub lint: Lint,
    pub severity: Severity,
    pub diagnostic: Diagnostic,
}

/// Refuses the warnings that are at least this severe.
pub fn refuse<'a>(warnings: impl IntoIterator<Item = &'a Warning>, least: Severity) -> Result<()> {
    let severe = warnings.into_iter().filter(|warning| warning.severity >= least);
    Error::of_all(severe.map(|warning| warning.diagnostic.clone())).map_or(Ok(()), Err)
}

impl Warning {
    pub fn new(lint: Lint, message: impl Into<String>) -> Self {
        let diagnostic = Diagnostic { message: message.into(), ..Diagnostic::default() };
        Self { lint, severity: Severity::Advice, diagnostic }
    }

    /// Whether `allow` is a fair answer to it. `release` finds a placeholder by itself, whatever is allowed.
    pub fn is_advice(&self) -> bool {
        self.severity == Severity::Advice && self.lint != Lint::PlaceholderImage
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.diagnostic.places.extend(place.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.diagnostic.help = Some(help.into());
        self
    }
}

/// The candidates, most like `typed` first.
pub fn by_likeness<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Vec<T> {
    let typed = typed.to_lowercase();
    let mut scored: Vec<_> = candidates
        .into_iter()
        .map(|candidate| {
            (strsim::jaro_winkler(&typed, &candidate.as_ref().to_lowercase()), candidate)
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Joins items for a message, leaving out the tail of a long list.
pub fn listing<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 8;
    let items: Vec<T> = items.into_iter().collect();
    let shown = items.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `1 object`, `2 objects`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
