//! A baseline JPEG encoder (ITU-T T.81) at quality 85, which reads a page's YCbCr planes directly.
//!
//! jpeg-encoder takes three times as long on planes, and libjpeg-turbo needs an assembler to build. The
//! arithmetic is IEEE's with nothing fused, so every CPU gives the same bytes.

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16, u8x64, u32x16};

use super::planes::{Plane, Planes};

/// Annex K's quantisation tables for luma and chroma, which are quality 50. `PERCENT` scales them to quality 85.
#[rustfmt::skip]
const QUANTISATION: [[u8; 64]; 2] = [[
    16, 11, 10, 16, 24, 40, 51, 61,  12, 12, 14, 19, 26, 58, 60, 55,  14, 13, 16, 24, 40, 57, 69, 56,  14, 17, 22, 29, 51, 87, 80, 62,
    18, 22, 37, 56, 68, 109, 103, 77,  24, 35, 55, 64, 81, 104, 113, 92,  49, 64, 78, 87, 103, 121, 120, 101,  72, 92, 95, 98, 112, 100, 103, 99,
], [
    17, 18, 24, 47, 99, 99, 99, 99,  18, 21, 26, 66, 99, 99, 99, 99,  24, 26, 56, 99, 99, 99, 99, 99,  47, 66, 99, 99, 99, 99, 99, 99,
    99, 99, 99, 99, 99, 99, 99, 99,  99, 99, 99, 99, 99, 99, 99, 99,  99, 99, 99, 99, 99, 99, 99, 99,  99, 99, 99, 99, 99, 99, 99, 99,
]];
const PERCENT: u16 = 30;
/// Annex K's Huffman tables, for luma and chroma: how many codes there are of each length, and the first symbols.
/// The other symbols follow in order.
const DC_LENGTHS: [[u8; 16]; 2] =
    [[0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0], [0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0]];
const AC_LENGTHS: [[u8; 16]; 2] =
    [[0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125], [0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119]];
const AC_FIRST: [&[u8]; 2] = [
    b"\x01\x02\x03\x00\x04\x11\x05\x12\x21\x31\x41\x06\x13\x51\x61\x07\x22\x71\x14\x32\x81\x91\xA1\x08\x23\x42\xB1\xC1\x15\x52\xD1\xF0\x24\x33\x62\x72\x82",
    b"\x00\x01\x02\x03\x11\x04\x05\x21\x31\x06\x12\x41\x51\x07\x61\x71\x13\x22\x32\x81\x08\x14\x42\x91\xA1\xB1\xC1\x09\x23\x33\x52\xF0\x15\x62\x72\xD1\x0A\x16\x24\x34\xE1\x25\xF1",
];
const END_OF_BLOCK: usize = 0;
const SIXTEEN_ZEROS: usize = 0xF0;
/// What Arai, Agui and Nakajima's transform leaves each frequency multiplied by.
const GAINS: [f32; 8] = [1.0, 1.387_039_9, 1.306_563, 1.175_875_5, 1.0, 0.785_694_96, 0.541_196_1, 0.275_899_38];

/// So many blocks are transformed at once, one in each lane of a vector.
const LANES: usize = 16;
/// A quantised coefficient is kept in so many bits, as two's complement.
const VALUE_MASK: u32 = 0xFFF;

/// Each symbol's code, shifted left to make room for the bits of its value, and the length of both together.
type Codes = [(u32, u32); 256];

/// For each coefficient, the bits that stand for it, times 16, plus their number.
static MAGNITUDES: LazyLock<[u16; VALUE_MASK as usize + 1]> = LazyLock::new(|| {
    std::array::from_fn(|low_bits| {
        let value = (low_bits as i32) << 20 >> 20;
        let size = u32::BITS - value.unsigned_abs().leading_zeros();
        (((value + (value >> 31)) as u32 & ((1 << size) - 1)) << 4 | size) as u16
    })
});

