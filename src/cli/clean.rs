//! `clean` and `split`: their arguments, and what they say.

use std::path::PathBuf;

use clap::Args;
use privforge::{CleanOptions, Cleaned, Destination, Relabel, SplitOptions, TableFormat};

use super::args::{names_a_table, one_of, seed, trimmed};
use super::bar::Bar;
use super::build::announce;
use super::reading::Reading;
use super::say::{self, word};
use super::{DONE, Outcome};

#[derive(Args)]
pub struct Clean {
    /// A table, a folder of its files, a dataset, or - for standard input
    input: PathBuf,
    /// For a table, a .parquet, .jsonl, .csv or .xlsx file. For a dataset, such a file or exactly this folder
    /// [default: generated/<name>/v<N>]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Where the removed rows go, each with its reason [default: beside --out, as NAME.removed.EXT]
    #[arg(long, value_name = "FILE")]
    removed: Option<PathBuf>,
    /// Also remove the rows that share text, an image or a person with this; may be repeated
    #[arg(long, value_name = "OTHER")]
    against: Vec<PathBuf>,
    /// Give each label the most common of its spellings, as in `Half True` and `half-true`
    #[arg(long)]
    merge_spellings: bool,
    /// Replace a label, such as a typo or a synonym, before rows are compared; '' empties the cell. May be repeated
    #[arg(long, num_args = 3, value_names = ["COL", "FROM", "TO"], allow_negative_numbers = true)]
    relabel: Vec<String>,
    /// Keep near duplicates within a split, such as prompts from one template that differ in a word
    #[arg(long)]
    keep_near_duplicates: bool,
    /// Remove the rows that are empty in any of these columns
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    drop_missing: Vec<String>,
    /// The text column, then any other columns that must match for rows to be duplicates [default: detected]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    content: Vec<String>,
    /// The column of labels [default: answer, label or the like]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// The table, of a folder that holds several
    #[arg(long)]
    table: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Split {
    /// A table, a folder of its files, a dataset, or - for standard input
    input: PathBuf,
    /// The parts and their shares, in any unit
    #[arg(long, value_name = "NAME=SHARE,...", value_delimiter = ',', value_parser = share)]
    #[arg(default_value = "train=8,validation=1,test=1")]
    shares: Vec<(String, f64)>,
    /// Each part gets the same mix of these columns; `none` for no strata [default: the labels]
    #[arg(long, alias = "label", value_name = "COL,...", value_delimiter = ',')]
    strata: Vec<String>,
    /// Rows with the same value here go to one part, as do rows of one person or case unless you list `none`
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    group: Vec<String>,
    /// The folder of the parts. For a dataset, exactly this folder [default: generated/<name>/v<N>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The parts' format. With it, a dataset's parts are plain files too [default: parquet]
    #[arg(long, value_parser = one_of::<TableFormat>(), requires = "out")]
    format: Option<TableFormat>,
    /// Another seed gives other parts
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = seed())]
    seed: u64,
    /// The text column, then any other columns that must match for rows to be duplicates [default: detected]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    content: Vec<String>,
    /// The table, of a folder that holds several
    #[arg(long)]
    table: Option<String>,
    /// Only this split of the input [default: all, pooled]
    #[arg(long)]
    split: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

fn share(text: &str) -> Result<(String, f64), &'static str> {
    let (name, share) = text.split_once(['=', ':']).ok_or("write each part as NAME=SHARE, such as train=4,test=1")?;
    let share = share.trim().trim_end_matches('%').parse().map_err(|_| "the share is not a number")?;
    Ok((name.trim().to_owned(), share))
}

pub fn clean(args: Clean) -> Outcome {
    let mut options = CleanOptions::new(&args.input);
    (options.table, options.against, options.merge_spellings) = (args.table, args.against, args.merge_spellings);
    (options.content, options.label, options.reading) = (trimmed(&args.content), args.label, args.reading.options());
    (options.keep_near_duplicates, options.drop_missing) = (args.keep_near_duplicates, trimmed(&args.drop_missing));
    options.relabel =
        args.relabel.as_chunks().0.iter().map(|[column, from, to]| Relabel::new(column, from, to)).collect();
    let cleaned = privforge::clean(&options)?;
    if cleaned.is_of_dataset() && !args.out.as_deref().is_some_and(names_a_table) {
        if args.removed.is_some() {
            return Err("a dataset keeps its removed rows in its table `removed`; leave out --removed".into());
        }
        let destination = args.out.map(Destination::Exactly).unwrap_or_default();
        let built = privforge::build_cleaned(&cleaned, &destination, &Bar::new())?;
        say::line(&cleaned);
        return announce(&built);
    }
    let out = args.out.ok_or("name the file for the cleaned table with --out")?;
    let removed = args.removed.unwrap_or_else(|| Cleaned::removed_beside(&out));
    let notes = cleaned.write_rows(&out, &removed)?;
    say::line(&cleaned);
    cleaned.notes.iter().chain(&notes).for_each(say::note);
    say::wrote([&out, &removed]);
    say::next(format_args!("privforge split {} --out parts", word(&out)));
    Ok(DONE)
}

pub fn split(args: Split) -> Outcome {
    let mut options = SplitOptions::new(&args.input);
    (options.table, options.split, options.shares, options.seed) = (args.table, args.split, args.shares, args.seed);
    [options.strata, options.group, options.content] =
        [args.strata, args.group, args.content].map(|names| trimmed(&names));
    options.reading = args.reading.options();
    let parts = privforge::split(&options)?;
    if parts.is_of_dataset() && args.format.is_none() {
        let built =
            privforge::build_split(&parts, &args.out.map(Destination::Exactly).unwrap_or_default(), &Bar::new())?;
        say::line(&parts);
        return announce(&built);
    }
    let (out, format) =
        (args.out.ok_or("name the folder for the parts with --out")?, args.format.unwrap_or(TableFormat::Parquet));
    let notes = parts.write_rows(&out, format)?;
    say::line(&parts);
    parts.notes.iter().chain(&notes).for_each(say::note);
    parts.warnings.iter().for_each(say::warning);
    say::wrote(&parts.paths(&out, format));
    say::next(format_args!("privforge audit {}", word(&out)));
    Ok(DONE)
}
