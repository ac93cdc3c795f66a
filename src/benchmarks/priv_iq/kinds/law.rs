//! Law: whether a deadline was met, where that is not close.

use crate::benchmarks::priv_iq::case::{Case, Draft};
use crate::generate::page::{Block, Look, Scene};

fn dated(case: &Case<'_>, key: &'static str, after: i64) -> Block {
    Block::Line(key, case.shown.word(key), case.day(after))
}

/// Two days after is within 72 hours at any time of day, and five days after never is.
pub(super) fn breach_deadline(case: &Case<'_>) -> Draft {
    let in_time = case.variant(2) == 0;
    let mut blocks = vec![
        Block::Bar(case.shown.word("breach.title")),
        Block::Small(case.person().employer),
        dated(case, "breach.began", -case.int("began", 4, 30)),
        dated(case, "breach.aware", 0),
        dated(case, "breach.notified", if in_time { case.int("days", 1, 2) } else { case.int("days", 6, 20) }),
        Block::Rule,
    ];
    blocks
        .extend(["breach.events", "breach.data"].into_iter().filter_map(|key| case.any_if_there(key)).map(Block::Text));
    blocks.push(Block::Text(case.shown.word("breach.risk")));
    case.ask("breach-deadline", &[], Scene::Stacked(vec![Look::Window.with(blocks)]), case.yes_or_no(in_time))
}

/// The GDPR allows a month, PIPEDA 30 days and the CCPA 45. About 40 days is in time under that one alone.
pub(super) fn access_deadline(case: &Case<'_>) -> Draft {
    let (in_time, law) = (case.variant(2) == 0, ["GDPR", "PIPEDA", "CCPA"][case.pick("law", 3)]);
    let name = if law == "GDPR" { case.shown.word("words.gdpr") } else { law.to_owned() };
    let (soonest, latest) = [(12, 26), (37, 43), (52, 70)][usize::from(law == "CCPA") + usize::from(!in_time)];
    let mut blocks = vec![
        Block::Bar(case.shown.word("access-deadline.title")),
        Block::Small(case.person().employer),
        Block::Line("law", case.shown.word("access-deadline.law"), name),
        dated(case, "access-deadline.received", 0),
        dated(case, "access-deadline.answered", case.int("days", soonest, latest)),
        Block::Rule,
    ];
    blocks.extend(case.any_if_there("access-deadline.subjects").map(Block::Text));
    blocks.push(Block::Text(case.shown.word("access-deadline.note")));
    case.ask("access-deadline", &[], Scene::Stacked(vec![Look::Window.with(blocks)]), case.yes_or_no(in_time))
}
