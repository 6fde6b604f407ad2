//! Checks in one render what has to hold whatever the values are:
//!
//! 1. a workload's selector matches its pods, and a Service that reached pods and a port still does;
//! 2. a reference that resolved still resolves, unless the installer provides the object;
//! 3. an object that holds data has the keep policy, unless its own `keep` value is off.
//!
//! [`RULES`] has more. The fourth point, that a value lands in its own fields alone, takes two renders: see [`super::trial`].

mod added_objects;
mod certificates;
mod openshift;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Finding;
use super::evaluate::{Conditions, Evaluator};
use super::render::Render;
use crate::chart::{Blueprint, Landing, Role};
use crate::check::probe::get;
use crate::helm::{KEEP_POLICY, Rendered};
use crate::kube::{
    self, CONTAINER_LISTS, FieldRef, Manifests, Object, ObjectIdx, Scopes, Segment, pod_template,
};
use crate::project::references::{References, Target, is_needed};
use crate::yaml::{Node, Path};

/// One generated object, which each rule judges.
#[derive(Clone, Copy)]
struct InRender<'a> {
    blueprint: &'a Blueprint,
    index: ObjectIdx,
    object: &'a Object,
    render: &'a Render,
    /// The values of the render.
    given: &'a Evaluator<'a>,
}

const RULES: &[fn(InRender) -> Vec<Finding>] =
    &[added_objects::check, certificates::check, openshift::check];

/// What holds in the render that gives the manifests back, and so has to hold in any other.
pub struct Soundness<'a> {
    blueprint: &'a Blueprint,
    pub conditions: Conditions<'a>,
    by_file: HashMap<&'a str, ObjectIdx>,
    /// The files of workloads whose selectors miss their pods in the manifests too.
    mismatched: HashSet<String>,
    routes: Vec<Route>,
    pub links: Vec<Link>,
}

/// A Service that reaches pods, each by its file.
struct Route {
    service: String,
    workloads: Vec<String>,
    /// The Service's ports that reach a port of a container, by [`port_identity`].
    ports: Vec<String>,
}

/// A reference that resolves.
pub struct Link {
    pub from: ObjectIdx,
    pub to: ObjectIdx,
    path: Path,
    /// The whole string that holds the name.
    text: String,
    target: Target,
    is_in_text: bool,
    /// How many fields of the object look the same, and refer to something else.
    lookalikes: usize,
}

impl<'a> Soundness<'a> {
    pub fn new(blueprint: &'a Blueprint, home: &Render, namespace: &str) -> Self {
        let generated =
            blueprint.objects.iter().filter(|(_, placed)| !blueprint.is_hand_written(&placed.file));
        let by_file = generated.map(|(index, placed)| (placed.file.as_str(), *index)).collect();
        let mismatched = home.0.iter().filter(|rendered| !selects_own_pods(&rendered.object));
        let mut soundness = Self {
            blueprint,
            conditions: Conditions::of(blueprint),
            by_file,
            mismatched: mismatched.map(|rendered| rendered.file.clone()).collect(),
            routes: Vec::new(),
            links: Vec::new(),
        };
        soundness.routes =
            soundness.generated(home).filter_map(|(_, service)| route(service, home)).collect();
        soundness.links = soundness.find_links(home, namespace);
        soundness
    }

