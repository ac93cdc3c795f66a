//! How much of a word some boxes hide.

use super::submission::Edges;

/// In pixels. A polygon lies 3 outside its ink, whose outermost pixel is faint. Tesseract's word boxes lie 3 to 4 inside.
const INSET: f32 = 4.0;
const SAMPLE_STEP: usize = 2;

/// The share of the ink inside `polygon`, which runs clockwise, that lies under any of `boxes`.
pub(super) fn hidden_share(polygon: &[f32], boxes: &[Edges]) -> f64 {
    let corners: &[[f32; 2]] = polygon.as_chunks().0;
    let grow = |[left, top, right, bottom]: Edges, [x, y]: &[f32; 2]| {
        [left.min(*x), top.min(*y), right.max(*x), bottom.max(*y)]
    };
    let [left, top, right, bottom] = corners.iter().fold([f32::MAX, f32::MAX, f32::MIN, f32::MIN], grow);
    let near: Vec<&Edges> =
        boxes.iter().filter(|own| own[0] < right && own[2] > left && own[1] < bottom && own[3] > top).collect();
    if near.is_empty() {
        return 0.0;
    }
    let steps = |from: f32, to: f32| (from as i32..to as i32).step_by(SAMPLE_STEP).map(|at| at as f32 + 0.5);
    let grid = steps(top, bottom).flat_map(|y| steps(left, right).map(move |x| [x, y]));
    let mut points: Vec<[f32; 2]> = grid.filter(|point| is_well_inside(*point, corners)).collect();
    if points.is_empty() {
        points.push([(left + right) / 2.0, (top + bottom) / 2.0]);
    }
    let is_hidden =
        |[x, y]: &&[f32; 2]| near.iter().any(|own| (own[0]..=own[2]).contains(x) && (own[1]..=own[3]).contains(y));
    points.iter().filter(is_hidden).count() as f64 / points.len() as f64
}

/// A word's polygon is convex, so this holds if the point is far enough to the right of every side.
fn is_well_inside([x, y]: [f32; 2], corners: &[[f32; 2]]) -> bool {
    corners.iter().zip(corners.iter().cycle().skip(1)).all(|(from, to)| {
        let side = [to[0] - from[0], to[1] - from[1]];
        let length = side[0].hypot(side[1]);
        // Corners are rounded to a tenth of a pixel, so a very short side has no sure direction.
        length < 2.0 || side[0] * (y - from[1]) - side[1] * (x - from[0]) >= INSET * length
    })
}
