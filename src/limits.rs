//! How much we read. Each limit is far above real use; docs/limits.md lists them.

use std::fmt;

#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub bytes: usize,
}

/// One answer of a server.
pub const DOWNLOAD: Limit = Limit { bytes: 100 << 20 };

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} MiB", self.bytes >> 20)
    }
}
