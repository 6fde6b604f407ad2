//! One entry of a rule's `when`.

use super::document::Document;
use super::file::Text;
use super::rules::any_key;
use crate::helm::Key;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;

/// `KEY`, `!KEY`, `KEY=TEXT` or `KEY!=TEXT`.
#[derive(Debug, Clone)]
pub struct Condition {
    pub key: Located<Key>,
    /// The text that the value has to equal. If there is none, the value has to be true, or not empty.
    pub equals: Option<String>,
    pub is_negated: bool,
}

impl Condition {
    /// Whether some conditions can never all hold.
    pub(super) fn contradict<'a>(all: impl IntoIterator<Item = &'a Self, IntoIter: Clone>) -> bool {
        let all = all.into_iter();
        all.clone().any(|one| all.clone().any(|other| one.excludes(other)))
    }

    pub(super) fn parse_all(texts: &[Text], document: &Document) -> Result<Vec<Self>> {
        texts.iter().map(|text| Self::parse(document.setting(text))).collect()
    }

    fn excludes(&self, other: &Self) -> bool {
        let are_two_texts = !self.is_negated
            && !other.is_negated
            && self.equals.is_some()
            && other.equals.is_some();
        self.key.value == other.key.value
            && if self.equals == other.equals {
                self.is_negated != other.is_negated
            } else {
                are_two_texts
            }
    }

    fn parse(Located { value: text, place }: Located) -> Result<Self> {
        let (key, equals) = text
            .split_once('=')
            .map_or((text.as_str(), None), |(key, text)| (key, Some(text.trim().to_owned())));
        let bare = key.strip_prefix('!').or(key.strip_suffix('!').filter(|_| equals.is_some()));
        match any_key(bare.unwrap_or(key).trim(), place.clone()) {
            Ok(key) if equals.as_ref().is_none_or(|text| !text.starts_with(['=', '"', '\''])) => {
                Ok(Self { key, equals, is_negated: bare.is_some() })
            }
            _ => Err(Error::input(format!("`{text}` is not a condition"))
                .at(place)
                .help("write KEY, !KEY, KEY=TEXT or KEY!=TEXT, with no quotes around the text")),
        }
    }
}
