//! Builds proposals in a scratch folder, from which the user's files are read where they are.

use std::collections::BTreeSet;
use std::path::Path;

use super::document::Owner;
use super::proposal::Proposal;
use super::{FOLDER, Request};
use crate::chart::Chart;
use crate::config::{self, Input, Overrides, Project};
use crate::kube::{self, Object};
use crate::project::input::Loader;
use crate::support::diagnostic::{Error, Result, Warning};
use crate::support::files::Files;
use crate::support::source::Source;
use crate::system::interrupt::Scratch;
use crate::system::{output, paths};
use crate::yaml::{Node, Writer};

/// One input of the manifests.
pub struct Loaded {
    pub pattern: String,
    pub objects: Vec<Object>,
    /// Its plain files, from the folder of release.toml.
    pub files: BTreeSet<String>,
    /// The objects as one file, without the schemas of CRDs.
    pub outline: String,
}

/// From where a layer takes the manifests.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Sources,
    /// kustomize takes seconds for large CRDs, once for each option, and no value depends on their schemas.
    Outlines,
}

pub struct Workbench<'a> {
    pub request: &'a Request<'a>,
    loader: Loader,
    scratch: Scratch,
    /// The kustomizations of the last build. The loader keeps what it made of those, so others need a new folder.
    layer: Files,
    folders: usize,
}

/// A build's error, and what to give up for it.
pub struct Refusal {
    pub error: Error,
    pub owner: Option<Owner>,
}

impl<'a> Workbench<'a> {
    pub fn new(request: &'a Request<'a>, loader: Loader) -> Result<Self> {
        Ok(Self { request, loader, scratch: output::scratch()?, layer: Files::new(), folders: 0 })
    }

    pub fn load(&mut self, pattern: &str) -> Result<Vec<Object>> {
        let input = Input::given(pattern, self.request.root);
        self.loader.load(&[input], &self.request.flags.kustomize_flags, &mut Vec::new())
    }

    pub fn manifests(&mut self) -> Result<Vec<Loaded>> {
        let Request { root, manifests, .. } = *self.request;
        let load = |pattern: &String| {
            let objects = self.load(pattern)?;
            let files =
                objects.iter().map(|object| paths::relative(root, Path::new(&object.source.name)));
            Ok(Loaded {
                pattern: pattern.clone(),
                files: files.collect::<Result<_>>()?,
                outline: outline(&objects),
                objects,
            })
        };
        manifests.iter().map(load).collect()
    }

    pub fn build(
        &mut self,
        proposal: &Proposal,
        reading: Reading,
    ) -> std::result::Result<(Chart, Vec<Warning>), Refusal> {
        let unowned = |error| Refusal { error, owner: None };
        let scratch = paths::canonical(self.scratch.path()).map_err(unowned)?;
        // Each folder that is built in lies as deep as the first.
        let project = paths::canonical(self.request.root)
            .and_then(|root| paths::relative(&scratch.join("0"), &root))
            .map_err(unowned)?
            + "/";
        let (document, files) = proposal.write(self.request, &project, reading);

        let root = self.stage(&scratch, files).map_err(unowned)?;
        let source = Source::new(config::FILE_NAME, document.text.clone());
        let built = Project::parse(source, &root, &Overrides::default()).and_then(|project| {
            (self.request.generate)(&project, &mut self.loader, self.request.helm)
        });
        built.map_err(|error| {
            let places = error
                .diagnostic
                .places
                .iter()
                .filter(|place| place.source.name == config::FILE_NAME);
            let owner =
                places.filter_map(|place| document.owner_at(place.span.start)).next_back().cloned();
            Refusal { error, owner }
        })
    }

    fn stage(&mut self, scratch: &Path, files: Files) -> Result<std::path::PathBuf> {
        let mut layer = files.clone();
        layer.retain(|path, _| !path.starts_with("overlay/"));
        if layer != self.layer {
            (self.layer, self.folders) = (layer, self.folders + 1);
        }
        let root = scratch.join(self.folders.to_string());
        // The overlay of an earlier build may have files that this one has not.
        let _ = std::fs::remove_dir_all(&root);
        std::fs::create_dir(&root).map_err(|cause| Error::unwritable(&root, &cause))?;
        output::write_new(&root.join(FOLDER), &files)?;
        Ok(root)
    }
}

fn outline(objects: &[Object]) -> String {
    let text = |object: &Object| {
        let mut root = object.root.clone();
        if object.is(kube::CRD) {
            let schemas =
                ["spec.versions.*.schema.openAPIV3Schema", "spec.validation.openAPIV3Schema"];
            for (path, _) in schemas.iter().flat_map(|pattern| object.root.select(pattern)) {
                root.put(&path, Node::map([("type", "object".into())]));
            }
        }
        Writer::document(&root)
    };
    let text = objects.iter().map(text).collect::<Vec<_>>().join("---\n");
    // kustomize adds its hashes last, so a layer's patches know the names without them.
    let hashed = objects.iter().filter(|object| object.id.stable_name() != object.id.name);
    hashed.fold(text, |text, object| text.replace(&object.id.name, object.id.stable_name()))
}
