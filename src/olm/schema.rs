//! Fits a base to the schema of a ClusterServiceVersion, as operator-sdk does by reading it into its types.

use super::concerns::{Concern, Concerns};
use crate::kube::Object;
use crate::support::ascii::is_word;
use crate::support::diagnostic::{Error, Lint, Result, Severity, by_likeness};
use crate::yaml::{Node, Path};

/// The fields of each type of map, as `NAME:TYPE`. `[]` marks a list, `{}` a map with any keys, and a field
/// without a type is a string. A final `!` marks one that the base has to have, and a `?` one that the
/// schema requires but that may be empty.
const TYPES: [(&str, &str); 19] = [
    ("Csv", "apiVersion kind metadata:Metadata spec:Spec!"),
    ("Metadata", "name namespace annotations:{}string labels:{}string"),
    (
        "Spec",
        "annotations:{}string apiservicedefinitions:Apis cleanup:Cleanup customresourcedefinitions:Crds description \
         displayName icon:[]Icon install:Install installModes:[]Mode keywords:[]string labels:{}string links:[]Link \
         maintainers:[]Maintainer maturity minKubeVersion nativeAPIs:[]NativeApi provider:Link relatedImages:[]Image \
         replaces selector:any skips:[]string version webhookdefinitions:[]any",
    ),
    ("Apis", "owned:[]Api required:[]Api"),
    (
        "Api",
        "name! group! version! kind! deploymentName containerPort:number description displayName resources:[]Resource \
         actionDescriptors:[]Descriptor specDescriptors:[]Descriptor statusDescriptors:[]Descriptor",
    ),
    ("Crds", "owned:[]Crd required:[]Crd"),
    (
        "Crd",
        "name! version! kind! description displayName resources:[]Resource \
         actionDescriptors:[]Descriptor specDescriptors:[]Descriptor statusDescriptors:[]Descriptor",
    ),
    ("Resource", "name? kind? version?"),
    ("Descriptor", "path! description displayName value:any x-descriptors:[]string"),
    ("Cleanup", "enabled:boolean?"),
    ("Icon", "base64data? mediatype?"),
    ("Install", "strategy spec:Strategy"),
    ("Strategy", "deployments:[]any permissions:[]Permission clusterPermissions:[]Permission"),
    ("Permission", "serviceAccountName rules:[]any"),
    ("Mode", "type! supported:boolean?"),
    ("Link", "name url"),
    ("Maintainer", "name email"),
    ("NativeApi", "group? version! kind!"),
    ("Image", "name image!"),
];

pub const API_VERSION: &str = "operators.coreos.com/v1alpha1";

const UNKNOWN: Concern = Concern {
    lint: Lint::BundleBase,
    severity: Severity::Advice,
    problem: "a base cannot have these fields, so they are left out",
    fix: "fix their spelling and their indentation, or remove them",
};

/// The base without its unknown fields, and with the empty ones that the schema requires.
pub fn fit(base: &Object, concerns: &mut Concerns) -> Result<Node> {
    let mut fitter = Fitter { base, fitted: base.root.clone(), concerns };
    if base.root["apiVersion"].text() != API_VERSION {
        let help = format!("write {API_VERSION}");
        return Err(fitter
            .error(&Path::of("apiVersion"), "OLM does not have this version of its API".into())
            .help(help));
    }
    let is_label = |text: &str| text.is_empty() || text.len() <= 63 && is_word(text, "-._");
    for (key, value) in base.labels().entries() {
        if !is_label(key.rsplit('/').next().unwrap_or_default()) || !is_label(value.text()) {
            return Err(fitter
                .error(&Path::of("metadata.labels").key(key), format!("the label {key} is invalid"))
                .help("use up to 63 letters, digits, dashes and dots, or make it an annotation"));
        }
    }
    fitter.visit(&base.root, "Csv", &Path::default())?;
    Ok(fitter.fitted)
}

struct Fitter<'a> {
    base: &'a Object,
    fitted: Node,
    concerns: &'a mut Concerns,
}

impl Fitter<'_> {
    fn error(&self, path: &Path, message: String) -> Error {
        Error::input(message).at(self.base.place_of(path))
    }

    fn visit(&mut self, node: &Node, kind: &str, path: &Path) -> Result<()> {
        let expected = match kind {
            "any" => return Ok(()),
            "string" => "a string",
            "number" => "a number",
            "boolean" => "a boolean",
            _ if kind.starts_with("[]") => "a list",
            _ => "a map",
        };
        if node.type_name() != expected {
            let help = if kind == "string" {
                "put it in quotes".into()
            } else {
                format!("make it {expected}")
            };
            Err(self
                .error(path, format!("{path} has to be {expected}, but is {}", node.type_name()))
                .help(help))
        } else if let Some(inner) = kind.strip_prefix("[]") {
            node.items()
                .iter()
                .enumerate()
                .try_for_each(|(at, item)| self.visit(item, inner, &path.index(at)))
        } else if let Some(inner) = kind.strip_prefix("{}") {
            node.entries()
                .iter()
                .try_for_each(|(key, value)| self.visit(value, inner, &path.key(key)))
        } else {
            let known = TYPES.iter().find(|(name, _)| *name == kind);
            known.map_or(Ok(()), |(_, fields)| self.visit_fields(node, fields, path))
        }
    }

    fn visit_fields(&mut self, node: &Node, fields: &str, path: &Path) -> Result<()> {
        let mut names = Vec::new();
        for field in fields.split(' ') {
            let bare = field.trim_end_matches(['!', '?']);
            let (name, kind) = bare.split_once(':').unwrap_or((bare, "string"));
            let path = path.key(name);
            names.push(name);
            if let Some(value) = node.get(name) {
                self.visit(value, kind, &path)?;
            } else if field.ends_with('!') {
                return Err(self.error(&path, format!("the base needs {path}")).help("add it"));
            } else if field.ends_with('?') {
                self.fitted.put(&path, if kind == "boolean" { false.into() } else { "".into() });
            }
        }
        for key in node.keys().filter(|key| !names.contains(key)) {
            let (path, nearest) = (path.key(key), by_likeness(key, &names)[0]);
            self.concerns.add(
                &UNKNOWN,
                format!("{path} (the nearest is {nearest})"),
                Some(self.base.place_of(&path)),
            );
            self.fitted.remove_at(&path);
        }
        Ok(())
    }
}
