//! Shares a recipe's `size` among the combinations of capabilities, the levels and the kinds.

use super::kinds::{COMBINATIONS, Kind, Level};
use super::settings::{Mix, Settings};
use crate::base::apportion::apportion;
use crate::base::error::{Location, Result, suggest};
use crate::base::seed::Seed;

/// One case, in no language yet.
#[derive(Clone, Copy)]
pub(super) struct CaseId {
    /// A position among the plan's kinds.
    pub kind: usize,
    pub level: Level,
    /// Which of the kind's cases at that level it is, from 0.
    pub turn: u64,
}

/// The parallel cases, shuffled so that the first few already have many kinds, and then each pack's own.
pub(super) fn all(kinds: &[Kind], settings: &Settings, seed: Seed, location: &Location) -> Result<Vec<CaseId>> {
    let Settings { kinds: named, levels, .. } = settings;
    let names = || kinds.iter().map(|kind| &kind.name);
    for name in named {
        let unknown =
            || location.error(format_args!("there is no kind `{name}` in these locales"), suggest(name, names()));
        let kind = kinds.iter().find(|kind| kind.name == *name).ok_or_else(unknown)?;
        let problem = format_args!("`{name}` is a kind of the level {}", kind.levels[0]);
        location.require(kind.levels.iter().any(|level| levels.contains(level)), problem, "add that to `levels`")?;
    }
    let is_wanted =
        |kind: &Kind, level: Level| kind.levels.contains(&level) && (named.is_empty() || named.contains(&kind.name));

    let mut cases = parallel(kinds, settings, is_wanted);
    cases.sort_by_cached_key(|case| seed.named(&kinds[case.kind].name).at(case.turn).stream("order").bits());
    for (at, kind) in kinds.iter().enumerate().filter(|(_, kind)| kind.only_in.is_some()) {
        let own: Vec<Level> = levels.iter().copied().filter(|level| is_wanted(kind, *level)).collect();
        let turns = own.iter().cycle().zip(0..settings.local_items);
        cases.extend(turns.map(|(level, number)| CaseId { kind: at, level: *level, turn: number / own.len() as u64 }));
    }
    location.require(!cases.is_empty(), "these kinds would have no items", "raise `local_items`")?;
    Ok(cases)
}

fn parallel(kinds: &[Kind], settings: &Settings, is_wanted: impl Fn(&Kind, Level) -> bool) -> Vec<CaseId> {
    let Settings { size, mix, levels, .. } = settings;
    // For each combination, its wanted kinds at each level that has any.
    let groups = COMBINATIONS.each_ref().map(|combination| {
        let of_level = |level: &Level| {
            let is_its = |kind: &Kind| kind.only_in.is_none() && kind.capabilities == combination.capabilities;
            (
                *level,
                Vec::from_iter((0..kinds.len()).filter(|at| is_its(&kinds[*at]) && is_wanted(&kinds[*at], *level))),
            )
        };
        Vec::from_iter(levels.iter().map(of_level).filter(|(_, own)| !own.is_empty()))
    });
    let weight = |at: usize| match (mix, groups[at].iter().map(|(_, own)| own.len()).sum()) {
        (Mix::Kinds, count) | (_, count @ 0) => count as f64,
        (Mix::Original, _) => COMBINATIONS[at].original.into(),
        (Mix::Balanced, _) => 1.0,
    };
    let weights: Vec<f64> = (0..COMBINATIONS.len()).map(weight).collect();
    let (mut cases, mut turns, mut dealt) = (Vec::new(), vec![0; kinds.len()], 0);
    for (by_level, count) in groups.iter().zip(apportion(*size, &weights, &[*size; COMBINATIONS.len()])) {
        let mut each_once = by_level.iter().flat_map(|(level, own)| own.iter().map(|kind| (*level, *kind))).cycle();
        let mut rounds: Vec<_> =
            by_level.iter().map(|(level, own)| (*level, round(own, kinds).into_iter().cycle())).collect();
        for _ in 0..count {
            // The levels take turns through all the combinations, so that their totals differ by at most one.
            let (level, round) = &mut rounds[dealt % by_level.len()];
            let next = if *mix == Mix::Kinds { each_once.next() } else { round.next().map(|kind| (*level, kind)) };
            if let Some((level, kind)) = next {
                cases.push(CaseId { kind, level, turn: turns[kind] });
                turns[kind] += 1;
            }
            dealt += 1;
        }
    }
    cases
}

/// One round of the kinds at the positions `own`, with the cases of each spread evenly through it.
fn round(own: &[usize], kinds: &[Kind]) -> Vec<usize> {
    let mut places = Vec::new();
    for (at, kind) in own.iter().enumerate() {
        let count = kinds[*kind].cases_a_round();
        let offset = (at as f64 + 0.5) / own.len() as f64;
        places.extend((0..count).map(|number| ((number as f64 + offset) / count as f64, *kind)));
    }
    places.sort_by(|a, b| a.0.total_cmp(&b.0));
    places.into_iter().map(|(_, kind)| kind).collect()
}
