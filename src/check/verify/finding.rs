//! What `verify` reports.

use std::fmt::Display;

use serde::Serialize;
use serde_json::Value;

use crate::helm::Key;
use crate::kube::Object;
use crate::support::diagnostic::Error;

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub about: String,
    pub findings: Vec<Finding>,
}

/// One way in which a chart breaks the promise.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Finding {
    pub problem: String,
    pub object: Option<String>,
    pub field: Option<String>,
    pub expected: Option<Value>,
    pub found: Option<Value>,
    /// The line of the manifests, as `FILE:LINE`.
    pub source: Option<String>,
}

impl Finding {
    pub(super) fn new(problem: impl Into<String>) -> Self {
        Self { problem: problem.into(), ..Self::default() }
    }

    pub(super) fn in_file(
        file: impl Display,
        field: impl Display,
        problem: impl Into<String>,
    ) -> Self {
        Self {
            object: Some(file.to_string()),
            field: Some(field.to_string()),
            ..Self::new(problem)
        }
    }

    /// A finding about a field of a rendered object.
    pub(super) fn at(object: &Object, field: impl Display, problem: impl Into<String>) -> Self {
        Self::in_file(format!("{}/{}", object.id.kind, object.id.name), field, problem)
    }

    pub(super) fn of_value(key: &Key, problem: impl Into<String>) -> Self {
        Self::in_file("values.yaml", key, problem)
    }

    /// A chart that Helm cannot render is the chart's fault, not Helm's.
    pub(super) fn of_failure(error: Error) -> Self {
        Self::new(error.diagnostic.message)
    }

    /// Says which values the render was made with.
    pub(super) fn under(self, values: &str) -> Self {
        Self { problem: format!("{} (with {values})", self.problem), ..self }
    }

    /// The object, the field and the problem as one phrase.
    pub fn summary(&self) -> String {
        let parts = [&self.object, &self.field].into_iter().flatten().chain([&self.problem]);
        parts.map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}
