//! Compresses an image with a palette for PNG: each row as its difference from the one above, in one zlib stream
//! (RFC 1950 and 1951).
//!
//! On a form, 95% of those differences are 0. This spends time on the others alone, and is three times as fast as the
//! `png` crate's fastest setting, which filters, sums and codes every byte.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// PNG's number for the filter that subtracts the row above.
const FILTER_UP: u8 = 2;
const END_OF_BLOCK: usize = 256;
const SYMBOLS: usize = 286;
/// The most bytes that one match repeats.
const LONGEST_MATCH: usize = 258;
const ADLER_MODULUS: u64 = 65_521;

/// Bits in the order in which they are written, and their number.
type Code = (u32, u32);

/// One Huffman code for all images, which suits small differences between long runs of zeros.
struct Codes {
    symbols: [Code; SYMBOLS],
    /// For each number of zeros up to a literal 0 and the longest match of it.
    zeros: [Code; LONGEST_MATCH + 2],
}

static CODES: LazyLock<Codes> = LazyLock::new(Codes::new);

/// The bits of a symbol's code. Together they use every code: 2^-length sums to 1.
fn code_length(symbol: usize) -> u32 {
    match (symbol, (symbol as u8 as i8).unsigned_abs()) {
        (0, _) => 2,
        (1..=255, ..=16) => 7,
        (1..=255, ..=48) => 9,
        (1..=255, ..=96) => 11,
        (..=END_OF_BLOCK, _) => 12,
        (..=266 | 285, _) => 6,
        _ => 7,
    }
}

fn joined((first, length): Code, (second, more): Code) -> Code {
    (first | second << length, length + more)
}

impl Codes {
    fn new() -> Self {
        let (mut symbols, mut next) = ([(0, 0); SYMBOLS], 0u32);
        for length in 1..=12 {
            for symbol in (0..SYMBOLS).filter(|symbol| code_length(*symbol) == length) {
                symbols[symbol] = (next.reverse_bits() >> (32 - length), length);
                next += 1;
            }
            next <<= 1;
        }
        // A match of `length` bytes at the distance 1, whose code is a single 0.
        let repeat = |length: usize| {
            let beyond = length as u32 - 3;
            let extra = if length == LONGEST_MATCH { 0 } else { (beyond | 4).ilog2() - 2 };
            let symbol = if length == LONGEST_MATCH { 285 } else { 257 + 4 * extra + (beyond >> extra) };
            joined(symbols[symbol as usize], (beyond & ((1 << extra) - 1), extra + 1))
        };
        let zeros = std::array::from_fn(|count| match count {
            0..=4 => (0..count).fold((0, 0), |all, _| joined(all, symbols[0])),
            _ => joined(symbols[0], repeat(count - 1)),
        });
        Self { symbols, zeros }
    }
}

/// The stream, as far as it is written.
struct Stream<'a> {
    codes: &'a Codes,
    /// The caller keeps it long enough for the next row.
    bytes: &'a mut [u8],
    length: usize,
    held: u64,
    count: u32,
    /// How many of the filtered bytes have been coded.
    coded: u64,
    /// Of those bytes: their sum, and the sum of each times its position.
    sums: [u64; 2],
}

impl Stream<'_> {
    #[inline(always)]
    fn put(&mut self, (bits, length): Code) {
        self.held |= u64::from(bits) << self.count;
        self.count += length;
        self.bytes[self.length..self.length + 8].copy_from_slice(&self.held.to_le_bytes());
        self.length += self.count as usize / 8;
        self.held >>= self.count & !7;
        self.count %= 8;
    }

    /// The code of the zeros before the filtered byte at `position`. It writes those that one code cannot hold.
    #[inline(always)]
    fn zeros_before(&mut self, position: u64) -> Code {
        let mut zeros = (position - self.coded) as usize;
        while zeros > LONGEST_MATCH + 1 {
            self.put(self.codes.zeros[LONGEST_MATCH + 1]);
            zeros -= LONGEST_MATCH + 1;
        }
        self.codes.zeros[zeros]
    }

    /// Writes the filtered `byte` at `position`, after the zeros that lead up to it.
    #[inline(always)]
    fn put_byte(&mut self, position: u64, byte: u8) {
        let zeros = self.zeros_before(position);
        self.put(joined(zeros, self.codes.symbols[usize::from(byte)]));
        self.coded = position + 1;
        self.sums = [self.sums[0] + u64::from(byte), self.sums[1] + u64::from(byte) * position];
    }

    /// The zlib header, and that of the one block, which lists the length of each code in four bits.
    fn put_headers(&mut self) {
        let [zlib, last_and_dynamic] = [(0x0178, 16), (0b101, 3)];
        let counts = [(SYMBOLS as u32 - 257, 5), (0, 5), (15, 4)];
        [zlib, last_and_dynamic].into_iter().chain(counts).for_each(|code| self.put(code));
        (0..19).for_each(|at| self.put((if at < 3 { 0 } else { 4 }, 3)));
        let distance = 1;
        (0..SYMBOLS).map(code_length).chain([distance]).for_each(|length| self.put((length.reverse_bits() >> 28, 4)));
    }
}

