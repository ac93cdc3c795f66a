//! A page's text in reading order, with the place of each value and the ink of each printed text.

use std::collections::HashMap;
use std::ops::Range;

use super::privacy::Privacy;
use super::truth::{Field, InkLines, Inked, WordBox};
use crate::base::choice::choice;
use crate::dataset::row::record;

record! {
    /// A stretch of a page's text, counted in Unicode characters.
    #[derive(PartialEq)]
    pub struct Span {
        /// From 0.
        start: i64,
        /// Just past its last character.
        end: i64,
        /// What stands there.
        text: String,
        /// What it is, such as `email`.
        kind: String,
    }
}

choice! {
    /// What a printed text does on its page, in FUNSD's terms.
    pub(crate) enum Role {
        Header,
        /// It labels fields.
        Question,
        Other,
    }
}

record! {
    /// Text on a page that is no field.
    struct Printed {
        text: String,
        role: Role,
        /// Where it starts in the page's text.
        start: i64,
        /// The names of the fields that it labels.
        fields: Vec<String>,
        polygon: Vec<f64>,
        words: Vec<WordBox>,
    }
}

/// What is known of a printed text before it is drawn.
#[derive(Clone)]
pub(super) struct Label {
    pub text: String,
    pub role: Role,
    /// The fields that it labels, whether they are filled in or not.
    pub fields: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct Transcript {
    text: String,
    /// Of `text`, in characters.
    length: usize,
    /// The personal data.
    pub spans: Vec<Span>,
    /// The other values that are about the person. Each one's kind is its key.
    pub related_spans: Vec<Span>,
    /// Where each field starts, by its name.
    field_starts: HashMap<String, usize>,
    /// Each with its start.
    pub labels: Vec<Inked<(Label, usize)>>,
}

impl Transcript {
    pub fn text(&self) -> &str {
        self.text.trim_end()
    }

    pub fn push(&mut self, text: &str) {
        self.text += text;
        self.length += text.chars().count();
    }

    /// Parts what comes next from what is on this line already.
    pub fn separate(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with(['\n', '\t']) {
            self.push("\t");
        }
    }

    pub fn end_line(&mut self) {
        let kept = self.text.trim_end_matches([' ', '\t', '\n']).len();
        self.length -= self.text.len() - kept;
        self.text.truncate(kept);
        if kept > 0 {
            self.push("\n");
        }
    }

    pub fn add_label(&mut self, label: Label, ink: InkLines) {
        let start = self.length;
        self.push(&label.text);
        self.labels.extend(Inked::upright((label, start), ink));
    }

    pub fn add_field(&mut self, name: &str, value: &str) {
        self.field_starts.insert(name.to_owned(), self.length);
        self.push(value);
    }

    /// Notes that the value `key` stands in `bytes` of `text`, which is what is added next.
    pub fn expect_value(&mut self, key: &str, text: &str, bytes: Range<usize>) {
        let start = self.length + text[..bytes.start].chars().count();
        let value = &text[bytes];
        let (list, kind) = match Privacy::of(key) {
            Privacy::Personal(kind) => (&mut self.spans, kind),
            Privacy::Related => (&mut self.related_spans, key),
            Privacy::Harmless => return,
        };
        let end = start + value.chars().count();
        list.push(Span { start: start as i64, end: end as i64, text: value.to_owned(), kind: kind.to_owned() });
    }

    pub fn start_of(&self, field: &str) -> Option<i64> {
        self.field_starts.get(field).map(|start| *start as i64)
    }

    /// The printed texts, on an image of this size that has these `fields`.
    pub fn printed(&self, fields: &[Field], image: (u32, u32)) -> Vec<Printed> {
        let is_filled = |name: &&String| fields.iter().any(|field| field.name == **name);
        let row = |inked: &Inked<(Label, usize)>| {
            let (label, start) = &inked.label;
            Printed {
                text: label.text.clone(),
                role: label.role,
                start: *start as i64,
                fields: label.fields.iter().filter(is_filled).cloned().collect(),
                polygon: inked.outline(image),
                words: inked.words(image),
            }
        };
        self.labels.iter().map(row).collect()
    }
}
