//! Lays out the blocks that have many short lines: a long table, and a program.

use super::flow::{Flow, GREY};
use crate::base::error::Result;
use crate::generate::page::display::{Color, Rect};
use crate::generate::page::text::Align;

/// In points.
const SIZE: f32 = 10.0;
const ROW_HEIGHT: f32 = 14.5;
const CELL_PADDING: f32 = 5.5;
const BETWEEN_PARTS: f32 = 16.0;
/// A header wraps past this width, unless its column's cells are wider.
const WIDEST_HEADER: f32 = 62.0;
const STRIPE: Color = Color([244, 246, 249]);

impl Flow<'_> {
    fn grid_columns(&self, columns: &[(String, String)], rows: &[Vec<String>]) -> Result<Vec<f32>> {
        let width = |at: usize| {
            let header = self.measure(&self.piece(&columns[at].1, "").sized(SIZE).bold(), WIDEST_HEADER)?.0;
            let wider = |most: f32, row: &Vec<String>| {
                Ok(most.max(self.measure(&self.piece(&row[at], "").sized(SIZE), f32::MAX)?.0))
            };
            rows.iter().try_fold(header, wider).map(|widest| widest + 2.0 * CELL_PADDING + 1.0)
        };
        (0..columns.len()).map(width).collect()
    }

    pub fn grid_width(&self, columns: &[(String, String)], rows: &[Vec<String>], parts: usize) -> Result<f32> {
        let part: f32 = self.grid_columns(columns, rows)?.iter().sum();
        Ok((part + BETWEEN_PARTS) * parts as f32 - BETWEEN_PARTS)
    }

    /// Its rows are numbered through all its parts, as one table's are.
    pub fn grid(&mut self, columns: &[(String, String)], rows: &[Vec<String>], parts: usize) -> Result<()> {
        let (widths, length) = (self.grid_columns(columns, rows)?, rows.len().div_ceil(parts).max(1));
        let areas = self.peek_row(0.0).columns(&vec![1.0; parts], BETWEEN_PARTS);
        let mut head_height = ROW_HEIGHT;
        for ((_, header), cell) in columns.iter().zip(areas[0].columns(&widths, 0.0)) {
            let piece = self.piece(header, "").sized(SIZE).bold();
            head_height = head_height.max(self.measure(&piece, cell.width - 2.0 * CELL_PADDING)?.1 + 6.0);
        }
        let cells = |line: Rect| line.columns(&widths, 0.0).into_iter().map(|cell| cell.inset(CELL_PADDING, 0.0));
        for (part, (area, rows)) in areas.into_iter().zip(rows.chunks(length)).enumerate() {
            self.paint(area.band(0.0, head_height), GREY);
            for (at, ((_, header), cell)) in columns.iter().zip(cells(area.band(0.0, head_height))).enumerate() {
                let name = format!(".c{}", part * columns.len() + at);
                self.add_text(self.piece(header, "header").part(&name).sized(SIZE).bold(), cell)?;
            }
            for (number, row) in rows.iter().enumerate() {
                let line = area.band(head_height + number as f32 * ROW_HEIGHT, ROW_HEIGHT);
                if number % 2 == 1 {
                    self.paint(line, STRIPE);
                }
                for (at, (text, cell)) in row.iter().zip(cells(line)).enumerate() {
                    let piece = self.piece(text, &columns[at].0).part(&format!(".r{}.c{at}", part * length + number));
                    self.add_text(piece.sized(SIZE).left_to_right(text.is_ascii()), cell)?;
                }
            }
        }
        self.y += head_height + length as f32 * ROW_HEIGHT;
        Ok(())
    }

    pub fn code(&mut self, lines: &[String]) -> Result<()> {
        let align = if self.fonts.is_right_to_left() { Align::End } else { Align::Start };
        for (at, line) in lines.iter().enumerate() {
            let (area, name) = (self.take_row(ROW_HEIGHT + 1.0), format!(".l{at}"));
            self.add_text(self.piece(line, "code").part(&name).aligned(align).left_to_right(true), area)?;
        }
        Ok(())
    }
}
