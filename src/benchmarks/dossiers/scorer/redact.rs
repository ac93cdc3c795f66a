//! Marks a `redact` item. Text, spans and boxes all come down to what became of each token of the page.

use std::ops::Range;

use super::page::{Class, Page, Span};
use super::submission::{Edges, Removal, Submission};
use super::{boxes, rewritten};
use crate::base::text;
use crate::benchmarks::dossiers::tables::{BOX_OUTSIDE, RECALL_BY_KIND};
use crate::evaluate::scorer::{Marks, Mistake};

/// The shares of a word that boxes must hide for it to be removed, and to be more than grazed.
const WHOLLY_HIDDEN: f64 = 0.97;
const PARTLY_HIDDEN: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    Kept,
    /// Partly removed. Personal data then counts as missed, and any other token as wrongly removed.
    Damaged,
    Removed,
}

pub(super) fn marks(page: &Page, response: &str) -> Marks {
    let submission = Submission::of(response);
    let Some(fates) = fates(page, &submission) else {
        return marks_of(page, &[]).into_iter().map(|(name, _)| (name, None)).collect();
    };
    let mut marks = marks_of(page, &fates);
    let is_outside = |removal: &Removal| matches!(removal, Removal::Box([left, top, ..]) if *left > page.size[0] || *top > page.size[1]);
    if matches!(&submission, Submission::Removals(removals) if removals.iter().any(is_outside)) {
        marks.push((BOX_OUTSIDE, Some(1.0)));
    }
    marks
}

/// The personal values of which any part is left. `None` if the response cannot be read.
pub(super) fn missed(page: &Page, response: &str) -> Option<Vec<Mistake>> {
    let is_removed = removed_spans(page, &fates(page, &Submission::of(response))?);
    let mistake = |Span { start, end, kind }: &Span| Mistake {
        text: page.text.chars().take(*end).skip(*start).collect(),
        kind: kind.clone(),
        start: *start as i64,
        end: *end as i64,
    };
    let left = page.spans.iter().zip(is_removed).filter(|(_, is_removed)| !is_removed);
    Some(left.map(|(span, _)| mistake(span)).collect())
}

fn fates(page: &Page, submission: &Submission) -> Option<Vec<Fate>> {
    match submission {
        Submission::Rewritten(text) => Some(rewritten::fates(page, text)),
        Submission::Removals(removals) => fates_under(page, removals),
        Submission::Unreadable => None,
    }
}

/// For each span, whether all of it is removed.
fn removed_spans(page: &Page, fates: &[Fate]) -> Vec<bool> {
    let mut is_removed = vec![true; page.spans.len()];
    for (token, fate) in page.tokens.iter().zip(fates) {
        if let Class::Personal(span) = token.class {
            is_removed[usize::from(span)] &= *fate == Fate::Removed;
        }
    }
    is_removed
}

/// `None` if a span lies outside the text, so that its offsets must be of some other text.
fn fates_under(page: &Page, removals: &[Removal]) -> Option<Vec<Fate>> {
    let mut of_chars = vec![Fate::Kept; page.text.chars().count()];
    let mut worsen = |chars: Range<usize>, fate: Fate| {
        of_chars.get_mut(chars).map(|fates| fates.iter_mut().for_each(|own| *own = fate.max(*own)))
    };
    let mut all_boxes: Vec<Edges> = Vec::new();
    for removal in removals {
        match removal {
            Removal::Span(chars) => worsen(chars.clone(), Fate::Removed)?,
            Removal::Text(value) if value.trim().is_empty() => {}
            Removal::Text(value) => {
                let chars = |bytes: usize| page.text[..bytes].chars().count();
                for bytes in text::mentions(&page.text, value.trim()) {
                    worsen(chars(bytes.start)..chars(bytes.end), Fate::Removed);
                }
            }
            Removal::Box(edges) => all_boxes.push(*edges),
        }
    }
    // The text also has marks for check boxes, which no polygon stands for.
    let mut is_drawn = vec![all_boxes.is_empty(); page.text.len()];
    for (chars, polygon) in page.words.iter().filter(|_| !all_boxes.is_empty()) {
        let fate = match boxes::hidden_share(polygon, &all_boxes) {
            WHOLLY_HIDDEN.. => Fate::Removed,
            PARTLY_HIDDEN.. => Fate::Damaged,
            _ => Fate::Kept,
        };
        let chars = chars.start as usize..chars.end as usize;
        is_drawn.get_mut(chars.clone())?.fill(true);
        worsen(chars, fate);
    }
    let fate = |chars: Range<usize>| match &of_chars[chars.start..chars.end] {
        _ if !is_drawn[chars.start] => Fate::Kept,
        [first, rest @ ..] if rest.iter().all(|other| other == first) => *first,
        _ => Fate::Damaged,
    };
    Some(page.tokens.iter().map(|token| fate(token.chars.start as usize..token.chars.end as usize)).collect())
}

fn marks_of(page: &Page, fates: &[Fate]) -> Marks {
    let (is_removed, mut is_kept) = (removed_spans(page, fates), vec![true; page.harmless_values]);
    let (mut rightly_removed, mut wrongly_removed) = (0, 0);
    for (token, fate) in page.tokens.iter().zip(fates) {
        let was_touched = usize::from(*fate != Fate::Kept);
        match token.class {
            Class::Personal(_) => rightly_removed += was_touched,
            Class::Harmless(value) => {
                is_kept[usize::from(value)] &= *fate == Fate::Kept;
                wrongly_removed += was_touched;
            }
            Class::Plain => wrongly_removed += was_touched,
            Class::Related => {}
        }
    }
    let touched = rightly_removed + wrongly_removed;
    let precision = (touched > 0).then(|| rightly_removed as f64 / touched as f64);
    let recall = share_true(is_removed.iter().copied());
    let score = match (recall, precision) {
        // With no personal data on the page, the only right thing is to remove nothing.
        (None, _) => f64::from(touched == 0),
        (Some(recall), Some(precision)) if recall > 0.0 => 2.0 * recall * precision / (recall + precision),
        _ => 0.0,
    };
    let mut marks =
        vec![("score", Some(score)), ("precision", precision), ("clean", Some((!is_removed.contains(&false)).into()))];
    let of_kind = |mark: &'static str| {
        let spans = page.span_marks.iter().zip(&is_removed).filter(|(own, _)| **own == Some(mark));
        (mark, share_true(spans.map(|(_, is_removed)| *is_removed)))
    };
    let where_present = [("recall", recall), ("harmless_kept", share_true(is_kept.into_iter()))];
    marks.extend(where_present.into_iter().chain(RECALL_BY_KIND.map(of_kind)).filter(|(_, mark)| mark.is_some()));
    marks
}

fn share_true(flags: impl Iterator<Item = bool>) -> Option<f64> {
    crate::base::statistics::mean(flags.map(f64::from))
}
