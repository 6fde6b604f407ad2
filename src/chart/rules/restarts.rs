//! Pods restart when a value changes a ConfigMap or Secret that they read.
//!
//! They gain a checksum, and a name with kustomize's hash gets another. Neither shows with default values,
//! or with `checksums = false`.

use std::collections::{BTreeSet, HashMap};

use super::lifecycle::is_placeholder;
use super::{Context, is_name, patches};
use crate::chart::plan::{Changes, Formula, Input, Operation, Plan};
use crate::chart::template::Piece;
use crate::kube::{self, ObjectIdx};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;
use crate::yaml::Path;

const CONTENT: [&str; 3] = ["data", "binaryData", "stringData"];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    if context.settings.rules.omits_checksums {
        return Ok(());
    }
    for (index, object) in context.objects(|object| object.id.stable_name() != object.id.name) {
        let id = object.plain_id().stable();
        let about =
            format!("The changes that values make to {id}. This is blank with the defaults.");
        let arguments = [
            ("name", Formula::SUBJECT),
            ("changes", changes(context, &[index], format!("{id} changes"), about)),
        ];
        let piece = Piece::verbatim(&object.id.name, Formula::helper("hashedName", arguments));
        if is_name(&object.id.name) {
            plan.edit(index.field("metadata.name"), Operation::Wrap(piece));
        }
    }
    Ok(())
}

/// The ConfigMaps and Secrets of the manifests that each object reads.
pub fn read_by(context: &Context) -> HashMap<ObjectIdx, Vec<ObjectIdx>> {
    let mut read: HashMap<ObjectIdx, Vec<ObjectIdx>> = HashMap::new();
    for (index, object) in
        context.objects(|object| object.is(kube::CONFIG_MAP) || object.is(kube::SECRET))
    {
        let is_exposed = || {
            CONTENT.iter().any(|map| {
                object.root[*map]
                    .keys()
                    .any(|name| context.is_exposed(index, &Path::of(map).key(name)))
            })
        };
        if object.is(kube::SECRET) && is_placeholder(object) && !is_exposed() {
            continue;
        }
        // Only the node reads a secret for pulling images.
        let references = context
            .references_to(object)
            .iter()
            .filter(|to| to.field.path.keys().all(|key| key != "imagePullSecrets"));
        for reader in references.map(|to| to.field.object).collect::<BTreeSet<_>>() {
            read.entry(reader).or_default().push(index);
        }
    }
    read
}

/// The changes to what a workload's pods read. A Job needs none, since each run starts new pods.
pub fn changes_for(context: &Context, workload: &Workload, read: &[ObjectIdx]) -> Option<Formula> {
    let about = "The changes that values make to the ConfigMaps and Secrets which the pods read. \
        This is blank with the defaults.";
    (!context.settings.rules.omits_checksums && workload.keeps_running() && !read.is_empty())
        .then(|| changes(context, read, format!("{} changes", workload.key), about.to_owned()))
}

fn changes(context: &Context, objects: &[ObjectIdx], name: String, about: String) -> Formula {
    let fields = objects.iter().flat_map(|object| CONTENT.map(|map| object.field(map))).collect();
    let more = objects
        .iter()
        .map(|object| patches::found_for(&context.manifests[*object].id, context))
        .collect();
    Input::Changes(Changes { fields, more, name, about }).into()
}
