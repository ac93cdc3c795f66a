//! Finds the neighbouring boxes that share one value, such as the month, day and year of a date.

use super::guess::{Gap, Guess};
use super::reading::{Meaning, Reader};
use super::vocabulary::{TextRule, Topic};
use super::widgets::WidgetKind;

/// In points: the greatest width of a box for one group of digits, and the greatest gap between two such boxes.
pub(super) const GROUP_WIDTH: f32 = 80.0;
const GROUP_GAP: f32 = 32.0;
/// In points, the greatest gap where each box has its label before it, as in "Day __ Month __".
const LABELLED_GAP: f32 = 70.0;
/// A box with a length limit up to this holds one group, however wide it is.
const GROUP_LENGTH: usize = 4;
/// In points, the greatest width of a box for one character.
pub(super) const CELL_WIDTH: f32 = 22.0;

/// Gives the boxes of each split value one rule, and sets how many they are.
pub(super) fn join_boxes<'a>(guesses: &mut [Guess<'a>], reader: &Reader<'a>) {
    let mut start = 0;
    while start < guesses.len() {
        let (length, rule) = run(&guesses[start..], reader);
        let boxes = &mut guesses[start..start + length];
        start += length;
        let Some(rule) =
            rule.or_else(|| date_from_context(boxes, reader)).filter(|_| length > 1 || boxes[0].unit.is_some())
        else {
            continue;
        };
        let rule = stretch_that_fits(rule, boxes, reader).unwrap_or(rule);
        let named: Vec<String> = boxes.iter().flat_map(|one| one.named.clone()).collect();
        let is_exact = boxes.iter().any(|one| one.is_exact);
        let is_skipped = boxes.iter().any(|one| one.gap == Some(Gap::Skipped));
        for one in boxes.iter_mut() {
            (one.rule, one.is_exact, one.boxes) = (Some(rule), is_exact, 0);
            (one.gap, one.named) = (is_skipped.then_some(Gap::Skipped), named.clone());
            one.candidates.clear();
        }
        boxes[0].boxes = length;
    }
}

/// Four cells for an id take its last four digits: the rule for a stretch of the value that is as long as `boxes`.
fn stretch_that_fits<'a>(whole: &TextRule, boxes: &[Guess<'a>], reader: &Reader<'a>) -> Option<&'a TextRule> {
    let are_cells = boxes
        .iter()
        .all(|one| one.widget.rect.width <= CELL_WIDTH && one.widget.max_length.is_none_or(|most| most == 1));
    let fits = |rule: &&TextRule| {
        rule.value == whole.value && rule.part.is_some_and(|[first, last]| last + 1 == first + boxes.len())
    };
    reader.vocabulary.text.iter().find(fits).filter(|_| are_cells && !whole.groups.is_empty())
}

/// How many of the first `guesses` look like the boxes of one value, and the rule that any of them has.
fn run<'a>(guesses: &[Guess<'a>], reader: &Reader<'a>) -> (usize, Option<&'a TextRule>) {
    let mut rule = guesses[0].rule;
    let mut length = 1;
    while let Some(next) = guesses.get(length) {
        let shared = [rule, next.rule].into_iter().flatten().min_by_key(|rule| (rule.weak, rule.groups.is_empty()));
        let is_own_value = next.rule.zip(rule).is_some_and(|(own, rule)| !own.agrees_with(rule));
        if is_own_value
            || !adjoins(&guesses[length - 1], next, reader)
            || !continues(&guesses[..length], next, shared, reader)
        {
            break;
        }
        // The last box of an id says "last four digits" too, so a rule for the whole value outweighs it.
        rule = if rule.is_some_and(|rule| !rule.weak && rule.date.is_none()) { rule } else { shared };
        length += 1;
    }
    (length, rule)
}

/// Whether `next` stands close after the small box `last`, and neither is labelled as something else.
fn adjoins(last: &Guess<'_>, next: &Guess<'_>, reader: &Reader<'_>) -> bool {
    let has_label_between = next.unit.is_some() || reader.is_only(&reader.vocabulary.cues.number, &next.labels.beside);
    is_group(last)
        && next.widget.kind != WidgetKind::Box
        && next.follows(last, if has_label_between { LABELLED_GAP } else { GROUP_GAP })
        && [last, next].iter().all(|one| one.rule.is_some() || says_nothing(one, reader))
}

/// Whether the value of `rule`, which `boxes` start, may go on in `next`.
fn continues(boxes: &[Guess<'_>], next: &Guess<'_>, rule: Option<&TextRule>, reader: &Reader<'_>) -> bool {
    let last = &boxes[boxes.len() - 1];
    if last.widget.rect.width <= CELL_WIDTH && next.widget.rect.width <= CELL_WIDTH {
        return true;
    }
    let is_date = rule.is_some_and(|rule| rule.topic() == Topic::Date);
    let has_groups = |rule: &TextRule| !rule.groups.is_empty() || rule.part.is_some_and(|[first, last]| last > first);
    if (is_date && boxes.len() == 3) || !(is_date || rule.is_none_or(has_groups)) {
        return false;
    }
    if next.unit.is_some() {
        return boxes.iter().all(|one| one.unit != next.unit);
    }
    // Two boxes that each have a whole label, as "Home phone" and "Mobile phone" do, are two values.
    let is_short = next.widget.max_length.is_some_and(|most| most <= GROUP_LENGTH);
    if last.rule.is_some() && is_labelled(next, reader) && !is_area_code(last, reader) && !is_short {
        return false;
    }
    // Only the rest of a phone number, after its area code, is written in a wide box.
    is_group(next) || (boxes.len() == 1 && rule.is_some() && !is_date)
}

fn is_group(guess: &Guess<'_>) -> bool {
    let widget = guess.widget;
    let is_short = widget.max_length.is_some_and(|most| most <= GROUP_LENGTH) || widget.comb;
    matches!(widget.kind, WidgetKind::Text | WidgetKind::Choice)
        && (widget.rect.width < GROUP_WIDTH || is_short || guess.unit.is_some())
}

/// Whether a box that asks for no value has no label that would make it a field of its own.
fn says_nothing(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    let caption = if guess.labels.is_caption_shared { "" } else { &guess.labels.caption };
    guess.gap != Some(Gap::Disputed)
        && (guess.unit.is_some()
            || [&guess.labels.beside, caption].iter().all(|label| reader.read_label(label).is_silent()))
}

fn is_labelled(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    reader.knows(&guess.labels.beside) || (!guess.labels.is_caption_shared && reader.knows(&guess.labels.caption))
}

pub(super) fn is_area_code(guess: &Guess<'_>, reader: &Reader<'_>) -> bool {
    guess.texts().iter().any(|text| reader.has(&reader.vocabulary.cues.area_code, text))
}

/// For boxes marked only "Month", "Day" and "Year", the date that the words before or over them ask for.
fn date_from_context<'a>(boxes: &[Guess<'a>], reader: &Reader<'a>) -> Option<&'a TextRule> {
    if boxes.len() < 2 || boxes.iter().any(|one| one.unit.is_none()) {
        return None;
    }
    let leads = boxes.iter().flat_map(|one| &one.labels.leads);
    let heading = boxes[0].labels.headings.first().map(|heading| &heading.text);
    match reader.read_label(leads.chain(heading).next()?).meaning {
        Meaning::Asks(request) if request.rule.topic() == Topic::Date => Some(request.rule),
        _ => None,
    }
}
