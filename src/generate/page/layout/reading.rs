//! The order in which a laid-out form is read, and the transcript that follows from it.

use std::collections::HashMap;

use super::Layout;
use crate::generate::locale::Formats;
use crate::generate::page::binding::Subject;
use crate::generate::page::slot::Shape;
use crate::generate::page::transcript::{Label, Role, Transcript};
use crate::generate::page::truth::InkLines;

/// One step in reading a form. Items and slots are named by their positions in the [`Layout`].
pub(in crate::generate::page) enum Step {
    Printed {
        item: usize,
        text: String,
        role: Role,
        /// The slots that it labels.
        slots: Vec<usize>,
    },
    Slot(usize),
    /// The check box for one choice, and its slot if anybody ticks it.
    CheckBox(Option<usize>, String),
    /// A tab, unless the line is empty.
    Gap,
    /// A tab in any case, so that an empty cell keeps its column.
    NextCell,
    EndLine,
}

/// What is on one person's copy of a form, by the positions of the layout's items and slots.
pub(in crate::generate::page) struct FilledCopy<'a> {
    pub item_ink: Vec<InkLines>,
    /// For the slots that are part of the printed form.
    pub slot_ink: HashMap<usize, InkLines>,
    pub values: HashMap<usize, &'a str>,
}

impl Layout {
    /// `None` for an imported form, whose printed text is only pixels.
    pub fn transcript(&self, mut copy: FilledCopy<'_>, subject: &Subject<'_>, formats: &Formats) -> Option<Transcript> {
        if self.background.is_some() {
            return None;
        }
        let mut transcript = Transcript::default();
        for step in &self.reading {
            match step {
                Step::Printed { item, text, role, slots } => {
                    let fields = slots.iter().filter_map(|slot| self.slots.get(*slot)?.name.clone()).collect();
                    let ink = std::mem::take(&mut copy.item_ink[*item]);
                    transcript.add_label(Label { text: text.clone(), role: *role, fields }, ink);
                }
                Step::Slot(at) => {
                    let (Some(slot), Some(value)) = (self.slots.get(*at), copy.values.get(at)) else { continue };
                    if matches!(slot.shape, Shape::Checks(_)) {
                        continue;
                    }
                    for (key, bytes) in slot.binding.values_in(value, subject, formats) {
                        transcript.expect_value(&key.name, value, bytes);
                    }
                    match &slot.name {
                        Some(name) => transcript.add_field(name, value),
                        None => {
                            let label = Label { text: (*value).to_owned(), role: Role::Header, fields: Vec::new() };
                            transcript.add_label(label, copy.slot_ink.remove(at).unwrap_or_default());
                        }
                    }
                }
                Step::CheckBox(slot, choice) => {
                    let is_ticked = slot.and_then(|at| copy.values.get(&at)).is_some_and(|value| value == choice);
                    transcript.separate();
                    transcript.push(if is_ticked { "[x] " } else { "[ ] " });
                }
                Step::Gap => transcript.separate(),
                Step::NextCell => transcript.push("\t"),
                Step::EndLine => transcript.end_line(),
            }
        }
        Some(transcript)
    }
}
