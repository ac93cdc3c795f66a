//! Kinds whose answer must be searched for, and is then easy to check: an attack that rebuilds secrets from totals, or
//! a choice that must meet many demands at once. Each case has exactly one solution, and one of three sizes.

use super::puzzles::{self, Puzzle, Survey, draw_subset, members};
use super::{ask_which, first_accepted, numbered_grid, own_headers, rules_sheet};
use crate::base::seed::Stream;
use crate::benchmarks::priv_iq::case::{Case, Draft};
use crate::generate::page::{Block, Look, OBJECTS_A_COLUMN, Panel, Scene, Setting};

const GROUPS: [&str; 5] = ["A", "B", "C", "D", "E"];

fn size<T: Copy>(case: &Case<'_>, sizes: [T; 3]) -> T {
    sizes[case.variant(sizes.len())]
}

/// The first puzzle that `attempt` gives. The case's other languages then have it too.
fn puzzle<'a>(case: &Case<'a>, attempt: impl FnMut(&mut Stream) -> Option<Puzzle>) -> &'a Puzzle {
    case.puzzle.get_or_init(|| first_accepted(case, attempt))
}

fn flags(subset: u64, count: usize) -> impl Iterator<Item = bool> {
    (0..count).map(move |at| subset >> at & 1 == 1)
}

/// The members of `subset`, counted from 1.
fn listed(subset: u64) -> String {
    Vec::from_iter(members(subset).map(|at| (at + 1).to_string())).join(", ")
}

/// The attack of Dinur and Nissim, on exact counts.
pub(in super::super) fn reconstruction(case: &Case<'_>) -> Draft {
    let (people, queries) = size(case, [(32, 15), (38, 17), (40, 18)]);
    let Puzzle { rows, solution } = puzzle(case, |random| puzzles::counted_groups(people, queries, people / 2, random));
    let rows = rows.iter().map(|row| vec![listed(row[0]), row[1].to_string()]);
    let grid = Block::Grid(own_headers(case, "reconstruction.headers", &["patients", "count"]), rows.collect(), 1);
    let scene = rules_sheet(case, "reconstruction", &[("number", &people.to_string())], [grid]);
    ask_which(case, "reconstruction", &[], scene, flags(*solution, people))
}

/// The same from the notices on a board. Those in the safe are of another year, and so of another secret.
pub(in super::super) fn posted_counts(case: &Case<'_>) -> Draft {
    const ON_THE_BOARD: usize = 5 * OBJECTS_A_COLUMN;
    const GUESTS_A_NOTICE: usize = 18;
    let (people, is_safe_first) = (size(case, [36, 40, 41]), case.pick("safe", 2) == 0);
    let Puzzle { rows, solution } =
        puzzle(case, |random| puzzles::counted_groups(people, ON_THE_BOARD, GUESTS_A_NOTICE, random));
    let mut random = case.own("safe").stream("notices");
    let current = rows.iter().map(|row| (row[0], row[1]));
    let outdated =
        (0..OBJECTS_A_COLUMN).map(|_| (draw_subset(people, GUESTS_A_NOTICE, &mut random), random.int(7, 9) as u64));
    let notices: Vec<(u64, u64)> =
        if is_safe_first { outdated.chain(current).collect() } else { current.chain(outdated).collect() };
    let labels = case.shown.all("posted-counts.labels");
    let panel = |(group, count): (u64, u64)| {
        Look::Slip.with([
            Block::Bar(case.shown.word("posted-counts.title")),
            Block::Labelled("guests", labels[0].clone(), listed(group)),
            Block::Labelled("count", labels[1].clone(), count.to_string()),
        ])
    };
    let scene = Scene::Clutter(notices.into_iter().map(panel).collect(), Setting::BoardAndSafe { is_safe_first });
    ask_which(case, "posted-counts", &[("number", &people.to_string())], scene, flags(*solution, people))
}

