//! Builds some inputs as if their kustomization listed more.

use std::path::PathBuf;
use std::sync::Arc;

use super::origins::Origins;
use super::{Address, Loader, Stream, objects_in, objects_of};
use crate::config::Input;
use crate::kube::Object;
use crate::support::diagnostic::Result;
use crate::system::kustomize::{self, Extras};

/// A build whose files have been found and read. Several of these can run at the same time.
pub struct Recipe {
    /// The kustomization that gets the extras. If the inputs have none, one is made of their files.
    host: Option<PathBuf>,
    extras: Extras,
    /// The origins of the objects that the host has by itself.
    known: Option<Arc<Origins>>,
    /// These inputs stay as they are.
    others: Vec<Stream>,
}

impl Loader {
    /// The first kustomization among the inputs gets what is added.
    pub fn recipe(
        &mut self,
        inputs: &[Input],
        added: &[&Input],
        flags: &[String],
    ) -> Result<Recipe> {
        let mut recipe =
            Recipe { host: None, known: None, extras: Extras::default(), others: Vec::new() };
        for input in inputs {
            for address in self.addresses(input)? {
                match address {
                    Address::Kustomization(folder)
                        if recipe.host.is_none() && !added.is_empty() =>
                    {
                        recipe.known =
                            self.stream(Address::Kustomization(folder.clone()), flags)?.origins;
                        recipe.host = Some(folder);
                    }
                    other => recipe.others.push(self.stream(other, flags)?),
                }
            }
        }
        let mut files = Vec::new();
        for input in added {
            for address in self.addresses(input)? {
                match address {
                    Address::Kustomization(folder) => recipe.extras.folders.push(folder),
                    file if !files.contains(&file) => files.push(file),
                    _ => {}
                }
            }
        }
        let files =
            files.into_iter().map(|file| self.stream(file, flags)).collect::<Result<Vec<_>>>()?;
        let listed = match (&recipe.host, recipe.extras.folders.is_empty()) {
            (Some(_), _) => files,
            (None, false) => recipe.others.drain(..).chain(files).collect(),
            // Plain files that are added to plain files need no kustomize.
            (None, true) => {
                recipe.others.extend(files);
                Vec::new()
            }
        };
        recipe.extras.files = listed.into_iter().map(|stream| stream.source).collect();
        Ok(recipe)
    }
}

impl Recipe {
    /// The origins of new objects take a second build, which is only run if it is asked for.
    pub fn build(self, flags: &[String], finds_origins: bool) -> Result<Vec<Object>> {
        let Self { host, extras, known, others } = self;
        let mut objects = Vec::new();
        if host.is_some() || !extras.folders.is_empty() {
            objects = objects_of(
                &kustomize::build_with(host.as_deref(), &extras, flags)?,
                &mut Vec::new(),
            )?;
            let is_enough = |known: &Arc<Origins>| objects.iter().all(|object| known.has(object));
            let origins = match finds_origins && !known.as_ref().is_some_and(is_enough) {
                true => Some(Arc::new(Origins::find(host.as_deref(), &extras, flags))),
                false => known,
            };
            for object in &mut objects {
                object.origin = origins.as_ref().and_then(|origins| origins.file_of(object));
            }
        }
        objects.extend(objects_in(&others, &mut Vec::new())?);
        Ok(objects)
    }
}
