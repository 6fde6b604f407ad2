//! The objects that run pods, their containers, and which of these are the main ones.

use std::collections::{HashMap, HashSet};

use super::keys::{self, Keys};
use super::lasting_keys::LastingKeys;
use crate::config::Settings;
use crate::helm::{Key, key};
use crate::kube::{
    self, CONTAINER_LISTS, FieldRef, Id, Manifests, Object, ObjectIdx, WORKLOAD_KINDS, WorkloadKind,
};
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};
use crate::support::source::Located;
use crate::yaml::{Node, Path};

#[derive(Debug)]
pub struct Workload<'a> {
    pub index: ObjectIdx,
    pub object: &'a Object,
    pub kind: &'static WorkloadKind,
    pub key: Key,
    pub is_main: bool,
    /// The main container comes first.
    pub containers: Vec<Container<'a>>,
}

#[derive(Debug)]
pub struct Container<'a> {
    pub node: &'a Node,
    pub path: Path,
    /// The main container has its workload's key. The others have one below `containers`.
    pub key: Key,
}

impl Workload<'_> {
    /// The pod template.
    pub fn pod(&self) -> FieldRef {
        self.index.field(self.kind.pod_template)
    }

    /// Whether its pods stay, and are replaced when their template changes.
    pub fn keeps_running(&self) -> bool {
        !self.kind.name.ends_with("Job")
    }

    /// A field of its pod template, or null.
    pub fn pod_field(&self, dotted: &str) -> &Node {
        self.object.root.at(&self.pod().join(dotted).path)
    }
}

impl Container<'_> {
    pub fn name(&self) -> &str {
        self.node["name"].text()
    }
}

/// The workloads, with the main one first. `earlier` has those of the variants with fewer options on,
/// and a workload that is among them keeps its keys.
pub fn find<'a>(
    settings: &Settings,
    manifests: &'a Manifests,
    earlier: &[&Workload],
    lasting_keys: &LastingKeys,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Workload<'a>>> {
    let mut found: Vec<_> = manifests
        .iter()
        .filter_map(|(index, object)| Some((index, object, kube::workload_kind(&object.id)?)))
        .collect();
    // One without a container is a patch or a stub, and stays as it is written.
    found.retain(|(_, object, kind)| {
        object
            .root
            .at(&Path::of(kind.pod_template).join("spec.containers"))
            .items()
            .iter()
            .any(Node::is_map)
    });
    found.sort_by_key(|(_, _, kind)| {
        WORKLOAD_KINDS.iter().position(|known| known.name == kind.name)
    });
    let objects: Vec<&Object> = found.iter().map(|(_, object, _)| *object).collect();
    let earlier: HashMap<Id, &Workload> =
        earlier.iter().rev().map(|&workload| (workload.object.plain_id(), workload)).collect();
    let settled = &mut lasting_keys.settled();
    settled.extend(earlier.iter().map(|(id, workload)| (id, workload.key.first().to_owned())));
    let keys = Keys { settings, manifests, reserved: &key::RESERVED, settled }
        .assign(&objects, warnings)?;
    let main = match earlier.is_empty() {
        true => main_workload(settings, manifests, &objects)?,
        false => objects.iter().position(|object| {
            earlier.get(&object.plain_id()).is_some_and(|workload| workload.is_main)
        }),
    };

    let mut chosen = HashMap::new();
    for (target, name) in &settings.main_containers {
        let picked =
            settings.pick(target, manifests, "workload", |id| kube::workload_kind(id).is_some())?;
        for index in picked {
            chosen.entry(index).or_insert(name);
        }
    }

    let mut workloads = Vec::new();
    for (position, ((index, object, kind), key)) in found.into_iter().zip(keys).enumerate() {
        let key = Key::top(&key);
        let main_name = chosen.get(&index).copied();
        let settled = earlier.get(&object.plain_id()).map(|workload| workload.containers[0].name());
        let main_container = main_container(settings, object, kind, main_name, settled)?;
        let containers = containers(object, kind, &key, main_container, warnings);
        workloads.push(Workload {
            index,
            object,
            kind,
            key,
            is_main: main == Some(position),
            containers,
        });
    }
    workloads.sort_by(|a, b| (!a.is_main, &a.key).cmp(&(!b.is_main, &b.key)));
    Ok(workloads)
}

