//! The CRDs that a bundle owns, and the examples of their objects.

use serde_json::{Value, json};

use super::concerns::{Concern, STALE_BASE};
use super::draft::Draft;
use crate::kube::{self, Object, crd};
use crate::support::diagnostic::{Error, Lint, Result, Severity};
use crate::yaml::{Node, Path};

const OWNED: &str = "spec.customresourcedefinitions.owned";

const NO_EXAMPLE: Concern = Concern {
    lint: Lint::BundleExample,
    severity: Severity::Advice,
    problem: "these APIs have no example for a console to offer",
    fix: "add an object of each to the bundle's manifests, as config/samples does",
};

const ONLY_AN_EXAMPLE: Concern = Concern {
    lint: Lint::BundleExample,
    severity: Severity::Advice,
    problem: "OLM does not install these objects, so in the bundle they are only examples",
    fix: "have the operator create them when it starts, or tell users to",
};

pub fn describe(draft: &mut Draft) -> Result<()> {
    describe_owned(draft)?;
    describe_examples(draft)
}

fn describe_owned(draft: &mut Draft) -> Result<()> {
    let is_same = |a: &Node, b: &Node| {
        ["name", "version", "kind"].iter().all(|key| a[key].text() == b[key].text())
    };
    let described = draft.field(OWNED).items().to_vec();
    let mut owned = Vec::new();
    for (_, object) in draft.written(kube::CRD) {
        super::checks::require_valid_crd(object)?;
        for version in crd::versions(object).iter().filter(|version| version.is_served) {
            let kind = object.root["spec"]["names"]["kind"].text();
            let mut entry =
                Node::from(&json!({"name": object.id.name, "version": version.name, "kind": kind}));
            // A base says what a console shows. Without one, the CRD's own words are the best that we have.
            if draft.sources.base.is_none() {
                entry.set("displayName", kind.into());
                entry.set(
                    "description",
                    version.schema.get("description").cloned().unwrap_or(kind.into()),
                );
            }
            owned.push(
                described
                    .iter()
                    .find(|description| is_same(description, &entry))
                    .cloned()
                    .unwrap_or(entry),
            );
        }
    }
    let is_among = |entry: &Node, list: &[Node]| list.iter().any(|other| is_same(other, entry));
    for (at, entry) in
        described.iter().enumerate().filter(|(_, description)| !is_among(description, &owned))
    {
        let what = format!("{} {}", entry["name"].text(), entry["version"].text());
        draft.concerns.add(&STALE_BASE, what, draft.place_of(&Path::of(OWNED).index(at)));
    }
    // A console shows the list in its order, so one that is complete and right stays as it is.
    if described.len() != owned.len()
        || !owned.iter().all(|description| is_among(description, &described))
    {
        draft.set_list(OWNED, owned);
    }
    Ok(())
}

/// The `apiVersion` and `kind` of each entry of the two lists that are `owned`, or `required`.
pub fn apis(csv: &Node, relation: &str) -> Vec<(String, String)> {
    let lists = ["customresourcedefinitions", "apiservicedefinitions"];
    let entries = lists.into_iter().flat_map(|list| csv["spec"][list][relation].items());
    let api = |entry: &Node| {
        let in_name = entry["name"].text().split_once('.').map(|(_, group)| group);
        let group = entry["group"].as_str().or(in_name).unwrap_or_default();
        (format!("{group}/{}", entry["version"].text()), entry["kind"].text().to_owned())
    };
    entries.map(api).collect()
}

fn describe_examples(draft: &mut Draft) -> Result<()> {
    let (path, owned) =
        (Path::of("metadata.annotations").key("alm-examples"), apis(&draft.csv, "owned"));
    let api = |example: &Node| {
        (example["apiVersion"].text().to_owned(), example["kind"].text().to_owned())
    };
    let written = Some(draft.csv.at(&path).text()).filter(|text| !text.trim().is_empty());
    let of_base: Vec<Value> = serde_json::from_str(written.unwrap_or("[]")).map_err(|cause| {
        let help = "fix it, or remove it and add the objects to the manifests";
        draft.refuse(&path, format!("alm-examples is not a JSON list: {cause}"), help)
    })?;
    let of_manifests =
        draft.sources.examples.iter().map(|sample| (sample.root.clone(), Some(sample.place())));
    let of_base = of_base.iter().map(|sample| (Node::from(sample), draft.place_of(&path)));

    let mut examples: Vec<Node> = Vec::new();
    let identity = |example: &Node| (api(example), example["metadata"]["name"].text().to_owned());
    for (position, (example, place)) in of_manifests.chain(of_base).enumerate() {
        let (version, kind) = api(&example);
        if version.is_empty() || kind.is_empty() {
            return Err(draft.refuse(
                &path,
                "alm-examples has an item that is no object with an apiVersion and a kind",
                "remove it",
            ));
        } else if !owned.contains(&api(&example)) {
            return Err(Error::input(format!(
                "this example is a {kind} of {version}, which the bundle does not serve"
            ))
            .at(place)
            .help("give it a version that its CRD serves, or leave it out"));
        }
        // The base may be an earlier output, with older copies of the same examples.
        let is_from_base = position >= draft.sources.examples.len();
        if !is_from_base
            || draft
                .sources
                .examples
                .iter()
                .all(|sample| identity(&sample.root) != identity(&example))
        {
            examples.push(example);
        }
    }
    for (version, kind) in
        owned.iter().filter(|owned_api| examples.iter().all(|example| api(example) != **owned_api))
    {
        let mut crds = draft.written(kube::CRD).into_iter().map(|(_, crd)| crd);
        let place =
            crds.find(|crd| crd.root["spec"]["names"]["kind"].text() == kind).map(Object::place);
        draft.concerns.add(&NO_EXAMPLE, format!("{kind} of {version}"), place);
    }
    if !draft.sources.is_written_for_olm {
        for example in &draft.sources.examples {
            draft.concerns.of_object(&ONLY_AN_EXAMPLE, example);
        }
    }
    let mut examples = Value::from(&Node::list(examples));
    examples.sort_all_objects();
    draft.csv.put(&path, format!("{examples:#}").as_str().into());
    Ok(())
}
