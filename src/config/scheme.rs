//! Text with placeholders that stand for what they do in a chart from `helm create`.

use crate::support::ascii::is_word;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;

const CUT: &str = "{cut}";
const OWN: &str = "{own}";
const OF_RELEASE: [&str; 4] = ["{release}", "{chart}", "{name}", "{fullname}"];
const VERSIONS: [&str; 2] = ["{version}", "{appVersion}"];

#[derive(Debug, Clone)]
pub struct Scheme(pub Located);

/// What a scheme may hold in one setting.
pub(super) struct Grammar {
    /// These may stand between its letters and digits.
    signs: &'static str,
    /// The placeholders that it has besides those of every scheme.
    more: &'static [&'static str],
}

impl Grammar {
    pub const NAME: Self = Self { signs: "-._:", more: &[OWN] };
    pub const LABEL: Self = Self { signs: "-._", more: &VERSIONS };
    pub const TEXT: Self = Self { signs: "-._:/", more: &[] };
}

impl Scheme {
    /// How many characters a scheme with `{cut}` gives at most.
    pub const LIMIT: usize = 63;

    pub(super) fn parse(written: Located, grammar: &Grammar) -> Result<Self> {
        let (scheme, Grammar { signs, more }) = (Self(written), grammar);
        let text = &scheme.0.value;
        let placeholders = [&OF_RELEASE[..], more].concat();
        let sample = sample(text, &placeholders);
        let is_edge = |c: char| c.is_ascii_alphanumeric();
        let help = if text.starts_with(CUT) || text.matches(CUT).count() > 1 {
            format!("write {CUT} once, after the text that may be cut")
        } else if sample.starts_with(is_edge)
            && sample.ends_with(is_edge)
            && is_word(&sample, signs)
        {
            return scheme.with_room();
        } else {
            format!(
                "write letters and digits, with any of `{signs}` between them, and {} or {CUT}",
                placeholders.join(", ")
            )
        };
        Err(Error::input(format!("`{text}` is not a scheme for a name"))
            .at(scheme.0.place)
            .help(help))
    }

    /// The scheme for an object whose `{own}` name is given.
    pub fn for_object(&self, name: &str) -> Result<Self> {
        Self(Located { value: self.0.value.replace(OWN, name), place: self.0.place.clone() })
            .with_room()
    }

    /// Refuses a scheme that would have to cut away all that is before its `{cut}`.
    fn with_room(self) -> Result<Self> {
        match self.0.value.split_once(CUT) {
            Some((_, end)) if sample(end, &all_placeholders()).len() >= Self::LIMIT => {
                Err(Error::input(format!("`{end}` leaves no room for the text before {CUT}"))
                    .at(self.0.place.clone())
                    .help(format!("shorten it, or move {CUT} to the end")))
            }
            _ => Ok(self),
        }
    }

    /// What the scheme gives if each placeholder stands for one letter.
    pub fn sample(&self) -> String {
        sample(&self.0.value, &all_placeholders())
    }

    pub fn reads_name_override(&self) -> bool {
        self.0.value.contains("{name}") || self.reads_fullname_override()
    }

    pub fn reads_fullname_override(&self) -> bool {
        self.0.value.contains("{fullname}")
    }

    pub fn reads_a_version(&self) -> bool {
        VERSIONS.iter().any(|placeholder| self.0.value.contains(placeholder))
    }
}

fn all_placeholders() -> Vec<&'static str> {
    [&OF_RELEASE[..], &VERSIONS, &[OWN]].concat()
}

fn sample(text: &str, placeholders: &[&str]) -> String {
    let filled = placeholders
        .iter()
        .fold(text.to_owned(), |text, placeholder| text.replace(placeholder, "x"));
    filled.replace(CUT, "")
}
