//! Decides whose each field is, from its own words, its row and its headings.

use super::guess::{Gap, Guess};
use super::reading::{Meaning, Reader};
use super::vocabulary::{TextRule, Topic};
use super::widgets::WidgetKind;
use crate::base::text::regex;
use crate::generate::page::overlay::{ALWAYS, APPLICANT};

/// In points: the greatest gap between two fields of a row that are about one person, and between two such rows.
const ROW_GAP: f32 = 130.0;
const ROW_STEP: f32 = 24.0;
/// Values that name an organisation. The address or phone that follows one may be the organisation's.
const ORGANISATIONS: [&str; 3] = ["{employer}", "{bank}", "{education.1.school}"];
/// A family shares its address, so one that follows the name of these people is still the applicant's.
const FAMILY: [&str; 3] = ["spouse", "mother", "father"];
/// In words. A longer label may mention a name or a thing without asking for it.
const LONGEST_NAMING: usize = 5;

/// What a field passes on to those after it.
#[derive(Clone, PartialEq)]
enum Context {
    Applicant,
    Person(String),
    /// A text such as "Former address".
    Skipped(String),
    /// An organisation, or somebody who is not known.
    Unclear,
    /// Whoever a field such as "Skipper's name" asks for. Even an age beside it may be theirs.
    Stranger,
}

