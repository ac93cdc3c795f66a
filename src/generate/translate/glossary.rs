//! Terms, and the translations that a model is told to use for them.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::text;
use crate::dataset::table::{self, Column};

/// How many entries go with one text.
const MOST_SHOWN: usize = 12;
const MOST_WORDS_IN_A_TERM: usize = 3;

/// By the English, in lower case.
#[derive(Default)]
pub(crate) struct Glossary(BTreeMap<String, String>);

impl Glossary {
    /// A table of `english` and `translation`.
    pub fn read(path: Option<&Path>, inputs: &mut Inputs) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        let columns = [&["english", "term"][..], &["translation"]].map(|headers| Column { headers, required: true });
        let rows = table::read(&inputs.read(path)?, &columns)?
            .into_iter()
            .filter(|row| row.cells.iter().all(|cell| !cell.is_empty()));
        Ok(Self(rows.map(|row| (row.cells[0].to_lowercase(), row.cells[1].clone())).collect()))
    }

    pub fn is_term(english: &str) -> bool {
        english.split_whitespace().count() <= MOST_WORDS_IN_A_TERM && !english.contains('{')
    }

    /// An entry that is there already stays.
    pub fn add(&mut self, english: &str, translation: &str) {
        if Self::is_term(english) && english.len() > 3 {
            self.0.entry(english.to_lowercase()).or_insert_with(|| translation.to_owned());
        }
    }

    /// The longest terms that `english` has, a line each.
    pub(super) fn lines_for(&self, english: &str) -> String {
        let lower = english.to_lowercase();
        let mut found: Vec<_> =
            self.0.iter().filter(|(term, _)| text::mentions(&lower, term).next().is_some()).collect();
        found.sort_by_key(|(term, _)| std::cmp::Reverse(term.len()));
        found.iter().take(MOST_SHOWN).map(|(term, translation)| format!("\n{term} = {translation}")).collect()
    }
}
