//! gzip on all cores, in bytes that do not depend on how many there are.

use std::io;
use std::ops::Range;

use flate2::{Compress, Compression, Crc, FlushCompress};

use crate::support::parallel;

/// On real charts, the usual 6 takes a third longer to save 3%.
const LEVEL: Compression = Compression::new(5);
/// The most that is compressed in one go. Changing this changes every archive's digest.
const PIECE: usize = 160 << 10;
/// How far back the format can refer, and so how much of the earlier input a piece is told.
const WINDOW: usize = 32 << 10;
/// The header has no name, no time and an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255];

/// Makes one ordinary gzip stream from pieces that are compressed apart. Each piece ends in a flush, so they simply join.
pub fn compress(input: &[u8]) -> io::Result<Vec<u8>> {
    // An even number of even pieces shares out well.
    let size = input.len().div_ceil(input.len().div_ceil(PIECE).max(1).next_multiple_of(2)).max(1);
    let pieces =
        (0..input.len().max(1)).step_by(size).map(|start| start..input.len().min(start + size));
    let (mut stream, mut checksum) = (HEADER.to_vec(), Crc::new());
    for piece in parallel::map(pieces, |piece| compress_piece(input, piece)) {
        let (bytes, of_piece) = piece?;
        stream.extend(bytes);
        checksum.combine(&of_piece);
    }
    stream.extend([checksum.sum(), checksum.amount()].map(u32::to_le_bytes).concat());
    Ok(stream)
}

fn compress_piece(input: &[u8], piece: Range<usize>) -> io::Result<(Vec<u8>, Crc)> {
    let bytes = &input[piece.start.saturating_sub(WINDOW)..piece.end];
    let (earlier, fresh) = bytes.split_at(bytes.len() - piece.len());
    let mut compressor = Compress::new(LEVEL, false);
    compressor.set_dictionary(earlier)?;
    let flush = if piece.end == input.len() { FlushCompress::Finish } else { FlushCompress::Sync };
    let (mut output, mut checksum) = (Vec::new(), Crc::new());
    // It is done once it has taken all the input, and left room in the output.
    while output.len() == output.capacity() || (compressor.total_in() as usize) < fresh.len() {
        output.reserve_exact(WINDOW);
        compressor.compress_vec(&fresh[compressor.total_in() as usize..], &mut output, flush)?;
    }
    checksum.update(fresh);
    Ok((output, checksum))
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn any_length_of_any_bytes_comes_back() {
        let noise = std::iter::successors(Some(1u64), |state| {
            Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
        });
        let noise: Vec<u8> = noise.map(|state| (state >> 56) as u8).take(100_000).collect();
        let input = [&noise, &noise[95_000..]].concat().repeat(25);
        for length in [0, 1, WINDOW, 2 * WINDOW - 1, 2 * WINDOW, 3 * WINDOW + 1, input.len()] {
            let (packed, mut back) = (compress(&input[..length]).unwrap(), Vec::new());
            flate2::read::GzDecoder::new(packed.as_slice()).read_to_end(&mut back).unwrap();
            assert!(back == input[..length], "{length}");
        }
    }
}
