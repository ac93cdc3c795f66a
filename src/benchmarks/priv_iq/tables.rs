//! Priv-IQ's figures.

use super::scorer::{self, Grader};
use crate::evaluate::items::ItemRow;
use crate::evaluate::metric::{Metric, Unit};
use crate::evaluate::scorer::{Judging, Scoring};
use crate::evaluate::verdict::GRADE;

const TABLES: &[(&str, &[Metric])] = &[(
    "Right answers, and replies in another language",
    &[
        Metric::share("score", Unit::Percent),
        Metric::share("exact", Unit::Percent),
        Metric::share("other_language", Unit::Percent),
    ],
)];

pub(super) static SCORING: Scoring = Scoring {
    reversed: &["other_language"],
    columns: &["answer_key", "distractors"],
    recognised_by: &["capability", "answer_type"],
    judging: Some(Judging {
        reader: &Grader,
        is_required: false,
        rated: &[("score", "0 to 1")],
        grade_columns: &GRADE,
        total: None,
        grades_hold_responses: false,
    }),
    compared: 2,
    factors: &["level", "capability", "combination", "locale", "language"],
    profiles: &["kind"],
    clusters: (&["case_id"], "case or repeated text"),
    strata: &["kind", "level"],
    repeated_text,
    blocked_counts_as: "unscored",
    ..Scoring::new("priv-iq", "Priv-IQ", scorer::load, TABLES)
};

/// The kinds whose cases are drawn from a short list of texts, one for each answer.
const KINDS_THAT_REPEAT: [&str; 10] = [
    "concept",
    "choose-technique",
    "define-technique",
    "lawful-basis",
    "consent-banner",
    "breach-content",
    "gdpr-policy",
    "ccpa-notice",
    "pipeda-policy",
    "permissions",
];

fn repeated_text(item: &ItemRow) -> Option<String> {
    let (kind, key) = (item.cell("kind"), item.cell("answer_key"));
    (KINDS_THAT_REPEAT.contains(&kind) && !key.is_empty()).then(|| format!("{kind} {key}"))
}
