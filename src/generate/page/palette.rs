//! Images with one byte a pixel, which names a colour of a palette. A form has few colours, so it is drawn, copied and
//! encoded this way, in a third of the memory of RGB.

use image::RgbImage;

pub(super) type Rgb = [u8; 3];

/// So many pixels are compared at once, to find stretches of one colour.
pub(super) const STRETCH: usize = 32;
const SLOTS: usize = 1024;
const EMPTY_SLOT: u32 = u32::MAX;

/// At most 256 colours.
#[derive(Clone)]
pub(super) struct Palette {
    colors: Vec<Rgb>,
    /// A hash table with linear probing, from a colour to its index.
    slots: Box<[(u32, u8); SLOTS]>,
}

impl Palette {
    fn new() -> Self {
        Self { colors: Vec::new(), slots: Box::new([(EMPTY_SLOT, 0); SLOTS]) }
    }

    pub fn colors(&self) -> &[Rgb] {
        &self.colors
    }

    /// The index of `color`, which is added if it is new. `None` if the palette is full.
    #[inline]
    pub fn index_of(&mut self, color: Rgb) -> Option<u8> {
        let key = u32::from_le_bytes([color[0], color[1], color[2], 0]);
        let mut at = (key.wrapping_mul(0x9E37_79B1) >> 22) as usize;
        while self.slots[at].0 != key {
            if self.slots[at].0 == EMPTY_SLOT {
                self.slots[at] = (key, u8::try_from(self.colors.len()).ok()?);
                self.colors.push(color);
            } else {
                at = (at + 1) % SLOTS;
            }
        }
        Some(self.slots[at].1)
    }

    /// What `convert` makes of each index's colour.
    pub fn table<T: Copy + Default>(&self, convert: impl Fn(Rgb) -> T) -> [T; 256] {
        std::array::from_fn(|index| self.colors.get(index).map(|color| convert(*color)).unwrap_or_default())
    }
}

#[derive(Clone)]
pub(crate) struct IndexedImage {
    pub(super) width: u32,
    pub(super) indices: Vec<u8>,
    pub(super) palette: Palette,
}

/// Whether all of `stretch` is its first index.
#[inline(always)]
pub(super) fn is_uniform(stretch: &[u8; STRETCH]) -> bool {
    let first = u64::from_ne_bytes([stretch[0]; 8]);
    stretch.as_chunks::<8>().0.iter().fold(0, |differences, eight| differences | (u64::from_ne_bytes(*eight) ^ first))
        == 0
}

/// Fills `out` with what `table` has for each of `indices`.
#[inline(always)]
pub(super) fn look_up<T: Copy>(indices: &[u8], table: &[T; 256], out: &mut [T]) {
    let ((stretches, rest), (out_stretches, out_rest)) =
        (indices.as_chunks::<STRETCH>(), out.as_chunks_mut::<STRETCH>());
    for (stretch, out) in stretches.iter().zip(out_stretches) {
        if is_uniform(stretch) {
            *out = [table[usize::from(stretch[0])]; STRETCH];
        } else {
            out.iter_mut().zip(stretch).for_each(|(out, index)| *out = table[usize::from(*index)]);
        }
    }
    out_rest.iter_mut().zip(rest).for_each(|(out, index)| *out = table[usize::from(*index)]);
}

impl IndexedImage {
    pub(super) fn filled(width: u32, height: u32, color: Rgb) -> Self {
        let mut palette = Palette::new();
        palette.index_of(color);
        Self { width, indices: vec![0; width as usize * height as usize], palette }
    }

    /// The same pixels, if they have at most 256 colours.
    pub(super) fn of(image: &RgbImage) -> Option<Self> {
        /// Pixels that are compared at once with those above them.
        const RUN: usize = 16;
        // Comparing the arrays themselves would call `memcmp`.
        let differ = |a: &[u8; 3 * RUN], b: &[u8; 3 * RUN]| a.iter().zip(b).fold(0, |any, (a, b)| any | (a ^ b)) != 0;
        let (width, mut palette) = (image.width() as usize, Palette::new());
        let mut above = &[][..];
        let mut indices = Vec::with_capacity(image.len() / 3);
        for row in image.chunks_exact(3 * width) {
            let start = indices.len();
            if above.is_empty() {
                indices.resize(width, 0)
            } else {
                indices.extend_from_within(start - width..)
            }
            if row != above {
                let (runs, rest) = row.as_chunks::<{ 3 * RUN }>();
                let upper = above.as_chunks::<{ 3 * RUN }>().0;
                let is_changed =
                    |(at, run): &(usize, &[u8; 3 * RUN])| upper.get(*at).is_none_or(|upper| differ(upper, run));
                let changed = runs.iter().enumerate().filter(is_changed).map(|(at, run)| (at, &run[..]));
                for (at, run) in changed.chain([(runs.len(), rest)]) {
                    for (index, pixel) in indices[start + at * RUN..].iter_mut().zip(run.as_chunks().0) {
                        *index = palette.index_of(*pixel)?;
                    }
                }
            }
            above = row;
        }
        Some(Self { width: image.width(), indices, palette })
    }

    pub(super) fn height(&self) -> u32 {
        (self.indices.len() / self.width.max(1) as usize) as u32
    }

    pub(super) fn to_rgb(&self) -> RgbImage {
        let mut image = RgbImage::new(self.width, self.height());
        look_up(&self.indices, &self.palette.table(|color| color), image.as_chunks_mut::<3>().0);
        image
    }
}
