//! The picture of a chart. Requests go from left to right: from webhooks and monitors through Services to workloads,
//! which use accounts and configuration.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::{State, layout};
use crate::kube::{self, Id, Manifests, Object};
use crate::project::references::{References, Target};

const BOX_WIDTH: f32 = 250.0;
const BOX_HEIGHT: f32 = 40.0;
const COLUMN: f32 = 310.0;
const ROW: f32 = 48.0;
const MARGIN: f32 = 14.0;
/// So many characters fit into a box.
const MAX_NAME: usize = 32;
/// More objects than this share one box if they have the same kind and neighbours, as dashboards do.
const MAX_ALIKE: usize = 3;

const CALLERS: usize = 0;
const SERVICES: usize = 1;
const WORKLOADS: usize = 2;
const CONFIGURATION: usize = 3;

#[derive(Serialize)]
pub struct Picture {
    width: f32,
    box_width: f32,
    box_height: f32,
    groups: Vec<Group>,
    /// The objects that have no arrows, by their kind.
    apart: BTreeMap<String, Vec<Box>>,
}

#[derive(Serialize)]
struct Group {
    height: f32,
    boxes: Vec<Box>,
    arrows: Vec<Arrow>,
}

#[derive(Serialize)]
struct Box {
    object: String,
    kind: String,
    name: String,
    /// All the objects that it stands for.
    title: String,
    state: State,
    is_workload: bool,
    x: f32,
    y: f32,
}

#[derive(Serialize)]
struct Arrow {
    from: String,
    to: String,
    path: String,
}

pub fn of(manifests: &Manifests, state: &dyn Fn(&Id) -> State) -> Picture {
    let objects = &manifests.objects;
    let shown = Vec::from_iter(objects.iter().map(column_of));
    let mut links = links(manifests);
    links.retain(|&(from, to)| from != to && shown[from].and(shown[to]).is_some());
    let columns = Vec::from_iter(shown.iter().map(|column| column.unwrap_or_default()));

    let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (at, others) in neighbours(objects.len(), &links).into_iter().enumerate() {
        let id = &objects[at].id;
        if !others.is_empty() {
            alike.entry((&id.kind, state(id), others)).or_default().push(at);
        }
    }
    let stacks = alike.into_values().filter(|stack| stack.len() > MAX_ALIKE);
    let stacks: HashMap<usize, Vec<usize>> = stacks.map(|stack| (stack[0], stack)).collect();
    let hidden = BTreeSet::from_iter(stacks.values().flat_map(|stack| &stack[1..]));
    links.retain(|(from, to)| !hidden.contains(from) && !hidden.contains(to));

    let (neighbours, mut rows) = (neighbours(objects.len(), &links), vec![0.0; objects.len()]);
    let mut groups = layout::groups(&neighbours);
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups.iter().for_each(|group| layout::place(group, &columns, &neighbours, &mut rows));

    let boxed = |at: usize| {
        let (id, stack) = (&objects[at].id, stacks.get(&at).cloned().unwrap_or(vec![at]));
        let names = Vec::from_iter(stack.iter().map(|&at| objects[at].id.to_string()));
        Box {
            object: id.to_string(),
            kind: match (stack.len(), &id.namespace) {
                (1, None) => id.kind.clone(),
                (1, Some(namespace)) => format!("{} in {namespace}", id.kind),
                (count, _) => format!("{count} × {}, such as", id.kind),
            },
            name: id.name.clone(),
            title: names.join("\n"),
            state: state(id),
            is_workload: columns[at] == WORKLOADS,
            x: MARGIN + COLUMN * columns[at] as f32,
            y: (MARGIN + ROW * rows[at]).round(),
        }
    };
    let drawn = |group: &Vec<usize>| {
        let mut boxes = Vec::from_iter(group.iter().map(|&at| boxed(at)));
        boxes.iter_mut().for_each(|it| it.name = shortened(&it.name));
        // This is the order in which the keyboard reaches them.
        boxes.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let outgoing = group.iter().flat_map(|&from| links.range((from, 0)..(from + 1, 0)));
        Group {
            height: boxes.iter().map(|it| it.y).fold(0.0, f32::max) + BOX_HEIGHT + MARGIN,
            arrows: outgoing.map(|&(from, to)| arrow(boxed(from), boxed(to))).collect(),
            boxes,
        }
    };
    let mut apart: BTreeMap<String, Vec<Box>> = BTreeMap::new();
    for at in (0..objects.len())
        .filter(|at| shown[*at].is_some() && neighbours[*at].is_empty() && !hidden.contains(at))
    {
        apart.entry(objects[at].id.kind.clone()).or_default().push(boxed(at));
    }
    Picture {
        width: 2.0 * MARGIN + COLUMN * CONFIGURATION as f32 + BOX_WIDTH,
        box_width: BOX_WIDTH,
        box_height: BOX_HEIGHT,
        groups: groups.iter().map(drawn).collect(),
        apart,
    }
}