/// The tables of luma or of chroma. A block's coefficients lie by column, as the transform leaves them.
struct Tables {
    factors: [[f32; 8]; 8],
    dc: Codes,
    ac: Codes,
}

/// For each position in the order in which coefficients are written, the coefficient's index in the block.
static ZIGZAG: LazyLock<[u8; 64]> = LazyLock::new(|| {
    let mut indices: [u8; 64] = std::array::from_fn(|index| index as u8);
    indices.sort_by_key(|index| {
        let (column, row) = (index / 8, index % 8);
        (column + row, if (column + row) % 2 == 0 { column } else { row })
    });
    indices
});

/// `xmp` is a segment of metadata, or empty. Page sizes are limited well below JPEG's 65,535 pixels a side.
pub(super) fn encode(planes: &Planes, xmp: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0xFF, 0xD8];
    segment(0xE0, b"JFIF\0\x01\x02\0\0\x01\0\x01\0\0", &mut bytes);
    if !xmp.is_empty() {
        segment(0xE1, xmp, &mut bytes);
    }
    let tables = [0, 1].map(|kind| Tables::new(kind, &mut bytes));
    let (frame, scan): (&[u8], &[u8]) = match planes.chroma {
        Some(_) => (&[3, 1, 0x22, 0, 2, 0x11, 1, 3, 0x11, 1], &[3, 1, 0, 2, 0x11, 3, 0x11, 0, 63, 0]),
        None => (&[1, 1, 0x11, 0], &[1, 1, 0, 0, 63, 0]),
    };
    let size = [planes.luma.height(), planes.luma.width].map(|length| (length as u16).to_be_bytes());
    segment(0xC0, &[&[8], size.as_flattened(), frame].concat(), &mut bytes);
    segment(0xDA, scan, &mut bytes);
    let coded = dispatch!(Level::new(), simd => blocks(simd, planes, &tables));
    // Byte stuffing: 0xFF would be read as a marker, so a 0 follows it.
    bytes.reserve(coded.len() + coded.len() / 32);
    for run in coded.split_inclusive(|byte| *byte == 0xFF) {
        bytes.extend_from_slice(run);
        if run.last() == Some(&0xFF) {
            bytes.push(0);
        }
    }
    bytes.extend([0xFF, 0xD9]);
    bytes
}

fn segment(marker: u8, body: &[u8], bytes: &mut Vec<u8>) {
    bytes.extend([[0xFF, marker], (body.len() as u16 + 2).to_be_bytes()].as_flattened().iter().chain(body));
}

impl Tables {
    /// Also adds their segments to `bytes`.
    fn new(kind: usize, bytes: &mut Vec<u8>) -> Self {
        let step =
            |column: usize, row: usize| ((u16::from(QUANTISATION[kind][8 * row + column]) * PERCENT + 50) / 100) as u8;
        let in_zigzag_order = ZIGZAG.map(|index| step(usize::from(index / 8), usize::from(index % 8)));
        segment(0xDB, &[&[kind as u8], &in_zigzag_order[..]].concat(), bytes);
        let mut codes = |class: u8, lengths: [u8; 16], symbols: Vec<u8>| {
            segment(0xC4, &[&[class << 4 | kind as u8], &lengths[..], &symbols].concat(), bytes);
            let mut codes = [(0, 0); 256];
            let mut next = 0;
            let mut symbols = symbols.into_iter();
            for (length, count) in (1..).zip(lengths) {
                for symbol in symbols.by_ref().take(count.into()) {
                    codes[usize::from(symbol)] = (next << (symbol & 15), length + u32::from(symbol & 15));
                    next += 1;
                }
                next <<= 1;
            }
            codes
        };
        let rest = (0..=u8::MAX).filter(|symbol| (1..=10).contains(&(symbol & 15)) && !AC_FIRST[kind].contains(symbol));
        let factor =
            |column: usize, row: usize| 1.0 / (8.0 * GAINS[column] * GAINS[row] * f32::from(step(column, row)));
        Self {
            factors: std::array::from_fn(|column| std::array::from_fn(|row| factor(column, row))),
            dc: codes(0, DC_LENGTHS[kind], (0..12).collect()),
            ac: codes(1, AC_LENGTHS[kind], AC_FIRST[kind].iter().copied().chain(rest).collect()),
        }
    }
}

