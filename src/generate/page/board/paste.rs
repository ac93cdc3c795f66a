//! Pastes a panel onto a scene: turned, with rounded corners and a shadow.
//!
//! tiny-skia can do this with a pattern, but takes five times as long, since it treats every pixel as a possible edge.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use tiny_skia::{Pixmap, Transform};

use super::shapes::{SHADOW_ALPHA, SHADOW_OFFSET, SHADOW_SPREADS};
use crate::generate::page::canvas::Canvas;
use crate::generate::page::planes::{byte, greater};
use crate::generate::page::truth::Point;

/// How far outside a panel its shadow can reach, in pixels.
const REACH: f32 = 8.0;
/// So many pixels near an edge are measured at once.
const EDGE_LANES: usize = 16;

struct Panel {
    /// RGBA.
    pixels: Vec<[u8; 4]>,
    size: [usize; 2],
    radius: f32,
}

/// `place` is a rotation and a translation, from the pixels of `picture` to those of `scene`.
pub(super) fn paste(scene: &mut Pixmap, picture: &Canvas, radius: f32, place: Transform) {
    let size = <[u32; 2]>::from(picture.dimensions()).map(|length| length as usize);
    let mut panel =
        Panel { pixels: vec![[0; 4]; size[0] * size[1]], size, radius: radius.min(size[0].min(size[1]) as f32 / 2.0) };
    picture.write_rgba(0, &mut panel.pixels);
    let Some(back) = place.invert() else { return };
    let turned = |[x, y]: Point| [back.sx * x + back.kx * y, back.ky * x + back.sy * y];
    let (step, shadow) = (turned([1.0, 0.0]), turned(SHADOW_OFFSET));
    let width = scene.width() as usize;
    let rows = scene.data_mut().as_chunks_mut::<4>().0.chunks_exact_mut(width);
    dispatch!(Level::new(), _ => for (y, row) in rows.enumerate() {
        let [u, v] = turned([0.5, y as f32 + 0.5]);
        let start = [u + back.tx, v + back.ty];
        let point = |x: usize| [start[0] + step[0] * x as f32, start[1] + step[1] * x as f32];
        let outer = panel.span(start, step, -REACH, width);
        // This far in, no corner is cut off and no sample lacks a neighbour.
        let inner = Some(panel.span(start, step, 0.3 * panel.radius + 2.0, width)).filter(|span| !span.is_empty());
        let inner = inner.unwrap_or(outer.end..outer.end);
        for edge in [outer.start..inner.start, inner.end..outer.end] {
            for (first, pixels) in edge.clone().step_by(EDGE_LANES).zip(row[edge].chunks_mut(EDGE_LANES)) {
                panel.fill_edge(pixels, point(first), step, shadow);
            }
        }
        panel.fill_inside(&mut row[inner.clone()], point(inner.start), step);
    });
}

/// `from`, moved towards `to` by so many 256ths.
#[inline(always)]
fn mix(from: u32, to: u32, share: u32) -> u32 {
    // Two channels at a time.
    let pair =
        |shift: u32| (from >> shift & 0x00FF_00FF) * (256 - share) + (to >> shift & 0x00FF_00FF) * share + 0x0080_0080;
    (pair(0) >> 8 & 0x00FF_00FF) | (pair(8) & 0xFF00_FF00)
}

impl Panel {
    /// The columns of a row of `width` pixels whose points, from `start` in steps of `step`, lie at least `inset`
    /// inside the panel.
    fn span(&self, start: Point, step: Point, inset: f32, width: usize) -> Range<usize> {
        let (mut first, mut last) = (0.0_f32, width as f32 - 1.0);
        for axis in 0..2 {
            let [low, high] = [inset - start[axis], self.size[axis] as f32 - inset - start[axis]];
            if low > high || (step[axis] == 0.0 && (low > 0.0 || high < 0.0)) {
                return 0..0;
            }
            if step[axis] != 0.0 {
                let [one, other] = [low / step[axis], high / step[axis]];
                (first, last) = (first.max(one.min(other)), last.min(one.max(other)));
            }
        }
        if first <= last { first.ceil() as usize..last as usize + 1 } else { 0..0 }
    }

