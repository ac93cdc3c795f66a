//! The warp between paper and image coordinates: curl and folds, perspective, rotation, and scaling to fit the frame.

use std::f32::consts::TAU;

use super::Effects;
use crate::base::seed::Seed;
use crate::generate::page::truth::{Bounds, LocalAxes, Point};

/// As shares of the paper's longer side: the border that a photo shows around it, and the height of a fold.
const BORDER: f32 = 0.11;
const FOLD_HEIGHT: f32 = 0.011;

/// A fold across the paper's longer side.
pub(super) struct Fold {
    /// From the paper's centre, in longer sides.
    pub at: f32,
    /// Negative for a valley.
    pub height: f32,
}

/// Internally, points are relative to the paper's centre, and the unit of length is the paper's longer side.
pub(super) struct Geometry {
    /// In pixels.
    pub paper: Point,
    pub image: [u32; 2],
    /// The axis along which the paper is longer.
    pub long: usize,
    pub folds: Vec<Fold>,
    /// The direction of the corner or edge that curls up, scaled so that its dot product with that corner is 1.
    lifted: Point,
    curl: f32,
    tilt: Point,
    /// The sine and cosine of the rotation.
    rotation: (f32, f32),
    scale: f32,
    offset: Point,
}

impl Geometry {
    /// The frame holds the paper down to `framed_height`, and may cut off the rest.
    pub fn new((width, height): (u32, u32), framed_height: u32, effects: &Effects, seed: Seed) -> Self {
        let paper = [width as f32, height as f32];
        let side = width.max(height) as f32;
        let border = if effects.surface.is_some() { (BORDER * width.max(framed_height) as f32) as u32 } else { 0 };
        let mut random = seed.stream("geometry");
        let (sine, cosine) = random.between(0.0, TAU).sin_cos();
        let furthest = (cosine.abs() * paper[0] + sine.abs() * paper[1]) / side / 2.0;
        let fold = |at: i64| Fold {
            at: at as f32 / (effects.folds + 1) as f32 - 0.5 + random.between(-0.02, 0.02),
            height: FOLD_HEIGHT
                * effects.strength as f32
                * random.between(0.5, 1.0)
                * if random.chance(0.5) { 1.0 } else { -1.0 },
        };
        let mut geometry = Self {
            paper,
            image: [width + border, framed_height + border],
            long: usize::from(height >= width),
            folds: (1..=effects.folds).map(fold).collect(),
            lifted: [cosine / furthest, sine / furthest],
            curl: effects.curl as f32,
            tilt: [effects.tilt_x as f32, -effects.tilt_y as f32],
            rotation: (effects.rotation as f32).to_radians().sin_cos(),
            scale: 1.0,
            offset: [0.0; 2],
        };
        // All of that part stays in the frame, so that no field is lost.
        let rim = (0..=12)
            .flat_map(|step| [[step as f32 / 12.0, 0.0], [step as f32 / 12.0, 1.0]])
            .flat_map(|[a, b]| [[a, b], [b, a]]);
        let seen = rim.map(|[a, b]| Bounds::point(geometry.to_image([a * paper[0], b * framed_height as f32])));
        let seen = seen.reduce(Bounds::union).unwrap_or(Bounds::point([0.0; 2]));
        let room = geometry.image.map(|length| length as f32 - border as f32 * 0.3);
        geometry.scale = (0..2).map(|axis| room[axis] / (seen.high[axis] - seen.low[axis])).fold(side, f32::min);
        for (axis, room) in room.into_iter().enumerate() {
            let slack = room - (seen.high[axis] - seen.low[axis]) * geometry.scale;
            let start = border as f32 * 0.15 + slack * random.between(0.2, 0.8);
            geometry.offset[axis] = start - seen.low[axis] * geometry.scale;
        }
        geometry
    }

    /// The image's longer side, in pixels.
    pub fn image_side(&self) -> f32 {
        self.image[0].max(self.image[1]) as f32
    }

    pub fn side(&self) -> f32 {
        self.paper[self.long]
    }

    /// A pixel of the paper, from its centre and in longer sides.
    pub fn centred(&self, on_paper: Point) -> Point {
        [0, 1].map(|axis| (on_paper[axis] - self.paper[axis] / 2.0) / self.side())
    }

    /// Whether the paper has no curl and no fold.
    pub fn is_flat(&self) -> bool {
        self.curl == 0.0 && self.folds.is_empty()
    }

    /// How far the paper stands off the surface at a [`Self::centred`] point.
    pub fn lift(&self, at: Point) -> f32 {
        let towards = ((at[0] * self.lifted[0] + at[1] * self.lifted[1] - 0.25) / 0.75).clamp(0.0, 1.3);
        let folded = |fold: &Fold| fold.height * (1.0 - (at[self.long] - fold.at).abs() / 0.33).max(0.0).powi(2);
        self.curl * towards * towards + self.folds.iter().map(folded).sum::<f32>()
    }

    /// How far a raised point appears to shift, away from the point under the lens.
    fn parallax(&self, at: Point) -> Point {
        [at[0] * 1.1 + 0.25, at[1] * 1.1 - 0.55].map(|away| away * self.lift(at))
    }

    pub fn to_paper(&self, in_image: Point) -> Point {
        let [x, y] = [0, 1].map(|axis| (in_image[axis] - self.offset[axis]) / self.scale);
        let (sine, cosine) = self.rotation;
        let [x, y] = [x * cosine + y * sine, y * cosine - x * sine];
        let flat = [x, y].map(|at| at / (1.0 - self.tilt[0] * x - self.tilt[1] * y));
        let shift = self.parallax(flat);
        [0, 1].map(|axis| (flat[axis] - shift[axis]) * self.side() + self.paper[axis] / 2.0)
    }

    pub fn to_image(&self, on_paper: Point) -> Point {
        let at = self.centred(on_paper);
        let (sine, cosine) = self.rotation;
        // The parallax is small and smooth, so a few rounds of fixed-point iteration invert it.
        let rounds = if self.is_flat() { 0 } else { 6 };
        let [x, y] = (0..rounds).fold(at, |flat, _| [0, 1].map(|axis| at[axis] + self.parallax(flat)[axis]));
        let [x, y] = [x, y].map(|at| at / (1.0 + self.tilt[0] * x + self.tilt[1] * y));
        [(x * cosine - y * sine) * self.scale + self.offset[0], (y * cosine + x * sine) * self.scale + self.offset[1]]
    }

    /// The directions in which the sides of `on_paper` run in the image.
    pub fn frame(&self, on_paper: Bounds) -> LocalAxes {
        let [a, b, c, d] = on_paper.corners().map(|corner| self.to_image(corner));
        let direction = |from: [Point; 2], to: [Point; 2]| {
            let [x, y] = [0, 1].map(|axis| to[0][axis] + to[1][axis] - from[0][axis] - from[1][axis]);
            [x, y].map(|part| part / x.hypot(y))
        };
        LocalAxes { across: direction([a, d], [b, c]), down: direction([a, b], [d, c]) }
    }
}
