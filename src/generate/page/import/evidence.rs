//! Weighs what one widget's tooltip, name and printed labels say that it asks for.

use super::guess::{Gap, Guess};
use super::reading::{Meaning, Reader, Reading, Request};
use super::sections::is_under_applicants_heading;
use super::vocabulary::TextRule;
use super::widgets::WidgetKind;
use crate::base::text;

/// The least support on which a value is filled in.
const ENOUGH: f32 = 1.5;
/// A value needs more than this many times the support of any rival.
const LEAD: f32 = 2.0;
/// The share of its weight that a text has if a rule accounts for only some of its words.
const INEXACT: f32 = 0.7;
/// The support that a text which no rule knows takes from a value, if it narrows that value or the value is vague.
const STRONG_DOUBT: f32 = 2.0;
/// The support that such a text takes from any other value.
const MILD_DOUBT: f32 = 0.5;
/// In words.
const LONGEST_LABEL: usize = 25;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Label,
    Tooltip,
    Name,
    /// Printed words that may belong to several fields.
    Nearby,
}

impl Source {
    fn weight(self) -> f32 {
        match self {
            Self::Label | Self::Tooltip => 3.0,
            Self::Name | Self::Nearby => 2.0,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Label => "the printed label",
            Self::Tooltip => "the tooltip",
            Self::Name => "the field's name",
            Self::Nearby => "the text nearby",
        }
    }
}

struct Clue<'a> {
    source: Source,
    text: String,
    reading: Reading<'a>,
}

impl<'a> Clue<'a> {
    fn request(&self) -> Option<Request<'a>> {
        if let Meaning::Asks(request) = self.reading.meaning { Some(request) } else { None }
    }

    /// What it adds to the case for `rule`, or takes from it.
    fn support(&self, rule: &TextRule, reader: &Reader<'_>) -> f32 {
        match self.reading.meaning {
            Meaning::Asks(request) if request.rule.agrees_with(rule) => {
                // A vague text, such as "Date", is as good for one date as for another.
                let is_vaguer = request.rule.weak && request.rule.value != rule.value;
                self.source.weight() * if request.is_exact && !is_vaguer { 1.0 } else { INEXACT }
            }
            // Tools make up names and tooltips such as "Text Field" and "undefined".
            Meaning::Unknown(1) if self.source != Source::Label => 0.0,
            Meaning::Unknown(_) if self.source == Source::Nearby => 0.0,
            // The unknown words of a tooltip that names somebody are likely to describe them.
            Meaning::Unknown(_) if self.source == Source::Tooltip && self.reading.owner.is_some() && !rule.weak => {
                -MILD_DOUBT
            }
            Meaning::Unknown(_) if reader.mentions(&self.text, rule) => -STRONG_DOUBT,
            Meaning::Unknown(_) if self.source == Source::Name && !self.text.contains(' ') => 0.0,
            Meaning::Unknown(_) if rule.weak && self.source != Source::Name => -STRONG_DOUBT,
            Meaning::Unknown(_) => -MILD_DOUBT,
            _ => 0.0,
        }
    }
}

