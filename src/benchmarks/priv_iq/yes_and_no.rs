//! Finds a pack whose yes and no contradict each other, which would turn every such answer round.

use std::collections::BTreeMap;

use super::phrases::PHRASES_FILE;
use super::scorer::yes_no_reader;
use crate::base::content::{ENGLISH_PACK, Inputs, LOCALES};
use crate::base::error::{Location, Result};
use crate::base::text;
use crate::generate::locale::{LABELS_FILE, Pack, is_untranslated};

/// Fails if a text that is yes in English is another's no, or is no in the language's vocabulary of answers.
pub(super) fn require_consistent(pack: &Pack, location: &Location) -> Result<()> {
    let inputs = &mut Inputs::default();
    let english = PHRASES_FILE.read(&LOCALES.folder(ENGLISH_PACK, location)?, inputs)?.by_key();
    let phrases = PHRASES_FILE.read(&pack.folder, inputs)?.list().into_iter();
    let phrases = phrases.filter_map(|(key, text)| Some((english.get(&key)?.clone(), format!("`{key}`"), text)));
    let labels = LABELS_FILE.read(&pack.folder, inputs)?.list().into_iter();
    let labels = labels.map(|(english, text)| (english.clone(), format!("labels.toml's `{english}`"), text));

    let says_yes = yes_no_reader(&pack.settings.language)?;
    let mut seen = BTreeMap::new();
    for (english, name, text) in phrases.chain(labels).filter(|(.., text)| !is_untranslated(text)) {
        let Some(is_yes) = text::yes_or_no(&english) else { continue };
        let hint = "yes and no may have been swapped";
        let problem = format_args!("{name} should mean {}, and {text:?} means the opposite", english.to_lowercase());
        location.require(says_yes(text.as_str()) != Some(!is_yes), problem, hint)?;
        let (was_yes, other) = seen.entry(text::words(&text)).or_insert((is_yes, name.clone()));
        location.require(
            *was_yes == is_yes,
            format_args!("{other} and {name} are opposites, and both are {text:?}"),
            hint,
        )?;
    }
    Ok(())
}
