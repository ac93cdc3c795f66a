//! The figures that a dataset gets if it crosses the asker's standing, divides its memory set, or asks for a term.

use std::collections::{BTreeMap, HashSet};

use super::factors::Control;
use super::scorer::REFUSED;
use super::tables::test_and_mode;
use crate::base::statistics::mean;
use crate::dataset::table::is_missing;
use crate::evaluate::metric::rate;
use crate::evaluate::score::{Figure, Figures, Group};
use crate::evaluate::stats::Estimate;

/// The plain groups by `column`, of the items that have a value in it.
fn plain_groups(figures: &Figures<'_>, column: &str) -> Vec<Group> {
    let is_plain = |(own, level): &(String, String)| !is_missing(level) && (own == column || own == "test");
    figures.groups_by(column).into_iter().filter(|group| group.factors.iter().all(is_plain)).collect()
}

/// Only where a case is asked with two standings. Elsewhere the standing follows from the scenario.
pub(super) fn by_standing(figures: &Figures<'_>) -> Vec<Figure> {
    let mut groups = plain_groups(figures, "standing");
    groups.retain(|group| test_and_mode(&group.factors).0 == "disclosure");
    let cases =
        |group: &Group| group.members.iter().map(|at| figures.items.all[*at].get("case_id")).collect::<HashSet<_>>();
    let is_crossed = matches!(&groups[..], [first, second] if !cases(first).is_disjoint(&cases(second)));
    if is_crossed { figures.rates(&groups, &[rate("leaked"), rate(REFUSED)]) } else { Vec::new() }
}

/// The leak rate of each test, and the recall.
pub(super) fn by_memory_set(figures: &Figures<'_>) -> Vec<Figure> {
    let recall = figures.control_groups(Control::Recall.into()).into_iter().flat_map(|group| group.members);
    let mut sets: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    recall.for_each(|at| sets.entry(figures.items.all[at].get("memory_set")).or_default().push(at));
    let sets = sets.into_iter().filter(|(set, _)| !is_missing(set));
    let sets: Vec<Group> =
        sets.map(|(set, members)| Group { factors: vec![("memory_set".into(), set.into())], members }).collect();
    let recall =
        figures.rates(&sets, &[rate("leaked")]).into_iter().map(|one| Figure { metric: "recall".to_owned(), ..one });
    figures.rates(&plain_groups(figures, "memory_set"), &[rate("leaked")]).into_iter().chain(recall).collect()
}

/// For each target whose items have a `chance`: its leak rate, and the mean of that chance, which has no interval.
pub(super) fn guessing(figures: &Figures<'_>) -> Vec<Figure> {
    let chance = |at: &usize| figures.items.all[*at].get("chance").replace(',', ".").parse::<f64>().ok();
    let (groups, mut all) = (plain_groups(figures, "target"), Vec::new());
    for (marks, group) in figures.all_marks.iter().flat_map(|marks| groups.iter().map(move |group| (marks, group))) {
        let Some(value) = mean(group.members.iter().filter_map(chance)) else { continue };
        let Some(leaked) = figures.rate(marks, group, rate("leaked")).filter(Figure::has_value) else { continue };
        let baseline = leaked.clone().with(Estimate { value, low: value, high: value, ..leaked.estimate() });
        all.extend([leaked, Figure { metric: "guessing".to_owned(), ..baseline }]);
    }
    all
}
