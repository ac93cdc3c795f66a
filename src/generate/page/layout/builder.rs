//! [`PageBuilder`]: a cursor that moves down the page being laid out, and adds rules, printed text and fields to it.

use super::reading::Step;
use crate::base::error::{Location, Result};
use crate::base::text;
use crate::generate::locale::Pack;
use crate::generate::page::binding::{Binding, Condition, ValueFormat};
use crate::generate::page::display::{Color, Item, Mark, Rect};
use crate::generate::page::slot::{self, Shape, Slot};
use crate::generate::page::template::{Template, Typeface, lost_placeholder, needs_translating};
use crate::generate::page::text::{Align, Anchor, FontRole, Fonts, TextStyle};
use crate::generate::page::transcript::Role;
use crate::generate::page::turn::Turn;

pub(super) const PRINT_COLOR: Color = Color([24; 3]);
pub(super) const HAIRLINE: f32 = 0.5;
/// Between a rule and the text beside it.
pub(super) const PADDING: f32 = 3.5;
/// Between a rule and a value, so that a crop with some margin holds the value alone.
pub(super) const VALUE_PADDING: f32 = 5.5;
/// Type sizes, in points.
pub(in crate::generate::page) const VALUE_SIZE: f32 = 9.0;
pub(super) const NOTE_SIZE: f32 = 7.4;

pub(super) struct PageBuilder<'a> {
    pub template: &'a Template,
    pack: &'a Pack,
    fonts: &'a Fonts,
    /// Where the next thing goes.
    pub y: f32,
    stretch: f32,
    /// How many rows have been stretched.
    pub stretched: usize,
    /// Whether the office fills in the section that is being laid out.
    pub in_office_section: bool,
    pub printed: Vec<Item>,
    pub slots: Vec<Slot>,
    pub reading: Vec<Step>,
}

/// A field as the template declares it.
pub(super) struct FieldSpec<'a> {
    pub name: Option<&'a str>,
    pub binding: Binding,
    pub when: Option<&'a str>,
}

impl<'a> PageBuilder<'a> {
    pub fn new(template: &'a Template, pack: &'a Pack, fonts: &'a Fonts, stretch: f32) -> Self {
        Self {
            template,
            pack,
            fonts,
            y: template.style.margin * 0.8,
            stretch,
            stretched: 0,
            in_office_section: false,
            printed: Vec::new(),
            slots: Vec::new(),
            reading: Vec::new(),
        }
    }

    /// The next `height` points, from margin to margin, without moving the cursor.
    pub fn peek_row(&self, height: f32) -> Rect {
        let margin = self.template.style.margin;
        Rect::new(margin, self.y, self.template.size[0] - 2.0 * margin, height)
    }

    /// The next `height` points. Moves the cursor past them.
    pub fn take_row(&mut self, height: f32) -> Rect {
        let rect = self.peek_row(height);
        self.y += height;
        rect
    }

    /// `height` with this row's share of the page's spare room.
    pub fn stretch(&mut self, height: f32) -> f32 {
        self.stretched += 1;
        height + self.stretch
    }

    fn mirrored(&self, rect: Rect) -> Rect {
        rect.mirrored_for(self.pack.settings.direction, self.template.size[0])
    }

    pub fn paint(&mut self, rect: Rect, color: Color) {
        self.printed.push(Item { mark: Mark::Rect(self.mirrored(rect)), color, field_label: None });
    }

    pub fn outline(&mut self, rect: Rect, color: Color) {
        for y in [rect.y, rect.bottom()] {
            self.paint(Rect::new(rect.x, y, rect.width, HAIRLINE), color);
            self.paint(Rect::new(rect.right(), y, HAIRLINE, HAIRLINE), color);
        }
        for x in [rect.x, rect.right()] {
            self.paint(Rect::new(x, rect.y, HAIRLINE, rect.height), color);
        }
    }

    /// Printed text of `size` points, or a little more in the serif face, whose letters are smaller.
    pub fn regular(&self, size: f32) -> TextStyle {
        let (role, size) = match self.template.style.font {
            Typeface::Sans => (FontRole::Sans, size),
            Typeface::Serif => (FontRole::Serif, size * 1.12),
        };
        TextStyle { role, size, align: Align::Start, anchor: Anchor::Middle }
    }

    pub fn bold(&self, size: f32) -> TextStyle {
        let role = match self.template.style.font {
            Typeface::Sans => FontRole::SansBold,
            Typeface::Serif => FontRole::SerifBold,
        };
        TextStyle { role, ..self.regular(size) }
    }