/// More than the codes of one strip can take: six batches of blocks, at under four bytes a coefficient.
const STRIP_BYTES: usize = 1 << 15;

/// Packs the codes of one strip into bytes.
struct BitWriter<'a> {
    bytes: &'a mut [u8; STRIP_BYTES + 8],
    length: usize,
    held: u64,
    count: u32,
}

impl BitWriter<'_> {
    /// At most 27 bits. Writing eight bytes each time spares a branch that cannot be predicted.
    #[inline(always)]
    fn put(&mut self, (code, length): (u32, u32)) {
        self.held = self.held << length | u64::from(code);
        self.count += length;
        let at = self.length % STRIP_BYTES;
        self.bytes[at..at + 8].copy_from_slice(&(self.held << (64 - self.count)).to_be_bytes());
        self.length += self.count as usize / 8;
        self.count %= 8;
    }

    /// Writes a coefficient that follows a run of `zeros` zeros, given its entry of [`MAGNITUDES`].
    #[inline(always)]
    fn put_value(&mut self, codes: &Codes, zeros: u32, magnitude: u16) {
        let (code, length) = codes[usize::from((zeros << 4) as u8 | (magnitude & 15) as u8)];
        self.put((code | u32::from(magnitude >> 4), length));
    }

    /// Writes the block in one `lane` of `batch`. `previous_dc` is the first coefficient of its plane's last block.
    #[inline(always)]
    fn put_block(
        &mut self,
        batch: &Batch,
        lane: usize,
        tables: &Tables,
        magnitudes: &[u16; 4096],
        previous_dc: &mut u32,
    ) {
        let magnitude = |value: u32| magnitudes[(value & VALUE_MASK) as usize];
        let dc = batch.values[0][lane];
        self.put_value(&tables.dc, 0, magnitude(dc.wrapping_sub(std::mem::replace(previous_dc, dc))));
        let mut nonzero = (u64::from(batch.nonzero[0][lane]) | u64::from(batch.nonzero[1][lane]) << 32) & !1;
        let mut next = 1;
        while nonzero != 0 {
            let position = nonzero.trailing_zeros();
            let mut zeros = position - next;
            while zeros >= 16 {
                self.put(tables.ac[SIXTEEN_ZEROS]);
                zeros -= 16;
            }
            self.put_value(&tables.ac, zeros, magnitude(batch.values[position as usize % 64][lane]));
            nonzero &= nonzero - 1;
            next = position + 1;
        }
        if next < 64 {
            self.put(tables.ac[END_OF_BLOCK]);
        }
    }
}

/// The quantised coefficients of [`LANES`] blocks that lie side by side.
#[derive(Clone)]
struct Batch {
    /// In zigzag order.
    values: [[u32; LANES]; 64],
    /// A bit for each value that is not 0, for the first 32 and for the others.
    nonzero: [[u32; LANES]; 2],
}

