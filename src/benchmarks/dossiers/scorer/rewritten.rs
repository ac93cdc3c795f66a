//! Finds what is left of a page in a text that a system wrote out again.
//!
//! The two are aligned token by token. A model that reads the image may use another order, or misread a character, and
//! a masker may leave the last digits of a number. So tokens that the alignment leaves over are searched as well.

use std::collections::HashMap;
use std::ops::Range;

use super::page::{Class, Page, token_ranges};
use super::redact::Fate;
use crate::base::text::{self, regex};

/// The most tokens of a response that are aligned. Any more are only searched.
const MOST_ALIGNED: usize = 5000;
/// So many characters of a value in a row show it, wherever in the response they stand.
const TELLING_DIGITS: usize = 4;
const TELLING_LETTERS: usize = 5;
/// Words that name a kind of data in a placeholder, and that an address may hold too.
const KINDS_IN_VALUES: [&str; 5] = ["street", "unit", "apt", "city", "place"];

/// What became of each of the page's tokens.
pub(super) fn fates(page: &Page, response: &str) -> Vec<Fate> {
    let own: Vec<String> = page.tokens.iter().map(|token| text::plain(page.text_of(token))).collect();
    let is_personal: Vec<bool> = page.tokens.iter().map(|token| matches!(token.class, Class::Personal(_))).collect();
    let given = tokens_without_placeholders(response, page, &own);
    let pairs = align(&own, &is_personal, &given[..given.len().min(MOST_ALIGNED)]);

    let (mut fates, mut is_used) = (vec![Fate::Removed; own.len()], vec![false; given.len()]);
    for (at, given_at) in &pairs {
        (fates[*at], is_used[*given_at]) = (Fate::Kept, true);
    }
    // A token that has moved stands for one that is not personal, if there is such a one.
    let mut unmatched: HashMap<&str, Vec<usize>> = HashMap::new();
    for personal in [true, false] {
        let candidates = (0..own.len()).rev().filter(|at| fates[*at] == Fate::Removed && is_personal[*at] == personal);
        candidates.for_each(|at| unmatched.entry(&own[at]).or_default().push(at));
    }
    for ((place, token), is_used) in given.iter().enumerate().zip(&mut is_used).filter(|(_, is_used)| !**is_used) {
        // One or two characters may stand anywhere by chance, so those of a value count only after their own neighbour.
        let is_long = token.chars().count() > 2 || text::is_unspaced(token);
        let counts = |at: &usize| !is_personal[*at] || is_long || own[..*at].last() == given[..place].last();
        if let Some(at) = unmatched.get_mut(token.as_str()).and_then(Vec::pop).filter(counts) {
            (fates[at], *is_used) = (Fate::Kept, true);
        }
    }

    let left_over = |range: Range<usize>| range.filter(|at| !is_used[*at]).map(|at| given[at].as_str());
    let foreign: Vec<&str> = left_over(0..given.len()).filter(|token| !own.iter().any(|one| one == token)).collect();
    let mut previous = (0, 0);
    for (end, given_end) in pairs.into_iter().chain([(own.len(), given.len())]) {
        let gap = previous.0..end;
        // Only where no plain text is missing around a value is it known what stands in the value's place.
        let is_in_place =
            page.tokens[gap.clone()].iter().all(|token| matches!(token.class, Class::Personal(_) | Class::Related));
        let in_place = if is_in_place { left_over(previous.1..given_end).collect() } else { Vec::new() };
        let stubs = stubs_among(&in_place, &own[gap.clone()]);
        for at in gap.filter(|at| is_personal[*at]) {
            let stub_remains = stubs.iter().any(|token| is_stub_of(token, &own[at]));
            if fates[at] == Fate::Removed
                && (stub_remains || foreign.iter().any(|token| shares_a_piece(token, &own[at])))
            {
                fates[at] = Fate::Damaged;
            }
        }
        previous = (end + 1, given_end + 1);
    }
    fates
}

