//! Guesses which value belongs in each widget of a page. A widget whose evidence is missing or disagrees stays empty.

use super::geometry;
use super::labels::{self, Labels};
use super::phrases::Phrase;
use super::reading::{DateUnit, Reader};
use super::trials::Trials;
use super::vocabulary::{TextRule, Topic};
use super::widgets::Widget;
use super::{evidence, owners, reconcile, sections, spelling, split, support};
use crate::base::error::Result;
use crate::generate::page::display::Rect;
use crate::generate::page::overlay::{APPLICANT, Field};

/// Why a widget stays empty.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gap {
    Unknown,
    Skipped,
    Doubtful,
    Disputed,
    UnclearOwner,
    Repeated,
    TooSmall,
    NotOffered,
}

impl Gap {
    pub fn explain(self) -> &'static str {
        match self {
            Self::Unknown => "no value is known for it",
            Self::Skipped => "it asks for something that only resembles a known value",
            Self::Doubtful => "the evidence is too weak",
            Self::Disputed => "the evidence disagrees",
            Self::UnclearOwner => "it is not clear whose it is",
            Self::Repeated => "another field of the page has this value",
            Self::TooSmall => "the box is too small for its value",
            Self::NotOffered => "its list does not offer the value",
        }
    }
}

pub(super) struct Guess<'a> {
    pub widget: &'a Widget,
    pub labels: Labels,
    /// What a text field asks for. It is kept when the field is left empty.
    pub rule: Option<&'a TextRule>,
    /// Whether some text asks for that and nothing more.
    pub is_exact: bool,
    pub unit: Option<DateUnit>,
    /// Each person that its own tooltip, name and labels name.
    pub named: Vec<String>,
    /// Its own text that the vocabulary skips, such as "Former address".
    pub skipped_text: Option<String>,
    /// How many widgets hold the value, from this one on. It is 0 for the later boxes of a split value.
    pub boxes: usize,
    /// Without its name and rectangle.
    pub field: Field,
    pub gap: Option<Gap>,
    /// What it might hold, and why.
    pub candidates: Vec<String>,
    /// The model that chose its value, if the rules did not.
    pub model: Option<String>,
}

impl<'a> Guess<'a> {
    fn new(widget: &'a Widget, labels: Labels) -> Self {
        Self {
            widget,
            labels,
            rule: None,
            is_exact: false,
            unit: None,
            named: Vec::new(),
            skipped_text: None,
            boxes: 1,
            field: Field::default(),
            gap: Some(Gap::Unknown),
            candidates: Vec::new(),
            model: None,
        }
    }

    pub fn is_filled(&self) -> bool {
        self.gap.is_none()
    }

    pub fn has_topic(&self, topic: Topic) -> bool {
        self.rule.is_some_and(|rule| rule.topic() == topic)
    }

    /// Whether its rule's value includes `placeholder`, such as `{street}`. It need not be filled.
    pub fn asks_for(&self, placeholder: &str) -> bool {
        self.rule.is_some_and(|rule| rule.value.contains(placeholder))
    }

    pub fn is_signature(&self) -> bool {
        self.rule.is_some_and(|rule| rule.signature)
    }

    /// Whether its rule is for a vague label, such as a bare "Name" or "Date".
    pub fn is_vague(&self) -> bool {
        self.rule.is_some_and(|rule| rule.weak)
    }

    /// Whether it is filled with exactly `value`, and is no signature.
    pub fn holds(&self, value: &str) -> bool {
        self.is_filled() && self.rule.is_some_and(|rule| rule.value == value && !rule.signature)
    }

    /// Whether it is filled with the applicant's name, or a part of it.
    pub fn holds_applicants_name(&self) -> bool {
        self.is_filled()
            && self.has_topic(Topic::Name)
            && self.named.iter().all(|role| role == APPLICANT)
            && self.field.whose.is_none()
    }

    /// Whether nothing in its own words says whose it is.
    pub fn is_anybodys(&self) -> bool {
        self.named.is_empty() && self.rule.is_none_or(|rule| rule.whose.is_none())
    }

    /// Empties it, and keeps what it held as a candidate.
    pub fn leave_empty(&mut self, gap: Gap) {
        if self.is_filled() {
            let held = self.rule.map(TextRule::describe).or(self.field.tick.clone()).unwrap_or_default();
            let whose = self.field.whose.as_ref().map(|whose| format!(" of the {whose}")).unwrap_or_default();
            self.candidates = vec![held + &whose];
            self.gap = Some(gap);
        }
    }

    /// Where its value is written, on the page turned as the widget is.
    pub fn rect(&self) -> Rect {
        self.labels.room.filter(|_| !self.widget.comb).unwrap_or(self.widget.rect)
    }

    /// Whether this comes after `earlier` on its row, with less than `gap` points between them.
    pub fn follows(&self, earlier: &Self, gap: f32) -> bool {
        self.widget.turn == earlier.widget.turn && geometry::follows(earlier.widget.rect, self.widget.rect, gap)
    }

    /// Whether `other` stands before or after it on its row, however far away.
    pub fn shares_row_with(&self, other: &Self) -> bool {
        self.follows(other, f32::MAX) || other.follows(self, f32::MAX)
    }

    pub fn shares_heading_with(&self, other: &Self) -> bool {
        self.labels.headings.first() == other.labels.headings.first()
    }

    /// The label beside it, and the one over or under it.
    pub fn printed_labels(&self) -> [&str; 2] {
        [&self.labels.beside, &self.labels.caption]
    }

    pub fn labels_and_tooltip(&self) -> [&str; 3] {
        [&self.labels.beside, &self.labels.caption, &self.widget.tooltip]
    }

    /// Its printed labels, tooltip and name.
    pub fn texts(&self) -> [&str; 4] {
        [&self.labels.beside, &self.labels.caption, &self.widget.tooltip, self.widget.own_name()]
    }

    /// The words that best say what the widget is for.
    pub fn label(&self) -> &str {
        let wordy_name =
            Some(self.widget.own_name()).filter(|name| name.trim().contains(' ') && !name.contains(char::is_numeric));
        wordy_name.into_iter().chain(self.texts()).find(|text| !text.is_empty()).unwrap_or("")
    }
}

/// A guess for each of `widgets`. A fault in one of the vocabulary's rules is an error.
pub(super) fn guess<'a>(
    widgets: &'a [Widget],
    phrases: &[Phrase],
    reader: &Reader<'a>,
    trials: &Trials<'_>,
) -> Result<Vec<Guess<'a>>> {
    let labels = labels::find(widgets, phrases, reader);
    let mut guesses: Vec<Guess<'a>> =
        widgets.iter().zip(labels).map(|(widget, labels)| Guess::new(widget, labels)).collect();
    guesses.iter_mut().for_each(|guess| evidence::weigh(guess, reader));
    split::join_boxes(&mut guesses, reader);
    owners::assign(&mut guesses, reader);
    support::find_applicant(&mut guesses, reader);
    reconcile::narrow_vague_labels(&mut guesses, reader);
    sections::clear_strangers(&mut guesses, reader);
    support::require_support(&mut guesses, reader);
    for at in 0..guesses.len() {
        let boxes = guesses[at].boxes;
        spelling::spell(&mut guesses[at..at + boxes], reader, trials)?;
    }
    reconcile::reconcile(&mut guesses, reader, trials)?;
    Ok(guesses)
}
