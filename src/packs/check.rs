//! Checks a pack: lists its faults and its missing texts, works out what it covers, and then tries that.

use std::collections::{BTreeMap, BTreeSet};

use super::scope::{FORMS, Scope};
use super::{TextFile, open};
use crate::base::config;
use crate::base::content::{ENGLISH_PACK, Folder, Inputs};
use crate::base::error::{Error, Location, Result};
use crate::base::option_names::spelt;
use crate::base::text::{clipped, number, regex, squeeze, tally};
use crate::benchmarks::registry::pack_users;
use crate::build::Recipe;
use crate::dataset::Publication;
use crate::generate::locale::{Coverage, Drawn, Grammar, MANUAL, Names, Pack, PackFile, SETTINGS_FILE, Settings, TODO};
use crate::generate::page::{
    Fonts, Form, Glossary, Mode, PageSettings, RenderContext, Writing, builtin_forms, missing_label,
};
use crate::generate::people::PeopleOptions;

/// How many people fill each form in the trial.
const TRIAL_PEOPLE: u64 = 12;
/// Fewer full names than this make a large dataset repeat them.
const ENOUGH_NAMES: usize = 20_000;

/// If a file marks more texts than this as still to do, an abridged list has only the first few.
const MOST_TO_DO_LISTED: usize = 10;
const FIRST_TO_DO_LISTED: usize = 3;

/// What [`check_locale_with`] should look at, and list.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The recipes or kinds of item whose texts are checked; by default all.
    pub only: Vec<String>,
    /// Whether one line stands for most of a file's texts that are marked as still to do, if there are many.
    pub abridge: bool,
}

/// What [`check_locale`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LocaleCheck {
    /// What is wrong, each with its file and key. If there is none, the pack can build all that it covers.
    pub faults: Vec<String>,
    /// Texts that are absent or still to do, each with its file and key. They rule out only the parts that use them.
    pub missing: Vec<String>,
    /// What the pack covers of the built-in templates, and of each benchmark that has texts in a pack.
    pub coverage: Vec<RecipeCoverage>,
    /// What may or may not be intended, such as a text that is the same as the English.
    pub notes: Vec<String>,
    /// A build to try next. `None` if the pack has faults or covers no benchmark.
    pub suggestion: Option<SuggestedBuild>,
}

/// What a pack covers of one built-in recipe.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecipeCoverage {
    /// The recipe's name.
    pub recipe: &'static str,
    /// The parts for which the pack has every text, such as "template `loan`".
    pub covered: Vec<String>,
    /// Each other part, and one text that it lacks.
    pub uncovered: Vec<(String, String)>,
}

/// A built-in recipe, and the setting that makes it use the pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SuggestedBuild {
    /// The recipe's name.
    pub recipe: &'static str,
    /// As `key=value`, where the two are the arguments of [`Recipe::set`].
    pub setting: String,
    /// The same for the kinds of item, if only some were checked.
    pub kinds_setting: Option<String>,
}

impl RecipeCoverage {
    fn new(recipe: &'static str, parts: Vec<Coverage>) -> Self {
        let mut coverage = Self { recipe, covered: Vec::new(), uncovered: Vec::new() };
        for Coverage { part, missing } in parts {
            match missing {
                Some(missing) => coverage.uncovered.push((part, missing.to_string())),
                None => coverage.covered.push(part),
            }
        }
        coverage
    }
}

/// A text of the pack, and where it stands.
struct PackText {
    file: String,
    location: Location,
    text: String,
    drawn: Drawn,
}

/// A check in progress.
#[derive(Default)]
struct Checker {
    found: LocaleCheck,
    /// The file of each fault that is found before the trial.
    faulty_files: Vec<String>,
    abridge: bool,
}

/// Checks the built-in pack called `name`, or the folder at that path. It lists each wrong placeholder, character that
/// no font has and missing text, and says which parts the pack covers. If there is no fault, it tries those parts.
///
/// # Errors
///
/// If there is no such pack, or one of its files is not TOML.
pub fn check_locale(name: &str) -> Result<LocaleCheck> {
    check_locale_with(name, &CheckOptions::default())
}

