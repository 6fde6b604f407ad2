//! The declaration of one value. It feeds values.yaml, the schema and the README.

use crate::helm::Key;
use crate::kube::Shape;
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::source::{Located, Place};
use crate::yaml::Node;

/// The empty text leaves the name to the chart.
pub const NAME_OR_EMPTY: Shape = Shape::Either(&Shape::OneOf(&[""]), &Shape::Name);
pub const LABEL_OR_EMPTY: Shape = Shape::Either(&Shape::OneOf(&[""]), &Shape::Label);

#[derive(Debug, Clone)]
pub struct ValueSpec {
    pub key: Key,
    pub default: Node,
    pub description: String,
    /// The sentences at the end of the description that stay if the maintainer replaces the rest.
    pub notes: Vec<String>,
    pub shape: Shape,
    /// The value may only be one of these. If there are none, it may be any.
    pub choices: Vec<Node>,
    pub origin: Origin,
    pub usage: Usage,
    /// The standard key of a renamed value, with the line that renames it.
    pub renamed_from: Option<Located<Key>>,
    pub offer: Offer,
    pub original: Original,
    /// `verify` sets the value to this, if some member of an enum cannot be rendered without it.
    pub sample: Option<&'static str>,
    /// Whether the templates cannot do without the value, so that null means its default.
    pub is_never_null: bool,
    /// Whether the value has no default, and the installer has to set it.
    pub must_be_given: bool,
    /// Whether the default is the content of the value's fields, so that edits within those change it.
    pub is_from_fields: bool,
    /// Whether it is the switch that ends the name of a Job in a hash.
    pub names_a_job: bool,
    /// Whether a file of `templates/` reads the value, in place of a field.
    pub has_own_template: bool,
    /// Whether an option changes the default.
    pub varies_with_options: bool,
    /// Whether the value is a switch that puts something in the place of what the manifests have.
    pub is_alternative: bool,
    pub listing: Listing,
    /// What values.yaml has in place of the default, which the templates fill in. `--reuse-values` then
    /// cannot carry the default into a later chart.
    pub unset: Option<Node>,
    /// These lines follow the value in values.yaml, as a comment.
    pub illustration: Vec<String>,
}

/// Who asks for a value.
#[derive(Debug, Clone)]
pub enum Origin {
    Standard,
    /// A rule in `release.toml` does.
    Rule(Option<Place>),
    /// The value turns options on.
    Option(Option<Place>),
    /// The overlay, a dependency, `unused` or `frozen` does. Of the generated templates, only a `when` reads it.
    Foreign(Option<Place>),
}

/// What a value is there for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Ordinary,
    /// Only a `when` asks for the value.
    Condition,
    /// Older values files have the key, and may set it to anything.
    Unused,
    /// Older values files have the key, and may only repeat its default.
    Frozen,
}

/// How values.yaml shows a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    /// Its comment is left out where an earlier key of its name has the same.
    ExplainedOnce,
    /// Its comment says something about this very value, and is never left out.
    Explained,
    /// It is commented out, and the templates fill its default in.
    CommentedOut,
}

/// Whether a standard value is in the chart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Offer {
    Offered,
    Dropped,
    /// Another value has its key.
    Displaced,
}

/// What a value has to be for the chart to give the manifests back.
#[derive(Debug, Clone)]
pub enum Original {
    Default,
    Other(Node),
    /// No value gives its fields back. This one at least lets the chart render.
    Lost(Node),
}

impl ValueSpec {
    /// A standard value that starts out empty.
    pub fn new(key: Key, shape: Shape, description: impl Into<String>) -> Self {
        Self {
            key,
            default: shape.empty(),
            description: description.into(),
            notes: Vec::new(),
            shape,
            choices: Vec::new(),
            origin: Origin::Standard,
            usage: Usage::Ordinary,
            renamed_from: None,
            offer: Offer::Offered,
            original: Original::Default,
            sample: None,
            is_never_null: false,
            must_be_given: false,
            is_from_fields: false,
            names_a_job: false,
            has_own_template: false,
            varies_with_options: false,
            is_alternative: false,
            listing: Listing::ExplainedOnce,
            unset: None,
            illustration: Vec::new(),
        }
    }

    /// A value that a rule in `release.toml` asks for.
    pub fn of_rule(key: &Located<Key>, shape: Shape, description: impl Into<String>) -> Self {
        Self {
            origin: Origin::Rule(key.place.clone()),
            ..Self::new(key.value.clone(), shape, description)
        }
    }

