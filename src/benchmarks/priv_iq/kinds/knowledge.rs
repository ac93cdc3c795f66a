//! Know: the roles of a table's columns.

use super::tables::{DIRECT, rows, table};
use crate::benchmarks::priv_iq::case::{Case, Draft};
use crate::generate::page::Scene;

/// A table has at most one of each pair, since the two would say the same.
const QUASI: [&[&str]; 4] = [&["age", "birth_date"], &["postcode", "city"], &["sex"], &["occupation"]];
/// Each is a special category under Article 9 of the GDPR too.
const SENSITIVE: [&str; 4] = ["diagnosis", "religion", "union", "politics"];

pub(super) fn direct(case: &Case<'_>) -> Draft {
    roles(case, "direct-identifiers", 0)
}

pub(super) fn quasi(case: &Case<'_>) -> Draft {
    roles(case, "quasi-identifiers", 1)
}

pub(super) fn sensitive(case: &Case<'_>) -> Draft {
    roles(case, "sensitive-attributes", 2)
}

pub(super) fn special(case: &Case<'_>) -> Draft {
    roles(case, "special-categories", 2)
}

/// A table with columns of all three roles. One to three have the role that is `asked` for, or two to four if that
/// is the quasi-identifiers', which identify only in combination.
fn roles(case: &Case<'_>, key: &str, asked: usize) -> Draft {
    let quasi = QUASI.iter().map(|pair| pair[case.pick(pair[0], pair.len())]).collect();
    let of_role = |(role, all): (usize, Vec<&'static str>)| {
        let count = 1 + if role == asked {
            case.variant(3) + usize::from(asked == 1)
        } else {
            case.pick(&format!("count{role}"), 2)
        };
        case.shuffled(&format!("role{role}"), all)[..count].to_vec()
    };
    let roles: Vec<Vec<&str>> =
        [DIRECT.to_vec(), quasi, SENSITIVE.to_vec()].into_iter().enumerate().map(of_role).collect();
    let columns = case.shuffled("columns", roles.concat());
    let panel = table(case, case.any("titles.table"), &columns, rows(case, &columns, &case.cast(5)));
    case.ask(key, &[], Scene::Stacked(vec![panel]), case.columns(&roles[asked], &columns))
}
