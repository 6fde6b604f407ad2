//! Digests.

use sha2::{Digest, Sha256};

/// The digest is given in lower-case hex.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
