//! Data that is not to be published: a Secret's, that of a file which git ignores, and what the installer is to give.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Hit, Subject, warning};
use crate::config::Expose;
use crate::helm::key;
use crate::kube::{self, FieldRef, Id, secrets};
use crate::project::ignored::IgnoredData;
use crate::project::withheld::{self, Withheld};
use crate::support::diagnostic::{Lint, Severity, Warning, listing};
use crate::system::paths;
use crate::yaml::Path;

pub fn check(subjects: &[Subject]) -> Vec<Warning> {
    let Some(plain) = subjects.first() else { return Vec::new() };
    let is_for_olm = plain.sources.is_for_olm;
    // A field gets one refusal, with the advice that fits it best.
    let mut seen = HashSet::new();
    let mut new_hits = |find: &dyn for<'a> Fn(&Subject<'a>) -> Vec<Hit<'a>>| {
        let mut hits: Vec<Hit> = subjects.iter().flat_map(find).collect();
        hits.retain(|hit| seen.insert((hit.object.id.stable(), hit.path.clone())));
        hits
    };
    let mut warnings = Vec::new();

    for data in &plain.sources.ignored_data {
        let hits = new_hits(&|subject| ignored_entries(subject, data));
        let holder = if data.is_copied {
            Some("what kustomize copies from it".into())
        } else {
            hits.first().map(|hit| hit.label.clone())
        };
        let Some(holder) = holder else { continue };
        let file = paths::shown(&data.file.path);
        let message =
            format!("git ignores {}, and its data would be published in {holder}", file.display());
        let mut help = "commit the file if it is no secret".to_owned();
        if !data.is_copied {
            help += &format!("; or, in release.toml:{}", ways_to_withhold(&hits, is_for_olm));
        }
        warnings
            .push(Warning::new(Lint::IgnoredData, message).at(data.file.place.clone()).help(help));
    }

    let (of_secrets, others): (Vec<_>, Vec<_>) =
        new_hits(&required_fields).into_iter().partition(|hit| hit.object.is(kube::SECRET));
    let problem = "the bundle would publish what `required` keeps out of the chart";
    warnings.extend(warning(Lint::RequiredSecret, problem, &of_secrets).map(|warning| {
        warning.help(format!("in release.toml:{}", ways_to_withhold(&of_secrets, true)))
    }));
    warnings.extend(warning(Lint::RequiredInBundle, problem, &others).map(|warning| {
        warning.help("patch it in the bundle's manifests; once what they hold may be published, write `allow = [\"required-in-bundle\"]` under [bundle]")
    }));

    let hits = new_hits(&unapproved_entries);
    let artifact = if is_for_olm { "bundle" } else { "chart" };
    let problem = format!("the {artifact} would publish the data of");
    warnings.extend(warning(Lint::SecretData, &problem, &hits).map(|warning| {
        warning.help(format!(
            "in release.toml:{}\nor, if it is no secret, name it under [[chart]], or pass --public-secret:\n  public-secrets = {}",
            ways_to_withhold(&hits, is_for_olm),
            selectors(&hits)
        ))
    }));
    warnings.extend(copied_secrets(plain).filter(|_| hits.is_empty()));
    warnings.into_iter().map(|warning| warning.severity(Severity::StopsWriting)).collect()
}

/// Neither `required` nor `exclude` takes back what kustomize has copied from a Secret.
fn copied_secrets(Subject { manifests, settings, sources, .. }: &Subject) -> Option<Warning> {
    let is_copied = |id: &Id| {
        let mut copied = sources.copied_from.iter();
        id.is(kube::SECRET) && copied.any(|(kind, name)| *kind == id.kind && id.name.contains(name))
    };
    let is_public = |id: &Id| {
        let home = manifests.namespace.as_deref();
        settings.public_secrets.iter().any(|selector| selector.matches(id, home))
    };
    let all = manifests.objects.iter().map(|object| &object.id).chain(&manifests.left_out);
    let copied = all.filter(|id| is_copied(id) && !is_public(id));
    let names: Vec<String> = copied.map(|id| id.stable().to_string()).collect();
    let message = format!("kustomize copies data into other objects from: {}", listing(&names));
    let help = format!(
        "have those objects refer to the Secret, in place of `replacements` or `vars`\nor, if it is no secret, name it under [[chart]]:\n  public-secrets = {}",
        toml::Value::from(names.clone())
    );
    (!names.is_empty()).then(|| Warning::new(Lint::SecretData, message).help(help))
}

