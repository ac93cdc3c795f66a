//! What a translator's tools need to know about each of a pack's files of texts.

use super::is_english;
use super::texts::{Texts, is_still_english};
use crate::base::content::{ENGLISH_PACK, Folder, Inputs, LOCALES};
use crate::base::error::{Location, Result};
use crate::base::pattern::SEX;

/// How a text reaches a page, which decides the fonts that must have its characters.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Drawn {
    /// It is in no image, as with a prompt.
    Never,
    /// It is part of a blank form or of a scene.
    Printed,
    /// It is a value that is typed or handwritten into a form.
    FilledIn,
}

/// Describes one TOML file of a pack. Start from [`PackFile::new`].
pub(crate) struct PackFile {
    /// Without `.toml`.
    pub name: &'static str,
    /// What one of its texts is, for a translator.
    pub context: &'static str,
    /// Whether a pack is expected to have the file only once it has begun it.
    pub is_optional: bool,
    /// Whether a pack in the language with this code needs the file.
    pub is_needed_in: fn(&str) -> bool,
    /// Whether no person can be made while one of its texts is missing.
    pub is_required: bool,
    /// Whether each text translates the English one with the same key. A country's streets do not.
    pub is_translation: bool,
    /// Whether the text under a key is language, and not a code or a format.
    pub is_language: fn(&str) -> bool,
    /// Whether a pack is expected to have a top-level key that the English pack has.
    pub is_expected: fn(&str) -> bool,
    /// Whether the list with this name must be as long as the English one.
    pub has_fixed_length: fn(&str) -> bool,
    /// Whether a blank text counts as missing. Otherwise it is a fault, unless the English is blank too.
    pub blank_is_missing: bool,
    /// The placeholders that a text may have although the English does not.
    pub optional_placeholders: &'static [&'static str],
    /// Words that a scorer looks for in English, whatever the pack's language.
    pub kept_in_english: &'static [&'static str],
    pub drawn: fn(&str) -> Drawn,
}

impl PackFile {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            context: "",
            is_optional: false,
            is_needed_in: |_| true,
            is_required: false,
            is_translation: true,
            is_language: |_| true,
            is_expected: |_| true,
            has_fixed_length: |_| false,
            blank_is_missing: false,
            optional_placeholders: &[SEX],
            kept_in_english: &[],
            drawn: |_| Drawn::Never,
        }
    }

    pub fn file_name(&self) -> String {
        format!("{}.toml", self.name)
    }

    /// Where this file is in the pack at `folder`.
    pub fn location_in(&self, folder: &Location) -> Location {
        Location::new(format_args!("{folder}/{}", self.file_name()))
    }

    /// Fails if the pack in `folder`, which is not in English, still has one of these texts in English.
    pub fn require_translated(&self, folder: &Folder) -> Result<()> {
        if !matches!(folder, Folder::Disk(_)) || is_english(folder)? {
            return Ok(());
        }
        let (location, inputs) = (self.location_in(&folder.location()), &mut Inputs::default());
        let english = self.read(&LOCALES.folder(ENGLISH_PACK, &location)?, inputs)?.by_key();
        let is_left = |(key, text): &(String, String)| {
            (self.is_language)(key) && english.get(key).is_some_and(|own| is_still_english(text, own))
        };
        match self.read(folder, inputs)?.list().into_iter().find(is_left) {
            Some((key, _)) => Err(location
                .key(key)
                .error("this is still English", "translate it; `privforge locale check` lists all such texts")),
            None => Ok(()),
        }
    }

    /// This file's texts in the pack in `folder`. There are none if the pack has no such file.
    pub fn read(&self, folder: &Folder, inputs: &mut Inputs) -> Result<Texts> {
        folder.optional(&self.file_name(), inputs)?.map_or(Ok(Texts::default()), |file| Texts::read(&file))
    }
}

pub(crate) static SETTINGS_FILE: PackFile = PackFile {
    context: "The country's name, or a title that goes with a person's name.",
    is_required: true,
    is_language: |key| key == "country" || key.starts_with("titles."),
    is_expected: |key| ["country", "titles"].contains(&key),
    drawn: |_| Drawn::FilledIn,
    ..PackFile::new("pack")
};

pub(crate) static LABELS_FILE: PackFile = PackFile {
    context: "A label or a sentence that is printed on a form. Keep it short.",
    is_needed_in: |language| language != "en",
    blank_is_missing: true,
    drawn: |_| Drawn::Printed,
    ..PackFile::new("labels")
};

pub(crate) static LIFE_FILE: PackFile = PackFile {
    context: "A value that an invented person writes on a form, such as a street, a school or a job.",
    is_required: true,
    is_translation: false,
    is_language: |key| !key.ends_with("].id") && !key.ends_with("].degree"),
    is_expected: |key| key != "conditions",
    drawn: |_| Drawn::FilledIn,
    ..PackFile::new("life")
};

pub(crate) static AFFAIRS_TEXTS: PackFile = PackFile {
    context: "The name of an invented organisation, or words on a bank statement.",
    is_optional: true,
    is_translation: false,
    drawn: |_| Drawn::FilledIn,
    ..PackFile::new("affairs")
};
