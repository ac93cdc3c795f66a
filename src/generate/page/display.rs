//! The display list: what is on a page and where, in points from its top left corner.
//! Both the pixels and the polygons are made from it.

use serde::Deserialize;
use tiny_skia::{Path, PathBuilder};

use super::noise::Noise;
use crate::base::choice::choice;
use crate::base::seed::Seed;
use crate::generate::locale::Direction;

/// In points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    /// Halfway down.
    pub fn middle(self) -> f32 {
        self.y + self.height / 2.0
    }

    /// Smaller by `dx` at each side and by `dy` at the top and the bottom.
    pub fn inset(self, dx: f32, dy: f32) -> Self {
        Self::new(self.x + dx, self.y + dy, self.width - 2.0 * dx, self.height - 2.0 * dy)
    }

    /// The band of this rectangle that starts `dy` below its top.
    pub fn band(self, dy: f32, height: f32) -> Self {
        Self { y: self.y + dy, height, ..self }
    }

    /// Where a rectangle that was laid out from left to right lies on a page that is read in `direction`.
    pub fn mirrored_for(self, direction: Direction, page_width: f32) -> Self {
        match direction {
            Direction::Ltr => self,
            Direction::Rtl => Self { x: page_width - self.right(), ..self },
        }
    }

    /// Side by side, as wide as their `weights`, with `gap` between.
    pub fn columns(self, weights: &[f32], gap: f32) -> Vec<Self> {
        let unit = (self.width - gap * (weights.len() as f32 - 1.0)) / weights.iter().sum::<f32>();
        let mut x = self.x;
        let column = |weight: &f32| {
            let column = Self { x, width: unit * weight, ..self };
            x += column.width + gap;
            column
        };
        weights.iter().map(column).collect()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub(super) struct Color(pub [u8; 3]);

impl Color {
    pub const WHITE: Self = Self([255; 3]);
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut rgb = [0; 3];
        let decoded = text.strip_prefix('#').and_then(|digits| hex::decode_to_slice(digits, &mut rgb).ok());
        decoded.map(|()| Self(rgb)).ok_or_else(|| format!("{text:?} is not a colour like \"#1f3a5f\""))
    }
}

/// A glyph, with its origin on the baseline.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    /// Its font's index in [`super::text::Fonts`].
    pub face: usize,
    pub id: u16,
    /// Where in its text its cluster starts. The glyphs of a cluster move together.
    pub cluster: usize,
    pub x: f32,
    pub y: f32,
}

/// A run of text between spaces. `text` is in logical order, whichever way it is drawn.
#[derive(Clone, Debug)]
pub(super) struct Word {
    pub text: String,
    pub glyphs: Vec<Glyph>,
}

/// Lines of words, all of one size.
#[derive(Clone, Debug)]
pub(super) struct Text {
    pub size: f32,
    pub lines: Vec<Vec<Word>>,
}

#[derive(Clone, Debug)]
pub(super) enum Mark {
    Rect(Rect),
    Text(Text),
    /// Lines of words that a pen drew.
    Traces(Vec<Vec<Trace>>, Pen),
}

impl Mark {
    /// `path` in even ink: stroked with this `width`, or filled if that is 0.
    pub fn path(path: Option<Path>, width: f32) -> Self {
        let trace = path.map(|path| Trace { text: None, path, filled: width == 0.0, width });
        Self::Traces(vec![Vec::from_iter(trace)], Pen::even())
    }
}

/// Straight lines through `points`.
pub(super) fn polyline(points: &[(f32, f32)]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for &(x, y) in points {
        if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
    }
    path.finish()
}

/// The path of a word, or of a mark that is no word.
#[derive(Clone, Debug)]
pub(super) struct Trace {
    pub text: Option<String>,
    pub path: Path,
    /// Whether the path is an outline to fill.
    pub filled: bool,
    /// The stroke width.
    pub width: f32,
}

/// How the ink of a trace varies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pen {
    /// The mean share of ink that is missing.
    pub lightness: f32,
    pub wave: Noise,
}

impl Pen {
    pub fn even() -> Self {
        Self { lightness: 0.0, wave: Noise::new(Seed::new(0), "even") }
    }
}

choice! {
    /// How a field's value is shown.
    pub(crate) enum Widget {
        Text,
        Comb,
        Check,
        Signature,
    }
}

/// The ground truth of a mark that is the value of a field.
#[derive(Clone, Debug)]
pub(super) struct FieldLabel {
    pub name: String,
    pub kind: String,
    pub widget: Widget,
    pub value: String,
}

/// One entry of a display list.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub mark: Mark,
    pub color: Color,
    pub field_label: Option<FieldLabel>,
}
