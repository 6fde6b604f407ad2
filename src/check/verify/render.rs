//! What Helm makes of a chart, for one release and one set of values.

use serde_json::Value;

use crate::helm::{self, Rendered};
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
        Render::read(&self.print(chart, values)?)
    }

    /// What `helm template` prints.
    pub fn print(&self, chart: &StagedChart, values: &Value) -> Result<String> {
        chart.text(self.name, values, &["--namespace".into(), self.namespace.into()])
    }
}

/// The objects of one render, sorted by their file.
pub struct Render(pub Vec<Rendered>);

impl Render {
    pub fn read(printed: &str) -> Result<Self> {
        let mut objects = helm::objects(printed)?;
        objects.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(Self(objects))
    }

    /// A generated template renders at most one object.
    pub fn of_file(&self, file: &str) -> Option<&Rendered> {
        let position = self.0.partition_point(|rendered| rendered.file.as_str() < file);
        self.0.get(position).filter(|rendered| rendered.file == file)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().map(|rendered| &rendered.object)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.0
            .iter()
            .map(|rendered| rendered.text.trim_end())
            .eq(other.0.iter().map(|rendered| rendered.text.trim_end()))
    }
}