/// As [`check_locale`], for a part of the pack or with a shorter list.
///
/// # Errors
///
/// As [`check_locale`], or if a name in `options` is not known.
pub fn check_locale_with(name: &str, options: &CheckOptions) -> Result<LocaleCheck> {
    let (folder, scope, inputs) = (open(name)?, Scope::of(&options.only)?, &mut Inputs::default());
    let (files, grammar) = (TextFile::all(&folder, &scope)?, Grammar::load(&folder, inputs)?);
    let mut checker = Checker { abridge: options.abridge, ..Checker::default() };
    checker.found.coverage = coverage(&folder, &scope)?;
    let mut texts = checker.person_data(&folder)?;
    let has_person_data = texts.iter().all(|text| !text.text.starts_with(TODO));
    texts.extend(files.iter().flat_map(|file| checker.check_texts(file, &grammar)));

    let settings = config::read::<Settings>(&folder.file("pack.toml", inputs)?, MANUAL);
    let Some(settings) = checker.record_in("pack.toml", settings) else { return Ok(checker.found) };
    if let Some(fonts) = checker.record_in("pack.toml", Fonts::load(&folder, &settings, inputs)) {
        checker.check_characters(&texts, &fonts);
    }
    checker.record_in("fields.toml", Glossary::load(&folder));
    for file in files.iter().filter(|_| settings.language != "en") {
        for (key, _) in
            file.list().iter().filter(|(key, text)| !file.is_missing(text) && file.is_still_english(key, text))
        {
            checker.record_in(
                &file.spec.file_name(),
                file.location.key(key).require(false, "this is still English", "translate it"),
            );
        }
    }
    checker.found.notes.extend(note_on_us_defaults(&folder, &settings.code)?);
    let same: Vec<String> = files.iter().flat_map(TextFile::keys_left_in_english).collect();
    if settings.language != "en" && !same.is_empty() {
        let keys = clipped(&same.join(", "), 400);
        checker.found.notes.push(format!("texts that are the same as the English ({}): {keys}", same.len()));
    }
    if checker.found.faults.is_empty() {
        checker.trial(name);
        if let Some(build) = checker.found.suggestion.as_mut().filter(|_| scope.kinds.len() == options.only.len()) {
            build.kinds_setting =
                (!scope.kinds.is_empty()).then(|| format!("kinds={}", toml::Value::from(scope.kinds.clone())));
        }
        // A text that is absent may be one that this version added. One that is marked is somebody's unfinished work.
        for file in &files {
            let count = file.marked_to_do.iter().filter(|key| scope.has_text(file.spec, key)).count();
            let problem = format_args!("{} texts are still to do", number(count));
            let hint = "translate or delete them, or name what you need with <option only>";
            checker.record(file.location.require(count == 0, problem, hint));
        }
        return Ok(checker.found);
    }
    // The trial would have read the names and places. Their faults are worth knowing before the rest is mended.
    if has_person_data {
        let names = folder.file("names.toml", inputs);
        checker.record_in("names.toml", names.and_then(|file| Names::read(&file, settings.formats.middle, &grammar)));
        checker.record_in("places.tsv", folder.file("places.tsv", inputs).and_then(|file| settings.areas(&file)));
    }
    let by_file = tally(checker.faulty_files.iter().map(String::as_str));
    checker.found.notes.push(format!("faults by file: {by_file}"));
    Ok(checker.found)
}

/// A note on the formats, identifiers and places that are still those of the United States, in a pack of another country.
fn note_on_us_defaults(folder: &Folder, code: &str) -> Result<Option<String>> {
    let (english, inputs) = (open(ENGLISH_PACK)?, &mut Inputs::default());
    let [own, theirs] = [SETTINGS_FILE.read(folder, inputs)?.by_key(), SETTINGS_FILE.read(&english, inputs)?.by_key()];
    let is_particular = regex!(r"^(formats\.(date|money)|identifiers\.(national_id|phone|routing_number)\.realistic)$");
    let left = theirs.iter().filter(|(key, text)| is_particular.is_match(key) && own.get(*key) == Some(text));
    let mut left: Vec<&str> = left.map(|(key, _)| key.trim_end_matches(".realistic")).collect();
    let (own_places, their_places) = (folder.optional("places.tsv", inputs)?, english.file("places.tsv", inputs)?);
    let american = their_places.text()?;
    if let Some(file) = own_places
        && file.text()?.lines().skip(1).any(|line| american.lines().any(|known| known == line))
    {
        left.push("places.tsv");
    }
    let note = format!("these are still those of the United States: {}", left.join(", "));
    Ok((!left.is_empty() && !code.ends_with("_US")).then_some(note))
}

