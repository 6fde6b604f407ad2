//! Renders a chart with real Helm, again and again.

use serde_json::Value;

use crate::helm::{self, Rendered};
use crate::kube::Object;
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::system::helm::{Helm, Staged};

/// Where a chart is rendered to.
#[derive(Clone, Copy)]
pub struct ReleaseId<'a> {
    pub chart: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
}

pub struct Bench<'a> {
    pub helm: &'a Helm,
    pub staged: Staged,
    /// The arguments that make Helm assume a Kubernetes which the chart accepts.
    pub kube_version: Vec<String>,
}

/// The objects of one render, sorted by their file.
pub struct Render(pub Vec<Rendered>);

impl<'a> Bench<'a> {
    pub fn new(helm: &'a Helm, files: &Files) -> Result<Self> {
        Ok(Self {
            helm,
            staged: Staged::new(files)?,
            kube_version: helm.kube_version_arguments(files)?,
        })
    }

    /// A bench for another form of the same chart.
    pub fn with_files(&self, files: &Files) -> Result<Self> {
        Ok(Self {
            helm: self.helm,
            staged: Staged::new(files)?,
            kube_version: self.kube_version.clone(),
        })
    }

    pub fn render(&self, release: &ReleaseId, values: &Value) -> Result<Render> {
        Render::read(&self.print(release, values)?)
    }

    /// What `helm template` prints.
    pub fn print(&self, release: &ReleaseId, values: &Value) -> Result<String> {
        let mut arguments = vec!["--namespace".to_owned(), release.namespace.to_owned()];
        arguments.extend(self.kube_version.clone());
        arguments.extend(["--values".to_owned(), self.staged.attach_values(values)?]);
        self.helm.template(release.name, &self.staged.path(), &arguments)
    }
}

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
