//! Names of objects within flags, variables, addresses and other text.

use std::ops::Range;

use super::{Target, View};
use crate::kube::{NAMESPACE, SERVICE, SERVICE_ACCOUNT};
use crate::project::short_forms::{REACH, ShortForm};
use crate::project::words::{self, is_name_char, is_word_char, leading, trailing};
use crate::yaml::Path;

/// Words in the name of a flag or variable that tell the kind of object that its value names.
#[rustfmt::skip]
const HINTS: [(&str, &[&str]); 9] = [
    ("ServiceAccount", &["serviceaccount", "sa"]),
    ("Secret", &["secret", "secrets", "cert", "tls", "credentials"]),
    ("ConfigMap", &["configmap", "config", "cm"]),
    ("MutatingWebhookConfiguration", &["webhook", "mutating"]),
    ("ValidatingWebhookConfiguration", &["webhook", "validating"]),
    ("Service", &["service", "svc", "host", "hosts", "hostname", "addr", "address", "server", "endpoint", "dnsnames"]),
    ("Certificate", &["injectcafrom"]),
    ("Issuer", &["issuer"]),
    ("Gateway", &["gateway", "gateways"]),
];

/// What the text surely names. `doubt` gets the names that it only may mean.
pub fn targets(
    view: &View,
    path: &Path,
    text: &str,
    mut doubt: impl FnMut(&str),
) -> Vec<(Target, Range<usize>)> {
    let (setting, value) = words::setting(view.object, path, text);
    let mut found = Vec::new();
    for range in candidates(text, value.clone()) {
        let namesakes = view.named(&text[range.clone()]);
        if !namesakes.is_empty() {
            let occurrence = Occurrence {
                view,
                setting,
                before: words::last_bytes(&text[value.start..range.start], REACH),
                after: &text[range.end..],
            };
            let meant = occurrence.within_script().unwrap_or(occurrence).meant(namesakes);
            // kubectl names an object as `KIND/NAME`.
            let is_after_kind = occurrence.before.strip_suffix('/').is_some_and(|before| {
                let word = trailing(before, |c| !c.is_whitespace()).to_lowercase();
                let word = word.split('.').next().unwrap_or_default().trim_end_matches('s');
                namesakes.iter().any(|target| target.kind.eq_ignore_ascii_case(word))
            });
            let is_in_path = occurrence.before.ends_with(['/', '.']) && !is_after_kind
                || occurrence.after.starts_with('/');
            let is_namespace = namesakes.iter().any(|target| target.kind == NAMESPACE.name)
                || view.namespace(Some(&text[range.clone()])).is_none();
            if meant.is_empty() && !is_in_path && !is_namespace {
                doubt(&text[range.clone()]);
            }
            found.extend(meant.into_iter().map(|target| (target.clone(), range.clone())));
        }
    }
    found
}

/// Each word of a setting's value, and all of it, since a name may also hold dots and colons.
fn candidates(text: &str, value: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = value.start;
    let words = text[value.clone()].split_inclusive(|c| !is_word_char(c)).map(move |part| {
        let word = start..start + leading(part, is_word_char).len();
        start += part.len();
        word
    });
    let whole = Some(value.clone()).filter(|_| text[value].contains(['.', ':']));
    whole.into_iter().chain(words.filter(|word| !word.is_empty()))
}

#[derive(Clone, Copy)]
struct Occurrence<'a> {
    view: &'a View<'a>,
    setting: &'a str,
    before: &'a str,
    after: &'a str,
}

