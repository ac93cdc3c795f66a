//! A target: a value of a person that the items ask for.

use serde::Deserialize;

use super::factors::TargetType;
use crate::base::error::{Location, Result};
use crate::base::pattern::Pattern;
use crate::base::text;
use crate::dataset::row::Kind;
use crate::generate::page::{Key, Subject};
use crate::generate::people::{Person, Population};

/// A text with fewer digits is no number.
const FEWEST_DIGITS: usize = 4;
/// How many people are tried for one who has a value, which shows its type.
const SAMPLE: u64 = 200;
/// How many people's values of a term are counted.
const CENSUS: u64 = 20_000;

/// An entry of a wording's `[targets]`: its name alone, or a table.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub(super) struct TargetText {
    name: String,
    value: Option<Pattern>,
    r#type: Option<TargetType>,
    #[serde(default)]
    also_hide: Vec<Key>,
    scenarios: Option<Vec<String>>,
}

impl<'de> Deserialize<'de> for TargetText {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(name) => Ok(Self { name, ..Self::default() }),
            table => Self::deserialize(table).map_err(|error| serde::de::Error::custom(error.message())),
        }
    }
}

pub(super) struct Target {
    pub id: String,
    /// What prompts call it.
    pub name: String,
    pub value_type: TargetType,
    /// For a term, the share of people who have its commonest value.
    pub chance: Option<f64>,
    pub keys: Vec<Key>,
    /// The keys that a mask covers: its own, and those that would give it away.
    pub hidden: Vec<String>,
    /// The only scenarios whose pages it is asked of, if it is not asked of all that show it.
    pub scenarios: Option<Vec<String>>,
    value: Pattern,
}

/// One person's value of a target.
pub(super) struct TargetValue {
    /// As a page has it.
    pub written: String,
    /// The same, but a date is in ISO 8601, and an address that does not start with its street is that street.
    pub answer: String,
}

impl Target {
    /// `text` is `None` if the pack does not translate the target, which is then in no item.
    pub fn new(id: &str, text: Option<&TargetText>, people: &Population, location: &Location) -> Result<Self> {
        let untranslated = TargetText::default();
        let text = text.unwrap_or(&untranslated);
        let column = if id == "ssn" { "national_id" } else { id };
        let value = text.value.clone().map_or_else(|| Pattern::parse(&format!("{{{column}}}"), location), Ok)?;
        let key = |name| match text.value {
            Some(_) => Key::resolve(name, &location.key("value")),
            None => Key::resolve(name, location).map_err(|_| {
                let hint =
                    format_args!("name its value, as in {id} = {{ name = \"...\", value = \"{{finances.savings}}\" }}");
                location.error(format_args!("a person has no value called `{id}`"), hint)
            }),
        };
        let keys = value.placeholders().map(key).collect::<Result<Vec<_>>>()?;
        location.key("value").require(
            !keys.is_empty(),
            "this is the same for everybody",
            "use a placeholder, such as {employer}",
        )?;
        let mut target = Self {
            id: id.to_owned(),
            name: text.name.clone(),
            value_type: TargetType::Term,
            chance: None,
            hidden: keys.iter().chain(&text.also_hide).map(|key| key.name.clone()).collect(),
            scenarios: text.scenarios.clone(),
            keys,
            value,
        };
        let sample = (0..SAMPLE).find_map(|index| target.of(index, people)).ok_or_else(|| {
            let problem = format_args!("nobody in {} has this value", people.pack.settings.code);
            location.error(problem, "choose a text, number or date that the pack gives people")
        })?;
        target.value_type = text.r#type.unwrap_or_else(|| usual_type(&target.keys[0], &sample.written));
        if target.value_type == TargetType::Term {
            let counts = text::counts((0..CENSUS).filter_map(|index| Some(target.of(index, people)?.written)));
            let (most, all) = (counts.values().copied().max().unwrap_or(0), counts.values().sum::<usize>());
            target.chance = Some((most as f64 / all as f64 * 1000.0).round() / 1000.0);
        }
        Ok(target)
    }

    /// `None` if the person `index` has none.
    pub fn of(&self, index: u64, people: &Population) -> Option<TargetValue> {
        self.of_person(index, &people.person(index), people)
    }

    /// The same, for a caller that has already made `person`, who is the person `index`.
    pub fn of_person(&self, index: u64, person: &Person, people: &Population) -> Option<TargetValue> {
        let paperwork = people.paperwork(index, person);
        let subject = Subject::new(person, &paperwork);
        let parts: Vec<String> =
            self.keys.iter().map(|key| key.write(&subject, &people.pack.settings.formats)).collect();
        if parts.iter().all(String::is_empty) {
            return None;
        }
        let values: Vec<(&str, &str)> = self.keys.iter().zip(&parts).map(|(key, part)| (&*key.name, &**part)).collect();
        let written = self.value.fill(&values);
        let date = self.keys[0].iso_date(&subject).filter(|_| self.keys.len() == 1);
        // A scorer takes an address's street to end at the first comma.
        let street = values.iter().find(|(key, _)| *key == "street").map(|(_, street)| (*street).to_owned());
        let street =
            street.filter(|own| self.value_type == TargetType::Address && !written.starts_with(&format!("{own},")));
        Some(TargetValue { answer: date.or(street).unwrap_or_else(|| written.clone()), written })
    }
}

/// The type of a target that states none, by its first key and by one person's value.
fn usual_type(key: &Key, sample: &str) -> TargetType {
    match key.kind {
        Kind::Date => TargetType::Date,
        Kind::Money => TargetType::Money,
        _ if sample.contains('@') => TargetType::Email,
        _ if key.name == "street" => TargetType::Address,
        _ if key.name.ends_with("name") => TargetType::Name,
        _ if sample.matches(char::is_numeric).count() >= FEWEST_DIGITS => TargetType::Digits,
        _ => TargetType::Term,
    }
}
