//! Inter-rater agreement between a judge model and people: ICC, Spearman's correlation and Bland-Altman limits.

mod measures;
mod ratings;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use ratings::{Rating, RatingTable};
use serde::Serialize;
use statrs::statistics::Statistics;

use crate::base::error::{Location, Result};
use crate::base::limit;
use crate::base::output;
use crate::base::text::{self, number, rounded};
use crate::dataset::report::{Block, Chart, Grid, Report, Section};
use crate::dataset::table::{self, ReadOptions};

const METHOD: &str = "icc is ICC(2,1): two-way random effects, absolute agreement, one rater. icc_consistency is ICC(3,1), \
                      which forgives a constant bias. The bias is the judge less the people, and the limits are 1.96 \
                      standard deviations from it. Brackets hold 95% intervals.";
const MOST_PLOTS: usize = 40;

/// What [`agreement`] should compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgreementOptions {
    /// A table with a row for each response.
    pub table: PathBuf,
    /// The key of a rating sheet; by default the one beside it, if there is one.
    pub key: Option<PathBuf>,
    /// The judge's column; by default those with `judge` in their name.
    pub judge: Option<String>,
    /// The people's columns, which are averaged; by default those with `human` or `rater` in their name.
    pub human: Vec<String>,
    /// Columns to cross.
    pub by: Vec<String>,
    /// The largest difference that counts as agreeing; by default 0.1 if no rating is over 1, and otherwise 1.
    pub tolerance: Option<f64>,
    /// What the judge's ratings are multiplied by to put them on the people's scale.
    pub scale: Option<f64>,
    /// How to read the table.
    pub reading: ReadOptions,
}

impl AgreementOptions {
    /// Finds the columns by their names.
    pub fn new(table: impl Into<PathBuf>) -> Self {
        Self {
            table: table.into(),
            key: None,
            judge: None,
            human: Vec::new(),
            by: Vec::new(),
            tolerance: None,
            scale: None,
            reading: ReadOptions::default(),
        }
    }

    fn key_file(&self) -> Option<PathBuf> {
        let beside = key_beside(&self.table);
        self.key.clone().or(beside.is_file().then_some(beside))
    }
}

/// Where the key of the rating sheet at `path` is written.
pub(super) fn key_beside(path: &Path) -> PathBuf {
    path.with_extension(format!("key.{}", table::extension(path)))
}

/// One statistic. What cannot be computed, as when the ratings do not vary, is `None`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measure {
    /// What was rated, from the columns' names.
    pub rating: String,
    /// Such as `icc` or `bias`; docs/reference/judges.md lists them.
    pub metric: &'static str,
    /// `all`, or such as `locale=de_DE`.
    pub group: String,
    /// The statistic.
    pub value: Option<f64>,
    /// How many rows it is taken over.
    pub n: usize,
    /// Its 95% interval's lower end.
    pub low: Option<f64>,
    /// Its 95% interval's upper end.
    pub high: Option<f64>,
    /// For an intraclass correlation, `ICC(2,1)` or `ICC(3,1)`.
    pub form: Option<&'static str>,
}

/// What [`agreement`] found. It displays as a table for a terminal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Agreement {
    /// For each rating, over all rows and then in each group.
    pub measures: Vec<Measure>,
    /// The tolerance, and the rows that were left out.
    pub notes: Vec<String>,
    /// The (judge, human) ratings for each rating and group, in the order of `measures`.
    pairs: Vec<Vec<(f64, f64)>>,
    inputs: Vec<PathBuf>,
}

/// Compares a judge's ratings with people's.
///
/// # Errors
///
/// If the columns cannot be found or hold other than numbers, no row has both ratings, or their scales differ.
pub fn agreement(options: &AgreementOptions) -> Result<Agreement> {
    Location::new("<option tolerance>").within(options.tolerance.unwrap_or(0.0), 0.0, 1e12)?;
    Location::new("<option scale>").within(options.scale.unwrap_or(1.0), 1e-6, 1e6)?;
    let mut notes = Vec::new();
    let table = RatingTable::read(options, &mut notes)?;
    let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let mut spellings = BTreeMap::new();
    let by = options.by.iter().map(|name| table.named(name).map(|column| (name, column, table.label_rule(column))));
    let by = by.collect::<Result<Vec<_>>>()?;
    for row in (0..table.len()).filter(|_| !by.is_empty()) {
        let levels: Vec<_> =
            by.iter().map(|(name, column, rule)| (name, rule.levels(table.cell(row, *column)))).collect();
        limit::GROUPS
            .check(levels.iter().map(|(_, all)| all.len()).fold(1, usize::saturating_mul), table.location())?;
        let labels = levels.iter().fold(vec![String::new()], |labels, (name, levels)| {
            labels.iter().flat_map(|label| levels.iter().map(move |level| format!("{label},{name}={level}"))).collect()
        });
        for label in labels {
            // A group is called as its first row spells it.
            let name = spellings.entry(text::squeeze(&label).to_lowercase()).or_insert(label);
            groups.entry(name[1..].to_owned()).or_default().push(row);
        }
    }
    let groups: Vec<_> = [("all".to_owned(), (0..table.len()).collect())].into_iter().chain(groups).collect();
    let inputs = options.key_file().into_iter().chain([options.table.clone()]).collect();
    let mut found = Agreement { measures: Vec::new(), notes, pairs: Vec::new(), inputs };
    table.ratings(options)?.iter().try_for_each(|rating| found.add(rating, &groups, options, table.location()))?;
    Ok(found)
}

