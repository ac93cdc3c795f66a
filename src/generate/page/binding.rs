//! Binds a template's placeholders, such as `{jobs.1.employer}`, to the columns of a person.

use std::collections::BTreeMap;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::piece::ValuePiece;
use crate::base::error::{Location, Result, suggest};
use crate::base::pattern::{Pattern, Piece};
use crate::base::text;
use crate::dataset::row::{Cell, Kind, Value};
use crate::generate::locale::Formats;
use crate::generate::people::{Affairs, Paperwork, Person};

/// All that a form can show: a person's columns, their paperwork as `form`, and then their affairs.
pub(crate) struct Subject<'a>(Value<'a>);

impl<'a> Subject<'a> {
    pub fn new(person: &'a Person, paperwork: &'a Paperwork) -> Self {
        let mut value = person.value();
        if let Value::Many(columns) = &mut value {
            columns.push(paperwork.value());
        }
        Self(value)
    }

    /// Adds the affairs, which are null without this. They are optional because few forms show any.
    pub fn with_affairs(mut self, affairs: Option<&'a Affairs>) -> Self {
        if let (Value::Many(columns), Value::Many(more)) = (&mut self.0, affairs.map_or(Value::Null, Affairs::value)) {
            columns.extend(more);
        }
        self
    }

    fn kind() -> Kind {
        let mut columns = Person::kind().columns().to_vec();
        columns.push(("form".into(), Paperwork::kind()));
        columns.extend_from_slice(Affairs::kind().columns());
        Kind::Record(columns)
    }
}

/// A checked path to a list of a [`Subject`], such as `jobs`.
pub(super) struct ListKey {
    pub name: String,
    steps: Vec<usize>,
}

impl ListKey {
    pub fn resolve(name: &str, location: &Location) -> Result<Self> {
        let (steps, kind) = follow(name, location)?;
        let problem = format_args!("`{name}` is not a list");
        location.require(matches!(kind, Kind::List(_)), problem, "name one such as jobs or statement.entries")?;
        Ok(Self { name: name.to_owned(), steps })
    }

    pub fn len(&self, subject: &Subject<'_>) -> usize {
        match self.steps.iter().fold(&subject.0, |value, step| value.get(*step)) {
            Value::Many(entries) => entries.len(),
            _ => 0,
        }
    }
}

/// The positions that the dotted `name` stands for in a [`Subject`], and what is there.
fn follow(name: &str, location: &Location) -> Result<(Vec<usize>, Kind)> {
    let (mut kind, mut steps) = (Subject::kind(), Vec::new());
    for step in name.split('.') {
        let next = match &kind {
            Kind::List(entry) => {
                step.parse::<usize>().ok().and_then(|number| Some((number.checked_sub(1)?, (**entry).clone())))
            }
            other => {
                other.columns().iter().position(|(name, _)| *name == step).map(|at| (at, other.columns()[at].1.clone()))
            }
        };
        let unknown = || location.error(format_args!("unknown value {{{name}}}"), hint_inside(&kind, step));
        let (at, inner) = next.ok_or_else(unknown)?;
        steps.push(at);
        kind = inner;
    }
    Ok((steps, kind))
}

/// What to write in place of `given`, inside a value of this `kind`.
fn hint_inside(kind: &Kind, given: &str) -> String {
    match kind {
        Kind::List(_) => "number the entry from 1, as in {jobs.1.employer}".to_owned(),
        Kind::Record(columns) => suggest(given, columns.iter().map(|(name, _)| name)),
        _ => format!("leave out `.{given}`"),
    }
}

/// A checked path to one value of a [`Subject`].
#[derive(Clone, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Key {
    pub name: String,
    steps: Vec<usize>,
    pub kind: Kind,
    /// Whether it is one of the [`Affairs`].
    pub is_affair: bool,
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::resolve(&name, &Location::new(""))
            .map_err(|_| format!("`{name}` is not a value that a template can show"))
    }
}

