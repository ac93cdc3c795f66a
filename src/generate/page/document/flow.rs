//! Lays a filled-in document's blocks down its page.
//!
//! Everything is worked out from left to right, and mirrored for a right-to-left locale as it is added.

use std::collections::HashSet;

use tiny_skia::PathBuilder;

use super::template::Paint;
use super::tree::{Content, Filled, Frame, Look};
use super::wording::Line;
use super::{Piece, Sheet};
use crate::base::error::Result;
use crate::base::seed::Seed;
use crate::generate::page::display::{Color, Item, Mark, Pen, Rect, Trace};
use crate::generate::page::hand::Hand;
use crate::generate::page::template::{HeadingStyle, Style};
use crate::generate::page::text::{Align, Fonts};
use crate::generate::page::transcript::Role;

/// Lengths in points.
pub(super) const HAIRLINE: f32 = 0.5;
const BETWEEN_BLOCKS: f32 = 7.0;
pub(super) const BETWEEN_COLUMNS: f32 = 14.0;
const BORDER: f32 = 1.0;
const SHORTEST_PAGE: f32 = 144.0;
/// Bold text of at least this size is a title.
const TITLE_SIZE: f32 = 12.0;

/// An area is a [`Rect`] whose height means nothing. Each method that lays something out in one gives its bottom.
pub(super) struct Flow<'a> {
    pub style: &'a Style,
    page_width: f32,
    /// What the template's sizes and spaces are multiplied by.
    pub scale: f32,
    pub hand: Option<&'a Hand>,
    seed: Seed,
    pub fonts: &'a Fonts,
    pub grounds: Vec<Item>,
    pub pieces: Vec<Piece>,
    /// The names of the fields so far.
    pub names: HashSet<String>,
}

impl<'a> Flow<'a> {
    pub fn new(
        style: &'a Style,
        page_width: f32,
        scale: f32,
        hand: Option<&'a Hand>,
        seed: Seed,
        fonts: &'a Fonts,
    ) -> Self {
        Self {
            style,
            page_width,
            scale,
            hand,
            seed,
            fonts,
            grounds: Vec::new(),
            pieces: Vec::new(),
            names: HashSet::new(),
        }
    }

    /// `None` if the nodes need more than `height`.
    pub fn page(mut self, nodes: &[Filled], height: f32, is_trimmed: bool) -> Result<Option<Sheet>> {
        let margin = self.style.margin;
        let area = Rect::new(margin, margin, self.page_width - 2.0 * margin, 0.0);
        let (body, foot) = nodes.split_at(nodes.iter().position(|node| node.frame.foot).unwrap_or(nodes.len()));
        let mut bottom = self.stack(body, area)?;
        if !foot.is_empty() {
            let mut trial = Self::new(self.style, self.page_width, self.scale, self.hand, self.seed, self.fonts);
            let lowest = height - margin - trial.stack(foot, Rect { y: 0.0, ..area })?;
            let highest = bottom + BETWEEN_BLOCKS;
            bottom = self.stack(foot, Rect { y: if is_trimmed { highest } else { lowest.max(highest) }, ..area })?;
        }
        let needed = bottom + margin;
        let size = [self.page_width, if is_trimmed { needed.max(SHORTEST_PAGE) } else { height }];
        Ok((needed <= height + 0.01).then_some(Sheet { size, grounds: self.grounds, pieces: self.pieces }))
    }

    fn stack(&mut self, nodes: &[Filled], area: Rect) -> Result<f32> {
        let mut y = area.y;
        for (at, node) in nodes.iter().enumerate() {
            y += node.frame.above.unwrap_or(if at == 0 { 0.0 } else { BETWEEN_BLOCKS }) * self.scale;
            let mut width = area.width * node.frame.width.min(1.0);
            if node.frame.hug
                && let Content::Text(lines) = &node.content
            {
                let padding = 2.0 * node.frame.padding;
                width = width.min(self.natural_width(lines, node, width - padding)? + padding);
            }
            let share_of_slack = match node.frame.side {
                Align::Start => 0.0,
                Align::Center => 0.5,
                Align::End => 1.0,
            };
            y = self.framed(node, Rect::new(area.x + (area.width - width) * share_of_slack, y, width, 0.0))?;
        }
        Ok(y)
    }

    fn framed(&mut self, node: &Filled, area: Rect) -> Result<f32> {
        let (padding, under) = (node.frame.padding, self.grounds.len());
        node.location.require(
            area.width > 2.0 * padding,
            "its padding leaves no room",
            "lower it, or raise `width`",
        )?;
        let bottom = self.content(node, area.inset(padding, padding))? + padding;
        self.underlay(under, |flow| flow.paint_frame(node.frame, Rect { height: bottom - area.y, ..area }));
        Ok(bottom)
    }

