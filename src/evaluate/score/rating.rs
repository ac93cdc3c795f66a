//! A blind, stratified sheet of responses for people to rate, and the key that `agreement` joins it to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::replies::Reply;
use super::{Scores, groups};
use crate::base::error::{Location, Result};
use crate::base::output;
use crate::base::seed::Seed;
use crate::base::statistics::mean;
use crate::dataset::row::Kind;
use crate::dataset::table::{self, Table};
use crate::evaluate::agreement::key_beside;
use crate::evaluate::items::Images;
use crate::evaluate::scorer::mark_of;

/// What [`Scores::write_sheet`] should draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SheetOptions {
    /// How many responses.
    pub size: usize,
    /// Columns of the items. Each model gets as many rows in each of their combinations; they must be in `by` too.
    pub strata: Vec<String>,
    /// Another seed draws other rows.
    pub seed: u64,
}

impl SheetOptions {
    /// With no strata but the models, and the items' languages or openings.
    pub fn new(size: usize) -> Self {
        Self { size, strata: Vec::new(), seed: 0 }
    }
}

struct Drawn<'a> {
    model: &'a str,
    item: usize,
    run: &'a str,
    reply: &'a Reply,
    /// The judge's value for each mark that a person is to give.
    marks: Vec<f64>,
    levels: Vec<String>,
}

impl Scores {
    /// Writes the sheet, its key beside it, and any images in a folder of its name. Gives the key's path and the
    /// number of rows. The sheet names no model, item or mark, and its rows are shuffled.
    ///
    /// # Errors
    ///
    /// If no response has a judge's mark, or the sheet exists: it may hold ratings.
    pub fn write_sheet(&self, options: &SheetOptions, path: &Path) -> Result<(PathBuf, usize)> {
        let (items, rated) = (&self.marking.items, self.rated());
        let key_path = key_beside(path);
        for path in [path, &key_path] {
            Location::new(path.display()).require(
                !path.exists(),
                "the file exists, and may hold ratings",
                "give another name",
            )?;
        }
        output::check_outputs(&[path, &key_path], &self.inputs)?;
        let usual = ["locale", "language", "opening"].into_iter().find(|column| items.has(column));
        let strata = if options.strata.is_empty() {
            usual.map(str::to_owned).into_iter().collect()
        } else {
            options.strata.clone()
        };
        let drawn = self.draw(options, &strata);
        items.location.require(
            !drawn.is_empty(),
            "no response has a judge's mark to check",
            "give responses, and <option judge> or <option grades>",
        )?;

        let (images, folder) = (Images::new(items)?, path.with_extension("images"));
        let (mut sheet, mut key) = (Vec::new(), Vec::new());
        for (number, one) in (1..).zip(&drawn) {
            let item = &items.all[one.item];
            // The mark keeps a sheet from being joined to another's key.
            let mark = Seed::new(options.seed).named(one.model).named(&item.id).stream("row").below(1 << 16);
            let row = format!("r{number:04}-{mark:04x}");
            let mut names = Vec::new();
            // Published responses often come without their benchmark's images.
            for (at, bytes) in images.files(item).unwrap_or_default().iter().enumerate() {
                let Ok(format) = image::guess_format(bytes) else { continue };
                let suffix = if at == 0 { String::new() } else { format!("-{}", at + 1) };
                let name = format!("{row}{suffix}.{}", format.extensions_str()[0]);
                output::write(&folder.join(&name), &self.inputs, bytes)?;
                names.push(format!("{}/{name}", folder.file_name().unwrap_or_default().display()));
            }
            let image = if names.is_empty() { Value::Null } else { names.join(" ").into() };
            let texts =
                [item.get("document"), &item.prompt, &item.answer, one.reply.shown().unwrap_or("")].map(Value::from);
            sheet.push(
                [row.clone().into(), image].into_iter().chain(texts).chain(rated.iter().map(|_| Value::Null)).collect(),
            );
            let names =
                [row.as_str(), &item.id, one.model, one.run].into_iter().chain(one.levels.iter().map(String::as_str));
            key.push(names.map(Value::from).chain(one.marks.iter().map(|mark| Value::from(*mark))).collect());
        }
        let text = |name: &str| (name.to_owned(), Kind::Text);
        let human = rated.iter().map(|(name, scale)| (format!("human_{name} ({scale})"), Kind::Float));
        let columns =
            ["row", "image", "document", "prompt", "reference", "response"].map(text).into_iter().chain(human);
        let sheet = table::stage_table(path, &self.inputs, &Table::of_json(columns, &sheet)?.without_empty_text())?;
        let judge = rated.iter().map(|(name, _)| (format!("judge_{name}"), Kind::Float));
        let columns =
            ["row", "id", "model", "run"].into_iter().chain(strata.iter().map(String::as_str)).map(text).chain(judge);
        let key = table::stage_table(&key_path, &self.inputs, &Table::of_json(columns, &key)?)?;
        // Either one alone would be of no use, and would stop a second try.
        key.finish()?;
        sheet.finish()?;
        Ok((key_path, drawn.len()))
    }