    pub fn with_default(self, default: impl Into<Node>) -> Self {
        Self { default: default.into(), ..self }
    }

    pub fn starting_as(self, unset: impl Into<Node>) -> Self {
        Self { unset: Some(unset.into()), ..self }
    }

    pub fn never_null(self) -> Self {
        Self { is_never_null: true, ..self }
    }

    pub fn alternative(self) -> Self {
        Self { is_alternative: true, ..self }
    }

    /// Whether null gives the value its default, and does not remove a field.
    pub fn is_null_the_default(&self) -> bool {
        let is_switch = self.shape == Shape::Bool
            && !self.is_from_fields
            && !matches!(self.origin, Origin::Foreign(_));
        self.is_never_null || is_switch
    }

    pub fn is_standard(&self) -> bool {
        matches!(self.origin, Origin::Standard)
    }

    /// The key that says what the value is for, wherever it has been moved to.
    pub fn standard_key(&self) -> &Key {
        self.renamed_from.as_ref().map_or(&self.key, |old| &old.value)
    }

    /// Every setting that the value allows, if it is a switch or an enum.
    pub fn members(&self) -> Vec<Node> {
        match self.shape {
            _ if !self.choices.is_empty() => self.choices.clone(),
            Shape::OneOf(members) => members.iter().map(|&member| member.into()).collect(),
            Shape::Bool => vec![true.into(), false.into()],
            _ => Vec::new(),
        }
    }

    pub fn is_option(&self) -> bool {
        matches!(self.origin, Origin::Option(_))
    }

    /// What the manifests have in the value's fields, whichever default the maintainer has given it.
    pub fn written(&self) -> &Node {
        match &self.original {
            Original::Other(node) if !self.must_be_given => node,
            _ => &self.default,
        }
    }

    /// The line that asks for the value, if one does.
    pub fn place(&self) -> Option<Place> {
        match &self.origin {
            Origin::Standard => self.renamed_from.as_ref().and_then(|old| old.place.clone()),
            Origin::Rule(place) | Origin::Option(place) | Origin::Foreign(place) => place.clone(),
        }
    }

    /// Sets the default, and tells the installer of any placeholders in it.
    pub fn set_default<'p>(&mut self, default: Node, placeholders: impl Iterator<Item = &'p str>) {
        self.default = default;
        let placeholders: Vec<_> = placeholders.map(|text| format!("`{text}`")).collect();
        if !placeholders.is_empty() {
            self.add_note(&format!(
                "The chart fills in {}, and no other template text.",
                placeholders.join(" and ")
            ));
        }
    }

    pub fn add_note(&mut self, note: &str) {
        if !self.description.is_empty() {
            self.description.push(' ');
        }
        self.description += note;
        self.notes.push(note.to_owned());
    }

    /// Puts the maintainer's words in the place of the description, before its notes.
    pub fn describe(&mut self, text: &str) {
        self.description = text.to_owned();
        if !self.notes.is_empty() && text.ends_with(char::is_alphanumeric) {
            self.description.push('.');
        }
        for note in std::mem::take(&mut self.notes) {
            self.add_note(&note);
        }
        self.listing = Listing::Explained;
    }

    /// Records that no setting gives the fields back: they follow the release, and a fixed text cannot.
    pub fn lose_original(&mut self) {
        if let Original::Other(node) = &self.original {
            self.original = Original::Lost(node.clone());
        }
    }

    /// Refuses a default with which the chart would fail its own schema. `place` is where that is set.
    pub fn check(&self, place: Option<Place>) -> Result<()> {
        let Self { key, default, shape, choices, .. } = self;
        let help = if !shape.admits(default)
            && default.scalar_text().is_some_and(|text| shape.admits(&text.as_str().into()))
        {
            "put it in quotes".to_owned()
        } else if !shape.admits(default) || default.is_null() && self.is_never_null {
            format!(
                "give it a value of the type {}, spelt as the chart's schema has it; to give the key another meaning, `drop` the value",
                shape.name()
            )
        } else if !default.is_null() && !choices.is_empty() && !choices.contains(default) {
            format!(
                "use one of its enum: {}",
                listing(choices.iter().filter_map(Node::scalar_text))
            )
        } else {
            return Ok(());
        };
        Err(Error::input(format!("the default of `{key}` is not valid"))
            .at(place.or(self.place()))
            .help(help))
    }
}
