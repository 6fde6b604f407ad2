//! Images as values: those of containers, and those that a program is handed.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::{Context, mirrors};
use crate::chart::ValueSpec;
use crate::chart::plan::{Form, Formula, Input, Link, Operation, Plan, Yields};
use crate::chart::template::{Escaping, Piece};
use crate::helm::{Key, key};
use crate::kube::{self, FieldRef, Image, Object, ObjectIdx, Shape};
use crate::project::helper_images::{self, HelperImage, PULL_POLICIES};
use crate::project::keys;
use crate::project::workloads::Container;
use crate::support::diagnostic::{Lint, Result, Warning};
use crate::yaml::Node;

const PARTS: [&str; 4] = ["registry", "repository", "tag", "digest"];
const OPTIONAL_POLICY: Shape = Shape::OneOf(&["", "Always", "IfNotPresent", "Never"]);

/// An image that a program is handed, with the object that hands it over.
struct Helper<'a> {
    index: ObjectIdx,
    object: &'a Object,
    settings: HelperImage<'a>,
    /// The `image` of a container that is handed the very image that it runs.
    twin: Option<FieldRef>,
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut containers: HashMap<ObjectIdx, &[Container]> = HashMap::new();
    for workload in &context.workloads {
        containers.insert(workload.index, &workload.containers);
        for container in &workload.containers {
            if container.key != workload.key {
                plan.heading(&container.key, format!("The {} container.", container.name()));
            }
            offer_container(workload.index.at(container.path.clone()), container, plan);
        }
    }

    let mut helpers = Vec::new();
    for (index, object) in context.objects(|object| !object.is(kube::CRD)) {
        for helper in helper_images::find(object) {
            // A ConfigMap hands its entries to the workloads that read it.
            let references = context.references_to(object).iter();
            let readers = references
                .map(|reference| reference.field.object)
                .filter(|_| object.is(kube::CONFIG_MAP));
            let twins = (readers.chain([index]))
                .flat_map(|reader| {
                    containers
                        .get(&reader)
                        .copied()
                        .into_iter()
                        .flatten()
                        .map(move |container| (reader, container))
                })
                .filter(|(_, container)| container.node["image"].text() == helper.image.value);
            let twin = (twins.min_by_key(|(_, container)| container.path != helper.image.scope))
                .map(|(workload, twin)| workload.at(twin.path.key("image")));
            helpers.push(Helper { index, object, settings: helper, twin });
        }
    }
    offer_helpers(context, &helpers, plan);
    Ok(())
}

/// Computes a range of a string, unless the maintainer has made that string a value.
fn compute(field: FieldRef, range: Range<usize>, piece: Piece<Input>, plan: &mut Plan) {
    plan.edit(field, Operation::Part(range, piece)).yielding(Yields::ToAnyValue);
}

fn offer_container(field: FieldRef, container: &Container, plan: &mut Plan) {
    let key = container.key.child("image");
    let Some(written) = container.node["image"].as_str() else { return };
    plan.notes.images.insert(written.to_owned());
    if !plan.is_dropped(&key) {
        plan.heading(&key, "The image of the container.");
        let piece = declare(&key, written, false, plan);
        compute(field.key("image"), 0..written.len(), piece, plan);
    }
    // An image whose parts are no values still moves with `global.imageRegistry`.
    let mirrored = mirrors::moved(written, Formula::SUBJECT, plan);
    plan.edit(
        field.key("image"),
        Operation::Wrap(Piece::of_value(&plan.renamed(&key), mirrored, Escaping::Quotes)),
    );

    let description = "Always, IfNotPresent or Never. Empty leaves that to Kubernetes.";
    let policy =
        ValueSpec::new(key.child("pullPolicy"), OPTIONAL_POLICY, description).with_default("");
    if container.node["imagePullPolicy"].as_str() != Some("") {
        plan.offer_in(&[field.key("imagePullPolicy")], policy, Form::FieldUnless(""));
    }
}

