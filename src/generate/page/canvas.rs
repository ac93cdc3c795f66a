//! What a page is drawn on. It has a palette for as long as 256 colours suffice, and is RGB from then on. Either way
//! the pixels are the same.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use image::RgbImage;

use super::palette::{IndexedImage, Rgb, look_up};
use super::text::COVERAGE_STEP;
use super::truth::{VISIBLE, grey};

#[derive(Clone)]
pub(crate) enum Canvas {
    Indexed(IndexedImage, Blends),
    Rgb(RgbImage),
}

/// A cache of blending results: for each ink, the new palette index for each old one and each step of coverage.
#[derive(Clone, Default)]
pub(crate) struct Blends(Vec<(Rgb, Box<BlendTable>)>);

type BlendTable = [[Option<Blend>; 16]; 256];

#[derive(Clone, Copy)]
struct Blend {
    index: u8,
    is_visible: bool,
}

impl Blends {
    fn of(&mut self, ink: Rgb) -> &mut BlendTable {
        let at = self.0.iter().position(|(known, _)| *known == ink).unwrap_or(self.0.len());
        if at == self.0.len() {
            self.0.push((ink, Box::new([[None; 16]; 256])));
        }
        &mut self.0[at].1
    }
}

/// `paper` under `ink` that covers so many 255ths of it, and whether the change can be seen.
#[inline(always)]
fn blended(paper: Rgb, ink: Rgb, coverage: u8) -> (Rgb, bool) {
    // The three channels share one multiplication, and are divided by 255 with shifts.
    let spread = |[red, green, blue]: Rgb| u64::from(red) | u64::from(green) << 16 | u64::from(blue) << 32;
    let sum = spread(paper) * u64::from(255 - coverage) + spread(ink) * u64::from(coverage) + 0x0080_0080_0080;
    let mean = (sum + (sum >> 8 & 0x00FF_00FF_00FF)) >> 8;
    let mixed = [mean as u8, (mean >> 16) as u8, (mean >> 32) as u8];
    (mixed, grey(paper).abs_diff(grey(mixed)) >= VISIBLE)
}

impl Canvas {
    pub(super) fn white(width: u32, height: u32) -> Self {
        Self::Indexed(IndexedImage::filled(width, height, [u8::MAX; 3]), Blends::default())
    }

    pub(super) fn dimensions(&self) -> (u32, u32) {
        match self {
            Self::Indexed(image, _) => (image.width, image.height()),
            Self::Rgb(image) => image.dimensions(),
        }
    }

    /// The pixels as RGB, which the canvas then stays.
    pub(super) fn rgb_mut(&mut self) -> &mut RgbImage {
        if let Self::Indexed(image, _) = self {
            *self = Self::Rgb(image.to_rgb());
        }
        let Self::Rgb(image) = self else { unreachable!("it has just been converted") };
        image
    }

    pub(super) fn into_rgb(mut self) -> RgbImage {
        std::mem::take(self.rgb_mut())
    }

    /// Fills `out` with whole rows from `top` on, as opaque RGBA.
    pub(super) fn write_rgba(&self, top: usize, out: &mut [[u8; 4]]) {
        let (start, opaque) =
            (top * self.dimensions().0 as usize, |[red, green, blue]: Rgb| [red, green, blue, u8::MAX]);
        dispatch!(Level::new(), _ => match self {
            Self::Indexed(image, _) => look_up(&image.indices[start..][..out.len()], &image.palette.table(opaque), out),
            Self::Rgb(image) => out.iter_mut().zip(&image.as_chunks().0[start..]).for_each(|(out, pixel)| *out = opaque(*pixel)),
        });
    }

    /// Paints a rectangle that lies within the canvas.
    pub(super) fn fill(&mut self, columns: Range<usize>, rows: Range<usize>, color: Rgb) {
        let width = self.dimensions().0 as usize;
        let span = |y: usize| y * width + columns.start..y * width + columns.end.max(columns.start);
        if let Self::Indexed(image, _) = self
            && let Some(index) = image.palette.index_of(color)
        {
            return rows.for_each(|y| image.indices[span(y)].fill(index));
        }
        let pixels = self.rgb_mut().as_chunks_mut::<3>().0;
        rows.for_each(|y| pixels[span(y)].fill(color));
    }

    /// Blends `ink` into each of the `covered` pixels, which `place` puts on the canvas. `inked` is told of each that
    /// lies within it, and whether its change can be seen.
    #[inline(always)]
    pub(super) fn blend(
        &mut self,
        mut covered: &[(u16, u16, u8)],
        ink: Rgb,
        place: impl Fn(u16, u16) -> (i32, i32),
        mut inked: impl FnMut(i32, i32, bool),
    ) {
        let (width, height) = self.dimensions();
        let offset = |x: i32, y: i32| {
            ((x as u32) < width && (y as u32) < height).then(|| y as usize * width as usize + x as usize)
        };
        if let Self::Indexed(IndexedImage { indices, palette, .. }, blends) = self {
            let table = blends.of(ink);
            while let [(right, down, coverage), rest @ ..] = covered {
                let (x, y) = place(*right, *down);
                if let Some(index) = offset(x, y).map(|at| &mut indices[at]) {
                    let known = &mut table[usize::from(*index)][usize::from(coverage / COVERAGE_STEP)];
                    if known.is_none() {
                        let (color, is_visible) = blended(palette.colors()[usize::from(*index)], ink, *coverage);
                        *known = palette.index_of(color).map(|index| Blend { index, is_visible });
                    }
                    let Some(blend) = *known else { break };
                    *index = blend.index;
                    inked(x, y, blend.is_visible);
                }
                covered = rest;
            }
        }
        if covered.is_empty() {
            return;
        }
        let pixels = self.rgb_mut().as_chunks_mut::<3>().0;
        for (right, down, coverage) in covered {
            let (x, y) = place(*right, *down);
            if let Some(pixel) = offset(x, y).map(|at| &mut pixels[at]) {
                let is_visible;
                (*pixel, is_visible) = blended(*pixel, ink, *coverage);
                inked(x, y, is_visible);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::Seed;

    #[test]
    fn a_canvas_with_a_palette_gets_the_pixels_of_an_rgb_one_before_and_after_it_runs_out_of_colours() {
        let mut random = Seed::new(0).stream("marks");
        let mut canvases = [Canvas::white(40, 9), Canvas::Rgb(Canvas::white(40, 9).into_rgb())];
        for turn in 0..60 {
            let ink = [0; 3].map(|_| random.below(256) as u8);
            let mut pixel =
                || (random.below(44) as u16, random.below(11) as u16, random.int(1, 15) as u8 * COVERAGE_STEP);
            let covered: Vec<_> = (0..12).map(|_| pixel()).collect();
            let inked = canvases.each_mut().map(|canvas| {
                let mut inked = Vec::new();
                canvas.fill(turn % 30..turn % 30 + 3, 2..4, ink);
                canvas.blend(&covered, ink, |x, y| (i32::from(x) - 2, y.into()), |x, y, seen| inked.push((x, y, seen)));
                (inked, canvas.clone().into_rgb())
            });
            assert!(inked[0] == inked[1], "{turn}");
            assert!(turn > 5 || matches!(canvases[0], Canvas::Indexed(..)));
        }
        assert!(matches!(canvases[0], Canvas::Rgb(_)));
    }
}