impl Key {
    pub fn resolve(name: &str, location: &Location) -> Result<Self> {
        let (steps, kind) = follow(name, location)?;
        let single = !matches!(kind, Kind::List(_) | Kind::Record(_));
        location.require(single, format_args!("{{{name}}} holds several values"), hint_inside(&kind, ""))?;
        let is_affair = steps[0] > Person::kind().columns().len();
        Ok(Self { name: name.to_owned(), steps, kind, is_affair })
    }

    /// The same value of another entry, from 0, of the list called `list`, which this key's name starts with.
    pub(super) fn of_entry(&self, list: &str, entry: usize) -> Self {
        let (depth, mut steps) = (list.split('.').count(), self.steps.clone());
        steps[depth] = entry;
        let rest = self.name.splitn(depth + 2, '.').nth(depth + 1).unwrap_or("");
        Self { name: format!("{list}.{}.{rest}", entry + 1), steps, kind: self.kind.clone(), is_affair: self.is_affair }
    }

    fn get<'s>(&self, subject: &'s Subject<'_>) -> &'s Value<'s> {
        self.steps.iter().fold(&subject.0, |value, step| value.get(*step))
    }

    /// The value as a form shows it.
    pub fn write(&self, subject: &Subject<'_>, formats: &Formats) -> String {
        formats.write(self.get(subject))
    }

    /// The value if it is a date, in ISO 8601.
    pub fn iso_date(&self, subject: &Subject<'_>) -> Option<String> {
        if let Value::Date(date) = self.get(subject) { Some(date.to_string()) } else { None }
    }

    /// The values that this can take, if they are a closed set.
    pub(super) fn choices(&self) -> Option<&'static [&'static str]> {
        match self.kind {
            Kind::Choice(choices) => Some(choices),
            Kind::Bool => Some(&["yes", "no"]),
            _ => None,
        }
    }

    /// The subject's value among [`Self::choices`].
    pub(super) fn chosen<'s>(&self, subject: &'s Subject<'_>) -> Option<&'s str> {
        match self.get(subject) {
            Value::Text(choice) => Some(choice),
            Value::Bool(flag) => Some(if *flag { "yes" } else { "no" }),
            _ => None,
        }
    }

    pub(super) fn require_choice(&self, choice: &str, location: &Location) -> Result<()> {
        let not_a_set = || {
            location.error(
                format_args!("{{{}}} does not have a fixed set of choices", self.name),
                "use a yes-or-no value, or one such as {sex}",
            )
        };
        let choices = self.choices().ok_or_else(not_a_set)?;
        location.require(
            choices.contains(&choice),
            format_args!("{{{}}} is never `{choice}`", self.name),
            suggest(choice, choices),
        )
    }
}

enum BindingPiece {
    Text(String),
    Value(Key),
}

/// Formatting options that override the locale's way of writing a value.
#[derive(Default)]
pub(super) struct ValueFormat {
    /// Write only this range of the value's letters and digits, counted from 1 and inclusive.
    pub part: Option<[usize; 2]>,
    pub piece: Option<ValuePiece>,
    pub date: Option<String>,
    /// The words for the choices of a closed set.
    pub options: BTreeMap<String, String>,
}

/// A template string whose placeholders are resolved to columns.
pub(super) struct Binding {
    pieces: Vec<BindingPiece>,
    format: ValueFormat,
}

impl Binding {
    pub fn new(source: &str, location: &Location) -> Result<Self> {
        let part = |piece: &Piece| match piece {
            Piece::Text(text) => Ok(BindingPiece::Text(text.clone())),
            Piece::Placeholder(name) => Key::resolve(name, location).map(BindingPiece::Value),
        };
        Pattern::parse(source, location)?
            .pieces()
            .iter()
            .map(part)
            .collect::<Result<_>>()
            .map(|pieces| Self { pieces, format: ValueFormat::default() })
    }