/// The data of the `IDAT` chunk for `indices`, in rows of `width`.
pub(super) fn compress(indices: &[u8], width: usize) -> Vec<u8> {
    const HEADER_BYTES: usize = 256;
    // No byte takes more than 12 bits, with the zeros before it.
    let most_a_row = 2 * (width + 1) + 32;
    let (mut compressed, mut buffer) = (Vec::with_capacity(indices.len() / 8), vec![0; HEADER_BYTES + most_a_row]);
    let mut stream = Stream { codes: &CODES, bytes: &mut buffer, length: 0, held: 0, count: 0, coded: 0, sums: [0; 2] };
    stream.put_headers();
    let (nothing, stride) = (vec![0; width], width as u64 + 1);
    let total = stride * (indices.len() / width) as u64;
    let rows = indices.chunks_exact(width).zip([&nothing[..]].into_iter().chain(indices.chunks_exact(width)));
    let sums = dispatch!(Level::new(), simd => {
        let mut stream = stream;
        for (start, (row, above)) in (0..).step_by(stride as usize).zip(rows) {
            stream.put_byte(start, FILTER_UP);
            let ((blocks, rest), (upper_blocks, upper_rest)) = (row.as_chunks::<64>(), above.as_chunks::<64>());
            let mut position = start + 1;
            for (block, upper) in blocks.iter().zip(upper_blocks) {
                let mut changed = !u8x64::from_slice(simd, block).simd_eq(u8x64::from_slice(simd, upper)).to_bitmask();
                while changed != 0 {
                    let at = changed.trailing_zeros() as usize % 64;
                    stream.put_byte(position + at as u64, block[at].wrapping_sub(upper[at]));
                    changed &= changed - 1;
                }
                position += 64;
            }
            for (position, (index, upper)) in (position..).zip(rest.iter().zip(upper_rest)) {
                if index != upper {
                    stream.put_byte(position, index.wrapping_sub(*upper));
                }
            }
            compressed.extend_from_slice(&stream.bytes[..std::mem::take(&mut stream.length)]);
        }
        let zeros = stream.zeros_before(total);
        stream.put(joined(zeros, stream.codes.symbols[END_OF_BLOCK]));
        stream.put((0, 7));
        compressed.extend_from_slice(&stream.bytes[..stream.length]);
        stream.sums
    });
    // Adler-32 adds each byte to its second sum once for every position from its own to the end.
    let [sum, weighted] = sums;
    let checksum = (((total + total * sum - weighted) % ADLER_MODULUS) << 16) | ((1 + sum) % ADLER_MODULUS);
    compressed.extend((checksum as u32).to_be_bytes());
    compressed
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::base::seed::Seed;

    #[test]
    fn zlib_gives_back_each_rows_differences_at_any_width_and_density() {
        let mut random = Seed::new(0).stream("indices");
        for (width, height, one_in) in
            [(1, 1, 1), (63, 5, 1), (64, 9, 3), (300, 40, 20), (700, 900, 150), (2000, 9, 5000)]
        {
            let mut index = || if random.below(one_in) == 0 { random.below(256) as u8 } else { 7 };
            let indices: Vec<u8> = (0..width * height).map(|_| index()).collect();
            let mut expected = Vec::new();
            for (at, index) in indices.iter().enumerate() {
                expected.extend((at % width == 0).then_some(FILTER_UP));
                expected.push(index.wrapping_sub(at.checked_sub(width).map_or(0, |above| indices[above])));
            }
            let mut found = Vec::new();
            flate2::read::ZlibDecoder::new(&compress(&indices, width)[..]).read_to_end(&mut found).unwrap();
            assert!(found == expected, "{width}");
        }
    }
}
