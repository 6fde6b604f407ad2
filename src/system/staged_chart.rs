//! A chart that is ready for any number of renders.

use serde_json::Value;

use super::helm::{Helm, Staged};
use crate::helm::{self, ChartYaml, Rendered};
use crate::support::diagnostic::Result;
use crate::support::files::Files;

pub struct StagedChart<'a> {
    helm: &'a Helm,
    staged: Staged,
    /// The arguments that make Helm assume a Kubernetes which the chart accepts.
    kube_version: Vec<String>,
    is_library: bool,
}

impl<'a> StagedChart<'a> {
    pub fn new(helm: &'a Helm, files: &Files) -> Result<Self> {
        Self::of(helm, files, Staged::new(files)?)
    }

    /// Stages no file, for a chart of which only other forms are rendered.
    pub fn empty(helm: &'a Helm, files: &Files) -> Result<Self> {
        Self::of(helm, files, Staged::new(&Files::new())?)
    }

    fn of(helm: &'a Helm, files: &Files, staged: Staged) -> Result<Self> {
        let kube_version = helm.kube_version_arguments(files)?;
        let is_library = ChartYaml::of(files).is_ok_and(|chart| chart.is_library());
        Ok(Self { helm, staged, kube_version, is_library })
    }

    /// Stages another form of the same chart.
    pub fn with_files(&self, files: &Files) -> Result<Self> {
        Ok(Self { staged: Staged::new(files)?, kube_version: self.kube_version.clone(), ..*self })
    }

    pub fn folder(&self) -> &Staged {
        &self.staged
    }

    /// The warnings and errors of `helm lint --strict`.
    pub fn lint(&self, values: &Value) -> Result<Vec<String>> {
        let values = self.staged.attach_values(values)?;
        self.helm.lint(&self.staged.path(), values.as_ref(), &self.kube_version)
    }

    /// What `helm template` prints. Whatever `arguments` set wins over `values`.
    pub fn text(&self, release: &str, values: &Value, arguments: &[String]) -> Result<String> {
        // Helm refuses to say that a library has no objects.
        if self.is_library {
            return Ok(String::new());
        }
        let values = format!("--values={}", self.staged.attach_values(values)?);
        let arguments = [&self.kube_version[..], &[values], arguments].concat();
        self.helm.template(release, &self.staged.path(), &arguments)
    }

    pub fn objects(
        &self,
        release: &str,
        values: &Value,
        arguments: &[String],
    ) -> Result<Vec<Rendered>> {
        helm::objects(&self.text(release, values, arguments)?)
    }
}