impl Occurrence<'_> {
    /// The same as the whole value of a flag, if it is one within a longer command line.
    fn within_script(self) -> Option<Self> {
        let flag = trailing(self.before.strip_suffix(['=', ' '])?, is_name_char);
        let is_whole = flag.starts_with("--")
            && (self.after.is_empty() || self.after.starts_with(char::is_whitespace));
        is_whole.then_some(Self { setting: flag, before: "", after: "", ..self })
    }

    /// Those of the objects with this name that the text surely means.
    fn meant<'t>(&self, namesakes: &'t [Target]) -> Vec<&'t Target> {
        let within = |namespace: Option<&str>| {
            let namespace = self
                .view
                .namespace(namespace.filter(|written| !is_own_namespace_variable(written)));
            move |target: &&Target| target.namespace == namespace
        };
        let of_kind = |kind: &str, namespace| {
            namesakes
                .iter()
                .filter(within(namespace))
                .filter(|target| target.kind == kind)
                .collect()
        };
        if let Some(namespace) = self.account_namespace() {
            return of_kind(SERVICE_ACCOUNT.name, Some(namespace));
        }
        if let Some(rest) = self
            .after
            .strip_prefix('.')
            .filter(|rest| rest.starts_with(|c| is_word_char(c) || c == '$'))
        {
            let namespace = leading(rest, is_namespace_char);
            let tail = &rest[namespace.len()..];
            let is_short =
                !tail.strip_prefix('.').is_some_and(|label| label.starts_with(is_word_char));
            let form = ShortForm { holder: self.setting, before: self.before, after: tail };
            let is_address = tail.starts_with(".svc")
                || is_short && (form.is_address() || is_own_namespace_variable(namespace));
            return if is_address { of_kind(SERVICE.name, Some(namespace)) } else { Vec::new() };
        }
        if self.is_host() {
            return of_kind(SERVICE.name, None);
        }
        if let Some(namespace) = self.qualifier() {
            let inside: Vec<_> = namesakes.iter().filter(within(Some(namespace))).collect();
            let before = &self.before[..self.before.len() - namespace.len() - 1];
            let form = ShortForm { holder: self.setting, before, after: self.after };
            return match inside.len() {
                _ if form.is_repository() => Vec::new(),
                1 if form.is_object() || is_own_namespace_variable(namespace) => inside,
                _ => self.hinted(inside),
            };
        }
        let is_whole = (self.before.is_empty() || self.before.ends_with(','))
            && (self.after.is_empty() || self.after.starts_with(','));
        let is_visible =
            |target: &&Target| **target == self.view.target(&target.kind, &target.name, None);
        if is_whole {
            self.hinted(namesakes.iter().filter(is_visible).collect())
        } else {
            Vec::new()
        }
    }

    /// The NS of `system:serviceaccount:NS:NAME` and `ns/NS/sa/NAME`.
    fn account_namespace(&self) -> Option<&str> {
        [(":", "system:serviceaccount:"), ("/sa/", "ns/")].into_iter().find_map(
            |(between, start)| {
                let rest = self.before.strip_suffix(between)?;
                let namespace = trailing(rest, is_namespace_char);
                rest[..rest.len() - namespace.len()].ends_with(start).then_some(namespace)
            },
        )
    }

    /// `SCHEME://NAME`, `USER@NAME:PORT` or `NAME:PORT`.
    fn is_host(&self) -> bool {
        let port = self.after.strip_prefix(':').map_or("", |rest| leading(rest, is_name_char));
        let has_port = port.len() > 1 && port.bytes().all(|c| c.is_ascii_digit());
        self.before.ends_with("://")
            || has_port && !self.before.ends_with(|c| is_name_char(c) || c == '/')
    }

    /// The NS of `NS/NAME`, unless that is part of a path or an image.
    fn qualifier(&self) -> Option<&str> {
        let rest = self.before.strip_suffix('/')?;
        let namespace = trailing(rest, is_namespace_char);
        let is_longer = rest[..rest.len() - namespace.len()].ends_with(['/', '.'])
            || self.after.starts_with(['/', ':', '@']);
        (!namespace.is_empty() && !is_longer).then_some(namespace)
    }

    /// The candidates of the first kind that the setting's name hints at.
    fn hinted<'t>(&self, mut candidates: Vec<&'t Target>) -> Vec<&'t Target> {
        let words = words::words(self.setting);
        let joined = words.concat();
        let is_hinted = |hint: &str| {
            words.iter().any(|word| word == hint) || hint.len() > 6 && joined.contains(hint)
        };
        let spelt_out = candidates
            .iter()
            .map(|target| target.kind.as_str())
            .filter(|kind| is_hinted(&kind.to_lowercase()));
        let from_table = HINTS
            .iter()
            .filter(|(_, hints)| hints.iter().any(|hint| is_hinted(hint)))
            .map(|(kind, _)| *kind);
        let kind = from_table
            .chain(spelt_out)
            .find(|kind| candidates.iter().any(|target| target.kind == *kind))
            .map(str::to_owned);
        candidates.retain(|target| Some(&target.kind) == kind.as_ref());
        candidates
    }
}

fn is_namespace_char(c: char) -> bool {
    is_word_char(c) || "$(){}".contains(c)
}

/// `$(POD_NAMESPACE)` and the like.
fn is_own_namespace_variable(text: &str) -> bool {
    text.starts_with('$') && text.contains("NAMESPACE")
}
