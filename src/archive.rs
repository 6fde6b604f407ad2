//! Packs a chart as a gzipped tar whose bytes depend on the chart alone.

use std::io::{self, Write};

use flate2::{Compression, GzBuilder};
use sha2::{Digest, Sha256};

use crate::chart::Chart;
use crate::diagnostic::{Error, Result};

/// 2000-01-01. Zero would do as well, but `tar` warns of it, and zip cannot store it.
const DEFAULT_TIME: u64 = 946_684_800;
/// The compressor's output depends on how its input is cut up.
const CHUNK: usize = 64 << 10;
/// The order in which Helm itself packs.
const ORDER: [&str; 5] =
    ["Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json", "templates/"];

pub fn file_name(chart: &Chart) -> String {
    format!("{}-{}.tgz", chart.identity.name, chart.identity.version)
}

/// The time that every entry gets: `SOURCE_DATE_EPOCH`, or a constant.
pub fn timestamp() -> Result<u64> {
    let Some(given) = std::env::var_os("SOURCE_DATE_EPOCH").filter(|given| !given.is_empty())
    else {
        return Ok(DEFAULT_TIME);
    };
    let seconds = given.to_str().and_then(|text| text.parse::<u32>().ok());
    seconds.map(u64::from).ok_or_else(|| {
        Error::input(format!("SOURCE_DATE_EPOCH is `{}`, which is not a time", given.display()))
            .help("set it to seconds since 1970, as `git log -1 --format=%ct` prints them, or unset it")
    })
}

pub fn pack(chart: &Chart, time: u64) -> io::Result<Vec<u8>> {
    let rank =
        |path: &str| ORDER.iter().position(|start| path.starts_with(start)).unwrap_or(ORDER.len());
    let mut files: Vec<_> = chart.files.iter().collect();
    files.sort_by_key(|(path, _)| (path.starts_with("charts/"), rank(path)));

    let mut tar = tar::Builder::new(Vec::new());
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(time);
        header.set_size(content.len() as u64);
        tar.append_data(
            &mut header,
            format!("{}/{path}", chart.identity.name),
            content.as_slice(),
        )?;
    }
    let mut gzip = GzBuilder::new().operating_system(255).write(Vec::new(), Compression::new(6));
    tar.into_inner()?.chunks(CHUNK).try_for_each(|chunk| gzip.write_all(chunk))?;
    gzip.finish()
}

/// In lower-case hex.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
