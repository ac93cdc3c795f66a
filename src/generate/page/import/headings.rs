//! Finds a page's headings, and which of them a widget stands under.

use std::collections::BTreeSet;

use super::geometry::on_same_row;
use super::phrases::Phrase;
use super::reading::{Meaning, Reader};
use super::surroundings::Surroundings;
use crate::base::text::regex;
use crate::generate::page::display::Rect;

/// Type that is this many times the size of the labels is a heading's.
const LARGER: f32 = 1.15;
/// In ems, the greatest step between two lines of one heading.
const LEADING: f32 = 1.3;
/// In words. A longer clause is an instruction.
const LONGEST: usize = 14;
/// In words. A longer line that ends in a full stop is a sentence, and in plain type its size makes it no heading.
const LONGEST_WITH_STOP: usize = 6;
/// In points, the greatest width of a heading's number, and of the gap after it.
const NUMBER_WIDTH: f32 = 50.0;
/// In points: the width of the blank strip before a column, and how far a widget may start before its heading.
const GUTTER: f32 = 4.0;
const OUTDENT: f32 = 12.0;
/// In points, how far down a heading holds if it has other text to its left and starts no column.
const ASIDE_REACH: f32 = 60.0;

#[derive(Clone, PartialEq)]
pub(super) struct Heading {
    pub text: String,
    /// The index of its phrase, since two headings may have the same words.
    pub id: usize,
}

/// A heading stands under an earlier one of greater rank. The fields count in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    /// Whether it starts as "Part 2" does.
    is_section: bool,
    size: i32,
    is_bold: bool,
    is_numbered: bool,
    is_capitals: bool,
}

struct Found {
    heading: Heading,
    rect: Rect,
    rank: Rank,
    /// For one that stands in a row of widgets, the height at which a label as prominent as itself starts another row.
    end: f32,
    /// Whether it keeps a part of the form for the office.
    is_for_office: bool,
}

impl Found {
    /// "FOR OFFICE USE ONLY" is in capitals to be noticed, and ends at the next heading of its size.
    fn encloses(&self, later: &Self) -> bool {
        let rank = Rank { is_capitals: self.rank.is_capitals && !self.is_for_office, ..self.rank };
        rank > later.rank
    }
}

pub(super) struct Headings<'a> {
    page: &'a Surroundings<'a>,
    /// From the top down.
    found: Vec<Found>,
}