/// The values for the parts of an image, and what the helper `image` needs besides.
/// An image that `stays_put` has its registry in another setting.
fn parts(
    key: &Key,
    written: &str,
    stays_put: bool,
) -> ([ValueSpec; 4], Vec<(&'static str, Formula)>) {
    let image = Image::split(written);
    let mut about_digest =
        "Digest of the image, as `sha256:…`. It takes precedence over the tag.".to_owned();
    let mut arguments = Vec::new();
    if mirrors::host(&image.repository).is_some() {
        arguments.push(("defaultRepository", Formula::str(&image.repository)));
    }
    if !image.tag.is_empty() || !image.digest.is_empty() {
        arguments.push(("defaultTag", Formula::str(&image.tag)));
    }
    if !image.digest.is_empty() {
        about_digest += " This default is dropped if you change the tag.";
        arguments.push(("defaultDigest", Formula::str(&image.digest)));
    }
    arguments.push(("staysPut", Formula::Constant(stays_put.into())));
    let not_empty = if image.repository.is_empty() { Shape::Str } else { Shape::Matching(".") };
    let part = |name, shape, description: &str, default: &str| {
        ValueSpec::new(key.child(name), shape, description).with_default(default)
    };
    let digest = part(
        "digest",
        Shape::Matching("^([a-z0-9]+:[0-9a-fA-F]{32,})?$"),
        &about_digest,
        &image.digest,
    );
    let parts = [
        part("registry", Shape::Str, "Registry of the image.", &image.registry),
        part(
            "repository",
            not_empty,
            "Repository of the image. One that starts with a host replaces the registry too.",
            &image.repository,
        )
        .never_null(),
        part(
            "tag",
            Shape::IntOrString,
            "Tag of the image. Empty means the chart's own.",
            &image.tag,
        )
        .starting_as(""),
        ValueSpec { unset: (!image.digest.is_empty()).then(Node::default), ..digest },
    ];
    (parts, arguments)
}

/// Declares the parts of an image as unset, and gives the reference that is empty until one is set.
fn declare_unset(key: &Key, written: &str, stays_put: bool, plan: &mut Plan) -> Formula {
    let (parts, arguments) = parts(key, written, stays_put);
    let defaults = parts.iter().map(|spec| (spec.key.last(), Value::from(&spec.default)));
    let defaults = Formula::Constant(defaults.collect());
    let given = parts.map(|spec| {
        let unset =
            ValueSpec { default: Node::default(), is_never_null: false, unset: None, ..spec };
        Formula::from(plan.declare_part(unset))
    });
    let given = Formula::arguments(PARTS.into_iter().zip(given));
    let given = [("root", Formula::Root), ("given", given), ("written", defaults)];
    let mirrors = if stays_put { Vec::new() } else { mirrors::values(written, plan) };
    Formula::helper("ownImage", given.into_iter().chain(arguments)).reading(mirrors)
}

/// Declares the parts of an image, and gives the piece that puts them together.
fn declare(key: &Key, written: &str, stays_put: bool, plan: &mut Plan) -> Piece<Input> {
    let (parts, arguments) = parts(key, written, stays_put);
    let group = plan.renamed(key);
    let is_together =
        parts.iter().all(|spec| plan.renamed(&spec.key) == group.child(spec.key.last()));
    let parts = parts.map(|spec| Formula::from(plan.declare_part(spec)));
    let image = match is_together {
        true => Input::Key(group.clone()).into(),
        false => Formula::arguments(PARTS.into_iter().zip(parts.clone())),
    };
    let arguments = [("root", Formula::Root), ("image", image)].into_iter().chain(arguments);
    let reference = Formula::helper("image", arguments).reading(parts).reading(if stays_put {
        Vec::new()
    } else {
        mirrors::values(written, plan)
    });
    Piece::of_value(&group, reference, Escaping::Quotes)
}

/// Settings of one name that hold one image share its value.
fn offer_helpers(context: &Context, helpers: &[Helper], plan: &mut Plan) {
    let (followers, others) = helpers.iter().partition(|helper| helper.twin.is_some());
    // Released charts have the keys of the settings without a twin, so those choose first.
    let mut taken: Vec<Vec<String>> = Vec::new();
    for helpers in [others, followers] {
        let (groups, wishes) = grouped(context, helpers);
        let names = keys::distinct(&[&taken[..], &wishes].concat()).split_off(taken.len());
        for ((group, name), wishes) in groups.iter().zip(&names).zip(&wishes) {
            offer_group(context, group, name, &wishes[0], plan);
        }
        taken.extend(names.into_iter().map(|name| vec![name]));
    }
}

/// The settings that share a value, and the keys that each such group wishes for.
fn grouped<'h, 'a>(
    context: &Context,
    helpers: Vec<&'h Helper<'a>>,
) -> (Vec<Vec<&'h Helper<'a>>>, Vec<Vec<String>>) {
    let mut groups: Vec<Vec<&Helper>> = Vec::new();
    let mut wishes: Vec<Vec<String>> = Vec::new();
    let mut positions = HashMap::new();
    for helper in helpers {
        let Helper { object, settings: HelperImage { image, pull_policy, .. }, .. } = helper;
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
    (groups, wishes)
}

fn offer_group(context: &Context, group: &[&Helper], name: &str, wanted: &str, plan: &mut Plan) {
    let Helper { index, object, settings: HelperImage { image, registry, .. }, twin } = group[0];
    let (key, follows) = (Key::top("images").child(name), twin.is_some());
    plan.notes.images.insert(image.value.to_owned());
    if plan.is_dropped(&key) || plan.is_taken(&key) {
        return group.iter().for_each(|helper| helper.follow_twin(None, plan));
    }
    if name != wanted && !follows && !context.is_exposed(*index, &image.path) {
        let message = format!(
            "two images have the value key `images.{wanted}`, so {} gets `{key}`",
            image.value
        );
        let help =
            "rename one of the settings, or give this one a key of your own with [[chart.expose]]";
        plan.warnings.push(
            Warning::new(Lint::KeyCollision, message).at(object.place_of(&image.path)).help(help),
        );
    }
    let mut heading =
        format!("An image that the {} {} is told to use.", object.id.kind, object.id.name);
    if follows {
        heading += " It follows that of its container until a part is set here. The other parts \
            are then those that the chart came with.";
        let reference = declare_unset(&key, image.value, registry.is_some(), plan);
        group.iter().for_each(|helper| helper.follow_twin(Some(reference.clone()), plan));
    } else {
        let piece = declare(&key, image.value, registry.is_some(), plan);
        for Helper { index, settings: HelperImage { image, .. }, .. } in group {
            compute(index.at(image.path.clone()), image.range.clone(), piece.clone(), plan);
        }
    }
    plan.heading(&key, heading);

    for Helper { index, settings, .. } in group {
        let Some(policy) = &settings.pull_policy else { continue };
        let (policy_key, shape) = (key.child("pullPolicy"), Shape::OneOf(&PULL_POLICIES));
        let spec = ValueSpec::new(policy_key.clone(), shape, "Always, IfNotPresent or Never.")
            .with_default(policy.value)
            .never_null();
        let value = plan.declare_part(spec);
        let piece = Piece::of_value(&plan.renamed(&policy_key), value.into(), Escaping::None);
        compute(index.at(policy.path.clone()), policy.range.clone(), piece, plan);
    }
}

impl Helper<'_> {
    /// Makes the setting repeat its twin, if it has one, while the `text` reference is empty.
    fn follow_twin(&self, text: Option<Formula>, plan: &mut Plan) {
        let (Some(twin), image) = (&self.twin, &self.settings.image) else { return };
        let link =
            Link { preferred_text: text, ..Link::to_range(twin.clone(), image.range.clone()) };
        plan.edit(self.index.at(image.path.clone()), Operation::Follows(link))
            .yielding(Yields::ToAnyValue);
    }
}
