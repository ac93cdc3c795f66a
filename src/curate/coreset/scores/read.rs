//! Reads tables of scores, wide, long or of one model, and ties each score to its row.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::columns::{may_be_score, metrics_of_one_model};
use super::model_name::model_name;
use super::scale::{OtherScale, other_scale};
use super::{Metric, Scores, Series};
use crate::base::content::Inputs;
use crate::base::error::{Location, Result, suggest};
use crate::base::limit;
use crate::base::text::{ascii_key, clipped, number};
use crate::curate::coreset::CoresetOptions;
use crate::curate::coreset::factor::factorize;
use crate::curate::coreset::units::Units;
use crate::dataset::table::{self, Column, Notation, Table};

const MODEL: [&str; 2] = ["model", "model_name"];
/// The one metric of a wide table.
const SCORE: &str = "score";

/// How a table holds its scores.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// A column for each model.
    Wide,
    /// A column for each metric. The column at this position names the models.
    Long(usize),
    /// A column for each metric. The file is named for the model.
    OneModel,
}

/// `ids` are the rows' own. What the user should know goes to `notes`.
pub(in crate::curate::coreset) fn read(
    options: &CoresetOptions,
    ids: &[&str],
    units: &Units,
    inputs: &mut Inputs,
    notes: &mut Vec<String>,
) -> Result<Scores> {
    let positions = ids.iter().copied().zip(0..).collect();
    let (columns, own_files, left_out, unlabelled) = Default::default();
    let scored = vec![false; ids.len()];
    let mut reader = Reader { options, positions, scored, columns, own_files, left_out, unlabelled, notes };
    for path in &options.scores {
        let file = options.reading.file(path)?;
        inputs.add(&file);
        let sheet = table::read_whole(&file, &options.reading.for_other_tables())?;
        reader.add_table(&sheet, path)?;
    }
    reader.require_filters()?;
    reader.require_one_scale()?;
    reader.note_own_files();
    let unscored: Vec<&str> = units.rows.iter().filter(|row| !reader.scored[**row]).map(|row| ids[*row]).collect();
    if let Some(first) = unscored.first() {
        let problem =
            format!("the scores lack {} of the {} ids, such as `{first}`", number(unscored.len()), number(ids.len()));
        let hint = "if the scores cover one split, choose it with <option split> (in a single file, keep only \
                    that split's rows); otherwise give the missing scores, or add <option allow_unscored>";
        Location::new(options.scores[0].display()).require(options.allow_unscored, &problem, hint)?;
        reader.notes.push(format!("{problem}, so the errors are measured on the scored rows only"));
    }
    reader.finish(units)
}

/// A column's values, with NaN for the missing ones.
pub(in crate::curate::coreset) fn numbers(sheet: &Table, column: usize) -> Result<Vec<f32>> {
    let notation = sheet.notation(column)?;
    (0..sheet.len()).map(|row| value(sheet, row, (column, notation))).collect()
}

fn value(sheet: &Table, row: usize, (column, notation): (usize, Notation)) -> Result<f32> {
    let cell = sheet.cell(row, column);
    let value = notation.number(cell).map(|value| value as f32).filter(|value| value.is_finite());
    value.or_else(|| table::is_missing(cell).then_some(f32::NAN)).ok_or_else(|| {
        let problem = format_args!("`{cell}` in the column `{}` is not a number", sheet.headers[column]);
        sheet.location.line(sheet.line(row)).error(problem, "write a number, or leave the cell empty")
    })
}

struct Reader<'a> {
    options: &'a CoresetOptions,
    positions: HashMap<&'a str, usize>,
    /// For each row, whether any table has its id.
    scored: Vec<bool>,
    /// By model, then by metric.
    columns: BTreeMap<String, Vec<(String, Vec<f32>)>>,
    /// The models that have a file of their own, and the columns of those files that are not taken for scores.
    own_files: BTreeSet<String>,
    left_out: BTreeSet<String>,
    /// The file of each model that no column of models names.
    unlabelled: BTreeMap<String, Location>,
    notes: &'a mut Vec<String>,
}

