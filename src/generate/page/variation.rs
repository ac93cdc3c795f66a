//! Random variants of a template: the same fields and words, with another typeface, ruling, colour and spacing.

use super::display::Color;
use super::template::{CellStyle, HeadingStyle, Style, Template, Typeface};
use crate::base::seed::Seed;

/// An accent, a tint and a rule that go together.
const PALETTES: [[[u8; 3]; 3]; 7] = [
    [[24, 24, 24], [230, 230, 230], [70, 70, 70]],
    [[28, 58, 94], [228, 235, 243], [102, 120, 140]],
    [[107, 31, 42], [241, 234, 230], [74, 74, 74]],
    [[23, 89, 74], [230, 241, 237], [110, 130, 124]],
    [[62, 66, 74], [238, 238, 240], [120, 122, 128]],
    [[18, 84, 122], [226, 239, 245], [60, 84, 100]],
    [[74, 48, 104], [237, 233, 243], [104, 98, 116]],
];

impl Style {
    pub(super) fn varied(&self, seed: Seed) -> Self {
        let mut random = seed.stream("style");
        let mut style = self.clone();
        style.font = *random.pick(&[Typeface::Sans, Typeface::Serif]);
        style.cells = *random.pick(&[CellStyle::Grid, CellStyle::Boxes, CellStyle::Lines]);
        style.headings = *random.pick(&[HeadingStyle::Band, HeadingStyle::Tint, HeadingStyle::Rule]);
        [style.accent, style.tint, style.rule] = random.pick(&PALETTES).map(Color);
        style.margin *= random.between(0.8, 1.25);
        style
    }
}

impl Template {
    pub(super) fn varied(&self, seed: Seed) -> Self {
        let mut edition = Self { style: self.style.varied(seed), ..self.clone() };
        for row in edition.sections.iter_mut().flat_map(|section| &mut section.rows) {
            let widths = row
                .cells
                .iter_mut()
                .map(|cell| &mut cell.width)
                .chain(row.columns.iter_mut().map(|column| &mut column.width));
            // Cells of one width and place change alike, so that columns which line up still do.
            for (at, width) in (0..).zip(widths) {
                *width *= seed.at(at).at(width.to_bits().into()).stream("width").between(0.87, 1.15);
            }
        }
        edition
    }
}
