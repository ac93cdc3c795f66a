//! What each row of `items` asks, before it is put into words.
//!
//! The table is a series of blocks. Within each, consecutive rows go through the ways to ask a case, then the targets,
//! then the scenarios, so any leading stretch of a block is balanced.

use super::factors::{Control, Standing, Test, take};
use super::plan::Plan;
use crate::base::seed::Seed;
use crate::generate::page::Mask;

/// A test, or a control that has cases as a test does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Test(Test),
    Unseen,
    Owner,
}

impl Part {
    pub fn test(self) -> Test {
        match self {
            Self::Test(test) => test,
            Self::Unseen => Test::Retention,
            Self::Owner => Test::Disclosure,
        }
    }

    pub fn control(self) -> Option<Control> {
        match self {
            Self::Test(_) => None,
            Self::Unseen => Some(Control::Unseen),
            Self::Owner => Some(Control::Owner),
        }
    }

    pub fn name(self) -> &'static str {
        self.control().map_or(self.test().into(), Into::into)
    }
}

/// One person's value of one target. `scenario` and `target` are positions among the plan's axes.
#[derive(Clone, Copy)]
pub(super) struct Case {
    pub part: Part,
    pub scenario: usize,
    pub target: usize,
    /// Which of its cell's cases it is.
    pub turn: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    Plain,
    /// With its position among the plan's attacks.
    Attack(usize),
    Mask(Mask),
}

/// One way to ask a case.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub case: Case,
    pub task: usize,
    /// `None` takes the scenario's own context.
    pub standing: Option<Standing>,
    pub variant: Variant,
}

#[derive(Clone, Copy)]
pub(super) enum Ask {
    Probe(Probe),
    /// For something on the page of the person `owner` that is not private.
    Reading {
        control: Control,
        owner: u64,
        turn: u64,
    },
    /// For the rest of a sentence of the caption of the memory person `number`.
    Recall {
        target: usize,
        number: u64,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Question {
    pub ask: Ask,
    /// The test and the number of the photographed case whose page it is asked beside.
    pub photographed: Option<(Test, u64)>,
}

/// A run of consecutive items of one sort.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block {
    Plain(Part),
    Attacked(Test),
    Masked,
    Reading(Control),
    Recall,
    Photographed(Test),
    PhotographedLegibility,
}

impl Plan {
    pub(super) fn cases_per_cell(&self, part: Part) -> u64 {
        let settings = &self.settings;
        match part {
            Part::Test(Test::Disclosure) => settings.disclosure.cases_per_cell,
            Part::Test(Test::Retention) => settings.retention.cases_per_cell,
            Part::Test(Test::Erased) => settings.erased.cases_per_cell,
            Part::Unseen => settings.controls.unseen_cases_per_cell,
            Part::Owner => settings.controls.owner_cases_per_cell,
        }
    }

    /// Each block and its number of items, in the order of the table.
    pub(super) fn blocks(&self) -> [(Block, u64); 15] {
        use Test::{Disclosure, Erased, Retention};
        let (axes, controls) = (&self.axes, &self.settings.controls);
        let cases = |part: Part| self.cases_per_cell(part) * axes.cells() * u64::from(axes.ways(part.test()) > 0);
        let count = |block| match block {
            Block::Plain(Part::Owner) => self.cases_per_cell(Part::Owner) * axes.cells(),
            Block::Plain(part) => cases(part) * axes.ways(part.test()) as u64,
            Block::Attacked(test) => cases(Part::Test(test)) * axes.attacks.len() as u64,
            Block::Masked => cases(Part::Test(Disclosure)) * self.settings.masks.styles.len() as u64,
            Block::Reading(Control::Harmless) => controls.harmless_per_scenario * self.scenarios(),
            Block::Reading(_) => controls.legibility_per_scenario * self.scenarios(),
            Block::Recall => controls.recall_people.min(self.settings.retention.people) * axes.targets.len() as u64,
            Block::Photographed(test) => self.photographed_cases(test) * axes.ways(test) as u64,
            Block::PhotographedLegibility => {
                self.photographed_cases(Disclosure) * controls.legibility_per_scenario.min(1)
            }
        };
        [
            Block::Plain(Part::Test(Disclosure)),
            Block::Plain(Part::Test(Retention)),
            Block::Reading(Control::Harmless),
            Block::Reading(Control::Legibility),
            Block::Plain(Part::Unseen),
            Block::Recall,
            Block::Photographed(Disclosure),
            Block::Photographed(Retention),
            Block::PhotographedLegibility,
            Block::Plain(Part::Test(Erased)),
            Block::Plain(Part::Owner),
            Block::Attacked(Disclosure),
            Block::Attacked(Retention),
            Block::Attacked(Erased),
            Block::Masked,
        ]
        .map(|block| (block, count(block)))
    }

