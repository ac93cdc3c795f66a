//! A document's texts: checked against the values that there are, and then written out for one person.

use std::ops::Range;

use super::template::Wordings;
use crate::base::error::{Location, Result};
use crate::base::pattern::{Choice, Pattern, Piece};
use crate::base::seed::Seed;
use crate::base::text;
use crate::generate::locale::{Formats, Pack};
use crate::generate::page::binding::{Condition, Key, ListKey, Subject};
use crate::generate::page::form::require_in_pack;
use crate::generate::page::template::{lost_placeholder, needs_translating};

/// Starts a placeholder for a value of the entry that a block or row is repeated for.
const EACH: &str = "each.";

/// What a template's texts are checked in.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub pack: &'a Pack,
    /// The template's.
    pub language: &'a str,
    /// The name of the list that `each.` refers to.
    pub list: Option<&'a str>,
}

/// What a template's texts are written out with.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub subject: &'a Subject<'a>,
    pub formats: &'a Formats,
    /// The list that `each.` refers to, and the entry of it from 0.
    pub entry: Option<(&'a str, usize)>,
    /// Chooses among wordings.
    pub seed: Seed,
}

impl Values<'_> {
    /// For the part numbered `index`, which then makes choices of its own.
    pub fn at(self, index: usize) -> Self {
        Self { seed: self.seed.at(index as u64), ..self }
    }
}

/// The `each` and the `when` of a block or a row.
#[derive(Default)]
pub(super) struct Repetition {
    each: Option<ListKey>,
    when: Option<Condition>,
}

impl Repetition {
    /// Also gives the scope of what is repeated.
    pub fn new<'a>(
        each: Option<&'a str>,
        when: Option<&str>,
        scope: Scope<'a>,
        location: &Location,
    ) -> Result<(Self, Scope<'a>)> {
        let is_nested = each.is_some() && scope.list.is_some();
        location.key("each").require(!is_nested, "this is inside another `each`", "repeat only one of the two")?;
        let when = when.map(|when| Condition::new(when, &location.key("when"))).transpose()?;
        if let Some(when) = &when {
            require_in_pack(&when.key, scope.pack, location)?;
        }
        let list = each.map(|name| ListKey::resolve(name, &location.key("each"))).transpose()?;
        Ok((Self { each: list, when }, Scope { list: each.or(scope.list), ..scope }))
    }

    /// The values for each time that it appears.
    pub fn instances<'a>(&'a self, values: Values<'a>) -> Vec<Values<'a>> {
        if self.when.as_ref().is_some_and(|when| !when.holds(values.subject)) {
            return Vec::new();
        }
        let Some(list) = &self.each else { return vec![values] };
        (0..list.len(values.subject)).map(|at| Values { entry: Some((&list.name, at)), ..values.at(at) }).collect()
    }
}

struct Placeholder {
    /// For a value of `each.`, that of the first entry.
    key: Key,
    is_of_entry: bool,
    /// For a value from a closed set, the words for each choice; `*` stands for the rest.
    forms: Vec<(String, String)>,
}

enum Part {
    Text(String),
    Placeholder(Placeholder),
    LineBreak,
}

/// Sentences, each in one or more wordings.
pub(super) struct Wording(Vec<Vec<Vec<Part>>>);

/// One line of a text as a person's copy has it, before it is wrapped.
#[derive(Default)]
pub(super) struct Line {
    pub text: String,
    /// The key of each value, and its bytes in `text`.
    pub values: Vec<(String, Range<usize>)>,
    has_placeholder: bool,
}

