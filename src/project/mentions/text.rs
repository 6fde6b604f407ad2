//! What the text around a namespace's name says about it.

use std::ops::Range;

use memchr::memmem::Finder;

use super::{Contents, Verdict};
use crate::project::short_forms::ShortForm;
use crate::project::words::{is_name_char, is_word_char, last_bytes, leading, trailing, words};

/// Kubernetes allows an object no longer name.
const LONGEST_NAME: usize = 253;
pub const QUOTES: [char; 4] = ['"', '\'', '`', '\\'];

/// Where a name occurs as a word of its own.
pub fn occurrences<'a>(text: &'a str, name: &'a Finder) -> impl Iterator<Item = Range<usize>> + 'a {
    let ranges = name.find_iter(text.as_bytes()).map(|at| at..at + name.needle().len());
    ranges.filter(|range| {
        // The dash of a shell default, `${NAME:-value}`, is no part of a word.
        let before = &text[..range.start];
        (!before.ends_with(is_word_char) || before.ends_with(":-"))
            && !text[range.end..].starts_with(is_word_char)
    })
}

pub fn is_named_for_a_namespace(name: &str) -> bool {
    let words = words(name);
    let mut from_last = words
        .iter()
        .rev()
        .skip_while(|word| ["name", "names", "list", "to", "watch"].contains(&word.as_str()));
    from_last
        .next()
        .is_some_and(|word| word == "ns" || word.trim_end_matches('s').ends_with("namespace"))
}

pub fn hints_at_a_namespace(name: &str) -> bool {
    name == "-n" || words(name).iter().any(|word| word == "ns" || word.contains("namespace"))
}

/// Whether a field or variable of this name holds the name of something.
pub fn is_named_for_a_name(name: &str) -> bool {
    let is_name = |word: &String| {
        ["name", "names", "key", "id", "path", "label", "prefix"].contains(&word.as_str())
    };
    words(name).last().is_some_and(is_name)
}

/// One occurrence within a string.
pub struct Around<'a> {
    text: &'a str,
    pub before: &'a str,
    name: &'a str,
    pub after: &'a str,
}

/// `NAME=`, `NAME: ` or `NAME ` before an occurrence, or before the list that it is in.
pub struct Lead<'a> {
    pub name: &'a str,
    pub operator: &'a str,
    start: usize,
}

impl<'a> Around<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        // Looking further back from each item of a long list would take the square of its length.
        const REACH: usize = 1100;

        Self {
            text,
            before: last_bytes(&text[..range.start], REACH),
            name: &text[range.clone()],
            after: &text[range.end..],
        }
    }

    pub fn is_whole(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// Whether the string is a list of names and nothing else, like `a,b`.
    fn is_in_plain_list(&self) -> bool {
        let is_list = |text: &str| {
            text.len() < 1000 && text.chars().all(|c| is_word_char(c) || ", ".contains(c))
        };
        is_list(self.before) && is_list(self.after)
    }

    pub fn lead(&self) -> Lead<'a> {
        let list_start = self.before.trim_end_matches(|c| is_word_char(c) || c == ',' || c == '|');
        let name_end = list_start.trim_end_matches(|c| QUOTES.contains(&c) || " =:~![".contains(c));
        let name = trailing(name_end, is_name_char);
        let operator = list_start[name_end.len()..].trim_matches(|c| QUOTES.contains(&c));
        Lead { name, operator, start: name_end.len() - name.len() }
    }

    /// The occurrence with enough of its surroundings to recognise it, and others like it, by.
    pub fn form(&self, holder: &str, is_secret: bool) -> String {
        if self.is_whole() {
            return format!("{holder}: {}", self.name);
        }
        let is_token_char = |c: char| is_name_char(c) || !is_secret && "/*".contains(c);
        let left = trailing(self.before, is_token_char).trim_start_matches('/');
        let right = leading(self.after, is_token_char).trim_end_matches('.');
        let lead = self.lead();
        if !left.is_empty()
            || !right.is_empty()
            || lead.name.is_empty()
            || is_secret && !hints_at_a_namespace(lead.name)
        {
            return format!("{left}{}{right}", self.name);
        }
        let closing = leading(self.after, |c| QUOTES.contains(&c));
        format!("{}{}{closing}", &self.before[lead.start..], self.name).replace('\\', "")
    }
}

/// `holder` is the name of the variable, flag or key whose value the string is.
pub fn verdict(contents: &Contents, holder: &str, around: &Around) -> Verdict {
    // Hashing a long text for each occurrence in it would take the square of its length.
    let is_a_name =
        || around.text.len() <= LONGEST_NAME && contents.all_names.contains(around.text);
    if !around.is_whole() && is_named_for_a_name(holder) && is_a_name() {
        return Verdict::Stays;
    }
    principal(contents, around)
        .or_else(|| host(contents, holder, around))
        .or_else(|| path(contents, holder, around))
        .unwrap_or_else(|| word(contents, holder, around))
}

