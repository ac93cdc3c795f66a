//! Kinds that a pack declares in its priv-iq-kinds.toml. Each names a form, which says how its texts become items.

mod choices;
mod clauses;
mod rules;
mod slots;

use std::collections::BTreeMap;

use serde::Deserialize;
use slots::{Length, Slot};

use super::{Capability, Level, Needs, Side};
use crate::base::choice::choice;
use crate::base::confine::is_plain_name;
use crate::base::error::{Location, Result, suggest};
use crate::base::pattern::{Pattern, SEX};
use crate::benchmarks::priv_iq::case::{Case, Draft};
use crate::generate::page::Look;

choice! {
    /// docs/reference/priv-iq-kinds.md describes each.
    pub(super) enum Form {
        Pick,
        Recipients,
        Permissions,
        Clauses,
        Banner,
        Checklist,
        Notice,
        Rules,
    }
}

choice! {
    enum Surface {
        Window,
        Slide,
        Note,
    }
}

#[derive(Clone, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub(in crate::benchmarks::priv_iq) struct Declaration {
    pub name: String,
    pub capabilities: Vec<Capability>,
    pub levels: Vec<Level>,
    form: Form,
    /// For each entry of its lists, the code in `answer_key`.
    #[serde(default)]
    codes: Vec<String>,
    /// Goes before each code.
    #[serde(default)]
    law: String,
    /// The text that its rules were checked against.
    #[serde(default)]
    source: String,
    look: Option<Surface>,
    /// For each app, the positions of the permissions for which nobody could think that it had a use.
    #[serde(default)]
    unneeded: Vec<Vec<usize>>,
    #[serde(default)]
    columns: Vec<String>,
    #[serde(default)]
    rules: Vec<rules::Rule>,
    /// Where priv-iq.toml has a slot's texts, if not under `<name>.<slot>`.
    #[serde(default)]
    keys: BTreeMap<String, String>,
    /// The texts of a slot, for a kind that only this pack has.
    #[serde(default)]
    texts: BTreeMap<String, OneOrMore>,
}

#[derive(Clone, Deserialize, PartialEq)]
#[serde(untagged, expecting = "a text, or a list of texts")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::More(texts) => texts,
        }
    }
}

impl Declaration {
    /// The key of a slot's texts among a language's.
    fn key(&self, slot: &str) -> String {
        self.keys.get(slot).cloned().unwrap_or_else(|| format!("{}.{slot}", self.name))
    }

    /// The code of the entry at `at`. One that lists several parts of a law has the first.
    fn code(&self, at: usize) -> String {
        let first = self.codes[at].split(" / ").next().unwrap_or("");
        format!("{} {first}", self.law).trim().to_owned()
    }

    fn look(&self) -> Look {
        match self.look {
            Some(Surface::Slide) => Look::Slide,
            Some(Surface::Note) => Look::Note,
            Some(Surface::Window) | None => Look::Window,
        }
    }

    pub(super) fn draft(&self, case: &Case<'_>) -> Draft {
        match self.form {
            Form::Pick => choices::pick(self, case),
            Form::Recipients => choices::recipients(self, case),
            Form::Permissions => choices::permissions(self, case),
            Form::Clauses => clauses::clauses(self, case),
            Form::Banner => clauses::banner(self, case),
            Form::Checklist => clauses::checklist(self, case),
            Form::Notice => clauses::notice(self, case),
            Form::Rules => rules::table(self, case),
        }
    }

    /// What it needs of priv-iq.toml: its slots that have no texts of their own, and its form's shared words.
    pub(super) fn needs(&self) -> Needs {
        let [mut image, mut question] =
            self.form.shared_keys().map(|keys| Vec::from_iter(keys.iter().map(ToString::to_string)));
        for slot in
            self.slots().iter().filter(|slot| slot.length != Length::Extra && !self.texts.contains_key(slot.name))
        {
            if slot.side != Side::Question {
                image.push(self.key(slot.name));
            }
            if slot.side != Side::Image {
                question.push(self.key(slot.name));
            }
        }
        Needs { image, question }
    }