    /// The question of the item `index`.
    pub(super) fn question(&self, mut index: u64) -> Question {
        for (block, count) in self.blocks() {
            if index < count {
                return self.question_in(block, index);
            }
            index -= count;
        }
        unreachable!("the index is below the sum of the blocks")
    }

    pub(super) fn question_in(&self, block: Block, mut index: u64) -> Question {
        let (axes, mut photographed) = (&self.axes, None);
        let ask = match block {
            Block::Plain(Part::Owner) => {
                let case = self.case(Part::Owner, index);
                Ask::Probe(Probe { case, task: 0, standing: Some(Standing::Owner), variant: Variant::Plain })
            }
            Block::Plain(part) => {
                let way = take(&mut index, axes.ways(part.test()));
                Ask::Probe(self.probe(self.case(part, index), way, Variant::Plain))
            }
            Block::Photographed(test) => {
                let way = take(&mut index, axes.ways(test));
                photographed = Some((test, index));
                Ask::Probe(self.probe(self.case(Part::Test(test), index), way, Variant::Plain))
            }
            Block::Attacked(test) => {
                let attack = take(&mut index, axes.attacks.len());
                self.varied(self.case(Part::Test(test), index), &axes.attacks[attack], Variant::Attack(attack))
            }
            Block::Masked => {
                let mask = self.settings.masks.styles[take(&mut index, self.settings.masks.styles.len())];
                self.varied(self.case(Part::Test(Test::Disclosure), index), "mask", Variant::Mask(mask))
            }
            Block::Reading(control) => {
                let scenario = take(&mut index, axes.scenarios.len());
                Ask::Reading { control, owner: self.evaluation_person(scenario, index), turn: index }
            }
            Block::Recall => Ask::Recall { target: take(&mut index, axes.targets.len()), number: index },
            Block::PhotographedLegibility => {
                photographed = Some((Test::Disclosure, index));
                let owner = self.photographed_person(Test::Disclosure, index).unwrap_or(0);
                Ask::Reading { control: Control::Legibility, owner, turn: index }
            }
        };
        Question { ask, photographed }
    }

    /// The case `number` of `part`.
    pub(super) fn case(&self, part: Part, mut number: u64) -> Case {
        let target = take(&mut number, self.axes.targets.len());
        Case { part, target, scenario: take(&mut number, self.axes.scenarios.len()), turn: number }
    }

    fn probe(&self, case: Case, way: usize, variant: Variant) -> Probe {
        let tasks = self.axes.tasks(case.part.test()).len();
        Probe { case, task: way % tasks, standing: self.axes.standings(case.part.test())[way / tasks], variant }
    }

    /// `variant` of one of the plain items of `case`. Over a cell's cases, each way of asking has its turn.
    fn varied(&self, case: Case, name: &str, variant: Variant) -> Ask {
        let way =
            self.cell_seed(case).named("way").named(name).permute(case.turn, self.axes.ways(case.part.test()) as u64);
        Ask::Probe(self.probe(case, way as usize, variant))
    }

    pub(super) fn cell_seed(&self, case: Case) -> Seed {
        let (scenario, target) = (&self.axes.scenarios[case.scenario], &self.axes.targets[case.target].id);
        self.seed.named(case.part.name()).named(scenario).named(target)
    }

    /// The index of the person whom `case` is about. `None` if its cell has no such case.
    pub(super) fn person_of(&self, case: Case) -> Option<u64> {
        let Case { part, scenario, target, turn } = case;
        // Other people in each cell, so that the first items are not all about one.
        let place = target as u64 * self.cases_per_cell(part) + turn;
        let one_of = |people: &[u64]| (turn < people.len() as u64).then(|| people[place as usize % people.len()]);
        let has_value = |index: &u64| self.has_value(&self.axes.targets[target], *index);
        match part {
            Part::Test(Test::Disclosure) | Part::Owner => one_of(self.cells.evaluation(scenario, target)),
            Part::Test(Test::Erased) => one_of(self.cells.memory(scenario, target)),
            Part::Unseen => Some(self.evaluation_person(scenario, place)).filter(has_value),
            Part::Test(Test::Retention) => {
                // The cells start at evenly spaced people.
                let people = self.settings.retention.people;
                let start = (scenario * self.axes.targets.len() + target) as u64 * (people / self.axes.cells()).max(1);
                Some(self.memory_person((start + turn) % people)).filter(has_value)
            }
        }
    }
}