    fn content(&mut self, node: &Filled, area: Rect) -> Result<f32> {
        let look = node.look;
        match &node.content {
            Content::Text(lines) => {
                let role = if look.bold && look.size >= TITLE_SIZE { Role::Header } else { Role::Other };
                let bottom = self.lines(lines, look, role, area, &node.location)?;
                self.pieces.push(Piece::EndLine);
                Ok(bottom)
            }
            Content::Heading(lines) => self.heading(lines, node, area),
            Content::Signature(lines) => self.signature(&lines[0], node, area),
            Content::Pairs(pairs, across) => self.pairs(pairs, *across, node, area),
            Content::Table(columns, rows) => self.table(columns, rows, node, area),
            Content::Stack(nodes) | Content::OneOf(nodes) => self.stack(nodes, area),
            Content::Beside(nodes) => {
                let widths: Vec<f32> = nodes.iter().map(|node| node.frame.width).collect();
                let mut bottom = area.y;
                for (node, column) in nodes.iter().zip(area.columns(&widths, BETWEEN_COLUMNS)) {
                    let y = column.y + node.frame.above.unwrap_or(0.0) * self.scale;
                    bottom = bottom.max(self.framed(node, Rect { y, ..column })?);
                }
                Ok(bottom)
            }
            Content::Rule => {
                let thickness = if look.bold { 2.0 } else { HAIRLINE };
                self.paint(area.band(0.0, thickness), look.color.unwrap_or(Paint::Rule));
                Ok(area.y + thickness)
            }
            Content::Bars(height) => Ok(self.bars(area.band(0.0, height * self.scale))),
        }
    }

    fn heading(&mut self, lines: &[Line], node: &Filled, area: Rect) -> Result<f32> {
        let inner = area.inset(if self.style.headings == HeadingStyle::Rule { 0.0 } else { 5.0 }, 3.5);
        let bottom = self.lines(lines, self.heading_look(node.look), Role::Header, inner, &node.location)? + 3.0;
        self.end_heading(Rect { height: bottom - area.y, ..area });
        Ok(bottom)
    }

    pub fn heading_look(&self, look: Look) -> Look {
        let color = if self.style.headings == HeadingStyle::Band { Paint::Fixed(Color::WHITE) } else { Paint::Accent };
        Look { bold: true, color: Some(color), hand: false, ..look }
    }

    /// Ends the line of a heading or of a table's head, and paints its `band`.
    pub fn end_heading(&mut self, band: Rect) {
        self.pieces.push(Piece::EndLine);
        match self.style.headings {
            HeadingStyle::Band => self.paint(band, Paint::Accent),
            HeadingStyle::Tint => self.paint(band, Paint::Tint),
            HeadingStyle::Rule => self.paint(band.band(band.height - 1.0, 1.0), Paint::Accent),
        }
    }

    fn bars(&mut self, rect: Rect) -> f32 {
        let (mut random, mut x) = (self.seed.stream("bars"), rect.x);
        loop {
            let [bar, space] = [(); 2].map(|()| random.int(1, 3) as f32 * 0.96);
            if x + bar > rect.right() {
                return rect.bottom();
            }
            self.paint(Rect { x, width: bar, ..rect }, Paint::Fixed(Color([0; 3])));
            x += bar + space;
        }
    }

    /// Puts what `paint` paints under the grounds from the position `under` on.
    pub fn underlay(&mut self, under: usize, paint: impl FnOnce(&mut Self)) {
        let count = self.grounds.len() - under;
        paint(self);
        self.grounds[under..].rotate_left(count);
    }

    fn paint_frame(&mut self, frame: Frame, rect: Rect) {
        match (frame.border, frame.fill) {
            (Some(border), fill) => {
                self.paint_rounded(rect, frame.radius, border);
                let inside = fill.unwrap_or(Paint::Fixed(Color::WHITE));
                self.paint_rounded(rect.inset(BORDER, BORDER), (frame.radius - BORDER).max(0.0), inside);
            }
            (None, Some(fill)) => self.paint_rounded(rect, frame.radius, fill),
            (None, None) => {}
        }
    }

    /// Two rectangles and four circles, which are drawn much faster than one large path.
    fn paint_rounded(&mut self, rect: Rect, radius: f32, paint: Paint) {
        let radius = radius.min(rect.height / 2.0).min(rect.width / 2.0);
        self.paint(rect.inset(radius, 0.0), paint);
        if radius <= 0.0 {
            return;
        }
        self.paint(rect.inset(0.0, radius), paint);
        let centres = self.mirrored(rect).inset(radius, radius);
        let corners = [centres.x, centres.right()].map(|x| [centres.y, centres.bottom()].map(|y| (x, y)));
        let circles = corners.as_flattened().iter().filter_map(|(x, y)| PathBuilder::from_circle(*x, *y, radius - 0.2));
        let traces = circles.map(|path| Trace { text: None, path, filled: true, width: 0.0 }).collect();
        self.add_ground(Mark::Traces(vec![traces], Pen::even()), paint);
    }

    pub fn paint(&mut self, rect: Rect, paint: Paint) {
        self.add_ground(Mark::Rect(self.mirrored(rect)), paint);
    }

    fn add_ground(&mut self, mark: Mark, paint: Paint) {
        self.grounds.push(Item { mark, color: paint.color(self.style), field_label: None });
    }

    pub fn mirrored(&self, rect: Rect) -> Rect {
        rect.mirrored_for(self.fonts.direction, self.page_width)
    }
}
