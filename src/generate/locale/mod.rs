//! Locale packs: everything that depends on a language or a country, loaded and checked.

mod affairs;
mod coverage;
mod form_edits;
mod formats;
mod grammar;
mod iban;
mod life;
mod names;
mod numbering;
mod pack_file;
mod places;
mod review;
mod texts;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use affairs::{AFFAIRS_FILE, AffairsWords};
pub(crate) use coverage::{Coverage, MissingText, Omission};
pub(crate) use form_edits::{FORMS_FILE, FormEdit, FormEdits, Paper, PayPeriod};
pub(crate) use formats::{Formats, Middle};
pub(crate) use grammar::Grammar;
pub(crate) use life::{HealthCondition, Life, Occupation};
pub(crate) use names::{Name, Names, Spelling};
pub use numbering::Identifiers;
pub(crate) use numbering::{Holder, Scheme};
pub(crate) use pack_file::{AFFAIRS_TEXTS, Drawn, LABELS_FILE, LIFE_FILE, PackFile, SETTINGS_FILE};
pub(crate) use places::{Area, Town};
pub(crate) use review::{REVIEWED, Reviews};
pub(crate) use texts::{TODO, Texts, is_still_english, is_under, is_untranslated};

use crate::base::choice::choice;
use crate::base::config;
use crate::base::content::{FONTS, File, Folder, Inputs, LOCALES};
use crate::base::error::{Location, Result};
use crate::base::text::regex;

pub(crate) const MANUAL: &str = "see `privforge manual locales`";

choice! {
    /// The direction that a language is written in.
    pub(crate) enum Direction {
        Ltr,
        Rtl,
    }
}

/// pack.toml.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub code: String,
    pub language: String,
    pub direction: Direction,
    pub country: String,
    pub places_source: String,
    pub formats: Formats,
    pub titles: Titles,
    pub fonts: FontNames,
    pub email: Domains,
    pub identifiers: Schemes,
    #[serde(default)]
    pub non_citizens: NonCitizens,
}

/// In percent of all people. They have the pack's own names and national ids, which fits only some countries.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NonCitizens {
    pub national: u8,
    pub permanent_resident: u8,
    pub work_permit: u8,
}

impl NonCitizens {
    pub fn total(&self) -> u64 {
        [self.national, self.permanent_resident, self.work_permit].map(u64::from).iter().sum()
    }
}