pub(super) fn assign(guesses: &mut [Guess<'_>], reader: &Reader<'_>) {
    // For each field, what it passes on. `None` where nothing but a heading says whose it is.
    let mut contexts: Vec<Option<Context>> = Vec::new();
    let is_applicant_named = guesses.iter().any(Guess::holds_applicants_name);
    let mut context = None;
    for at in 0..guesses.len() {
        let (guess, earlier) = (&guesses[at], &guesses[..at]);
        let own = own_context(guess, reader);
        let inherited = || inherited_context(guess, earlier, &contexts, reader);
        // The later boxes of a split value go with the first.
        if guess.boxes > 0 {
            context = own.clone().or_else(inherited);
        }
        let passed_on = if guess.boxes == 0 {
            contexts[at - 1].clone()
        } else if guess.rule.is_some_and(|rule| ORGANISATIONS.contains(&rule.value.as_str())) {
            Some(Context::Unclear)
        } else if is_work_contact(guess, reader) || asks_for_relation(guess, reader) {
            inherited()
        } else if is_lone_detail(guess, own.as_ref(), reader) && own != inherited() {
            Some(Context::Stranger)
        } else {
            context.clone().or_else(|| unknown_subject(guess, is_applicant_named, reader))
        };
        // A work phone may be the applicant's own, or the employer's.
        let is_at_work = is_work_contact(guess, reader) && !guess.named.is_empty();
        settle(&mut guesses[at], if is_at_work { Some(&Context::Unclear) } else { context.as_ref() }, reader);
        contexts.push(passed_on);
    }
}

/// "Work phone" stands among somebody's own details, and does not make the next field the employer's.
fn is_work_contact(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    (guess.holds("{phone}") || guess.holds("{email}"))
        && guess.texts().iter().any(|text| reader.has(&reader.vocabulary.cues.workplace, text))
        && guess.named.iter().all(|role| role == "employer")
}

/// "Relationship to child" is not the child's.
fn asks_for_relation(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    guess.rule.is_none() && guess.printed_labels().iter().any(|text| reader.has(&reader.vocabulary.cues.relation, text))
}

/// Whether it is one detail of another person, such as "Relative's phone". Unlike their name or their street, that does
/// not make the next field theirs.
fn is_lone_detail(guess: &Guess<'_>, own: Option<&Context>, reader: &Reader<'_>) -> bool {
    let asks_for_them = |text: &&str| reader.is_only_an_owner(text) || reader.has(&reader.vocabulary.cues.name, text);
    let is_detail = match guess.rule {
        Some(rule) => matches!(rule.topic(), Topic::Other | Topic::Date) && !rule.signature,
        None => !guess.texts().iter().any(asks_for_them),
    };
    is_detail && matches!(own, Some(Context::Person(_)))
}

/// What a field with no known value passes on, if it asks for a thing or for somebody's name. On a page with no
/// other name, that somebody is probably the applicant.
fn unknown_subject(guess: &Guess<'_>, is_applicant_named: bool, reader: &Reader<'_>) -> Option<Context> {
    if guess.gap != Some(Gap::Unknown) || guess.widget.kind == WidgetKind::Box {
        return None;
    }
    let mentions = |cue| {
        let is_short = |label: &str| reader.words(label).split(' ').count() <= LONGEST_NAMING;
        guess.labels_and_tooltip().iter().any(|label| is_short(label) && reader.has(cue, label))
    };
    if mentions(&reader.vocabulary.things) {
        Some(Context::Unclear)
    } else {
        (is_applicant_named && mentions(&reader.vocabulary.cues.name)).then_some(Context::Stranger)
    }
}

fn person(role: String) -> Context {
    if role == APPLICANT { Context::Applicant } else { Context::Person(role) }
}

/// What the field's own words say, or else those that lead up to it.
fn own_context(guess: &Guess<'_>, reader: &Reader<'_>) -> Option<Context> {
    if let Some(text) = &guess.skipped_text {
        return Some(Context::Skipped(text.clone()));
    }
    let leads = guess.labels.leads.iter().map(|lead| reader.heading_part(lead));
    let leads: Vec<String> = leads.filter(|lead| lead.split(' ').count() <= 10).collect();
    if let Some(lead) = leads.iter().find(|lead| is_skipped_by(lead, guess.rule, reader)) {
        return Some(Context::Skipped(lead.clone()));
    }
    // A tooltip's heading, such as "About you", may cover a field that is printed as the mother's.
    // "Dependents" asks for their number.
    let is_other = |role: &&String| *role != APPLICANT && !(*role == "dependent" && guess.holds("{dependents}"));
    let mut others: Vec<&String> = guess.named.iter().filter(is_other).collect();
    others.dedup();
    let is_parent = |role: &str| ["mother", "father"].contains(&role) || role.starts_with("parent-");
    if others.iter().any(|role| is_parent(role)) {
        others.retain(|role| *role != "parent");
    }
    let printed_owner = guess.printed_labels().iter().find_map(|label| reader.read_label(label).owner);
    match others[..] {
        [] => {}
        [first, ..]
            if others.iter().any(|role| !role.starts_with(first.as_str()) && !first.starts_with(role.as_str())) =>
        {
            return Some(printed_owner.filter(|role| role != APPLICANT).map_or(Context::Unclear, Context::Person));
        }
        _ if printed_owner.as_deref() == Some(APPLICANT)
            && guess.named.first().is_some_and(|role| role == APPLICANT) =>
        {
            return Some(Context::Unclear);
        }
        _ => return others.iter().max_by_key(|role| role.len()).map(|role| Context::Person((*role).clone())),
    }
    if guess.holds("{dependents}") {
        return None;
    }
    let named =
        guess.named.first().cloned().or_else(|| reader.owner(&guess.widget.name).filter(|role| role != APPLICANT));
    named.or_else(|| leads.iter().find_map(|lead| reader.owner(lead))).map(person)
}

fn is_skipped_by(text: &str, rule: Option<&TextRule>, reader: &Reader<'_>) -> bool {
    matches!(reader.read_label(text).meaning, Meaning::Skipped) && rule.is_some_and(|rule| reader.is_about(text, rule))
}

/// What the field before it on its row passes on, or else the row above.
fn inherited_context(
    guess: &Guess<'_>,
    earlier: &[Guess<'_>],
    contexts: &[Option<Context>],
    reader: &Reader<'_>,
) -> Option<Context> {
    if guess.labels_and_tooltip().iter().any(|label| reader.has(&reader.vocabulary.cues.reader, label)) {
        return None;
    }
    let neighbours = || earlier.iter().zip(contexts).rev().filter(|(other, _)| other.shares_heading_with(guess));
    let applies = |context: &Context| match (context, guess.rule) {
        (Context::Skipped(text), Some(rule)) => {
            rule.topic() != Topic::Other && rule.topic() != Topic::Date && reader.is_about(text, rule)
        }
        (Context::Unclear, _) => is_of_things(guess, reader) || guess.rule.is_none(),
        (Context::Stranger, Some(rule)) => !rule.signature && rule.topic() != Topic::Name,
        _ => true,
    };
    let before = neighbours().find(|(other, _)| guess.follows(other, ROW_GAP));
    // An item with a number of its own starts afresh, but a phone or address beside somebody's name may be theirs.
    if guess.labels_and_tooltip().iter().any(|label| regex!(r"^\d+\.? \w").is_match(label)) {
        let (other, context) = before?;
        let is_name = |guess: &Guess<'_>| guess.has_topic(Topic::Name);
        let is_in_doubt = match context.as_ref()? {
            Context::Person(role) => !FAMILY.contains(&role.as_str()) && (is_name(other) || other.rule.is_none()),
            Context::Stranger | Context::Unclear => true,
            Context::Applicant | Context::Skipped(_) => false,
        };
        let is_contact = is_of_things(guess, reader) && !is_name(guess);
        return (is_in_doubt && is_contact && heading_owner(guess, reader).is_none()).then_some(Context::Unclear);
    }
    if let Some((_, context)) = before {
        return context.clone().filter(applies);
    }
    let rect = guess.widget.rect;
    let is_over = |other: &Guess<'_>| {
        let over = other.widget.rect;
        (-2.0..ROW_STEP).contains(&(rect.y - over.bottom())) && over.x < rect.right() && rect.x < over.right()
    };
    let (over, context) = neighbours()
        .filter(|(other, _)| is_over(other))
        .min_by(|a, b| (a.0.widget.rect.x - rect.x).abs().total_cmp(&(b.0.widget.rect.x - rect.x).abs()))?;
    // The row above may be about somebody else without this one being so. That is reason enough to doubt it.
    let is_bare =
        guess.rule.is_some_and(|rule| !rule.signature && rule.topic() != Topic::Date) && is_of_things(guess, reader);
    let is_street = guess.asks_for("{street}");
    let goes_on_with_address =
        over.texts().iter().any(|text| reader.has(&reader.vocabulary.cues.street, text)) && !is_street;
    let is_shared = |role: &str| role == "spouse" || (is_street && FAMILY.contains(&role));
    match context.as_ref()? {
        Context::Person(role) if goes_on_with_address && is_bare => Some(Context::Person(role.clone())),
        Context::Person(role)
            if !is_shared(role) && is_bare && heading_owner(guess, reader).is_none_or(|owner| owner == APPLICANT) =>
        {
            Some(Context::Unclear)
        }
        Context::Unclear | Context::Stranger if is_bare && heading_owner(guess, reader).is_none() => {
            Some(Context::Unclear)
        }
        skipped @ Context::Skipped(_) if goes_on_with_address => Some(skipped.clone()).filter(applies),
        _ => None,
    }
}

/// Whether it asks for a value that an organisation has as well, such as an address.
fn is_of_things(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    let is_listed = reader.vocabulary.of_things.iter().any(|value| guess.asks_for(value));
    is_listed && !guess.is_signature() && !guess.asks_for("{form.signed_on}")
}

fn heading_owner(guess: &Guess<'_>, reader: &Reader<'_>) -> Option<String> {
    guess.labels.headings.iter().find_map(|heading| reader.owner(&heading.text))
}

/// What the innermost heading that says anything of this field says.
fn heading_context(guess: &Guess<'_>, reader: &Reader<'_>) -> Option<Context> {
    let vocabulary = reader.vocabulary;
    guess.labels.headings.iter().find_map(|heading| {
        let text = &heading.text;
        if is_skipped_by(text, guess.rule, reader) {
            return Some(Context::Skipped(text.clone()));
        }
        let is_signed = guess.is_signature();
        let owner = reader.owner(text);
        // "Preparer use only" says whose its fields are, and an official still signs.
        let has_owner =
            owner.as_ref().is_some_and(|role| is_signed || !["employer", APPLICANT].contains(&role.as_str()));
        if reader.has(&vocabulary.cues.office, text) && !has_owner {
            return Some(Context::Skipped(text.clone()));
        }
        match owner {
            Some(role) if is_signed && !vocabulary.signers.iter().any(|signer| role.starts_with(signer)) => {
                Some(Context::Applicant)
            }
            Some(role) => Some(person(role)),
            None if is_of_things(guess, reader) && reader.has(&vocabulary.things, text) => {
                Some(Context::Skipped(text.clone()))
            }
            None => None,
        }
    })
}

fn settle(guess: &mut Guess<'_>, context: Option<&Context>, reader: &Reader<'_>) {
    let of_heading = heading_context(guess, reader);
    let labels_name_nobody = guess.printed_labels().iter().all(|label| reader.owner(label).is_none());
    let context = match (context, &of_heading) {
        (Some(Context::Applicant), Some(Context::Skipped(text))) if is_skipped_by(text, guess.rule, reader) => {
            of_heading.as_ref()
        }
        // A name or a tooltip may speak of the applicant throughout, whatever the printed heading says.
        (Some(Context::Applicant), Some(Context::Person(_))) if labels_name_nobody => {
            if guess.named.is_empty() {
                of_heading.as_ref()
            } else {
                Some(&Context::Unclear)
            }
        }
        _ => context.or(of_heading.as_ref()),
    };
    let other_than_employer = [context, of_heading.as_ref()].into_iter().find_map(|context| match context {
        Some(Context::Person(role)) if !role.starts_with("employer") => Some(role.clone()),
        _ => None,
    });
    let is_nobodys = guess.field.tick.as_deref().is_some_and(|tick| tick == ALWAYS || tick.starts_with("form."));
    let is_of_the_form = guess.rule.is_some_and(|rule| rule.value.starts_with("{form."));
    let fixed = guess.rule.and_then(|rule| rule.whose.as_deref());
    match (context, fixed) {
        _ if is_nobodys => {}
        (Some(Context::Skipped(_)), _) => guess.leave_empty(Gap::Skipped),
        // "Employer's name" is a value of the applicant's, and "Spouse's employer" is not.
        (_, Some(_)) if other_than_employer.is_some() && is_of_the_form => guess.leave_empty(Gap::UnclearOwner),
        (_, Some(_)) if other_than_employer.is_some() => guess.field.whose = other_than_employer,
        (_, Some(role)) => guess.field.whose = Some(role.to_owned()).filter(|role| role != APPLICANT),
        (Some(Context::Person(role)), None) => guess.field.whose = Some(role.clone()),
        (Some(Context::Unclear | Context::Stranger), None) => guess.leave_empty(Gap::UnclearOwner),
        (Some(Context::Applicant) | None, None) => {}
    }
}
