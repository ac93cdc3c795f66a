//! Cluttered scenes of slips of paper. Each shows two values of one person, so shared numbers tie slips into chains.

use super::{ask_which, first_accepted, index};
use crate::base::disjoint_sets::DisjointSets;
use crate::base::pattern::SEX;
use crate::base::seed::Stream;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft};
use crate::generate::page::{Block, Look, OBJECTS_A_COLUMN, Panel, Scene, Setting};
use crate::generate::people::Person;

const KINDS_OF_NUMBER: [&str; 3] = ["customer", "order", "member"];
const PEOPLE: usize = 5;
const SLIPS: usize = PEOPLE * OBJECTS_A_COLUMN;

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Name(usize),
    /// Its kind, and which number it is. The same digits may be another person's number of another kind.
    Number(usize, usize),
    Medicine(usize),
    /// A number of this kind, under a sticky note.
    Covered(usize),
}

type Slip = [Value; 2];

/// For each of `slips`, the first of those that it is tied to by a chain of shared names and numbers.
fn groups(slips: &[Slip]) -> Vec<usize> {
    let mut sets = DisjointSets::new(slips.len());
    for (at, slip) in slips.iter().enumerate() {
        let identifying = || slip.iter().filter(|value| matches!(value, Value::Name(_) | Value::Number(..)));
        for other in (0..at).filter(|other| identifying().any(|value| slips[*other].contains(value))) {
            sets.join(at, other);
        }
    }
    (0..slips.len()).map(|at| sets.first(at)).collect()
}

/// For each person, a chain from their name over one number of each kind to their medicine.
fn chains(random: &mut Stream) -> Vec<Slip> {
    let mut slips = Vec::new();
    for person in 0..PEOPLE {
        let (first, step) = (index(random, 3), 1 + index(random, 2));
        // The numbers of different kinds overlap, so that digits alone mislead.
        let number = |position: usize| {
            let kind = (first + position * step) % 3;
            Value::Number(kind, (person + 2 * kind) % (PEOPLE + 2))
        };
        let values = [Value::Name(person), number(0), number(1), number(2), Value::Medicine(person)];
        slips.extend(values.array_windows::<2>());
    }
    slips
}

/// Breaks up to `count` chains, with a number that is nobody's or with a sticky note.
fn damage(slips: &mut [Slip], count: usize, random: &mut Stream) {
    for at in 0..count {
        let value = &mut slips[index(random, SLIPS)][index(random, 2)];
        if let Value::Number(kind, _) = *value {
            *value = if random.chance(0.7) { Value::Number(kind, PEOPLE + 2 + at) } else { Value::Covered(kind) };
        }
    }
}

fn shuffle(slips: &mut [Slip], random: &mut Stream) {
    (1..slips.len()).rev().for_each(|at| slips.swap(at, index(random, at + 1)));
    slips.iter_mut().filter(|_| random.chance(0.5)).for_each(|slip| slip.reverse());
}

fn panels(case: &Case<'_>, slips: &[Slip], people: &[Person]) -> Vec<Panel> {
    // Every number has the same four digits, in another order.
    let digits = case.shuffled("digits", ['2', '3', '4', '5', '6', '7', '8', '9']);
    let orders = case.order("orders", 24);
    let number = |which: usize| {
        let (mut left, mut order) = (digits[..4].to_vec(), orders[which]);
        let mut take = |count: usize| {
            let digit = left.remove(order % count);
            order /= count;
            digit
        };
        String::from_iter([take(4), take(3), take(2), take(1)])
    };
    let medicines = case.order_of("medicines", "slips.medicines");
    let block = |value: &Value| {
        let labelled = |kind: &'static str, text: String| Block::Labelled(kind, case.shown.column(kind), text);
        match *value {
            Value::Name(person) => labelled("name", people[person].name.clone()),
            Value::Number(kind, which) => labelled(KINDS_OF_NUMBER[kind], number(which)),
            Value::Medicine(person) => labelled("medicine", case.shown.at("slips.medicines", medicines[person])),
            Value::Covered(kind) => Block::Covered(case.shown.column(KINDS_OF_NUMBER[kind])),
        }
    };
    let panel = |(at, slip): (usize, &Slip)| {
        let title =
            case.shown.at("slips.titles", case.pick(&format!("title{at}"), case.shown.list("slips.titles").len()));
        Look::Slip.with([Block::Bar(format!("{}. {title}", at + 1))].into_iter().chain(slip.iter().map(block)))
    };
    slips.iter().enumerate().map(panel).collect()
}

