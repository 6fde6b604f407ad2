//! The front page of a chart repository: each chart with its install command, its versions and their notes.

use semver::Version;
use serde_json::{Value, json};
use url::Url;

use super::site::Store;
use crate::helm::index::Index;
use crate::helm::{self, Address, artifact_hub};
use crate::support::diagnostic::Result;
use crate::support::html;
use crate::support::shell::quote;
use crate::yaml::{self, Node};

pub const FILE_NAME: &str = "index.html";
/// A host may make its front page from one of these, and ours would take the place of that.
const OTHER_PAGES: [&str; 4] = ["index.htm", "index.md", "README.md", "readme.md"];
/// A script puts the page's address in its place.
const UNKNOWN_URL: &str = "URL";
const KIND: &str = "repository";
const TEMPLATE: &str = include_str!("../../templates/html/repository.html");

/// Whether the site has no front page but ours. What cannot be read is somebody else's.
pub fn has_room(store: &impl Store) -> bool {
    let is_absent = |name: &&str| store.read(name).is_ok_and(|found| found.is_none());
    match store.read(FILE_NAME) {
        Ok(Some(page)) => html::is_ours(KIND, &page),
        Ok(None) => OTHER_PAGES.iter().all(is_absent) && store.require_room(FILE_NAME).is_ok(),
        Err(_) => false,
    }
}

pub fn of(index: &Index, url: Option<String>) -> Result<String> {
    let address = Address::Repository(url.clone().unwrap_or(UNKNOWN_URL.into()));
    let charts = index.charts().into_iter().filter_map(|(name, entries)| {
        let stable = entries.iter().find(|(version, _)| version.pre.is_empty());
        let (latest, entry) = stable.or(entries.first())?;
        let release = quote(&helm::release_name(name));
        let install = format!(
            "helm install {release} {} --namespace {release} --create-namespace",
            address.arguments(&quote(name), latest)
        );
        Some(json!({
            "name": name,
            "description": entry["description"].text(),
            "latest": latest,
            "install": (entry["type"].text() != "library").then_some(install),
            "versions": Vec::from_iter(entries.iter().map(|(version, entry)| row(version, entry))),
        }))
    });
    let page = json!({"charts": Vec::from_iter(charts), "has_url": url.is_some()});
    html::render(KIND, "Helm charts", TEMPLATE, &page)
}

fn row(version: &Version, entry: &Node) -> Value {
    let changes =
        yaml::document(entry["annotations"][artifact_hub::CHANGES].text()).unwrap_or_default();
    let notes =
        changes.items().iter().filter_map(|note| note.as_str().or(note["description"].as_str()));
    // Others write to an index too, and a link such as `javascript:` would run.
    let is_download = |link: &&str| match Url::parse(link) {
        Ok(url) => ["http", "https"].contains(&url.scheme()),
        Err(cause) => cause == url::ParseError::RelativeUrlWithoutBase,
    };
    json!({
        "version": version,
        "app_version": entry["appVersion"].text(),
        "date": entry["created"].text().split('T').next(),
        "link": entry["urls"].items().iter().map(Node::text).find(is_download),
        "notes": Vec::from_iter(notes),
    })
}
