//! What would make a new version broken for ever. A chart is judged by its render, since values and
//! hand-written templates have the last word on what is installed.

mod images;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::chart::{Chart, release_size, size};
use crate::check::verify;
use crate::config::Settings;
use crate::helm::{self, Rendered, files, trial};
use crate::kube::{Object, secrets};
use crate::project::hand_written;
use crate::support::diagnostic::{Diagnostic, Error, Lint, Result, Warning, listing};
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;

pub struct Defects<'a> {
    chart: &'a Chart,
    settings: &'a Settings,
    pub found: Vec<Diagnostic>,
    /// Each image that would be pulled.
    images: BTreeSet<String>,
    has_bad_image: bool,
}

impl<'a> Defects<'a> {
    pub fn of(chart: &'a Chart, settings: &'a Settings, helm: &Helm) -> Result<Self> {
        let mut defects = Self {
            chart,
            settings,
            found: Vec::new(),
            images: BTreeSet::new(),
            has_bad_image: false,
        };
        let staged = StagedChart::new(helm, &chart.files)?;
        let values = verify::required_values(chart.blueprint.as_ref());
        // A library has no render, and `verify` will say what is wrong with any other chart.
        let rendered = defects.render(&staged, &values).unwrap_or_default();
        let secrets = defects.hand_written_secrets(&staged, &values)?;

        // The estimate that a build makes gives way to the measure.
        let (too_large, others): (Vec<_>, Vec<_>) =
            chart.faults.iter().partition(|fault| fault.lint == Lint::ReleaseTooLarge);
        defects
            .found
            .extend(others.into_iter().map(|fault| fault.diagnostic.clone()).chain(secrets));
        defects.check_size(&rendered, too_large.first().copied());
        defects.check_images(rendered);
        Ok(defects)
    }

    pub fn has_bad_image(&self) -> bool {
        self.has_bad_image
    }

    fn render(&self, staged: &StagedChart, values: &Value) -> Result<Vec<Rendered>> {
        let mut arguments =
            vec![format!("--namespace={}", self.chart.home_namespace()), "--skip-tests".into()];
        let release = helm::release_name(&self.chart.identity.name);
        staged.objects(&release, values, &arguments).or_else(|error| {
            let for_tests = self
                .settings
                .hand_written()
                .and_then(|folder| hand_written::test_values(&folder.value));
            arguments.push(format!("--values={}", for_tests.ok_or(error)?.display()));
            staged.objects(&release, values, &arguments)
        })
    }

    fn is_allowed(&self, lint: Lint) -> bool {
        self.settings.allow.contains(&lint)
    }

    /// The data that a template of the maintainer's gives a Secret. What differs in each render is not published.
    fn hand_written_secrets(
        &self,
        staged: &StagedChart,
        values: &Value,
    ) -> Result<Option<Diagnostic>> {
        if self.settings.overlay.is_none() || self.is_allowed(Lint::SecretData) {
            return Ok(None);
        }
        // An installer gives what is required, and may switch anything on.
        let lenient =
            staged.with_files(&trial::without_required(&self.chart.files, "randAlpha 16"))?;
        let all_on = trial::merged(trial::switches(&self.chart.files).iter().chain([values]));
        let render = || -> Vec<Rendered> {
            [values, &all_on]
                .into_iter()
                .flat_map(|values| self.render(&lenient, values))
                .flatten()
                .collect()
        };
        let is_suspect = |Rendered { object, file, .. }: &&Rendered| {
            !file.starts_with("charts/")
                && self
                    .chart
                    .blueprint
                    .as_ref()
                    .is_none_or(|blueprint| blueprint.is_hand_written(file))
                && !self.settings.is_public(object, Some(self.chart.home_namespace()))
                && !secrets::filled_entries(object).is_empty()
        };
        let rendered = render();
        let suspects: Vec<&Rendered> = rendered.iter().filter(is_suspect).collect();
        let again = if suspects.is_empty() { Vec::new() } else { render() };
        let is_fixed = |secret: &Object| {
            again.iter().filter(|twin| twin.object.id == secret.id).any(|twin| {
                secrets::filled_entries(secret)
                    .iter()
                    .any(|path| twin.object.root.at(path) == secret.root.at(path))
            })
        };
        let (names, templates): (BTreeSet<_>, BTreeSet<_>) = suspects
            .iter()
            .filter(|secret| is_fixed(&secret.object))
            .map(|secret| (format!("Secret/{}", secret.object.id.name), &secret.file))
            .unzip();
        let message = format!(
            "the chart would publish the data of {}, from {}",
            listing(&names),
            listing(templates)
        );
        let fix = match self.chart.blueprint {
            Some(_) => {
                "move the Secret into the manifests, and expose its data with `required = true`"
            }
            None => "have the template take it from a `required` value with no default",
        };
        let help = format!(
            "{fix}\nor, if it is no secret, name it under [[chart]], or pass --public-secret:\n  public-secrets = {}",
            toml::Value::from(Vec::from_iter(names.clone()))
        );
        Ok((!names.is_empty()).then(|| Error::input(message).help(help).diagnostic))
    }

    fn check_size(&mut self, rendered: &[Rendered], estimate: Option<&Warning>) {
        let mut stored: Vec<&str> = rendered
            .iter()
            .filter(|item| !files::is_in_crds_folder(&item.file))
            .map(|item| item.text.as_str())
            .collect();
        // The items of a list share their text.
        stored.dedup();
        let excess = release_size::excess(&self.chart.files, &stored.join("---\n"));
        if let Some(bytes) = excess.filter(|_| !self.is_allowed(Lint::ReleaseTooLarge)) {
            let fix = estimate.and_then(|warning| warning.diagnostic.help.as_deref());
            let help = format!(
                "{}\nif its users keep releases elsewhere than in Secrets, write `allow = [\"release-too-large\"]`",
                fix.unwrap_or("move the largest files into a subchart, whose files Helm does not store, or split the chart")
            );
            self.found.push(size::too_large(bytes).help(help).diagnostic);
        }
    }
}
