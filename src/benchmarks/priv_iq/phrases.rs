//! The texts of a pack's priv-iq.toml, and which of the English ones it lacks.

use std::collections::BTreeMap;

use crate::base::content::{ENGLISH_PACK, Folder, Inputs, LOCALES};
use crate::base::error::{Location, Result, suggest};
use crate::base::pattern::{Pattern, SEX};
use crate::generate::locale::{Drawn, Grammar, MissingText, PackFile, is_untranslated};

pub(super) static PHRASES_FILE: PackFile = PackFile {
    context: "A text of an exam on privacy: a question if its key has `ask`, and otherwise words in an image or an answer.",
    has_fixed_length: |list| list != "ask",
    blank_is_missing: true,
    drawn: |key| if key.contains(".ask[") { Drawn::Never } else { Drawn::Printed },
    ..PackFile::new("priv-iq")
};

/// Lists of texts by their keys. A single text is a list of one.
type Lists = BTreeMap<String, Vec<Entry>>;

struct Entry {
    /// With its position if it is in a list, as in `words.counts[9]`.
    key: String,
    text: String,
}

/// A pack's file beside the English one, not yet checked.
pub(super) struct Phrases {
    pub location: Location,
    own: Lists,
    english: Lists,
}

impl Phrases {
    /// A pack with no such file lacks every text.
    pub fn read(folder: &Folder, inputs: &mut Inputs) -> Result<Self> {
        let location = PHRASES_FILE.location_in(&folder.location());
        let english = lists(&LOCALES.folder(ENGLISH_PACK, &location)?, inputs)?;
        Ok(Self { own: lists(folder, inputs)?, english, location })
    }

    /// The texts that en_US has under `key`.
    pub fn english(&self, key: &str) -> Option<Vec<String>> {
        Some(self.english.get(key)?.iter().map(|entry| entry.text.clone()).collect())
    }

    /// The first text that the pack lacks in the lists called `keys`.
    pub fn first_missing(&self, keys: &[String]) -> Option<MissingText> {
        let key = keys.iter().find_map(|key| self.missing_in(key))?;
        Some(MissingText { file: PHRASES_FILE.name, key: key.to_owned() })
    }

    fn missing_in<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        let Some(entries) = self.own.get(key) else { return Some(key) };
        let untranslated = entries.iter().find(|entry| is_untranslated(&entry.text));
        let past_the_end = self.english[key].get(entries.len()).filter(|_| !is_question(key));
        untranslated.or(past_the_end).map(|entry| entry.key.as_str())
    }

    /// The lists that are complete. Each must match the English one in length and placeholders, since the kinds read
    /// lists by position and fill the same placeholders in every language.
    pub fn patterns(&self, grammar: &Grammar) -> Result<BTreeMap<String, Vec<Pattern>>> {
        let mut complete = BTreeMap::new();
        for (key, entries) in &self.own {
            let location = self.location.key(key);
            let unknown = || location.error("unknown key", suggest(key, self.english.keys()));
            let models = self.english.get(key).ok_or_else(unknown)?;
            if self.missing_in(key).is_some() {
                continue;
            }
            location.require(
                entries.len() == models.len() || is_question(key),
                format_args!("there are {} texts, and en_US has {}", entries.len(), models.len()),
                "remove the texts that have no counterpart in en_US",
            )?;
            let pairs = entries.iter().zip(models.iter().cycle());
            let patterns = pairs.map(|(entry, model)| self.pattern(entry, model, grammar));
            complete.insert(key.clone(), patterns.collect::<Result<_>>()?);
        }
        Ok(complete)
    }

    fn pattern(&self, entry: &Entry, model: &Entry, grammar: &Grammar) -> Result<Pattern> {
        let location = self.location.key(&entry.key);
        let (pattern, model) = (Pattern::parse(&entry.text, &location)?, Pattern::parse(&model.text, &location)?);
        grammar.require_classes(&pattern, &location)?;
        let needed: Vec<&str> = model.placeholders().collect();
        let is_about_a_person = needed.iter().any(|name| ["name", "person"].contains(name));
        pattern.check(&needed, if is_about_a_person { &[SEX] } else { &[] }, &location)?;
        Ok(pattern)
    }
}

/// The wordings of a question are the only lists that may have any length.
fn is_question(key: &str) -> bool {
    key.ends_with(".ask")
}

fn lists(folder: &Folder, inputs: &mut Inputs) -> Result<Lists> {
    let mut lists = Lists::new();
    for (key, text) in PHRASES_FILE.read(folder, inputs)?.list() {
        let list = key.split('[').next().unwrap_or(&key).to_owned();
        lists.entry(list).or_default().push(Entry { key, text });
    }
    Ok(lists)
}