/// Finds the workloads whose pods a selector picks, without trying it on each.
pub struct Pods<'w, 'a> {
    workloads: &'w [Workload<'a>],
    by_label: HashMap<(String, String), Vec<&'w Workload<'a>>>,
}

impl<'w, 'a> Pods<'w, 'a> {
    pub fn of(workloads: &'w [Workload<'a>]) -> Self {
        let mut by_label: HashMap<_, Vec<_>> = HashMap::new();
        for workload in workloads {
            for (key, value) in workload.pod_field("metadata.labels").entries() {
                by_label
                    .entry((key.to_string(), value.text().to_owned()))
                    .or_default()
                    .push(workload);
            }
        }
        Self { workloads, by_label }
    }

    /// The workloads whose pods a Service reaches.
    pub fn behind(&self, service: &Object) -> Vec<&'w Workload<'a>> {
        let labels = &service.root["spec"]["selector"];
        if labels.has_children() {
            self.selected_by(service, &Node::map([("matchLabels", labels.clone())]))
        } else {
            Vec::new()
        }
    }

    /// The workloads that a selector picks, in the namespace of the object that has it.
    pub fn selected_by(&self, object: &Object, selector: &Node) -> Vec<&'w Workload<'a>> {
        let labels = selector["matchLabels"].entries().iter();
        let rarest = labels
            .map(|(key, value)| self.by_label.get(&(key.to_string(), value.text().to_owned())))
            .min_by_key(|found| found.map_or(0, Vec::len));
        let mut found = rarest.map_or_else(
            || self.workloads.iter().collect(),
            |found| found.cloned().unwrap_or_default(),
        );
        found.retain(|workload| {
            workload.object.id.namespace == object.id.namespace
                && kube::selects(selector, workload.pod_field("metadata.labels"))
        });
        found
    }
}

/// The keys of workloads as a reader looks for them: the main one, what may be an operator, and Jobs last.
pub fn in_reading_order<'w>(workloads: impl Iterator<Item = &'w Workload<'w>>) -> Vec<Key> {
    let mut workloads: Vec<_> = workloads.collect();
    workloads.sort_by_key(|workload| {
        let is_operator = ["operator", "controller", "manager"]
            .iter()
            .any(|end| workload.object.id.name.ends_with(end));
        (!workload.is_main, !workload.keeps_running(), !is_operator)
    });
    let mut seen = HashSet::new();
    workloads
        .iter()
        .map(|workload| &workload.key)
        .filter(|key| seen.insert(*key))
        .cloned()
        .collect()
}

/// The image of the main workload's main container.
pub fn main_image<'a>(workloads: &[Workload<'a>]) -> Option<&'a str> {
    let main = workloads.iter().find(|workload| workload.is_main)?;
    main.containers.first()?.node["image"].as_str()
}

/// The same, for whoever has not found the workloads yet.
pub fn main_image_in(settings: &Settings, manifests: &Manifests) -> Result<Option<String>> {
    let workloads = find(settings, manifests, &[], &Default::default(), &mut Vec::new())?;
    Ok(main_image(&workloads).map(str::to_owned))
}