    /// Its own texts, each list under its key.
    pub fn own_texts(&self, location: &Location) -> Result<Vec<(String, Vec<Pattern>)>> {
        let list = |(slot, texts): (&String, &OneOrMore)| {
            let patterns = texts.all().iter().map(|text| Pattern::parse(text, &location.key("texts").key(slot)));
            Ok((self.key(slot), patterns.collect::<Result<_>>()?))
        };
        self.texts.iter().map(list).collect()
    }

    /// Checks it, and puts its capabilities in order. `english` gives the texts that en_US has under a key.
    pub fn checked(mut self, english: impl Fn(&str) -> Option<Vec<String>>, location: &Location) -> Result<Self> {
        let problem = format_args!("{:?} cannot be part of an id", self.name);
        location.key("name").require(is_plain_name(&self.name), problem, "use letters, digits, - and _")?;
        location.key("capabilities").filled(&self.capabilities)?;
        location.key("levels").filled(&self.levels)?;
        let is_multilingual = self.capabilities.contains(&Capability::MultLing);
        location.key("capabilities").require(
            !is_multilingual,
            "MultLing follows from an item's languages",
            "leave it out",
        )?;
        self.capabilities.sort_unstable();
        let least = self.form.fewest_codes();
        let hint = "give one for each entry of its lists";
        location.key("codes").require(
            self.codes.len() >= least,
            format_args!("a `{}` needs at least {least}", self.form),
            hint,
        )?;

        let slots = self.slots();
        let names = || slots.iter().map(|slot| slot.name);
        if let Some(name) = self.keys.keys().chain(self.texts.keys()).find(|name| names().all(|known| known != *name)) {
            return Err(location.error(format_args!("a `{}` has no text `{name}`", self.form), suggest(name, names())));
        }
        let mut lengths = BTreeMap::new();
        for slot in &slots {
            let (location, own) = (location.key("texts").key(slot.name), self.texts.get(slot.name));
            let is_taken =
                own.is_some() && (self.keys.contains_key(slot.name) || english(&self.key(slot.name)).is_some());
            location.require(
                !is_taken,
                "these would replace texts of priv-iq.toml",
                "rename the kind, or remove the slot from `keys`",
            )?;
            match own.map(|texts| texts.all().to_vec()).or_else(|| english(&self.key(slot.name))) {
                Some(texts) => {
                    self.check_slot(slot, &texts, &location)?;
                    lengths.insert(slot.name, texts.len());
                }
                None => {
                    location.require(slot.length == Length::Extra, "this is missing", "add it under [kind.texts]")?
                }
            }
        }
        match self.form {
            Form::Permissions => choices::check_permissions(&self, location)?,
            Form::Rules => rules::check(&self, &lengths, location)?,
            _ => {}
        }
        Ok(self)
    }

    fn check_slot(&self, slot: &Slot<'_>, texts: &[String], location: &Location) -> Result<()> {
        location.filled(texts)?;
        let (found, codes) = (texts.len(), self.codes.len());
        let (fits, needed) = match slot.length {
            Length::Any => (true, String::new()),
            Length::Exactly(count) => (found == count, count.to_string()),
            Length::Extra => (found % codes == 0, format!("a multiple of {codes}")),
        };
        location.require(fits, format_args!("there are {found} texts"), format_args!("give {needed}"))?;
        for text in texts {
            location.require(!text.trim().is_empty(), "a text is empty", "fill it in")?;
            let optional: Vec<&str> =
                slot.optional.iter().copied().chain(slot.optional.contains(&"name").then_some(SEX)).collect();
            Pattern::parse(text, location)?.check(slot.required, &optional, location)?;
        }
        Ok(())
    }
}
