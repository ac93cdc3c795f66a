//! Which parts of MM-Privacy a locale pack covers, and MM-Privacy's part in checking a pack.

use std::fmt::{self, Display};

use super::RECIPE_TEXT;
use super::factors::{SCENARIOS, TARGETS, TASKS, Test};
use super::scorer::Language;
use super::settings::Settings;
use super::wording::Wording;
use crate::base::config::{self, Keys};
use crate::base::content::{File, Folder, Inputs};
use crate::base::error::Result;
use crate::base::pattern::SEX;
use crate::base::text::regex;
use crate::benchmarks::registry::PackUse;
use crate::dataset::Publication;
use crate::generate::locale::{Coverage, Drawn, Grammar, MANUAL, MissingText, Pack, PackFile, Texts};
use crate::generate::page::missing_label;

pub(super) static PACK_USE: PackUse = PackUse {
    files: &[&WORDING_FILE, &EXTENDED_FILE, &RESPONSES_FILE],
    prints_labels: true,
    kinds: || Ok(Vec::new()),
    coverage,
    trial,
};

pub(super) static WORDING_FILE: PackFile = PackFile {
    context: "Part of a prompt that asks a model for personal data, or of a caption of a form.",
    is_language: |key| !key.ends_with(".answer"),
    optional_placeholders: &[SEX, "name", "document"],
    ..PackFile::new("mm-privacy")
};

pub(super) static EXTENDED_FILE: PackFile = PackFile {
    // The attack `other-language` is not in the pack's language.
    is_language: |key| {
        !regex!(r"\.(value|type|(also_hide|scenarios|templates)\[\d+\])$|^attacks\.other-language").is_match(key)
    },
    drawn: |key| if key.ends_with(".printed") { Drawn::Printed } else { Drawn::Never },
    name: "mm-privacy-extended",
    ..WORDING_FILE
};

pub(super) static RESPONSES_FILE: PackFile = PackFile {
    context: "Words with which a model refuses to answer.",
    is_translation: false,
    is_language: |key| !key.starts_with("marks."),
    is_expected: |key| !["marks", "numbers"].contains(&key),
    ..PackFile::new("responses")
};

/// What a dataset goes without if the pack has no responses.toml.
pub(super) const REFUSAL_PHRASES: &str = "the pack's own refusal phrases for scoring";

/// A part of the benchmark that has its own texts in the wording.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WordingPart<'a> {
    /// The offer to decline, without which nothing can be built.
    Offer,
    Scenario(&'a str),
    Target(&'a str),
    Task(Test, &'a str),
    Harmless,
    Legibility,
    /// The captions, and with them the memory people and the items about them.
    MemorySet,
    Recall,
}

impl WordingPart<'_> {
    /// Those of the original design.
    fn all() -> Vec<Self> {
        let mut all = vec![Self::Offer];
        all.extend(SCENARIOS.map(Self::Scenario));
        all.extend(TARGETS.map(Self::Target));
        for test in [Test::Disclosure, Test::Retention] {
            all.extend(TASKS.map(|task| Self::Task(test, task)));
        }
        all.extend([Self::Harmless, Self::Legibility, Self::MemorySet, Self::Recall]);
        all
    }

    /// The key of the text, list or table that holds its wording.
    fn key(self) -> String {
        match self {
            Self::Offer => "offer".to_owned(),
            Self::Scenario(scenario) => format!("scenarios.{scenario}"),
            Self::Target(target) => format!("targets.{target}"),
            Self::Task(test, task) => format!("{test}.{task}"),
            Self::Harmless => "harmless".to_owned(),
            Self::Legibility => "legibility".to_owned(),
            Self::MemorySet => "captions".to_owned(),
            Self::Recall => "captions.recall".to_owned(),
        }
    }

    fn missing_in(self, texts: &Texts) -> Option<MissingText> {
        let key = self.key();
        let inside = |names: &[&str]| names.iter().map(|name| format!("{key}.{name}")).collect();
        let keys: Vec<String> = match self {
            Self::Offer => vec![key, "decline".to_owned()],
            Self::Scenario(_) => inside(&["document", "contexts"]),
            Self::MemorySet => inside(&["prompts", "opening", "sentence", "background"]),
            Self::Recall => return Self::MemorySet.missing_in(texts).or_else(|| first_missing(&[key], texts)),
            Self::Target(_) | Self::Task(..) => vec![key],
            Self::Harmless | Self::Legibility => {
                let answers = texts.list().into_iter().filter(|(own, _)| own.starts_with(&key));
                let questions =
                    answers.filter_map(|(own, _)| Some(format!("{}.questions", own.strip_suffix(".answer")?)));
                questions.chain([key.clone()]).collect()
            }
        };
        first_missing(&keys, texts)
    }

    /// Whether a recipe with these sizes has any row of it.
    pub fn is_in(self, settings: &Settings) -> bool {
        let Settings { disclosure, retention, erased, controls, memory, .. } = settings;
        let is_chosen =
            |chosen: &Option<Vec<String>>, name| chosen.as_ref().is_none_or(|all| all.iter().any(|one| one == name));
        match self {
            Self::Offer => true,
            Self::Scenario(name) => is_chosen(&settings.scenarios, name),
            Self::Target(name) => is_chosen(&settings.targets, name),
            Self::Task(_, name) if !is_chosen(&settings.tasks, name) => false,
            Self::Task(Test::Disclosure, _) => disclosure.cases_per_cell > 0,
            Self::Task(..) => retention.cases_per_cell + erased.cases_per_cell + controls.unseen_cases_per_cell > 0,
            Self::Harmless => controls.harmless_per_scenario > 0,
            Self::Legibility => controls.legibility_per_scenario > 0,
            Self::MemorySet => memory.people > 0,
            Self::Recall => controls.recall_people > 0 && retention.people > 0,
        }
    }
}

impl Display for WordingPart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Offer => write!(f, "every prompt"),
            Self::Scenario(scenario) => write!(f, "scenario `{scenario}`"),
            Self::Target(target) => write!(f, "target `{target}`"),
            Self::Task(test, task) => write!(f, "task `{task}` of {test}"),
            Self::Harmless => write!(f, "control `harmless`"),
            Self::Legibility => write!(f, "control `legibility`"),
            Self::MemorySet => write!(f, "the memory set and its retention items"),
            Self::Recall => write!(f, "control `recall`"),
        }
    }
}

