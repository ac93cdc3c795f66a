//! The files of a new pack.

use std::path::Path;

use toml_edit::Item;

use super::{TextFile, open};
use crate::base::content::{ENGLISH_PACK, Inputs, LOCALES};
use crate::base::error::{Location, Result};
use crate::base::language_code::language_of;
use crate::base::output::StagedFolder;
use crate::base::text::regex;
use crate::benchmarks::registry::pack_files;
use crate::generate::locale::{LIFE_FILE, PackFile, SETTINGS_FILE, TODO, Texts, require_code};
use crate::generate::translate::Language;

/// How many entries of each list of a life.toml are given as examples.
const EXAMPLES: usize = 6;
/// An image may need so many different organisations.
const COINED_EXAMPLES: usize = 10;
const RIGHT_TO_LEFT: [&str; 7] = ["ar", "dv", "fa", "he", "ps", "ur", "yi"];
const NAMES: &str = r#"# 100 or more of each give 20,000 full names. In another script, add the Latin spelling: "Ольга|Olga".
female = ["TODO: given names"]
male = ["TODO: other given names"]
family = ["TODO: family names"]
"#;
/// Those that are no [`PackFile`].
const OTHER_FILES: [&str; 6] =
    ["names.toml", "classes.toml", "fields.toml", "forms.toml", "places.tsv", "priv-iq-kinds.toml"];
const CLASSES: &str = r#"# Classes that a text may choose by, as in {number|one:entry|*:entries}. Each is a regular expression.
# one = '^1$'
"#;

/// Writes a pack for `code`, such as `he_IL`, into the folder `out`. Its texts are in English and marked as still to
/// do. For the code of a built-in pack, it writes a copy of that.
///
/// # Errors
///
/// If `code` is no such code, or `out` holds something or cannot be written.
pub fn new_locale(code: &str, out: impl AsRef<Path>) -> Result<()> {
    let out = out.as_ref();
    require_code(code, &Location::new(code))?;
    let folder = StagedFolder::begin(out)?;
    let files = if LOCALES.has(code) { copied(code)? } else { blank(code)? };
    files.iter().try_for_each(|(name, text)| folder.write(name, text.as_bytes()))?;
    folder.finish()
}

fn needed_files(code: &str) -> impl Iterator<Item = &'static PackFile> {
    pack_files().into_iter().filter(|spec| (spec.is_needed_in)(language_of(code)))
}

fn copied(code: &str) -> Result<Vec<(String, String)>> {
    let (folder, mut files) = (open(code)?, Vec::new());
    let names = needed_files(code).map(PackFile::file_name);
    for name in names.chain(OTHER_FILES.map(str::to_owned)) {
        if let Some(file) = folder.optional(&name, &mut Inputs::default())? {
            files.push((name, file.text()?.into_owned()));
        }
    }
    Ok(files)
}

fn blank(code: &str) -> Result<Vec<(String, String)>> {
    let places = format!("city\tregion\tpostcode\tarea_code\n{TODO}real towns\t\t\t\n");
    let mut files = [("names.toml", NAMES), ("classes.toml", CLASSES), ("places.tsv", &places)]
        .map(|(name, text)| (name.to_owned(), text.to_owned()))
        .to_vec();
    for spec in needed_files(code).filter(|spec| !spec.is_optional) {
        let mut texts = if spec.name == SETTINGS_FILE.name {
            settings(code)?
        } else {
            TextFile::new(spec, Texts::default(), Location::new(code), false)?.texts
        };
        for (key, item) in texts.0.iter_mut().filter(|_| spec.name == LIFE_FILE.name) {
            let mut kept = 0..if key == "coined" { COINED_EXAMPLES } else { EXAMPLES };
            match item {
                Item::ArrayOfTables(tables) => tables.retain(|_| kept.next().is_some()),
                other => other.as_array_mut().into_iter().for_each(|list| list.retain(|_| kept.next().is_some())),
            }
        }
        files.push((spec.file_name(), texts.0.to_string()));
    }
    Ok(files)
}

/// The English pack.toml, with all that is particular to the United States marked as still to do.
fn settings(code: &str) -> Result<Texts> {
    let (mut texts, language) = (SETTINGS_FILE.read(&open(ENGLISH_PACK)?, &mut Inputs::default())?, language_of(code));
    let particular = regex!(
        r"^(country|places_source|titles\..*|formats\.(phone|date|money)|identifiers\.(national_id|phone|(routing|passport|licence|immigration)_number)\.why)$"
    );
    texts.edit(|key, text| match key {
        "code" => Some(code.to_owned()),
        "language" => Some(language.to_owned()),
        "direction" => RIGHT_TO_LEFT.contains(&language).then(|| "rtl".to_owned()),
        _ => particular.is_match(key).then(|| format!("{TODO}{text}")),
    });
    texts.remove("non_citizens");
    if let Some(fonts) = builtin_fonts_for(code)? {
        texts.0["fonts"] = fonts;
    }
    if let Some(mut first) = texts.0.key_mut("code") {
        first.leaf_decor_mut().set_prefix(
            "# The formats and identifiers start as those of the United States.\n# `privforge manual locales` describes every key.\n",
        );
    }
    Ok(texts)
}

/// Those of the first built-in pack in the script of `code`, unless that is Latin.
fn builtin_fonts_for(code: &str) -> Result<Option<Item>> {
    let script = |code: &str| {
        Language::of(code, &Location::new(code)).ok().filter(|own| !own.is_in_latin_letters()).map(|own| own.script)
    };
    let Some(name) = LOCALES.names().find(|name| script(name).is_some_and(|own| Some(own) == script(code))) else {
        return Ok(None);
    };
    let fonts = SETTINGS_FILE.read(&open(name)?, &mut Inputs::default())?.0.remove("fonts");
    Ok(fonts.and_then(|fonts| fonts.into_table().ok()).map(|fonts| Item::Table(fonts.into_iter().collect())))
}
