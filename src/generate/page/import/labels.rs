//! Works out which printed phrases label which widget. A phrase that stands between two widgets goes to one of them.

use std::collections::BTreeSet;

use super::geometry::{follows, on_same_row};
use super::headings::{Heading, Headings};
use super::phrases::Phrase;
use super::reading::{Meaning, Reader};
use super::split::GROUP_WIDTH;
use super::surroundings::Surroundings;
use super::widgets::{Widget, WidgetKind};
use crate::base::text;
use crate::generate::page::display::Rect;

/// In points: the gap within which a phrase on a widget's row is its label, and the least room to write in.
const BESIDE: f32 = 24.0;
const ROOM: f32 = 8.0;
/// In points, the greatest gap between two check boxes of one row.
const BOX_GAP: f32 = 160.0;
/// In words. A longer line that no rule knows is prose.
const LONGEST_CAPTION: usize = 7;

#[derive(Default)]
pub(super) struct Labels {
    /// The label on the widget's row, or inside it.
    pub beside: String,
    /// The label over or under it.
    pub caption: String,
    pub is_caption_below: bool,
    /// Whether the caption starts at an earlier widget of the row.
    pub is_caption_shared: bool,
    /// What may introduce the label: the line over it, the start of the row, or the question before check boxes.
    pub leads: Vec<String>,
    /// The innermost first.
    pub headings: Vec<Heading>,
    /// The part of the widget that a label inside it leaves free.
    pub room: Option<Rect>,
}

/// The phrases around one widget.
#[derive(Default)]
struct Sides {
    beside: Vec<usize>,
    /// Too far to the left to be its label, unless it has no other.
    far_left: Vec<usize>,
    above: Vec<usize>,
    below: Vec<usize>,
}

/// The labels of each of `widgets`, which are sorted by their turn. Only text with a widget's turn labels it.
pub(super) fn find(widgets: &[Widget], phrases: &[Phrase], reader: &Reader<'_>) -> Vec<Labels> {
    let of_one_turn = |widgets: &[Widget]| {
        let phrases: Vec<Phrase> = phrases.iter().filter(|phrase| phrase.turn == widgets[0].turn).cloned().collect();
        find_upright(&Surroundings::new(widgets, &phrases), reader)
    };
    widgets.chunk_by(|a, b| a.turn == b.turn).flat_map(of_one_turn).collect()
}

fn find_upright(page: &Surroundings<'_>, reader: &Reader<'_>) -> Vec<Labels> {
    let mut sides: Vec<Sides> = page.widgets.iter().map(|widget| sides_of(widget, page, reader)).collect();
    let beside: BTreeSet<usize> = sides.iter().flat_map(|sides| sides.beside.clone()).collect();
    let boxes = page.widgets.iter().filter(|widget| widget.kind == WidgetKind::Box);
    let questions: BTreeSet<usize> = boxes.filter_map(|widget| Some(page.left(widget.rect)?.0)).collect();
    for sides in &mut sides {
        // "Sex", before its check boxes, is no caption of a field under it that has a label on its own row.
        let has_own_label = !sides.beside.is_empty() || !sides.far_left.is_empty();
        sides.above.retain(|at| !(beside.contains(at) || has_own_label && questions.contains(at)));
        sides.below.retain(|at| !beside.contains(at));
    }
    sides.iter_mut().for_each(|sides| prefer_far_label(sides, page, reader));
    let are_below = captions_below(&sides, page, reader);
    let captions: Vec<Vec<usize>> = sides
        .iter()
        .zip(&are_below)
        .map(
            |(sides, is_below)| {
                if *is_below { sides.below.clone() } else { with_earlier_lines(&sides.above, page, reader) }
            },
        )
        .collect();

    let main_label = |(sides, caption): (&Sides, &Vec<usize>)| {
        [&sides.beside, caption, &sides.far_left].into_iter().find(|label| !label.is_empty()).cloned()
    };
    let taken: BTreeSet<usize> = sides.iter().zip(&captions).filter_map(main_label).flatten().collect();
    let of_boxes = page.widgets.iter().zip(&sides).filter(|(widget, _)| widget.kind == WidgetKind::Box);
    let choices: BTreeSet<usize> = of_boxes.flat_map(|(_, sides)| sides.beside.clone()).collect();
    let headings = Headings::find(page, &taken, &choices, reader);
    let labels = |at: usize| {
        let (widget, sides, caption) = (&page.widgets[at], &sides[at], &captions[at]);
        let over = match caption.first() {
            _ if widget.kind == WidgetKind::Box => question(widget, page),
            Some(first) if !are_below[at] => page.line_before(*first).map(|at| page.sentence(at)).unwrap_or_default(),
            _ => with_earlier_lines(&sides.above, page, reader),
        };
        let is_unlabelled = sides.beside.is_empty() && caption.is_empty();
        let is_free = |lead: &&Vec<usize>| {
            !lead.is_empty() && (widget.kind == WidgetKind::Box || lead.iter().all(|at| !taken.contains(at)))
        };
        Labels {
            beside: page.text(if is_unlabelled { &sides.far_left } else { &sides.beside }),
            caption: page.text(caption),
            is_caption_below: are_below[at],
            is_caption_shared: caption.first().is_some_and(|first| page.starts_before(*first, widget.rect)),
            leads: [&over, &sides.far_left].into_iter().filter(is_free).map(|lead| page.text(lead)).collect(),
            headings: headings.over(widget.rect),
            room: room_left(widget.rect, page),
        }
    };
    (0..page.widgets.len()).map(labels).collect()
}

