//! Tells a count from the other numbers in a response.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{ExactMatch, Item, KnownWords, Reading};
use crate::base::text::{self, regex};
use crate::benchmarks::priv_iq::scorer::words::{Words, longest, phrase};

const OR: &str = "<OR>";
/// The value of a number such as "twenty-three", which no count in words is.
const LARGE: &str = "large";
/// The most words between "so" or "the answer is" and the number that it leads to.
const LEAD_REACH: usize = 3;
/// How many words before and after a number a negation denies it. In "row 5 does not fit", the 5 stands.
const NEGATION_REACH: [usize; 2] = [2, 1];

#[derive(Clone)]
struct Number {
    span: Range<usize>,
    /// As [`whole`] gives it.
    value: String,
    /// A word for 1 may be an article, and an ordinal may count something else.
    is_sure: bool,
}

pub(super) fn mark(item: &Item, reading: &Reading<'_>) -> ExactMatch {
    let words = &reading.words;
    let possible: BTreeSet<String> =
        item.distractors.iter().map(String::as_str).chain([item.answer.as_str()]).map(value_of).collect();
    let is_possible = |number: &Number| item.distractors.is_empty() || possible.contains(&number.value);
    let negations: Vec<_> = reading.find(|lexicon| &lexicon.negations).collect();
    let is_denied = |number: &Number| reading.is_denied(&number.span, &negations, NEGATION_REACH);
    let (mut numbers, mut doubtful): (Vec<Number>, Vec<_>) =
        numbers(item, reading).into_iter().partition(|number| number.is_sure);
    // The "a" of "I cannot answer such a question" is no count.
    doubtful.retain(|number| number.value != "1" || !reading.is_denied(&number.span, &negations, [words.len(); 2]));
    if doubtful.iter().any(|number| number.value != "1") {
        doubtful.retain(|number| number.value != "1");
    } else if !numbers.is_empty() {
        doubtful.clear();
    }
    // In "the fifth row, aged 45", only the ordinal can be the answer.
    if numbers.iter().any(is_possible) {
        numbers.retain(is_possible);
    } else if numbers.is_empty() || !doubtful.is_empty() {
        numbers = doubtful;
    }
    if numbers.is_empty() {
        return ExactMatch::Wrong;
    }
    // In an added language the word for 1 may be an article too, unless it ends its clause.
    let may_be_article =
        |number: &Number| !number.is_sure && number.value == "1" && !words.starts_clause(number.span.end);
    if reading.known != KnownWords::Builtin && value_of(&item.answer) == "1" && numbers.iter().all(may_be_article) {
        return ExactMatch::Undecided;
    }
    numbers.retain(|number| !is_denied(number));
    let found = only(&numbers).or_else(|| stated(&numbers, reading));
    found.map_or(ExactMatch::Undecided, |value| (value == value_of(&item.answer)).into())
}

/// Of several different numbers, the one that the response gives as its answer.
fn stated<'a>(numbers: &'a [Number], reading: &Reading<'_>) -> Option<&'a str> {
    let words = &reading.words;
    let within = |span: Range<usize>| numbers.iter().filter(move |number| span.contains(&number.span.start));
    // The number that a lead is followed by, or that its sum comes to.
    let led_to = |lead: Range<usize>| {
        let first = within(lead.end..words.sentence(lead.start).end.min(lead.end + LEAD_REACH + 1)).next()?;
        let result = within(first.span.start..words.sentence(lead.start).end)
            .rfind(|number| words.gap(number.span.start).contains('='));
        result.or_else(|| only(within(first.span.start..words.clause(first.span.start).end)).map(|_| first))
    };
    let answers: Vec<&Number> = reading.find(|lexicon| &lexicon.leads).filter_map(led_to).collect();
    if !answers.is_empty() {
        return only(answers);
    }
    let (first, last) = (numbers.first()?, numbers.last()?);
    let opening_end =
        (first.span.end..words.len()).find(|at| words.starts_sentence(*at) || words.gap(*at).contains([':', '(']));
    let opening = only(within(0..opening_end.unwrap_or(words.len())));
    let mut conclusions: Vec<&Number> = reading.find(|lexicon| &lexicon.conclusions).filter_map(led_to).collect();
    // "k is 3" in any language, but not "k-anonymity".
    let is_k = |at: usize| words.word(at) == "k" && words.gap(at + 1) != "-";
    conclusions
        .extend(numbers.iter().filter(|number| (number.span.start.saturating_sub(2)..number.span.start).any(is_k)));
    if let Some(concluded) = only(conclusions.iter().copied()) {
        // After one other number alone, a conclusion may as well be about something else.
        let earlier = only(within(0..conclusions[0].span.start));
        return earlier.is_none_or(|earlier| earlier == concluded).then_some(concluded);
    }
    let bold: Vec<&Number> = numbers.iter().filter(|number| is_bold(number, words)).collect();
    let ends_response = last.span.end == words.len();
    if let Some(value) = only(bold.iter().copied()) {
        let ends_sentence = bold
            .iter()
            .any(|number| words.starts_sentence(number.span.end) || words.gap(number.span.end).contains(':'));
        return (ends_sentence || !ends_response || last.value == value).then_some(value);
    }
    // Only a number that is alone in its clause and in no list, or that opens the response alone, is surely the answer.
    let in_list = numbers
        .iter()
        .any(|other| other.span.end == last.span.start && !words.gap(last.span.start).contains(['=', '\n']));
    let closing =
        only(within(words.clause(last.span.start))).filter(|_| !in_list && (opening.is_some() || ends_response));
    match (opening, closing) {
        (Some(opening), Some(closing)) if opening != closing => None,
        _ => opening.or(closing),
    }
}

