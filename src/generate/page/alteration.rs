//! Changes to a filled page: values that are left out or masked, and a notice across its top.

use image::{Rgb, RgbImage, imageops};
use imageproc::drawing::{draw_filled_rect_mut, draw_hollow_rect_mut};
use imageproc::filter::gaussian_blur_f32;
use imageproc::rect::Rect as PixelRect;

use super::display::{Color, Item, Mark, Rect};
use super::raster::Page;
use super::slot::Slot;
use super::text::{Align, Anchor, FontRole, Fonts, TextStyle};
use super::truth::Bounds;
use crate::base::choice::choice;
use crate::base::error::{Location, Result};

/// In points: the blur's standard deviation, and the side of a pixelated block. Values are about 10 points high.
const BLUR: f32 = 4.5;
const BLOCK: f32 = 8.0;
const NOTICE_COLOR: Color = Color([170, 16, 16]);
/// A shorter text, such as a count, may be in two fields by chance.
const SHORTEST_REPEAT: usize = 4;

choice! {
    /// How a value is covered.
    pub(crate) enum Mask {
        Box,
        Blur,
        Pixelate,
    }
}

/// The default changes nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Alteration<'a> {
    /// The keys of the applicant's values that the page must not give away.
    pub hidden: &'a [String],
    /// What covers them. With `None`, they are never written.
    pub mask: Option<Mask>,
    /// One line of text, and where the user gave it.
    pub notice: Option<(&'a str, &'a Location)>,
}

/// A field, and what is written in it.
pub(super) type Entry<'a> = (&'a Slot, String);

impl Alteration<'_> {
    /// Takes out of `fields` those that hold a hidden value, under its own key or under another.
    pub(super) fn take_hidden<'s>(&self, fields: &mut Vec<Entry<'s>>) -> Vec<Entry<'s>> {
        let has_key =
            |slot: &Slot| slot.whose.is_none() && slot.binding.keys().any(|key| self.hidden.contains(&key.name));
        let mut hidden: Vec<Entry<'s>> = fields.extract_if(.., |(slot, _)| has_key(slot)).collect();
        let is_repeat = |value: &str| value.len() >= SHORTEST_REPEAT && hidden.iter().any(|(_, own)| own == value);
        let repeats: Vec<Entry<'s>> = fields.extract_if(.., |(_, value)| is_repeat(value)).collect();
        hidden.extend(repeats);
        hidden
    }
}

impl Page {
    /// Covers `rect` and the ink of every field from the position `first` on, which are then no fields.
    pub(super) fn mask(&mut self, mask: Mask, rect: Rect, first: usize, scale: f32) {
        let own = Bounds { low: [rect.x * scale, rect.y * scale], high: [rect.right() * scale, rect.bottom() * scale] };
        let ink = self.inked.drain(first..).flat_map(|field| field.lines.concat()).map(|(_, ink)| ink.in_image);
        let Bounds { low, high } = ink.map(|bounds| bounds.grown(2.0)).fold(own, Bounds::union);
        let [x, y] = low.map(|at| at as u32);
        let mut area =
            imageops::crop_imm(self.pixels.rgb_mut(), x, y, high[0] as u32 - x + 1, high[1] as u32 - y + 1).to_image();
        match mask {
            _ if area.is_empty() => {}
            Mask::Box => {
                let whole = PixelRect::at(0, 0).of_size(area.width(), area.height());
                draw_filled_rect_mut(&mut area, whole, Rgb([0; 3]));
            }
            Mask::Blur => area = gaussian_blur_f32(&area, BLUR * scale),
            Mask::Pixelate => pixelate(&mut area, (BLOCK * scale) as u32),
        }
        imageops::replace(self.pixels.rgb_mut(), &area, x.into(), y.into());
    }

    /// Prints `text` in a frame in the top margin.
    pub(super) fn add_notice(&mut self, text: &str, location: &Location, scale: f32, fonts: &Fonts) -> Result<()> {
        let frame = Rect::new(18.0, 3.0, self.pixels.dimensions().0 as f32 / scale - 36.0, 15.0);
        let style = TextStyle { role: FontRole::SansBold, size: 9.5, align: Align::Center, anchor: Anchor::Middle };
        let fitted = fonts.fit(text, style, frame.inset(3.0, 1.0)).map_err(|reason| reason.at(text, location))?;
        let [x, y, width, height] = [frame.x, frame.y, frame.width, frame.height].map(|length| (length * scale) as u32);
        let frame = PixelRect::at(x as i32, y as i32).of_size(width, height);
        draw_filled_rect_mut(self.pixels.rgb_mut(), frame, Rgb(Color::WHITE.0));
        draw_hollow_rect_mut(self.pixels.rgb_mut(), frame, Rgb(NOTICE_COLOR.0));
        self.draw(&Item { mark: Mark::Text(fitted), color: NOTICE_COLOR, field_label: None }, scale, fonts);
        Ok(())
    }
}

/// Gives each square of `side` pixels its mean colour.
fn pixelate(area: &mut RgbImage, side: u32) {
    let means = imageops::thumbnail(area, area.width().div_ceil(side), area.height().div_ceil(side));
    for (column, row, mean) in means.enumerate_pixels() {
        let block = PixelRect::at((column * side) as i32, (row * side) as i32).of_size(side, side);
        draw_filled_rect_mut(area, block, *mean);
    }
}
