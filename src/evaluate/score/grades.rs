//! Reads grades that were given elsewhere, and ties each to its item and response: published grade and label files,
//! and raters' tables.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde_json::{Map, Value};

use super::replies::{ModelReplies, Models, Reply, run_name};
use crate::base::content::File;
use crate::base::error::{Location, Result};
use crate::base::text::{regex, slug, words};
use crate::dataset::table::{self, Column, Notation, ReadOptions, Request, Shape, Table, entries};
use crate::evaluate::items::Items;
use crate::evaluate::judge::read_reply;
use crate::evaluate::response::Status;
use crate::evaluate::scorer::Scoring;
use crate::evaluate::verdict::{GRADE, Verdict, VerdictReader};
use crate::net::provider::Visible;

const ID: [&str; 6] = ["id", "item_id", "question_id", "id_question", "questions", "question"];
const RESPONSE: [&str; 4] = ["response", "answer", "output", "completion"];
const RATER: [&str; 2] = ["rater", "annotator"];

pub(super) struct Grades {
    location: Location,
    /// The model that the file's name gives.
    stem: String,
    /// The benchmark that its columns show.
    pub scoring: &'static Scoring,
    rows: Vec<GradeRow>,
    notes: Vec<String>,
}

struct GradeRow {
    line: usize,
    id: String,
    cells: Verdict,
}

