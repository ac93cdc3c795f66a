//! The verbs after the main one. A question inverts one clause, so each must either lose its tense with the main verb
//! or belong to an inner clause. Any other would be left as a statement.

use super::clause::Clause;
use super::doubts::{announces_noun, opens_inner_clause};
use super::lexicon::{LEXICON, Verbal};
use super::tokens::Token;
use super::verb::{LIKELY, SURE, Tense};
use super::words::*;

impl Clause<'_> {
    /// The later verbs that lose their tense, or `None` if there can be no question. `fronted` goes before the subject,
    /// and `is_support` if it is a form of "do" that takes the main verb's tense.
    pub(super) fn later_verbs(&self, fronted: &str, is_support: bool) -> Option<Vec<usize>> {
        let joined = self.joined_verbs(is_support.then_some(fronted))?;
        (!self.leaves_a_verb_behind(fronted, &joined) && !self.has_second_clause(&joined)).then_some(joined)
    }

    /// The later verbs that share the subject, and so lose their tense to `support` too. `None` if one cannot,
    /// or a second main clause follows.
    fn joined_verbs(&self, support: Option<&str>) -> Option<Vec<usize>> {
        let (sentence, tokens) = (self.sentence, &self.sentence.tokens);
        let mut joined = Vec::new();
        // Whether an inner clause has begun that may still take a verb, and whether one has had its verb.
        let before_preposition = tokens.get(self.verb + 1).is_some_and(|next| next.among(&PREPOSITIONS));
        let (mut open, mut nested) = (tokens[self.verb].is_reporting() && !before_preposition, false);
        // In `did this and "that is so"` the quotation is part of the sentence.
        let continuing =
            sentence.quotations.iter().find(|(open, _)| *open > self.verb && tokens[open - 1].among(&CONJUNCTIONS));
        let mut start = self.verb + 1;
        for at in self.verb + 1..tokens.len() {
            let token = &tokens[at];
            if token.is_quote()
                || token.bracketed
                || (token.quoted && continuing.is_none_or(|(open, close)| !(*open..*close).contains(&at)))
            {
                continue;
            }
            let before = &tokens[sentence.before(at, self.verb).unwrap_or(self.verb)];
            let after_break = before.among(&CONJUNCTIONS) || before.is(&[",", ";"]) || before.is_dash();
            let reports = tokens[self.verb..at].iter().any(Token::is_reporting);
            if token.is(&[";"])
                || (after_break
                    && (token.among(&SUBJECTS) || token.is(&["there"]))
                    && !(reports && (open || (nested && before.text != ",")) && !tokens[at - 2].is(&[","])))
            {
                return None;
            }
            if after_break && self.is_joined_verb(at, support) {
                let after_comma = before.text == ","
                    || tokens[self.verb..at].iter().rev().take(3).any(|token| token.is(&[",", "but", "then"]));
                match support {
                    _ if nested && !after_comma && reports => {}
                    Some(support)
                        if !(nested || token.quoted || (open && reports))
                            && agrees(token, support)
                            && !lemma(token).is_empty() =>
                    {
                        joined.push(at)
                    }
                    _ => return None,
                }
                continue;
            }
            if after_break && before.text != "," && tokens[at - 2].text == "," || before.is_dash() {
                (open, start) = (false, at);
            }
            let unmarked = token.among(&SUBJECTS) && !before.is_grammatical();
            if [&RELATIVES, &SUBORDINATORS, &LINKS].iter().any(|class| token.among(class))
                || unmarked
                || token.is(&[":", "sure"])
            {
                (open, start) = (true, at);
            } else if let Some((tense, score)) = sentence.as_verb(start, at) {
                let clause_may_start = tokens[self.verb..at]
                    .iter()
                    .any(|token| token.among(&CONJUNCTIONS) || token.text == "," || token.is_dash());
                let infinitive = token.is(&["have", "do"]) && !clause_may_start;
                let finite = token.is_auxiliary()
                    || (tense == Tense::Singular && score >= SURE && before.is_year())
                    || (token.forms.past && !token.forms.participle);
                if open && score > LIKELY {
                    (open, nested) = (false, true);
                } else if !infinitive
                    && (finite || (score >= SURE && clause_may_start && !before.is(&[","])))
                    && !(nested && reports && !clause_may_start)
                {
                    return None;
                }
            }
            open |= token.is_reporting()
                && !before.among(&ARTICLES)
                && token.forms.base.is_none_or(|_| before.is(&["to"]) || before.is_auxiliary());
        }
        // A list of verbs needs its "and".
        let last_link = joined.last().and_then(|last| sentence.before(*last, 0));
        last_link
            .is_none_or(|link| tokens[link].among(&CONJUNCTIONS) || tokens[link + 1].is(&["then"]))
            .then_some(joined)
    }

    /// Whether the token `at`, which follows "and" or a comma, is a finite verb.
    fn is_joined_verb(&self, at: usize, support: Option<&str>) -> bool {
        let (tokens, token) = (&self.sentence.tokens, &self.sentence.tokens[at]);
        let next = tokens.get(at + 1);
        let after_comma = self.sentence.before(at, 0).is_some_and(|before| tokens[before].text == ",");
        let has_object = next.is_some_and(|next| starts_object(next) || next.among(&QUANTIFIERS));
        let earlier = self
            .sentence
            .before(at, 0)
            .and_then(|conjunction| self.sentence.before(conjunction, self.verb))
            .filter(|earlier| *earlier > self.verb);
        if token.is_auxiliary() {
            !(token.is(&["have", "do"])
                && (tokens[self.verb].among(&MODALS) || tokens[self.verb..at].iter().any(|token| token.is(&["to"]))))
        } else if token.forms.past && token.forms.lemma != token.lower {
            // After "was" or "has" a participle needs no change, and neither does one of a pair of adjectives.
            let paired = !has_object && earlier.is_some_and(|earlier| tokens[earlier].is_participle());
            let adjective = LEXICON.adjectives.contains(&token.lower)
                && !has_object
                && next.is_some_and(|next| !next.is_grammatical());
            let passive = next.is_some_and(|next| next.is(&["by"]))
                || (after_comma && !has_object && next.is_some_and(Token::is_grammatical));
            let continues = tokens[self.verb].among(&HAVE)
                || (!has_object
                    && tokens[self.verb..at]
                        .iter()
                        .any(|token| token.among(&BE) || token.is(&["be", "been", "being"])));
            !token.forms.participle || !(paired || adjective || passive || (support.is_none() && continues))
        } else {
            let present = support.is_some_and(|support| support == "does");
            let bare_object =
                present && next.is_some_and(|next| next.is_word() && !next.is_grammatical() && !next.is_auxiliary());
            match token.forms.third {
                Some(Verbal::Mostly) => true,
                Some(Verbal::Often) => has_object || bare_object,
                Some(Verbal::Seldom) => present && has_object,
                None => false,
            }
        }
    }

    /// A verb with a tense follows, which the question would leave without a subject.
    fn leaves_a_verb_behind(&self, fronted: &str, joined: &[usize]) -> bool {
        let tokens = &self.sentence.tokens;
        let is_supported = ["do", "does", "did"].iter().any(|support| fronted.trim_end_matches("n't") == *support);
        let is_left_behind = |at: &usize| {
            let (token, before) = (&tokens[*at], &tokens[at - 1]);
            let is_past = token.is_past();
            let has_object = tokens.get(at + 1).is_some_and(|next| starts_object(next) || next.is(&["that"]));
            match self.sentence.before(*at, self.verb).map(|link| &tokens[link]) {
                Some(link) if link.among(&CONJUNCTIONS) => {
                    (is_past && (is_supported || (has_object && tokens[self.verb].among(&BE))))
                        || (token.forms.third.is_some() && (has_object || token.is_reporting() || token.is(&["needs"])))
                }
                Some(link) if link.text == "," => is_past && is_supported && (has_object || !joined.is_empty()),
                _ if is_past => is_supported && *at > self.verb + 1 && before.is(&["never", "even"]),
                _ => token.forms.third == Some(Verbal::Mostly) && !announces_noun(before),
            }
        };
        let mut later =
            tokens[self.verb..].windows(2).enumerate().filter(|(at, _)| !joined.contains(&(self.verb + at + 1)));
        if later.any(|(_, pair)| pair[0].is(&["then"]) && !pair[0].quoted && pair[1].forms.past && is_supported) {
            return true;
        }
        let opens = |token: &Token<'_>| token.among(&RELATIVES) || token.among(&SUBORDINATORS) || token.is(&[":"]);
        let mut unjoined = self.after_verb_until(opens).filter(|at| !joined.contains(at));
        unjoined.any(|at| {
            let follows_inner_subject = tokens[self.verb + 1..at].iter().any(opens_inner_clause);
            is_left_behind(&at) && (!follows_inner_subject || tokens[at - 1].among(&CONJUNCTIONS))
        })
    }

    /// Whether a second clause or a verb with a tense of its own follows. `joined` are the verbs that lose their tense.
    fn has_second_clause(&self, joined: &[usize]) -> bool {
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
            let may_be_participle = |token: &Token<'_>| token.forms.participle;
            let continues_participle =
                follows_link && tokens[self.verb + 1..link].iter().take(3).any(may_be_participle);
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

pub(super) fn lemma<'a>(token: &'a Token<'_>) -> &'a str {
    match token.lower.as_str() {
        "has" | "have" | "had" => "have",
        "does" | "do" | "did" => "do",
        _ if token.is_auxiliary() => "",
        _ => &token.forms.lemma,
    }
}

/// Whether `token`, after a word that may be a verb, looks like the start of its object.
fn starts_object(token: &Token<'_>) -> bool {
    token.among(&ARTICLES) || token.among(&OBJECTS) || token.is_number() || token.is_capitalised()
}

/// Whether `verb` has the tense of `support`, and is no auxiliary.
fn agrees(verb: &Token<'_>, support: &str) -> bool {
    !verb.is_auxiliary()
        && if support == "did" { verb.forms.past } else { support == "does" && verb.forms.third.is_some() }
}
