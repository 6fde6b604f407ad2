//! Finds the file that each object of a kustomization comes from, so that a message can point there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::kube::{Id, Object, OriginFile};
use crate::support::source::Source;
use crate::system::kustomize::{self, Extras, ORIGIN_ANNOTATION};
use crate::system::paths;
use crate::yaml;

/// The files of the objects of one build.
pub struct Origins {
    by_object: HashMap<(Id, String), Arc<OriginFile>>,
    /// The kustomization stands for the files that cannot be opened, such as remote ones.
    kustomization: Option<Arc<OriginFile>>,
}

impl Origins {
    /// Builds the folder a second time, with the origins. That build is never used for its content,
    /// so asking for origins cannot change a chart, nor fail it.
    pub fn find(folder: Option<&Path>, extras: &Extras, flags: &[String]) -> Self {
        let annotated = kustomize::build_with(
            folder,
            &Extras { reports_origins: true, ..extras.clone() },
            flags,
        )
        .ok();
        let mut files: HashMap<PathBuf, Option<Arc<OriginFile>>> = HashMap::new();
        let read = |path: &PathBuf| Source::read(&paths::shown(path)).ok().map(OriginFile::new);
        let mut open = |path: PathBuf| files.entry(path).or_insert_with_key(read).clone();
        let objects = annotated.and_then(|source| super::objects_of(&source, &mut Vec::new()).ok());
        let mut by_object = HashMap::new();
        for object in objects.unwrap_or_default() {
            if let Some(file) =
                reported_path(&object).and_then(|path| open(extras.real_path(folder, &path)))
            {
                by_object.insert(key_of(&object), file);
            }
        }
        Self { by_object, kustomization: folder.and_then(kustomize::file_in).and_then(open) }
    }

    pub fn has(&self, object: &Object) -> bool {
        self.by_object.contains_key(&key_of(object))
    }

    pub fn file_of(&self, object: &Object) -> Option<Arc<OriginFile>> {
        self.by_object.get(&key_of(object)).or(self.kustomization.as_ref()).cloned()
    }
}

/// Samples may have one name in each version of their kind.
fn key_of(object: &Object) -> (Id, String) {
    (object.id.clone(), object.root["apiVersion"].text().to_owned())
}

/// A generated object has no file of its own, but is configured in a kustomization.
fn reported_path(object: &Object) -> Option<String> {
    let origin = yaml::document(object.annotations()[ORIGIN_ANNOTATION].as_str()?)
        .filter(|origin| origin["repo"].is_null())?;
    origin["path"].as_str().or(origin["configuredIn"].as_str()).map(str::to_owned)
}
