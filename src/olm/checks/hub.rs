//! What OperatorHub asks for on top of a valid bundle.

use crate::kube::{self, Object};
use crate::olm::concerns::Concern;
use crate::olm::draft::Draft;
use crate::support::diagnostic::{Lint, Severity};
use crate::yaml::{Node, Path};

const LEVELS: [&str; 5] =
    ["Basic Install", "Seamless Upgrades", "Full Lifecycle", "Deep Insights", "Auto Pilot"];
#[rustfmt::skip]
const CATEGORIES: [&str; 16] = [
    "AI/Machine Learning", "Application Runtime", "Big Data", "Cloud Provider", "Database", "Developer Tools",
    "Integration & Delivery", "Logging & Tracing", "Modernization & Migration", "Monitoring", "Networking",
    "Observability", "OpenShift Optional", "Security", "Storage", "Streaming & Messaging",
];
const ICON_TYPES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/svg+xml"];

const LACKING: Concern = Concern {
    lint: Lint::Operatorhub,
    severity: Severity::Advice,
    problem: "OperatorHub asks for",
    fix: "write them in the base; without one, they come from the chart's description, maintainers, home, sources, and an icon that is a data: URL",
};

const UNWANTED: Concern = Concern {
    lint: Lint::Operatorhub,
    severity: Severity::Advice,
    problem: "OperatorHub refuses",
    fix: "patch them in the bundle's manifests, or list them in `exclude` under [bundle]",
};

/// Each field of the ClusterServiceVersion, what is asked for, and whether it is that.
type Wish = (&'static str, &'static str, fn(&Node) -> bool);

const WISHES: [Wish; 7] = [
    ("spec.displayName", "a displayName of 3 to 50 characters", |name| {
        (3..=50).contains(&name.text().chars().count())
    }),
    ("spec.description", "a description of 20 characters or more", |text| {
        text.text().chars().count() >= 20
    }),
    ("spec.provider", "a provider with a name", |provider| has(provider, "name")),
    ("spec.maintainers", "maintainers, each with a name and an email", |list| {
        each(list, |person| {
            has(person, "name")
                && person["email"]
                    .text()
                    .split_once('@')
                    .is_some_and(|(user, host)| !user.is_empty() && !host.is_empty())
        })
    }),
    ("spec.links", "links, each with a name and a url", |list| {
        each(list, |link| has(link, "name") && url::Url::parse(link["url"].text()).is_ok())
    }),
    (
        "spec.icon",
        "one icon, with the base64data and mediatype of a GIF, JPEG, PNG or SVG",
        |list| matches!(list.items(), [own] if has(own, "base64data") && ICON_TYPES.contains(&own["mediatype"].text())),
    ),
    (
        "metadata.annotations.capabilities",
        "the annotation capabilities as Basic Install, Seamless Upgrades, Full Lifecycle, Deep Insights or Auto Pilot",
        |level| LEVELS.contains(&level.text()),
    ),
];

fn has(node: &Node, key: &str) -> bool {
    !node[key].text().trim().is_empty()
}

fn each(list: &Node, test: fn(&Node) -> bool) -> bool {
    list.has_children() && list.items().iter().all(test)
}

pub fn warn(draft: &mut Draft) {
    for (field, wish, is_met) in WISHES {
        if !is_met(draft.field(field)) {
            draft.concerns.add(&LACKING, wish.to_owned(), draft.place_of(&Path::of(field)));
        }
    }
    let path = Path::of("metadata.annotations.categories");
    let written = draft.csv.at(&path).as_str().into_iter().flat_map(|list| list.split(','));
    for unknown in written.map(str::trim).filter(|category| !CATEGORIES.contains(category)) {
        let wish = format!("categories other than `{unknown}`, from: {}", CATEGORIES.join(", "));
        draft.concerns.add(&LACKING, wish, draft.place_of(&path));
    }
    for object in draft.objects.values() {
        if let Some((field, why)) = objection(object) {
            draft.concerns.of_field(&UNWANTED, object, &Path::of(field), why);
        }
    }
}

fn objection(object: &Object) -> Option<(&'static str, &'static str)> {
    let is = |field: &str, texts: &[&str]| {
        object
            .root
            .at(&Path::of(field))
            .scalar_text()
            .is_some_and(|text| texts.contains(&text.as_str()))
    };
    let is_budget = object.is(kube::DISRUPTION_BUDGET);
    let objections = [
        (
            is_budget && is("spec.maxUnavailable", &["0", "0%"]),
            "spec.maxUnavailable",
            "it blocks all eviction",
        ),
        (
            is_budget && is("spec.minAvailable", &["100%"]),
            "spec.minAvailable",
            "it blocks all eviction",
        ),
        (
            object.id.kind == "PriorityClass" && is("globalDefault", &["true"]),
            "globalDefault",
            "it is the cluster's default",
        ),
        (object.is(kube::NETWORK_POLICY), "kind", "any NetworkPolicy"),
    ];
    objections.into_iter().find(|(holds, ..)| *holds).map(|(_, field, why)| (field, why))
}
