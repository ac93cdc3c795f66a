//! Signs that a clause was misread, or that its question would read badly. No question is better than a wrong one.

use super::clause::Clause;
use super::lexicon::{LEXICON, Verbal};
use super::tokens::Token;
use super::verb::Tense;
use super::words::*;

/// In words.
const LONGEST_LEAD: usize = 4;
/// The words for a time that make a lead safe to move.
const SAFE_TIMES: [&str; 9] = ["today", "now", "yesterday", "year", "years", "month", "week", "day", "currently"];

/// After one of these, a further verb or subject may belong to an inner clause.
pub(super) fn opens_inner_clause(token: &Token<'_>) -> bool {
    [&RELATIVES, &SUBORDINATORS, &LINKS].iter().any(|class| token.among(class))
        || token.is_reporting()
        || token.is(&[":"])
}

/// Whether the word after `before` is likelier a noun than a verb.
pub(super) fn announces_noun(before: &Token<'_>) -> bool {
    [&ARTICLES, &PREPOSITIONS, &QUANTIFIERS].iter().any(|class| before.among(class))
        || before.is_possessive()
        || before.is_number()
}

impl Clause<'_> {
    pub(super) fn has_doubts(&self) -> bool {
        self.subject_is_doubtful()
            || self.verb_is_doubtful()
            || self.verb_may_belong_to_subject()
            || self.lead_is_doubtful()
            || self.has_rival_verb()
            || self.is_cut_off()
            || self.would_mislead()
    }

    /// The positions after the verb, outside quotes and brackets, up to the first token for which `ends` holds.
    pub(super) fn after_verb_until(&self, ends: impl Fn(&Token<'_>) -> bool) -> impl Iterator<Item = usize> {
        let tokens = &self.sentence.tokens;
        let plain = (self.verb + 1..tokens.len()).filter(|at| !tokens[*at].quoted && !tokens[*at].bracketed);
        let is_open = tokens[self.verb].is_reporting() && !tokens[self.verb].is(&["show", "shows", "showed"]);
        plain.take_while(move |at| !is_open && !ends(&tokens[*at]))
    }

    /// The subject holds the real verb, or a lead that was not cut off.
    fn subject_is_doubtful(&self) -> bool {
        let tokens = &self.sentence.tokens;
        let subject = &tokens[self.subject.clone()];
        let before_relative = subject.windows(2).take_while(|pair| !pair[1].among(&RELATIVES));
        let holds_verb = before_relative.filter(|pair| !announces_noun(&pair[0]) && !pair[1].bracketed).any(|pair| {
            let is_finite = pair[1].forms.third == Some(Verbal::Mostly) || pair[1].is_auxiliary();
            is_finite || pair[1].is(&["shows", "finds", "means", "uses", "said", "tweeted", "wrote"])
        });
        let commas: Vec<usize> = (1..subject.len()).filter(|at| subject[*at].text == ",").collect();
        let has_lead = matches!(commas[..], [comma] if !subject[comma - 1].is_capitalised() && !subject[comma - 1].is_number())
            && !subject.iter().any(|token| token.among(&CONJUNCTIONS));
        let lead_is_cut = self.subject.start >= 3
            && tokens[self.subject.start - 3].is(&["a", "an"])
            && LEXICON.adjectives.contains(&tokens[self.subject.start - 2].lower);
        holds_verb
            || has_lead
            || lead_is_cut
            || (self.subject.start > 0 && tokens[self.subject.start - 1].is(&["even", "only"]))
            || subject[0].is(&["here", "contrary", "so", "then", "let"])
            || subject.windows(2).any(|pair| pair[0].is(&["last", "first"]) && pair[1].is(&["time"]))
            || subject[1..].iter().any(|token| token.is(&["we", "i've", "we're", "we've", "ago"]))
            || subject.iter().any(|token| token.lower.ends_with("'d") || token.lower.ends_with("'ll"))
    }

    /// The verb is likelier a particle, or the participle of a headline.
    fn verb_is_doubtful(&self) -> bool {
        let tokens = &self.sentence.tokens;
        let (verb, next) = (&tokens[self.verb], tokens.get(self.verb + 1));
        verb.is(&["up", "down", "ready", "off", "aged", "like"])
            || (verb.is_participle() && !verb.is_reporting() && next.is_some_and(|next| next.is(&["that", "by"])))
            || tokens[self.verb - 1].is(&["found", "get", "gets"])
            || (verb.is(&["listed", "known", "seen", "described"]) && next.is_some_and(|next| next.is(&["as"])))
            || (verb.is(&["found"]) && next.is_some_and(Token::is_participle))
    }

    /// The verb may be the noun of "phone calls from abroad", or the participle of "a law passed in 1903".
    fn verb_may_belong_to_subject(&self) -> bool {
        let tokens = &self.sentence.tokens;
        let (before, verb) = (&tokens[self.verb - 1], &tokens[self.verb]);
        if verb.is_auxiliary() || !tokens.get(self.verb + 1).is_some_and(|next| next.among(&PREPOSITIONS)) {
            return false;
        }
        if verb.forms.third.is_some_and(|third| third != Verbal::Mostly) {
            return !before.is_capitalised() && !before.is_adverb() && !before.is_grammatical();
        }
        let may_be_main_verb = |pair: &[Token<'_>]| {
            let is_past = pair[1].is_past();
            let is_present = pair[1].forms.third == Some(Verbal::Mostly);
            let opens_quotation =
                pair[0].is_quote() && pair[1].quoted && (pair[1].forms.third.is_some() || pair[1].is_auxiliary());
            let may_end_subject = pair[0].is_year() || !(announces_noun(&pair[0]) || pair[0].is_grammatical());
            (is_past || is_present || opens_quotation) && may_end_subject && !pair[0].is(&["be", "being", "been", ","])
        };
        let mut later = tokens[self.verb + 1..].windows(2).take_while(|pair| !opens_inner_clause(&pair[0]));
        verb.forms.participle && later.any(may_be_main_verb)
    }

    /// What stands before the subject moves into the question, which is safe only for a short time or place.
    fn lead_is_doubtful(&self) -> bool {
        let tokens = &self.sentence.tokens;
        let (lead, subject) = (&tokens[..self.subject.start], &tokens[self.subject.clone()]);
        let is_time_or_place = |token: &Token<'_>| {
            token.is_number() || (token.is_capitalised() && token.start > 0) || token.is(&SAFE_TIMES)
        };
        let is_safe = lead.iter().filter(|token| token.is_word()).count() <= LONGEST_LEAD
            && lead.iter().any(is_time_or_place)
            && !tokens[0].is(&["of"])
            && !lead.iter().any(|token| token.among(&NEGATIONS) || token.is(&["when"]));
        let holds_lead = subject[0].is(&["not", "every"])
            && subject.get(1).is_some_and(|next| next.is(&["only", "time"]))
            || (subject[0].lower.ends_with("ing") && subject.iter().any(|token| token.text == ","));
        (!lead.is_empty() && !is_safe) || holds_lead
    }

    /// The verb is no auxiliary, and another word has as good a claim to be the main verb.
    fn has_rival_verb(&self) -> bool {
        let tokens = &self.sentence.tokens;
        let (before, verb, next) = (&tokens[self.verb - 1], &tokens[self.verb], tokens.get(self.verb + 1));
        if verb.is_auxiliary() {
            // In "has more than doubled" it is an auxiliary that looks like a main verb.
            return verb.among(&HAVE)
                && tokens[self.verb + 1..]
                    .windows(2)
                    .take(2)
                    .any(|pair| pair[0].is(&["than"]) && pair[1].forms.participle);
        }
        let has_plain_object = self.sentence.after(self.verb).map(|at| &tokens[at]).is_some_and(|next| {
            next.is_grammatical() && !next.among(&PREPOSITIONS) && !next.among(&SUBJECTS)
                || next.among(&OBJECTS)
                || next.is_number()
                || next.is_capitalised()
                || next.is(&["to"])
        });
        let follows_name = before.start > 0 && before.is_capitalised() && before.text.contains(char::is_lowercase);
        let may_be_noun = verb.forms.third.is_some_and(|third| third != Verbal::Mostly)
            && !(has_plain_object || verb.is_reporting() || before.is_adverb() || follows_name);
        let subject_has_clause = self.head().end < self.subject.end;
        let lacks_object = verb.forms.participle
            && !INTRANSITIVE.has(&verb.forms.lemma)
            && next.is_none_or(|next| next.forms.ing && verb.is(&["caught", "seen", "spotted"]));
        let is_finite = |token: &Token<'_>| token.is_past() && !token.forms.participle;
        let follows_verb = next.is_some_and(is_finite);
        let is_caption = self.tense == Tense::Tenseless;
        let is_whole_sentence = is_caption && tokens.iter().any(|token| token.among(&RELATIVES) || token.is(&["show"]));
        may_be_noun || subject_has_clause || lacks_object || follows_verb || is_whole_sentence
    }

    /// It ends in a preposition that no earlier word is the object of.
    fn is_cut_off(&self) -> bool {
        let tokens = &self.sentence.tokens;
        let has_object = tokens.iter().any(|token| token.among(&RELATIVES) || token.among(&SUBORDINATORS));
        !has_object && tokens.last().is_some_and(|last| last.is(&["from", "of", "into", "at", "with", "by", "than"]))
    }

    /// The question would be grammatical, and ask something else than the claim says.
    fn would_mislead(&self) -> bool {
        let tokens = &self.sentence.tokens;
        let first = &tokens[self.subject.start];
        // "Why don't many nurses strike" does not say that many do not.
        let negation_would_move = tokens[self.verb].lower.ends_with("n't")
            && (first.is_number() || first.is(&["many", "most", "some", "all"]) || self.subject.end < self.verb);
        let negation_would_spread =
            tokens[self.verb].lower.ends_with("n't") && tokens[self.verb..].iter().any(|token| token.is(&["but"]));
        let answers_itself = self.after_verb_until(|token| token.is_reporting()).any(|at| tokens[at].is(&["because"]));
        let is_speakers =
            |token: &Token<'_>| matches!(token.lower.as_str(), "i" | "i've" | "i'm" | "my" | "me") && !token.quoted;
        let keeps_speaker = tokens.iter().take_while(|token| !token.is_reporting()).any(is_speakers);
        negation_would_move || negation_would_spread || answers_itself || keeps_speaker
    }
}
