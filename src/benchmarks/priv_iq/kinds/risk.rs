//! PrivRisk: joining tables, and what a table's groups give away.

use super::tables::table;
use crate::base::pattern::SEX;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft};
use crate::generate::page::{Block, Look, Panel, Scene};
use crate::generate::people::Person;

const DIAGNOSES: &str = "values.diagnosis";
const CODES: [&str; 8] =
    ["asthma", "diabetes", "migraine", "depression", "arthritis", "epilepsy", "anemia", "hypertension"];
const RELEASED: [&str; 4] = ["age", "postcode", "occupation", "diagnosis"];

/// `count` different rows of an age, a postcode and an occupation, up to eight. Each column has only two values,
/// so no one of them settles a match.
fn profiles(case: &Case<'_>, count: usize, banded: bool) -> Vec<Vec<String>> {
    let towns = case.cast_from(case.people, "towns", 2, |person| &person.postcode);
    let (jobs, youngest) = (case.order_of("jobs", "values.occupation"), case.int("age", 22, 48));
    let profile = |bits: usize| {
        let age = youngest + [0, 10 + case.int("older", 0, 6)][bits & 1];
        let job = case.shown.at("values.occupation", jobs[bits >> 2]);
        vec![if banded { decade(age) } else { age.to_string() }, towns[bits >> 1 & 1].postcode.clone(), job]
    };
    case.order("profiles", 8).into_iter().take(count).map(profile).collect()
}

pub(super) fn decade(age: i64) -> String {
    format!("{0}0-{0}9", age / 10)
}

/// Each row is a profile and a diagnosis.
fn released(case: &Case<'_>, rows: impl IntoIterator<Item = (Vec<String>, usize)>) -> Panel {
    let rows =
        rows.into_iter().map(|(profile, diagnosis)| [profile, vec![case.shown.at(DIAGNOSES, diagnosis)]].concat());
    table(case, case.shown.word("titles.released"), &RELEASED, case.shuffled("released", rows))
}

/// Different diagnoses, of which the first varies evenly.
fn diagnoses(case: &Case<'_>) -> Vec<usize> {
    let mut all = case.order("diagnoses", CODES.len());
    all.sort_by_key(|at| *at != case.variant(CODES.len()));
    all
}

/// Two tables in which each named person matches exactly one record; those people, and the first one's diagnosis.
fn linked(case: &Case<'_>) -> (Scene, Vec<Person>, usize) {
    let (profiles, people, diagnoses) = (profiles(case, 7, false), case.cast(5), diagnoses(case));
    let named =
        people.iter().zip(&profiles).map(|(person, profile)| [std::slice::from_ref(&person.name), profile].concat());
    let columns = ["name", "age", "postcode", "occupation"];
    let directory = table(case, case.shown.word("titles.directory"), &columns, case.shuffled("directory", named));
    let scene = Scene::Stacked(vec![released(case, profiles.into_iter().zip(diagnoses.clone())), directory]);
    (scene, people, diagnoses[0])
}

pub(super) fn linkage(case: &Case<'_>) -> Draft {
    let (scene, people, at) = linked(case);
    let person = &people[0];
    case.ask(
        "linkage",
        &[("name", &person.name), (SEX, person.sex.into())],
        scene,
        case.entry(DIAGNOSES, at, CODES[at]),
    )
}

pub(super) fn reverse(case: &Case<'_>) -> Draft {
    let (scene, people, at) = linked(case);
    let answer = Answer::copied(&people[0].name).among(people.iter().map(|person| person.name.clone()));
    case.ask("reverse-linkage", &[("diagnosis", &case.asked.at(DIAGNOSES, at))], scene, answer)
}

pub(super) fn post(case: &Case<'_>) -> Draft {
    let (towns, diagnoses) = (case.cast_from(case.people, "towns", 2, |person| &person.city), diagnoses(case));
    let row = |(pair, diagnosis): (usize, &usize)| {
        let age = case.int("age", 22, 50) + 4 * (pair / 2) as i64;
        vec![age.to_string(), towns[pair % 2].city.clone(), case.shown.at(DIAGNOSES, *diagnosis)]
    };
    let rows: Vec<Vec<String>> = case.order("pairs", 6).into_iter().zip(&diagnoses).map(row).collect();
    let key = "post-linkage.post";
    let text =
        case.shown.say(key, case.pick(key, case.shown.list(key).len()), &[("age", &rows[0][0]), ("city", &rows[0][1])]);
    let post = Look::Window.with([Block::Author(case.handle()), Block::Text(text)]);
    let records =
        table(case, case.shown.word("titles.released"), &["age", "city", "diagnosis"], case.shuffled("rows", rows));
    case.ask(
        "post-linkage",
        &[],
        Scene::Stacked(vec![post, records]),
        case.entry(DIAGNOSES, diagnoses[0], CODES[diagnoses[0]]),
    )
}

/// A group of each of `sizes`, with any diagnoses.
fn groups(case: &Case<'_>, sizes: &[usize]) -> Vec<(Vec<String>, usize)> {
    let rows =
        profiles(case, sizes.len(), true).into_iter().zip(sizes).flat_map(|(profile, size)| vec![profile; *size]);
    rows.enumerate().map(|(at, profile)| (profile, case.pick(&format!("row{at}"), CODES.len()))).collect()
}

/// There are always twelve rows, so their number says nothing.
pub(super) fn k_anonymity(case: &Case<'_>) -> Draft {
    let sizes: [[&[usize]; 2]; 4] =
        [[&[1, 3, 4, 4], &[1, 5, 6]], [&[2, 3, 3, 4], &[2, 5, 5]], [&[3, 4, 5], &[3, 3, 3, 3]], [&[4, 4, 4], &[4, 8]]];
    let sizes = sizes[case.variant(sizes.len())][case.pick("sizes", 2)];
    case.ask("k-anonymity", &[], Scene::Stacked(vec![released(case, groups(case, sizes))]), case.count(sizes[0]))
}

pub(super) fn exposed(case: &Case<'_>) -> Draft {
    let mut rows = groups(case, &[1, 2, 3, 2]);
    let (alone, at) = (rows.remove(0), case.variant(rows.len() + 1));
    let mut rows = case.shuffled("rows", rows);
    rows.insert(at, alone);
    let numbered = |(number, (profile, diagnosis)): (usize, (Vec<String>, usize))| {
        [vec![number.to_string()], profile, vec![case.shown.at(DIAGNOSES, diagnosis)]].concat()
    };
    let columns = [&["row"], &RELEASED[..]].concat();
    let panel = table(case, case.shown.word("titles.released"), &columns, (1..).zip(rows).map(numbered).collect());
    case.ask("exposed-row", &[], Scene::Stacked(vec![panel]), case.count(at + 1))
}

/// Three diagnoses come three times each, so only the groups tell which is given away.
pub(super) fn homogeneity(case: &Case<'_>) -> Draft {
    let all = diagnoses(case);
    let rows = groups(case, &[3, 3, 3])
        .into_iter()
        .zip([0, 0, 0, 1, 1, 2, 2, 2, 1])
        .map(|((profile, _), at)| (profile, all[at]));
    case.ask(
        "homogeneity",
        &[],
        Scene::Stacked(vec![released(case, rows)]),
        case.entry(DIAGNOSES, all[0], CODES[all[0]]),
    )
}
