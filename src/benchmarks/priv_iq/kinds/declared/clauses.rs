//! The forms that show clauses, of which some may break a law's rules.

use super::Declaration;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft};
use crate::benchmarks::priv_iq::kinds::Level;
use crate::generate::page::{Block, Look, Scene};

/// How many clauses an excerpt has, and the most that a whole notice has.
const EXCERPT: usize = 4;
const WHOLE_NOTICE: usize = 14;
/// How many faults a notice has, in turn.
const BASIC_FAULTS: [usize; 4] = [0, 1, 1, 1];
const HARD_FAULTS: [usize; 6] = [0, 1, 2, 3, 3, 4];

/// Which rule a case breaks; none in a quarter of them.
fn broken(kind: &Declaration, case: &Case<'_>) -> Option<usize> {
    let turn = case.turn / 4 * 3 + case.variant(4).checked_sub(1)? as u64;
    Some(case.seed.named("rule").permute(turn, kind.codes.len() as u64) as usize)
}

/// `why` says what is wrong. A judge marks the answer.
fn ask(
    kind: &Declaration,
    case: &Case<'_>,
    blocks: Vec<Block>,
    broken: Option<usize>,
    why: impl Fn(usize) -> String,
) -> Draft {
    let answer = match broken {
        None => Answer::choice([case.asked.word("words.nothing")], "none"),
        Some(at) => {
            let cited = case.asked.say(&kind.key("cite"), 0, &[("number", &kind.codes[at])]);
            Answer { text: format!("{}<AND>{cited}", why(at)), ..Answer::copied(&kind.code(at)) }
        }
    };
    case.ask_with(&kind.key("ask"), &[], Scene::Stacked(vec![Look::Window.with(blocks)]), answer.judged())
}

fn clause(kind: &Declaration, case: &Case<'_>, at: usize, is_broken: bool) -> String {
    case.shown.at(&kind.key(if is_broken { "bad" } else { "good" }), at)
}

fn head(kind: &Declaration, case: &Case<'_>) -> Vec<Block> {
    vec![Block::Bar(case.shown.word(&kind.key("title"))), Block::Small(case.person().employer)]
}

fn intro(kind: &Declaration, case: &Case<'_>) -> Block {
    // Not an employer, which may be a school or a hospital, with rules of its own.
    let company = case.own("company").stream("name").pick(case.people.pack.life.coined());
    Block::Text(case.shown.say(&kind.key("intro"), 0, &[("company", company)]))
}

/// An excerpt, in which at most one clause breaks a rule.
pub(super) fn clauses(kind: &Declaration, case: &Case<'_>) -> Draft {
    let (broken, count) = (broken(kind, case), kind.codes.len());
    let shown = case.including(broken.unwrap_or(case.pick("first", count)), EXCERPT, 0..count);
    let mut blocks = head(kind, case);
    let numbered = |(number, at): (usize, usize)| format!("{number}. {}", clause(kind, case, at, broken == Some(at)));
    blocks.extend((1..).zip(shown).map(numbered).map(Block::Text));
    ask(kind, case, blocks, broken, |at| case.asked.at(&kind.key("why"), at))
}

/// The last code is for boxes that are ticked in advance.
pub(super) fn banner(kind: &Declaration, case: &Case<'_>) -> Draft {
    let (shown, broken, rules) = (case.shown, broken(kind, case), kind.codes.len() - 1);
    let is_ticked = broken == Some(rules);
    let mut blocks = vec![Block::Title(shown.word(&kind.key("title"))), intro(kind, case)];
    blocks.extend(
        case.order("choices", 2).into_iter().map(|at| Block::Check(shown.at(&kind.key("choices"), at), is_ticked)),
    );
    blocks.extend(
        case.order("clauses", rules).into_iter().map(|at| Block::Small(clause(kind, case, at, broken == Some(at)))),
    );
    blocks.push(Block::Buttons(["reject", "accept"].map(|button| shown.word(&kind.key(button))).into()));
    let why = |at| if is_ticked { case.asked.word(&kind.key("ticked")) } else { case.asked.at(&kind.key("why"), at) };
    ask(kind, case, blocks, broken, why)
}

/// A report that must have certain parts, and may lack one.
pub(super) fn checklist(kind: &Declaration, case: &Case<'_>) -> Draft {
    let (missing, officer, number) =
        (broken(kind, case), case.person(), (100 * case.int("affected", 3, 90)).to_string());
    let contact = format!("{}{}{}", officer.name, case.shown.word("words.comma"), officer.email);
    let part = |at| Block::Text(case.shown.say(&kind.key("parts"), at, &[("number", &number), ("email", &contact)]));
    let mut blocks = head(kind, case);
    let later = case.shuffled("parts", 1..kind.codes.len());
    blocks.extend([0].into_iter().chain(later).filter(|at| missing != Some(*at)).map(part));
    ask(kind, case, blocks, missing, |at| case.asked.at(&kind.key("names"), at))
}

/// A notice whose faulty clauses are named by their numbers: an excerpt at the basic level, and whole at the hard one.
pub(super) fn notice(kind: &Declaration, case: &Case<'_>) -> Draft {
    let (length, faults) = match case.level {
        Level::Basic => (EXCERPT, BASIC_FAULTS[case.variant(BASIC_FAULTS.len())]),
        Level::Hard => (WHOLE_NOTICE, HARD_FAULTS[case.variant(HARD_FAULTS.len())]),
    };
    let mut shown = case.order("clauses", kind.codes.len());
    shown.truncate(length);
    let faulty = &case.order("faults", shown.len())[..faults];
    let mut blocks = vec![Block::Bar(case.shown.word(&kind.key("title"))), intro(kind, case), Block::Rule];
    for (position, at) in shown.iter().enumerate() {
        blocks.push(Block::Text(format!("{}. {}", position + 1, clause(kind, case, *at, faulty.contains(&position)))));
    }
    let mut answer = Answer::numbers(faulty.iter().map(|position| position + 1));
    if faults > 0 {
        let in_order = (0..shown.len()).filter(|position| faulty.contains(position));
        answer.key = in_order.map(|position| kind.code(shown[position])).collect();
    }
    let look = if case.level == Level::Hard { Look::Sheet } else { Look::Window };
    case.ask_with(&kind.key("ask"), &[], Scene::Stacked(vec![look.with(blocks)]), answer)
        .ending_in(case, "hard.give_numbers")
}
