//! A differential-privacy budget that is spent over many queries, by sequential and parallel composition.

use super::{ask_which, first_accepted, index, numbered_grid, own_headers, rules_sheet};
use crate::base::seed::Stream;
use crate::benchmarks::priv_iq::case::{Case, Draft};

/// They share no person.
const GROUPS: [&str; 6] = ["A", "B", "C", "D", "E", "F"];
const QUERIES: usize = 48;

#[derive(Clone)]
struct Query {
    groups: Vec<usize>,
    /// In hundredths.
    epsilon: i64,
    /// The position of the earlier query that it repeats.
    repeats: Option<usize>,
}

fn queries(random: &mut Stream) -> Vec<Query> {
    let mut all: Vec<Query> = Vec::new();
    for at in 0..QUERIES {
        let original = Some(index(random, at.max(1))).filter(|earlier| at > 5 && all[*earlier].repeats.is_none());
        all.push(match original.filter(|_| random.chance(0.2)) {
            Some(earlier) => Query { repeats: Some(earlier), ..all[earlier].clone() },
            None => {
                let mut groups: Vec<usize> = (0..random.int(1, 3)).map(|_| index(random, GROUPS.len())).collect();
                groups.sort_unstable();
                groups.dedup();
                Query { groups, epsilon: random.int(3, 39), repeats: None }
            }
        });
    }
    all
}

/// Whether each query is refused.
fn refusals(queries: &[Query], budget: i64) -> Vec<bool> {
    let (mut spent, mut refused) = ([0; GROUPS.len()], Vec::<bool>::new());
    for query in queries {
        let is_free = query.repeats.is_some_and(|earlier| !refused[earlier]);
        let fits = query.groups.iter().all(|group| spent[*group] + query.epsilon <= budget);
        if fits && !is_free {
            query.groups.iter().for_each(|group| spent[*group] += query.epsilon);
        }
        refused.push(!fits && !is_free);
    }
    refused
}

pub(in super::super) fn privacy_budget(case: &Case<'_>) -> Draft {
    let budget = 25 * case.int("budget", 7, 9);
    let (queries, refused) = first_accepted(case, |random| {
        let queries = queries(random);
        let refused = refusals(&queries, budget);
        (5..=12).contains(&refused.iter().filter(|is_refused| **is_refused).count()).then_some((queries, refused))
    });
    let written = queries.iter().map(|query| {
        let groups: Vec<&str> = query.groups.iter().map(|group| GROUPS[*group]).collect();
        let repeats = query.repeats.map_or("-".to_owned(), |earlier| (earlier + 1).to_string());
        vec![groups.join(" "), case.decimal(query.epsilon as u64), repeats]
    });
    let columns = own_headers(case, "privacy-budget.headers", &["groups", "epsilon", "repeats"]);
    let (grid, budget) = (numbered_grid(case, columns, written, 2), case.decimal(budget as u64));
    let scene = rules_sheet(case, "privacy-budget", &[("number", budget.as_str())], [grid]);
    ask_which(case, "privacy-budget", &[], scene, refused)
}