impl Agreement {
    fn add(
        &mut self,
        rating: &Rating,
        groups: &[(String, Vec<usize>)],
        options: &AgreementOptions,
        location: &Location,
    ) -> Result<()> {
        let Rating { name, judge, humans } = rating;
        let pair = |row: &usize| {
            let human = humans.iter().filter_map(|human| human[*row]).mean();
            // Rounded, so that floating-point error in a mean does not break ties between ranks.
            let [judge, human] =
                [judge[*row]? * options.scale.unwrap_or(1.0), human].map(|value| (value * 1e9).round() / 1e9);
            (!human.is_nan()).then_some((judge, human))
        };
        let all: Vec<(f64, f64)> = groups[0].1.iter().filter_map(pair).collect();
        location.require(
            !all.is_empty(),
            format_args!("no row has both ratings of `{name}`"),
            "fill in the human ratings",
        )?;
        let judge_max = all.iter().map(|(judge, _)| *judge).fold(0.0, f64::max);
        let people_max = all.iter().map(|(_, human)| *human).fold(0.0, f64::max);
        location.require(
            options.scale.is_some() || judge_max.max(people_max) < 4.0 || judge_max.min(people_max) > 1.0,
            format_args!("the judge's ratings go up to {judge_max} and the people's to {people_max}, so their scales seem to differ"),
            "<option scale> 10 multiplies the judge's by 10; <option scale> 1 says that the scales are the same",
        )?;
        let tolerance = options.tolerance.unwrap_or(if judge_max.max(people_max) <= 1.0 { 0.1 } else { 1.0 });
        let mean = if humans.len() > 1 {
            format!(" The ratings of {} people are averaged.", humans.len())
        } else {
            String::new()
        };
        let (rows, left_out) = (number(all.len()), number(judge.len() - all.len()));
        self.notes.push(format!(
            "{name}: {rows} rows have both ratings, and {left_out} are left out. The tolerance is {tolerance}.{mean}"
        ));
        for (group, rows) in groups {
            let pairs: Vec<(f64, f64)> = rows.iter().filter_map(pair).collect();
            if pairs.is_empty() {
                continue;
            }
            let mut found: Vec<_> =
                measures::all(&pairs, tolerance).into_iter().map(|found| (found, pairs.len())).collect();
            if humans.len() > 1 {
                let rated_by_all =
                    rows.iter().filter_map(|row| humans.iter().map(|human| human[*row]).collect::<Option<Vec<_>>>());
                let rated_by_all: Vec<Vec<f64>> = rated_by_all.collect();
                found.push((("icc_between_people", measures::icc(&rated_by_all)[0]), rated_by_all.len()));
            }
            self.measures.extend(found.into_iter().map(|((metric, (value, interval)), n)| Measure {
                rating: name.clone(),
                metric,
                group: group.clone(),
                value,
                n,
                low: interval.map(|ends| ends[0]),
                high: interval.map(|ends| ends[1]),
                form: metric.starts_with("icc").then_some(if metric == "icc_consistency" {
                    "ICC(3,1)"
                } else {
                    "ICC(2,1)"
                }),
            }));
            self.pairs.push(pairs);
        }
        Ok(())
    }

    fn measures_by_group(&self) -> impl Iterator<Item = &[Measure]> {
        self.measures.chunk_by(|a, b| (&a.rating, &a.group) == (&b.rating, &b.group))
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |one: &Measure| {
            let format_value = |value: Option<f64>| value.map_or("-".to_owned(), |value| rounded(value, 3));
            let interval =
                one.low.map(|_| format!("[{}, {}]", format_value(one.low), format_value(one.high))).unwrap_or_default();
            vec![
                one.rating.clone(),
                text::spaced(&one.group),
                one.metric.to_owned(),
                number(one.n),
                format_value(one.value),
                interval,
            ]
        };
        let header = ["rating", "group", "metric", "n", "value", "interval"].map(str::to_owned).into();
        [header].into_iter().chain(self.measures.iter().map(row)).collect()
    }

    fn plots(&self) -> impl Iterator<Item = Result<Chart>> {
        self.measures_by_group().zip(&self.pairs).map(|(part, pairs)| {
            let of = |metric: &str| part.iter().find(|one| one.metric == metric).and_then(|one| one.value);
            let bias = of("bias").unwrap_or(0.0);
            let dots: Vec<(f64, f64)> =
                pairs.iter().map(|(judge, human)| ((judge + human) / 2.0, judge - human)).collect();
            let title = format!("{}, {} (n = {})", part[0].rating, part[0].group, number(pairs.len()));
            Chart::bland_altman(
                &title,
                &dots,
                bias,
                of("lower_limit").unwrap_or(bias)..of("upper_limit").unwrap_or(bias),
            )
        })
    }

    /// Writes Bland and Altman's plot of the first rating as `.svg`, or all the figures and plots as `.html`.
    ///
    /// # Errors
    ///
    /// If the file is an input, has another extension or cannot be written.
    pub fn write_plot(&self, path: &Path) -> Result<()> {
        let extension = table::extension(path);
        Location::new(path.display()).require(
            ["svg", "html", "htm"].contains(&&*extension),
            "the name does not say which format to write",
            "end it in .svg or .html",
        )?;
        if extension == "svg" {
            return self.plots().take(1).try_for_each(|plot| output::write(path, &self.inputs, plot?.svg().as_bytes()));
        }
        let plots = self.plots().take(MOST_PLOTS).map(|plot| Ok(Block::Chart(plot?))).collect::<Result<Vec<_>>>()?;
        let figures = self.notes.iter().cloned().map(Block::Text).chain([Block::Table(Grid::of_texts(self.rows(), 3))]);
        let sections = vec![Section::new("Bland-Altman plots", plots), Section::new("Figures", figures)];
        Report { title: "The judge against people".to_owned(), lead: METHOD.to_owned(), sections }
            .write(path, &self.inputs)
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n\n{METHOD}", text::aligned(&self.rows(), 3, "  ").join("\n"))
    }
}
