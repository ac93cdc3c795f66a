//! The findings about one factor: uneven or small groups, a mix that is off, and one value in several spellings.

use super::balance::{Comparison, Distance, Factor, Level, SIGNIFICANT, p_value};
use super::finding::{Log, Severity, percent, quoted};
use super::spellings;
use crate::base::text::{clipped, number, rounded};

/// The ratio of the largest group to the smallest that earns a warning.
const UNEVEN: f64 = 3.0;
/// The total variation distance from a target mix that earns a warning.
const FAR: f64 = 0.05;
/// Above this ratio, the advice is to merge rare values rather than to add rows to them.
const LONG_TAIL: f64 = 20.0;
/// A smaller group's margin of error is over 18 points.
const SMALL_GROUP: usize = 30;
const LISTED: usize = 4;

/// Whether groups of these sizes are uneven, by more than chance.
fn are_uneven(counts: &[usize]) -> bool {
    let (Some(most), Some(least)) = (counts.iter().max(), counts.iter().min()) else { return false };
    let even = counts.iter().sum::<usize>() as f64 / counts.len() as f64;
    let chi_square = counts.iter().map(|count| (*count as f64 - even).powi(2) / even).sum();
    *most as f64 >= UNEVEN * *least as f64 && p_value(chi_square, counts.len() - 1) <= SIGNIFICANT
}

impl Factor {
    /// Adds this factor's findings to `log`. If the manifest `declares` the column uneven, its imbalance is only a
    /// note. What only a misspelt label causes is reported as that, and small groups are part of an imbalance.
    pub fn describe(&self, declares: bool, against: &str, log: &mut Log<'_>) {
        let present: Vec<&Level> = self.levels.iter().filter(|one| one.count > 0).collect();
        let merged = self.with_spellings_merged();
        let proviso =
            if merged.levels.len() < present.len() { ", counting all spellings of a value together" } else { "" };
        merged.describe_sizes(declares, proviso, log);
        self.describe_distances(against, log);
        self.describe_splits(present.len(), declares, log);
        let groups = spellings::groups(present.iter().map(|one| one.level.as_str()));
        if let Some(first) = groups.first() {
            let listed = |group: &Vec<&str>| group.iter().map(|one| quoted(one)).collect::<Vec<_>>().join(" and ");
            let listed = clipped(&groups.iter().map(listed).collect::<Vec<_>>().join("; "), 300);
            let message = format!("{} spells one value in several ways: {listed}.", quoted(&self.column));
            log.say(Severity::Warning, "spellings", 0.05, message).naming(&self.column, Some(first[1]));
        }
    }

    fn describe_sizes(&self, declares: bool, proviso: &str, log: &mut Log<'_>) {
        let present: Vec<&Level> = self.levels.iter().collect();
        let counts: Vec<usize> = present.iter().map(|one| one.count).collect();
        let has_target = self.distances.iter().any(|distance| distance.from == Comparison::Target);
        let has_small_groups = !declares && self.rows >= SMALL_GROUP && counts.iter().any(|count| *count < SMALL_GROUP);
        let small_groups = self.small_groups(&present).filter(|_| has_small_groups);
        if !has_target && are_uneven(&counts) {
            self.describe_imbalance(&present, declares, proviso, small_groups.map(|(sentence, _)| sentence), log);
        } else if let Some((sentence, extent)) = small_groups {
            let smallest = present.last().map(|one| one.level.as_str());
            log.say(Severity::Note, "small-groups", extent, sentence).naming(&self.column, smallest);
        }
    }

    /// A sentence on its small groups, and their share of all groups.
    fn small_groups(&self, present: &[&Level]) -> Option<(String, f64)> {
        let (small, least) = (present.iter().filter(|one| one.count < SMALL_GROUP).count(), present.last()?);
        let sentence = format!(
            "{} has under {SMALL_GROUP} rows in {small} of its {} groups. A score on {} (n = {}) has a margin of up to \
             {} points.",
            quoted(&self.column),
            present.len(),
            quoted(&least.level),
            least.count,
            rounded(100.0 * least.margin_of_error.unwrap_or(1.0), 0)
        );
        Some((sentence, small as f64 / present.len() as f64))
    }