/// Roles have tables of their own, and what only accompanies a workload would crowd the picture.
fn column_of(object: &Object) -> Option<usize> {
    let is_any = |kinds: &[kube::Kind]| kinds.iter().any(|kind| object.is(*kind));
    // A custom resource with an account, such as a Prometheus, stands for the pods that its operator makes.
    let has_pods = kube::pod_template(object).is_some()
        || !object.root["spec"]["serviceAccountName"].is_null();
    if object.id.group == kube::RBAC_GROUP
        || is_any(&[
            kube::AUTOSCALER,
            kube::DISRUPTION_BUDGET,
            kube::NETWORK_POLICY,
            kube::NAMESPACE,
        ])
    {
        None
    } else if has_pods {
        Some(WORKLOADS)
    } else if is_any(&[kube::SERVICE, kube::CERTIFICATE]) {
        Some(SERVICES)
    } else if is_any(&[kube::SERVICE_ACCOUNT, kube::CONFIG_MAP, kube::SECRET, kube::CLAIM]) {
        Some(CONFIGURATION)
    } else {
        Some(CALLERS)
    }
}

/// Which object names or selects which, by their positions.
fn links(manifests: &Manifests) -> BTreeSet<(usize, usize)> {
    let (references, mut links) = (References::find(manifests), BTreeSet::new());
    let selecting =
        manifests.iter().filter(|(_, it)| it.is(kube::SERVICE) || it.is(kube::SERVICE_MONITOR));
    let selecting = Vec::from_iter(selecting);
    for (to, object) in manifests.iter() {
        for reference in Target::all_of(object).flat_map(|target| references.to(&target)) {
            let from = &manifests[reference.field.object];
            // A Secret's data is not shown. A certificate lists the names of a Service, and uses nothing of it.
            if !(from.is(kube::SECRET) || from.is(kube::CERTIFICATE) && object.is(kube::SERVICE)) {
                links.insert((reference.field.object.0, to.0));
            }
        }
        let selects = |other: &Object| match other.is(kube::SERVICE) {
            true => kube::serves(other, object),
            false => {
                object.is(kube::SERVICE)
                    && other.id.namespace == object.id.namespace
                    && kube::selects(&other.root["spec"]["selector"], object.labels())
            }
        };
        links.extend(
            selecting.iter().filter(|(_, other)| selects(other)).map(|(from, _)| (from.0, to.0)),
        );
    }
    links
}

fn neighbours(count: usize, links: &BTreeSet<(usize, usize)>) -> Vec<BTreeSet<usize>> {
    let mut neighbours = vec![BTreeSet::new(); count];
    for &(from, to) in links {
        neighbours[from].insert(to);
        neighbours[to].insert(from);
    }
    neighbours
}

/// A curve between the sides that face each other. Within one column, it is a bow on the left.
fn arrow(from: Box, to: Box) -> Arrow {
    let bend = (COLUMN - BOX_WIDTH) / 2.0;
    let side = |it: &Box, other: &Box| match it.x < other.x {
        true => (it.x + BOX_WIDTH, it.x + BOX_WIDTH + bend, it.y + BOX_HEIGHT / 2.0),
        false => (it.x, (it.x - bend).max(0.0), it.y + BOX_HEIGHT / 2.0),
    };
    let ((x1, bend1, y1), (x2, bend2, y2)) = (side(&from, &to), side(&to, &from));
    Arrow {
        path: format!("M{x1} {y1}C{bend1} {y1} {bend2} {y2} {x2} {y2}"),
        from: from.object,
        to: to.object,
    }
}

/// The names of one chart start alike, so the end tells more.
fn shortened(name: &str) -> String {
    match name.chars().count().checked_sub(MAX_NAME + 1) {
        Some(excess) => ['…'].into_iter().chain(name.chars().skip(excess + 2)).collect(),
        None => name.to_owned(),
    }
}
