//! `kustochart init`: looks at the repository and writes a `release.toml`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use walkdir::WalkDir;

use super::{Outcome, Session};
use crate::analysis::{keys, main_namespace};
use crate::config::{self, Overrides, Project};
use crate::diagnostic::{Error, Result, listing};
use crate::git::Repository;
use crate::input::{Input, kustomize};
use crate::kubernetes;
use crate::manifest::{Object, Scopes};
use crate::source::Source;
use crate::version;

/// Where projects keep what they deploy, the likeliest first.
const USUAL_PLACES: [&str; 11] = [
    "config/default",
    ".",
    "manifests",
    "deploy",
    "config",
    "kustomize",
    "k8s",
    "base",
    "dist/install.yaml",
    "install.yaml",
    "manifests.yaml",
];
/// Some kubebuilder projects leave their CRDs out of `config/default`.
const CRD_BASES: &str = "config/crd/bases";

#[derive(Serialize)]
pub struct Initialised {
    path: String,
    name: String,
    manifests: Vec<String>,
    namespace: Option<String>,
}

pub fn run(flags: &Overrides, session: &mut Session) -> Result<Initialised> {
    let path = flags.config.clone().unwrap_or_else(|| config::FILE_NAME.into());
    if path.symlink_metadata().is_ok() {
        return Err(Error::input(format!("{} already exists", path.display()))
            .help("edit it, or remove it to start again"));
    }
    let root = path.parent().unwrap_or(Path::new(""));
    let mut manifests = match flags.files.is_empty() {
        true => vec![find_manifests(root)?],
        false => flags.files.iter().map(|file| relative_to(root, file)).collect::<Result<_>>()?,
    };
    let inputs: Vec<_> = manifests
        .iter()
        .map(|pattern| Input { pattern: pattern.clone(), base: root.into(), place: None })
        .collect();
    let objects = session.loader.load(&inputs, &mut Vec::new())?;
    if flags.files.is_empty()
        && root.join(CRD_BASES).is_dir()
        && !objects.iter().any(|object| object.is(kubernetes::CRD))
    {
        manifests.push(CRD_BASES.to_owned());
    }

    let candidates = main_namespace::candidates(&objects, &Scopes::of(&objects));
    let namespace = flags.source_namespace.as_deref().or(candidates.first().copied());
    let own_name = guess_name(root, namespace);
    let name = flags.name.clone().unwrap_or_else(|| own_name.clone());
    let plan = Plan {
        flags,
        root,
        name: &name,
        manifests: &manifests,
        namespace,
        candidates: &candidates,
    };
    let text = plan.to_toml(name_prefix(&objects, &own_name).filter(|_| own_name != name));

    // What is written is known to build.
    let project = Project::parse(
        Source::new(path.display().to_string(), text.clone()),
        root,
        &Overrides::default(),
    )?;
    session.generate_all(&project)?;
    std::fs::write(&path, text).map_err(|cause| Error::unwritable(&path, &cause))?;
    Ok(Initialised {
        path: path.display().to_string(),
        name,
        manifests,
        namespace: namespace.map(str::to_owned),
    })
}

fn find_manifests(root: &Path) -> Result<String> {
    let root = &Path::new(".").join(root);
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(root)
        .max_depth(4)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible)
        .flatten();
    let kustomizations: Vec<String> = entries
        .filter(|entry| entry.file_type().is_dir() && kustomize::is_kustomization(entry.path()))
        .filter_map(|entry| {
            Some(entry.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))
        })
        .collect();
    let is_plain = |place: &str| {
        place != "."
            && root.join(place).exists()
            && !kustomizations.iter().any(|found| found.starts_with(place))
    };
    let usual =
        (USUAL_PLACES.into_iter().find(|place| kustomize::is_kustomization(&root.join(place))))
            .or(Some(kustomizations.as_slice())
                .filter(|found| found.len() == 1)
                .map(|only| only[0].as_str()))
            .or_else(|| USUAL_PLACES.into_iter().find(|place| is_plain(place)));
    usual.map(str::to_owned).ok_or_else(|| match kustomizations.as_slice() {
        [] => Error::input("found no kustomization and no manifests here")
            .help("run this at the top of the project, or name them with -f PATH"),
        several => Error::input("found several kustomizations")
            .help(format!("name the one to deploy with -f: {}", listing(several))),
    })
}

