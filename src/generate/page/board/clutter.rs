//! Scatters many small objects, turned and overlapping: over a table, or over a noticeboard beside a safe.
//!
//! An object may cover another's paper, and never its words.

use image::RgbImage;
use tiny_skia::{Pixmap, Transform};

use super::shapes::{fill, rotation, shadow, speck};
use super::{Composed, RenderedPanel, composite, moved, surface};
use crate::base::seed::{Seed, Stream};
use crate::generate::page::display::Rect;
use crate::generate::page::encode::ImageFormat;
use crate::generate::page::truth::Field;

/// How many objects stand in a column, and so how many the safe holds.
pub(crate) const OBJECTS_A_COLUMN: usize = 4;
/// In pixels.
const SPACING: f32 = 22.0;
const EDGE: f32 = 44.0;
const SAFE_DOOR: f32 = 84.0;
const FURTHEST_SHIFT: f32 = 26.0;
/// As the tangent of half the angle: about 30 degrees.
const STEEPEST_TILT: f32 = 0.27;
/// Each is a little tidier than the one before, and the last is upright and centred.
const ATTEMPTS: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    Table,
    /// The safe holds the first column of objects, or else the last.
    BoardAndSafe {
        is_safe_first: bool,
    },
}

pub(super) fn scatter(
    objects: &[RenderedPanel],
    setting: Setting,
    background: Option<&RgbImage>,
    seed: Seed,
) -> Composed {
    let pitch = objects.iter().flat_map(RenderedPanel::size).fold(0.0, f32::max) + SPACING;
    let columns = objects.len().div_ceil(OBJECTS_A_COLUMN);
    let height = OBJECTS_A_COLUMN as f32 * pitch + 2.0 * EDGE;
    let mut lefts: Vec<f32> = (0..columns).map(|column| EDGE + column as f32 * pitch).collect();
    let mut canvas = match setting {
        Setting::Table => {
            let size = [columns as f32 * pitch + 2.0 * EDGE, height];
            let mut table = surface::material(size, background, seed);
            surface::add_props(&mut table, 0.0, seed);
            table
        }
        Setting::BoardAndSafe { is_safe_first } => {
            let board_width = (columns - 1) as f32 * pitch + 2.0 * EDGE;
            let safe_width = pitch + 2.0 * EDGE + SAFE_DOOR;
            let [board_x, safe_x] = if is_safe_first { [safe_width, 0.0] } else { [0.0, board_width] };
            lefts = (0..columns - 1).map(|column| board_x + EDGE + column as f32 * pitch).collect();
            lefts.insert(if is_safe_first { 0 } else { columns - 1 }, safe_x + EDGE);
            let mut wall = surface::material([board_width + safe_width, height], background, seed);
            draw_board(&mut wall, Rect::new(board_x, 0.0, board_width, height).inset(10.0, 10.0), seed);
            draw_safe(&mut wall, Rect::new(safe_x, 0.0, safe_width, height).inset(10.0, 10.0));
            wall
        }
    };
    let mut order: Vec<usize> = (0..objects.len()).collect();
    order.sort_by_key(|at| seed.at(*at as u64).stream("depth").bits());
    let mut fields: Vec<Vec<Field>> = vec![Vec::new(); objects.len()];
    for at in order {
        let (column, row) = (at / OBJECTS_A_COLUMN, at % OBJECTS_A_COLUMN);
        let centre = [lefts[column] + pitch / 2.0, EDGE + (row as f32 + 0.5) * pitch];
        let place = place(&objects[at], centre, pitch, &fields, &mut seed.at(at as u64).stream("place"));
        fields[at] = composite(&mut canvas, &objects[at], place);
        let is_on_board = match setting {
            Setting::Table => false,
            Setting::BoardAndSafe { is_safe_first: true } => column > 0,
            Setting::BoardAndSafe { is_safe_first: false } => column + 1 < columns,
        };
        if is_on_board {
            let pin = Rect::new(objects[at].size()[0] - 20.0, -6.0, 14.0, 14.0);
            fill(&mut canvas, pin, 7.0, [226, 40, 40, 255], place);
        }
    }
    (canvas, fields.concat(), ImageFormat::Jpeg)
}

