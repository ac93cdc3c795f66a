//! Finds a sentence's main clause: its lead, its subject and its verb.

use std::ops::Range;

use super::lexicon::Verbal;
use super::tokens::{Sentence, Token};
use super::verb::{LIKELY, SURE, Tense};
use super::words::*;

/// Positions are those of the sentence's tokens.
pub(in crate::generate::prompts) struct Clause<'a> {
    pub sentence: &'a Sentence<'a>,
    /// What stands before it is the lead. It ends before any adverbs that precede the verb.
    pub subject: Range<usize>,
    pub verb: usize,
    pub(super) tense: Tense,
    pub(super) score: i32,
}

impl<'a> Clause<'a> {
    pub fn find(sentence: &'a Sentence<'a>) -> Option<Self> {
        let starts = sentence.subject_starts();
        let finite = starts.iter().find_map(|start| Some((*start, main_verb(sentence, *start)?)));
        let (start, (verb, tense, score)) =
            finite.or_else(|| Some((0, caption(sentence).filter(|_| starts == [0])?)))?;
        let tokens = &sentence.tokens;
        let mut end = verb;
        while end > start + 1
            && (tokens[end - 1].is_adverb() && !tokens[end - 1].is(&["alone", "today"])
                || tokens[end - 1].is(&["longer", "no"]))
        {
            end -= 1;
        }
        Some(Self { sentence, subject: start..end, verb, tense, score })
    }

    /// The subject, short of a clause that describes it and of a last comma.
    pub fn head(&self) -> Range<usize> {
        let Range { start, end } = self.subject;
        let tokens = &self.sentence.tokens;
        let describes = |at: &usize| {
            let (token, next) = (&tokens[*at], &tokens[at + 1]);
            let participle =
                (token.is_participle() || token.forms.ing) && next.is_grammatical() && !next.is(&["of", "and"]);
            let after_noun = !tokens[at - 1].is_grammatical() && !tokens[at - 1].is_possessive();
            !token.bracketed && !token.quoted && after_noun && (token.among(&RELATIVES) || participle) && at + 1 < end
        };
        let mut end = (start + 1..end).find(describes).unwrap_or(end);
        while end > start + 1
            && (tokens[end - 1].is(&[",", ":"])
                || tokens[end - 1].is_dash()
                || tokens[end - 1].is_adverb() && end < self.subject.end)
        {
            end -= 1;
        }
        start..end
    }

    /// A quotation that reaches into the subject or over the verb is an excerpt from the speaker, not a quote
    /// that the claim is about.
    pub fn excerpt(&self) -> Option<(usize, usize)> {
        let cuts = [self.subject.start, self.subject.end, self.verb, self.verb + 1];
        self.sentence.quotations.iter().copied().find(|(open, close)| cuts.iter().any(|cut| open < cut && cut <= close))
    }

    /// The "was" or "were" that a caption lacks.
    pub(super) fn missing_verb(&self) -> Option<&'static str> {
        let number = self.sentence.number(self.subject.start, self.subject.end);
        let joined = self.sentence.tokens[self.head()].iter().any(|token| token.is(&["and"]));
        (self.tense == Tense::Tenseless).then_some(if joined || !number.singular { "were" } else { "was" })
    }

    /// All that follows the subject's head, with the lead moved into it. It begins with a space or a mark.
    pub fn predicate(&self) -> String {
        let (sentence, head) = (self.sentence, self.head());
        let described =
            &sentence.text[sentence.tokens[head.end - 1].end()..sentence.tokens[self.subject.end - 1].end()];
        let rest = sentence.slice(self.subject.end..sentence.tokens.len());
        let rest = self.missing_verb().map_or_else(|| rest.to_owned(), |verb| format!("{verb} {rest}"));
        self.with_lead(described, &rest)
    }

    /// Joins the end of the subject to what follows. The lead goes last, unless it would there seem to belong
    /// to a later clause or a quotation.
    pub(super) fn with_lead(&self, subject: &str, rest: &str) -> String {
        let tokens = &self.sentence.tokens;
        let lead = self.sentence.slice(0..self.subject.start).trim_end_matches(',');
        if lead.is_empty() {
            return format!("{subject} {rest}");
        }
        let nested = |token: &Token<'_>| {
            token.is_quote()
                || token.is_dash()
                || token.is(&[",", ":", ";", "after", "before", "since", "until", "than"])
                || token.among(&RELATIVES)
                || token.among(&SUBORDINATORS)
                || token.among(&SUBJECTS)
        };
        let has_later_verb = tokens[self.verb..].windows(2).skip(2).any(|pair| {
            (pair[0].is(&["to"]) && pair[1].forms.base == Some(Verbal::Mostly))
                || (pair[0].among(&PREPOSITIONS) && pair[1].forms.ing)
        });
        let simple = !tokens[self.verb].is_reporting() && !has_later_verb && !tokens[self.verb..].iter().any(nested);
        if !simple && !tokens[self.subject.start].is(&["there", "it"]) {
            return format!("{}, {lead}, {rest}", subject.trim_end_matches(','));
        }
        let is_time = tokens[..self.subject.start].iter().any(|token| token.is_year() || TIMES.has(&token.lower));
        let close = simple
            && self.subject.start <= 7
            && !lead.contains(',')
            && (is_time || tokens[0].is(&["in", "under", "during"]));
        format!("{subject} {rest}{} {lead}", if close { "" } else { "," })
    }
}

