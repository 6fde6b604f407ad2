//! A path that goes on into a YAML or JSON file within a string.

use super::site::{Footing, IF_NEW, is_explicit};
use crate::chart::rules::targets::missed;
use crate::config::Expose;
use crate::kube::{self, Object, Reach, Segment};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::{self, Path};

/// The fields that the rest of a path reaches, if it has come to a string that holds such a file.
pub fn locate(rule: &Expose, object: &Object, reach: &Reach) -> Result<Option<Vec<Footing>>> {
    let Some(text) = reach.node.as_str().filter(|_| !reach.missing.is_empty()) else {
        return Ok(None);
    };
    let refusal = |problem: &str, help: &str| {
        Error::input(format!("`{}` of {} {problem}", reach.path, object.id))
            .at(rule.selector.path.as_ref().and_then(|path| path.place.clone()))
            .help(help)
    };
    if object.is(kube::SECRET) && reach.path.parent() == Path::of("data") {
        return Err(refusal(
            "is base64, in which no field can be a value",
            "write that entry under `stringData`",
        ));
    }
    let file = yaml::document(text).filter(|file| file.is_map() || file.is_list());
    let file = file.ok_or_else(|| {
        refusal(
            "is a string that holds no YAML or JSON document",
            "end the path there; `text` makes a part of any string a value",
        )
    })?;
    if rule.appends || rule.selector.flag.is_some() {
        return Err(refusal(
            "is a file, in which `append` and `flag` do not work",
            "expose the whole list or map, or use `text`",
        ));
    }

    let mut found = Vec::new();
    for inner in reach.within(&file) {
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
                "write the field out once, with no anchor or alias, or expose the map around it",
            )
        })?;
        found.push(Footing::InFile(slot, file.at(&path).clone()));
    }
    Ok(Some(found))
}
