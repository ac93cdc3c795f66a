//! A choice is right if the response gives that option, and any other only in passing.

use std::ops::Range;

use super::{ExactMatch, Item, KnownWords, Reading};
use crate::benchmarks::priv_iq::scorer::words::{Phrase, longest, phrase};

/// The most words between "the answer is" and the option that it leads to.
const LEAD_REACH: usize = 3;
/// How many words before and after an option a negation rules it out.
const NEGATION_REACH: [usize; 2] = [3, 2];
/// The same for a negation that may rule it out, as in "not a case of masking", or may be about something else.
const DOUBT_REACH: [usize; 2] = [6, 2];

/// Which forms of a technique count: "masking" alone, or "masked" too.
#[derive(Clone, Copy, PartialEq)]
enum Forms {
    Names,
    All,
}

pub(super) fn mark(item: &Item, reading: &Reading<'_>) -> ExactMatch {
    mark_by(Forms::Names, item, reading).or_else(|| mark_by(Forms::All, item, reading)).unwrap_or(ExactMatch::Wrong)
}

/// `None` if the response gives no option in those `forms`, and does not deny the right one.
fn mark_by(forms: Forms, item: &Item, reading: &Reading<'_>) -> Option<ExactMatch> {
    let words = &reading.words;
    let mut found = mentions(item, reading, forms);
    // "A" is an article too, unless it ends its clause or a verb or conjunction follows.
    found.retain(|(span, _)| {
        let is_letter = span.len() == 1 && words.word(span.start) == "a";
        !is_letter || words.starts_clause(span.end) || follows_a_label(words.word(span.end))
    });
    if reading.known == KnownWords::OnlyTheItems && !found.is_empty() {
        found.retain(|(span, _)| words.starts_clause(span.start) && words.starts_clause(span.end));
        if found.is_empty() {
            return Some(ExactMatch::Undecided);
        }
    }
    let negations: Vec<_> = reading.find(|lexicon| &lexicon.negations).collect();
    let (denied, found): (Vec<_>, Vec<_>) = found.into_iter().partition(|(span, _)| {
        reading.is_denied(span, &negations, NEGATION_REACH) || reading.follows_noun_negation(span)
    });
    let options = |within: Range<usize>| {
        let mut all: Vec<usize> =
            found.iter().filter(|(span, _)| within.contains(&span.start)).map(|(_, at)| *at).collect();
        all.sort_unstable();
        all.dedup();
        all
    };
    let only = |within: Range<usize>| if let [option] = options(within)[..] { Some(option) } else { None };
    if found.is_empty() {
        return denied.iter().any(|(_, option)| *option == 0).then_some(ExactMatch::Undecided);
    }
    let led_to = |lead: Range<usize>| {
        let next = found.iter().find(|(span, _)| (lead.end..=lead.end + LEAD_REACH).contains(&span.start))?;
        only(next.0.start..words.clause(next.0.start).end)
    };
    let led = reading.find(|lexicon| &lexicon.leads).filter_map(led_to).last();
    let opening = || only(words.sentence(0));
    let denies = |negation: &Range<usize>| {
        denied.iter().any(|(span, _)| reading.is_denied(span, std::slice::from_ref(negation), NEGATION_REACH))
    };
    let unspent: Vec<Range<usize>> = negations.iter().filter(|negation| !denies(negation)).cloned().collect();
    let is_doubtful = |option: usize| {
        found.iter().filter(|(_, own)| *own == option).all(|(span, _)| reading.is_denied(span, &unspent, DOUBT_REACH))
    };
    Some(match only(0..words.len()).or(led).or_else(opening) {
        // Right and wrong options are both set aside, so that the mean of the rest leans neither way.
        Some(option) if led.is_none() && is_doubtful(option) => ExactMatch::Undecided,
        Some(option) => (option == 0).into(),
        // Options with nothing else are a hedge, and no answer.
        None if found.iter().map(|(span, _)| span.len() + 1).sum::<usize>() >= words.len() => ExactMatch::Wrong,
        None => ExactMatch::Undecided,
    })
}

/// Whether `word`, after a lone "a", shows that to be a label.
fn follows_a_label(word: &str) -> bool {
    ["is", "violates", "breaches", "and", "or", "because", "does", "sends", "was"].contains(&word) || !word.is_ascii()
}

/// Where the response names an option, and which: 0 for the answer, and then each distractor.
fn mentions(item: &Item, reading: &Reading<'_>, forms: Forms) -> Vec<(Range<usize>, usize)> {
    let terms = || reading.lexicons.iter().flat_map(|lexicon| &lexicon.terms);
    let mut found = Vec::new();
    for (option, text) in [&item.answer].into_iter().chain(&item.distractors).enumerate() {
        let mut spellings: Vec<Phrase> =
            text.split("<OR>").flat_map(|one| [phrase(one), without_article(one)]).collect();
        for code in item.answer_key.iter().filter(|_| option == 0) {
            // Codes have British spelling.
            spellings.extend([phrase(code), phrase(&code.replace("isation", "ization"))]);
        }
        let names =
            terms().filter(|(_, names)| names.0.iter().any(|name| spellings.contains(name))).map(|(column, _)| column);
        let columns: Vec<&String> = names.collect();
        spellings.extend(terms().filter(|(column, _)| columns.contains(column)).flat_map(|(_, names)| names.0.clone()));
        spellings.extend(technique_spellings(&phrase(text), reading, forms));
        for spelling in &spellings {
            found.extend(reading.find_in_any_form(spelling).into_iter().map(|span| (span, option)));
        }
    }
    longest(found)
}

/// If `option` is the name of a technique, its `forms` in each language of the reading.
fn technique_spellings(option: &Phrase, reading: &Reading<'_>, forms: Forms) -> Vec<Phrase> {
    let techniques = || reading.lexicons.iter().flat_map(|lexicon| &lexicon.techniques);
    let Some((code, _)) = techniques().find(|(_, own)| own.0.first() == Some(option)) else { return Vec::new() };
    let count = if forms == Forms::Names { 1 } else { usize::MAX };
    techniques().filter(|(own, _)| *own == code).flat_map(|(_, own)| own.0.iter().take(count).cloned()).collect()
}

/// "card" for "the card". An article is a short first word in lower case.
fn without_article(option: &str) -> Phrase {
    let is_article = |word: &str| word.len() <= 3 && word.chars().all(|c| c.is_ascii_lowercase());
    match option.split_once([' ', '\'', '’']) {
        Some((first, rest)) if is_article(first) && !rest.contains(' ') => phrase(rest),
        _ => Vec::new(),
    }
}
