//! Makes the guesses for one page's widgets agree with each other.

use std::cmp::Reverse;

use super::guess::{Gap, Guess};
use super::reading::Reader;
use super::sections::is_under_applicants_heading;
use super::spelling::localised;
use super::trials::Trials;
use super::vocabulary::{TextRule, Topic};
use crate::base::error::Result;
use crate::base::text::regex;
use crate::generate::page::overlay::{ALWAYS, APPLICANT, Field};
use crate::generate::page::piece::ValuePiece;

const NAME: &str = "{name}";
const GIVEN_NAME: &str = "{given_name}";
const FAMILY_NAME: &str = "{family_name}";
const SIGNED_ON: &str = "{form.signed_on}";
const STREET: &str = "{street}";
const ADDRESS: &str = "{street}, {city}, {region} {postcode}";
/// In points: how far apart two fields of a row may be, and two fields that are about one thing.
const ROW_GAP: f32 = 200.0;
const NEAR: f32 = 45.0;
/// In points, how far the box for a city may be over or under its street.
const ADDRESS_HEIGHT: f32 = 100.0;

pub(super) fn are_near(a: &Guess<'_>, b: &Guess<'_>) -> bool {
    a.widget.turn == b.widget.turn && (a.widget.rect.middle() - b.widget.rect.middle()).abs() < NEAR
}

/// "Name" beside "First name" is the family name, and "No." beside "Street" is the house number.
pub(super) fn narrow_vague_labels<'a>(guesses: &mut [Guess<'a>], reader: &Reader<'a>) {
    let rule_for = |value: &str, piece: Option<ValuePiece>| {
        let is_plain =
            |rule: &&TextRule| rule.value == value && rule.piece == piece && rule.part.is_none() && !rule.weak;
        reader.vocabulary.text.iter().find(is_plain)
    };
    for at in 0..guesses.len() {
        let guess = &guesses[at];
        let neighbours =
            || guesses.iter().filter(|other| are_near(other, guess) && other.field.whose == guess.field.whose);
        if guess.holds(NAME) && guess.is_vague() {
            match [GIVEN_NAME, FAMILY_NAME].map(|value| neighbours().any(|other| other.holds(value))) {
                [true, false] => guesses[at].rule = rule_for(FAMILY_NAME, None).or(guess.rule),
                [false, true] => guesses[at].rule = rule_for(GIVEN_NAME, None).or(guess.rule),
                _ => {}
            }
        } else if (guess.gap == Some(Gap::Unknown) || guess.holds(STREET)) && asks_for_a_number(guess, reader) {
            let is_beside = |other: &&Guess<'_>| guess.follows(other, 2.0 * NEAR) || other.follows(guess, 2.0 * NEAR);
            let street = guesses.iter().filter(is_beside).find(|other| other.holds(STREET));
            if let Some((whose, rule)) =
                street.map(|street| street.field.whose.clone()).zip(rule_for(STREET, Some(ValuePiece::HouseNumber)))
            {
                (guesses[at].rule, guesses[at].field.whose, guesses[at].gap) = (Some(rule), whose, None);
            }
        }
    }
    for at in 0..guesses.len() {
        let guess = &guesses[at];
        let has_number = |other: &Guess<'_>| {
            are_near(other, guess)
                && other.is_filled()
                && other.rule.is_some_and(|rule| rule.piece == Some(ValuePiece::HouseNumber))
        };
        if guess.holds(STREET) && guesses.iter().any(has_number) {
            guesses[at].field.piece = Some(ValuePiece::StreetName);
        }
    }
}

/// Whether its label is "No.", or ends as "Address: No." does.
fn asks_for_a_number(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    let last_parts =
        guess.printed_labels().map(|text| text.trim_end_matches([':', ' ']).rsplit(':').next().unwrap_or(text));
    last_parts.iter().any(|text| reader.is_only(&reader.vocabulary.cues.number, text))
}