    fn generated<'r>(&self, render: &'r Render) -> impl Iterator<Item = (ObjectIdx, &'r Rendered)> {
        render
            .0
            .iter()
            .filter_map(|rendered| Some((*self.by_file.get(rendered.file.as_str())?, rendered)))
    }

    fn find_links(&self, home: &Render, namespace: &str) -> Vec<Link> {
        // `Manifests` sorts its objects, so each carries its position in the list of its components.
        let tagged = |(index, rendered): (ObjectIdx, &Rendered)| Object {
            components: vec![index.0],
            ..rendered.object.clone()
        };
        let objects: Vec<Object> = self.generated(home).map(tagged).collect();
        let scopes = Scopes::of(&objects);
        let Ok(rendered) = Manifests::new(objects, Some(namespace.to_owned()), scopes) else {
            return Vec::new();
        };
        let (references, mut links) = (References::find(&rendered), Vec::new());
        let position = |object: &Object| object.components.first().copied().map(ObjectIdx);
        for object in &rendered.objects {
            for target in Target::all_of(object) {
                let all = references.to(&target);
                let linked: HashSet<&FieldRef> =
                    all.iter().map(|reference| &reference.field).collect();
                // One text may name an object many times, and is one link.
                let mut seen = HashSet::new();
                for reference in all.iter().filter(|reference| seen.insert(&reference.field)) {
                    let (user, path) =
                        (&rendered[reference.field.object], reference.field.path.clone());
                    if let (Some(from), Some(to), true) =
                        (position(user), position(object), is_needed(user, &path))
                    {
                        let text = user.root.at(&path).text().to_owned();
                        let is_link = |other: &Path| {
                            linked.contains(&FieldRef {
                                object: reference.field.object,
                                path: other.clone(),
                            })
                        };
                        let lookalikes = fields_like(user, &path, &text)
                            .iter()
                            .filter(|other| !is_link(other))
                            .count();
                        links.push(Link {
                            from,
                            to,
                            path,
                            text,
                            target: target.clone(),
                            is_in_text: reference.is_in_text,
                            lookalikes,
                        });
                    }
                }
            }
        }
        links
    }

    /// `given` tells which values the render was made with.
    pub fn findings(&self, render: &Render, given: &Evaluator) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, rendered) in self.generated(render) {
            let object = &rendered.object;
            if !selects_own_pods(object) && !self.mismatched.contains(&rendered.file) {
                findings.push(Finding::at(
                    object,
                    "spec.selector",
                    "does not match the workload's own pods",
                ));
            }
            if self.has_lost_keep_policy(index, object, given) {
                let field = Path::of("metadata.annotations").key(KEEP_POLICY);
                findings.push(Finding::at(
                    object,
                    field,
                    "is not `keep`, so an uninstall would delete data",
                ));
            }
            findings.extend(RULES.iter().flat_map(|rule| {
                rule(InRender { blueprint: self.blueprint, index, object, render, given })
            }));
        }
        findings.extend(self.routes.iter().filter_map(|route| self.broken_route(route, render)));
        findings.extend(self.dangling(render, given));
        findings
    }

    fn has_lost_keep_policy(&self, index: ObjectIdx, object: &Object, given: &Evaluator) -> bool {
        if !kube::DATA_KINDS.iter().any(|kind| object.is(*kind))
            || object.annotations()[KEEP_POLICY].text() == "keep"
        {
            return false;
        }
        let is_the_policy = |landing: &Landing| {
            landing.object == index
                && landing.role == Role::Content
                && landing.path.last() == Some(&Segment::Key(KEEP_POLICY.into()))
        };
        let is_a_value =
            self.blueprint.values.iter().flat_map(|(_, landings)| landings).any(is_the_policy);
        !is_a_value
            && given
                .is_there(&self.conditions, &index.field("metadata.annotations").key(KEEP_POLICY))
                != Some(false)
    }

    /// A Service whose workloads are all switched off has nothing to reach.
    fn broken_route(&self, route: &Route, render: &Render) -> Option<Finding> {
        let service = &render.of_file(&route.service)?.object;
        let workloads =
            route.workloads.iter().filter_map(|file| Some(&render.of_file(file)?.object));
        let (reached, missed): (Vec<_>, Vec<_>) =
            workloads.partition(|workload| kube::serves(service, workload));
        if let ([], [workload, ..]) = (&reached[..], &missed[..]) {
            let is_switched_off =
                !service.root["spec"]["selector"].has_children() && self.blueprint.allows_dangling;
            return (!is_switched_off).then(|| {
                Finding::at(
                    service,
                    "spec.selector",
                    format!("no longer reaches the pods of {}", workload.id),
                )
            });
        }
        let are_all_there =
            reached.len() == route.workloads.len() && !self.blueprint.allows_dangling;
        let mut ports = service.root.select("spec.ports.*").into_iter().filter(|_| are_all_there);
        let (path, _) = ports.find(|(_, port)| {
            route.ports.contains(&port_identity(port)) && !has_target(&reached, port)
        })?;
        Some(Finding::at(service, path, "no longer reaches a port of a container"))
    }

    fn dangling(&self, render: &Render, given: &Evaluator) -> Vec<Finding> {
        let targets = render.objects().flat_map(Target::all_of);
        let existing: HashSet<(String, String)> =
            targets.map(|target| (target.kind, target.name)).collect();
        let rendered =
            |object: ObjectIdx| render.of_file(&self.blueprint.objects.get(&object)?.file);
        let finding = |link: &Link| {
            let (user, Target { kind, name, .. }) = (&rendered(link.from)?.object, &link.target);
            if existing.contains(&(kind.clone(), name.clone()))
                || rendered(link.to).is_none() && self.may_be_gone(link, given)
            {
                return None;
            }
            let stale = fields_like(user, &link.path, &link.text).into_iter().nth(link.lookalikes);
            Some(Finding::at(
                user,
                stale?,
                format!("refers to {kind}/{name}, which the chart does not render"),
            ))
        };
        self.links.iter().filter_map(finding).collect()
    }

    /// Whether the target of a link may be missing: the installer has said that it is theirs, or
    /// the maintainer has allowed it. A program may also cope without what its settings mention.
    fn may_be_gone(&self, link: &Link, given: &Evaluator) -> bool {
        let mut switches = self.blueprint.values.iter().filter(|(_, landings)| {
            landings.iter().any(|landing| landing.object == link.to && landing.path.is_empty())
        });
        let is_handed_over =
            switches.clone().any(|(spec, _)| match get(&given.values, &spec.key) {
                Value::Bool(false) => [&spec.key, spec.standard_key()]
                    .iter()
                    .any(|key| key.last().starts_with("create")),
                Value::String(mode) => mode.starts_with("existing"),
                _ => false,
            });
        // A chart without its CRDs is only rendered to save time.
        let is_left_out =
            self.blueprint.objects.get(&link.to).is_some_and(|placed| placed.id.is(kube::CRD));
        is_handed_over
            || is_left_out
            || self.blueprint.allows_dangling
            || link.is_in_text && switches.all(|(spec, _)| spec.is_standard())
    }
}

