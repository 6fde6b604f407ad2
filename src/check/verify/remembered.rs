//! Spares Helm the renders that it has made before. Starting it takes most of the time of `verify`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::Value;

use super::render::{ReleaseId, Render};
use crate::support::diagnostic::Result;
use crate::system::staged_chart::StagedChart;

/// If two threads want the same render, one waits here for the other.
type Printed = OnceLock<Result<String>>;

/// A chart that is rendered for one release, and keeps what Helm has printed for each set of values.
pub struct RememberingChart<'a> {
    staged: StagedChart<'a>,
    release: ReleaseId<'a>,
    printed: Mutex<HashMap<Value, Arc<Printed>>>,
}

impl<'a> RememberingChart<'a> {
    pub fn new(staged: StagedChart<'a>, release: ReleaseId<'a>) -> Self {
        Self { staged, release, printed: Mutex::default() }
    }

    pub fn render(&self, values: &Value) -> Result<Render> {
        let mut all = self.printed.lock().unwrap_or_else(PoisonError::into_inner);
        let own = Arc::clone(all.entry(values.clone()).or_default());
        drop(all);
        let printed = own.get_or_init(|| self.release.print(&self.staged, values));
        Render::read(printed.as_ref().map_err(Clone::clone)?)
    }

    /// A new render, which differs from the last if the chart has random fields.
    pub fn render_again(&self, values: &Value) -> Result<Render> {
        self.release.render(&self.staged, values)
    }
}
