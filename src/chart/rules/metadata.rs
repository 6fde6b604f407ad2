//! Labels and annotations: Helm's conventional ones, and those that the installer adds.

use super::Context;
use super::setting::{Setting, Site};
use crate::chart::template::{Entry, Expr, Layout, Lifted, Tree};
use crate::chart::{Draft, Placement, Template};
use crate::helm::Key;
use crate::kube::Shape;
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Path};

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

pub fn apply<'a>(_: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let is_templated =
        |template: &Template| matches!(template.placement, Placement::Template | Placement::Crd);
    if !draft.templates.iter().any(is_templated) {
        return Ok(());
    }
    let labels =
        "Labels for every object and pod. A label that an object sets itself keeps its value.";
    Setting::new(Key::of("global.commonLabels"), Shape::TEXT_MAP, labels).declare(draft)?;
    Setting::new(
        Key::of("global.commonAnnotations"),
        Shape::TEXT_MAP,
        "Annotations for every object.",
    )
    .declare(draft)?;

    // Labels and annotations that are exposed as a whole still gain the chart's own.
    let exposed: Vec<Site> =
        draft.claims.iter().map(|claim| (claim.template, claim.path.clone())).collect();
    for (index, path) in exposed {
        let key = Key::top("metadata");
        if path == Path::of("metadata.labels") {
            offer_labels(draft, &[index], key, "")?;
        } else if path == Path::of("metadata.annotations") {
            offer_annotations(draft, index, key, String::new())?;
        }
    }
    for template in draft.templates.iter_mut().filter(|template| is_templated(template)) {
        if let Some(labels) = template
            .tree
            .ensure(&Path::of("metadata.labels"))
            .and_then(|entry| entry.tree.entries())
        {
            labels.retain(|label| label.key.as_deref() != Some(MANAGED_BY));
            let arguments = arguments(template.extra_labels.take(), labels);
            labels.push(Entry::new(
                None,
                Tree::Computed(Expr::helper("labels", arguments), Layout::Splice),
            ));
        }
        let path = Path::of("metadata.annotations");
        let own = template.tree.entry(&path).and_then(|entry| entry.tree.entries());
        let annotations = Expr::helper(
            "annotations",
            arguments(template.extra_annotations.take(), own.map_or(&[], |own| own)),
        );
        template.tree.extend(&path, annotations, Expr::Bound);
    }
    Ok(())
}

fn arguments(extra: Option<Expr>, own: &[Entry]) -> Vec<(&'static str, Expr)> {
    let own = Expr::strings(own.iter().filter_map(|entry| entry.key.as_deref()));
    [("root", Expr::Root)]
        .into_iter()
        .chain(extra.map(|extra| ("extra", extra)))
        .chain([("own", own)])
        .collect()
}

/// Lets the installer add labels to an object.
pub fn offer_labels(draft: &mut Draft, templates: &[usize], key: Key, of_what: &str) -> Result<()> {
    let setting = Setting::new(key, Shape::TEXT_MAP, format!("More labels for {of_what}."));
    let value = declare_labels(draft, (templates[0], Path::of("metadata.labels")), setting)?;
    templates
        .iter()
        .for_each(|&template| draft.templates[template].extra_labels = Some(value.clone()));
    Ok(())
}

/// The value that adds to some labels. Even if they are exposed, those of the manifests keep their values.
pub fn declare_labels(draft: &mut Draft, site: Site, setting: Setting) -> Result<Expr> {
    let Some(moved) = setting.moved(draft, &site) else { return setting.declare(draft) };
    let template = &mut draft.templates[site.0];
    let written = template.written.map(|root| root.at(&site.1)).filter(|labels| labels.is_map());
    if let Some(entry) = template.tree.entry(&site.1) {
        *entry = Entry::new(
            Some("labels"),
            Tree::literal(written.cloned().unwrap_or_else(Node::empty_map)),
        );
    }
    Ok(moved)
}

/// Lets the installer change the annotations of an object.
pub fn offer_annotations(
    draft: &mut Draft,
    template: usize,
    key: Key,
    description: String,
) -> Result<()> {
    let value =
        lift_annotations(draft, template, &Path::of("metadata.annotations"), key, description)?;
    draft.templates[template].extra_annotations = Some(value);
    Ok(())
}

/// Moves the annotations at a path into a value, but for those that a default cannot hold.
pub fn lift_annotations(
    draft: &mut Draft,
    template: usize,
    path: &Path,
    key: Key,
    description: String,
) -> Result<Expr> {
    let setting = Setting::new(key, Shape::TEXT_MAP, description);
    let moved = setting.moved(draft, &(template, path.clone()));
    let is_dropped = draft.drops.covers(&setting.key);
    let none = Expr::Constant(serde_json::Value::Null);
    let is_plain = |entry: &Entry| {
        entry.is_unconditional()
            && Lifted::from(&entry.tree).is_some_and(|lifted| lifted.default.as_str().is_some())
    };
    let mut lifted = Lifted::default();
    match draft.templates[template].tree.entry(path) {
        Some(entry) if moved.is_some() => {
            *entry = Entry::new(Some("annotations"), Tree::Map(Vec::new()))
        }
        Some(entry) if !is_dropped => {
            if let Some(entries) = entry.tree.entries()
                && let Some(plain) = Lifted::from(&Tree::Map(
                    entries.iter().filter(|entry| is_plain(entry)).cloned().collect(),
                ))
            {
                entries.retain(|entry| !is_plain(entry));
                lifted = plain;
            }
        }
        _ => {}
    }
    moved.map_or_else(|| Ok(setting.declare_lifted(draft, &lifted)?.unwrap_or(none)), Ok)
}

/// Tells Helm to leave the object in place, always or under a condition.
pub fn keep_on_uninstall(template: &mut Template, condition: Option<Expr>) {
    if let Some(entry) =
        template.tree.ensure(&Path::of("metadata.annotations").key("helm.sh/resource-policy"))
    {
        entry.tree = Tree::literal("keep");
        entry.conditions.extend(condition);
    }
}
