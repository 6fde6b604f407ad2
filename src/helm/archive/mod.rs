//! Packs a chart as a gzipped tar whose bytes depend on the chart alone.

mod gzip;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::support::limits;

/// 2000-01-01. Zero would do as well, but `tar` warns of it, and zip cannot store it.
const DEFAULT_TIME: u64 = 946_684_800;

/// This is enough for the headers and the padding of any entry.
const HEADER_ROOM: usize = 4 << 10;
/// File systems take no longer path, and no longer name within it.
const LONGEST_PATH: usize = 4000;
const LONGEST_NAME: usize = 255;

/// The order in which Helm itself packs.
const ORDER: [&str; 5] =
    ["Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json", "templates/"];

pub fn file_name(chart: &str, version: &semver::Version) -> String {
    format!("{chart}-{version}.tgz")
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

pub fn pack(chart: &str, files: &Files, time: u64) -> Result<Vec<u8>> {
    let rank =
        |path: &str| ORDER.iter().position(|start| path.starts_with(start)).unwrap_or(ORDER.len());
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_key(|(path, _)| (path.starts_with("charts/"), rank(path)));
    let entries =
        files.into_iter().map(|(path, content)| (format!("{chart}/{path}"), &content[..]));
    pack_entries(entries.collect(), time).map_err(|cause| {
        Error::input(format!("cannot pack {chart}: {cause}")).help("rename that file")
    })
}

/// An archive that can be the layer of an image: it has no top folder, and an entry for each folder.
pub fn pack_layer(files: &Files, time: u64) -> Result<Vec<u8>> {
    let mut entries = BTreeMap::new();
    for (path, content) in files {
        entries.extend(path.match_indices('/').map(|(end, _)| (path[..=end].to_owned(), &[][..])));
        entries.insert(path.clone(), &content[..]);
    }
    pack_entries(entries.into_iter().collect(), time).map_err(|cause| {
        Error::input(format!("cannot pack the bundle: {cause}")).help("rename that object")
    })
}

/// A path that ends in a slash is a folder's.
fn pack_entries(entries: Vec<(String, &[u8])>, time: u64) -> io::Result<Vec<u8>> {
    let mut tar = tar::Builder::new(Vec::with_capacity(
        entries.iter().map(|(_, content)| content.len() + HEADER_ROOM).sum(),
    ));
    for (path, content) in entries {
        let (kind, mode) = match path.ends_with('/') {
            true => (tar::EntryType::Directory, 0o755),
            false => (tar::EntryType::Regular, 0o644),
        };
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(time);
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, path, content)?;
    }
    gzip::compress(&tar.into_inner()?)
}

pub fn read(path: &Path) -> Result<Files> {
    let file = std::fs::File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
    unpack(&path.display().to_string(), file)
        .map_err(|error| error.help("name a chart's folder, or its .tgz archive"))
}

/// The files of an archive, within Helm's limit on their size.
pub fn unpack(name: &str, archive: impl Read) -> Result<Files> {
    // Helm drops the first folder, whatever its name.
    unpack_with(name, archive, |path| path.split_once('/').map_or("", |(_, inner)| inner))
}

pub fn unpack_layer(name: &str, archive: impl Read) -> Result<Files> {
    unpack_with(name, archive, |path| path.trim_start_matches("./").trim_start_matches('/'))
}

fn unpack_with(name: &str, archive: impl Read, inner: fn(&str) -> &str) -> Result<Files> {
    let mut stream = flate2::read::MultiGzDecoder::new(archive).take(limits::CHART.0 as u64);
    let files = entries(&mut stream, inner)
        .and_then(|files| io::copy(&mut stream, &mut io::sink()).map(|_| files));
    // Past the limit, an archive would seem to end early.
    let files = if stream.limit() == 0 { Err(limits::CHART.exceeded()) } else { files };
    files.map_err(|cause| Error::input(format!("cannot unpack {name}: {cause}")))
}

fn entries(stream: impl Read, inner: fn(&str) -> &str) -> io::Result<Files> {
    let mut files = Files::new();
    for entry in tar::Archive::new(stream).entries()? {
        let entry = entry?;
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let (name, size) =
            (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.size());
        let inner = inner(&name);
        if inner.contains(['\\', ':'])
            || inner.split('/').any(|part| ["", ".", ".."].contains(&part))
        {
            return Err(refusal(&name, "is not within the chart"));
        }
        if inner.len() > LONGEST_PATH
            || inner.contains('\0')
            || inner.split('/').any(|part| part.len() > LONGEST_NAME)
        {
            return Err(refusal(&name, "cannot be the name of a file"));
        }
        let content = limits::CHART.read(entry, size)?;
        if content.len() as u64 != size {
            return Err(io::Error::other("it is cut short"));
        }
        files.insert(inner.to_owned(), content);
    }
    let mut folders =
        files.keys().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    match folders.find(|folder| files.contains_key(*folder)) {
        Some(folder) => Err(refusal(folder, "is both a file and a folder")),
        None => Ok(files),
    }
}

fn refusal(entry: &str, problem: &str) -> io::Error {
    let start: String = entry.chars().take(200).collect();
    io::Error::other(format!("its entry `{start}` {problem}"))
}
