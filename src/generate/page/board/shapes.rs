//! Drawing primitives over tiny-skia: rounded rectangles, rotations and shadows.

use image::RgbImage;
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Transform};

use crate::generate::page::display::{Color, Rect};

/// How far a curve's control points lie from a corner, as a share of the radius, for it to follow a circle.
const ARC: f32 = 0.4477;

pub(super) fn canvas([width, height]: [f32; 2], Color([red, green, blue]): Color) -> Pixmap {
    let mut canvas = Pixmap::new(width.ceil() as u32, height.ceil() as u32).expect("the size is not zero");
    canvas.fill(tiny_skia::Color::from_rgba8(red, green, blue, u8::MAX));
    canvas
}

pub(super) fn canvas_of(picture: &RgbImage) -> Pixmap {
    let mut canvas = canvas([picture.width() as f32, picture.height() as f32], Color::WHITE);
    canvas.data_mut().chunks_mut(4).zip(picture.pixels()).for_each(|(to, from)| to[..3].copy_from_slice(&from.0));
    canvas
}

/// A radius of half its sides or more makes a square a circle.
pub(super) fn rounded(rect: Rect, radius: f32) -> Option<Path> {
    let radius = radius.min(rect.width / 2.0).min(rect.height / 2.0);
    let corners = [(rect.x, rect.y), (rect.right(), rect.y), (rect.right(), rect.bottom()), (rect.x, rect.bottom())];
    // The way that the outline runs as it reaches each corner.
    let ways = [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)];
    let mut path = PathBuilder::new();
    path.move_to(rect.x, rect.y + radius);
    for ((x, y), (dx, dy)) in corners.into_iter().zip(ways) {
        let (near, far) = (radius * ARC, radius);
        path.line_to(x - dx * far, y - dy * far);
        path.cubic_to(x - dx * near, y - dy * near, x - dy * near, y + dx * near, x - dy * far, y + dx * far);
    }
    path.close();
    path.finish()
}

/// Rotates by the angle whose half has this `tangent`, then translates to `to`. The half-angle formula avoids `sin` and
/// `cos`, whose results differ between systems.
pub(super) fn rotation(tangent: f32, to: [f32; 2]) -> Transform {
    let [cos, sin] = [1.0 - tangent * tangent, 2.0 * tangent].map(|part| part / (1.0 + tangent * tangent));
    Transform::from_row(cos, sin, -sin, cos, to[0], to[1])
}

pub(super) fn fill(canvas: &mut Pixmap, rect: Rect, radius: f32, [red, green, blue, alpha]: [u8; 4], at: Transform) {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    fill_with(canvas, rect, radius, &paint, at);
}

pub(super) fn fill_with(canvas: &mut Pixmap, rect: Rect, radius: f32, paint: &Paint<'_>, at: Transform) {
    if let Some(path) = rounded(rect, radius) {
        canvas.fill_path(&path, paint, FillRule::Winding, at, None);
    }
}

pub(super) fn shadow(canvas: &mut Pixmap, rect: Rect, radius: f32, at: Transform) {
    for spread in [1.0, 3.0, 5.0] {
        fill(canvas, rect.inset(-spread, -spread), radius + spread, [0, 0, 0, 16], at.post_translate(1.0, 2.0));
    }
}