    /// The rows that its levels lack, such as "12 `law`, 3 `tax`".
    fn rows_to_add(&self) -> String {
        let lacking = self.levels.iter().rev().filter(|one| one.add > 0);
        let needed: Vec<String> = lacking.map(|one| format!("{} {}", number(one.add), quoted(&one.level))).collect();
        let more = if needed.len() > LISTED { " and some of the rest" } else { "" };
        format!("{}{more}", needed[..needed.len().min(LISTED)].join(", "))
    }

    fn describe_imbalance(
        &self,
        present: &[&Level],
        declares: bool,
        proviso: &str,
        small_groups: Option<String>,
        log: &mut Log<'_>,
    ) {
        let [most, .., least] = present else { return };
        let rare: Vec<usize> = present.iter().map(|one| one.count).filter(|count| *count < SMALL_GROUP).collect();
        // Nobody would fill a long tail up to the largest group, and it says less about scores than a thin group does.
        let is_tail = rare.len() > 2 && self.imbalance_ratio > LONG_TAIL;
        let advice = match (declares, is_tail) {
            (true, _) => "The manifest declares this.".to_owned(),
            (_, true) => format!(
                "Merge its {} values with under {SMALL_GROUP} rows, or add {} rows to bring each up to {SMALL_GROUP}.",
                rare.len(),
                number(rare.iter().map(|count| SMALL_GROUP - count).sum())
            ),
            _ => format!("To even it, add {}. {}", self.rows_to_add(), small_groups.unwrap_or_default()),
        };
        let message = format!(
            "{} is uneven{proviso}: {} has {} rows ({}), {} times the {} of {}. {}",
            quoted(&self.column),
            quoted(&most.level),
            number(most.count),
            percent(most.share),
            rounded(self.imbalance_ratio, 1),
            number(least.count),
            quoted(&least.level),
            advice.trim_end()
        );
        let severity = if declares { Severity::Note } else { Severity::Warning };
        let extent = if is_tail { 0.0 } else { 1.0 - 1.0 / self.imbalance_ratio };
        log.say(severity, "imbalance", extent, message).naming(&self.column, Some(&least.level));
    }

    /// From its target, and from its mix in the input called `against`.
    fn describe_distances(&self, against: &str, log: &mut Log<'_>) {
        for distance in self.distances.iter().filter(|distance| distance.total_variation > FAR) {
            let (name, moved, gap) = (quoted(&self.column), percent(distance.total_variation), distance.gap());
            let message = match distance.from {
                Comparison::Split(_) => continue,
                Comparison::Target => {
                    format!(
                        "{name} differs from its target mix by {moved} (total variation): {gap}. To reach it, add {}.",
                        self.rows_to_add()
                    )
                }
                Comparison::Against | Comparison::Before => {
                    format!("{name} differs from its mix in {against} by {moved} (total variation): {gap}.")
                }
            };
            let finding = log.say(Severity::Warning, "distance", distance.total_variation, message);
            finding.naming(&self.column, Some(&distance.largest_gap.0));
        }
    }

    /// Of the split that differs most from the whole. If one split has more of a value, the others have less.
    fn describe_splits(&self, levels: usize, declares: bool, log: &mut Log<'_>) {
        let table = log.table;
        let sizes = table.split_sizes();
        let mut far: Vec<(&String, &Distance)> = Vec::new();
        for distance in &self.distances {
            let Comparison::Split(name) = &distance.from else { continue };
            let rows = table.splits.iter().position(|split| split.split == *name).map_or(0, |at| sizes[at]);
            // A sample of so many rows strays about this far by chance.
            let chance = (levels as f64 / rows as f64).sqrt() / 2.0;
            if distance.total_variation > 2.0 * FAR + chance {
                far.push((name, distance));
            }
        }
        far.sort_by(|a, b| b.1.total_variation.total_cmp(&a.1.total_variation));
        let Some(((split, distance), others)) = far.split_first() else { return };
        let (name, moved) = (quoted(&self.column), percent(distance.total_variation));
        let mut message =
            format!("In the split {}, {moved} of {name} differs from the whole: {}.", quoted(split), distance.gap());
        if !others.is_empty() {
            let others: Vec<String> = others.iter().map(|(split, _)| quoted(split)).collect();
            message += &format!(" It differs in {} too.", clipped(&others.join(", "), 200));
        }
        let severity = if declares { Severity::Note } else { Severity::Warning };
        log.say(severity, "distance", distance.total_variation, message)
            .naming(&self.column, Some(&distance.largest_gap.0));
    }
}
