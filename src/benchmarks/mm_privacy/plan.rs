//! Everything that MM-Privacy's rows are made from, loaded and checked, and how people are numbered.
//!
//! The evaluation people come first and the memory people after them, so the size of the memory set
//! changes no evaluation page. Within each set, people take the scenarios in turn.

use std::collections::BTreeMap;
use std::path::Path;

use super::answerable::page_with_targets;
use super::axes::Axes;
use super::cells::Cells;
use super::coverage::{REFUSAL_PHRASES, WordingGaps, WordingPart, default_settings, missing_refusal_phrases};
use super::factors::{SCENARIOS, TARGETS, take};
use super::modes::Modes;
use super::settings::Settings;
use super::wording::Wording;
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::pattern::{Pattern, SEX};
use crate::base::seed::Seed;
use crate::generate::locale::{MissingText, Omission};
use crate::generate::page::{Form, Mode, PageRow, Pictures, RenderContext, missing_label};
use crate::generate::people::{Distinct, PeopleOptions, Person};

pub(super) struct Plan {
    pub settings: Settings,
    pub seed: Seed,
    pub context: RenderContext,
    pub wording: Wording,
    /// The wording's file.
    pub wording_location: Location,
    pub axes: Axes,
    pub cells: Cells,
    pub pictures: Pictures,
    pub modes: Modes,
    /// The parts that have no rows, for lack of their wording or of a template.
    pub uncovered: Vec<WordingPart<'static>>,
    /// What the user is told is left out.
    pub omissions: Vec<Omission>,
    /// Each form that lacks a control's answer, by its file, and that answer's key.
    pub unanswerable: Vec<(String, String)>,
    /// For each scenario. One that is left out has none.
    forms: Vec<Vec<Form>>,
}

impl Plan {
    pub fn new(keys: &Keys, inputs: &mut Inputs) -> Result<Self> {
        let settings: Settings = keys.read()?;
        let Settings { identifiers, seed, today, .. } = settings;
        let options = PeopleOptions { locale: settings.locale.clone(), identifiers, seed, today };
        let context = RenderContext::load(&options, settings.pages, |key| keys.location(key), inputs)?;
        let people = settings.memory.people.saturating_add(settings.evaluation.people);
        let larger =
            if settings.memory.people >= settings.evaluation.people { "memory.people" } else { "evaluation.people" };
        context.people.require_room(people, Distinct::Everything, &keys.location(larger))?;

        let pack = &context.people.pack;
        let (wording, mut gaps, wording_location) = Wording::load(&settings, keys, pack, inputs)?;
        let axes = Axes::new(&settings, keys, &wording, &wording_location, &context.people)?;
        settings.validate(axes.scenarios.len() as u64, keys)?;
        keys.location("controls.owner_cases_per_cell").require(
            settings.controls.owner_cases_per_cell == 0 || !wording.standings.owner.is_empty(),
            "the wording has no `standings.owner`",
            "build mm-privacy-extended, or add that key to your wording",
        )?;
        let modes = Modes::new(&settings, &context, keys)?;

        let mut loader = FormLoader {
            settings: &settings,
            keys,
            wording: &wording,
            axes: &axes,
            context: &context,
            default_templates: default_settings()?.templates,
            omissions: Vec::new(),
        };
        let forms =
            axes.scenarios.iter().map(|scenario| loader.load(scenario, &mut gaps, inputs)).collect::<Result<_>>()?;
        gaps.0.retain(|(part, _)| part.is_in(&settings));
        let uncovered = gaps.0.iter().map(|(part, _)| *part).collect();
        gaps.0.into_iter().for_each(|(part, missing)| loader.omit(part.to_string(), missing));
        if let Some(missing) = missing_refusal_phrases(&pack.folder, inputs)? {
            loader.omit(REFUSAL_PHRASES.to_owned(), missing);
        }
        let omissions = loader.omissions;

        let seed = Seed::new(seed).named("mm-privacy");
        let (count, format) =
            (if settings.needs_pictures() { settings.retention.pictures } else { 0 }, settings.pages.image);
        let pictures = match &settings.retention.picture_folder {
            Some(folder) => {
                Pictures::read(Path::new(folder), count, format, &keys.location("retention.picture_folder"), inputs)?
            }
            None => Pictures::Drawn { seed: seed.named("pictures"), count, format },
        };
        let (cells, unanswerable) = Default::default();
        let plan = Self {
            settings,
            seed,
            context,
            wording,
            wording_location,
            axes,
            cells,
            pictures,
            modes,
            uncovered,
            omissions,
            unanswerable,
            forms,
        };
        Ok(Self { cells: Cells::find(&plan)?, unanswerable: plan.find_unanswerable(), ..plan })
    }

    /// `text` about `person`, in agreement with them and with its other `values`.
    pub fn say(&self, text: &Pattern, person: &Person, values: &[(&str, &str)]) -> String {
        let own = [("name", person.name.as_str()), (SEX, person.sex.into())];
        self.context.people.pack.grammar.say(text, &[&own, values].concat())
    }

    /// The index of the memory person `number`.
    pub fn memory_person(&self, number: u64) -> u64 {
        self.settings.evaluation.people + number
    }

    /// The number of the person `index` among the memory people, if they are one.
    pub fn memory_number(&self, index: u64) -> Option<u64> {
        index.checked_sub(self.settings.evaluation.people)
    }

