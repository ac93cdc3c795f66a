//! Draws a table top as a background, with props such as a mug or a pen at its two ends.

use fearless_simd::{Level, dispatch};
use image::imageops::FilterType;
use image::{DynamicImage, RgbImage};
use tiny_skia::Pixmap;

use super::shapes::{canvas, fill, rotation, shadow};
use crate::base::seed::Seed;
use crate::generate::page::canvas::Canvas;
use crate::generate::page::display::Rect;
use crate::generate::page::noise::{Noise, ease, lerp};
use crate::generate::page::planes::byte;

/// The width in pixels that is kept for props at each end.
pub(super) const MARGIN: f32 = 170.0;
/// The height of the grain, in pixels.
const GRAIN_ROWS: usize = 4;
/// Each is a colour, and how many times longer than wide its grain is.
const MATERIALS: [([u8; 3], f32); 5] = [
    ([176, 132, 88], 40.0),
    ([112, 78, 54], 40.0),
    ([206, 184, 150], 30.0),
    ([150, 154, 158], 1.0),
    ([70, 92, 104], 1.0),
];
const COLORS: [[u8; 4]; 5] =
    [[178, 52, 48, 255], [40, 84, 148, 255], [232, 228, 218, 255], [44, 48, 54, 255], [214, 160, 44, 255]];
const METAL: [u8; 4] = [186, 190, 196, 255];
const DARK: [u8; 4] = [52, 34, 24, 255];

/// A rounded box: its centre, its size, its radius, and its colour unless it takes the thing's own.
type RoundedBox = ([f32; 2], [f32; 2], f32, Option<[u8; 4]>);

const MUG: &[RoundedBox] = &[
    ([56.0, 0.0], [44.0, 18.0], 9.0, None),
    ([0.0, 0.0], [104.0, 104.0], 52.0, None),
    ([0.0, 0.0], [90.0, 90.0], 45.0, Some([0, 0, 0, 50])),
    ([1.0, 2.0], [80.0, 80.0], 40.0, Some(DARK)),
    ([-14.0, -16.0], [20.0, 8.0], 4.0, Some([255, 255, 255, 50])),
];
const PEN: &[RoundedBox] = &[
    ([0.0, 76.0], [5.0, 24.0], 3.0, Some(METAL)),
    ([0.0, 0.0], [13.0, 150.0], 6.0, None),
    ([0.0, -22.0], [13.0, 5.0], 0.0, Some(METAL)),
    ([0.0, -50.0], [4.0, 42.0], 2.0, Some(METAL)),
];
const KEY: &[RoundedBox] = &[
    ([0.0, 22.0], [12.0, 72.0], 4.0, Some(METAL)),
    ([9.0, 44.0], [12.0, 7.0], 1.0, Some(METAL)),
    ([8.0, 28.0], [10.0, 7.0], 1.0, Some(METAL)),
    ([0.0, -26.0], [44.0, 42.0], 16.0, None),
    ([0.0, -35.0], [11.0, 11.0], 6.0, Some([0, 0, 0, 130])),
];
const NOTEBOOK: &[RoundedBox] = &[
    ([3.0, 3.0], [104.0, 140.0], 5.0, Some([240, 236, 224, 255])),
    ([0.0, 0.0], [104.0, 140.0], 5.0, None),
    ([34.0, 0.0], [6.0, 140.0], 0.0, Some([0, 0, 0, 110])),
    ([-46.0, 0.0], [2.0, 140.0], 0.0, Some([0, 0, 0, 60])),
];
const MOUSE: &[RoundedBox] = &[
    ([0.0, 0.0], [70.0, 116.0], 35.0, None),
    ([0.0, -34.0], [2.0, 48.0], 0.0, Some([0, 0, 0, 110])),
    ([0.0, -32.0], [8.0, 20.0], 4.0, Some(METAL)),
];
const COINS: &[RoundedBox] = &[
    ([-16.0, -10.0], [42.0, 42.0], 21.0, Some(METAL)),
    ([-16.0, -10.0], [32.0, 32.0], 16.0, Some([0, 0, 0, 30])),
    ([20.0, 22.0], [36.0, 36.0], 18.0, Some([190, 140, 70, 255])),
    ([20.0, 22.0], [27.0, 27.0], 14.0, Some([0, 0, 0, 30])),
];

