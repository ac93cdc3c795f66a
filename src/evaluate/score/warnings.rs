//! Says how responses were counted, and why a headline figure may not be what it seems.

use std::collections::HashSet;

use super::figures::Figure;
use super::marks::ModelMarks;
use super::tables::percent;
use crate::base::option_names::spelt;
use crate::evaluate::items::Items;
use crate::evaluate::metric::{Metric, Unit};
use crate::evaluate::response::Status;
use crate::evaluate::scorer::Scoring;

const MOST_LEFT_OUT: f64 = 0.05;
/// With fewer, an interval covers the truth less often than it claims to.
const FEWEST_CLUSTERS: usize = 30;

pub(super) fn accounting(model_marks: &ModelMarks, items: &Items, scoring: &Scoring) -> String {
    let count = |status| model_marks.marks.iter().flatten().filter(|marks| marks.status == status).count();
    let [answered, blocked, truncated, failed] =
        [Status::Ok, Status::Blocked, Status::Truncated, Status::Error].map(count);
    let all = items.chosen().count();
    let empty = if model_marks.empty > 0 {
        format!(" {} empty answers count as {}.", model_marks.empty, scoring.empty_counts_as)
    } else {
        String::new()
    };
    let further = (scoring.further_note)(model_marks).map(|note| format!(" {note}")).unwrap_or_default();
    let mut counts = vec![format!("{answered} answered")];
    if blocked > 0 {
        counts.push(format!("{blocked} blocked by the provider ({})", scoring.blocked_counts_as));
    }
    let missing = all - answered - blocked - truncated - failed;
    for (count, cause) in [(truncated, "truncated"), (failed, "failed"), (missing, "missing")] {
        if count > 0 {
            counts.push(format!("{count} {cause} (left out)"));
        }
    }
    format!("{}: of {all} items, {}.{empty}{further}", model_marks.model, counts.join(", "))
}

/// A note if one of the `main` metrics has a rate of 0 or 100%, whose interval is wider than its n suggests.
pub(super) fn on_extreme_rates(headline: &[Figure], main: &[Metric]) -> Option<String> {
    let is_extreme =
        |figure: &Figure| figure.unit != Unit::Points && [0.0, 100.0].contains(&figure.unit.shown(figure.value));
    let is_main = |figure: &&Figure| main.iter().any(|metric| metric.name == figure.metric);
    let figure = headline.iter().filter(is_main).find(|figure| is_extreme(figure) && figure.clusters < figure.n)?;
    Some(format!(
        "{}: `{}` is 0 or 100%, so its interval rests on the {} clusters and not on the {} items, which makes it wider",
        figure.model, figure.metric, figure.clusters, figure.n
    ))
}

/// A warning if some of `groups` have few clusters, unless one of the `headline` has as few and so has its own.
pub(super) fn rough_groups(groups: &[Figure], headline: &[Figure]) -> Option<String> {
    let lead = &headline.first()?.metric;
    let is_rough = |figure: &&Figure| figure.metric == *lead && (1..FEWEST_CLUSTERS).contains(&figure.clusters);
    if headline.iter().any(|figure| is_rough(&figure)) {
        return None;
    }
    let rough: Vec<&Figure> = groups.iter().filter(is_rough).collect();
    let smallest = rough.iter().min_by_key(|figure| figure.clusters)?;
    let count = rough.iter().map(|figure| &figure.group).collect::<HashSet<_>>().len();
    Some(format!(
        "the interval is rough in {count} of the groups, with fewer than {FEWEST_CLUSTERS} independent clusters; the \
         smallest is {} ({})",
        smallest.group, smallest.clusters
    ))
}

pub(super) fn warnings(
    model_marks: &ModelMarks,
    scoring: &Scoring,
    headline: &[Figure],
    further: &[Figure],
) -> Vec<String> {
    let mut warnings = Vec::new();
    let own: Vec<Figure> = headline.iter().filter(|figure| figure.model == model_marks.model).cloned().collect();
    for figures in own.chunk_by(|a, b| a.group == b.group) {
        // A variant has the cases and the controls of its plain group.
        if scoring.is_variant(&figures[0].factors) && own.iter().any(|figure| !scoring.is_variant(&figure.factors)) {
            continue;
        }
        let doubts = (scoring.doubts)(&figures[0], further).into_iter().chain(sample_doubts(figures, scoring));
        warnings.extend(doubts.map(|doubt| format!("{}, {}: {doubt}", model_marks.model, figures[0].group)));
    }
    let (model, ask_again) =
        (&model_marks.model, spelt("run `ask` again with a higher <option max_tokens> to retry only those"));
    if model_marks.truncated > 0 {
        let count = model_marks.truncated;
        warnings.push(format!(
            "{model}: {count} responses were truncated before any answer and are left out, though they may be unlike \
             the rest; {ask_again}"
        ));
    }
    if model_marks.cut_in_answer > 0 {
        let count = model_marks.cut_in_answer;
        warnings.push(format!(
            "{model}: the token limit ended {count} responses in mid-answer, and only the text before the cut is \
             scored; {ask_again}"
        ));
    }
    warnings
}

/// Warnings of too many failed or unscored responses, or too few clusters. `figures` are one model's in one group.
fn sample_doubts(figures: &[Figure], scoring: &Scoring) -> Vec<String> {
    let too_many =
        |count: usize, n: usize| Some(count as f64 / (count + n) as f64).filter(|share| *share > MOST_LEFT_OUT);
    let lead = &figures[0];
    let failed = too_many(lead.failed, lead.n)
        .map(|share| format!("{}% of the requests failed; run the same `ask` again", percent(share)));
    let unscored = figures.iter().take(scoring.compared).filter_map(|figure| {
        let share = percent(too_many(figure.unscored, figure.n)?);
        Some(format!("{share}% of the responses have no `{}`, and may be unlike the rest", figure.metric))
    });
    let few = (1..FEWEST_CLUSTERS).contains(&lead.clusters).then(|| {
        format!("the interval is rough, with fewer than {FEWEST_CLUSTERS} independent clusters ({})", lead.clusters)
    });
    failed.into_iter().chain(unscored).chain(few).collect()
}
