//! Adds a template for an object that the chart lacks, and takes out one that the manifests have dropped.

use super::Comparison;
use super::pairing::pod_of;
use super::render::Installed;
use super::template::{Site, Splice, Style, Templates, Way, reindented};
use crate::helm::{KEEP_POLICY, files};
use crate::kube::{self, Image, Manifests, Object, Scopes, rbac};
use crate::project::references::{self, References, Target};
use crate::yaml::{Node, Path};

pub const CHANGED_KIND: &str =
    "the workload has another kind now: change that in its template by hand, and sync again";
/// Stands for labels that are copied from another template.
const LABELS: &str = "kustochart0labels";

impl Comparison<'_> {
    /// The ways to add an object of the manifests: under the condition of its siblings, or else without.
    pub(super) fn additions<'t>(&self, templates: &'t Templates<'t>, from: usize) -> Vec<Way> {
        let object = &self.followed.manifests.objects[from];
        if self.followed.is_secret(object) || self.has_changed_kind(object) {
            return Vec::new();
        }
        let is_ours = |one: &&Installed| self.files.contains_key(&one.file) && !one.is_optional;
        let of_kind =
            self.chart.iter().filter(is_ours).find(|one| one.object.id.kind == object.id.kind);
        let is_of_rbac = |one: &&Installed| {
            [&one.object, object].iter().all(|either| either.id.group == kube::RBAC_GROUP)
        };
        let sibling = of_kind.or_else(|| self.chart.iter().filter(is_ours).find(is_of_rbac));
        let is_beside =
            |one: &&Installed| object.is(kube::CRD) || one.file.starts_with("templates/");
        let sibling = sibling.filter(is_beside).and_then(|one| {
            Some((one, templates.origins(&one.file, &one.object).into_iter().next()?))
        });
        let path = self.new_path(object, sibling.as_ref().map(|(_, site)| site.file.path));
        let is_template = path.split('/').any(|folder| folder == "templates");

        let mut root = self.wanted[from].clone();
        root.remove_at(&Path::of("metadata.labels").key("app.kubernetes.io/managed-by"));
        let is_kept = sibling
            .as_ref()
            .is_none_or(|(one, _)| one.object.annotations().get(KEEP_POLICY).is_some());
        if is_template && is_kept && kube::DATA_KINDS.iter().any(|kind| object.is(*kind)) {
            root.put(&Path::of("metadata.annotations").key(KEEP_POLICY), "keep".into());
        }
        let mut copied = self.take_selectors(templates, object, &mut root);
        // Unless something selects the object by its labels, it gets those of its sibling.
        let is_selected = |object: &Object| {
            object.is(kube::SERVICE) || object.labels().keys().any(|key| key.contains("aggregate"))
        };
        if let Some((one, _)) = sibling
            .as_ref()
            .filter(|(one, _)| is_template && !is_selected(object) && !is_selected(&one.object))
            && let Some((site, true)) =
                templates.locate(&one.file, &one.object, &Path::of("metadata.labels"))
        {
            root.put(
                &Path::of("metadata.labels"),
                format!("{LABELS}{}z", copied.len()).as_str().into(),
            );
            copied.push(site);
        }
        let style =
            sibling.as_ref().map(|(_, site)| Style::of(site.file, None)).unwrap_or_default();
        let Some(mut text) = self.names.fill(&style.children(&root, 0), is_template) else {
            return Vec::new();
        };
        for (number, Site { file, block, .. }) in copied.iter().enumerate() {
            let token = format!(" {LABELS}{number}z\n");
            let Some(at) = text.find(&token) else { continue };
            let line = text[..at].rsplit('\n').next().unwrap_or_default();
            let column = line.len() - line.trim_start_matches([' ', '-']).len();
            let written = &file.text[file.text[..block.value.start].trim_end().len()
                ..file.balanced(block.start, block.end)];
            let (first, rest) = written.split_once('\n').unwrap_or((written, ""));
            let [first, rest] =
                [first.trim(), rest].map(|lines| reindented(lines, block.column, column));
            let first = if first.is_empty() { first } else { format!(" {}", first.trim()) };
            text.replace_range(at..at + token.len(), &format!("{first}\n{rest}"));
        }

        // The switch of what it needs governs it too, and so does the `rbac.create` or `crds.install` of its siblings.
        let needed = self
            .followed
            .references
            .all()
            .filter(|(_, uses)| uses.iter().any(|one| one.field.object.0 == from));
        let twins = self.followed.manifests.objects.iter().zip(&self.pairs.objects);
        let needed: Vec<&Target> = needed.map(|(target, _)| target).collect();
        let mut optional = (twins.filter(|(other, _)| needed.contains(&&Target::of(other))))
            .filter_map(|(_, twin)| Some(&self.chart[(*twin)?]).filter(|twin| twin.is_optional));
        let needed = optional
            .find_map(|twin| templates.origins(&twin.file, &twin.object).into_iter().next());
        let sibling =
            sibling.filter(|_| object.is(kube::CRD) || object.id.group == kube::RBAC_GROUP);
        let is_needed = needed.is_some();
        let condition =
            needed.or(sibling.map(|(_, site)| site)).and_then(|Site { file, block, .. }| {
                let branch = file
                    .actions
                    .around(block.start)
                    .next()
                    .filter(|branch| !branch.has_alternative)?;
                Some(file.code(&branch.open)).filter(|code| code.starts_with("if "))
            });
        let governed = condition.map(|code| format!("{{{{- {code} }}}}\n{text}{{{{- end }}}}\n"));
        governed
            .into_iter()
            .chain((!is_needed).then_some(text))
            .map(|text| vec![Splice { file: path.clone(), range: 0..0, text }])
            .collect()
    }

    /// Whether a workload runs a program that another has on the other side only. The chart's values are tied to
    /// its own, so a plain template could not take its place.
    pub(super) fn has_changed_kind(&self, workload: &Object) -> bool {
        let programs = |object: &Object| {
            let containers = pod_of(object)["containers"].items().iter();
            Vec::from_iter(
                containers.map(|container| Image::split(container["image"].text()).name()),
            )
        };
        let is_alike = |other: &Object| {
            other.id.kind != workload.id.kind
                && programs(other).iter().any(|image| programs(workload).contains(image))
                || other.id.kind != workload.id.kind
                    && !programs(other).is_empty()
                    && other.id.name == workload.id.name
        };
        let mut ours = self.followed.manifests.objects.iter().zip(&self.pairs.objects);
        let mut theirs = self
            .chart
            .iter()
            .enumerate()
            .filter(|(at, one)| !one.is_optional && !self.is_foreign(*at));
        !programs(workload).is_empty()
            && (ours.any(|(other, twin)| twin.is_none() && is_alike(other))
                || theirs.any(|(at, one)| {
                    !self.pairs.objects.contains(&Some(at)) && is_alike(&one.object)
                }))
    }

    /// Why an object of the render has to stay, if it does.
    pub(super) fn reason_to_keep(&self, at: usize) -> Option<&'static str> {
        let object = &self.chart[at].object;
        let is_in_use = || {
            let others =
                self.chart.iter().filter(|one| !one.is_optional && !one.object.is(kube::CRD));
            let home = Some(self.followed.namespace().to_owned());
            let Ok(render) = Manifests::new(
                others.map(|one| one.object.clone()).collect(),
                home,
                Scopes::default(),
            ) else {
                return false;
            };
            let references = References::find(&render);
            let mut uses = references.to(&Target::of(object)).iter().map(|one| &one.field);
            uses.any(|field| {
                let user = &render[field.object];
                user.id != object.id
                    && !rbac::is_binding(user)
                    && references::is_needed(user, &field.path)
            })
        };
        if kube::DATA_KINDS.iter().any(|kind| object.is(*kind)) || object.id.kind == "StatefulSet" {
            Some("it may hold data, so remove it by hand if that can go")
        } else if self.has_changed_kind(object) {
            Some(CHANGED_KIND)
        } else {
            is_in_use().then_some("the chart still refers to it, so remove both by hand")
        }
    }

    fn new_path(&self, object: &Object, sibling: Option<&str>) -> String {
        let folder = sibling
            .and_then(|path| path.rsplit_once('/'))
            .map_or("templates", |(folder, _)| folder);
        let chart =
            crate::helm::ChartYaml::of(&self.files).map(|chart| chart.name).unwrap_or_default();
        let name = object.id.stable_name();
        let stem = match name.split_once('.').filter(|_| object.is(kube::CRD)) {
            Some((plural, group))
                if sibling
                    .is_some_and(|path| files::is_in_crds_folder(path) && path.contains('_')) =>
            {
                format!("{group}_{plural}")
            }
            Some(_) => name.to_owned(),
            None => {
                let (name, kind) = (
                    name.strip_prefix(&format!("{chart}-")).unwrap_or(name),
                    object.id.kind.to_lowercase(),
                );
                if name.ends_with(&kind) { name.to_owned() } else { format!("{name}-{kind}") }
            }
        };
        let stem = stem
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c), "-");
        let stem = stem.trim_start_matches(['.', '_']);
        let paths = (1..).map(|count| {
            if count == 1 {
                format!("{folder}/{stem}.yaml")
            } else {
                format!("{folder}/{stem}-{count}.yaml")
            }
        });
        paths.into_iter().find(|path| !self.files.contains_key(path)).unwrap_or_default()
    }

    /// Has each selector of a new object pick the chart's pods or Services. The result has the labels to copy for that.
    fn take_selectors<'t>(
        &self,
        templates: &'t Templates<'t>,
        object: &Object,
        root: &mut Node,
    ) -> Vec<Site<'t>> {
        let mut copied = Vec::new();
        let own_pods = kube::workload_kind(&object.id).is_some();
        let patterns =
            ["spec.selector", "spec.selector.matchLabels", "spec.podSelector.matchLabels"];
        for (path, labels) in
            patterns.iter().filter(|_| !own_pods).flat_map(|pattern| object.root.select(pattern))
        {
            let selector = Node::map([("matchLabels", labels.clone())]);
            let labels_of = |(other, twin): (&Object, &Option<usize>)| {
                let twin = &self.chart[(*twin)?];
                let (theirs, field) = match kube::workload_kind(&other.id) {
                    _ if object.is(kube::SERVICE_MONITOR) => {
                        (other.labels(), other.is(kube::SERVICE).then_some("metadata.labels")?)
                    }
                    Some(kind) if !pod_of(&twin.object).is_null() => (
                        &other.root.at(&Path::of(kind.pod_template))["metadata"]["labels"],
                        "spec.selector.matchLabels",
                    ),
                    _ => return None,
                };
                (labels.has_children() && kube::selects(&selector, theirs))
                    .then_some((twin, Path::of(field)))
            };
            let Some((twin, field)) =
                self.followed.manifests.objects.iter().zip(&self.pairs.objects).find_map(labels_of)
            else {
                continue;
            };
            match templates.locate(&twin.file, &twin.object, &field) {
                Some((site, true)) => {
                    root.put(&path, format!("{LABELS}{}z", copied.len()).as_str().into());
                    copied.push(site);
                }
                _ => root.put(&path, twin.object.root.at(&field).clone()),
            }
        }
        copied
    }

    /// The ways to take an object out of its template.
    pub(super) fn removals<'t>(&self, templates: &'t Templates<'t>, at: usize) -> Vec<Way> {
        let Installed { object, file, .. } = &self.chart[at];
        if self.reason_to_keep(at).is_some() {
            return Vec::new();
        }
        let removal = |Site { file, block, .. }: Site| {
            let mut range = file.extent(block);
            let (before, after) = (file.text[..range.start].trim_end(), &file.text[range.end..]);
            if file.documents.len() == 1 && !file.text.contains("define ") {
                range = 0..file.text.len();
            } else if before.ends_with("---") {
                range.start = before.len() - "---".len();
            } else if after.starts_with("---") {
                range.end = file.line_end(range.end);
            }
            vec![Splice { file: file.path.into(), range, text: String::new() }]
        };
        templates.origins(file, object).into_iter().map(removal).collect()
    }
}
