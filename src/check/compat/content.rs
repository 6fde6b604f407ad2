//! Whether two charts hold the same, whoever has packed them.

use crate::check::differences::{self, Difference};
use crate::helm::{ChartYaml, address, archive, artifact_hub, files};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::support::limits;
use crate::yaml::{Data, Node, Writer};

/// `old` may be a release, so a mark that `new` does not state may be one that the release has added.
pub fn differences(old: &Files, new: &Files) -> Result<Vec<Difference>> {
    let stated = ChartYaml::of(new)?.annotations;
    let unstated_marks: Vec<&str> =
        artifact_hub::MARKS.into_iter().filter(|mark| !stated.contains_key(*mark)).collect();
    let (old, new) = (essence(old, &unstated_marks)?, essence(new, &unstated_marks)?);
    Ok(differences::of_files("", &old, &new))
}

/// A chart without what packing may change: `helm package` rewrites each Chart.yaml, dates the lock
/// file, and unpacks the archives of subcharts. A release adds its notes, its address and some marks.
fn essence(chart: &Files, marks: &[&str]) -> Result<Files> {
    let (mut all, mut unpacked) = (Files::new(), 0);
    for (path, content) in chart {
        if path.starts_with("charts/") && path.ends_with(".tgz") && path.matches('/').count() == 1 {
            let inner = archive::unpack(path, content.as_slice())?;
            let name = ChartYaml::of(&inner)?.name;
            unpacked += inner.values().map(Vec::len).sum::<usize>();
            if unpacked > limits::CHART.0 {
                return Err(Error::input(format!(
                    "cannot unpack the subcharts: {}",
                    limits::CHART.exceeded()
                ))
                .help("Helm cannot load such a chart either"));
            }
            all.extend(
                inner.into_iter().map(|(path, content)| (format!("charts/{name}/{path}"), content)),
            );
        } else {
            all.insert(path.clone(), content.clone());
        }
    }
    let is_named = |path: &str, name: &str| {
        path == name || path.starts_with("charts/") && path.ends_with(&format!("/{name}"))
    };
    all.retain(|path, _| !is_named(path, "Chart.lock"));
    for (_, readme) in all.iter_mut().filter(|(path, _)| is_named(path, address::README)) {
        address::take_out(readme);
    }
    for path in all.keys().filter(|path| is_named(path, "Chart.yaml")).cloned().collect::<Vec<_>>()
    {
        let text = Writer::document(&plain_metadata(files::document(&all, &path)?, marks));
        all.insert(path, text.into_bytes());
    }
    Ok(all)
}

fn plain_metadata(mut chart: Node, marks: &[&str]) -> Node {
    artifact_hub::drop_unlistable_images(&mut chart);
    if let Some(annotations) = chart.get_mut("annotations") {
        annotations.remove(artifact_hub::CHANGES);
        for mark in marks {
            if annotations[*mark].text() == "true" {
                annotations.remove(mark);
            }
        }
    }
    // `helm package` keeps a leading `v`, and a build drops it.
    if let Some(bare) = chart["version"].text().strip_prefix('v').map(Node::from) {
        chart.set("version", bare);
    }
    if chart["appVersion"].text() == chart["version"].text() {
        chart.remove("appVersion");
    }
    // Where a dependency came from does not matter, since its files are compared.
    if let Some(Node { data: Data::List(dependencies), .. }) = chart.get_mut("dependencies") {
        for dependency in dependencies {
            ["repository", "version", "enabled"]
                .iter()
                .for_each(|field| drop(dependency.remove(field)));
        }
    }
    canonical(&chart)
}

/// A copy of a node with sorted keys and no empty fields, and each scalar as text.
fn canonical(node: &Node) -> Node {
    match &node.data {
        Data::List(items) => Node::list(items.iter().map(canonical)),
        Data::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| (key.clone(), canonical(value)));
            let mut set: Vec<_> = entries
                .filter(|(_, value)| value.has_children() || !["", "false"].contains(&value.text()))
                .collect();
            set.sort_by(|a, b| a.0.cmp(&b.0));
            Node::map(set)
        }
        _ => node.scalar_text().unwrap_or_default().as_str().into(),
    }
}
