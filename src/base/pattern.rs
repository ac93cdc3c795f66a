//! Text with `{placeholders}`, as packs, templates and wordings write it.

use serde::Deserialize;

use crate::base::error::{Location, Result, suggest};

/// The value `female` or `male`, which a text may only choose by.
pub(crate) const SEX: &str = "sex";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Text(String),
    Placeholder(String),
}

/// A placeholder such as `{count|one:entry|*:entries}`, which gives the first form whose key fits a value.
pub(crate) struct Choice<'a> {
    pub by: &'a str,
    pub forms: Vec<(&'a str, &'a str)>,
}

impl<'a> Choice<'a> {
    /// `None` for a plain placeholder.
    pub fn parse(placeholder: &'a str) -> Option<Self> {
        let (by, forms) = placeholder.split_at(placeholder.bytes().position(|byte| byte == b'|')?);
        let forms = &forms[1..];
        let form = |form: &'a str| form.split_once(':').map_or((form, ""), |(key, text)| (key.trim(), text));
        Some(Self { by: by.trim(), forms: forms.split('|').map(form).collect() })
    }
}

/// Parsed text with placeholders. `{{` and `}}` stand for plain braces.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Vec<Piece>);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let unpaired = || format!("a brace in {source:?} has no partner (write a plain brace twice)");
        let (mut pieces, mut text, mut rest) = (Vec::new(), String::new(), source.as_str());
        while let Some(at) = rest.find(['{', '}']) {
            text.push_str(&rest[..at]);
            rest = &rest[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                text.push_str(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let (name, after) = rest.strip_prefix('{').and_then(|inner| inner.split_once('}')).ok_or_else(unpaired)?;
            pieces.push(Piece::Text(std::mem::take(&mut text)));
            pieces.push(Piece::Placeholder(if name.contains('|') { name } else { name.trim() }.to_owned()));
            rest = after;
        }
        pieces.push(Piece::Text(text + rest));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(Self(pieces))
    }
}

impl Pattern {
    pub fn parse(source: &str, location: &Location) -> Result<Self> {
        Self::try_from(source.to_owned()).map_err(|problem| location.error(problem, "a placeholder looks like {name}"))
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    fn braced(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Placeholder(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    /// Those that stand for a value, and so not the choices.
    pub fn placeholders(&self) -> impl Iterator<Item = &str> {
        self.braced().filter(|name| !name.contains('|'))
    }

    pub fn choices(&self) -> impl Iterator<Item = Choice<'_>> {
        self.braced().filter_map(Choice::parse)
    }

    /// Fails unless all of `required` are used, and nothing but those and `optional`.
    pub fn check(&self, required: &[&str], optional: &[&str], location: &Location) -> Result<()> {
        let allowed = || required.iter().chain(optional);
        location.require(
            self.placeholders().all(|name| name != SEX),
            "{sex} is a code, so it cannot be printed as a word",
            "give a word for each value, as in {sex|female:she|*:he}",
        )?;
        let mut used = self.placeholders().chain(self.choices().map(|choice| choice.by));
        if let Some(name) = used.find(|name| !allowed().any(|known| known == name)) {
            return Err(location.error(format_args!("unknown placeholder {{{name}}}"), suggest(name, allowed())));
        }
        match required.iter().find(|name| !self.placeholders().any(|used| used == **name)) {
            Some(name) => Err(location.error(format_args!("{{{name}}} is missing"), "put it in the text")),
            None => Ok(()),
        }
    }

    /// [`Self::check`] for each of `patterns`, of which there must be at least one.
    pub fn check_all(patterns: &[Self], required: &[&str], optional: &[&str], location: &Location) -> Result<()> {
        location.filled(patterns)?;
        patterns.iter().try_for_each(|pattern| pattern.check(required, optional, location))
    }

    /// The text with its placeholders replaced, up to the first that `values` lacks. After
    /// [`Self::check`] that is the whole text, unless the caller leaves a value out to get a prefix.
    pub fn fill(&self, values: &[(&str, &str)]) -> String {
        self.fill_by(values, |_, _| false)
    }

    /// The same, where a choice's key also fits a value if `is_of(key, value)`.
    pub fn fill_by(&self, values: &[(&str, &str)], is_of: impl Fn(&str, &str) -> bool) -> String {
        if let [Piece::Text(text)] = &self.0[..] {
            return text.clone();
        }
        let mut filled = String::with_capacity(48);
        self.parts(values, is_of).for_each(|(_, text)| filled.push_str(text));
        filled
    }

    /// The filled text piece by piece, with the name of each piece that is a value.
    pub fn parts<'a>(
        &'a self,
        values: &'a [(&str, &str)],
        is_of: impl Fn(&str, &str) -> bool,
    ) -> impl Iterator<Item = (Option<&'a str>, &'a str)> {
        // Names are short, so a loop over their bytes is faster than the `memcmp` that `==` calls.
        let is_same = |a: &str, b: &str| a.len() == b.len() && a.bytes().eq(b.bytes());
        let value = move |name: &str| values.iter().find(|(key, _)| is_same(key, name)).map(|(_, value)| *value);
        self.0.iter().map_while(move |piece| match piece {
            Piece::Text(text) => Some((None, text.as_str())),
            Piece::Placeholder(name) => match value(name) {
                Some(value) => Some((Some(name.as_str()), value)),
                None => {
                    let Choice { by, forms } = Choice::parse(name)?;
                    let value = value(by)?;
                    let form = forms.into_iter().find(|(key, _)| *key == "*" || *key == value || is_of(key, value));
                    Some((None, form.map_or("", |(_, text)| text)))
                }
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Result<Pattern> {
        Pattern::parse(source, &Location::new("test"))
    }

    #[test]
    fn a_value_that_holds_braces_stays_text() {
        assert_eq!(parse("{a} {{b}} {c}").unwrap().fill(&[("a", "{c}"), ("c", "x")]), "{c} {b} x");
    }

    #[test]
    fn an_unpaired_brace_is_refused() {
        assert!(parse("{a").is_err() && parse("a}").is_err());
    }

    #[test]
    fn a_misspelt_placeholder_gets_the_right_one() {
        let error = parse("{nmae}").unwrap().check(&["name"], &[], &Location::new("test")).unwrap_err();
        assert!(error.to_string().contains("did you mean `name`?"), "{error}");
    }
}