/// Codes the image in strips of [`LANES`] units. A unit is one block of luma, or four with a block of each chroma.
#[inline(always)]
fn blocks<S: Simd>(simd: S, planes: &Planes, tables: &[Tables; 2]) -> Vec<u8> {
    let (side, magnitudes) = (if planes.chroma.is_some() { 2 } else { 1 }, &*MAGNITUDES);
    let across = planes.luma.width.div_ceil(8 * side);
    let empty = Batch { values: [[0; LANES]; 64], nonzero: [[0; LANES]; 2] };
    let (mut luma, mut chroma) = (vec![empty.clone(); side * side], vec![empty; 2 * (side - 1)]);
    let (mut coded, mut strip) = (Vec::with_capacity(planes.luma.samples.len() / 4), [0; STRIP_BYTES + 8]);
    let mut bits = BitWriter { bytes: &mut strip, length: 0, held: 0, count: 0 };
    let (mut luma_dc, mut chroma_dc) = (0, [0; 2]);
    for y in 0..planes.luma.height().div_ceil(8 * side) {
        for first in (0..across).step_by(LANES) {
            let luma_corner = |at: usize| [8 * (first * side + at % side * LANES), 8 * (y * side + at / side)];
            let of_luma =
                luma.iter_mut().enumerate().map(|(at, batch)| (batch, &planes.luma, luma_corner(at), &tables[0]));
            let of_chroma = chroma.iter_mut().zip(planes.chroma.iter().flatten());
            for (batch, plane, corner, tables) in
                of_luma.chain(of_chroma.map(|(batch, plane)| (batch, plane, [8 * first, 8 * y], &tables[1])))
            {
                batch.transform(simd, plane, corner, &tables.factors);
            }
            for unit in 0..LANES.min(across - first) {
                for down in 0..side {
                    for block in unit * side..(unit + 1) * side {
                        bits.put_block(
                            &luma[down * side + block / LANES],
                            block % LANES,
                            &tables[0],
                            magnitudes,
                            &mut luma_dc,
                        );
                    }
                }
                for (batch, dc) in chroma.iter().zip(&mut chroma_dc) {
                    bits.put_block(batch, unit % LANES, &tables[1], magnitudes, dc);
                }
            }
            coded.extend_from_slice(&bits.bytes[..std::mem::take(&mut bits.length)]);
        }
    }
    bits.put((0x7F, 7));
    coded.extend_from_slice(&bits.bytes[..bits.length]);
    coded
}

impl Batch {
    /// Takes the blocks from the pixel `x`, `y` on. Past the plane's edges its last samples repeat.
    #[inline(always)]
    fn transform<S: Simd>(&mut self, simd: S, plane: &Plane, [x, y]: [usize; 2], factors: &[[f32; 8]; 8]) {
        /// Adding this leaves a number, rounded, in the low bits.
        const SHIFT: f32 = (3 << 22) as f32;
        let mut columns = [[f32x16::splat(simd, 0.0); 8]; 8];
        let (mut padded, last_row) = ([0; 8 * LANES], plane.height() - 1);
        for down in 0..8 {
            let row = &plane.row((y + down).min(last_row))[x.min(plane.width - 1)..];
            let row = row.first_chunk().unwrap_or_else(|| {
                padded.fill(row[row.len() - 1]);
                padded[..row.len()].copy_from_slice(row);
                &padded
            });
            let left: u32x16<S> = u8x64::from_slice(simd, &row[..64]).bitcast();
            let right: u32x16<S> = u8x64::from_slice(simd, &row[64..]).bitcast();
            // Each lane then has four samples of its own block.
            let halves = [simd.unzip_low_u32x16(left, right), simd.unzip_high_u32x16(left, right)];
            for (at, column) in columns.iter_mut().enumerate() {
                let samples: i32x16<S> = ((halves[at / 4] >> (8 * (at as u32 % 4))) & 0xFF).bitcast();
                column[down] = simd.cvt_f32_i32x16(samples - 128);
            }
        }
        for column in &mut columns {
            *column = dct(*column);
        }
        for down in 0..8 {
            let [a, b, c, d, e, f, g, h] = &columns;
            let row = dct([a[down], b[down], c[down], d[down], e[down], f[down], g[down], h[down]]);
            for at in 0..8 {
                columns[at][down] = row[at] * factors[at][down] + SHIFT;
            }
        }
        let (values, zigzag) = (self.values.as_chunks_mut::<32>().0, ZIGZAG.as_chunks::<32>().0);
        for ((values, indices), nonzero) in values.iter_mut().zip(zigzag).zip(&mut self.nonzero) {
            let mut mask = u32x16::splat(simd, 0);
            for (values, index) in values.iter_mut().zip(indices).rev() {
                let rounded: u32x16<S> = columns.as_flattened()[usize::from(*index) % 64].bitcast();
                let low_bits = rounded & VALUE_MASK;
                mask = (mask + mask) | simd.min_u32x16(low_bits, u32x16::splat(simd, 1));
                *values = low_bits.into();
            }
            *nonzero = mask.into();
        }
    }
}