fn main_workload(
    settings: &Settings,
    manifests: &Manifests,
    objects: &[&Object],
) -> Result<Option<usize>> {
    let matching = |test: &dyn Fn(&Object) -> bool| {
        (0..objects.len()).filter(|&at| test(objects[at])).collect::<Vec<_>>()
    };
    if let Some(selector) = &settings.main {
        let known: HashSet<_> =
            objects.iter().map(|object| &object.id).chain(&manifests.left_out).collect();
        let picked = settings.pick(selector, manifests, "workload", |id| known.contains(id))?;
        let picked: HashSet<&Id> = picked.into_iter().map(|index| &manifests[index].id).collect();
        return match matching(&|object| picked.contains(&object.id))[..] {
            [only] => Ok(Some(only)),
            [] => Ok(None),
            ref several => Err(Error::input(format!("`{selector}` matches several workloads"))
                .at(selector.place.clone())
                .help(format!(
                    "name one of: {}",
                    listing(several.iter().map(|&at| objects[at].id.to_string()))
                ))),
        };
    }
    let is_manager = |object: &Object| {
        let labels = ["control-plane", "app.kubernetes.io/component"]
            .map(|label| object.labels()[label].text());
        labels
            .iter()
            .chain([&object.id.name.as_str()])
            .any(|text| text.ends_with("controller-manager"))
    };
    Ok(match matching(&|object| objects.len() == 1 || is_manager(object))[..] {
        [only] => Some(only),
        _ => None,
    })
}

fn listed<'a>(object: &'a Object, kind: &WorkloadKind, list: &str) -> Vec<(Path, &'a Node)> {
    let mut found = object.root.select(&format!("{}.spec.{list}.*", kind.pod_template));
    found.retain(|(_, node)| node.is_map());
    found
}

/// `main` is a position among the regular containers.
fn containers<'a>(
    object: &'a Object,
    kind: &WorkloadKind,
    key: &Key,
    main: usize,
    warnings: &mut Vec<Warning>,
) -> Vec<Container<'a>> {
    let [mut regular, init] = CONTAINER_LISTS.map(|list| listed(object, kind, list));
    let (path, node) = regular.remove(main);
    let mut containers = vec![Container { node, path, key: key.clone() }];
    let others: Vec<_> = regular.into_iter().chain(init).collect();
    let wish =
        |node: &Node| Some(key::camel_case(node["name"].text())).filter(|key| !key.is_empty());
    let wishes: Vec<_> =
        others.iter().map(|(_, node)| vec![wish(node).unwrap_or("container".into())]).collect();

    for (((path, node), name), wish) in others.into_iter().zip(keys::distinct(&wishes)).zip(&wishes)
    {
        if name != wish[0] {
            let message = format!(
                "two containers of {} have the value key `{}`, so this one gets `{name}`",
                object.id, wish[0]
            );
            warnings.push(
                Warning::new(Lint::KeyCollision, message)
                    .at(object.place_of(&path))
                    .help("rename one of them"),
            );
        }
        containers.push(Container { node, path, key: key.child("containers").child(&name) });
    }
    containers
}

/// `chosen` is the one that `release.toml` names, and `settled` the one of the plain manifests.
fn main_container(
    settings: &Settings,
    object: &Object,
    kind: &WorkloadKind,
    chosen: Option<&Located>,
    settled: Option<&str>,
) -> Result<usize> {
    let names: Vec<&str> =
        listed(object, kind, "containers").iter().map(|(_, node)| node["name"].text()).collect();
    let position = |wanted: &str| names.iter().position(|name| *name == wanted);
    if let Some(Located { value: name, place }) = chosen {
        let missed = || {
            Error::input(format!("{} has no container `{name}`", object.id))
                .at(place.clone())
                .help(format!("name one of: {}", listing(&names)))
        };
        if let Some(found) = settings.misses.note(place, position(name).ok_or_else(missed))? {
            return Ok(found);
        }
    }
    let annotation = Path::of(kind.pod_template)
        .join("metadata.annotations")
        .key("kubectl.kubernetes.io/default-container");
    let name = object.id.name.as_str();
    let preferred = [
        settled,
        object.root.find(&annotation).and_then(Node::as_str),
        Some("manager"),
        Some(name),
        name.strip_prefix(&settings.name_prefix),
        Some(&settings.name),
    ];
    Ok(preferred.into_iter().flatten().find_map(position).unwrap_or(0))
}
