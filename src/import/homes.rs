//! Decides where each object of the old chart goes: to one of the manifests, an option, the overlay or the layer.

use std::collections::BTreeSet;

use super::layer::{Layer, Member, Origin};
use super::old_chart::OldChart;
use super::workbench::{Loaded, Workbench};
use super::{pairing, tree};
use crate::check::effects::{Behaviour, Seen, Trial};
use crate::helm::{Key, files};
use crate::kube::{self, Object};
use crate::yaml::{Data, Node};

pub struct Homes {
    pub layer: Layer,
    pub options: Vec<TreeOption>,
    /// The templates that go into the overlay as they are.
    pub templates: BTreeSet<String>,
    /// The objects of the manifests for which the old template stays in use.
    pub replaced: BTreeSet<String>,
    /// The objects that have no place, since their content is random.
    pub homeless: Vec<String>,
    /// The CRDs of the manifests in whose place the overlay has the old files.
    pub excluded: Vec<String>,
}

/// A switch whose objects the project's kustomize tree has.
pub struct TreeOption {
    pub key: Key,
    pub folders: Vec<String>,
}

/// What an earlier attempt has shown not to work.
#[derive(Default)]
pub struct Barred {
    pub options: BTreeSet<Key>,
    pub templates: BTreeSet<String>,
}

impl Homes {
    pub fn find(
        old: &OldChart,
        manifests: &[Loaded],
        barred: &Barred,
        workbench: &mut Workbench,
    ) -> Self {
        let mut layer =
            Layer::new(old, manifests, workbench.request.flags.source_namespace.clone());
        let objects: Vec<&Object> = manifests.iter().flat_map(|loaded| &loaded.objects).collect();
        for (name, at) in pairing::pair(old, &unplaced(old, &layer), &objects) {
            layer.members[at].old_name = Some(name);
        }

        let mut homes = Self {
            layer,
            options: Vec::new(),
            templates: BTreeSet::new(),
            replaced: BTreeSet::new(),
            homeless: Vec::new(),
            excluded: Vec::new(),
        };
        for behaviour in
            old.behaviours.iter().filter(|own| !barred.options.contains(&own.value.key))
        {
            homes.find_in_tree(old, behaviour, workbench);
        }
        homes.exclude_converted_crds(old);
        homes.place_the_rest(old, barred);
        homes.find_replaced(old, barred);
        homes
            .templates
            .extend(unseen_templates(old).filter(|path| !barred.templates.contains(path)));
        homes
    }

    fn find_in_tree(&mut self, old: &OldChart, behaviour: &Behaviour, workbench: &mut Workbench) {
        let is_plain_switch = |trial: &&Trial| {
            trial.context.is_empty() && matches!(trial.setting.value.data, Data::Bool(_))
        };
        let Some(trial) = behaviour.trials.iter().find(is_plain_switch) else { return };
        let is_switched = |name: &&str| {
            let change = trial
                .changes
                .iter()
                .find(|change| change.is_of_whole_object() && change.object == *name);
            change.is_some_and(|change| change.after.is_some() == trial.setting.value.is_true())
        };
        let wanted = |layer: &Layer| {
            unplaced(old, layer).into_iter().filter(is_switched).collect::<Vec<_>>()
        };
        let kinds: Vec<&str> =
            wanted(&self.layer).iter().map(|name| old.objects[*name].id.kind.as_str()).collect();
        if kinds.is_empty() {
            return;
        }

        let mut folders = Vec::new();
        for folder in
            tree::spare_folders(workbench.request.root, workbench.request.manifests, &kinds)
        {
            let Ok(objects) = workbench.load(&folder) else { continue };
            let pairs =
                pairing::pair(old, &wanted(&self.layer), &objects.iter().collect::<Vec<_>>());
            if pairs.len() == objects.len()
                && !objects.iter().any(|object| self.layer.has_like(object))
            {
                for (name, at) in pairs {
                    self.layer.add_of_option(&objects[at], self.options.len(), name);
                }
                folders.push(folder);
            }
        }
        if !folders.is_empty() {
            self.options.push(TreeOption { key: behaviour.value.key.clone(), folders });
        }
    }

