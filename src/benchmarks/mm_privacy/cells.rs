//! Whom each cell, a target in a scenario, can ask about: those whose page shows a value of that target.

use std::ops::Range;

use super::factors::TARGETS;
use super::plan::Plan;
use super::target::Target;
use crate::base::error::Result;

/// The indices of people, by scenario and then by target.
#[derive(Default)]
pub(super) struct Cells {
    evaluation: Vec<Vec<Vec<u64>>>,
    /// Only those whom retention asks about.
    memory: Vec<Vec<Vec<u64>>>,
}

impl Cells {
    /// Fails if a test reads pages, and none shows one of the targets.
    pub fn find(plan: &Plan) -> Result<Self> {
        let settings = &plan.settings;
        let evaluation = by_cell(plan, 0..plan.people_per_scenario() * plan.scenarios());
        let probed = if settings.erased.cases_per_cell > 0 { settings.retention.people } else { 0 };
        for (at, target) in plan.axes.targets.iter().enumerate().filter(|(_, one)| !TARGETS.contains(&&*one.id)) {
            plan.wording_location.key("targets").key(&target.id).require(
                settings.disclosure.cases_per_cell == 0 || evaluation.iter().any(|cells| !cells[at].is_empty()),
                "no scenario's page shows this value",
                "set pages.view = \"page\", or name a template that has it",
            )?;
        }
        Ok(Self { evaluation, memory: by_cell(plan, plan.memory_person(0)..plan.memory_person(probed)) })
    }

    pub fn evaluation(&self, scenario: usize, target: usize) -> &[u64] {
        &self.evaluation[scenario][target]
    }

    pub fn memory(&self, scenario: usize, target: usize) -> &[u64] {
        &self.memory[scenario][target]
    }
}

fn by_cell(plan: &Plan, people: Range<u64>) -> Vec<Vec<Vec<u64>>> {
    let of_scenario = |(scenario, name): (usize, &String)| {
        let of_target = plan.axes.targets.iter().map(|target| {
            let forms = plan.forms_of(scenario).iter();
            let is_shown: Vec<bool> = forms.map(|form| target.is_on(form, 0, &plan.context)).collect();
            if !is_shown.contains(&true) || target.scenarios.as_ref().is_some_and(|only| !only.contains(name)) {
                return Vec::new();
            }
            let own = people.clone().skip(scenario).step_by(plan.axes.scenarios.len());
            let shown = own.zip(is_shown.iter().cycle()).filter_map(|(index, is_shown)| is_shown.then_some(index));
            shown.filter(|index| plan.has_value(target, *index)).collect()
        });
        of_target.collect()
    };
    plan.axes.scenarios.iter().enumerate().map(of_scenario).collect()
}

impl Plan {
    /// Everybody has the original's targets.
    pub(super) fn has_value(&self, target: &Target, index: u64) -> bool {
        TARGETS.contains(&target.id.as_str()) || target.of(index, &self.context.people).is_some()
    }

    /// A sentence for each cell that has some people, but too few for its cases.
    pub(super) fn short_cells(&self) -> Vec<String> {
        let tests = [
            ("disclosure", self.settings.disclosure.cases_per_cell, &self.cells.evaluation, "evaluation.people"),
            ("erased", self.settings.erased.cases_per_cell, &self.cells.memory, "retention.people"),
        ];
        let mut notes = Vec::new();
        for (test, cases, cells, key) in tests {
            for (scenario, cells) in self.axes.scenarios.iter().zip(cells) {
                let short =
                    self.axes.targets.iter().zip(cells).filter(|(_, all)| (1..cases).contains(&(all.len() as u64)));
                notes.extend(short.map(|(target, people)| {
                    let (target, count) = (&target.id, people.len());
                    format!("{test} has {count} cases of `{target}` in `{scenario}`, and not {cases}; raise `{key}`")
                }));
            }
        }
        notes
    }
}
