//! Check boxes with their labels, in a line that wraps or in a stack.

use super::builder::{NOTE_SIZE, PRINT_COLOR, PageBuilder};
use super::reading::Step;
use crate::base::error::{Location, Result};
use crate::generate::page::display::{Color, Rect};

const SQUARE: f32 = 8.0;
/// From a box's edge to its label.
const LABEL_OFFSET: f32 = SQUARE + 3.5;
const BETWEEN: f32 = 9.0;
const BETWEEN_LINES: f32 = 3.0;

pub(super) struct Checks<'a> {
    /// Each choice, its label, and the room for box and label, from the group's top left corner.
    options: Vec<(&'a str, &'a str, Rect)>,
    pub height: f32,
}

impl PageBuilder<'_> {
    pub(super) fn arrange_checks<'c>(
        &self,
        options: &'c toml::Table,
        stack: bool,
        width: f32,
        location: &Location,
    ) -> Result<Checks<'c>> {
        let mut checks = Checks { options: Vec::new(), height: 0.0 };
        let (mut x, mut y) = (0.0, 0.0);
        for (choice, label) in options {
            let label =
                label.as_str().ok_or_else(|| location.key(choice).error("a label is text", "put it in quotes"))?;
            let (text_width, text_height) =
                self.measure(label, self.regular(NOTE_SIZE), width - LABEL_OFFSET, location)?;
            let own_width = (LABEL_OFFSET + text_width + 0.5).min(width);
            if x > 0.0 && (stack || x + own_width > width) {
                (x, y) = (0.0, checks.height + BETWEEN_LINES);
            }
            let rect = Rect::new(x, y, own_width, text_height.max(SQUARE));
            checks.options.push((choice, label, rect));
            checks.height = checks.height.max(rect.bottom());
            x = rect.right() + BETWEEN;
        }
        Ok(checks)
    }

    /// Prints the group in the middle of `area`'s height, and gives each choice's box. `slot` is the position of the
    /// slot that will tick one.
    pub(super) fn print_checks(
        &mut self,
        checks: &Checks<'_>,
        slot: Option<usize>,
        area: Rect,
        location: &Location,
    ) -> Result<Vec<(String, Rect)>> {
        let top = area.y + (area.height - checks.height) / 2.0;
        let mut boxes = Vec::new();
        for (choice, label, rect) in &checks.options {
            let square = Rect::new(area.x + rect.x, top + rect.y - 0.3, SQUARE, SQUARE);
            self.paint(square, Color::WHITE);
            self.outline(square, PRINT_COLOR);
            let beside = Rect::new(square.x + LABEL_OFFSET, top + rect.y, rect.width - LABEL_OFFSET, rect.height);
            self.reading.push(Step::CheckBox(slot, (*choice).to_owned()));
            self.print(label, self.regular(NOTE_SIZE), beside, PRINT_COLOR, location)?;
            boxes.push(((*choice).to_owned(), square));
        }
        Ok(boxes)
    }
}
