//! Rasterises a display list. A page's pixels and its polygons come from the same bitmaps, so they always agree.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch};
use image::RgbImage;
use tiny_skia::{FillRule, LineCap, LineJoin, Mask, Pixmap, Stroke, Transform};

use super::canvas::Canvas;
use super::display::{Color, Item, Mark, Pen, Rect, Text, Trace};
use super::planes::Pixels;
use super::text::{Bitmap, Fonts};
use super::transcript::Transcript;
use super::truth::{Bounds, Field, FieldInk, Ink, InkLines};
use super::turn::Turn;

/// In points, how far a pen goes between pressing hard and pressing lightly.
const PRESSURE_WAVE: f32 = 3.5;

/// Says where on the page a pixel of an upright mark goes.
trait Placement: Fn(i32, i32) -> (i32, i32) + Copy {}

impl<F: Fn(i32, i32) -> (i32, i32) + Copy> Placement for F {}

/// Pixels, and where the fields lie on them.
#[derive(Clone)]
pub(crate) struct Page<P = Canvas> {
    pub(super) pixels: P,
    pub(super) inked: Vec<FieldInk>,
    /// `None` where not all of the page's text is known, as on an imported form.
    pub(super) transcript: Option<Transcript>,
}

impl From<Page> for Page<Pixels> {
    fn from(Page { pixels, inked, transcript }: Page) -> Self {
        Self { pixels: Pixels::Drawn(pixels), inked, transcript }
    }
}

impl Page<Pixels> {
    pub(super) fn into_rgb(self) -> Page<RgbImage> {
        Page { pixels: self.pixels.into_rgb(), inked: self.inked, transcript: self.transcript }
    }
}

impl Page<RgbImage> {
    pub(super) fn fields(&self) -> Vec<Field> {
        self.fields_within(self.pixels.dimensions())
    }
}

impl<P> Page<P> {
    /// The fields, given the size of the image.
    pub(super) fn fields_within(&self, image: (u32, u32)) -> Vec<Field> {
        let start = |inked: &FieldInk| self.transcript.as_ref()?.start_of(&inked.label.name);
        self.inked.iter().map(|inked| inked.field(start(inked), image)).collect()
    }
}

impl Page {
    pub(super) fn blank(width: u32, height: u32) -> Self {
        Self::on(Canvas::white(width, height))
    }

    /// A page with no fields.
    pub(super) fn picture(pixels: RgbImage) -> Self {
        Self::on(Canvas::Rgb(pixels))
    }

    pub(super) fn on(pixels: Canvas) -> Self {
        Self { pixels, inked: Vec::new(), transcript: None }
    }

    pub(super) fn fields(&self) -> Vec<Field> {
        self.fields_within(self.pixels.dimensions())
    }

    /// Draws `item` at `scale` pixels to the point, and records it if it is a field.
    pub(super) fn draw(&mut self, item: &Item, scale: f32, fonts: &Fonts) {
        let lines = self.print(item, scale, fonts);
        self.record(item, lines);
    }

    /// Draws `item`, and gives the ink of its words.
    pub(super) fn print(&mut self, item: &Item, scale: f32, fonts: &Fonts) -> InkLines {
        self.ink(item, scale, fonts, |x, y| (x, y))
    }

    /// As [`Self::draw`], for writing that is turned about the centre of `rect`.
    pub(super) fn draw_turned(&mut self, item: &Item, turn: Turn, rect: Rect, scale: f32, fonts: &Fonts) {
        if turn == Turn::NONE {
            return self.draw(item, scale, fonts);
        }
        let centre = [rect.x + rect.width / 2.0, rect.middle()].map(|at| (at * scale) as i32);
        let lines = self.ink(item, scale, fonts, |x, y| {
            let [right, down] = turn.point([(x - centre[0]) as f32, (y - centre[1]) as f32]);
            (centre[0] + right as i32, centre[1] + down as i32)
        });
        // An outline steps only around lines that run from the top down, so these count as one.
        self.record(item, vec![lines.concat()]);
    }

    fn record(&mut self, item: &Item, lines: InkLines) {
        self.inked.extend(item.field_label.clone().and_then(|field_label| FieldInk::upright(field_label, lines)));
    }

    fn ink(&mut self, item: &Item, scale: f32, fonts: &Fonts, place: impl Placement) -> InkLines {
        match &item.mark {
            Mark::Rect(rect) => {
                self.rect(*rect, scale, item.color);
                Vec::new()
            }
            Mark::Text(text) => self.text(text, scale, item, fonts, place),
            Mark::Traces(lines, pen) => {
                let mut word = |trace: &Trace| {
                    Some((trace.text.clone(), self.blend(&rasterise_trace(trace, pen, scale)?, 0, 0, item, place)?))
                };
                lines.iter().map(|line| line.iter().filter_map(&mut word).collect()).collect()
            }
        }
    }

