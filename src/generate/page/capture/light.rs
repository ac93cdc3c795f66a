//! Lighting (gradients, shadows and vignette), and the background that is seen around the paper.

use std::f32::consts::TAU;

use super::effects::{Effects, Surface};
use super::geometry::Geometry;
use crate::base::seed::Seed;
use crate::generate::page::noise::Noise;
use crate::generate::page::planes::greater;
use crate::generate::page::truth::Point;

pub(super) struct Light<'a> {
    effects: &'a Effects,
    geometry: &'a Geometry,
    /// Where the light comes from, as a direction of length 1.
    source: Point,
    /// The centre and the radii of the shadow of whoever holds the camera, in longer sides of the image.
    shadow: (Point, Point),
    patches: Noise,
    grain: Noise,
}

/// The shadow that the paper casts beside itself.
#[derive(Clone, Copy)]
pub(super) struct PaperShadow {
    offset: Point,
    paper: Point,
    /// One over its width in pixels.
    fading: f32,
    /// The share of light that it takes away at the paper's edge.
    depth: f32,
}

impl PaperShadow {
    /// The share of light that is left at a point, in the paper's coordinates.
    #[inline(always)]
    pub fn light_at(self, u: f32, v: f32) -> f32 {
        let beyond = |cast: f32, length: f32| greater(greater(-cast, cast - length), 0.0);
        let (across, down) = (beyond(u + self.offset[0], self.paper[0]), beyond(v + self.offset[1], self.paper[1]));
        let nearness = greater(1.0 - (across * across + down * down).sqrt() * self.fading, 0.0);
        1.0 - self.depth * nearness * nearness
    }
}

impl<'a> Light<'a> {
    pub fn new(effects: &'a Effects, geometry: &'a Geometry, seed: Seed) -> Self {
        let mut random = seed.stream("light");
        let (sine, cosine) = random.between(0.0, TAU).sin_cos();
        let bottom = geometry.image[1] as f32 / geometry.image_side() / 2.0;
        let centre = [random.between(-0.4, 0.4), bottom + random.between(-0.05, 0.1)];
        let shadow = (centre, [random.between(0.16, 0.4), random.between(0.45, 1.0) * bottom + 0.05]);
        Self {
            effects,
            geometry,
            source: [cosine, sine],
            shadow,
            patches: Noise::new(seed, "patches"),
            grain: Noise::new(seed, "grain"),
        }
    }

    /// The share of full light at a point of the image, which shows `on_paper`.
    pub fn at(&self, in_image: Point, on_paper: Point) -> f32 {
        let Self { effects, geometry, source, shadow: (centre, radii), patches, .. } = self;
        let [x, y] = [0, 1].map(|axis| (in_image[axis] - geometry.image[axis] as f32 / 2.0) / geometry.image_side());
        let gloom = 0.5 - 0.8 * (x * source[0] + y * source[1])
            + 0.3 * patches.at(x * 2.5, y * 2.5)
            + 0.05 * patches.at(x * 14.0, y * 14.0);
        let shaded = if effects.shadow > 0.0 {
            let distance = ((x - centre[0]) / radii[0]).hypot((y - centre[1]) / radii[1]);
            ((1.2 - (distance + 0.22 * patches.at(x * 5.0 + 9.0, y * 5.0))) / 0.4).clamp(0.0, 1.0)
        } else {
            0.0
        };
        // Paper that leans away from the light is darker.
        let at = geometry.centred(on_paper);
        let lean = (geometry.lift([0, 1].map(|axis| at[axis] + 0.002 * source[axis])) - geometry.lift(at)) / 0.002;
        let losses = [
            effects.dimming as f32,
            effects.unevenness as f32 * gloom,
            effects.shadow as f32 * shaded * shaded * (3.0 - 2.0 * shaded),
            effects.vignette as f32 * (x * x + y * y) / 0.4,
            0.7 * lean,
        ];
        losses.into_iter().map(|loss| 1.0 - loss).product()
    }

    /// The share of red, green and blue that the paper and the light leave.
    pub fn tone(&self) -> [f32; 3] {
        let warmth = self.effects.warmth as f32;
        [1.0 + warmth.min(0.0) * 1.6, 1.0 - warmth.abs() * 0.6, 1.0 - warmth.max(0.0) * 2.0]
    }

    /// The paper's shadow, where it stands `gap` pixels off the ground.
    fn shadow_at_gap(&self, gap: f32) -> PaperShadow {
        PaperShadow {
            offset: self.source.map(|from| from * gap * 0.6),
            paper: self.geometry.paper,
            fading: 1.0 / (gap * 1.6),
            depth: 0.42,
        }
    }

    /// The colour of the scanner's lid, which a fax does not show.
    pub fn lid(&self) -> [f32; 3] {
        if self.effects.is_fax() { [255.0; 3] } else { [244.0, 245.0, 248.0] }
    }

    /// The paper's shadow on the lid.
    pub fn on_lid(&self) -> PaperShadow {
        let shadow = self.shadow_at_gap(0.0012 * self.geometry.side());
        if self.effects.is_fax() { PaperShadow { depth: 0.0, ..shadow } } else { shadow }
    }

    /// The table beside the paper, with the paper's shadow on it.
    pub fn table(&self, surface: Surface, [x, y]: Point, on_paper: Point) -> [f32; 3] {
        let side = self.geometry.side();
        let lift = self.geometry.lift(self.geometry.centred(on_paper)).max(0.0);
        let shade = self.shadow_at_gap(side * (0.004 + 0.6 * lift)).light_at(on_paper[0], on_paper[1]);
        // Grain runs at a slant to the frame, as the camera is not square to the table.
        let (along, crosswise) = ((x + y * 0.12 * self.source[0]) / side, (y - x * 0.12 * self.source[0]) / side);
        let grain = |long: f32, wide: f32| self.grain.at(along * long, crosswise * wide);
        let wood = || {
            let wander = 0.012 * grain(3.0, 7.0);
            0.11 * self.grain.at(along * 1.5, (crosswise + wander) * 55.0)
                + 0.07 * self.grain.at(along * 14.0, (crosswise + wander) * 420.0)
        };
        let (color, texture) = match surface {
            Surface::Oak => ([184.0, 143.0, 98.0], wood()),
            Surface::Walnut => ([102.0, 70.0, 50.0], 1.4 * wood()),
            Surface::Laminate => ([170.0, 168.0, 162.0], 0.03 * grain(420.0, 420.0) + 0.02 * grain(9.0, 9.0)),
            Surface::Cloth => ([74.0, 88.0, 112.0], 0.1 * (grain(70.0, 700.0) + grain(700.0, 70.0))),
            Surface::Slate => ([58.0, 59.0, 62.0], 0.14 * grain(300.0, 300.0) + 0.1 * grain(16.0, 22.0)),
        };
        color.map(|channel| channel * (1.0 + texture) * shade)
    }
}
