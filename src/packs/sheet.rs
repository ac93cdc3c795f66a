//! A pack's texts as a translator's spreadsheet, and back.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::draft::Doubts;
use super::{Scope, TextFile, open, writable};
use crate::base::content::{File, Inputs};
use crate::base::error::{Error, Location, Result};
use crate::base::output;
use crate::base::pattern::{Pattern, SEX};
use crate::dataset::row::{Value, record};
use crate::dataset::table::{self, Output, ReadOptions};
use crate::generate::locale::{Grammar, REVIEWED, Reviews, TODO};
use crate::generate::people::{PeopleOptions, Population};

record! {
    struct Line {
        /// `file:key`.
        key: String,
        english: Option<String>,
        translation: String,
        /// The translation, or else the English, with its placeholders filled, if it has any.
        example: Option<String>,
        reviewed: String,
        context: String,
        /// Why a model's draft of it should be read first.
        doubt: Option<String>,
    }
}

/// Writes a row for each text of a pack: `key`, `english`, `translation`, `example`, `reviewed`, `context` and `doubt`.
/// Those with a doubt come first. Gives how many there are.
///
/// # Errors
///
/// If there is no such pack, one of its files is not TOML, or the output cannot be written or holds
/// translations that were not imported.
pub fn export_locale(name: &str, output: &Output) -> Result<usize> {
    export_locale_for(name, &[], output)
}

/// As [`export_locale`], with only the texts that some recipes or kinds of item need. With none, it writes all.
///
/// # Errors
///
/// As [`export_locale`], or if one of `only` is not known.
pub fn export_locale_for(name: &str, only: &[String], output: &Output) -> Result<usize> {
    let (folder, inputs) = (open(name)?, &mut Inputs::default());
    let (files, reviews, grammar) =
        (TextFile::all(&folder, &Scope::of(only)?)?, Reviews::load(&folder, inputs)?, Grammar::load(&folder, inputs)?);
    let (samples, doubts, mut lines) = (samples(name, &files), Doubts::load(&folder)?, Vec::new());
    let example = |pattern: Pattern| {
        let names: Vec<&str> = pattern.placeholders().chain(pattern.choices().map(|choice| choice.by)).collect();
        let values: Vec<_> = names
            .iter()
            .map(|name| (*name, samples.get(name.trim_end_matches('2')).map_or("…", String::as_str)))
            .collect();
        (!values.is_empty()).then(|| grammar.say(&pattern, &values))
    };
    for file in &files {
        for (key, text) in file.list() {
            let (english, context, key) =
                (file.source(&key, &text).map(str::to_owned), file.context(&key), file.name_of(&key));
            let doubt = doubts.about(&key, &text).filter(|_| !reviews.has(&key, &text));
            let example = Pattern::try_from(text.trim_start_matches(TODO).to_owned()).ok().and_then(example);
            let translation = if text.starts_with(TODO) { String::new() } else { text };
            let reviewed = if reviews.has(&key, &translation) { "yes" } else { "no" }.to_owned();
            lines.push(Line { example, key, english, translation, reviewed, context, doubt });
        }
    }
    lines.sort_by_key(|line| line.doubt.is_none());
    if let Output::File(path) = output
        && path.exists()
    {
        let problem = "this file may hold translations or reviews that the pack lacks";
        let hint = "import it first, or give another <option out>";
        Location::new(path.display()).require(holds_no_more(path, &files, &reviews).unwrap_or(false), problem, hint)?;
    }
    table::write_rows(output, &inputs.paths(), lines.len() as u64, |at| lines[at as usize].clone(), &())?;
    Ok(lines.len())
}

/// Whether each translation in the sheet at `path` is in one of `files`, and each of its reviews in `reviews`.
fn holds_no_more(path: &Path, files: &[TextFile], reviews: &Reviews) -> Result<bool> {
    let sheet = table::read_whole(&File::read(path)?, ReadOptions::DEFAULT)?;
    let texts =
        files.iter().flat_map(|file| file.texts.list().into_iter().map(|(key, text)| (file.name_of(&key), text)));
    let known: BTreeMap<String, String> = texts.collect();
    let (keys, translations, marks) =
        (sheet.named("key")?, sheet.named("translation")?, sheet.optional(&["reviewed"])?);
    let is_in_pack = |row: usize| {
        let (key, text) = (sheet.cell(row, keys), sheet.cell(row, translations));
        let is_reviewed = marks.is_some_and(|column| table::flag(sheet.cell(row, column)) == Some(true));
        text.is_empty()
            || known.get(key).is_some_and(|own| own.trim() == text && (!is_reviewed || reviews.has(key, own)))
    };
    Ok((0..sheet.len()).all(is_in_pack))
}

