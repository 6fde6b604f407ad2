//! The size of the Secret in which Helm stores a release.
//!
//! That Secret holds base64 of the gzipped JSON of the release. The JSON has the rendered objects
//! and the default values as text, and the files of the top chart (not of subcharts) in base64. We
//! put the same bytes together and compress them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compress, Compression, FlushCompress};

use super::ChartObject;
use crate::helm::files;
use crate::kube::{self, Manifests, Object, ObjectIdx};
use crate::support::files::Files;
use crate::support::parallel;
use crate::yaml::Writer;

/// Kubernetes limits the data of a Secret to this.
pub const RELEASE_LIMIT: usize = 1 << 20;
/// How far back gzip can refer. Each piece gets this many earlier bytes as its dictionary.
const WINDOW: usize = 32 << 10;
/// The bytes are compressed in pieces of this length.
const PIECE: usize = 96 << 10;
/// A sample is the start of each piece. What lies between two is a small share of the limit.
const SAMPLE: usize = PIECE / 16;

/// Helm stores these two files as the JSON that it has parsed.
const PARSED: [&str; 2] = ["Chart.yaml", "values.yaml"];

/// A subchart defines the CRDs that its parent renders in files whose paths hold this.
const CRD_DEFINITIONS: &str = "templates/crds/_";

/// What a release says about itself. Only the length and the variety of this text matter.
const RECORD: &str = "{name:release,info:{first_deployed:2031-04-09T12:30:45.123456789Z,last_deployed:2031-04-09T12:30:45.123456789Z,\
                      description:Install complete,status:deployed,notes:},chart:{metadata:,lock:null,templates:[],values:,schema:,files:[]},\
                      manifest:,version:1,namespace:default,apply_method:ssa}";
/// Every object gains labels like these.
const LABELS: &str = "  labels:\n    app.kubernetes.io/managed-by: Helm\n    app.kubernetes.io/instance: release\n    \
                      app.kubernetes.io/version: 1.0.0\n    helm.sh/chart: chart-1.0.0\n";

/// A file of a chart, and what it adds to a release.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub path: &'a str,
    pub content: &'a [u8],
    pub renders: Renders<'a>,
}

#[derive(Clone, Copy)]
pub enum Renders<'a> {
    /// The file is the template of this object of the manifests.
    Object(&'a Object),
    /// The file is the template of an object that a rule adds, and that is off by default.
    Nothing,
    /// If the file is a template, it is taken to render its own text.
    Unknown,
}

/// How hard to look. Each effort is slower than the one before, and gives a little less.
#[derive(Clone, Copy)]
pub enum Effort {
    Sample,
    Quick,
    /// Everything is compressed as hard as Helm does it.
    Exact,
}

impl<'a> File<'a> {
    /// `generated` are the manifests and their files, unless the chart is hand-written.
    pub fn all_of(
        chart: &'a Files,
        generated: Option<(&'a Manifests, &BTreeMap<ObjectIdx, ChartObject>)>,
    ) -> Vec<Self> {
        let mut renders = BTreeMap::new();
        if let Some((manifests, objects)) = generated {
            renders.extend(
                objects
                    .iter()
                    .map(|(index, placed)| (&placed.file, Renders::of(*index, manifests))),
            );
        }
        chart
            .iter()
            .map(|(path, content)| Self {
                path,
                content,
                renders: renders.get(path).copied().unwrap_or(Renders::Unknown),
            })
            .collect()
    }

    fn rendered(&self) -> Cow<'a, [u8]> {
        match self.renders {
            _ if PARSED.contains(&self.path) => {
                let parsed = files::document(
                    &Files::from([(self.path.into(), self.content.into())]),
                    self.path,
                );
                serde_json::Value::from(&parsed.unwrap_or_default()).to_string().into_bytes().into()
            }
            _ if !self.path.contains("templates/")
                || self.path.ends_with(".tpl")
                || self.path.contains("/_") && !self.path.contains(CRD_DEFINITIONS) =>
            {
                Cow::default()
            }
            // A template lacks what its values hold, so the object is printed. For a CRD, that would
            // take long and add little.
            Renders::Object(object) if !object.is(kube::CRD) => {
                (Writer::document(&object.root) + LABELS).into_bytes().into()
            }
            Renders::Nothing => Cow::default(),
            Renders::Object(_) | Renders::Unknown => self.content.into(),
        }
    }
}

impl<'a> Renders<'a> {
    pub fn of(object: ObjectIdx, manifests: &'a Manifests) -> Self {
        manifests.objects.get(object.0).map_or(Self::Nothing, Self::Object)
    }
}

