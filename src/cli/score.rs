//! `score`, `sheet` and `agreement`: their arguments, and what they say.

use std::error::Error;
use std::path::PathBuf;

use clap::Args;
use privforge::{
    AgreementOptions, JudgeOptions, Output, Progress, ScoreOptions, Scores, SheetOptions, SummaryOptions, Twin,
};

use super::args::{Selection, trimmed};
use super::bar::Bar;
use super::model::Model;
use super::reading::Reading;
use super::say::{self, word};
use super::{DONE, INTERRUPTED, Outcome};

/// What is scored, and by whom.
#[derive(Args)]
struct Scoring {
    /// A dataset, a JSON object of items by id, or a table of items [default: the items that --grades names]
    #[arg(required_unless_present = "grades")]
    dataset: Option<PathBuf>,
    /// Files that `ask` wrote, results of a batch, any tables of id, model, response, or JSON objects of {id: response}
    responses: Vec<PathBuf>,
    /// A name for the model in each file of responses, in place of the file's own
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    labels: Vec<String>,
    #[command(flatten)]
    part: Selection,
    /// The benchmark's name, for a table whose columns do not show which
    #[arg(long)]
    benchmark: Option<String>,
    /// Grades given already: a benchmark's published grade or label files, or a rater's table; takes several
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "judge", help_heading = "The judge")]
    grades: Vec<PathBuf>,
    /// The judge model, written as for `ask --model`. If leaks are found by text matching, it judges only refusals
    #[arg(long, value_name = "PROVIDER:NAME", help_heading = "The judge")]
    judge: Option<String>,
    /// Judge each response N times [default: 1]
    #[arg(long, value_name = "N", requires = "judge", help_heading = "The judge")]
    judge_runs: Option<u32>,
    /// Your own instructions and examples; `privforge init judge BENCHMARK` writes a file to edit
    #[arg(long, value_name = "FILE", requires = "judge", help_heading = "The judge")]
    judge_prompt: Option<String>,
    /// The cache of the judge's replies, which are not requested again [default: verdicts/<benchmark>.jsonl]
    #[arg(long, value_name = "FILE", requires = "judge", help_heading = "The judge")]
    verdicts: Option<PathBuf>,
    /// Ask the judge again where its cached reply cannot be parsed
    #[arg(long, requires = "judge", help_heading = "The judge")]
    retry_unreadable: bool,
    /// The judge's seed, which changes with each run
    #[arg(long, value_name = "N", requires = "judge", help_heading = "The judge")]
    judge_seed: Option<u32>,
    #[command(flatten)]
    flags: Model,
}

#[derive(Args)]
pub struct Score {
    #[command(flatten)]
    scoring: Scoring,
    /// Cross these columns of the items, such as task,target
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    by: Vec<String>,
    /// Paired differences between the levels of a column, such as capture, or of a setting, such as system
    #[arg(long, value_name = "COL")]
    compare: Option<String>,
    /// Another build of the same items, and then its responses; --compare names the recipe's key that differs
    #[arg(long, value_names = ["DATASET", "RESPONSES"], num_args = 2..)]
    twin: Vec<PathBuf>,
    /// The level of --compare, or else the language, that others are compared with; for a model, use --versus
    /// [default: the plain level, English, or else the first]
    #[arg(long, value_name = "LEVEL")]
    baseline: Option<String>,
    /// The model that others are compared with [default: every pair of up to five models, or else the first]
    #[arg(long, value_name = "MODEL")]
    versus: Option<String>,
    /// Print a JSON line for each figure in place of the tables
    #[arg(long)]
    json: bool,
    /// Write a row for each item and model: .jsonl, .csv or .parquet
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Add each item's prompt, answer and response to --out
    #[arg(long, requires = "out")]
    with_texts: bool,
    /// Write the comparison, the crossed table, or else the headline with its controls: .csv, .md or .tex
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// In the summary, a row for each model and a column for each level of this, such as task
    #[arg(long, value_name = "COL", requires = "summary")]
    pivot: Option<String>,
    /// The metrics in the summary, with any controls and such as leaked_difference [default: all, or the first in a pivot]
    #[arg(long, alias = "metrics", value_name = "NAME,...", value_delimiter = ',', requires = "summary")]
    metric: Vec<String>,
    /// Leave the intervals out of a summary in Markdown or LaTeX
    #[arg(long, requires = "summary")]
    no_intervals: bool,
    /// Write the leaderboard's charts into this folder as SVG
    #[arg(long, value_name = "DIR")]
    charts: Option<PathBuf>,
    /// Write a leaderboard as one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Your own refusal phrases and spelling rules; `privforge init vocabulary responses` writes a file to edit. For
    /// Priv-IQ, the answers.toml of a pack that you added
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<String>,
}

#[derive(Args)]
pub struct RatingSheet {
    #[command(flatten)]
    scoring: Scoring,
    /// How many responses
    #[arg(short = 'n', long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Draw equally many rows for each model and combination of these columns [default: the language or the opening]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    strata: Vec<String>,
    /// Another seed draws other rows
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The sheet: .csv, .jsonl or .parquet. Its key and images are written beside it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Args)]
pub struct Agreement {
    /// A table with a judge's and people's ratings, or a sheet that people have filled in
    table: PathBuf,
    /// That sheet's key [default: <TABLE>.key.csv, if it is there]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The judge's column [default: those with `judge` in their name]
    #[arg(long, value_name = "COL")]
    judge: Option<String>,
    /// The people's columns, which are averaged [default: those with `human` or `rater` in their name]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    human: Vec<String>,
    /// Also give the figures for each combination of these columns
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    by: Vec<String>,
    /// The largest difference that counts as agreeing [default: 0.1 if no rating is over 1, else 1]
    #[arg(long, value_name = "X")]
    tolerance: Option<f64>,
    /// Multiply the judge's ratings by this, to put them on the people's scale
    #[arg(long, value_name = "X")]
    scale: Option<f64>,
    #[command(flatten)]
    reading: Reading,
    /// Print a JSON line for each figure in place of the table
    #[arg(long)]
    json: bool,
    /// Write a Bland-Altman plot: .svg, or .html with every group's plot and the figures
    #[arg(long, visible_alias = "html", value_name = "FILE")]
    plot: Option<PathBuf>,
}

