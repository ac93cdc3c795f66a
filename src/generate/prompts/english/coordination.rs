//! What follows "and" or "but" after the main verb. A question inverts one clause, so a second would be left as a
//! statement.

use super::clause::Clause;
use super::doubts::{announces_noun, opens_inner_clause};
use super::lexicon::Verbal;
use super::tokens::Token;
use super::words::*;

impl Clause<'_> {
    /// Whether a second clause or a verb with a tense of its own follows. `joined` are the verbs that lose their tense.
    pub(super) fn has_second_clause(&self, joined: &[usize]) -> bool {
        let tokens = &self.sentence.tokens;
        let mut links = (self.verb + 1..tokens.len()).filter(|at| tokens[*at].among(&CONJUNCTIONS));
        // What somebody said may have any number of clauses.
        let is_reported = |link: usize| {
            // In "posted a photo" nothing is reported.
            let reports = |pair: &[Token<'_>]| {
                pair[0].is_reporting() && !pair[0].is(&["show", "shows", "showed", "knew"]) && !pair[1].is(&["a", "an"])
            };
            let may_end_report =
                tokens[link].is(&["but"]) || tokens[link - 1].is_quote() || tokens[link - 1].text == ",";
            tokens[self.verb..=link].windows(2).any(reports) && (tokens[link].quoted || !may_end_report)
        };
        self.is_spliced()
            || links.any(|link| self.begins_with_that(link) || (!is_reported(link) && self.begins_clause(link, joined)))
    }

    fn begins_with_that(&self, link: usize) -> bool {
        let tokens = &self.sentence.tokens;
        !tokens[link].quoted && self.sentence.after(link).is_some_and(|next| tokens[next].is(&["that"]))
    }

    /// A main clause follows a comma with no conjunction, ", so", or a full stop in a quotation.
    fn is_spliced(&self) -> bool {
        let tokens = &self.sentence.tokens[self.verb..];
        let unreported = tokens.windows(3).take_while(|three| !three[0].is_reporting());
        unreported.filter(|three| three[0].text == "." || (three[0].text == "," && !three[0].quoted)).any(|three| {
            let has_verb = three[2].is_auxiliary() || three[2].is(&["means"]);
            three[0].text == "."
                || three[1].is(&["so", "its", "it's", "that's", "thats"])
                || (three[1].is(&["that", "this"]) && has_verb)
        })
    }

    fn begins_clause(&self, link: usize, joined: &[usize]) -> bool {
        let tokens = &self.sentence.tokens;
        let Some(first) = (link + 1..tokens.len()).find(|at| !tokens[*at].is_quote()) else { return false };
        if tokens[first].is(&["if", "when", "once"]) {
            return true;
        }
        let is_subject =
            |token: &Token<'_>| token.is(&["he", "she", "they", "we", "he's", "she's", "it's", "that's", "there's"]);
        let is_list = tokens[first].is_capitalised() || tokens[first].is_plural();
        let rest = (first..tokens.len()).take_while(|at| {
            let is_determiner = tokens[*at].is(&["that"]) && tokens[at - 1].is(&["all"]);
            is_determiner || tokens[*at].is(&["as", "than"]) || !opens_inner_clause(&tokens[*at])
        });
        let mut rest = rest.filter(|at| !joined.contains(at) && !tokens[*at].bracketed);
        rest.any(|at| is_subject(&tokens[at]) || self.has_own_tense(at, link, is_list))
    }

    /// Whether the token `at`, somewhere after the conjunction `link`, is likely a finite verb. `is_list` is set if a
    /// name or a plural follows the conjunction, after which an -s form is more likely a noun.
    fn has_own_tense(&self, at: usize, link: usize, is_list: bool) -> bool {
        let tokens = &self.sentence.tokens;
        let (token, before, next) = (&tokens[at], &tokens[at - 1], tokens.get(at + 1));
        if before.is(&["to", "be", "been", "being"]) || before.among(&ARTICLES) || before.is_possessive() {
            return token.is(&["been"]);
        }
        let follows_link = self.sentence.before(at, self.verb) == Some(link);
        if token.is_auxiliary() || token.is(&["been"]) {
            return !(follows_link && token.is(&["have", "do"]));
        }
        if token.is_past() {
            let is_participle = |token: &Token<'_>| token.forms.participle;
            let continues_participle = follows_link && tokens[self.verb + 1..link].iter().take(3).any(is_participle);
            let is_modifier = !follows_link && (announces_noun(before) || next.is_some_and(|next| next.is(&["by"])));
            return !token.forms.participle || !(continues_participle || is_modifier);
        }
        let takes_object = next.is_some_and(|next| next.among(&ARTICLES) || next.among(&OBJECTS) || next.is(&["to"]));
        match token.forms.third {
            Some(Verbal::Mostly) => !announces_noun(before),
            Some(_) => takes_object && (follows_link || !is_list) && !announces_noun(before),
            None => false,
        }
    }
}
