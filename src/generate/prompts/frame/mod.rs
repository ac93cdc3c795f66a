//! A frame: the data file that turns one language's claims into why-questions. docs/reference/frames.md describes it.

mod casing;
mod shape;
#[cfg(test)]
mod tests;
mod tidy;

use std::collections::HashSet;

use serde::Deserialize;

use super::{BY_RULES, Reason, Worded, Wording};
use crate::base::config::Expression;
use crate::base::content::{FRAMES, File};
use crate::base::error::Result;
use crate::base::language_code::code;
use crate::base::layered::Layered;
use crate::base::text::{comparable_words, squeeze};
pub(super) use casing::Casing;
use shape::{Class, Tagged, Tagger};

const MANUAL: &str = "see `privforge manual frames`; `privforge init frame pt` writes one to start from";
const PLACEHOLDER: &str = "{claim}";
/// The cleaning rules are applied again until they change nothing, or this often.
const MOST_PASSES: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FrameFile {
    language: String,
    questions: Vec<Question>,
    #[serde(default = "usual_length")]
    length: [usize; 2],
    #[serde(default)]
    clean: Vec<Replacement>,
    word: Option<Expression>,
    #[serde(default)]
    abbreviations: String,
    #[serde(default)]
    classes: Vec<Class>,
    #[serde(default)]
    rejects: Vec<RejectRule>,
    #[serde(default)]
    keep_capital: Vec<Condition>,
    media: Option<Expression>,
    #[serde(default)]
    meaningful_words: String,
}