impl Grades {
    /// A table with no column of marks has a column of totals for each document, if the benchmark that was `stated` has
    /// a total.
    pub fn read(
        path: &Path,
        reading: &ReadOptions,
        all: &[&'static Scoring],
        stated: Option<&'static Scoring>,
    ) -> Result<Self> {
        let file = reading.file(path)?;
        let named = [Column { headers: &GRADE, required: false }, Column { headers: &ID, required: false }];
        let mut table = table::open_by_id(&file, Request::up_to(Shape::Plain, &named, reading))?;
        let mut notes = table.drop_summary();
        let id = table.find(&Column { headers: &ID, required: true })?[0];
        table.location.require(table.len() > 0, "there are no grades", "give a table with a header and rows")?;
        let mut seen = HashSet::new();
        if let Some(twice) =
            table.headers.iter().find(|header| !words(header).is_empty() && !seen.insert(words(header)))
        {
            return Err(table.location.error(format_args!("two columns are called `{twice}`"), "rename or remove one"));
        }
        let headers = Verdict::of(table.headers.iter().map(|header| (header.as_str(), "")));
        let total_of = |scoring: &Scoring| scoring.judging.as_ref()?.total;
        let by_marks = shown_by_marks(&headers, all);
        let by_total =
            all.iter().copied().find(|scoring| total_of(scoring).is_some_and(|total| headers.names(&[total])));
        let shown = by_marks.or(by_total);
        let scoring = shown.or(stated.filter(|scoring| total_of(scoring).is_some())).ok_or_else(|| {
            let hint = "add a `score` column, or the benchmark's own grade columns; if each column holds one \
                        document's totals, add <option benchmark>";
            table.location.error("no column holds a grade", hint)
        })?;
        let about = regex!(
            r"(?i)^(|unnamed: \d+|index|mean|average|avg|median|sum|category|model|run|rater|annotator|opening|wording)$"
        );
        if let Some(total) = by_total.filter(|_| by_marks.is_none()).and_then(total_of) {
            notes.extend(unread_totals(&table, total, |at, header| at != id && !about.is_match(header)));
        }
        let mut rows = Vec::new();
        for row in 0..table.len() {
            let cells = table.headers.iter().enumerate().map(|(at, header)| (header.trim(), table.untrimmed(row, at)));
            let of = |cells| GradeRow { line: table.line(row), id: table.cell(row, id).to_owned(), cells };
            table.location.line(table.line(row)).require(
                !table.cell(row, id).is_empty(),
                "the id is empty",
                "fill it in",
            )?;
            if shown.is_some() {
                rows.push(of(Verdict::of(cells)));
            } else {
                let others = cells.enumerate().filter(|(at, _)| *at != id).map(|(_, cell)| cell);
                let (shared, totals): (Vec<_>, Vec<_>) = others.partition(|(header, _)| about.is_match(header));
                let verdict =
                    |(name, total)| Verdict::of(shared.iter().copied().chain([("document", name), ("total", total)]));
                rows.extend(totals.into_iter().map(verdict).map(of));
            }
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = regex!(r"_[^_]+-grade-\d+runs$").replace(&stem, "").into_owned();
        Ok(Self { location: table.location, stem, scoring, rows, notes })
    }

    /// A table of the items that `all` grade, for when there is no other.
    pub fn items(all: &[Self], columns: &[String]) -> File {
        let mut items = Map::new();
        for row in all.iter().flat_map(|grades| &grades.rows) {
            let case = row.document().map_or(row.id.clone(), |document| format!("{document}.{}", row.id));
            let parts = ["opening", "wording"].map(|column| row.cells.get(&[column]));
            let id = parts.into_iter().flatten().fold(case.clone(), |id, part| format!("{id}.{part}"));
            let known = ["category", "opening", "wording", "capability", "locale", "language"];
            let names = known.into_iter().chain(columns.iter().map(String::as_str));
            let mut item: Map<_, _> =
                names.filter_map(|name| Some((name.to_owned(), row.cells.get(&[name])?.into()))).collect();
            item.extend(
                [("case_id", Some(case)), ("question_id", Some(row.id.clone())), ("document", row.document())]
                    .map(|(name, value)| (name.to_owned(), value.into())),
            );
            items.entry(id).or_insert(item.into());
        }
        File { name: all[0].location.to_string(), bytes: Value::from(items).to_string().into_bytes().into() }
    }

    /// Adds each grade to its response, or where none was given, in place of one. The first `answered` of `models` have
    /// responses.
    pub fn apply(
        &self,
        items: &Items,
        reader: &dyn VerdictReader,
        models: &mut Models,
        answered: usize,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let mut positions: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, item) in items.all.iter().enumerate() {
            positions.entry(item.get("question_id").to_lowercase()).or_default().push(at);
        }
        let ids = items.positions();
        notes.extend_from_slice(&self.notes);
        let (mut unmatched, mut unreadable) = (Vec::new(), 0);
        for row in &self.rows {
            let location = self.location.line(row.line);
            let model = self.model(row, models, answered, &location)?;
            let candidates = positions.get(&row.id.to_lowercase()).map_or(&[][..], Vec::as_slice);
            let found = match ids.get(row.id.as_str()) {
                Some(at) => Some(*at),
                None => row.item(candidates, items, (model < answered).then(|| &models.all[model]), &location)?,
            };
            let Some(at) = found else {
                unmatched.push(row.id.as_str());
                continue;
            };
            let run = run_name(row.cells.get(&["run"]).unwrap_or(""));
            let (reply, second_opinion) =
                reply_to(models.all[model].replies.entry(at).or_default(), &run, model < answered, &location)?;
            let graded = row
                .cells
                .get(&RESPONSE)
                .filter(|_| self.scoring.judging.as_ref().is_some_and(|judging| judging.grades_hold_responses));
            reply.text = reply.text.take().or(graded.map(|text| Visible::of(text).text));
            let rater = row.cells.get(&RATER).or(second_opinion.then_some(&run));
            for (turn, (verdict, said)) in row.runs().into_iter().enumerate() {
                let marks = reader.read(&verdict, graded.or(reply.shown()));
                let mut marks = marks
                    .map_err(|problem| location.error(problem, "fix it, or leave it empty to count it as unscored"))?;
                // The original evaluator gives 0 where it cannot read the judge.
                if marks[0].1 == Some(0.0)
                    && said
                        .as_ref()
                        .is_some_and(|said| read_reply(reader, said, "").is_none() && !said.trim().starts_with('0'))
                {
                    (marks, unreadable) = (reader.unscored(), unreadable + 1);
                }
                let by = rater.map_or(turn.to_string(), |rater| format!("{} {turn}", words(rater)));
                let earlier = reply.verdicts.insert(by, (marks.clone(), said.unwrap_or_default()));
                location.require(
                    earlier.is_none_or(|(earlier, _)| earlier == marks),
                    format_args!("`{}` has another grade already", row.id),
                    "tell them apart in a `model`, `run` or `rater` column",
                )?;
            }
        }
        let (count, total, location) = (unmatched.len(), self.rows.len(), &self.location);
        location.require(
            count < total,
            "none of the grades matches any of these items",
            "score the items that were graded",
        )?;
        if let Some(id) = unmatched.first() {
            notes.push(format!(
                "{location}: {count} of {total} grades are for other items, such as `{id}`, and are left out"
            ));
        }
        if unreadable > 0 {
            notes.push(format!(
                "{location}: {unreadable} zeros stand for replies that cannot be read, and are unscored"
            ));
        }
        Ok(())
    }

    /// The position of the model that `row` grades. The first `answered` have responses.
    fn model(&self, row: &GradeRow, models: &mut Models, answered: usize, location: &Location) -> Result<usize> {
        // In a grade file, `model` is the list of its judges.
        let named = row.cells.get(&["model"]).map(str::trim).filter(|name| !name.starts_with('['));
        let name = named.unwrap_or(&self.stem);
        let only = (answered == 1 && named.is_none()).then_some(0);
        if let Some(at) = models.position(name).or(only) {
            return Ok(at);
        }
        let known: Vec<&str> = models.all.iter().map(|model| model.name.as_str()).collect();
        let hint = format_args!(
            "name the model in a `model` column of the grades, or in their file's name; use one of: {}",
            known.join(", ")
        );
        location.require(answered == 0, format_args!("there are no responses of `{name}`"), hint)?;
        models.find_or_add(name, Default::default())
    }
}

/// The benchmark of whose marks `headers` have most.
fn shown_by_marks(headers: &Verdict, all: &[&'static Scoring]) -> Option<&'static Scoring> {
    let count = |scoring: &&Scoring| {
        let columns = scoring.judging.iter().flat_map(|judging| judging.grade_columns);
        columns.filter(|column| headers.names(&[column])).count()
    };
    all.iter().copied().filter(|scoring| count(scoring) > 0).min_by_key(|scoring| std::cmp::Reverse(count(scoring)))
}

/// A note on the columns of numbers beside `total`, which may each be a document's. `is_free` tells those with no
/// other job.
fn unread_totals(table: &Table, total: &str, is_free: impl Fn(usize, &str) -> bool) -> Option<String> {
    let has_numbers = |at: usize| {
        let notation = Notation::of(table.cells(at));
        table.cells(at).any(|cell| notation.number(cell).is_some())
    };
    let is_unread = |(at, name): &(usize, String)| words(name) != total && is_free(*at, name) && has_numbers(*at);
    let unread: Vec<String> = table.names().filter(is_unread).map(|(_, name)| name).collect();
    (!unread.is_empty()).then(|| {
        let (location, unread) = (&table.location, unread.join(", "));
        format!("{location}: `{total}` is scored, and not {unread}; if those are documents, remove `{total}`")
    })
}

/// The response of this `run`, or else the item's only response. The flag is true in the second case.
fn reply_to<'a>(
    replies: &'a mut BTreeMap<String, Reply>,
    run: &str,
    were_given: bool,
    location: &Location,
) -> Result<(&'a mut Reply, bool)> {
    let other = replies.keys().next().filter(|_| were_given && !replies.contains_key(run)).cloned();
    location.require(
        other.is_none() || replies.len() == 1,
        format_args!("there is no run `{run}`"),
        "name it in a `run` column",
    )?;
    let run = other.clone().unwrap_or(run.to_owned());
    let reply = replies.entry(run).or_insert_with(|| Reply::without_text(location.clone()));
    location.require(
        reply.status != Status::Error,
        "this grades a request that failed",
        "give the responses that were graded",
    )?;
    Ok((reply, other.is_some()))
}

impl GradeRow {
    fn document(&self) -> Option<String> {
        self.cells.get(&table::DOCUMENTS).map(slug)
    }

    /// Its verdict and the judge's words, or one of each for every entry of a list of scores.
    fn runs(&self) -> Vec<(Verdict, Option<String>)> {
        let Some(scores) = self.cells.get(&GRADE).and_then(|cell| serde_json::from_str::<Vec<Value>>(cell).ok()) else {
            return vec![(self.cells.clone(), None)];
        };
        let said = self.cells.get(&["content"]).map(entries).filter(|said| said.len() == scores.len());
        let run = |(at, score): (usize, &Value)| {
            (Verdict::of_json(&serde_json::json!({"score": score})), said.as_ref().map(|said| said[at].clone()))
        };
        scores.iter().enumerate().map(run).collect()
    }

    /// A rater's row names a question, and perhaps its document, opening and wording. Of the `candidates` that fit,
    /// the one meant is the one that is chosen and was answered.
    fn item(
        &self,
        candidates: &[usize],
        items: &Items,
        model: Option<&ModelReplies>,
        location: &Location,
    ) -> Result<Option<usize>> {
        let cell = |column| self.cells.get(&[column]).map(words);
        let wanted = [("document", self.document()), ("opening", cell("opening")), ("wording", cell("wording"))];
        let fits = |at: &usize| {
            wanted.iter().all(|(column, value)| {
                value.as_ref().is_none_or(|value| words(value) == words(items.all[*at].get(column)))
            })
        };
        let mut found: Vec<usize> = candidates.iter().copied().filter(fits).collect();
        let tests: [&dyn Fn(&usize) -> bool; 3] =
            [&|at| items.all[*at].chosen, &|at| model.is_none_or(|model| model.replies.contains_key(at)), &|at| {
                items.all[*at].get("wording") == "original"
            }];
        for test in tests {
            if found.iter().any(test) {
                found.retain(test);
            }
        }
        let differs =
            |column: &&str| found.iter().any(|at| items.all[*at].get(column) != items.all[found[0]].get(column));
        match wanted.iter().map(|(column, _)| *column).find(differs).filter(|_| items.all[found[0]].chosen) {
            Some(column) => Err(location.error(
                format_args!("`{}` is asked with more than one {column}", self.id),
                format_args!(
                    "add a column `{column}`, or say which with <option filters> {column}={}",
                    items.all[found[0]].get(column)
                ),
            )),
            None => Ok(found.first().copied()),
        }
    }
}
