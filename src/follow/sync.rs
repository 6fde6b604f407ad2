//! Carries drift into a chart. An edit is kept only if the next render has lost that drift, and gained none.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::drift::{Drift, Subject};
use super::regroup::regrouped;
use super::render::Installed;
use super::template::{Patcher, Site, Style, Templates, Way, spliced, together};
use super::{Accepted, Comparison, Renderer, Reported, rights};
use crate::kube::rbac::{self, Permission};
use crate::kube::{self, Object};
use crate::yaml::Node;

type Key = (String, String);

pub struct Synced<'a> {
    pub comparison: Comparison<'a>,
    /// The drift that is left, with what to do about it.
    pub left: Vec<Reported>,
}

/// `name` is the chart's, and `folder` is where the user knows it to be.
pub fn sync<'a>(
    mut comparison: Comparison<'a>,
    renderer: &Renderer,
    accepted: &Accepted,
    name: &str,
    folder: &str,
) -> Synced<'a> {
    let key = |drift: &Drift| (drift.object.clone(), drift.field.clone());
    let mut tried: HashSet<Key> = HashSet::new();
    // Other drift may refer to a new object, and a dropped one may still be referred to.
    let stage = |drift: &Drift| match drift.subject {
        Subject::Missing(_) => 0,
        Subject::Field(_) | Subject::Right(..) => 1,
        Subject::Extra(_) => 2,
    };
    loop {
        let mut open = accepted.lacking(name, &comparison.drift);
        // Accounts, rights and Services are all known by their workload.
        let objects = &comparison.followed.manifests.objects;
        let is_adrift = |drift: &&Drift| matches!(drift.subject, Subject::Missing(from) if comparison.has_changed_kind(&objects[from]));
        if open.iter().any(is_adrift) {
            break;
        }
        open.retain(|drift| {
            !tried.contains(&key(drift)) && !accepted.is_edited_in_chart(name, drift)
        });
        let Some(first) = open.iter().min_by_key(|drift| stage(drift)) else { break };
        let is_alike = |drift: &&&Drift| {
            drift.object == first.object
                && std::mem::discriminant(&drift.subject) == std::mem::discriminant(&first.subject)
        };
        let batch: Vec<Key> = open.iter().filter(is_alike).map(|drift| key(drift)).collect();
        tried.extend(batch.iter().cloned());
        let mut batches = vec![batch];
        while let Some(mut batch) = batches.pop() {
            let keys: HashSet<(&str, &str)> =
                batch.iter().map(|(object, field)| (object.as_str(), field.as_str())).collect();
            match comparison.settled(renderer, &keys) {
                Some(next) => {
                    // What only a dropped object has referred to can go now.
                    if next.chart.len() < comparison.chart.len() {
                        tried.retain(|(_, field)| !field.is_empty());
                    }
                    comparison = next;
                }
                None if batch.len() > 1 => {
                    batches.extend([batch.split_off(batch.len() / 2), batch])
                }
                None => {}
            }
        }
    }
    let open = accepted.lacking(name, &comparison.drift);
    let mut left = comparison.report(open.iter().copied(), folder);
    for (reported, drift) in left.iter_mut().zip(super::drift::joined(open)) {
        reported.help = Some(match accepted.is_edited_in_chart(name, &drift) {
            true => format!(
                "the chart's side was edited: accept it anew, or delete its entry from {}",
                super::FILE_NAME
            ),
            false => comparison.by_hand(&drift),
        });
    }
    Synced { comparison, left }
}

/// What one attempt is to do: the ways to do it, and the rendered objects that it may change.
#[derive(Default)]
struct Attempt {
    steps: Vec<Vec<Way>>,
    targets: BTreeSet<usize>,
}

