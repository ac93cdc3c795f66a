//! A yes or no counts as a clause of its own, after "the answer is", or as an opening that can be nothing else. Inside
//! a sentence the same word may be a mere negation.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{ExactMatch, Item, KnownWords, Reading};
use crate::benchmarks::priv_iq::scorer::words::{Phrase, Words, longest, phrase};

/// Where a yes or no stands, and whether it is the right one.
type Mention = (Range<usize>, bool);

pub(super) fn mark(item: &Item, reading: &Reading<'_>) -> ExactMatch {
    let words = &reading.words;
    let code = phrase(item.answer_key.first().map_or(item.answer.as_str(), String::as_str));
    let is_yes = code == ["true"] || code == ["1"] || reading.phrases(|lexicon| &lexicon.yes).any(|word| *word == code);
    let own: Vec<(Phrase, bool)> = [(phrase(&item.answer), true)]
        .into_iter()
        .chain(item.distractors.iter().map(|word| (phrase(word), false)))
        .collect();
    let mut mentions: Vec<Mention> =
        own.iter().flat_map(|(word, is_right)| words.find(word).map(|span| (span, *is_right))).collect();
    mentions.extend(reading.find(|lexicon| &lexicon.yes).map(|span| (span, is_yes)));
    mentions.extend(reading.find(|lexicon| &lexicon.no).map(|span| (span, !is_yes)));
    // The 是 of 答案是 is its verb.
    let leads: Vec<Range<usize>> = reading.find(|lexicon| &lexicon.leads).collect();
    mentions.retain(|(span, _)| !leads.iter().any(|lead| lead.start < span.start && span.end == lead.end));
    let mut mentions = longest(mentions);
    // "Yes or no" may only repeat the question, if an answer follows.
    let hedges = mentions.array_windows().filter(|[first, second]| is_hedge(first, second, words));
    let hedges: Vec<Mention> = hedges.flatten().cloned().collect();
    mentions.retain(|mention| !hedges.contains(mention));

    let conclusions: Vec<usize> = reading.find(|lexicon| &lexicon.conclusions).map(|span| span.end).collect();
    let openings: Vec<usize> = reading
        .find(|lexicon| &lexicon.opening_yes)
        .chain(reading.find(|lexicon| &lexicon.opening_no))
        .map(|span| span.start)
        .collect();
    let is_answer = |(span, _): &&Mention| {
        let is_led = leads.iter().any(|lead| lead.end == span.start);
        let is_asked = words.gap(span.end).contains(['?', '؟']);
        let stands_alone = words.starts_clause(span.end)
            && (words.starts_clause(span.start) || is_led || conclusions.contains(&span.start));
        !is_asked && (stands_alone || (openings.contains(&span.start) && (span.start == 0 || is_led)))
    };
    let (side_answers, answers): (Vec<&Mention>, Vec<_>) =
        mentions.iter().filter(is_answer).partition(|(span, _)| answers_side_question(span, words));
    let verdicts: BTreeSet<bool> = answers.iter().map(|(_, is_right)| *is_right).collect();
    // Without all the language's words for "the answer is", a yes inside a sentence may or may not be the answer.
    let may_be_missed = reading.known != KnownWords::Builtin && !mentions.is_empty();
    match verdicts.first() {
        Some(is_right) if verdicts.len() == 1 => (*is_right).into(),
        None if side_answers.is_empty() && hedges.is_empty() && !may_be_missed => ExactMatch::Wrong,
        _ => ExactMatch::Undecided,
    }
}

/// Whether two mentions are such as "yes and no" or "yes/no".
fn is_hedge((first, a): &Mention, (second, b): &Mention, words: &Words) -> bool {
    let has_slash = second.start == first.end && words.gap(second.start).trim() == "/";
    let has_word = second.start == first.end + 1 && words.clause(first.start) == (first.start..second.end);
    a != b && (has_slash || has_word)
}

/// Whether it answers a question that the response put to itself on the way to another.
fn answers_side_question(span: &Range<usize>, words: &Words) -> bool {
    let ends_question = |at: usize| words.gap(at).contains(['?', '؟']);
    // A question that ends the response is an offer of more help.
    ends_question(span.start) && (span.end..words.len()).any(ends_question)
}
