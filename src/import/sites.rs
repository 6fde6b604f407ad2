//! Finds where the sample of a trial has landed, and in what form.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::layer::Layer;
use crate::check::effects::{Address, Change, Part, Trial};
use crate::yaml::{Data, NULL, Node};

#[derive(Debug, Clone, PartialEq)]
pub struct Site {
    pub object: String,
    pub address: Address,
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    /// The field is the value.
    Whole,
    /// The value joins what else is in the list or map.
    Added,
    /// The value stands between two texts. `default` is what stood there before, if the field did.
    Between { start: String, end: String, default: Option<String> },
}

/// `None` if some change holds no trace of the sample, in an object for which `matters` holds.
pub fn of(trial: &Trial, default: &Node, matters: &dyn Fn(&str) -> bool) -> Option<Vec<Site>> {
    let mut sites: Vec<Site> = Vec::new();
    let changes = || trial.changes.iter().filter(|change| matters(&change.object));
    for change in changes().filter(|change| !change.is_of_whole_object()) {
        for (address, form) in in_change(trial, change, default) {
            let site = Site { object: change.object.clone(), address, form };
            if !sites.contains(&site) {
                sites.push(site);
            }
        }
    }
    let is_explained = |change: &Change| {
        let meets = |site: &Site| {
            change.address.is_within(&site.address) || site.address.is_within(&change.address)
        };
        // The host's network brings its DNS policy along.
        change.address.last_key() == "dnsPolicy" && !sites.is_empty()
            || sites.iter().any(|site| {
                site.object == change.object && meets(site) && !change.is_of_whole_object()
            })
    };
    let is_a_boolean = matches!(trial.setting.value.data, Data::Bool(_));
    let is_complete = changes().all(is_explained);
    Some(sites).filter(|sites| is_complete || !is_a_boolean && !sites.is_empty())
}

fn in_change(trial: &Trial, change: &Change, default: &Node) -> Vec<(Address, Form)> {
    let sample = &trial.setting.value;
    let pairs = trial.before.paired_with(&trial.after);
    let Some((_, [Some(before), Some(after)])) =
        pairs.iter().find(|(name, _)| *name == change.object)
    else {
        return Vec::new();
    };
    let landed = change.after.iter().flat_map(|node| change.address.descendants(node));
    let around = (1..change.address.0.len()).rev().map(|length| change.address.start(length));

    if sample.text().contains('\n') {
        let is_file = |address: &Address| {
            address
                .find(&after.written)
                .is_some_and(|node| node.text().trim() == sample.text().trim())
        };
        return around
            .chain([change.address.clone()])
            .filter(is_file)
            .map(|address| (address, Form::Whole))
            .collect();
    }
    if let Some(text) = sample.scalar_text() {
        let form = |(address, node): (Address, &Node)| {
            let was = change
                .before
                .as_ref()
                .filter(|_| address == change.address)
                .or_else(|| address.find(&before.fields));
            Some((address, scalar_form(sample, &text, node, was)?))
        };
        // A boolean may occur by chance in what a switch adds.
        let is_telling = |(address, _): &(Address, &Node)| {
            !matches!(sample.data, Data::Bool(_)) || *address == change.address
        };
        return landed.filter(is_telling).filter_map(form).collect();
    }
    let around = around.filter_map(|address| Some((address.clone(), address.find(&after.fields)?)));
    let holder = landed.chain(around).find(|(_, node)| holds(node, sample));
    Vec::from_iter(holder.map(|(address, _)| {
        let was = address.find(&before.fields).unwrap_or(&NULL);
        let is_shared = was.items().iter().any(|item| !default.items().contains(item))
            || was.keys().any(|key| default.get(key).is_none());
        (address, if is_shared { Form::Added } else { Form::Whole })
    }))
}

fn scalar_form(sample: &Node, text: &str, node: &Node, was: Option<&Node>) -> Option<Form> {
    let found = node.scalar_text()?;
    if found == text || found == BASE64_STANDARD.encode(text) {
        return Some(Form::Whole);
    }
    let (start, end) = found.split_once(text)?;
    let is_flag = start.starts_with('-') && start.ends_with('=') && end.is_empty();
    let is_cut_number = start.ends_with(char::is_numeric) || end.starts_with(char::is_numeric);
    let is_chance = match sample.data {
        Data::Bool(_) => !is_flag || was.is_none(),
        Data::Int(_) => is_cut_number,
        _ => false,
    };
    let default =
        was.and_then(|was| was.text().strip_prefix(start)?.strip_suffix(end)).map(str::to_owned);
    (!is_chance).then(|| Form::Between { start: start.to_owned(), end: end.to_owned(), default })
}

/// Whether `node` has all that `sample` has.
fn holds(node: &Node, sample: &Node) -> bool {
    match &sample.data {
        Data::Map(entries) => entries.iter().all(|(key, part)| holds(&node[key.as_str()], part)),
        Data::List(items) => {
            items.iter().all(|part| node.items().iter().any(|item| holds(item, part)))
        }
        _ => node.scalar_text() == sample.scalar_text(),
    }
}

impl Site {
    /// The name of the flag, if the value is all that follows its `=`.
    pub fn flag(&self) -> Option<&str> {
        let Form::Between { start, end, .. } = &self.form else { return None };
        let is_item = matches!(self.address.0.last(), Some(Part::Word(word)) if word == start);
        start.strip_suffix('=').filter(|_| is_item && end.is_empty())
    }

    /// Which part of an image the value is.
    pub fn image_part(&self) -> Option<&'static str> {
        let Form::Between { start, end, .. } = &self.form else { return None };
        (self.address.last_key() == "image").then_some(
            match (start.chars().last(), end.chars().next()) {
                (Some('@'), _) => "digest",
                (Some(':'), _) => "tag",
                (None, Some('/')) => "registry",
                _ => "repository",
            },
        )
    }

    /// What the layer has there.
    pub fn written<'a>(&self, layer: &'a Layer) -> &'a Node {
        let member = layer.member(&self.object);
        member
            .and_then(|member| layer.translate_address(&self.address).find(&member.root))
            .unwrap_or(&NULL)
    }

    pub fn is_at(&self, dotted: &str) -> bool {
        self.address == Address::of(dotted) && self.form == Form::Whole
    }
}