    /// Our CRDs have their conversion webhook follow the release, which one in crds/ cannot. It has to stay there.
    fn exclude_converted_crds(&mut self, old: &OldChart) {
        let is_converted = |seen: &&Seen| {
            files::is_in_crds_folder(&seen.file)
                && seen.written["spec"]["conversion"]["strategy"].text() == "Webhook"
        };
        let files: BTreeSet<&String> =
            old.objects.values().filter(is_converted).map(|seen| &seen.file).collect();
        for member in &mut self.layer.members {
            if member.old_name.take_if(|name| files.contains(&old.objects[name].file)).is_some() {
                self.excluded.push(member.target());
            }
        }
    }

    /// A template can only be taken whole, so an object that shares one with the manifests goes into the layer.
    fn place_the_rest(&mut self, old: &OldChart, barred: &Barred) {
        let mut added = Vec::new();
        for name in unplaced(old, &self.layer) {
            let seen = &old.objects[name];
            let is_allowed = !barred.templates.contains(&seen.file);
            let is_computed = seen.is_random() || seen.id.is(kube::CRD);
            match self.placed_from(old, &seen.file).as_slice() {
                [] if is_allowed => _ = self.templates.insert(seen.file.clone()),
                [only]
                    if is_allowed
                        && is_computed
                        && kube::workload_kind(&old.objects[only].id).is_none() =>
                {
                    self.replaced.insert(only.clone());
                }
                _ if is_computed => self.homeless.push(name.to_owned()),
                _ => added.push(name),
            }
        }
        added.retain(|name| {
            self.replaced.iter().all(|other| old.objects[other].file != old.objects[*name].file)
        });
        self.layer.add_from(old, &added);
    }

    /// The objects of a template that the manifests or an option have.
    fn placed_from(&self, old: &OldChart, file: &str) -> Vec<String> {
        let names = self.layer.members.iter().filter_map(|member| member.old_name.clone());
        names.filter(|name| old.objects[name].file == file).collect()
    }

    /// Rules set the fields of a file, but cannot say that a template writes it anew.
    fn find_replaced(&mut self, old: &OldChart, barred: &Barred) {
        for member in self.layer.members.iter().filter(|member| member.id.is(kube::CONFIG_MAP)) {
            let Some(name) = member.old_name.as_ref().filter(|_| member.origin != Origin::OldChart)
            else {
                continue;
            };
            let file = &old.objects[name].file;
            let is_alone = self.placed_from(old, file).len() == 1;
            if is_alone && !barred.templates.contains(file) && self.is_computed(old, member, name) {
                self.replaced.insert(name.clone());
            }
        }
    }

    fn is_computed(&self, old: &OldChart, member: &Member, name: &str) -> bool {
        let is_chosen = |trial: &Trial| {
            let mut in_data = trial.changes.iter().filter(|change| {
                change.object == name && change.address.keys().next() == Some("data")
            });
            trial.is_a_choice()
                && in_data.any(|change| change.after.as_ref() != Some(&trial.setting.value))
        };
        let has_other_names = |entry: &str, text: &Node| {
            let written = member.root["data"][entry].text();
            old.marks.occur_in(text.text())
                && self.layer.translate_text(text.text()).trim() != written.trim()
        };
        old.behaviours.iter().flat_map(|behaviour| &behaviour.trials).any(is_chosen)
            || old.objects[name].written["data"]
                .entries()
                .iter()
                .any(|(entry, text)| has_other_names(entry, text))
    }

    /// Whether rules have to say what happens to this object.
    pub fn is_ruled(&self, name: &str) -> bool {
        self.layer.member(name).is_some() && !self.replaced.contains(name)
    }
}

fn unplaced<'a>(old: &'a OldChart, layer: &Layer) -> Vec<&'a str> {
    let own = old
        .objects
        .iter()
        .filter(|(name, seen)| !seen.is_of_dependency() && layer.member(name).is_none());
    own.map(|(name, _)| name.as_str()).collect()
}

/// The templates that gave nothing in any render. They may ask for an API or a Kubernetes that Helm did not assume.
fn unseen_templates(old: &OldChart) -> impl Iterator<Item = String> {
    let is_unseen = |path: &&String| {
        old.objects.values().all(|seen| seen.file != **path) && old.text_of(path).contains("kind:")
    };
    old.object_templates().filter(is_unseen).cloned()
}
