//! The words for answers in a language that is not built in. They come from a pack's answers.toml, and a dataset keeps
//! them, so that it can be scored without the pack.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::lexicon::{Lexicon, PhraseList};
use crate::base::config;
use crate::base::content::{File, Folder, Inputs};
use crate::base::error::{Error, Result};
use crate::base::language_code::code;
use crate::dataset::VOCABULARY;
use crate::generate::locale::{MissingText, Omission, Pack, PackFile, Texts, language_of_pack};

pub(in crate::benchmarks::priv_iq) static ANSWERS_FILE: PackFile = PackFile {
    context: "Words that a scorer looks for in a model's answer.",
    is_needed_in: |language| !Lexicon::is_builtin(language),
    ..PackFile::new("answers")
};

/// What a dataset goes without if the pack lacks these words.
const PART: &str = "the words that `exact` needs to read an answer in a sentence";
const ANSWERS_MANUAL: &str = "see `privforge manual judges`";
const KEYS: [&str; 5] = ["leads", "conclusions", "negations", "noun_negations", "none"];

/// content/locales/en_US/answers.toml explains the keys.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct AnswerWords {
    leads: Vec<String>,
    conclusions: Vec<String>,
    negations: Vec<String>,
    noun_negations: Vec<String>,
    none: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    synonyms: BTreeMap<String, Vec<String>>,
}

impl From<AnswerWords> for Lexicon {
    fn from(words: AnswerWords) -> Self {
        let mut lexicon = Self::default();
        lexicon.leads = PhraseList::of(&words.leads);
        lexicon.conclusions = PhraseList::of(&words.conclusions);
        lexicon.negations = PhraseList::of(&words.negations);
        lexicon.noun_negations = PhraseList::of(&words.noun_negations);
        lexicon.numbers = vec![PhraseList::default()];
        lexicon.doubtful_numbers = vec![PhraseList::of(&words.none)];
        for (option, mut names) in words.synonyms {
            names.push(option.clone());
            lexicon.terms.insert(option, PhraseList::of(&names));
        }
        lexicon
    }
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
                by_locale.insert(locale, config::read(&file, ANSWERS_MANUAL)?);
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
    Ok(by_locale.into_iter().filter_map(|(locale, words)| Some((code(&locale)?, words.into()))).collect())
}

/// The language and the lexicon of a pack, from its answers.toml or a copy beside that.
pub(super) fn of_pack_file(path: &Path) -> Result<(String, Lexicon)> {
    let file = File::read(path)?;
    let folder = Folder::Disk(Path::new(".").join(path.parent().unwrap_or(Path::new(""))));
    let language = code(&language_of_pack(&folder)?).ok_or_else(|| {
        let hint = "for Priv-IQ, give the answers.toml of a pack that you added, in the folder of its pack.toml";
        file.location().error("its language is not known", hint)
    })?;
    if let Some(missing) = MissingText::first_to_do(&Texts::read(&file)?, ANSWERS_FILE.name) {
        return Err(file.location().key(missing.key).error("this is not translated yet", "translate it"));
    }
    Ok((language, config::read::<AnswerWords>(&file, ANSWERS_MANUAL)?.into()))
}
