//! Helm's limits on the size of a chart and of its release.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::DeflateEncoder;

use super::Files;
use crate::diagnostic::{Error, Result};

/// Helm stores each revision in one Secret.
pub const RELEASE_LIMIT: usize = 1 << 20;
const FILE_LIMIT: usize = 5 << 20;
pub const UNPACKED_LIMIT: usize = 100 << 20;

/// Whether the release takes at most `limit` bytes.
pub fn fits(files: &Files, limit: usize) -> bool {
    // Even with no compression, a file counts less than four times: once rendered, once stored,
    // and base64 on top. That spares most charts the estimate.
    files.values().map(Vec::len).sum::<usize>() * 4 <= limit || release(files) <= limit
}

/// Estimates the release Secret: base64 of the gzipped JSON of the release, which holds the
/// rendered objects as text, and the files of the top chart (not of subcharts) in base64.
pub fn release(files: &Files) -> usize {
    let mut packed = DeflateEncoder::new(Vec::new(), Compression::default());
    let is_parsed = |path: &str| ["Chart.yaml", "values.yaml"].contains(&path);
    let stored = files.iter().filter(|(path, _)| !path.starts_with("charts/") && !is_parsed(path));
    let stored = stored.map(|(path, content)| {
        format!("{{\"name\":\"{path}\",\"data\":\"{}\"}},", BASE64_STANDARD.encode(content))
    });
    let rendered = files.iter().filter(|(path, _)| {
        is_parsed(path) || path.contains("templates/") && path.ends_with(".yaml")
    });
    let rendered = rendered.map(|(path, content)| {
        format!("# Source: {path}{}", serde_json::Value::from(as_rendered(content)))
    });
    // Writing to memory cannot fail.
    let _ = stored.chain(rendered).try_for_each(|text| packed.write_all(text.as_bytes()));
    packed.finish().map_or(0, |bytes| bytes.len() * 4 / 3)
}

/// Without its comments and its lines of code, a template is close in size to what it renders.
fn as_rendered(content: &[u8]) -> String {
    let is_output =
        |line: &&str| !line.trim_start().starts_with("{{-") && !line.trim_start().starts_with("# ");
    String::from_utf8_lossy(content).split_inclusive('\n').filter(is_output).collect()
}

/// Refuses a chart that Helm would not even load.
pub fn require_loadable(files: &Files) -> Result<()> {
    if let Some((path, content)) = files.iter().find(|(_, content)| content.len() > FILE_LIMIT) {
        return Err(Error::input(format!(
            "{path} would be {}, and Helm loads no file above {}",
            in_kib(content.len()),
            in_kib(FILE_LIMIT)
        ))
        .help("`exclude` that object, or make it smaller"));
    }
    let total: usize = files.values().map(Vec::len).sum();
    if total >= UNPACKED_LIMIT {
        return Err(Error::input(format!(
            "the chart would be {}, and Helm loads none above {}",
            in_kib(total),
            in_kib(UNPACKED_LIMIT)
        ))
        .help("split it into several charts with `include` and `exclude`"));
    }
    Ok(())
}

pub fn in_kib(bytes: usize) -> String {
    format!("{} KiB", bytes.div_ceil(1024))
}