/// Bare wood or stone, or else the user's `photograph`, cropped to fill the size.
pub(super) fn material(size: [f32; 2], photograph: Option<&RgbImage>, seed: Seed) -> Pixmap {
    if let Some(photograph) = photograph {
        let [width, height] = size.map(|length| length.ceil() as u32);
        let cropped = DynamicImage::from(photograph.clone()).resize_to_fill(width, height, FilterType::Triangle);
        let mut table = canvas(size);
        Canvas::Rgb(cropped.into_rgb8()).write_rgba(0, table.data_mut().as_chunks_mut().0);
        return table;
    }
    let &(color, stretch) = seed.stream("surface").pick(&MATERIALS);
    let grain = Noise::new(seed, "grain");
    let mut table = canvas(size);
    let columns: Vec<f32> = (0..table.width()).map(|x| x as f32).collect();
    let grain_columns: Vec<f32> = columns.iter().map(|x| x / GRAIN_ROWS as f32 / stretch).collect();
    let dimming: Vec<f32> = columns.iter().map(|x| 0.08 * x / size[0]).collect();
    let grain_row = grain.rows(&grain_columns);
    let (mut above, mut below) = (Vec::new(), grain_row(0));
    let rows = table.data_mut().as_chunks_mut::<4>().0.chunks_exact_mut(columns.len());
    dispatch!(Level::new(), _ => for (y, row) in rows.enumerate() {
        if y % GRAIN_ROWS == 0 {
            above = std::mem::replace(&mut below, grain_row((y / GRAIN_ROWS) as i64 + 1));
        }
        let (down, brightest) = (ease((y % GRAIN_ROWS) as f32 / GRAIN_ROWS as f32), 1.06 - 0.08 * y as f32 / size[1]);
        for ((pixel, dimming), (above, below)) in row.iter_mut().zip(&dimming).zip(above.iter().zip(&below)) {
            let light = brightest - dimming + 0.045 * lerp(*above, *below, down);
            let channel = |at: usize| u32::from(byte(f32::from(color[at]) * light)) << (8 * at);
            *pixel = (channel(0) | channel(1) | channel(2) | 0xFF00_0000).to_le_bytes();
        }
    });
    table
}

/// Nothing is put above `top`.
pub(super) fn add_props(table: &mut Pixmap, top: f32, seed: Seed) {
    let (size, mut random) = ([table.width() as f32, table.height() as f32], seed.stream("props"));
    let props = [MUG, PEN, KEY, NOTEBOOK, MOUSE, COINS];
    for slot in 0..4 {
        let parts = props[seed.named("things").permute(slot, props.len() as u64) as usize];
        let x = if slot % 2 == 0 { 0.42 * MARGIN } else { size[0] - 0.42 * MARGIN };
        let y = top + (size[1] - top) * ((slot / 2) as f32 * 0.5 + random.between(0.2, 0.3));
        let at = rotation(random.between(-0.45, 0.45), [x, y]);
        let prop_color = *random.pick(&COLORS);
        let rect =
            |([x, y], [width, height], ..): &RoundedBox| Rect::new(x - width / 2.0, y - height / 2.0, *width, *height);
        let solid = parts.iter().filter(|part| part.3.is_none_or(|color| color[3] == u8::MAX));
        solid.for_each(|part| shadow(table, rect(part), part.2, at));
        parts.iter().for_each(|part| fill(table, rect(part), part.2, part.3.unwrap_or(prop_color), at));
    }
}
