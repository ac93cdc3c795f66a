//! Lays out a template's sections and rows down a page, giving the printed form and the slots to fill in.
//!
//! Everything is worked out from left to right; [`PageBuilder`] mirrors it for a right-to-left locale.

mod builder;
mod cells;
mod checks;
mod frame;
mod reading;
mod table;

use builder::PageBuilder;
pub(super) use builder::VALUE_SIZE;
use image::RgbImage;
pub(super) use reading::FilledCopy;
use reading::Step;

use super::blank::BlankForms;
use super::display::{Item, Rect};
use super::slot::Slot;
use super::template::{MANUAL, Template};
use super::text::Fonts;
use crate::base::error::{Location, Result};
use crate::generate::locale::Pack;

/// The most that a row grows, in points, so that a form reaches the foot of its page.
const MAX_STRETCH: f32 = 5.0;
const SECTION_GAP: f32 = 6.0;

/// One page of a form, in points.
#[derive(Default)]
pub(super) struct Layout {
    pub size: [f32; 2],
    /// The blank form, where it is a picture, at the size that it is drawn.
    pub background: Option<RgbImage>,
    /// The fields that the template names and gives no value.
    pub unused: Vec<(String, Rect)>,
    pub printed: Vec<Item>,
    pub slots: Vec<Slot>,
    pub reading: Vec<Step>,
    /// How far down the page the personal view goes: in points, and in steps of `reading`.
    pub personal_end: Option<(f32, usize)>,
    /// The height of the whole sheet, if `size` is that of a part of it.
    pub sheet_height: Option<f32>,
    pub blank_forms: BlankForms,
}

/// Lays the page out twice: once to measure its spare height, and again with that height shared among the rows.
pub(super) fn lay_out(template: &Template, location: &Location, pack: &Pack, fonts: &Fonts) -> Result<Layout> {
    let (_, spare, rows) = flow(PageBuilder::new(template, pack, fonts, 0.0), location)?;
    location.require(
        spare >= 0.0,
        format_args!("the form is {:.0} points taller than its page", (-spare).ceil()),
        "remove a row, or raise `size`",
    )?;
    let stretch = (spare / rows.max(1) as f32).min(MAX_STRETCH);
    Ok(flow(PageBuilder::new(template, pack, fonts, stretch), location)?.0)
}

/// The layout, the height left over, and how many rows can stretch.
fn flow(mut builder: PageBuilder<'_>, location: &Location) -> Result<(Layout, f32, usize)> {
    let template = builder.template;
    let mut personal_end = None;
    builder.header(&location.key("header"))?;
    for (at, section) in template.sections.iter().enumerate() {
        let location = location.entry("section", at);
        builder.y += SECTION_GAP;
        builder.in_office_section = section.office;
        builder.heading(section, &location)?;
        for (at, row) in section.rows.iter().enumerate() {
            let location = location.entry("row", at);
            match (row.cells.is_empty(), row.columns.is_empty(), row.entries.is_empty()) {
                (false, true, true) => builder.cells(&row.cells, &location)?,
                (true, false, false) => builder.table(&row.columns, &row.entries, &location)?,
                _ => return Err(location.error("a row has either `cells`, or `columns` and `entries`", MANUAL)),
            }
        }
        if section.personal {
            personal_end = Some((builder.y + SECTION_GAP - 1.0, builder.reading.len()));
        }
    }
    let spare = builder.footer(&location.key("footer"))? - builder.y;
    Ok((
        Layout {
            size: template.size,
            printed: builder.printed,
            slots: builder.slots,
            reading: builder.reading,
            personal_end,
            ..Layout::default()
        },
        spare,
        builder.stretched,
    ))
}
