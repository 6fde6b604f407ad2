//! How much we read. Each limit is far above real use; docs/commands.md lists them.

use std::fmt;
use std::io::{self, Read};
use std::path::Path;

/// A number of bytes.
#[derive(Debug, Clone, Copy)]
pub struct Size(pub usize);

/// One file or stream of text, such as an index, and all the manifests of one chart.
pub const TEXT: Size = Size(64 << 20);
/// What the aliases of one text may expand to.
pub const ALIASES: Size = Size(64 << 20);
/// One chart, packed or unpacked. It is Helm's own limit.
pub const CHART: Size = Size(100 << 20);
/// The lines, list items and brackets of one text, each of which takes memory however short it is.
pub const ITEMS: usize = 2_000_000;
/// The objects of one chart. Helm cannot store a release of that many, and each takes about 20 KiB here.
pub const OBJECTS: usize = 15_000;
/// The objects that are read for one chart, of which `exclude` may leave most out.
pub const INPUT_OBJECTS: usize = 100_000;
pub const DEPTH: usize = 128;
/// The parts of a value's key, or of a field path. A default below them still has to fit in [`DEPTH`].
pub const KEY_PARTS: usize = 60;

/// The keys that the values.schema.json of a chart describes, once its references are followed.
pub const SCHEMA_KEYS: usize = 50_000;

impl Size {
    pub fn exceeded(self) -> io::Error {
        io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {self}"),
        )
    }

    /// Reads a stream, which may be endless, up to this limit. `expected` is its length if that is known, or zero.
    pub fn read(self, mut stream: impl Read, expected: u64) -> io::Result<Vec<u8>> {
        // One buffer that doubles would take three times the limit.
        let (mut parts, mut length) = (Vec::new(), 0);
        let mut wanted = if expected == 0 { 64 << 10 } else { expected + 1 };
        while length.max(expected) <= self.0 as u64 {
            let mut part = Vec::with_capacity(wanted as usize);
            let read = stream.by_ref().take(wanted).read_to_end(&mut part)? as u64;
            parts.push(part);
            length += read;
            if read < wanted && length <= self.0 as u64 {
                return Ok(if parts.len() == 1 { parts.remove(0) } else { parts.concat() });
            }
            wanted = 1 << 20;
        }
        Err(self.exceeded())
    }

    pub fn read_file(self, path: &Path) -> io::Result<Vec<u8>> {
        let file = std::fs::File::open(path)?;
        self.read(&file, file.metadata()?.len())
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} MiB", self.0 >> 20)
    }
}
