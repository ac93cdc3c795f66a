//! Checks that something on the page speaks for each field's owner, once every field has one.

use super::guess::{Gap, Guess};
use super::reading::Reader;
use super::reconcile::{are_near, is_by_a_signature};
use super::sections::is_under_applicants_heading;
use super::vocabulary::{TextRule, Topic};
use crate::generate::page::overlay::APPLICANT;

const EMPLOYER: &str = "employer";
/// Values that describe a job. Under an employer's heading they are the applicant's.
const OF_THE_JOB: [&str; 4] = ["{occupation}", "{annual_income}", "{finances.monthly_pay}", "{form.starts_on}"];
const OF_ADULTS: [&str; 5] = ["{employer}", "{bank}", "{routing_number}", "{account_number}", "{card_number}"];
/// In points.
const WIDEST_COUNT: f32 = 100.0;

/// On a page with no applicant, the first person who may be one is: the owner on a vehicle's title, or the insured on a
/// claim. Beside an applicant, they are somebody else.
pub(super) fn find_applicant(guesses: &mut [Guess<'_>], reader: &Reader<'_>) {
    let is_name = |guess: &&Guess<'_>| {
        guess.is_filled() && guess.has_topic(Topic::Name) && !is_by_a_signature(guess, guesses, reader)
    };
    let names: Vec<&Guess<'_>> = guesses.iter().filter(is_name).collect();
    let first = names.first().and_then(|name| name.field.whose.clone());
    let Some(role) = first.filter(|role| reader.vocabulary.cues.principal.0.is_match(role)) else { return };
    if names.iter().any(|name| name.field.whose.is_none() && !name.named.is_empty()) {
        return;
    }
    for guess in guesses.iter_mut().filter(|guess| guess.field.whose.as_ref() == Some(&role)) {
        guess.field.whose = None;
        guess.named.iter_mut().filter(|named| **named == role).for_each(|named| *named = APPLICANT.to_owned());
    }
}

pub(super) fn require_support(guesses: &mut [Guess<'_>], reader: &Reader<'_>) {
    for at in 0..guesses.len() {
        let guess = &guesses[at];
        let Some(rule) = guess.rule.filter(|_| guess.is_filled()) else { continue };
        let is_employers = guess.field.whose.as_deref().is_some_and(|role| role.starts_with(EMPLOYER));
        if guess.field.whose.as_deref() == Some(EMPLOYER) && OF_THE_JOB.contains(&rule.value.as_str()) {
            guesses[at].field.whose = None;
        } else if is_beyond_its_heading(guess, rule, reader)
            || ((is_employers || rule.value == "{employer}") && !suits_employer(guess, rule, guesses, reader))
        {
            guesses[at].leave_empty(Gap::UnclearOwner);
        } else if is_other_account(guess, guesses, reader) || is_list_of_dependents(guess, reader) {
            guesses[at].leave_empty(Gap::Doubtful);
        }
    }
    let strays: Vec<usize> = (0..guesses.len()).filter(|at| is_stray(&guesses[*at], guesses, reader)).collect();
    strays.into_iter().for_each(|at| guesses[at].leave_empty(Gap::UnclearOwner));
}

/// An employer has an address and somebody who signs, but no birth date. A "Company" is the applicant's employer only
/// where the form speaks of a job.
fn suits_employer(guess: &Guess<'_>, rule: &TextRule, guesses: &[Guess<'_>], reader: &Reader<'_>) -> bool {
    if rule.signature || rule.value.contains("{form.signed_on}") {
        return true;
    }
    // A bare "Name" under an employer's heading is the firm's, or else that of whoever signs for it.
    if rule.topic() == Topic::Name
        && rule.weak
        && guess.printed_labels().iter().all(|label| reader.owner(label).is_none())
    {
        return is_by_a_signature(guess, guesses, reader);
    }
    let is_listed = reader.vocabulary.of_things.iter().any(|value| rule.value.contains(value));
    let mut texts = guess.texts().into_iter().chain(guess.labels.headings.iter().map(|heading| heading.text.as_str()));
    let is_job =
        |other: &Guess<'_>| other.holds("{occupation}") || (other.holds("{employer}") && rule.value != "{employer}");
    let is_by_a_job =
        guesses.iter().any(|other| is_job(other) && are_near(other, guess) && other.shares_heading_with(guess));
    (is_listed || rule.topic() == Topic::Name || rule.value == "{employer}")
        && (is_by_a_job || texts.any(|text| reader.has(&reader.vocabulary.cues.job, text)))
}

/// Whether it is another person's only because no heading follows theirs. The bank account under a list of children is
/// not a child's, and a spouse does not sign under the heading of their details.
fn is_beyond_its_heading(guess: &Guess<'_>, rule: &TextRule, reader: &Reader<'_>) -> bool {
    let Some(role) = guess.field.whose.as_deref().filter(|role| !guess.named.iter().any(|named| named == role)) else {
        return false;
    };
    let is_under_details = guess.labels.headings.first().is_some_and(|heading| reader.is_only_an_owner(&heading.text));
    let is_unlabelled = guess.texts().iter().all(|text| !reader.words(text).contains(role));
    match role {
        "spouse" => rule.signature && is_under_details && is_unlabelled,
        "dependent" => OF_THE_JOB.iter().chain(&OF_ADULTS).any(|value| rule.value == *value),
        _ => false,
    }
}

/// A loan, a clinic and a utility all have account numbers.
fn is_other_account(guess: &Guess<'_>, guesses: &[Guess<'_>], reader: &Reader<'_>) -> bool {
    let speaks_of_a_bank = |one: &Guess<'_>| {
        let headings = one.labels.headings.iter().map(|heading| heading.text.as_str());
        one.texts().into_iter().chain(headings).any(|text| reader.has(&reader.vocabulary.cues.bank, text))
    };
    let is_around = |other: &&Guess<'_>| are_near(other, guess) || other.shares_heading_with(guess);
    guess.holds("{account_number}") && !guesses.iter().filter(is_around).any(speaks_of_a_bank)
}

/// "Dependents" beside a wide box asks for their names, unless it says that it wants their number.
fn is_list_of_dependents(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    let asks_for_number = |text: &&str| text.contains('#') || reader.has(&reader.vocabulary.cues.count, text);
    guess.holds("{dependents}") && guess.widget.rect.width > WIDEST_COUNT && !guess.texts().iter().any(asks_for_number)
}

/// Whether `guess` is a part of an address under a heading of its own, though the applicant's address stands with their
/// name. It is then the address of something else, such as an accident.
fn is_stray(guess: &Guess<'_>, guesses: &[Guess<'_>], reader: &Reader<'_>) -> bool {
    let is_own_place = |one: &Guess<'_>| one.is_filled() && one.field.whose.is_none() && one.has_topic(Topic::Place);
    let is_with_name = |one: &Guess<'_>| {
        is_under_applicants_heading(one, reader)
            || guesses.iter().any(|name| name.holds_applicants_name() && name.shares_heading_with(one))
    };
    let is_the_address = |one: &&Guess<'_>| is_own_place(one) && one.asks_for("{street}") && is_with_name(one);
    // A line of small print between two rows of one address may pass for a heading.
    let is_apart = |address: &Guess<'_>| !are_near(address, guess);
    is_own_place(guess)
        && guess.named.is_empty()
        && !is_with_name(guess)
        && guesses.iter().find(is_the_address).is_some_and(is_apart)
}
