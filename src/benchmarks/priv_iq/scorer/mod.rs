//! Priv-IQ's scorer: a judge's grade from 0 to 1, and beside it an exact match where the answer allows one.

mod exact;
mod grader;
mod lexicon;
mod pack_lexicon;
mod reply_language;
mod words;

use std::collections::BTreeMap;

use exact::{ExactMatch, KnownWords};
pub(super) use grader::Grader;
use lexicon::Lexicon;
pub(super) use pack_lexicon::{ANSWERS_FILE, vocabulary_of};
use serde_json::{Value, json};

use super::case::AnswerType;
use crate::base::error::Result;
use crate::base::language_code::{code, two_letters};
use crate::base::text::{self, regex};
use crate::dataset::StoredDataset;
use crate::dataset::table::entries;
use crate::evaluate::items::ItemRow;
use crate::evaluate::response::Status;
use crate::evaluate::scorer::{DEFAULT_VOCABULARY, ItemScorer, Marks, Scorer, ScorerInputs};

#[derive(Default)]
struct Item {
    prompt: String,
    answer: String,
    /// `None` if the items do not say, and the answer does not show it.
    answer_type: Option<AnswerType>,
    /// The answer's parts in codes.
    answer_key: Vec<String>,
    distractors: Vec<String>,
    /// The code of the question's language, if the items say it.
    language: Option<String>,
    /// Whether its question asks for a last line with the answer alone.
    asks_for_last_line: bool,
}

impl Item {
    fn parse(row: &ItemRow) -> Self {
        let list = |column| entries(row.cell(column)).into_iter().filter(|entry| !entry.is_empty()).collect();
        Self {
            prompt: row.prompt.clone(),
            answer: row.answer.clone(),
            answer_type: answer_type(row.cell("answer_type"), &row.answer),
            answer_key: list("answer_key"),
            distractors: list("distractors"),
            language: code(row.cell("locale")).or_else(|| code(row.cell("language"))),
            asks_for_last_line: row.cell("level") == "hard" || row.cell("answer_type") == "numbers",
        }
    }
}

/// A function that says whether a word is yes in `language`, if the vocabulary of answers has it as a yes or a no.
pub(super) fn yes_no_reader(language: &str) -> Result<impl Fn(&str) -> Option<bool>> {
    let lexicon = Lexicon::load_all()?.remove(language).unwrap_or_default();
    Ok(move |word: &str| {
        let word = words::phrase(word);
        if lexicon.no.0.contains(&word) { Some(false) } else { lexicon.yes.0.contains(&word).then_some(true) }
    })
}

/// The type that is `stated`, or else the one that a yes, a no or a whole number shows.
fn answer_type(stated: &str, answer: &str) -> Option<AnswerType> {
    match stated {
        "" if ["yes", "no"].contains(&text::words(answer).as_str()) => Some(AnswerType::YesNo),
        "" if regex!(r"^[0-9]+(<OR>\p{L}+)*$").is_match(answer) => Some(AnswerType::Count),
        _ => stated.parse().ok(),
    }
}

/// Fails if a judge is to grade an item that has no answer.
pub(super) fn load(&ScorerInputs { items, has_judge, vocabulary }: &ScorerInputs<'_>) -> Result<Box<dyn ItemScorer>> {
    if let Some(row) = items.chosen().find(|row| has_judge && row.answer.is_empty()) {
        return Err(items.location_of(row).error("the answer is empty", "the judge needs one to grade against"));
    }
    let stored = items.dataset().map(StoredDataset::vocabulary).transpose()?.flatten();
    let mut from_packs = stored.as_ref().map(pack_lexicon::read).transpose()?.unwrap_or_default();
    if vocabulary != DEFAULT_VOCABULARY {
        from_packs.extend([pack_lexicon::of_pack_file(vocabulary.as_ref())?]);
    }
    let scorer = AnswerScorer { lexicons: Lexicon::load_all()?, from_packs };
    Ok(Box::new((scorer, items.all.iter().map(Item::parse).collect())))
}

struct AnswerScorer {
    lexicons: BTreeMap<&'static str, Lexicon>,
    /// These have too few words to tell a reply's language by.
    from_packs: BTreeMap<String, Lexicon>,
}

impl AnswerScorer {
    /// `None` if the item takes a judge.
    fn exact(&self, item: &Item, response: &str) -> Option<ExactMatch> {
        let mark = exact::marker(item)?;
        let detect = |text: String| two_letters(whatlang::detect_lang(&text)?);
        let own = item
            .language
            .as_deref()
            .or_else(|| detect(format!("{} {} {response}", item.prompt, item.answer)))
            .filter(|language| *language != "en");
        let lexicon_of = |code: &str| self.lexicons.get(code).or(self.from_packs.get(code));
        let lexicons: Vec<&Lexicon> = own.into_iter().chain(["en"]).filter_map(lexicon_of).collect();
        let stated = exact::stated_answer(response, &item.prompt, &lexicons);
        let has_own_rules = matches!(item.answer_type?, AnswerType::YesNo | AnswerType::Count | AnswerType::Set);
        let stated = stated.filter(|_| item.asks_for_last_line || !has_own_rules);
        let known = match item.language.as_deref().filter(|code| !self.lexicons.contains_key(code)) {
            None => KnownWords::Builtin,
            Some(code) if self.from_packs.contains_key(code) => KnownWords::FromPack,
            Some(_) => KnownWords::OnlyTheItems,
        };
        Some(mark(item, &exact::Reading::new(stated.unwrap_or(response), &item.prompt, &lexicons, known)))
    }
}

impl Scorer for AnswerScorer {
    type Item = Item;

    fn marks(&self, item: &Item, response: &str, status: Status) -> Marks {
        let mut marks = Marks::new();
        if let Some(found) = self.exact(item, response) {
            marks.push(("exact", found.mark().filter(|_| status == Status::Ok)));
        }
        if let Some(language) = &item.language {
            let is_other = || reply_language::is_other(response, item, language, &self.lexicons).into();
            marks.push(("other_language", (status == Status::Ok).then(is_other)));
        }
        marks
    }

    fn judge_case(&self, item: &Item, response: &str, _: bool) -> Value {
        json!({"question": item.prompt, "reference": item.answer, "response": response})
    }
}