    /// The marks that a person gives, each with its scale.
    fn rated(&self) -> &'static [(&'static str, &'static str)] {
        self.marking.scoring.judging.as_ref().map_or(&[], |judging| judging.rated)
    }

    /// As many from each stratum as it has room for. Within one they are evenly spaced along the judge's marks, so
    /// that they span those without changing their mix.
    fn draw(&self, options: &SheetOptions, strata: &[String]) -> Vec<Drawn<'_>> {
        let (marking, seed) = (&self.marking, Seed::new(options.seed).named("sheet"));
        let mut cells: BTreeMap<(Vec<String>, &str), Vec<Drawn<'_>>> = BTreeMap::new();
        for (model, at) in marking.models.iter().flat_map(|model| model.replies.keys().map(move |at| (model, *at))) {
            let item = &marking.items.all[at];
            let Some((run, reply)) =
                model.first_answer(at).filter(|(_, reply)| item.chosen && reply.shown() > Some(""))
            else {
                continue;
            };
            let mark =
                |(name, _): &(&str, &str)| mean(reply.verdicts.values().filter_map(|(marks, _)| mark_of(marks, name)));
            let marks = self.rated().iter().map(mark).collect::<Option<Vec<_>>>().filter(|marks| !marks.is_empty());
            let levels: Vec<String> = strata.iter().map(|column| groups::joined(item, column)).collect();
            if let Some(marks) = marks {
                let one = Drawn { model: &model.name, item: at, run, reply, marks, levels: levels.clone() };
                cells.entry((levels, &model.name)).or_default().push(one);
            }
        }
        // Strata take a row each in turn. Those of one language come far apart, so that a small sheet has all
        // languages.
        let mut cells: Vec<(usize, Vec<Drawn<'_>>)> = cells.into_values().map(|cell| (0, cell)).collect();
        let (count, models) = (cells.len(), marking.models.len());
        let mut turns: Vec<usize> = (0..count).collect();
        turns.sort_by_key(|at| {
            ((at % models + at / models) % models, seed.named("turn").at(*at as u64).stream("key").bits())
        });
        let mut left = options.size.min(cells.iter().map(|(_, cell)| cell.len()).sum());
        for at in turns.iter().cycle() {
            if left == 0 {
                break;
            }
            if cells[*at].0 < cells[*at].1.len() {
                (cells[*at].0, left) = (cells[*at].0 + 1, left - 1);
            }
        }
        let random = |one: &Drawn<'_>, name: &str| seed.named(one.model).at(one.item as u64).stream(name).bits();
        let mut drawn = Vec::new();
        for (at, (quota, mut cell)) in cells.into_iter().enumerate() {
            let total = |one: &Drawn<'_>| one.marks.iter().sum::<f64>();
            cell.sort_by(|a, b| total(a).total_cmp(&total(b)).then(random(a, "tie").cmp(&random(b, "tie"))));
            let (len, start) = (cell.len(), seed.at(at as u64).stream("start").below(cell.len() as u64) as usize);
            let is_taken = |rank: usize| (start + (rank + 1) * quota) / len > (start + rank * quota) / len;
            drawn.extend(cell.into_iter().enumerate().filter_map(|(rank, one)| is_taken(rank).then_some(one)));
        }
        drawn.sort_by_cached_key(|one| random(one, "order"));
        drawn
    }
}