/// Whether a chart is too small to take a share of the limit. A byte is in a release at most twice,
/// and even if nothing could be compressed, base64 would not make more than three of those two.
pub fn is_surely_below(limit: usize, files: &[File]) -> bool {
    files.iter().map(|file| file.content.len()).sum::<usize>() * 3 < limit
}

pub fn total(files: &[File], effort: Effort) -> usize {
    stored(files, effort, usize::MAX) + rendered(files, effort)
}

/// What a release takes whose render is known, if that is more than the limit.
pub fn excess(chart: &Files, render: &str) -> Option<usize> {
    let stored =
        chart.iter().map(|(path, content)| File { path, content, renders: Renders::Nothing });
    let rendered =
        File { path: "charts/templates/", content: render.as_bytes(), renders: Renders::Unknown };
    let files: Vec<File> = stored.chain([rendered]).collect();
    (!is_surely_below(RELEASE_LIMIT, &files))
        .then(|| total(&files, Effort::Exact))
        .filter(|bytes| *bytes > RELEASE_LIMIT)
}

/// Whether a sample of the top chart's files takes all the `room` that the rest of the release leaves.
pub fn stored_fills(room: usize, files: &[File]) -> bool {
    stored(files, Effort::Sample, room) >= room
}

/// What the files of the top chart take, or any number from `enough` up if they take that much.
fn stored(files: &[File], effort: Effort, enough: usize) -> usize {
    let stored = files
        .iter()
        .filter(|file| !file.path.starts_with("charts/") && !PARSED.contains(&file.path));
    let room = |file: &File| file.content.len() * 4 / 3 + file.path.len() + 32;
    let mut json = String::with_capacity(stored.clone().map(room).sum());
    for File { path, content, .. } in stored {
        json += &format!(r#"{{"name":"{path}","data":""#);
        BASE64_STANDARD.encode_string(content, &mut json);
        json += r#""},"#;
    }
    compressed(json.as_bytes(), <[u8]>::to_vec, effort, enough)
}

/// What the rendered objects, the values and the metadata take.
pub fn rendered(files: &[File], effort: Effort) -> usize {
    let texts: Vec<[Cow<[u8]>; 2]> = parallel::map(files, |file| {
        [format!("---\n# Source: {}\n", file.path).into_bytes().into(), file.rendered()]
    });
    let parts: Vec<&[u8]> =
        texts.as_flattened().iter().map(AsRef::as_ref).chain([RECORD.as_bytes()]).collect();
    compressed(&parts.concat(), in_json, effort, usize::MAX)
}

fn compressed(bytes: &[u8], encode: Encoding, effort: Effort, enough: usize) -> usize {
    let (length, level) = match effort {
        Effort::Sample => (SAMPLE, Compression::default()),
        Effort::Quick => (PIECE, Compression::default()),
        Effort::Exact => (PIECE, Compression::best()),
    };
    let sum = AtomicUsize::new(0);
    let so_far = || base64::encoded_len(sum.load(Ordering::Relaxed), true).unwrap_or_default();
    parallel::map((0..bytes.len()).step_by(PIECE), |start| {
        if so_far() < enough {
            let whole = PIECE.min(bytes.len() - start);
            let (earlier, piece) = (
                &bytes[start.saturating_sub(WINDOW)..start],
                &bytes[start..start + whole.min(length)],
            );
            let size = deflated(&encode(earlier), &encode(piece), level) * whole / piece.len();
            sum.fetch_add(size, Ordering::Relaxed);
        }
    });
    so_far()
}

type Encoding = fn(&[u8]) -> Vec<u8>;

/// Escapes text as Go's JSON does, which includes the characters of HTML.
fn in_json(bytes: &[u8]) -> Vec<u8> {
    let mut json = Vec::with_capacity(bytes.len() * 2);
    for run in
        bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'"' | b'\\' | b'<' | b'>' | b'&'))
    {
        let (plain, last) = run.split_at(run.len() - 1);
        json.extend(plain);
        match last[0] {
            b'\n' => json.extend(br"\n"),
            byte @ (b'"' | b'\\') => json.extend([b'\\', byte]),
            byte @ (b'<' | b'>' | b'&') => json.extend(format!(r"\u{byte:04x}").bytes()),
            byte => json.push(byte),
        }
    }
    json
}

/// The length of some bytes when they are compressed after others.
fn deflated(earlier: &[u8], piece: &[u8], level: Compression) -> usize {
    let mut compressor = Compress::new(level, false);
    let mut output = Vec::with_capacity(piece.len() + WINDOW);
    let done = (compressor.set_dictionary(earlier).map(drop))
        .and_then(|()| compressor.compress_vec(piece, &mut output, FlushCompress::Finish));
    done.map_or(piece.len(), |_| output.len())
}
