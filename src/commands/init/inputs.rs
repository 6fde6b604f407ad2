//! Finds the manifests that a project's users install, and the charts that it has already.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config::Input;
use crate::kube::{self, Object};
use crate::project::input::Loader;
use crate::support::diagnostic::{Error, Result, listing};
use crate::system::git::working_files;
use crate::system::kustomize::{self, Tree};
use crate::system::{output, paths};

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
/// A kustomization of such a name is what is released, even beside one in a usual place.
const FOR_RELEASES: [&str; 3] = ["installation", "install", "release"];
/// Among overlays, these are for any cluster.
const FOR_ANY_CLUSTER: [&str; 6] =
    ["default", "community", "kubernetes", "cluster", "cluster-install", "standalone"];
/// The folders of other people's code, and of what is built.
const FOREIGN: [&str; 5] = ["dist", "node_modules", "target", "testdata", "vendor"];
const FOR_DEVELOPERS: [&str; 5] = ["e2e", "hack", "samples", "test", "tests"];
/// What kubebuilder writes where an overlay is to set the namespace.
const PLACEHOLDER_NAMESPACE: &str = "system";

pub struct Choice {
    pub manifests: String,
    /// The other kustomizations that deploy the same things.
    pub others: Vec<String>,
}

struct Kustomization {
    /// As `release.toml` spells it.
    folder: String,
    tree: Tree,
}

impl Kustomization {
    fn is_named(&self, name: &str) -> bool {
        self.folder.rsplit('/').next() == Some(name)
    }

    fn shares_with(&self, other: &Self) -> bool {
        !self.tree.folders.is_disjoint(&other.tree.folders)
    }

    fn includes(&self, other: &Self) -> bool {
        self.folder != other.folder && self.tree.folders.is_superset(&other.tree.folders)
    }

    /// Whether it builds what users install, and not a sample, a test or an OLM bundle.
    fn is_for_users(&self) -> bool {
        let is_of_olm = |file: &Path| {
            file.file_name().is_some_and(|name| name.to_string_lossy().contains("serviceversion"))
        };
        !self.folder.split('/').any(|name| FOR_DEVELOPERS.contains(&name))
            && !self.tree.files.iter().any(|file| is_of_olm(file))
    }
}

/// The visible folders below `root` that pass the test.
pub fn folders(root: &Path, test: impl Fn(&Path) -> bool) -> Vec<String> {
    let root = &Path::new(".").join(root);
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || entry.file_type().is_dir()
                && !name.starts_with('.')
                && !FOREIGN.contains(&name.as_ref())
    };
    let entries =
        WalkDir::new(root).max_depth(6).sort_by_file_name().into_iter().filter_entry(is_searched);
    let found: Vec<_> =
        entries.flatten().map(walkdir::DirEntry::into_path).filter(|path| test(path)).collect();
    // What git ignores is one machine's own. If git cannot tell, the build will say so.
    let marks: Vec<_> =
        found.iter().map(|folder| kustomize::file_in(folder).unwrap_or(folder.clone())).collect();
    let ignored =
        working_files::ignored(marks.iter().map(PathBuf::as_path), root).unwrap_or_default();
    (found.iter().zip(&marks))
        .filter(|(_, mark)| !ignored.contains(*mark))
        .filter_map(|(folder, _)| paths::within(root, folder))
        .map(|folder| if folder.is_empty() { ".".to_owned() } else { folder })
        .collect()
}

/// The charts that kustochart has not made, without their dependencies.
pub fn hand_written_charts(root: &Path) -> Vec<String> {
    let is_chart = |folder: &Path| folder.join("Chart.yaml").is_file();
    let is_hand_written = |folder: &Path| {
        is_chart(folder)
            && output::header(folder).is_none()
            && !folder.ancestors().nth(2).is_some_and(is_chart)
    };
    let mut charts = folders(root, is_hand_written);
    // kubebuilder's Helm plugin writes here.
    charts.extend(is_hand_written(&root.join("dist/chart")).then(|| "dist/chart".to_owned()));
    charts
}

pub fn choose(root: &Path, loader: &mut Loader, flags: &[String]) -> Result<Choice> {
    let is_whole =
        |folder: &Path| kustomize::is_kustomization(folder) && !kustomize::is_component(folder);
    let read = |folder: String| Kustomization { tree: Tree::of([&*root.join(&folder)]), folder };
    let all: Vec<Kustomization> = folders(root, is_whole).into_iter().map(read).collect();
    let usual = USUAL_PLACES.iter().find_map(|place| all.iter().find(|one| one.folder == *place));
    let related: Vec<&Kustomization> = (all.iter())
        .filter(|one| one.is_for_users() && usual.is_none_or(|usual| usual.shares_with(one)))
        .collect();
    let outermost: Vec<&Kustomization> = (related.iter().copied())
        .filter(|one| !related.iter().any(|other| other.includes(one)))
        .collect();
    let named = |name: &&str| related.iter().copied().find(|one| one.is_named(name));
    let mut likeliest = (FOR_RELEASES.iter().filter_map(named))
        .chain(usual)
        .chain(FOR_ANY_CLUSTER.iter().filter_map(named))
        .chain(outermost.first().copied().filter(|_| outermost.len() == 1));

    let is_ready = |one: &&Kustomization| {
        let is_usual = usual.is_some_and(|usual| usual.folder == one.folder);
        // Nothing is fetched for a mere guess. The faults of a usual place are for the user to see.
        (is_usual || !one.tree.is_remote)
            && loader
                .load(&[Input::given(&one.folder, root)], flags, &mut Vec::new())
                .map_or(is_usual, |objects| is_installable(&objects))
    };
    let only = all.first().filter(|_| all.len() == 1);
    if let Some(chosen) = likeliest.find(is_ready).or(usual).or(only) {
        let is_alternative = |one: &&&Kustomization| {
            one.folder != chosen.folder
                && one.shares_with(chosen)
                && (!chosen.includes(one) || USUAL_PLACES.contains(&one.folder.as_str()))
        };
        let others = related.iter().filter(is_alternative).map(|one| one.folder.clone()).collect();
        return Ok(Choice { manifests: chosen.folder.clone(), others });
    }

    let is_plain = |place: &&str| {
        *place != "."
            && root.join(place).exists()
            && !all.iter().any(|one| one.folder.starts_with(place))
    };
    match (USUAL_PLACES.into_iter().find(is_plain), all.is_empty()) {
        (Some(place), _) => Ok(Choice { manifests: place.to_owned(), others: Vec::new() }),
        (None, true) => Err(Error::input("found no kustomization and no manifests here")
            .help("run this at the top of the project, or name them with -f PATH")),
        (None, false) => {
            let offered = if outermost.is_empty() { all.iter().collect() } else { outermost };
            Err(Error::input("found several kustomizations").help(format!(
                "name the one to deploy with -f: {}",
                listing(offered.iter().map(|one| &one.folder))
            )))
        }
    }
}

fn is_installable(objects: &[Object]) -> bool {
    let workloads = || objects.iter().filter(|object| kube::workload_kind(&object.id).is_some());
    workloads().next().is_some()
        && workloads().all(|object| object.id.namespace.as_deref() != Some(PLACEHOLDER_NAMESPACE))
}
