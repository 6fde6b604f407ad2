//! `install.yaml` and `images.txt`: a release for those who have no Helm, or mirror its images.

use std::collections::BTreeSet;

use serde_json::json;

use crate::chart::Chart;
use crate::helm;
use crate::kube::{self, Image, Object};
use crate::project::images;
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;
use crate::yaml::{Node, Path, Writer};

/// What others need comes first. `*` is every other kind; webhooks are last, or they would refuse those.
const ORDER: [&str; 14] = [
    "Namespace",
    "CustomResourceDefinition",
    "PriorityClass",
    "ServiceAccount",
    "ClusterRole",
    "Role",
    "ClusterRoleBinding",
    "RoleBinding",
    "ConfigMap",
    "Secret",
    "Service",
    "*",
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
];

pub fn files(chart: &Chart, helm: &Helm) -> Result<Files> {
    let (objects, is_installable) = by_default(chart, helm)?;
    let mut listed: BTreeSet<&str> =
        objects.iter().flat_map(images::occurrences).map(|(_, _, image)| image).collect();
    listed.extend(
        chart.blueprint.iter().flat_map(|blueprint| &blueprint.notes.images).map(String::as_str),
    );
    listed.retain(|image| !Image::is_placeholder(image));
    let mut files = Files::new();
    if !listed.is_empty() {
        files.insert(
            "images.txt".into(),
            listed.iter().flat_map(|image| [image, "\n"]).collect::<String>().into_bytes(),
        );
    }
    if is_installable {
        files.insert("install.yaml".into(), install_yaml(chart, objects).into_bytes());
    }
    Ok(files)
}

/// What the chart installs with default values, and whether that is fit for everybody to apply.
fn by_default(chart: &Chart, helm: &Helm) -> Result<(Vec<Object>, bool)> {
    if let Some(blueprint) =
        chart.blueprint.as_ref().filter(|blueprint| blueprint.renders_its_manifests())
    {
        return Ok((
            blueprint.rendered_manifests().map(|(_, object)| object.clone()).collect(),
            true,
        ));
    }
    let staged = StagedChart::new(helm, &chart.files)?;
    let release = helm::release_name(&chart.identity.name);
    let arguments = ["--namespace", chart.home_namespace(), "--skip-tests"].map(str::to_owned);
    let render = || staged.text(&release, &json!({}), &arguments).ok();
    // A library, or a chart with required values, has no default render.
    let Some(text) = render() else { return Ok((Vec::new(), false)) };
    let mut objects: Vec<Object> =
        helm::objects(&text)?.into_iter().map(|rendered| rendered.object).collect();
    for object in &mut objects {
        for label in ["helm.sh/chart", "app.kubernetes.io/managed-by"] {
            object.root.remove_at(&Path::of("metadata.labels").key(label));
        }
    }
    // A chart that makes up passwords would give the same ones to everybody.
    let is_installable = !objects.is_empty() && render() == Some(text);
    Ok((objects, is_installable))
}

fn install_yaml(chart: &Chart, mut objects: Vec<Object>) -> String {
    let rank = |kind: &str| ORDER.iter().position(|listed| *listed == kind);
    objects.sort_by_cached_key(|object| (rank(&object.id.kind).or(rank("*")), object.id.clone()));
    let mut namespace = None;
    if let Some(manifests) = chart.blueprint.as_ref().map(|blueprint| &blueprint.manifests) {
        let home = manifests.namespace.as_deref();
        let written =
            manifests.objects.iter().find(|object| manifests.is_main_namespace_object(object));
        let bare = |name| {
            Node::from(
                &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}),
            )
        };
        let unshared = home.filter(|name| !kube::SHARED_NAMESPACES.contains(name));
        namespace = written.map(|object| object.root.clone()).or(unshared.map(bare));
        let is_homeless = |object: &&mut Object| {
            object.root["metadata"]["namespace"].is_null() && manifests.is_in_main_namespace(object)
        };
        for object in objects.iter_mut().filter(is_homeless) {
            if let Some(home) = home {
                object.root.put(&Path::of("metadata.namespace"), home.into());
            }
        }
    }
    let identity = &chart.identity;
    let start = format!(
        "# {} {}, for `kubectl apply --server-side -f install.yaml`.\n",
        identity.name, identity.version
    );
    let roots = namespace.iter().chain(objects.iter().map(|object| &object.root));
    roots.fold(start, |text, root| text + "---\n" + &Writer::document(root))
}
