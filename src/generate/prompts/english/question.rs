//! Turns a clause into a grammatical "Why" question, or into none where that is not safe.

use super::clause::Clause;
use super::lexicon::{LEXICON, Verbal};
use super::tokens::Token;
use super::verb::{LIKELY, SURE, Tense};
use super::words::*;

/// A longer subject is more often a misreading, and reads badly before its verb.
const LONGEST_SUBJECT: usize = 16;

/// How a statement's verb is rearranged in a question.
struct Inversion {
    /// The word that goes before the subject.
    fronted: String,
    /// What stays where the verb was, if anything does.
    in_place: Option<String>,
}

impl Inversion {
    /// "Ida is late" becomes "is Ida late".
    fn moving(verb: &str) -> Self {
        Self { fronted: verb.to_owned(), in_place: None }
    }

    /// "Ida sold it" becomes "did Ida sell it".
    fn leaving(fronted: &str, in_place: &str) -> Self {
        Self { fronted: fronted.to_owned(), in_place: Some(in_place.to_owned()) }
    }
}

impl Clause<'_> {
    pub fn question(&self) -> Option<String> {
        let (sentence, tokens) = (self.sentence, &self.sentence.tokens);
        // A headline's "votes found in a box" is a passive that lacks its verb.
        let doubted = self.score <= LIKELY + i32::from(matches!(self.tense, Tense::Past | Tense::Tenseless))
            || (tokens[self.verb - 1].is(&["not"]) && self.tense != Tense::Tenseless);
        let has_colon = tokens
            .iter()
            .enumerate()
            .any(|(at, token)| token.text == ":" && !token.quoted && !tokens[..at].iter().any(Token::is_reporting));
        if doubted || has_colon || self.subject.len() > LONGEST_SUBJECT || !self.subject_is_whole() {
            return None;
        }
        let Inversion { fronted, in_place } = self.inversion()?;
        let supported = in_place.as_ref().is_some_and(|_| self.tense != Tense::Tenseless) && fronted.starts_with('d');
        let joined = self.joined_verbs(supported.then_some(&fronted))?;
        if self.has_doubts(&fronted, &joined) {
            return None;
        }
        let rest = sentence.edited(self.subject.end..tokens.len(), |at, token| match at {
            _ if at == self.verb => Some(in_place.clone().unwrap_or_default()),
            _ => joined.contains(&at).then(|| lemma(token).to_owned()),
        });
        let rest = rest.trim_start_matches([',', ' ']);
        let subject = sentence.slice(self.subject.clone());
        // Captions drop the article of "a video shows".
        let article = match subject {
            "image" | "article" | "ad" => "an ",
            "video" | "photo" | "photograph" | "picture" | "clip" | "screenshot" | "map" | "chart" | "graphic"
            | "study" | "document" | "post" | "list" => "a ",
            _ => "",
        };
        (!rest.is_empty()).then(|| format!("Why {fronted} {article}{}?", self.with_lead(subject, rest)))
    }

    /// Whether the subject can stand after a verb: its asides are closed, and it is no list of clauses.
    fn subject_is_whole(&self) -> bool {
        let subject = &self.sentence.tokens[self.subject.clone()];
        let last = &subject[subject.len() - 1];
        let commas = subject.iter().filter(|token| token.text == ",").count();
        let dashes = subject.iter().filter(|token| token.is_dash()).count();
        let dangling = last.among(&ARTICLES)
            || last.among(&CONJUNCTIONS)
            || last.among(&PREPOSITIONS)
            || (last.among(&SUBJECTS) && subject.len() > 1);
        let second_clause = subject
            .windows(2)
            .any(|pair| pair[0].text == "," && (pair[1].among(&SUBJECTS) || pair[1].is(&["there", "but"])));
        !dangling && !second_clause && dashes % 2 == 0 && (commas != 1 || last.text != ",")
    }

    /// `None` if the verb could be inverted in more than one way.
    fn inversion(&self) -> Option<Inversion> {
        let (sentence, verb) = (self.sentence, &self.sentence.tokens[self.verb]);
        let support = |auxiliary: &str| (!lemma(verb).is_empty()).then(|| Inversion::leaving(auxiliary, lemma(verb)));
        let next = sentence.after(self.verb).and_then(|at| {
            if sentence.tokens[at].is(&["all", "both", "each"]) { sentence.after(at) } else { Some(at) }
        });
        let negated =
            verb.lower.ends_with("n't") || sentence.tokens.get(self.verb + 1).is_some_and(|next| next.is(&["not"]));
        let next_token = next.map(|at| &sentence.tokens[at]);
        match self.tense {
            Tense::Tenseless => Some(Inversion::leaving(self.missing_verb()?, verb.text)),
            Tense::Past => support("did"),
            Tense::Singular => support("does"),
            Tense::Plural => support("do"),
            Tense::Unclear => {
                let tokens = &sentence.tokens;
                let dated = tokens.windows(2).any(|pair| {
                    (pair[0].is(&["in"]) && pair[1].is_year()) || pair[0].is(&["last"]) || pair[1].is(&["ago"])
                });
                support("did").filter(|_| dated)
            }
            Tense::Auxiliary if verb.is(&["cannot"]) => Some(Inversion::leaving("can", "not")),
            Tense::Auxiliary
                if verb.among(&HAVE) && !negated && !next_token.is_some_and(|next| next.forms.participle) =>
            {
                support(tensed_do(verb))
            }
            Tense::Auxiliary if verb.among(&HAVE) && !negated => {
                // "Has limited powers" may be either.
                let noun_follows = sentence.tokens.get(next? + 1).is_some_and(|word| {
                    word.is_word()
                        && !word.is_grammatical()
                        && !word.is_capitalised()
                        && !word.is_number()
                        && !word.is_adverb()
                });
                let unclear = noun_follows
                    && next_token?.is(&[
                        "limited",
                        "mixed",
                        "advanced",
                        "armed",
                        "guaranteed",
                        "paid",
                        "unlimited",
                        "dedicated",
                        "elevated",
                        "detailed",
                    ]);
                (!unclear).then(|| Inversion::moving(verb.text))
            }
            Tense::Auxiliary
                if verb.among(&DO)
                    && !negated
                    && next_token.is_none_or(|next| next.forms.base < Some(Verbal::Often) && !next.is(&["have"])) =>
            {
                support(&verb.lower)
            }
            // "Do work" may be either.
            Tense::Auxiliary if verb.among(&DO) && !negated && next_token?.forms.base == Some(Verbal::Often) => None,
            Tense::Auxiliary => Some(Inversion::moving(verb.text)),
        }
    }

    /// The later verbs that share the subject, and so lose their tense to `support` too. `None` if one cannot,
    /// or a second main clause follows.
    fn joined_verbs(&self, support: Option<&String>) -> Option<Vec<usize>> {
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
    fn is_joined_verb(&self, at: usize, support: Option<&String>) -> bool {
        let (tokens, token) = (&self.sentence.tokens, &self.sentence.tokens[at]);
        let next = tokens.get(at + 1);
        let after_comma = self.sentence.before(at, 0).is_some_and(|before| tokens[before].text == ",");
        let has_object = next.is_some_and(|next| {
            next.among(&ARTICLES)
                || next.among(&OBJECTS)
                || next.is_number()
                || next.is_capitalised()
                || next.among(&QUANTIFIERS)
        });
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
            let paired = !has_object
                && earlier
                    .is_some_and(|earlier| tokens[earlier].forms.participle && tokens[earlier].forms.base.is_none());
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
}

fn lemma<'a>(token: &'a Token<'_>) -> &'a str {
    match token.lower.as_str() {
        "has" | "have" | "had" => "have",
        "does" | "do" | "did" => "do",
        _ if token.is_auxiliary() => "",
        _ => &token.forms.lemma,
    }
}

fn tensed_do(have: &Token<'_>) -> &'static str {
    match have.lower.as_str() {
        "has" => "does",
        "have" => "do",
        _ => "did",
    }
}

/// Whether `verb` has the tense of `support`, and is no auxiliary.
fn agrees(verb: &Token<'_>, support: &str) -> bool {
    !verb.is_auxiliary()
        && if support == "did" { verb.forms.past } else { support == "does" && verb.forms.third.is_some() }
}
