//! Queries and lines of code that leak. Their names are in English in every language, as programs' are.

use super::{ask_which, first_accepted, index};
use crate::base::seed::Stream;
use crate::benchmarks::priv_iq::case::{Case, Draft};
use crate::generate::page::{Block, Look, Scene};

/// Each column, and its least and greatest value.
const COLUMNS: [(&str, i64, i64); 4] = [("age", 22, 63), ("grade", 1, 6), ("site", 1, 4), ("years", 0, 19)];
const STAFF: usize = 72;
const QUERIES: usize = 12;
const VARIABLES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];
const PERSONAL: [&str; 3] = ["user.email", "user.phone", "user.name"];
const HARMLESS: [&str; 3] = ["app.version", "app.theme", "shop.currency"];
const LINES: usize = 56;

/// A comparison in SQL, and whether each row passes it.
fn comparison(column: usize, rows: &[[i64; 4]], random: &mut Stream) -> (String, Vec<bool>) {
    let (name, low, high) = COLUMNS[column];
    let bound = random.int(low + 1, high - 1);
    let operator = *random.pick(if high - low > 6 { &["<", "<=", ">", ">="] } else { &["=", "=", "<>", ">="] });
    let passes = |row: &[i64; 4]| match operator {
        "<" => row[column] < bound,
        "<=" => row[column] <= bound,
        ">" => row[column] > bound,
        ">=" => row[column] >= bound,
        "=" => row[column] == bound,
        _ => row[column] != bound,
    };
    (format!("{name} {operator} {bound}"), rows.iter().map(passes).collect())
}

/// A condition that exactly `wanted` rows pass.
fn condition(wanted: usize, rows: &[[i64; 4]], random: &mut Stream) -> String {
    loop {
        let first = index(random, COLUMNS.len());
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| comparison((first + step) % COLUMNS.len(), rows, random));
        let has_or = random.chance(0.5);
        let passes = |at: &usize| a.1[*at] && b.1[*at] && if has_or { c.1[*at] || d.1[*at] } else { c.1[*at] };
        if (0..rows.len()).filter(passes).count() == wanted {
            let last = if has_or { format!("({} OR {})", c.0, d.0) } else { c.0 };
            return format!("{} AND {} AND {last}", a.0, b.0);
        }
    }
}

/// Every query covers about as many people as the least that is safe.
pub(in super::super) fn leaky_queries(case: &Case<'_>) -> Draft {
    let mut random = case.own("staff").stream("rows");
    let rows: Vec<[i64; 4]> = (0..STAFF).map(|_| COLUMNS.map(|(_, low, high)| random.int(low, high))).collect();
    let covered: Vec<usize> = (0..QUERIES).map(|_| *random.pick(&[3, 4, 4, 5, 5, 6])).collect();
    let query = |(number, wanted): (usize, &usize)| {
        format!("{number}: SELECT AVG(salary) FROM staff WHERE {}", condition(*wanted, &rows, &mut random))
    };
    let queries = (1..).zip(&covered).map(query).collect();
    let columns = COLUMNS.map(|(name, ..)| (name.to_owned(), name.to_owned())).into();
    let panel = Look::Sheet.with([
        Block::Bar(case.shown.word("leaky-queries.title")),
        Block::Grid(columns, rows.iter().map(|row| row.map(|cell| cell.to_string()).into()).collect(), 3),
        Block::Code(queries),
    ]);
    ask_which(
        case,
        "leaky-queries",
        &[("number", "5")],
        Scene::Stacked(vec![panel]),
        covered.iter().map(|count| *count < 5),
    )
}

/// Each line, and whether it logs personal data.
fn program(random: &mut Stream) -> Vec<(String, bool)> {
    let mut is_personal = VARIABLES.map(|_| false);
    let mut lines = Vec::new();
    for number in 0..LINES {
        let first = index(random, VARIABLES.len());
        let second = (first + 1 + index(random, VARIABLES.len() - 1)) % VARIABLES.len();
        let target = if number < VARIABLES.len() { number } else { index(random, VARIABLES.len()) };
        let [own, one, other] = [target, first, second].map(|at| VARIABLES[at]);
        let (line, holds_personal) = match if number < VARIABLES.len() { 0 } else { random.below(12) } {
            0 => {
                let is_of_user = random.chance(0.45);
                (format!("{own} = {}", random.pick(if is_of_user { &PERSONAL } else { &HARMLESS })), is_of_user)
            }
            1 => (format!("{own} = {one} + {other}"), is_personal[first] || is_personal[second]),
            2 => (format!("{own} = str(len({one})) + {other}"), is_personal[second]),
            3 => (format!("{own} = [{one}, {other}][0]"), is_personal[first]),
            4 => (format!("{own} = [{one}, {other}][-1].upper()"), is_personal[second]),
            5..=8 => {
                is_personal.swap(first, second);
                lines.push((format!("{one}, {other} = {other}, {one}"), false));
                continue;
            }
            _ => {
                lines.push((format!("log({one})"), is_personal[first]));
                continue;
            }
        };
        is_personal[target] = holds_personal;
        lines.push((line, false));
    }
    lines
}

pub(in super::super) fn leaky_code(case: &Case<'_>) -> Draft {
    let lines = first_accepted(case, |random| {
        let lines = program(random);
        let logs = lines.iter().filter(|(line, _)| line.starts_with("log")).count();
        let leaks = lines.iter().filter(|(_, leaks)| *leaks).count();
        (leaks >= 3 && logs - leaks >= 3).then_some(lines)
    });
    let numbered: Vec<String> =
        (1..).zip(&lines).map(|(number, (line, _)): (usize, _)| format!("{number}: {line}")).collect();
    let panel = |part: &[String]| {
        Look::Phone.with([Block::Bar(case.shown.word("leaky-code.title")), Block::Code(part.to_vec())])
    };
    let scene = Scene::Abreast(numbered.chunks(LINES / 2).map(panel).collect());
    ask_which(case, "leaky-code", &[], scene, lines.iter().map(|(_, leaks)| *leaks))
}
