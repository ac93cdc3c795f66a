//! Synthetic handwriting. Text is shaped and fitted as usual in a handwriting font, and then its outlines are
//! distorted.

mod letters;
mod strokes;

use letters::LineWarp;

use super::display::{Color, Mark, Pen, Rect, Text, Trace};
use super::noise::Noise;
use super::text::{Align, Anchor, FontRole, Fonts, TextStyle, Unprintable};
use crate::base::seed::Seed;
use crate::dataset::row::record;

/// Ballpoint blues and blacks.
const INKS: [[u8; 3]; 5] = [[22, 38, 132], [16, 28, 96], [30, 54, 150], [24, 24, 30], [38, 36, 44]];
/// The most that letters are narrowed to get a long value into its box.
const NARROWEST: f32 = 0.8;
/// The size of type, in points, that a hand of its natural size stands in for in running text.
const RUNNING_SIZE: f32 = 10.5;

record! {
    /// How one person writes. All null on a typed page.
    #[derive(Default)]
    struct HandRow {
        font: Option<String>,
        /// Degrees to the right, beyond the font's own.
        slant: Option<f64>,
        /// The height of a digit, in points.
        size: Option<f64>,
        ink: Option<String>,
        /// The width of a stroke, in points.
        pen: Option<f64>,
        /// The mean share of full ink.
        pressure: Option<f64>,
        /// How far the writing is stretched along its line.
        spacing: Option<f64>,
    }
}

/// One person's handwriting style.
pub(super) struct Hand {
    seed: Seed,
    font: usize,
    slant: f32,
    size: f32,
    pub ink: Color,
    pen: f32,
    pressure: f32,
    spacing: f32,
    /// 1 for an ordinary hand, less for a neat one.
    untidiness: f32,
}

impl Hand {
    /// `fonts` must have a handwriting font.
    pub fn new(seed: Seed, fonts: &Fonts) -> Self {
        let draw = |name, low, high| (seed.stream(name).real(low, high) * 100.0).round() as f32 / 100.0;
        Self {
            seed,
            font: seed.stream("font").below(fonts.hands() as u64) as usize,
            slant: draw("slant", -7.0, 10.0),
            size: draw("size", 7.0, 8.8),
            ink: Color(*seed.stream("ink").pick(&INKS)),
            pen: draw("pen", 0.62, 0.95),
            pressure: draw("pressure", 0.8, 0.96),
            spacing: draw("spacing", 0.95, 1.2),
            untidiness: draw("untidiness", 0.7, 1.3),
        }
    }

    /// Somebody else's hand on the same page, in another font if there is one.
    pub fn another(&self, fonts: &Fonts) -> Self {
        let other = Self::new(self.seed.named("another"), fonts);
        let font = if other.font == self.font { (self.font + 1) % fonts.hands() } else { other.font };
        Self { font, ..other }
    }

    pub fn row(&self, fonts: &Fonts) -> HandRow {
        let number = |value: f32| Some((f64::from(value) * 100.0).round() / 100.0);
        HandRow {
            font: Some(fonts.name(FontRole::Hand(self.font)).to_owned()),
            slant: number(self.slant),
            size: number(self.size),
            ink: Some(format!("#{}", hex::encode(self.ink.0))),
            pen: number(self.pen),
            pressure: number(self.pressure),
            spacing: number(self.spacing),
        }
    }

    /// `value` written in `rect`, or a little beyond it. `field_key` seeds the variation, so that no two fields look
    /// alike.
    pub fn text(
        &self,
        value: &str,
        typed: TextStyle,
        rect: Rect,
        fonts: &Fonts,
        field_key: &str,
    ) -> Result<Mark, Unprintable> {
        let seed = self.seed.named(field_key);
        let setting = self.setting(typed, rect, fonts, field_key);
        let natural = fonts.measure(value, setting, f32::MAX)?.0;
        let one_line = matches!(typed.anchor, Anchor::Middle);
        let spacing = if one_line { self.spacing.min(rect.width / natural).max(NARROWEST) } else { self.spacing };
        let mut random = seed.stream("place");
        let slack = (rect.width - natural * spacing).max(0.0);
        let indent = random.between(0.0, 1.0).powi(2) * slack.min(14.0);
        // Handwriting fonts have small letters on a large em, so the box is given that much more height.
        let room = rect.inset(indent / 2.0, -(0.5 + (setting.size - typed.size).max(0.0) / 2.0));
        // People write towards the line under them, not in the middle of a box.
        let sink = ((rect.height - 1.5 * self.size) * 0.3).clamp(0.3, 2.0) + random.between(-0.8, 0.6);
        let shift = if fonts.is_right_to_left() { -indent / 2.0 } else { indent / 2.0 };
        let room = Rect { x: room.x + shift, y: room.y + sink, ..room };
        let text = fonts.fit(value, setting, Rect { width: room.width / spacing, ..room })?;
        Ok(self.traces(&text, room.x, spacing, fonts, seed))
    }

