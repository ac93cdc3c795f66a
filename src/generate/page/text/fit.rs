//! Fits text into a box. Text that is too long wraps or shrinks; it is never clipped.

use std::ops::Range;

use icu_segmenter::LineSegmenter;
use icu_segmenter::options::LineBreakOptions;
use unicode_segmentation::UnicodeSegmentation;

use super::Unprintable;
use super::fonts::{FontRole, Fonts};
use super::shape::ShapedLine;
use crate::generate::locale::Direction;
use crate::generate::page::display::{Glyph, Rect, Text, Word};

/// In ems: the room that a line takes above and below its baseline, unless its ink needs more.
const ASCENT: f32 = 0.78;
const DESCENT: f32 = 0.22;
const LEADING: f32 = 0.18;
/// In points: text shrinks this far before a word is broken, and this far in all.
const SMALLEST_UNBROKEN: f32 = 5.5;
const SMALLEST: f32 = 4.0;
const SHRINK_STEP: f32 = 0.25;

/// Horizontal alignment. The start is on the right in a right-to-left locale.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(in crate::generate::page) enum Align {
    #[default]
    Start,
    Center,
    End,
}

/// Vertical alignment.
#[derive(Clone, Copy, Debug)]
pub(in crate::generate::page) enum Anchor {
    Top,
    Middle,
}

/// The font, size and alignment of a piece of text.
#[derive(Clone, Copy, Debug)]
pub(in crate::generate::page) struct TextStyle {
    pub role: FontRole,
    /// In points, before any shrinking.
    pub size: f32,
    pub align: Align,
    pub anchor: Anchor,
}

/// Wrapped lines in ems, each with its text and its baseline's distance from the top.
struct WrappedLines<'a> {
    lines: Vec<(&'a str, ShapedLine, f32)>,
    width: f32,
    height: f32,
}

impl Fonts {
    /// The width and height of `text` at its full size, wrapped to `width`.
    pub(in crate::generate::page) fn measure(
        &self,
        text: &str,
        setting: TextStyle,
        width: f32,
    ) -> Result<(f32, f32), Unprintable> {
        let whole = self.shape(text, setting.role)?;
        let block = self.block(text, &whole, &wrap(text, &whole, width / setting.size, false), setting.role)?;
        Ok((block.width * setting.size, block.height * setting.size))
    }

    /// `text`, whose white space is single spaces, with all its ink inside `rect`.
    pub(in crate::generate::page) fn fit(
        &self,
        text: &str,
        setting: TextStyle,
        rect: Rect,
    ) -> Result<Text, Unprintable> {
        let whole = self.shape(text, setting.role)?;
        for (smallest, break_words) in [(SMALLEST_UNBROKEN, false), (SMALLEST, true)] {
            let sizes = (0..).map(|step| setting.size - step as f32 * SHRINK_STEP);
            for size in sizes.take_while(|size| *size >= smallest.min(setting.size)) {
                let ranges = wrap(text, &whole, rect.width / size, break_words);
                if ranges.len() as f32 * size > rect.height + 0.01 {
                    continue;
                }
                let block = self.block(text, &whole, &ranges, setting.role)?;
                if block.width * size <= rect.width + 0.01 && block.height * size <= rect.height + 0.01 {
                    return Ok(self.place(&block, TextStyle { size, ..setting }, rect));
                }
            }
        }
        Err(Unprintable::NoRoom)
    }

    /// `text` with a character in each of `cells` equal parts of `rect`, from the left. Text with more
    /// characters than that runs across the cells.
    pub(in crate::generate::page) fn comb(
        &self,
        text: &str,
        setting: TextStyle,
        rect: Rect,
        cells: usize,
    ) -> Result<Text, Unprintable> {
        if text.graphemes(true).count() > cells {
            return self.fit(text, setting, rect);
        }
        let size = setting.size.min(rect.width / cells as f32 * 0.7 / self.letter_height(setting.role));
        let baseline = rect.y + (rect.height - size) / 2.0 + ASCENT * size;
        let mut boxes = rect.columns(&vec![1.0; cells], 0.0).into_iter();
        let mut words = Vec::new();
        for word in text.split(' ') {
            let mut glyphs = Vec::new();
            for (character, cell) in word.graphemes(true).zip(&mut boxes) {
                let line = self.shape(character, setting.role)?;
                let x = cell.x + (cell.width - (line.extent.left + line.extent.right) * size) / 2.0;
                let cluster = glyphs.len();
                glyphs.extend(
                    line.glyphs.iter().map(|shaped| Glyph { cluster, ..moved(shaped.glyph, x, baseline, size) }),
                );
            }
            words.push(Word { text: word.to_owned(), glyphs });
            boxes.next();
        }
        Ok(Text { size, lines: vec![words] })
    }

