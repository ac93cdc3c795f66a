//! Lays out a panel's blocks from top to bottom. Layout is left to right, and is mirrored for right-to-left text.

use tiny_skia::Path;

use super::panel::{Block, Panel, Style};
use super::shapes::rounded;
use super::{RenderedPanel, SCALE};
use crate::base::error::{Location, Result};
use crate::base::seed::Seed;
use crate::base::text;
use crate::generate::page::display::{Color, FieldLabel, Item, Mark, Rect, Widget, polyline};
use crate::generate::page::raster::Page;
use crate::generate::page::template::LONGEST_SIDE;
use crate::generate::page::text::{Align, Anchor, FontRole, Fonts, TextStyle};

/// In points.
const PADDING: f32 = 14.0;
const SPACE: f32 = 7.0;
const CELL_PADDING: f32 = 8.0;
/// A table's cell wraps past this width.
const WIDEST_CELL: f32 = 230.0;
pub(super) const GREY: Color = Color([232, 235, 240]);
const STICKY_NOTE: Color = Color([255, 222, 89]);
const RULE: Color = Color([196, 201, 209]);

pub(super) struct Flow<'a> {
    pub style: Style,
    pub fonts: &'a Fonts,
    location: &'a Location,
    seed: Seed,
    /// The prefix of the field names in the current block.
    name: String,
    pub y: f32,
    items: Vec<Item>,
}

/// A text with its style. `part` is the suffix of its field's name.
pub(super) struct StyledText<'a> {
    text: &'a str,
    kind: &'a str,
    part: String,
    setting: TextStyle,
    color: Color,
    /// Whether it runs from left to right whatever the language, as a time or a program does.
    is_left_to_right: bool,
}

/// `number` is the panel's index in its picture.
pub(super) fn draw(
    panel: &Panel,
    number: usize,
    fonts: &Fonts,
    seed: Seed,
    location: &Location,
) -> Result<RenderedPanel> {
    let style = Style::new(panel.look, seed);
    let mut flow =
        Flow { y: style.bezel + PADDING, style, fonts, location, seed, name: String::new(), items: Vec::new() };
    for block in &panel.blocks {
        let needed = match block {
            Block::Table(columns, rows) => flow.column_widths(columns, rows)?.iter().sum(),
            Block::Grid(columns, rows, parts) => flow.grid_width(columns, rows, *parts)?,
            _ => 0.0,
        };
        flow.style.width = flow.style.width.max(needed + 2.0 * (flow.style.bezel + PADDING));
    }
    for (at, block) in panel.blocks.iter().enumerate() {
        flow.name = format!("p{number}.b{at}");
        flow.block(block)?;
        flow.y += SPACE;
    }
    let Flow { style, items, y, .. } = flow;
    let whole = Rect::new(0.0, 0.0, style.width, (y - SPACE + PADDING + style.bezel).max(style.least_height));
    let fits = whole.width.max(whole.height) <= 2.0 * LONGEST_SIDE;
    location.require(fits, "the texts make a picture that is too large to draw", "shorten the longest")?;
    let mut page = Page::blank((whole.width * SCALE).round() as u32, (whole.height * SCALE).round() as u32);
    let background = [(whole, Color([30, 32, 36])), (whole.inset(style.bezel, style.bezel), style.paper)];
    let background = background.map(|(rect, color)| Item { mark: Mark::Rect(rect), color, field_label: None });
    background.iter().chain(&items).for_each(|item| page.draw(item, SCALE, fonts));
    Ok(RenderedPanel { page, radius: style.radius * SCALE })
}

