//! `append`: the value starts out empty, and is added to a list or map.

use super::site::{ExistingContent, extended, is_explicit};
use crate::chart::plan::{Addition, Formula, Operation, Plan, ValueIdx};
use crate::chart::rules::targets::missed;
use crate::config::Expose;
use crate::kube::{self, FieldRef, Object, Reach, Shape};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::{Path, Step};

/// The fields whose shape is known even where the manifests lack them.
const KNOWN: [(Shape, &[&str]); 3] = [
    (
        Shape::TEXT_MAP,
        &["annotations", "data", "labels", "matchLabels", "nodeSelector", "selector", "stringData"],
    ),
    (Shape::STRINGS, &["args", "command"]),
    (
        Shape::OBJECTS,
        &[
            "containers",
            "env",
            "envFrom",
            "hostAliases",
            "imagePullSecrets",
            "initContainers",
            "ports",
            "rules",
            "subjects",
            "tolerations",
            "topologySpreadConstraints",
            "volumeMounts",
            "volumes",
        ],
    ),
];

pub fn locate(rule: &Expose, object: &Object, reach: &Reach) -> Result<(Path, ExistingContent)> {
    let path = if reach.missing.is_empty() {
        Some(reach.path.clone())
    } else {
        extended(reach, is_explicit(rule))
    };
    let path = path.ok_or_else(|| missed(&rule.selector, object, reach, ""))?;
    let written = object.root.at(&path);
    let is_named = |field: &&str| path.0.last() == Some(&Step::Key((*field).into()));
    let known =
        KNOWN.iter().filter(|(_, fields)| fields.iter().any(is_named)).map(|(shape, _)| *shape);
    // A list takes items of the kind that it has.
    let any = [Shape::STRINGS, Shape::OBJECTS, Shape::List(&Shape::Any), Shape::OBJECT]
        .into_iter()
        .skip(if written.has_children() { 0 } else { 2 });
    let mut shapes = known.chain(rule.shape).chain(any.filter(|_| !written.is_null()));
    match shapes.find(|shape| shape.is_collection() && shape.admits(written)) {
        Some(shape) => Ok((path, ExistingContent::Appended(shape))),
        None => {
            let (problem, help) = match written.is_null() {
                true => (
                    "is not in the manifests".to_owned(),
                    "say `type = \"array\"` or `type = \"object\"`",
                ),
                false => (
                    format!("is {}", written.type_name()),
                    "append to a list or a map; `text` makes a part of a string a value",
                ),
            };
            Err(Error::input(format!(
                "cannot append to `{path}` of {}, which {problem}",
                object.id
            ))
            .at(rule.key.place.clone())
            .help(help))
        }
    }
}

pub fn feed(object: &Object, field: FieldRef, shape: Shape, value: ValueIdx, plan: &mut Plan) {
    let given = Formula::from(value);
    let addition = match shape {
        Shape::List(_) => Addition::Items(given),
        _ if object.is(kube::SECRET) && field.path == Path::of("data") => {
            Addition::Entries(given.through("encoded").pipe("fromJson"))
        }
        // `--set` makes numbers and booleans of some strings, which the helper turns back.
        Shape::TEXT_MAP => {
            Addition::Entries(Formula::helper("strings", [("extra", given)]).pipe("fromYaml"))
        }
        _ => Addition::Entries(given),
    };
    plan.edit(field, Operation::Add(addition));
}