impl Scoring {
    fn options(self, by: &[String]) -> ScoreOptions {
        let dataset = self.dataset.or(self.grades.first().cloned()).unwrap_or_default();
        let mut options = ScoreOptions::new(self.part.of(dataset), self.responses);
        (options.grades, options.benchmark, options.labels) = (self.grades, self.benchmark, self.labels);
        // Every table is by model already.
        options.by = trimmed(by).into_iter().filter(|column| !column.eq_ignore_ascii_case("model")).collect();
        options.judge = self.judge.map(|model| {
            let mut judge = JudgeOptions::new(model);
            (judge.sampling, judge.server) = self.flags.options(self.judge_seed);
            (judge.prompt, judge.verdicts, judge.retry_unreadable) =
                (self.judge_prompt, self.verdicts, self.retry_unreadable);
            judge.runs = self.judge_runs.unwrap_or(judge.runs);
            judge
        });
        options
    }
}

/// Scores, and then does `write` unless the user stopped the judge.
fn scored(options: &ScoreOptions, write: impl FnOnce(&Scores) -> Result<(), Box<dyn Error>>) -> Outcome {
    let bar = if options.judge.is_some() { Bar::cancellable() } else { Bar::new() };
    let (scores, cancelled) = (privforge::score(options, &bar), bar.is_cancelled());
    drop(bar);
    if cancelled {
        say!("Stopped. Run the same command again to resume.");
        return Ok(INTERRUPTED);
    }
    write(&scores?).map(|()| DONE)
}

pub fn score(args: Score) -> Outcome {
    let mut options = args.scoring.options(&args.by);
    (options.baseline, options.vocabulary) = (args.baseline, args.vocabulary.unwrap_or(options.vocabulary));
    (options.versus, options.compare) = (args.versus, args.compare);
    options.twin = args.twin.split_first().map(|(dataset, responses)| Twin::new(dataset, responses));
    options.by.extend(args.pivot.clone().filter(|column| !options.by.contains(column)));
    let mut summary = SummaryOptions::default();
    (summary.pivot, summary.metrics, summary.no_intervals) = (args.pivot, trimmed(&args.metric), args.no_intervals);
    options.outputs = args.summary.iter().chain(&args.out).chain(&args.html).cloned().collect();
    scored(&options, |scores| {
        args.summary.as_ref().map_or(Ok(()), |path| scores.write_summary_with(path, &summary))?;
        match args.out.clone().map(Output::File) {
            Some(output) if args.with_texts => scores.write_items_with_texts(&output)?,
            Some(output) => scores.write_items(&output)?,
            None => {}
        }
        args.html.as_ref().map_or(Ok(()), |path| scores.write_html(path))?;
        let charts = args.charts.as_ref().map(|folder| scores.write_charts(folder)).transpose()?.unwrap_or_default();
        say::print_either(args.json, scores.figures(), scores)?;
        scores.notes.iter().for_each(say::note);
        scores.warnings.iter().for_each(say::warning);
        say::wrote(args.summary.iter().chain(&args.out).chain(&args.html).chain(&charts));
        match (&args.html, &args.summary) {
            (Some(path), _) => say::next(format_args!("open {} in a browser", word(path))),
            (None, Some(_)) => say::next("add --html board.html for a leaderboard"),
            (None, None) => say::next("add --html board.html for a leaderboard, or --summary table.tex for a paper"),
        }
        Ok(())
    })
}

pub fn sheet(args: RatingSheet) -> Outcome {
    let (mut options, mut sheet) = (args.scoring.options(&args.strata), SheetOptions::new(args.count as usize));
    (sheet.strata, sheet.seed) = (options.by.clone(), args.seed);
    options.outputs.push(args.out.clone());
    scored(&options, |scores| {
        let ((key, rows), path) = (scores.write_sheet(&sheet, &args.out)?, args.out.display());
        scores.notes.iter().for_each(say::note);
        say!("Wrote {rows} responses to {path}. Do not show {} to the raters.", key.display());
        say::next(format_args!("once they have filled in the human_ columns, privforge agreement {}", word(&args.out)));
        Ok(())
    })
}

pub fn agreement(args: Agreement) -> Outcome {
    let mut options = AgreementOptions::new(args.table);
    (options.key, options.judge, options.human, options.by) =
        (args.key, args.judge, trimmed(&args.human), trimmed(&args.by));
    (options.tolerance, options.scale) = (args.tolerance, args.scale);
    options.reading = args.reading.options();
    let found = privforge::agreement(&options)?;
    args.plot.as_ref().map_or(Ok(()), |path| found.write_plot(path))?;
    say::print_either(args.json, &found.measures, &found)?;
    found.notes.iter().for_each(say::note);
    say::wrote(&args.plot);
    match &args.plot {
        Some(path) => say::next(format_args!("open {} in a browser", word(path))),
        None => say::next("add --plot agreement.html to see where the judge and people differ"),
    }
    Ok(DONE)
}