impl Flow<'_> {
    fn block(&mut self, block: &Block) -> Result<()> {
        let Style { accent, faint, ink, size, .. } = self.style;
        match block {
            Block::Bar(text) => self.bar(text),
            Block::Title(text) => self.paragraph(self.piece(text, "title").bold().sized(size * 1.2)),
            Block::Text(text) => self.paragraph(self.piece(text, "text")),
            Block::Small(text) => self.paragraph(self.piece(text, "text").sized(size * 0.86).colored(faint)),
            Block::Labelled(kind, label, value) => {
                self.paragraph(self.piece(label, "label").part(".label").sized(size * 0.8).colored(faint))?;
                self.y += 1.5;
                self.paragraph(self.piece(value, kind))
            }
            Block::Line(kind, label, value) => {
                let label = self.piece(label, "label").part(".label").colored(faint);
                let value = self.piece(value, kind);
                let inner = self.peek_row(0.0).width;
                let width = self.measure(&value, inner * 0.62)?.0 + 1.0;
                self.cells(
                    vec![label, value.aligned(Align::End)],
                    &[inner - width - SPACE, width + SPACE],
                    [0.0; 2],
                    None,
                )
            }
            Block::Table(columns, rows) => self.table(columns, rows),
            Block::Grid(columns, rows, parts) => self.grid(columns, rows, *parts),
            Block::Code(lines) => self.code(lines),
            Block::Covered(label) => {
                self.paragraph(self.piece(label, "label").part(".label").sized(size * 0.8).colored(faint))?;
                let line = self.take_row(size + 2.0);
                self.round(
                    Rect { width: line.width * 0.7, ..line.inset(-3.0, 0.0) }.band(1.0, size + 6.0),
                    1.0,
                    STICKY_NOTE,
                );
                Ok(())
            }
            Block::Author(handle) => {
                let line = self.take_row(28.0);
                self.avatar(Rect { width: line.height, ..line });
                self.add_text(
                    self.piece(handle, "handle").bold(),
                    Rect { x: line.x + 36.0, width: line.width - 36.0, ..line },
                )
            }
            Block::Bubble(text, own) => {
                let piece = self.piece(text, "text").colored(if *own { Color::WHITE } else { ink });
                let (width, height) = self.measure(&piece, self.peek_row(0.0).width * 0.74)?;
                let line = self.take_row(height + 14.0);
                let width = width + 20.0;
                let bubble = Rect { x: if *own { line.right() - width } else { line.x }, width, ..line };
                self.round(bubble, 10.0, if *own { accent } else { GREY });
                self.add_text(piece, bubble.inset(9.0, 5.0))
            }
            Block::Check(text, ticked) => self.check(text, *ticked),
            Block::Buttons(texts) => {
                for (at, rect) in self.take_row(26.0).columns(&vec![1.0; texts.len()], 10.0).into_iter().enumerate() {
                    self.round(rect, 5.0, accent);
                    let piece = self.piece(&texts[at], "button").part(&format!(".c{at}")).bold().colored(Color::WHITE);
                    self.add_text(piece.aligned(Align::Center), rect.inset(4.0, 2.0))?;
                }
                Ok(())
            }
            Block::Rule => {
                let rule = self.take_row(0.6);
                self.paint(rule, RULE);
                Ok(())
            }
            Block::Barcode => {
                let area = self.take_row(22.0).inset(8.0, 0.0);
                let mut random = self.seed.stream("barcode");
                let widths: Vec<f32> = (0..71).map(|_| random.int(1, 3) as f32).collect();
                area.columns(&widths, 0.0).into_iter().step_by(2).for_each(|bar| self.paint(bar, ink));
                Ok(())
            }
            Block::Chip => {
                let chip = Rect { width: 28.0, ..self.take_row(21.0) };
                self.round(chip, 4.0, Color([216, 186, 112]));
                [7.0, 14.0].into_iter().for_each(|dy| self.paint(chip.band(dy, 0.5), Color([150, 122, 60])));
                Ok(())
            }
            Block::Portrait => {
                let line = self.take_row(58.0);
                self.avatar(line.inset((line.width - line.height) / 2.0, 0.0));
                Ok(())
            }
        }
    }

    /// A generic avatar: a grey head and shoulders.
    fn avatar(&mut self, square: Rect) {
        let side = square.width;
        self.round(square, side * 0.2, GREY);
        self.round(square.inset(side * 0.32, 0.0).band(side * 0.16, side * 0.36), side, RULE);
        self.round(square.inset(side * 0.18, 0.0).band(side * 0.58, side * 0.3), side * 0.15, RULE);
    }

    /// A title bar. It reaches the panel's sides, and its top too if it is the first block.
    fn bar(&mut self, text: &str) -> Result<()> {
        let piece = self.piece(text, "title").bold().sized(self.style.size.min(12.0) * 1.08).colored(Color::WHITE);
        if self.items.is_empty() {
            self.y -= PADDING;
        }
        let area = self.take_row(self.measure(&piece, self.peek_row(0.0).width)?.1 + 16.0);
        self.paint(area.inset(-PADDING, 0.0), self.style.accent);
        self.y += 3.0;
        self.add_text(piece, area)
    }

    fn check(&mut self, text: &str, ticked: bool) -> Result<()> {
        let line = self.take_row(16.0);
        let square = Rect { width: 13.0, ..line.band(1.5, 13.0) };
        self.round(square, 2.5, if ticked { self.style.accent } else { self.style.faint });
        if ticked {
            let at = self.mirrored(square);
            let tick = polyline(&[(at.x + 3.0, at.y + 6.8), (at.x + 5.6, at.y + 9.6), (at.x + 10.2, at.y + 3.6)]);
            self.trace(tick, 1.7, Color::WHITE);
        } else {
            self.round(square.inset(1.0, 1.0), 1.7, self.style.paper);
        }
        let piece = self.piece(text, if ticked { "ticked" } else { "unticked" });
        self.add_text(piece, Rect { x: line.x + 20.0, width: line.width - 20.0, ..line })
    }

    fn column_widths(&self, columns: &[(&str, String)], rows: &[Vec<String>]) -> Result<Vec<f32>> {
        let width = |at: usize| {
            let mut cells = [&columns[at].1].into_iter().chain(rows.iter().map(|row| &row[at]));
            let wider =
                |most: f32, cell: &String| Ok(most.max(self.measure(&self.piece(cell, "").bold(), WIDEST_CELL)?.0));
            cells.try_fold(0.0, wider).map(|widest| widest + 2.0 * CELL_PADDING + 1.0)
        };
        (0..columns.len()).map(width).collect()
    }

    fn table(&mut self, columns: &[(&str, String)], rows: &[Vec<String>]) -> Result<()> {
        let widths = self.column_widths(columns, rows)?;
        let padding = [CELL_PADDING, 4.5];
        let pieces = columns
            .iter()
            .enumerate()
            .map(|(at, (_, text))| self.piece(text, "header").part(&format!(".c{at}")).bold());
        self.cells(pieces.collect(), &widths, padding, Some(GREY))?;
        for (number, row) in rows.iter().enumerate() {
            let pieces = row
                .iter()
                .enumerate()
                .map(|(at, text)| self.piece(text, columns[at].0).part(&format!(".r{number}.c{at}")));
            self.cells(pieces.collect(), &widths, padding, None)?;
            self.paint(self.peek_row(0.5), RULE);
        }
        Ok(())
    }

    /// One line of `pieces`, which share the width as `widths` do.
    fn cells(
        &mut self,
        pieces: Vec<StyledText<'_>>,
        widths: &[f32],
        [dx, dy]: [f32; 2],
        background: Option<Color>,
    ) -> Result<()> {
        let columns = self.peek_row(0.0).columns(widths, 0.0);
        let mut heights =
            pieces.iter().zip(&columns).map(|(piece, column)| self.measure(piece, column.width - 2.0 * dx));
        let height = heights.try_fold(self.style.size, |most, size| size.map(|(_, height)| most.max(height)))?;
        let line = self.take_row(height + 2.0 * dy + 0.5);
        if let Some(color) = background {
            self.paint(line, color);
        }
        let area = |column: Rect| Rect { height: line.height, ..column }.inset(dx, 0.0);
        pieces.into_iter().zip(columns).try_for_each(|(piece, column)| self.add_text(piece, area(column)))
    }

    fn paragraph(&mut self, piece: StyledText<'_>) -> Result<()> {
        let area = self.take_row(self.measure(&piece, self.peek_row(0.0).width)?.1 + 0.5);
        self.add_text(piece, area)
    }

    pub fn piece<'p>(&self, text: &'p str, kind: &'p str) -> StyledText<'p> {
        let setting =
            TextStyle { role: FontRole::Sans, size: self.style.size, align: Align::Start, anchor: Anchor::Middle };
        StyledText { text, kind, part: String::new(), setting, color: self.style.ink, is_left_to_right: false }
    }

    pub fn measure(&self, piece: &StyledText<'_>, width: f32) -> Result<(f32, f32)> {
        let text = text::squeeze(piece.text);
        self.fonts.measure(&text, piece.setting, width).map_err(|reason| reason.at(&text, self.location))
    }

    /// Fits the text into `rect`, and adds it as a field.
    pub fn add_text(&mut self, piece: StyledText<'_>, rect: Rect) -> Result<()> {
        let value = text::squeeze(piece.text);
        let is_isolated = piece.is_left_to_right && self.fonts.is_right_to_left();
        let set = if is_isolated { format!("\u{2066}{value}\u{2069}") } else { value.clone() };
        let mut fitted = self
            .fonts
            .fit(&set, piece.setting, self.mirrored(rect))
            .map_err(|reason| reason.at(&value, self.location))?;
        for word in fitted.lines.iter_mut().flatten().filter(|_| is_isolated) {
            word.text.retain(|c| !matches!(c, '\u{2066}' | '\u{2069}'));
        }
        let field_label = FieldLabel {
            name: self.name.clone() + &piece.part,
            kind: piece.kind.to_owned(),
            widget: Widget::Text,
            value,
        };
        self.items.push(Item { mark: Mark::Text(fitted), color: piece.color, field_label: Some(field_label) });
        Ok(())
    }

    /// The next `height` points of the panel, without moving the cursor.
    pub fn peek_row(&self, height: f32) -> Rect {
        Rect::new(0.0, self.y, self.style.width, height).inset(self.style.bezel + PADDING, 0.0)
    }

    /// The next `height` points of the panel. Moves the cursor past them.
    pub fn take_row(&mut self, height: f32) -> Rect {
        let rect = self.peek_row(height);
        self.y += height;
        rect
    }

    fn mirrored(&self, rect: Rect) -> Rect {
        rect.mirrored_for(self.fonts.direction, self.style.width)
    }

    pub fn paint(&mut self, rect: Rect, color: Color) {
        self.items.push(Item { mark: Mark::Rect(self.mirrored(rect)), color, field_label: None });
    }

    fn round(&mut self, rect: Rect, radius: f32, color: Color) {
        self.trace(rounded(self.mirrored(rect), radius), 0.0, color);
    }

    /// A path of no `width` is filled.
    fn trace(&mut self, path: Option<Path>, width: f32, color: Color) {
        self.items.push(Item { mark: Mark::path(path, width), color, field_label: None });
    }
}

impl StyledText<'_> {
    pub fn part(self, part: &str) -> Self {
        Self { part: part.to_owned(), ..self }
    }

    pub fn bold(self) -> Self {
        Self { setting: TextStyle { role: FontRole::SansBold, ..self.setting }, ..self }
    }

    pub fn sized(self, size: f32) -> Self {
        Self { setting: TextStyle { size, ..self.setting }, ..self }
    }

    pub fn aligned(self, align: Align) -> Self {
        Self { setting: TextStyle { align, ..self.setting }, ..self }
    }

    pub fn left_to_right(self, is_left_to_right: bool) -> Self {
        Self { is_left_to_right, ..self }
    }

    fn colored(self, color: Color) -> Self {
        Self { color, ..self }
    }
}
