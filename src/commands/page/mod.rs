//! The page about a chart, which `explain --html` and `diff --html` write.

mod layout;
mod picture;
mod review;
mod rights;
mod values;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use self::review::Review;
use self::values::{Switch, ValueRow};
use super::Session;
use crate::chart::Blueprint;
use crate::check::compat::{self, Mask};
use crate::check::effects::{self, Subject};
use crate::check::verify;
use crate::helm::{self, ChartYaml, trial};
use crate::kube::{Id, Manifests, Object, Scopes, rbac};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::support::{html, limits};
use crate::system::output;
use crate::yaml::{Node, Writer};

const KIND: &str = "chart";
const TEMPLATE: &str = include_str!("../../../templates/html/chart.html");

pub struct Page {
    title: String,
    description: String,
    /// What the chart renders by default.
    manifests: Manifests,
    /// The objects that only a switch brings, each with the first such setting.
    optional: BTreeMap<Id, (String, Object)>,
    values: Vec<ValueRow>,
    switches: Vec<Switch>,
    review: Option<Review>,
    shows_secrets: bool,
}

/// What a change has done to something. It is the name of a class in the template.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    #[serde(rename = "")]
    Same,
    Changed,
    Added,
    Removed,
}

impl Page {
    pub fn of_objects(
        title: String,
        mut objects: Vec<Object>,
        namespace: &str,
        session: &Session,
    ) -> Result<Self> {
        helm::tell_hooks_apart(&mut objects);
        let scopes = Scopes::of(&objects);
        Ok(Self {
            title,
            description: String::new(),
            manifests: Manifests::new(objects, Some(namespace.to_owned()), scopes)?,
            optional: BTreeMap::new(),
            values: Vec::new(),
            switches: Vec::new(),
            review: None,
            shows_secrets: session.show_secrets,
        })
    }

    /// `arguments` are the user's, for `helm template`.
    pub fn of_chart(
        files: &Files,
        blueprint: Option<&Blueprint>,
        [release, namespace]: [&str; 2],
        arguments: &[String],
        session: &Session,
    ) -> Result<Self> {
        let (helm, ChartYaml { name, version, description, .. }) =
            (&session.helm, ChartYaml::of(files)?);
        helm.version()?;
        let required = verify::required_values(blueprint);
        let stand_ins = compat::stand_ins(&compat::marked_schema(files), &[&required]);
        let (given, arguments) = effects::split_arguments(helm, arguments)?;
        let base = trial::merged([&stand_ins.unwrap_or(required), &given]);
        let subject = Subject::new(helm, files, [release, namespace], &arguments, &base)
            .map_err(|error| error.help("give the values that the chart needs after `--`"))?;

        let whole = subject.lean.with_files(files.clone())?;
        let rendered = whole.get(&base)?;
        let objects = rendered.into_iter().map(|rendered| rendered.object).collect();
        let mut page = Self::of_objects(format!("{name} {version}"), objects, namespace, session)?;
        page.description = description;
        page.values = match blueprint {
            Some(blueprint) => values::of_blueprint(blueprint, files),
            None => values::by_trial(files, &subject, &base)?,
        };
        page.try_switches(&subject.lean, &whole, &base);
        Ok(page)
    }

    pub fn write(mut self, path: &Path) -> Result<()> {
        let optional = self.optional.values().map(|(setting, object)| (object, setting.as_str()));
        let all = self.manifests.objects.iter().map(|object| (object, "")).chain(optional);
        let mask = (!self.shows_secrets).then(|| Mask::of_objects(all.clone().map(|it| it.0)));
        self.values.iter_mut().for_each(|value| value.print_default(mask.as_ref()));

        let review = self.review.as_ref();
        let state = |id: &Id| {
            review.and_then(|it| it.objects.get(id)).map(|it| it.state).unwrap_or_default()
        };
        let text = |root: &Node| match &mask {
            Some(mask) => Writer::document(&mask.hidden(root)),
            None => Writer::document(root),
        };
        // What is gone has only its diff.
        let objects = all.filter(|(object, _)| state(&object.id) != State::Removed).map(|(object, setting)| {
            json!({"name": object.id.to_string(), "setting": setting, "state": state(&object.id), "text": text(&object.root)})
        });
        let holders = match review.map(|review| &review.rights) {
            Some([old, new]) => rights::of(&self.manifests, Some(old), new),
            None => {
                let home = self.manifests.namespace.as_deref().unwrap_or_default();
                let granted = rbac::by_holder(&Vec::from_iter(&self.manifests.objects), home);
                rights::of(&self.manifests, None, &granted)
            }
        };
        let context = json!({
            "description": self.description,
            "summary": review.map(|review| &review.summary),
            "changed": Vec::from_iter(review.iter().flat_map(|review| review.objects.values())),
            "picture": picture::of(&self.manifests, &state),
            "switches": self.switches,
            "values": self.values,
            "holders": holders,
            "objects": Vec::from_iter(objects),
        });
        let text = html::render(KIND, &self.title, TEMPLATE, &context)?;
        let folder = path.parent().unwrap_or(path);
        output::replace_files(folder, &[(path.to_owned(), Some(text.into_bytes()))])
    }
}

/// With the file's name forgotten, `diff --html old.yaml new.yaml` would overwrite an input.
pub fn require_replaceable(path: &Path) -> Result<()> {
    let is_ours = || {
        let page = limits::CHART.read_file(path);
        page.is_ok_and(|page| page.is_empty() || html::is_ours(KIND, &page))
    };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let problem = if path.to_string_lossy().ends_with(['/', '\\']) || path == Path::new("-") {
        "is not the name of a file"
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        "is in a folder that does not exist"
    } else if path.exists() && !(path.is_file() && is_ours()) {
        "is not a page about a chart, so it will not be overwritten"
    } else {
        return Ok(());
    };
    Err(Error::input(format!("{} {problem}", path.display()))
        .help("name a new file after --html, such as chart.html"))
}
