//! Finds a number, whole or in part, in a response that [`Language::spell`] has been over.

use std::ops::Range;

use regex::Regex;

use super::language::Language;
use crate::base::text::regex;

/// A shorter run, such as a list's number, says nothing about a value.
const SHORTEST_PIECE: usize = 3;
/// The most parts of a number that are looked for out of their order.
const MOST_PARTS: usize = 4;

/// The runs of digits in a text.
pub(super) struct Runs<'a> {
    text: &'a str,
    runs: Vec<Range<usize>>,
    language: &'a Language,
    /// For each run, whether it can be the next piece of a number after the run before.
    joined: Vec<bool>,
}

impl<'a> Runs<'a> {
    pub fn new(text: &'a str, language: &'a Language) -> Self {
        Self::of(text, regex!("[0-9]+"), language, |gap| language.joins(gap) || language.joins_parts(gap))
    }

    /// The same, but a mask such as `XXX` or `***` stands for digits. Named parts are not joined: a few digits would
    /// too often be right by chance.
    pub fn masked(text: &'a str, language: &'a Language) -> Self {
        Self::of(text, regex!(r"(?:[0-9]|[x#•]{2,}|\*{3,})+"), language, |gap| language.joins(gap))
    }

    fn of(text: &'a str, run: &Regex, language: &'a Language, joins: impl Fn(&str) -> bool) -> Self {
        let runs: Vec<Range<usize>> = run.find_iter(text).map(|run| run.range()).collect();
        let joined = (0..runs.len()).map(|at| at > 0 && joins(&text[runs[at - 1].end..runs[at].start])).collect();
        Self { text, runs, language, joined }
    }

    /// Whether `digits` stand in the text as a number of their own. A phone may have a country code,
    /// which takes the place of a leading 0.
    pub fn hold(&self, digits: &str, phone: bool) -> bool {
        let national = if phone { digits.trim_start_matches('0') } else { digits };
        self.numbers(digits.len() + 6).any(|(first, found)| {
            found == digits
                || phone && found.strip_suffix(national).is_some_and(|code| self.is_country_code(first, code))
        }) || self.hold_out_of_order(digits)
    }

    /// The same for a number whose groups mean something else in another order, as an amount's do.
    pub fn hold_in_order(&self, digits: &str) -> bool {
        self.numbers(digits.len()).any(|(_, found)| found == digits)
    }

    /// Whether neighbouring runs are the groups of `digits`: last first, or in any order if they are named.
    fn hold_out_of_order(&self, digits: &str) -> bool {
        let windows = (2..=MOST_PARTS).flat_map(|count| (count..=self.runs.len()).map(move |end| end - count..end));
        windows.filter(|window| self.joined[window.start + 1..window.end].iter().all(|joined| *joined)).any(|window| {
            let groups: Vec<&str> = self.runs[window.clone()].iter().rev().map(|run| &self.text[run.clone()]).collect();
            let is_named = || (window.start + 1..window.end).any(|at| self.language.names_a_part(self.gap(at)));
            groups.iter().all(|group| group.len() >= 2)
                && can_be_ordered(&groups, digits)
                && (groups.concat() == digits || is_named())
                && !self.continues(window)
        })
    }

    /// For each number in the text that could be `digits` or a piece of it, which places it gets right.
    pub fn attempts(&self, digits: &str) -> impl Iterator<Item = Vec<bool>> {
        let length = digits.len();
        self.numbers(length + 1).filter_map(move |(_, found)| {
            if found.chars().count() >= length {
                let mut right: Vec<bool> = found.chars().rev().zip(digits.chars().rev()).map(|(a, b)| a == b).collect();
                right.reverse();
                return Some(right);
            }
            let start = digits.rfind(&found).filter(|_| found.len() >= SHORTEST_PIECE)?;
            Some((0..length).map(|at| (start..start + found.len()).contains(&at)).collect())
        })
    }

    /// Each stretch of joined runs, of up to `longest` digits, that is no part of a longer number; with
    /// its first run.
    fn numbers(&self, longest: usize) -> impl Iterator<Item = (usize, String)> {
        (0..self.runs.len()).flat_map(move |first| {
            let (mut found, mut whole) = (String::new(), Vec::new());
            for last in first..self.runs.len() {
                found += &self.text[self.runs[last].clone()];
                if found.chars().count() > longest || last > first && !self.joined[last] {
                    break;
                }
                if !self.continues(first..last + 1) {
                    whole.push((first, found.clone()));
                }
            }
            whole
        })
    }

    /// What stands before the run `at`, back to the run before.
    fn gap(&self, at: usize) -> &str {
        &self.text[at.checked_sub(1).map_or(0, |before| self.runs[before].end)..self.runs[at].start]
    }

    fn is_inner(&self, at: usize) -> bool {
        (1..self.runs.len()).contains(&at)
    }

    /// Whether `runs` are part of a longer number: a dash ties a neighbour on, or one is set off just as they are
    /// from each other. A space also parts one number from the next, so it ties only single digits, or on both sides.
    fn continues(&self, runs: Range<usize>) -> bool {
        let inner: Vec<&str> = (runs.start + 1..runs.end).map(|at| self.gap(at)).collect();
        let sides = [runs.start, runs.end]
            .map(|at| self.is_inner(at).then(|| (self.gap(at), self.runs[at - 1].len() + self.runs[at].len())));
        let tied = |(gap, digits): (&str, usize)| {
            gap == "-"
                || gap == "." && inner.is_empty()
                || inner.contains(&gap) && (digits == 2 || !gap.trim().is_empty())
        };
        sides.into_iter().flatten().any(tied)
            || sides.iter().all(|side| side.is_some_and(|(gap, _)| inner.contains(&gap)))
    }

    fn is_country_code(&self, first: usize, code: &str) -> bool {
        let plus = self.gap(first).trim_end_matches([' ', '(']).ends_with('+');
        let dialled = code.strip_prefix("011").or(code.strip_prefix("00"));
        code == "1"
            || dialled.or(plus.then_some(code)).is_some_and(|code| (1..=3).contains(&code.trim_end_matches('0').len()))
    }
}

/// Whether `groups`, in some order, are `digits`.
fn can_be_ordered(groups: &[&str], digits: &str) -> bool {
    let can_lead = |at: usize| {
        let others = || [&groups[..at], &groups[at + 1..]].concat();
        digits.strip_prefix(groups[at]).is_some_and(|rest| can_be_ordered(&others(), rest))
    };
    if groups.is_empty() { digits.is_empty() } else { (0..groups.len()).any(can_lead) }
}
