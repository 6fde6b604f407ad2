//! The named templates of a chart: a few public ones in `_helpers.tpl`, and the rest in one file for each topic.

use std::collections::BTreeSet;

use super::layout::Layout;
use super::text_files;
use crate::helm::files::DEFAULTS_FILE;
use crate::kube::api::MERGE_KEYS;
use crate::project::Analysis;
use crate::support::diagnostic::{Error, Result};
use crate::support::text_template::render;

pub const PUBLIC_FILE: &str = "templates/_helpers.tpl";
/// Helm lets the file that sorts first win. So these win over an overlay's old copy of the public file.
const TOPIC_FILES: &str = "templates/_chart-";
/// A copy of the public helpers, for those that the overlay's own file lacks.
const SPARE_FILE: &str = "templates/_kustochart.tpl";

macro_rules! topics {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../templates/helpers/", $name, ".tpl")))),*]
    };
}

/// A blank line parts one helper from the next.
const TOPICS: &[(&str, &str)] = topics![
    "public",
    "certificates",
    "cluster",
    "config",
    "defaults",
    "env",
    "flags",
    "merge",
    "names",
    "patches",
    "pods",
    "yaml"
];

/// The steps of `onCluster` that may make an object a hook.
const HOOK_STEPS: [&str; 5] = ["crd", "filled", "forwardOnly", "instanceOf", "neededByHooks"];

/// The helpers that released charts had, each with what takes its place.
const GONE: [(&str, &str); 6] = [
    ("groupDefaults", "read `.Values`, which has its defaults before any template runs"),
    ("withOptions", "remove the call, and read `.Values` in place of `.Effective`"),
    ("withNewDefault", "read `.Values`, which has the options' defaults"),
    ("withVersionedKeys", "remove the call, and use the key without its version"),
    ("layOver", "use Helm's `mergeOverwrite`"),
    ("liveField", "use Helm's `lookup`"),
];

pub fn topic_file(topic: &str) -> String {
    if topic == "public" { PUBLIC_FILE.into() } else { format!("{TOPIC_FILES}{topic}.tpl") }
}

/// Whether a path within a chart is that of generated helpers.
pub fn is_helpers_file(path: &str) -> bool {
    path.starts_with(TOPIC_FILES) || [PUBLIC_FILE, SPARE_FILE].contains(&path)
}

/// The files with the helpers that are `used`, those that the overlay calls, and those that these call in turn.
pub fn files(
    layout: &Layout,
    prefix: &str,
    used: &BTreeSet<String>,
) -> Result<Vec<(String, String)>> {
    require_none_gone(layout.analysis, prefix)?;
    let mut context = text_files::context(layout);
    context.insert("prefix", prefix);
    context.insert("defaults_file", DEFAULTS_FILE);
    context.insert("name", &layout.identity.name);
    context.insert("used", used);
    // The key of `ports` depends on the kind.
    let keys = MERGE_KEYS
        .iter()
        .filter(|(list, _)| *list != "ports")
        .map(|(list, key)| format!("{list:?} {key:?}"));
    context.insert(
        "merge_keys",
        &Vec::from_iter(Vec::from_iter(keys).chunks(5).map(|line| line.join(" "))),
    );
    context.insert("has_hooks", &HOOK_STEPS.iter().any(|step| used.contains(*step)));
    context.insert("has_option_defaults", &layout.draft.combined.defaults.is_some());

    let mut helpers = Vec::new();
    for (topic, text) in TOPICS {
        for source in text.replace('\r', "").split("\n\n") {
            let name = source
                .split("define \"<@ prefix @>.")
                .nth(1)
                .and_then(|rest| rest.split('"').next());
            helpers.push(Helper {
                topic,
                name: name.unwrap_or_default().into(),
                source: source.into(),
                text: None,
            });
        }
    }
    let call = |name: &str| format!("\"{prefix}.{name}\"");
    let is_wanted =
        |name: &str| used.contains(name) || layout.analysis.overlay.mentions(&call(name));
    let mut open = Vec::from_iter((0..helpers.len()).filter(|&at| is_wanted(&helpers[at].name)));
    while let Some(at) = open.pop() {
        if helpers[at].text.is_none() {
            let text = render(&helpers[at].name, helpers[at].source.trim_end(), &context, &[])?;
            open.extend(
                (0..helpers.len()).filter(|&other| text.contains(&call(&helpers[other].name))),
            );
            helpers[at].text = Some(text + "\n");
        }
    }

    let mut files = Vec::new();
    for topic in helpers.chunk_by(|a, b| a.topic == b.topic) {
        let text =
            Vec::from_iter(topic.iter().filter_map(|helper| helper.text.as_deref())).join("\n");
        let path = topic_file(topic[0].topic);
        if path == PUBLIC_FILE && layout.is_replaced(PUBLIC_FILE) {
            files.push((SPARE_FILE.to_owned(), text.clone()));
        }
        files.push((path, text));
    }
    Ok(files)
}

struct Helper {
    topic: &'static str,
    name: String,
    source: String,
    /// The source as this chart has it, if it has.
    text: Option<String>,
}

fn require_none_gone(Analysis { overlay, settings, .. }: &Analysis, prefix: &str) -> Result<()> {
    let calls = GONE.map(|(name, successor)| (format!("\"{prefix}.{name}\""), successor));
    let variable = (".Effective.".to_owned(), "read `.Values`, which has the options' defaults");
    for (call, successor) in calls.into_iter().chain([variable]) {
        if overlay.mentions(&call) && !overlay.mentions(&format!("define {call}")) {
            return Err(Error::input(format!(
                "the overlay uses {call}, which charts no longer have"
            ))
            .at(settings.overlay.as_ref().and_then(|overlay| overlay.place.clone()))
            .help(successor));
        }
    }
    Ok(())
}