impl<'a> Comparison<'a> {
    fn settled(&self, renderer: &Renderer, keys: &HashSet<(&str, &str)>) -> Option<Self> {
        let drift: Vec<&Drift> =
            self.drift.iter().filter(|drift| keys.contains(&drift.key())).collect();
        let (templates, mut attempt) = (Templates::new(&self.files), Attempt::default());
        match &drift.first()?.subject {
            Subject::Missing(from) => attempt.steps.push(self.additions(&templates, *from)),
            Subject::Extra(at) => self.plan_removal(&templates, *at, &mut attempt),
            Subject::Field(from) => {
                let (to, object) =
                    (self.pairs.objects[*from]?, &self.followed.manifests.objects[*from]);
                let new = self.merge(*from, &mut |difference| {
                    keys.contains(&(&drift[0].object, &difference.field))
                })?;
                let source = object.is(kube::CRD).then_some(object.source.text.as_str());
                attempt.steps.push(self.edits(&templates, to, &new, source));
                attempt.targets.insert(to);
            }
            Subject::Right(holder, _) => self.plan_rights(&templates, holder, &drift, &mut attempt),
        }
        let known: HashSet<_> = self
            .drift
            .iter()
            .filter(|drift| !keys.contains(&drift.key()))
            .map(|drift| (drift.key(), &drift.sides))
            .collect();
        together(attempt.steps).iter().filter(|way| !way.is_empty()).find_map(|way| {
            let files = spliced(&self.files, way)?;
            let render = renderer.again(&files, (&self.files, &self.chart)).ok()?;
            // A default may rightly reach several objects, but the text of a template is one object's.
            let sets_defaults = way.iter().any(|splice| {
                splice.file.ends_with("values.yaml") || splice.file.ends_with("Chart.yaml")
            });
            let is_untouched = |(at, old): (usize, &Installed)| {
                let new = render.iter().find(|new| new.object.id == old.object.id);
                attempt.targets.contains(&at)
                    || old.is_optional
                    || new.is_some_and(|new| sets_defaults || is_same(&old.object, &new.object))
            };
            self.chart.iter().enumerate().all(is_untouched).then_some(())?;
            let next = Comparison::of(self.followed, files, render).ok()?;
            let is_known = |drift: &Drift| known.contains(&(drift.key(), &drift.sides));
            next.drift.iter().all(is_known).then_some(next)
        })
    }

    /// The ways to have an object of the render come out as `new`.
    pub(super) fn edits<'t>(
        &'t self,
        templates: &'t Templates<'t>,
        at: usize,
        new: &Node,
        source: Option<&'t str>,
    ) -> Vec<Way> {
        let Installed { object, file, .. } = &self.chart[at];
        edits(Patcher { templates, names: &self.names, source }, file, object, new)
    }

    fn plan_removal<'t>(&self, templates: &'t Templates<'t>, at: usize, attempt: &mut Attempt) {
        if attempt.targets.insert(at) {
            attempt.steps.push(self.removals(templates, at));
        }
    }

    fn plan_rights<'t>(
        &'t self,
        templates: &'t Templates<'t>,
        holder: &str,
        drift: &[&Drift],
        attempt: &mut Attempt,
    ) {
        let holder = &self.holders[holder];
        let rights = |side: usize| -> BTreeSet<Permission> {
            let of_side = drift.iter().filter(|drift| drift.sides[side].is_some());
            of_side
                .filter_map(|drift| {
                    if let Subject::Right(_, right) = &drift.subject {
                        Some(right.clone())
                    } else {
                        None
                    }
                })
                .collect()
        };
        let (mut lacking, extra, needed) = (rights(0), rights(1), rights::all(&holder.wanted));
        // A wider right that goes may have covered one that is still needed.
        let granted = rights::all(&holder.granted);
        let left = &granted - &extra;
        lacking.extend(
            needed.into_iter().filter(|right| right.is_among(&granted) && !right.is_among(&left)),
        );
        let mut added: BTreeMap<usize, BTreeSet<Permission>> = BTreeMap::new();
        for source in &holder.wanted {
            let from_here = &lacking & &source.permissions;
            lacking = &lacking - &from_here;
            match self.home_for(holder, source) {
                _ if from_here.is_empty() => {}
                Some(role) => added.entry(role).or_default().extend(from_here),
                None => {
                    let role = source.role.filter(|role| self.pairs.objects[*role].is_none());
                    attempt.steps.extend(
                        role.into_iter()
                            .chain(source.binding)
                            .map(|from| self.additions(templates, from)),
                    );
                }
            }
        }
        for grant in &holder.granted {
            let (added, removed) = (
                grant.role.and_then(|role| added.remove(&role)).unwrap_or_default(),
                &extra & &grant.permissions,
            );
            if added.is_empty() && removed.is_empty() {
                continue;
            }
            let role = grant.role.map(|role| (role, &self.chart[role].object.root));
            let mut rules = role
                .map(|(_, root)| regrouped(root["rules"].items(), &grant.reach, &added, &removed))
                .unwrap_or_default();
            match role.filter(|_| !rules.is_empty() || grant.binding.is_none()) {
                Some((at, root)) => {
                    self.put_tokens(&mut rules, root);
                    let mut new = root.clone();
                    new.set("rules", Node::list(rules));
                    attempt.steps.push(self.edits(templates, at, &new, None));
                    attempt.targets.insert(at);
                }
                None => [grant.role, grant.binding]
                    .into_iter()
                    .flatten()
                    .for_each(|at| self.plan_removal(templates, at, attempt)),
            }
        }
    }

    /// Has the names that are new in some rules follow the release, as the objects that they name do.
    fn put_tokens(&self, rules: &mut [Node], old: &Node) {
        const NAMES: &str = "rules.*.resourceNames.*";
        let tokens: Vec<&Node> =
            self.wanted.iter().flat_map(|root| root.select(NAMES)).map(|(_, name)| name).collect();
        for rule in rules {
            let is_new = |name: &Node| old.select(NAMES).iter().all(|(_, known)| *known != name);
            let token = |name: &Node| {
                tokens
                    .iter()
                    .copied()
                    .find(|token| is_new(name) && self.names.plain(token.text()) == name.text())
            };
            let names = Node::list(
                rule["resourceNames"]
                    .items()
                    .iter()
                    .map(|name| token(name).unwrap_or(name).clone()),
            );
            if names.has_children() {
                rule.set("resourceNames", names);
            }
        }
    }

    /// What a person has to do where no edit would work.
    fn by_hand(&self, drift: &Drift) -> String {
        let yaml = |node: &Node| {
            self.names.fill(&Style::default().children(node, 2), true).unwrap_or_default()
        };
        let objects = &self.followed.manifests.objects;
        match &drift.subject {
            Subject::Missing(from) | Subject::Field(from)
                if self.followed.is_secret(&objects[*from]) =>
            {
                "it has data that is not to be copied: have the chart take that from a value".into()
            }
            Subject::Missing(from) if self.has_changed_kind(&objects[*from]) => {
                super::objects::CHANGED_KIND.into()
            }
            Subject::Missing(from) => {
                format!("add a template for it; it is at {}", objects[*from].place())
            }
            Subject::Extra(at) => self.reason_to_keep(*at).unwrap_or("remove it by hand").into(),
            _ if drift.sides[0].is_none() => "remove it by hand".into(),
            Subject::Right(holder, right) => {
                let needed = rights::all(&self.holders[holder].wanted);
                let verbs =
                    needed.into_iter().filter(|other| other.target() == right.target()).collect();
                let rules = regrouped(&[], &right.namespace, &verbs, &BTreeSet::new());
                if right.is_single() {
                    format!("grant it by hand:\n{}", yaml(&Node::list(rules)))
                } else {
                    "bind that role by hand".into()
                }
            }
            Subject::Field(from) => {
                let mut wanted = Node::default();
                self.merge(*from, &mut |difference| {
                    if difference.field == drift.field {
                        wanted = difference.wanted;
                    }
                    false
                });
                format!("have the template render this:\n{}", yaml(&wanted))
            }
        }
    }
}