/// Sets what `guess` asks for, or why that is not known.
pub(super) fn weigh<'a>(guess: &mut Guess<'a>, reader: &Reader<'a>) {
    if guess.widget.kind == WidgetKind::Box {
        return weigh_check_box(guess, reader);
    }
    let mut clues = clues(guess, reader);
    let has_known_label = guess.printed_labels().iter().any(|label| reader.knows(label));
    // Under the applicant's heading, the unknown part of a name such as `appl_city` is only that section's prefix.
    if has_known_label && is_under_applicants_heading(guess, reader) {
        clues.retain(|clue| clue.source != Source::Name || !has_unknown_prefix(clue, reader));
    }
    let own = || clues.iter().filter(|clue| clue.source != Source::Nearby);
    let names_owner =
        |clue: &&Clue<'_>| !matches!(clue.reading.meaning, Meaning::Unknown(4..)) || clue.source == Source::Tooltip;
    guess.named = own().filter(names_owner).filter_map(|clue| clue.reading.owner.clone()).collect();
    guess.unit = own().find_map(|clue| clue.reading.unit);
    if guess.widget.kind == WidgetKind::Signature {
        guess.rule = reader.vocabulary.text.iter().find(|rule| rule.signature);
        (guess.is_exact, guess.gap) = (true, guess.gap.filter(|_| guess.rule.is_none()));
        return;
    }
    let requests: Vec<(&Clue<'a>, Request<'a>)> =
        clues.iter().filter_map(|clue| Some((clue, clue.request()?))).collect();
    let cited = |(clue, request): &(&Clue<'_>, Request<'_>)| {
        format!("{}, from {}", request.rule.describe(), clue.source.noun())
    };
    guess.candidates = requests.iter().map(cited).collect();
    if let Some(skipped) = own().find(|clue| matches!(clue.reading.meaning, Meaning::Skipped)) {
        (guess.gap, guess.skipped_text) = (Some(Gap::Skipped), Some(skipped.text.clone()));
        return;
    }

    let support = |rule: &TextRule| clues.iter().map(|clue| clue.support(rule, reader)).sum::<f32>();
    let Some((_, strongest)) = requests.iter().rev().max_by(|a, b| support(a.1.rule).total_cmp(&support(b.1.rule)))
    else {
        return;
    };
    // Of texts that agree, the most definite says how the value is written. The printed label comes first.
    let agreeing = requests.iter().filter(|(_, request)| request.rule.agrees_with(strongest.rule));
    let vagueness = |(clue, Request { rule, is_exact }): &&(&Clue<'_>, Request<'_>)| {
        (rule.weak, rule.part.is_none() && rule.date.is_none(), clue.source == Source::Nearby, !is_exact)
    };
    let rule = agreeing.min_by_key(vagueness).map_or(strongest.rule, |(_, request)| request.rule);
    let against = requests.iter().filter(|(clue, request)| {
        !(request.rule.agrees_with(rule) || (clue.source == Source::Nearby && has_known_label))
    });
    let against: f32 = against.map(|(clue, request)| clue.support(request.rule, reader)).sum();
    guess.gap = match support(rule) {
        support if against > 0.0 && support <= LEAD * against => Some(Gap::Disputed),
        support if support < ENOUGH => Some(Gap::Doubtful),
        _ => None,
    };
    if guess.is_filled() {
        guess.rule = Some(rule);
        guess.is_exact = requests.iter().any(|(_, request)| request.is_exact && request.rule.agrees_with(rule));
        guess.candidates.clear();
    }
}

/// Whether a field's `name` is an unknown word and then a known label.
fn has_unknown_prefix(name: &Clue<'_>, reader: &Reader<'_>) -> bool {
    let words = reader.words(&name.text);
    let rest = words.split_once(' ').map_or("", |(_, rest)| rest);
    matches!(name.reading.meaning, Meaning::Unknown(_)) && name.reading.owner.is_none() && reader.knows(rest)
}