    /// `whole` is `text` shaped as one line, which most values are.
    fn block<'a>(
        &self,
        text: &'a str,
        whole: &ShapedLine,
        ranges: &[Range<usize>],
        role: FontRole,
    ) -> Result<WrappedLines<'a>, Unprintable> {
        let mut block = WrappedLines { lines: Vec::new(), width: 0.0, height: -LEADING };
        for range in ranges {
            let length = text.len();
            let text = text[range.clone()].trim();
            let line = if text.len() == length { whole.clone() } else { self.shape(text, role)? };
            let baseline = block.height + LEADING + ASCENT.max(-line.extent.top);
            block.height = baseline + DESCENT.max(line.extent.bottom);
            block.width = block.width.max(line.extent.right - line.extent.left);
            block.lines.push((text, line, baseline));
        }
        Ok(block)
    }

    fn place(&self, block: &WrappedLines<'_>, setting: TextStyle, rect: Rect) -> Text {
        let size = setting.size;
        let top = match setting.anchor {
            Anchor::Top => rect.y,
            Anchor::Middle => rect.y + (rect.height - block.height * size) / 2.0,
        };
        let share_of_slack = match (setting.align, self.direction) {
            (Align::Center, _) => 0.5,
            (Align::Start, Direction::Ltr) | (Align::End, Direction::Rtl) => 0.0,
            (Align::Start, Direction::Rtl) | (Align::End, Direction::Ltr) => 1.0,
        };
        let line = |(text, line, baseline): &(&str, ShapedLine, f32)| {
            let slack = rect.width - (line.extent.right - line.extent.left) * size;
            let x = rect.x + slack * share_of_slack - line.extent.left * size;
            let mut start = 0;
            let word = |word: &str| {
                let range = start..start + word.len();
                start = range.end + 1;
                let own = line.glyphs.iter().filter(|shaped| range.contains(&shaped.glyph.cluster));
                Word {
                    text: word.to_owned(),
                    glyphs: own.map(|shaped| moved(shaped.glyph, x, top + baseline * size, size)).collect(),
                }
            };
            text.split(' ').map(word).collect()
        };
        Text { size, lines: block.lines.iter().map(line).collect() }
    }
}

fn moved(glyph: Glyph, x: f32, baseline: f32, size: f32) -> Glyph {
    Glyph { x: x + glyph.x * size, y: baseline + glyph.y * size, ..glyph }
}

/// Greedy line breaks for `text`, shaped as `whole`, at `width` ems.
pub(super) fn wrap(text: &str, whole: &ShapedLine, width: f32, break_words: bool) -> Vec<Range<usize>> {
    let mut width_before = vec![0.0; text.len() + 1];
    for shaped in &whole.glyphs {
        width_before[shaped.glyph.cluster + 1] += shaped.advance;
    }
    for at in 1..width_before.len() {
        width_before[at] += width_before[at - 1];
    }
    let breaks: Vec<usize> = if break_words {
        text.grapheme_indices(true)
            .map(|(at, cluster)| at + cluster.len())
            .filter(|at| !text[*at..].starts_with(' '))
            .collect()
    } else {
        // Thai, Lao and Khmer have no spaces between words, so a dictionary finds those.
        LineSegmenter::new_dictionary(LineBreakOptions::default()).segment_str(text).filter(|at| *at > 0).collect()
    };
    let mut lines: Vec<Range<usize>> = Vec::new();
    for end in breaks {
        match lines.last_mut() {
            Some(line)
                if width_before[text[..end].trim_end().len().max(line.start)] - width_before[line.start] <= width =>
            {
                line.end = end
            }
            last => {
                let start = last.map_or(0, |line| line.end);
                lines.push(start..end);
            }
        }
    }
    lines
}
