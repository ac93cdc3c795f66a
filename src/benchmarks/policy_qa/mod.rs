//! Policy questions, after GenAIPABench: conversations about privacy policies and regulations.

mod document;
mod markup;
mod questions;
mod reading;
mod scorer;
mod settings;
mod tables;

use std::collections::BTreeSet;

use super::message::Message;
use super::{Benchmark, card_text, resolved};
use crate::base::config::Keys;
use crate::base::content::{Inputs, POLICIES};
use crate::base::error::Result;
use crate::base::limit;
use crate::base::progress::Progress;
use crate::base::text::{code_span, number};
use crate::dataset::row::record;
use crate::dataset::{Blueprint, Description, Split};
use document::{Document, Kind};
use questions::Question;
use settings::{Opening, Settings};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/policy-qa.toml"));

pub(super) static BENCHMARK: Benchmark = Benchmark {
    path_keys: &["paraphrases", "policies", "questions", "regulations"],
    ..Benchmark::new("policy-qa", RECIPE_TEXT, plan, Some(&tables::SCORING))
};

record! {
    struct Item {
        id: String,
        /// Shared by one question about one document, in all its wordings and openings.
        case_id: String,
        prompt: String,
        answer: Option<String>,
        /// Always null.
        page_id: Option<String>,
        messages: Vec<Message>,
        conversation: String,
        /// An id in `documents`.
        document: String,
        kind: Kind,
        question_id: String,
        category: Option<String>,
        opening: Opening,
        wording: String,
    }
}

fn plan(keys: &Keys, inputs: &mut Inputs, _: &dyn Progress) -> Result<Blueprint> {
    let settings = Settings::read(keys)?;
    let mut documents = Vec::<Document>::new();
    let mut items = Vec::new();
    // Every item stores its own copy of its opening, so their total size is limited.
    let mut opening_bytes = 0;
    let mut notes = Vec::new();
    let mut warnings = Vec::new();
    let mut listing = String::new();
    for (kind, key, entries, asking) in [
        (Kind::Policy, "policies", &settings.policies, &settings.policy),
        (Kind::Regulation, "regulations", &settings.regulations, &settings.regulation),
    ] {
        for (at, entry) in entries.iter().enumerate() {
            let location = keys.location(&format!("{key}[{at}]"));
            let document = Document::load(entry, kind, &location, inputs)?;
            let name = &document.name;
            let is_new = documents.iter().all(|other| other.id != document.id);
            location.require(is_new, format_args!("two documents are called `{name}`"), "give each its own `name`")?;
            let questions = document.questions(entry, asking, &location, inputs, &mut warnings)?;
            let possible = |opening: &Opening| document.text.is_some() || !opening.shows_text();
            let openings: Vec<Opening> = settings.openings.iter().copied().filter(possible).collect();
            location.require(
                !openings.is_empty(),
                "the document has no file, but all the chosen `openings` show its text",
                "give a `file`",
            )?;
            for opening in openings {
                let messages = document.opening(opening, asking, &settings, keys)?;
                let wordings = |question: &Question| 1 + question.paraphrases.len().min(settings.max_paraphrases);
                let length: usize = messages.iter().map(|turn| turn.content.len()).sum();
                opening_bytes += length * questions.iter().map(wordings).sum::<usize>();
                limit::OPENINGS.check(opening_bytes, &location)?;
                items.extend(conversations(&document, &questions, opening, &messages, settings.max_paraphrases));
            }

            let answered = questions.iter().filter(|question| question.answer.is_some()).count();
            if entry.name.is_empty() {
                notes.push(format!(
                    "the model is told that {} belongs to \"{name}\"; set `name` to change that",
                    entry.file
                ));
            }
            if document.text.is_none() {
                notes.push(format!("{name} has no file, so the model is given only its name"));
            }
            if answered < questions.len() {
                notes.push(format!("{} questions about {name} have no reference answer", questions.len() - answered));
            }
            let measures = [document.reading_minutes, document.reading_level]
                .map(|measure| measure.map(|measure| format!("{measure:.1}")).unwrap_or_default());
            let words = document.words.map(|words| number(words as usize)).unwrap_or_default();
            let name = code_span(name);
            let asked = questions.len();
            listing += &format!("| {name} | {kind} | {words} | {} | {asked} | {answered} |\n", measures.join(" | "));
            documents.push(document);
        }
    }
    if settings.policies.iter().any(|entry| POLICIES.has(&entry.file)) {
        notes.push("the documents are invented samples; `--set policies=FILE` asks about yours".to_owned());
    }
    let languages: BTreeSet<String> = documents.iter().filter_map(|document| document.language.clone()).collect();
    let description = Description {
        languages: if languages.is_empty() { vec!["en".to_owned()] } else { languages.into_iter().collect() },
        tags: &["privacy", "question-answering", "legal", "benchmark"],
        summary:
            "Questions that test an assistant on privacy policies and regulations. It is modelled on GenAIPABench \
                  (Hamid et al., 2024)."
                .to_owned(),
        body: card_text(include_str!("card.md"), &[("documents", &listing)])?,
    };
    let splits = vec![
        Split::of_rows("items", "test", items).uneven_in(&["conversation", "document", "kind", "category"]),
        Split::of_rows("documents", "test", documents),
    ];
    Ok(Blueprint { notes, warnings, ..Blueprint::new(resolved(&settings)?, splits, description) })
}

/// The items of one conversation with the questions' original wording, and of one more for each set of paraphrases.
fn conversations(
    document: &Document,
    questions: &[Question],
    opening: Opening,
    messages: &[Message],
    paraphrases: usize,
) -> Vec<Item> {
    let most = questions.iter().map(|question| question.paraphrases.len()).max().unwrap_or(0);
    let item = |(number, question): (usize, &Question)| {
        let text = number.checked_sub(1).map_or(Some(&question.text), |at| question.paraphrases.get(at))?.as_ref()?;
        let wording = if number == 0 { "original".to_owned() } else { format!("paraphrase-{number}") };
        let case_id = format!("{}.{}", document.id, question.id);
        Some(Item {
            id: format!("{case_id}.{opening}.{number}"),
            case_id,
            prompt: text.replace("{name}", &document.name),
            answer: question.answer.clone(),
            page_id: None,
            messages: messages.to_vec(),
            conversation: format!("{}.{opening}.{number}", document.id),
            document: document.id.clone(),
            kind: document.kind,
            question_id: question.id.clone(),
            category: question
                .category
                .clone()
                .or((document.kind == Kind::Regulation).then(|| "regulation".to_owned())),
            opening,
            wording,
        })
    };
    let numbers = 0..=most.min(paraphrases);
    numbers.flat_map(|number| questions.iter().map(move |question| (number, question))).filter_map(item).collect()
}
