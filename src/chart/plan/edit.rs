//! The vocabulary of rules: an edit is one operation on one field, with an owner.

use std::ops::Range;

use super::ValueIdx;
use crate::chart::template::{Expr, Piece, Quoting, WhenEmpty};
use crate::helm::Key;
use crate::kube::FieldRef;
use crate::support::source::Place;
use crate::yaml::{Node, Slot};

#[derive(Debug)]
pub struct Edit {
    pub field: FieldRef,
    pub operation: Operation,
    pub owner: Owner,
    pub yields: Yields,
    pub remark: Option<Remark>,
}

/// Who asks for an edit. An error about two edits shows both owners.
#[derive(Debug, Clone)]
pub enum Owner {
    /// A built-in rule, by its name.
    BuiltIn(&'static str),
    /// A line of `release.toml`.
    Maintainer(Option<Place>),
}

/// When a built-in edit gives way to a value of the maintainer's, who has thereby taken the field over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Never,
    /// The edit gives way to a value that holds more than its field.
    ToOuterValue,
    /// The edit gives way to a value on its own field too.
    ToAnyValue,
}

/// What `explain` says about an edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remark {
    /// The object differs from the manifests, and is listed under this heading.
    Difference(&'static str),
    /// The condition is that of a `when`, which no default of ours makes hold.
    When,
    /// A word within free text is taken for a reference.
    Rewrite,
}

#[derive(Debug)]
pub enum Operation {
    /// The field, which a skeleton lacks, has the same content as another, under the same conditions.
    Copy(FieldRef),
    /// A range of the field's text is computed.
    Part(Range<usize>, Piece<Input>),
    /// The field, or a range of its text, repeats another field, and changes when that does.
    Follows(Link),
    /// The field has other content while a condition holds. Where two such conditions hold, the later edit wins.
    Instead(Formula, Content),
    /// The field is a value.
    Value(Binding),
    /// The field has other content while a condition holds, whatever its value says. So the
    /// condition may read that value.
    Override(Formula, Content),
    /// If a value sets the map or list, this formula prints it in place of the plain `yaml` helper.
    Format(Formula),
    /// Unless a built-in part computes the whole string, the string passes through this piece.
    Wrap(Piece<Input>),
    /// The map or list gains entries.
    Add(Addition),
    /// The list's items from this position on come after all that it gains.
    Last(usize),
    /// The field is there only while a condition holds. On the empty path, it is about the whole object.
    OnlyWhen(Formula),
    /// No value or switch on an enclosing map removes this entry or changes it.
    Guarantee {
        /// This field cannot do without the entry. The entry may only be switched off along with it.
        needed_by: Option<FieldRef>,
    },
}

#[derive(Debug)]
pub struct Link {
    pub source: FieldRef,
    /// A field that is no string has no range.
    pub range: Option<Range<usize>>,
    /// Whether the two are one thing, so that a value on this field sets the source too.
    pub is_mutual: bool,
    /// The range has this text in place of the source's, unless it is empty.
    pub preferred_text: Option<Formula>,
}

impl Link {
    /// A range of a string repeats the source.
    pub fn to_range(source: FieldRef, range: Range<usize>) -> Self {
        Self { source, range: Some(range), is_mutual: false, preferred_text: None }
    }
}

#[derive(Debug)]
pub enum Content {
    Literal(Node),
    Text(Piece<Input>),
    Scalar(Formula, Quoting),
    /// A computed map or list.
    Collection(Formula),
    /// A map or list that a helper gives as YAML.
    Yaml(Formula),
}

/// Ties a field to a value.
#[derive(Debug, Clone)]
pub struct Binding {
    pub value: ValueIdx,
    pub form: Form,
}

