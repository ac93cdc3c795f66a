//! A set is right if the response names every part and no distractor, in any form or by another name.

use std::ops::Range;

use super::{ExactMatch, Item, KnownWords, Reading};
use crate::base::text;
use crate::benchmarks::priv_iq::scorer::words::{Phrase, Words, bare_city, longest, phrase};

/// A sentence of at least so many words that ends in a colon leads up to the list, and repeats the question's words.
const SHORTEST_LEAD: usize = 5;
/// How many words before and after a name a negation may rule it out.
const NEGATION_REACH: [usize; 2] = [4, 4];

/// What a name in the response stands for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Part(usize),
    Distractor,
    /// A column that the item lacks. Its name may hold another's, as "e-mail address" holds "address".
    Neither,
}

pub(super) fn mark(item: &Item, reading: &Reading<'_>) -> ExactMatch {
    let (words, parts) = (&reading.words, item.answer.split("<AND>").count());
    let names = names(item, reading);
    // A name as it is written goes before another's inflected form.
    let mut found: Vec<(Range<usize>, Meaning)> =
        names.iter().flat_map(|(name, meaning)| words.find(name).map(|span| (span, *meaning))).collect();
    for lexicon in reading.lexicons {
        for (name, meaning) in &names {
            found.extend(
                words.find_by(name, |word, wanted| lexicon.is_form_of(word, wanted)).map(|span| (span, *meaning)),
            );
        }
    }
    let mut found = longest(found);
    let list_start = Some(words.clause(0).end)
        .filter(|end| (SHORTEST_LEAD..words.len()).contains(end) && words.gap(*end).contains(':'));
    let in_list = |span: &Range<usize>| span.start >= list_start.unwrap_or(0);
    found.retain(|(_, meaning)| *meaning != Meaning::Neither);
    if found.iter().any(|(span, _)| in_list(span)) {
        found.retain(|(span, _)| in_list(span));
    }

    // Right and wrong sets are both set aside, so that the mean of the rest leans neither way.
    let follows_a_word = found.first().is_some_and(|(span, _)| !words.starts_clause(span.start));
    if reading.known == KnownWords::OnlyTheItems && (follows_a_word || !is_plain_list(&found, words)) {
        return ExactMatch::Undecided;
    }
    if !(0..parts).all(|part| found.iter().any(|(_, meaning)| *meaning == Meaning::Part(part))) {
        return ExactMatch::Wrong;
    }
    let negations: Vec<_> = reading.find(|lexicon| &lexicon.negations).collect();
    if found
        .iter()
        .any(|(span, _)| reading.is_denied(span, &negations, NEGATION_REACH) || reading.follows_noun_negation(span))
    {
        ExactMatch::Undecided
    } else if found.iter().all(|(_, meaning)| *meaning != Meaning::Distractor) {
        ExactMatch::Right
    } else if is_plain_list(&found, words) {
        ExactMatch::Wrong
    } else {
        // Outside a plain list, a distractor may be named to rule it out.
        ExactMatch::Undecided
    }
}

/// Every name of the item's parts and distractors, and then those of other columns.
fn names(item: &Item, reading: &Reading<'_>) -> Vec<(Phrase, Meaning)> {
    let parts =
        item.answer.split("<AND>").enumerate().map(|(at, part)| (part, item.answer_key.get(at), Meaning::Part(at)));
    let distractors = item.distractors.iter().map(|text| (text.as_str(), None, Meaning::Distractor));
    let terms = || reading.lexicons.iter().flat_map(|lexicon| &lexicon.terms);
    let (mut own, mut columns) = (Vec::new(), Vec::new());
    for (text, code, meaning) in parts.chain(distractors) {
        // A column has the image's header in brackets, where that is in another language.
        let halves = text.strip_suffix(')').and_then(|text| text.split_once(" (")).map(<[&str; 2]>::from);
        let spellings: Vec<Phrase> = [text]
            .into_iter()
            .chain(halves.into_iter().flatten())
            .chain(bare_city(text))
            .chain(code.map(String::as_str))
            .map(phrase)
            .collect();
        let column = terms().find(|(column, _)| code == Some(column));
        let column = column.or_else(|| terms().find(|(_, names)| names.0.iter().any(|name| spellings.contains(name))));
        // A pack's own synonyms stand under the option's text.
        let has_pack = reading.known == KnownWords::FromPack;
        let synonyms = terms().find(|(option, _)| has_pack && spellings.contains(&phrase(option)));
        columns.extend(column.into_iter().chain(synonyms).map(|(column, _)| (column, meaning)));
        own.extend(spellings.into_iter().map(|spelling| (spelling, meaning)));
    }
    let mut others: Vec<(Phrase, Meaning)> = Vec::new();
    for (column, names) in terms().filter(|_| !columns.is_empty()) {
        let meaning = columns.iter().find(|(own, _)| *own == column).map_or(Meaning::Neither, |(_, meaning)| *meaning);
        others.extend(names.0.iter().map(|name| (name.clone(), meaning)));
    }
    others.sort_by_key(|(_, meaning)| *meaning == Meaning::Neither);
    own.into_iter().chain(others).collect()
}

/// Whether only words such as "and the" stand between the names, and no more than a copula after them.
fn is_plain_list(found: &[(Range<usize>, Meaning)], words: &Words) -> bool {
    let is_glue =
        |between: Range<usize>| between.len() <= 2 && between.into_iter().all(|at| words.word(at).chars().count() <= 3);
    let in_one_sentence =
        |between: Range<usize>| (between.start..=between.end).all(|at| !words.gap(at).contains(['.', '。', '।']));
    let rest = found.last().map_or(0..0, |(span, _)| span.end..words.sentence(span.end - 1).end);
    found
        .array_windows()
        .map(|[a, b]| a.0.end..b.0.start)
        .all(|between| is_glue(between.clone()) && in_one_sentence(between))
        && rest.len() <= 3
        && rest.into_iter().all(|at| text::is_unspaced(words.word(at)))
}
