//! Images as values: those of containers, and those that a program is handed.

use std::collections::HashMap;

use super::Context;
use super::setting::{Setting, lift};
use crate::chart::Draft;
use crate::chart::template::{Expr, Piece, Tree};
use crate::helm::{Key, key};
use crate::kube::{self, Image, Object, Shape};
use crate::project::helper_images::{self, HelperImage, PULL_POLICIES};
use crate::project::keys;
use crate::project::references::Target;
use crate::project::workloads::Container;
use crate::support::diagnostic::{Lint, Result, Warning};

const OPTIONAL_POLICY: Shape = Shape::OneOf(&["", "Always", "IfNotPresent", "Never"]);

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    // For each workload, the images that its containers run.
    let mut running: HashMap<usize, Vec<(&Container, Piece)>> = HashMap::new();
    for workload in context.workloads {
        for container in &workload.containers {
            if container.key != workload.key {
                draft
                    .values
                    .describe(&container.key, format!("The {} container.", container.name()));
            }
            let image = offer_container(draft, workload.index, container)?;
            running
                .entry(workload.index)
                .or_default()
                .extend(image.map(|image| (container, image)));
        }
    }

    let mut helpers = Vec::new();
    for (index, object) in context.objects(|object| !object.is(kube::CRD)) {
        for helper in helper_images::find(object) {
            // A ConfigMap hands its entries to the workloads that read it.
            let readers = context
                .references
                .to(&Target::of(object))
                .iter()
                .map(|reference| reference.from)
                .filter(|_| object.is(kube::CONFIG_MAP));
            let twins = readers
                .chain([index])
                .filter_map(|index| running.get(&index))
                .flatten()
                .filter(|(container, _)| container.node["image"].text() == helper.image.value);
            if let Some((_, own)) =
                twins.min_by_key(|(container, _)| container.path != helper.image.scope)
            {
                draft.compute(index, &helper.image.path, helper.image.range, own.clone());
            } else {
                helpers.push((index, object, helper));
            }
        }
    }
    offer_helpers(context, &helpers, draft)?;
    let is_image = |expr: &Expr| matches!(expr, Expr::Helper("image" | "mirror", _));
    if draft.templates.iter().any(|template| template.tree.uses(&is_image)) {
        let description = "A registry, such as a mirror, to pull the images of these values from in place of their own.";
        Setting::new(Key::of("global.imageRegistry"), Shape::Str, description)
            .declare_with(draft, "")?;
    }
    Ok(())
}

fn offer_container(
    draft: &mut Draft,
    index: usize,
    container: &Container,
) -> Result<Option<Piece>> {
    let path = container.path.key("image");
    let key = container.key.child("image");
    let Some(written) = container.node["image"].as_str() else { return Ok(None) };
    draft.notes.images.insert(written.to_owned());
    let image = match draft.templates[index].tree.copy(&path) {
        Some(Tree::Literal(_)) if !draft.drops.covers(&key) => declare(
            draft,
            &key,
            written,
            format!("The image of the {} container.", container.name()),
        )?,
        Some(Tree::Literal(_)) => mirrored(&key, Expr::str(written)),
        Some(Tree::Text(exposed)) => mirrored(
            draft.claim_on(index, &path).map_or(&key, |claim| &claim.key),
            exposed.to_expr(),
        ),
        _ => return Ok(None),
    };
    if let Some(entry) = draft.templates[index].tree.entry(&path) {
        entry.tree = Tree::inline(image.expr.clone().pipe("quote"));
    }

    let site = (index, container.path.key("imagePullPolicy"));
    if let Some(policy) = lift(draft, &site).filter(|policy| {
        policy.default.is_null() || Shape::OneOf(&PULL_POLICIES).admits(&policy.default)
    }) {
        let description = "Always, IfNotPresent or Never. Empty leaves that to Kubernetes.";
        let value = Setting::new(key.child("pullPolicy"), OPTIONAL_POLICY, description)
            .declare_with(draft, policy.default.text())?;
        if let Some(entry) = draft.templates[index].tree.ensure(&site.1) {
            entry.binding = Some(value);
            entry.tree = Tree::inline(Expr::Bound.pipe("quote"));
        }
    }
    Ok(Some(image))
}

/// An image whose parts are no values still moves with `global.imageRegistry`.
fn mirrored(key: &Key, reference: Expr) -> Piece {
    Piece::derived(key, Expr::helper("mirror", [("root", Expr::Root), ("reference", reference)]))
}

