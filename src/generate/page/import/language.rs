//! Detects a form's language, and chooses the locale pack whose glossary reads it.

use super::glossary::Glossary;
use super::reading::Reader;
use super::vocabulary::Vocabulary;
use crate::base::content::{Inputs, LOCALES};
use crate::base::error::{Location, Result};
use crate::base::language_code::{language_of, two_letters};
use crate::generate::locale::Pack;
use crate::generate::people::PeopleOptions;

const ENGLISH: &str = "en";
/// In bytes. The detector mistakes a shorter text, such as a few labels, even where it is sure.
const LONG_ENOUGH: usize = 200;
/// How many of a form's texts are read with each glossary.
const SAMPLE: usize = 400;

/// The language that a form is in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FormLanguage {
    /// Its two-letter code, such as `de`.
    pub code: String,
    /// The locale pack whose people should fill the form, if there is one for the language.
    pub locale: Option<String>,
    /// Whether there are words for reading it. Without them, only what the form says in English is understood.
    pub has_vocabulary: bool,
}

/// The language of a form that has these `texts`, and its glossary. `locale` is the pack that the user named.
pub(super) fn choose(
    texts: &[&str],
    locale: Option<&str>,
    vocabulary: &Vocabulary,
) -> Result<(FormLanguage, Option<Glossary>)> {
    let location = Location::new("<option locale>");
    let understood = |glossary: Option<&Glossary>| {
        let reader = Reader { vocabulary, glossary };
        texts.iter().take(SAMPLE).filter(|text| reader.knows(text)).count()
    };
    let with_pack = |code: &str, locale: Option<&str>| -> Result<_> {
        let folder = locale.map(|locale| LOCALES.folder(locale, &location)).transpose()?;
        let glossary = folder.as_ref().map(Glossary::load).transpose()?.flatten();
        let has_vocabulary = glossary.is_some() || code == ENGLISH;
        Ok((FormLanguage { code: code.to_owned(), locale: locale.map(str::to_owned), has_vocabulary }, glossary))
    };
    let with_builtin_pack = |code: &str| with_pack(code, LOCALES.names().find(|locale| language_of(locale) == code));
    let all = texts.join(" ");
    let detected =
        whatlang::detect(&all).filter(|guess| guess.is_reliable()).and_then(|guess| two_letters(guess.lang()));
    let (language, glossary) = match (locale, detected.filter(|_| all.len() >= LONG_ENOUGH)) {
        (Some(locale), _) => {
            let pack = Pack::load(locale, &location, &mut Inputs::default())?;
            with_pack(&pack.settings.language, Some(locale))?
        }
        (None, Some(code)) => with_builtin_pack(code)?,
        // The glossary that understands the most labels tells their language.
        (None, None) => {
            let mut best = (with_pack(ENGLISH, Some(&PeopleOptions::default().locale))?, understood(None));
            for locale in LOCALES.names() {
                let choice = with_pack(language_of(locale), Some(locale))?;
                let count = choice.1.as_ref().map_or(0, |glossary| understood(Some(glossary)));
                if count > best.1 {
                    best = (choice, count);
                }
            }
            // Where none understands more than a quarter of them, the detector is believed even on a short text.
            match detected.filter(|_| 4 * best.1 <= texts.len()) {
                Some(code) => with_builtin_pack(code)?,
                None => best.0,
            }
        }
    };
    // A user's own rules may be written for the form's words as they are printed.
    let glossary = glossary.filter(|glossary| vocabulary.is_builtin || understood(Some(glossary)) >= understood(None));
    Ok((language, glossary))
}
