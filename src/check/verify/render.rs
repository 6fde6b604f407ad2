//! What Helm makes of a chart, for one release and one set of values.

use serde_json::Value;

use crate::helm::Rendered;
use crate::kube::Object;
use crate::support::diagnostic::Result;
use crate::system::staged_chart::StagedChart;

/// Where a chart is rendered to.
#[derive(Clone, Copy)]
pub struct ReleaseId<'a> {
    pub chart: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
}

impl ReleaseId<'_> {
    pub fn render(&self, chart: &StagedChart, values: &Value) -> Result<Render> {
        chart.objects(self.name, values, &self.arguments()).map(Render::of)
    }

    pub fn arguments(&self) -> [String; 1] {
        [format!("--namespace={}", self.namespace)]
    }
}

/// The objects of one render, sorted by their file.
pub struct Render(pub Vec<Rendered>);

impl Render {
    pub fn of(mut objects: Vec<Rendered>) -> Self {
        objects.sort_by(|a, b| a.file.cmp(&b.file));
        Self(objects)
    }

    /// A generated template renders at most one object.
    pub fn of_file(&self, file: &str) -> Option<&Rendered> {
        let position = self.0.partition_point(|rendered| rendered.file.as_str() < file);
        self.0.get(position).filter(|rendered| rendered.file == file)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> + Clone {
        self.0.iter().map(|rendered| &rendered.object)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.0
            .iter()
            .map(|rendered| rendered.text.trim_end())
            .eq(other.0.iter().map(|rendered| rendered.text.trim_end()))
    }
}
