//! The size of the Secret in which Helm stores a release.
//!
//! That Secret holds base64 of the gzipped JSON of the release. The JSON has the rendered objects
//! and the default values as text, and the files of the top chart (not of subcharts) in base64. We
//! put the same bytes together and compress them.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compress, Compression, FlushCompress};

use super::ChartObject;
use crate::helm::files;
use crate::kube::{self, Manifests, ObjectIdx};
use crate::support::files::Files;
use crate::support::parallel;
use crate::yaml::Writer;

/// Kubernetes limits the data of a Secret to this.
pub const RELEASE_LIMIT: usize = 1 << 20;
/// How far back gzip can refer, and so how much of the earlier bytes each piece is told.
const WINDOW: usize = 32 << 10;
/// The bytes are compressed in pieces of this length, a multiple of base64's three.
const PIECE: usize = 96 << 10;
/// A sample is the start of each piece, so nothing that matters to the limit fits between two.
const SAMPLE: usize = PIECE / 16;

/// The bytes of a release before they are encoded.
pub struct Release {
    stored: Vec<u8>,
    text: Vec<u8>,
}

impl Release {
    /// `generated` are the manifests and their files. What a hand-written template renders is taken to be its own text.
    pub fn of(
        chart: &Files,
        generated: Option<(&Manifests, &BTreeMap<ObjectIdx, ChartObject>)>,
    ) -> Self {
        let (mut stored, mut text) = (Vec::new(), Vec::new());
        let mut objects = BTreeMap::new();
        if let Some((manifests, placed)) = generated {
            objects.extend(
                placed
                    .iter()
                    .map(|(index, placed)| (placed.file.as_str(), manifests.objects.get(index.0))),
            );
        }
        for (path, content) in chart {
            if ["Chart.yaml", "values.yaml"].contains(&path.as_str()) {
                let parsed = files::document(chart, path).unwrap_or_default();
                text.extend(serde_json::Value::from(&parsed).to_string().bytes());
            } else if !path.starts_with("charts/") {
                text.extend(path.bytes());
                stored.extend(content);
                stored.resize(stored.len().next_multiple_of(3), b'\n');
            }
        }
        for (path, content) in
            chart.iter().filter(|(path, _)| path.contains("templates/") && path.ends_with(".yaml"))
        {
            text.extend(format!("---\n# Source: {path}\n").bytes());
            match objects.get(path.as_str()) {
                // A template lacks what its values hold. That of a CRD lacks little, and is long to print again.
                Some(Some(object)) if !object.is(kube::CRD) => {
                    text.extend(Writer::document(&object.root).bytes())
                }
                // An object that a rule adds is off by default.
                Some(None) => {}
                _ => text.extend(content),
            }
        }
        Self { stored, text }
    }

    pub fn bytes(&self) -> usize {
        self.measure(PIECE)
    }

    /// Compresses everything only if a sample leaves the answer open.
    pub fn exceeds(&self, limit: usize) -> bool {
        // Even if nothing could be compressed, no byte would take more than three.
        if (self.stored.len() + self.text.len()) * 3 <= limit {
            return false;
        }
        match self.measure(SAMPLE) {
            roughly if roughly.abs_diff(limit) > limit / 4 => roughly > limit,
            _ => self.bytes() > limit,
        }
    }

    /// Compresses the first `length` bytes of each piece, and takes the rest to be like them.
    fn measure(&self, length: usize) -> usize {
        let streams: [(&[u8], Encoding); 2] = [(&self.stored, in_base64), (&self.text, in_json)];
        let pieces = streams.into_iter().flat_map(|stream| {
            (0..stream.0.len()).step_by(PIECE).map(move |start| (stream, start))
        });
        let sizes = parallel::map(pieces, |((bytes, encode), start)| {
            let whole = PIECE.min(bytes.len() - start);
            let (earlier, own) = (
                start.saturating_sub(WINDOW.next_multiple_of(3))..start,
                start..start + whole.min(length),
            );
            deflated(&encode(&bytes[earlier]), &encode(&bytes[own.clone()])) * whole / own.len()
        });
        base64::encoded_len(sizes.iter().sum(), true).unwrap_or(usize::MAX)
    }
}

type Encoding = fn(&[u8]) -> Vec<u8>;

fn in_base64(bytes: &[u8]) -> Vec<u8> {
    BASE64_STANDARD.encode(bytes).into_bytes()
}

/// Go's JSON also escapes the characters of HTML.
fn in_json(bytes: &[u8]) -> Vec<u8> {
    let json = serde_json::to_string(&String::from_utf8_lossy(bytes)).unwrap_or_default();
    json.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026").into_bytes()
}

/// The length of some bytes when they are compressed after others, as hard as Helm does it.
fn deflated(earlier: &[u8], own: &[u8]) -> usize {
    let mut compressor = Compress::new(Compression::best(), false);
    let mut output = Vec::with_capacity(own.len() + WINDOW);
    let done = (compressor.set_dictionary(earlier).map(drop))
        .and_then(|()| compressor.compress_vec(own, &mut output, FlushCompress::Finish));
    done.map_or(own.len(), |_| output.len())
}
