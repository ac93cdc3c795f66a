//! How likely a word is to be a finite verb, judged by its form and its neighbours.

use super::lexicon::{LEXICON, Verbal};
use super::tokens::{Sentence, Token};
use super::words::*;

/// From this score a word is taken for a verb without looking further.
pub(super) const SURE: i32 = 7;
/// From this score a word is taken for a verb, unless a later one scores higher.
pub(super) const LIKELY: i32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::generate::prompts) enum Tense {
    Auxiliary,
    Past,
    /// The present in -s.
    Singular,
    Plural,
    /// "Nurses cut ties": past or present.
    Unclear,
    /// A caption's "opening" or a headline's "arrested for", which lacks its "was".
    Tenseless,
}

/// Which verbs a subject may take. Names such as "the United States" allow both.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub singular: bool,
    pub plural: bool,
}

impl Sentence<'_> {
    /// The number of the subject that stands from `start` to before `end`.
    pub(super) fn number(&self, start: usize, end: usize) -> Number {
        let words: Vec<&Token<'_>> =
            self.tokens[start..end].iter().filter(|token| !token.bracketed && !token.is_quote()).collect();
        let ends_head = |(at, token): &(usize, &&Token<'_>)| {
            let in_quantity = words.get(at + 1).is_some_and(|next| next.is_number()) && *at < 3;
            *at > 0 && ((token.among(&PREPOSITIONS) && !in_quantity) || token.among(&RELATIVES) || token.text == ",")
        };
        let cut = words.iter().enumerate().find(ends_head).map_or(words.len(), |(at, _)| at);
        let Some(head) = words[..cut].iter().rfind(|token| !token.is_adverb()) else {
            return Number { singular: true, plural: true };
        };
        let joined = words.iter().any(|token| token.is(&["and"]));
        let share = head.is_number()
            || head.among(&QUANTIFIERS)
            || head.is(&["percent", "majority", "none", "third", "quarter", "lot", "number", "there", "who", "which"]);
        let gerund = words[0].lower.ends_with("ing");
        let modified =
            words[..cut].windows(2).any(|pair| pair[0].is_plural() && (pair[1].forms.participle || pair[1].forms.ing));
        let article = words[0].is(&["a", "an", "one", "every", "each", "this"]);
        let plural = head.is_plural() || head.is(&["i", "we", "you", "they"]);
        Number {
            singular: !plural || share || gerund || article || (head.is_capitalised() && cut > 1),
            plural: share || joined || modified || (plural && !article),
        }
    }

    /// The reading of the token `at` as the verb of a subject that begins at `start`, and its score.
    pub(super) fn as_verb(&self, start: usize, at: usize) -> Option<(Tense, i32)> {
        let token = &self.tokens[at];
        let before = &self.tokens[self.before(at, start)?];
        let wants_noun = before.among(&ARTICLES) || before.among(&PREPOSITIONS) || before.is_possessive();
        // "Her" and a stranded preposition may end a subject, and "is" is never a noun.
        let stranded = token.among(&BE) || token.is(&["has", "would", "could", "should"]);
        if token.bracketed || before.among(&CONJUNCTIONS) || (wants_noun && !stranded) {
            return None;
        }
        if token.is_auxiliary() {
            return (!before.is_auxiliary() || stranded).then_some((Tense::Auxiliary, 10));
        }
        if before.is_auxiliary()
            || before.is(&["be", "been", "being"])
            || token.among(&PREPOSITIONS) && !token.is(&["like"])
        {
            return None;
        }
        let (forms, number) = (&token.forms, self.number(start, at));
        let commas = self.tokens[start..at].iter().filter(|token| token.text == "," && !token.bracketed).count();
        let opens_aside = before.text == "," && commas == 1;
        let after_adverb = self.tokens[at - 1].is_adverb();
        let bonus = i32::from(after_adverb) + 4 * i32::from(before.among(&SUBJECTS) || before.is(&["who", "which"]))
            - 4 * i32::from(opens_aside);
        // In "tax cuts increase revenue" a bare noun stands before it, and a verb after.
        let is_compound = at == start + 1
            && !before.is_capitalised()
            && !before.is_grammatical()
            && !token.is_reporting()
            && self.tokens.get(at + 1).is_some_and(|next| next.forms.base >= Some(Verbal::Often));
        let (tense, score) = match (forms.base, forms.third) {
            (Some(class), _) if forms.past && forms.lemma == token.lower => {
                let tense = if number.plural && (!number.singular || before.is_plural()) {
                    Tense::Unclear
                } else {
                    Tense::Past
                };
                (tense, self.as_present(at, class.max(Verbal::Often)) + 2 * i32::from(before.is_capitalised()))
            }
            _ if forms.past => {
                let next = self.tokens.get(at + 1).filter(|next| {
                    (next.among(&PREPOSITIONS) && !next.is(&["over", "about", "around"]))
                        || next.is(&["dead", "guilty"])
                });
                let is_passive = forms.participle && next.is_some() && PASSIVE.has(&forms.lemma);
                (if is_passive { Tense::Tenseless } else { Tense::Past }, self.as_past(start, at, before))
            }
            (_, Some(Verbal::Often | Verbal::Seldom)) if is_compound => return None,
            (_, Some(class)) if number.singular => (
                Tense::Singular,
                self.as_present(at, class)
                    - 3 * i32::from(
                        before.is_number() && !before.is_year() || before.among(&QUANTIFIERS) && !before.is(&["that"]),
                    ),
            ),
            (Some(class), _) if number.plural => {
                let agrees = before.is_plural()
                    || before.is_capitalised()
                    || before.is_grammatical()
                    || before.is(&["percent", ","])
                    || after_adverb;
                // In "Quills plan calls for" an apostrophe was lost.
                let owned = before.is_capitalised()
                    && self.tokens.get(at + 1).is_some_and(|next| next.forms.third >= Some(Verbal::Often));
                (
                    Tense::Plural,
                    self.as_present(at, class) - 2 * i32::from(!agrees || (owned && class < Verbal::Mostly)),
                )
            }
            _ => return None,
        };
        Some((tense, score + bonus))
    }

    fn as_past(&self, start: usize, at: usize, before: &Token<'_>) -> i32 {
        let token = &self.tokens[at];
        let Some(next) = self.tokens.get(at + 1).filter(|_| token.forms.participle) else { return 9 };
        let next = if next.is_adverb() { self.after(at).map_or(next, |at| &self.tokens[at]) } else { next };
        let named = before.is_capitalised()
            && self.tokens[start..at]
                .iter()
                .all(|token| token.is_capitalised() && !token.among(&ARTICLES) || token.is_adverb());
        let after_noun = before.is_plural() || before.is_capitalised() || before.text == ",";
        let lemma = token.forms.lemma.as_str();
        if next.is(&["by"]) {
            let amount = self.tokens[at + 2..].iter().take(3).any(Token::is_number);
            if amount && INTRANSITIVE.has(lemma) { 8 } else { 2 }
        } else if next.is_auxiliary() {
            2
        } else if NAMING.has(lemma) && (next.is_capitalised() || next.is_quote()) && !named {
            if lemma == "call" && before.is_capitalised() { 6 } else { 4 }
        } else if next.text == "," || next.among(&PREPOSITIONS) || next.among(&PARTICLES) || next.among(&CONJUNCTIONS) {
            let amount = next.is(&["over", "about", "around"]) && self.tokens.get(at + 2).is_some_and(Token::is_number);
            if INTRANSITIVE.has(lemma) || amount || lemma == "say" || (named && !before.is_plural()) { 8 } else { 5 }
        } else if opens_object(next)
            && (!next.is_capitalised() || after_noun || !LEXICON.adjectives.contains(&token.lower))
        {
            8
        } else if LEXICON.adjectives.contains(&token.lower) || before.is_number() || before.among(&QUANTIFIERS) {
            if named && at > start + 1 { 7 } else { 4 }
        } else {
            7
        }
    }

    fn as_present(&self, at: usize, class: Verbal) -> i32 {
        let token = &self.tokens[at];
        let own = match class {
            Verbal::Mostly => 8,
            Verbal::Often => 5,
            Verbal::Seldom => 2,
        };
        let Some(next) = self.tokens.get(at + 1) else { return own - 1 };
        let verb_follows = self.after(at).map(|at| &self.tokens[at]).is_some_and(|next| {
            next.is_auxiliary()
                || (next.forms.past && !LEXICON.adjectives.contains(&next.lower))
                || next.is(&["who", "which"])
        });
        own + if next.is(&["of"]) || verb_follows {
            -4
        } else if next.is(&["that", ",", ":"]) {
            if token.is_reporting() { 3 } else { -2 }
        } else if opens_object(next)
            || token.forms.lemma == "help"
            || (token.is_reporting()
                && next.is_word()
                && !next.is_grammatical()
                && next.forms.base < Some(Verbal::Often)
                && !next.forms.ing)
        {
            3
        } else if next.is(&["and", "or"])
            || next.forms.base == Some(Verbal::Mostly)
            || next.forms.third == Some(Verbal::Mostly)
        {
            -2
        } else {
            0
        }
    }
}

fn opens_object(next: &Token<'_>) -> bool {
    [&ARTICLES, &QUANTIFIERS, &OBJECTS, &SUBJECTS].iter().any(|class| next.among(class))
        || next.is_capitalised()
        || next.is_number()
        || next.is_quote()
        || next.is(&["nearly", "almost", "only", "what", "how", "why"])
}
