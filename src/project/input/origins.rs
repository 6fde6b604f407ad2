//! Finds the file that each object of a kustomization comes from, so that a message can point there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::kube::{Id, Object, OriginFile};
use crate::support::source::Source;
use crate::system::kustomize::{self, ORIGIN_ANNOTATION};
use crate::yaml;

/// The files of the objects of one build.
pub struct Origins {
    by_object: HashMap<Id, Arc<OriginFile>>,
    /// The kustomization stands for the files that cannot be opened, such as remote ones.
    kustomization: Option<Arc<OriginFile>>,
}

impl Origins {
    /// `annotated` is a second build of the folder, with the origins. It is never used for its
    /// content, so asking for origins cannot change a chart.
    pub fn of(folder: &Path, annotated: Option<&Arc<Source>>) -> Self {
        let mut files: HashMap<PathBuf, Option<Arc<OriginFile>>> = HashMap::new();
        let mut open = |path: PathBuf| {
            files
                .entry(path)
                .or_insert_with_key(|path| Source::read(&shortest(path)).ok().map(OriginFile::new))
                .clone()
        };
        let objects = annotated.and_then(|source| super::objects_of(source, &mut Vec::new()).ok());
        let mut by_object = HashMap::new();
        for object in objects.unwrap_or_default() {
            if let Some(file) =
                reported_path(&object).and_then(|path| open(kustomize::origin_path(folder, &path)))
            {
                by_object.insert(object.id, file);
            }
        }
        Self { by_object, kustomization: kustomize::file_in(folder).and_then(open) }
    }

    pub fn file_of(&self, id: &Id) -> Option<Arc<OriginFile>> {
        self.by_object.get(id).or(self.kustomization.as_ref()).cloned()
    }
}

/// A generated object has no file of its own, but is configured in a kustomization.
fn reported_path(object: &Object) -> Option<String> {
    let annotation =
        Source::new("origin", object.annotations()[ORIGIN_ANNOTATION].as_str()?.to_owned());
    let origin = yaml::read(&annotation, &mut Vec::new())
        .ok()?
        .pop()
        .filter(|origin| origin["repo"].is_null())?;
    origin["path"].as_str().or(origin["configuredIn"].as_str()).map(str::to_owned)
}

/// A path from the current folder, if the file is within that.
fn shortest(path: &Path) -> PathBuf {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let here = Path::new(".").canonicalize().unwrap_or_default();
    real.strip_prefix(here).unwrap_or(&real).to_owned()
}
