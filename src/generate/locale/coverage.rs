//! Which parts of a dataset a pack has the texts for, and how a build reports the parts that it leaves out.

use std::fmt::{self, Display};

use super::texts::{TODO, Texts, is_under};
use crate::base::error::{Error, Location};
use crate::base::text::code_span;

/// A text that a pack does not have, or that is still marked as to do.
#[derive(Clone, PartialEq)]
pub(crate) struct MissingText {
    /// The file's name without `.toml`.
    pub file: &'static str,
    pub key: String,
}

impl MissingText {
    /// The first of `keys` that `texts` lacks. A key may name a list or a table, and then all of it must be translated.
    pub fn first_of(keys: &[impl AsRef<str>], texts: &Texts, file: &'static str) -> Option<Self> {
        let all = texts.list();
        let key = keys.iter().map(AsRef::as_ref).find_map(|key| {
            let inside: Vec<_> = all.iter().filter(|(own, _)| is_under(own, key)).collect();
            if inside.is_empty() {
                return Some(key.to_owned());
            }
            inside.iter().find(|(_, text)| text.starts_with(TODO)).map(|(own, _)| own.clone())
        })?;
        Some(Self { file, key })
    }

    /// The first of all `texts` that is marked as to do.
    pub fn first_to_do(texts: &Texts, file: &'static str) -> Option<Self> {
        texts.list().into_iter().find(|(_, text)| text.starts_with(TODO)).map(|(key, _)| Self { file, key })
    }
}

impl Display for MissingText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}.toml", code_span(&self.key), self.file)
    }
}

/// Whether a pack covers one part of a dataset.
pub(crate) struct Coverage {
    /// Such as "kind `linkage`".
    pub part: String,
    /// One of the part's texts that the pack lacks, or `None` if it has them all.
    pub missing: Option<MissingText>,
}

/// A part of a recipe that cannot be built in one language.
pub(crate) struct Omission {
    pub part: String,
    /// The pack's code.
    pub locale: String,
    pub missing: MissingText,
}

impl Omission {
    /// The error for a part that the recipe names at `asked_at`.
    pub fn refusal(&self, asked_at: &Location) -> Error {
        let Self { part, locale, missing } = self;
        asked_at.error(
            format_args!("{part} cannot be built in {locale}, whose pack lacks {missing}"),
            "translate it, or do not ask for this part; `privforge locale check` lists all that is missing",
        )
    }

    /// The error for a recipe of which no part remains, with this omission as an example.
    pub fn nothing_left(&self, asked_at: &Location) -> Error {
        let Self { part, locale, missing } = self;
        asked_at.error(
            format_args!("nothing is left to build: {locale} lacks {missing}, which {part} needs"),
            "`privforge locale check` lists all that is missing",
        )
    }

    /// A sentence for each language and missing text, naming the parts that it rules out.
    pub fn warnings(omissions: &[Self]) -> Vec<String> {
        let mut groups: Vec<(&Self, Vec<&str>)> = Vec::new();
        for omission in omissions {
            let has_same_cause = |first: &Self| first.locale == omission.locale && first.missing == omission.missing;
            match groups.iter_mut().find(|(first, _)| has_same_cause(first)) {
                Some((_, parts)) => parts.push(&omission.part),
                None => groups.push((omission, vec![&omission.part])),
            }
        }
        let sentence = |(Self { locale, missing, .. }, parts): (&Self, Vec<&str>)| {
            format!("left out for {locale}, whose pack lacks {missing}: {}", parts.join(", "))
        };
        groups.into_iter().map(sentence).collect()
    }

    /// The same as a section of a dataset's card. It is empty if nothing is left out.
    pub fn card_section(omissions: &[Self]) -> String {
        if omissions.is_empty() {
            return String::new();
        }
        let lines: String = Self::warnings(omissions).iter().map(|warning| format!("- {warning}\n")).collect();
        format!(
            "\n## Coverage\n\nThis dataset lacks some parts of its recipe. No English stands in for them.\n\n{lines}"
        )
    }
}
