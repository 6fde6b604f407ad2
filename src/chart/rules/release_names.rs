//! `release-names`: names that start with the release's, so that two releases fit in one cluster.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Context;
use super::setting::Setting;
use crate::chart::template::{Entry, Expr, Piece, Text, Tree};
use crate::chart::{Draft, Edit, ReleaseName};
use crate::helm::Key;
use crate::kube::{self, Object, Shape};
use crate::project::references::{Reference, Target};
use crate::project::workloads::Pods;
use crate::support::diagnostic::{Lint, Result, Warning, listing};
use crate::yaml::{Node, Path};

/// Kinds whose name is fixed by what they describe.
const EXEMPT_KINDS: [&str; 4] =
    ["APIService", "CSIDriver", "CustomResourceDefinition", "Namespace"];
/// Controllers derive other names from some of these, and need room for their suffix.
const LENGTH_LIMITS: [(&str, usize); 4] =
    [("CronJob", 52), ("Job", 63), ("Service", 63), ("StatefulSet", 52)];
const DEFAULT_LIMIT: usize = 253;
/// The maps of labels by which other objects select pods.
const POD_SELECTORS: [(&str, &str); 3] = [
    ("NetworkPolicy", "spec.podSelector.matchLabels"),
    ("PodDisruptionBudget", "spec.selector.matchLabels"),
    ("Service", "spec.selector"),
];

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    if !context.settings.rules.release_names {
        return Ok(());
    }
    let names = plan(context)?;
    for (index, object) in context.objects(|_| true) {
        let edit = |name: &ReleaseName| Edit {
            object: index,
            path: Path::of("metadata.name"),
            range: 0..object.id.name.len(),
            name: Some(name.clone()),
        };
        draft.intent.edits.extend(names.get(&Target::of(object)).map(edit));
    }
    for (target, name) in names {
        let edit = |to: &Reference| Edit {
            object: to.from,
            path: to.path.clone(),
            range: to.range.clone(),
            name: Some(name.clone()),
        };
        draft.intent.edits.extend(context.references.to(&target).iter().map(edit));
        draft.release_names.insert(target.clone(), piece(&target, &name));
    }
    if draft.release_names.is_empty() {
        return Ok(());
    }
    let name = Shape::Either(&Shape::OneOf(&[""]), &Shape::Label);
    Setting::new(
        Key::top("nameOverride"),
        name,
        "Replaces the chart's name within the names of objects.",
    )
    .declare_part(draft, "")?;
    Setting::new(
        Key::top("fullnameOverride"),
        name,
        "Replaces the release's and the chart's name at the start of names.",
    )
    .declare_part(draft, "")?;

    let secrets_of_certificates: BTreeSet<Target> =
        context.manifests.objects.iter().filter_map(Target::secret_of).collect();
    let mut free_text: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (index, object) in context.objects(|_| true) {
        let target = Target::of(object);
        let Some(name) = draft.release_names.get(&target).cloned() else { continue };
        free_text
            .entry(&object.id.name)
            .or_default()
            .extend(context.references.in_free_text(&object.id.name));
        // The values of accounts and certificates can override these names, so their rules apply them.
        let is_overridable =
            object.is(kube::SERVICE_ACCOUNT) || secrets_of_certificates.contains(&target);
        if !is_overridable {
            draft.compute(index, &Path::of("metadata.name"), 0..object.id.name.len(), name.clone());
            context.rename_references(&target, &name, draft);
        }
    }
    separate_pods(context, draft);
    for (name, users) in free_text.into_iter().filter(|(_, users)| !users.is_empty()) {
        let users: Vec<&Object> =
            users.into_iter().map(|index| &context.manifests.objects[index]).collect();
        draft.warnings.push(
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

/// The new name of each object that gets one, and of each Secret that cert-manager will make.
fn plan(context: &Context) -> Result<HashMap<Target, ReleaseName>> {
    let kept = context.pick(&context.settings.rules.keep_names)?;
    let renamed = context
        .objects(|object| !is_exempt(context, object))
        .filter(|(index, _)| kept.binary_search(index).is_err());
    let is_kept_secret = |secret: &Target| {
        kept.iter().any(|&index| Target::of(&context.manifests.objects[index]) == *secret)
    };
    let targets: BTreeSet<Target> = renamed
        .flat_map(|(_, object)| {
            [
                Some(Target::of(object)),
                Target::secret_of(object).filter(|secret| !is_kept_secret(secret)),
            ]
        })
        .flatten()
        .collect();

    let prefix = &context.settings.name_prefix;
    let name = |target: &Target| {
        let short = if target.name == prefix.trim_end_matches('-') {
            ""
        } else {
            target.name.strip_prefix(prefix).unwrap_or(&target.name)
        };
        // `demo-db` and `db` have to stay two.
        let has_twin = short != target.name
            && targets.contains(&Target { name: short.to_owned(), ..target.clone() });
        let suffix = if has_twin { &target.name } else { short };
        let limit = LENGTH_LIMITS
            .iter()
            .find(|(kind, _)| *kind == target.kind)
            .map_or(DEFAULT_LIMIT, |(_, limit)| *limit);
        ReleaseName { suffix: suffix.to_owned(), limit }
    };
    Ok(targets.iter().map(|target| (target.clone(), name(target))).collect())
}

fn piece(target: &Target, name: &ReleaseName) -> Piece {
    let limit = (name.limit != DEFAULT_LIMIT).then(|| ("limit", Expr::Constant(name.limit.into())));
    Piece {
        expr: Expr::helper(
            "name",
            [("root", Expr::Root), ("suffix", Expr::str(&name.suffix))].into_iter().chain(limit),
        ),
        is_name: Shape::Name.admits(&target.name.as_str().into()),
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
fn separate_pods(context: &Context, draft: &mut Draft) {
    const INSTANCE: &str = "app.kubernetes.io/instance";
    let is_taken = context
        .workloads
        .iter()
        .any(|workload| workload.pod_field("metadata.labels").get(INSTANCE).is_some());
    let label = if is_taken { "helm.sh/release" } else { INSTANCE };
    let mut sites = Vec::new();
    for workload in context.workloads {
        sites.push((workload.index, workload.pod().join("metadata.labels")));
        if workload.object.root["spec"]["selector"].is_map() {
            sites.push((workload.index, Path::of("spec.selector.matchLabels")));
        }
    }
    let pods = Pods::of(context.workloads);
    for (kind, path) in POD_SELECTORS.map(|(kind, path)| (kind, Path::of(path))) {
        for (index, object) in
            context.objects(|object| object.id.kind == kind && object.root.at(&path).has_children())
        {
            let selector = Node::map([("matchLabels", object.root.at(&path).clone())]);
            if !pods.selected_by(object, &selector).is_empty() {
                sites.push((index, path.clone()));
            }
        }
    }
    for (index, path) in sites {
        if let Some(Entry { tree, .. }) = draft.templates[index].tree.ensure(&path.key(label)) {
            *tree = Tree::Text(Text::of(Piece::release("Release.Name")));
            draft.intent.release_labels.push((index, path.key(label)));
        }
    }
}
