//! Simulates the sensor: makes the captured image row by row, applying warp, lighting and noise in one pass. A pixel
//! depends only on its position and on the paper there, so any window can be captured again from another page.
//!
//! The arithmetic is integer or plain IEEE, with no fused multiply-add, so every CPU gives the same bytes.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::{Level, Simd, dispatch};

use super::blur::{Blurred, LANES};
use super::geometry::Geometry;
use super::light::Light;
use super::{Effects, dirt};
use crate::base::seed::Seed;
use crate::generate::page::noise::lerp;
use crate::generate::page::planes::{Plane, byte, ycc};
use crate::generate::page::truth::Point;

/// A fax has this many dots to the inch across, for each line to the inch down.
const FAX_DOTS_A_LINE: f32 = 204.0 / 98.0;
const GRAIN_SIZE: usize = 1 << 16;

const GRAIN_DEVIATION: f32 = 40.0;

/// Roughly Gaussian noise with that standard deviation, in bytes so that it stays in the cache. Each image row starts
/// at its own offset in it, and it is stored twice so that no row wraps around.
static GRAIN: LazyLock<Vec<i8>> = LazyLock::new(|| {
    let mut random = Seed::new(0).stream("grain");
    let mut draw = || (0..3).map(|_| random.between(-GRAIN_DEVIATION, GRAIN_DEVIATION)).sum::<f32>().round() as i8;
    let once: Vec<i8> = (0..GRAIN_SIZE).map(|_| draw()).collect();
    once.repeat(2)
});

/// Geometry and light are smooth, so they are computed on a grid with cells this many pixels wide, and interpolated.
const CELL: usize = LANES;

/// [`cell_fraction`] of each pixel of a cell.
const CELL_FRACTIONS: [f32; CELL] = {
    let (mut all, mut at) = ([0.0; CELL], 0);
    while at < CELL {
        (all[at], at) = (cell_fraction(at), at + 1);
    }
    all
};

/// `value` as a 16.16 fixed-point number. Unlike a cast, this has no branch.
#[inline(always)]
fn to_fixed_point(value: f32) -> i32 {
    /// Adding this leaves the number, rounded, in the low bits.
    const SHIFT: f64 = (3_u64 << 35) as f64;
    (f64::from(value) + SHIFT).to_bits() as i32
}

#[inline(always)]
fn lerp_point(a: Point, b: Point, t: f32) -> Point {
    [lerp(a[0], b[0], t), lerp(a[1], b[1], t)]
}

#[inline(always)]
const fn cell_fraction(at: usize) -> f32 {
    (at % CELL) as f32 / CELL as f32
}

pub(super) struct Camera<'a> {
    effects: &'a Effects,
    geometry: &'a Geometry,
    light: Light<'a>,
    /// For each row of corners: the point of the paper at each corner, and the light at each pixel between them.
    points: Vec<Vec<Point>>,
    lights: Vec<Vec<f32>>,
    /// For each image column and row, the sensor's column or row that it copies. A fax has fewer than the image.
    sensed: [Vec<usize>; 2],
    /// How many rows of the image one sensed row fills.
    pub pitch: f32,
    /// The sensed rows that a fax lost.
    dropped_rows: Vec<usize>,
    glass: Vec<u8>,
    creases: Vec<f32>,
    /// Stray light, which keeps black from being quite black, and the share of contrast that it leaves.
    flare: (f32, f32),
    /// What white paper gives, as luma and chroma, in a light of 1.
    tone: [f32; 3],
    seed: Seed,
    level: Level,
}

/// Scratch buffers for one row.
#[derive(Default)]
pub(super) struct RowBuffers {
    /// The points of the paper at the ends of its cells.
    ends: Vec<Point>,
    sampled: Vec<[u8; LANES]>,
    seen: Vec<f32>,
    sensed: Vec<u8>,
}

