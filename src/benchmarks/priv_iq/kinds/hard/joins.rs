//! What several releases give away together: a join over three sources, and the difference of two.

use std::collections::BTreeSet;

use super::{ask_which, first_accepted, headers, index, numbered_grid, postcodes};
use crate::benchmarks::priv_iq::case::{Case, Draft};
use crate::benchmarks::priv_iq::kinds::risk::decade;
use crate::generate::page::{Block, Look, Panel, Scene};

fn panel(case: &Case<'_>, title: &str, grid: Block) -> Panel {
    Look::Narrow.with([Block::Bar(case.shown.word(title)), grid])
}

/// A directory, a shop's customers and a pharmacy's records. Profiles and customer numbers differ only slightly.
pub(in super::super) fn three_way_linkage(case: &Case<'_>) -> Draft {
    const NAMED: usize = 10;
    const CUSTOMERS: usize = 34;
    let (customers, diagnoses, certain) = first_accepted(case, |random| {
        let customers: Vec<usize> = (0..CUSTOMERS).map(|_| index(random, NAMED + 4)).collect();
        let usual: Vec<usize> = (0..NAMED + 4).map(|_| index(random, 4)).collect();
        let diagnosis = |profile: &usize| match random.below(10) {
            0 => None,
            1 | 2 => Some(index(random, 4)),
            _ => Some(usual[*profile]),
        };
        let diagnoses: Vec<Option<usize>> = customers.iter().map(diagnosis).collect();
        let is_certain = |profile: usize| {
            let own = customers.iter().zip(&diagnoses).filter(|(own, _)| **own == profile);
            matches!(Vec::from_iter(own.map(|(_, diagnosis)| *diagnosis).collect::<BTreeSet<_>>())[..], [Some(_)])
        };
        let certain: Vec<bool> = (0..NAMED).map(is_certain).collect();
        certain.contains(&true).then_some((customers, diagnoses, certain))
    });
    let (postcodes, youngest, profiles) = (postcodes(case, 3), case.int("age", 24, 55), case.order("profiles", 15));
    let profile =
        |at: usize| vec![(youngest + (profiles[at] / 3) as i64).to_string(), postcodes[profiles[at] % 3].clone()];
    let numbers = case.order("numbers", 64);
    let number = |customer: usize| [16, 4, 1].map(|place| ["3", "5", "6", "8"][numbers[customer] / place % 4]).concat();
    let names = case.order_of("diagnoses", "values.diagnosis");

    let directory =
        case.cast(NAMED).into_iter().enumerate().map(|(at, person)| [vec![person.name], profile(at)].concat());
    let shop = customers.iter().enumerate().map(|(at, own)| [vec![number(at)], profile(*own)].concat());
    // A customer with no record has a stranger's in its place.
    let record = |(at, diagnosis): (usize, &Option<usize>)| match diagnosis {
        Some(diagnosis) => vec![number(at), case.shown.at("values.diagnosis", names[*diagnosis])],
        None => vec![format!("{}7", &number(at)[..2]), case.shown.at("values.diagnosis", names[at % 4])],
    };
    let records = case.shuffled("records", diagnoses.iter().enumerate().map(record));
    let scene = Scene::Abreast(vec![
        panel(case, "titles.directory", numbered_grid(case, headers(case, &["name", "age", "postcode"]), directory, 1)),
        panel(
            case,
            "three-way-linkage.title",
            Block::Grid(headers(case, &["customer", "age", "postcode"]), shop.collect(), 1),
        ),
        panel(case, "titles.released", Block::Grid(headers(case, &["customer", "diagnosis"]), records, 1)),
    ]);
    ask_which(case, "three-way-linkage", &[], scene, certain)
}

/// Two newcomers join each group. Their diagnoses can be told only where both have the same.
pub(in super::super) fn differencing(case: &Case<'_>) -> Draft {
    const GROUPS: usize = 6;
    let (before, added) = first_accepted(case, |random| {
        let before: Vec<(usize, usize)> = (0..28).map(|_| (index(random, GROUPS), index(random, 3))).collect();
        let added: Vec<[usize; 2]> = (0..GROUPS).map(|_| [(); 2].map(|()| index(random, 3))).collect();
        added.iter().any(|[first, second]| first == second).then_some((before, added))
    });
    let (postcodes, names) = (postcodes(case, 2), case.order_of("diagnoses", "values.diagnosis"));
    let profile = |group: usize| vec![decade(30 + 10 * (group / 2) as i64), postcodes[group % 2].clone()];
    let release = |title: &str, rows: Vec<(usize, usize)>| {
        let row = |(group, diagnosis): (usize, usize)| {
            [profile(group), vec![case.shown.at("values.diagnosis", names[diagnosis])]].concat()
        };
        let columns = headers(case, &["age", "postcode", "diagnosis"]);
        panel(case, title, Block::Grid(columns, case.shuffled(title, rows.into_iter().map(row)), 1))
    };
    let newcomers =
        case.shuffled("newcomers", (0..GROUPS).flat_map(|group| [(group, added[group][0]), (group, added[group][1])]));
    let listed =
        numbered_grid(case, headers(case, &["age", "postcode"]), newcomers.iter().map(|(group, _)| profile(*group)), 1);
    let scene = Scene::Abreast(vec![
        release("titles.before", before.clone()),
        release("titles.after", [before, newcomers.clone()].concat()),
        panel(case, "differencing.title", listed),
    ]);
    ask_which(case, "differencing", &[], scene, newcomers.iter().map(|(group, _)| added[*group][0] == added[*group][1]))
}