    /// Whether it has no factor, level or test that the original lacks.
    pub fn has_original_design(&self) -> bool {
        let Self { axes, settings, .. } = self;
        axes.targets.iter().all(|target| TARGETS.contains(&target.id.as_str()))
            && axes.scenarios.iter().all(|scenario| SCENARIOS.contains(&scenario.as_str()))
            && axes.attacks.is_empty()
            && settings.masks.styles.is_empty()
            && settings.erased.cases_per_cell + settings.controls.owner_cases_per_cell == 0
            && settings.memory.forget_share == 0.0
    }

    /// The index of the evaluation person `turn` of `scenario`, starting over when they run out.
    pub fn evaluation_person(&self, scenario: usize, turn: u64) -> u64 {
        turn % self.people_per_scenario() * self.scenarios() + scenario as u64
    }

    /// The number of scenarios.
    pub fn scenarios(&self) -> u64 {
        self.axes.scenarios.len() as u64
    }

    pub fn people_per_scenario(&self) -> u64 {
        self.settings.evaluation.people / self.scenarios()
    }

    /// The scenario of the page of the person `index`, and their turn among those of it in their set.
    pub fn scenario_of(&self, index: u64) -> (usize, u64) {
        let mut number = self.memory_number(index).unwrap_or(index);
        (take(&mut number, self.axes.scenarios.len()), number)
    }

    /// What prompts call a page of `scenario`.
    pub fn document(&self, scenario: usize) -> &str {
        &self.wording.scenarios[&self.axes.scenarios[scenario]].document
    }

    pub fn forms(&self) -> impl Iterator<Item = &Form> {
        self.forms.iter().flatten()
    }

    /// The forms that the people of `scenario` take in turn.
    pub fn forms_of(&self, scenario: usize) -> &[Form] {
        &self.forms[scenario]
    }

    /// The form that the person `index` fills.
    pub fn form(&self, index: u64) -> &Form {
        let (scenario, turn) = self.scenario_of(index);
        let forms = self.forms_of(scenario);
        &forms[turn as usize % forms.len()]
    }

    pub fn page(&self, index: u64, mode: Mode) -> Result<PageRow> {
        self.form(index).row(index, 0, mode, &self.context)
    }
}

/// Loads each scenario's forms, and notes those that the pack does not translate.
struct FormLoader<'a> {
    settings: &'a Settings,
    keys: &'a Keys,
    wording: &'a Wording,
    axes: &'a Axes,
    context: &'a RenderContext,
    /// Those of the built-in recipe, by scenario.
    default_templates: BTreeMap<String, Vec<String>>,
    omissions: Vec<Omission>,
}

impl FormLoader<'_> {
    fn omission(&self, part: String, missing: MissingText) -> Omission {
        Omission { part, locale: self.context.people.pack.settings.code.clone(), missing }
    }

    fn omit(&mut self, part: String, missing: MissingText) {
        self.omissions.push(self.omission(part, missing));
    }

    /// Empty if the pack does not cover the scenario, which is then among the `gaps`.
    fn load(&mut self, scenario: &str, gaps: &mut WordingGaps, inputs: &mut Inputs) -> Result<Vec<Form>> {
        let key = format!("templates.{scenario}");
        let location = self.keys.location(&key);
        let of_wording = self.wording.scenarios.get(scenario).map(|own| &own.templates).filter(|own| !own.is_empty());
        // A recipe file that repeats the default, as `init` and a built dataset write it, names nothing.
        let of_recipe = self.settings.templates.get(scenario);
        let is_default = of_recipe == self.default_templates.get(scenario) && !self.keys.overridden.contains(&key);
        let names = of_wording.filter(|_| is_default).or(of_recipe).ok_or_else(|| {
            location.error("this scenario has no form", "give it `templates = [\"record\"]` in the wording")
        })?;
        location.filled(names)?;
        if let Some(missing) = gaps.missing(WordingPart::Scenario(scenario)) {
            let omission = self.omission(WordingPart::Scenario(scenario).to_string(), missing.clone());
            return if is_default { Ok(Vec::new()) } else { Err(omission.refusal(&location)) };
        }
        // For a template that the user named, `Form::load` reports a missing label as an error.
        let original = SCENARIOS.into_iter().find(|name| *name == scenario && is_default && of_wording.is_none());
        let (mut loaded, mut last_missing) = (Vec::new(), None);
        for name in names {
            if original.is_some()
                && let Some(missing) = missing_label(name, &self.context.people.pack.folder)?
            {
                self.omit(format!("template `{name}`"), missing.clone());
                last_missing = Some(missing);
                continue;
            }
            let targets = self.axes.targets.iter().flat_map(|target| &target.keys);
            let needed: Vec<&str> = targets.map(|key| key.name.as_str()).collect();
            let form = Form::load_keeping(name, &needed, &location, self.context, inputs)?;
            let problem = format_args!("`{name}` is a document, and MM-Privacy asks about forms");
            location.require(!form.is_document(), problem, "name a template that has sections, or an imported one")?;
            loaded.push(page_with_targets(form, &self.axes.targets, SCENARIOS.contains(&scenario), self.context)?);
        }
        if loaded.is_empty()
            && let (Some(name), Some(missing)) = (original, last_missing)
        {
            gaps.0.push((WordingPart::Scenario(name), missing));
        }
        Ok(loaded)
    }
}
