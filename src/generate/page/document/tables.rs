//! Lays out a document's labelled values and its tables, and links each label to its fields.

use std::ops::Range;

use super::Piece;
use super::flow::{BETWEEN_COLUMNS, Flow, HAIRLINE};
use super::template::Paint;
use super::tree::{Column, Filled, Look, TableRow};
use super::wording::Line;
use crate::base::error::Result;
use crate::generate::page::display::{Color, Rect};
use crate::generate::page::template::CellStyle;
use crate::generate::page::text::Align;
use crate::generate::page::transcript::Role;

/// The widths of a label and of the value beside it.
const PAIR_WIDTHS: [f32; 2] = [1.0, 1.35];
/// In points: beside a cell's text, and above and below it.
const CELL_PADDING: [f32; 2] = [5.5, 4.5];
const STRIPE: Paint = Paint::Fixed(Color([244; 3]));

impl Flow<'_> {
    pub fn pairs(&mut self, pairs: &[[Vec<Line>; 2]], across: Option<usize>, node: &Filled, area: Rect) -> Result<f32> {
        let color = node.look.color.or(Some(Paint::MUTED));
        let label_look = match across {
            Some(_) => Look { size: (node.look.size * 0.8).max(6.5), bold: false, color, hand: false, ..node.look },
            None => Look { bold: false, color, align: Align::Start, hand: false, ..node.look },
        };
        let (size, mut bottom) = (node.look.size * self.scale, area.y);
        for (at, row) in pairs.chunks(across.unwrap_or(1)).enumerate() {
            let y = if at == 0 { bottom } else { bottom + size * if across.is_some() { 0.85 } else { 0.55 } };
            let columns = Rect { y, ..area }.columns(&vec![1.0; across.unwrap_or(1)], BETWEEN_COLUMNS);
            for ([label, value], column) in row.iter().zip(columns) {
                let sides = if across.is_some() { vec![column; 2] } else { column.columns(&PAIR_WIDTHS, 6.0) };
                let first = self.pieces.len();
                let under_label = self.lines(label, label_look, Role::Question, sides[0], &node.location)?;
                let label = first..self.pieces.len();
                self.pieces.push(Piece::Space("\t"));
                let y = if across.is_some() { under_label + 0.4 * size } else { y };
                let under_value = self.lines(value, node.look, Role::Other, Rect { y, ..sides[1] }, &node.location)?;
                self.link(label.clone(), label.end);
                self.pieces.push(Piece::EndLine);
                bottom = bottom.max(under_label).max(under_value);
            }
        }
        Ok(bottom)
    }

    pub fn table(
        &mut self,
        columns: &[Column<Vec<Line>>],
        rows: &[TableRow<Vec<Line>>],
        node: &Filled,
        area: Rect,
    ) -> Result<f32> {
        let cells = area.columns(&columns.iter().map(|column| column.width).collect::<Vec<_>>(), 0.0);
        let head_look = self.heading_look(Look { size: node.look.size * 0.92, ..node.look });
        let (mut heads, mut bottom) = (Vec::new(), area.y);
        for (column, cell) in columns.iter().zip(&cells) {
            let (first, look) = (self.pieces.len(), Look { align: column.align, ..head_look });
            bottom = bottom.max(self.cell(&column.label, look, Role::Question, *cell, node)?);
            heads.push(first..self.pieces.len());
        }
        self.end_heading(Rect { height: bottom - area.y, ..area });
        for (at, row) in rows.iter().enumerate() {
            let y = bottom;
            for (((lines, column), cell), head) in row.cells.iter().zip(columns).zip(&cells).zip(&heads) {
                let (first, look) = (self.pieces.len(), Look { align: column.align, bold: row.bold, ..node.look });
                bottom = bottom.max(self.cell(lines, look, Role::Other, Rect { y, ..*cell }, node)?);
                self.link(head.clone(), first);
            }
            self.pieces.push(Piece::EndLine);
            self.rule_row(Rect { y, height: bottom - y, ..area }, &cells, at % 2 == 1);
        }
        Ok(bottom)
    }

    fn cell(&mut self, lines: &[Line], look: Look, role: Role, area: Rect, node: &Filled) -> Result<f32> {
        let padding = CELL_PADDING[1] * self.scale;
        let bottom = self.lines(lines, look, role, area.inset(CELL_PADDING[0], padding), &node.location)?;
        self.pieces.push(Piece::Space("\t"));
        Ok(bottom + padding)
    }

    fn rule_row(&mut self, row: Rect, cells: &[Rect], is_striped: bool) {
        if self.style.cells == CellStyle::Boxes {
            if is_striped {
                self.paint(row, STRIPE);
            }
            return;
        }
        self.paint(row.band(row.height, HAIRLINE), Paint::Rule);
        if self.style.cells == CellStyle::Grid {
            for x in cells.iter().map(|cell| cell.x).chain([row.right() - HAIRLINE]) {
                self.paint(Rect { x, width: HAIRLINE, ..row }, Paint::Rule);
            }
        }
    }

    /// Notes that the printed pieces in `label` label each field from the position `first` on.
    fn link(&mut self, label: Range<usize>, first: usize) {
        let names: Vec<String> =
            self.pieces[first..].iter().filter_map(|piece| Some(piece.field()?.name.clone())).collect();
        for piece in &mut self.pieces[label] {
            if let Piece::Printed(_, label) = piece {
                label.fields.extend(names.iter().cloned());
            }
        }
    }
}
