//! Sets a document's running text. A line is shaped and wrapped whole, and then cut into its values and the words
//! between them, so that each value is a field with a polygon of its own.

use std::ops::Range;

use super::Piece;
use super::flow::Flow;
use super::tree::{Filled, Look};
use super::wording::Line;
use crate::base::error::{Location, Result};
use crate::base::limit;
use crate::generate::page::display::{Color, FieldLabel, Item, Mark, Rect, Text, Widget, Word};
use crate::generate::page::hand::Hand;
use crate::generate::page::slot::unique;
use crate::generate::page::template::{LONGEST_SIDE, Typeface};
use crate::generate::page::text::{Anchor, FontRole, TextStyle};
use crate::generate::page::transcript::{Label, Role};

const BLACK: Color = Color([22; 3]);
/// In ems: what is added to the space between wrapped lines, the space between lines that are broken on purpose, and
/// the room under the last baseline.
const EXTRA_LEADING: f32 = 0.16;
const BETWEEN_LINES: f32 = 0.32;
const DESCENT: f32 = 0.24;
/// In points.
const SIGNATURE_BOX: [f32; 2] = [170.0, 26.0];

/// A stretch of a [`Line`]: a value with its key, or the text between two values.
struct Segment<'a> {
    bytes: Range<usize>,
    key: Option<&'a str>,
}

impl<'a> Flow<'a> {
    fn hand_for(&self, look: Look) -> Option<&'a Hand> {
        self.hand.filter(|_| look.hand)
    }

    fn text_style(&self, look: Look) -> TextStyle {
        let size = look.size * self.scale;
        let (role, own_size) = match (look.font.unwrap_or(self.style.font), look.bold) {
            (Typeface::Sans, false) => (FontRole::Sans, size),
            (Typeface::Sans, true) => (FontRole::SansBold, size),
            // The serif face has smaller letters.
            (Typeface::Serif, false) => (FontRole::Serif, size * 1.1),
            (Typeface::Serif, true) => (FontRole::SerifBold, size * 1.1),
        };
        let typed = TextStyle { role, size: own_size, align: look.align, anchor: Anchor::Top };
        self.hand_for(look).map_or(typed, |hand| hand.running_style(TextStyle { size, ..typed }, self.fonts))
    }

    fn color(&self, look: Look) -> Color {
        self.hand_for(look).map_or(look.color.map_or(BLACK, |paint| paint.color(self.style)), |hand| hand.ink)
    }

    /// How wide `lines` are when they are wrapped to `width`.
    pub fn natural_width(&self, lines: &[Line], node: &Filled, width: f32) -> Result<f32> {
        lines.iter().try_fold(0.0, |widest: f32, line| {
            let measured = self.fonts.measure(&line.text, self.text_style(node.look), width);
            Ok(widest.max(measured.map_err(|reason| reason.at(&line.text, &node.location))?.0 + 1.0))
        })
    }

    /// Sets `lines` one under another. The last one's line of the transcript is left open.
    pub fn lines(&mut self, lines: &[Line], look: Look, role: Role, area: Rect, location: &Location) -> Result<f32> {
        let mut y = area.y;
        for (at, line) in lines.iter().enumerate() {
            if at > 0 {
                self.pieces.push(Piece::EndLine);
                y += BETWEEN_LINES * look.size * self.scale;
            }
            y = self.line(line, look, role, Rect { y, ..area }, location)?;
        }
        Ok(y)
    }

    fn line(&mut self, line: &Line, look: Look, role: Role, area: Rect, location: &Location) -> Result<f32> {
        let room = self.mirrored(Rect { height: LONGEST_SIDE, ..area });
        let fitted = self.fonts.fit(&line.text, self.text_style(look), room);
        let mut text = fitted.map_err(|reason| reason.at(&line.text, location))?;
        let (hand, mut baseline) = (self.hand_for(look), area.y);
        for (at, words) in text.lines.iter_mut().enumerate() {
            for glyph in words.iter_mut().flat_map(|word| &mut word.glyphs) {
                glyph.y += if hand.is_some() { 0.0 } else { at as f32 * EXTRA_LEADING * text.size };
                baseline = baseline.max(glyph.y);
            }
        }
        let segments = segments(line);
        let owners = cut_words(&mut text, &line.text, &segments);
        let marks: Vec<Mark> = match hand {
            Some(hand) => {
                let (traces, pen) = hand.running_text(&text, self.fonts, &format!("{} {}", area.x, area.y));
                let flatten = |line: Vec<Option<_>>| line.into_iter().flatten().collect();
                let mark = |lines: Vec<_>| Mark::Traces(lines.into_iter().map(flatten).collect(), pen);
                by_segment(traces, &owners, segments.len()).into_iter().map(mark).collect()
            }
            None => {
                let mark = |lines| Mark::Text(Text { size: text.size, lines });
                by_segment(text.lines, &owners, segments.len()).into_iter().map(mark).collect()
            }
        };
        for (segment, mark) in segments.into_iter().zip(marks) {
            let (own, item) = (&line.text[segment.bytes], Item { mark, color: self.color(look), field_label: None });
            match segment.key {
                Some(key) => self.add_field(item, key, Widget::Text, own, location)?,
                None => self.add_printed(item, own, role),
            }
        }
        Ok(baseline + DESCENT * text.size)
    }

    /// `line` is one value.
    pub fn signature(&mut self, line: &Line, node: &Filled, area: Rect) -> Result<f32> {
        let rect = Rect { width: area.width.min(SIGNATURE_BOX[0]), height: SIGNATURE_BOX[1], ..area };
        let typed =
            TextStyle { role: FontRole::Signature, size: 20.0, anchor: Anchor::Middle, ..self.text_style(node.look) };
        let mark = match self.hand_for(node.look) {
            Some(hand) => hand.sign(&line.text, typed, self.mirrored(rect), self.fonts, "signature"),
            None => self.fonts.fit(&line.text, typed, self.mirrored(rect)).map(Mark::Text),
        };
        let mark = mark.map_err(|reason| reason.at(&line.text, &node.location))?;
        let item =
            Item { mark, color: self.hand_for(node.look).map_or(self.style.ink, |hand| hand.ink), field_label: None };
        self.add_field(item, &line.values[0].0, Widget::Signature, &line.text, &node.location)?;
        self.pieces.push(Piece::EndLine);
        Ok(rect.bottom())
    }

    fn add_field(&mut self, item: Item, key: &str, widget: Widget, value: &str, location: &Location) -> Result<()> {
        limit::FIELDS.check(self.names.len() + 1, location)?;
        let kind = if widget == Widget::Signature { "signature" } else { key }.to_owned();
        let name = unique(&kind, |name| self.names.contains(name));
        self.names.insert(name.clone());
        let field_label = Some(FieldLabel { name, kind, widget, value: value.to_owned() });
        self.pieces.push(Piece::Field(Item { field_label, ..item }, key.to_owned()));
        Ok(())
    }

    fn add_printed(&mut self, item: Item, text: &str, role: Role) {
        if text.starts_with(' ') {
            self.pieces.push(Piece::Space(" "));
        }
        if text != " " {
            self.pieces.push(Piece::Printed(item, Label { text: text.trim().to_owned(), role, fields: Vec::new() }));
            if text.ends_with(' ') {
                self.pieces.push(Piece::Space(" "));
            }
        }
    }
}

