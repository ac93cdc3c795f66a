//! Ground truth: the bounding box of each word's ink, and the polygons around words and fields.

use super::display::{FieldLabel, Widget};
use crate::dataset::row::record;

pub(super) type Point = [f32; 2];

/// The least change of grey that is surely ink. What is fainter lies at its edge, within a polygon's margin.
pub(super) const VISIBLE: u8 = 40;

#[inline(always)]
pub(super) fn grey([red, green, blue]: [u8; 3]) -> u8 {
    ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue) + 128) >> 8) as u8
}

record! {
    struct Field {
        /// Unique on its page.
        name: String,
        kind: String,
        widget: Widget,
        value: String,
        /// Where the value starts in its page's text. Null for a tick, or if the page has no text.
        start: Option<i64>,
        /// `x0, y0, x1, y1, ...` in pixels, clockwise from the top left.
        polygon: Vec<f64>,
        /// None for a tick.
        words: Vec<WordBox>,
    }
}

impl Field {
    /// Its own, and each word's.
    pub(super) fn polygons(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        [&mut self.polygon].into_iter().chain(self.words.iter_mut().map(|word| &mut word.polygon))
    }
}

/// Moves each corner of `polygon`, to a tenth of a pixel.
pub(super) fn move_corners(polygon: &mut [f64], destination: impl Fn(Point) -> Point) {
    for corner in polygon.as_chunks_mut::<2>().0 {
        *corner = destination(corner.map(|at| at as f32)).map(|at| (f64::from(at) * 10.0).round() / 10.0);
    }
}

record! {
    struct WordBox {
        text: String,
        polygon: Vec<f64>,
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    pub fn point(at: Point) -> Self {
        Self { low: at, high: at }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { low: self.low.map(|edge| edge - by), high: self.high.map(|edge| edge + by) }
    }

    pub fn holds(self, at: Point) -> bool {
        (0..2).all(|axis| (self.low[axis]..=self.high[axis]).contains(&at[axis]))
    }

    pub fn corners(self) -> [Point; 4] {
        [self.low, [self.high[0], self.low[1]], self.high, [self.low[0], self.high[1]]]
    }
}

/// How the page's axes run in the image near one field, as two directions of length 1.
#[derive(Clone, Copy)]
pub(super) struct LocalAxes {
    pub across: Point,
    pub down: Point,
}

impl LocalAxes {
    const UPRIGHT: Self = Self { across: [1.0, 0.0], down: [0.0, 1.0] };

    fn image_to_page(self, [x, y]: Point) -> Point {
        let Self { across, down } = self;
        let area = across[0] * down[1] - across[1] * down[0];
        [(x * down[1] - y * down[0]) / area, (y * across[0] - x * across[1]) / area]
    }

    fn page_to_image(self, [along, below]: Point) -> Point {
        [0, 1].map(|axis| along * self.across[axis] + below * self.down[axis])
    }
}

/// The box around some ink: along the page's axes, and along the image's.
#[derive(Clone, Copy)]
pub(super) struct Ink {
    pub on_page: Bounds,
    pub in_image: Bounds,
}

impl Ink {
    /// The square of one pixel.
    pub fn pixel(x: u32, y: u32, frame: LocalAxes) -> Self {
        let centre = [x as f32 + 0.5, y as f32 + 0.5];
        Self {
            on_page: Bounds::point(frame.image_to_page(centre)).grown(0.5),
            in_image: Bounds::point(centre).grown(0.5),
        }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { on_page: self.on_page.grown(by), in_image: self.in_image.grown(by) }
    }

    pub fn upright(bounds: Bounds) -> Self {
        Self { on_page: bounds, in_image: bounds }
    }

    pub fn union(self, other: Self) -> Self {
        Self { on_page: self.on_page.union(other.on_page), in_image: self.in_image.union(other.in_image) }
    }
}

/// The ink of each word of each line. A tick is one word with no text.
pub(super) type InkLines = Vec<Vec<(Option<String>, Ink)>>;

/// The ink of a field or of a printed text, in lines of which none is empty.
#[derive(Clone)]
pub(super) struct Inked<L> {
    pub label: L,
    pub lines: InkLines,
    pub frame: LocalAxes,
    /// Pixels between the ink and its polygon, which OCR needs around a crop.
    pub margin: f32,
}

pub(super) type FieldInk = Inked<FieldLabel>;

impl FieldInk {
    pub fn field(&self, start: Option<i64>, image: (u32, u32)) -> Field {
        let FieldLabel { name, kind, widget, value } = self.label.clone();
        Field { name, kind, widget, value, start, polygon: self.outline(image), words: self.words(image) }
    }
}

impl<L> Inked<L> {
    /// `None` if there is no ink.
    pub fn upright(label: L, mut lines: InkLines) -> Option<Self> {
        lines.retain(|line| !line.is_empty());
        (!lines.is_empty()).then_some(Self { label, lines, frame: LocalAxes::UPRIGHT, margin: 3.0 })
    }

