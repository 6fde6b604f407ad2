//! One place that an exposed value feeds.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{appending, in_file, text};
use crate::chart::plan::{Binding, Form, Input, Operation, Owner, Plan, ValueIdx};
use crate::chart::rules::Context;
use crate::chart::rules::targets::{find_flag, flag_names, is_misspelling, missed, missed_flag};
use crate::config::Expose;
use crate::kube::{self, FieldRef, Object, Reach, Segment, Shape};
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;
use crate::yaml::{self, Node, Path, Slot};

pub const IF_NEW: &str = "; to add what the manifests lack, give the rule a `type` or a `default`";

pub struct Site<'a> {
    pub rule: &'a Expose,
    pub object: &'a Object,
    pub field: FieldRef,
    pub existing: ExistingContent,
    /// If a Secret's data is exposed as a whole, this is the key of one entry.
    pub entry: Option<String>,
}

/// What the manifests have at a site.
pub enum ExistingContent {
    /// A string, or the part of one that is a flag's value.
    Text(Range<usize>),
    /// An entry of a Secret's `data`, which the installer gives as plain text.
    Encoded,
    /// Any other field. If it does not exist, it is there only while the value is set.
    Field,
    /// A flag without a value, which is there or not.
    BareFlag,
    /// A list that lacks the item `{KEY: NAME, FIELD: the value}`.
    NewItem { key: String, name: String, field: String },
    /// A list that lacks this flag.
    NewFlag(String),
    /// A field of a YAML or JSON file within the string, with what the file has there.
    InFile(Slot, Node),
    /// A number within a field of such a file.
    NumberInFile(Range<usize>),
    /// A list or map of this shape, to which the value is added.
    Appended(Shape),
}

pub fn locate<'a>(context: &Context<'a>, rule: &'a Expose) -> Result<Vec<Site<'a>>> {
    let sites = context.in_each_target(&rule.selector, |index, object| {
        let mut sites = Vec::new();
        let mut add = |(path, existing), entry| {
            sites.push(Site { rule, object, field: index.at(path), existing, entry })
        };
        if rule.selector.path.is_none() {
            add((Path::default(), ExistingContent::Field), None);
        }
        let mut reaches: Vec<Reach> =
            rule.selector.path.iter().flat_map(|path| path.reach(&object.root)).collect();
        // `text` looks in what exists, and adds no field.
        let exists = |reach: &Reach| reach.missing.is_empty() || reach.node.as_str().is_some();
        if rule.text.is_some() && reaches.iter().any(exists) {
            reaches.retain(exists);
        }
        for reach in reaches {
            let is_secret_data = object.is(kube::SECRET)
                && matches!(reach.path.keys().collect::<Vec<_>>()[..], ["data" | "stringData"]);
            if let Some(found) = in_file::locate(rule, object, &reach)? {
                for existing in found {
                    add((reach.path.clone(), existing), None);
                }
            } else if rule.appends {
                add(appending::locate(rule, object, &reach)?, None);
            } else if is_secret_data
                && reach.missing.is_empty()
                && reach.node.has_children()
                && rule.text.is_none()
            {
                for (key, node) in reach.node.entries() {
                    let path = reach.path.key(key);
                    add((path.clone(), existing(object, &path, node)), Some(key.to_string()));
                }
            } else if let Some(flag) = &rule.selector.flag {
                for found in flags(rule, flag, object, &reach)? {
                    add(found, None);
                }
            } else {
                add(field(rule, object, &reach)?, None);
            }
        }
        Ok(sites)
    })?;
    match &rule.text {
        Some(wanted) => text::narrow(context, wanted, sites),
        None => Ok(sites),
    }
}

fn existing(object: &Object, path: &Path, node: &Node) -> ExistingContent {
    let is_encoded = object.is(kube::SECRET) && path.parent() == Path::of("data");
    match node.as_str() {
        text if is_encoded && (text.is_some() || node.is_null()) => ExistingContent::Encoded,
        Some(text) => ExistingContent::Text(0..text.len()),
        None => ExistingContent::Field,
    }
}

