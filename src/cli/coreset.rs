//! The `coreset` command.

use std::path::PathBuf;

use clap::Args;
use privforge::{Allocation, CoresetOptions, Destination, Output};

use super::args::{names_a_table, one_of, seed, trimmed};
use super::bar::Bar;
use super::build::announce;
use super::reading::Reading;
use super::say::{self, word};
use super::{DONE, Outcome};

#[derive(Args)]
pub struct Coreset {
    /// A table, a folder of its files, a dataset, or - for standard input
    input: PathBuf,
    /// How many rows to choose
    #[arg(short = 'k', long, value_name = "K", required_unless_present = "max_error", conflicts_with = "max_error")]
    size: Option<usize>,
    /// For a table, a .jsonl, .csv, .xlsx or .parquet file [default: JSON Lines on standard output]. For a dataset,
    /// such a file or exactly this folder [default: generated/<name>-coreset/v<N>]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Another seed gives other rows
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = seed())]
    seed: u64,
    /// The table of a dataset [default: its first]
    #[arg(long)]
    table: Option<String>,
    /// The split of that table [default: a dataset's first, or test in place of train]
    #[arg(long)]
    split: Option<String>,
    /// The column of ids [default: id, item_id or question_id]
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// Keep rows with the same value in this column together; `none` turns that off [default: case_id]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// With no scores, choose rows that cover the variety of words in these columns [default: the prompt]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    content: Vec<String>,
    /// Write the figures as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Columns to cross: categories, lists of labels, numbers or dates
    #[arg(long, value_name = "COL,...", value_delimiter = ',', help_heading = "Strata")]
    strata: Vec<String>,
    /// How the rows are shared among the strata
    #[arg(long, default_value_t = Allocation::Proportional, value_parser = one_of::<Allocation>(), help_heading = "Strata")]
    allocation: Allocation,
    /// The minimum number of rows from each stratum; a smaller stratum is taken whole
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Strata")]
    min: usize,
    /// Quantile bins for numbers and dates; 0 means no binning [default: 5, for a column with over 20 values]
    #[arg(long, value_name = "N", help_heading = "Strata")]
    bins: Option<u16>,
    /// The column whose variance Neyman allocation uses [default: the scores]
    #[arg(long, value_name = "COL", help_heading = "Strata")]
    variable: Option<String>,

    /// A table of `id` and one column per model; of `id`, `model` and one column per metric; or of one model's
    /// metrics. May be repeated
    #[arg(long, value_name = "FILE", help_heading = "Scores")]
    scores: Vec<PathBuf>,
    /// Use only these metrics
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Scores")]
    metrics: Vec<String>,
    /// Allow rows that the score files lack, and treat their scores as missing
    #[arg(long, requires = "scores", help_heading = "Scores")]
    allow_unscored: bool,
    /// In place of -k, choose the smallest coreset whose held-out error is at most this
    #[arg(long, value_name = "POINTS", help_heading = "Scores")]
    max_error: Option<f64>,
    /// Draw error against K as SVG
    #[arg(long, value_name = "FILE", requires = "scores", help_heading = "Scores")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Coreset) -> Outcome {
    let rows = args.out.iter().filter(|path| names_a_table(path));
    let outputs: Vec<&PathBuf> = rows.chain(&args.report).chain(&args.chart).collect();
    privforge::check_outputs(&outputs, &[std::slice::from_ref(&args.input), &args.scores].concat())?;
    let mut options = CoresetOptions::new(&args.input, 0);
    (options.size, options.max_error, options.seed) = (args.size, args.max_error, args.seed);
    (options.table, options.split, options.id, options.group) = (args.table, args.split, args.id, args.group);
    [options.strata, options.content, options.metrics] =
        [args.strata, args.content, args.metrics].map(|names| trimmed(&names));
    (options.allocation, options.min, options.variable) = (args.allocation, args.min, args.variable);
    (options.scores, options.allow_unscored, options.bins) =
        (args.scores, args.allow_unscored, args.bins.map(usize::from));
    options.reading = args.reading.options();
    let coreset = privforge::coreset(&options)?;

    let curve = if args.chart.is_some() { coreset.curve() } else { Vec::new() };
    args.chart.iter().try_for_each(|path| coreset.write_chart(path, &curve))?;
    args.report.iter().try_for_each(|path| coreset.write_report(path, &curve))?;
    if coreset.is_of_dataset() && !args.out.as_deref().is_some_and(names_a_table) {
        let built =
            privforge::build_coreset(&coreset, &args.out.map(Destination::Exactly).unwrap_or_default(), &Bar::new())?;
        say::line(&coreset);
        say::wrote(args.report.iter().chain(&args.chart));
        return announce(&built);
    }
    coreset.write_rows(&args.out.clone().map_or(Output::Stdout, Output::File))?;
    say::line(coreset.to_string().trim_end());
    coreset.notes.iter().for_each(say::note);
    coreset.warnings.iter().for_each(say::warning);
    say::wrote(args.out.iter().chain(&args.report).chain(&args.chart));
    match &args.out {
        None => say::next("add --out FILE to save the rows"),
        Some(out) => say::next(format_args!("privforge audit {}", word(out))),
    }
    Ok(DONE)
}
