//! A page as redaction is marked on it: its words, which of them are personal data, and where they lie in the image.

use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Location, Result};
use crate::base::text::regex;
use crate::benchmarks::dossiers::tables::RECALL_BY_KIND;
use crate::dataset::StoredDataset;
use crate::dataset::table::{self, Column};
use crate::generate::page::HARMLESS_PREFIX;

#[derive(Clone, Deserialize)]
pub(super) struct Span {
    pub start: usize,
    pub end: usize,
    pub kind: String,
}

/// A field or a printed text.
#[derive(Deserialize)]
pub(super) struct Written {
    pub start: Option<usize>,
    #[serde(alias = "value")]
    pub text: String,
    #[serde(default)]
    pub kind: String,
    pub polygon: Vec<f32>,
    pub words: Vec<WordBox>,
}

#[derive(Deserialize)]
pub(super) struct WordBox {
    pub text: String,
    pub polygon: Vec<f32>,
}

/// What a token is a part of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    /// The span at this position.
    Personal(u16),
    /// A value that may be kept or removed.
    Related,
    /// The harmless value at this position.
    Harmless(u16),
    Plain,
}

/// A run of letters and digits, or one character of a script that has no spaces.
#[derive(Clone)]
pub(super) struct Token {
    /// In the page's text.
    pub bytes: Range<u32>,
    pub chars: Range<u32>,
    pub class: Class,
}

#[derive(Clone)]
pub(super) struct Page {
    pub text: String,
    pub tokens: Vec<Token>,
    /// For each span, the mark that is the recall of its kind.
    pub span_marks: Vec<Option<&'static str>>,
    pub spans: Vec<Span>,
    /// The image's width and height.
    pub size: [f32; 2],
    pub harmless_values: usize,
    /// Each word's characters in the text, and its polygon.
    pub words: Vec<(Range<u32>, Box<[f32]>)>,
}

/// The bytes of each token of `text`.
pub(super) fn token_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let token = regex!(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}\p{N}--[\p{Han}\p{Hiragana}\p{Katakana}]]+");
    token.find_iter(text).map(|found| found.range())
}

impl Page {
    /// Every page of `dataset`, by its id.
    pub fn read_all(dataset: &StoredDataset) -> Result<HashMap<String, Self>> {
        let columns = [
            ["id"].as_slice(),
            &["text"],
            &["spans"],
            &["related_spans"],
            &["fields"],
            &["printed"],
            &["width"],
            &["height"],
        ];
        let columns = columns.map(|headers| Column { headers, required: true });
        let mut pages = HashMap::new();
        for entry in dataset.files("pages", None) {
            let file = dataset.read(entry)?;
            let page = |row: table::Row| {
                let location = file.location().key(&row.cells[0]);
                let mut written: Vec<Written> = parsed(&row.cells[4], &location)?;
                written.extend(parsed(&row.cells[5], &location)?);
                let [spans, related] = [2, 3].map(|at| parsed(&row.cells[at], &location));
                let size = [6, 7].map(|at| row.cells[at].parse().unwrap_or(f32::MAX));
                Ok((row.cells[0].clone(), Self::new(row.cells[1].clone(), size, &spans?, &related?, &written)))
            };
            pages.extend(table::read(&file, &columns)?.into_par_iter().map(page).collect::<Result<Vec<_>>>()?);
        }
        Ok(pages)
    }

    pub fn new(text: String, size: [f32; 2], spans: &[Span], related: &[Span], written: &[Written]) -> Self {
        let mut classes = vec![Class::Plain; text.chars().count()];
        let mut classify = |chars: Range<usize>, class| classes.get_mut(chars).unwrap_or_default().fill(class);
        let harmless = written.iter().filter(|one| one.kind.starts_with(HARMLESS_PREFIX));
        let harmless: Vec<_> =
            harmless.filter_map(|one| Some(one.start?..one.start? + one.text.chars().count())).collect();
        (0..).zip(&harmless).for_each(|(at, chars)| classify(chars.clone(), Class::Harmless(at)));
        related.iter().for_each(|span| classify(span.start..span.end, Class::Related));
        (0..).zip(spans).for_each(|(at, span)| classify(span.start..span.end, Class::Personal(at)));

        let mark =
            |span: &Span| RECALL_BY_KIND.into_iter().find(|mark| mark.strip_prefix("recall_") == Some(&span.kind));
        Self {
            tokens: tokens(&text, &classes),
            spans: spans.to_vec(),
            size,
            text,
            span_marks: spans.iter().map(mark).collect(),
            harmless_values: harmless.len(),
            words: written.iter().flat_map(located_words).collect(),
        }
    }

    pub fn text_of(&self, token: &Token) -> &str {
        &self.text[token.bytes.start as usize..token.bytes.end as usize]
    }
}

fn parsed<T: DeserializeOwned>(cell: &str, location: &Location) -> Result<Vec<T>> {
    serde_json::from_str(cell).map_err(|error| location.error(error, "build the dataset again"))
}

/// `classes` has one for each character. A token ends where its class does, as where a suffix follows a name.
fn tokens(text: &str, classes: &[Class]) -> Vec<Token> {
    let (mut all, mut byte, mut position) = (Vec::<Token>::new(), 0, 0);
    for range in token_ranges(text) {
        position += text[byte..range.start].chars().count();
        for (offset, c) in text[range.clone()].char_indices() {
            let (start, class) = ((range.start + offset) as u32, classes[position]);
            let (end, next) = (start + c.len_utf8() as u32, position as u32 + 1);
            match all.last_mut() {
                Some(token) if offset > 0 && token.class == class => (token.bytes.end, token.chars.end) = (end, next),
                _ => all.push(Token { bytes: start..end, chars: next - 1..next, class }),
            }
            position += 1;
        }
        byte = range.end;
    }
    all
}

/// A scrawl has no words, so all of it stands for all of its text.
fn located_words(written: &Written) -> Vec<(Range<u32>, Box<[f32]>)> {
    let Some(start) = written.start else { return Vec::new() };
    let chars = |bytes: usize| (start + written.text[..bytes].chars().count()) as u32;
    if written.words.is_empty() {
        return vec![(chars(0)..chars(written.text.len()), written.polygon.as_slice().into())];
    }
    let mut end = 0;
    let locate = |word: &WordBox| {
        let first = end + written.text[end..].find(&word.text)?;
        end = first + word.text.len();
        Some((chars(first)..chars(end), word.polygon.as_slice().into()))
    };
    written.words.iter().filter_map(locate).collect()
}
