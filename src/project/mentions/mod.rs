//! Decides, for each occurrence of a namespace's name, whether it means that namespace.
//!
//! `keda` and `monitoring` are namespaces, and also names, labels, paths and API groups. So the
//! field decides ([`field`]), then the text around the name ([`text`]), and which objects exist.
//! What that leaves open goes by what is [`usual`], unless the maintainer says otherwise.

mod field;
mod text;
mod usual;

use std::collections::HashSet;
use std::ops::Range;

use super::words;
use crate::kube::{self, FieldRef, Manifests, Object, ObjectIdx, secrets};
use crate::support::parallel;

/// An occurrence that means the namespace, or may.
#[derive(Debug, Clone)]
pub struct Mention {
    pub field: FieldRef,
    /// Whether the text around the name has decided, and not the field.
    pub is_in_text: bool,
    /// Where in the string, or in what that decodes to.
    pub range: Range<usize>,
    /// Whether the string is in a Secret's base64 `data`.
    pub is_encoded: bool,
    pub verdict: Verdict,
    /// How `[chart.mentions]` spells it, such as `namespace="monitoring"`. A sure mention has no form.
    pub form: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Follows,
    Doubtful,
    Stays,
}

impl Mention {
    pub fn follows(&self) -> bool {
        self.verdict == Verdict::Follows
    }
}

/// What the manifests have in the namespace.
struct Contents<'a> {
    namespace: &'a str,
    /// Whether it holds other people's objects too, as kube-system does.
    is_shared: bool,
    services: HashSet<&'a str>,
    accounts: HashSet<&'a str>,
    names: HashSet<&'a str>,
    /// The names of all objects, wherever they are.
    all_names: HashSet<&'a str>,
}

impl<'a> Contents<'a> {
    fn new(manifests: &'a Manifests, namespace: &'a str) -> Self {
        let is_main = manifests.namespace.as_deref() == Some(namespace);
        let is_inside = |object: &&Object| match is_main {
            true => manifests.is_in_main_namespace(object),
            false => object.id.namespace.as_deref() == Some(namespace),
        };
        let names = |test: &dyn Fn(&Object) -> bool| -> HashSet<&str> {
            let inside = manifests.objects.iter().filter(is_inside);
            inside.filter(|object| test(object)).map(|object| object.id.name.as_str()).collect()
        };
        let certificates = manifests
            .objects
            .iter()
            .filter(is_inside)
            .filter(|object| object.is(kube::CERTIFICATE));
        let secrets_to_be =
            certificates.filter_map(|certificate| certificate.root["spec"]["secretName"].as_str());
        let named = manifests.objects.iter().filter(|object| !object.is(kube::NAMESPACE));
        Self {
            namespace,
            is_shared: kube::SHARED_NAMESPACES.contains(&namespace),
            services: names(&|object| object.id.kind == kube::SERVICE.name),
            accounts: names(&|object| object.is(kube::SERVICE_ACCOUNT)),
            names: &names(&|_| true) | &secrets_to_be.collect::<HashSet<_>>(),
            all_names: named.map(|object| object.id.name.as_str()).collect(),
        }
    }

    /// The verdict on a reference to an account. In a shared namespace, one that we lack is somebody else's.
    fn account(&self, name: &str) -> Verdict {
        if !self.is_shared || self.accounts.contains(name) {
            Verdict::Follows
        } else {
            Verdict::Stays
        }
    }

    /// The verdict on a sure mention of the namespace as a whole, which may be about its other tenants.
    fn whole(&self) -> Verdict {
        if self.is_shared { Verdict::Doubtful } else { Verdict::Follows }
    }

    /// The verdict on the value of a flag, variable or field that is named for a namespace.
    fn setting(&self, name: &str) -> Verdict {
        const OWN: [&str; 7] =
            ["leader", "pod", "operator", "controller", "install", "release", "own"];
        let is_about_itself = words::words(name).iter().any(|word| OWN.contains(&word.as_str()));
        if is_about_itself { Verdict::Follows } else { self.whole() }
    }
}

pub fn find(manifests: &Manifests, namespace: &str) -> Vec<Mention> {
    let contents = Contents::new(manifests, namespace);
    let name = memchr::memmem::Finder::new(namespace);
    let of_object = |(index, object): (ObjectIdx, &Object)| {
        let mut mentions = Vec::new();
        object.root.walk(&mut |path, node| {
            let decoded = secrets::decoded(object, path);
            let string = decoded.as_deref().unwrap_or(node.text());
            for range in text::occurrences(string, &name) {
                let around = text::Around::new(string, range.clone());
                let holder = words::holder(object, path);
                let by_field = field::verdict(&contents, object, path, &around);
                let verdict = by_field.unwrap_or_else(|| text::verdict(&contents, holder, &around));
                if verdict != Verdict::Stays {
                    let is_sure = verdict == Verdict::Follows && decoded.is_none();
                    mentions.push(Mention {
                        field: index.at(path.clone()),
                        is_in_text: by_field.is_none(),
                        range,
                        is_encoded: decoded.is_some(),
                        verdict: match verdict {
                            Verdict::Doubtful => usual::verdict(&contents, object, path, &around),
                            sure => sure,
                        },
                        form: (!is_sure).then(|| around.form(holder, object.is(kube::SECRET))),
                    });
                }
            }
            !words::is_schema(object, path)
        });
        mentions
    };
    let objects =
        manifests.iter().filter(|(_, object)| !manifests.is_main_namespace_object(object));
    parallel::map(objects, of_object).into_iter().flatten().collect()
}

#[cfg(test)]
mod tests;