    /// How far a point lies outside the rounded outline; negative inside it.
    #[inline(always)]
    fn distance(&self, u: f32, v: f32) -> f32 {
        let beyond = |at: f32, length: usize| (at - length as f32 / 2.0).abs() - length as f32 / 2.0 + self.radius;
        let (x, y) = (beyond(u, self.size[0]), beyond(v, self.size[1]));
        let (right, down) = (greater(x, 0.0), greater(y, 0.0));
        (right * right + down * down).sqrt() - greater(-greater(x, y), 0.0) - self.radius
    }

    /// Puts the shadow and the panel on a few `pixels`, from the point `start` on. `shadow` is its offset on the panel.
    #[inline(always)]
    fn fill_edge(&self, pixels: &mut [[u8; 4]], start: Point, step: Point, shadow: Point) {
        let covered = |distance: f32| (0.5 - distance).clamp(0.0, 1.0);
        let at = |lane: usize, axis: usize| start[axis] + step[axis] * f32::from(lane as u8);
        let (mut darkness, mut coverage) = ([0; EDGE_LANES], [0; EDGE_LANES]);
        for lane in 0..EDGE_LANES {
            let from_shadow = self.distance(at(lane, 0) - shadow[0], at(lane, 1) - shadow[1]);
            let [near, middle, far] = SHADOW_SPREADS;
            let layers = covered(from_shadow - near) + covered(from_shadow - middle) + covered(from_shadow - far);
            darkness[lane] = byte(layers * f32::from(SHADOW_ALPHA));
            coverage[lane] = byte(covered(self.distance(at(lane, 0), at(lane, 1))) * 128.0);
        }
        for (pixel, darkness) in pixels.iter_mut().zip(darkness) {
            *pixel = mix(u32::from_le_bytes(*pixel), 0xFF00_0000, darkness.into()).to_le_bytes();
        }
        for (lane, pixel) in pixels.iter_mut().enumerate() {
            if coverage[lane] > 0 {
                // At the very edge, the nearest pixel stands in for those beyond it.
                let fixed = |axis: usize| {
                    (((at(lane, axis) - 0.5) * 65536.0) as i32).min(((self.size[axis] as i32 - 1) << 16) - 1).max(0)
                };
                let (under, over) = (u32::from_le_bytes(*pixel), self.sample([fixed(0), fixed(1)]));
                *pixel = mix(under, over, 2 * u32::from(coverage[lane])).to_le_bytes();
            }
        }
    }

    /// Fills `row` with the points from `start` on, which all lie well inside.
    #[inline(always)]
    fn fill_inside(&self, row: &mut [[u8; 4]], start: Point, step: Point) {
        if row.is_empty() {
            return;
        }
        if step == [1.0, 0.0] {
            return row
                .copy_from_slice(&self.pixels[start[1] as usize * self.size[0] + start[0] as usize..][..row.len()]);
        }
        let (mut at, step) = (start.map(|at| ((at - 0.5) * 65536.0) as i32), step.map(|by| (by * 65536.0) as i32));
        for pixel in row {
            *pixel = self.sample(at).to_le_bytes();
            at = [at[0] + step[0], at[1] + step[1]];
        }
    }

    /// The bilinear sample at a point in 16.16 fixed-point numbers, measured from the centre of the first pixel.
    #[inline(always)]
    fn sample(&self, [x, y]: [i32; 2]) -> u32 {
        let near = &self.pixels[(y >> 16) as usize * self.size[0] + (x >> 16) as usize..][..self.size[0] + 2];
        let pixel = |at: usize| u32::from_le_bytes(near[at]);
        let (a, b, c, d) = (pixel(0), pixel(1), pixel(self.size[0]), pixel(self.size[0] + 1));
        // Most of a panel is bare paper.
        if (a ^ b) | (a ^ c) | (a ^ d) == 0 {
            return a;
        }
        let (across, down) = (x as u32 >> 8 & 0xFF, y as u32 >> 8 & 0xFF);
        mix(mix(a, b, across), mix(c, d, across), down)
    }
}
