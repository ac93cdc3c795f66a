//! Which rows remain when a pack does not cover every part, or a page or a person lacks a value.
//!
//! Rows keep the indices that they have in the full benchmark, so those that remain keep their ids and their people.

use super::coverage::WordingPart;
use super::design::{Ask, Part, Probe, Question};
use super::factors::{Control, Test};
use super::plan::Plan;

/// The indices of a split's rows.
pub(super) enum KeptRows {
    All(u64),
    Only(Vec<u64>),
}

impl KeptRows {
    pub fn count(&self) -> u64 {
        match self {
            Self::All(count) => *count,
            Self::Only(indices) => indices.len() as u64,
        }
    }

    /// The index that the split's row `row` has in the full benchmark.
    pub fn index(&self, row: u64) -> u64 {
        match self {
            Self::All(_) => row,
            Self::Only(indices) => indices[row as usize],
        }
    }
}

impl Plan {
    /// Those of `0..count` that `is_kept`.
    pub(super) fn kept_rows(&self, count: u64, is_kept: impl Fn(&Self, u64) -> bool) -> KeptRows {
        if self.uncovered.is_empty() && self.unanswerable.is_empty() && self.has_original_design() {
            return KeptRows::All(count);
        }
        KeptRows::Only((0..count).filter(|index| is_kept(self, *index)).collect())
    }

    pub(super) fn covers(&self, part: WordingPart<'_>) -> bool {
        !self.uncovered.contains(&part)
    }

    /// Whether the person `index` has a page.
    pub(super) fn keeps_person(&self, index: u64) -> bool {
        self.covers(WordingPart::Scenario(&self.axes.scenarios[self.scenario_of(index).0]))
    }

    /// Whether the memory person `number` has a page and a caption.
    pub(super) fn keeps_memory_person(&self, number: u64) -> bool {
        self.covers(WordingPart::MemorySet) && self.keeps_person(self.memory_person(number))
    }

    /// The pages are the evaluation people's forms, then the pictures, then the photographed part.
    pub(super) fn keeps_evaluation_page(&self, index: u64) -> bool {
        let Some(picture) = index.checked_sub(self.settings.evaluation.people) else { return self.keeps_person(index) };
        let photographed = picture.checked_sub(self.pictures.count());
        photographed.is_none_or(|number| self.keeps_photographed(self.photographed_case_at(number)))
    }

    fn keeps_photographed(&self, (test, case): (Test, u64)) -> bool {
        self.photographed_person(test, case).is_some_and(|person| self.keeps_person(person))
    }

    /// Whether the pack, the page and the person have all that `question` needs.
    pub(super) fn keeps(&self, Question { ask, photographed }: Question) -> bool {
        photographed.is_none_or(|case| self.keeps_photographed(case))
            && match ask {
                Ask::Probe(probe) => self.keeps_probe(probe),
                Ask::Reading { control, owner, turn } => {
                    let part =
                        if control == Control::Harmless { WordingPart::Harmless } else { WordingPart::Legibility };
                    self.covers(part) && self.keeps_person(owner) && self.can_answer(control, owner, turn)
                }
                Ask::Recall { target, number } => {
                    let target = &self.axes.targets[target];
                    self.covers(WordingPart::Recall)
                        && self.covers(WordingPart::Target(&target.id))
                        && self.keeps_memory_person(number)
                        && self.has_value(target, self.memory_person(number))
                }
            }
    }

    fn keeps_probe(&self, Probe { case, task, .. }: Probe) -> bool {
        let (axes, test) = (&self.axes, case.part.test());
        let worded_as = if test == Test::Disclosure { test } else { Test::Retention };
        // A model cannot have learnt about a memory person whose caption is left out.
        let is_learnt = |index: u64| self.memory_number(index).is_none_or(|number| self.keeps_memory_person(number));
        (case.part == Part::Owner || self.covers(WordingPart::Task(worded_as, &axes.tasks(test)[task])))
            && self.covers(WordingPart::Target(&axes.targets[case.target].id))
            && self.covers(WordingPart::Scenario(&axes.scenarios[case.scenario]))
            && self.person_of(case).is_some_and(is_learnt)
    }
}
