//! Any benchmark's items beside their translations, as one dataset.

mod input;
mod parallel;

use std::collections::HashMap;
use std::path::PathBuf;

use input::Input;
use serde::{Deserialize, Serialize};

use super::derived::{self, Derivation};
use super::{Benchmark, card_text, resolved};
use crate::base::config::Keys;
use crate::base::content::{Inputs, sha256};
use crate::base::error::{Location, Result};
use crate::base::progress::Progress;
use crate::base::text::{code_span, number};
use crate::dataset::row::record;
use crate::dataset::table::ReadOptions;
use crate::dataset::{Blueprint, Description, Split};
use crate::generate::translate::{Glossary, Language, Original, TranslationModel, Translator};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/translate.toml"));
const TRANSLATIONS: &str = "translations";
const TAGS: &[&str] = &["privacy", "benchmark", "translation"];

pub(super) static BENCHMARK: Benchmark = Benchmark {
    can_be_split: false,
    path_keys: &["input", "replies", "glossary"],
    ..Benchmark::new("translate", RECIPE_TEXT, plan, None)
};

/// What to translate, and into which language.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TranslateOptions {
    /// A dataset, a JSON object of items by id beside `images/`, or a table of `id, prompt, answer, image`.
    pub input: PathBuf,
    /// A locale, such as `th_TH`. It needs no pack.
    pub to: String,
    /// The split of the items; by default the first, or `test` in place of `train`.
    pub split: Option<String>,
    /// The model that translates.
    pub model: TranslationModel,
    /// How to read a table of items.
    #[serde(skip)]
    pub reading: ReadOptions,
}

impl TranslateOptions {
    /// For the default split of `input`.
    pub fn new(input: impl Into<PathBuf>, to: impl Into<String>, model: TranslationModel) -> Self {
        Self { input: input.into(), to: to.into(), split: None, model, reading: ReadOptions::default() }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    benchmark: String,
    name: String,
    license: String,
    seed: u64,
    translate: TranslateOptions,
}

record! {
    /// The last attempt at one text.
    struct TranslationRow {
        english: String,
        translation: String,
        back_translation: String,
        /// Why it was not used.
        fault: Option<String>,
        doubt: Option<String>,
    }
}

fn plan(keys: &Keys, inputs: &mut Inputs, progress: &dyn Progress) -> Result<Blueprint> {
    let Settings { name, license, translate: options, .. } = keys.read()?;
    of(&options, Some((name, license)), inputs, progress)
}

/// Without a name and a licence, or with an empty licence, it takes them from its input.
pub(crate) fn of(
    options: &TranslateOptions,
    named: Option<(String, String)>,
    inputs: &mut Inputs,
    progress: &dyn Progress,
) -> Result<Blueprint> {
    let language = Language::of(&options.to, &Location::new("<option to>"))?;
    let input = Input::read(options, &language, inputs)?;
    let glossary = Glossary::read(options.model.glossary.as_deref(), inputs)?;
    let rows =
        translated(input.texts(), &Translator { model: &options.model, language: &language, glossary, progress })?;
    let sound = rows.iter().filter(|row| row.fault.is_none());
    let sound: HashMap<&str, &str> = sound.map(|row| (row.english.as_str(), row.translation.as_str())).collect();
    let (items, failed) = parallel::items(&input, &sound, &language)?;
    let first_fault = rows.iter().find_map(|row| row.fault.as_deref()).unwrap_or_default();
    let problem = format_args!("no item's translation passed the checks; for the first text, {first_fault}");
    Location::new(&options.model.name).require(failed.len() < input.english.len(), problem, "try a stronger model")?;
    // The same recipe gives other translations once the file of replies is gone.
    let all: String = rows.iter().map(|row| format!("{}\0{:?}\0", row.translation, row.fault)).collect();
    inputs.0.insert(TRANSLATIONS.to_owned(), sha256(all.as_bytes()));

    let [done, wanted] = [input.english.len() - failed.len(), input.english.len()].map(number);
    let report = format!("{} translated {done} of {wanted} items into {}.", options.model.name, language.name);
    let (mut notes, warnings) = messages(&rows, &failed);
    let others = input.items.len() - input.english.len();
    if others > 0 {
        notes.push(format!("items in another language than English, which stay as they are: {}", number(others)));
    }
    let summary = format!("The items of {} in English and {}.", code_span(&input.name), language.name);
    let mut splits =
        vec![Split::of_table("items", &input.split, items), Split::of_rows(TRANSLATIONS, &options.to, rows)];
    let (name, license) = named.unwrap_or((format!("{}-{}", input.name, options.to), String::new()));
    let recipe = |license, input| {
        let translate = TranslateOptions { input, ..options.clone() };
        resolved(&Settings { benchmark: BENCHMARK.name.to_owned(), name, license, seed: 0, translate })
    };
    let mut blueprint = if let Some(parent) = &input.parent {
        let others = derived::other_tables(parent, &["items"]);
        let previews = derived::previews(others.iter());
        splits.extend(others.into_iter().map(derived::as_in_parent).collect::<Result<Vec<_>>>()?);
        let card = concat!(include_str!("card.md"), "## The parent's card\n\n{parent}\n");
        let derivation = Derivation {
            parent,
            table: "items",
            splits: vec![&input.split],
            tags: TAGS,
            summary,
            card,
            report,
            notes,
            warnings,
        };
        derivation.blueprint(recipe(derived::license(license, parent)?, parent.folder.clone())?, splits, previews)?
    } else {
        if !input.pages.is_empty() {
            splits.push(Split::of_rows("pages", &input.split, input.pages.clone()));
        }
        let body = card_text(include_str!("card.md"), &[("report", &report), ("notes", &warnings.concat())])?;
        let description = Description { languages: vec!["en".to_owned()], tags: TAGS, summary, body };
        let license = if license.is_empty() { "other".to_owned() } else { license };
        Blueprint { notes, warnings, ..Blueprint::new(recipe(license, options.input.clone())?, splits, description) }
    };
    blueprint.description.languages.push(language.code().to_owned());
    Ok(blueprint)
}

/// Those that failed come first, and then the doubtful ones.
fn translated(originals: Vec<Original>, translator: &Translator<'_>) -> Result<Vec<TranslationRow>> {
    let drafts = translator.translate(&originals, |_, _| None)?;
    let rows = originals.into_iter().zip(drafts).map(|(original, draft)| TranslationRow {
        english: original.text,
        translation: draft.text,
        back_translation: draft.back,
        fault: draft.fault,
        doubt: draft.doubt,
    });
    let mut rows: Vec<TranslationRow> = rows.collect();
    rows.sort_by_key(|row| (row.fault.is_none(), row.doubt.is_none()));
    Ok(rows)
}

/// The notes and the warnings. `failed` has the ids of the items that were not translated.
fn messages(rows: &[TranslationRow], failed: &[&str]) -> (Vec<String>, Vec<String>) {
    let doubtful = rows.iter().filter(|row| row.fault.is_none() && row.doubt.is_some()).count();
    let note = format!(
        "texts that a reviewer should read first, by their `doubt` in the table `{TRANSLATIONS}`: {}",
        number(doubtful)
    );
    let warning = format!(
        "items that are only in English, because a translation of one of their texts failed the checks: {} ({}). The \
         table `{TRANSLATIONS}` has each `fault`",
        number(failed.len()),
        crate::base::text::clipped(&failed.join(", "), 300)
    );
    (Vec::from_iter((doubtful > 0).then_some(note)), Vec::from_iter((!failed.is_empty()).then_some(warning)))
}
