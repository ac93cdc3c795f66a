//! Tables of questions, paraphrases and reference answers, joined by id.

use std::collections::{HashMap, HashSet};

use crate::base::content::{File, Inputs, POLICIES};
use crate::base::error::{Location, Result};
use crate::base::text::{ascii_key, squeeze, words};
use crate::dataset::table::{self, Column, ReadOptions, Table};

const ID: [&str; 5] = ["id", "question_id", "id_question", "id_paraphrased", "item_id"];
const QUESTION: [&str; 3] = ["question", "questions", "prompt"];
const ANSWER: [&str; 4] = ["answer", "annotated_answer", "reference_answer", "reference"];

#[derive(Clone)]
pub(super) struct Question {
    pub id: String,
    pub category: Option<String>,
    pub text: Option<String>,
    pub paraphrases: Vec<Option<String>>,
    pub answer: Option<String>,
}

pub(super) struct QuestionTable {
    location: Location,
    rows: Vec<Question>,
    /// The document that the rows name, if it is not the one that the table was loaded for.
    about_another: Option<String>,
}

impl QuestionTable {
    /// `None` if `name` is empty. Of a table about several documents, the rows about `document` are read.
    pub fn load(name: &str, document: &str, asked_at: &Location, inputs: &mut Inputs) -> Result<Option<Self>> {
        let read = || Self::read(&POLICIES.file(name, asked_at, inputs)?, document);
        (!name.is_empty()).then(read).transpose()
    }

    fn read(file: &File, document: &str) -> Result<Self> {
        let table = table::read_whole(file, ReadOptions::DEFAULT)?;
        let id = table.find(&Column { headers: &ID, required: true })?[0];
        let [text, answer, category] =
            [table.optional(&QUESTION)?, table.optional(&ANSWER)?, table.optional(&["category"])?];
        let is_paraphrase = |at: &usize| {
            ["paraphrase", "questionset"].iter().any(|start| ascii_key(&table.headers[*at]).starts_with(start))
        };
        let paraphrases: Vec<usize> = (0..table.headers.len()).filter(is_paraphrase).collect();
        let mut rows = Vec::new();
        let mut seen = HashSet::new();
        for row in rows_about(&table, document)? {
            let cell = |at: Option<usize>| Some(table.cell(row, at?)).filter(|cell| !cell.is_empty());
            // `NA` may be an answer or a category, but it is no question.
            let question = |at: Option<usize>| cell(at).filter(|cell| !table::is_missing(cell));
            let id = table.cell(row, id);
            let location = table.location.line(table.line(row));
            location.require(!id.is_empty(), "the id is empty", "fill it in, or remove the row")?;
            let twice = format_args!("the id `{id}` is used twice");
            location.require(seen.insert(id.to_lowercase()), twice, "give each question its own")?;
            location.require(
                text.is_none() || question(text).is_some(),
                "the question is empty",
                "fill it in, or remove the row",
            )?;
            rows.push(Question {
                id: id.to_owned(),
                category: cell(category).map(squeeze),
                text: cell(text).map(squeeze),
                paraphrases: paraphrases.iter().map(|at| question(Some(*at)).map(squeeze)).collect(),
                answer: cell(answer).map(str::to_owned),
            });
        }
        table.location.require(!rows.is_empty(), "the table has no rows", "give a row for each question")?;
        let named: Vec<&str> = table.optional(&table::DOCUMENTS)?.iter().flat_map(|at| table.cells(*at)).collect();
        let is_other = |name: &&str| !words(name).contains(&words(document));
        let about_another = named.first().filter(|_| named.iter().all(is_other)).filter(|name| !name.is_empty());
        Ok(Self { about_another: about_another.map(|name| squeeze(name)), location: table.location.clone(), rows })
    }

    pub fn has_questions(&self) -> bool {
        self.rows[0].text.is_some()
    }

    pub fn require_answers(&self) -> Result<()> {
        let hint = format_args!("call their column one of: {}", ANSWER.join(", "));
        self.location.require(self.rows.iter().any(|row| row.answer.is_some()), "there are no answers", hint)
    }

    pub fn require_paraphrases(&self) -> Result<()> {
        let hint = "call their columns paraphrase_1, paraphrase_2 and so on";
        self.location.require(!self.rows[0].paraphrases.is_empty(), "there are no paraphrases", hint)
    }

    pub fn questions(&self) -> Result<Vec<Question>> {
        let hint = format_args!("call their column one of: {}", QUESTION.join(", "));
        self.location.require(self.has_questions(), "there are no questions", hint).map(|()| self.rows.clone())
    }

    /// Joins this table to `questions` by id, and calls `merge` on each matching pair. Mismatches go to `warnings`.
    pub fn join(
        &self,
        questions: &mut [Question],
        warnings: &mut Vec<String>,
        merge: impl Fn(&mut Question, &Question),
    ) -> Result<()> {
        if let Some(other) = &self.about_another {
            warnings.push(format!(
                "{}: its rows name the document `{other}`, but are used for a different document",
                self.location
            ));
        }
        let (mut unknown_ids, mut reworded) = (Vec::new(), Vec::new());
        let by_id: HashMap<String, usize> = questions.iter().map(|one| one.id.to_lowercase()).zip(0..).collect();
        for row in &self.rows {
            let Some(question) = by_id.get(&row.id.to_lowercase()).map(|at| &mut questions[*at]) else {
                unknown_ids.push(row.id.as_str());
                continue;
            };
            if row.text.as_deref().is_some_and(|text| Some(words(text)) != question.text.as_deref().map(words)) {
                reworded.push(row.id.as_str());
            }
            merge(question, row);
        }
        self.location.require(
            unknown_ids.len() < self.rows.len(),
            format_args!(
                "none of the ids here (such as `{}`) matches a question's id (such as `{}`)",
                self.rows[0].id, questions[0].id
            ),
            "name the table of these questions in `policy.questions` or `regulation.questions`",
        )?;
        let faults =
            [(unknown_ids, "match no question's id, and are left out"), (reworded, "word their question differently")];
        for (ids, fault) in faults.iter().filter(|(ids, _)| !ids.is_empty()) {
            warnings.push(format!("{}: the rows {} {fault}", self.location, ids.join(", ")));
        }
        Ok(())
    }
}

fn rows_about(table: &Table, document: &str) -> Result<Vec<usize>> {
    let named = table.optional(&table::DOCUMENTS)?;
    let names: HashSet<String> = named.iter().flat_map(|at| table.cells(*at)).map(words).collect();
    let (Some(at), true) = (named, names.len() > 1) else { return Ok((0..table.len()).collect()) };
    let problem = format_args!("the table is about several documents, and none is `{document}`");
    table.location.require(
        names.contains(&words(document)),
        problem,
        "give the document a `name` that the table has",
    )?;
    let is_about = |row: &usize| table.cell(*row, at).is_empty() || words(table.cell(*row, at)) == words(document);
    Ok((0..table.len()).filter(is_about).collect())
}
