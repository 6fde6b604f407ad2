//! Helm's limits on the size of a chart and of its release.

use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::support::{limits, parallel};

/// Helm stores each revision in one Secret.
pub const RELEASE_LIMIT: usize = 1 << 20;
const FILE_LIMIT: usize = 5 << 20;
/// What no file shows: the release's own fields, and the labels that the helpers add.
const UNSEEN: usize = 3 << 10;
/// Small files are measured together, as they are compressed together.
const BATCH: usize = 256 << 10;

/// The release Secret: base64 of the gzipped JSON of the release, which holds the rendered objects
/// as text, and the files of the top chart (not of subcharts) in base64.
pub struct Estimate {
    pub total: usize,
    /// What moving the CRDs into a subchart would save.
    pub stored_crds: usize,
}

type File<'a> = (&'a str, &'a [u8]);

/// Files that count in one form.
struct Batch<'a> {
    form: Form,
    is_stored_crds: bool,
    bytes: usize,
    contents: Vec<&'a [u8]>,
}

impl Estimate {
    /// `None` if the release takes at most `limit` bytes.
    pub fn unless_below<'a>(
        limit: usize,
        files: impl Iterator<Item = File<'a>> + Clone,
    ) -> Option<Self> {
        // Even with no compression, a file counts less than four times: once rendered, once stored,
        // and base64 on top. That spares most charts the estimate.
        let could_exceed =
            files.clone().map(|(_, content)| content.len()).sum::<usize>() * 4 > limit;
        could_exceed.then(|| Self::of(files)).filter(|estimate| estimate.total > limit)
    }

    pub fn of<'a>(files: impl Iterator<Item = File<'a>> + Clone) -> Self {
        let is_parsed = |path: &str| ["Chart.yaml", "values.yaml"].contains(&path);
        let is_crd = |path: &str| path.starts_with("crds/") || path.contains("templates/crds/");
        let stored =
            files.clone().filter(|(path, _)| !path.starts_with("charts/") && !is_parsed(path));
        let rendered = files.filter(|(path, _)| {
            is_parsed(path) || path.contains("templates/") && path.ends_with(".yaml")
        });
        let batches = [
            batches(stored.clone().filter(|(path, _)| is_crd(path)), gzipped_base64, true),
            batches(stored.filter(|(path, _)| !is_crd(path)), gzipped_base64, false),
            batches(rendered.clone().filter(|(path, _)| is_crd(path)), gzipped_text, false),
            batches(rendered.filter(|(path, _)| !is_crd(path)), gzipped_output, false),
        ];
        let measure = |Batch { form, is_stored_crds, contents, .. }: Batch| {
            (
                is_stored_crds,
                if let [only] = contents[..] { form(only) } else { form(&contents.concat()) } * 4
                    / 3,
            )
        };
        let sizes = parallel::map(batches.into_iter().flatten(), measure);
        Self {
            total: UNSEEN + sizes.iter().map(|(_, size)| size).sum::<usize>(),
            stored_crds: sizes
                .iter()
                .filter(|(is_stored_crds, _)| *is_stored_crds)
                .map(|(_, size)| size)
                .sum(),
        }
    }
}

fn batches<'a>(
    files: impl Iterator<Item = File<'a>>,
    form: Form,
    is_stored_crds: bool,
) -> Vec<Batch<'a>> {
    let mut batches: Vec<Batch> = Vec::new();
    for (_, content) in files {
        match batches.last_mut().filter(|batch| batch.bytes + content.len() < BATCH) {
            Some(batch) => {
                batch.bytes += content.len();
                batch.contents.push(content);
            }
            None => batches.push(Batch {
                form,
                is_stored_crds,
                bytes: content.len(),
                contents: vec![content],
            }),
        }
    }
    batches
}

/// What some bytes come to in the release. Compressing them to find out would take longer than all
/// else in `package`, so we count their repeats, and price those as `gzip -9` does in real charts.
type Form = fn(&[u8]) -> usize;

fn gzipped_text(bytes: &[u8]) -> usize {
    let (unmatched, matches) = repeats::<1>(bytes, 32 << 10);
    (unmatched * 83 + matches * 144) / 100
}

/// Without its comments and its lines of code, a template is close in size to what it renders. A CRD has few of either.
fn gzipped_output(template: &[u8]) -> usize {
    let (mut output, mut start) = (Vec::with_capacity(template.len()), 0);
    for end in memchr::memchr_iter(b'\n', template) {
        let line = &template[std::mem::replace(&mut start, end + 1)..=end];
        if !matches!(line.trim_ascii_start(), [b'{', b'{', b'-', ..] | [b'#', b' ', ..]) {
            output.extend(line);
        }
    }
    output.extend(&template[start..]);
    gzipped_text(&output)
}

/// In base64, text only repeats at a distance that divides by three, and gzip's window holds less of it.
fn gzipped_base64(bytes: &[u8]) -> usize {
    let (unmatched, matches) = repeats::<3>(bytes, 24 << 10);
    (unmatched * 86 + matches * 175) / 100
}

/// The bytes that repeat nothing within a window, and the runs of five or more that do.
fn repeats<const STRIDE: usize>(bytes: &[u8], window: usize) -> (usize, usize) {
    const SLOTS: usize = 1 << 14;
    let word = |at: usize| {
        bytes.get(at..at + 8).and_then(|word| word.try_into().ok()).map(u64::from_le_bytes)
    };
    let mut last_seen = vec![0u32; SLOTS];
    let (mut at, mut unmatched, mut matches) = (0, 0, 0);
    while let Some(here) = word(at) {
        let hash = (here << 24).wrapping_mul(0x9E37_79B1_85EB_CA87) >> 50;
        let earlier =
            std::mem::replace(&mut last_seen[(hash as usize + at % STRIDE) % SLOTS], at as u32)
                as usize;
        let is_match = word(earlier).is_some_and(|there| (here ^ there) << 24 == 0)
            && (1..=window).contains(&(at - earlier));
        if !is_match {
            (at, unmatched) = (at + 1, unmatched + 1);
            continue;
        }
        let mut length = 0;
        while let Some(unlike) =
            word(at + length).zip(word(earlier + length)).map(|(here, there)| here ^ there)
        {
            length += unlike.trailing_zeros() as usize / 8;
            if unlike != 0 || length > 258 {
                break;
            }
        }
        (at, matches) = (at + length, matches + 1);
    }
    (unmatched, matches)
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
    if total >= limits::CHART.0 {
        return Err(Error::input(format!(
            "the chart would be {}, and Helm loads none above {}",
            in_kib(total),
            limits::CHART
        ))
        .help("split it into several charts with `include` and `exclude`"));
    }
    Ok(())
}

pub fn in_kib(bytes: usize) -> String {
    format!("{} KiB", bytes.div_ceil(1024))
}