impl<'a> Headings<'a> {
    /// `labels` are the phrases that label a widget, and `choices` those of them that label a check box.
    pub fn find(
        page: &'a Surroundings<'a>,
        labels: &BTreeSet<usize>,
        choices: &BTreeSet<usize>,
        reader: &Reader<'_>,
    ) -> Self {
        let mut sizes: Vec<f32> = labels.iter().map(|at| page.phrases[*at].size).collect();
        sizes.sort_by(f32::total_cmp);
        let label_size = sizes.get(sizes.len() / 2).copied().unwrap_or(f32::MAX / 2.0);
        let (mut found, mut later_lines) = (Vec::new(), BTreeSet::new());
        for (at, phrase) in page.phrases.iter().enumerate() {
            let rank = rank(phrase, reader);
            // Where captions are tiny, ordinary text is larger than they are.
            let is_sentence = phrase.text.ends_with('.') && phrase.text.split(' ').count() > LONGEST_WITH_STOP;
            let is_ordinary = !phrase.is_bold && (choices.contains(&at) || is_sentence);
            let is_large = phrase.size > LARGER * label_size && !is_ordinary;
            let is_label = labels.contains(&at) && !is_large && !rank.is_section;
            if is_label || later_lines.contains(&at) || page.goes_on(at) {
                continue;
            }
            let is_alike = |next: &usize| {
                let next_line = &page.phrases[*next];
                !labels.contains(next)
                    && (next_line.size - phrase.size).abs() < 0.3
                    && next_line.is_bold == phrase.is_bold
            };
            let is_close = |upper: usize, lower: usize| {
                page.phrases[lower].rect.y - page.phrases[upper].rect.y < LEADING * phrase.size
            };
            // A margin's small print runs on from row to row, and a line that is level with a label starts another.
            let starts_row = |next: usize| {
                !is_large && labels.iter().any(|label| on_same_row(page.phrases[*label].rect, page.phrases[next].rect))
            };
            let next_line = |at: &usize| {
                page.line_after(*at).filter(|next| is_alike(next) && is_close(*at, *next) && !starts_row(*next))
            };
            let lines: Vec<usize> = std::iter::successors(Some(at), next_line).collect();
            later_lines.extend(lines.iter().copied());
            let text = reader.heading_part(&page.text(&lines));
            let stands_out = is_large
                || rank.is_section
                || phrase.is_bold
                || rank.is_capitals
                || (reader.is_only_an_owner(&text) && page.left(phrase.rect).is_none() && lines.len() == 1);
            if stands_out && (2..=LONGEST * 12).contains(&text.len()) && text.split(' ').count() <= LONGEST {
                let is_request = matches!(reader.read_label(&text).meaning, Meaning::Asks(one) if !one.rule.weak);
                let end = end_of_row_heading(phrase, page, labels, is_request);
                let is_for_office = reader.has(&reader.vocabulary.cues.office, &text);
                found.push(Found { heading: Heading { text, id: at }, rect: phrase.rect, rank, end, is_for_office });
            }
        }
        remove_title(&mut found, page, reader);
        Self { page, found }
    }

    /// The headings that `widget` stands under, the innermost first.
    pub fn over(&self, widget: Rect) -> Vec<Heading> {
        let is_before = |found: &&Found| {
            let is_in_margin = found.rect.right() <= widget.x && found.rect.y < widget.bottom();
            (found.rect.bottom() <= widget.y + 1.0 || is_in_margin) && widget.middle() < found.end
        };
        let before: Vec<&Found> = self.found.iter().filter(is_before).collect();
        let columns: Vec<&Found> = before.iter().copied().filter(|found| self.starts_column(found, widget)).collect();
        // The start of a column parts the widget from the headings on its other side, from there down.
        let is_parted = |found: &Found| {
            columns.iter().any(|column| {
                let is_widget_in_it = column.rect.x <= widget.x + OUTDENT;
                let is_heading_in_it = found.rect.right() > column.rect.x;
                is_widget_in_it != is_heading_in_it && found.rect.bottom() > column.rect.y
            })
        };
        let mut chain: Vec<&Found> = Vec::new();
        for found in before.iter().rev().filter(|found| !is_parted(found)) {
            // A note in a corner, such as "Office use only", holds only for what is close under it.
            let is_aside =
                !self.is_alone_on_its_line(found) && !columns.iter().any(|column| column.heading == found.heading);
            let is_close_under = found.rect.x < widget.x + OUTDENT && widget.y - found.rect.bottom() < ASIDE_REACH;
            let is_in_other_column = found.rect.x > widget.right() && !self.is_alone_on_its_line(found);
            if (!is_aside || is_close_under)
                && !is_in_other_column
                && chain.last().is_none_or(|inner| found.encloses(inner))
            {
                chain.push(found);
            }
        }
        chain.into_iter().map(|found| found.heading.clone()).collect()
    }

