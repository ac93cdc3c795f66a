//! The texts of the built-in templates that a pack must translate.

use super::form::{builtin_documents, builtin_forms};
use super::template::needs_translating;
use crate::base::content::{Folder, Inputs, TEMPLATES};
use crate::base::error::{Location, Result};
use crate::base::text::regex;
use crate::generate::locale::{LABELS_FILE, MissingText, Texts, is_english, is_untranslated};

/// The labels of all the built-in forms, and of the documents too if `with_documents`, each once.
pub(crate) fn builtin_labels(with_documents: bool) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for template in builtin_forms().chain(builtin_documents().filter(|_| with_documents)) {
        for label in labels_of(template)? {
            if !all.contains(&label) {
                all.push(label);
            }
        }
    }
    Ok(all)
}

/// The first label of the built-in `template` that the pack in `folder` does not translate.
pub(crate) fn missing_label(template: &str, folder: &Folder) -> Result<Option<MissingText>> {
    if is_english(folder)? {
        return Ok(None);
    }
    let translations = LABELS_FILE.read(folder, &mut Inputs::default())?.by_key();
    let is_missing = |label: &String| translations.get(label).is_none_or(|text| is_untranslated(text));
    Ok(labels_of(template)?.into_iter().find(is_missing).map(|key| MissingText { file: LABELS_FILE.name, key }))
}

fn labels_of(template: &str) -> Result<Vec<String>> {
    let shown = regex!(
        r"(^|\.)(label|title|subtitle|note|footer|corner|issuer|value|cells|options\.[^.]+|text|prose|heading|pairs)(\[\d+\])*$"
    );
    let texts = Texts::read(&TEMPLATES.builtin(template, &Location::new("template"))?)?.list().into_iter();
    let labels = texts.filter(|(key, text)| shown.is_match(key) && key != "style.cells" && needs_translating(text));
    Ok(labels.map(|(_, text)| text).collect())
}