    /// The polygon around all of it, in an image of this size.
    pub fn outline(&self, image: (u32, u32)) -> Vec<f64> {
        let lines: Vec<Ink> =
            self.lines.iter().filter_map(|line| line.iter().map(|(_, ink)| *ink).reduce(Ink::union)).collect();
        self.polygon(&lines, image)
    }

    pub fn words(&self, image: (u32, u32)) -> Vec<WordBox> {
        let word = |(text, ink): &(Option<String>, Ink)| {
            Some(WordBox { text: text.clone()?, polygon: self.polygon(&[*ink], image) })
        };
        self.lines.iter().flatten().filter_map(word).collect()
    }

    /// The outline of `lines` as it lies in the image. A tilted box has corners that stand far from any ink,
    /// and those are cut off.
    fn polygon(&self, lines: &[Ink], (width, height): (u32, u32)) -> Vec<f64> {
        let mut corners = match lines {
            [line] => line.on_page.grown(self.margin).corners().to_vec(),
            _ => outline(&lines.iter().map(|line| line.on_page.grown(self.margin)).collect::<Vec<_>>()),
        };
        corners.iter_mut().for_each(|corner| *corner = self.frame.page_to_image(*corner));
        let reach =
            lines.iter().map(|line| line.in_image).fold(lines[0].in_image, Bounds::union).grown(self.margin + 0.5);
        for (axis, size) in [width, height].into_iter().enumerate() {
            clip(&mut corners, |corner| corner[axis] - reach.low[axis].max(0.0));
            clip(&mut corners, |corner| reach.high[axis].min(size as f32) - corner[axis]);
        }
        // No coordinate is negative, so this rounds to a tenth without a call to the maths library.
        let rounded = |at: f32| f64::from((f64::from(at) * 10.0 + 0.5) as u32) / 10.0;
        let mut corners: Vec<[f64; 2]> = corners.into_iter().map(|[x, y]| [rounded(x), rounded(y)]).collect();
        corners.dedup();
        corners.into_flattened()
    }
}

/// An outline around several lines, which steps in and out with each.
fn outline(lines: &[Bounds]) -> Vec<Point> {
    // One side from the top down. Where two lines share a height, the one that reaches further has it.
    let side = |edge: fn(&Bounds) -> f32, outwards: f32| {
        let mut corners = vec![[edge(&lines[0]), lines.iter().map(|line| line.low[1]).fold(f32::MAX, f32::min)]];
        for [upper, lower] in lines.array_windows() {
            let step = if (edge(upper) - edge(lower)) * outwards > 0.0 { upper.high[1] } else { lower.low[1] };
            let step = step.max(corners[corners.len() - 1][1]);
            corners.extend([[edge(upper), step], [edge(lower), step]]);
        }
        corners.push([edge(&lines[lines.len() - 1]), lines.iter().map(|line| line.high[1]).fold(f32::MIN, f32::max)]);
        corners
    };
    let mut corners = side(|line| line.high[0], 1.0);
    corners.extend(side(|line| line.low[0], -1.0).into_iter().rev());
    corners.rotate_right(1);
    corners
}

/// Clips a polygon to the half-plane where the linear function `signed_distance` is not negative (Sutherland-Hodgman).
fn clip(corners: &mut Vec<Point>, signed_distance: impl Fn(Point) -> f32) {
    if corners.iter().all(|corner| signed_distance(*corner) >= 0.0) {
        return;
    }
    let mut kept = Vec::with_capacity(corners.len() + 1);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (here, there) = (signed_distance(from), signed_distance(to));
        if here >= 0.0 {
            kept.push(from);
        }
        if here * there < 0.0 {
            kept.push([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * here / (here - there)));
        }
    }
    *corners = kept;
}