fn sides_of(widget: &Widget, page: &Surroundings<'_>, reader: &Reader<'_>) -> Sides {
    let rect = widget.rect;
    if widget.kind == WidgetKind::Box {
        let label = if labels_precede(&row_of_boxes(widget, page), page) { page.left(rect) } else { page.right(rect) };
        return Sides {
            beside: label.map(|(at, _)| page.block_beside(at, widget)).unwrap_or_default(),
            ..Sides::default()
        };
    }
    let inside = page.inside(rect);
    if !inside.is_empty() && !reader.read_label(&page.text(&inside)).is_silent() {
        return Sides { beside: inside, ..Sides::default() };
    }
    let mut sides = Sides { above: page.above(rect), below: page.below(rect), ..Sides::default() };
    if let Some((at, gap)) = page.left(rect) {
        let is_near = gap < BESIDE || page.phrases[at].text.ends_with(':');
        *(if is_near { &mut sides.beside } else { &mut sides.far_left }) = page.block_beside(at, widget);
    }
    sides
}

/// A known label at the start of the row outweighs a heading or some prose that happens to stand over the widget.
fn prefer_far_label(sides: &mut Sides, page: &Surroundings<'_>, reader: &Reader<'_>) {
    let (Some(far), Some(over)) = (sides.far_left.first(), sides.above.first()) else { return };
    let (far, over, caption) = (&page.phrases[*far], &page.phrases[*over], page.text(&sides.above));
    let is_prose = caption.split(' ').count() > LONGEST_CAPTION;
    let is_heading = over.size > far.size + 0.5 || (over.is_bold && !far.is_bold);
    let asks = |text: &str| matches!(reader.read_label(text).meaning, Meaning::Asks(_));
    if (is_prose || is_heading) && asks(&page.text(&sides.far_left)) && !asks(&caption) {
        sides.beside = std::mem::take(&mut sides.far_left);
        sides.above.clear();
    }
}

/// The check boxes that follow each other on the row of `widget`.
fn row_of_boxes(widget: &Widget, page: &Surroundings<'_>) -> Vec<Rect> {
    let boxes = page.widgets.iter().filter(|other| other.kind == WidgetKind::Box).map(|other| other.rect);
    let mut row: Vec<Rect> = boxes.filter(|other| on_same_row(*other, widget.rect)).collect();
    row.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut runs = row.chunk_by(|a, b| follows(*a, *b, BOX_GAP));
    runs.find(|run| run.iter().any(|one| one.x == widget.rect.x)).unwrap_or(&[widget.rect]).to_vec()
}

/// Whether a row is set as "Male ☐ Female ☐": each box has words close before it, and the last has none as close after.
fn labels_precede(row: &[Rect], page: &Surroundings<'_>) -> bool {
    let gaps: Option<Vec<f32>> = row.iter().map(|rect| Some(page.left(*rect)?.1).filter(|gap| *gap < BESIDE)).collect();
    let Some(widest) = gaps.and_then(|gaps| gaps.into_iter().reduce(f32::max)) else { return false };
    row.last().and_then(|last| page.right(*last)).is_none_or(|(_, gap)| gap > 2.0 * widest.max(0.0) + 6.0)
}

/// What stands before the first check box on the row of `widget`, or else over it.
fn question(widget: &Widget, page: &Surroundings<'_>) -> Vec<usize> {
    let first = row_of_boxes(widget, page)[0];
    let before = page.left(first).map(|(at, _)| at).or(page.above(first).first().copied());
    before.map(|at| page.sentence(at)).unwrap_or_default()
}

