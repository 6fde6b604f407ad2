//! Spares Helm the renders that it has made before. Starting it takes most of the time of `verify`.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use super::bench::{Bench, ReleaseId, Render};
use crate::support::diagnostic::Result;

/// A bench that renders one release, and keeps what Helm has printed for each set of values.
pub struct RememberingBench<'a> {
    bench: Bench<'a>,
    release: ReleaseId<'a>,
    printed: Mutex<HashMap<Value, String>>,
}

impl<'a> RememberingBench<'a> {
    pub fn new(bench: Bench<'a>, release: ReleaseId<'a>) -> Self {
        Self { bench, release, printed: Mutex::default() }
    }

    pub fn render(&self, values: &Value) -> Result<Render> {
        let printed = || self.printed.lock().unwrap_or_else(PoisonError::into_inner);
        let known = printed().get(values).cloned();
        let text = known.map_or_else(|| self.bench.print(&self.release, values), Ok)?;
        let render = Render::read(&text);
        printed().insert(values.clone(), text);
        render
    }

    /// A new render, which differs from the last if the chart has random fields.
    pub fn render_again(&self, values: &Value) -> Result<Render> {
        self.bench.render(&self.release, values)
    }
}
