//! A row of labelled cells: text, wrapped text, combs, signatures, check boxes and notes.

use super::builder::{
    FieldSpec, HAIRLINE, NOTE_SIZE, PADDING, PRINT_COLOR, PageBuilder, VALUE_PADDING, VALUE_SIZE, typed,
};
use super::checks::Checks;
use super::reading::Step;
use crate::base::error::{Location, Result};
use crate::generate::page::display::{Color, Rect};
use crate::generate::page::slot::Shape;
use crate::generate::page::template::{Cell, CellStyle, MANUAL};
use crate::generate::page::text::{Align, Anchor, FontRole, TextStyle};
use crate::generate::page::transcript::Role;

const LABEL_SIZE: f32 = 6.6;
/// Heights in points, before any stretch.
const LINE_BODY: f32 = 14.5;
const SIGNATURE_BODY: f32 = 21.0;
/// The greatest width of one cell of a comb, which is a row of boxes for one character each.
const COMB_PITCH: f32 = 11.0;
const COMB_HEIGHT: f32 = 13.0;
const COMB_DIVIDER: Color = Color([200; 3]);

/// What stands beside a cell's label.
enum Body<'a> {
    Blank,
    Note(&'a str),
    Text,
    Wrapped(usize),
    Comb(usize),
    Signature,
    Checks(Checks<'a>),
}

impl PageBuilder<'_> {
    pub fn cells(&mut self, cells: &[Cell], location: &Location) -> Result<()> {
        let style = self.template.style.cells;
        let (gap, indent, above) = match style {
            CellStyle::Grid => (0.0, PADDING, 2.0),
            CellStyle::Boxes => (6.0, 0.0, 3.5),
            CellStyle::Lines => (10.0, 0.0, 2.0),
        };
        let locations: Vec<Location> = (0..cells.len()).map(|at| location.entry("cells", at)).collect();
        cells
            .iter()
            .zip(&locations)
            .try_for_each(|(cell, location)| location.key("width").within(cell.width, 0.01, 1000.0))?;
        let columns = self.peek_row(0.0).columns(&cells.iter().map(|cell| cell.width).collect::<Vec<_>>(), gap);

        let label = TextStyle { anchor: Anchor::Top, ..self.regular(LABEL_SIZE) };
        let mut label_height = 0.0f32;
        let mut body_height = 0.0f32;
        let mut bodies = Vec::new();
        for ((cell, column), location) in cells.iter().zip(&columns).zip(&locations) {
            let width = column.inset(indent, 0.0).width;
            if let Some(text) = &cell.label {
                label_height = label_height.max(self.measure(text, label, width, &location.key("label"))?.1 + 1.5);
            }
            let (body, height) = self.body(cell, width, location)?;
            body_height = body_height.max(height);
            bodies.push(body);
        }
        let above = match style {
            _ if label_height == 0.0 => 0.0,
            // A label over check boxes must stand clear of those that hang under the row before.
            CellStyle::Lines if bodies.iter().any(|body| matches!(body, Body::Checks(_))) => above + 5.0,
            _ => above,
        };
        let body_height = self.stretch(body_height);
        let row = self.take_row(above + label_height + body_height);

        for (((cell, column), location), body) in cells.iter().zip(columns).zip(&locations).zip(bodies) {
            let whole = Rect { height: row.height, ..column };
            // Check boxes and notes have no line for a label to hang from.
            let label_below = style == CellStyle::Lines && !matches!(body, Body::Checks(_) | Body::Note(_));
            let (label_area, mut body_area) = if label_below {
                (whole.band(above + body_height + 1.5, label_height), whole.band(above, body_height))
            } else {
                (whole.band(above, label_height), whole.band(above + label_height, body_height))
            };
            if cell.label.is_none() && matches!(body, Body::Note(_)) {
                body_area = whole;
            }
            self.border(cell, &body, whole, body_area);
            let mut label_step = None;
            if let Some(text) = &cell.label {
                self.print(text, label, label_area.inset(indent, 0.0), PRINT_COLOR, &location.key("label"))?;
                label_step = Some(self.set_role(Role::Question));
                self.reading.push(Step::Gap);
            }
            let first_slot = self.slots.len();
            self.content(cell, body, body_area, indent, location)?;
            if let Some(step) = label_step {
                self.link(step, first_slot);
            }
            self.reading.push(Step::EndLine);
        }
        Ok(())
    }

    /// What `cell` holds, and the height that this needs at `width`.
    fn body<'c>(&self, cell: &'c Cell, width: f32, location: &Location) -> Result<(Body<'c>, f32)> {
        let kinds =
            [cell.note.is_some(), cell.lines.is_some(), cell.comb.is_some(), cell.signature, cell.options.is_some()];
        let single = kinds.iter().filter(|set| **set).count() <= 1 && !(cell.note.is_some() && cell.value.is_some());
        location.require(
            single,
            "a cell is one of: a `note`, or a `value` with at most one of `lines`, `comb`, `signature` and `options`",
            MANUAL,
        )?;
        Ok(if let Some(note) = &cell.note {
            (Body::Note(note), self.measure(note, self.regular(NOTE_SIZE), width, &location.key("note"))?.1 + 5.0)
        } else if let Some(options) = &cell.options {
            let checks = self.arrange_checks(options, cell.stack, width, &location.key("options"))?;
            let height = checks.height + 4.5;
            (Body::Checks(checks), height)
        } else if let Some(lines) = cell.lines {
            location.key("lines").within(lines, 1, 60)?;
            (Body::Wrapped(lines), LINE_BODY + (lines - 1) as f32 * VALUE_SIZE * 1.2)
        } else if let Some(cells) = cell.comb.filter(|_| !self.is_translated()) {
            location.key("comb").within(cells, 1, (width / 5.0) as usize)?;
            (Body::Comb(cells), LINE_BODY)
        } else if cell.signature {
            (Body::Signature, SIGNATURE_BODY)
        } else {
            (if cell.value.is_some() { Body::Text } else { Body::Blank }, LINE_BODY)
        })
    }

    fn border(&mut self, cell: &Cell, body: &Body<'_>, whole: Rect, body_area: Rect) {
        let style = &self.template.style;
        let open = matches!(body, Body::Note(_) | Body::Checks(_));
        if cell.shade {
            self.paint(if style.cells == CellStyle::Grid || open { whole } else { body_area }, style.tint);
        }
        match style.cells {
            CellStyle::Grid => self.outline(whole, style.rule),
            _ if open => {}
            CellStyle::Boxes => self.outline(body_area, style.rule),
            CellStyle::Lines => self.paint(body_area.band(body_area.height, HAIRLINE), style.rule),
        }
    }

    fn content(&mut self, cell: &Cell, body: Body<'_>, area: Rect, indent: f32, location: &Location) -> Result<()> {
        let binding = cell.value.as_ref().map(|value| self.bind(value, &location.key("value"))).transpose()?;
        let inner = area.inset(VALUE_PADDING, 1.5);
        let setting = typed(cell.align);
        let (shape, rect, setting) = match body {
            Body::Blank => return Ok(()),
            Body::Note(note) => {
                let setting = TextStyle { align: cell.align, ..self.regular(NOTE_SIZE) };
                return self.print(note, setting, area.inset(indent, 1.5), PRINT_COLOR, &location.key("note"));
            }
            Body::Text | Body::Wrapped(1) => (Shape::Text, inner, setting),
            Body::Wrapped(_) => {
                (Shape::Text, area.inset(VALUE_PADDING, 2.5), TextStyle { anchor: Anchor::Top, ..setting })
            }
            Body::Signature => {
                (Shape::Signature, inner, TextStyle { role: FontRole::Signature, size: 18.0, ..setting })
            }
            Body::Comb(cells) => (Shape::Comb(cells), self.comb(area, indent, cells), typed(Align::Center)),
            Body::Checks(checks) => {
                let slot = binding.is_some().then_some(self.slots.len());
                let boxes = self.print_checks(&checks, slot, area.inset(indent, 0.0), &location.key("options"))?;
                if let Some(binding) = &binding {
                    let no_key = || {
                        location
                            .key("value")
                            .error("check boxes show exactly one value", "write it like \"{marital_status}\"")
                    };
                    let key = binding.sole_key().ok_or_else(no_key)?;
                    boxes.iter().try_for_each(|(choice, _)| key.require_choice(choice, &location.key("options")))?;
                }
                (Shape::Checks(boxes), area, setting)
            }
        };
        let Some(binding) = binding else { return Ok(()) };
        self.field(
            FieldSpec { name: cell.name.as_deref(), binding, when: cell.when.as_deref() },
            shape,
            rect,
            setting,
            location,
        )
    }

    /// Prints a comb's cells in `area`, and says where its characters go.
    fn comb(&mut self, area: Rect, indent: f32, cells: usize) -> Rect {
        let style = &self.template.style;
        let mut comb = area;
        if style.cells == CellStyle::Grid {
            comb = area.inset(indent, 0.0).band((area.height - COMB_HEIGHT) / 2.0 - 0.5, COMB_HEIGHT);
            comb.width = comb.width.min(cells as f32 * COMB_PITCH);
        }
        for cell in comb.columns(&vec![1.0; cells], 0.0).iter().skip(1) {
            self.paint(
                Rect { width: HAIRLINE, y: cell.y + HAIRLINE, height: cell.height - HAIRLINE, ..*cell },
                COMB_DIVIDER,
            );
        }
        if style.cells == CellStyle::Grid {
            self.outline(comb, style.rule);
        }
        Rect { x: comb.x + HAIRLINE / 2.0, y: comb.y + HAIRLINE, ..comb }
    }
}