pub fn is_explicit(rule: &Expose) -> bool {
    rule.shape.is_some() || rule.default.is_some() || rule.is_required || !rule.choices.is_empty()
}

/// The path with its missing keys added, if only keys are missing and the rule surely means to add them.
pub fn extended(reach: &Reach, is_explicit: bool) -> Option<Path> {
    let keys = reach
        .missing
        .iter()
        .map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None });
    let keys: Vec<&str> = keys.collect::<Option<_>>()?;
    let is_plausible = || {
        matches!(keys[..], [_] | ["annotations" | "labels", _])
            && !is_misspelling(keys[0], reach.node.keys())
    };
    (reach.node.is_map() && (is_explicit || is_plausible()))
        .then(|| keys.iter().fold(reach.path.clone(), |path, key| path.key(key)))
}

fn field(rule: &Expose, object: &Object, reach: &Reach) -> Result<(Path, ExistingContent)> {
    let find = |is_explicit: bool| {
        let item = |list: Path, key: &str, name: &str, field: &str| {
            Some((
                list,
                ExistingContent::NewItem {
                    key: key.into(),
                    name: name.into(),
                    field: field.into(),
                },
            ))
        };
        match reach.missing {
            [] => Some((reach.path.clone(), existing(object, &reach.path, reach.node))),
            [Segment::Item { key, value }, Segment::Key(field)]
                if is_explicit && reach.node.is_list() && is_flat_list(&reach.path) =>
            {
                item(reach.path.clone(), key, value, field)
            }
            [Segment::Key(list), Segment::Item { key, value }, Segment::Key(field)]
                if is_explicit && list == "env" && reach.node.is_map() =>
            {
                item(reach.path.key(list), key, value, field)
            }
            _ => extended(reach, is_explicit)
                .map(|path| (path.clone(), existing(object, &path, &Node::default()))),
        }
    };
    find(is_explicit(rule)).ok_or_else(|| {
        missed(&rule.selector, object, reach, if find(true).is_some() { IF_NEW } else { "" })
    })
}

/// A container that is not there has been renamed; it is not to be made up from one field.
fn is_flat_list(path: &Path) -> bool {
    !path.keys().next_back().is_some_and(|list| kube::CONTAINER_LISTS.contains(&list))
}

fn flags(
    rule: &Expose,
    flag: &Located,
    object: &Object,
    reach: &Reach,
) -> Result<Vec<(Path, ExistingContent)>> {
    if !reach.missing.is_empty() {
        let list = extended(reach, is_explicit(rule))
            .ok_or_else(|| missed(&rule.selector, object, reach, ""))?;
        return Ok(vec![(list, ExistingContent::NewFlag(flag.value.clone()))]);
    }
    let uses = find_flag(&flag.value, &reach.path, reach.node, rule.shape == Some(Shape::Bool));
    if !uses.is_empty() {
        return Ok(uses
            .into_iter()
            .map(|flag| {
                flag.value.map_or((flag.item, ExistingContent::BareFlag), |(item, range)| {
                    (item, ExistingContent::Text(range))
                })
            })
            .collect());
    }
    if !reach.node.is_list()
        || !is_explicit(rule) && is_misspelling(&flag.value, flag_names(reach.node))
    {
        return Err(missed_flag(
            flag,
            object,
            &reach.path,
            reach.node,
            if reach.node.is_list() { IF_NEW } else { "" },
        ));
    }
    Ok(vec![(reach.path.clone(), ExistingContent::NewFlag(flag.value.clone()))])
}

