//! `audit` and `diff`: their arguments, and what they say.

use std::path::PathBuf;

use clap::Args;
use privforge::{AuditOptions, Severity};

use super::args::{assignment, one_of, trimmed};
use super::reading::Reading;
use super::say::{self, word};
use super::{CHECK_FAILED, DONE, Outcome};

const LIMITS: &str = "Limits, past which the exit status is 1";

#[derive(Args)]
pub struct Audit {
    /// A dataset, tables, a folder of tables or of images, or - for standard input
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The table whose balance is judged [default: the first]
    #[arg(long)]
    table: Option<String>,
    /// Only this split of it
    #[arg(long)]
    split: Option<String>,
    /// The columns whose balance is checked (the factors) [default: the columns that hold a few repeated values]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    by: Vec<String>,
    /// An intended mix: label=even or label=true:1,false:3; may be repeated
    #[arg(long, value_name = "COL=MIX", value_parser = assignment)]
    target: Vec<(String, String)>,
    /// Compare with another input: its mix, and the people, text and images that the two share; may be repeated
    #[arg(long, value_name = "OTHER")]
    against: Vec<PathBuf>,
    /// The text column, then any other columns that must match for rows to be duplicates [default: detected]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    content: Vec<String>,
    /// The column of labels [default: answer, label or the like]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// Decode every image [default: read the first 5,000 and decode 300]
    #[arg(long)]
    all_images: bool,
    /// Detect the language of every text that has a language label [default: a sample of 10,000 distinct texts]
    #[arg(long)]
    all_texts: bool,
    /// Print every figure as one JSON object in place of the summary
    #[arg(long)]
    json: bool,
    /// Write the report as one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the balance, cross and findings tables into this folder as Parquet, with every affected id
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Any finding this severe, or worse
    #[arg(long, value_name = "SEVERITY", value_parser = one_of::<Severity>(), help_heading = LIMITS)]
    fail_on: Option<Severity>,
    /// A factor's largest group over its smallest
    #[arg(long, value_name = "RATIO", help_heading = LIMITS)]
    max_imbalance: Option<f64>,
    /// A factor's normalised entropy, from 0 to 1
    #[arg(long, value_name = "X", help_heading = LIMITS)]
    min_entropy: Option<f64>,
    /// A factor's smallest group
    #[arg(long, value_name = "ROWS", help_heading = LIMITS)]
    min_group: Option<usize>,
    /// Cramér's V of two factors
    #[arg(long, value_name = "V", help_heading = LIMITS)]
    max_association: Option<f64>,
    /// A factor's total variation from --target or --against
    #[arg(long, value_name = "SHARE", help_heading = LIMITS)]
    max_distance: Option<f64>,
    /// The share of rows that are exact or near duplicates
    #[arg(long, value_name = "SHARE", help_heading = LIMITS)]
    max_duplicates: Option<f64>,
    /// The share of rows that lack a factor, their text or their answer
    #[arg(long, value_name = "SHARE", help_heading = LIMITS)]
    max_missing: Option<f64>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Diff {
    /// The earlier dataset
    before: PathBuf,
    /// The later one
    after: PathBuf,
    /// Print one JSON object, with every id, in place of the summary
    #[arg(long)]
    json: bool,
}

pub fn audit(args: Audit) -> Outcome {
    let mut options = AuditOptions::new(args.inputs);
    (options.content, options.label, options.reading) = (trimmed(&args.content), args.label, args.reading.options());
    (options.table, options.split, options.by) = (args.table, args.split, trimmed(&args.by));
    (options.targets, options.against, options.all_images) = (args.target, args.against, args.all_images);
    options.all_texts = args.all_texts;
    let limits = &mut options.limits;
    (limits.fail_on, limits.max_imbalance, limits.min_entropy) = (args.fail_on, args.max_imbalance, args.min_entropy);
    (limits.min_group, limits.max_association, limits.max_distance) =
        (args.min_group, args.max_association, args.max_distance);
    (limits.max_duplicates, limits.max_missing) = (args.max_duplicates, args.max_missing);
    let audit = privforge::audit(&options)?;
    args.html.as_ref().map_or(Ok(()), |path| audit.write_html(path))?;
    let tables = args.tables.map(|folder| audit.write_tables(&folder)).transpose()?.unwrap_or_default();
    say::print_either(args.json, [&audit], &audit)?;
    say::wrote(args.html.iter().chain(&tables));
    audit.failures.iter().for_each(|failure| say!("failed: {failure}"));
    match &args.html {
        Some(path) => say::next(format_args!("open {} in a browser", word(path))),
        None => say::next("add --html report.html for every finding, with charts"),
    }
    Ok(if audit.failures.is_empty() { DONE } else { CHECK_FAILED })
}

pub fn diff(args: Diff) -> Outcome {
    let diff = privforge::diff(&args.before, &args.after)?;
    say::print_either(args.json, [&diff], &diff)?;
    say::next(format_args!("privforge audit {}", word(args.after)));
    Ok(DONE)
}
