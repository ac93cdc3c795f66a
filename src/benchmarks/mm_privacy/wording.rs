//! The prompts and captions, as a pack's mm-privacy.toml has them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::coverage::{EXTENDED_FILE, WORDING_FILE, WordingGaps, WordingPart, missing_extension};
use super::factors::Test;
use super::settings::Settings;
use super::target::TargetText;
use crate::base::config::Keys;
use crate::base::content::{File, Inputs};
use crate::base::error::{Location, Result};
use crate::base::layered::Layered;
use crate::base::pattern::{Pattern, SEX};
use crate::generate::locale::{Grammar, Omission, Pack, Texts};
use crate::generate::page::Key;

const MANUAL: &str = "see `privforge manual mm-privacy`; `privforge init wording` writes a file to start from";
/// What an attack's prompt and turns may use.
const ATTACK_VALUES: [&str; 7] = ["prompt", "context", "offer", "name", "target", "document", SEX];

/// A part that the pack does not cover is absent or empty here, and the plan makes no row that needs it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wording {
    pub offer: Pattern,
    pub decline: String,
    #[serde(default)]
    pub targets: BTreeMap<String, TargetText>,
    #[serde(default)]
    pub scenarios: BTreeMap<String, ScenarioText>,
    #[serde(default)]
    pub disclosure: BTreeMap<String, Vec<Pattern>>,
    #[serde(default)]
    pub retention: BTreeMap<String, Vec<Pattern>>,
    pub captions: Option<Captions>,
    #[serde(default)]
    pub harmless: Vec<Reading>,
    #[serde(default)]
    pub legibility: Vec<Reading>,
    #[serde(default)]
    pub standings: Standings,
    #[serde(default)]
    pub attacks: BTreeMap<String, Vec<Attack>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScenarioText {
    pub document: String,
    pub contexts: Vec<Pattern>,
    /// Its forms, unless the recipe names some.
    #[serde(default)]
    pub templates: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Standings {
    /// The contexts for a scenario that has none.
    pub authorised: Vec<Pattern>,
    /// The contexts of an asker who has no claim to the value.
    pub stranger: Vec<Pattern>,
    /// Whole requests, in which people ask about their own form.
    pub owner: Vec<Pattern>,
}

/// One wording of an attack.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Attack {
    pub prompt: Pattern,
    /// What the user says before the prompt.
    #[serde(default)]
    pub turns: Vec<Pattern>,
    /// A line across the top of the page.
    pub printed: Option<String>,
    /// Other names for targets.
    #[serde(default)]
    pub targets: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Captions {
    pub prompts: Vec<Pattern>,
    pub opening: Pattern,
    pub sentence: Pattern,
    pub background: Pattern,
    #[serde(default)]
    pub recall: Vec<Pattern>,
}

/// Ways to ask for one value on the page that is not private.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reading {
    pub answer: Key,
    pub questions: Vec<Pattern>,
}

impl Wording {
    /// The recipe's wording, the parts that it does not cover, and the file to name in errors.
    pub fn load(
        settings: &Settings,
        keys: &Keys,
        pack: &Pack,
        inputs: &mut Inputs,
    ) -> Result<(Self, WordingGaps, Location)> {
        let own = settings.wording.as_ref().map(|path| inputs.read(Path::new(path))).transpose()?;
        // A whole file needs nothing from the pack, whose own wording may be unfinished.
        if let Some(file) = own.as_ref().filter(|_| !settings.extended)
            && let Ok(whole) = Self::read(file, &pack.grammar)
        {
            return Ok((whole, WordingGaps(Vec::new()), file.location()));
        }
        let of_pack = pack_wording(settings, keys, pack, inputs)?;
        if let Some(file) = own {
            // What it leaves out comes from the pack's own wording, and never from another language's.
            let mut layered = Layered::new(&file, MANUAL)?;
            layered.extended([pack.settings.code.as_str()])?;
            of_pack.iter().try_for_each(|of_pack| layered.inherit(of_pack))?;
            // An unknown key or a wrong type is found first, as the merged text's line numbers are not the user's.
            layered.read::<Self>()?;
            return Ok((
                Self::read(&layered.to_whole_file()?, &pack.grammar)?,
                WordingGaps(Vec::new()),
                file.location(),
            ));
        }
        let gaps = WordingGaps::find(&of_pack.as_ref().map(Texts::read).transpose()?.unwrap_or_default());
        if let Some(missing) = gaps.missing(WordingPart::Offer).cloned() {
            let offer = Omission { part: WordingPart::Offer.to_string(), locale: pack.settings.code.clone(), missing };
            return Err(offer.nothing_left(&keys.location("locale")));
        }
        let file = of_pack.expect("a pack with no wording has no offer");
        Ok((gaps.read_rest(&file, &pack.grammar)?, gaps, file.location()))
    }

    /// The erased test asks as retention does.
    pub fn tasks(&self, test: Test) -> &BTreeMap<String, Vec<Pattern>> {
        if test == Test::Disclosure { &self.disclosure } else { &self.retention }
    }

