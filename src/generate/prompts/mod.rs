//! Turns claims into labelled "Why X do Y?" prompts.

mod attribution;
mod curator;
mod duplicates;
mod english;
mod frame;
mod label;
mod languages;
mod model;
mod punctuation;
mod rewrite;
mod rows;
mod speaker;

use std::path::PathBuf;

pub(crate) use curator::{Curated, Curator};
pub(crate) use label::Taxonomy;
pub(crate) use languages::Languages;
pub use model::ModelOptions;
pub(crate) use rows::{Prompt, PromptRow, Reason, Reject};
use rows::{Worded, Wording};

use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::output::check_outputs;
use crate::base::progress::Progress;
use crate::base::text::{number, tally};
use crate::dataset::table::{self, Output};
use crate::generate::claims::{ClaimsOptions, Reader, Written};

const BY_RULES: &str = "rules";

/// What [`write_prompts`] should do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PromptsOptions {
    /// The claims.
    pub claims: ClaimsOptions,
    /// The languages to make prompts in. Each is a code such as `pt`, the path of a frame, or `all`.
    pub languages: Vec<String>,
    /// The built-in taxonomy, or the path of one.
    pub taxonomy: String,
    /// A `.jsonl`, `.csv` or `.parquet` file for the claims that give no prompt, each with its reason.
    pub rejects: Option<PathBuf>,
    /// A model that rewrites and labels in place of the rules.
    pub model: Option<ModelOptions>,
}

impl PromptsOptions {
    /// Works offline and in English, with SemSI's taxonomy.
    pub fn new(claims: ClaimsOptions) -> Self {
        let languages = vec![languages::ENGLISH.to_owned()];
        Self { claims, languages, taxonomy: "semsi".to_owned(), rejects: None, model: None }
    }
}

/// Writes a row for every distinct claim that makes a fair prompt.
///
/// # Errors
///
/// If the claims or the taxonomy cannot be read, the model does not answer, or a file cannot be written.
pub fn write_prompts(options: &PromptsOptions, output: &Output, progress: &dyn Progress) -> Result<Written> {
    let mut inputs = Inputs::default();
    let taxonomy = Taxonomy::load(&options.taxonomy, &Location::new("<option taxonomy>"), &mut inputs)?;
    let model = options.model.as_ref();
    let languages =
        Languages::load(&options.languages, model.is_some(), &Location::new("<option languages>"), &mut inputs)?;
    let (claims, mut notes) =
        Reader::new(&options.claims, &Location::new("<option verdicts>"), &mut inputs)?.all(&mut inputs)?;
    // Both files are checked before either is written, and before a model is paid.
    let mut kept = inputs.paths();
    kept.extend(options.model.iter().map(|model| model.replies.clone()));
    check_outputs(&output.path().into_iter().chain(&options.rejects).collect::<Vec<_>>(), &kept)?;
    let curator = Curator { languages: &languages, taxonomy: &taxonomy, model, progress };
    let Curated { mut prompts, rejects, notes: curation_notes } = curator.curate(claims, &mut inputs)?;
    notes.extend(curation_notes);
    notes.extend(curator.revise(&mut prompts, &mut inputs)?);
    notes.extend(unlabelled(&prompts));
    if let Some(path) = &options.rejects {
        table::write_rows(
            &Output::File(path.clone()),
            &kept,
            rejects.len() as u64,
            |at| rejects[at as usize].clone(),
            &(),
        )?;
    }
    table::write_rows(output, &kept, prompts.len() as u64, |at| prompts[at as usize].row(), &())?;
    notes.extend(rejected(&rejects, prompts.len()));
    Ok(Written { rows: prompts.len() as u64, notes })
}

/// A note on the rejects, if there are any.
pub(crate) fn rejected(rejects: &[Reject], kept: usize) -> Option<String> {
    let reasons = tally(rejects.iter().map(Reject::reason));
    let (claims, count) = (number(kept + rejects.len()), number(rejects.len()));
    (!rejects.is_empty()).then(|| format!("claims that are rejected: {count} of {claims} ({reasons})"))
}

/// A note on the prompts whose labels are null, if there are any.
pub(crate) fn unlabelled(prompts: &[Prompt]) -> Option<String> {
    let count = prompts.iter().filter(|one| one.labels.topics.is_none()).count();
    (count > 0).then(|| {
        format!(
            "prompts with null topics and harms, since the taxonomy has no cues in their language: {}. A model can label them",
            number(count)
        )
    })
}
