//! Fact-checked claims: crawled into a raw folder, and read from there or from tables, feeds and pages.

mod address;
mod crawl;
pub(crate) mod language;
mod raw;
mod read;
mod source;
mod verdicts;

use std::path::PathBuf;

use chrono::NaiveDate;

pub use crawl::{CrawlOptions, Crawled, crawl};
pub(crate) use raw::holds_a_crawl;
pub(crate) use read::{Reader, SAMPLE};
use verdicts::Verdicts;

use crate::base::choice::choice;
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::dataset::row::record;
use crate::dataset::table::{self, Output, ReadOptions};

choice! {
    /// Every publisher's ratings, on one scale.
    pub(crate) enum Verdict {
        True,
        MostlyTrue,
        HalfTrue,
        MostlyFalse,
        False,
        Other,
    }
}

record! {
    struct Claim {
        id: String,
        claim: String,
        verdict: Verdict,
        /// The rating in its publisher's words.
        verdict_text: Option<String>,
        claimant: Option<String>,
        /// The review's.
        date: Option<NaiveDate>,
        /// The publisher.
        source: Option<String>,
        url: Option<String>,
        language: Option<String>,
        tags: Vec<String>,
        /// Whether it is an article's headline, and not a claim that the article rates.
        headline: bool,
    }
}

/// A claim, and where it was read.
#[derive(Clone)]
pub(crate) struct Located {
    pub claim: Claim,
    pub file: String,
    /// In a page or a feed, the claim's number from 1.
    pub line: usize,
}

/// Where claims are read, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClaimsOptions {
    /// Tables, feeds, saved pages, folders of those, or raw folders.
    pub paths: Vec<PathBuf>,
    /// A field such as `claim`, and the header that a table gives it, if that is not a usual one.
    pub columns: Vec<(String, String)>,
    /// Names for the first columns of a table that has no header row.
    pub header: Vec<String>,
    /// The built-in source, or the path of one, whose selectors read saved pages. By default a page's
    /// address chooses.
    pub source: Option<String>,
    /// The built-in words for ratings, or the path of a file such as `privforge init vocabulary verdicts` writes.
    pub verdicts: String,
    /// How to read the tables.
    pub reading: ReadOptions,
}

impl ClaimsOptions {
    /// Reads `paths` with the built-in words and selectors.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let paths = paths.into_iter().map(Into::into).collect();
        Self {
            paths,
            columns: Vec::new(),
            header: Vec::new(),
            source: None,
            verdicts: "verdicts".to_owned(),
            reading: ReadOptions::default(),
        }
    }
}

/// What a job that writes rows did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written {
    /// How many rows it wrote.
    pub rows: u64,
    /// What the user should know about them, such as which ratings were not understood.
    pub notes: Vec<String>,
}

/// Writes a row for every claim at `options.paths`.
///
/// # Errors
///
/// If a path cannot be read as claims, or the output cannot be written.
pub fn write_claims(options: &ClaimsOptions, output: &Output) -> Result<Written> {
    let mut inputs = Inputs::default();
    let (claims, notes) = Reader::new(options, &Location::new("<option verdicts>"), &mut inputs)?.all(&mut inputs)?;
    let rows = claims.len() as u64;
    table::write_rows(output, &inputs.paths(), rows, |at| claims[at as usize].claim.clone(), &())?;
    Ok(Written { rows, notes })
}
