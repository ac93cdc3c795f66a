//! Normalising text for comparison, and spelling it for people.

use std::collections::BTreeMap;
use std::fmt::Display;

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

/// `regex!(PATTERN)` gives a regular expression that is compiled once, when it is first used.
macro_rules! cached_regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is fixed"));
        &*COMPILED
    }};
}

pub(crate) use cached_regex as regex;

/// `text` in composed form, with every run of white space or control characters as one space, and none
/// at either end.
pub(crate) fn squeeze(text: &str) -> String {
    let spaced = spaced(text);
    if spaced.is_ascii() { spaced } else { spaced.nfc().collect() }
}

/// As [`squeeze`], with its letters left as they are written.
pub(crate) fn spaced(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// The lower-case words of `text`, so that `Mostly_True` and `mostly true` compare equal.
pub(crate) fn words(text: &str) -> String {
    let spaced: String =
        text.nfkc().flat_map(char::to_lowercase).map(|c| if c.is_alphanumeric() { c } else { ' ' }).collect();
    squeeze(&spaced)
}

/// Whether the English `word` is yes, if it is that or no.
pub(crate) fn yes_or_no(word: &str) -> Option<bool> {
    ["no", "yes"].iter().position(|known| word.eq_ignore_ascii_case(known)).map(|at| at == 1)
}

/// What stands between `before` and the next sentence. Chinese and Japanese put no space after their full stop.
pub(crate) fn sentence_gap(before: &str) -> &'static str {
    if before.is_empty() || before.ends_with(['。', '！', '？']) { "" } else { " " }
}

/// `sentences` as one paragraph.
pub(crate) fn paragraph(sentences: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    sentences.into_iter().fold(String::new(), |text, next| format!("{text}{}{}", sentence_gap(&text), next.as_ref()))
}

/// `text` in lower case and compatibility form, with every script's digits as 0-9, every dash as `-`, and
/// without invisible characters. A long dash and a footnote's mark, which part words, are set off by spaces.
pub(crate) fn plain(text: &str) -> String {
    let odd = regex!(r"(\p{Cf}|[\u{FE0F}\u{20E3}])|([\p{Pd}−--\-])|[\d--0-9]");
    let digit_pattern = regex!(r"\d");
    let parting = regex!("[—―]|[⁰¹²³⁴-⁹]+");
    let lower: String = parting.replace_all(text, " $0 ").nfkc().flat_map(char::to_lowercase).collect();
    let simple = |found: &Captures<'_>| match (found.get(1), found.get(2), found[0].chars().next()) {
        (None, None, Some(digit)) => {
            // Unicode keeps each script's digits together and in order, from 0 to 9.
            let lower = (0..u32::from(digit))
                .rev()
                .map_while(char::from_u32)
                .take_while(|c| digit_pattern.is_match(c.encode_utf8(&mut [0; 4])));
            (lower.count() % 10).to_string()
        }
        (None, Some(_), _) => "-".to_owned(),
        _ => String::new(),
    };
    odd.replace_all(&lower, simple).into_owned()
}

/// `text`, which is [`plain`], without the marks that writers use or leave out at will: Arabic vowels and forms of
/// alef, the nukta, the dots of ё, and the dot that İ keeps in lower case. Every apostrophe becomes `'`.
pub(crate) fn without_optional_marks(text: &str) -> String {
    let simple = |c: char| match c {
        '\u{64B}'..='\u{65F}' | '\u{670}' | '\u{640}' | '\u{93C}' | '\u{307}' => None,
        'أ' | 'إ' | 'آ' | 'ٱ' => Some('ا'),
        'ё' => Some('е'),
        '\u{901}' => Some('\u{902}'),
        '’' | 'ʼ' | 'ʹ' | '′' => Some('\''),
        other => Some(other),
    };
    text.chars().filter_map(simple).collect()
}

/// The words of `text` and the marks that change what a number means, so that `-3%`, `3%` and `$3` differ.
pub(crate) fn gist(text: &str) -> String {
    let token = regex!(r"(?:\B[-−])?\d+(?:[.,/]\d+)*|[\p{L}\p{M}]+|[\p{Sc}%<>≤≥]");
    let lower: String = text.nfkc().flat_map(char::to_lowercase).collect();
    token.find_iter(&lower).map(|token| token.as_str()).collect::<Vec<_>>().join(" ")
}

