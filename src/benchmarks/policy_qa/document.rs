//! One policy or regulation: its text, its readability, its questions, and the openings of conversations about it.

use std::path::Path;

use super::questions::{Question, QuestionTable};
use super::settings::{Asking, Entry, Opening, Settings, fill_wording};
use super::{markup, reading};
use crate::base::choice::choice;
use crate::base::config::Keys;
use crate::base::content::{Inputs, POLICIES};
use crate::base::error::{Location, Result};
use crate::base::limit;
use crate::base::text::{self, capitalised, regex};
use crate::benchmarks::message::Message;
use crate::dataset::row::record;
use crate::generate::claims::language;
use crate::net::provider::Role;

choice! {
    pub(crate) enum Kind {
        Policy,
        Regulation,
    }
}

record! {
    /// The measures are null where there is no text.
    struct Document {
        id: String,
        name: String,
        kind: Kind,
        language: Option<String>,
        words: Option<i64>,
        reading_minutes: Option<f64>,
        /// The Flesch-Kincaid grade; null unless it is in English.
        reading_level: Option<f64>,
        text: Option<String>,
    }
}

impl Document {
    pub(super) fn load(entry: &Entry, kind: Kind, location: &Location, inputs: &mut Inputs) -> Result<Self> {
        let read = || markup::read(&POLICIES.file(&entry.file, location, inputs)?);
        let text = (!entry.file.is_empty()).then(read).transpose()?;
        let name = if entry.name.trim().is_empty() { name_of(&entry.file, kind) } else { text::squeeze(&entry.name) };
        let id = text::slug(&name);
        location.require(
            !id.is_empty(),
            "the document has no name",
            "write it as { file = \"a.md\", name = \"Acme\" }",
        )?;
        let words = text.as_deref().map(reading::words);
        limit::WORDS.check(words.unwrap_or(0), location)?;
        let language = text.as_deref().and_then(language::of_document).map(str::to_owned);
        let tenths = |value: f64| (value * 10.0).round() / 10.0;
        Ok(Self {
            id,
            name,
            kind,
            words: words.map(|words| words as i64),
            reading_minutes: words.map(|words| tenths(words as f64 / reading::WORDS_A_MINUTE)),
            reading_level: text
                .as_deref()
                .filter(|_| language.as_deref() == Some("en"))
                .and_then(reading::grade)
                .map(tenths),
            language,
            text,
        })
    }

    /// The user's questions if there are any, or else those beside the answers, or else the built-in ones.
    pub(super) fn questions(
        &self,
        entry: &Entry,
        asking: &Asking,
        location: &Location,
        inputs: &mut Inputs,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Question>> {
        let mut load = |name: &str| QuestionTable::load(name, &self.name, location, inputs);
        let (answers, paraphrases) = (load(&entry.answers)?, load(&asking.paraphrases)?);
        let (own, builtin) = (load(&asking.questions)?, load(&format!("{}-questions.csv", self.kind))?);
        let source = own.iter().chain(answers.iter().filter(|table| table.has_questions())).chain(&builtin).next();
        let mut questions = source.map_or(Ok(Vec::new()), QuestionTable::questions)?;
        if let Some(table) = paraphrases {
            table.require_paraphrases()?;
            table.join(&mut questions, warnings, |question, row| question.paraphrases.clone_from(&row.paraphrases))?;
        }
        if let Some(table) = answers {
            table.require_answers()?;
            table.join(&mut questions, warnings, |question, row| question.answer.clone_from(&row.answer))?;
        }
        Ok(questions)
    }

    /// The scripted turns before the first question. The model replies to each user turn that has no scripted reply.
    pub(super) fn opening(
        &self,
        opening: Opening,
        asking: &Asking,
        settings: &Settings,
        keys: &Keys,
    ) -> Result<Vec<Message>> {
        let wording = &settings.wording;
        let name = ("name", self.name.as_str());
        let subject = fill_wording(&asking.subject, &format!("{}.subject", self.kind), &[], &[name], keys)?;
        let about = |text: &str, key: &str| fill_wording(text, key, &[], &[name, ("subject", &subject)], keys);
        let mut turns = Vec::new();
        if let Some(text) = self.text.as_ref().filter(|_| opening.shows_text()) {
            let segments = reading::segments(text, settings.segment_words);
            let mut lead = about(&wording.document, "wording.document")? + "\n\n";
            let parts = segments.len().to_string();
            for (at, text) in segments.iter().enumerate() {
                let part = (at + 1).to_string();
                let values = [("part", part.as_str()), ("parts", &parts), ("text", text)];
                let segment = fill_wording(&wording.segment, "wording.segment", &["text"], &values, keys)?;
                turns.push(Message::new(Role::User, std::mem::take(&mut lead) + &segment));
                let reply = fill_wording(&wording.acknowledgement, "wording.acknowledgement", &[], &values[..2], keys)?;
                if !reply.trim().is_empty() {
                    turns.push(Message::new(Role::Assistant, reply));
                }
            }
        } else {
            turns.push(Message::new(Role::User, about(&wording.name, "wording.name")?));
        }
        if matches!(opening, Opening::NameSummary | Opening::DocumentSummary) {
            turns.push(Message::new(Role::User, about(&wording.summary, "wording.summary")?));
        }
        Ok(turns)
    }
}

/// `Acme` from `acme_privacy-policy.en.md`, and `GDPR` from `gdpr.txt`.
fn name_of(file: &str, kind: Kind) -> String {
    let stem = Path::new(file).file_prefix().unwrap_or_default().to_string_lossy();
    let generic_word = regex!("(?i)^(privacy|policy|notice|statement|document|text|index|regulation|)$");
    let words: Vec<&str> = stem.split(['_', '-', ' ']).filter(|word| !generic_word.is_match(word)).collect();
    match words[..] {
        [initials] if kind == Kind::Regulation => initials.to_uppercase(),
        _ => words.into_iter().map(capitalised).collect::<Vec<_>>().join(" "),
    }
}
