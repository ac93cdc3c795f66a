//! Turns a clause into a grammatical "Why" question, or into none where that is not safe.

use super::clause::Clause;
use super::coordination::lemma;
use super::lexicon::Verbal;
use super::tokens::Token;
use super::verb::{LIKELY, Tense};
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
        let joined = self.later_verbs(&fronted, supported)?;
        if self.has_doubts() {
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
}

fn tensed_do(have: &Token<'_>) -> &'static str {
    match have.lower.as_str() {
        "has" => "does",
        "have" => "do",
        _ => "did",
    }
}
