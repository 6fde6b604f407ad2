//! Decides which entry of `[chart.names]` names which object.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Context;
use super::release_names::{EXEMPT_KINDS, is_exempt};
use crate::chart::resolve::claimed_twice;
use crate::config::Scheme;
use crate::kube::{self, Id, Selector, Shape};
use crate::project::references::Target;
use crate::support::diagnostic::{Error, Result};

/// What `[chart.names]` names: objects, and the Secrets that cert-manager will make. Each scheme has
/// its `{own}` filled in.
pub fn by_target(context: &Context) -> Result<BTreeMap<Target, Scheme>> {
    let (exact, globs): (Vec<_>, Vec<_>) =
        context.settings.rules.naming.names.iter().partition(|(selector, _)| selector.is_exact());
    let mut chosen: BTreeMap<Target, (&Selector, &Scheme)> = BTreeMap::new();
    for (selector, scheme) in exact.into_iter().chain(globs) {
        for target in targets_of(context, selector, scheme)? {
            match chosen.get(&target) {
                None => _ = chosen.insert(target, (selector, scheme)),
                Some((earlier, _)) if earlier.is_exact() && !selector.is_exact() => {}
                Some((_, earlier)) => {
                    return Err(claimed_twice(
                        &format!("the name of {}/{}", target.kind, target.name),
                        earlier.0.place.clone(),
                        scheme.0.place.clone(),
                    ));
                }
            }
        }
    }
    let mut schemes = BTreeMap::new();
    for (target, (_, scheme)) in chosen {
        require_valid(&target, scheme)?;
        let id = id_of(&target);
        let stable = id.stable_name();
        let short = stable.strip_prefix(&context.settings.name_prefix).unwrap_or(stable);
        schemes.insert(target, scheme.for_object(short)?);
    }
    require_distinct(&schemes)?;
    Ok(schemes)
}

fn id_of(Target { kind, name, namespace }: &Target) -> Id {
    Id {
        kind: kind.clone(),
        name: name.clone(),
        group: String::new(),
        namespace: namespace.clone(),
    }
}

/// A glob passes over the objects that have to keep their names, unless it picks nothing else.
fn targets_of(context: &Context, selector: &Selector, scheme: &Scheme) -> Result<BTreeSet<Target>> {
    let home = context.manifests.namespace.as_deref();
    let (mut targets, mut fixed) = (BTreeSet::new(), Vec::new());
    for (_, object) in context.objects(|object| selector.picks(object, home)) {
        let is_fixed = match selector.is_exact() {
            true => EXEMPT_KINDS.contains(&object.id.kind.as_str()),
            false => is_exempt(context, object),
        };
        if is_fixed && scheme.0.value != object.id.name {
            fixed.push(&object.id);
        } else {
            targets.insert(Target::of(object));
        }
    }
    // Charts often give such a Secret a fixed name, so it is only renamed on request.
    if !selector.is_broad() {
        let secrets = context.manifests.objects.iter().filter_map(Target::secret_of);
        targets.extend(secrets.filter(|secret| selector.matches(&id_of(secret), home)));
    }
    match (targets.is_empty(), fixed.first()) {
        (true, Some(Id { kind, name, .. })) => {
            return Err(Error::input(format!("{kind}/{name} has to keep its name"))
                .at(selector.place.clone())
                .help("narrow or remove the rule"));
        }
        (true, None) => _ = context.pick(std::slice::from_ref(selector))?,
        (false, _) => _ = context.settings.misses.note(&selector.place, Ok(()))?,
    }
    Ok(targets)
}

/// Only roles and their bindings may have names that are not for DNS.
fn require_valid(target: &Target, scheme: &Scheme) -> Result<()> {
    let shape = if target.kind == kube::SERVICE.name { Shape::Label } else { Shape::Name };
    if target.kind.contains("Role")
        || scheme.0.value == target.name
        || shape.admits(&scheme.sample().as_str().into())
    {
        return Ok(());
    }
    Err(Error::input(format!("`{}` is no name for a {}", scheme.0.value, target.kind))
        .at(scheme.0.place.clone())
        .help("use lower-case letters and digits, with dashes between them"))
}

fn require_distinct(schemes: &BTreeMap<Target, Scheme>) -> Result<()> {
    let mut taken = HashMap::new();
    for (Target { kind, name, namespace }, scheme) in schemes {
        if let Some(other) = taken.insert((kind, namespace, &scheme.0.value), name) {
            return Err(Error::input(format!(
                "{kind}/{other} and {kind}/{name} would have one name"
            ))
            .at(scheme.0.place.clone())
            .help("give each a line and a name of its own"));
        }
    }
    Ok(())
}