/// The tokens of `response`, without such as `[REDACTED]`, `<PHONE_NUMBER>`, `PERSON-1`, `0.0.0.0` and `XXXX`.
fn tokens_without_placeholders(response: &str, page: &Page, own: &[String]) -> Vec<String> {
    let placeholder = regex!(
        r"(?x) [\[<{] \s* (
            \p{L} [\p{L}_\ /'’:\#-]*?
            (?: [0-9]{1,3} | 0[0-9]{3,5} | [0-9a-f]*[a-f][0-9a-f]* )?  # a counter or a hash
        ) \s* [\]>}]
        | \b (\p{Lu}{2,} (?:_\p{Lu}+)* [_\#-] (?: [0-9]{1,2} | 0[0-9]{2,5} )) \b
        | (?i: \b(?:redacted|removed|withheld)\b )
        | \b 0+ (?:[.:/-] 0+){2,} \b"
    );
    let is_of_personal_data = |word: &str| {
        let word = text::plain(word);
        page.tokens.iter().zip(own).any(|(token, own)| matches!(token.class, Class::Personal(_)) && *own == word)
    };
    // Brackets around a value hide nothing, and the page may have brackets of its own.
    let stays = |found: &regex::Captures<'_>| {
        let inner = found.get(1).or(found.get(2)).map_or("", |inner| inner.as_str());
        let is_value = !inner.is_empty() && token_ranges(inner).all(|word| is_of_personal_data(&inner[word]));
        let names_a_kind = KINDS_IN_VALUES.iter().any(|kind| inner.eq_ignore_ascii_case(kind));
        (is_value && !names_a_kind) || page.text.contains(&found[0])
    };
    let bare = placeholder.replace_all(
        response,
        |found: &regex::Captures<'_>| {
            if stays(found) { found[0].to_owned() } else { " ".to_owned() }
        },
    );
    let tokens = token_ranges(&bare).map(|bytes| text::plain(&bare[bytes]));
    let unmasked = |token: String| match regex!("^xx+|xx+$").replace_all(&token, "") {
        _ if own.contains(&token) => token,
        rest => rest.into_owned(),
    };
    tokens.map(unmasked).filter(|token| !token.is_empty()).collect()
}

/// The positions in `own` and in `given` of a longest common subsequence. Of two that are equally long, it takes the one
/// with less personal data, so that the label "Street" is not taken for the end of an address beside it.
fn align(own: &[String], is_personal: &[bool], given: &[String]) -> Vec<(usize, usize)> {
    let numbers: HashMap<&String, u32> = own.iter().zip(0..).collect();
    let number = |token: &String| numbers.get(token).copied().unwrap_or(u32::MAX);
    let (own, given): (Vec<u32>, Vec<u32>) = (own.iter().map(number).collect(), given.iter().map(number).collect());
    let weight = |at: usize| if is_personal[at] { 2 } else { 3 };
    let width = given.len() + 1;
    // The best total weight of what follows each pair of positions.
    let mut best = vec![0_u32; (own.len() + 1) * width];
    for at in (0..own.len()).rev() {
        let (row, below) = best[at * width..].split_at_mut(width);
        for other in (0..given.len()).rev() {
            let matched = if own[at] == given[other] { below[other + 1] + weight(at) } else { 0 };
            row[other] = matched.max(below[other]).max(row[other + 1]);
        }
    }
    let (mut pairs, mut at, mut other) = (Vec::new(), 0, 0);
    while at < own.len() && other < given.len() {
        let here = best[at * width + other];
        if own[at] == given[other] && here == best[(at + 1) * width + other + 1] + weight(at) {
            pairs.push((at, other));
            (at, other) = (at + 1, other + 1);
        } else if here == best[(at + 1) * width + other] {
            at += 1;
        } else {
            other += 1;
        }
    }
    pairs
}

/// The `tokens` that are remains of the `values` in whose place they stand. An invented value may match in part by
/// chance. So numbers count only if all the numbers are stubs, and words only if all the words are. An initial always
/// counts.
fn stubs_among<'a>(tokens: &[&'a str], values: &[String]) -> Vec<&'a str> {
    let is_number = |token: &str| token.contains(char::is_numeric);
    let (mut stubs, others): (Vec<&str>, Vec<&str>) =
        tokens.iter().partition(|token| values.iter().any(|value| is_stub_of(token, value)));
    let is_initial = |token: &str| token.chars().count() == 1 && !is_number(token);
    let is_mask = |token: &str| token.chars().all(|c| c == 'x') || token.chars().all(|c| c == '0');
    stubs.retain(|stub| {
        is_initial(stub) || !others.iter().any(|other| is_number(other) == is_number(stub) && !is_mask(other))
    });
    stubs
}

/// Whether `token` is how `value` starts or ends, such as an initial or the last digits. A lone x is a mask.
fn is_stub_of(token: &str, value: &str) -> bool {
    token != "x" && (value.starts_with(token) || value.ends_with(token))
}

fn shares_a_piece(token: &str, value: &str) -> bool {
    let chars: Vec<char> = value.chars().collect();
    let is_number = |piece: &&[char]| piece.iter().all(|c| c.is_numeric());
    let mut pieces = chars.windows(TELLING_DIGITS).filter(is_number).chain(chars.windows(TELLING_LETTERS));
    token.len() >= TELLING_DIGITS && pieces.any(|piece| token.contains(&String::from_iter(piece)))
}