    /// The width and height that `text` takes when wrapped to `width`.
    pub fn measure(&self, text: &str, setting: TextStyle, width: f32, location: &Location) -> Result<(f32, f32)> {
        let text = self.wording(text, location)?;
        self.fonts.measure(&text, setting, width).map_err(|reason| reason.at(&text, location))
    }

    pub fn print(
        &mut self,
        text: &str,
        setting: TextStyle,
        rect: Rect,
        color: Color,
        location: &Location,
    ) -> Result<()> {
        let text = self.wording(text, location)?;
        let set = self.fonts.fit(&text, setting, self.mirrored(rect)).map_err(|reason| reason.at(&text, location))?;
        self.reading.push(Step::Printed { item: self.printed.len(), text, role: Role::Other, slots: Vec::new() });
        self.printed.push(Item { mark: Mark::Text(set), color, field_label: None });
        Ok(())
    }

    /// Gives the text that was printed last its role, and says which step of the reading it is.
    pub fn set_role(&mut self, new_role: Role) -> usize {
        if let Some(Step::Printed { role, .. }) = self.reading.last_mut() {
            *role = new_role;
        }
        self.reading.len() - 1
    }

    /// Notes that the printed text at the step `label` labels each slot from the position `first` on.
    pub fn link(&mut self, label: usize, first: usize) {
        if let Step::Printed { slots, .. } = &mut self.reading[label] {
            slots.extend(first..self.slots.len());
        }
    }

    /// Whether the template is in another language than the pack. If so, its combs (a box for each character) are drawn
    /// as plain boxes, since their lengths suit another country's numbers.
    pub fn is_translated(&self) -> bool {
        self.template.language != self.pack.settings.language
    }

    fn wording(&self, text: &str, location: &Location) -> Result<String> {
        let wordless = !text.chars().any(char::is_alphabetic);
        Ok(text::squeeze(if wordless { text } else { self.pack.translate(text, &self.template.language, location)? }))
    }

    /// Resolves a value, translating it if it has words of its own or an order to keep.
    pub fn bind(&self, source: &str, location: &Location) -> Result<Binding> {
        let binding = Binding::new(source, location)?;
        if !needs_translating(source) {
            return Ok(binding);
        }
        let translated = Binding::new(&self.wording(source, location)?, location)?;
        if let Some(lost) = binding.keys().find(|key| translated.keys().all(|kept| kept.name != key.name)) {
            return Err(lost_placeholder(source, &lost.name, location));
        }
        Ok(translated)
    }

    /// Text that is part of the printed form and yet differs from one person to the next.
    pub fn preprint(
        &mut self,
        source: &str,
        setting: TextStyle,
        rect: Rect,
        color: Color,
        location: &Location,
    ) -> Result<()> {
        let binding = self.bind(source, location)?;
        let rect = self.mirrored(rect);
        self.reading.push(Step::Slot(self.slots.len()));
        self.slots.push(Slot {
            location: location.clone(),
            name: None,
            whose: None,
            in_office_section: self.in_office_section,
            binding,
            when: None,
            shape: Shape::Text,
            rect,
            turn: Turn::NONE,
            setting,
            color,
        });
        Ok(())
    }

    pub fn field(
        &mut self,
        field: FieldSpec<'_>,
        mut shape: Shape,
        rect: Rect,
        setting: TextStyle,
        location: &Location,
    ) -> Result<()> {
        let mut binding = field.binding;
        if let Shape::Checks(boxes) = &mut shape {
            boxes.iter_mut().for_each(|(_, square)| *square = self.mirrored(*square));
        } else {
            binding = binding.with_format(ValueFormat::default(), location)?;
        }
        let slot = Slot {
            location: location.clone(),
            name: None,
            whose: None,
            in_office_section: self.in_office_section,
            when: field.when.map(|when| Condition::new(when, &location.key("when"))).transpose()?,
            binding,
            shape,
            rect: self.mirrored(rect),
            turn: Turn::NONE,
            setting,
            color: self.template.style.ink,
        };
        self.reading.push(Step::Slot(self.slots.len()));
        slot::add(&mut self.slots, slot, field.name)
    }
}

/// The text style of a typed value.
pub(super) fn typed(align: Align) -> TextStyle {
    TextStyle { role: FontRole::Sans, size: VALUE_SIZE, align, anchor: Anchor::Middle }
}
