//! Kinds whose answer must be searched for, and is then easy to check: an attack that rebuilds secrets from totals, or
//! a choice that must meet many demands at once. Each case has exactly one solution, and one of three sizes.

use std::collections::{BTreeSet, HashSet};

use super::subsets::{Tally, draw_subset, is_only_subset, members};
use super::{ask_which, first_accepted, index, numbered_grid, own_headers};
use crate::base::seed::Stream;
use crate::benchmarks::priv_iq::case::{Case, Draft};
use crate::dataset::row::Value;
use crate::generate::page::{Block, Look, OBJECTS_A_COLUMN, Panel, Scene, Setting};

const GROUPS: [&str; 5] = ["A", "B", "C", "D", "E"];
const SLIPS: usize = 5 * OBJECTS_A_COLUMN;

fn size<T: Copy>(case: &Case<'_>, sizes: [T; 3]) -> T {
    sizes[case.variant(sizes.len())]
}

fn flags(subset: u64, count: usize) -> impl Iterator<Item = bool> {
    (0..count).map(move |at| subset >> at & 1 == 1)
}

/// The members of `subset`, counted from 1.
fn listed(subset: u64) -> String {
    Vec::from_iter(members(subset).map(|at| (at + 1).to_string())).join(", ")
}

fn decimal(case: &Case<'_>, hundredths: u64) -> String {
    case.people.pack.settings.formats.write(&Value::Float(hundredths as f64 / 100.0))
}

fn sheet(case: &Case<'_>, key: &str, values: &[(&str, &str)], tables: impl IntoIterator<Item = Block>) -> Scene {
    let rules = format!("{key}.rules");
    let rules = (0..case.shown.list(&rules).len()).map(|at| Block::Text(case.shown.say(&rules, at, values)));
    let title = Block::Bar(case.shown.word(&format!("{key}.title")));
    Scene::Stacked(vec![Look::Sheet.with([title].into_iter().chain(rules).chain(tables))])
}

/// Who of `people` has a secret, and `count` groups of `size` whose counts fit no other answer. No group's count is
/// near none or all, which would give its members away.
fn secret_and_groups(people: usize, count: usize, size: usize, random: &mut Stream) -> Option<(u64, Vec<u64>)> {
    let secret = draw_subset(people, people / 2 - index(random, 3), random);
    let is_middling = |group: &u64| (size / 3..=size - size / 3).contains(&((group & secret).count_ones() as usize));
    let groups: Vec<u64> =
        std::iter::repeat_with(|| draw_subset(people, size, random)).filter(is_middling).take(count).collect();
    let tallies: Vec<Tally> =
        (0..people).map(|person| Tally::of(groups.iter().map(|group| group >> person & 1), 5)).collect();
    is_only_subset(&tallies, secret).then_some((secret, groups))
}

/// The attack of Dinur and Nissim, on exact counts.
pub(in super::super) fn reconstruction(case: &Case<'_>) -> Draft {
    let (people, queries) = size(case, [(22, 11), (26, 13), (30, 14)]);
    let (secret, groups) = first_accepted(case, |random| secret_and_groups(people, queries, people / 2, random));
    let rows = groups.iter().map(|group| vec![listed(*group), (group & secret).count_ones().to_string()]);
    let grid = Block::Grid(own_headers(case, "reconstruction.headers", &["patients", "count"]), rows.collect(), 1);
    let scene = sheet(case, "reconstruction", &[("number", &people.to_string())], [grid]);
    ask_which(case, "reconstruction", &[], scene, flags(secret, people))
}