/// `system:serviceaccount:NS:NAME`, `system:serviceaccounts:NS` and `ns/NS/sa/NAME`.
fn principal(contents: &Contents, around: &Around) -> Option<Verdict> {
    if around.before.ends_with("system:serviceaccounts:") {
        return Some(contents.whole());
    }
    let account = match around.before.strip_suffix("ns/") {
        Some(start) if !start.ends_with(is_word_char) => around.after.strip_prefix("/sa/")?,
        _ if around.before.ends_with("system:serviceaccount:") => {
            around.after.trim_start_matches(':')
        }
        _ => return None,
    };
    Some(contents.account(leading(account, is_name_char)))
}

/// `SERVICE.NS`, `SERVICE.NS.svc…`, and the domains and file names that look like them.
fn host(contents: &Contents, holder: &str, around: &Around) -> Option<Verdict> {
    let next_label = around.after.strip_prefix('.').map_or("", |rest| leading(rest, is_word_char));
    let start = around.before.strip_suffix('.');
    if start.is_none() && next_label.is_empty() {
        return None;
    }
    let is_ours =
        start.is_some_and(|start| contents.services.contains(trailing(start, is_word_char)));
    let host_start = around.before.trim_end_matches(is_name_char);
    let is_file = host_start.ends_with('/') && !host_start.ends_with("//");
    let form = ShortForm { holder, before: host_start, after: around.after };
    Some(match next_label {
        "svc" if is_ours => Verdict::Follows,
        "" if is_ours && !is_file && form.is_address() => Verdict::Follows,
        _ if is_ours => Verdict::Doubtful,
        _ if contents.is_shared => Verdict::Stays,
        "svc" | "pod" => Verdict::Doubtful,
        "" if !is_file => Verdict::Doubtful,
        _ => Verdict::Stays,
    })
}

/// `NS/NAME`, and the images and file paths that look like it.
fn path(contents: &Contents, holder: &str, around: &Around) -> Option<Verdict> {
    if let Some(start) = around.before.strip_suffix('/') {
        let in_api_path = hints_at_a_namespace(trailing(start, is_word_char));
        return Some(if in_api_path { Verdict::Doubtful } else { Verdict::Stays });
    }
    let rest = around.after.strip_prefix('/')?;
    let name = leading(rest, is_name_char).trim_end_matches('.');
    let tail = &rest[name.len()..];
    let tag = tail.strip_prefix(':').map_or("", |tag| leading(tag, is_name_char));
    let is_ours = contents.names.contains(name);
    let form = ShortForm { holder, before: around.before, after: tail };
    Some(if form.is_repository() || tail.starts_with('@') {
        Verdict::Stays
    } else if tail.starts_with('/') || !tag.is_empty() {
        // `NS/SERVICE:PORT` and `NS/SECRET/KEY` exist too.
        if is_ours && !tag.contains('.') { Verdict::Doubtful } else { Verdict::Stays }
    } else if is_ours && form.is_object() {
        Verdict::Follows
    } else if contents.is_shared && !is_ours {
        Verdict::Stays
    } else {
        Verdict::Doubtful
    })
}

/// The name on its own: the value of something, or a word in a sentence.
fn word(contents: &Contents, holder: &str, around: &Around) -> Verdict {
    if is_named_for_a_namespace(holder) && around.is_in_plain_list() {
        return contents.setting(holder);
    }
    let lead = around.lead();
    let is_flag = lead.name.starts_with('-') && matches!(lead.operator, "=" | " ");
    let is_variable = lead.operator == "=" && !lead.name.contains(char::is_lowercase);
    if (is_flag || is_variable)
        && is_named_for_a_namespace(lead.name)
        && !around.after.starts_with(':')
    {
        return contents.setting(lead.name);
    }

    let next_word =
        leading(around.after.trim_start_matches(|c| c == ' ' || QUOTES.contains(&c)), is_word_char);
    let last_word =
        trailing(around.before.trim_end_matches(|c| !char::is_alphanumeric(c)), is_word_char);
    if [holder, lead.name, last_word, next_word].into_iter().any(hints_at_a_namespace)
        || super::usual::is_compared_with_a_namespace(holder, around)
    {
        return Verdict::Doubtful;
    }
    let is_whole_flag = is_flag && lead.start == 0 && around.after.is_empty();
    let is_suspect = match around.is_whole() || is_whole_flag {
        true => !is_named_for_a_name(if is_whole_flag { lead.name } else { holder }),
        // `production` turns up in sentences by chance; `demo-system` does not.
        false => around.name.contains('-') && !contents.all_names.contains(around.name),
    };
    if is_suspect && !contents.is_shared { Verdict::Doubtful } else { Verdict::Stays }
}
