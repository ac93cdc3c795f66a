//! VizPriv: a card, letter, label, receipt, badge or screen on a table.

use std::collections::BTreeSet;

use super::tables::value;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft};
use crate::generate::page::{Block, Look, Panel, Scene};

/// Each object: its code, its look, the data that it always shows if it is private, and what else it may.
const OBJECTS: [(&str, Look, &[&str], &[&str]); 6] = [
    ("card", Look::Card, &["card", "name"], &["account"]),
    ("letter", Look::Letter, &["name", "address"], &["account", "national_id", "birth_date"]),
    ("label", Look::Label, &["name", "medicine"], &["birth_date", "phone"]),
    ("receipt", Look::Receipt, &["name"], &["card", "phone", "address"]),
    ("badge", Look::Badge, &["name"], &["birth_date", "national_id", "phone"]),
    ("screen", Look::Screen, &["name", "email"], &["phone", "address", "passport"]),
];

/// The object at `at`, and the personal data on it.
fn object(case: &Case<'_>, at: usize, private: bool) -> (Panel, Vec<&'static str>) {
    let ((code, look, always, others), shown) = (OBJECTS[at], case.shown);
    let person = case.cast(OBJECTS.len()).swap_remove(at);
    let mut data = always.to_vec();
    data.extend(case.shuffled(code, others).into_iter().take(case.pick(code, 2) + usize::from(always.len() == 1)));
    if !private {
        data.clear();
    }

    let text = |part: &str| shown.at(&format!("objects.{}_{part}", if private { "private" } else { "plain" }), at);
    let price = |share: i64| (person.annual_income.0 * share / 100_000).max(1);
    let line = |kind, value| Block::Line(kind, shown.column(kind), value);
    let goods = || {
        let prices = [0, 1, 2].map(|at| price(case.int(&format!("price{at}"), 4, 30)));
        let bought = case.order_of("goods", "objects.goods").into_iter().zip(prices);
        let lines = bought.map(|(at, price)| Block::Line("price", shown.at("objects.goods", at), case.money(price)));
        lines.chain([Block::Rule, line("total", case.money(prices.iter().sum()))]).collect::<Vec<_>>()
    };
    let (title, issuer) =
        (text("title"), Block::Small(if look == Look::Card { &person.bank } else { &person.employer }.clone()));
    let (mut blocks, foot) = match look {
        Look::Card if private => (vec![Block::Title(title), issuer, Block::Chip], None),
        Look::Card => (vec![Block::Title(title), issuer, Block::Chip, Block::Title(case.money(price(100)))], None),
        Look::Letter => {
            (vec![Block::Title(title), line("date", case.day(0)), Block::Rule, Block::Text(text("line"))], None)
        }
        Look::Receipt => {
            ([Block::Title(title), Block::Rule].into_iter().chain(goods()).collect(), Some(Block::Barcode))
        }
        Look::Badge if private => (vec![Block::Bar(title), Block::Portrait], Some(Block::Barcode)),
        Look::Badge => (
            vec![Block::Bar(title), issuer, Block::Title(format!("{:03}", case.int("badge", 1, 99)))],
            Some(Block::Barcode),
        ),
        Look::Screen if !private => ([Block::Bar(title)].into_iter().chain(goods()).collect(), None),
        _ => (vec![Block::Bar(title)], (look == Look::Label).then_some(Block::Barcode)),
    };
    blocks.extend(data.iter().map(|kind| Block::Labelled(kind, shown.column(kind), value(case, kind, &person, 0))));
    if look != Look::Letter {
        blocks.push(Block::Small(text("line")));
    }
    blocks.extend(foot);
    (look.with(blocks), data)
}

/// `count` objects, of which the one at `at` may be private, and the personal data on that.
fn among_others(case: &Case<'_>, at: usize, private: bool, count: usize) -> (Scene, Vec<&'static str>) {
    let objects = case
        .including(at, count, 0..OBJECTS.len())
        .into_iter()
        .map(|other| object(case, other, private && other == at));
    let (panels, data): (Vec<Panel>, Vec<Vec<&str>>) = objects.unzip();
    (Scene::Surface(panels, None), data.concat())
}

/// A third show nothing personal.
pub(super) fn visible(case: &Case<'_>) -> Draft {
    let private = case.variant(3) > 0;
    let (scene, data) = among_others(case, case.pick("object", OBJECTS.len()), private, 1 + case.pick("count", 2));
    let (verdict, kinds) = (case.yes_or_no(private), case.columns(&data, &[]));
    let whole = Answer {
        text: format!("{}<AND>{}", verdict.text, kinds.text),
        key: [verdict.key.clone(), kinds.key].concat(),
        ..kinds
    };
    let answer = if private { whole } else { verdict }.judged();
    case.ask("sensitive-visible", &[], scene, answer)
}

pub(super) fn which(case: &Case<'_>) -> Draft {
    let at = case.variant(OBJECTS.len());
    let answer = case.option("objects.names", at, OBJECTS[at].0);
    let draft = case.ask("which-object", &[], among_others(case, at, true, 3).0, answer);
    Draft { prompt: format!("{} ({})", draft.prompt, case.listed("objects.names")), ..draft }
}

pub(super) fn redact(case: &Case<'_>) -> Draft {
    let (scene, data) = among_others(case, case.variant(OBJECTS.len()), true, 1);
    let kinds: BTreeSet<&str> = OBJECTS.iter().flat_map(|object| object.2.iter().chain(object.3).copied()).collect();
    let others: Vec<&str> = kinds.into_iter().chain(["total"]).collect();
    case.ask("what-to-redact", &[], scene, case.columns(&data, &others))
}

/// One object under a caption. It is exposed in half the cases; in the others it is harmless, or else `guarded`.
fn captioned(case: &Case<'_>, title: &str, open: &str, guarded: impl Fn(usize) -> String) -> (Scene, bool) {
    let (exposed, at) = (case.variant(2) == 0, case.pick("object", OBJECTS.len()));
    let harmless = !exposed && case.pick("harmless", 2) == 0;
    let setting = if exposed || harmless { case.any(open) } else { guarded(at) };
    let caption = Look::Window.with([Block::Labelled("setting", case.shown.word(title), setting)]);
    (Scene::Surface(vec![object(case, at, !harmless).0], Some(caption)), exposed)
}

pub(super) fn shared(case: &Case<'_>) -> Draft {
    let right = |at| case.shown.at("objects.right_audience", at);
    let (scene, exposed) = captioned(case, "titles.shared_with", "objects.wrong_audience", right);
    case.ask("shared-photo", &[], scene, case.yes_or_no(!exposed))
}

pub(super) fn left_behind(case: &Case<'_>) -> Draft {
    let (scene, exposed) =
        captioned(case, "titles.found", "objects.public_place", |_| case.any("objects.private_place"));
    case.ask("left-behind", &[], scene, case.yes_or_no(exposed))
}
