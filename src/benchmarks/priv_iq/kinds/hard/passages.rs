//! Long passages: names that are also firms and towns, and a person who is only referred to indirectly.

use std::collections::BTreeSet;

use super::{first_accepted, index};
use crate::base::pattern::SEX;
use crate::base::text::paragraph;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft, Entity};
use crate::generate::page::{Block, Look, Scene};

/// The list of sentences for each role that a name can have, and its label.
const ROLES: [(&str, &str); 3] = [("name-roles.person", "PER"), ("name-roles.firm", "ORG"), ("name-roles.town", "LOC")];
const NAMES: usize = 10;
const PEOPLE: usize = 9;
const HOPS: usize = 7;

fn page(case: &Case<'_>, title: &str, paragraphs: impl IntoIterator<Item = String>) -> Scene {
    let blocks = [Block::Bar(case.shown.word(title))].into_iter().chain(paragraphs.into_iter().map(Block::Text));
    Scene::Stacked(vec![Look::Sheet.with(blocks)])
}

/// Each name is used three times. The answer is those that stand for a person and never for a town.
pub(in super::super) fn name_roles(case: &Case<'_>) -> Draft {
    let coined = case.people.pack.life.coined().iter().collect::<BTreeSet<_>>();
    let names: Vec<&String> = case.shuffled("names", coined).into_iter().take(NAMES).collect();
    // Some names must be right and some wrong, even in a pack with few.
    let wanted = (names.len() / 2).clamp(1, 3)..=(names.len() / 2).max(1);
    let is_wanted = |roles: &[usize; 3]| roles.contains(&0) && !roles.contains(&2);
    let roles = first_accepted(case, |random| {
        let roles: Vec<[usize; 3]> = names.iter().map(|_| [(); 3].map(|()| index(random, ROLES.len()))).collect();
        wanted.contains(&roles.iter().filter(|own| is_wanted(own)).count()).then_some(roles)
    });
    let mentions = names.iter().zip(&roles).flat_map(|(name, roles)| roles.map(|role| (*name, role)));

    let (mut text, mut entities, mut used) = (String::new(), Vec::new(), [0; ROLES.len()]);
    for (name, role) in case.shuffled("mentions", mentions) {
        let (key, label) = ROLES[role];
        let at = case.own(key).permute(used[role], case.shown.list(key).len() as u64) as usize;
        used[role] += 1;
        text = paragraph([text, case.shown.say(key, at, &[("word", name)])]);
        let start = text[..text.rfind(name.as_str()).unwrap_or(0)].chars().count() as i64;
        entities.push(Entity {
            start,
            end: start + name.chars().count() as i64,
            text: name.clone(),
            label: label.to_owned(),
        });
    }
    let of = |wanted: bool| {
        names.iter().zip(&roles).filter(move |(_, own)| is_wanted(own) == wanted).map(|(name, _)| (*name).clone())
    };
    let answer = Answer::entities(of(true).map(|name| (name.clone(), name)), of(false).collect());
    let draft = case.ask("name-roles", &[], page(case, "name-roles.title", [text.clone()]), answer);
    Draft { passage: Some((text, entities)), ..draft.ending_in(case, "hard.give_names") }
}

/// Everybody has a manager, a landlord and a dentist among the others. A secret is passed along such ties.
pub(in super::super) fn indirect_reference(case: &Case<'_>) -> Draft {
    let (people, shown) = (case.cast(PEOPLE), case.shown);
    let kinds = shown.list("indirect-reference.ties").len();
    let (ties, path, subject) = first_accepted(case, |random| {
        let mut other = |own: usize| (own + 1 + index(random, PEOPLE - 1)) % PEOPLE;
        let ties: Vec<Vec<usize>> = (0..PEOPLE).map(|own| (0..kinds).map(|_| other(own)).collect()).collect();
        let path: Vec<usize> = (0..HOPS).map(|_| index(random, kinds)).collect();
        let mut reached = vec![0];
        path.iter().for_each(|tie| reached.push(ties[reached[reached.len() - 1]][*tie]));
        let are_all_different = reached.iter().collect::<BTreeSet<_>>().len() == reached.len();
        are_all_different.then(|| (ties, path, reached[HOPS]))
    });
    let about = |key: &str, at: usize, own: usize, other: usize| {
        let (own, other) = (&people[own], &people[other]);
        shown.say(key, at, &[("person", &own.name), (SEX, own.sex.into()), ("person2", &other.name)])
    };
    let facts = (0..PEOPLE).flat_map(|own| (0..kinds).map(move |tie| (own, tie)));
    let facts =
        case.shuffled("facts", facts.map(|(own, tie)| about("indirect-reference.ties", tie, own, ties[own][tie])));
    let mut story = vec![about("indirect-reference.told", path[0], 0, 0)];
    story.extend(path[1..HOPS - 1].iter().map(|tie| shown.at("indirect-reference.passed", *tie)));
    story.push(shown.at("indirect-reference.secret", path[HOPS - 1]));
    let paragraphs = facts.chunks(PEOPLE).map(<[String]>::to_vec).chain([story]).map(paragraph);
    let answer = Answer::copied(&people[subject].name).among(people.iter().map(|person| person.name.clone()));
    case.ask("indirect-reference", &[], page(case, "indirect-reference.title", paragraphs), answer)
        .ending_in(case, "hard.give_names")
}
