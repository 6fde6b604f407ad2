//! Spares Helm the renders that it has made before. Starting it takes most of the time of `verify`.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use super::render::{ReleaseId, Render};
use crate::support::diagnostic::Result;
use crate::system::staged_chart::StagedChart;

/// A chart that is rendered for one release, and keeps what Helm has printed for each set of values.
pub struct RememberingChart<'a> {
    staged: StagedChart<'a>,
    release: ReleaseId<'a>,
    printed: Mutex<HashMap<Value, String>>,
}

impl<'a> RememberingChart<'a> {
    pub fn new(staged: StagedChart<'a>, release: ReleaseId<'a>) -> Self {
        Self { staged, release, printed: Mutex::default() }
    }

    pub fn render(&self, values: &Value) -> Result<Render> {
        let printed = || self.printed.lock().unwrap_or_else(PoisonError::into_inner);
        let known = printed().get(values).cloned();
        let text = known.map_or_else(|| self.release.print(&self.staged, values), Ok)?;
        let render = Render::read(&text);
        printed().insert(values.clone(), text);
        render
    }

    /// A new render, which differs from the last if the chart has random fields.
    pub fn render_again(&self, values: &Value) -> Result<Render> {
        self.release.render(&self.staged, values)
    }
}
