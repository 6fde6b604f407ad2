//! The defaults that the templates fill in, as a file of data.
//!
//! No template can read values.yaml, and Helm does not always apply it: null deletes a key with its
//! defaults, and `--reuse-values` puts the values.yaml of an older chart in its place.

use std::collections::BTreeSet;

use serde_json::json;

use super::ValueSpec;
use super::value_spec::{Listing, Origin};
use super::values::{Member, Values};
use crate::helm::Key;
use crate::helm::files::IMAGE_DEFAULTS;
use crate::kube::{Shape, shapes};
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Path, Writer};

const HEADER: &str = "\
# The defaults that the templates fill in, by the path of each group of values:
#   ifUnset    while the value is null or empty text, as values.yaml has it;
#   ifNull     while the value is null or missing;
#   withGroup  while its whole group is;
#   ifPlain    while no option is on. templates/options.yaml has the others.
# In the values that `neverEmpty` lists, empty text counts as null. The template texts in `asWritten` are not replaced.
";

pub fn text(values: &Values) -> String {
    let mut rows = Vec::new();
    collect(values, "/".into(), &mut rows);
    HEADER.to_owned() + &Writer::document(&Node::map(rows))
}

/// When the default of a value is filled in, unless there is nothing to fill in.
fn section(spec: &ValueSpec) -> Option<&'static str> {
    match &spec.unset {
        _ if spec.varies_with_options => Some("ifPlain"),
        unset if spec.default.is_null() && (unset.is_none() || spec.shape.is_collection()) => None,
        // Empty text takes a digest off.
        Some(unset) if unset.is_null() && spec.default.as_str().is_some() => Some("ifNull"),
        Some(_) => Some("ifUnset"),
        None if spec.is_null_the_default() || spec.listing == Listing::CommentedOut => {
            Some("ifNull")
        }
        None => (!spec.is_standard() || spec.default != spec.shape.empty()).then_some("withGroup"),
    }
}

fn is_foreign(member: &Member) -> bool {
    member.specs().iter().all(|spec| matches!(spec.origin, Origin::Foreign(_)))
}

/// Whether the API server would refuse empty text in the value.
pub fn is_never_empty(spec: &ValueSpec) -> bool {
    let shapes = [Shape::IntOrString, shapes::RESOURCES, shapes::STRATEGY, shapes::UPDATE_STRATEGY];
    spec.is_standard()
        && shapes.contains(&spec.shape)
        && !spec.default.any(&|node| node.as_str() == Some(""))
}

/// The template texts of a default that look meant for Helm. Each is the manifests' own, or is filled in
/// where the value is used. A star stands for any text, in a value that other templates read.
fn as_written(member: &Member) -> BTreeSet<String> {
    const WORDS: [&str; 6] = [".Values", ".Chart", ".Release", ".Capabilities", "include ", "tpl "];
    match member {
        Member::Group(group) if !group.is_open => BTreeSet::new(),
        _ if is_foreign(member) => ["*".to_owned()].into(),
        Member::Group(_) => BTreeSet::new(),
        Member::Value(spec) => {
            let mut texts = BTreeSet::new();
            spec.default.walk(&mut |path, node| {
                let actions = path
                    .keys()
                    .next_back()
                    .into_iter()
                    .chain(node.as_str())
                    .flat_map(|text| text.split("{{").skip(1));
                let codes = actions.filter_map(|action| Some(action.split_once("}}")?.0));
                let for_helm = codes.filter(|code| WORDS.iter().any(|word| code.contains(word)));
                texts.extend(for_helm.map(|code| ["{{", code, "}}"].concat()));
                true
            });
            texts
        }
    }
}

fn collect(group: &Values, path: String, rows: &mut Vec<(String, Node)>) {
    let (mut row, mut never_empty) = (Node::empty_map(), Vec::new());
    for (name, member) in group.members() {
        let texts = as_written(member);
        if !texts.is_empty() {
            row.put(&Path::of("asWritten").key(name), Node::from(&json!(texts)));
        }
        let Member::Value(spec) = member else { continue };
        if let Some(section) = section(spec).filter(|&name| path != "/" || name != "withGroup") {
            row.put(&Path::of(section).key(name), spec.default.clone());
        }
        if is_never_empty(spec) && !spec.varies_with_options {
            never_empty.push(name);
        }
    }
    if !never_empty.is_empty() {
        row.set("neverEmpty", Node::from(&json!(never_empty)));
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
    let (mut names, mut has_images) = (Vec::new(), false);
    for tag in
        values.all().into_iter().filter(|spec| spec.unset.is_some() && spec.key.last() == "tag")
    {
        let Some(group) = tag.key.groups().next_back() else { continue };
        if let [Some(registry), Some(repository)] =
            ["registry", "repository"].map(|part| values.spec(&group.child(part)))
        {
            let name = format!("{}/{}", registry.default.text(), repository.default.text());
            has_images = true;
            // A name that values.yaml lacks is always the installer's choice.
            if !registry.varies_with_options && !repository.varies_with_options {
                names.push((format!("/{}", group.parts().join("/")), Node::from(name.as_str())));
            }
        }
    }
    if !has_images {
        return Ok(());
    }
    let description = "Not a setting. It lets an upgrade with `--reuse-values` follow an image to a new repository.";
    let spec = ValueSpec::new(Key::top(IMAGE_DEFAULTS), Shape::Map(&Shape::Str), description);
    values.declare(spec.with_default(Node::map(names)))
}
