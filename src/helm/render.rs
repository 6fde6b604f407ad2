//! What `helm template` prints.

use std::collections::HashSet;

use super::HOOK;
use crate::kube::{Id, Object};
use crate::support::diagnostic::Result;
use crate::support::source::Source;
use crate::yaml::{self, Path};

/// How the functions start that give another result in each render, but for those that make certificates.
const RANDOM_FUNCTIONS: [&str; 8] =
    ["bcrypt ", "htpasswd ", "randA", "randBytes", "randInt", "randNumeric", "shuffle ", "uuidv4"];

/// One object that Helm has rendered.
#[derive(Clone)]
pub struct Rendered {
    pub object: Object,
    /// The path of the object's template within the chart.
    pub file: String,
    pub text: String,
}

/// The documents in what `helm template` prints, each with its template's path within the chart.
pub fn documents(output: &str) -> impl Iterator<Item = (&str, &str)> {
    let texts = output
        .strip_prefix("---\n")
        .unwrap_or(output)
        .split("\n---\n")
        .filter(|text| !text.trim().is_empty());
    let mut origin = "";
    texts.map(move |text| {
        // A file in `crds/` is printed as it is, with any `---` of its own.
        origin = text.lines().find_map(|line| line.strip_prefix("# Source: ")).unwrap_or(origin);
        (origin.split_once('/').map_or(origin, |(_, file)| file), text)
    })
}

/// The objects in what `helm template` prints.
pub fn objects(output: &str) -> Result<Vec<Rendered>> {
    let mut rendered = Vec::new();
    for (file, text) in documents(output) {
        let source = Source::new(format!("<{file}, rendered>"), text.to_owned());
        let mut objects = Vec::new();
        for mut document in yaml::read(&source, &mut Vec::new())? {
            // A hook may leave the end of its name to the cluster.
            let metadata = &document["metadata"];
            if metadata["name"].is_null() && !metadata["generateName"].is_null() {
                document.put(&Path::of("metadata.name"), metadata["generateName"].clone());
            }
            Object::collect(document, &source, &mut objects)?;
        }
        rendered.extend(objects.into_iter().map(|object| Rendered {
            object,
            file: file.to_owned(),
            text: source.text.clone(),
        }));
    }
    Ok(rendered)
}

/// Whether the text of a template may call one of the random functions.
pub fn has_random_call(template: &str) -> bool {
    RANDOM_FUNCTIONS.iter().any(|function| template.contains(function))
}

/// The objects of a render, with a fixed word in each field that differs in a second render of the same values.
pub fn without_chance(first: Vec<Rendered>, second: &[Rendered]) -> Vec<Object> {
    const RANDOM: &str = "(random)";
    let mut objects = Vec::new();
    for (at, Rendered { mut object, file, .. }) in first.into_iter().enumerate() {
        let twin =
            second.get(at).filter(|it| it.file == file && it.object.id.kind == object.id.kind);
        for path in twin.map(|twin| object.root.differences(&twin.object.root)).unwrap_or_default()
        {
            if path == Path::of("metadata.name") {
                // Two such objects may come from one template.
                let namesakes =
                    objects.iter().filter(|other: &&Object| other.id.name.starts_with(RANDOM));
                object.id.name = format!("{RANDOM} {}", namesakes.count() + 1);
            }
            if let Some(field) = object.root.find_mut(&path).filter(|field| !field.has_children()) {
                *field = RANDOM.into();
            }
        }
        objects.push(object);
    }
    objects
}

/// A hook may have no name of its own, or that of another object. It then goes by its events too.
pub fn tell_hooks_apart(objects: &mut [Object]) {
    let mut taken = HashSet::new();
    let shared: HashSet<Id> =
        objects.iter().map(|it| it.id.clone()).filter(|id| !taken.insert(id.clone())).collect();
    for Object { id, root, .. } in objects {
        let metadata = &root["metadata"];
        if let Some(events) = metadata["annotations"][HOOK].as_str()
            && (shared.contains(id) || !metadata["generateName"].is_null())
        {
            while !taken.insert(id.clone()) {
                id.name += &format!(" ({events})");
            }
        }
    }
}
