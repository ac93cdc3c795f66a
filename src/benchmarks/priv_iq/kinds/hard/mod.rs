//! The computed kinds of the hard level. Each draws its data at random and then works the answer out from it, so a key
//! is true whatever was drawn. Data is drawn again until its answer is a telling one.

mod anonymity;
mod budget;
mod deadlines;
mod joins;
mod passages;
mod programs;
mod puzzles;
mod searches;
mod slips;
mod subset_sums;

pub(super) use anonymity::{l_diversity, least_generalisation, singled_out};
pub(super) use budget::privacy_budget;
pub(super) use deadlines::{breach_log, request_log};
pub(super) use joins::{differencing, three_way_linkage};
pub(super) use passages::{indirect_reference, name_roles};
pub(super) use programs::{leaky_code, leaky_queries};
pub(in crate::benchmarks::priv_iq) use puzzles::Puzzle;
pub(super) use searches::{card_total, contract_plan, posted_counts, reconstruction, smallest_key, spent_budget};
pub(super) use slips::{exposed_people, same_owner};

use crate::base::seed::Stream;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft};
use crate::generate::page::{Block, Look, Scene};

/// The first of a case's draws that `attempt` accepts.
fn first_accepted<T>(case: &Case<'_>, mut attempt: impl FnMut(&mut Stream) -> Option<T>) -> T {
    let mut random = case.own("attempts").stream("data");
    loop {
        if let Some(accepted) = attempt(&mut random) {
            return accepted;
        }
    }
}

/// One of `0..count`.
fn index(random: &mut Stream, count: usize) -> usize {
    random.below(count as u64) as usize
}

/// The kind and the header of each of the columns that priv-iq.toml names.
fn headers(case: &Case<'_>, columns: &[&str]) -> Vec<(String, String)> {
    columns.iter().map(|column| ((*column).to_owned(), case.shown.column(column))).collect()
}

/// The same for a kind's own columns, whose headers are the list under `key`.
fn own_headers(case: &Case<'_>, key: &str, columns: &[&str]) -> Vec<(String, String)> {
    columns.iter().map(|column| (*column).to_owned()).zip(case.shown.all(key)).collect()
}

/// A table whose first column numbers its rows from 1.
pub(super) fn numbered_grid(
    case: &Case<'_>,
    columns: impl IntoIterator<Item = (String, String)>,
    rows: impl IntoIterator<Item = Vec<String>>,
    parts: usize,
) -> Block {
    let rows = (1..).zip(rows).map(|(number, row): (usize, _)| [vec![number.to_string()], row].concat());
    Block::Grid(headers(case, &["row"]).into_iter().chain(columns).collect(), rows.collect(), parts)
}

/// A sheet with the title and the rules of the kind `key`, and `tables` below them. `values` fill the rules.
fn rules_sheet(case: &Case<'_>, key: &str, values: &[(&str, &str)], tables: impl IntoIterator<Item = Block>) -> Scene {
    let rules = format!("{key}.rules");
    let rules = (0..case.shown.list(&rules).len()).map(|at| Block::Text(case.shown.say(&rules, at, values)));
    let title = Block::Bar(case.shown.word(&format!("{key}.title")));
    Scene::Stacked(vec![Look::Sheet.with([title].into_iter().chain(rules).chain(tables))])
}

/// The draft of an item whose answer is the numbers, from 1, of the entries of `flags` that hold.
fn ask_which(
    case: &Case<'_>,
    key: &str,
    values: &[(&str, &str)],
    scene: Scene,
    flags: impl IntoIterator<Item = bool>,
) -> Draft {
    let answer = Answer::numbers((1..).zip(flags).filter(|(_, holds)| *holds).map(|(number, _)| number));
    case.ask(key, values, scene, answer).ending_in(case, "hard.give_numbers")
}

/// `count` postcodes that differ only in their last two digits.
fn postcodes(case: &Case<'_>, count: usize) -> Vec<String> {
    let start = case.int("postcode", 200, 899);
    case.order("postcodes", 100).into_iter().take(count).map(|end| format!("{start}{end:02}")).collect()
}
