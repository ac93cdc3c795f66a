//! Simulates scanning, photographing or faxing a page.
//!
//! Polygons are measured after the capture, not transformed by it. The area around each field is also captured from the
//! empty form, and the polygon encloses the pixels that differ. So it fits however blur or thresholding changed the
//! ink. Printed text is on the empty form too, so its polygons only follow the paper.

mod blur;
mod camera;
mod dirt;
mod effects;
mod geometry;
mod light;

use blur::{Blurred, Kernel, Window};
use camera::{Camera, RowBuffers};
pub(super) use effects::Effects;
use geometry::Geometry;

use super::planes::{Pixels, Plane, Planes};
use super::raster::Page;
use super::truth::{Bounds, Field, FieldInk, Ink, Inked, LocalAxes, VISIBLE, move_corners};
use crate::base::seed::Seed;

/// Pixels between ink and polygon: less than on a clean page, since noise and JPEG move the ink's edge.
const MARGIN: f32 = 2.5;
/// The least change of grey that may be taken for ink.
const FAINT: u8 = 32;

/// All that is needed to capture any window of one page.
struct Shot<'a> {
    camera: Camera<'a>,
    geometry: &'a Geometry,
    kernel: Kernel,
}

impl Page {
    /// The same as [`Self::captured`] for a picture whose `fields` are finished polygons, which follow the paper.
    pub(super) fn captured_with(self, fields: &mut [Field], effects: &Effects, scale: f32, seed: Seed) -> Page<Pixels> {
        let size = self.pixels.dimensions();
        let geometry = Geometry::new(size, size.1, effects, seed);
        let within = |corner: [f32; 2]| [0, 1].map(|axis| corner[axis].clamp(0.0, geometry.image[axis] as f32));
        for polygon in fields.iter_mut().flat_map(Field::polygons) {
            move_corners(polygon, |corner| within(geometry.to_image(corner)));
        }
        self.captured(&Plane::new(1, 1), size.1, effects, scale, seed)
    }

    /// This page as a device with these `effects` gives it. `empty` is the luma of the same form with no field filled,
    /// `framed_height` is how many of its rows must be in the image, and `scale` is its pixels to the point.
    pub(super) fn captured(
        self,
        empty: &Plane,
        framed_height: u32,
        effects: &Effects,
        scale: f32,
        seed: Seed,
    ) -> Page<Pixels> {
        let geometry = &Geometry::new(self.pixels.dimensions(), framed_height, effects, seed);
        let sigma = effects.blur as f32 * scale;
        let shot = Shot { camera: Camera::new(effects, geometry, scale, seed), geometry, kernel: Kernel::new(sigma) };
        let whole =
            |plane: &Plane, beyond, kernel| Blurred::new(plane, beyond, [0..plane.width, 0..plane.height()], kernel);

        let paper = whole(&Plane::luma(&self.pixels), u8::MAX, &shot.kernel);
        let mut luma = Plane::new(geometry.image[0] as usize, geometry.image[1] as usize);
        let mut buffers = RowBuffers::default();
        for (y, row) in luma.samples.chunks_exact_mut(luma.width).enumerate() {
            shot.camera.luma(&paper, y, 0..row.len(), &mut buffers, row);
        }
        let finer = Kernel::new(sigma / 2.0);
        let chroma = (!effects.is_fax())
            .then(|| shot.camera.chroma(&Plane::chroma(&self.pixels).map(|plane| whole(&plane, 128, &finer)), &luma));
        let inked = self.inked.into_iter().map(|field| shot.relocate_field(field, &luma, empty)).collect();
        let mut transcript = self.transcript;
        transcript.iter_mut().flat_map(|transcript| &mut transcript.labels).for_each(|label| shot.follow_paper(label));
        Page { pixels: Pixels::Captured(Planes { luma, chroma }), inked, transcript }
    }
}