    /// `value` with a character in each of `cells` boxes.
    pub fn comb(
        &self,
        value: &str,
        typed: TextStyle,
        rect: Rect,
        cells: usize,
        fonts: &Fonts,
        field_key: &str,
    ) -> Result<Mark, Unprintable> {
        let setting = TextStyle { align: Align::Center, ..self.setting(typed, rect, fonts, field_key) };
        Ok(self.traces(&fonts.comb(value, setting, rect, cells)?, rect.x, 1.0, fonts, self.seed.named(field_key)))
    }

    pub fn tick(&self, square: Rect, field_key: &str) -> Mark {
        let trace = strokes::tick(square, self.seed, self.seed.named(field_key), self.pen * 1.15);
        Mark::Traces(vec![Vec::from_iter(trace)], self.pen(self.seed.named(field_key)))
    }

    /// A scrawl follows Latin letters, so a name in another script is written out.
    pub fn sign(
        &self,
        name: &str,
        typed: TextStyle,
        rect: Rect,
        fonts: &Fonts,
        field_key: &str,
    ) -> Result<Mark, Unprintable> {
        if crate::base::text::is_latin(name) {
            Ok(self.signature(name, rect, field_key))
        } else {
            self.text(name, typed, rect, fonts, field_key)
        }
    }

    /// The style in which this hand writes running text that would be `typed` so.
    pub fn running_style(&self, typed: TextStyle, fonts: &Fonts) -> TextStyle {
        let role = FontRole::Hand(self.font);
        TextStyle { role, size: self.size * typed.size / RUNNING_SIZE / fonts.letter_height(role), ..typed }
    }

    /// The trace of each word of `text`, which is set in [`Self::running_style`], and the pen that draws them.
    pub fn running_text(&self, text: &Text, fonts: &Fonts, field_key: &str) -> (Vec<Vec<Option<Trace>>>, Pen) {
        let seed = self.seed.named(field_key);
        (self.word_traces(text, 0.0, 1.0, fonts, seed), self.pen(seed))
    }

    /// A scrawl that follows the letters of `name`, and is much the same each time this person signs it.
    fn signature(&self, name: &str, rect: Rect, field_key: &str) -> Mark {
        let seed = self.seed.named(field_key);
        let traces = strokes::signature(name, rect, self.seed.named(name), seed, self.pen * 0.9);
        Mark::Traces(vec![traces], self.pen(seed))
    }

    /// People write smaller in a low box.
    fn setting(&self, typed: TextStyle, rect: Rect, fonts: &Fonts, field_key: &str) -> TextStyle {
        let role = FontRole::Hand(self.font);
        let height =
            (self.size * self.seed.named(field_key).stream("size").between(0.94, 1.06)).min(rect.height * 0.72);
        TextStyle { role, size: height / fonts.letter_height(role), ..typed }
    }

    fn pen(&self, seed: Seed) -> Pen {
        Pen { lightness: 1.0 - self.pressure, wave: Noise::new(seed, "pressure") }
    }

    /// `text`, stretched by `spacing` away from `left`.
    fn traces(&self, text: &Text, left: f32, spacing: f32, fonts: &Fonts, seed: Seed) -> Mark {
        let lines = self.word_traces(text, left, spacing, fonts, seed);
        Mark::Traces(lines.into_iter().map(|line| line.into_iter().flatten().collect()).collect(), self.pen(seed))
    }

    fn word_traces(&self, text: &Text, left: f32, spacing: f32, fonts: &Fonts, seed: Seed) -> Vec<Vec<Option<Trace>>> {
        let height = text.size * fonts.letter_height(FontRole::Hand(self.font));
        let line = |(at, words): (usize, &Vec<_>)| {
            let line = LineWarp::new(self, words, (left, spacing), height, seed.at(at as u64));
            words.iter().map(|word| line.trace(word, text.size, fonts)).collect()
        };
        text.lines.iter().enumerate().map(line).collect()
    }
}

#[cfg(test)]
mod tests;
