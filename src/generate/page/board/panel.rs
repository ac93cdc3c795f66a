//! A panel is one object in a scene, such as a window or a receipt. This file has its blocks of content and its styles.

use crate::base::seed::Seed;
use crate::generate::page::display::Color;

/// Dark enough for white text.
const ACCENTS: [[u8; 3]; 6] =
    [[30, 78, 140], [17, 104, 96], [110, 52, 130], [150, 56, 44], [52, 64, 84], [36, 102, 54]];

const PAPERS: [[u8; 3]; 4] = [[255, 255, 255], [252, 249, 238], [238, 245, 252], [243, 250, 240]];

pub(crate) struct Panel {
    pub look: Look,
    pub blocks: Vec<Block>,
}

/// One block of a panel, which lists them from top to bottom. A `&'static str` is the `kind` of the value's field.
pub(crate) enum Block {
    /// A title on a band of colour.
    Bar(String),
    Title(String),
    Text(String),
    Small(String),
    /// A kind, a label and a value, with the value under the label.
    Labelled(&'static str, String, String),
    /// A kind, a label and a value, with the value at the far end of the label's line.
    Line(&'static str, String, String),
    /// Each column's kind and header, then the rows.
    Table(Vec<(&'static str, String)>, Vec<Vec<String>>),
    /// A long table in small rows, cut into so many parts that stand side by side.
    Grid(Vec<(String, String)>, Vec<Vec<String>>, usize),
    /// Lines of a program, which run from left to right in any language.
    Code(Vec<String>),
    /// A label whose value is hidden under a sticky note.
    Covered(String),
    /// A face and a handle.
    Author(String),
    /// A chat message, and whether the reader sent it.
    Bubble(String, bool),
    /// A check box's label, and whether it is ticked.
    Check(String, bool),
    Buttons(Vec<String>),
    Rule,
    Barcode,
    Chip,
    Portrait,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Look {
    Window,
    Phone,
    Slide,
    Note,
    Card,
    Letter,
    Label,
    Receipt,
    Badge,
    Screen,
    /// A wide page.
    Sheet,
    /// A window that is no wider than its table.
    Narrow,
    /// A small piece of paper.
    Slip,
}

impl Look {
    pub fn with(self, blocks: impl IntoIterator<Item = Block>) -> Panel {
        Panel { look: self, blocks: blocks.into_iter().collect() }
    }
}

/// Lengths are in points.
pub(super) struct Style {
    pub width: f32,
    pub least_height: f32,
    pub radius: f32,
    /// The width of a dark frame.
    pub bezel: f32,
    pub size: f32,
    pub paper: Color,
    pub ink: Color,
    pub faint: Color,
    pub accent: Color,
}

impl Style {
    pub fn new(look: Look, seed: Seed) -> Self {
        let accent = Color(*seed.stream("accent").pick(&ACCENTS));
        let (width, least_height, radius, bezel, paper) = match look {
            Look::Window => (380.0, 0.0, 6.0, 0.0, Color::WHITE),
            Look::Phone => (240.0, 250.0, 20.0, 6.0, Color::WHITE),
            Look::Slide => (400.0, 140.0, 0.0, 0.0, Color::WHITE),
            Look::Note => (380.0, 0.0, 2.0, 0.0, Color([255, 249, 214])),
            Look::Card => (290.0, 175.0, 11.0, 0.0, accent),
            Look::Letter => (230.0, 250.0, 0.0, 0.0, Color([253, 252, 248])),
            Look::Label => (215.0, 0.0, 5.0, 0.0, Color::WHITE),
            Look::Receipt => (190.0, 0.0, 0.0, 0.0, Color([250, 249, 244])),
            Look::Badge => (185.0, 240.0, 9.0, 0.0, Color::WHITE),
            Look::Sheet => (600.0, 0.0, 3.0, 0.0, Color::WHITE),
            Look::Narrow => (150.0, 0.0, 6.0, 0.0, Color::WHITE),
            Look::Slip => (132.0, 128.0, 3.0, 0.0, Color(*seed.stream("paper").pick(&PAPERS))),
            Look::Screen => (290.0, 200.0, 14.0, 11.0, Color([247, 249, 252])),
        };
        let (ink, faint) = if look == Look::Card { ([255; 3], [214, 222, 232]) } else { ([24, 26, 30], [88, 94, 104]) };
        let size = if look == Look::Slide { 15.0 } else { 10.5 };
        Self { width, least_height, radius, bezel, size, paper, ink: Color(ink), faint: Color(faint), accent }
    }
}
