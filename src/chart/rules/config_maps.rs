//! `configMaps`: the entries of each ConfigMap. They stay in the template, and the value holds the changes.

use super::{Context, illustration};
use crate::chart::ValueSpec;
use crate::chart::plan::{Addition, Content, Formula, Operation, Plan, Yields};
use crate::kube::{self, Shape};
use crate::project::keys::CONFIG_MAPS as GROUP;
use crate::project::withheld::Withheld;
use crate::support::diagnostic::Result;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    // Keys collide where ConfigMaps in several namespaces have one name, which deserves no warning.
    let warned = plan.warnings.len();
    let config_maps = context.keyed(kube::CONFIG_MAP, GROUP, &[], plan)?;
    plan.warnings.truncate(warned);

    let withheld = Withheld::of(context.settings, context.manifests);
    for (index, object, key) in config_maps {
        let (field, written) = (index.field("data"), &object.root["data"]);
        if plan.is_dropped(&key.child("data")) {
            continue;
        }
        let name = object.id.stable_name();
        let is_frozen = object.root["immutable"].is_true() && name == object.id.name;
        let caution = if is_frozen {
            " It is immutable, so delete it before an upgrade that changes it."
        } else {
            ""
        };
        plan.heading(&key, format!("The ConfigMap {name}.{caution}"));
        let description = "Entries by name. Text replaces one, null removes it, and a map is \
            merged into the YAML or JSON file that it holds.";
        let spec = ValueSpec::new(
            key.child("data"),
            Shape::Map(&Shape::Either(&Shape::Text, &Shape::OBJECT)),
            description,
        );
        let entries = written
            .entries()
            .iter()
            .map(|(name, entry)| (name.as_str(), field.key(name), entry.clone()));
        let given = plan.declare(ValueSpec {
            illustration: illustration::of_entries(entries, &withheld),
            ..spec
        });
        let formula =
            Formula::helper("configData", [("own", Formula::SUBJECT), ("given", given.clone())]);
        // An empty map has to come back as it is written.
        let operation = match written.is_map() && !written.has_children() {
            true => Operation::Override(given, Content::Yaml(formula)),
            false => Operation::Add(Addition::Overlaid {
                formula,
                takes_list: false,
                name: format!("{key} data"),
                about: format!(
                    "The entries of the ConfigMap {name}, before those of the values are laid over them."
                ),
            }),
        };
        plan.edit(field, operation).yielding(Yields::ToAnyValue);
    }
    Ok(())
}
