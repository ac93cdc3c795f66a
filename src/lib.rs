//! Generates, curates and scores privacy benchmarks for language and vision-language models.
//!
//! A [`Recipe`] goes in, and [`build`] writes a versioned dataset that [`verify`] can check. [`ask`]
//! puts its items to a model, and [`score`] turns the responses into figures.
//!
//! ```
//! use privforge::{Destination, Recipe};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path().join("loans");
//! let mut recipe = Recipe::load("forms")?;
//! recipe.set("template", "loan")?;
//! recipe.set("count", "3")?;
//! let built = privforge::build(&recipe, &Destination::Exactly(folder), &())?;
//! assert!(privforge::verify(&built.path)?.faults.is_empty());
//! # Ok(())
//! # }
//! ```
//!
//! [`Pages`] makes the same pages in memory, one at a time, for a training loop:
//!
//! ```
//! # fn main() -> privforge::Result<()> {
//! let mut recipe = privforge::Recipe::load("forms")?;
//! recipe.set("count", "1000")?;
//! let page = privforge::Pages::new(&recipe)?.get(7)?;
//! assert!(page.fields.iter().any(|field| field.kind == "email" && field.value.contains('@')));
//! # Ok(())
//! # }
//! ```
//!
//! So do [`People`] for people, and [`Dataset`] for a benchmark's items. Its [`Scorer`] marks one response at a time:
//!
//! ```
//! # fn main() -> privforge::Result<()> {
//! let person = privforge::People::new(&Default::default())?.get(7)?;
//! assert!(person.email.contains('@'));
//!
//! let mut recipe = privforge::Recipe::load("priv-iq")?;
//! for (key, value) in [("locales", "de_DE"), ("kinds", "k-anonymity"), ("size", "2")] {
//!     recipe.set(key, value)?;
//! }
//! let dataset = privforge::Dataset::build(&recipe)?;
//! let item = &dataset.items()?[0];
//! assert!(dataset.image(item.page_id.as_deref().unwrap())?.starts_with(b"\x89PNG"));
//! let k = item.answer.split("<OR>").next().unwrap();
//! assert_eq!(dataset.scorer()?.mark(&item.id, &format!("Also ist k = {k}."))?["exact"], 1.0);
//! # Ok(())
//! # }
//! ```
//!
//! # Finding a function
//!
//! Each command of the binary is one function here.
//!
//! | to | use |
//! |---|---|
//! | make a dataset | [`Recipe`], [`build`]; on many machines [`build_shard`] and [`merge`] |
//! | copy built-in content to edit | [`BuiltinContent`] |
//! | make rows or pages alone | [`write_people`], [`preview`] |
//! | work in memory | [`People`], [`Pages`], [`Dataset`], [`Scorer`] |
//! | gather claims | [`crawl`], [`write_claims`], [`write_prompts`] |
//! | add a form or a language | [`import_template`]; [`new_locale`], [`translate_locale`], [`check_locale`] |
//! | put a benchmark into another language | [`translate`] |
//! | look into a dataset | [`verify`], [`audit`], [`diff`] |
//! | act on an audit | [`clean`], [`split`] |
//! | cut it or hand it on | [`coreset`], [`build_coreset`], [`export`] |
//! | evaluate a model | [`ask`], or [`ask_function`] with no server, or [`write_batch`]; [`score`], [`agreement`] |
//!
//! # Conventions
//!
//! - Options are `#[non_exhaustive]` structs: start from `new` or `default`, then set fields.
//! - Nothing is printed. Notes and warnings are in what a function returns, and a long job reports to a [`Progress`].
//!   `&()` is one that ignores it.
//! - Bad input is an [`Error`] that names the place, the problem and a fix. It calls an option by its field,
//!   unless [`spell_options_with`] says otherwise.
//! - A table in memory can stand wherever a path is read: see [`ReadOptions::add_table`] and [`ParquetBuffer`].
//! - Work runs on the current [rayon](https://docs.rs/rayon) pool, and its result does not depend on the threads.
//!
//! Recipes' keys, tables' columns and metrics are in the manual: `docs/` in the source, or `privforge manual`.

extern crate self as privforge;

mod base;
mod benchmarks;
mod build;
mod cli;
mod curate;
mod dataset;
mod evaluate;
mod generate;
mod net;
mod packs;
#[cfg(test)]
mod properties;

/// The parts of a [`Person`].
pub mod person {
    pub use crate::dataset::row::Money;
    pub use crate::generate::people::person::{
        Citizenship, Finances, Housing, Job, Loan, MaritalStatus, Reference, Schooling, Sex,
    };
}

pub use base::error::{Error, Result};
pub use base::option_names::spell_options_with;
pub use base::output::{check_outputs, discard_unfinished_files};
pub use base::progress::Progress;
pub use benchmarks::registry::{builtin_recipes, export, needs_judge, score, takes_judge};
pub use benchmarks::translate::TranslateOptions;
pub use build::{
    Built, BuiltinContent, ContentKind, Dataset, Destination, Field, Item, Page, Pages, RawPage, Recipe, Scorer,
    SplitSize, Word, build, build_cleaned, build_coreset, build_shard, build_split, merge, preview, translate,
};
#[doc(hidden)]
pub use cli::run_command_line;
pub use curate::audit::{Audit, AuditOptions, AuditTable, Diff, Finding, Limits, Severity, audit, diff};
pub use curate::clean::{CleanOptions, Cleaned, Relabel, Removal, RemovalReason, Respelling, clean};
pub use curate::coreset::{Accuracy, Allocation, Chosen, Coreset, CoresetOptions, Errors, Margin, coreset};
pub use curate::export::{ExportOptions, Exported, Format};
pub use curate::split::{Parts, SplitOptions, SplitPart, TableFormat, split};
pub use dataset::table::{DateOrder, DecimalMark, Output, ParquetBuffer, ReadOptions};
pub use dataset::{Fault, Verification, verify};
pub use evaluate::{
    Agreement, AgreementOptions, AskOptions, Asked, BatchFiles, Figure, JudgeOptions, Measure, Reply, Request,
    ScoreOptions, Scores, SheetOptions, Source, SummaryOptions, Twin, agreement, ask, ask_function, write_batch,
    write_responses,
};
pub use generate::claims::{ClaimsOptions, CrawlOptions, Crawled, Written, crawl, write_claims};
pub use generate::locale::Identifiers;
pub use generate::page::{
    FormLanguage, ImportModel, ImportOptions, Imported, ImportedField, Span, builtin_templates, import_template,
    import_template_with_progress,
};
pub use generate::people::person::Person;
pub use generate::people::{People, PeopleOptions, write_people, write_people_columns};
pub use generate::prompts::{ModelOptions, PromptsOptions, write_prompts};
pub use generate::translate::TranslationModel;
pub use net::provider::{Sampling, Server};
pub use packs::{
    CheckOptions, DraftedLocale, LocaleCheck, RecipeCoverage, SuggestedBuild, builtin_locales, check_locale,
    check_locale_with, export_locale, export_locale_for, import_locale, import_locale_with, new_locale,
    translate_locale, translate_locale_for,
};
