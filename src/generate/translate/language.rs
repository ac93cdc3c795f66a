//! The language that is translated into: its name, and the script that it is written in.

use icu_locale::{LanguageIdentifier, LocaleExpander};
use unicode_script::{Script, UnicodeScript};

use crate::base::error::{Location, Result};
use crate::base::language_code::language_of;
use crate::generate::locale::require_code;

pub(crate) struct Language {
    /// Such as `th_TH`.
    pub locale: String,
    /// In English.
    pub name: &'static str,
    /// In the four letters of ISO 15924.
    pub script: String,
}

impl Language {
    pub fn of(locale: &str, location: &Location) -> Result<Self> {
        require_code(locale, location)?;
        let unknown = || location.error(format_args!("`{locale}` names no known language"), "write it as in th_TH");
        let mut id: LanguageIdentifier = locale.replace('_', "-").parse().map_err(|_| unknown())?;
        let code = id.language.as_str();
        let name =
            isolang::Language::from_639_1(code).or(isolang::Language::from_639_3(code)).ok_or_else(unknown)?.to_name();
        LocaleExpander::new_extended().maximize(&mut id);
        Ok(Self { locale: locale.to_owned(), name, script: id.script.ok_or_else(unknown)?.to_string() })
    }

    pub fn code(&self) -> &str {
        language_of(&self.locale)
    }

    pub fn is_in_latin_letters(&self) -> bool {
        self.script == "Latn"
    }

    pub fn has_letter(&self, letter: char) -> bool {
        match self.script.as_str() {
            "Hans" | "Hant" => letter.script() == Script::Han,
            "Jpan" => matches!(letter.script(), Script::Han | Script::Hiragana | Script::Katakana),
            "Kore" => matches!(letter.script(), Script::Han | Script::Hangul),
            other => letter.script().short_name() == other,
        }
    }
}