fn coverage(folder: &Folder, scope: &Scope) -> Result<Vec<RecipeCoverage>> {
    let of_template = |name| Ok(Coverage { part: format!("template `{name}`"), missing: missing_label(name, folder)? });
    let mut recipes = vec![(FORMS, builtin_forms().map(of_template).collect::<Result<Vec<_>>>()?)];
    for (recipe, pack_use) in pack_users() {
        recipes.push((recipe, (pack_use.coverage)(folder)?));
    }
    recipes.iter_mut().for_each(|(recipe, parts)| parts.retain(|own| scope.has_part(recipe, &own.part)));
    recipes.retain(|(_, parts)| !parts.is_empty());
    Ok(recipes.into_iter().map(|(recipe, parts)| RecipeCoverage::new(recipe, parts)).collect())
}

impl Checker {
    /// Gives the value, or records the error as a fault.
    fn record<T>(&mut self, result: Result<T>) -> Option<T> {
        let line = |error| match error {
            Error::Invalid { place, problem, hint } => spelt(&format!("{place}: {problem} ({hint})")),
            other => other.to_string(),
        };
        result.map_err(|error| self.found.faults.push(line(error))).ok()
    }

    /// The same, for a fault in the file called `file`.
    fn record_in<T>(&mut self, file: &str, result: Result<T>) -> Option<T> {
        if result.is_err() {
            self.faulty_files.push(file.to_owned());
        }
        self.record(result)
    }

    /// Records the faults and the missing texts of `file`, and gives the texts that it has.
    fn check_texts(&mut self, file: &TextFile, grammar: &Grammar) -> Vec<PackText> {
        let (name, mut texts, mut present) = (file.spec.file_name(), file.list(), Vec::new());
        let to_do = texts.iter().filter(|(key, _)| file.marked_to_do.contains(key)).count();
        let unlisted = if self.abridge && to_do > MOST_TO_DO_LISTED { to_do - FIRST_TO_DO_LISTED } else { 0 };
        let mut listed = 0..to_do - unlisted;
        texts.retain(|(key, _)| !file.marked_to_do.contains(key) || listed.next().is_some());
        for (key, text) in texts {
            let location = file.location.key(&key);
            if file.is_missing(&text) && !file.spec.is_required {
                self.found.missing.push(format!("{location}: missing"));
                continue;
            }
            self.record_in(&name, file.check(&key, &text, grammar, &location));
            present.push(PackText { file: name.clone(), location, text, drawn: (file.spec.drawn)(&key) });
        }
        if unlisted > 0 {
            let line = format!("{}, {} more texts that are marked TODO: missing", file.location, number(unlisted));
            if file.spec.is_required { &mut self.found.faults } else { &mut self.found.missing }.push(line);
        }
        present
    }

    /// The names, formats and places, which nobody translates. Each that is still to do is recorded as a fault.
    fn person_data(&mut self, folder: &Folder) -> Result<Vec<PackText>> {
        let (inputs, mut data) = (&mut Inputs::default(), Vec::new());
        let location = |file: &str| Location::new(format_args!("{}/{file}", folder.location()));
        let mut add = |file: &str, location, text: &str| {
            data.push(PackText { file: file.to_owned(), location, text: text.to_owned(), drawn: Drawn::FilledIn });
        };
        for (key, name) in PackFile::new("names").read(folder, inputs)?.list() {
            // The Latin spelling after the bar is only for e-mail addresses.
            add("names.toml", location("names.toml").key(key), name.split('|').next().unwrap_or(""));
        }
        for (key, text) in SETTINGS_FILE.read(folder, inputs)?.list() {
            if !(SETTINGS_FILE.is_language)(&key) && (key.starts_with("formats.") || text.starts_with(TODO)) {
                add("pack.toml", location("pack.toml").key(key), &text);
            }
        }
        if let Some(file) = self.record_in("places.tsv", folder.file("places.tsv", inputs)) {
            for (line, text) in (1..).zip(file.text()?.lines()).skip(1) {
                add("places.tsv", file.location().line(line), text);
            }
        }
        for PackText { file, location, text, .. } in &data {
            self.record_in(file, location.require(!text.starts_with(TODO), "missing", "fill it in"));
        }
        Ok(data)
    }

