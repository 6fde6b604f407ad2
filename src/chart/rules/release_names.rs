//! `release-names`: names that start with the release's, so that two releases fit in one cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::{Context, selectors};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Formula, Input, Operation, Plan, Remark};
use crate::chart::template::{Escaping, Piece};
use crate::helm::Key;
use crate::kube::{self, FieldRef, Object, ObjectIdx, Shape};
use crate::project::references::Target;
use crate::support::diagnostic::{Lint, Result, Warning, listing};
use crate::yaml::Node;

/// Kinds whose name is fixed by what they describe.
const EXEMPT_KINDS: [&str; 4] =
    ["APIService", "CSIDriver", "CustomResourceDefinition", "Namespace"];
/// Controllers derive other names from some of these, and need room for their suffix.
const LENGTH_LIMITS: [(&str, usize); 4] =
    [("CronJob", 52), ("Job", 63), ("Service", 63), ("StatefulSet", 52)];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    if !context.settings.rules.release_names {
        return Ok(());
    }
    let renamed = renamed_targets(context)?;
    if renamed.is_empty() {
        return Ok(());
    }
    let overrides = [
        ("nameOverride", "Replaces the chart's name within the names of objects."),
        ("fullnameOverride", "Replaces the release's and the chart's name at the start of names."),
    ]
    .map(|(key, description)| {
        let spec = ValueSpec::new(
            Key::top(key),
            Shape::Either(&Shape::OneOf(&[""]), &Shape::Label),
            description,
        );
        Formula::from(Input::Value(plan.declare_part(spec.with_default(""))))
    });

    let mut free_text: BTreeMap<&str, BTreeSet<ObjectIdx>> = BTreeMap::new();
    for (index, object) in context.manifests.iter() {
        let own = Some(Target::of(object)).filter(|own| renamed.contains(own));
        if let Some(target) = own {
            let name = piece(context, &target, &renamed, &overrides);
            plan.edit(index.field("metadata.name"), Operation::Part(0..target.name.len(), name))
                .remarked(Remark::Difference("Named after the release"));
            free_text
                .entry(&object.id.name)
                .or_default()
                .extend(context.references.in_free_text(&object.id.name));
        }
        if let Some(secret) = Target::secret_of(object).filter(|secret| renamed.contains(secret)) {
            let name = piece(context, &secret, &renamed, &overrides);
            plan.edit(index.field("spec.secretName"), Operation::Part(0..secret.name.len(), name));
        }
    }
    separate_pods(context, plan);
    for (name, users) in free_text.into_iter().filter(|(_, users)| !users.is_empty()) {
        let users: Vec<&Object> =
            users.into_iter().map(|index| &context.manifests[index]).collect();
        plan.warnings.push(
            Warning::new(
                Lint::NameInText,
                format!(
                    "`{name}` is renamed, but stays as it is in the text of {}",
                    listing(users.iter().map(|user| user.id.to_string()))
                ),
            )
            .at(users[0].place())
            .help(format!("if that text means the object, add \"*/{name}\" to `keep-names`")),
        );
    }
    Ok(())
}

/// The objects that get a new name, and the Secrets that cert-manager will make for them.
fn renamed_targets(context: &Context) -> Result<BTreeSet<Target>> {
    let kept = context.pick(&context.settings.rules.keep_names)?;
    let renamed = context
        .objects(|object| !is_exempt(context, object))
        .filter(|(index, _)| kept.binary_search(index).is_err());
    let is_kept_secret = |secret: &Target| {
        kept.iter().any(|&index| Target::of(&context.manifests[index]) == *secret)
    };
    Ok(renamed
        .flat_map(|(_, object)| {
            [
                Some(Target::of(object)),
                Target::secret_of(object).filter(|secret| !is_kept_secret(secret)),
            ]
        })
        .flatten()
        .collect())
}

fn piece(
    context: &Context,
    target: &Target,
    renamed: &BTreeSet<Target>,
    overrides: &[Formula],
) -> Piece<Input> {
    let prefix = &context.settings.name_prefix;
    let short = match target.name == prefix.trim_end_matches('-') {
        true => "",
        false => target.name.strip_prefix(prefix).unwrap_or(&target.name),
    };
    // `demo-db` and `db` have to stay two.
    let has_twin = short != target.name
        && renamed.contains(&Target { name: short.to_owned(), ..target.clone() });
    let suffix = if has_twin { &target.name } else { short };
    let limit =
        LENGTH_LIMITS.iter().find(|(kind, _)| *kind == target.kind).map(|(_, limit)| *limit);
    let arguments = [
        ("root", Formula::Root),
        ("suffix", Formula::str(suffix)),
        ("limit", Formula::Constant(limit.into())),
    ];
    Piece {
        expr: Formula::helper("name", arguments)
            .reading(overrides.to_vec())
            .reading([Formula::Context("Release.Name")]),
        escaping: if Shape::Name.admits(&target.name.as_str().into()) {
            Escaping::None
        } else {
            Escaping::Json
        },
        placeholder: format!("{{{{ name of {} {} }}}}", target.kind, target.name),
    }
}

fn is_exempt(context: &Context, object: &Object) -> bool {
    let id = &object.id;
    let is_its_definition = |crd: &Object| {
        crd.root["spec"]["group"].text() == id.group
            && crd.root["spec"]["names"]["kind"].text() == id.kind
    };
    let demands_a_name = |schema: &Node| {
        schema["properties"]["metadata"]["properties"]["name"]
            .keys()
            .any(|keyword| ["enum", "pattern"].contains(&keyword))
            || schema["x-kubernetes-validations"]
                .items()
                .iter()
                .any(|validation| validation["rule"].text().contains("metadata.name"))
    };
    let crds = context.manifests.of_kind(kube::CRD.name).take_while(|_| id.group.contains('.'));
    let crds = crds.filter(|(_, crd)| crd.is(kube::CRD) && is_its_definition(crd));
    EXEMPT_KINDS.contains(&id.kind.as_str())
        || object.is(kube::SERVICE_ACCOUNT) && id.name == "default"
        || crds
            .flat_map(|(_, crd)| crd.root.select("spec.versions.*.schema.openAPIV3Schema"))
            .any(|(_, schema)| demands_a_name(schema))
}

/// Labels pods with their release, and selects by that too. Otherwise two releases in one
/// namespace would answer each other's Services.
fn separate_pods(context: &Context, plan: &mut Plan) {
    const INSTANCE: &str = "app.kubernetes.io/instance";
    let is_taken = context
        .workloads
        .iter()
        .any(|workload| workload.pod_field("metadata.labels").get(INSTANCE).is_some());
    let label = if is_taken { "helm.sh/release" } else { INSTANCE };
    let release = Piece::release("Release.Name");
    let instance = Piece {
        expr: Formula::Root.through("instance").reading([release.expr.clone()]),
        ..release
    };
    let mut add = |field: FieldRef, is_guaranteed: bool| {
        plan.set(field.clone(), Content::Text(instance.clone()));
        if is_guaranteed {
            plan.edit(field, Operation::Guarantee { needed_by: None });
        }
    };
    for workload in &context.workloads {
        add(selectors::pod_label(workload, label), true);
        if workload.object.root["spec"]["selector"].is_map() {
            add(workload.index.field("spec.selector.matchLabels").key(label), true);
        }
    }
    for (selector, _) in selectors::pod_selectors(context) {
        add(selector.key(label), false);
    }
}
