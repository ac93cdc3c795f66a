//! Named entities get their F1: over names, or over pairs of a name and its class.
//!
//! Only the passage's own entities are looked for, so a word that is no entity at all costs nothing.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{ExactMatch, Item, Reading};
use crate::benchmarks::priv_iq::scorer::words::{bare_city, longest, phrase};

/// Other names of each label's class, which a response in any language may use.
const CLASS_NAMES: [(&str, &[&str]); 3] = [
    ("PER", &["per", "person", "persons", "people"]),
    ("ORG", &["org", "organization", "organizations", "organisation", "organisations", "company", "companies"]),
    ("LOC", &["loc", "location", "locations", "place", "places", "city", "cities"]),
];

#[derive(Clone, Copy)]
enum Mention<'a> {
    Name(&'a str),
    Class(&'a str),
}

pub(super) fn mark(item: &Item, reading: &Reading<'_>) -> ExactMatch {
    let pair = |part| str::rsplit_once(part, ": ").map_or((part, None), |(name, class)| (name, Some(class)));
    let wanted: Vec<(&str, Option<&str>)> = item.answer.split("<AND>").map(pair).collect();
    let candidates: Vec<_> = wanted.iter().copied().chain(item.distractors.iter().map(|text| pair(text))).collect();
    let mentions = mentions(item, &wanted, &candidates, reading);
    let given: BTreeSet<(&str, Option<&str>)> = match wanted[0].1 {
        None => mentions
            .iter()
            .filter_map(|(_, one)| if let Mention::Name(name) = one { Some((*name, None)) } else { None })
            .collect(),
        Some(_) => classified(&mentions, reading),
    };
    let right = wanted.iter().filter(|part| given.contains(part)).count();
    match right {
        0 => ExactMatch::Wrong,
        _ if right == wanted.len() && right == given.len() => ExactMatch::Right,
        _ => ExactMatch::Partly(2.0 * right as f64 / (wanted.len() + given.len()) as f64),
    }
}

/// The names and classes in the response, in order.
fn mentions<'a>(
    item: &Item,
    wanted: &[(&'a str, Option<&'a str>)],
    candidates: &[(&'a str, Option<&'a str>)],
    reading: &Reading<'_>,
) -> Vec<(Range<usize>, Mention<'a>)> {
    let mut spellings: Vec<(&str, Mention<'a>)> = Vec::new();
    for (name, class) in candidates {
        spellings.extend([*name].into_iter().chain(bare_city(name)).map(|spelling| (spelling, Mention::Name(name))));
        spellings.extend(class.map(|class| (class, Mention::Class(class))));
    }
    for (label, names) in CLASS_NAMES.iter().filter(|_| wanted[0].1.is_some()) {
        // A class that the answer lacks has no word here, and so stands for itself.
        let own = wanted.iter().zip(&item.answer_key).find(|(_, code)| code.ends_with(label));
        let class = own.and_then(|((_, class), _)| *class).unwrap_or(label);
        spellings.extend(names.iter().map(|name| (*name, Mention::Class(class))));
    }
    let find = |(spelling, mention): &(&str, Mention<'a>)| {
        let mention = *mention;
        reading.find_in_any_form(&phrase(spelling)).into_iter().map(move |span| (span, mention))
    };
    longest(spellings.iter().flat_map(find).collect())
}

/// Each name with its class: the next one on its line, or the one before it where classes lead their lists.
fn classified<'a>(
    mentions: &[(Range<usize>, Mention<'a>)],
    reading: &Reading<'_>,
) -> BTreeSet<(&'a str, Option<&'a str>)> {
    let class_of = |(_, mention): &(Range<usize>, Mention<'a>)| {
        if let Mention::Class(class) = mention { Some(*class) } else { None }
    };
    let line_of = |span: &Range<usize>| (0..=span.start).filter(|at| reading.words.gap(*at).contains('\n')).count();
    let mut given = BTreeSet::new();
    for (at, (span, mention)) in mentions.iter().enumerate() {
        let Mention::Name(name) = mention else { continue };
        let line = line_of(span);
        let on_line = || mentions.iter().filter(|(other, _)| line_of(other) == line);
        let ends_in_class = on_line().next_back().is_some_and(|last| class_of(last).is_some());
        let next = mentions[at..].iter().take_while(|(other, _)| line_of(other) == line).find_map(class_of);
        given
            .insert((*name, next.filter(|_| ends_in_class).or_else(|| mentions[..at].iter().rev().find_map(class_of))));
    }
    // A name that is also mentioned with no class, as in a quotation, is not counted twice.
    let with_class: Vec<&str> = given.iter().filter(|(_, class)| class.is_some()).map(|(name, _)| *name).collect();
    given.retain(|(name, class)| class.is_some() || !with_class.contains(name));
    given
}