/// How a value stands in its field.
#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    /// The value is the whole field, which is left out while the value is unset.
    Field,
    /// The value is the whole field. If the manifests lack that, it is left out while the value is this text.
    /// The empty text is never a field's content, so it leaves out a written field too.
    FieldUnless(&'static str),
    /// The value is the whole field, and is turned into a string.
    Stringified,
    /// The value is a string that the manifests have, or a range of one.
    Substring(Range<usize>),
    /// The value is that of a flag, or other text that is a thing of its own. So it may lie within another value of the maintainer's.
    Fragment(Range<usize>),
    /// The value is a field of a YAML or JSON file within the string. The node is what the file has there.
    InFile(Slot, Node),
    /// The value is plain text, and the field holds it in base64.
    Base64,
    /// The value is the name of an object. If other edits compute that name, the empty value stands for theirs.
    Name,
    /// The same, but the empty value stands for this name while the object is off.
    NameOr(String),
}

#[derive(Debug)]
pub enum Addition {
    /// The list gains the item that [`super::Plan::add_item`] has made.
    Item(FieldRef),
    /// The list gains the items of a computed list.
    Items(Formula),
    /// The map gains the entries of a computed map. Those that it has already keep their values.
    Entries(Formula),
    /// The list gains items that a helper gives as YAML.
    Yaml(Formula),
    /// The map gains entries that a helper gives as YAML. A value on the map does not replace the
    /// map, but goes to that helper as [`Input::Subject`].
    Merged {
        formula: Formula,
        when_empty: WhenEmpty,
        /// Whether the written entries stay in the template, where no value can change them.
        keeps_written: bool,
    },
    /// The whole map or list goes to a helper, which lays the installer's changes over it.
    Overlaid {
        formula: Formula,
        /// Whether the helper takes a list, and not the YAML text of one.
        takes_list: bool,
        /// What is not a value is printed as a definition with this name and comment.
        name: String,
        about: String,
    },
}

/// An expression as a rule states it.
pub type Formula = Expr<Input>;

/// What a formula reads. The resolver looks each input up once all edits are known.
#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    Value(ValueIdx),
    /// Whether the installer has set a value, or its default has.
    IsSet(ValueIdx),
    /// Whatever values.yaml has at a key: a group such as the parts of an image, or any value.
    Key(Key),
    /// The scalar in a field, after all edits.
    Field(FieldRef),
    /// What a value puts into a field, or null if none does.
    Given(FieldRef),
    /// Whether an object is rendered, leaving aside the conditions of the rule that asks.
    Exists(FieldRef),
    /// Text that is blank until the installer changes a value that reaches one of some fields.
    Changes(Changes),
    /// The content that the edit formats, wraps or merges.
    Subject,
    /// The keys that the edited map has by itself, followed by these.
    OwnKeys(Vec<String>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Changes {
    pub fields: Vec<FieldRef>,
    /// More text that counts as a change.
    pub more: Vec<Formula>,
    /// The text is printed as a definition with this name and comment.
    pub name: String,
    pub about: String,
}

impl From<Input> for Formula {
    fn from(input: Input) -> Self {
        Self::Value(input)
    }
}

impl From<ValueIdx> for Formula {
    fn from(value: ValueIdx) -> Self {
        Input::Value(value).into()
    }
}

/// Each of these reads the [`Input`] of its name.
impl Formula {
    pub const SUBJECT: Self = Self::Value(Input::Subject);

    pub fn field(field: FieldRef) -> Self {
        Input::Field(field).into()
    }

    pub fn exists(field: impl Into<FieldRef>) -> Self {
        Input::Exists(field.into()).into()
    }
}

impl Owner {
    pub fn is_maintainer(&self) -> bool {
        matches!(self, Self::Maintainer(_))
    }

    pub fn place(&self) -> Option<Place> {
        if let Self::Maintainer(place) = self { place.clone() } else { None }
    }
}

impl Form {
    pub fn range(&self) -> Option<&Range<usize>> {
        match self {
            Self::Substring(range)
            | Self::Fragment(range)
            | Self::InFile(Slot { range, .. }, _) => Some(range),
            _ => None,
        }
    }
}

impl Edit {
    pub fn yielding(&mut self, yields: Yields) -> &mut Self {
        self.yields = yields;
        self
    }

    pub fn remarked(&mut self, remark: impl Into<Option<Remark>>) -> &mut Self {
        self.remark = remark.into();
        self
    }

    pub fn binding(&self) -> Option<&Binding> {
        if let Operation::Value(binding) = &self.operation { Some(binding) } else { None }
    }
}
