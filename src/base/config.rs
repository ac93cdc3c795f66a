//! Reads TOML into types, with errors that name the file, the key and a fix.

use chrono::NaiveDate;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};

use crate::base::content::File;
use crate::base::error::{Error, Location, Result, suggest};
use crate::base::limit;

/// Reads `file`. `manual` is the hint for a fault that has no better one.
pub(crate) fn read<T: DeserializeOwned>(file: &File, manual: &str) -> Result<T> {
    limit::TOML.check(file.bytes.len(), &file.location())?;
    let text = file.text()?;
    let location = |error: &toml::de::Error| match error.span().and_then(|span| text.get(..span.start)) {
        Some(before) => file.location().line(before.matches('\n').count() + 1),
        None => file.location(),
    };
    let document = toml::Deserializer::parse(&text).map_err(|error| {
        location(&error).error(
            format_args!("not valid TOML: {}", error.message()),
            "text needs straight quotes, as in key = \"value\"; a path needs / and not \\; a number has a decimal point",
        )
    })?;
    serde_path_to_error::deserialize(document).map_err(|error| explain(&error, &location(error.inner()), manual))
}

/// Keys gathered from a file and from the command line, which remember where each came from.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    pub table: toml::Table,
    pub file: Location,
    /// The dotted keys that were set one by one, as on the command line.
    pub overridden: Vec<String>,
    /// The hint for a fault that has no better one.
    pub manual: String,
}

impl Keys {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_path_to_error::deserialize(self.table.clone())
            .map_err(|error| explain(&error, &self.origin(&error.path().to_string()), &self.manual))
    }

    pub fn without(&self, names: &[&str]) -> Self {
        let mut keys = self.clone();
        keys.table.retain(|name, _| !names.contains(&name));
        keys
    }

    pub fn location(&self, key: &str) -> Location {
        self.origin(key).key(key)
    }

    fn origin(&self, key: &str) -> Location {
        let on_one_path = |other: &String| other.split(['.', '[']).zip(key.split(['.', '['])).all(|(a, b)| a == b);
        if self.overridden.iter().any(on_one_path) { Location::new("<option overrides>") } else { self.file.clone() }
    }
}

/// For `deserialize_with`: chrono's own errors do not say how to write a date.
pub(crate) fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NaiveDate, D::Error> {
    let text = String::deserialize(deserializer)?;
    text.parse().map_err(|_| de::Error::custom(format_args!("`{text}` is not a date written as YYYY-MM-DD")))
}

/// A regular expression in a TOML file.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Expression(pub regex::Regex);

impl TryFrom<String> for Expression {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, regex::Error> {
        text.parse().map(Self)
    }
}

fn explain(error: &serde_path_to_error::Error<toml::de::Error>, file: &Location, manual: &str) -> Error {
    let path = error.path().to_string();
    let location = if path == "." { file.clone() } else { file.key(path) };
    let message = error.inner().message();
    // Serde writes: unknown field `x`, expected one of `a`, `b`.
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(key)) => location.error("unknown key", suggest(key, quoted)),
        (Some("unknown variant"), Some(value)) => {
            location.error(format_args!("`{value}` is not allowed here"), suggest(value, quoted))
        }
        (Some("missing field"), Some(key)) => location.error(format_args!("the key `{key}` is missing"), manual),
        _ => location.error(plain(message), manual),
    }
}

/// `message` without Rust's names for types.
fn plain(message: &str) -> String {
    let names = [
        ("u64", "a whole number, 0 or more"),
        ("u32", "a whole number, 0 or more"),
        ("usize", "a whole number, 0 or more"),
        ("i64", "a whole number"),
        ("f32", "a number"),
        ("f64", "a number"),
        ("a sequence", "a list in [brackets]"),
    ];
    let Some((found, expected)) = message.rsplit_once("expected ") else { return message.to_owned() };
    let expected = if expected.starts_with("struct ") { "a table of keys" } else { expected };
    let expected = names.iter().find(|(rust, _)| *rust == expected).map_or(expected, |(_, words)| words);
    format!("{found}expected {expected}")
}