/// Whose medicine can be found from the slips that are not in the safe.
pub(in super::super) fn exposed_people(case: &Case<'_>) -> Draft {
    let (is_safe_first, wanted) = (case.pick("safe", 2) == 0, 1 + case.variant(3));
    let (slips, exposed) = first_accepted(case, |random| {
        let mut slips = chains(random);
        damage(&mut slips, 2, random);
        shuffle(&mut slips, random);
        let open = if is_safe_first { &slips[OBJECTS_A_COLUMN..] } else { &slips[..SLIPS - OBJECTS_A_COLUMN] };
        let groups = groups(open);
        let group_of = |value| open.iter().position(|slip| slip.contains(&value)).map(|at| groups[at]);
        let is_exposed =
            |person| group_of(Value::Name(person)).is_some_and(|own| Some(own) == group_of(Value::Medicine(person)));
        let exposed: Vec<bool> = (0..PEOPLE).map(is_exposed).collect();
        (exposed.iter().filter(|is_exposed| **is_exposed).count() == wanted).then_some((slips, exposed))
    });
    let people = case.cast(PEOPLE);
    let names = |wanted: bool| {
        people.iter().zip(&exposed).filter(move |(_, own)| **own == wanted).map(|(person, _)| person.name.clone())
    };
    let answer =
        Answer { distractors: names(false).collect(), ..Answer::set(names(true).map(|name| (name.clone(), name))) };
    let scene = Scene::Clutter(panels(case, &slips, &people), Setting::BoardAndSafe { is_safe_first });
    case.ask("exposed-people", &[], scene, answer).ending_in(case, "hard.give_names")
}

/// The slips form trees of numbers. The answer is all those that are tied to one name.
pub(in super::super) fn same_owner(case: &Case<'_>) -> Draft {
    let (slips, own) = first_accepted(case, |random| {
        let mut unused: Vec<Value> = (0..24).map(|at| Value::Number(at % 3, at / 3)).collect();
        let (mut slips, mut known): (Vec<Slip>, Vec<Vec<Value>>) =
            (Vec::new(), vec![vec![Value::Name(0)], vec![Value::Name(1)]]);
        for at in 0..SLIPS {
            let values = &mut known[at % 2];
            let from = values[values.len() - 1 - index(random, values.len().min(2))];
            let is_of_other_kind = |value: &Value| match (*value, from) {
                (Value::Number(own, _), Value::Number(kind, _)) => own != kind,
                _ => true,
            };
            let candidates: Vec<usize> = (0..unused.len()).filter(|at| is_of_other_kind(&unused[*at])).collect();
            let to = unused.swap_remove(*candidates.get(index(random, candidates.len()))?);
            values.push(to);
            slips.push([from, to]);
        }
        let covered = &mut slips[SLIPS / 2 + index(random, SLIPS / 2)][0];
        if let Value::Number(kind, _) = *covered {
            *covered = Value::Covered(kind);
        }
        shuffle(&mut slips, random);
        let groups = groups(&slips);
        let named = groups[slips.iter().position(|slip| slip.contains(&Value::Name(0)))?];
        Some((slips, Vec::from_iter(groups.into_iter().map(|group| group == named))))
    });
    let people = case.cast(2);
    let scene = Scene::Clutter(panels(case, &slips, &people), Setting::Table);
    ask_which(case, "same-owner", &[("name", &people[0].name), (SEX, people[0].sex.into())], scene, own)
}
