//! Lays out a ruled table with a shaded header row.

use super::builder::{FieldSpec, NOTE_SIZE, PRINT_COLOR, PageBuilder, VALUE_PADDING, typed};
use super::reading::Step;
use crate::base::error::{Location, Result};
use crate::generate::page::slot::Shape;
use crate::generate::page::template::{CellStyle, TableColumn, TableEntry, require_full_row};
use crate::generate::page::text::TextStyle;
use crate::generate::page::transcript::Role;

const ENTRY_HEIGHT: f32 = 15.0;

impl PageBuilder<'_> {
    pub fn table(&mut self, columns: &[TableColumn], entries: &[TableEntry], location: &Location) -> Result<()> {
        let style = &self.template.style;
        if style.cells != CellStyle::Grid {
            self.y += 4.0;
        }
        let widths: Vec<f32> = columns.iter().map(|column| column.width).collect();
        let head = self.bold(6.8);
        let mut head_height = 0.0f32;
        for (at, (column, rect)) in columns.iter().zip(self.peek_row(0.0).columns(&widths, 0.0)).enumerate() {
            let location = location.entry("columns", at);
            location.key("width").within(column.width, 0.01, 1000.0)?;
            head_height =
                head_height.max(self.measure(&column.label, head, rect.width - 2.0 * VALUE_PADDING, &location)?.1);
        }
        let mut heads = Vec::new();
        for (at, (column, rect)) in
            columns.iter().zip(self.take_row(head_height + 6.0).columns(&widths, 0.0)).enumerate()
        {
            self.paint(rect, style.tint);
            self.outline(rect, style.rule);
            self.print(
                &column.label,
                TextStyle { align: column.align, ..head },
                rect.inset(VALUE_PADDING, 1.0),
                PRINT_COLOR,
                &location.entry("columns", at),
            )?;
            heads.push(self.set_role(Role::Question));
            self.reading.push(Step::NextCell);
        }
        self.reading.push(Step::EndLine);

        for (at, entry) in entries.iter().enumerate() {
            let location = location.entry("entries", at);
            require_full_row(entry.cells.len(), columns.len(), &location)?;
            let height = self.stretch(ENTRY_HEIGHT);
            let rects = self.take_row(height).columns(&widths, 0.0);
            for (at, ((text, column), rect)) in entry.cells.iter().zip(columns).zip(rects).enumerate() {
                let location = location.entry("cells", at);
                let inner = rect.inset(VALUE_PADDING, 1.2);
                self.outline(rect, style.rule);
                if text.contains('{') {
                    let field =
                        FieldSpec { name: None, binding: self.bind(text, &location)?, when: entry.when.as_deref() };
                    self.field(field, Shape::Text, inner, typed(column.align), &location)?;
                    self.link(heads[at], self.slots.len() - 1);
                } else {
                    self.print(
                        text,
                        TextStyle { align: column.align, ..self.regular(NOTE_SIZE + 0.4) },
                        inner,
                        PRINT_COLOR,
                        &location,
                    )?;
                }
                self.reading.push(Step::NextCell);
            }
            self.reading.push(Step::EndLine);
        }
        Ok(())
    }
}
