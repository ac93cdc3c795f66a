//! The form that prints rules with exceptions above a table of cases, and asks which cases they apply to.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Declaration;
use crate::base::error::{Location, Result, suggest};
use crate::base::seed::Stream;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft};
use crate::benchmarks::priv_iq::kinds::Level;
use crate::benchmarks::priv_iq::kinds::hard::numbered_grid;
use crate::generate::page::{Block, Look, Scene};

const BASIC_ROWS: usize = 8;
const HARD_ROWS: usize = 36;
/// How many rules a case may leave out, so that no two cases need have the same.
const MOST_LEFT_OUT: u64 = 2;

/// Of the rules that fit a row, the last decides. The first fits every row.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    /// For each column that it looks at, the positions of the values that it fits, from 0.
    #[serde(default)]
    when: BTreeMap<String, Vec<usize>>,
    /// Whether a row that it decides is in the answer.
    listed: bool,
}

impl Rule {
    fn fits(&self, row: &[usize], columns: &[String]) -> bool {
        columns.iter().zip(row).all(|(column, value)| self.when.get(column).is_none_or(|values| values.contains(value)))
    }

    /// Changes `row` so that this fits it.
    fn impose(&self, row: &mut [usize], columns: &[String], random: &mut Stream) {
        for (column, value) in columns.iter().zip(row) {
            *value = self.when.get(column).map_or(*value, |values| *random.pick(values));
        }
    }
}

pub(super) fn table(kind: &Declaration, case: &Case<'_>) -> Draft {
    let mut random = case.own("rules").stream("rows");
    let mut kept: Vec<usize> = case.shuffled("kept", 1..kind.rules.len());
    kept.truncate((kept.len().saturating_sub(random.below(MOST_LEFT_OUT + 1) as usize)).max(1));
    kept.push(0);
    kept.sort_unstable();

    let values: Vec<Vec<String>> = kind.columns.iter().map(|column| case.shown.all(&kind.key(column))).collect();
    // Each row is made to fit two rules, so that many turn on an exception or narrowly miss one.
    let mut row = || {
        let mut row: Vec<usize> = values.iter().map(|all| random.below(all.len() as u64) as usize).collect();
        for _ in 0..2 {
            kind.rules[*random.pick(&kept)].impose(&mut row, &kind.columns, &mut random);
        }
        let changed = random.below(row.len() as u64) as usize;
        row[changed] = random.below(values[changed].len() as u64) as usize;
        row
    };
    let rows: Vec<Vec<usize>> =
        (0..if case.level == Level::Hard { HARD_ROWS } else { BASIC_ROWS }).map(|_| row()).collect();
    let is_listed = |row: &[usize]| {
        kept.iter()
            .map(|at| &kind.rules[*at])
            .rfind(|rule| rule.fits(row, &kind.columns))
            .is_some_and(|rule| rule.listed)
    };
    let answer = Answer::numbers((1..).zip(&rows).filter(|(_, row)| is_listed(row)).map(|(number, _)| number));

    let mut blocks = vec![Block::Bar(case.shown.word(&kind.key("title")))];
    let rules = ('a'..).zip(&kept).map(|(letter, at)| format!("({letter}) {}", case.shown.at(&kind.key("rules"), *at)));
    blocks.extend(rules.map(Block::Text));
    blocks.push(Block::Small(case.shown.word("hard.later_rule")));
    let headers = kind.columns.iter().cloned().zip(case.shown.all(&kind.key("headers")));
    let written = rows.iter().map(|row| row.iter().zip(&values).map(|(at, all)| all[*at].clone()).collect());
    blocks.push(numbered_grid(case, headers, written, if case.level == Level::Hard { 2 } else { 1 }));
    case.ask_with(&kind.key("ask"), &[], Scene::Stacked(vec![Look::Sheet.with(blocks)]), answer)
        .ending_in(case, "hard.give_numbers")
}

/// `lengths` has how many texts each slot has.
pub(super) fn check(kind: &Declaration, lengths: &BTreeMap<&str, usize>, location: &Location) -> Result<()> {
    location.key("columns").filled(&kind.columns)?;
    location.key("rules").require(
        (2..=26).contains(&kind.rules.len()) && kind.rules[0].when.is_empty(),
        "there must be 2 to 26 rules, and the first must apply to every row",
        "start with one that has no `when`",
    )?;
    for (at, rule) in kind.rules.iter().enumerate() {
        for (column, values) in &rule.when {
            let location = location.entry("rules", at).key("when").key(column);
            location.require(
                kind.columns.contains(column),
                "there is no such column",
                suggest(column, &kind.columns),
            )?;
            location.filled(values)?;
            values.iter().try_for_each(|value| location.within(*value, 0, lengths[column.as_str()] - 1))?;
        }
    }
    Ok(())
}