/// The same from the notices on a board. Those in the safe are of another year, and so of another secret.
pub(in super::super) fn posted_counts(case: &Case<'_>) -> Draft {
    const GUESTS_A_NOTICE: usize = 12;
    let (people, is_safe_first) = (size(case, [26, 29, 32]), case.pick("safe", 2) == 0);
    let (secret, groups) =
        first_accepted(case, |random| secret_and_groups(people, SLIPS - OBJECTS_A_COLUMN, GUESTS_A_NOTICE, random));
    let mut random = case.own("safe").stream("notices");
    let current = groups.iter().map(|group| (*group, (group & secret).count_ones()));
    let outdated =
        (0..OBJECTS_A_COLUMN).map(|_| (draw_subset(people, GUESTS_A_NOTICE, &mut random), random.int(4, 8) as u32));
    let notices: Vec<(u64, u32)> =
        if is_safe_first { outdated.chain(current).collect() } else { current.chain(outdated).collect() };
    let labels = case.shown.all("posted-counts.labels");
    let panel = |(group, count): (u64, u32)| {
        Look::Slip.with([
            Block::Bar(case.shown.word("posted-counts.title")),
            Block::Labelled("guests", labels[0].clone(), listed(group)),
            Block::Labelled("count", labels[1].clone(), count.to_string()),
        ])
    };
    let scene = Scene::Clutter(notices.into_iter().map(panel).collect(), Setting::BoardAndSafe { is_safe_first });
    ask_which(case, "posted-counts", &[("number", &people.to_string())], scene, flags(secret, people))
}

/// A card's total gives away which anonymous receipts are its owner's.
pub(in super::super) fn card_total(case: &Case<'_>) -> Draft {
    let count = size(case, [5, 7, 9]);
    let (amounts, own) = first_accepted(case, |random| {
        let amounts: Vec<u64> = (0..SLIPS).map(|_| random.int(1_000, 99_999) as u64).collect();
        let own = draw_subset(SLIPS, count, random);
        let tallies: Vec<Tally> = amounts.iter().map(|amount| Tally::of([*amount, 1], 32)).collect();
        is_only_subset(&tallies, own).then_some((amounts, own))
    });
    let panel = |(at, amount): (usize, &u64)| -> Panel {
        Look::Slip.with([
            Block::Bar(format!("{}. {}", at + 1, case.shown.at("slips.titles", 0))),
            Block::Labelled(
                "goods",
                case.shown.word("card-total.label"),
                case.shown
                    .at("card-total.goods", case.pick(&format!("goods{at}"), case.shown.list("card-total.goods").len())),
            ),
            Block::Labelled("total", case.shown.column("total"), decimal(case, *amount)),
        ])
    };
    let scene = Scene::Clutter(amounts.iter().enumerate().map(panel).collect(), Setting::Table);
    let total = decimal(case, members(own).map(|at| amounts[at]).sum());
    ask_which(case, "card-total", &[("number", &count.to_string()), ("amount", &total)], scene, flags(own, SLIPS))
}

/// What each group has spent of its privacy budget shows which queries were run.
pub(in super::super) fn spent_budget(case: &Case<'_>) -> Draft {
    let count = size(case, [20, 24, 28]);
    let (queries, run) = first_accepted(case, |random| {
        let query = |_| (draw_subset(GROUPS.len(), 2 + index(random, 2), random), random.int(11, 99) as u64);
        let queries: Vec<(u64, u64)> = (0..count).map(query).collect();
        let run = draw_subset(count, count / 2 - index(random, 3), random);
        let tally = |(groups, epsilon): &(u64, u64)| {
            Tally::of(flags(*groups, GROUPS.len()).map(|reads| u64::from(reads) * epsilon), 16)
        };
        is_only_subset(&Vec::from_iter(queries.iter().map(tally)), run).then_some((queries, run))
    });
    let names = |groups: u64| Vec::from_iter(members(groups).map(|at| GROUPS[at])).join(" ");
    let rows = queries.iter().map(|(groups, epsilon)| vec![names(*groups), decimal(case, *epsilon)]);
    let spent = |group: usize| members(run).map(|at| (queries[at].0 >> group & 1) * queries[at].1).sum();
    let totals = GROUPS.iter().enumerate().map(|(at, name)| vec![(*name).to_owned(), decimal(case, spent(at))]);
    let tables = [
        numbered_grid(case, own_headers(case, "spent-budget.headers", &["groups", "epsilon"]), rows, 2),
        Block::Grid(own_headers(case, "spent-budget.totals", &["group", "spent"]), totals.collect(), 1),
    ];
    ask_which(case, "spent-budget", &[], sheet(case, "spent-budget", &[], tables), flags(run, count))
}

