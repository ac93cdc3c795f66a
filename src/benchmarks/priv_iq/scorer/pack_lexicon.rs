//! The words for answers in a language that is not built in. They come from a pack's answers.toml, and a dataset keeps
//! them, so that it can be scored without the pack.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::lexicon::{Lexicon, PhraseList};
use crate::base::config;
use crate::base::content::{File, Inputs};
use crate::base::error::{Error, Result};
use crate::base::language_code::code;
use crate::dataset::VOCABULARY;
use crate::generate::locale::{MANUAL, MissingText, Omission, Pack, PackFile};

pub(in crate::benchmarks::priv_iq) static ANSWERS_FILE: PackFile = PackFile {
    context: "Words that a scorer looks for in a model's answer.",
    is_needed_in: |language| !Lexicon::is_builtin(language),
    ..PackFile::new("answers")
};

/// What a dataset goes without if the pack lacks these words.
const PART: &str = "the words that `exact` needs to read an answer in a sentence";
const KEYS: [&str; 4] = ["leads", "conclusions", "negations", "none"];

/// content/locales/en_US/answers.toml explains the keys.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct AnswerWords {
    leads: Vec<String>,
    conclusions: Vec<String>,
    negations: Vec<String>,
    none: Vec<String>,
}

/// The file that a dataset keeps for those of `packs` that need one. A pack that lacks the words joins `omissions`.
pub(in crate::benchmarks::priv_iq) fn vocabulary_of<'a>(
    packs: impl Iterator<Item = &'a Pack>,
    omissions: &mut Vec<Omission>,
    inputs: &mut Inputs,
) -> Result<Option<File>> {
    let mut by_locale = BTreeMap::<&str, AnswerWords>::new();
    for pack in packs.filter(|pack| (ANSWERS_FILE.is_needed_in)(&pack.settings.language)) {
        let locale = &pack.settings.code;
        match MissingText::first_of(&KEYS, &ANSWERS_FILE.read(&pack.folder, inputs)?, ANSWERS_FILE.name) {
            Some(missing) => omissions.push(Omission { part: PART.to_owned(), locale: locale.clone(), missing }),
            None => {
                let file = pack.folder.file(&ANSWERS_FILE.file_name(), inputs)?;
                by_locale.insert(locale, config::read(&file, MANUAL)?);
            }
        }
    }
    if by_locale.is_empty() {
        return Ok(None);
    }
    let text = toml::to_string(&by_locale).map_err(Error::encode("TOML"))?;
    Ok(Some(File { name: VOCABULARY.to_owned(), bytes: text.into_bytes().into() }))
}

/// The lexicons in a file from [`vocabulary_of`], by their languages' codes.
pub(super) fn read(file: &File) -> Result<BTreeMap<String, Lexicon>> {
    let by_locale: BTreeMap<String, AnswerWords> = config::read(file, "build the dataset again")?;
    let lexicon = |words: AnswerWords| {
        let mut lexicon = Lexicon::default();
        lexicon.leads = PhraseList::of(&words.leads);
        lexicon.conclusions = PhraseList::of(&words.conclusions);
        lexicon.negations = PhraseList::of(&words.negations);
        lexicon.numbers = vec![PhraseList::default()];
        lexicon.doubtful_numbers = vec![PhraseList::of(&words.none)];
        lexicon
    };
    Ok(by_locale.into_iter().filter_map(|(locale, words)| Some((code(&locale)?, lexicon(words)))).collect())
}
