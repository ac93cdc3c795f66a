//! Slots: the areas of a laid-out form that are filled in for each person.

use std::collections::HashSet;

use super::binding::{Binding, Condition, Key, Subject};
use super::display::{Color, FieldLabel, Item, Mark, Rect, Widget, polyline};
use super::hand::Hand;
use super::text::{Fonts, TextStyle};
use super::turn::Turn;
use crate::base::error::{Location, Result};
use crate::base::limit;
use crate::generate::locale::Formats;

/// The values that whoever receives a form writes on it.
const OFFICE_VALUES: [&str; 5] = ["form.code", "form.received_on", "form.desk", "form.channel", "form.official"];

pub(super) enum Shape {
    Text,
    /// A row of this many boxes, for one character each.
    Comb(usize),
    Signature,
    /// Each choice, and its box.
    Checks(Vec<(String, Rect)>),
}

pub(super) struct Slot {
    pub location: Location,
    /// The field's name. Without one this is part of the printed form, such as its issuer.
    pub name: Option<String>,
    /// The role of whoever fills it, if that is not the person whom the document is about.
    pub whose: Option<String>,
    /// Whether it stands in a section that the office fills in.
    pub in_office_section: bool,
    pub binding: Binding,
    pub when: Option<Condition>,
    pub shape: Shape,
    pub rect: Rect,
    /// How the writing is turned about the centre of `rect`.
    pub turn: Turn,
    pub setting: TextStyle,
    pub color: Color,
}

/// Makes `slot` a field of a page: under `name`, or else under its kind, numbered if that is taken.
pub(super) fn add(slots: &mut Vec<Slot>, mut slot: Slot, name: Option<&str>) -> Result<()> {
    let names: HashSet<&str> = slots.iter().filter_map(|slot| slot.name.as_deref()).collect();
    limit::FIELDS.check(names.len() + 1, &slot.location)?;
    let taken = |name: &str| names.contains(name);
    if let Some(name) = name.filter(|name| taken(name)) {
        return Err(slot.location.key("name").error(format_args!("another field is called `{name}`"), "rename one"));
    }
    slot.name = Some(name.map_or_else(|| unique(&slot.kind(), taken), str::to_owned));
    slots.push(slot);
    Ok(())
}

/// `name`, or the first of `name_2`, `name_3`, ... that is not `taken`.
pub(super) fn unique(name: &str, taken: impl Fn(&str) -> bool) -> String {
    std::iter::once(name.to_owned())
        .chain((2..).map(|n| format!("{name}_{n}")))
        .find(|name| !taken(name))
        .unwrap_or_default()
}

impl Slot {
    /// The field's `kind`: the column that it shows, if there is exactly one. A third party's field is prefixed with
    /// their role, so that it is not mistaken for a value of the applicant's.
    pub fn kind(&self) -> String {
        let kind = match (&self.shape, self.binding.sole_key()) {
            (Shape::Signature, _) => "signature",
            (_, Some(key)) => &key.name,
            (Shape::Checks(_), None) => "check",
            (_, None) => "text",
        };
        match &self.whose {
            Some(whose) if !kind.starts_with("form.") => format!("{whose}.{kind}"),
            _ => kind.to_owned(),
        }
    }

    /// The values that it shows or depends on.
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.binding.keys().chain(self.when.iter().map(|when| &when.key))
    }

    /// Whether the office writes it, and not the applicant.
    pub fn is_for_office(&self) -> bool {
        let is_office_value = self.binding.sole_key().is_some_and(|key| OFFICE_VALUES.contains(&key.name.as_str()));
        self.whose.is_none() && (self.in_office_section || is_office_value)
    }

    /// What `subject` puts here, if anything: for check boxes, the choice. `when` is about the `applicant`.
    pub fn value(&self, subject: &Subject<'_>, applicant: &Subject<'_>, formats: &Formats) -> Option<String> {
        if self.when.as_ref().is_some_and(|when| !when.holds(applicant)) {
            return None;
        }
        match (&self.shape, self.binding.sole_key()) {
            (Shape::Checks(boxes), Some(key)) => {
                key.chosen(subject).filter(|chosen| boxes.iter().any(|(choice, _)| choice == chosen)).map(str::to_owned)
            }
            _ => Some(self.binding.write(subject, formats)).filter(|value| !value.is_empty()),
        }
    }

    /// `value` as `hand` writes it, or else typed. It is not turned yet.
    pub fn item(&self, value: String, hand: Option<&Hand>, fonts: &Fonts) -> Result<Item> {
        let (setting, rect) = (self.setting, self.turn.in_place(self.rect));
        let field_key = &format!("{} {}", rect.x, rect.y);
        let (widget, mark) = match (&self.shape, hand) {
            (Shape::Checks(boxes), hand) => {
                let square = boxes.iter().find(|(choice, _)| *choice == value).map_or(rect, |(_, square)| *square);
                (Widget::Check, Ok(hand.map_or_else(|| tick(square), |hand| hand.tick(square, field_key))))
            }
            (Shape::Comb(cells), Some(hand)) => {
                (Widget::Comb, hand.comb(&value, setting, rect, *cells, fonts, field_key))
            }
            (Shape::Comb(cells), None) => (Widget::Comb, fonts.comb(&value, setting, rect, *cells).map(Mark::Text)),
            (Shape::Signature, Some(hand)) => (Widget::Signature, hand.sign(&value, setting, rect, fonts, field_key)),
            (Shape::Signature, None) => (Widget::Signature, fonts.fit(&value, setting, rect).map(Mark::Text)),
            (Shape::Text, Some(hand)) => (Widget::Text, hand.text(&value, setting, rect, fonts, field_key)),
            (Shape::Text, None) => (Widget::Text, fonts.fit(&value, setting, rect).map(Mark::Text)),
        };
        let mark = mark.map_err(|reason| reason.at(&value, &self.location))?;
        let field_label = self.name.clone().map(|name| FieldLabel { name, kind: self.kind(), widget, value });
        Ok(Item { mark, color: hand.map_or(self.color, |hand| hand.ink), field_label })
    }
}

fn tick(square: Rect) -> Mark {
    let in_square = |(x, y): (f32, f32)| (square.x + x * square.width, square.y + y * square.height);
    Mark::path(polyline(&[(0.22, 0.54), (0.42, 0.77), (0.8, 0.24)].map(in_square)), 1.25)
}
