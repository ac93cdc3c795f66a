//! Finds the sections that are about somebody else, though the vocabulary does not know their headings.

use super::guess::{Gap, Guess};
use super::reading::Reader;
use super::reconcile::is_by_a_signature;
use crate::generate::page::overlay::APPLICANT;

/// A section that asks for a name again is about another person, and so are its fields from that row down.
pub(super) fn clear_strangers(guesses: &mut [Guess<'_>], reader: &Reader<'_>) {
    let is_name = |guess: &&Guess<'_>| guess.holds_applicants_name() && !is_by_a_signature(guess, guesses, reader);
    let names: Vec<&Guess<'_>> = guesses.iter().filter(is_name).collect();
    let Some(main) = main_name(&names, reader) else { return };
    let is_asked_again = |name: &Guess<'_>| {
        !name.shares_heading_with(main)
            && names.iter().any(|own| own.shares_heading_with(main) && share_a_part(own, name))
    };
    let of_strangers = names
        .iter()
        .filter(|name| name.is_anybodys() && !is_under_applicants_heading(name, reader) && is_asked_again(name));
    let starts: Vec<_> =
        of_strangers.filter_map(|name| Some((name.labels.headings.first()?.id, name.widget.rect.y))).collect();
    for guess in guesses {
        let heading = guess.labels.headings.first().map(|heading| heading.id);
        let is_in_section = starts.iter().any(|(id, top)| heading == Some(*id) && guess.widget.rect.middle() > *top);
        let is_personal = guess.rule.is_some_and(|rule| !rule.signature && !rule.value.contains("{form."))
            || guess.field.tick.as_deref().is_some_and(|tick| tick.contains('=') && !tick.starts_with("form."));
        if is_in_section && is_personal && guess.named.is_empty() && guess.field.whose.is_none() {
            guess.leave_empty(Gap::UnclearOwner);
        }
    }
}

/// The name under the applicant's heading, or else the first. A bare "Name" gives way to "Patient's name".
fn main_name<'a, 'b>(names: &[&'a Guess<'b>], reader: &Reader<'_>) -> Option<&'a Guess<'b>> {
    let first = names.first()?;
    let headed = names.iter().find(|name| is_under_applicants_heading(name, reader));
    let speaks_of_applicant = |name: &Guess<'_>| {
        let heading_owner = name.labels.headings.first().and_then(|heading| reader.owner(&heading.text));
        !name.named.is_empty() || heading_owner.is_some_and(|role| role == APPLICANT)
    };
    let named = names.iter().find(|name| first.is_vague() && speaks_of_applicant(name));
    Some(headed.or(named).unwrap_or(first))
}

/// Whether its own heading is such as "Patient" or "General information".
pub(super) fn is_under_applicants_heading(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    guess.labels.headings.first().is_some_and(|heading| {
        let text = &heading.text;
        let is_applicant = reader.is_only_an_owner(text) && reader.owner(text).is_some_and(|role| role == APPLICANT);
        is_applicant || reader.is_only(&reader.vocabulary.cues.details, text)
    })
}

/// Whether both hold the given name, or both the family name.
fn share_a_part(a: &Guess<'_>, b: &Guess<'_>) -> bool {
    let has = |guess: &Guess<'_>, part: &str| guess.asks_for(part) || guess.asks_for("{name}");
    ["{given_name}", "{family_name}"].into_iter().any(|part| has(a, part) && has(b, part))
}
