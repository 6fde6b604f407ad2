//! Turns files, folders, globs, standard input and kustomizations into objects.

mod files;

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::Input;
use crate::kube::Object;
use crate::support::diagnostic::{Error, Result, Warning};
use crate::support::source::Source;
use crate::support::{limits, parallel};
use crate::system::kustomize;
use crate::yaml;

/// Where one stream of documents comes from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Origin {
    Stdin,
    File(PathBuf),
    Kustomization(PathBuf),
}

/// Reads inputs, each origin only once however many charts are made from it.
#[derive(Default)]
pub struct Loader {
    sources: HashMap<Origin, Arc<Source>>,
}

impl Loader {
    pub fn load(&mut self, inputs: &[Input], warnings: &mut Vec<Warning>) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for input in inputs {
            let before = objects.len();
            let origins =
                if input.pattern == "-" { vec![Origin::Stdin] } else { files::expand(input)? };
            let sources = origins
                .into_iter()
                .map(|origin| self.source(origin))
                .collect::<Result<Vec<_>>>()?;
            let read = |source| {
                let mut own_warnings = Vec::new();
                (objects_of(source, &mut own_warnings), own_warnings)
            };
            for (own, own_warnings) in parallel::map(&sources, read) {
                warnings.extend(own_warnings);
                objects.extend(own?);
            }
            if objects.len() == before {
                return Err(no_objects(input));
            }
        }
        Ok(objects)
    }

    fn source(&mut self, origin: Origin) -> Result<Arc<Source>> {
        if let Some(source) = self.sources.get(&origin) {
            return Ok(Arc::clone(source));
        }
        let source = yaml::escape_json_for_yaml(match &origin {
            Origin::Stdin => read_stdin()?,
            Origin::File(path) => Source::read(path)?,
            Origin::Kustomization(folder) => kustomize::build(folder)?,
        });
        self.sources.insert(origin, Arc::clone(&source));
        Ok(source)
    }
}

fn objects_of(source: &Arc<Source>, warnings: &mut Vec<Warning>) -> Result<Vec<Object>> {
    let collect = |document| {
        let mut objects = Vec::new();
        Object::collect(document, source, &mut objects).map(|()| objects)
    };
    let documents = parallel::map(yaml::read(source, warnings)?, collect);
    Ok(documents.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn read_stdin() -> Result<Arc<Source>> {
    let stdin = std::io::stdin().lock();
    if stdin.is_terminal() {
        return Err(Error::input("`-` reads standard input, which is a terminal").help(
            "pipe the manifests in: kustomize build config/default | kustochart build -f -",
        ));
    }
    let bytes = limits::TEXT
        .read(stdin, 0)
        .map_err(|cause| Error::unreadable("standard input".as_ref(), &cause))?;
    Source::decode("<stdin>".into(), bytes)
}

fn no_objects(input: &Input) -> Error {
    if input.pattern == "-" {
        return Error::input("standard input is empty: it holds no Kubernetes objects").help(
            "if it comes from `kustomize build |`, that command failed; run it alone to see why",
        );
    }
    Error::input(format!("`{}` is empty: it holds no Kubernetes objects", input.pattern))
        .at(input.place.clone())
        .help("name YAML or JSON manifests, or a folder with a kustomization")
}