impl Shot<'_> {
    /// Finds an upright `field` again in the captured `luma`.
    fn relocate_field(&self, mut field: FieldInk, luma: &Plane, empty: &Plane) -> FieldInk {
        // How far from a mark on the paper a sensed point may still see it.
        let reach = self.kernel.radius() as f32 + 1.25 + self.camera.pitch / 4.0;
        let pitch = self.camera.pitch;
        let mut words: Vec<&mut Ink> = field.lines.iter_mut().flatten().map(|(_, ink)| ink).collect();
        let areas: Vec<Bounds> = words.iter().map(|ink| ink.on_page.grown(reach)).collect();
        let whole = areas.iter().fold(areas[0], |all, area| all.union(*area));
        let frame = self.geometry.frame(whole);

        let paper = Blurred::new(empty, u8::MAX, window(whole.grown(pitch + 3.0), self.geometry.paper), &self.kernel);
        let [columns, rows] =
            window(self.image_bounds(whole).grown(pitch + 1.0), self.geometry.image.map(|length| length as f32));
        let mut found: Vec<Option<Ink>> = vec![None; areas.len()];
        let mut buffers = RowBuffers::default();
        let (mut unfilled, mut changed) = (vec![0; columns.len()], vec![(0, 0); columns.len()]);
        for y in rows {
            self.camera.luma(&paper, y, columns.clone(), &mut buffers, &mut unfilled);
            let filled = &luma.row(y)[columns.clone()];
            if unfilled == filled {
                continue;
            }
            let mut count = 0;
            for (x, (before, after)) in columns.clone().zip(unfilled.iter().zip(filled)) {
                changed[count] = (x, before.abs_diff(*after));
                count += usize::from(before.abs_diff(*after) >= FAINT);
            }
            for (ink, area) in found.iter_mut().zip(&areas) {
                for (x, change) in self.outermost(&changed[..count], y, *area).into_iter().flatten() {
                    // A faint pixel is enclosed but gets no margin, as JPEG may erase it and leave the polygon loose.
                    let here =
                        Ink::pixel(x as u32, y as u32, frame).grown(if change < VISIBLE { 0.3 - MARGIN } else { 0.0 });
                    *ink = Some(ink.map_or(here, |ink| ink.union(here)));
                }
            }
        }
        for (word, found) in words.iter_mut().zip(found) {
            // A word that the capture wiped out keeps the place where it was.
            **word = found.unwrap_or_else(|| self.moved(word, frame));
        }
        FieldInk { frame, margin: MARGIN, ..field }
    }

    /// Of the `changed` pixels in the row `y`, each with its column and its change, the first and the last that show
    /// `area` of the paper, and the first and the last of those that are visible. No other can widen a box.
    fn outermost(&self, changed: &[(usize, u8)], y: usize, area: Bounds) -> [Option<(usize, u8)>; 4] {
        let across = |x: usize| self.camera.on_paper(x, y)[0];
        let changed = &changed[changed.partition_point(|(x, _)| across(*x) < area.low[0])..];
        let changed = &changed[..changed.partition_point(|(x, _)| across(*x) <= area.high[0])];
        let is_inside = |(x, _): &(usize, u8)| area.holds(self.camera.on_paper(*x, y));
        // A faint pixel gets no margin, so a visible one a little further in may reach further.
        let with_visible = |mut pixels: &mut dyn Iterator<Item = (usize, u8)>| {
            let first = (&mut pixels).find(is_inside);
            let is_faint = first.is_some_and(|(_, change)| change < VISIBLE);
            (first, is_faint.then(|| (&mut pixels).find(|pixel| pixel.1 >= VISIBLE && is_inside(pixel))).flatten())
        };
        let (first, first_visible) = with_visible(&mut changed.iter().copied());
        let (last, last_visible) = first.map_or((None, None), |_| with_visible(&mut changed.iter().rev().copied()));
        [first, last, first_visible, last_visible]
    }

    /// Moves upright ink to where the capture puts that part of the paper.
    fn follow_paper<L>(&self, inked: &mut Inked<L>) {
        let Some(whole) = inked.lines.iter().flatten().map(|(_, ink)| ink.on_page).reduce(Bounds::union) else {
            return;
        };
        let frame = self.geometry.frame(whole);
        inked.lines.iter_mut().flatten().for_each(|(_, ink)| *ink = self.moved(ink, frame));
        (inked.frame, inked.margin) = (frame, MARGIN);
    }

    fn moved(&self, ink: &Ink, frame: LocalAxes) -> Ink {
        let corners = ink.on_page.corners().map(|corner| self.geometry.to_image(corner));
        let [a, b, c, d] = corners.map(|[x, y]| Ink::pixel(x as u32, y as u32, frame));
        a.union(b).union(c).union(d)
    }

    /// The box in the image around a box on the paper, whose sides may be bent.
    fn image_bounds(&self, Bounds { low, high }: Bounds) -> Bounds {
        let point = |step: u32| {
            let shares = [step % 9, step / 9 * 4].map(|eighths| eighths as f32 / 8.0);
            Bounds::point(
                self.geometry.to_image([0, 1].map(|axis| low[axis] + (high[axis] - low[axis]) * shares[axis])),
            )
        };
        (1..27).map(point).fold(point(0), Bounds::union)
    }
}

/// The pixels of `bounds` that lie within `size`; at least one.
fn window(bounds: Bounds, size: [f32; 2]) -> Window {
    [0, 1].map(|axis| {
        let start = bounds.low[axis].clamp(0.0, size[axis] - 1.0) as usize;
        start..(bounds.high[axis].ceil().min(size[axis]) as usize).max(start + 1)
    })
}
