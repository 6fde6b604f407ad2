//! Writes the part of release.toml that is not about values: metadata, inputs, names and options.

use serde_json::json;

use super::document::{Document, Owner, Table, quoted, to_toml};
use super::layer_files::{ANY_FILE, LayerFiles};
use super::proposal::Proposal;
use super::{FOLDER, Request, dependencies};
use crate::helm::artifact_hub;
use crate::kube;
use crate::support::diagnostic::Lint;
use crate::yaml::Node;

/// The keys of Chart.yaml that release.toml has too, under the name on the right.
const METADATA: [(&str, &str); 8] = [
    ("description", "description"),
    ("kubeVersion", "kube-version"),
    ("home", "home"),
    ("icon", "icon"),
    ("sources", "sources"),
    ("keywords", "keywords"),
    ("maintainers", "maintainers"),
    ("deprecated", "deprecated"),
];

pub fn settings(
    proposal: &Proposal,
    request: &Request,
    layer: &LayerFiles,
    has_overlay: bool,
    out: &mut Document,
) {
    let (old, flags) = (proposal.old, request.flags);
    out.needed("name", old.metadata.name.as_str());
    out.needed("version", flags.version.as_deref().unwrap_or(&proposal.version));
    let app_version = flags.app_version.as_deref().unwrap_or(&old.metadata.app_version);
    out.setting("Without this line, it is the main image's tag.", "app-version", app_version);
    let metadata = old.metadata.to_document();
    for (field, key) in METADATA {
        if let Some(value) = to_toml(&metadata[field]) {
            out.setting("", key, value);
        }
    }

    out.text.push('\n');
    out.needed("manifests", layer.inputs.clone());
    let mut kustomize_flags = flags.kustomize_flags.clone();
    if layer.reads_plain_files && !kustomize_flags.iter().any(|flag| flag == ANY_FILE) {
        kustomize_flags.push(ANY_FILE.into());
    }
    out.setting("", "kustomize-flags", kustomize_flags);
    out.setting(
        "References to this namespace follow the release.",
        "namespace",
        proposal.homes.layer.namespace_if_named().unwrap_or_default(),
    );
    let prefix = proposal.homes.layer.name_prefix.as_deref();
    out.setting(
        "Dropped from names to make value keys, and `{own}`.",
        "name-prefix",
        prefix.filter(|own| *own != format!("{}-", old.metadata.name)).unwrap_or_default(),
    );
    let images: Vec<String> =
        proposal.images.iter().map(|(name, pin)| format!("{name}={}", pin.chart)).collect();
    out.setting(
        "The old chart's images. Without this line, the chart ships those of the manifests.",
        "images",
        [images, flags.images.clone()].concat(),
    );

    // Helm refuses to adopt a CRD that it did not install from a template.
    let has_crds = proposal.homes.layer.members.iter().any(|member| member.id.is(kube::CRD));
    let is_templated = old
        .objects
        .values()
        .any(|seen| seen.id.is(kube::CRD) && seen.file.starts_with("templates/"));
    out.setting(
        "No release owns the CRDs, so they stay in crds/, where Helm never upgrades them.",
        "crds",
        if has_crds && !is_templated { "crds" } else { "" },
    );
    out.setting(
        "The overlay has the old files of these, whose conversion webhooks name a fixed namespace.",
        "exclude",
        proposal.homes.excluded.clone(),
    );
    if has_overlay {
        out.comment("Templates and values that were taken over as they are.");
        out.needed("overlay", format!("{FOLDER}/overlay"));
    }
    out.setting(
        "These files are written by the old templates, which compute more than rules can say.",
        "replace",
        proposal.overlay.replaces.clone(),
    );
    if !proposal.has_checksums {
        out.setting(
            "As in the old chart, a changed ConfigMap or Secret restarts no pod. Removing \
         this restarts them once.",
            "checksums",
            false,
        );
    }
    out.setting(
        "The old switches can leave a reference dangling.",
        "allow",
        proposal.allow.iter().map(Lint::to_string).collect::<Vec<_>>(),
    );
}

pub fn tables(proposal: &Proposal, project: &str, out: &mut Document) {
    let Proposal { old, homes, .. } = proposal;
    out.section("For Chart.yaml.", Some("annotations"));
    for (name, text) in &old.metadata.annotations {
        if !artifact_hub::OF_ONE_VERSION.contains(&name.as_str()) {
            out.line(&quoted(name), text.as_str(), None);
        }
    }

    out.section("Objects keep their names, under any release name.", Some("names"));
    for (target, scheme) in &proposal.names {
        out.line(&quoted(target), scheme.as_str(), None);
    }

    out.section(
        "Labels and selectors keep their values. A workload's selector can never change.",
        Some("labels"),
    );
    for ((label, written), scheme) in &proposal.labels {
        let has_other = |node: &Node| {
            node.get(label).is_some_and(|own| own.text() != written) || node["key"].text() == label
        };
        let has_several = homes.layer.members.iter().any(|member| member.root.any(&has_other));
        out.line(
            &quoted(if has_several { format!("{label}={written}") } else { label.clone() }),
            scheme.as_str(),
            None,
        );
    }

    out.section("Names of the release within other texts.", None);
    proposal.texts.iter().for_each(|rule| out.table(rule, None));

    out.section("Features whose objects the kustomize tree has.", None);
    for unit in &proposal.units {
        if homes.options.iter().any(|option| option.key == unit.key) {
            let table = Table::new("option")
                .with("value", unit.key.to_string())
                .with("add", vec![format!("{FOLDER}/options/{}", unit.key)])
                .with("default", unit.default.is_true())
                .with("description", unit.description.as_str());
            out.table(&table, Some(Owner::Option(unit.key.clone())));
        }
    }

    for dependency in &old.dependencies {
        let mut fields = Node::from(&json!(dependency));
        fields.set(
            "repository",
            dependencies::repository_from(&dependency.repository, project).as_str().into(),
        );
        let field = |table: Table, key| {
            table.with_some(key, to_toml(&fields[key]).filter(|value| value.as_str() != Some("")))
        };
        let keys = ["name", "version", "repository", "alias", "condition", "tags", "import-values"];
        out.needed_table(&keys.into_iter().fold(Table::new("dependencies"), field));
    }
}
