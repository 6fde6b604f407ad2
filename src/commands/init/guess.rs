//! What a repository tells about its chart: the name, the address and the versions.

use std::path::Path;

use semver::Version;

use crate::helm::key;
use crate::kube::{self, Object};
use crate::project::version;
use crate::system::git::{Remote, Repository};
use crate::system::paths;
use crate::yaml;

const USUAL_TAGS: &str = "v*";
const BARE_TAGS: &str = "[0-9]*";

/// The tags that hold the project's versions.
pub struct Tags {
    pub pattern: &'static str,
    pub versions: Vec<Version>,
}

impl Tags {
    pub fn find(root: &Path) -> Option<Self> {
        let repository = Repository::around(root);
        let with = |pattern| {
            let tagged = version::tagged(&repository, "HEAD", pattern, &[]).ok()?;
            let versions: Vec<_> = tagged.into_iter().map(|(version, _)| version).collect();
            Some((versions.iter().max()?.clone(), Self { pattern, versions }))
        };
        let found = [BARE_TAGS, USUAL_TAGS].into_iter().filter_map(with);
        found.max_by(|(a, _), (b, _)| a.cmp(b)).map(|(_, tags)| tags)
    }

    pub fn start_with_v(&self) -> bool {
        self.pattern == USUAL_TAGS
    }
}

/// The name in kubebuilder's `PROJECT`, or else that of the repository, the folder or the namespace.
pub fn name(root: &Path, remote: Option<&Remote>, namespace: Option<&str>) -> String {
    let project = yaml::read_one(&root.join("PROJECT")).ok();
    // In a folder further down, the repository holds more than this project.
    let is_at_top = Repository::around(root).prefix().is_ok_and(|prefix| prefix.is_empty());
    let path = remote.filter(|_| is_at_top).and_then(Remote::host_and_path).map(|(_, path)| path);
    let folder = paths::canonical(root).unwrap_or_default();
    let folder = folder.file_name().unwrap_or_default().to_string_lossy();
    let sources = [
        project.as_ref().map(|(_, root)| root["projectName"].text()),
        path.and_then(|path| path.rsplit('/').next()),
        Some(&*folder).filter(|name| !name.starts_with('.')),
        namespace.and_then(stem),
    ];
    let mut names = sources.into_iter().flatten().map(|text| {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric());
        Vec::from_iter(words.filter(|word| !word.is_empty())).join("-").to_lowercase()
    });
    names.find(|name| !name.is_empty()).unwrap_or_else(|| "operator".to_owned())
}

/// kubebuilder names the namespace `NAME-system`.
fn stem(namespace: &str) -> Option<&str> {
    let stem = namespace.strip_suffix("-system").unwrap_or(namespace);
    (!kube::SHARED_NAMESPACES.contains(&namespace)).then_some(stem)
}

/// What the objects' names start with, unless that is the chart's name.
pub fn name_prefix(
    objects: &[Object],
    names: [&str; 2],
    namespace: Option<&str>,
) -> Option<String> {
    let shortened = |prefix: &String| {
        let rests = objects.iter().filter_map(|object| object.id.name.strip_prefix(prefix));
        rests.filter(|rest| !key::camel_case(rest).is_empty()).count()
    };
    let prefixes = names.into_iter().chain(namespace.and_then(stem)).map(|name| format!("{name}-"));
    // Of those that fit equally often, the first wins.
    let best = prefixes.rev().max_by_key(shortened)?;
    (best != format!("{}-", names[0])).then_some(best)
}

/// The repository's web page. It has neither the login nor the port of the remote.
pub fn home(remote: &Remote) -> Option<String> {
    let (host, path) = remote.host_and_path()?;
    let is_public =
        matches!(url::Host::parse(host), Ok(url::Host::Domain(name)) if name.contains('.'));
    is_public.then(|| format!("https://{host}/{path}"))
}
