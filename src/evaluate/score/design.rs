//! The sampling design behind the intervals: each item's stratum, cluster and weight.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use crate::base::disjoint_sets::DisjointSets;
use crate::base::error::Result;
use crate::dataset::table::Notation;
use crate::evaluate::items::{ItemRow, Items};
use crate::evaluate::scorer::Scoring;
use crate::evaluate::stats::Point;

/// With fewer different prompts than this, the prompts are fixed instructions and what varies is not in the table, so
/// equal prompts do not join clusters.
const FEWEST_PROMPTS: usize = 5;

/// A point for each item, with a value of 0.
pub(super) fn design(items: &Items, scoring: &Scoring) -> Result<Vec<Point>> {
    let strata =
        numbered(items.all.iter().map(|item| scoring.strata.iter().map(|column| item.get(column)).collect::<Vec<_>>()));
    let points = strata.into_iter().zip(clusters(items, scoring)).zip(weights(items)?);
    Ok(points.map(|((stratum, cluster), weight)| Point { stratum, cluster, weight, value: 0.0 }).collect())
}

/// Items are in one cluster if they share a person or a case, or repeat one text.
fn clusters(items: &Items, scoring: &Scoring) -> Vec<usize> {
    let own = numbered(items.all.iter().map(|item| {
        let names = scoring.clusters.0.iter().map(|column| item.get(column)).chain([item.id.as_str()]);
        names.enumerate().find(|(_, name)| !name.is_empty())
    }));
    let mut merged = DisjointSets::new(items.all.len());
    join_equal(&mut merged, &own, items.all.iter().map(scoring.repeated_text));
    if items.all.iter().map(|item| &item.prompt).collect::<HashSet<_>>().len() >= FEWEST_PROMPTS {
        join_equal(&mut merged, &own, items.all.iter().map(|item| all_that_is_asked(item, scoring)));
    }
    own.into_iter().map(|cluster| merged.first(cluster)).collect()
}

/// `None` for an item in a stratum, whose benchmark says itself which texts repeat.
fn all_that_is_asked<'a>(item: &'a ItemRow, scoring: &Scoring) -> Option<[&'a str; 6]> {
    let is_whole = !item.prompt.is_empty() && scoring.strata.iter().all(|column| item.get(column).is_empty());
    is_whole.then(|| {
        [&item.prompt, &item.answer, item.get("page_id"), item.get("page_ids"), item.get("image"), item.get("document")]
    })
}

/// Joins the `clusters` of items that have the same key.
fn join_equal<K: Eq + Hash>(merged: &mut DisjointSets, clusters: &[usize], keys: impl Iterator<Item = Option<K>>) {
    let mut first = HashMap::new();
    for (cluster, key) in clusters.iter().zip(keys).filter_map(|(cluster, key)| Some((*cluster, key?))) {
        merged.join(cluster, *first.entry(key).or_insert(cluster));
    }
}

/// For each key, its rank among the different keys, in the order of first sight.
fn numbered<K: Eq + Hash>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    })
    .collect()
}

fn weights(items: &Items) -> Result<Vec<f64>> {
    if items.all.iter().all(|item| item.get("weight").is_empty()) {
        return Ok(vec![1.0; items.all.len()]);
    }
    let notation = Notation::settled(items.all.iter().map(|item| item.get("weight")), || None);
    let notation = notation.map_err(|cell| Notation::doubt(cell, &items.location.key("weight")))?;
    let weight = |item: &ItemRow| {
        let cell = item.get("weight");
        notation.number(cell).filter(|weight| (1e-9..1e15).contains(weight)).ok_or_else(|| {
            items
                .location_of(item)
                .error(format_args!("the weight `{cell}` is not a positive number"), "write it as 10.83")
        })
    };
    items.all.iter().map(weight).collect()
}
