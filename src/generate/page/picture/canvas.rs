//! The few shapes that scenes are made of, over tiny-skia.

use image::RgbImage;
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Rect, Transform};

use crate::generate::page::display::polyline;
use crate::generate::page::noise::lerp;
use crate::generate::page::raster::opaque;

pub(super) const WIDTH: f32 = 768.0;
pub(super) const HEIGHT: f32 = 512.0;

pub(super) type Rgb = [u8; 3];

/// `share` of the way from `from` to `to`.
pub(super) fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    std::array::from_fn(|at| lerp(f32::from(from[at]), f32::from(to[at]), share).round() as u8)
}

pub(super) struct Canvas(Pixmap);

impl Canvas {
    pub fn new() -> Self {
        Self(Pixmap::new(WIDTH as u32, HEIGHT as u32).expect("the size is not zero"))
    }

    fn fill(&mut self, path: Option<Path>, [red, green, blue]: Rgb) {
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, 255);
        if let Some(path) = path {
            self.0.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn rect(&mut self, x: f32, y: f32, width: f32, height: f32, color: Rgb) {
        self.fill(Rect::from_xywh(x, y, width, height).map(PathBuilder::from_rect), color);
    }

    /// Fades from `top` at `y` to `bottom` at the foot of the canvas.
    pub fn fade(&mut self, y: f32, top: Rgb, bottom: Rgb) {
        for row in y as u32..HEIGHT as u32 {
            self.rect(0.0, row as f32, WIDTH, 1.0, mix(top, bottom, (row as f32 - y) / (HEIGHT - y)));
        }
    }

    pub fn oval(&mut self, x: f32, y: f32, across: f32, down: f32, color: Rgb) {
        self.fill(
            Rect::from_xywh(x - across, y - down, 2.0 * across, 2.0 * down).and_then(PathBuilder::from_oval),
            color,
        );
    }

    pub fn polygon(&mut self, corners: &[(f32, f32)], color: Rgb) {
        self.fill(polyline(corners), color);
    }

    pub fn finish(self) -> RgbImage {
        opaque(&self.0)
    }
}
