//! Selects a coreset: a weighted, stratified subset of rows on which models score about as they do on all rows.
//!
//! The steps, and the terms that these modules share:
//!
//! 1. `units` groups the rows. A *unit* is a set of rows that are chosen together, such as the items of one case.
//! 2. `strata` crosses the columns to stratify by. A *cell* is one combination of their labels, and a *class* is a set
//!    of units with the same rows in each cell.
//! 3. `allocation` and `rounding` give each class a *quota*: the number of its units to choose.
//! 4. `matching` fills the quotas, using the models' `scores` or else the text's `content` as features.
//! 5. `validation` estimates the error for new models by cross-validation.

mod allocation;
mod chart;
mod content;
mod design;
mod factor;
mod input;
mod matching;
mod options;
mod report;
mod rounding;
mod scores;
mod strata;
mod units;
mod validation;

use std::collections::HashSet;

use allocation::{AllocationRule, Quotas};
use content::WordSets;
use design::Design;
pub use design::Margin;
pub(crate) use factor::Factor;
pub(super) use factor::{CellFormat, factorize};
use input::Input;
pub use options::{Allocation, CoresetOptions};
use scores::{Scores, Series};
use strata::Strata;
use units::Units;
use validation::Validation;
pub use validation::{Accuracy, Errors};

use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::seed::Seed;
use crate::base::text::number;
use crate::dataset::Excerpt;

/// With fewer models than this, cross-validation is rough.
const FEW_MODELS: usize = 8;

/// A row of a coreset.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Chosen {
    /// Its position in the input, from 0.
    pub row: usize,
    /// How many rows of the input it stands for.
    pub weight: f64,
}

/// What [`coreset`] chose. It displays as tables for a terminal.
#[non_exhaustive]
pub struct Coreset {
    /// In the input's order.
    pub rows: Vec<Chosen>,
    /// Each label of each column of the strata.
    pub margins: Vec<Margin>,
    /// One for each metric; none without scores.
    pub accuracy: Vec<Accuracy>,
    /// How the input was taken.
    pub notes: Vec<String>,
    /// Where the result falls short of what was asked.
    pub warnings: Vec<String>,
    pub(crate) options: CoresetOptions,
    pub(crate) inputs: Inputs,
    input: Input,
    design: Design,
    scores: Option<Scores>,
}

/// Chooses rows of a table or dataset, on the current rayon pool. They depend on the options and on what the
/// files hold, not on the order of their rows.
///
/// # Errors
///
/// If a file cannot be read, a column is unknown, ids repeat or do not match the scores', or the size is more
/// than the rows or less than the strata's minimums.
pub fn coreset(options: &CoresetOptions) -> Result<Coreset> {
    options.check()?;
    let mut inputs = Inputs::default();
    let mut notes = Vec::new();
    let seed = seed(options);
    let input = Input::open(options, &mut inputs)?;
    let ids = input.ids()?;
    notes.extend_from_slice(&input.table.notes);
    let design = design(&input, input.units(ids.as_deref(), &mut notes)?, options)?;
    let units = &design.strata.units;
    let scores = if options.scores.is_empty() {
        None
    } else {
        let Some(ids) = ids.as_deref() else {
            let problem = "there is no `id` column to tie the scores to";
            return Err(input.table.location.error(problem, "name it with <option id>"));
        };
        Some(scores::read(options, ids, units, &mut inputs, &mut notes)?)
    };

    let (quotas, mut rows, accuracy) = match &scores {
        Some(scores) => by_scores(&Validation { design: &design, scores, seed }, options)?,
        None => {
            let (content, families) = input.content(options, units, &mut notes)?;
            let (quotas, rows, repeats) = by_content(&design, &content, &families, options.size.unwrap_or(1), seed);
            if repeats > 0 {
                notes.push(format!("{} of the chosen rows are near duplicates of another chosen row", number(repeats)));
            }
            (quotas, rows, Vec::new())
        }
    };
    rows.sort_unstable_by_key(|chosen| chosen.row);
    let (margins, mut warnings) = design.margins_and_warnings(&quotas);
    if let Some(size) = options.size.filter(|size| *size != rows.len()) {
        warnings.push(format!(
            "groups are kept whole and do not add up to {} rows, so the coreset has {}",
            number(size),
            number(rows.len())
        ));
    }
    match scores.as_ref().map(|scores| scores.models.len()) {
        Some(1) => warnings.push(
            "with scores from only one model, the coreset's error on other models cannot be estimated".to_owned(),
        ),
        Some(models) if models < FEW_MODELS => {
            warnings.push(format!("with {models} models, the held-out error is a rough guess"));
        }
        _ => {}
    }
    Ok(Coreset { rows, margins, accuracy, notes, warnings, options: options.clone(), inputs, input, design, scores })
}