impl<'a> Camera<'a> {
    /// `scale` is pixels to the point.
    pub fn new(effects: &'a Effects, geometry: &'a Geometry, scale: f32, seed: Seed) -> Self {
        let light = Light::new(effects, geometry, seed);
        let [width, height] = geometry.image.map(|length| length as usize);
        let corners = |y: usize| {
            let corner = |x: usize| {
                let in_image = [x, y].map(|cell| (cell * CELL) as f32 + 0.5);
                let on_paper = geometry.to_paper(in_image);
                (on_paper, light.at(in_image, on_paper))
            };
            let (points, lights): (Vec<Point>, Vec<f32>) = (0..width / CELL + 3).map(corner).unzip();
            let mut cells = vec![[0.0; CELL]; lights.len() - 1];
            for (cell, [a, b]) in cells.iter_mut().zip(lights.array_windows()) {
                cell.iter_mut().zip(&CELL_FRACTIONS).for_each(|(light, share)| *light = lerp(*a, *b, *share));
            }
            (points, cells.into_flattened())
        };
        let (points, lights) = (0..height / CELL + 2).map(corners).unzip();
        let pitch =
            if effects.lines_per_inch > 0.0 { (scale * 72.0 / effects.lines_per_inch as f32).max(1.0) } else { 1.0 };
        let sensed = [(width, (pitch / FAX_DOTS_A_LINE).max(1.0)), (height, pitch)].map(|(length, pitch)| {
            (0..length)
                .map(|at| ((((at as f32 / pitch).floor() + 0.5) * pitch) as usize).min(length - 1))
                .collect::<Vec<_>>()
        });
        let mut random = seed.stream("dropouts");
        let flare = 130.0 * (effects.dimming + effects.vignette / 2.0) as f32;
        Self {
            dropped_rows: (0..effects.dropouts).map(|_| *random.pick(&sensed[1])).collect(),
            glass: dirt::glass(geometry.image, effects, scale, seed),
            creases: dirt::creases(geometry, scale),
            flare: (flare, 1.0 - flare / 255.0),
            tone: ycc(light.tone()),
            seed: seed.named("grain"),
            level: Level::new(),
            effects,
            geometry,
            light,
            points,
            lights,
            sensed,
            pitch,
        }
    }

    /// The point of the paper at the left of a cell, `y` pixels down.
    #[inline(always)]
    fn end(&self, cell: usize, y: usize) -> Point {
        lerp_point(self.points[y / CELL][cell], self.points[y / CELL + 1][cell], cell_fraction(y))
    }

    /// The point of the paper that a pixel shows.
    #[inline]
    pub fn on_paper(&self, x: usize, y: usize) -> Point {
        let (x, y) = (self.sensed[0][x], self.sensed[1][y]);
        lerp_point(self.end(x / CELL, y), self.end(x / CELL + 1, y), cell_fraction(x))
    }

    /// Fills `out` with the luma of `columns` in the row `y`.
    pub fn luma(&self, paper: &Blurred, y: usize, columns: Range<usize>, row: &mut RowBuffers, out: &mut [u8]) {
        let y = self.sensed[1][y];
        let sensed = &self.sensed[0][columns];
        let cells = sensed[0] / CELL..sensed[sensed.len() - 1] / CELL + 1;
        let first = cells.start * CELL;
        dispatch!(self.level, simd => self.sense(simd, paper, y, cells, row));
        if self.effects.is_fax() {
            let threshold = if self.dropped_rows.contains(&y) { -1 } else { (self.effects.threshold * 255.0) as i32 };
            out.iter_mut()
                .zip(sensed)
                .for_each(|(out, x)| *out = if i32::from(row.sensed[x - first]) > threshold { u8::MAX } else { 0 });
        } else {
            out.copy_from_slice(&row.sensed[sensed[0] - first..][..out.len()]);
        }
    }

