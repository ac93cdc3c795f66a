//! The texts that each form takes.

use super::{Declaration, Form};
use crate::benchmarks::priv_iq::kinds::Side;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    Exactly(usize),
    Any,
    /// Further rounds of one text for each code, which a language may lack.
    Extra,
}

/// One list of texts.
pub(super) struct Slot<'a> {
    pub name: &'a str,
    pub side: Side,
    pub length: Length,
    /// The placeholders that each text must have, and those that it may.
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
}

impl Form {
    /// The keys of priv-iq.toml that every kind of this form reads: for its image, and for its question.
    pub(super) fn shared_keys(self) -> [&'static [&'static str]; 2] {
        match self {
            Self::Pick => [&[], &["words.comma"]],
            Self::Recipients => [&["titles.to", "words.comma"], &[]],
            Self::Permissions => [&[], &[]],
            Self::Clauses | Self::Banner => [&[], &["words.nothing"]],
            Self::Checklist => [&["words.comma"], &["words.nothing"]],
            Self::Notice => [&[], &["hard.give_numbers"]],
            Self::Rules => [&["columns.row", "hard.later_rule"], &["hard.give_numbers"]],
        }
    }

    pub(super) fn fewest_codes(self) -> usize {
        match self {
            Self::Rules => 0,
            Self::Recipients => 1,
            Self::Pick | Self::Permissions | Self::Banner | Self::Checklist => 2,
            Self::Clauses | Self::Notice => 4,
        }
    }
}

impl Declaration {
    pub(super) fn slots(&self) -> Vec<Slot<'_>> {
        let slot = |name, side, length| Slot { name, side, length, required: &[], optional: &[] };
        let shown = |name, count| slot(name, Side::Image, Length::Exactly(count));
        let said = |name, count| slot(name, Side::Question, Length::Exactly(count));
        let (codes, title, ask) = (self.codes.len(), shown("title", 1), slot("ask", Side::Question, Length::Any));
        let cite = Slot { required: &["number"], ..said("cite", 1) };
        let intro = Slot { optional: &["company"], ..shown("intro", 1) };
        match self.form {
            Form::Pick => vec![
                title,
                shown("cases", codes),
                slot("more_cases", Side::Image, Length::Extra),
                said("names", codes),
                Slot { required: &["options"], ..ask },
            ],
            Form::Recipients => vec![
                Slot { optional: &["name", "amount", "address"], ..shown("messages", codes) },
                shown("right", codes),
                shown("wrong", codes),
                ask,
            ],
            Form::Permissions => vec![
                title,
                shown("apps", codes),
                slot("names", Side::Both, Length::Exactly(codes)),
                shown("allow", 1),
                shown("deny", 1),
                ask,
            ],
            Form::Clauses => vec![title, shown("good", codes), shown("bad", codes), said("why", codes), cite, ask],
            Form::Banner => vec![
                title,
                intro,
                shown("choices", 2),
                shown("accept", 1),
                shown("reject", 1),
                shown("good", codes - 1),
                shown("bad", codes - 1),
                said("why", codes - 1),
                said("ticked", 1),
                cite,
                ask,
            ],
            Form::Checklist => {
                vec![
                    title,
                    Slot { optional: &["number", "email"], ..shown("parts", codes) },
                    said("names", codes),
                    cite,
                    ask,
                ]
            }
            Form::Notice => vec![title, intro, shown("good", codes), shown("bad", codes), ask],
            Form::Rules => {
                let values = self.columns.iter().map(|column| slot(column, Side::Image, Length::Any));
                let fixed = [title, shown("headers", self.columns.len()), shown("rules", self.rules.len()), ask];
                fixed.into_iter().chain(values).collect()
            }
        }
    }
}
