//! Renders a hand-written chart with its defaults, and with its optional objects on.

use std::collections::HashSet;

use serde_json::Value;

use crate::check::probe::Renders;
use crate::helm::{self, Rendered, trial};
use crate::kube::{self, Object, Scope};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::support::parallel;
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;
use crate::yaml::{self, Data, Node};

/// What a `required` value is, where nothing gives it.
pub const GIVEN: &str = "to-be-given";

#[derive(Clone)]
pub struct Installed {
    /// Its id lacks the release's namespace, and the YAML files in a ConfigMap are opened.
    pub object: Object,
    pub file: String,
    /// Whether it takes a value that is off by default.
    pub is_optional: bool,
}

pub struct Renderer<'a> {
    staged: StagedChart<'a>,
    release: String,
    pub namespace: String,
    values: Value,
    is_lenient: bool,
    /// Each set of values that is known to render, and to bring more objects.
    switches: Vec<Value>,
}

impl<'a> Renderer<'a> {
    /// `values` are only for a chart that does not render without any. The second result is its default render.
    pub fn new(
        helm: &'a Helm,
        chart: &Files,
        namespace: &str,
        values: &[Value],
    ) -> Result<(Self, Vec<Installed>)> {
        let mut renderer = Self {
            staged: StagedChart::empty(helm, chart)?,
            release: helm::release_name(&helm::ChartYaml::of(chart)?.name),
            namespace: namespace.to_owned(),
            values: trial::merged([]),
            is_lenient: false,
            switches: Vec::new(),
        };
        let mut outcome = renderer.objects(chart, &[Value::Null])?.remove(0);
        for values in [trial::merged([])].iter().chain(values) {
            if outcome.is_err() {
                (renderer.is_lenient, renderer.values) = (true, values.clone());
                outcome = renderer.objects(chart, &[Value::Null])?.remove(0);
            }
        }
        Ok((renderer, outcome?))
    }

    pub fn needs_values(&self) -> bool {
        self.values != trial::merged([])
    }

    /// A render for each set of switches. Null stands for none.
    fn objects(&self, chart: &Files, sets: &[Value]) -> Result<Vec<Result<Vec<Installed>>>> {
        let files = match self.is_lenient {
            true => trial::without_required(chart, &format!("{GIVEN:?}")),
            false => chart.clone(),
        };
        let arguments = [
            format!("--namespace={}", self.namespace),
            "--include-crds".into(),
            "--skip-tests".into(),
        ];
        let renders = Renders::new(&self.staged, files, &self.release, &arguments)?;
        let values =
            Vec::from_iter(sets.iter().map(|switches| trial::merged([&self.values, switches])));
        renders.prepare(&values);
        Ok(parallel::map(values.iter().zip(sets), |(values, switches)| {
            Ok(self.installed(renders.get(values)?, !switches.is_null()))
        }))
    }

    fn installed(&self, rendered: Vec<Rendered>, is_optional: bool) -> Vec<Installed> {
        let install = |Rendered { mut object, file, .. }| {
            let is_cluster_wide =
                kube::scope(&object.id.group, &object.id.kind) == Some(Scope::Cluster);
            object
                .id
                .namespace
                .take_if(|namespace| is_cluster_wide || *namespace == self.namespace);
            open_files(&mut object.root);
            Installed { object, file, is_optional }
        };
        rendered.into_iter().map(install).collect()
    }

    /// Adds the objects that the chart's switches bring: all at once, or else each that renders by itself.
    pub fn add_optional(&mut self, chart: &Files, installed: &mut Vec<Installed>) {
        let (each, (chart, _)) = (trial::switches(chart), without_crds(chart, installed, |_| true));
        let try_out = |sets: Vec<Value>| -> Vec<_> {
            let renders = self.objects(&chart, &sets).into_iter().flatten();
            renders.zip(sets).filter_map(|(render, set)| Some((render.ok()?, set))).collect()
        };
        if each.is_empty() {
            return;
        }
        let together = try_out(vec![trial::merged(&each)]);
        let renders = if together.is_empty() { try_out(each) } else { together };
        for (more, values) in renders {
            self.switches.extend(add_new(installed, more).then_some(values));
        }
    }

    /// The render of an edited chart. CRDs take the most time, so those whose files are unchanged are kept.
    pub fn again(
        &self,
        chart: &Files,
        (before, installed): (&Files, &[Installed]),
    ) -> Result<Vec<Installed>> {
        let (chart, kept) =
            without_crds(chart, installed, |file| chart.get(file) == before.get(file));
        let sets = [&[Value::Null], &self.switches[..]].concat();
        let mut all = Vec::new();
        for render in self.objects(&chart, &sets)? {
            add_new(&mut all, render?);
        }
        add_new(
            &mut all,
            installed.iter().filter(|old| kept.contains(old.file.as_str())).cloned().collect(),
        );
        Ok(all)
    }
}

fn add_new(installed: &mut Vec<Installed>, more: Vec<Installed>) -> bool {
    let (count, mut known) = (
        installed.len(),
        HashSet::<_>::from_iter(installed.iter().map(|old| old.object.id.clone())),
    );
    installed.extend(more.into_iter().filter(|new| known.insert(new.object.id.clone())));
    installed.len() > count
}

/// The chart with those files blank that have rendered only CRDs and pass a test, and the paths of these.
fn without_crds<'i>(
    chart: &Files,
    installed: &'i [Installed],
    test: impl Fn(&str) -> bool,
) -> (Files, HashSet<&'i str>) {
    let files = |is_crd| {
        installed
            .iter()
            .filter(move |one| one.object.is(kube::CRD) == is_crd)
            .map(|one| one.file.as_str())
    };
    let is_large = |file: &&str| chart.get(*file).is_some_and(|content| content.len() > 16 << 10);
    let mut blank: HashSet<&str> =
        files(true).filter(|file| is_large(file) && test(file)).collect();
    files(false).for_each(|file| _ = blank.remove(file));
    let kept = |(path, content): (&String, &Vec<u8>)| {
        (path.clone(), if blank.contains(path.as_str()) { b"\n".to_vec() } else { content.clone() })
    };
    (chart.iter().map(kept).collect(), blank)
}

/// Puts the fields of each YAML file of a ConfigMap in place of its text, whose layout does not matter.
pub fn open_files(root: &mut Node) {
    if root["kind"].text() == kube::CONFIG_MAP.name
        && let Some(Node { data: Data::Map(entries), .. }) = root.get_mut("data")
    {
        for (_, content) in
            entries.iter_mut().filter(|(name, _)| name.ends_with(".yaml") || name.ends_with(".yml"))
        {
            if let Some(fields) = yaml::document(content.text())
                .filter(|fields| fields.is_map() && fields.has_children())
            {
                *content = fields;
            }
        }
    }
}
