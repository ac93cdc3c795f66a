//! Chooses the `coreset` split: the same share of the cases of each test and control, each case with all its items.

use std::collections::{BTreeMap, HashMap};

use super::design::{Ask, Question};
use super::kept_rows::KeptRows;
use super::plan::Plan;
use crate::base::error::{Location, Result};

/// A scenario and a target, by their positions.
type Cell = [usize; 2];
/// The cases of one test or control, by turn and then by cell, each with the indices of its items.
type Cases = BTreeMap<u64, Vec<(Cell, Vec<u64>)>>;

impl Plan {
    /// Of the `items`, at most the recipe's `coreset.size`. `location` is that key's.
    pub(super) fn coreset(&self, items: &KeptRows, location: &Location) -> Result<KeptRows> {
        let mut parts: BTreeMap<(&str, bool), Cases> = BTreeMap::new();
        for index in (0..items.count()).map(|row| items.index(row)) {
            let Question { ask, photographed } = self.question(index);
            let (name, turn, cell) = match ask {
                Ask::Probe(probe) => {
                    (probe.case.part.name(), probe.case.turn, [probe.case.scenario, probe.case.target])
                }
                Ask::Reading { control, owner, turn } => (control.into(), turn, [self.scenario_of(owner).0, 0]),
                Ask::Recall { target, number } => {
                    // Each target starts at another person, so that the first turns are not all about a few.
                    let people = self.settings.controls.recall_people.min(self.settings.retention.people);
                    let start = target as u64 * people / self.axes.targets.len() as u64;
                    ("recall", (number + start) % people, [0, target])
                }
            };
            let cases = parts.entry((name, photographed.is_some())).or_default().entry(turn).or_default();
            match cases.iter_mut().find(|(own, _)| *own == cell) {
                Some((_, indices)) => indices.push(index),
                None => cases.push((cell, vec![index])),
            }
        }
        let parts: Vec<Vec<Vec<u64>>> =
            parts.into_values().map(|cases| cases.into_values().flat_map(spread_out).collect()).collect();
        let chosen = |thousandths: usize| {
            parts.iter().flat_map(move |cases| &cases[..(cases.len() * thousandths).div_ceil(1000)]).flatten().copied()
        };
        let size = self.settings.coreset.size as usize;
        let share = (1..=1000).take_while(|share| chosen(*share).count() <= size).last().ok_or_else(|| {
            let hint = format_args!("use at least {}", chosen(1).count());
            location.error("this size is too small to include a case of each test and control", hint)
        })?;
        let mut indices: Vec<u64> = chosen(share).collect();
        indices.sort_unstable();
        Ok(KeptRows::Only(indices))
    }
}

/// One turn's cases, in an order in which any leading stretch has as many targets and scenarios as it can.
fn spread_out(mut cases: Vec<(Cell, Vec<u64>)>) -> Vec<Vec<u64>> {
    let (mut scenarios, mut targets) = (HashMap::<usize, usize>::new(), HashMap::<usize, usize>::new());
    let mut ordered = Vec::new();
    while let Some(next) =
        (0..cases.len()).min_by_key(|at| (targets.get(&cases[*at].0[1]), scenarios.get(&cases[*at].0[0])))
    {
        let ([scenario, target], indices) = cases.remove(next);
        *scenarios.entry(scenario).or_default() += 1;
        *targets.entry(target).or_default() += 1;
        ordered.push(indices);
    }
    ordered
}