fn usual_length() -> [usize; 2] {
    [25, 200]
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    text: String,
    /// The statements that take this form.
    when: Option<Expression>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Replacement {
    pattern: Expression,
    #[serde(default)]
    replace: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RejectRule {
    reason: Reason,
    /// Any one is enough.
    when: Vec<Condition>,
}

/// It holds if all that it gives holds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Condition {
    text: Option<Expression>,
    shape: Option<Expression>,
    not_text: Option<Expression>,
    not_shape: Option<Expression>,
}

impl Condition {
    fn holds(&self, sentence: &Tagged<'_>) -> bool {
        let tests = [
            (&self.shape, sentence.shape.as_str(), true),
            (&self.not_shape, sentence.shape.as_str(), false),
            (&self.text, sentence.text, true),
            (&self.not_text, sentence.text, false),
        ];
        tests.iter().all(|(pattern, subject, wanted)| {
            pattern.as_ref().is_none_or(|pattern| pattern.0.is_match(subject) == *wanted)
        })
    }
}

pub(super) struct Frame {
    /// Its two-letter code.
    pub language: String,
    /// Words that a near duplicate may not add or lose, as [`comparable_words`] writes them.
    pub meaningful_words: HashSet<String>,
    tagger: Tagger,
    file: FrameFile,
}

impl Frame {
    pub fn parse(file: &File) -> Result<Self> {
        let mut layered = Layered::new(file, MANUAL)?;
        layered.inherit_extended(&FRAMES)?;
        let (mut keys, location): (FrameFile, _) = (layered.read()?, file.location());
        let language = code(&keys.language).filter(|language| language != "en").ok_or_else(|| {
            location.key("language").error("a frame is for a language other than English", "give a code such as `it`")
        })?;
        for (at, question) in keys.questions.iter().enumerate() {
            location.entry("questions", at).require(
                question.text.matches(PLACEHOLDER).count() == 1,
                format_args!("the text must have {PLACEHOLDER} once"),
                MANUAL,
            )?;
        }
        location.key("questions").require(
            keys.questions.last().is_some_and(|last| last.when.is_none()),
            "some claims would have no question",
            "end the list with a question that has no `when`",
        )?;
        let [shortest, longest] = keys.length;
        location.key("length").require(shortest <= longest, "no length is allowed", "give the shortest first")?;
        let tagger = Tagger::new(std::mem::take(&mut keys.classes), keys.word.take(), &keys.abbreviations);
        let meaningful_words = comparable_words(&keys.meaningful_words).into_iter().collect();
        Ok(Self { language, meaningful_words, tagger, file: keys })
    }

    /// `casing` is that of all the claims in this language.
    pub fn rewrite(&self, claim: &str, casing: &Casing) -> Result<Worded, Reason> {
        let cleaned = self.cleaned(claim);
        let sentence = self.tagger.tag(&cleaned);
        if let Some(reason) = self.faults(&sentence).next() {
            return Err(reason);
        }
        let keeps_capital = self.file.keep_capital.iter().any(|condition| condition.holds(&sentence));
        let is_common = sentence.starts_with_common_word || casing.starts_with_common_word(&cleaned);
        let statement = if is_common && !keeps_capital { self.lowered(&cleaned) } else { cleaned.clone() };
        let fits = |question: &&Question| question.when.as_ref().is_none_or(|when| when.0.is_match(&statement));
        let question = self.file.questions.iter().find(fits).expect("the last question takes any statement");
        let prompt = question.text.replace(PLACEHOLDER, &statement);
        let wording = Wording {
            who: None,
            what: None,
            question: Some(prompt.clone()),
            prompt,
            media: self.is_about_media(&cleaned),
            rewritten_by: BY_RULES.to_owned(),
        };
        Ok(Worded { statement, wording })
    }

    /// The cleaned claim, if a model may word it: nothing is wrong with it but for the limits of the rules.
    pub fn statement_for_a_model(&self, claim: &str) -> Option<String> {
        let cleaned = self.cleaned(claim);
        let is_sound = self.faults(&self.tagger.tag(&cleaned)).all(Reason::is_a_limit_of_the_rules);
        is_sound.then_some(cleaned)
    }

    /// `None` if the frame does not say how to tell.
    pub fn is_about_media(&self, statement: &str) -> Option<bool> {
        self.file.media.as_ref().map(|media| media.0.is_match(statement))
    }

    /// What its questions add to a statement.
    pub fn question_words(&self) -> impl Iterator<Item = String> {
        self.file.questions.iter().flat_map(|question| comparable_words(&question.text.replace(PLACEHOLDER, " ")))
    }

    /// `text` with its first letter in lower case.
    fn lowered(&self, text: &str) -> String {
        let mut letters = text.chars();
        let first = letters.next().and_then(|first| match first {
            'I' if ["tr", "az"].contains(&self.language.as_str()) => Some('ı'),
            // The lower case of `İ` has a second character, for its dot.
            other => other.to_lowercase().next(),
        });
        first.into_iter().chain(letters).collect()
    }

    fn cleaned(&self, claim: &str) -> String {
        let mut text = tidy::decoded(claim);
        for _ in 0..MOST_PASSES {
            let replace =
                |text: String, rule: &Replacement| rule.pattern.0.replace_all(&text, &rule.replace).into_owned();
            let shorter = squeeze(&self.file.clean.iter().fold(tidy::trimmed(&text), replace));
            if shorter == text {
                break;
            }
            text = shorter;
        }
        self.tagger.without_last_stop(&tidy::without_square_brackets(&text)).to_owned()
    }

    /// Every reason to reject a cleaned claim, with the most telling first.
    fn faults<'a>(&'a self, sentence: &'a Tagged<'_>) -> impl Iterator<Item = Reason> + 'a {
        let (length, [shortest, longest]) = (sentence.text.chars().count(), self.file.length);
        let holding = |(holds, reason): (bool, Reason)| holds.then_some(reason);
        let first = [(tidy::asks(sentence.text), Reason::Question), (sentence.is_several(), Reason::SeveralSentences)];
        let last = [
            (!tidy::marks_are_paired(sentence.text), Reason::Fragment),
            (length < shortest, Reason::TooShort),
            (length > longest, Reason::TooLong),
        ];
        let applies = |rejection: &&RejectRule| rejection.when.iter().any(|condition| condition.holds(sentence));
        let own = self.file.rejects.iter().filter(applies).map(|rejection| rejection.reason);
        first.into_iter().filter_map(holding).chain(own).chain(last.into_iter().filter_map(holding))
    }
}

/// The cleaned claim of a language that has no frame, if a model may word it.
pub(super) fn statement_without_a_frame(claim: &str) -> Result<String, Reason> {
    let cleaned = tidy::without_square_brackets(&tidy::trimmed(&tidy::decoded(claim)));
    let statement = cleaned.trim_end_matches(['.', ' ']);
    // A character of Chinese or Japanese says as much as a short word.
    let ([shortest, longest], words) = (usual_length(), comparable_words(statement).len());
    match statement.chars().count() {
        _ if tidy::asks(statement) => Err(Reason::Question),
        length if length < shortest && words < shortest / 2 => Err(Reason::TooShort),
        length if length > longest => Err(Reason::TooLong),
        _ => Ok(statement.to_owned()),
    }
}
