//! Each language's words for answers, from content/vocabularies/answers/. Its en.toml explains the keys.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Deserializer};

use super::words::{Phrase, fold, phrase};
use crate::base::config;
use crate::base::content::VOCABULARIES;
use crate::base::error::Result;

const FOLDER: &str = "answers";
/// What is left of a word without its ending has at least so many letters.
const SHORTEST_STEM: usize = 3;

#[derive(Default)]
pub(super) struct PhraseList(pub Vec<Phrase>);

impl PhraseList {
    pub fn of(texts: &[String]) -> Self {
        Self(texts.iter().map(|text| phrase(text)).collect())
    }
}

impl<'de> Deserialize<'de> for PhraseList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::of(&Vec::deserialize(deserializer)?))
    }
}

fn folded<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<String>::deserialize(deserializer)?.iter().map(|text| fold(text)).collect())
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lexicon {
    pub yes: PhraseList,
    pub no: PhraseList,
    pub opening_yes: PhraseList,
    pub opening_no: PhraseList,
    pub leads: PhraseList,
    pub conclusions: PhraseList,
    pub negations: PhraseList,
    #[serde(default)]
    pub noun_negations: PhraseList,
    /// From 0 up.
    pub numbers: Vec<PhraseList>,
    pub doubtful_numbers: Vec<PhraseList>,
    pub large_numbers: PhraseList,
    #[serde(deserialize_with = "folded")]
    endings: Vec<String>,
    #[serde(deserialize_with = "folded")]
    prefixes: Vec<String>,
    #[serde(deserialize_with = "folded")]
    unrelated: Vec<String>,
    common_words: PhraseList,
    /// The names of each column.
    pub terms: BTreeMap<String, PhraseList>,
    /// For each technique's code, its name and then its other forms.
    pub techniques: BTreeMap<String, PhraseList>,
    /// Every word that shows a text to be in this language.
    #[serde(skip)]
    pub known_words: HashSet<String>,
}

impl Lexicon {
    pub fn is_builtin(language: &str) -> bool {
        VOCABULARIES.files_in(FOLDER).iter().any(|(code, _)| *code == language)
    }

    /// By their languages' codes.
    pub fn load_all() -> Result<BTreeMap<&'static str, Self>> {
        let mut all = BTreeMap::new();
        for (code, file) in VOCABULARIES.files_in(FOLDER) {
            let mut own: Self = config::read(&file, "see content/vocabularies/answers/en.toml")?;
            let lists = [&own.common_words, &own.yes, &own.no, &own.leads, &own.conclusions, &own.negations];
            let lists = lists.into_iter().chain(&own.numbers).chain(&own.doubtful_numbers).chain(own.terms.values());
            own.known_words =
                lists.flat_map(|list| list.0.iter().flatten()).filter(|word| word.len() > 1).cloned().collect();
            all.insert(code, own);
        }
        Ok(all)
    }

    /// Whether `word` is `wanted`, perhaps with something joined before it.
    pub fn is_with_prefix(&self, word: &str, wanted: &str) -> bool {
        self.without_prefixes(word).any(|word| word == wanted)
    }

    /// Whether `word` is `wanted` in any case or number.
    pub fn is_form_of(&self, word: &str, wanted: &str) -> bool {
        if word == wanted {
            return true;
        }
        // Every form has the stem's first letters, which rules out most words at once.
        let start = wanted.char_indices().nth(SHORTEST_STEM).map_or(wanted, |(at, _)| &wanted[..at]);
        let forms = self.without_prefixes(word).filter(|word| word.starts_with(start) && !self.is_unrelated(word));
        forms.flat_map(|word| self.stems(word)).any(|stem| self.stems(wanted).any(|other| other == stem))
    }

    fn is_unrelated(&self, word: &str) -> bool {
        self.unrelated.iter().any(|other| other == word)
    }

    fn without_prefixes<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        let stripped = self.prefixes.iter().filter_map(|prefix| word.strip_prefix(prefix));
        [word].into_iter().chain(stripped.filter(|_| !self.is_unrelated(word)))
    }

    fn stems<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        let stems = self.endings.iter().filter_map(|ending| word.strip_suffix(ending));
        [word].into_iter().chain(stems.filter(|stem| stem.chars().count() >= SHORTEST_STEM))
    }
}