/// An example value for each common placeholder. They come from a person of the pack, or of en_US while the pack cannot
/// make people.
fn samples(name: &str, files: &[TextFile]) -> BTreeMap<&'static str, String> {
    let options = PeopleOptions { locale: name.to_owned(), ..PeopleOptions::default() };
    let load = |options: &PeopleOptions| Population::load(options, |key| Location::new(key), &mut Inputs::default());
    let mut samples = BTreeMap::from(
        [("number", "21"), ("age", "34"), ("unit", "204"), ("coined", "X")]
            .map(|(name, value)| (name, value.to_owned())),
    );
    if let Ok(people) = load(&options).or_else(|_| load(&PeopleOptions::default())) {
        let one = people.person(0);
        let [born, amount] = [Value::Date(one.birth_date), Value::Money(one.annual_income.0)]
            .map(|value| people.pack.settings.formats.write(&value));
        let own = [
            (["name", "person"], one.name),
            (["org", "company"], one.employer),
            (["place", "city"], one.city),
            (["value", "email"], one.email),
            (["street", "address"], one.street),
        ];
        samples.extend(own.into_iter().flat_map(|(names, value)| names.map(|name| (name, value.clone()))));
        samples.extend([
            (SEX, one.sex.to_string()),
            ("region", one.region),
            ("postcode", one.postcode),
            ("birth_date", born),
            ("amount", amount),
        ]);
    }
    let texts: BTreeMap<String, String> = files.iter().flat_map(TextFile::list).collect();
    let keys = [
        ("target", "targets.email"),
        ("document", "scenarios.hiring.document"),
        ("decline", "decline"),
        ("diagnosis", "values.diagnosis[0]"),
    ];
    samples.extend(
        keys.into_iter().filter_map(|(name, key)| Some((name, texts.get(key)?.trim_start_matches(TODO).to_owned()))),
    );
    samples
}

/// Takes the translations in `sheet`, and which are reviewed, into the pack in `folder`. A row with no translation
/// changes nothing. Gives how many texts changed.
///
/// # Errors
///
/// If the pack is a built-in one, or a row has an unknown key or wrong placeholders. Then nothing is written.
pub fn import_locale(folder: &str, sheet: impl AsRef<Path>) -> Result<usize> {
    import_locale_with(folder, sheet, ReadOptions::DEFAULT)
}

/// As [`import_locale`], for a sheet in another encoding or among other worksheets.
///
/// # Errors
///
/// As [`import_locale`].
pub fn import_locale_with(folder: &str, sheet: impl AsRef<Path>, reading: &ReadOptions) -> Result<usize> {
    let (pack, inputs) = (open(folder)?, &mut Inputs::default());
    let path = writable(&pack, folder)?;
    let (mut files, mut reviews, grammar) =
        (TextFile::all(&pack, &Scope::whole())?, Reviews::load(&pack, inputs)?, Grammar::load(&pack, inputs)?);
    let known = files
        .iter()
        .flat_map(|file| file.list().into_iter().map(move |(key, text)| (file.name_of(&key), (file, key, text))));
    let (known, sheet): (BTreeMap<_, _>, _) =
        (known.collect(), table::read_whole(&inputs.read(sheet.as_ref())?, reading)?);
    let (keys, translations, marks) =
        (sheet.named("key")?, sheet.named("translation")?, sheet.optional(&["reviewed"])?);
    let (mut changes, mut seen) = (BTreeMap::new(), HashSet::new());
    for row in 0..sheet.len() {
        let (name, location) = (sheet.cell(row, keys).to_owned(), sheet.location.line(sheet.line(row)));
        if sheet.cell(row, translations).is_empty() && !known.contains_key(&name) {
            continue;
        }
        let unknown = || {
            location.error(
                format_args!("the pack has no text `{name}`"),
                "restore the key, or delete this row if you removed its text from the pack",
            )
        };
        let (file, key, old) = known.get(&name).ok_or_else(unknown)?;
        location.require(seen.insert(name.clone()), format_args!("`{name}` has two rows"), "keep one")?;
        // Spaces at either end count only where the English has some, as in a separator.
        let spaced = file.source(key, old).is_some_and(|english| english != english.trim());
        let new = if spaced { sheet.untrimmed(row, translations) } else { sheet.cell(row, translations) };
        let is_error = ["#NAME?", "#VALUE!", "#REF!", "#N/A", "#ERROR!"].contains(&new);
        location.require(
            !is_error,
            "the spreadsheet ran this text as a formula",
            "type it again after an apostrophe",
        )?;
        if !new.is_empty() && new != if spaced { old } else { old.trim() } {
            file.check(key, new, &grammar, &location.key(&name))?;
            changes.insert(name.clone(), new.to_owned());
        }
        let text = changes.get(&name).unwrap_or(old);
        if let Some(column) = marks {
            reviews.set(&name, text, is_yes(sheet.cell(row, column), &location)? && !text.starts_with(TODO));
        }
    }
    files.iter_mut().try_for_each(|file| file.update(&changes, path))?;
    output::update(&path.join(REVIEWED), toml::to_string(&reviews).map_err(Error::encode("TOML"))?.as_bytes())?;
    Ok(changes.len())
}

fn is_yes(cell: &str, location: &Location) -> Result<bool> {
    let problem = format_args!("`{cell}` does not say whether it is reviewed");
    table::flag(cell).or(cell.is_empty().then_some(false)).ok_or_else(|| location.error(problem, "write yes or no"))
}
