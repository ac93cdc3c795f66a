//! From a string to positioned glyphs: fonts, shaping, and fitting into a box.

mod fit;
mod fonts;
mod outline;
mod shape;

pub(super) use fit::{Align, Anchor, TextStyle};
pub(crate) use fonts::Fonts;
pub(super) use fonts::{Bitmap, COVERAGE_STEP, FontRole};

/// Why a string cannot be set.
#[derive(Debug, PartialEq)]
pub(super) enum Unprintable {
    NoGlyph(char),
    NoRoom,
}

impl Unprintable {
    pub fn at(self, text: &str, location: &crate::base::error::Location) -> crate::base::error::Error {
        let text: String = text.chars().take(60).collect();
        match self {
            Self::NoGlyph(c) => location.error(
                format_args!("no font has the character {c:?} (U+{:04X}) of {text:?}", u32::from(c)),
                "add a font that has it to the [fonts] of the locale pack: to `handwriting`, for a page written by hand",
            ),
            Self::NoRoom => location.error(
                format_args!("{text:?} does not fit its box even in the smallest type"),
                "give the cell more `width` or `lines`, or the field a larger `rect`",
            ),
        }
    }
}

#[cfg(test)]
mod tests;