    #[inline(always)]
    fn sense<S: Simd>(&self, simd: S, paper: &Blurred, y: usize, cells: Range<usize>, row: &mut RowBuffers) {
        let x = cells.start * CELL;
        let (flare, contrast) = self.flare;
        row.ends.clear();
        row.ends.extend((cells.start..cells.end + 1).map(|cell| self.end(cell, y)));
        // A fax senses two lines for each that it sends, and keeps the darker, so that thin rules survive.
        let half_line = if self.effects.is_fax() { self.pitch / 4.0 } else { 0.0 };
        row.sample(simd, paper, [0.0, -half_line], 1.0, flare, contrast);
        if half_line > 0.0 {
            let upper = row.seen.clone();
            row.sample(simd, paper, [0.0, half_line], 1.0, flare, contrast);
            row.seen.iter_mut().zip(upper).for_each(|(seen, upper)| *seen = seen.min(upper));
        }
        if !self.geometry.folds.is_empty() {
            for (at, seen) in row.seen.iter_mut().enumerate() {
                let along =
                    lerp_point(row.ends[at / CELL], row.ends[at / CELL + 1], cell_fraction(at))[self.geometry.long];
                *seen *= self.creases.get(along as usize).unwrap_or(&1.0);
            }
        }
        self.add_background(&row.ends, [&mut row.seen], 0, [x, y], 1);

        let start = self.seed.at(y as u64).stream("row").bits() as usize % GRAIN_SIZE;
        let noise = self.effects.noise as f32 / GRAIN_DEVIATION;
        let tone = self.tone[0] / 255.0;
        let down = cell_fraction(y);
        let length = row.seen.len();
        let (above, below) = (&self.lights[y / CELL][x..][..length], &self.lights[y / CELL + 1][x..][..length]);
        let glass = &self.glass[y * self.sensed[0].len() + x..][..length];
        let grain = &GRAIN[start + x..][..length];
        row.sensed.resize(length, 0);
        for (at, (sensed, seen)) in row.sensed.iter_mut().zip(&row.seen).enumerate() {
            *sensed = byte(
                seen * lerp(above[at], below[at], down) * f32::from(glass[at]) * tone + noise * f32::from(grain[at]),
            );
        }
    }

    /// The chroma of the image whose `luma` has been captured. It has no noise of its own.
    pub fn chroma(&self, paper: &[Blurred; 2], luma: &Plane) -> [Plane; 2] {
        let width = luma.width.div_ceil(2);
        let contrast = self.flare.1;
        let mut planes = [0; 2].map(|_| Plane::new(width, luma.height().div_ceil(2)));
        let mut rows = [RowBuffers::default(), RowBuffers::default()];
        let (mut lights, mut lumas) = (vec![0.0; width], vec![0.0; width]);
        dispatch!(self.level, simd => for y in (0..luma.height()).step_by(2) {
            for (row, paper) in rows.iter_mut().zip(paper) {
                row.ends.clear();
                row.ends.extend((0..=width.div_ceil(LANES)).map(|cell| self.end(2 * cell, y)));
                // A chroma sample lies between four pixels.
                row.sample(simd, paper, [0.5; 2], 0.5, -128.0 * contrast, contrast);
            }
            let [blue, red] = &mut rows;
            self.add_background(&blue.ends, [&mut blue.seen, &mut red.seen], 1, [0, y], 2);
            let corners = self.lights[y / CELL].as_chunks::<2>().0.iter().zip(self.lights[y / CELL + 1].as_chunks::<2>().0);
            for (light, (above, below)) in lights.iter_mut().zip(corners) {
                *light = lerp(above[0], below[0], cell_fraction(y));
            }
            lumas[width - 1] = luma.row(y)[luma.width - 1].into();
            for (own, pair) in lumas.iter_mut().zip(luma.row(y).as_chunks::<2>().0) {
                *own = pair[0].into();
            }
            for ((plane, row), tint) in planes.iter_mut().zip(&rows).zip(&self.tone[1..]) {
                let (out, tint) = (&mut plane.samples[y / 2 * width..][..width], tint / self.tone[0]);
                for (((out, seen), light), luma) in out.iter_mut().zip(&row.seen).zip(&lights).zip(&lumas) {
                    *out = byte(128.0 + seen * light + luma * tint);
                }
            }
        });
        planes
    }

