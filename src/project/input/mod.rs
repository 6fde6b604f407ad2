//! Turns files, folders, globs, standard input and kustomizations into objects.

mod files;
mod origins;
mod own_output;
mod recipe;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::files::Expansion;
use self::origins::Origins;
use super::ignored::{self};
use crate::config::Input;
use crate::kube::Object;
use crate::support::diagnostic::{Error, Result, Warning};
use crate::support::source::Source;
use crate::support::{limits, parallel};
use crate::system::kustomize::{self, Extras, Tree};
use crate::yaml;

/// Where some documents come from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Address {
    Stdin,
    File(PathBuf),
    Kustomization(PathBuf),
}

impl Address {
    fn path(&self) -> Option<&Path> {
        if let Self::File(path) | Self::Kustomization(path) = self { Some(path) } else { None }
    }
}

/// The documents at one address.
#[derive(Clone)]
struct Stream {
    source: Arc<Source>,
    origins: Option<Arc<Origins>>,
}

/// Reads inputs, each address only once however many charts are made from it.
#[derive(Default)]
pub struct Loader {
    /// The key has the flags of kustomize too.
    streams: HashMap<(Address, Vec<String>), Stream>,
    /// By the folder and the pattern of their input.
    expansions: HashMap<(PathBuf, String), Expansion>,
}

impl Loader {
    /// A loader that reads files anew. It keeps standard input, which can be read only once.
    pub fn afresh(&self) -> Self {
        let mut streams = self.streams.clone();
        streams.retain(|(address, _), _| *address == Address::Stdin);
        Self { streams, expansions: HashMap::new() }
    }

    /// `flags` go to kustomize.
    pub fn load(
        &mut self,
        inputs: &[Input],
        flags: &[String],
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Object>> {
        let (mut objects, mut extent, mut count) = (Vec::new(), yaml::Extent::default(), 0);
        for input in inputs {
            let mut streams = Vec::new();
            for address in self.addresses(input)? {
                let stream = self.stream(address, flags)?;
                let Source { name, text, .. } = &*stream.source;
                // Each object has this word once, and parsing them to count would take the memory.
                count += memchr::memmem::find_iter(text.as_bytes(), "apiVersion").count();
                require_few_enough(count, name)?;
                let is_first = objects.is_empty() && streams.is_empty();
                extent.add(
                    text,
                    &if is_first { name.clone() } else { format!("the input up to {name}") },
                )?;
                streams.push(stream);
            }
            let read = objects_in(&streams, warnings)?;
            if read.is_empty() {
                return Err(no_objects(input));
            }
            objects.extend(read);
        }
        Ok(objects)
    }

    /// The kustomizations of some inputs that have been loaded. The files that were skipped get a warning.
    pub fn tree<'a>(
        &self,
        inputs: impl Iterator<Item = &'a Input>,
        warnings: &mut Vec<Warning>,
    ) -> Tree {
        let expansions = inputs
            .filter_map(|input| self.expansions.get(&(input.base.clone(), input.pattern.clone())));
        let (mut skipped, mut kustomizations) = (BTreeSet::new(), Vec::new());
        for Expansion { addresses, ignored } in expansions {
            skipped.extend(ignored.iter().cloned());
            let built =
                addresses.iter().filter(|address| matches!(address, Address::Kustomization(_)));
            kustomizations.extend(built.filter_map(Address::path));
        }
        warnings.extend(ignored::warning(&skipped));
        Tree::of(kustomizations)
    }

    fn addresses(&mut self, input: &Input) -> Result<Vec<Address>> {
        if input.pattern == "-" {
            return Ok(vec![Address::Stdin]);
        }
        let expansion = match self.expansions.entry((input.base.clone(), input.pattern.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(files::expand(input)?),
        };
        Ok(expansion.addresses.clone())
    }

    fn stream(&mut self, address: Address, flags: &[String]) -> Result<Stream> {
        let key = (address, flags.to_vec());
        if let Some(stream) = self.streams.get(&key) {
            return Ok(stream.clone());
        }
        let plain = |source| Stream { source: yaml::escape_json_for_yaml(source), origins: None };
        let stream = match &key.0 {
            Address::Stdin => plain(read_stdin()?),
            Address::File(path) => plain(Source::read(path)?),
            Address::Kustomization(folder) => {
                let (source, origins) = parallel::join(
                    || kustomize::build(folder, flags),
                    || Origins::find(Some(folder), &Extras::default(), flags),
                );
                Stream { source: source?, origins: Some(Arc::new(origins)) }
            }
        };
        self.streams.insert(key, stream.clone());
        Ok(stream)
    }
}

fn require_few_enough(objects: usize, last_file: &str) -> Result<()> {
    if objects <= limits::INPUT_OBJECTS {
        return Ok(());
    }
    let (most, limit) = (limits::INPUT_OBJECTS, limits::OBJECTS);
    Err(Error::input(format!(
        "the input up to {last_file} has over {most} objects, far more than the limit of {limit} for a chart"
    ))
    .help("give each chart only the files that it needs"))
}

fn objects_in(streams: &[Stream], warnings: &mut Vec<Warning>) -> Result<Vec<Object>> {
    let read = |stream: &Stream| {
        let mut own_warnings = Vec::new();
        (objects_of(&stream.source, &mut own_warnings), own_warnings)
    };
    let mut objects = Vec::new();
    for (stream, (read_objects, own_warnings)) in streams.iter().zip(parallel::map(streams, read)) {
        warnings.extend(own_warnings);
        for object in read_objects? {
            let origin = stream.origins.as_ref().and_then(|origins| origins.file_of(&object));
            objects.push(Object { origin, ..object });
        }
    }
    Ok(objects)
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
