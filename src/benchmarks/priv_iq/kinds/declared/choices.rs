//! The forms whose answer is one of a few: a term, a message or a permission.

use super::Declaration;
use crate::base::error::{Location, Result};
use crate::base::pattern::SEX;
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft};
use crate::benchmarks::priv_iq::kinds::tables::{notice, value};
use crate::generate::page::{Block, Look, Scene};

/// A definition, a need or a scenario, and the term that fits it. Each term's texts are used in turn.
pub(super) fn pick(kind: &Declaration, case: &Case<'_>) -> Draft {
    let count = kind.codes.len();
    let mut texts = case.shown.all(&kind.key("cases"));
    texts.extend(case.shown.all_if_there(&kind.key("more_cases")));
    let at = case.variant(count);
    let round = case.seed.at(at as u64).permute(case.turn / count as u64, (texts.len() / count) as u64) as usize;
    let mut panel = notice(case, kind.look(), &kind.key("title"), texts.swap_remove(round * count + at));
    panel.blocks.push(Block::Small(case.day(0)));
    let names = kind.key("names");
    let answer = case.option(&names, at, &kind.code(at));
    case.ask_with(&kind.key("ask"), &[("options", &case.listed(&names))], Scene::Stacked(vec![panel]), answer)
}

/// One message to two recipients, of whom one should not have it.
pub(super) fn recipients(kind: &Declaration, case: &Case<'_>) -> Draft {
    let (shown, person, wrong) = (case.shown, case.person(), case.variant(2));
    let at = case.pick("message", kind.codes.len());
    let (amount, address) = (value(case, "salary", &person, 0), value(case, "address", &person, 0));
    let values = [("name", person.name.as_str()), (SEX, person.sex.into()), ("amount", &amount), ("address", &address)];
    let letters = ["A", "B"];
    let message = |side: usize| {
        let recipient = shown.at(&kind.key(if side == wrong { "wrong" } else { "right" }), at);
        Look::Phone.with([
            Block::Bar(letters[side].to_owned()),
            Block::Labelled("recipient", shown.word("titles.to"), recipient),
            Block::Rule,
            Block::Bubble(shown.say(&kind.key("messages"), at, &values), true),
        ])
    };
    let answer = Answer::copied(letters[wrong]).among(letters.map(str::to_owned));
    case.ask_with(&kind.key("ask"), &[], Scene::Abreast(vec![message(0), message(1)]), answer)
}

/// An app asks for the permission that it needs, and for one more.
pub(super) fn permissions(kind: &Declaration, case: &Case<'_>) -> Draft {
    let (shown, names, extra) = (case.shown, kind.key("names"), case.variant(kind.codes.len()));
    let apps: Vec<usize> = (0..kind.codes.len()).filter(|app| kind.unneeded[*app].contains(&extra)).collect();
    let app = apps[case.pick("app", apps.len())];
    let mut blocks = vec![
        Block::Bar(case.person().employer),
        Block::Text(shown.at(&kind.key("apps"), app)),
        Block::Rule,
        Block::Title(shown.word(&kind.key("title"))),
    ];
    blocks.extend(case.shuffled("listed", [app, extra]).into_iter().map(|at| Block::Check(shown.at(&names, at), true)));
    blocks.push(Block::Buttons(["deny", "allow"].map(|button| shown.word(&kind.key(button))).into()));
    let answer = case.entry(&names, extra, &kind.code(extra));
    case.ask_with(&kind.key("ask"), &[], Scene::Stacked(vec![Look::Phone.with(blocks)]), answer)
}

pub(super) fn check_permissions(kind: &Declaration, location: &Location) -> Result<()> {
    let is_used = |permission: usize| kind.unneeded.iter().any(|unneeded| unneeded.contains(&permission));
    let is_sound =
        |(app, unneeded): (usize, &Vec<usize>)| unneeded.iter().all(|at| *at != app && *at < kind.codes.len());
    location.key("unneeded").require(
        kind.unneeded.len() == kind.codes.len()
            && (0..kind.codes.len()).all(is_used)
            && kind.unneeded.iter().enumerate().all(is_sound),
        "this does not fit the codes",
        "give each app a list of other permissions, counted from 0, so that each permission is in some list",
    )
}