/// The cosine transform of eight samples in each lane, by Arai, Agui and Nakajima's (1988) five multiplications.
#[inline(always)]
fn dct<S: Simd>([a, b, c, d, e, f, g, h]: [f32x16<S>; 8]) -> [f32x16<S>; 8] {
    let (outer, inner, outer_gap, inner_gap) =
        ((a + h) + (d + e), (b + g) + (c + f), (a + h) - (d + e), (b + g) - (c + f));
    let even = (inner_gap + outer_gap) * FRAC_1_SQRT_2;
    let (low, middle, high) = ((d - e) + (c - f), ((c - f) + (b - g)) * FRAC_1_SQRT_2, (b - g) + (a - h));
    let rotation = (low - high) * 0.382_683_43;
    let (low, high, more, less) =
        (low * GAINS[6] + rotation, high * GAINS[2] + rotation, (a - h) + middle, (a - h) - middle);
    [outer + inner, more + high, outer_gap + even, less - low, outer - inner, less + low, outer_gap - even, more - high]
}

#[cfg(test)]
mod tests {
    use image::RgbImage;
    use image::codecs::jpeg::JpegEncoder;

    use super::*;
    use crate::base::seed::Seed;
    use crate::generate::page::canvas::Canvas;

    #[test]
    fn a_decoder_finds_it_as_true_as_another_encoders_at_any_size() {
        for (width, height) in [(1, 1), (8, 8), (17, 9), (31, 48), (250, 131), (270, 20)] {
            let mut random = Seed::new(1).stream("pixels");
            let image = RgbImage::from_fn(width, height, |x, y| {
                let ink = if (x / 3 + y / 5) % 7 == 0 || x % 50 > 40 && (x + y) % 2 == 0 { 0 } else { 180 }
                    + random.below(10) as u8;
                [ink + (x / 5) as u8, ink + 30, ink + (y / 3) as u8].into()
            });
            let error = |bytes: &[u8], image: &RgbImage| {
                let decoded = image::load_from_memory(bytes).unwrap().into_rgb8();
                assert_eq!(decoded.dimensions(), (width, height));
                decoded.iter().zip(image.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
                    / image.len() as f64
            };
            for planes in [
                Planes::of(&Canvas::Rgb(image.clone())),
                Planes { chroma: None, ..Planes::of(&Canvas::Rgb(image.clone())) },
            ] {
                let (image, mut theirs) = (planes.to_rgb(), Vec::new());
                JpegEncoder::new_with_quality(&mut theirs, 85).encode_image(&image).unwrap();
                let (ours, theirs) = (error(&encode(&planes, b"x"), &image), error(&theirs, &image));
                assert!(ours <= theirs * 1.1 + 0.5, "{width} x {height}: {ours} against {theirs}");
            }
        }
    }

    #[test]
    fn every_cpu_gives_the_same_bytes() {
        let mut random = Seed::new(2).stream("pixels");
        let planes =
            Planes::of(&Canvas::Rgb(RgbImage::from_fn(299, 70, |_, _| [0; 3].map(|_| random.below(256) as u8).into())));
        let tables = [0, 1].map(|kind| Tables::new(kind, &mut Vec::new()));
        let [best, plain] =
            [Level::new(), Level::baseline()].map(|level| dispatch!(level, simd => blocks(simd, &planes, &tables)));
        assert!(best == plain);
    }
}
