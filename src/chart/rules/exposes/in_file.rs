//! A path that goes on into a YAML or JSON file within a string.

use super::site::{ExistingContent, IF_NEW, is_explicit};
use crate::chart::rules::targets::{missed, place_of_path};
use crate::config::Expose;
use crate::kube::{self, Object, Reach, Segment};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::{self, Data, Path};

/// The fields that the rest of a path reaches, if it has come to a string that holds such a file.
pub fn locate(
    rule: &Expose,
    object: &Object,
    reach: &Reach,
) -> Result<Option<Vec<ExistingContent>>> {
    let Some(text) = reach.node.as_str().filter(|_| !reach.missing.is_empty()) else {
        return Ok(None);
    };
    let refusal = |problem: &str, help: &str| {
        Error::input(format!("`{}` of {} {problem}", reach.path, object.id))
            .at(place_of_path(&rule.selector))
            .help(help)
    };
    if object.is(kube::SECRET) && reach.path.parent() == Path::of("data") {
        return Err(refusal(
            "is base64, in which no field can be a value",
            "write that entry under `stringData`",
        ));
    }
    let file = yaml::document(text).filter(|file| file.is_map() || file.is_list());
    if file.is_none() && text.split_whitespace().count() == 1 {
        // One word was never meant as a file, so the path is simply wrong.
        return Ok(None);
    }
    let file = file.ok_or_else(|| {
        refusal(
            "is a string that holds no YAML or JSON document",
            "end the path there, or write a first key into the file; `text` makes a part of any string a value",
        )
    })?;
    if rule.appends || rule.selector.flag.is_some() {
        return Err(refusal(
            "is a file, in which `append` and `flag` do not work",
            "expose the whole list or map, or use `text`",
        ));
    }

    let mut found = Vec::new();
    // A file's key `on` has been read as `true`.
    let as_read = |segment: &Segment| match segment {
        Segment::Key(key) if matches!(yaml::resolve(key), Some(Data::Bool(_))) => {
            Segment::Key(yaml::key_text(key))
        }
        other => other.clone(),
    };
    let segments: Vec<Segment> = reach.missing.iter().map(as_read).collect();
    let mut reached =
        Reach { path: Path::default(), node: &file, missing: &segments }.within(&file);
    if reached.iter().any(|inner| !inner.missing.is_empty()) {
        reached = reach.within(&file);
    }
    for inner in reached {
        let path = match inner.missing {
            [] => inner.path.clone(),
            [Segment::Key(key)] if inner.node.is_map() && is_explicit(rule) => inner.path.key(key),
            missing => {
                let can_be_added = matches!(missing, [Segment::Key(_)]) && inner.node.is_map();
                let path = Path([&reach.path.0[..], &inner.path.0].concat());
                return Err(missed(
                    &rule.selector,
                    object,
                    &Reach { path, ..inner },
                    if can_be_added { IF_NEW } else { "" },
                ));
            }
        };
        let slot = yaml::slot(text, &path).ok_or_else(|| {
            refusal(
                &format!("is a file in which `{path}` cannot be changed alone"),
                "expose the map around it; a field cannot be shared by an alias, nor a new key go into an empty map",
            )
        })?;
        found.push(ExistingContent::InFile(slot, file.at(&path).clone()));
    }
    Ok(Some(found))
}