/// A path from the command line, as `release.toml` has to spell it.
fn relative_to(root: &Path, file: &str) -> Result<String> {
    if file == "-" {
        return Err(Error::input("release.toml has to name manifests that stay")
            .help("pass -f with a file or folder"));
    }
    let absolute = |path: &Path| {
        std::path::absolute(Path::new(".").join(path))
            .map_err(|cause| Error::unreadable(path, &cause))
    };
    let (from, to) = (absolute(root)?, absolute(Path::new(file))?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| std::path::Component::ParentDir);
    let relative: PathBuf = up.chain(to.components().skip(shared)).collect();
    Ok(Some(relative.to_string_lossy().replace('\\', "/"))
        .filter(|path| !path.is_empty())
        .unwrap_or(".".into()))
}

/// kubebuilder names the namespace `NAME-system`; failing that, the project is named like its folder.
fn guess_name(root: &Path, namespace: Option<&str>) -> String {
    let from_namespace =
        namespace.filter(|namespace| !kubernetes::SHARED_NAMESPACES.contains(namespace));
    let folder = Path::new(".").join(root).canonicalize().unwrap_or_default();
    let folder = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let from_folder: Vec<&str> = folder
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    match from_namespace {
        Some(namespace) => namespace.strip_suffix("-system").unwrap_or(namespace).to_owned(),
        None if from_folder.is_empty() => "operator".to_owned(),
        None => from_folder.join("-"),
    }
}

fn name_prefix(objects: &[Object], own_name: &str) -> Option<String> {
    let prefix = format!("{own_name}-");
    let is_shortened = |object: &Object| {
        object.id.name.strip_prefix(&prefix).is_some_and(|rest| !keys::camel_case(rest).is_empty())
    };
    objects.iter().any(is_shortened).then_some(prefix)
}

struct Plan<'a> {
    flags: &'a Overrides,
    root: &'a Path,
    name: &'a str,
    manifests: &'a [String],
    namespace: Option<&'a str>,
    candidates: &'a [&'a str],
}

impl Plan<'_> {
    fn to_toml(&self, name_prefix: Option<String>) -> String {
        let has_tags = || {
            version::from_git(&Repository::around(self.root), "v*", &[self.name.to_owned()]).is_ok()
        };
        let version = self
            .flags
            .version
            .as_deref()
            .unwrap_or_else(|| if has_tags() { "git" } else { "0.1.0" });
        let others: Vec<_> = self
            .candidates
            .iter()
            .filter(|candidate| Some(**candidate) != self.namespace)
            .collect();
        let about_namespace = match others.is_empty() {
            true => "References to this namespace follow the release.".to_owned(),
            false => format!(
                "References to this namespace follow the release. It could also be: {}.",
                listing(others)
            ),
        };
        let images = Some(self.flags.images.clone()).filter(|images| !images.is_empty());
        let lines: [(&str, &str, Option<toml::Value>); 8] = [
            ("", "name", Some(self.name.into())),
            (
                "A SemVer version, or \"git\" to take it from the latest v* tag.",
                "version",
                Some(version.into()),
            ),
            ("", "app-version", self.flags.app_version.clone().map(Into::into)),
            ("", "description", Some(format!("A Helm chart for {}", self.name).into())),
            (
                "Files, folders, globs and kustomizations, relative to this file.",
                "manifests",
                Some(self.manifests.to_vec().into()),
            ),
            (&about_namespace, "namespace", self.namespace.map(Into::into)),
            ("Dropped from names to make value keys.", "name-prefix", name_prefix.map(Into::into)),
            ("Images to replace, each as [NAME=]REF.", "images", images.map(Into::into)),
        ];
        let mut text = "# How kustochart makes this project's Helm chart. Run `kustochart build` after a change.\n\n[[chart]]\n".to_owned();
        for (comment, key, value) in lines {
            let Some(value) = value else { continue };
            if !comment.is_empty() {
                text += &format!("# {comment}\n");
            }
            text += &format!("{key} = {value}\n");
        }
        text + "# Objects to leave out, as KIND/NAME globs.\n# exclude = [\"ConfigMap/*-debug\"]\n"
    }
}

impl Outcome for Initialised {
    fn text(&self) -> String {
        format!(
            "Wrote {}, for a chart named {} from {}.\nNext, `kustochart build` writes dist/{1}, and `kustochart package` its archive.\n",
            self.path,
            self.name,
            listing(&self.manifests)
        )
    }
}