fn is_bold(number: &Number, words: &Words) -> bool {
    let after = words.gap(number.span.end);
    let is_boxed = number.span.start > 0 && words.word(number.span.start - 1) == "boxed";
    after.trim_start_matches('.').starts_with("**") || is_boxed
}

/// The value of all of `numbers`, if they have one.
fn only<'a>(numbers: impl IntoIterator<Item = &'a Number>) -> Option<&'a str> {
    let values: BTreeSet<&str> = numbers.into_iter().map(|number| number.value.as_str()).collect();
    values.first().copied().filter(|_| values.len() == 1)
}

/// Each number in digits or in words, in the order of the text.
fn numbers(item: &Item, reading: &Reading<'_>) -> Vec<Number> {
    let words = &reading.words;
    // These may hold a numeral, as 一共 does, and are no number.
    let mut found: Vec<_> = reading.find(|lexicon| &lexicon.conclusions).map(|span| (span, None)).collect();
    let digits = (0..words.len()).filter(|at| words.word(*at).ends_with(|c: char| c.is_ascii_digit()));
    found.extend(digits.map(|at| (at..at + 1, Some((whole(words.word(at)), true)))));
    for lexicon in reading.lexicons {
        for (lists, is_sure) in [(&lexicon.numbers, true), (&lexicon.doubtful_numbers, false)] {
            for (value, form) in
                lists.iter().enumerate().flat_map(|(value, forms)| forms.0.iter().map(move |form| (value, form)))
            {
                let spans = words.find_by(form, |word, wanted| lexicon.is_with_prefix(word, wanted));
                found.extend(spans.map(|span| (span, Some((whole(&value.to_string()), is_sure)))));
            }
        }
    }
    // The item's own words serve in a language that has no file.
    for spellings in item.distractors.iter().map(String::as_str).chain([item.answer.as_str()]) {
        for word in spellings.split(OR).skip(1) {
            let (value, form) = (value_of(spellings), phrase(word));
            let is_sure = value != "1" && !text::is_unspaced(word);
            found.extend(words.find(&form).map(|span| (span, Some((value.clone(), is_sure)))));
        }
    }
    found.retain(|(span, _)| !is_inside_word(span, words));
    let number = |(span, number): (_, Option<_>)| number.map(|(value, is_sure)| Number { span, value, is_sure });
    let mut numbers: Vec<Number> = longest(found).into_iter().filter_map(number).collect();
    let in_words = |number: &&Number| !words.word(number.span.start).ends_with(|c: char| c.is_ascii_digit());
    let spelt: Vec<Number> = numbers.iter().filter(in_words).cloned().collect();
    let large: Vec<Range<usize>> = reading.find(|lexicon| &lexicon.large_numbers).collect();
    for number in numbers.iter_mut().filter(|number| in_words(&&**number)) {
        let is_joined =
            |other: &Range<usize>| are_joined(other, &number.span, words) || are_joined(&number.span, other, words);
        // Thirteen is "ten three" or "three ten" in several languages.
        let makes_teen = |other: &Number| is_joined(&other.span) && (other.value == "10" || number.value == "10");
        if large.iter().any(is_joined) || spelt.iter().any(makes_teen) {
            (number.value, number.is_sure) = (LARGE.to_owned(), true);
        }
    }
    numbers
}

/// Whether two number words are one number: neighbours, or with such as the "y" of "treinta y tres" between.
fn are_joined(first: &Range<usize>, second: &Range<usize>, words: &Words) -> bool {
    let is_near = second.start == first.end
        || (second.start == first.end + 1 && ["y", "e", "et", "and"].contains(&words.word(first.end)));
    is_near && (first.end..=second.start).all(|at| !words.starts_clause(at))
}

/// A Turkish ending after an apostrophe, or a syllable of a longer Korean word.
fn is_inside_word(span: &Range<usize>, words: &Words) -> bool {
    let is_hangul = |at: usize| regex!(r"^\p{Hangul}").is_match(words.word(at));
    let is_joined =
        |at: usize| (1..words.len()).contains(&at) && words.gap(at).is_empty() && is_hangul(at - 1) && is_hangul(at);
    let is_ending = span.start > 0
        && words.gap(span.start) == "'"
        && words.word(span.start - 1).ends_with(|c: char| c.is_ascii_digit());
    is_ending
        || is_joined(span.start)
        || (span.len() == 1 && is_joined(span.end) && !["입", "이"].contains(&words.word(span.end)))
}

/// The number that an answer such as `5<OR>five` stands for.
fn value_of(spellings: &str) -> String {
    whole(spellings.split(OR).next().unwrap_or(""))
}

/// A count without what does not change it: `1,000` and `01000.0` give `1000`.
fn whole(number: &str) -> String {
    let number = regex!(r"\.00?$").replace(number, "");
    let is_grouped = regex!(r"^[1-9][0-9]{0,2}(,[0-9]{3})+$").is_match(&number);
    number.replace(|c| is_grouped && c == ',', "").trim_start_matches('0').to_owned()
}
