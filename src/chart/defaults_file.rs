//! The defaults that the templates fill in, as a file of data.
//!
//! No template can read values.yaml, and Helm does not always apply it: null deletes a key with its
//! defaults, and `--reuse-values` puts the values.yaml of an older chart in its place.

use super::ValueSpec;
use super::value_spec::{Listing, Origin};
use super::values::{Member, Values};
use crate::helm::Key;
use crate::helm::files::IMAGE_DEFAULTS;
use crate::kube::{Shape, shapes};
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Writer};

const HEADER: &str = "\
# The defaults that the templates fill in, by the path of each group of values:
#   ifUnset    while the value is null or empty text, as values.yaml has it;
#   ifNull     while the value is null or missing;
#   withGroup  while its whole group is.
# In the values that `neverEmpty` lists, empty text counts as null. Those in `asWritten` keep their template text.
";

pub fn text(values: &Values) -> String {
    let mut rows = Vec::new();
    collect(values, "/".into(), &mut rows);
    HEADER.to_owned() + &Writer::document(&Node::map(rows))
}

/// When the default of a value is filled in, unless there is nothing to fill in.
fn section(spec: &ValueSpec) -> Option<&'static str> {
    let is_switch = spec.shape == Shape::Bool
        && !spec.is_from_fields
        && !matches!(spec.origin, Origin::Foreign(_));
    match &spec.unset {
        _ if spec.default.is_null() || spec.listing == Listing::Unset => None,
        // Empty text takes a digest off.
        Some(unset) if unset.is_null() && spec.default.as_str().is_some() => Some("ifNull"),
        Some(_) => Some("ifUnset"),
        None if spec.is_never_null || is_switch => Some("ifNull"),
        None => (!spec.is_standard() || spec.default != spec.shape.empty()).then_some("withGroup"),
    }
}

fn is_foreign(member: &Member) -> bool {
    member.specs().iter().all(|spec| matches!(spec.origin, Origin::Foreign(_)))
}

/// Whether the API server would refuse empty text in the value.
fn is_never_empty(member: &Member) -> bool {
    let Member::Value(spec) = member else { return false };
    let shapes = [Shape::IntOrString, shapes::RESOURCES, shapes::STRATEGY, shapes::UPDATE_STRATEGY];
    spec.is_standard()
        && shapes.contains(&spec.shape)
        && !spec.default.any(&|node| node.as_str() == Some(""))
}

/// Template text in a default is the manifests' own, or is filled in where the value is used.
fn stays_as_written(member: &Member) -> bool {
    match member {
        Member::Group(group) => group.is_open && is_foreign(member),
        Member::Value(spec) => {
            let has_braces = serde_json::Value::from(&spec.default).to_string().contains("{{");
            is_foreign(member) || has_braces && spec.unset.is_none()
        }
    }
}

fn collect(group: &Values, path: String, rows: &mut Vec<(String, Node)>) {
    let mut row = Node::empty_map();
    for (name, member) in group.members() {
        if let Member::Value(spec) = member
            && let Some(section) =
                section(spec).filter(|section| path != "/" || *section != "withGroup")
        {
            row.put(&crate::yaml::Path::of(section).key(name), spec.default.clone());
        }
    }
    let lists =
        [("neverEmpty", is_never_empty as fn(&Member) -> bool), ("asWritten", stays_as_written)];
    for (list, belongs) in lists {
        let members = group.members().filter(|(_, member)| belongs(member));
        let names: Vec<&str> = members.map(|(name, _)| name).collect();
        if !names.is_empty() {
            row.set(list, Node::from(&serde_json::json!(names)));
        }
    }
    rows.push((path.clone(), row));
    for (name, member) in group.members() {
        // Null may mean something to the templates of others.
        if let Member::Group(inner) = member
            && !(inner.is_open && is_foreign(member))
        {
            collect(inner, format!("{}/{name}", path.trim_end_matches('/')), rows);
        }
    }
}

/// Records the default name of each image. It then comes along under `--reuse-values`, and tells a
/// later chart that nobody has chosen that name.
pub fn declare_image_defaults(values: &mut Values) -> Result<()> {
    let mut names = Vec::new();
    for tag in
        values.all().into_iter().filter(|spec| spec.unset.is_some() && spec.key.last() == "tag")
    {
        let Some(group) = tag.key.groups().next_back() else { continue };
        if let [Some(registry), Some(repository)] =
            ["registry", "repository"].map(|part| values.spec(&group.child(part)))
        {
            let name = format!("{}/{}", registry.default.text(), repository.default.text());
            names.push((format!("/{}", group.parts().join("/")), Node::from(name.as_str())));
        }
    }
    if names.is_empty() {
        return Ok(());
    }
    let description = "Not a setting. It lets an upgrade with `--reuse-values` follow an image to a new repository.";
    let spec = ValueSpec::new(Key::top(IMAGE_DEFAULTS), Shape::Map(&Shape::Str), description);
    values.declare(spec.with_default(Node::map(names)))
}
