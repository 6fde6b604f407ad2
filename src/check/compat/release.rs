//! One side of a comparison, in the same form whether it came from manifests or from a chart.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use semver::Version;

use super::release_names::SecondName;
use super::stored_versions::CrdVersion;
use crate::helm::{self, ChartYaml, KEEP_POLICY, files};
use crate::kube::{self, HELM_LABELS, Id, Manifests, Object, Scopes};
use crate::project::{main_namespace, mentions};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::yaml::{Data, Node, Path};

/// What references to the main namespace read as, on both sides.
pub(super) const NAMESPACE: &str = "RELEASE-NAMESPACE";

#[derive(Debug, Default)]
pub struct Release {
    pub version: Option<Version>,
    /// Each object is under its name without kustomize's hash suffix, and without a version that differs between the sides.
    pub(super) objects: BTreeMap<Id, Object>,
    /// The names of those, in the order in which they came.
    pub(super) names_in_order: Vec<String>,
    /// What only a chart has.
    pub(super) chart: Option<ChartFacts>,
    /// The release with each setting of an option that the other side has too, by that setting.
    pub with_options: BTreeMap<String, Release>,
    /// The same for the options that only this side has.
    pub with_new_options: BTreeMap<String, Release>,
    /// What keys and switches do otherwise than in the release before. That takes Helm or the blueprints, so it is found as the sides are read.
    pub meanings: Vec<super::Finding>,
    pub second_name: Option<Box<SecondName>>,
    /// The storage versions of earlier releases, as far as the comparison needs them.
    pub stored_earlier: BTreeSet<CrdVersion>,
}

#[derive(Debug)]
pub(super) struct ChartFacts {
    pub defaults: Node,
    pub schema: serde_json::Value,
    /// The names of the CRDs in `crds/` folders.
    pub installed_once: HashSet<String>,
    /// Whether it is a generated chart that spells out the defaults of a strategy on a cluster.
    pub is_fitted: bool,
    /// Whether a template may make the data of a Secret from values.
    pub computes_secrets: bool,
    /// The fields of Chart.yaml that are filled in.
    pub metadata: BTreeSet<String>,
    pub kube_version: String,
    pub is_library: bool,
}

impl Release {
    /// `namespace` is the one that the objects are written for, or were rendered into.
    pub fn of_objects(objects: Vec<Object>, namespace: Option<String>) -> Result<Self> {
        let scopes = Scopes::of(&objects);
        // A hand-written chart may ignore the release's namespace.
        let candidates = main_namespace::candidates(&objects, &scopes);
        let found = candidates.first().map(|first| first.to_string());
        let namespace = namespace
            .filter(|given| candidates.is_empty() || candidates.contains(&given.as_str()))
            .or(found);
        let mut manifests = Manifests::new(objects, namespace, scopes)?;
        let found = manifests
            .namespace
            .as_deref()
            .map(|namespace| mentions::find(&manifests, namespace))
            .unwrap_or_default();
        for mention in
            found.into_iter().rev().filter(|mention| mention.follows() && !mention.is_encoded)
        {
            let root = &mut manifests.objects[mention.field.object.0].root;
            if let Some(Node { data: Data::Str(text), .. }) = root.find_mut(&mention.field.path) {
                text.replace_range(mention.range, NAMESPACE);
            }
        }

        let main = manifests.namespace.take();
        let (mut objects, mut names_in_order) = (BTreeMap::new(), Vec::new());
        for mut object in manifests
            .objects
            .into_iter()
            .filter(|object| !object.is(kube::NAMESPACE) || Some(&object.id.name) != main.as_ref())
        {
            forget_what_a_chart_adds(&mut object.root);
            let stable = object.id.stable();
            names_in_order.push(stable.name.clone());
            objects.insert(
                if objects.contains_key(&stable) { object.id.clone() } else { stable },
                object,
            );
        }
        Ok(Self { objects, names_in_order, ..Self::default() })
    }

    /// Adds what the files of a chart say about it.
    pub fn with_chart(mut self, files: &Files) -> Result<Self> {
        let mut installed_once = HashSet::new();
        for path in files.keys().filter(|path| files::is_in_crds_folder(path)) {
            installed_once.extend(
                files::documents(files, path)?
                    .iter()
                    .map(|crd| crd["metadata"]["name"].text().to_owned()),
            );
        }
        let is_fitted = files.contains_key(files::DEFAULTS_FILE);
        if is_fitted {
            self.objects =
                std::mem::take(&mut self.objects).into_iter().map(without_job_hash).collect();
        }
        let metadata = ChartYaml::of(files)?;
        self.version = helm::version::parse(&metadata.version).ok();
        self.chart = Some(ChartFacts {
            defaults: files::defaults(files)?,
            schema: super::marked_schema(files),
            installed_once,
            is_fitted,
            computes_secrets: super::mask::may_compute_secrets(files),
            metadata: super::metadata::stated(files)?,
            is_library: metadata.is_library(),
            kube_version: metadata.kube_version,
        });
        Ok(self)
    }

    /// The object that findings name so. Its own id has the name as it is rendered.
    pub fn object(&self, id: &Id) -> Option<&Object> {
        self.objects.get(id)
    }

    pub fn rights(&self) -> kube::rbac::Rights {
        kube::rbac::by_holder(&Vec::from_iter(self.objects.values()), NAMESPACE)
    }

    /// The names that end in a hash or in a version that differs, each with the name without that end.
    pub(super) fn hashed_names(&self) -> HashMap<&str, &str> {
        self.objects
            .iter()
            .filter(|(id, object)| id.name != object.id.name)
            .map(|(id, object)| (object.id.name.as_str(), id.name.as_str()))
            .collect()
    }

    /// Each setting of an option that both releases have, with both of them under it.
    pub(super) fn shared_options<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a str, [&'a Self; 2])> {
        self.with_options.iter().filter_map(|(setting, release)| {
            Some((setting.as_str(), [release, other.with_options.get(setting)?]))
        })
    }

    /// Each object of either release that passes a test, with its state in both.
    pub(super) fn pairs<'a>(
        &'a self,
        new: &'a Self,
        test: impl Fn(&Id) -> bool,
    ) -> impl Iterator<Item = (&'a Id, Option<&'a Object>, Option<&'a Object>)> {
        let added = new.objects.keys().filter(|id| !self.objects.contains_key(id));
        self.objects
            .keys()
            .chain(added)
            .filter(move |id| test(id))
            .map(|id| (id, self.objects.get(id), new.objects.get(id)))
    }
}

/// A generated chart ends the name of a Job in a hash of its spec.
fn without_job_hash((id, object): (Id, Object)) -> (Id, Object) {
    let is_hash = |end: &str| end.len() == 8 && end.bytes().all(|c| c.is_ascii_hexdigit());
    match id.name.rsplit_once('-') {
        Some((name, end)) if id.is(kube::JOB) && is_hash(end) => {
            (Id { name: name.into(), ..id.clone() }, object)
        }
        _ => (id, object),
    }
}

fn forget_what_a_chart_adds(root: &mut Node) {
    root.remove_at(&Path::of("metadata.namespace"));
    for label in HELM_LABELS.iter().chain(&["app.kubernetes.io/managed-by"]) {
        root.remove_at(&Path::of("metadata.labels").key(label));
    }
    root.remove_at(&Path::of("metadata.annotations").key(KEEP_POLICY));
    let options = Path::of("metadata.annotations").key(helm::SYNC_OPTIONS);
    match helm::own_sync_options(root.at(&options).text()).join(",").as_str() {
        "" => root.remove_at(&options),
        left => root.put(&options, left.into()),
    }
}