impl Reader<'_> {
    fn add_table(&mut self, sheet: &Table, path: &Path) -> Result<()> {
        sheet.location.require(sheet.len() > 0, "there are no scores", "give a table with a header and rows")?;
        let headers: Vec<&str> = self.options.id.iter().map(String::as_str).chain(table::IDS).collect();
        let id = sheet.find(&Column { headers: &headers, required: true })?[0];
        let (layout, columns) = self.score_columns(sheet, id)?;
        // lm-evaluation-harness logs an item once for each of a task's filters.
        let filter = sheet.optional(&["filter"])?.filter(|filter| {
            layout == Layout::OneModel && sheet.cells(*filter).any(|name| name != sheet.cell(0, *filter))
        });
        let parted_by = if let Layout::Long(model) = layout { Some(model) } else { filter };
        let columns = columns.into_iter().map(|at| Ok((at, sheet.notation(at)?))).collect::<Result<Vec<_>>>()?;
        let mut unknown_ids = BTreeSet::new();
        let position = |id| {
            let row = self.positions.get(id).map(|row| *row as u32);
            if row.is_none() {
                unknown_ids.insert(id);
            }
            row
        };
        let rows: Vec<Option<u32>> = sheet.cells(id).map(position).collect();
        if let Some(unknown_id) = unknown_ids.first() {
            let own = self.positions.keys().min().unwrap_or(&"");
            let problem =
                format_args!("none of its ids (such as `{unknown_id}`) matches an id of the input (such as `{own}`)");
            sheet.location.require(
                rows.iter().any(Option::is_some),
                problem,
                "give the scores of the input's items; if these are for another split, choose it with <option split>",
            )?;
            let count = number(unknown_ids.len());
            self.notes.push(format!(
                "{}: {count} ids, such as `{unknown_id}`, are not in the input and are left out",
                sheet.location
            ));
        }
        rows.iter().flatten().for_each(|row| self.scored[*row as usize] = true);

        let mut parts: BTreeMap<&str, Vec<(u32, u32)>> = BTreeMap::new();
        for (at, row) in (0..).zip(rows).filter_map(|(at, row)| Some((at, row?))) {
            parts.entry(parted_by.map_or("", |by| sheet.cell(at as usize, by))).or_default().push((at, row));
        }
        let held: usize = self.columns.values().map(Vec::len).sum();
        limit::SCORES.check((held + parts.len() * columns.len()) * self.scored.len(), &sheet.location)?;
        let own_model = model_name(path, &self.options.scores);
        for (name, part) in parts {
            let first = sheet.location.line(sheet.line(part[0].0 as usize));
            let is_unnamed = matches!(layout, Layout::Long(_)) && name.is_empty();
            first.require(!is_unnamed, "the model is empty", "name the model in every row")?;
            self.require_once(sheet, id, &part)?;
            for column in &columns {
                let header = sheet.headers[column.0].trim();
                let (model, metric) = match layout {
                    Layout::Wide => (header, SCORE.to_owned()),
                    Layout::Long(_) => (name, header.to_owned()),
                    Layout::OneModel if filter.is_some() => (own_model.as_str(), format!("{header}/{name}")),
                    Layout::OneModel => (own_model.as_str(), header.to_owned()),
                };
                if !matches!(layout, Layout::Long(_)) {
                    self.unlabelled.insert(model.to_owned(), sheet.location.clone());
                }
                if filter.is_none() || self.is_wanted(header, &metric) {
                    self.fill((model, &metric), sheet, *column, &part)?;
                }
            }
        }
        if layout == Layout::OneModel {
            self.own_files.insert(own_model);
        }
        Ok(())
    }

    /// Whether the user wants `metric`, which is the column `header` under one filter.
    fn is_wanted(&self, header: &str, metric: &str) -> bool {
        let is_it = |name: &String| [header, metric].into_iter().any(|own| ascii_key(own) == ascii_key(name));
        self.options.metrics.is_empty() || self.options.metrics.iter().any(is_it)
    }

    /// The table's layout, and the columns that hold its scores.
    fn score_columns(&mut self, sheet: &Table, id: usize) -> Result<(Layout, Vec<usize>)> {
        let CoresetOptions { metrics, scores, .. } = self.options;
        let model = sheet.optional(&MODEL)?;
        let header = |at: &usize| sheet.headers[*at].trim();
        let others: Vec<usize> = (0..sheet.headers.len()).filter(|at| *at != id && Some(*at) != model).collect();
        let mut columns = self.numeric_columns(sheet, &others);
        let listed = sheet.optional(&["metrics"])?.map_or("", |listed| sheet.cell(0, listed));
        let own_metrics = metrics_of_one_model(&columns.iter().map(header).collect::<Vec<_>>(), &sheet.headers, listed);
        let named = |metric: &String| {
            let unfiltered = |error| metric.split_once('/').ok_or(error).and_then(|(column, _)| sheet.named(column));
            sheet.named(metric).or_else(unfiltered)
        };
        let has_named_metrics =
            scores.len() > 1 && metrics.iter().any(|metric| metric != SCORE && named(metric).is_ok());
        let layout = match model {
            Some(model) => Layout::Long(model),
            None if own_metrics.is_some() || has_named_metrics => Layout::OneModel,
            None => Layout::Wide,
        };
        if layout != Layout::Wide && !metrics.is_empty() {
            return Ok((layout, metrics.iter().map(named).collect::<Result<BTreeSet<_>>>()?.into_iter().collect()));
        }
        if let Some(metric) = metrics.iter().find(|metric| *metric != SCORE) {
            return Err(sheet
                .location
                .error(format_args!("a wide table has no metric `{metric}`"), suggest(metric, [SCORE])));
        }
        if let Some(own_metrics) = own_metrics.filter(|_| layout == Layout::OneModel) {
            columns.retain(|at| own_metrics.contains(&header(at)));
        }
        let hint = match layout {
            Layout::OneModel => "name its metrics with <option metrics>",
            _ => "give `id` and one column per model, or `id`, `model` and one column per metric",
        };
        sheet.location.require(!columns.is_empty(), "no column holds scores", hint)?;
        let ignored = others.iter().filter(|at| !columns.contains(at)).map(header).filter(|name| !name.is_empty());
        let ignored: Vec<&str> = ignored.collect();
        if layout == Layout::OneModel {
            self.left_out.extend(ignored.into_iter().map(str::to_owned));
        } else if !ignored.is_empty() {
            self.notes.push(format!("{}: columns not read as scores: {}", sheet.location, ignored.join(", ")));
        }
        Ok((layout, columns))
    }

    /// Those of `columns` that hold any number, except ids, strata, groups, sizes and the like.
    fn numeric_columns(&self, sheet: &Table, columns: &[usize]) -> Vec<usize> {
        let CoresetOptions { strata, group, variable, .. } = self.options;
        let reserved = strata.iter().chain(group).chain(variable).map(String::as_str).chain(table::IDS);
        let reserved: Vec<String> = reserved.map(ascii_key).collect();
        let is_score = |column: &usize| {
            let header = &sheet.headers[*column];
            // R calls its index X.
            let is_index = *column == 0 && header == "X";
            !is_index
                && may_be_score(header)
                && !reserved.contains(&ascii_key(header))
                && sheet.cells(*column).any(|cell| Notation::default().number(cell).is_some())
        };
        columns.iter().copied().filter(is_score).collect()
    }

    /// Refuses a metric such as `exact_match/strict-match` whose filter no file has.
    fn require_filters(&self) -> Result<()> {
        let known: BTreeSet<&String> = self.columns.values().flatten().map(|(metric, _)| metric).collect();
        let is_known = |name: &String| known.iter().any(|metric| ascii_key(metric) == ascii_key(name));
        self.options.metrics.iter().filter(|name| name.contains('/')).try_for_each(|name| {
            let hint = "write METRIC/FILTER only for a log that has several values in its column `filter`";
            Location::new("<option metrics>").require(is_known(name), format_args!("no file has `{name}`"), hint)
        })
    }

    /// Refuses a supposed model on another scale than the rest, which would outweigh them all. In a long table, the
    /// user has said what each column is.
    fn require_one_scale(&self) -> Result<()> {
        let mut by_metric: BTreeMap<&str, Vec<(&str, &[f32])>> = BTreeMap::new();
        for model in self.unlabelled.keys() {
            for (metric, values) in self.columns.get(model).into_iter().flatten() {
                by_metric.entry(metric).or_default().push((model, values));
            }
        }
        for (metric, models) in by_metric {
            if let Some(OtherScale { column, reach, usual_reach }) = other_scale(models.iter().map(|one| one.1)) {
                let model = models[column].0;
                let subject = if self.own_files.contains(model) { metric } else { model };
                let problem = format_args!(
                    "`{subject}` is on another scale: it reaches {reach}, and the other models' scores {usual_reach}"
                );
                let hint = "remove that column or rescale it; if it is right, give one table with a column `model`";
                return Err(self.unlabelled[model].error(problem, hint));
            }
        }
        Ok(())
    }

    fn note_own_files(&mut self) {
        let list = |names: &BTreeSet<String>| clipped(&Vec::from_iter(names.iter().cloned()).join(", "), 300);
        if !self.own_files.is_empty() {
            self.notes.push(format!("models that are named for their files or folders: {}", list(&self.own_files)));
        }
        if !self.left_out.is_empty() {
            self.notes.push(format!("columns not read as scores in those files: {}", list(&self.left_out)));
        }
    }

    /// `part` is the lines of one model or filter, or else all, each with its row of the input.
    fn require_once(&self, sheet: &Table, id: usize, part: &[(u32, u32)]) -> Result<()> {
        let mut lines = vec![None; self.scored.len()];
        for (at, row) in part {
            let line = sheet.line(*at as usize);
            if let Some(first) = lines[*row as usize].replace(line) {
                let problem = format_args!("the id `{}` is scored on line {first} too", sheet.cell(*at as usize, id));
                let hint = "keep one row for each id, or for each id and `model`; average any repeats first";
                return Err(sheet.location.line(line).error(problem, hint));
            }
        }
        Ok(())
    }

    fn fill(
        &mut self,
        (model, metric): (&str, &str),
        sheet: &Table,
        column: (usize, Notation),
        part: &[(u32, u32)],
    ) -> Result<()> {
        let metrics = self.columns.entry(model.to_owned()).or_default();
        let known = metrics.iter().position(|(name, _)| name == metric).unwrap_or_else(|| {
            metrics.push((metric.to_owned(), vec![f32::NAN; self.scored.len()]));
            metrics.len() - 1
        });
        let values = &mut metrics[known].1;
        for (at, row) in part.iter().map(|(at, row)| (*at as usize, *row as usize)) {
            let value = value(sheet, at, column)?;
            if !value.is_nan() && !std::mem::replace(&mut values[row], value).is_nan() {
                let problem = format_args!("`{model}` has a `{metric}` for this id already");
                let hint = "give each model a name or a folder of its own; if each file is one model's, name its \
                    metrics with <option metrics>";
                return Err(sheet.location.line(sheet.line(at)).error(problem, hint));
            }
        }
        Ok(())
    }

    fn finish(self, units: &Units) -> Result<Scores> {
        let flat =
            self.columns.into_iter().flat_map(|(model, all)| all.into_iter().map(move |one| (model.clone(), one)));
        let mut flat: Vec<_> = flat.filter(|(_, (_, values))| values.iter().any(|value| !value.is_nan())).collect();
        Location::new(self.options.scores[0].display()).require(
            !flat.is_empty(),
            "every score is missing",
            "fill them in",
        )?;
        flat.sort_by(|a, b| (&a.0, &a.1.0).cmp(&(&b.0, &b.1.0)));
        let (model_of, models) = factorize(flat.iter().map(|(model, _)| model.clone()));
        let (metric_of, names) = factorize(flat.iter().map(|(_, (metric, _))| metric.clone()));
        let mut metrics: Vec<Metric> = names.into_iter().map(|name| Metric { name, in_points: true }).collect();
        let mut series = Vec::new();
        for (at, (_, (_, values))) in flat.into_iter().enumerate() {
            metrics[metric_of[at]].in_points &=
                values.iter().all(|value| value.is_nan() || (0.0..=1.0).contains(value));
            series.push(Series::new(model_of[at], metric_of[at], values, units));
        }
        Ok(Scores { models, series, metrics })
    }
}