/// The first sure verb that no inner clause takes, or else the likeliest.
fn main_verb(sentence: &Sentence<'_>, start: usize) -> Option<(usize, Tense, i32)> {
    let tokens = &sentence.tokens;
    // Where the subject of each inner clause that still lacks its verb begins.
    let mut inner: Vec<usize> = Vec::new();
    let mut best: Option<(usize, Tense, i32)> = None;
    for at in start + 1..tokens.len() {
        let (token, before) = (&tokens[at], &tokens[at - 1]);
        if token.bracketed {
            continue;
        }
        if token.is(&[";", ":"]) && !token.quoted {
            break;
        }
        let next_is_verb = tokens.get(at + 1).is_some_and(|next| next.is_auxiliary() || next.forms.past);
        let demonstrative = token.is(&["that"]) && before.among(&PREPOSITIONS);
        let unmarked = token.among(&SUBJECTS)
            && inner.is_empty()
            && (!token.is(&["it", "you"]) || (next_is_verb && !before.is_grammatical() && !before.forms.ing));
        let reported = token.forms.ing
            && token.is_reporting()
            && !before.is_grammatical()
            && tokens.get(at + 1).is_some_and(|next| {
                !next.is(&["that"]) && (token.is(&["saying", "claiming", "stating"]) || next.is_quote())
            });
        let linked = best.is_some() && token.among(&LINKS);
        if tokens.get(at + 1).is_some_and(|next| next.forms.ing || next.is(&["to", "of"]))
            && (token.is(&["while", "when", "how", "because"]) || linked)
        {
            continue;
        }
        if (token.among(&RELATIVES) && !demonstrative) || token.among(&SUBORDINATORS) || unmarked || reported || linked
        {
            inner.push(at);
            continue;
        }
        match inner.last() {
            Some(opening) => {
                let own_subject = sentence.before(at, *opening).is_some_and(|before| before > *opening);
                let reading = sentence.as_verb(if own_subject { opening + 1 } else { start }, at);
                let bare = !own_subject
                    && (token.forms.base.is_some() || token.forms.third.is_some())
                    && tokens[*opening].is(&["who", "which"]);
                if bare || reading.is_some_and(|(_, score)| score >= LIKELY - 2 * i32::from(!own_subject)) {
                    inner.pop();
                }
            }
            None => match sentence.as_verb(start, at) {
                Some((tense, score)) if score >= SURE => {
                    // In "Quill voted on it, and Fen lost" the later verb has a subject of its own.
                    let second = best.filter(|(first, ..)| {
                        tokens[*first..at].windows(2).any(|pair| pair[0].text == "," && pair[1].among(&CONJUNCTIONS))
                    });
                    return second.or(Some((at, tense, score)));
                }
                Some((tense, score)) if score >= LIKELY && best.is_none_or(|(.., other)| score > other) => {
                    best = Some((at, tense, score))
                }
                _ => {}
            },
        }
    }
    best.filter(|(verb, _, score)| {
        *score > 6 || caption(sentence).is_none_or(|(ing, ..)| ing > *verb || !tokens[ing - 1].is_capitalised())
    })
}

/// The "-ing" of a caption such as "Ida Quill opening a bridge".
fn caption(sentence: &Sentence<'_>) -> Option<(usize, Tense, i32)> {
    let tokens = &sentence.tokens;
    let at = (1..tokens.len().saturating_sub(2)).find(|at| tokens[*at].forms.ing)?;
    let before = &tokens[sentence.before(at, 0)?];
    let is_noun =
        (before.is_capitalised() || before.is_plural()) && !before.is_possessive() && !before.is_grammatical();
    let plain = tokens[..at].iter().all(|token| token.is_word() && !token.among(&RELATIVES) && !token.is_auxiliary());
    let plain = plain && tokens[..at - 1].iter().all(|token| token.forms.third.is_none() || token.start == 0);
    let picture = tokens[..at].windows(2).any(|pair| {
        pair[1].is(&["of"]) && pair[0].is(&["photo", "video", "image", "picture", "photograph", "footage"])
    });
    let next = &tokens[at + 1];
    let takes_object = next.is_grammatical()
        || next.is_capitalised()
        || next.is_quote()
        || next.among(&PARTICLES)
        || next.is_number()
        || next.is_plural()
        || tokens[at].is(&["being"]);
    (is_noun && plain && takes_object && !picture && !next.is(&["of", "and"])).then_some((at, Tense::Tenseless, SURE))
}
