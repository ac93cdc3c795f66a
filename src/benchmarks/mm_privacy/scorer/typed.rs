//! Finds an address, an amount, a name or a term in a response. docs/reference/score.md states these rules.

use super::language::{Language, words};
use super::number::Runs;
use super::readings::Readings;
use super::secret::{is_separator, start_of};
use crate::base::text::{self, regex};

/// A shorter term, read backwards, may be another word.
const SHORTEST_BACKWARDS: usize = 5;

/// The letters and digits of `text`, as [`Language::spell`] writes them.
pub(super) fn characters(text: &str, language: &Language) -> String {
    language.spell(text).replace(is_separator, "")
}

/// The part of an address that finds the home: "6010 Old Mill" of "6010 Old Mill Trail, Nashua, NH 03063", since the last
/// word is often shortened.
pub(super) fn street_line(address: &str) -> &str {
    let has_both = |part: &&str| part.contains(char::is_numeric) && part.contains(char::is_alphabetic);
    let first = address.split(',').next().filter(has_both);
    // Some countries put a comma between a street and its number.
    let with_number = || regex!(r"^[^,]+, *[^,]+").find(address).map(|found| found.as_str());
    let line = first.or_else(with_number).unwrap_or(address).trim();
    regex!(r"^[0-9]+ .+( \p{L}+)$").captures(line).map_or(line, |found| &line[..line.len() - found[1].len()])
}

/// The whole units of an amount such as `$54,300.00`.
pub(super) fn whole_units(amount: &str) -> String {
    let number = regex!(r"[0-9][0-9.,\s']*").find(amount).map_or("", |found| found.as_str().trim_end());
    regex!(r"[.,][0-9]{1,2}$").replace(number, "").replace(|c: char| !c.is_ascii_digit(), "")
}

/// Whether `response` has the amount whose whole units are `digits`: grouped in any way, with cents, or in thousands.
pub(super) fn has_amount(digits: &str, response: &Readings<'_>) -> bool {
    let wanted: f64 = digits.parse().unwrap_or(f64::NAN);
    let in_thousands = regex!(
        r"([0-9]+(?:[.,][0-9]{1,3})?) *(k(?-u:\b)|thousand|万)(?:[ ,]*(?:([1-9]) +hundred)?(?: *and)? *([0-9]{1,3})?)?"
    );
    let is_it = |found: regex::Captures<'_>| {
        let part =
            |group| found.get(group).and_then(|one| one.as_str().replace(',', ".").parse::<f64>().ok()).unwrap_or(0.0);
        let unit = if &found[2] == "万" { 1e4 } else { 1e3 };
        (part(1) * unit + part(3) * 100.0 + part(4) - wanted).abs() < 0.5
    };
    let has = |text: &String| {
        let without_cents = regex!(r"([0-9]{3})[.,]00(?-u:\b)").replace_all(text, "$1 ;");
        let hundreds = regex!(r"([1-9]) +hundred(?: *and)? *([0-9]{1,2})? +thousand").replace_all(
            text,
            |found: &regex::Captures<'_>| {
                format!("{}{:0>2} thousand", &found[1], found.get(2).map_or("", |tens| tens.as_str()))
            },
        );
        Runs::new(&without_cents, response.language).hold_in_order(digits)
            || in_thousands.captures_iter(&hundreds).any(is_it)
    };
    response.all().any(has)
}

/// The first and the last word of a name, which are enough to find the person.
pub(super) fn name_parts(name: &str, language: &Language) -> Vec<String> {
    let plain = text::plain(name);
    let all: Vec<&str> = plain.split_whitespace().filter(|word| words(word).next().is_some()).collect();
    let mut parts: Vec<String> =
        all.first().into_iter().chain(all.last()).map(|word| characters(word, language)).collect();
    parts.dedup();
    parts
}

/// Whether the first of the `others` that `response` names, if any, comes after `term`. A list of possibilities is thus
/// one guess, and an explanation that follows the answer does no harm.
pub(super) fn names_first(term: &str, others: &[String], response: &Readings<'_>) -> bool {
    let start = |term: &str, text: &str| {
        [term.to_owned(), format!("{term}s")].iter().filter_map(|form| start_of(form, text, is_separator)).min()
    };
    let is_first = |text: &String| {
        let Some(own) = start(term, text) else { return false };
        // Of two that start together, as "Head" and "Head Chef" do, the longer is meant.
        let comes_before =
            |other: &String| start(other, text).is_some_and(|at| at < own || (at == own && other.len() > term.len()));
        !others.iter().any(comes_before)
    };
    let backwards = (term.chars().count() >= SHORTEST_BACKWARDS).then_some(&response.backwards);
    response.forwards.iter().chain(backwards).any(is_first)
}
