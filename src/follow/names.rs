//! The names of the manifests' objects and namespace, as the chart renders them and as its templates spell them.
//!
//! In the content that is wanted of the chart, a *token* stands for each reference.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::Followed;
use super::pairing::Pairs;
use super::render::Installed;
use super::template::Templates;
use crate::helm::ChartYaml;
use crate::kube::{self, FieldRef, Object};
use crate::project::references::Target;
use crate::yaml::{Node, Path};

const TOKEN: &str = "kustochart0name";

#[derive(Debug, Clone, PartialEq)]
struct Name {
    in_manifests: String,
    rendered: String,
    in_templates: String,
}

#[derive(Default)]
pub struct Names(Vec<Name>);

impl Names {
    /// The second result has each object of the manifests, with tokens.
    pub fn of<'t>(
        followed: &Followed,
        chart: &[Installed],
        pairs: &Pairs,
        templates: &'t Templates<'t>,
    ) -> (Self, Vec<Node>) {
        let objects = &followed.manifests.objects;
        let twin = |at: usize| pairs.objects[at].map(|to| &chart[to]);
        let name_at = |at: usize, field: &str| {
            let (Installed { object, file, .. }, path) = (twin(at)?, Path::of(field));
            let rendered = object.root.at(&path).as_str()?.to_owned();
            let site =
                (!object.is(kube::CRD)).then(|| templates.locate(file, object, &path)).flatten();
            let written = site
                .filter(|(_, is_exact)| *is_exact)
                .map(|(site, _)| unquoted(site.file.value(site.block)));
            let in_templates = written
                .filter(|text| text.contains("{{") && !text.contains('\n'))
                .unwrap_or(rendered.clone());
            Some(Name {
                in_manifests: objects[at].root.at(&path).text().into(),
                rendered,
                in_templates,
            })
        };
        let paired: Vec<Option<Name>> =
            (0..objects.len()).map(|at| name_at(at, "metadata.name")).collect();
        let mut prefixes: Vec<Name> = paired.iter().flatten().filter_map(Name::prefix).collect();
        if prefixes.iter().all(|prefix| prefix.rendered == prefix.in_templates) {
            let is_templated =
                paired.iter().flatten().any(|name| name.rendered != name.in_templates);
            prefixes = Name::of_helper(templates)
                .filter(|_| is_templated)
                .map_or(prefixes, |name| vec![name]);
        }

        let mut names = Self::default();
        let mut parts: HashMap<&FieldRef, Vec<(Range<usize>, String)>> = HashMap::new();
        let mut wanted: Vec<Node> = objects.iter().map(|object| object.root.clone()).collect();
        for (at, object) in objects.iter().enumerate() {
            let name = paired[at].clone().unwrap_or_else(|| Name::of_new(object, &prefixes));
            let token = names.token(name);
            wanted[at].put(&Path::of("metadata.name"), token.as_str().into());
            let secret = Target::secret_of(object)
                .zip(name_at(at, "spec.secretName").map(|name| names.token(name)));
            if let Some((_, token)) = &secret {
                wanted[at].put(&Path::of("spec.secretName"), token.as_str().into());
            }
            for (target, token) in [(Target::of(object), token)].into_iter().chain(secret) {
                for reference in followed.references.to(&target) {
                    parts
                        .entry(&reference.field)
                        .or_default()
                        .push((reference.range.clone(), token.clone()));
                }
            }
        }
        let home = followed.namespace().to_owned();
        let token = names.token(Name {
            in_manifests: home.clone(),
            rendered: home,
            in_templates: "{{ .Release.Namespace }}".into(),
        });
        for mention in &followed.mentions {
            parts.entry(&mention.field).or_default().push((mention.range.clone(), token.clone()));
        }
        for (FieldRef { object, path }, mut parts) in parts {
            let (mut text, mut end) =
                (objects[object.0].root.at(path).text().to_owned(), usize::MAX);
            parts.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
            for (range, token) in parts {
                if range.end <= end {
                    end = range.start;
                    text.replace_range(range, &token);
                }
            }
            wanted[object.0].put(path, text.as_str().into());
        }
        for (root, object) in wanted.iter_mut().zip(objects) {
            if object.id.namespace.is_none() && followed.manifests.is_in_main_namespace(object) {
                root.put(&Path::of("metadata.namespace"), token.as_str().into());
            }
        }
        (names, wanted)
    }

    fn token(&mut self, name: Name) -> String {
        self.0.push(name);
        format!("{TOKEN}{}z", self.0.len() - 1)
    }

    fn spelled<'t>(&self, text: &'t str, mut spelling: impl FnMut(&Name) -> &str) -> Cow<'t, str> {
        let Some((start, rest)) = text.split_once(TOKEN) else { return text.into() };
        let mut spelled = start.to_owned();
        for piece in rest.split(TOKEN) {
            match piece
                .split_once('z')
                .and_then(|(number, rest)| Some((self.0.get(number.parse::<usize>().ok()?)?, rest)))
            {
                Some((name, rest)) => spelled.extend([spelling(name), rest]),
                None => spelled.extend([TOKEN, piece]),
            }
        }
        spelled.into()
    }

    /// A text as the chart would render it.
    pub fn plain<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.spelled(text, |name| &name.rendered)
    }

    /// A text as the manifests have it.
    pub fn original<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.spelled(text, |name| &name.in_manifests)
    }

    /// A text as a file of the chart has to have it. Only a template can hold a name that follows the release.
    pub fn fill(&self, text: &str, is_template: bool) -> Option<String> {
        let text = if is_template { text.replace("{{", r#"{{ "{{" }}"#) } else { text.to_owned() };
        let filled = self.spelled(&text, |name| &name.in_templates);
        (is_template || filled == self.plain(&text)).then(|| filled.into_owned())
    }
}

impl Name {
    /// What is left without the words that all three spellings end in.
    fn prefix(&self) -> Option<Self> {
        let dashes = self.in_manifests.match_indices('-').map(|(at, _)| at);
        let cut = |at: usize| {
            let (start, end) = self.in_manifests.split_at(at);
            let (rendered, in_templates) = (
                self.rendered.strip_suffix(end)?.into(),
                self.in_templates.strip_suffix(end)?.into(),
            );
            Some(Self { in_manifests: start.into(), rendered, in_templates })
        };
        // A name that is only that helper shows what the manifests have in its place.
        let whole = || {
            let start =
                self.in_manifests.strip_suffix("-controller-manager").unwrap_or(&self.in_manifests);
            self.in_templates
                .ends_with("fullname\" . }}")
                .then(|| Self { in_manifests: start.into(), ..self.clone() })
        };
        dashes.into_iter().find_map(cut).or_else(whole)
    }

    /// The helper of `helm create`, which gives the chart's name in a release of that name.
    fn of_helper(templates: &Templates) -> Option<Self> {
        let name = ChartYaml::of(templates.files).ok()?.name;
        let call = format!("include \"{name}.fullname\" .");
        let has_call = |content: &Vec<u8>| {
            memchr::memmem::find(content, format!("{call} ").as_bytes()).is_some()
                || memchr::memmem::find(content, format!("{call})").as_bytes()).is_some()
        };
        let in_templates = format!("{{{{ {call} }}}}");
        templates.files.values().any(has_call).then(|| Self {
            in_manifests: name.clone(),
            rendered: name,
            in_templates,
        })
    }

    /// A new object starts its name as most of the others do.
    fn of_new(object: &Object, prefixes: &[Self]) -> Self {
        let name = object.id.stable_name();
        let rest = |prefix: &Self| {
            name.strip_prefix(&prefix.in_manifests)
                .filter(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        let is_free = !object.is(kube::CRD) && !object.is(kube::API_SERVICE);
        let fitting = prefixes.iter().filter(|prefix| is_free && rest(prefix).is_some());
        let usual =
            fitting.max_by_key(|prefix| prefixes.iter().filter(|other| other == prefix).count());
        let spelled = |spelling: fn(&Self) -> &String| {
            usual.map_or(name.to_owned(), |prefix| {
                format!("{}{}", spelling(prefix), rest(prefix).unwrap_or_default())
            })
        };
        Self {
            in_manifests: object.id.name.clone(),
            rendered: spelled(|prefix| &prefix.rendered),
            in_templates: spelled(|prefix| &prefix.in_templates),
        }
    }
}

/// The text of a name within its quotes, be they written or printed.
fn unquoted(text: &str) -> String {
    let within =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    within.unwrap_or(text).replace(" | quote", "")
}
