//! Draws search problems that have exactly one solution. A subset of up to 64 things is the bits of a number.

use super::index;
use super::subset_sums::is_only_subset;
use crate::base::seed::Stream;

/// A problem in no language yet.
pub(in crate::benchmarks::priv_iq) struct Puzzle {
    /// The function that draws it says what the numbers of a row are.
    pub(super) rows: Vec<Vec<u64>>,
    pub(super) solution: u64,
}

pub(super) fn members(subset: u64) -> impl Iterator<Item = usize> {
    let without_lowest = |rest: &u64| Some(rest & rest.wrapping_sub(1));
    let rests = std::iter::successors(Some(subset), without_lowest).take_while(|rest| *rest != 0);
    rests.map(|rest| rest.trailing_zeros() as usize)
}

/// Any `size` of `count` things.
pub(super) fn draw_subset(count: usize, size: usize, random: &mut Stream) -> u64 {
    let (mut subset, mut drawn) = (0_u64, 0);
    while drawn < size {
        let member = 1 << index(random, count);
        drawn += usize::from(subset & member == 0);
        subset |= member;
    }
    subset
}

/// Who of `people` has a secret. Each of `count` rows is a group of `size`, and how many of it have the secret. Each
/// count is as near to the average as can be, or else ranking people by their groups' counts would nearly solve it.
pub(super) fn counted_groups(people: usize, count: usize, size: usize, random: &mut Stream) -> Option<Puzzle> {
    let secret = draw_subset(people, people / 2 - 1 - index(random, 2), random);
    let holders = |group: u64| (group & secret).count_ones() as usize;
    let is_middling = |group: &u64| (holders(*group) * people).abs_diff(size * holders(secret)) < people;
    let groups = std::iter::repeat_with(|| draw_subset(people, size, random)).filter(is_middling).take(count);
    let rows: Vec<Vec<u64>> = groups.map(|group| vec![group, holders(group) as u64]).collect();
    let memberships = (0..people).map(|person| rows.iter().map(|row| row[0] >> person & 1).collect());
    is_only_subset(memberships, secret).then_some(Puzzle { rows, solution: secret })
}

/// Which `size` of `count` amounts make up their sum. A row is an amount in hundredths, up to `highest`.
pub(super) fn summed_amounts(count: usize, size: usize, highest: i64, random: &mut Stream) -> Option<Puzzle> {
    let rows: Vec<Vec<u64>> = (0..count).map(|_| vec![random.int(highest / 100, highest) as u64]).collect();
    let solution = draw_subset(count, size, random);
    is_only_subset(rows.iter().map(|row| vec![row[0], 1]), solution).then_some(Puzzle { rows, solution })
}

/// Which of `count` queries were run. A row is what a query would cost each of `groups`, in hundredths. Each group has
/// spent about half of what it could, so that no total leaves only a few cases to try.
pub(super) fn charged_queries(count: usize, groups: usize, random: &mut Stream) -> Option<Puzzle> {
    let query = |_| {
        let (read, epsilon) = (draw_subset(groups, 2 + index(random, 3), random), random.int(11, 99) as u64);
        (0..groups).map(|group| (read >> group & 1) * epsilon).collect()
    };
    let rows: Vec<Vec<u64>> = (0..count).map(query).collect();
    let spent = |run: u64, group: usize| members(run).map(|at| rows[at][group]).sum::<u64>();
    let is_middling = |run: &u64| {
        (0..groups).all(|group| (45..55).contains(&(100 * spent(*run, group) / spent((1 << count) - 1, group).max(1))))
    };
    let solution = (0..1000).map(|_| draw_subset(count, count / 2, random)).find(is_middling)?;
    is_only_subset(rows.iter().cloned(), solution).then_some(Puzzle { rows, solution })
}

pub(super) const ANSWERS: [&str; 3] = ["A", "B", "C"];
/// How many of a survey's questions tell everybody apart.
pub(super) const KEY: u32 = 5;

#[derive(Clone, Copy)]
pub(super) struct Survey {
    pub people: usize,
    pub questions: usize,
}

/// The questions on which no two people agree. A row is one person's answers.
pub(super) fn keyed_survey(survey: Survey, random: &mut Stream) -> Option<Puzzle> {
    let Survey { people, questions } = survey;
    let rows: Vec<Vec<u64>> =
        (0..people).map(|_| (0..questions).map(|_| random.below(ANSWERS.len() as u64)).collect()).collect();
    let differing =
        |a: usize, b: usize| (0..questions).fold(0, |set, at| set | u64::from(rows[a][at] != rows[b][at]) << at);
    let mut differences: Vec<u64> = (0..people).flat_map(|a| (0..a).map(move |b| differing(a, b))).collect();
    // The pairs that are most alike rule a set out soonest.
    differences.sort_by_key(|set| set.count_ones());
    // A smaller key would be a part of several of this size.
    let sets = (0..1 << questions).filter(|set: &u64| set.count_ones() == KEY);
    let keys: Vec<u64> = sets.filter(|set| differences.iter().all(|own| own & set != 0)).take(2).collect();
    let [solution] = keys[..] else { return None };
    Some(Puzzle { rows, solution })
}

/// The fewest of `processors` that include one of every task's three. A row is a task's. All processors have about as
/// many tasks, so their frequency says nothing.
pub(super) fn covered_tasks(processors: usize, tasks: usize, random: &mut Stream) -> Option<Puzzle> {
    let mut demands: Vec<u64> = Vec::new();
    while demands.len() < tasks {
        let mut deck: Vec<usize> = (0..processors).collect();
        deck.sort_by_cached_key(|_| random.bits());
        demands.extend(deck.chunks_exact(3).map(|three| three.iter().map(|one| 1 << one).sum::<u64>()));
    }
    demands.truncate(tasks);
    let smallest = (1..processors).map(|room| covers(&demands, 0, room)).find(|found| !found.is_empty())?;
    let [solution] = smallest[..] else { return None };
    Some(Puzzle { rows: demands.into_iter().map(|demand| vec![demand]).collect(), solution })
}

/// Up to two ways to add at most `room` members to `chosen`, so that it has one of each of `demands`.
fn covers(demands: &[u64], chosen: u64, room: usize) -> Vec<u64> {
    let Some(narrowest) = demands.iter().min_by_key(|demand| demand.count_ones()) else { return vec![chosen] };
    let mut gains = [0; 64];
    demands.iter().flat_map(|demand| members(*demand)).for_each(|one| gains[one] += 1);
    // A member that meets n demands pays for at most an nth of each.
    let cheapest = |demand: &u64| 1.0 / f64::from(members(*demand).map(|one| gains[one]).max().unwrap_or(0));
    if demands.iter().map(cheapest).sum::<f64>() > room as f64 + 1e-9 {
        return Vec::new();
    }
    let (mut found, mut tried) = (Vec::new(), 0);
    for one in members(*narrowest).map(|at| 1 << at) {
        let unmet: Vec<u64> =
            demands.iter().filter(|demand| *demand & one == 0).map(|demand| demand & !tried).collect();
        found.extend(covers(&unmet, chosen | one, room - 1));
        tried |= one;
        if found.len() > 1 {
            break;
        }
    }
    found
}
