//! Reads the items and the grades, and tells which benchmark they are of.

use std::collections::BTreeSet;

use super::ScoreOptions;
use super::grades::Grades;
use crate::base::error::{Location, Result, suggest};
use crate::evaluate::items::Items;
use crate::evaluate::scorer::Scoring;

/// The columns that are read for every benchmark.
const SHARED_COLUMNS: [&str; 6] = ["page_id", "page_ids", "case_id", "weight", "locale", "language"];

pub(super) struct Inputs {
    pub items: Items,
    pub grades: Vec<Grades>,
    pub scoring: &'static Scoring,
}

/// Every column that scoring any of `all` reads.
pub(crate) fn columns(all: &[&Scoring]) -> Vec<&'static str> {
    let own = all.iter().flat_map(|scoring| scoring.all_columns());
    SHARED_COLUMNS.into_iter().chain(own).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The one of `all` for the benchmark called `name`.
fn scoring_of(name: &str, all: &[&'static Scoring], location: &Location) -> Result<&'static Scoring> {
    all.iter().copied().find(|scoring| scoring.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let hint = suggest(name, all.iter().map(|scoring| scoring.name));
        location.error(format_args!("there is no scorer for a `{name}` dataset"), hint)
    })
}

pub(super) fn read(options: &ScoreOptions, all: &[&'static Scoring]) -> Result<Inputs> {
    let ScoreOptions { source, by, .. } = options;
    let location = Location::new("score");
    location.require(
        options.judge.is_none() || options.grades.is_empty(),
        "there are both a judge and grades",
        "give one",
    )?;
    let has_input = !options.responses.is_empty() || !options.grades.is_empty();
    location.require(has_input, "there are no responses", "name a file that `ask` wrote, or give <option grades>")?;

    let named = options
        .benchmark
        .as_ref()
        .map(|name| scoring_of(name, all, &Location::new("<option benchmark>")))
        .transpose()?;
    let columns: Vec<&str> = columns(all).into_iter().chain(options.compared_factor()).collect();
    let given = (!options.grades.contains(&source.path)).then(|| Items::load(source, &columns, by)).transpose()?;
    let dataset = given.as_ref().and_then(Items::dataset);
    // A dataset that was made from a plain table is of no benchmark, and is scored as that table would be.
    let built = dataset.and_then(|dataset| all.iter().copied().find(|own| own.name == dataset.manifest.benchmark));
    let reading = source.reading_of_others(given.as_ref());
    let grades = options
        .grades
        .iter()
        .map(|path| Grades::read(path, &reading, all, built.or(named)))
        .collect::<Result<Vec<_>>>()?;
    let items = match given {
        Some(items) => items,
        None => Items::of_file(
            Grades::items(&grades, &[by.clone(), source.filter_columns()?].concat()),
            source,
            &columns,
            by,
        )?,
    };

    let mut stated = built.into_iter().chain(named).chain(grades.iter().map(|file| file.scoring));
    let scoring = stated.next().map_or_else(|| shown_by(&items, all, options.judge.is_some()), Ok)?;
    if let Some(other) = stated.find(|other| other.name != scoring.name) {
        let (own, other) = (scoring.name, other.name);
        let problem = format_args!("this is scored as `{own}`, and the grades or <option benchmark> are of `{other}`");
        return Err(items.location.error(problem, "score one benchmark at a time"));
    }
    Ok(Inputs { items, grades, scoring })
}

/// The benchmark that a plain table's columns show. One that takes any table comes last.
pub(crate) fn shown_by(items: &Items, all: &[&'static Scoring], has_judge: bool) -> Result<&'static Scoring> {
    let is_shown = |scoring: &&Scoring| {
        scoring.recognised_by.iter().any(|column| items.has(column)) || (scoring.takes_any_table && !has_judge)
    };
    all.iter().copied().filter(is_shown).min_by_key(|scoring| scoring.takes_any_table).ok_or_else(|| {
        let names: Vec<&str> = all.iter().map(|scoring| scoring.name).collect();
        let hint = format_args!("add <option benchmark> with one of: {}", names.join(", "));
        items.location.error("the columns do not show which benchmark this is", hint)
    })
}
