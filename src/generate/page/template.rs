//! A template that flows down its page, as its TOML file has it. docs/reference/templates.md describes every key.

use serde::Deserialize;

use super::display::Color;
use super::text::Align;
use crate::base::error::{Error, Location, Result};
use crate::base::layered::Layered;

pub(super) const MANUAL: &str = "see `privforge manual templates`";
/// Of any page, in points.
pub(super) const LONGEST_SIDE: f32 = 1440.0;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Template {
    pub name: String,
    pub language: String,
    /// Width and height in points.
    #[serde(default = "us_letter")]
    pub size: [f32; 2],
    #[serde(default)]
    pub style: Style,
    pub header: Header,
    #[serde(rename = "section")]
    pub sections: Vec<Section>,
    /// Small print along the bottom, spread from one margin to the other.
    #[serde(default)]
    pub footer: Vec<String>,
}

impl Template {
    pub fn read(layered: &Layered<'_>, location: &Location) -> Result<Self> {
        let template: Self = layered.read()?;
        require_page(template.size, &template.style, location)?;
        Ok(template)
    }
}

/// Fails unless a page of this `size` can be drawn, with room inside its margins.
pub(super) fn require_page(size: [f32; 2], style: &Style, location: &Location) -> Result<()> {
    size.iter().try_for_each(|side| location.key("size").within(*side, 144.0, LONGEST_SIDE))?;
    location.key("style.margin").within(style.margin, 0.0, size[0].min(size[1]) / 4.0)
}

pub(super) fn us_letter() -> [f32; 2] {
    [612.0, 792.0]
}

fn one() -> f32 {
    1.0
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Style {
    pub font: Typeface,
    pub cells: CellStyle,
    pub headings: HeadingStyle,
    pub margin: f32,
    pub accent: Color,
    pub tint: Color,
    pub rule: Color,
    /// The colour of what is filled in.
    pub ink: Color,
    /// Whether other editions are made of it.
    pub vary: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            font: Typeface::Sans,
            cells: CellStyle::Grid,
            headings: HeadingStyle::Tint,
            margin: 32.0,
            accent: Color([24; 3]),
            tint: Color([228; 3]),
            rule: Color([70; 3]),
            ink: Color([8, 16, 72]),
            vary: true,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Typeface {
    Sans,
    Serif,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum CellStyle {
    /// Cells share their rules, with the label inside.
    Grid,
    /// A label above a separate box.
    Boxes,
    /// A label under a line.
    Lines,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum HeadingStyle {
    /// White on the accent colour.
    Band,
    Tint,
    Rule,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub title: String,
    /// Whose form it is; may hold values, such as `{form.lender}`.
    pub issuer: String,
    /// Small lines in the far corner, such as the form's number.
    #[serde(default)]
    pub corner: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Section {
    pub title: Option<String>,
    /// Printed after the title, in the heading.
    pub subtitle: Option<String>,
    /// Printed under the heading.
    pub note: Option<String>,
    /// The personal view of a page ends with the last section that has this.
    #[serde(default)]
    pub personal: bool,
    /// Whether the office fills it in, and not the applicant.
    #[serde(default)]
    pub office: bool,
    #[serde(default, rename = "row")]
    pub rows: Vec<TemplateRow>,
}

/// A row of labelled `cells`, or a table of `columns` and `entries`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TemplateRow {
    #[serde(default)]
    pub cells: Vec<Cell>,
    #[serde(default)]
    pub columns: Vec<TableColumn>,
    #[serde(default)]
    pub entries: Vec<TableEntry>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cell {
    pub label: Option<String>,
    pub value: Option<String>,
    /// Printed text in place of a value.
    pub note: Option<String>,
    pub name: Option<String>,
    #[serde(default = "one")]
    pub width: f32,
    pub when: Option<String>,
    #[serde(default)]
    pub align: Align,
    pub lines: Option<usize>,
    pub comb: Option<usize>,
    #[serde(default)]
    pub signature: bool,
    /// For each value that gets a check box, its label.
    pub options: Option<toml::Table>,
    /// Whether each check box has a line to itself.
    #[serde(default)]
    pub stack: bool,
    #[serde(default)]
    pub shade: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TableColumn {
    pub label: String,
    #[serde(default = "one")]
    pub width: f32,
    #[serde(default)]
    pub align: Align,
}

/// A line of a table. A cell with a placeholder is a field; any other is printed.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TableEntry {
    pub cells: Vec<String>,
    pub when: Option<String>,
}

/// Fails unless a row of a table has a cell under each column.
pub(super) fn require_full_row(cells: usize, columns: usize, location: &Location) -> Result<()> {
    let problem = format_args!("{cells} cells under {columns} columns");
    location.require(cells == columns, problem, "write \"\" for an empty cell")
}

/// The error for a translation of `source` that leaves out the placeholder `name`.
pub(super) fn lost_placeholder(source: &str, name: &str, location: &Location) -> Error {
    let problem = format_args!("the translation of {source:?} lacks {{{name}}}");
    location.error(problem, "put it back in the pack's labels.toml")
}

/// Whether a text has words, or several values whose order a language may change.
pub(super) fn needs_translating(text: &str) -> bool {
    let own_words = crate::base::text::regex!(r"\{[^}]*\}").split(text).any(|own| own.chars().any(char::is_alphabetic));
    own_words || text.matches('{').count() > 1
}