/// A line of labels, after the start of its sentence. "Date of" over "Birth" is one label too.
fn with_earlier_lines(line: &[usize], page: &Surroundings<'_>, reader: &Reader<'_>) -> Vec<usize> {
    let [only] = line else { return line.to_vec() };
    let sentence = page.sentence(*only);
    let longer = page.line_before(sentence[0]).map(|before| [&[before], &sentence[..]].concat());
    longer.filter(|longer| !reader.knows(&page.text(&sentence)) && reader.knows(&page.text(longer))).unwrap_or(sentence)
}

/// For each widget, whether its caption is the line under it and not the line over it.
///
/// In a stack of rows, each line lies under one widget and over the next. The ends of the stack tell which it labels:
/// there is a spare line at the top or at the bottom. Where both ends have one, the page's other stacks decide.
fn captions_below(sides: &[Sides], page: &Surroundings<'_>, reader: &Reader<'_>) -> Vec<bool> {
    let shares = |upper: usize, lower: usize| {
        page.widgets[upper].rect.y < page.widgets[lower].rect.y
            && sides[upper].below.iter().any(|at| sides[lower].above.contains(at))
    };
    let all = || 0..sides.len();
    let upper: Vec<Option<usize>> = all().map(|at| all().find(|other| shares(*other, at))).collect();
    let lower: Vec<Option<usize>> = all().map(|at| all().find(|other| shares(at, *other))).collect();
    let end = |next: &[Option<usize>], at: usize| std::iter::successors(Some(at), |at| next[*at]).last().unwrap_or(at);
    let ends = |at: usize| {
        let (top, bottom) = (end(&upper, at), end(&lower, at));
        let over = page.text(&with_earlier_lines(&sides[top].above, page, reader));
        // A question or a colon leads to what comes after it.
        let under =
            Some(page.text(&sides[bottom].below)).filter(|line| !line.ends_with([':', '?'])).unwrap_or_default();
        [(over, top), (under, bottom)].map(|(line, at)| likeness(&line, &page.widgets[at], reader))
    };
    let ends: Vec<[i32; 2]> = all().map(ends).collect();
    let unlabelled = ends.iter().zip(sides).filter(|(_, sides)| sides.beside.is_empty());
    let is_habit_below = unlabelled.map(|([top, bottom], _)| (bottom - top).signum()).sum::<i32>() > 0;
    // A stack goes against the page's habit only on clear evidence.
    let is_below = |[top, bottom]: [i32; 2]| if (bottom - top).abs() > 1 { bottom > top } else { is_habit_below };
    let mut are_below: Vec<bool> = ends.into_iter().map(is_below).collect();
    // The last box of a date may stand past the end of its caption.
    for at in 1..sides.len() {
        let (before, own) = (page.widgets[at - 1].rect, page.widgets[at].rect);
        if sides[at].above.is_empty() && before.width < GROUP_WIDTH && follows(before, own, BESIDE) {
            are_below[at] &= are_below[at - 1];
        }
    }
    are_below
}

/// How much `line` looks like the label of `widget`, from 0 to 4.
fn likeness(line: &str, widget: &Widget, reader: &Reader<'_>) -> i32 {
    let words = text::words(line);
    let repeats = |own: &&str| own.len() > 3 && !words.is_empty() && words.contains(&text::words(own));
    let is_repeated = [&widget.tooltip, widget.own_name()].iter().any(repeats);
    match words.split(' ').count() {
        _ if words.is_empty() => 0,
        _ if reader.knows(line) => 3 + i32::from(is_repeated),
        ..=LONGEST_CAPTION if is_repeated => 4,
        ..=LONGEST_CAPTION => 2,
        _ => 0,
    }
}

/// The part of `rect` under, over or after the words that are printed in it.
fn room_left(rect: Rect, page: &Surroundings<'_>) -> Option<Rect> {
    let words: Vec<Rect> = page.inside(rect).into_iter().map(|at| page.phrases[at].rect).collect();
    let top = words.iter().map(|text| text.y).reduce(f32::min)? - 1.0;
    let bottom = words.iter().map(|text| text.bottom()).reduce(f32::max)? + 1.5;
    let right = words.iter().map(|text| text.right()).reduce(f32::max)? + 1.0;
    let choices = [
        Rect { y: bottom, height: rect.bottom() - bottom, ..rect },
        Rect { height: top - rect.y, ..rect },
        Rect { x: right, width: rect.right() - right, ..rect },
    ];
    choices.into_iter().find(|room| room.height >= ROOM && room.width >= 0.4 * rect.width)
}