impl Site<'_> {
    pub fn describe(&self) -> String {
        match &self.rule.text {
            // The text is what the rule keeps out of the chart.
            Some(_) if self.rule.is_required || self.object.is(kube::SECRET) => {
                return format!("a part of `{}` of {}", self.field.path, self.object.id);
            }
            Some(text) => return format!("`{}` in {}", text.value, self.object.id),
            None => {}
        }
        match (&self.rule.selector.flag, &self.rule.selector.path) {
            (Some(flag), _) => format!("`{}` of {}", flag.value, self.object.id),
            (None, Some(path)) if self.entry.is_none() => format!("`{path}` of {}", self.object.id),
            _ => format!("`{}` of {}", self.field.path, self.object.id),
        }
    }

    /// What the manifests say here, if anything.
    pub fn written(&self) -> Result<Option<Node>> {
        let node = self.object.root.at(&self.field.path);
        Ok(match &self.existing {
            ExistingContent::Text(range) => Some(node.text()[range.clone()].into()),
            ExistingContent::NumberInFile(range) => {
                yaml::resolve(&node.text()[range.clone()]).map(Node::from)
            }
            ExistingContent::BareFlag => Some(true.into()),
            ExistingContent::InFile(_, node) if !node.is_null() => Some(node.clone()),
            ExistingContent::Field if !node.is_null() => Some(node.clone()),
            ExistingContent::Encoded if !node.is_null() => {
                let bytes = BASE64_STANDARD.decode(node.text()).ok();
                let text = bytes
                    .and_then(|bytes| String::from_utf8(bytes).ok())
                    .or(self.rule.is_required.then(String::new));
                let binary = || {
                    Error::input(format!("{} cannot be the default of a value", self.describe()))
                        .at(self.rule.key.place.clone())
                        .help(
                            "it is binary; leave it out of the rule, or make the value `required`",
                        )
                };
                Some(text.ok_or_else(binary)?.as_str().into())
            }
            _ => None,
        })
    }

    /// Narrows the site to the port of an address such as `:8081`, if the address has that port.
    pub fn narrow_to_port(&mut self, port: &str) {
        let text = self.object.root.at(&self.field.path).text();
        if let ExistingContent::Text(range) = &mut self.existing
            && text[range.clone()].ends_with(&format!(":{port}"))
        {
            range.start = range.end - port.len();
        }
    }

    /// States the edits that put a value here.
    pub fn feed(&self, value: ValueIdx, plan: &mut Plan) {
        plan.owner = Owner::Maintainer(self.rule.key.place.clone());
        let target = self.field.clone();
        if let Some(stand_in) = &self.rule.otherwise {
            let form = Form::NameOr(stand_in.value.clone());
            plan.edit(target, Operation::Value(Binding { value, form }));
            return;
        }
        let (field, form) = match &self.existing {
            ExistingContent::NumberInFile(range) => (target, Form::Fragment(range.clone())),
            ExistingContent::Appended(shape) => {
                return appending::feed(self.object, target, *shape, value, plan);
            }
            ExistingContent::InFile(slot, node) => {
                (target, Form::InFile(slot.clone(), node.clone()))
            }
            ExistingContent::Text(range)
                if self.rule.selector.flag.is_some() || self.rule.text.is_some() =>
            {
                (target, Form::Fragment(range.clone()))
            }
            ExistingContent::Text(range) => (target, Form::Substring(range.clone())),
            ExistingContent::Encoded => (target, Form::Base64),
            ExistingContent::Field => (target, Form::Field),
            ExistingContent::BareFlag => {
                plan.only_when(target, value.into());
                return;
            }
            ExistingContent::NewItem { key, name, field } => {
                let item = plan.add_item(target, Node::map([(key.as_str(), name.as_str().into())]));
                // The value of a variable is a string, whatever type the installer gives.
                (item.key(field), if field == "value" { Form::Stringified } else { Form::Field })
            }
            ExistingContent::NewFlag(flag) => {
                let item = plan.add_item(target, format!("{flag}=").as_str().into());
                plan.only_when(item.clone(), Input::IsSet(value).into());
                (item, Form::Fragment(flag.len() + 1..flag.len() + 1))
            }
        };
        plan.edit(field, Operation::Value(Binding { value, form }));
    }
}
