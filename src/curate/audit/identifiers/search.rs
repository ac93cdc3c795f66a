//! Searches one column for identifiers, and weighs the evidence for numbers that could be anything.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::kinds::{KINDS, Layout, Validity};
use super::spans;
use crate::base::text::{regex, words};
use crate::curate::audit::content::hash;

const ROWS_AT_ONCE: usize = 4096;
/// A column holds numbers of a kind if at least so many pass its checks, and such a share of them, and if chance would
/// give that less often than `SIGNIFICANCE`.
const FEWEST_PASSES: usize = 3;
const LEAST_SHARE: f64 = 0.25;
const SIGNIFICANCE: f64 = 1e-4;
/// With so many numbers in a likely layout, those that pass count only if the column holds that kind.
const MANY_NUMBERS: usize = 30;

/// An identifier that could be a real person's.
pub(super) struct Identifier {
    pub row: usize,
    /// Such as "a card number".
    pub kind: &'static str,
    /// As the cell has it, but with ASCII digits.
    pub text: String,
}

#[derive(Default)]
pub(super) struct Identifiers {
    /// In the order of their rows.
    pub real: Vec<Identifier>,
    /// Each row and a hash of each identifier in it, real or not.
    pub all: Vec<(usize, u64)>,
}

/// A valid number that counts only if the rest of its column speaks for it.
struct Doubtful {
    row: usize,
    span: Range<usize>,
    kind: usize,
    layout: Layout,
    value: u64,
}

#[derive(Default)]
struct Search {
    found: Identifiers,
    doubtful: Vec<Doubtful>,
    /// For each kind, a hash of each number in a doubtful layout that fails its checks.
    failures: BTreeMap<usize, Vec<u64>>,
    /// The digits and letters of the number at hand.
    compact: String,
}

/// The identifiers in the column called `name`. `cell` gives each of its `rows`.
pub(super) fn in_column<'a>(name: &str, rows: usize, cell: impl Fn(usize) -> &'a str + Sync) -> Identifiers {
    let name = words(&regex!(r"(\p{Ll})(\p{Lu})").replace_all(name, "$1 $2"));
    let named: Vec<bool> = KINDS.all.iter().map(|kind| kind.is_named_in(&name)).collect();
    let search_block = |block: usize| {
        let mut search = Search::default();
        for row in block * ROWS_AT_ONCE..rows.min((block + 1) * ROWS_AT_ONCE) {
            search.addresses(row, cell(row));
            search.numbers(row, cell(row), &named);
        }
        search
    };
    let mut search = Search::default();
    for mut block in (0..rows.div_ceil(ROWS_AT_ONCE)).into_par_iter().map(search_block).collect::<Vec<_>>() {
        search.found.real.append(&mut block.found.real);
        search.found.all.append(&mut block.found.all);
        search.doubtful.append(&mut block.doubtful);
        for (kind, mut values) in block.failures {
            search.failures.entry(kind).or_default().append(&mut values);
        }
    }
    search.settle(cell)
}

impl Search {
    fn addresses(&mut self, row: usize, cell: &str) {
        if !cell.contains('@') {
            return;
        }
        for address in regex!(r"(?-u)[\w.+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}").find_iter(cell) {
            let value = address.as_str().to_lowercase();
            self.found.all.push((row, hash(&value)));
            if !regex!(r"[@.]example\.(com|net|org)$|\.(example|test|invalid|localhost|png|jpe?g)$").is_match(&value) {
                self.found.real.push(Identifier { row, kind: "an e-mail address", text: address.as_str().to_owned() });
            }
        }
    }

    /// `named` says for each kind whether the column's name is one of its words.
    fn numbers(&mut self, row: usize, cell: &str, named: &[bool]) {
        let Some(text) = spans::with_ascii_digits(cell) else { return };
        let mut from = 0;
        while let Some(start) = spans::next_start(text.as_bytes(), from) {
            from = self.number_at(row, &text, start, named).unwrap_or(start + 1);
        }
    }