/// The ways to have an object that a template renders come out as `new`.
pub(super) fn edits<'t>(patcher: Patcher<'t>, file: &str, object: &Object, new: &Node) -> Vec<Way> {
    let templates = patcher.templates;
    let origins = templates.origins(file, object);
    let Some(origin) = origins.first() else { return Vec::new() };
    let name = |site: &Site<'t>| {
        Some(site.file.value(site.file.child(site.file.child(site.block, "metadata")?, "name")?))
    };
    // The same object may stand in a branch that is off by default, and a ClusterRole there as a Role.
    let is_role = rbac::is_role(object);
    let rules = |site: &Site<'t>| {
        site.children()
            .find(|child| child.block.is_key("rules"))
            .map_or(0.0, |rules| rules.likeness(&object.root["rules"]))
    };
    let is_twin = |site: &Site<'t>| {
        let is_namesake = name(site).is_some() && name(site) == name(origin);
        let is_of_kind = origins.iter().any(|other| std::ptr::eq(other.block, site.block));
        !std::ptr::eq(site.block, origin.block)
            && if is_role {
                rules(site) >= if is_namesake { 0.5 } else { 0.95 }
            } else {
                is_namesake && is_of_kind
            }
    };
    let paths = templates.paths().filter(|path| {
        *path == file || is_role && path.starts_with("templates/") && !path.contains("crd")
    });
    let twins = paths.flat_map(|path| templates.documents(path)).filter(is_twin);
    let of_twins: Vec<Vec<Way>> = twins
        .filter_map(|twin| Some(vec![patcher.ways(&twin, &object.root, new).into_iter().next()?]))
        .collect();
    let each = origins.iter().take(3).map(|origin| patcher.ways(origin, &object.root, new));
    let mut ways: Vec<Vec<Way>> = each.collect();
    if !of_twins.is_empty() {
        ways.insert(0, together([vec![ways[0].clone()], of_twins].concat()));
    }
    ways.concat()
}

/// Whether two renders of an object are the same, but for checksums and what is made anew in each.
fn is_same(old: &Object, new: &Object) -> bool {
    let is_incidental =
        |path: &crate::yaml::Path| path.keys().any(|key| key == "annotations" || key == "caBundle");
    old.is(kube::SECRET) || old.root.differences(&new.root).iter().all(is_incidental)
}
