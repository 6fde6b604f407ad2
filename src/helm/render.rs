//! What `helm template` prints.

use crate::kube::Object;
use crate::support::diagnostic::Result;
use crate::support::source::Source;
use crate::yaml;

/// One object that Helm has rendered.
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
        for document in yaml::read(&source, &mut Vec::new())? {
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