/// The fields with some text at a path. Switches move the items of a list, so any position will do.
fn fields_like(object: &Object, like: &Path, text: &str) -> Vec<Path> {
    let keys: Vec<&str> = like.keys().collect();
    let (mut open, mut found) = (vec![(Path::default(), &object.root, &keys[..])], Vec::new());
    while let Some((path, node, keys)) = open.pop() {
        let items = node.items().iter().enumerate().rev();
        open.extend(items.map(|(index, item)| (path.index(index), item, keys)));
        match keys {
            [key, rest @ ..] => {
                open.extend(node.get(key).map(|child| (path.key(key), child, rest)))
            }
            [] if node.text() == text => found.push(path),
            [] => {}
        }
    }
    found
}

fn selects_own_pods(object: &Object) -> bool {
    let selector = &object.root["spec"]["selector"];
    pod_template(object)
        .is_none_or(|pod| selector.is_null() || kube::selects(selector, &pod["metadata"]["labels"]))
}

fn route(service: &Rendered, render: &Render) -> Option<Route> {
    let object = Some(&service.object).filter(|object| object.is(kube::SERVICE))?;
    let reached: Vec<&Rendered> =
        render.0.iter().filter(|other| kube::serves(object, &other.object)).collect();
    let workloads: Vec<&Object> = reached.iter().map(|rendered| &rendered.object).collect();
    let ports =
        object.root["spec"]["ports"].items().iter().filter(|port| has_target(&workloads, port));
    Some(Route {
        service: service.file.clone(),
        workloads: reached.iter().map(|rendered| rendered.file.clone()).collect(),
        ports: ports.map(port_identity).collect(),
    })
}

/// A Service's only port needs no name.
fn port_identity(port: &Node) -> String {
    port["name"].text().to_owned()
}

fn has_target(workloads: &[&Object], port: &Node) -> bool {
    let target = port.get("targetPort").unwrap_or(&port["port"]);
    let pods = workloads.iter().filter_map(|workload| pod_template(workload));
    let containers =
        pods.flat_map(|pod| CONTAINER_LISTS.iter().flat_map(|list| pod["spec"][*list].items()));
    let mut ports = containers.flat_map(|container| container["ports"].items());
    ports.any(|declared| {
        ["name", "containerPort"].iter().any(|field| declared[*field].difference(target).is_none())
    })
}