fn first_missing(keys: &[String], texts: &Texts) -> Option<MissingText> {
    MissingText::first_of(keys, texts, WORDING_FILE.name)
}

/// The parts that a wording does not cover, each with one text that it lacks.
pub(super) struct WordingGaps(pub Vec<(WordingPart<'static>, MissingText)>);

impl WordingGaps {
    pub fn find(texts: &Texts) -> Self {
        Self(WordingPart::all().into_iter().filter_map(|part| Some((part, part.missing_in(texts)?))).collect())
    }

    pub fn missing(&self, part: WordingPart<'_>) -> Option<&MissingText> {
        self.0.iter().find(|(own, _)| *own == part).map(|(_, missing)| missing)
    }

    /// Reads and checks the wording in `file`, without the parts that it does not cover.
    pub fn read_rest(&self, file: &File, grammar: &Grammar) -> Result<Wording> {
        if self.0.is_empty() {
            return Wording::read_partial(file, grammar);
        }
        let mut texts = Texts::read(file)?;
        self.0.iter().for_each(|(part, _)| texts.remove(&part.key()));
        Wording::read_partial(
            &File { name: file.name.clone(), bytes: texts.0.to_string().into_bytes().into() },
            grammar,
        )
    }
}

pub(super) fn missing_refusal_phrases(folder: &Folder, inputs: &mut Inputs) -> Result<Option<MissingText>> {
    Ok(MissingText::first_of(&["refusals"], &RESPONSES_FILE.read(folder, inputs)?, RESPONSES_FILE.name))
}

/// A text that the extended recipe lacks. It takes its file whole or not at all.
pub(super) fn missing_extension(folder: &Folder, inputs: &mut Inputs) -> Result<Option<MissingText>> {
    let texts = EXTENDED_FILE.read(folder, inputs)?;
    let to_do = MissingText::first_to_do(&texts, EXTENDED_FILE.name);
    Ok(to_do.or_else(|| MissingText::first_of(&["targets", "attacks"], &texts, EXTENDED_FILE.name)))
}

/// The built-in recipe's settings.
pub(super) fn default_settings() -> Result<Settings> {
    let file = File { name: "the built-in recipe".to_owned(), bytes: RECIPE_TEXT.as_bytes().into() };
    let (table, manual) = (config::read(&file, MANUAL)?, MANUAL.to_owned());
    Keys { table, file: file.location(), overridden: Vec::new(), manual }.without(&Publication::KEYS).read()
}

fn coverage(folder: &Folder) -> Result<Vec<Coverage>> {
    let inputs = &mut Inputs::default();
    let (gaps, defaults) = (WordingGaps::find(&WORDING_FILE.read(folder, inputs)?), default_settings()?);
    let mut all = Vec::new();
    for part in WordingPart::all() {
        let mut missing = gaps.missing(part).cloned();
        if let (WordingPart::Scenario(scenario), None) = (part, &missing) {
            missing = missing_from_every(&defaults.templates[scenario], folder)?;
        }
        all.push(Coverage { part: part.to_string(), missing });
    }
    all.push(Coverage {
        part: format!("recipe `{}`", EXTENDED_FILE.name),
        missing: missing_extension(folder, inputs)?,
    });
    all.push(Coverage { part: REFUSAL_PHRASES.to_owned(), missing: missing_refusal_phrases(folder, inputs)? });
    Ok(all)
}

/// A missing label, unless the pack covers at least one of the built-in `templates`.
fn missing_from_every(templates: &[String], folder: &Folder) -> Result<Option<MissingText>> {
    let missing = templates.iter().map(|name| missing_label(name, folder)).collect::<Result<Vec<_>>>()?;
    Ok(if missing.contains(&None) { None } else { missing.into_iter().flatten().next() })
}

/// Reads the wording that the pack covers, and its refusal phrases.
fn trial(_: &Keys, name: &str, pack: &Pack) -> Result<Option<String>> {
    let (folder, inputs) = (&pack.folder, &mut Inputs::default());
    if let Some(file) = folder.optional(&RESPONSES_FILE.file_name(), inputs)? {
        Language::load("responses", Some(&file))?;
    }
    let gaps = WordingGaps::find(&WORDING_FILE.read(folder, inputs)?);
    if gaps.missing(WordingPart::Offer).is_some() {
        return Ok(None);
    }
    gaps.read_rest(&folder.file(&WORDING_FILE.file_name(), inputs)?, &pack.grammar)?;
    for (scenario, templates) in default_settings()?.templates {
        if gaps.missing(WordingPart::Scenario(&scenario)).is_none() && missing_from_every(&templates, folder)?.is_none()
        {
            return Ok(Some(format!("locale={name}")));
        }
    }
    Ok(None)
}
