//! Marks every answer but free text with no judge, in the question's language or in English.

mod choice;
mod count;
mod entities;
mod numbers;
mod set;
mod yes_no;

use std::ops::Range;

use super::Item;
use super::lexicon::{Lexicon, PhraseList};
use super::words::{Phrase, Words, phrase};
use crate::base::text::{self, regex};
use crate::benchmarks::priv_iq::case::AnswerType;

/// A model that loops may write without end. Its answer is looked for in so many characters at either end.
const MOST_CHARACTERS: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ExactMatch {
    Right,
    /// Another answer, or none.
    Wrong,
    /// Answers that conflict.
    Undecided,
    /// An F1 between 0 and 1.
    Partly(f64),
}

impl ExactMatch {
    pub fn mark(self) -> Option<f64> {
        match self {
            Self::Right => Some(1.0),
            Self::Wrong => Some(0.0),
            Self::Undecided => None,
            Self::Partly(share) => Some(share),
        }
    }
}

impl From<bool> for ExactMatch {
    fn from(is_right: bool) -> Self {
        if is_right { Self::Right } else { Self::Wrong }
    }
}

/// How many words of the question's language are known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KnownWords {
    Builtin,
    /// A few leads and negations.
    FromPack,
    /// Any other word beside an option may be a negation.
    OnlyTheItems,
}

/// A response, and the languages that it is read in.
pub(super) struct Reading<'a> {
    words: Words,
    lexicons: &'a [&'a Lexicon],
    known: KnownWords,
}

impl<'a> Reading<'a> {
    pub fn new(response: &str, prompt: &str, lexicons: &'a [&'a Lexicon], known: KnownWords) -> Self {
        Self { words: Words::new(&without_scaffolding(response, prompt)), lexicons, known }
    }

    /// One list's phrases in all the languages.
    fn phrases(&self, list: fn(&Lexicon) -> &PhraseList) -> impl Iterator<Item = &Phrase> {
        self.lexicons.iter().flat_map(move |lexicon| &list(lexicon).0)
    }

    fn find(&self, list: fn(&Lexicon) -> &PhraseList) -> impl Iterator<Item = Range<usize>> {
        self.words.find_any(self.phrases(list))
    }

    /// Where `wanted` stands, as it is written or inflected.
    fn find_in_any_form(&self, wanted: &Phrase) -> Vec<Range<usize>> {
        let is_form =
            |word: &str, wanted: &str| word == wanted || self.lexicons.iter().any(|own| own.is_form_of(word, wanted));
        self.words.find_by(wanted, is_form).collect()
    }

    /// Whether the option at `span` follows such as the "no" of "no masking". English's "no" is Portuguese for "in the",
    /// so only the question's own language counts.
    fn follows_noun_negation(&self, span: &Range<usize>) -> bool {
        let own = self.lexicons.first().filter(|_| self.known != KnownWords::OnlyTheItems);
        let mut found = self.words.find_any(own.into_iter().flat_map(|own| &own.noun_negations.0));
        !self.words.starts_clause(span.start) && found.any(|negation| negation.end == span.start)
    }

    /// Whether one of `negations` stands in the clause of `span`, within so many words before or after it.
    fn is_denied(&self, span: &Range<usize>, negations: &[Range<usize>], [before, after]: [usize; 2]) -> bool {
        let start = self.words.clause(span.start).start.max(span.start.saturating_sub(before));
        let end = self.words.clause(span.end - 1).end.min(span.end + after);
        let is_near = |other: &Range<usize>| other.end > start && other.start < end;
        negations.iter().any(|other| is_near(other) && (other.end <= span.start || other.start >= span.end))
    }
}

/// What marks a response to `item`. `None` if it takes a judge.
pub(super) fn marker(item: &Item) -> Option<fn(&Item, &Reading<'_>) -> ExactMatch> {
    match item.answer_type? {
        AnswerType::YesNo => Some(yes_no::mark),
        AnswerType::Count => Some(count::mark),
        AnswerType::Set => Some(set::mark),
        AnswerType::Numbers => Some(numbers::mark),
        AnswerType::Entities => Some(entities::mark),
        // With no distractors, a response that lists every option could not be told from a right one.
        AnswerType::Choice if !item.distractors.is_empty() => Some(choice::mark),
        AnswerType::Choice | AnswerType::Text => None,
    }
}

/// The paragraph after the last label such as "Answer:": a lead in one of the languages, or the question's own word.
pub(super) fn stated_answer<'a>(response: &'a str, prompt: &str, lexicons: &[&Lexicon]) -> Option<&'a str> {
    let label = regex!(r"(?m)(?:^|[.!?。] ?)[ \t*#>_-]*([^\n:：.!?。*]{1,30}?)[ \u{a0}\u{202f}*_]*[:：][*_\s]*");
    let quoted = regex!(r#"["“„«「'‘]\s*([^"“”„«»「」'‘’:：]{1,30}?)\s*[:：]"#);
    let asked_for: Vec<Phrase> = quoted.captures_iter(prompt).map(|found| phrase(&found[1])).collect();
    let is_label =
        |words: Phrase| asked_for.contains(&words) || lexicons.iter().any(|own| own.leads.0.contains(&words));
    let last = label.captures_iter(response).filter(|found| is_label(phrase(&found[1]))).last()?;
    regex!(r"\n\s*\n").split(&response[last.get(0)?.end()..]).next()
}

/// `response` without the question, and without numbers that only count its steps, a list's entries or a law's
/// articles.
fn without_scaffolding(response: &str, prompt: &str) -> String {
    let mut text = text::plain(&if prompt.is_empty() { response.to_owned() } else { response.replace(prompt, "\n") });
    let head = text.char_indices().nth(MOST_CHARACTERS).map(|(at, _)| at);
    if let Some((head, (tail, _))) =
        head.zip(text.char_indices().nth_back(MOST_CHARACTERS)).filter(|(head, tail)| *head < tail.0)
    {
        text.replace_range(head..tail, "\n");
    }
    let entry = regex!(r"(?m)^[ *#]*([0-9]{1,2})[.)、][ *]+(\S)");
    // One alone, as in "5. There are five", is the answer. So are the numbers of quoted clauses, which skip some.
    let numbers: Vec<u32> = entry.captures_iter(&text).filter_map(|found| found[1].parse().ok()).collect();
    let counts_up = numbers.array_windows().all(|[before, next]| *next == 1 || *next == before + 1);
    if numbers.len() > 1 && numbers[0] <= 1 && counts_up {
        text = entry.replace_all(&text, "$2").into_owned();
    }
    regex!(r"\b(step|art(icle|ikel|ículo|igo|\.)) [0-9]+|[0-9]+ steps\b").replace_all(&text, "").into_owned()
}

#[cfg(test)]
mod tests;