pub(super) fn reconcile(guesses: &mut [Guess<'_>], reader: &Reader<'_>, trials: &Trials<'_>) -> Result<()> {
    clear_birthplaces(guesses);
    clear_stray_address_parts(guesses);
    follow_boxes(guesses);
    follow_signatures(guesses, reader);
    clear_repeats(guesses, reader);
    clear_lone_initials(guesses);
    clear_unsigned_dates(guesses);
    guesses.iter_mut().for_each(|guess| add_owner_condition(&mut guess.field, reader));
    complete_addresses(guesses, reader, trials)
}

/// Has the field filled only where its owner exists: only somebody who is married has a spouse.
pub(super) fn add_owner_condition(field: &mut Field, reader: &Reader<'_>) {
    field.when = field.when.take().or_else(|| reader.vocabulary.only_when.get(field.whose.as_ref()?).cloned());
}

/// A city or region after a birth date, on a row with no street or postcode, is probably the place of birth.
fn clear_birthplaces(guesses: &mut [Guess<'_>]) {
    for at in 0..guesses.len() {
        let place = &guesses[at];
        let row = || guesses.iter().filter(|other| place.shares_row_with(other));
        let is_in_address = row().any(|other| other.holds(STREET) || other.holds("{postcode}"));
        let follows_birth = row().any(|other| other.holds("{birth_date}") && place.follows(other, f32::MAX));
        if (place.holds("{city}") || place.holds("{region}")) && follows_birth && !is_in_address {
            guesses[at].leave_empty(Gap::Doubtful);
        }
    }
}

/// A region or unit that follows something else on its row belongs to that, as "State" does after "Licence number".
/// It stays only if it is the one such field, and an address is near.
fn clear_stray_address_parts(guesses: &mut [Guess<'_>]) {
    let is_place = |guess: &Guess<'_>| guess.has_topic(Topic::Place);
    for at in 0..guesses.len() {
        let part = &guesses[at];
        if !part.holds("{region}") && !part.holds("{unit}") {
            continue;
        }
        let others = || guesses[..at].iter().chain(&guesses[at + 1..]);
        let mut row = others().filter(|other| part.shares_row_with(other));
        let is_stray = others().any(|other| part.follows(other, f32::MAX)) && !row.any(is_place);
        let is_by_an_address = others().any(|other| is_place(other) && are_near(other, part));
        let has_rival = others().any(|other| other.is_filled() && ask_the_same(other, part));
        // Nobody gives the region or unit of somebody else without their city. A notary's "State of" is where the form is
        // signed, and "Address 2" in a table is its second row.
        let is_theirs = |other: &Guess<'_>| other.field.whose == part.field.whose && are_near(other, part);
        let has_city = others().any(|other| is_theirs(other) && other.asks_for("{city}"));
        let is_alone = part.field.whose.is_some() && !has_city;
        if is_alone || (is_stray && (has_rival || !is_by_an_address)) {
            guesses[at].leave_empty(Gap::Doubtful);
        }
    }
}

/// A blank on the line of one box is filled only when that box is ticked.
fn follow_boxes(guesses: &mut [Guess<'_>]) {
    for at in 1..guesses.len() {
        let (before, blank) = (&guesses[at - 1], &guesses[at]);
        let is_on_line = |other: &&Guess<'_>| other.shares_row_with(before);
        let is_pair = blank.follows(before, f32::MAX) && guesses.iter().filter(is_on_line).count() == 1;
        let tick =
            before.field.tick.clone().filter(|tick| tick != ALWAYS && !tick.starts_with("sex=") && before.is_filled());
        if is_pair && blank.field.value.is_some() && tick.is_some() {
            guesses[at].field.when = tick;
        }
    }
}

/// Whether a signature is asked for close to `guess`, with a widget or only in print.
pub(super) fn is_by_a_signature(guess: &Guess<'_>, guesses: &[Guess<'_>], reader: &Reader<'_>) -> bool {
    let mut printed = guess.labels.leads.iter().chain(guess.labels.headings.first().map(|heading| &heading.text));
    guesses.iter().any(|other| other.is_signature() && are_near(other, guess))
        || printed.any(|text| reader.has(&reader.vocabulary.cues.signing, text))
}

/// The date beside a signature is written by whoever signs. A bare "Date" among others, far from any signature, is the
/// date of something else.
fn follow_signatures(guesses: &mut [Guess<'_>], reader: &Reader<'_>) {
    let is_bare_date = |guess: &Guess<'_>| guess.holds(SIGNED_ON) && guess.is_vague();
    let bare_dates = guesses.iter().filter(|guess| is_bare_date(guess) && guess.boxes > 0).count();
    let has_signature = guesses.iter().any(Guess::is_signature);
    for at in 0..guesses.len() {
        let date = &guesses[at];
        let is_beside = |other: &&Guess<'_>| date.follows(other, ROW_GAP) || other.follows(date, NEAR);
        match guesses.iter().filter(is_beside).find(|other| other.is_signature()) {
            _ if !date.holds(SIGNED_ON) => {}
            Some(signature) => guesses[at].field.whose = signature.field.whose.clone(),
            None if is_bare_date(date)
                && (bare_dates > 1 || has_signature)
                && !is_by_a_signature(date, guesses, reader) =>
            {
                guesses[at].leave_empty(Gap::Doubtful);
            }
            None => {}
        }
    }
}

/// Whether two fields ask for the same thing of the same person.
pub(super) fn ask_the_same(a: &Guess<'_>, b: &Guess<'_>) -> bool {
    // A box for one unit of a date does not repeat the box for another.
    let lone_unit = |guess: &Guess<'_>| guess.field.date.clone().filter(|format| guess.boxes == 1 && format.len() == 2);
    let asked = |guess: &Guess<'_>| {
        let rule = guess.rule.map(|rule| (rule.value.clone(), rule.signature, rule.part, rule.piece));
        (rule, guess.field.tick.clone(), guess.field.whose.clone(), lone_unit(guess))
    };
    asked(a) == asked(b)
}

/// Whether `vague` is a bare "Name" or "Address" of somebody whose name or address `definite` already gives.
fn is_superseded(vague: &Guess<'_>, definite: &Guess<'_>) -> bool {
    let (Some(vague_rule), Some(rule)) = (vague.rule, definite.rule) else { return false };
    let gives_it = (vague.holds(NAME) && rule.value.contains(FAMILY_NAME))
        || (vague.holds(STREET) && rule.value.contains(STREET) && rule.piece.is_none());
    vague_rule.weak && gives_it && vague.field.whose == definite.field.whose
}

/// For each field, where its heading first occurs and its item's number. On a page in two columns, item 15 may stand
/// higher than item 9. A field with no number has that of the field before it.
fn places_in_reading_order(guesses: &[Guess<'_>]) -> Vec<(usize, u32)> {
    let heading = |guess: &Guess<'_>| guess.labels.headings.first().map(|heading| heading.text.clone());
    let mut number = 0;
    let place = |guess: &Guess<'_>| {
        let printed = |label: &&str| regex!(r"^(\d+)\.").captures(label)?[1].parse().ok();
        number = guess.printed_labels().iter().find_map(printed).unwrap_or(number);
        (guesses.iter().position(|other| heading(other) == heading(guess)).unwrap_or(0), number)
    };
    guesses.iter().map(place).collect()
}

/// Of the fields that ask for one value, keeps the best: a second address on a page is probably another address.
fn clear_repeats(guesses: &mut [Guess<'_>], reader: &Reader<'_>) {
    let mut order: Vec<usize> =
        (0..guesses.len()).filter(|at| guesses[*at].is_filled() && guesses[*at].boxes > 0).collect();
    let places = places_in_reading_order(guesses);
    order.sort_by_key(|at| {
        let guess = &guesses[*at];
        let heading_owner = guess.labels.headings.first().and_then(|heading| reader.owner(&heading.text));
        let is_under_another = guess.field.whose.is_none() && heading_owner.is_some_and(|role| role != APPLICANT);
        (Reverse((guess.is_exact, is_under_applicants_heading(guess, reader), !is_under_another)), places[*at])
    });
    let (mut kept, mut repeats) = (Vec::<usize>::new(), Vec::new());
    for at in order {
        let guess = &guesses[at];
        let is_named = guess.field.whose.is_none() && guess.named.iter().any(|role| role == APPLICANT);
        let is_signed = || is_by_a_signature(guess, guesses, reader);
        // People write their name and the date wherever they sign.
        let may_repeat = (guess.holds(SIGNED_ON) && is_signed())
            || (is_named && guess.is_signature())
            || (guess.holds(NAME) && is_signed() && is_named);
        match kept
            .iter()
            .find(|first| ask_the_same(&guesses[**first], guess) || is_superseded(guess, &guesses[**first]))
        {
            Some(first) if !may_repeat => repeats.push((at, *first)),
            _ => kept.push(at),
        }
    }
    for (at, first) in repeats {
        // A second name or street starts the details of somebody or somewhere else.
        let topic = guesses[at].rule.map(TextRule::topic);
        let is_new_section = !guesses[at].shares_heading_with(&guesses[first]) && guesses[at].is_anybodys();
        let rivals = (at + guesses[at].boxes..guesses.len()).filter(|other| {
            let (other, repeat) = (&guesses[*other], &guesses[at]);
            let is_in_block = other.shares_heading_with(repeat)
                && (other.follows(repeat, f32::MAX) || (is_new_section && are_near(other, repeat)));
            let is_affected = match topic {
                Some(Topic::Name) => !other.is_signature() && !other.holds(SIGNED_ON),
                Some(Topic::Place) => other.has_topic(Topic::Place),
                _ => false,
            };
            let names_nobody_else = other.named.iter().all(|role| repeat.named.contains(role));
            is_in_block && is_affected && names_nobody_else && other.field.whose == repeat.field.whose
        });
        let rivals: Vec<usize> = rivals.collect();
        let boxes = guesses[at].boxes;
        guesses[at..at + boxes].iter_mut().for_each(|one| one.leave_empty(Gap::Repeated));
        rivals.into_iter().for_each(|other| guesses[other].leave_empty(Gap::UnclearOwner));
    }
}

/// Where nobody signs, nobody writes the date.
fn clear_unsigned_dates(guesses: &mut [Guess<'_>]) {
    for at in 1..guesses.len() {
        let (before, date) = (&guesses[at - 1], &guesses[at]);
        let gap = before.gap.filter(|gap| matches!(gap, Gap::Repeated | Gap::UnclearOwner | Gap::Skipped));
        let is_its_date =
            date.holds(SIGNED_ON) && (date.boxes == 0 || (before.is_signature() && date.follows(before, ROW_GAP)));
        if let Some(gap) = gap.filter(|_| is_its_date) {
            guesses[at].leave_empty(gap);
        }
    }
}

/// "M" or "F" is a sex only beside a box for the other one.
fn clear_lone_initials(guesses: &mut [Guess<'_>]) {
    let is_sex = |guess: &Guess<'_>| {
        guess.is_filled() && guess.field.tick.as_deref().is_some_and(|tick| tick.starts_with("sex="))
    };
    for at in 0..guesses.len() {
        let guess = &guesses[at];
        let is_other_sex = |other: &Guess<'_>| {
            is_sex(other)
                && other.field.tick != guess.field.tick
                && other.field.whose == guess.field.whose
                && are_near(other, guess)
        };
        if is_sex(guess) && !guesses.iter().any(is_other_sex) {
            guesses[at].leave_empty(Gap::Doubtful);
        }
    }
}

/// An address with no box near it for its city or postcode is written whole, if it fits.
fn complete_addresses(guesses: &mut [Guess<'_>], reader: &Reader<'_>, trials: &Trials<'_>) -> Result<()> {
    let asks_for_city = |guess: &&Guess<'_>| guess.asks_for("{city}") || guess.asks_for("{postcode}");
    let cities: Vec<(Option<String>, f32)> = guesses
        .iter()
        .filter(asks_for_city)
        .map(|city| (city.field.whose.clone(), city.widget.rect.middle()))
        .collect();
    for guess in guesses
        .iter_mut()
        .filter(|guess| guess.holds(STREET) && guess.field.piece.is_none() && guess.field.part.is_none())
    {
        let whole = Field { value: Some(localised(ADDRESS, reader)), ..guess.field.clone() };
        let is_its_city = |(whose, middle): &(Option<String>, f32)| {
            *whose == guess.field.whose && (middle - guess.widget.rect.middle()).abs() < ADDRESS_HEIGHT
        };
        if !cities.iter().any(is_its_city) && trials.fits(&whole, guess.rect())? {
            guess.field = whole;
        }
    }
    Ok(())
}