/// Where `object` goes, near `centre`. It covers no word of `earlier`, and its own words stay out of the way of a
/// neighbour that is upright and centred, so the last attempt always serves.
fn place(
    object: &RenderedPanel,
    centre: [f32; 2],
    pitch: f32,
    earlier: &[Vec<Field>],
    random: &mut Stream,
) -> Transform {
    let [width, height] = object.size();
    let words = |fields: &[Field]| {
        Vec::from_iter(fields.iter().flat_map(|field| &field.words).map(|word| word.polygon.clone()))
    };
    let (own_words, earlier_words) =
        (words(&object.page.fields()), Vec::from_iter(earlier.iter().flat_map(|fields| words(fields))));
    let attempt = |number: u32| {
        let freedom = 1.0 - number as f32 / ATTEMPTS as f32;
        let shifted = centre.map(|at| at + random.between(-FURTHEST_SHIFT, FURTHEST_SHIFT) * freedom);
        let tilt = random.between(0.3, 1.0) * STEEPEST_TILT * freedom * random.pick(&[-1.0, 1.0]);
        rotation(tilt, shifted).pre_translate(-width / 2.0, -height / 2.0)
    };
    let is_clear = |place: &Transform| {
        let mut outline = [0.0, 0.0, width, 0.0, width, height, 0.0, height].map(f64::from);
        moved(&mut outline, *place);
        let stays_near = |word: &Vec<f64>| {
            let mut word = word.clone();
            moved(&mut word, *place);
            word.iter()
                .zip(centre.iter().cycle())
                .all(|(at, middle)| (*at as f32 - middle).abs() <= (pitch + SPACING) / 2.0)
        };
        own_words.iter().all(stays_near) && earlier_words.iter().all(|word| are_apart(&outline, word))
    };
    let upright = Transform::from_translate(centre[0] - width / 2.0, centre[1] - height / 2.0);
    (0..ATTEMPTS).map(attempt).find(is_clear).unwrap_or(upright)
}

/// Whether a side of one of two convex, clockwise polygons has all of the other outside it.
fn are_apart(first: &[f64], second: &[f64]) -> bool {
    let separates = |own: &[[f64; 2]], other: &[[f64; 2]]| {
        own.iter().zip(own.iter().cycle().skip(1)).any(|(from, to)| {
            other.iter().all(|[x, y]| (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]) < 0.0)
        })
    };
    let [first, second] = [first, second].map(|polygon| polygon.as_chunks::<2>().0);
    separates(first, second) || separates(second, first)
}

/// Cork in a wooden frame.
fn draw_board(wall: &mut Pixmap, frame: Rect, seed: Seed) {
    let (cork, upright) = (frame.inset(14.0, 14.0), Transform::identity());
    shadow(wall, frame, 4.0, upright);
    fill(wall, frame, 4.0, [104, 68, 38, 255], upright);
    fill(wall, cork, 0.0, [200, 156, 100, 255], upright);
    let mut random = seed.stream("cork");
    for _ in 0..2500 {
        let (x, y) = (random.between(cork.x, cork.right() - 5.0), random.between(cork.y, cork.bottom() - 4.0));
        let area = Rect::new(x, y, random.between(2.0, 5.0), random.between(2.0, 4.0));
        speck(wall, area, *random.pick(&[[150, 104, 58, 150], [226, 190, 138, 150]]));
    }
}

/// A steel box with a dark inside, and the edge of its door with a dial, a handle and bolts.
fn draw_safe(wall: &mut Pixmap, body: Rect) {
    const STEEL: [u8; 4] = [128, 136, 146, 255];
    const BRIGHT: [u8; 4] = [214, 218, 224, 255];
    const DARK: [u8; 4] = [34, 38, 44, 255];
    let upright = Transform::identity();
    let inside = Rect { width: body.width - SAFE_DOOR, ..body }.inset(16.0, 16.0);
    shadow(wall, body, 16.0, upright);
    fill(wall, body, 16.0, STEEL, upright);
    fill(wall, inside, 6.0, DARK, upright);
    let door = Rect { x: inside.right() + 8.0, width: SAFE_DOOR, ..inside };
    fill(wall, door, 8.0, [92, 100, 110, 255], upright);
    for share in [0.1, 0.2, 0.8, 0.9] {
        fill(wall, Rect::new(door.x - 12.0, door.y + share * door.height - 8.0, 34.0, 16.0), 6.0, BRIGHT, upright);
    }
    let disc = |radius: f32| Rect::new(-radius, -radius, 2.0 * radius, 2.0 * radius);
    let [dial, handle] = [0.42, 0.58].map(|share| [door.x + door.width / 2.0, door.y + share * door.height]);
    for (radius, color) in [(38.0, BRIGHT), (34.0, DARK), (17.0, BRIGHT)] {
        fill(wall, disc(radius), radius, color, rotation(0.0, dial));
    }
    // The tangents of half of 0, 30, 60 and 90 degrees, and of their opposites.
    for tangent in [0.0, 0.268, 0.577, 1.0, -0.268, -0.577] {
        for y in [-32.0, 23.0] {
            fill(wall, Rect::new(-1.0, y, 2.0, 9.0), 0.0, BRIGHT, rotation(tangent, dial));
        }
    }
    for tangent in [0.0, 0.577, -0.577] {
        fill(wall, Rect::new(-4.0, -38.0, 8.0, 76.0), 4.0, BRIGHT, rotation(tangent, handle));
    }
    fill(wall, disc(11.0), 11.0, DARK, rotation(0.0, handle));
}