    /// Checks and applies a format. A value from a closed set needs `options`, since its values are codes and not
    /// words.
    pub fn with_format(self, value_format: ValueFormat, location: &Location) -> Result<Self> {
        if let Some([first, last]) = value_format.part {
            location.key("part").require(
                0 < first && first <= last,
                "this is not a valid range of characters",
                "write it as [first, last], from 1",
            )?;
        }
        if let Some(format) = &value_format.date {
            Formats::require_date_format(format, &location.key("date"))?;
        }
        for key in self.keys().filter(|key| key.choices().is_some()) {
            let problem = format_args!("{{{}}} has a fixed set of choices, which need labels", key.name);
            location.require(!value_format.options.is_empty(), problem, "give each choice its label in `options`")?;
            value_format.options.keys().try_for_each(|choice| key.require_choice(choice, &location.key("options")))?;
        }
        Ok(Self { pieces: self.pieces, format: value_format })
    }

    /// The range of the value's letters and digits that is written, from 1 and inclusive. `None` if the value is not
    /// spelt as the locale has it.
    pub fn span(&self) -> Option<[usize; 2]> {
        let ValueFormat { part, piece, date, .. } = &self.format;
        (piece.is_none() && date.is_none()).then(|| part.unwrap_or([1, usize::MAX]))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.pieces.iter().filter_map(|part| if let BindingPiece::Value(key) = part { Some(key) } else { None })
    }

    /// The key, if the text is that and nothing else.
    pub fn sole_key(&self) -> Option<&Key> {
        self.keys().next().filter(|_| self.pieces.len() == 1)
    }

    /// The text with its placeholders filled in; empty if it has placeholders and all of their values are null.
    pub fn write(&self, subject: &Subject<'_>, formats: &Formats) -> String {
        if self.keys().next().is_some() && self.keys().all(|key| *key.get(subject) == Value::Null) {
            return String::new();
        }
        let ValueFormat { part, date, options, .. } = &self.format;
        let piece = |piece: &BindingPiece| match piece {
            BindingPiece::Text(text) => text.clone(),
            BindingPiece::Value(key) => match (key.get(subject), date) {
                _ if key.choices().is_some() => {
                    key.chosen(subject).and_then(|choice| options.get(choice)).cloned().unwrap_or_default()
                }
                (Value::Date(day), Some(format)) => day.format(format).to_string(),
                _ => key.write(subject, formats),
            },
        };
        let whole = text::squeeze(&self.pieces.iter().map(piece).collect::<String>());
        let whole = self.format.piece.map(|piece| piece.of(&whole).to_owned()).unwrap_or(whole);
        let Some([first, last]) = *part else { return whole };
        whole
            .graphemes(true)
            .filter(|cluster| cluster.starts_with(char::is_alphanumeric))
            .take(last)
            .skip(first - 1)
            .collect()
    }

    /// Each key that has a value, and the bytes of `written` that it takes. `written` is what [`Self::write`] gave.
    pub fn values_in(&self, written: &str, subject: &Subject<'_>, formats: &Formats) -> Vec<(&Key, Range<usize>)> {
        if let Some(key) = self.sole_key() {
            return vec![(key, 0..written.len())];
        }
        let (mut found, mut end) = (Vec::new(), 0);
        for piece in &self.pieces {
            let own = match piece {
                BindingPiece::Text(text) => text::squeeze(text),
                BindingPiece::Value(key) => text::squeeze(&key.write(subject, formats)),
            };
            let Some(start) = written[end..].find(&own).filter(|_| !own.is_empty()).map(|at| end + at) else {
                continue;
            };
            end = start + own.len();
            if let BindingPiece::Value(key) = piece {
                found.push((key, start..end));
            }
        }
        found
    }
}

/// A template's `when`: `key=choice`, or `key` alone, which holds if the value is neither null nor false.
pub(super) struct Condition {
    pub key: Key,
    choice: Option<String>,
}

impl Condition {
    pub fn new(source: &str, location: &Location) -> Result<Self> {
        let (name, choice) =
            source.split_once('=').map_or((source, None), |(name, choice)| (name, Some(choice.trim().to_owned())));
        let key = Key::resolve(name.trim(), location)?;
        if let Some(choice) = &choice {
            key.require_choice(choice, location)?;
        }
        Ok(Self { key, choice })
    }

    pub fn holds(&self, subject: &Subject<'_>) -> bool {
        match &self.choice {
            Some(choice) => self.key.chosen(subject) == Some(choice),
            None => !matches!(self.key.get(subject), Value::Null | Value::Bool(false)),
        }
    }
}