/// The words of the [`gist`] of `text`, without optional marks. In Chinese and Japanese each character is a word.
pub(crate) fn comparable_words(text: &str) -> Vec<String> {
    let gist = without_optional_marks(&gist(text));
    let spaced = regex!(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]").replace_all(&gist, " $0 ");
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether it has no letter of another script.
pub(crate) fn is_latin(text: &str) -> bool {
    !regex!(r"[\p{L}--\p{Latin}]").is_match(text)
}

/// A document's id, from its name: `Acme Inc.` gives `acme-inc`.
pub(crate) fn slug(name: &str) -> String {
    words(name).replace(' ', "-")
}

/// Whether it is in a script that joins words or their endings on, so that no space need stand around it.
pub(crate) fn is_unspaced(text: &str) -> bool {
    regex!(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]").is_match(text)
}

/// Where `text` has `phrase` as whole words, or anywhere in a script that joins words on.
pub(crate) fn mentions<'a>(text: &'a str, phrase: &'a str) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
    let joins = !phrase.is_ascii() && (is_unspaced(phrase) || regex!(r"\p{Arabic}").is_match(phrase));
    let is_edge = move |next: Option<char>| {
        joins || next.is_none_or(|next| !next.is_alphanumeric() || is_unspaced(next.encode_utf8(&mut [0; 4])))
    };
    let spans = text.match_indices(phrase).map(|(start, found)| start..start + found.len());
    spans.filter(move |span| {
        !span.is_empty() && is_edge(text[..span.start].chars().next_back()) && is_edge(text[span.end..].chars().next())
    })
}

/// The letters and digits of `text` in lower-case ASCII: `O'Brien-Muñoz` gives `obrienmunoz`.
pub(crate) fn ascii_key(text: &str) -> String {
    let mut key = deunicode::deunicode(text);
    key.retain(|c| c.is_ascii_alphanumeric());
    key.make_ascii_lowercase();
    key
}

/// Such as "1,200 duplicate, 3 question", commonest first.
pub(crate) fn tally<T: Ord + Display>(values: impl Iterator<Item = T>) -> String {
    const LISTED: usize = 12;
    let mut counts: Vec<(T, usize)> = counts(values).into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let listed = counts.iter().take(LISTED).map(|(value, count)| format!("{} {value}", number(*count)));
    listed.chain((counts.len() > LISTED).then(|| "and others".to_owned())).collect::<Vec<_>>().join(", ")
}

pub(crate) fn counts<T: Ord>(values: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts
}

/// A count as messages write it.
pub(crate) fn number(count: usize) -> String {
    grouped(count as u64, ",")
}

/// `text` on one line, cut to `most` characters.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    let line = spaced(text);
    if line.chars().count() <= most { line } else { line.chars().take(most - 1).chain(['…']).collect() }
}

/// `value` to so many decimal places. A tie goes to the even digit, as in Python, even where the sum that gave it
/// was off in its last bits.
pub(crate) fn rounded(value: f64, places: usize) -> String {
    let unit = 10f64.powi(places as i32);
    format!("{:.places$}", ((value * unit * 1e6).round() / 1e6).round_ties_even() / unit + 0.0)
}

/// `text` with a capital first letter.
pub(crate) fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// Adds `number` with at least `width` digits, as `{:0width$}` does but several times faster.
pub(crate) fn push_digits(number: u64, width: usize, text: &mut String) {
    if number >= 10_000 || width > 4 {
        push_digits(number / 10_000, width.saturating_sub(4), text);
        return push_digits(number % 10_000, 4, text);
    }
    let number = number as u32;
    for (place, power) in [(4, 1000), (3, 100), (2, 10), (1, 1)] {
        if width >= place || number >= power || place == 1 {
            text.push(char::from(b'0' + (number / power % 10) as u8));
        }
    }
}

/// `number` with `separator` between groups of three digits.
pub(crate) fn grouped(number: u64, separator: &str) -> String {
    grouped_by(number, separator, 3)
}

/// The same, with `size` digits in each group but the last.
pub(crate) fn grouped_by(number: u64, separator: &str, size: usize) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(size) {
        digits.insert_str(at, separator);
    }
    digits
}

/// A line for each of `rows`, with its cells lined up: the first `labels` to the left, and the others to the right.
pub(crate) fn aligned(rows: &[Vec<String>], labels: usize, between: &str) -> Vec<String> {
    const WIDEST: usize = 200;
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let pad = |(at, (cell, width)): (usize, (&String, &usize))| {
        if at < labels { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
    };
    rows.iter().map(|row| row.iter().zip(&widths).enumerate().map(pad).collect::<Vec<_>>().join(between)).collect()
}

/// A user's text as a Markdown code span, which no markup in it can leave.
pub(crate) fn code_span(text: &str) -> String {
    format!("`{}`", text.replace(|c: char| "`|".contains(c) || c.is_control(), " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squeezing_composes_accents_and_drops_controls() {
        assert_eq!(squeeze(" cafe\u{301}\u{a0}\t au\nlait\0"), "café au lait");
    }

    #[test]
    fn a_gist_ignores_case_and_punctuation_but_not_signs_or_units() {
        assert_eq!(gist("“COVID-19”  cost $5.20!"), gist("covid 19 cost $ 5.20"));
        let amounts = ["by 3", "by -3", "by $3", "by €3", "by 3%", "by <3", "by >3", "by 3.0", "by 3 0"];
        assert_eq!(amounts.map(gist).iter().collect::<std::collections::BTreeSet<_>>().len(), amounts.len());
    }

    #[test]
    fn digits_are_grouped_from_the_right() {
        assert_eq!(
            [0, 999, 1000, 123_456, 1_234_567].map(|n| grouped(n, ",")),
            ["0", "999", "1,000", "123,456", "1,234,567"]
        );
    }
}
