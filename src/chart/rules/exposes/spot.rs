//! One place that an exposed value feeds.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::chart::Draft;
use crate::chart::rules::Context;
use crate::chart::rules::aim::{find_flag, flag_names, is_misspelling, missed, missed_flag};
use crate::chart::rules::setting::scalar;
use crate::chart::template::{Entry, Expr, Lifted, Piece, Text, Tree};
use crate::config::Expose;
use crate::helm::Key;
use crate::kube::{self, Object, Reach, Segment, Shape};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::{Node, Path};

const IF_NEW: &str = "; to add what the manifests lack, give the rule a `type` or a `default`";

pub struct Spot<'a> {
    pub rule: &'a Expose,
    pub template: usize,
    pub object: &'a Object,
    pub path: Path,
    pub form: Form,
    /// For one entry of a Secret's data that is exposed as a whole, its key.
    pub entry: Option<String>,
}

pub enum Form {
    /// A string, or the part of one that is a flag's value.
    Text(Range<usize>),
    /// An entry of a Secret's `data`, which the installer gives as plain text.
    Encoded,
    /// Anything else that exists.
    Field,
    /// A flag without a value, which is there or not.
    BareFlag,
    /// A field below `existing`, which is there only while the value is set.
    NewField { existing: Path },
    /// An item for the list at the path: `{KEY: NAME, FIELD: the value}`.
    NewItem { key: String, name: String, field: String },
    /// A flag for the list at the path.
    NewFlag(String),
}

/// The value, as the spots need it.
pub struct Feed<'a> {
    pub key: &'a Key,
    pub value: Expr,
    pub shape: Shape,
    pub lifted: &'a Lifted,
    /// Whether the empty string, not null, stands for "leave it out".
    pub is_blank_when_unset: bool,
}

impl Feed<'_> {
    pub fn text(&self) -> Expr {
        self.lifted.filled(self.value.clone().through("text"))
    }

    fn is_set(&self) -> Expr {
        let is_collection = !self.shape.empty().is_null();
        if self.is_blank_when_unset {
            self.text()
        } else if is_collection && self.lifted.default.is_null() {
            self.value.clone()
        } else {
            self.value.clone().not_null()
        }
    }

    fn tree<'t>(&self) -> Tree<'t> {
        let value = self.lifted.filled(self.value.clone());
        match self.shape {
            Shape::Text => Tree::Text(Text::of(Piece::derived(self.key, self.text()))),
            shape if shape.empty().is_null() => scalar(value, shape),
            _ => Tree::block(value.yaml()),
        }
    }
}

pub fn locate<'a>(context: &Context<'a>, rule: &'a Expose, draft: &Draft) -> Result<Vec<Spot<'a>>> {
    let mut spots = Vec::new();
    for (template, object) in context.aimed_at(&rule.aim, draft)? {
        for reach in rule.aim.path.iter().flat_map(|path| path.reach(&object.root)) {
            let is_secret_data = object.is(kube::SECRET)
                && matches!(reach.path.keys().collect::<Vec<_>>()[..], ["data" | "stringData"]);
            if is_secret_data && reach.missing.is_empty() && reach.node.has_children() {
                for (key, node) in reach.node.entries() {
                    let path = reach.path.key(key);
                    spots.push(Spot {
                        rule,
                        template,
                        object,
                        form: existing(object, &path, node),
                        path,
                        entry: Some(key.to_string()),
                    });
                }
                continue;
            }
            let places = if rule.aim.flag.is_some() {
                flags(rule, object, &reach)?
            } else {
                vec![field(rule, object, &reach)?]
            };
            spots.extend(places.into_iter().map(|(path, form)| Spot {
                rule,
                template,
                object,
                path,
                form,
                entry: None,
            }));
        }
    }
    Ok(spots)
}

fn existing(object: &Object, path: &Path, node: &Node) -> Form {
    match node.as_str() {
        Some(_) if object.is(kube::SECRET) && path.parent() == Path::of("data") => Form::Encoded,
        Some(text) => Form::Text(0..text.len()),
        None => Form::Field,
    }
}

fn is_explicit(rule: &Expose) -> bool {
    rule.shape.is_some() || rule.default.is_some() || rule.is_required || !rule.choices.is_empty()
}

/// The path with its missing keys added, if only keys are missing and the rule surely means to add them.
fn extended(rule: &Expose, reach: &Reach) -> Option<Path> {
    let keys = reach
        .missing
        .iter()
        .map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None });
    let keys: Vec<&str> = keys.collect::<Option<_>>()?;
    let is_plausible = matches!(keys[..], [_] | ["annotations" | "labels", _])
        && !is_misspelling(keys[0], reach.node.keys());
    (reach.node.is_map() && (is_plausible || is_explicit(rule)))
        .then(|| keys.iter().fold(reach.path.clone(), |path, key| path.key(key)))
}

fn field(rule: &Expose, object: &Object, reach: &Reach) -> Result<(Path, Form)> {
    let item = |list: Path, key: &str, name: &str, field: &str| {
        (list, Form::NewItem { key: key.into(), name: name.into(), field: field.into() })
    };
    match reach.missing {
        [] => Ok((reach.path.clone(), existing(object, &reach.path, reach.node))),
        [Segment::Item { key, value }, Segment::Key(field)]
            if is_explicit(rule) && reach.node.is_list() && is_flat_list(&reach.path) =>
        {
            Ok(item(reach.path.clone(), key, value, field))
        }
        [Segment::Key(list), Segment::Item { key, value }, Segment::Key(field)]
            if is_explicit(rule) && list == "env" =>
        {
            Ok(item(reach.path.key(list), key, value, field))
        }
        _ => match extended(rule, reach) {
            Some(path) => Ok((path, Form::NewField { existing: reach.path.clone() })),
            None => Err(missed(&rule.aim, object, reach, IF_NEW)),
        },
    }
}

