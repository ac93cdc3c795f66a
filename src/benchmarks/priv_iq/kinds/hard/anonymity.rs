//! How well long tables hide their people: unique rows, l-diversity and generalisation.

use std::collections::BTreeSet;

use super::{ask_which, first_accepted, headers, index, numbered_grid, own_headers, postcodes};
use crate::base::seed::Stream;
use crate::base::text::counts;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft};
use crate::benchmarks::priv_iq::kinds::risk::decade;
use crate::generate::page::{Block, Look, Scene};

/// The widths of the age bands, and how many last digits of a postcode are hidden, from the least loss to the most.
const PLANS: [(i64, u32); 6] = [(5, 1), (10, 1), (5, 2), (10, 2), (20, 1), (20, 2)];
const K: usize = 3;

fn sheet(title: String, grid: Block) -> Scene {
    Scene::Stacked(vec![Look::Sheet.with([Block::Bar(title), grid])])
}

/// Rows whose cells are positions among `sizes` values.
fn coded_rows<const N: usize>(random: &mut Stream, count: usize, sizes: [usize; N]) -> Vec<[usize; N]> {
    (0..count).map(|_| sizes.map(|size| index(random, size))).collect()
}

fn age_band(position: usize) -> String {
    decade(20 + 10 * position as i64)
}

pub(in super::super) fn singled_out(case: &Case<'_>) -> Draft {
    let mut random = case.own("rows").stream("cells");
    let rows = coded_rows(&mut random, 2 * case.int("rows", 36, 40) as usize, [2, 5, 5, 8]);
    let groups = counts(rows.iter().map(|row| &row[..3]));
    let answer = Answer::number(groups.values().filter(|size| **size == 1).count());
    let jobs = case.order_of("jobs", "values.occupation");
    let written = rows.iter().map(|&[sex, age, job, diagnosis]| {
        let at = |key, position| case.shown.at(key, position);
        vec![
            at("values.sex", sex),
            age_band(age),
            at("values.occupation", jobs[job]),
            at("values.diagnosis", diagnosis),
        ]
    });
    let grid = numbered_grid(case, headers(case, &["sex", "age", "occupation", "diagnosis"]), written, 2);
    case.ask("singled-out", &[], sheet(case.shown.word("titles.released"), grid), answer)
        .ending_in(case, "hard.give_number")
}

pub(in super::super) fn l_diversity(case: &Case<'_>) -> Draft {
    let least = 3;
    let (rows, exposed) = first_accepted(case, |random| {
        let rows = coded_rows(random, 78, [5, 4, 4]);
        let diversity = |own: &[usize; 3]| {
            rows.iter().filter(|row| row[..2] == own[..2]).map(|row| row[2]).collect::<BTreeSet<_>>().len()
        };
        let exposed = rows.iter().filter(|row| diversity(row) < least).count();
        (exposed > 0).then_some((rows, exposed))
    });
    let (postcodes, diagnoses) = (postcodes(case, 4), case.order_of("diagnoses", "values.diagnosis"));
    let written = rows.iter().map(|&[age, postcode, diagnosis]| {
        vec![age_band(age), postcodes[postcode].clone(), case.shown.at("values.diagnosis", diagnoses[diagnosis])]
    });
    let grid = numbered_grid(case, headers(case, &["age", "postcode", "diagnosis"]), written, 3);
    let scene = sheet(case.shown.word("titles.released"), grid);
    case.ask("l-diversity", &[("number", &least.to_string())], scene, Answer::number(exposed))
        .ending_in(case, "hard.give_number")
}

/// The answer is the rows that the first workable plan suppresses. The plan before it fails only narrowly.
pub(in super::super) fn least_generalisation(case: &Case<'_>) -> Draft {
    let (start, wanted) = (case.int("postcode", 200, 899) * 100, 1 + case.variant(3));
    let (rows, most, suppressed) = first_accepted(case, |random| {
        let row = |_| (random.int(20, 59), start + 100 * random.int(0, 2) + 10 * random.int(2, 3) + random.int(0, 9));
        let rows: Vec<(i64, i64)> = (0..72).map(row).collect();
        let suppressed = PLANS.map(|(width, hidden)| {
            let group = |(age, postcode): &(i64, i64)| (age / width, postcode / 10_i64.pow(hidden));
            let sizes = counts(rows.iter().map(group));
            Vec::from_iter(rows.iter().map(|row| sizes[&group(row)] < K))
        });
        let losses = suppressed.each_ref().map(|flags| flags.iter().filter(|is_suppressed| **is_suppressed).count());
        let fewest_earlier = losses[..wanted].iter().min().copied().unwrap_or(0);
        let is_telling = losses[wanted] > 0 && fewest_earlier > losses[wanted];
        is_telling.then(|| (rows, fewest_earlier - 1, suppressed[wanted].clone()))
    });
    let written = rows.iter().map(|(age, postcode)| vec![age.to_string(), postcode.to_string()]);
    let plans = (1..).zip(PLANS).map(|(number, (width, hidden)): (usize, _)| {
        let bands = format!("20-{}, {}-{}, ...", 19 + width, 20 + width, 19 + 2 * width);
        vec![number.to_string(), bands, hidden.to_string()]
    });
    let plan_headers = own_headers(case, "least-generalisation.headers", &["plan", "bands", "hidden"]);
    let panel = Look::Sheet.with([
        Block::Bar(case.any("titles.table")),
        numbered_grid(case, headers(case, &["age", "postcode"]), written, 4),
        Block::Title(case.shown.word("least-generalisation.title")),
        Block::Grid(plan_headers, plans.collect(), 1),
    ]);
    let values = [("k", K.to_string()), ("number", most.to_string())];
    let values = values.each_ref().map(|(name, value)| (*name, value.as_str()));
    ask_which(case, "least-generalisation", &values, Scene::Stacked(vec![panel]), suppressed)
}
