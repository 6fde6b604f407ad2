//! The file that an object was written in, before kustomize made it what it is.

use std::sync::{Arc, OnceLock};

use crate::kube::{Id, Object};
use crate::support::source::{Place, Source};
use crate::yaml::{self, Node, Path, Step};

#[derive(Debug)]
pub struct OriginFile {
    source: Arc<Source>,
    /// The file is only parsed once a message points into it.
    documents: OnceLock<Vec<Node>>,
}

impl OriginFile {
    pub fn new(source: Arc<Source>) -> Arc<Self> {
        Arc::new(Self { source, documents: OnceLock::new() })
    }

    /// The line of an object's field. If only a patch has the field, it is the line of the nearest one above.
    pub fn place_of(&self, object: &Object, path: &Path) -> Place {
        let Some(mut written) = self.document_of(&object.id) else {
            return self.source.rest_of_line(0);
        };
        let mut built = &object.root;
        let mut at = written["metadata"].get("name").unwrap_or(written).at;
        for step in &path.0 {
            built = built.at_step(step);
            match counterpart(written, step, built) {
                Some(below) => (written, at) = (below, below.at),
                None => break,
            }
        }
        self.source.rest_of_line(at as usize)
    }

    /// kustomize may have put a prefix and a suffix around the name, so the longest name within it is taken.
    fn document_of(&self, id: &Id) -> Option<&Node> {
        let documents = self
            .documents
            .get_or_init(|| yaml::read(&self.source, &mut Vec::new()).unwrap_or_default());
        let generators =
            if id.is(super::SECRET) { "secretGenerator" } else { "configMapGenerator" };
        let objects = documents
            .iter()
            .flat_map(|document| document["items"].items().iter().chain([document]));
        let named = objects
            .filter(|object| object["kind"].text() == id.kind)
            .map(|object| (object["metadata"]["name"].text(), object));
        let generated = documents
            .iter()
            .flat_map(|document| document[generators].items())
            .map(|generator| (generator["name"].text(), generator));
        let generated = generated.filter(|(name, _)| id.name.contains(name));
        named
            .chain(generated)
            .rev()
            .max_by_key(|(name, _)| id.name.contains(name).then_some(name.len()))
            .map(|(_, object)| object)
    }
}

/// The child of a written node that has become a built one. A patch may have moved the items of a list.
fn counterpart<'a>(written: &'a Node, step: &Step, built: &Node) -> Option<&'a Node> {
    let index = match step {
        Step::Key(key) => return written.get(key),
        Step::Index(index) => *index,
    };
    let name = built["name"].as_str();
    let is_same = |item: &&Node| *item == built || name.is_some() && item["name"].as_str() == name;
    let in_its_place =
        written.items().get(index).filter(|item| item.type_name() == built.type_name());
    let is_renamed = |item: &&Node| name.is_none_or(|name| name.contains(item["name"].text()));
    in_its_place
        .filter(is_same)
        .or_else(|| written.items().iter().find(is_same))
        .or(in_its_place.filter(is_renamed))
}