    /// Blends the background into a row's samples wherever the paper does not cover them. `seen` holds the YCbCr planes
    /// from index `first` on. The samples start at the pixel `at`, and are `step` pixels apart.
    #[inline(always)]
    fn add_background<const N: usize>(
        &self,
        ends: &[Point],
        mut seen: [&mut [f32]; N],
        first: usize,
        at: [usize; 2],
        step: usize,
    ) {
        let least = |a: f32, b: f32| if a < b { a } else { b };
        let [width, height] = self.geometry.paper;
        // How much of a pixel the paper covers; more than 1 well within it.
        let covered = |[u, v]: Point| least(least(u, v), least(width - u, height - v)) + 0.5;
        let (lid, shadow) = (ycc(self.light.lid()), self.light.on_lid());
        for (cell, [from, to]) in ends.array_windows().enumerate() {
            if least(covered(*from), covered(*to)) >= 1.0 {
                continue;
            }
            let (mut us, mut vs, mut paper) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
            for lane in 0..LANES {
                (us[lane], vs[lane]) =
                    (lerp(from[0], to[0], CELL_FRACTIONS[lane]), lerp(from[1], to[1], CELL_FRACTIONS[lane]));
            }
            for lane in 0..LANES {
                paper[lane] = covered([us[lane], vs[lane]]).clamp(0.0, 1.0);
            }
            let mut background = [[0.0; LANES]; N];
            if let Some(surface) = self.effects.surface {
                for lane in (0..LANES).filter(|lane| paper[*lane] < 1.0) {
                    let in_image = [(at[0] + (cell * LANES + lane) * step) as f32, at[1] as f32];
                    let color = ycc(self.light.table(surface, in_image, [us[lane], vs[lane]]));
                    background.iter_mut().zip(&color[first..]).for_each(|(plane, value)| plane[lane] = *value);
                }
            } else {
                let mut light = [0.0; LANES];
                for lane in 0..LANES {
                    light[lane] = shadow.light_at(us[lane], vs[lane]);
                }
                for (plane, value) in background.iter_mut().zip(&lid[first..]) {
                    plane.iter_mut().zip(&light).for_each(|(plane, light)| *plane = value * light);
                }
            }
            for (seen, background) in seen.iter_mut().zip(&background) {
                for ((seen, background), paper) in seen[cell * LANES..][..LANES].iter_mut().zip(background).zip(&paper)
                {
                    *seen = lerp(*background, *seen, *paper);
                }
            }
        }
    }
}

impl RowBuffers {
    /// Samples `plane` between consecutive `ends`, each moved by `shift`, and sets `seen` to `floor + gain * sample`.
    /// The plane has `density` samples per pixel.
    #[inline(always)]
    fn sample<S: Simd>(&mut self, simd: S, plane: &Blurred, shift: Point, density: f32, floor: f32, gain: f32) {
        let fixed = |point: Point, axis: usize| to_fixed_point((point[axis] + shift[axis]) * density - 0.5);
        let mut from = [fixed(self.ends[0], 0), fixed(self.ends[0], 1)];
        self.sampled.resize(self.ends.len() - 1, [0; LANES]);
        for (sampled, end) in self.sampled.iter_mut().zip(&self.ends[1..]) {
            let to = [fixed(*end, 0), fixed(*end, 1)];
            *sampled = plane.along(simd, from, [(to[0] - from[0]) / LANES as i32, (to[1] - from[1]) / LANES as i32]);
            from = to;
        }
        self.seen.resize(self.sampled.len() * LANES, 0.0);
        for (seen, sampled) in self.seen.iter_mut().zip(self.sampled.as_flattened()) {
            *seen = floor + gain * f32::from(*sampled);
        }
    }
}
