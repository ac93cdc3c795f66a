//! Drawing primitives over tiny-skia: rounded rectangles, rotations and shadows.

use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Transform};

use crate::generate::page::display::Rect;

/// How far a curve's control points lie from a corner, as a share of the radius, for it to follow a circle.
const ARC: f32 = 0.4477;

/// A shadow is so many pixels right of and below what casts it.
pub(super) const SHADOW_OFFSET: [f32; 2] = [1.0, 2.0];
/// It is made of layers, which each reach so many pixels further than what casts it and are this opaque.
pub(super) const SHADOW_SPREADS: [f32; 3] = [1.0, 3.0, 5.0];
pub(super) const SHADOW_ALPHA: u8 = 16;

/// A canvas that is still to be painted all over.
pub(super) fn canvas([width, height]: [f32; 2]) -> Pixmap {
    Pixmap::new(width.ceil() as u32, height.ceil() as u32).expect("the size is not zero")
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
    if let Some(path) = rounded(rect, radius) {
        canvas.fill_path(&path, &paint, FillRule::Winding, at, None);
    }
}

/// Blends `color` into the whole pixels that `rect` touches, which lie within the canvas. For thousands of small marks,
/// this is much faster than [`fill`].
pub(super) fn speck(canvas: &mut Pixmap, rect: Rect, color: [u8; 4]) {
    let (width, alpha) = (canvas.width() as usize, u16::from(color[3]));
    let pixels = canvas.data_mut().as_chunks_mut::<4>().0;
    for y in rect.y as usize..rect.bottom() as usize {
        for pixel in &mut pixels[y * width..][rect.x as usize..rect.right() as usize] {
            for (own, added) in pixel[..3].iter_mut().zip(color) {
                *own = ((u16::from(*own) * (255 - alpha) + u16::from(added) * alpha) / 255) as u8;
            }
        }
    }
}

pub(super) fn shadow(canvas: &mut Pixmap, rect: Rect, radius: f32, at: Transform) {
    let at = at.post_translate(SHADOW_OFFSET[0], SHADOW_OFFSET[1]);
    // What casts the shadow will cover its middle, so that is left out.
    let hidden = rounded(rect.inset(4.0, 4.0), radius).filter(|_| rect.width.min(rect.height) > 100.0);
    let mut paint = Paint::default();
    paint.set_color_rgba8(0, 0, 0, SHADOW_ALPHA);
    for spread in SHADOW_SPREADS {
        let mut ring = PathBuilder::new();
        rounded(rect.inset(-spread, -spread), radius + spread)
            .iter()
            .chain(&hidden)
            .for_each(|path| ring.push_path(path));
        if let Some(ring) = ring.finish() {
            canvas.fill_path(&ring, &paint, FillRule::EvenOdd, at, None);
        }
    }
}
