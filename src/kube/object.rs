//! One object of the manifests.

use std::fmt;
use std::sync::Arc;

use super::tidy;
use crate::kube::{self, Kind, OriginFile};
use crate::support::diagnostic::{Error, Result};
use crate::support::source::{Place, Source};
use crate::yaml::{Data, Node, Path};

/// What makes two objects the same one to a cluster.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id {
    pub kind: String,
    pub name: String,
    pub group: String,
    /// The namespace as it is written. Within [`super::Manifests`], it is `None` for the main namespace and the cluster.
    pub namespace: Option<String>,
}

impl Id {
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind.name && self.group == kind.group
    }

    /// What stays the same when the content of a generated object changes.
    pub fn stable(&self) -> Self {
        Self { name: self.stable_name().to_owned(), ..self.clone() }
    }

    /// The name without the hash that kustomize appends to a generated ConfigMap or Secret.
    pub fn stable_name(&self) -> &str {
        const HASH_ALPHABET: &[u8] = b"2456789bcdfghkmt";
        let generated = self.is(kube::CONFIG_MAP) || self.is(kube::SECRET);
        match self.name.rsplit_once('-') {
            Some((stem, hash))
                if generated
                    && hash.len() == 10
                    && hash.bytes().all(|c| HASH_ALPHABET.contains(&c)) =>
            {
                stem
            }
            _ => &self.name,
        }
    }
}

/// Spelt as a [`super::Selector`] that matches it.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{}/{namespace}/{}", self.kind, self.name),
            None => write!(f, "{}/{}", self.kind, self.name),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Object {
    pub id: Id,
    /// The object as it is written, without the fields that the cluster fills in.
    pub root: Node,
    /// The fields that were written, but that the cluster fills in.
    pub left_out: Vec<Path>,
    pub source: Arc<Source>,
    /// If an option has added a prefix or a suffix to its name, this is the name without that.
    pub plain_name: Option<String>,
    /// The file that kustomize has made it from.
    pub origin: Option<Arc<OriginFile>>,
    /// The positions of the components that bring it; none if the chart always has it.
    pub components: Vec<usize>,
}

const WHAT_A_MANIFEST_IS: &str =
    "every document needs apiVersion, kind and metadata.name; keep other files out of the input";

impl Object {
    /// Adds the objects of a document: itself, or the items of a list.
    pub fn collect(
        mut document: Node,
        source: &Arc<Source>,
        objects: &mut Vec<Object>,
    ) -> Result<()> {
        let item_kind = document["kind"].text().strip_suffix("List").map(Node::from);
        let has_items = document["items"].is_list();
        let is_empty_list = document["items"].is_null() && document["metadata"]["name"].is_null();
        let Some(item_kind) = item_kind.filter(|_| has_items || is_empty_list) else {
            objects.push(Self::new(document, source)?);
            return Ok(());
        };
        if let Some(Data::List(items)) = document.remove("items").map(|items| items.data) {
            for mut item in items {
                // The items of a typed list, such as a RoleList, may leave their type to it.
                if item["kind"].is_null() && item["apiVersion"].is_null() {
                    item.set("apiVersion", document["apiVersion"].clone());
                    item.set("kind", item_kind.clone());
                }
                Self::collect(item, source, objects)?;
            }
        }
        Ok(())
    }

    fn new(mut root: Node, source: &Arc<Source>) -> Result<Self> {
        let id = identify(&root, source)?;
        let left_out = tidy::leave_out_what_the_cluster_owns(&id, &mut root);
        Ok(Self {
            id,
            root,
            left_out,
            source: Arc::clone(source),
            plain_name: None,
            origin: None,
            components: Vec::new(),
        })
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.id.is(kind)
    }

    /// What identifies the object whichever options are on.
    pub fn plain_id(&self) -> Id {
        Id { name: self.plain_name.as_ref().unwrap_or(&self.id.name).clone(), ..self.id.clone() }
    }

    pub fn labels(&self) -> &Node {
        &self.root["metadata"]["labels"]
    }

    pub fn annotations(&self) -> &Node {
        &self.root["metadata"]["annotations"]
    }

    /// The line that names the object.
    pub fn place(&self) -> Place {
        self.place_of(&Path::of("metadata.name"))
    }

    /// The line of a field, or of the nearest one above it that exists.
    pub fn place_of(&self, path: &Path) -> Place {
        if let Some(origin) = &self.origin {
            return origin.place_of(self, path);
        }
        match self.root.find(path) {
            Some(node) => self.source.rest_of_line(node.at as usize),
            None => self.place_of(&path.parent()),
        }
    }
}

fn identify(root: &Node, source: &Arc<Source>) -> Result<Id> {
    let error = |node: &Node, message: String| {
        Error::input(message).at(source.rest_of_line(node.at as usize))
    };
    if !root.is_map() {
        let message = format!("not a Kubernetes manifest: this document is {}", root.type_name());
        return Err(error(root, message).help(WHAT_A_MANIFEST_IS));
    }
    if root["apiVersion"].text().starts_with("kustomize.config.k8s.io/")
        || is_untyped_kustomization(root)
    {
        return Err(error(root, "this is a kustomization, not a manifest".into())
            .help("name its folder instead, and kustomize will build it"));
    }
    let metadata = &root["metadata"];
    if metadata["name"].is_null() && !metadata["generateName"].is_null() {
        return Err(error(
            &metadata["generateName"],
            "Helm cannot manage an object that has only a generateName".into(),
        )
        .help("give it a metadata.name"));
    }
    let text = |dotted: &str, required: bool| match root
        .find(&Path::of(dotted))
        .filter(|node| !node.is_null())
    {
        Some(node) if node.as_str().is_none() => {
            Err(error(node, format!("{dotted} must be a string, but is {}", node.type_name()))
                .help("put it in quotes"))
        }
        Some(node) if !node.text().is_empty() => Ok(node.text().to_owned()),
        _ if required => Err(error(root, format!("not a Kubernetes manifest: it has no {dotted}"))
            .help(WHAT_A_MANIFEST_IS)),
        _ => Ok(String::new()),
    };
    let api_version = text("apiVersion", true)?;
    let id = Id {
        group: api_version.rsplit_once('/').map_or("", |(group, _)| group).to_owned(),
        kind: text("kind", true)?,
        name: text("metadata.name", true)?,
        namespace: Some(text("metadata.namespace", false)?).filter(|name| !name.is_empty()),
    };
    for field in ["labels", "annotations"] {
        let node = &metadata[field];
        if !node.is_null() && !node.is_map() {
            return Err(error(
                node,
                format!("metadata.{field} must be a map, but is {}", node.type_name()),
            )
            .help("write each entry as `key: value`"));
        }
    }
    Ok(id)
}

fn is_untyped_kustomization(root: &Node) -> bool {
    root["kind"].is_null() && (root["resources"].is_list() || root["bases"].is_list())
}
