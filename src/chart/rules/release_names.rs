//! `release-names` and `[chart.names]`: names that are made from the release's, so that two releases fit in one cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::{Context, is_name, name_schemes, release_labels, set_texts};
use crate::chart::ValueSpec;
use crate::chart::plan::{Formula, Input, Operation, Plan, Remark};
use crate::chart::template::{Escaping, Piece};
use crate::chart::value_spec::LABEL_OR_EMPTY;
use crate::config::Scheme;
use crate::helm::Key;
use crate::kube::{self, FieldRef, Object};
use crate::project::references::Target;
use crate::support::diagnostic::{Lint, Result, Severity, Warning, listing};
use crate::yaml::{Node, Path};

/// Kinds whose name is fixed by what they describe.
pub const EXEMPT_KINDS: [&str; 4] =
    ["APIService", "CSIDriver", "CustomResourceDefinition", "Namespace"];
/// Controllers derive other names from some of these, and need room for their suffix.
const LENGTH_LIMITS: [(&str, usize); 4] =
    [("CronJob", 52), ("Job", 63), ("Service", 63), ("StatefulSet", 52)];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let renamed = renamed_targets(context)?;
    let mut names: BTreeMap<Target, Piece<Input>> = BTreeMap::new();
    for target in &renamed {
        names.insert(target.clone(), piece(context, target, &renamed, plan));
    }
    for (target, scheme) in name_schemes::by_target(context)? {
        if scheme.0.value == target.name {
            names.remove(&target);
        } else {
            let piece = piece_of_scheme(&scheme, placeholder(&target), plan);
            names.insert(target, piece);
        }
    }

    let covered = set_texts::covered(context)?;
    let mut free_text: BTreeMap<&str, Vec<&FieldRef>> = BTreeMap::new();
    for (index, object) in context.manifests.iter() {
        if let Some(name) = names.get(&Target::of(object)) {
            plan.edit(
                index.field("metadata.name"),
                Operation::Part(0..object.id.name.len(), name.clone()),
            )
            .remarked(Remark::Difference("Named after the release"));
            let name = object.id.name.as_str();
            let left = (context.references.in_free_text(name).iter())
                .filter(|&field| !covered.contains(&(name, field.clone())));
            free_text.entry(name).or_default().extend(left);
        }
        if let Some((secret, name)) =
            Target::secret_of(object).and_then(|secret| names.get_key_value(&secret))
        {
            plan.edit(
                index.field("spec.secretName"),
                Operation::Part(0..secret.name.len(), name.clone()),
            );
        }
    }
    if context.settings.rules.naming.release_selectors {
        release_labels::separate_pods(context, plan);
    }

    for (name, fields) in free_text {
        let Some(first) = fields.first() else { continue };
        let uses: BTreeSet<String> = (fields.iter())
            .map(|field| describe_use(name, &context.manifests[field.object], &field.path))
            .collect();
        let message =
            format!("`{name}` is renamed, but stays as it is in the text of {}", listing(uses));
        let place = context.manifests[first.object].place_of(&first.path);
        let fix = match renamed.iter().any(|target| target.name == name) {
            true => format!("add \"*/{name}\" to `keep-names`"),
            false => format!("give it the name \"{name}\" in [chart.names]"),
        };
        plan.warnings.push(Warning::new(Lint::NameInText, message).severity(Severity::StopsRelease).at(place).help(format!(
            "if that text means the object, {fix}, or replace the text with [[chart.set]]; if not, write `allow = [\"name-in-text\"]`"
        )));
    }
    Ok(())
}

/// A field, with the words around `name` in it. A Secret's text is not quoted.
fn describe_use(name: &str, object: &Object, path: &Path) -> String {
    const MARGIN: usize = 30;
    let field = format!("{} at {path}", object.id);
    let parts = object.root.at(path).text().lines().find_map(|line| line.trim().split_once(name));
    let Some((before, after)) = parts.filter(|_| !object.is(kube::SECRET)) else { return field };
    let before: String =
        before.chars().skip(before.chars().count().saturating_sub(MARGIN)).collect();
    let after: String = after.chars().take(MARGIN).collect();
    format!("{field} (`{before}{name}{after}`)")
}

/// The objects that get a new name, and the Secrets that cert-manager will make for them.
fn renamed_targets(context: &Context) -> Result<BTreeSet<Target>> {
    let naming = &context.settings.rules.naming;
    if !naming.release_names {
        return Ok(BTreeSet::new());
    }
    let kept = context.pick(&naming.keep_names)?;
    let renamed = context
        .objects(|object| !is_exempt(context, object))
        .filter(|(index, _)| kept.binary_search(index).is_err());
    let kept_targets: BTreeSet<Target> =
        kept.iter().map(|&index| Target::of(&context.manifests[index])).collect();
    Ok(renamed
        .flat_map(|(_, object)| {
            [
                Some(Target::of(object)),
                Target::secret_of(object).filter(|secret| !kept_targets.contains(secret)),
            ]
        })
        .flatten()
        .collect())
}

fn piece(
    context: &Context,
    target: &Target,
    renamed: &BTreeSet<Target>,
    plan: &mut Plan,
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
            .reading([name_override(plan), fullname_override(plan)])
            .reading([Formula::Context("Release.Name")]),
        escaping: if is_name(&target.name) { Escaping::None } else { Escaping::Json },
        placeholder: placeholder(target),
    }
}

fn placeholder(target: &Target) -> String {
    format!("{{{{ name of {} {} }}}}", target.kind, target.name)
}

fn name_override(plan: &mut Plan) -> Formula {
    declare_override("nameOverride", "Replaces the chart's name within the names of objects.", plan)
}

fn fullname_override(plan: &mut Plan) -> Formula {
    declare_override(
        "fullnameOverride",
        "Replaces the release's and the chart's name at the start of names.",
        plan,
    )
}

fn declare_override(key: &str, description: &str, plan: &mut Plan) -> Formula {
    let spec = ValueSpec::new(Key::top(key), LABEL_OR_EMPTY, description);
    plan.declare_part(spec.with_default("")).into()
}

pub fn piece_of_scheme(scheme: &Scheme, placeholder: String, plan: &mut Plan) -> Piece<Input> {
    let text = &scheme.0.value;
    let mut reads = vec![Formula::Context("Release.Name")];
    if scheme.reads_name_override() {
        reads.push(name_override(plan));
    }
    if scheme.reads_fullname_override() {
        reads.push(fullname_override(plan));
    }
    Piece {
        expr: Formula::helper("scheme", [("root", Formula::Root), ("scheme", Formula::str(text))])
            .reading(reads),
        escaping: if is_name(&scheme.sample()) && !scheme.reads_a_version() {
            Escaping::None
        } else {
            Escaping::Json
        },
        placeholder,
    }
}

pub fn is_exempt(context: &Context, object: &Object) -> bool {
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
