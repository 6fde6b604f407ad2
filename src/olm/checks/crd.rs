//! What the API server requires of a CRD outside its schemas, which OLM's validator leaves aside too.

use std::collections::HashSet;

use crate::kube::{self, Object, crd};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::Path;

pub fn require_valid(object: &Object) -> Result<()> {
    let (spec, versions) = (&object.root["spec"], crd::versions(object));
    let (group, names) = (spec["group"].text(), &spec["names"]);
    let distinct: HashSet<&str> = versions.iter().map(|version| version.name).collect();
    let is_current = object.root["apiVersion"].text().ends_with("/v1");
    let conversion = &spec["conversion"];
    let requirements = [
        (
            group.contains('.') && kube::is_dns_name(group),
            "spec.group",
            "make the group a domain, with a dot in it",
        ),
        (
            kube::is_dns_label(names["plural"].text()),
            "spec.names.plural",
            "write a plural in lower case",
        ),
        (
            kube::is_dns_label(&names["kind"].text().to_lowercase()),
            "spec.names.kind",
            "name the kind",
        ),
        (
            object.id.name == format!("{}.{group}", names["plural"].text()),
            "metadata.name",
            "name it PLURAL.GROUP",
        ),
        (
            !is_current || ["Namespaced", "Cluster"].contains(&spec["scope"].text()),
            "spec.scope",
            "make the scope Namespaced or Cluster",
        ),
        (
            distinct.len() == versions.len()
                && distinct.iter().all(|name| kube::is_dns_label(name)),
            "spec.versions",
            "give each version a name of its own, in lower case",
        ),
        (
            versions.iter().filter(|version| version.is_stored).count() == 1,
            "spec.versions",
            "set `storage: true` for one version, and `false` for the others",
        ),
        (
            !is_current
                || conversion["strategy"].text() != "Webhook"
                || conversion["webhook"]["conversionReviewVersions"].has_children(),
            "spec.conversion",
            "give its webhook a clientConfig and conversionReviewVersions",
        ),
    ];
    if let Some((_, field, fix)) = requirements.into_iter().find(|(holds, ..)| !holds) {
        return Err(Error::input(format!("the CRD {} has an invalid {field}", object.id.name))
            .at(object.place_of(&Path::of(field)))
            .help(fix));
    } else if !versions.iter().any(|version| version.is_served) {
        return Err(Error::input(format!(
            "the CRD {} serves no version, so the bundle cannot own it",
            object.id.name
        ))
        .at(object.place_of(&Path::of("spec.versions")))
        .help("set `served: true` for one, or list it in `exclude` under [bundle]"));
    }
    Ok(())
}