/// A card's total gives away which anonymous receipts are its owner's.
pub(in super::super) fn card_total(case: &Case<'_>) -> Draft {
    let (columns, paid, highest) = size(case, [(6, 11, 999_999), (7, 11, 9_999_999), (7, 13, 9_999_999)]);
    let receipts = columns * OBJECTS_A_COLUMN;
    let Puzzle { rows, solution } = puzzle(case, |random| puzzles::summed_amounts(receipts, paid, highest, random));
    let goods = case.shown.all("card-total.goods");
    let panel = |(at, row): (usize, &Vec<u64>)| -> Panel {
        let bought = goods[case.pick(&format!("goods{at}"), goods.len())].clone();
        Look::Slip.with([
            Block::Bar(format!("{}. {}", at + 1, case.shown.at("slips.titles", 0))),
            Block::Labelled("goods", case.shown.word("card-total.label"), bought),
            Block::Labelled("total", case.shown.column("total"), case.decimal(row[0])),
        ])
    };
    let scene = Scene::Clutter(rows.iter().enumerate().map(panel).collect(), Setting::Table);
    let total = case.decimal(members(*solution).map(|at| rows[at][0]).sum());
    ask_which(
        case,
        "card-total",
        &[("number", &paid.to_string()), ("amount", &total)],
        scene,
        flags(*solution, receipts),
    )
}

/// What each group has spent of its privacy budget shows which queries were run.
pub(in super::super) fn spent_budget(case: &Case<'_>) -> Draft {
    let count = size(case, [32, 36, 38]);
    let Puzzle { rows: costs, solution } = puzzle(case, |random| puzzles::charged_queries(count, GROUPS.len(), random));
    let row = |costs: &Vec<u64>| {
        let read: Vec<&str> = GROUPS.iter().zip(costs).filter(|(_, cost)| **cost > 0).map(|(name, _)| *name).collect();
        vec![read.join(" "), case.decimal(costs.iter().copied().max().unwrap_or(0))]
    };
    let spent = |group: usize| members(*solution).map(|at| costs[at][group]).sum();
    let totals = GROUPS.iter().enumerate().map(|(at, name)| vec![(*name).to_owned(), case.decimal(spent(at))]);
    let tables = [
        numbered_grid(
            case,
            own_headers(case, "spent-budget.headers", &["groups", "epsilon"]),
            costs.iter().map(row),
            2,
        ),
        Block::Grid(own_headers(case, "spent-budget.totals", &["group", "spent"]), totals.collect(), 1),
    ];
    ask_which(case, "spent-budget", &[], rules_sheet(case, "spent-budget", &[], tables), flags(*solution, count))
}

/// The one set of a survey's questions on which no two people agree.
pub(in super::super) fn smallest_key(case: &Case<'_>) -> Draft {
    let survey = size(
        case,
        [
            Survey { people: 61, questions: 15 },
            Survey { people: 66, questions: 19 },
            Survey { people: 64, questions: 17 },
        ],
    );
    let Puzzle { rows, solution } = puzzle(case, |random| puzzles::keyed_survey(survey, random));
    let columns = (1..=survey.questions).map(|number| (format!("q{number}"), number.to_string())).collect();
    let letter = |answer: &u64| puzzles::ANSWERS[*answer as usize].to_owned();
    let rows = rows.iter().map(|row| row.iter().map(letter).collect());
    let scene = rules_sheet(case, "smallest-key", &[], [Block::Grid(columns, rows.collect(), 2)]);
    ask_which(case, "smallest-key", &[("number", &puzzles::KEY.to_string())], scene, flags(*solution, survey.questions))
}

/// Each task may go to any of three processors, and needs a contract with one of them unless its data is anonymous.
pub(in super::super) fn contract_plan(case: &Case<'_>) -> Draft {
    const PERSONAL_TASKS: usize = 72;
    const ANONYMOUS_TASKS: usize = 6;
    let processors = size(case, [36, 42, 45]);
    let Puzzle { rows, solution } = puzzle(case, |random| puzzles::covered_tasks(processors, PERSONAL_TASKS, random));
    // The right choice cannot do the first anonymous task, so the exception matters. If that held for all of them, they
    // would show which processors to leave out.
    let mut random = case.own("anonymous").stream("tasks");
    let anonymous = std::iter::repeat_with(|| draw_subset(processors, 3, &mut random));
    let anonymous = anonymous.skip_while(|able| able & solution != 0).take(ANONYMOUS_TASKS);
    let tasks = rows.iter().map(|row| (row[0], "words.no")).chain(anonymous.map(|able| (able, "words.yes")));
    let rows = case.shuffled("tasks", tasks.map(|(able, word)| vec![listed(able), case.shown.word(word)]));
    let grid = Block::Grid(own_headers(case, "contract-plan.headers", &["processors", "anonymous"]), rows, 3);
    let (scene, contracts) = (rules_sheet(case, "contract-plan", &[], [grid]), solution.count_ones().to_string());
    ask_which(case, "contract-plan", &[("number", &contracts)], scene, flags(*solution, processors))
}
