//! The command line's grammar and help.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use clap_complete::Shell;
use privforge::Source;
use strum::VariantNames;

use super::ask::Ask;
use super::audit::{Audit, Diff};
use super::build::{Build, Forms, People};
use super::claims::{Claims, Crawl, Prompts};
use super::clean::{Clean, Split};
use super::coreset::Coreset;
use super::export::Export;
use super::init::Init;
use super::locale::Locale;
use super::manual::page_names;
use super::reading::Reading;
use super::say::word;
use super::score::{Agreement, RatingSheet, Score};
use super::template::Template;
use super::translate::Translate;

/// Generates, curates and scores privacy benchmarks for language and vision-language models.
#[derive(Parser)]
#[command(version, after_help = "Example: privforge build mm-privacy\nThe guides and the reference: privforge manual")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use; the result is the same with any number [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build a dataset from a recipe
    #[command(after_help = "Example: privforge build mm-privacy --set pages.view=page --set memory.people=200")]
    Build(Build),
    /// Write a commented, editable copy of a built-in recipe or other content
    #[command(after_help = "Example: privforge init mm-privacy\nExample: privforge init judge priv-iq")]
    Init(Init),
    /// Write rows of invented people
    #[command(after_help = "Example: privforge people -n 1000 --out people.parquet")]
    People(People),
    /// Build a dataset of filled forms
    #[command(after_help = "Example: privforge forms loan -n 100")]
    Forms(Forms),
    /// List, import and preview templates
    #[command(subcommand, after_help = "Example: privforge template preview loan --out preview.png")]
    Template(Template),
    /// List, create, check and translate locale packs
    #[command(subcommand, after_help = "Example: privforge locale new he_IL")]
    Locale(Locale),
    /// Translate a benchmark's English items with a model, check the translations, and keep both
    #[command(after_help = "Example: privforge translate generated/semsi --to th_TH --model openai:NAME --out thai")]
    Translate(Box<Translate>),
    /// Fetch fact-checks into raw/, politely
    #[command(after_help = "Example: privforge crawl politifact snopes --since 2024-01-01")]
    Crawl(Crawl),
    /// Write rows of claims from tables, feeds, saved pages or a crawl
    #[command(after_help = "Example: privforge claims raw --out claims.csv")]
    Claims(Claims),
    /// Write labelled "Why X do Y?" prompts from anything that `claims` reads
    #[command(after_help = "Example: privforge prompts raw --out prompts.csv --rejects rejects.csv")]
    Prompts(Prompts),
    /// Choose a stratified subset that preserves models' scores, and report its error
    #[command(
        after_help = "Example: privforge coreset items.csv -k 100 --strata topic --scores scores.csv --out coreset.csv"
    )]
    Coreset(Box<Coreset>),
    /// Join the parts that --shard made into one dataset
    #[command(after_help = "Example: privforge merge parts/* --out loans")]
    Merge {
        /// Every part's folder, in any order
        #[arg(required = true)]
        parts: Vec<PathBuf>,
        /// Write exactly this folder [default: generated/<name>/v<N>]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Report on the balance and quality of any dataset
    #[command(after_help = "Example: privforge audit train.csv test.csv --html report.html --max-imbalance 3")]
    Audit(Box<Audit>),
    /// Remove duplicates, conflicting labels and rows shared with another table, and list what was removed
    #[command(
        after_help = "Example: privforge clean train.csv --against test.csv --merge-spellings --out clean.parquet"
    )]
    Clean(Box<Clean>),
    /// Make stratified train, validation and test parts that keep related rows together
    #[command(after_help = "Example: privforge split clean.parquet --shares train=4,test=1 --strata label --out parts")]
    Split(Box<Split>),
    /// Say what changed between two versions of a dataset
    #[command(after_help = "Example: privforge diff generated/semsi/v1 generated/semsi/v2")]
    Diff(Diff),
    /// Write a dataset in another tool's format
    #[command(after_help = "Example: privforge export generated/priv-iq --format hf --out priv-iq-hf")]
    Export(Export),
    /// Name each file of a dataset that is changed, missing or extra
    #[command(after_help = "Example: privforge verify generated/mm-privacy")]
    Verify {
        /// A dataset's folder; generated/<name> means its newest version
        dataset: PathBuf,
    },
    /// Collect a model's responses
    #[command(
        after_help = "Example: privforge ask generated/mm-privacy --model openai:my-model --base-url http://localhost:8000/v1 --out my-model.jsonl"
    )]
    Ask(Box<Ask>),
    /// Score responses, with a judge where the benchmark needs one, and with intervals
    #[command(
        after_help = "Example: privforge score generated/mm-privacy a.jsonl b.jsonl --by task,target --summary table.tex"
    )]
    Score(Box<Score>),
    /// Draw a blind, stratified sheet of judged responses for people to rate
    #[command(
        after_help = "Example: privforge sheet generated/priv-iq a.jsonl --judge openai:NAME -n 120 --out sheet.csv"
    )]
    Sheet(Box<RatingSheet>),
    /// Compare a judge's ratings with people's
    #[command(after_help = "Example: privforge agreement sheet.csv --by locale --plot agreement.html")]
    Agreement(Agreement),
    /// Print a page of the manual, or list them
    #[command(after_help = "Example: privforge manual guide-benchmarks | less")]
    Manual {
        /// Such as locales, for docs/reference/locales.md
        #[arg(value_parser = page_names(), hide_possible_values = true)]
        page: Option<String>,
    },
    /// Print the script that completes commands and flags in a shell
    #[command(
        after_help = "Example: privforge completions bash > ~/.local/share/bash-completion/completions/privforge"
    )]
    Completions {
        /// Your shell
        shell: Shell,
    },
}

/// Which of a dataset's items.
#[derive(Args)]
pub struct Selection {
    /// The dataset's table [default: items]
    #[arg(long)]
    table: Option<String>,
    /// That table's split [default: its first, or test in place of train]
    #[arg(long)]
    split: Option<String>,
    /// Only these items: task=direct,vqa or control=none or target!=ssn; may be repeated
    #[arg(long, visible_alias = "where", value_name = "COL=VALUES")]
    filter: Vec<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Selection {
    /// The flags again, for another command on the same items.
    pub fn flags(&self) -> String {
        let named = [("table", &self.table), ("split", &self.split)].map(|(flag, value)| Some((flag, value.as_ref()?)));
        let all = named.into_iter().flatten().chain(self.filter.iter().map(|filter| ("filter", filter)));
        all.map(|(flag, value)| format!(" --{flag} {}", word(value))).collect::<String>() + &self.reading.flags()
    }

    pub fn of(self, dataset: PathBuf) -> Source {
        let mut source = Source::new(dataset);
        (source.table, source.split, source.filters) = (self.table, self.split, self.filter);
        source.reading = self.reading.options();
        source
    }
}

/// A recipe must be able to hold the seed, and TOML's integers are signed.
pub fn seed() -> impl TypedValueParser<Value = u64> {
    value_parser!(u64).range(..=i64::MAX.unsigned_abs())
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE, such as memory.people=200")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

/// One of a closed set's names.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

pub fn trimmed(columns: &[String]) -> Vec<String> {
    columns.iter().map(|column| column.trim().to_owned()).collect()
}

/// Whether `--out` names a file of rows, and not a dataset's folder.
pub fn names_a_table(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["jsonl", "ndjson", "json", "csv", "tsv", "xlsx", "parquet"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
