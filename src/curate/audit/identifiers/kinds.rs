//! The kinds of number in `content/vocabularies/identifiers.toml`, and which of their values could be somebody's.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};
use serde::{Deserialize, Deserializer, de};

use crate::base::check_digit::{Check, modulo_97};
use crate::curate::vocabulary::builtin_vocabulary;

pub(super) static KINDS: LazyLock<Kinds> = LazyLock::new(Kinds::load);

/// How much the way that a number is written says about its kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Distinct,
    Likely,
    Ambiguous,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Validity {
    /// It is outside what is issued, or is reserved.
    Nobodys,
    FailsCheck,
    Valid,
}

pub(super) struct Kinds {
    pub all: Vec<Kind>,
    national_id_words: Keywords,
    /// Every layout of every kind. `owners` has the kind of each, by position.
    layouts: RegexSet,
    owners: Vec<(usize, Layout)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Vocabulary {
    national_id_words: Keywords,
    kind: Vec<Kind>,
}

/// The vocabulary's first lines describe each field.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Kind {
    pub name: String,
    layouts: Vec<String>,
    likely: Vec<String>,
    ambiguous: Vec<String>,
    words: Option<Keywords>,
    is_national_id: bool,
    calling_code: String,
    trunk_prefix: String,
    issued: Option<Values>,
    reserved: Option<Values>,
    checks: Vec<Check>,
    rule: Option<Rule>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rule {
    Iban,
    FrenchNir,
    GermanTaxId,
}

/// A pattern that is looked for anywhere in a text, in any letter case.
struct Keywords(regex::Regex);

/// Patterns of which one must match a whole value.
struct Values(Regex);

impl<'de> Deserialize<'de> for Keywords {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pattern = String::deserialize(deserializer)?;
        regex::RegexBuilder::new(&pattern).case_insensitive(true).build().map(Self).map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pattern = whole(&Vec::<String>::deserialize(deserializer)?.join("|"));
        RegexBuilder::new(&pattern).unicode(false).build().map(Self).map_err(de::Error::custom)
    }
}

fn whole(pattern: &str) -> String {
    format!("^(?:{pattern})$")
}

impl Kinds {
    fn load() -> Self {
        let vocabulary: Vocabulary = builtin_vocabulary("identifiers");
        let (mut patterns, mut owners) = (Vec::new(), Vec::new());
        for (at, kind) in vocabulary.kind.iter().enumerate() {
            let lists = [
                (Layout::Distinct, &kind.layouts),
                (Layout::Likely, &kind.likely),
                (Layout::Ambiguous, &kind.ambiguous),
            ];
            for (layout, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
                patterns.push(whole(&list.join("|")));
                owners.push((at, layout));
            }
        }
        let layouts = RegexSetBuilder::new(patterns).unicode(false).build().expect("the patterns are built in");
        Self { all: vocabulary.kind, national_id_words: vocabulary.national_id_words, layouts, owners }
    }

    /// The position of each kind that may be written as `number` is, in the vocabulary's order.
    pub fn written_as(&self, number: &str) -> impl Iterator<Item = (usize, Layout)> {
        self.layouts.matches(number.as_bytes()).into_iter().map(|pattern| self.owners[pattern])
    }

    /// Whether `words`, which stand before a number, say that it is of this kind.
    pub fn is_announced(&self, kind: &Kind, words: &str) -> bool {
        !words.is_empty()
            && (kind.is_named_in(words) || (kind.is_national_id && self.national_id_words.0.is_match(words)))
    }
}

impl Kind {
    pub fn is_named_in(&self, text: &str) -> bool {
        self.words.as_ref().is_some_and(|words| words.0.is_match(text))
    }

    /// About how often a random number passes the checks; `None` if there are none.
    pub fn chance(&self) -> Option<f64> {
        (!self.checks.is_empty()).then(|| self.checks.iter().map(Check::chance).product())
    }

    /// `compact` is the digits and letters of `number`. A phone number loses its calling code and trunk prefix.
    pub fn value<'a>(&self, number: &str, compact: &'a str) -> &'a str {
        if !number.starts_with('+') {
            return compact.strip_prefix(&self.trunk_prefix).unwrap_or(compact);
        }
        let national = compact.strip_prefix(&self.calling_code).unwrap_or(compact);
        // As in +49 (0)30.
        national.strip_prefix('0').unwrap_or(national)
    }

    pub fn validity(&self, value: &str) -> Validity {
        let matches = |values: &Values| values.0.is_match(value.as_bytes());
        if !self.issued.as_ref().is_none_or(matches) || self.reserved.as_ref().is_some_and(matches) {
            return Validity::Nobodys;
        }
        let passes = match self.rule {
            None => self.passes_checks(value),
            Some(Rule::Iban) => passes_mod_97(value),
            // Corsica's two departments count as numbers.
            Some(Rule::FrenchNir) => self.passes_checks(&value.replace("2A", "19").replace("2B", "18")),
            Some(Rule::GermanTaxId) => self.passes_checks(value) && has_one_repeated_digit(&value[..10]),
        };
        if passes { Validity::Valid } else { Validity::FailsCheck }
    }

    fn passes_checks(&self, value: &str) -> bool {
        self.checks.iter().rev().try_fold(value, |rest, check| check.strip(rest)).is_some()
    }
}

fn passes_mod_97(iban: &str) -> bool {
    modulo_97(iban[4..].chars().chain(iban[..4].chars())) == 1
}

/// Whether one digit stands twice or three times, and no other repeats.
fn has_one_repeated_digit(digits: &str) -> bool {
    let counts = (b'0'..=b'9').map(|digit| digits.bytes().filter(|own| *own == digit).count());
    matches!(counts.filter(|count| *count > 1).collect::<Vec<_>>()[..], [2 | 3])
}