fn clues<'a>(guess: &Guess<'a>, reader: &Reader<'a>) -> Vec<Clue<'a>> {
    let (widget, labels) = (guess.widget, &guess.labels);
    let clue = |source: Source, text: &str| {
        let reading = if source == Source::Tooltip { reader.read_tooltip(text) } else { reader.read_label(text) };
        Clue { source, text: text.to_owned(), reading }
    };
    let (mut beside, mut caption) = (clue(Source::Label, &labels.beside), clue(Source::Label, &labels.caption));
    // A paragraph of advice may end close to a field that has a caption.
    if caption.request().is_some() && labels.beside.split(' ').count() > LONGEST_LABEL {
        beside = clue(Source::Label, "");
    }
    // "No." under "Address" is not the address.
    let is_number = guess.printed_labels().iter().any(|label| reader.is_only(&reader.vocabulary.cues.number, label));
    if is_number && caption.request().is_some_and(|request| request.rule.weak) {
        caption = clue(Source::Label, "");
    }
    // With a label of its own on its row, the line over a field is more likely a heading or the end of some advice.
    let is_labelled = match beside.reading.meaning {
        Meaning::Asks(request) => {
            !request.rule.weak || !caption.request().is_some_and(|own| own.rule.agrees_with(request.rule))
        }
        Meaning::Unknown(_) => labels.beside.ends_with(':') && !labels.is_caption_below,
        Meaning::Skipped | Meaning::Silent => false,
    };
    let refines = caption.reading.unit.is_some() && caption.reading.is_silent()
        || beside.request().zip(caption.request()).is_some_and(|(own, other)| own.rule.agrees_with(other.rule));
    if is_labelled && !refines {
        caption = clue(Source::Label, "");
    } else if labels.is_caption_shared && !caption.reading.is_silent() {
        caption.source = Source::Nearby;
    }
    let is_unsaid = beside.reading.is_silent() && caption.reading.is_silent();
    let mut clues = vec![beside, caption];
    if clues[1].request().is_some() && matches!(clues[0].reading.meaning, Meaning::Unknown(_)) {
        clues[0].source = Source::Nearby;
    }
    clues.push(clue(Source::Tooltip, &widget.tooltip));
    // Tools copy one of these from the other, and then they are one clue.
    if text::words(widget.own_name()) != text::words(&widget.tooltip) {
        clues.push(clue(Source::Name, widget.own_name()));
    }
    if is_unsaid {
        clues.extend(
            labels
                .leads
                .iter()
                .map(|lead| clue(Source::Nearby, lead))
                .find(|lead| lead.request().is_some_and(|request| !(is_number && request.rule.weak))),
        );
    }
    clues
}

fn weigh_check_box(guess: &mut Guess<'_>, reader: &Reader<'_>) {
    let (widget, labels) = (guess.widget, &guess.labels);
    let lead = labels.leads.first().map_or("", String::as_str);
    // "Yes" is also the usual state of any box that is on, so it is an answer only where it is printed.
    let printed = reader.tick(&labels.beside, lead).or_else(|| reader.tick(&labels.beside, &widget.tooltip));
    let hidden =
        [(&*widget.state, "its state"), (&widget.tooltip, "the tooltip"), (widget.own_name(), "the field's name")];
    let mut ticks: Vec<(String, &str)> = printed.iter().map(|tick| (tick.clone(), Source::Label.noun())).collect();
    ticks.extend(hidden.into_iter().filter_map(|(text, source)| Some((reader.tick(text, "")?, source))));
    // Boxes that share a field share its name, which may be that of the first.
    if ticks.len() > 2 && ticks[0].0 == ticks[1].0 {
        ticks.truncate(2);
    }
    let Some((tick, _)) = ticks.first() else { return };
    guess.named =
        [reader.owner_in_tooltip(&widget.tooltip), reader.owner(widget.own_name())].into_iter().flatten().collect();
    // A label that holds the word among others, as "Married filing separately" does, means something else.
    let says_more = printed.is_none()
        && matches!(reader.read_label(&labels.beside).meaning, Meaning::Unknown(_) | Meaning::Skipped);
    // A box that is printed "No" may be named for its question.
    let is_denied = printed.is_none() && reader.words(&labels.beside) == "no";
    guess.gap = match ticks.iter().all(|(other, _)| other == tick) && !is_denied {
        false => Some(Gap::Disputed),
        true if says_more && ticks.len() == 1 => Some(Gap::Doubtful),
        true => None,
    };
    if guess.is_filled() {
        (guess.field.tick, guess.is_exact) = (Some(tick.clone()), true);
    } else {
        guess.candidates = ticks.iter().map(|(tick, source)| format!("{tick}, from {source}")).collect();
    }
}