/// The one set of a survey's questions on which no two people agree.
pub(in super::super) fn smallest_key(case: &Case<'_>) -> Draft {
    const KEY: u32 = 4;
    let (questions, people) = size(case, [(10, 52), (12, 56), (14, 60)]);
    let (rows, key) = first_accepted(case, |random| {
        let rows: Vec<Vec<usize>> = (0..people).map(|_| (0..questions).map(|_| index(random, 4)).collect()).collect();
        let is_key = |set: &u64| {
            let mut seen = HashSet::new();
            rows.iter().all(|row| seen.insert(members(*set).fold(0, |code, at| 4 * code + row[at])))
        };
        // A smaller key would be a part of several of this size.
        let keys: Vec<u64> = (0..1 << questions).filter(|set: &u64| set.count_ones() == KEY).filter(is_key).collect();
        let [key] = keys[..] else { return None };
        Some((rows, key))
    });
    let columns = (1..=questions).map(|number| (format!("q{number}"), number.to_string())).collect();
    let rows = rows.iter().map(|row| row.iter().map(|answer| ["A", "B", "C", "D"][*answer].to_owned()).collect());
    let scene = sheet(case, "smallest-key", &[], [Block::Grid(columns, rows.collect(), 2)]);
    ask_which(case, "smallest-key", &[("number", &KEY.to_string())], scene, flags(key, questions))
}

/// Adds to `found` each way to grow `chosen` by at most `room`, until it has a member of every one of `demands`.
fn covers(demands: &[u64], chosen: u64, room: usize, found: &mut BTreeSet<u64>) {
    match demands.iter().position(|demand| demand & chosen == 0) {
        None => drop(found.insert(chosen)),
        Some(at) if room > 0 => {
            members(demands[at]).for_each(|one| covers(&demands[at + 1..], chosen | 1 << one, room - 1, found))
        }
        Some(_) => {}
    }
}

/// Each task may go to any of three processors, and needs a contract with one of them unless its data is anonymous.
pub(in super::super) fn contract_plan(case: &Case<'_>) -> Draft {
    const TASKS: usize = 78;
    const ANONYMOUS: usize = 6;
    let processors = size(case, [24, 27, 30]);
    let contracts = processors / 3;
    let (tasks, signed) = first_accepted(case, |random| {
        let signed = draw_subset(processors, contracts, random);
        // A third of the names in the table are of the right processors, so their frequency says nothing.
        let mut task = |right: u32| loop {
            let able = draw_subset(processors, 3, random);
            if (able & signed).count_ones() == right {
                return able;
            }
        };
        let tasks: Vec<u64> = (0..TASKS).map(|at| task(u32::from(at >= ANONYMOUS))).collect();
        let mut found = BTreeSet::new();
        covers(&tasks[ANONYMOUS..], 0, contracts, &mut found);
        (found == BTreeSet::from([signed])).then_some((tasks, signed))
    });
    let row = |(at, able): (usize, &u64)| {
        vec![listed(*able), case.shown.word(if at < ANONYMOUS { "words.yes" } else { "words.no" })]
    };
    let rows = case.shuffled("tasks", tasks.iter().enumerate().map(row));
    let grid = Block::Grid(own_headers(case, "contract-plan.headers", &["processors", "anonymous"]), rows, 3);
    let scene = sheet(case, "contract-plan", &[], [grid]);
    ask_which(case, "contract-plan", &[("number", &contracts.to_string())], scene, flags(signed, processors))
}