/// At most `size` of `rows`, each an id and a text, in proportion to `factors` and spread over the texts.
pub(crate) fn of_texts(rows: &[(&str, &str)], factors: &[Factor], size: usize, seed: Seed) -> Vec<Chosen> {
    if size == 0 {
        return Vec::new();
    }
    let units = Units::new(&rows.iter().map(|(id, _)| ("", *id)).collect::<Vec<_>>(), vec![1.0; rows.len()]);
    let content = WordSets::new(&units, |row| rows[row].1.to_owned());
    let rule = AllocationRule { allocation: Allocation::Proportional, min: 0, variable: None };
    let design = Design { strata: Strata::new(units, factors), rule };
    let (_, mut chosen, _) = by_content(&design, &content, &content.families(|_| seed), size.min(rows.len()), seed);
    chosen.sort_unstable_by_key(|chosen| chosen.row);
    chosen
}

fn seed(options: &CoresetOptions) -> Seed {
    Seed::new(options.seed).named("coreset")
}

fn design(input: &Input, units: Units, options: &CoresetOptions) -> Result<Design> {
    let table = &input.table;
    let rows = table.len();
    if let Some(size) = options.size.filter(|size| *size > rows) {
        let problem = format_args!("{} rows are asked for, and there are only {}", number(size), number(rows));
        return Err(table.location.error(problem, "give a smaller <option size>"));
    }
    let series = |name: &String| Ok(Series::new(0, 0, scores::numbers(table, table.named(name)?)?, &units));
    let variable = options.variable.as_ref().map(series).transpose()?;
    let rule = AllocationRule { allocation: options.allocation, min: options.min, variable };
    let design = Design { strata: Strata::new(units, &input.factors(options)?), rule };
    let cells = number(design.strata.cells);
    let least = design.min_size();
    table.location.require(
        options.size.is_none_or(|size| size >= least),
        format_args!("a minimum of {} in each of {cells} strata takes {} rows", options.min, number(least)),
        "give a larger <option size>, a smaller <option min>, or fewer <option strata>",
    )?;
    Ok(design)
}

fn by_scores(validation: &Validation<'_>, options: &CoresetOptions) -> Result<(Quotas, Vec<Chosen>, Vec<Accuracy>)> {
    let enough = options.size.is_some() || validation.scores.models.len() > 1;
    Location::new("<option max_error>").require(
        enough,
        "cross-validation needs two models or more",
        "give <option size> instead",
    )?;
    let size = options.size.or_else(|| options.max_error.map(|most| validation.least_size(most))).unwrap_or(1);
    let (quotas, rows) = validation.fit(size);
    let accuracy = validation.accuracy(size, &rows);
    Ok((quotas, rows, accuracy))
}

/// Chooses rows by their text. Also returns how many of the chosen units are near duplicates of another chosen one.
fn by_content(
    design: &Design,
    content: &WordSets,
    families: &[usize],
    size: usize,
    seed: Seed,
) -> (Quotas, Vec<Chosen>, usize) {
    let quotas = design.rule.quotas(&design.strata, size, &[], seed);
    let units = design.choose(&content.points(&design.strata.units.masses), families, &quotas, seed);
    let mut seen = HashSet::new();
    let repeats = units.iter().filter_map(|unit| families.get(*unit)).filter(|family| !seen.insert(**family)).count();
    let rows = design.rows(units, |class| quotas.weights[class]);
    (quotas, rows, repeats)
}

impl Coreset {
    /// The chosen rows' ids; none if the input has no ids.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(|chosen| Some(self.input.table.cell(chosen.row, self.input.id?)))
    }

    /// How many rows the input has.
    pub fn input_rows(&self) -> usize {
        self.input.table.len()
    }

    /// Whether the input is a dataset, so that [`build_coreset`](crate::build_coreset) can make another of it.
    pub fn is_of_dataset(&self) -> bool {
        self.excerpt().is_some()
    }

    pub(crate) fn excerpt(&self) -> Option<Excerpt> {
        self.input.excerpt(&self.rows)
    }

    /// Each metric's errors at this size and at others, from an eighth of it to four times it. Each size takes
    /// about as long as the coreset did.
    pub fn curve(&self) -> Vec<Accuracy> {
        let (Some(scores), Some(own)) = (&self.scores, self.accuracy.first()) else { return Vec::new() };
        let validation = Validation { design: &self.design, scores, seed: seed(&self.options) };
        let within = |eighths: usize| (own.size * eighths / 8).clamp(self.design.min_size(), self.input_rows());
        let mut sizes = [1, 2, 4, 8, 16, 32].map(within).to_vec();
        sizes.dedup();
        let at = |size| {
            if size == own.size { self.accuracy.clone() } else { validation.accuracy(size, &validation.fit(size).1) }
        };
        sizes.into_iter().flat_map(at).collect()
    }
}

#[cfg(test)]
mod tests;