/// Declares the parts of an image, and gives what puts them together.
fn declare(draft: &mut Draft, key: &Key, written: &str, heading: String) -> Result<Piece> {
    let image = Image::split(written);
    draft.values.describe(key, heading);
    Setting::new(key.child("registry"), Shape::Str, "Registry of the image.")
        .declare_part(draft, image.registry.as_str())?;
    Setting::new(
        key.child("repository"),
        Shape::Str,
        "Repository of the image. One that starts with a host replaces the registry too.",
    )
    .require(draft, image.repository.as_str())?;
    Setting::new(key.child("tag"), Shape::IntOrString, "Tag of the image.")
        .declare_part(draft, image.tag.as_str())?;
    let mut about_digest =
        "Digest of the image, as `sha256:…`. It takes precedence over the tag.".to_owned();
    let mut arguments = vec![("root", Expr::Root), ("image", Expr::Value(key.clone()))];
    if image
        .repository
        .split_once('/')
        .is_some_and(|(first, _)| first.contains(['.', ':']) || first == "localhost")
    {
        arguments.push(("defaultRepository", Expr::str(&image.repository)));
    }
    if !image.digest.is_empty() {
        about_digest += " This default is dropped if you change the tag.";
        arguments.extend([
            ("defaultTag", Expr::str(&image.tag)),
            ("defaultDigest", Expr::str(&image.digest)),
        ]);
    }
    Setting::new(
        key.child("digest"),
        Shape::Matching("^([a-z0-9]+:[0-9a-fA-F]{32,})?$"),
        about_digest,
    )
    .declare_part(draft, image.digest.as_str())?;
    Ok(Piece::derived(key, Expr::helper("image", arguments)))
}

/// Settings of one name that hold one image share its value.
fn offer_helpers(
    context: &Context,
    helpers: &[(usize, &Object, HelperImage)],
    draft: &mut Draft,
) -> Result<()> {
    let mut groups: Vec<Vec<&(usize, &Object, HelperImage)>> = Vec::new();
    let mut wishes: Vec<Vec<String>> = Vec::new();
    let mut positions = HashMap::new();
    for helper in helpers {
        let (_, object, HelperImage { image, pull_policy }) = helper;
        let owner = object.id.stable_name();
        let owner = owner.strip_prefix(&context.settings.name_prefix).unwrap_or(owner);
        let container = object.root.at(&image.scope)["name"].text();
        let subject = Some(image.subject())
            .filter(|subject| !subject.is_empty())
            .unwrap_or_else(|| format!("{owner}-{container}"));
        let keys =
            [subject.clone(), format!("{subject}-{owner}")].map(|words| key::camel_case(&words));
        let identity =
            (keys[0].clone(), image.value, pull_policy.as_ref().map(|policy| policy.value));
        let position = *positions.entry(identity).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
            wishes.push(
                keys.into_iter()
                    .map(|key| if key.is_empty() { "helper".into() } else { key })
                    .collect(),
            );
        }
        groups[position].push(helper);
    }

    for ((group, name), wishes) in groups.iter().zip(keys::distinct(&wishes)).zip(&wishes) {
        let (_, object, HelperImage { image, pull_policy }) = group[0];
        let key = Key::top("images").child(&name);
        let is_free = |(index, _, helper): &&(usize, &Object, HelperImage)| {
            draft.templates[*index].tree.is_written(&helper.image.path, &helper.image.range)
        };
        let group: Vec<_> = group.iter().copied().filter(is_free).collect();
        draft.notes.images.insert(image.value.to_owned());
        if group.is_empty() || draft.drops.covers(&key) {
            continue;
        }
        if name != wishes[0] {
            let message = format!(
                "two images have the value key `images.{}`, so {} gets `{key}`",
                wishes[0], image.value
            );
            let help = "rename one of the settings, or give this one a key of your own with [[chart.expose]]";
            draft.warnings.push(
                Warning::new(Lint::KeyCollision, message)
                    .at(object.place_of(&image.path))
                    .help(help),
            );
        }
        let piece = declare(
            draft,
            &key,
            image.value,
            format!("An image that the {} {} is told to use.", object.id.kind, object.id.name),
        )?;
        let mut is_policy_used = false;
        for (index, _, helper) in group {
            draft.compute(*index, &helper.image.path, helper.image.range.clone(), piece.clone());
            if let Some(policy) = &helper.pull_policy {
                is_policy_used |= draft.compute(
                    *index,
                    &policy.path,
                    policy.range.clone(),
                    Piece::name(&key.child("pullPolicy")),
                );
            }
        }
        if let Some(policy) = pull_policy.as_ref().filter(|_| is_policy_used) {
            Setting::new(
                key.child("pullPolicy"),
                Shape::OneOf(&PULL_POLICIES),
                "Always, IfNotPresent or Never.",
            )
            .require(draft, policy.value)?;
        }
    }
    Ok(())
}