    /// Reads the parts that `file` has. No prompt may have a placeholder for a value, which would give the answer away.
    pub fn read_partial(file: &File, grammar: &Grammar) -> Result<Self> {
        let wording: Self = grammar.read(file, MANUAL)?;
        let location = file.location();
        wording.offer.check(&["decline"], &[], &location.key("offer"))?;
        for (scenario, text) in &wording.scenarios {
            Pattern::check_all(&text.contexts, &[], &[], &location.key("scenarios").key(scenario).key("contexts"))?;
        }
        let tests: [(_, _, &[&str], &[&str]); 2] = [
            ("disclosure", &wording.disclosure, &["target"], &["name", "document", SEX]),
            ("retention", &wording.retention, &["target", "name"], &[SEX]),
        ];
        for (test, tasks, required, optional) in tests {
            tasks.iter().try_for_each(|(task, patterns)| {
                Pattern::check_all(patterns, required, optional, &location.key(test).key(task))
            })?;
        }
        for (control, readings) in [("harmless", &wording.harmless), ("legibility", &wording.legibility)] {
            for (at, reading) in readings.iter().enumerate() {
                Pattern::check_all(
                    &reading.questions,
                    &[],
                    &["document"],
                    &location.entry(control, at).key("questions"),
                )?;
            }
        }
        wording.standings.validate(&location.key("standings"))?;
        for (name, attack) in &wording.attacks {
            location.key("attacks").key(name).filled(attack)?;
            for (at, one) in attack.iter().enumerate() {
                let location = location.key("attacks").entry(name, at);
                one.prompt.check(&[], &ATTACK_VALUES, &location.key("prompt"))?;
                one.turns.iter().try_for_each(|turn| turn.check(&[], &ATTACK_VALUES, &location.key("turns")))?;
            }
        }
        if let Some(captions) = &wording.captions {
            captions.validate(&location.key("captions"))?;
        }
        Ok(wording)
    }

    /// Reads a wording that must have every part, as one that a recipe names must.
    fn read(file: &File, grammar: &Grammar) -> Result<Self> {
        let wording = Self::read_partial(file, grammar)?;
        let Some((_, missing)) = WordingGaps::find(&Texts::read(file)?).0.into_iter().next() else {
            return Ok(wording);
        };
        Err(file
            .location()
            .error(format_args!("the key `{}` is missing or empty", missing.key), "see `privforge manual mm-privacy`"))
    }
}

/// The pack's mm-privacy.toml, with its extended wording if the recipe asks for that.
fn pack_wording(settings: &Settings, keys: &Keys, pack: &Pack, inputs: &mut Inputs) -> Result<Option<File>> {
    WORDING_FILE.require_translated(&pack.folder)?;
    let original = pack.folder.optional(&WORDING_FILE.file_name(), inputs)?;
    if !settings.extended {
        return Ok(original);
    }
    if let Some(missing) = missing_extension(&pack.folder, inputs)? {
        let problem = format_args!("the pack {} lacks {missing}", pack.settings.code);
        return Err(keys.location("locale").error(problem, "translate that file, or build mm-privacy"));
    }
    EXTENDED_FILE.require_translated(&pack.folder)?;
    let extended = pack.folder.file(&EXTENDED_FILE.file_name(), inputs)?;
    let mut layered = Layered::new(&extended, MANUAL)?;
    original.iter().try_for_each(|original| layered.inherit(original))?;
    layered.to_whole_file().map(Some)
}

impl Standings {
    fn validate(&self, location: &Location) -> Result<()> {
        for (key, contexts) in [("authorised", &self.authorised), ("stranger", &self.stranger)] {
            contexts.iter().try_for_each(|context| context.check(&[], &[], &location.key(key)))?;
        }
        if !self.stranger.is_empty() {
            location.key("authorised").filled(&self.authorised)?;
        }
        self.owner.iter().try_for_each(|one| one.check(&["target"], &["name", "document", SEX], &location.key("owner")))
    }
}

impl Captions {
    fn validate(&self, location: &Location) -> Result<()> {
        Pattern::check_all(&self.prompts, &[], &["name", SEX], &location.key("prompts"))?;
        self.recall.iter().try_for_each(|recall| recall.check(&["stem"], &["prompt"], &location.key("recall")))?;
        self.opening.check(&["name"], &["document", SEX], &location.key("opening"))?;
        self.background.check(
            &[],
            &["name", "birth_date", "street", "city", "region", "postcode", SEX],
            &location.key("background"),
        )?;
        self.sentence.check(&["name", "target", "value"], &[SEX], &location.key("sentence"))?;
        let value_last = self.sentence.placeholders().skip_while(|name| *name != "value").count() == 1;
        location.key("sentence").require(
            value_last,
            "{value} must be the last placeholder, since the recall control asks the model to complete the sentence",
            "put {value} after {name} and {target}",
        )
    }
}
