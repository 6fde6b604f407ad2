//! The targets of the keys of a generated chart, from renders in which each key holds a mark.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::{CHART_WIDE, Finding, Objects, Target, Targets, findings, moved};
use crate::chart::OPTION_KEYWORD;
use crate::check::probe::{self, marks};
use crate::helm::{Key, Rendered, files, trial};
use crate::kube::Segment;
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::support::parallel;
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;
use crate::yaml::Node;

/// Marks that break a render are set aside by halving their batch, at most so often.
const MAX_HALVINGS: usize = 4;

/// Renders a chart with some values. The first argument is 0 for the old side, and 1 for the new.
pub type Render<'a> = &'a (dyn Fn(usize, &StagedChart, &Value) -> Result<Vec<Rendered>> + Sync);

/// Only the keys of one batch are marked together. A list would hide the flags within it, and a switch
/// the fields that it takes away.
#[derive(Clone, Copy, PartialEq)]
enum Batch {
    Scalars,
    Collections,
    Choices,
}

struct Mark {
    key: Key,
    number: usize,
    value: Value,
    batch: Batch,
}

pub fn between_charts(
    helm: &Helm,
    charts: [&Files; 2],
    render: Render,
) -> Result<BTreeMap<Key, Finding>> {
    let of_side = |side: usize| -> Result<Targets> {
        let lean = StagedChart::new(helm, &trial::for_marks(charts[side]))?;
        Ok(targets(charts[side], &|values| render(side, &lean, values)))
    };
    let (old, new) = parallel::join(|| of_side(0), || of_side(1));
    let targets = [old?, new?];
    if moved(&targets).is_empty() {
        return Ok(BTreeMap::new());
    }
    let by_default = |side: usize| render(side, &StagedChart::new(helm, charts[side])?, &json!({}));
    let renders = [0, 1].map(|side| by_default(side).unwrap_or_default());
    Ok(findings(&targets, &renders.each_ref().map(|render| objects(render))))
}

fn objects(render: &[Rendered]) -> Objects<'_> {
    render.iter().map(|rendered| (rendered.file.as_str(), &rendered.object)).collect()
}

fn targets(chart: &Files, render: &dyn Fn(&Value) -> Result<Vec<Rendered>>) -> Targets {
    let mut marks = Vec::new();
    collect_marks(None, &files::values_schema(chart), &mut marks);
    let mut targets = Targets::new();
    for batch in [Batch::Scalars, Batch::Collections, Batch::Choices] {
        let in_batch: Vec<&Mark> = marks.iter().filter(|mark| mark.batch == batch).collect();
        try_marks(&in_batch, render, MAX_HALVINGS, &mut targets);
    }
    targets
}

fn collect_marks(key: Option<&Key>, schema: &Value, marks: &mut Vec<Mark>) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let key = Key::below(key, name);
        if property.get("properties").is_some() {
            collect_marks(Some(&key), property, marks);
        } else if !CHART_WIDE.contains(&key.first()) && property.get(OPTION_KEYWORD).is_none() {
            let number = marks.len();
            let (batch, value) = marked(property, &marks::number(number).to_string());
            marks.push(Mark { key, number, value, batch });
        }
    }
}

fn marked(schema: &Value, mark: &str) -> (Batch, Value) {
    let usual = schema["anyOf"].get(0).unwrap_or(schema);
    // A reference is to one of Kubernetes' structs.
    let is_map = |schema: &Value| schema["type"][0] == "object" || schema.get("$ref").is_some();
    match usual["type"][0].as_str() {
        Some("array") if is_map(&usual["items"]) => (
            Batch::Collections,
            json!([{"apiVersion": "v1", "kind": "Mark", "name": mark, "metadata": {"name": mark}}]),
        ),
        Some("array") => (Batch::Collections, json!([mark])),
        _ if is_map(usual) => (Batch::Collections, json!({mark: mark})),
        Some("boolean") => (Batch::Choices, json!(mark)),
        _ if usual.get("enum").is_some() => (Batch::Choices, json!(mark)),
        _ => (Batch::Scalars, json!(mark)),
    }
}

fn try_marks(
    marks: &[&Mark],
    render: &dyn Fn(&Value) -> Result<Vec<Rendered>>,
    halvings: usize,
    targets: &mut Targets,
) {
    if marks.is_empty() {
        return;
    }
    let values = probe::with(&json!({}), marks.iter().map(|mark| (&mark.key, mark.value.clone())));
    match render(&values) {
        Ok(objects) => {
            let keys = marks.iter().map(|mark| (mark.number, &mark.key)).collect();
            objects.iter().for_each(|rendered| find_marks(rendered, &keys, targets));
        }
        Err(_) if halvings > 0 && marks.len() > 1 => {
            for half in marks.chunks(marks.len().div_ceil(2)) {
                try_marks(half, render, halvings - 1, targets);
            }
        }
        Err(_) => {}
    }
}

fn find_marks(rendered: &Rendered, keys: &HashMap<usize, &Key>, targets: &mut Targets) {
    let marks_in = |text: &str| -> Vec<(usize, &Key)> {
        marks::find(text).filter_map(|(at, number)| Some((at, *keys.get(&number)?))).collect()
    };
    let is_marked = |segment: &Segment| !marks_in(&segment.to_string()).is_empty();
    rendered.object.root.walk(&mut |path, node: &Node| {
        for (start, key) in marks_in(&node.scalar_text().unwrap_or_default()) {
            // The numbers of the marks differ between two charts, so a target may hold none.
            let Target { file, path, lead } =
                Target::at(&rendered.file, &rendered.object, path, start);
            let path = path.into_iter().take_while(|segment| !is_marked(segment)).collect();
            let lead = lead.filter(|lead| marks_in(lead).is_empty());
            targets.entry(key.clone()).or_default().push(Target::new(&file, path, lead));
        }
        true
    });
}