/// The entries of Secrets that would be published, and that `public-secrets` does not name.
fn unapproved_entries<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let Subject { manifests, settings, .. } = subject;
    let secrets = manifests
        .all(kube::SECRET)
        .filter(|(_, secret)| !settings.is_public(secret, manifests.namespace.as_deref()));
    shipped(
        subject,
        secrets.flat_map(|(index, secret)| {
            secrets::filled_entries(secret).into_iter().map(move |path| index.at(path))
        }),
    )
}

fn ignored_entries<'a>(
    subject: &Subject<'a>,
    IgnoredData { file, keys, .. }: &IgnoredData,
) -> Vec<Hit<'a>> {
    let made = subject
        .manifests
        .iter()
        .filter(|(_, object)| object.id.kind == file.kind && object.id.name.contains(&file.name));
    let mut entries = Vec::new();
    for (index, object) in made {
        for map in ["binaryData", "data", "stringData"] {
            let held = keys.iter().filter(|key| !object.root[map][key.as_str()].text().is_empty());
            entries.extend(held.map(|key| index.field(map).key(key)));
        }
    }
    shipped(subject, entries.into_iter())
}

/// Those of some fields whose content no `expose` rule replaces.
fn shipped<'a>(subject: &Subject<'a>, fields: impl Iterator<Item = FieldRef>) -> Vec<Hit<'a>> {
    let withheld =
        (!subject.sources.is_for_olm).then(|| Withheld::of(subject.settings, subject.manifests));
    let kept = fields.filter(|field| withheld.as_ref().is_none_or(|withheld| !withheld.has(field)));
    kept.map(|field| hit(subject, field)).collect()
}

/// The fields of a bundle that hold what an installer of the chart has to give.
fn required_fields<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let is_required = |rule: &Expose| rule.is_required && subject.sources.is_for_olm;
    let mut hits = Vec::new();
    for (rule, field, exists) in withheld::sites(subject.settings, subject.manifests, is_required) {
        let node = subject.manifests[field.object].root.at(&field.path);
        let part =
            rule.text.as_ref().or(rule.selector.flag.as_ref()).map_or("", |part| &part.value);
        // A path that ends at a string goes on into the file that the string holds.
        if exists || node.as_str().is_some() {
            node.walk(&mut |below, leaf| {
                if leaf.scalar_text().is_some_and(|text| !text.is_empty() && text.contains(part)) {
                    hits.push(hit(
                        subject,
                        field.object.at(Path([&field.path.0[..], &below.0].concat())),
                    ));
                }
                true
            });
        }
    }
    hits
}

fn hit<'a>(subject: &Subject<'a>, field: FieldRef) -> Hit<'a> {
    let object = &subject.manifests[field.object];
    Hit { object, path: field.path, label: object.id.stable().to_string() }
}

fn selectors(hits: &[Hit]) -> toml::Value {
    Vec::from_iter(hits.iter().map(|hit| hit.label.as_str()).collect::<BTreeSet<_>>()).into()
}

/// The lines of `release.toml` that keep some entries out of the chart, or out of the bundle.
fn ways_to_withhold(hits: &[Hit], is_for_olm: bool) -> String {
    let exclude = format!("\n  exclude = {}", selectors(hits));
    if is_for_olm {
        return format!("\nleave it out, under [bundle]:{exclude}");
    }
    let mut rules = BTreeMap::new();
    for Hit { object, path, label } in hits {
        let group = key::camel_case(object.id.stable_name());
        // A rule on a Secret's whole map gives each entry a value of its own.
        let (value, path) = match object.is(kube::SECRET) {
            true => (format!("secrets.{group}"), Path(path.0[..1].to_vec())),
            false => (
                format!("{group}.{}", key::camel_case(path.keys().next_back().unwrap_or_default())),
                path.clone(),
            ),
        };
        rules.insert((label, path.to_string()), value);
    }
    let table = |((target, path), value): ((&String, String), String)| {
        let [value, target, path] =
            [&value, target, &path].map(|text| toml::Value::from(text.as_str()));
        format!(
            "\n  [[chart.expose]]\n  value = {value}\n  target = {target}\n  path = {path}\n  required = true"
        )
    };
    let tables: String = rules.into_iter().map(table).collect();
    let is_hashed = |Hit { object, .. }: &Hit| object.id.name != object.id.stable_name();
    let rename = match hits.iter().any(is_hashed) {
        true => {
            "\nfor either, give its generator `options: {disableNameSuffixHash: true}`, or its name is a hash of the data"
        }
        false => "",
    };
    format!(
        "\nhave the installer give it:{tables}\nor leave it out, under [[chart]]:{exclude}{rename}"
    )
}