/// All of `line`, in order. None is empty.
fn segments(line: &Line) -> Vec<Segment<'_>> {
    let (mut all, mut end) = (Vec::new(), 0);
    for (key, bytes) in &line.values {
        all.extend([Segment { bytes: end..bytes.start, key: None }, Segment { bytes: bytes.clone(), key: Some(key) }]);
        end = bytes.end;
    }
    all.push(Segment { bytes: end..line.text.len(), key: None });
    all.retain(|segment| !segment.bytes.is_empty());
    all
}

/// Cuts the words of `text`, which is `source` as it was set, where a segment ends: a comma is no part of the value
/// before it. Gives the segment of each word of each line.
fn cut_words(text: &mut Text, source: &str, segments: &[Segment<'_>]) -> Vec<Vec<usize>> {
    let (mut owners, mut end) = (Vec::new(), 0);
    for words in &mut text.lines {
        let (mut cut, mut own, mut line_start) = (Vec::new(), Vec::new(), None);
        for word in words.iter() {
            let start = end + source[end..].find(&word.text).unwrap_or(0);
            end = start + word.text.len();
            // A glyph's cluster counts from the start of its wrapped line.
            let line_start = *line_start.get_or_insert(start);
            for (at, segment) in segments.iter().enumerate() {
                let bytes = start.max(segment.bytes.start)..end.min(segment.bytes.end);
                if !bytes.is_empty() {
                    let glyphs = word.glyphs.iter().filter(|glyph| bytes.contains(&(line_start + glyph.cluster)));
                    cut.push(Word { glyphs: glyphs.copied().collect(), text: source[bytes].to_owned() });
                    own.push(at);
                }
            }
        }
        *words = cut;
        owners.push(own);
    }
    owners
}

/// For each of `count` segments, its part of each of `lines`.
fn by_segment<W>(lines: Vec<Vec<W>>, owners: &[Vec<usize>], count: usize) -> Vec<Vec<Vec<W>>> {
    let mut all: Vec<Vec<Vec<W>>> = (0..count).map(|_| lines.iter().map(|_| Vec::new()).collect()).collect();
    for (at, (words, owners)) in lines.into_iter().zip(owners).enumerate() {
        words.into_iter().zip(owners).for_each(|(word, owner)| all[*owner][at].push(word));
    }
    all
}
