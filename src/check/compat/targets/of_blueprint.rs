//! The targets of the keys of a chart that has just been generated. These need no Helm.

use super::{Finding, Objects, Target, Targets, findings};
use crate::chart::{Blueprint, Landing, Role};
use crate::kube::Segment;

pub fn between_blueprints(blueprints: [&Blueprint; 2]) -> Vec<Finding> {
    findings(&blueprints.map(targets), &blueprints.map(objects)).into_values().collect()
}

fn objects(blueprint: &Blueprint) -> Objects<'_> {
    let rendered = blueprint.rendered_manifests();
    rendered
        .filter_map(|(index, object)| Some((blueprint.objects.get(&index)?.file.as_str(), object)))
        .collect()
}

fn targets(blueprint: &Blueprint) -> Targets {
    let mut targets = Targets::new();
    for (key, field, start) in &blueprint.text_parts {
        let object = blueprint.manifests.objects.get(field.object.0);
        if let Some((object, placed)) = object.zip(blueprint.objects.get(&field.object)) {
            let target = Target::at(&placed.file, object, &field.path, *start);
            targets.entry(key.clone()).or_default().push(target);
        }
    }
    for (spec, landings) in &blueprint.values {
        let of_key = targets.entry(spec.key.clone()).or_default();
        // A part of a text says more than the landing on that text.
        let whole = landings.iter().filter_map(|landing| of_landing(landing, blueprint));
        let whole: Vec<_> =
            whole.filter(|new| of_key.iter().all(|part| !part.meets(new))).collect();
        of_key.extend(whole);
    }
    targets
}

fn of_landing(landing: &Landing, blueprint: &Blueprint) -> Option<Target> {
    let placed =
        blueprint.objects.get(&landing.object).filter(|_| landing.role != Role::Checksum)?;
    let any_position = |segment: &Segment| match segment {
        Segment::Key(key) if key.parse::<usize>().is_ok() => Segment::Every,
        other => other.clone(),
    };
    Some(Target::new(&placed.file, landing.path.iter().map(any_position).collect(), None))
}