/// A container that is not there has been renamed; it is not to be made up from one field.
fn is_flat_list(path: &Path) -> bool {
    !path.keys().next_back().is_some_and(|list| kube::CONTAINER_LISTS.contains(&list))
}

fn flags(rule: &Expose, object: &Object, reach: &Reach) -> Result<Vec<(Path, Form)>> {
    let Some(flag) = &rule.aim.flag else { return Ok(Vec::new()) };
    if !reach.missing.is_empty() {
        let list = extended(rule, reach).ok_or_else(|| missed(&rule.aim, object, reach, ""))?;
        return Ok(vec![(list, Form::NewFlag(flag.value.clone()))]);
    }
    let uses = find_flag(&flag.value, &reach.path, reach.node, rule.shape == Some(Shape::Bool));
    if !uses.is_empty() {
        return Ok(uses
            .into_iter()
            .map(|flag| {
                flag.value
                    .map_or((flag.item, Form::BareFlag), |(item, range)| (item, Form::Text(range)))
            })
            .collect());
    }
    if !reach.node.is_list()
        || !is_explicit(rule) && is_misspelling(&flag.value, flag_names(reach.node))
    {
        return Err(missed_flag(flag, object, &reach.path, reach.node, IF_NEW));
    }
    Ok(vec![(reach.path.clone(), Form::NewFlag(flag.value.clone()))])
}

impl Spot<'_> {
    pub fn describe(&self) -> String {
        match (&self.rule.aim.flag, &self.rule.aim.path) {
            (Some(flag), _) => format!("`{}` of {}", flag.value, self.object.id),
            (None, Some(path)) if self.entry.is_none() => format!("`{path}` of {}", self.object.id),
            _ => format!("`{}` of {}", self.path, self.object.id),
        }
    }

    pub fn is_collection(&self) -> bool {
        let node = self.object.root.at(&self.path);
        matches!(self.form, Form::Field) && (node.is_map() || node.is_list())
    }

    /// What the manifests say here, if anything. Marks within a string move into that default.
    pub fn take_written(&self, draft: &mut Draft) -> Result<Option<Lifted>> {
        let tree = &mut draft.templates[self.template].tree;
        let lifted = match &self.form {
            Form::Text(range) => tree
                .take_text(&self.path, range.clone())
                .and_then(|text| Lifted::from(&Tree::Text(text))),
            Form::Field => tree.copy(&self.path).and_then(|tree| Lifted::from(&tree)),
            Form::Encoded => {
                let bytes = BASE64_STANDARD.decode(self.object.root.at(&self.path).text()).ok();
                let text = bytes
                    .and_then(|bytes| String::from_utf8(bytes).ok())
                    .or(self.rule.is_required.then(String::new));
                text.map(|text| Lifted::plain(text.as_str().into()))
            }
            Form::BareFlag => Some(Lifted::plain(true.into())),
            Form::NewField { .. } | Form::NewItem { .. } | Form::NewFlag(_) => return Ok(None),
        };
        lifted.map(Some).ok_or_else(|| {
            Error::input(format!("{} cannot be the default of a value", self.describe()))
                .at(self.rule.key.place.clone())
                .help("it is binary, or part of it is a value or behind a switch already; expose a smaller part")
        })
    }

    pub fn feed(&self, feed: &Feed, draft: &mut Draft) {
        let tree = &mut draft.templates[self.template].tree;
        let piece = || Piece::derived(feed.key, feed.text());
        let mut replace = |new: Tree<'static>| {
            tree.ensure(&self.path).into_iter().for_each(|entry| entry.tree = new.clone())
        };
        match &self.form {
            Form::Text(range) => _ = tree.compute(&self.path, range.clone(), piece()),
            Form::Encoded => replace(Tree::inline(feed.text().pipe("b64enc").pipe("quote"))),
            Form::Field => {
                replace(feed.tree());
                tree.require(&self.path, &feed.value.clone().not_null());
            }
            Form::BareFlag => tree.require(&self.path, &feed.value),
            Form::NewField { existing } => {
                let is_encoded =
                    self.object.is(kube::SECRET) && self.path.parent() == Path::of("data");
                replace(if is_encoded {
                    Tree::inline(feed.text().pipe("b64enc").pipe("quote"))
                } else {
                    feed.tree()
                });
                tree.require_new(existing, &self.path, &feed.is_set());
            }
            Form::NewItem { key, name, field } => {
                let value =
                    if field == "value" { Tree::Text(Text::of(piece())) } else { feed.tree() };
                let item = Tree::map([
                    (key.as_str(), Tree::literal(name.as_str())),
                    (field.as_str(), value),
                ]);
                tree.push(&self.path, Entry::new(None, item).when(feed.is_set()));
            }
            Form::NewFlag(flag) => {
                let mut text = Text::new(&format!("{flag}="));
                text.compute(flag.len() + 1..flag.len() + 1, piece());
                tree.push(&self.path, Entry::new(None, Tree::Text(text)).when(feed.is_set()));
            }
        }
    }
}