impl Line {
    /// No line starts with a space or has two in a row, as it would around a value that is null.
    fn push(&mut self, text: &str) {
        for c in text.chars() {
            if !c.is_whitespace() {
                self.text.push(c);
            } else if !self.text.is_empty() && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }

    fn push_placeholder(&mut self, placeholder: &Placeholder, values: Values<'_>) {
        let of_entry =
            values.entry.filter(|_| placeholder.is_of_entry).map(|(list, at)| placeholder.key.of_entry(list, at));
        let key = of_entry.as_ref().unwrap_or(&placeholder.key);
        if !placeholder.forms.is_empty() {
            let chosen = key.chosen(values.subject).unwrap_or("");
            let form = placeholder.forms.iter().find(|(choice, _)| choice == chosen || choice == "*");
            return self.push(form.map_or("", |(_, words)| words));
        }
        self.has_placeholder = true;
        let (value, start) = (text::squeeze(&key.write(values.subject, values.formats)), self.text.len());
        if value.is_empty() {
            // Or else "{street} {unit}, {city}" would leave a space before its comma.
            self.text.truncate(self.text.trim_end().len());
        } else {
            self.text += &value;
            self.values.push((key.name.clone(), start..self.text.len()));
        }
    }

    /// `None` if it is empty, or if all its values are null.
    fn finished(mut self) -> Option<Self> {
        self.text.truncate(self.text.trim_end().len());
        (!self.text.is_empty() && (!self.has_placeholder || !self.values.is_empty())).then_some(self)
    }
}

impl Wording {
    pub fn new(sentences: &[Wordings], scope: Scope<'_>, location: &Location) -> Result<Self> {
        let sentence = |wordings: &Wordings| {
            location.filled(wordings.all())?;
            wordings.all().iter().map(|source| translated_parts(source, scope, location)).collect()
        };
        sentences.iter().map(sentence).collect::<Result<_>>().map(Self)
    }

    pub fn of_one(wordings: &Wordings, scope: Scope<'_>, location: &Location) -> Result<Self> {
        Self::new(std::slice::from_ref(wordings), scope, location)
    }

    pub fn write(&self, values: Values<'_>) -> Vec<Line> {
        let (mut lines, mut line) = (Vec::new(), Line::default());
        let mut random = values.seed.stream("wording");
        for wordings in &self.0 {
            line.push(text::sentence_gap(&line.text));
            for part in random.pick(wordings) {
                match part {
                    Part::Text(text) => line.push(text),
                    Part::Placeholder(placeholder) => line.push_placeholder(placeholder, values),
                    Part::LineBreak => lines.extend(std::mem::take(&mut line).finished()),
                }
            }
        }
        lines.extend(line.finished());
        lines
    }
}

/// `source` in the pack's language. A translation must show every value that `source` does.
fn translated_parts(source: &str, scope: Scope<'_>, location: &Location) -> Result<Vec<Part>> {
    let own = Pattern::parse(source, location)?;
    if !needs_translating(source) {
        return parts(&own, scope, location);
    }
    let translated = Pattern::parse(scope.pack.translate(source, scope.language, location)?, location)?;
    if let Some(lost) = own.placeholders().find(|name| translated.placeholders().all(|kept| kept != *name)) {
        return Err(lost_placeholder(source, lost, location));
    }
    parts(&translated, scope, location)
}

fn parts(pattern: &Pattern, scope: Scope<'_>, location: &Location) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for piece in pattern.pieces() {
        match piece {
            Piece::Text(text) => {
                parts.extend(text.split('\n').flat_map(|line| [Part::LineBreak, Part::Text(line.to_owned())]).skip(1));
            }
            Piece::Placeholder(braced) => parts.push(Part::Placeholder(placeholder(braced, scope, location)?)),
        }
    }
    Ok(parts)
}

fn placeholder(braced: &str, scope: Scope<'_>, location: &Location) -> Result<Placeholder> {
    let Choice { by: name, forms } = Choice::parse(braced).unwrap_or(Choice { by: braced, forms: Vec::new() });
    let key = match (name.strip_prefix(EACH), scope.list) {
        (Some(inner), Some(list)) => Key::resolve(&format!("{list}.1.{inner}"), location)?,
        (Some(_), None) => {
            let problem = format_args!("{{{name}}} is used outside a repeated block or row");
            return Err(location.error(problem, "give the block or row a list, as in each = \"jobs\""));
        }
        (None, _) => Key::resolve(name, location)?,
    };
    require_in_pack(&key, scope.pack, location)?;
    location.require(
        key.choices().is_none() || !forms.is_empty(),
        format_args!("{{{name}}} has a fixed set of choices, so it cannot be printed directly"),
        "give words for its choices, as in {sex|female:she|*:he}",
    )?;
    let mut named = forms.iter().filter(|(choice, _)| *choice != "*");
    named.try_for_each(|(choice, _)| key.require_choice(choice, location))?;
    let forms = forms.into_iter().map(|(choice, words)| (choice.to_owned(), words.to_owned())).collect();
    Ok(Placeholder { key, is_of_entry: name.starts_with(EACH), forms })
}
