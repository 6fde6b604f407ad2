//! Mirrors and pull secrets reach the images that have no values of their own, or the installer is told.

use std::collections::{BTreeSet, HashSet};

use super::Context;
use crate::chart::plan::{Addition, Formula, Operation, Plan};
use crate::chart::template::Piece;
use crate::chart::{FixedImage, ValueSpec};
use crate::helm::Key;
use crate::kube::{self, FieldRef, Object, ObjectIdx, Shape, shapes};
use crate::project::helper_images::{self, ProgramSetting};
use crate::project::images_in_text::{self, Mention};
use crate::support::diagnostic::{Lint, Result, Warning, listing};
use crate::support::parallel;
use crate::yaml::{Node, Path};

/// The first part of a reference, if that names a registry. Unlike `Image::split`, this takes any text.
pub fn host(reference: &str) -> Option<&str> {
    let (first, _) = reference.split_once('/')?;
    (first.contains(['.', ':']) || first == "localhost").then_some(first)
}

/// The values that move an image.
pub fn values(written: &str, plan: &mut Plan) -> Vec<Formula> {
    plan.notes.registries.insert(host(written).unwrap_or("docker.io").to_owned());
    let description = "A registry, such as a mirror, to pull every image from in place of its own.";
    let registry =
        ValueSpec::new(Key::of("global.imageRegistry"), Shape::Str, description).with_default("");
    let description = "A mirror for each registry, which wins over the one for all. Docker Hub \
        is `docker.io`, and its official images get their `library/`.";
    let mirrors =
        ValueSpec::new(Key::of("global.imageMirrors"), Shape::Map(&Shape::Str), description);
    vec![plan.declare(registry), plan.declare(mirrors)]
}

/// A whole reference, moved to wherever those values say.
pub fn moved(written: &str, reference: Formula, plan: &mut Plan) -> Formula {
    Formula::helper("mirror", [("root", Formula::Root), ("reference", reference)])
        .reading(values(written, plan))
}

/// Adds the installer's pull secrets to a list of them.
pub fn add_pull_secrets(list: FieldRef, plan: &mut Plan) {
    let description = "Names of Secrets that every pod may pull images with, besides its own.";
    let global = plan.declare(ValueSpec::new(
        Key::of("global.imagePullSecrets"),
        shapes::PULL_SECRETS,
        description,
    ));
    let names = plan.written(&list).items().iter().map(|secret| secret["name"].text());
    let secrets =
        Formula::helper("pullSecrets", [("root", Formula::Root), ("own", Formula::strings(names))])
            .reading([global]);
    plan.edit(list, Operation::Add(Addition::Yaml(secrets)));
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut fixed = Vec::new();
    let found = parallel::map(context.manifests.iter(), |(_, object)| images_in_text::find(object));
    for ((index, object), mentions) in context.manifests.iter().zip(found) {
        let helpers = if object.is(kube::CRD) { Vec::new() } else { helper_images::find(object) };
        for registry in helpers.iter().filter_map(|helper| helper.registry.as_ref()) {
            move_registry(index, registry, plan);
        }
        let settings: HashSet<&Path> = helpers
            .iter()
            .flat_map(|helper| [&helper.image].into_iter().chain(&helper.registry))
            .map(|setting| &setting.path)
            .collect();
        for Mention { path, text, range } in
            mentions.into_iter().filter(|mention| !settings.contains(&mention.path))
        {
            match range {
                Some(range) => {
                    let piece = Piece::verbatim(&text, moved(&text, Formula::str(&text), plan));
                    plan.edit(index.at(path), Operation::Part(range, piece));
                }
                None => fixed.push((object, path, text)),
            }
        }
    }
    report(&fixed, plan);
    add_to_custom_resources(context, plan);
    Ok(())
}

/// The setting is the start of a reference, so it moves as one with nothing after its last slash.
fn move_registry(object: ObjectIdx, registry: &ProgramSetting, plan: &mut Plan) {
    let start = registry.value.trim_end_matches('/');
    let reference = format!("{start}/");
    let moved = Formula::Call(
        "trimSuffix",
        vec![Formula::str("/"), moved(&reference, Formula::str(&reference), plan)],
    );
    let range = registry.range.start..registry.range.start + start.len();
    plan.edit(
        object.at(registry.path.clone()),
        Operation::Part(range, Piece::verbatim(start, moved)),
    );
}

fn report(fixed: &[(&Object, Path, String)], plan: &mut Plan) {
    let Some((first, path, _)) = fixed.first() else { return };
    let distinct: BTreeSet<(&String, String)> =
        fixed.iter().map(|(object, _, text)| (text, object.id.to_string())).collect();
    let message = format!(
        "these look like images, but will not move to a mirror: {}",
        listing(distinct.iter().map(|(text, object)| format!("`{text}` in {object}")))
    );
    let help = "spell each with its registry and its tag, outside base64 data and CRD defaults; \
        the chart's README lists them";
    plan.warnings
        .push(Warning::new(Lint::ImageNotMirrored, message).at(first.place_of(path)).help(help));
    plan.notes.fixed_images.extend(
        distinct.into_iter().map(|(text, object)| FixedImage { text: text.clone(), object }),
    );
}

/// An operator hands the pull secrets of a custom resource to the pods that it makes for it.
fn add_to_custom_resources(context: &Context, plan: &mut Plan) {
    for (_, crd) in context.of_kind(kube::CRD) {
        let spec = &crd.root["spec"];
        for (index, object) in context.manifests.of_kind(spec["names"]["kind"].text()) {
            let is_its_version = |version: &&Node| {
                object.root["apiVersion"].text()
                    == format!("{}/{}", spec["group"].text(), version["name"].text())
            };
            if let Some(version) = spec["versions"].items().iter().find(is_its_version) {
                add_where_defined(
                    index.field("spec"),
                    &object.root["spec"],
                    &version["schema"]["openAPIV3Schema"]["properties"]["spec"],
                    plan,
                );
            }
        }
    }
}

/// Only the maps that the object has gain the field, since a new one may switch something on.
fn add_where_defined(field: FieldRef, node: &Node, schema: &Node, plan: &mut Plan) {
    let list = &schema["properties"]["imagePullSecrets"];
    if node.is_map() && list["items"]["properties"].get("name").is_some() {
        add_pull_secrets(field.key("imagePullSecrets"), plan);
    }
    for (key, child) in node.entries() {
        let of_child = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
        add_where_defined(field.key(key), child, of_child, plan);
    }
    for (position, item) in node.items().iter().enumerate() {
        add_where_defined(field.index(position), item, &schema["items"], plan);
    }
}