    /// Edges fall on whole pixels, so rules are crisp and all of one weight.
    fn rect(&mut self, rect: Rect, scale: f32, color: Color) {
        let span = |start: f32, length: f32, limit: u32| {
            let first = (start * scale).round();
            let last = if length < 3.0 {
                first + (length * scale).round().max(1.0)
            } else {
                ((start + length) * scale).round()
            };
            (first as u32).min(limit) as usize..(last as u32).min(limit) as usize
        };
        let (width, height) = self.pixels.dimensions();
        self.pixels.fill(span(rect.x, rect.width, width), span(rect.y, rect.height, height), color.0);
    }

    fn text(&mut self, text: &Text, scale: f32, item: &Item, fonts: &Fonts, place: impl Placement) -> InkLines {
        let mut lines = Vec::new();
        for line in &text.lines {
            // A line starts on a whole pixel, so that a value looks the same wherever its box lies.
            let start = line.iter().flat_map(|word| &word.glyphs).next().map_or(0.0, |glyph| glyph.x * scale);
            let nudge = start.round() - start;
            let mut words = Vec::new();
            for word in line {
                let glyphs = word.glyphs.iter().filter_map(|glyph| {
                    let quarters = ((glyph.x * scale + nudge) * 4.0).round() as i32;
                    let bitmap = fonts.bitmap(glyph.face, glyph.id, text.size * scale, quarters.rem_euclid(4) as u8);
                    self.blend(&bitmap, quarters.div_euclid(4), (glyph.y * scale).round() as i32, item, place)
                });
                words.extend(glyphs.reduce(Ink::union).map(|ink| (Some(word.text.clone()), ink)));
            }
            lines.push(words);
        }
        lines
    }

    /// Alpha-blends `bitmap` with its origin at `x`, `y`. Returns the bounding box of the covered pixels. For a field,
    /// only those count whose ink is visible, unless the page is too dark for any to show.
    fn blend(&mut self, bitmap: &Bitmap, x: i32, y: i32, item: &Item, place: impl Placement) -> Option<Ink> {
        let (left, top) = (x + bitmap.left, y + bitmap.top);
        let place = |right: u16, down: u16| place(left + i32::from(right), top + i32::from(down));
        // The least and the greatest x and y: of what is covered, and of what is visible.
        let mut boxes = [[i32::MAX, i32::MAX, i32::MIN, i32::MIN]; 2];
        if item.field_label.is_some() {
            let [mut covered, mut visible] = boxes;
            let enclose = |[left, top, right, bottom]: [i32; 4], x: i32, y: i32| {
                [x.min(left), y.min(top), x.max(right), y.max(bottom)]
            };
            self.pixels.blend(&bitmap.covered, item.color.0, place, |x, y, is_visible| {
                covered = enclose(covered, x, y);
                visible = select_unpredictable(is_visible, enclose(visible, x, y), visible);
            });
            boxes = [covered, visible];
        } else {
            self.pixels.blend(&bitmap.covered, item.color.0, place, |_, _, _| {});
            let [first_x, first_y, last_x, last_y] = bitmap.extremes?.map(i32::from);
            boxes[0] = [left + first_x, top + first_y, left + last_x, top + last_y];
        }
        let [left, top, right, bottom] =
            boxes.into_iter().rfind(|[left, _, right, _]| left <= right)?.map(|at| at as f32);
        Some(Ink::upright(Bounds { low: [left, top], high: [right + 1.0, bottom + 1.0] }))
    }
}

/// The pixels of a canvas that is painted all over.
pub(super) fn opaque(canvas: &Pixmap) -> RgbImage {
    let mut image = RgbImage::new(canvas.width(), canvas.height());
    let pixels = image.as_chunks_mut::<3>().0.iter_mut().zip(canvas.data().as_chunks::<4>().0);
    dispatch!(Level::new(), _ => pixels.for_each(|(out, [red, green, blue, _])| *out = [*red, *green, *blue]));
    image
}

fn rasterise_trace(trace: &Trace, pen: &Pen, scale: f32) -> Option<Bitmap> {
    let path = trace.path.clone().transform(Transform::from_scale(scale, scale))?;
    let nib = Stroke {
        width: trace.width * scale,
        line_cap: LineCap::Round,
        line_join: LineJoin::Round,
        ..Stroke::default()
    };
    let line = (trace.width > 0.0).then(|| path.stroke(&nib, 1.0)).flatten();
    let bounds = path.bounds().outset(nib.width + 1.0, nib.width + 1.0)?.round_out()?;
    let mut mask = Mask::new(bounds.width(), bounds.height())?;
    let width = bounds.width() as usize;
    for shape in trace.filled.then_some(&path).into_iter().chain(&line) {
        mask.fill_path(
            shape,
            FillRule::Winding,
            true,
            Transform::from_translate(-bounds.x() as f32, -bounds.y() as f32),
        );
    }
    let ink = |(at, share): (usize, &u8)| {
        if *share == 0 {
            return 0;
        }
        let [x, y] = [bounds.x() + (at % width) as i32, bounds.y() + (at / width) as i32]
            .map(|at| at as f32 / scale / PRESSURE_WAVE);
        Bitmap::quantise(f32::from(*share) / 255.0 * (1.0 - pen.lightness * (1.0 + pen.wave.at(x, y))))
    };
    Some(Bitmap::new([bounds.x(), bounds.y()], width, mask.data().iter().enumerate().map(ink)))
}
