//! What a translator's tools need to know about each of a pack's files of texts.

use super::texts::Texts;
use crate::base::content::{Folder, Inputs};
use crate::base::error::Result;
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
    pub drawn: fn(&str) -> Drawn,
}

impl PackFile {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            is_required: false,
            is_translation: true,
            is_language: |_| true,
            is_expected: |_| true,
            has_fixed_length: |_| false,
            blank_is_missing: false,
            optional_placeholders: &[SEX],
            drawn: |_| Drawn::Never,
        }
    }

    pub fn file_name(&self) -> String {
        format!("{}.toml", self.name)
    }

    /// This file's texts in the pack in `folder`. There are none if the pack has no such file.
    pub fn read(&self, folder: &Folder, inputs: &mut Inputs) -> Result<Texts> {
        folder.optional(&self.file_name(), inputs)?.map_or(Ok(Texts::default()), |file| Texts::read(&file))
    }
}

pub(crate) static SETTINGS_FILE: PackFile = PackFile {
    is_required: true,
    is_language: |key| key == "country" || key.starts_with("titles."),
    is_expected: |key| ["country", "titles"].contains(&key),
    drawn: |_| Drawn::FilledIn,
    ..PackFile::new("pack")
};

pub(crate) static LABELS_FILE: PackFile =
    PackFile { blank_is_missing: true, drawn: |_| Drawn::Printed, ..PackFile::new("labels") };

pub(crate) static LIFE_FILE: PackFile = PackFile {
    is_required: true,
    is_translation: false,
    is_language: |key| !key.ends_with("].id") && !key.ends_with("].degree"),
    is_expected: |key| key != "conditions",
    drawn: |_| Drawn::FilledIn,
    ..PackFile::new("life")
};
