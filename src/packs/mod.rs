//! A translator's tools: making, checking and exchanging locale packs.
//! Imports `build` and all below it. It learns of the benchmarks' files from the registry.

mod check;
mod country;
mod draft;
mod scaffold;
mod scope;
mod sheet;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use check::{CheckOptions, LocaleCheck, RecipeCoverage, SuggestedBuild, check_locale, check_locale_with};
pub use draft::{DraftedLocale, translate_locale, translate_locale_for};
pub use scaffold::new_locale;
use scope::Scope;
pub use sheet::{export_locale, export_locale_for, import_locale, import_locale_with};

use crate::base::content::{ENGLISH_PACK, Folder, Inputs, LOCALES};
use crate::base::error::{Location, Result};
use crate::base::output;
use crate::base::pattern::Pattern;
use crate::base::text::regex;
use crate::benchmarks::registry::pack_files;
use crate::generate::locale::{
    AFFAIRS_FILE, Grammar, LABELS_FILE, PackFile, TODO, Texts, is_still_english, language_of_pack,
};
use crate::generate::page::builtin_labels;

/// The codes of the built-in locale packs.
pub fn builtin_locales() -> impl Iterator<Item = &'static str> {
    LOCALES.names()
}

fn open(name: &str) -> Result<Folder> {
    LOCALES.folder(name, &Location::new("locale"))
}

/// The folder of the pack that the user called `name`, unless it is a built-in one.
fn writable<'a>(pack: &'a Folder, name: &str) -> Result<&'a Path> {
    let Folder::Disk(path) = pack else {
        let hint = format_args!("copy it with `privforge locale new {name}`, and name the copy as ./{name}");
        return Err(pack.location().error("a built-in pack cannot be changed", hint));
    };
    Ok(path)
}

/// One of a pack's files of texts, beside the English one.
struct TextFile {
    spec: &'static PackFile,
    location: Location,
    /// The pack's texts. Each that it lacks is added in English and marked as still to do.
    texts: Texts,
    /// The English texts by key.
    english: BTreeMap<String, String>,
    /// The same as a TOML document, whose comments are a translator's context.
    english_file: Texts,
    /// The keys of the texts that the file itself marks as still to do.
    marked_to_do: BTreeSet<String>,
    /// The texts that [`Self::list`] gives.
    scope: Scope,
}

impl TextFile {
    fn all(folder: &Folder, scope: &Scope) -> Result<Vec<Self>> {
        let has = |name: &str| folder.optional(name, &mut Inputs::default()).map(|file| file.is_some());
        let (language, mut all) = (language_of_pack(folder)?, Vec::new());
        for spec in pack_files().into_iter().filter(|spec| (spec.is_needed_in)(&language)) {
            if !spec.is_optional || has(&spec.file_name())? {
                let texts = spec.read(folder, &mut Inputs::default())?;
                all.push(Self {
                    scope: scope.clone(),
                    ..Self::new(spec, texts, folder.location(), has(AFFAIRS_FILE)?)?
                });
            }
        }
        Ok(all)
    }

    fn new(spec: &'static PackFile, mut texts: Texts, folder: Location, with_documents: bool) -> Result<Self> {
        let mut english = spec.read(&open(ENGLISH_PACK)?, &mut Inputs::default())?;
        if spec.name == LABELS_FILE.name {
            english.0.extend(builtin_labels(with_documents)?.into_iter().map(|label| (label.clone(), label)));
        }
        let (by_key, english_file) = (english.by_key(), english.clone());
        english.edit(|key, text| ((spec.is_language)(key) && !text.is_empty()).then(|| format!("{TODO}{text}")));
        english.0.retain(|key, _| (spec.is_expected)(key));
        let marked_to_do =
            texts.list().into_iter().filter(|(_, text)| text.starts_with(TODO)).map(|(key, _)| key).collect();
        texts.complete(&english, spec.has_fixed_length);
        let location = spec.location_in(&folder);
        Ok(Self { spec, location, texts, english: by_key, english_file, marked_to_do, scope: Scope::whole() })
    }

    /// Each key and text that is language, and in the scope.
    fn list(&self) -> Vec<(String, String)> {
        let is_listed = |key: &str| (self.spec.is_language)(key) && self.scope.has_text(self.spec, key);
        self.texts.list().into_iter().filter(|(key, _)| is_listed(key)).collect()
    }

    /// The English that `text` translates, if it is a translation.
    fn source<'a>(&'a self, key: &'a str, text: &'a str) -> Option<&'a str> {
        let parallel = self.english.get(key).map(String::as_str).filter(|_| self.spec.is_translation);
        // A label's key is its English, even if it belongs to a template of the user's.
        text.strip_prefix(TODO).or(parallel).or((self.spec.name == LABELS_FILE.name).then_some(key))
    }

    fn is_missing(&self, text: &str) -> bool {
        text.starts_with(TODO) || (self.spec.blank_is_missing && text.trim().is_empty())
    }

    /// As a sheet and the lists of reviews and doubts have it.
    fn name_of(&self, key: &str) -> String {
        format!("{}:{key}", self.spec.name)
    }

    /// What a translator should know about the text under `key`.
    fn context(&self, key: &str) -> String {
        if self.spec.name == LABELS_FILE.name {
            return self.spec.context.to_owned();
        }
        format!("{} Its key is {key}. {}", self.spec.context, self.english_file.comments(key)).trim_end().to_owned()
    }

    /// Takes in those of `changes` that are its own, and writes itself into the folder `pack` if there are any.
    fn update(&mut self, changes: &BTreeMap<String, String>, pack: &Path) -> Result<()> {
        let (name, mut is_changed) = (self.spec.name, false);
        self.texts.edit(|key, _| changes.get(&format!("{name}:{key}")).inspect(|_| is_changed = true).cloned());
        if !is_changed {
            return Ok(());
        }
        // What the file lacked, and nobody tried to translate, is not written back as to do.
        let is_own = |key: &str| self.marked_to_do.contains(key) || changes.contains_key(&self.name_of(key));
        let mut texts = self.texts.clone();
        texts.remove_if_all(|key, text| text.starts_with(TODO) && !is_own(key));
        output::update(&pack.join(self.spec.file_name()), texts.0.to_string().as_bytes())
    }

    fn is_still_english(&self, key: &str, text: &str) -> bool {
        self.source(key, text).is_some_and(|english| is_still_english(text, english))
    }

    /// The keys of the texts of two or more words that are the same as the English.
    fn keys_left_in_english(&self) -> Vec<String> {
        let is_english = |(key, text): &(String, String)| {
            self.source(key, text) == Some(text) && regex!("[a-z]{3,} [a-z]{3}").is_match(text)
        };
        self.list().into_iter().filter(is_english).map(|(key, _)| key).collect()
    }

    /// Fails unless `text` is translated and has the placeholders of the English under `key`.
    fn check(&self, key: &str, text: &str, grammar: &Grammar, location: &Location) -> Result<()> {
        // An entry past the end of the English list is compared with that list's first.
        let first = regex!(r"\[\d+\]").replace_all(key, "[0]");
        let model = self.english.get(key).or(self.english.get(first.as_ref())).map_or(key, String::as_str);
        location.require(
            !text.starts_with(TODO) && (model.is_empty() || !text.trim().is_empty()),
            "missing",
            "translate it",
        )?;
        let (pattern, model) = (Pattern::parse(text, location)?, Pattern::parse(model, location)?);
        grammar.require_classes(&pattern, location)?;
        let needed: Vec<&str> = model.placeholders().collect();
        pattern.check(&needed, self.spec.optional_placeholders, location)
    }
}