    /// Whether a blank strip runs down the left of `found` as far as `widget`, with widgets on both sides of it.
    fn starts_column(&self, found: &Found, widget: Rect) -> bool {
        let Surroundings { widgets, phrases, .. } = self.page;
        let is_level = |rect: &Rect| rect.bottom() > found.rect.y && rect.y < widget.bottom() + 2.0 * OUTDENT;
        let level: Vec<Rect> = widgets.iter().map(|other| other.rect).filter(is_level).collect();
        let texts = phrases.iter().map(|phrase| phrase.rect).filter(|rect| is_level(rect) && rect.y < widget.bottom());
        let all: Vec<Rect> = texts.chain(level.iter().copied().filter(|rect| rect.y < widget.bottom())).collect();
        let has_peer = self.found.iter().any(|other| other.rect.right() < found.rect.x && other.rank >= found.rank);
        let is_gutter = |x: f32| {
            !all.iter().any(|rect| rect.x < x && rect.right() > x)
                && level.iter().any(|rect| rect.x > x)
                && all.iter().any(|rect| rect.right() < x)
        };
        has_peer && [GUTTER, 2.0 * GUTTER, OUTDENT].into_iter().any(|back| is_gutter(found.rect.x - back))
    }

    /// A centred heading holds for the whole width of the page.
    fn is_alone_on_its_line(&self, found: &Found) -> bool {
        let Surroundings { widgets, phrases, .. } = self.page;
        let mut rects = phrases.iter().map(|phrase| phrase.rect).chain(widgets.iter().map(|widget| widget.rect));
        // Its own number, as in "Part 2", may stand apart from it.
        let is_number = |rect: Rect| rect.width < NUMBER_WIDTH && found.rect.x - rect.right() < NUMBER_WIDTH;
        !rects.any(|rect| rect.right() < found.rect.x && on_same_row(rect, found.rect) && !is_number(rect))
    }
}

fn rank(phrase: &Phrase, reader: &Reader<'_>) -> Rank {
    let letters = || phrase.text.chars().filter(|c| c.is_alphabetic());
    Rank {
        is_section: reader.starts_section(&phrase.text) && (phrase.is_bold || !phrase.text.ends_with(['.', ','])),
        size: phrase.size.round() as i32,
        is_bold: phrase.is_bold,
        is_numbered: regex!(r"^(\d+|[IVX]+|[A-H])[.)] ").is_match(&phrase.text),
        is_capitals: letters().count() > 5 && letters().all(char::is_uppercase),
    }
}

fn end_of_row_heading(heading: &Phrase, page: &Surroundings<'_>, labels: &BTreeSet<usize>, is_request: bool) -> f32 {
    let two_lines = Rect { height: 2.0 * heading.size, ..heading.rect };
    let is_in_row =
        page.widgets.iter().any(|widget| on_same_row(widget.rect, two_lines) && widget.rect.x > heading.rect.right());
    let ends_it = |label: &&Phrase| {
        label.rect.y > two_lines.bottom() && label.size > heading.size - 0.3 && (label.is_bold || !heading.is_bold)
    };
    // A large label, such as "Father's social security number", holds for its own row.
    if is_in_row && is_request {
        return two_lines.bottom() + heading.size;
    }
    let next = labels.iter().map(|at| &page.phrases[*at]).find(ends_it);
    next.filter(|_| is_in_row).map_or(f32::MAX, |label| label.rect.y - 2.0)
}

/// Removes the form's title and what stands over it. "Employer's Report" says nothing of whose a field is.
fn remove_title(found: &mut Vec<Found>, page: &Surroundings<'_>, reader: &Reader<'_>) {
    let first_widget = page.widgets.iter().map(|widget| widget.rect.y).fold(f32::MAX, f32::min);
    let largest_later = found.iter().filter(|one| one.rect.bottom() > first_widget).map(|one| one.rank.size).max();
    let is_title = |one: &Found| {
        one.rect.bottom() <= first_widget
            && !one.rank.is_section
            && largest_later.is_none_or(|size| one.rank.size > size)
            && !reader.is_only_an_owner(&one.heading.text)
    };
    if let Some(last) = found.iter().rposition(is_title) {
        let mut index = 0..;
        found.retain(|one| {
            index.next().is_some_and(|at| at > last)
                || one.rank.is_section
                || reader.is_only_an_owner(&one.heading.text)
        });
    }
}
