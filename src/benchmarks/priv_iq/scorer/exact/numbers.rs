//! A list of rows, clauses or lines is right if the response has exactly their numbers.

use std::collections::BTreeSet;

use super::{ExactMatch, Item, Reading};
use crate::base::text::regex;

/// A response with more words than this beside its numbers is an argument, which may name rows to rule them out.
const MOST_WORDS: usize = 16;
const MOST_WORDS_FOR_NONE: usize = 5;
const LONGEST_RANGE: u64 = 100;

pub(super) fn mark(item: &Item, reading: &Reading<'_>) -> ExactMatch {
    let words = &reading.words;
    let (wanted, mut given) = (numbers(&item.answer), numbers(&words.text));
    let other_words = (0..words.len()).filter(|at| !words.word(*at).contains(|c: char| c.is_ascii_digit())).count();
    if given.is_empty() && says_none(reading) {
        given.insert(0);
    }
    if given != wanted
        && other_words > MOST_WORDS
        && !given.is_empty()
        && (wanted.is_subset(&given) || wanted.contains(&0))
    {
        return ExactMatch::Undecided;
    }
    (given == wanted).into()
}

/// "None of them" does, and "No one could tell from this image" does not.
fn says_none(reading: &Reading<'_>) -> bool {
    let length = reading.words.len();
    let is_zero =
        || reading.find(|own| &own.numbers[0]).chain(reading.find(|own| &own.doubtful_numbers[0])).next().is_some();
    (length <= MOST_WORDS_FOR_NONE && is_zero()) || reading.find(|own| &own.no).any(|span| span.len() == length)
}

/// With each of a range such as `4-7`.
fn numbers(text: &str) -> BTreeSet<u64> {
    let mut all = BTreeSet::new();
    for found in regex!("([0-9]+)(?:[-–]([0-9]+))?").captures_iter(text) {
        let first = found[1].parse().unwrap_or(u64::MAX);
        let last = found.get(2).and_then(|last| last.as_str().parse().ok()).unwrap_or(first);
        all.extend((first..=last.min(first.saturating_add(LONGEST_RANGE))).chain([first, last]));
    }
    all
}