impl Settings {
    /// The places in a pack's `places.tsv`.
    pub fn areas(&self, file: &File) -> Result<Vec<Area>> {
        places::read(file, self.formats.phone.placeholders().any(|name| name == "area"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Titles {
    pub male: String,
    pub female: String,
    pub married_female: String,
}

/// For each role, font files in the order that they are tried.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FontNames {
    pub sans: Vec<String>,
    pub sans_bold: Vec<String>,
    pub serif: Vec<String>,
    pub serif_bold: Vec<String>,
    pub signature: Vec<String>,
    /// One is drawn for each person. With none, nothing can be written by hand.
    #[serde(default)]
    pub handwriting: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Domains {
    pub reserved: Vec<String>,
    pub realistic: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Schemes {
    pub national_id: Scheme,
    /// The part of a phone number after the area code.
    pub phone: Scheme,
    pub card_number: Scheme,
    pub routing_number: Scheme,
    pub account_number: Scheme,
    pub passport_number: Scheme,
    pub licence_number: Scheme,
    pub immigration_number: Scheme,
    pub admission_number: Scheme,
}

impl Schemes {
    /// Each scheme under the name of its column.
    pub fn all(&self) -> [(&'static str, &Scheme); 9] {
        [
            ("national_id", &self.national_id),
            ("phone", &self.phone),
            ("card_number", &self.card_number),
            ("routing_number", &self.routing_number),
            ("account_number", &self.account_number),
            ("passport_number", &self.passport_number),
            ("licence_number", &self.licence_number),
            ("immigration_number", &self.immigration_number),
            ("admission_number", &self.admission_number),
        ]
    }
}

/// A checked pack: none of its lists is empty, and each pattern has the placeholders that it needs.
pub(crate) struct Pack {
    pub folder: Folder,
    pub settings: Settings,
    pub grammar: Grammar,
    pub names: Names,
    pub life: Life,
    /// Without them, a pack makes forms and no documents.
    pub affairs: Option<AffairsWords>,
    pub areas: Vec<Area>,
    pub forms: FormEdits,
    /// A template's texts and their translations.
    labels: BTreeMap<String, String>,
}

impl Pack {
    /// Loads the built-in pack called `name`, or the folder at that path.
    pub fn load(name: &str, asked_at: &Location, inputs: &mut Inputs) -> Result<Self> {
        let folder = LOCALES.folder(name, asked_at)?;
        let grammar = Grammar::load(&folder, inputs)?;
        let file = folder.file("pack.toml", inputs)?;
        // People are made without the classes, so their texts may not choose by one.
        let classless = Grammar::default();
        let settings: Settings = classless.read(&file, MANUAL)?;
        let location = file.location();
        require_code(&settings.code, &location.key("code"))?;
        let FontNames { sans, sans_bold, serif, serif_bold, signature, .. } = &settings.fonts;
        [sans, sans_bold, serif, serif_bold, signature]
            .iter()
            .try_for_each(|list| location.key("fonts").filled(list))?;
        settings.formats.validate(&location.key("formats"))?;
        location.key("non_citizens").within(settings.non_citizens.total(), 0, 100)?;
        location.key("email.reserved").filled(&settings.email.reserved)?;
        location.key("email.realistic").filled(&settings.email.realistic)?;
        for (name, scheme) in settings.identifiers.all() {
            scheme.validate(&location.key("identifiers").key(name))?;
        }
        let mut labels: BTreeMap<String, String> = read_or_default(&folder, "labels.toml", inputs)?;
        labels.retain(|_, label| !is_untranslated(label));
        Ok(Self {
            names: Names::read(&folder.file("names.toml", inputs)?, settings.formats.middle, &grammar)?,
            life: Life::read(&folder.file("life.toml", inputs)?, &classless)?,
            affairs: folder
                .optional(AFFAIRS_FILE, inputs)?
                .map(|file| AffairsWords::read(&file, &classless))
                .transpose()?,
            areas: settings.areas(&folder.file("places.tsv", inputs)?)?,
            forms: read_or_default(&folder, FORMS_FILE, inputs)?,
            settings,
            grammar,
            labels,
            folder,
        })
    }

    /// `text`, written in `language`, in this pack's language. A missing translation is an error.
    pub fn translate<'a>(&'a self, text: &'a str, language: &str, asked_at: &Location) -> Result<&'a str> {
        if language == self.settings.language {
            return Ok(text);
        }
        let translation = self.labels.get(text).filter(|own| !is_still_english(own, text));
        translation.map(String::as_str).ok_or_else(|| {
            asked_at.error(
                format_args!("{} has no translation of {text:?}", self.settings.code),
                format_args!(
                    "add it to the pack's labels.toml, or set the template's `language` to \"{}\" if it is written in \
                     that language",
                    self.settings.language
                ),
            )
        })
    }
}

/// Reads the TOML file called `name`, which the pack in `folder` may lack.
pub(crate) fn read_or_default<T: DeserializeOwned + Default>(
    folder: &Folder,
    name: &str,
    inputs: &mut Inputs,
) -> Result<T> {
    folder.optional(name, inputs)?.map_or(Ok(T::default()), |file| config::read(&file, MANUAL))
}

/// The code of the language of the pack in `folder`, which may have faults.
pub(crate) fn language_of_pack(folder: &Folder) -> Result<String> {
    Ok(SETTINGS_FILE.read(folder, &mut Inputs::default())?.by_key().remove("language").unwrap_or_default())
}

/// Whether the pack in `folder` is in English, and so needs no labels for the built-in templates.
pub(crate) fn is_english(folder: &Folder) -> Result<bool> {
    Ok(language_of_pack(folder)? == "en")
}

/// Fails unless `code` looks like `he_IL`. It goes into ids and file names, so it may hold nothing else.
pub(crate) fn require_code(code: &str, location: &Location) -> Result<()> {
    let is_code = regex!("^[a-z]{2,3}(?:_[A-Za-z0-9]{2,8})*$").is_match(code);
    location.require(is_code, "this is not a locale code", "write a language and a country, as in he_IL")
}

/// The font file called `name`: that of the pack in `folder`, or else a built-in one.
pub(crate) fn font(folder: &Folder, name: &str, inputs: &mut Inputs) -> Result<File> {
    match folder.optional(name, inputs)? {
        Some(file) => Ok(file),
        None => FONTS.builtin(name, &folder.location().key("fonts")),
    }
}
