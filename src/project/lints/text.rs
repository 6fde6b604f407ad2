//! Text that was meant to be replaced before a release: images and variables.

use super::{Hit, Subject};
use crate::kube::{self, Image, Object};
use crate::project::references::Target;
use crate::project::{images, words};
use crate::yaml::{Node, Path};

/// What kubebuilder scaffolds for its `replacements` to fill in.
const PLACEHOLDERS: [&str; 2] =
    ["SERVICE_NAME.SERVICE_NAMESPACE", "CERTIFICATE_NAMESPACE/CERTIFICATE_NAME"];

fn images<'a>(subject: &Subject<'a>, test: impl Fn(&str) -> bool) -> Vec<Hit<'a>> {
    let all = subject.manifests.objects.iter().flat_map(|object| {
        images::occurrences(object).into_iter().map(move |(path, _, text)| (object, path, text))
    });
    all.filter(|(_, _, text)| test(text))
        .map(|(object, path, text)| Hit { object, path, label: text.to_owned() })
        .collect()
}

pub fn placeholder_images<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    images(subject, Image::is_placeholder)
}

pub fn floating_images<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    images(subject, Image::is_floating)
}

pub fn unused_placeholders<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    unresolved(subject, |object| !object.is(kube::SECRET))
        .into_iter()
        .filter(|hit| !is_relied_on(subject, hit))
        .collect()
}

pub fn used_placeholders<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let may_matter = |object: &Object| {
        object.is(kube::CERTIFICATE)
            || kube::workload_kind(&object.id).is_some()
            || !kube::client_configs(&object.id, &object.root).is_empty()
    };
    let used = unresolved(subject, may_matter).into_iter().filter(|hit| is_relied_on(subject, hit));
    used.map(|hit| Hit { label: format!("{} in {}", hit.label, hit.object.id), ..hit }).collect()
}

/// Whether a placeholder of kubebuilder's is in a pod, in a certificate that a pod mounts, or in the request
/// for the CA of a webhook that such a certificate serves. Its scaffold has more, which nothing uses.
fn is_relied_on(subject: &Subject, Hit { object, label, .. }: &Hit) -> bool {
    let is_workload = |object: &Object| kube::workload_kind(&object.id).is_some();
    let is_mounted = |certificate: &Object| {
        let uses =
            Target::secret_of(certificate).map_or(&[][..], |secret| subject.references.to(&secret));
        uses.iter().any(|reference| is_workload(&subject.manifests[reference.field.object]))
    };
    let is_called = kube::client_configs(&object.id, &object.root)
        .iter()
        .any(|at| object.root.at(at)["service"].is_map());
    let name = label.trim_matches(['$', '(', ')']);
    let is_scaffolded = PLACEHOLDERS
        .iter()
        .any(|text| *text == name || text.split(['.', '/']).any(|part| part == name));
    is_scaffolded
        && (is_workload(object) && name == label
            || is_mounted(object)
            || is_called && subject.manifests.objects.iter().any(is_mounted))
}

fn unresolved<'a>(subject: &Subject<'a>, test: fn(&Object) -> bool) -> Vec<Hit<'a>> {
    let mut hits = Vec::new();
    for object in subject.manifests.objects.iter().filter(|object| test(object)) {
        object.root.walk(&mut |path, node| {
            let text = node.text();
            if memchr::memchr2(b'$', b'_', text.as_bytes()).is_none() {
                return !words::is_schema(object, path);
            }
            let scaffolded = PLACEHOLDERS
                .into_iter()
                .filter(|placeholder| text.contains(placeholder))
                .map(str::to_owned);
            let variables = variables(text)
                .filter(|name| !is_defined(object, path, name))
                .map(|name| format!("$({name})"));
            hits.extend(scaffolded.chain(variables).map(|label| Hit {
                object,
                path: path.clone(),
                label,
            }));
            !words::is_schema(object, path)
        });
    }
    hits
}

/// The NAME of each `$(NAME)`. In lower case it is a shell command, and after `$$` it is escaped.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("$(").filter(|(at, _)| !text[..*at].ends_with('$')).filter_map(|(at, _)| {
        let name = words::leading(&text[at + 2..], |c| {
            c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_'
        });
        (name.len() > 1 && text[at + 2 + name.len()..].starts_with(')')).then_some(name)
    })
}

/// Whether something other than kustomize may expand a variable here.
fn is_defined(object: &Object, path: &Path, name: &str) -> bool {
    let defines = |container: &Node| {
        container["envFrom"].has_children()
            || container["env"].items().iter().any(|variable| variable["name"].text() == name)
    };
    let is_script = object.is(kube::CONFIG_MAP) && object.root.at(path).text().contains('\n');
    let is_from_the_kubelet = name.contains("_SERVICE_HOST") || name.contains("_SERVICE_PORT");
    is_script
        || is_from_the_kubelet
        || (0..path.0.len())
            .any(|length| object.root.follow(&path.0[..length]).is_some_and(defines))
}