    /// Records a fault for each character that some list of fonts lacks, at the first text that has it.
    fn check_characters(&mut self, texts: &[PackText], fonts: &Fonts) {
        let (mut seen, mut lacking) = (BTreeSet::new(), BTreeMap::new());
        for text in texts.iter().filter(|text| text.drawn != Drawn::Never) {
            let is_printed = text.drawn == Drawn::Printed;
            // A placeholder's name is not drawn, but a choice's forms are.
            let shown = squeeze(&regex!(r"\{[^|}]*|\|[^:]*:|\}").replace_all(&text.text, ""));
            for c in shown.chars().filter(|c| seen.insert((*c, is_printed))) {
                let font_lists = fonts.lacking(c, is_printed);
                if !font_lists.is_empty() {
                    lacking.entry(c).or_insert((text, font_lists));
                }
            }
        }
        for (c, (text, font_lists)) in lacking {
            let problem = format_args!("no font under {} has {c:?}, U+{:04X}", font_lists.join(", "), u32::from(c));
            self.record_in(&text.file, text.location.require(false, problem, "add one to [fonts] in pack.toml"));
        }
    }

    /// Makes people, fills each form that the pack covers, and lets each benchmark try its parts.
    fn trial(&mut self, name: &str) {
        let location = Location::new("locale");
        let options = PeopleOptions { locale: name.to_owned(), ..PeopleOptions::default() };
        let settings = PageSettings { dpi: 50, ..PageSettings::PLAIN };
        let context = RenderContext::load(&options, settings, |_| location.clone(), &mut Inputs::default());
        let Some(context) = self.record(context) else { return };
        self.note_on_people(&context.people.pack, &location);
        self.try_forms(&context, &location);

        let mut builds = Vec::new();
        for (recipe, pack_use) in pack_users() {
            let tried = Recipe::load(recipe)
                .and_then(|own| (pack_use.trial)(&own.keys.without(&Publication::KEYS), name, &context.people.pack));
            if let Some(setting) = self.record(tried).flatten() {
                builds.push(SuggestedBuild { recipe, setting, kinds_setting: None });
            }
        }
        let covered_parts = |build: &SuggestedBuild| {
            self.found.coverage.iter().find(|own| own.recipe == build.recipe).map(|own| own.covered.len())
        };
        if self.found.faults.is_empty() {
            self.found.suggestion = builds.into_iter().max_by_key(covered_parts);
        }
    }

    fn note_on_people(&mut self, pack: &Pack, location: &Location) {
        let first_income = |pack: &Pack| pack.life.occupations[0].income;
        let english = self.record(Pack::load(ENGLISH_PACK, location, &mut Inputs::default()));
        if pack.settings.language != "en" && english.is_some_and(|english| first_income(&english) == first_income(pack))
        {
            self.found.notes.push("the incomes in life.toml are still those of en_US".to_owned());
        }
        let names = pack.names.capacity() as usize;
        if names < ENOUGH_NAMES {
            let (names, people) = (number(names), number(names / 4));
            self.found.notes.push(format!("there are only {names} full names, so they repeat past {people} people"));
        }
    }

    fn try_forms(&mut self, context: &RenderContext, location: &Location) {
        let mut modes =
            [Writing::Typed, Writing::Hand].map(|writing| Mode { writing, ..context.settings.mode() }).to_vec();
        modes.retain(|mode| context.require(*mode, |_| location.clone()).is_ok());
        if modes.len() == 1 {
            self.found.notes.push("with no `handwriting` font, pages can only be typed".to_owned());
        }
        let fill = |template| {
            if missing_label(template, &context.people.pack.folder)?.is_some() {
                return Ok(());
            }
            let form = Form::load(template, location, context, &mut Inputs::default())?;
            let mut people = (0..TRIAL_PEOPLE).zip(modes.iter().cycle());
            people.try_for_each(|(index, mode)| form.row(index, 0, *mode, context).map(drop))
        };
        for template in builtin_forms() {
            self.record(fill(template));
        }
    }
}
