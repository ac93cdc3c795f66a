//! PET: privacy-enhancing techniques, from what they do to a table.

use super::risk::decade;
use super::tables::{DIRECT, notice, rows, table};
use crate::base::choice::choice;
use crate::base::content::sha256;
use crate::benchmarks::priv_iq::case::{Case, Draft};
use crate::generate::page::{Look, Panel, Scene};
use crate::generate::people::Person;
use strum::VariantArray;

const NAMES: &str = "techniques.names";
const PEOPLE: usize = 5;

choice! {
    /// In the order of the packs' lists.
    enum Technique {
        Masking,
        Pseudonymisation,
        Generalisation,
        Suppression,
        Noise,
        Hashing,
        Aggregation,
    }
}

/// What `technique` makes of `person`'s `cell`.
fn protect(case: &Case<'_>, technique: Technique, cell: &str, person: &Person) -> String {
    let mut random = case.own("protect").stream(cell);
    match technique {
        Technique::Masking => {
            let hidden = cell.split('@').next().unwrap_or(cell).chars().count().saturating_sub(2);
            cell.chars().enumerate().map(|(at, c)| if at < hidden && c.is_alphanumeric() { '*' } else { c }).collect()
        }
        Technique::Pseudonymisation => format!("P-{}", random.int(10_000, 99_999)),
        Technique::Generalisation => decade(person.age),
        Technique::Noise => case
            .money(person.annual_income.0 + person.annual_income.0 * random.int(7, 43) * random.pick(&[-1, 1]) / 997),
        Technique::Hashing => sha256(cell.as_bytes())[..32].to_owned(),
        Technique::Suppression | Technique::Aggregation => "—".to_owned(),
    }
}

fn apply(case: &Case<'_>, technique: Technique, column: usize, rows: &mut [Vec<String>], people: &[Person]) {
    rows.iter_mut().zip(people).for_each(|(row, person)| row[column] = protect(case, technique, &row[column], person));
}

/// How many of `rows` have each value of their last column, in the order of first sight.
fn totals(rows: &[Vec<String>]) -> Vec<Vec<String>> {
    let values: Vec<&String> = rows.iter().filter_map(|row| row.last()).collect();
    let firsts = values.iter().enumerate().filter(|(at, value)| !values[..*at].contains(value));
    firsts
        .map(|(_, value)| vec![(*value).clone(), values.iter().filter(|other| other == &value).count().to_string()])
        .collect()
}

/// Rows whose last column is one of two diagnoses, so that there is something to count.
fn patients(case: &Case<'_>, columns: &[&str], people: &[Person]) -> Vec<Vec<String>> {
    let (mut rows, diagnoses) = (rows(case, columns, people), case.order_of("diagnoses", "values.diagnosis"));
    for (row, at) in rows.iter_mut().zip(case.order("patients", people.len())) {
        row[columns.len() - 1] = case.shown.at("values.diagnosis", diagnoses[at % 2]);
    }
    rows
}

/// A table before and after `technique` is applied to its `column`.
fn compared(case: &Case<'_>, columns: &[&'static str], technique: Technique, column: usize) -> Scene {
    let (people, titled) = (case.cast(PEOPLE), |key, columns, rows| table(case, case.shown.word(key), columns, rows));
    let before = patients(case, columns, &people);
    let mut after = before.clone();
    apply(case, technique, column, &mut after, &people);
    let after: Panel = match technique {
        Technique::Aggregation => titled("titles.after", &["diagnosis", "count"], totals(&before)),
        _ => titled("titles.after", columns, after),
    };
    Scene::Stacked(vec![titled("titles.before", columns, before), after])
}

pub(super) fn name(case: &Case<'_>) -> Draft {
    let at = case.variant(Technique::VARIANTS.len());
    let technique = Technique::VARIANTS[at];
    let column = match technique {
        Technique::Pseudonymisation => 0,
        Technique::Generalisation => 2,
        Technique::Noise => 3,
        _ => 1,
    };
    let scene =
        compared(case, &["name", DIRECT[1 + case.pick("direct", 4)], "age", "salary", "diagnosis"], technique, column);
    case.ask("name-technique", &[("options", &case.listed(NAMES))], scene, case.option(NAMES, at, technique.into()))
}

pub(super) fn changed(case: &Case<'_>) -> Draft {
    let columns = ["name", DIRECT[1 + case.pick("direct", 4)], "age", "salary", "diagnosis"];
    let hiding = [Technique::Masking, Technique::Hashing, Technique::Suppression][case.pick("hiding", 3)];
    let column = case.variant(4);
    let technique = [Technique::Pseudonymisation, hiding, Technique::Generalisation, Technique::Noise][column];
    case.ask("changed-column", &[], compared(case, &columns, technique, column), case.column(columns[column], &columns))
}

pub(super) fn leaks(case: &Case<'_>) -> Draft {
    let (left, people) = (case.variant(DIRECT.len()), case.cast(PEOPLE));
    let direct = case.including(left, 3, 0..DIRECT.len());
    let columns: Vec<&str> = direct.iter().map(|at| DIRECT[*at]).chain(["diagnosis"]).collect();
    let mut rows = rows(case, &columns, &people);
    for (column, at) in direct.iter().enumerate().filter(|(_, at)| **at != left) {
        let technique = [Technique::Masking, Technique::Suppression][case.pick(DIRECT[*at], 2)];
        apply(case, if *at == 0 { Technique::Pseudonymisation } else { technique }, column, &mut rows, &people);
    }
    let scene = Scene::Stacked(vec![table(case, case.shown.word("titles.released"), &columns, rows)]);
    case.ask("still-leaks", &[], scene, case.column(DIRECT[left], &columns[..direct.len()]))
}

/// Records suit those who treat the patients, and totals suit the public.
pub(super) fn fit(case: &Case<'_>) -> Draft {
    let (fits, purpose, columns) = (case.variant(2) == 0, case.pick("purpose", 4), ["name", "phone", "diagnosis"]);
    let (rows, title) = (patients(case, &columns, &case.cast(PEOPLE)), case.any("titles.table"));
    let total =
        |(at, row): (i64, Vec<String>)| vec![row[0].clone(), case.int(&format!("total{at}"), 120, 900).to_string()];
    let data = match (purpose < 2) == fits {
        true => table(case, title, &columns, rows),
        false => table(case, title, &["diagnosis", "count"], (0..).zip(totals(&rows)).map(total).collect()),
    };
    let note = notice(case, Look::Note, "titles.memo", case.shown.at("fit-for-purpose.purposes", purpose));
    case.ask("fit-for-purpose", &[], Scene::Stacked(vec![note, data]), case.yes_or_no(fits))
}
