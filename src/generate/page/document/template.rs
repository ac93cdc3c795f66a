//! A document's template, as its TOML file has it. docs/reference/documents.md describes every key.

use serde::Deserialize;

use crate::generate::page::display::Color;
use crate::generate::page::template::{Style, TableColumn, Typeface, us_letter};
use crate::generate::page::text::Align;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DocumentTemplate {
    pub name: String,
    pub language: String,
    /// Width and height in points.
    #[serde(default = "us_letter")]
    pub size: [f32; 2],
    /// Whether the page ends where its blocks do.
    #[serde(default)]
    pub trim: bool,
    /// Whether its handwriting is an office's, and not the person's.
    #[serde(default)]
    pub office: bool,
    #[serde(default)]
    pub style: Style,
    pub block: Vec<Block>,
}

/// One text, or several wordings of which each copy has one.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a text, or a list of texts to choose from")]
pub(super) enum Wordings {
    One(String),
    Several(Vec<String>),
}

impl Wordings {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Several(texts) => texts,
        }
    }
}

/// It has one of the keys from `text` to `bars`, which says what it holds.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Block {
    pub text: Option<Wordings>,
    /// The sentences of a paragraph.
    pub prose: Vec<Wordings>,
    pub heading: Option<Wordings>,
    pub signature: Option<String>,
    /// Each a label and a value.
    pub pairs: Vec<[Wordings; 2]>,
    pub columns: Vec<TableColumn>,
    pub blocks: Vec<Block>,
    pub beside: Vec<Block>,
    pub one_of: Vec<Block>,
    pub rule: bool,
    /// The height of a row of bars, which look like a barcode and encode nothing.
    pub bars: Option<f32>,

    /// How many `pairs` stand side by side, each with its label above it.
    pub across: Option<usize>,
    /// Those under `columns`.
    pub rows: Vec<Row>,
    /// The list for whose entries it is repeated.
    pub each: Option<String>,
    pub when: Option<String>,

    pub size: Option<f32>,
    pub bold: Option<bool>,
    pub font: Option<Typeface>,
    pub color: Option<Paint>,
    pub align: Option<Align>,
    pub hand: Option<bool>,

    pub above: Option<f32>,
    pub width: Option<f32>,
    pub side: Align,
    pub hug: bool,
    pub fill: Option<Paint>,
    pub border: Option<Paint>,
    pub padding: Option<f32>,
    pub radius: f32,
    /// Whether it stands at the foot of the page.
    pub foot: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Row {
    pub cells: Vec<Wordings>,
    pub each: Option<String>,
    pub when: Option<String>,
    #[serde(default)]
    pub bold: bool,
}

/// A colour, or the name of one that changes with the edition.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) enum Paint {
    Accent,
    Tint,
    Rule,
    Fixed(Color),
}

impl Paint {
    pub const MUTED: Self = Self::Fixed(Color([88; 3]));

    pub fn color(self, style: &Style) -> Color {
        match self {
            Self::Accent => style.accent,
            Self::Tint => style.tint,
            Self::Rule => style.rule,
            Self::Fixed(color) => color,
        }
    }
}

impl TryFrom<String> for Paint {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Ok(match name.as_str() {
            "accent" => Self::Accent,
            "tint" => Self::Tint,
            "rule" => Self::Rule,
            "muted" => Self::MUTED,
            "white" => Self::Fixed(Color::WHITE),
            _ => Self::Fixed(
                Color::try_from(name)
                    .map_err(|problem| format!("{problem}, nor accent, tint, rule, muted or white"))?,
            ),
        })
    }
}
