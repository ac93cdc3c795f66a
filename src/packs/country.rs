//! Has a model draft what is no translation: a pack's country, its names and its places.

use std::collections::HashSet;
use std::path::Path;

use crate::base::content::{Folder, Inputs};
use crate::base::error::{Error, Result};
use crate::base::output;
use crate::base::text::{self, regex};
use crate::generate::locale::{PackFile, SETTINGS_FILE, TODO};
use crate::generate::translate::{Language, Translator};
use crate::net::provider::Question;

/// Priv-IQ needs this many people who differ in everything.
const FEWEST_ENTRIES: usize = 20;
const ATTEMPTS: u32 = 3;
const NAME_LISTS: [(&str, &str); 3] =
    [("female", "women's given names"), ("male", "men's given names"), ("family", "family names")];
const PLACES_SOURCE: &str =
    "Cities, regions and postcodes are as a model recalls them, and were not checked against a register.";

/// Writes the names, the places and the country's name, each only if all of it is still to do.
/// Gives those that failed, and why.
pub(super) fn draft(pack: &Folder, path: &Path, translator: &Translator<'_>) -> Result<Vec<String>> {
    let (inputs, mut failed) = (&mut Inputs::default(), Vec::new());
    let too_few = |file: &str| format!("{file}: the model gave fewer than {FEWEST_ENTRIES} usable entries for a list");
    if PackFile::new("names").read(pack, inputs)?.list().iter().all(|(_, name)| name.starts_with(TODO)) {
        match names(translator)? {
            Some(file) => output::update(&path.join("names.toml"), file.as_bytes())?,
            None => failed.push(too_few("names.toml")),
        }
    }
    let mut has_drafted_places = false;
    if pack.file("places.tsv", inputs)?.text()?.lines().skip(1).all(|line| line.starts_with(TODO)) {
        let drafted = places(translator)?;
        has_drafted_places = drafted.is_some();
        match drafted {
            Some(file) => output::update(&path.join("places.tsv"), file.as_bytes())?,
            None => failed.push(too_few("places.tsv")),
        }
    }

    let mut settings = SETTINGS_FILE.read(pack, inputs)?;
    let mut country = None;
    if settings.by_key().get("country").is_some_and(|name| name.starts_with(TODO)) {
        let is_name = |line: &str| is_name(line, translator.language).then(|| line.to_owned());
        country = entries(translator, "Give the name of the country.", 1, is_name)?.into_iter().next();
        if country.is_none() {
            failed.push("pack:country: the model gave no name in the pack's script".to_owned());
        }
    }
    settings.edit(|key, text| match (key, text.strip_prefix(TODO)?) {
        ("country", _) => country.clone(),
        ("places_source", _) => has_drafted_places.then(|| PLACES_SOURCE.to_owned()),
        // A model cannot show that a number is never issued, so these stay the scaffold's, and `locale check` notes that.
        (_, scaffold) => (!(SETTINGS_FILE.is_language)(key)).then(|| scaffold.to_owned()),
    });
    output::update(&path.join(SETTINGS_FILE.file_name()), settings.0.to_string().as_bytes())?;
    Ok(failed)
}

/// What `parse` makes of each line of the replies to `request`, which is asked again until there are `enough`.
fn entries(
    translator: &Translator<'_>,
    request: &str,
    enough: usize,
    mut parse: impl FnMut(&str) -> Option<String>,
) -> Result<Vec<String>> {
    let Language { name, locale, .. } = translator.language;
    let system = format!(
        "You are drafting data for the locale {locale}: its country, and {name} in its usual script. Reply with what is asked \
         for and nothing else, one entry on each line."
    );
    let mut all = Vec::new();
    for run in 0..ATTEMPTS {
        let question = |_| Question { system: system.clone(), prompt: request.to_owned(), run, ..Question::default() };
        let reply = translator.replies(&[0], question)?.remove(0).unwrap_or_default();
        all.extend(
            reply.lines().filter_map(|line| parse(regex!(r"^\s*(?:[-*•]|[0-9]+[.)])\s+").replace(line, "").trim())),
        );
        if all.len() >= enough {
            return Ok(all);
        }
    }
    Ok(Vec::new())
}

fn is_name(name: &str, language: &Language) -> bool {
    let mut letters = name.chars().filter(|letter| letter.is_alphabetic()).peekable();
    regex!(r"^[\p{L}\p{M}][\p{L}\p{M} '’.ー-]{0,39}$").is_match(name)
        && letters.peek().is_some_and(|letter| language.has_letter(*letter))
        && letters.all(|letter| language.is_in_latin_letters() || !letter.is_ascii())
}

fn names(translator: &Translator<'_>) -> Result<Option<String>> {
    let (language, mut lists, mut seen) = (translator.language, toml::Table::new(), HashSet::new());
    let spelling =
        if language.is_in_latin_letters() { "" } else { " After each, put | and its spelling in Latin letters." };
    for (key, what) in NAME_LISTS {
        let parse = |line: &str| {
            let (name, latin) = line.split_once('|').map_or((line, ""), |(name, latin)| (name.trim(), latin.trim()));
            let entry = match language.is_in_latin_letters() {
                true => name.to_owned(),
                false => regex!("^[A-Za-z][A-Za-z '-]*$").is_match(latin).then(|| format!("{name}|{latin}"))?,
            };
            (is_name(name, language) && seen.insert(name.to_lowercase())).then_some(entry)
        };
        let found = entries(translator, &format!("List 100 common {what}.{spelling}"), FEWEST_ENTRIES, parse)?;
        if found.is_empty() {
            return Ok(None);
        }
        lists.insert(key.to_owned(), found.into());
    }
    Ok(Some(format!("# Model-written.\n{}", toml::to_string_pretty(&lists).map_err(Error::encode("TOML"))?)))
}

fn places(translator: &Translator<'_>) -> Result<Option<String>> {
    let mut seen = HashSet::new();
    let parse = |line: &str| {
        let cells: Vec<String> = line.trim_matches('|').split('|').map(text::squeeze).collect();
        let [city, region, postcode, area_code] = &cells[..] else { return None };
        let has_codes =
            regex!("^[A-Z0-9 -]*[0-9][A-Z0-9 -]*$").is_match(postcode) && regex!("^[0-9]{1,5}$").is_match(area_code);
        let has_names = is_name(city, translator.language) && is_name(region, translator.language);
        (has_codes && has_names && seen.insert(city.clone()) && seen.insert(postcode.clone()))
            .then(|| cells.join("\t") + "\n")
    };
    let request = "List 50 towns, each as: town | region | one of its postcodes | its telephone area code";
    let rows = entries(translator, request, FEWEST_ENTRIES, parse)?;
    Ok((!rows.is_empty()).then(|| format!("city\tregion\tpostcode\tarea_code\n{}", rows.concat())))
}
