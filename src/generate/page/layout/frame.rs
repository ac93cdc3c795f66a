//! Lays out a form's header, section headings and footer.

use super::builder::{HAIRLINE, NOTE_SIZE, PADDING, PRINT_COLOR, PageBuilder};
use super::reading::Step;
use crate::base::error::{Location, Result};
use crate::generate::page::display::{Color, Rect};
use crate::generate::page::template::{CellStyle, HeadingStyle, Section};
use crate::generate::page::text::{Align, TextStyle};
use crate::generate::page::transcript::Role;

const CORNER_LINE: f32 = 9.5;
const FOOTER_HEIGHT: f32 = 14.0;

impl PageBuilder<'_> {
    pub fn header(&mut self, location: &Location) -> Result<()> {
        let header = &self.template.header;
        let accent = self.template.style.accent;
        let area = self.take_row((header.corner.len() as f32 * CORNER_LINE).max(34.0));
        let sides = area.columns(&[3.2, 1.0], 8.0);
        self.preprint(&header.issuer, self.bold(9.5), sides[0].band(0.0, 12.5), accent, &location.key("issuer"))?;
        self.reading.push(Step::EndLine);
        self.print(&header.title, self.bold(16.5), sides[0].band(12.5, 21.0), PRINT_COLOR, &location.key("title"))?;
        self.set_role(Role::Header);
        self.reading.push(Step::EndLine);
        for (at, line) in header.corner.iter().enumerate() {
            let setting = TextStyle { align: Align::End, ..if at == 0 { self.bold(8.0) } else { self.regular(7.0) } };
            self.print(
                line,
                setting,
                sides[1].band(1.0 + at as f32 * CORNER_LINE, CORNER_LINE),
                PRINT_COLOR,
                &location.entry("corner", at),
            )?;
            self.reading.push(Step::EndLine);
        }
        let rule = self.take_row(3.0);
        self.paint(Rect { width: rule.width + HAIRLINE, ..rule.band(1.0, 2.0) }, accent);
        Ok(())
    }

    pub fn heading(&mut self, section: &Section, location: &Location) -> Result<()> {
        let style = &self.template.style;
        if let Some(title) = &section.title {
            let indent = if style.headings == HeadingStyle::Rule { 0.0 } else { PADDING };
            let setting = self.bold(9.0);
            let small = self.regular(NOTE_SIZE);
            let room = self.peek_row(0.0).inset(indent, 0.0).width;
            let (width, mut height) = self.measure(
                title,
                setting,
                if section.subtitle.is_some() { room * 0.6 } else { room },
                &location.key("title"),
            )?;
            let beside = room - width - 8.0;
            if let Some(subtitle) = &section.subtitle {
                height = height.max(self.measure(subtitle, small, beside, &location.key("subtitle"))?.1);
            }
            let band = self.take_row(height + 5.5);
            let (title_color, subtitle_color) = match style.headings {
                HeadingStyle::Band => {
                    self.paint(Rect { width: band.width + HAIRLINE, ..band }, style.accent);
                    (Color::WHITE, Color::WHITE)
                }
                HeadingStyle::Tint => {
                    self.paint(band, style.tint);
                    self.outline(band, style.rule);
                    (style.accent, PRINT_COLOR)
                }
                HeadingStyle::Rule => {
                    self.paint(band.band(band.height - 1.0, 1.0), style.accent);
                    (style.accent, PRINT_COLOR)
                }
            };
            let inner = band.inset(indent, 1.0);
            self.print(title, setting, Rect { width: width + 0.5, ..inner }, title_color, &location.key("title"))?;
            self.set_role(Role::Header);
            self.reading.push(Step::Gap);
            if let Some(subtitle) = &section.subtitle {
                let rect = Rect { x: inner.right() - beside, y: inner.y + 0.4, width: beside, ..inner };
                self.print(subtitle, small, rect, subtitle_color, &location.key("subtitle"))?;
            }
            self.reading.push(Step::EndLine);
        }
        if let Some(note) = &section.note {
            let ruled = style.cells == CellStyle::Grid && section.title.is_some();
            let indent = if ruled { PADDING } else { 0.0 };
            let setting = self.regular(NOTE_SIZE);
            let location = location.key("note");
            let (_, height) = self.measure(note, setting, self.peek_row(0.0).inset(indent, 0.0).width, &location)?;
            let area = self.take_row(height + 7.0);
            if ruled {
                self.outline(area, style.rule);
            }
            self.print(note, setting, area.inset(indent, 2.0), PRINT_COLOR, &location)?;
            self.reading.push(Step::EndLine);
        }
        Ok(())
    }

    /// Prints the footer, and says how far down the rows may reach.
    pub fn footer(&mut self, location: &Location) -> Result<f32> {
        let template = self.template;
        let style = &template.style;
        let bottom = template.size[1] - style.margin * 0.7;
        if template.footer.is_empty() {
            return Ok(bottom);
        }
        let area = Rect { y: bottom - FOOTER_HEIGHT, ..self.peek_row(FOOTER_HEIGHT) };
        self.paint(area.band(0.0, HAIRLINE), style.rule);
        let parts = area.inset(0.0, 1.5).columns(&vec![1.0; template.footer.len()], 6.0);
        for (at, (text, rect)) in template.footer.iter().zip(parts).enumerate() {
            let align = match at {
                0 => Align::Start,
                _ if at + 1 == template.footer.len() => Align::End,
                _ => Align::Center,
            };
            self.print(text, TextStyle { align, ..self.regular(6.8) }, rect, PRINT_COLOR, location)?;
            self.reading.push(Step::Gap);
        }
        Ok(area.y - 6.0)
    }
}
