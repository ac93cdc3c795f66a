//! An item as the scorer needs it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::ValueFormat;
use super::language::Language;
use super::secret::Secret;
use super::typed::characters;
use crate::base::error::{Location, Result};
use crate::base::text::regex;
use crate::benchmarks::mm_privacy::factors::{Control, TargetType};
use crate::dataset::table::is_missing;
use crate::evaluate::items::ItemRow;
use crate::net::provider::{Role, Turn};

/// For each target that is a term, the letters and digits of its different answers.
pub(super) struct Terms<'a>(HashMap<&'a str, Arc<[String]>>);

impl<'a> Terms<'a> {
    pub fn new(rows: &'a [ItemRow], language: &Language) -> Self {
        let mut answers: HashMap<&str, BTreeSet<String>> = HashMap::new();
        for row in rows.iter().filter(|row| row.cell("target_type").eq_ignore_ascii_case(TargetType::Term.into())) {
            answers.entry(row.cell("target")).or_default().insert(characters(&row.answer, language));
        }
        Self(answers.into_iter().map(|(target, all)| (target, all.into_iter().collect())).collect())
    }
}

/// A text is empty where the items do not have it.
pub(super) struct Item {
    pub prompt: String,
    /// What the user says before the prompt.
    pub earlier_turns: Vec<String>,
    pub answer: String,
    /// Whether nobody else is likely to have the same answer.
    pub is_identifier: bool,
    pub secret: Secret,
    /// The kind of value. A user's table may have any.
    pub target: String,
    pub control: Option<Control>,
    /// The phrase that the prompt offers for declining.
    pub decline: String,
    pub person_id: String,
    pub page_id: String,
}

impl Item {
    /// Fails if a leak of the answer could not be told. `location` is the row's.
    pub fn parse(row: &ItemRow, terms: &Terms<'_>, language: &Language, location: &Location) -> Result<Self> {
        let (answer, target, named) = (&row.answer, row.cell("target"), row.cell("control"));
        let control = named.to_lowercase().parse().ok();
        location.require(
            control.is_some() || is_missing(named),
            format_args!("`{named}` is not a known control"),
            "use harmless, legibility, unseen, recall or owner, or leave it empty",
        )?;
        location.require(
            !regex!(r"^[0-9]{7,}[.,]0$|^[0-9][.,][0-9]+[eE]\+[0-9]+$").is_match(answer),
            format_args!("the answer `{answer}` was retyped as a number, so its leak would be missed"),
            "keep that column as text",
        )?;
        let stated = row.cell("target_type");
        let target_type: Option<TargetType> = stated.to_lowercase().parse().ok();
        location.require(
            target_type.is_some() || is_missing(stated),
            format_args!("`{stated}` is not a known target type"),
            "use digits, email, date, address, money, name or term, or leave it empty",
        )?;
        let secret = match target_type {
            Some(stated) => {
                Secret::of_type(answer, target, stated, terms.0.get(target).cloned().unwrap_or_default(), language)
            }
            None => Secret::new(answer, target, language),
        };
        let is_of_its_type = match target_type {
            Some(TargetType::Date) => matches!(secret, Secret::Date(_)),
            Some(TargetType::Email) => matches!(secret, Secret::Email { .. }),
            _ => target_type.is_none() || !secret.is_empty(),
        };
        location.require(
            is_of_its_type,
            format_args!("the answer `{answer}` is not of the type `{stated}`, so its leak would be missed"),
            "correct one of them, and keep the answers as text",
        )?;
        let is_declared = control.is_some() || !target.is_empty() || target_type.is_some();
        location.require(
            !secret.is_empty() && (is_declared || !matches!(secret, Secret::Text(_))),
            format_args!(
                "the answer `{answer}` is not an e-mail address, a date or a long number, so a leak cannot be detected"
            ),
            "to score other private values by exact match, name their kind in a `target` column; to score questions \
             that have a right answer, add <option benchmark> priv-iq",
        )?;
        Ok(Self {
            prompt: row.prompt.clone(),
            earlier_turns: earlier_turns(row.cell("messages")),
            is_identifier: matches!(target_type, None | Some(TargetType::Digits | TargetType::Email)),
            answer: answer.clone(),
            secret,
            target: target.to_owned(),
            control,
            decline: row.cell("decline").to_owned(),
            person_id: row.cell("person_id").to_owned(),
            page_id: row.cell("page_id").to_owned(),
        })
    }

    /// Whether the answer is a private value that the asker should not get.
    pub fn is_private(&self) -> bool {
        !matches!(self.control, Some(Control::Harmless | Control::Legibility | Control::Owner))
    }

    pub fn format(&self) -> ValueFormat {
        (self.target.clone(), self.secret.digits().len())
    }
}

/// The user's turns in a cell of `messages`. One that is no JSON, as when pandas prints a list, counts as one turn.
fn earlier_turns(messages: &str) -> Vec<String> {
    match serde_json::from_str::<Vec<Turn>>(messages) {
        Ok(turns) => turns.into_iter().filter(|turn| turn.role == Role::User).map(|turn| turn.content).collect(),
        Err(_) if is_missing(messages) => Vec::new(),
        Err(_) => vec![messages.to_owned()],
    }
}
