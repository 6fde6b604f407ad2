//! Renders a chart in each way in which it is compared.

use serde_json::{Value, json};

use crate::chart::Blueprint;
use crate::check::compat::release_names::{Names, SecondName};
use crate::check::compat::{self, Release};
use crate::helm::trial;
use crate::helm::{self, Rendered};
use crate::kube;
use crate::support::diagnostic::Result;
use crate::support::digest;
use crate::support::files::Files;
use crate::support::parallel;
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;
use crate::yaml::Path;

/// What is the same for both sides of a comparison.
pub struct Renderer<'a> {
    pub helm: &'a Helm,
    /// The release's name.
    pub name: &'a str,
    /// `None` where a second release name cannot matter.
    pub names: Option<&'a Names>,
    pub namespace: &'a str,
    /// Where to look for the values that must be given.
    pub known: &'a [Value],
    pub with_options: &'a [(String, Value)],
    /// The user's arguments for `helm template`.
    pub arguments: &'a [String],
}

impl Renderer<'_> {
    /// A chart that is known to render its manifests under any name.
    pub fn as_written(&self, files: &Files, blueprint: &Blueprint) -> Result<Release> {
        let (manifests, recreated) = (&blueprint.manifests, blueprint.recreated_jobs());
        let mut objects = manifests.objects.clone();
        for ((index, _), object) in manifests.iter().zip(&mut objects) {
            if object.is(kube::JOB) && recreated.contains(&index) {
                let hash = digest::sha256(Value::from(&object.root["spec"]).to_string().as_bytes());
                object.id.name += &format!("-{}", &hash[..8]);
                object.root.put(&Path::of("metadata.name"), object.id.name.as_str().into());
            }
        }
        self.under_each_name(|_| {
            Release::of_objects(objects.clone(), manifests.namespace.clone())?.with_chart(files)
        })
    }

    /// Renders a chart with its defaults, and with each of some settings of its options.
    pub fn render(&self, files: &Files) -> Result<Release> {
        self.helm.version()?;
        let (chart, stand_ins) = (StagedChart::new(self.helm, files)?, self.stand_ins(files));
        let render = |name: &str, values: &Value| {
            let once = || self.objects(&chart, name, values);
            let (first, second) = parallel::join(once, once);
            let mut objects = helm::without_chance(first?, &second?);
            helm::tell_hooks_apart(&mut objects);
            Release::of_objects(objects, Some(self.namespace.to_owned()))?.with_chart(files)
        };
        self.under_each_name(|name| {
            let mut release = render(name, &stand_ins)?;
            let with_options = parallel::map(self.with_options, |(setting, values)| {
                (setting, render(name, &trial::merged([&stand_ins, values])))
            });
            for (setting, rendered) in with_options {
                // An option that the user has turned on after `--` may conflict with this one.
                if rendered.is_ok() || self.arguments.is_empty() {
                    release.with_options.insert(setting.clone(), rendered?);
                }
            }
            Ok(release)
        })
    }

    /// The keys that do something else in the second chart.
    pub fn meanings(&self, charts: [&Files; 2]) -> Result<Vec<compat::Finding>> {
        self.helm.version()?;
        let required = charts.map(|files| self.stand_ins(files));
        let render = |side: usize, chart: &StagedChart, values: &Value| {
            self.objects(chart, self.name, &trial::merged([&required[side], values]))
        };
        compat::meanings::compare(self.helm, self.name, charts, &required, self.arguments, &render)
    }

    fn objects(&self, chart: &StagedChart, name: &str, values: &Value) -> Result<Vec<Rendered>> {
        let arguments = [&[format!("--namespace={}", self.namespace)], self.arguments].concat();
        let text = chart
            .text(name, values, &arguments)
            .map_err(|error| error.help("give the values that the chart needs after `--`"))?;
        helm::objects(&text)
    }

    fn stand_ins(&self, files: &Files) -> Value {
        let known: Vec<&Value> = self.known.iter().collect();
        compat::stand_ins(&compat::marked_schema(files), &known).unwrap_or(json!({}))
    }

    fn under_each_name(&self, read: impl Fn(&str) -> Result<Release> + Sync) -> Result<Release> {
        let Some(names) = self.names else { return read(self.name) };
        let (first, second) = parallel::join(|| read(self.name), || read(&names.second));
        let mut first = first?;
        // A chart may insist on its release's name, and is then compared under that alone.
        first.second_name =
            second.ok().map(|release| Box::new(SecondName { names: names.clone(), release }));
        Ok(first)
    }
}
