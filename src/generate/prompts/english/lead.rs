//! What stands before the subject, such as "In 2018," or "If the bill passes,".

use super::tokens::{Sentence, Token};
use super::words::*;
use crate::base::text::regex;

static OPENERS: Words = Words::new(
    "according based compared thanks due prior contrary instead regardless given adjusted last next right back early \
     out earlier late later even just now today yesterday currently when where once whenever so",
);

impl Sentence<'_> {
    /// The tokens at which the subject may begin, best first. Empty if the sentence has a lead that never ends.
    pub(super) fn subject_starts(&self) -> Vec<usize> {
        let tokens = &self.tokens;
        let commas = (1..tokens.len().saturating_sub(1)).filter(|at| tokens[*at].text == "," && !tokens[*at].bracketed);
        let mut starts: Vec<usize> =
            commas.map(|comma| comma + 1).filter(|start| self.may_begin_subject(*start)).collect();
        let Some(first) = tokens.iter().find(|token| token.is_word()) else { return Vec::new() };
        let first_chunk = &tokens[..tokens.iter().position(|token| token.text == ",").unwrap_or(0)];
        let clausal = ["when", "after", "before", "since", "once", "as", "until", "even", "just"]
            .contains(&first.lower.as_str())
            || SUBORDINATORS.has(&first.lower);
        let has_verb =
            (1..first_chunk.len()).any(|at| self.as_verb(0, at).is_some_and(|(_, score)| score >= super::verb::SURE));
        let is_time = first_chunk.len() <= 6
            && first_chunk.last().is_some_and(|last| TIMES.has(&last.lower) && !last.is_capitalised());
        let participial = first.lower.len() > 5
            && regex!("(ing|ed)$").is_match(&first.lower)
            && tokens.get(1).is_some_and(Token::is_grammatical);
        let lone_adverb = first_chunk.len() == 1 && super::lexicon::LEXICON.is_adverb(&first.lower);
        let opens = opens_lead(first)
            || is_time
            || participial
            || lone_adverb
            || tokens
                .windows(2)
                .take(4)
                .any(|pair| TIMES.has(&pair[0].lower) && pair[1].is(&["ago", "after", "before", "into", "later"]));
        let is_quantity = self.opens_quantity(0);
        if !opens
            || (has_verb
                && (is_quantity || !(clausal || PREPOSITIONS.has(&first.lower)))
                && !first_chunk
                    .iter()
                    .any(|token| token.among(&RELATIVES) || token.among(&SUBJECTS) || TIMES.has(&token.lower)))
        {
            starts.clear();
        }
        let bare = regex!(
            r"^(?i:(?:Back in|In|Since|By|During|As of) (?:(?:early|late|\w+) )?(?:1[5-9]|20)\d\d|(?:Last|This|Next|Every|Each) (?:year|month|week|night|summer)|(?:In|Over|During|For) the (?:last|past) (?:\S+ )?(?:years?|months?|decades?)|Today|Yesterday|Currently|Recently|Unfortunately|Right now|Now) "
        );
        let bare_end =
            bare.find(self.text).and_then(|found| tokens.iter().position(|token| token.start == found.end()));
        if let Some(start) = bare_end
            .filter(|start| tokens[*start].is_word() && self.may_begin_subject(*start) && !tokens[*start].is_adverb())
        {
            starts.insert(if has_verb || first_chunk.is_empty() { 0 } else { starts.len() }, start);
        } else if is_quantity
            || !(PREPOSITIONS.has(&first.lower)
                || SUBORDINATORS.has(&first.lower)
                || first.is(&["when", "where", "according", "thanks", "due"]))
        {
            starts.push(0);
        } else if !clausal {
            // With no comma, only an article or a pronoun after a noun shows where the lead ends.
            let after_noun = |at: &usize| {
                !tokens[at - 1].is_grammatical()
                    && tokens[at - 1].is_word()
                    && !tokens[at - 1].forms.ing
                    && !tokens[at - 1].forms.past
            };
            let opens_subject =
                |at: &usize| tokens[*at].among(&ARTICLES) || tokens[*at].among(&SUBJECTS) || tokens[*at].is(&["there"]);
            starts.extend((2..tokens.len().min(10)).filter(after_noun).find(opens_subject));
        }
        starts
    }

    /// "Over 200 people" and "at least half" begin with a preposition, and are subjects.
    fn opens_quantity(&self, at: usize) -> bool {
        regex!(r"(?i)^(?:(?:just |well )?(?:over|about|around|under|between|up to|close to|as many as|as much as) (?:\p{Sc}|\d|half|a (?:third|quarter|million|billion|dozen|hundred|thousand)|one|two|three|four|five|six|seven|eight|nine|ten|\w+ty\b)|at least )")
            .is_match(&self.text[self.tokens[at].start..])
    }

    fn may_begin_subject(&self, at: usize) -> bool {
        let (tokens, token) = (&self.tokens, &self.tokens[at]);
        let comma_follows = tokens.get(at + 1).is_some_and(|next| next.text == ",");
        // The second half of "May 5, 2020," or "Waco, Texas,".
        let completes = at > 1
            && ((token.is_year() && tokens[at - 2].is_number())
                || (comma_follows && token.is_capitalised() && tokens[at - 2].is_capitalised()));
        let continues = token.among(&CONJUNCTIONS)
            || token.among(&RELATIVES)
            || token.is_auxiliary()
            || (token.forms.past && tokens.get(at + 1).is_none_or(Token::is_grammatical))
            || token.is(&["not", "then"]);
        !completes && !continues && (self.opens_quantity(at) || token.is_capitalised() || !opens_lead(token))
    }
}

fn opens_lead(token: &Token<'_>) -> bool {
    [&PREPOSITIONS, &SUBORDINATORS, &OPENERS].iter().any(|class| class.has(&token.lower))
}