    /// Takes the longest valid number at `start`, or else the longest in a distinct layout, and gives its end.
    fn number_at(&mut self, row: usize, text: &str, start: usize, named: &[bool]) -> Option<usize> {
        let before = &text[..start];
        let mut invalid = None;
        for end in spans::ends(text.as_bytes(), start) {
            let number = &text[start..end];
            self.compact.clear();
            for (at, mut layout) in KINDS.written_as(number) {
                let kind = &KINDS.all[at];
                let is_announced = || named[at] || KINDS.is_announced(kind, spans::words_before(before));
                let has_checks = kind.chance().is_some();
                let is_known_invalid = invalid.is_some_and(|(own_end, _)| own_end == end);
                if layout == Layout::Ambiguous && !has_checks && (is_known_invalid || !is_announced()) {
                    continue;
                }
                if self.compact.is_empty() {
                    self.compact.extend(number.chars().filter(char::is_ascii_alphanumeric));
                    self.compact.make_ascii_uppercase();
                }
                let value = kind.value(number, &self.compact);
                let (validity, value) = (kind.validity(value), hash(value));
                match (validity, layout) {
                    (Validity::Valid, _) if layout == Layout::Distinct || is_announced() => {
                        self.found.all.push((row, value));
                        self.found.real.push(Identifier { row, kind: &kind.name, text: number.to_owned() });
                        return Some(end);
                    }
                    (Validity::Valid, _) => {
                        if spans::is_in_address(before) {
                            layout = Layout::Ambiguous;
                        }
                        self.doubtful.push(Doubtful { row, span: start..end, kind: at, layout, value });
                    }
                    (_, Layout::Distinct) => invalid = invalid.or(Some((end, value))),
                    (Validity::FailsCheck, _) => self.failures.entry(at).or_default().push(value),
                    (Validity::Nobodys, _) => {}
                }
            }
            // A part of an invalid number may pass another kind's check by chance.
            if invalid.is_some_and(|(own_end, _)| own_end == end) && !may_have_a_tail(number) {
                break;
            }
        }
        let (end, value) = invalid?;
        self.found.all.push((row, value));
        Some(end)
    }

    /// Adds the doubtful numbers that their column speaks for.
    fn settle<'a>(mut self, cell: impl Fn(usize) -> &'a str) -> Identifiers {
        let mut passes: BTreeMap<usize, Vec<u64>> = BTreeMap::new();
        self.doubtful.iter().for_each(|one| passes.entry(one.kind).or_default().push(one.value));
        let tally = |(kind, passes)| {
            let failures = self.failures.remove(&kind).unwrap_or_default();
            (kind, PassRate::new(distinct(passes), distinct(failures), KINDS.all[kind].chance().unwrap_or(1.0)))
        };
        let tallies: BTreeMap<usize, PassRate> = passes.into_iter().map(tally).collect();
        self.doubtful.retain(|one| {
            let tally = &tallies[&one.kind];
            tally.is_beyond_chance || (one.layout == Layout::Likely && tally.numbers < MANY_NUMBERS)
        });
        self.doubtful.dedup_by_key(|one| (one.row, one.span.start));
        for Doubtful { row, span, kind, value, .. } in self.doubtful {
            let text = spans::with_ascii_digits(cell(row)).map(|text| text[span].to_owned()).unwrap_or_default();
            self.found.all.push((row, value));
            self.found.real.push(Identifier { row, kind: &KINDS.all[kind].name, text });
        }
        self.found.real.sort_by_key(|one| one.row);
        self.found
    }
}

/// Whether its last group may be something else, such as the security code after a card's sixteen digits, or a date
/// after a phone number.
fn may_have_a_tail(number: &str) -> bool {
    let is_iban = number.starts_with(|c: char| c.is_ascii_uppercase());
    is_iban || number.starts_with('+') || number.bytes().filter(u8::is_ascii_digit).count() > 16
}

fn distinct(mut values: Vec<u64>) -> usize {
    values.sort_unstable();
    values.dedup();
    values.len()
}

/// How a column's different numbers fare under one kind's checks.
struct PassRate {
    numbers: usize,
    is_beyond_chance: bool,
}

impl PassRate {
    fn new(passes: usize, failures: usize, chance: f64) -> Self {
        let numbers = passes + failures;
        let is_significant = || {
            Binomial::new(chance, numbers as u64).is_ok_and(|by_chance| by_chance.sf(passes as u64 - 1) < SIGNIFICANCE)
        };
        let are_enough = passes >= FEWEST_PASSES && passes as f64 >= LEAST_SHARE * numbers as f64;
        Self { numbers, is_beyond_chance: are_enough && is_significant() }
    }
}
