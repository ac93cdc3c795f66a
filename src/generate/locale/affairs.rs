//! A pack's affairs.toml: the organisations that a person deals with, and the words on their bank statement.

use serde::Deserialize;

use super::{Grammar, MANUAL};
use crate::base::content::File;
use crate::base::error::Result;
use crate::base::pattern::Pattern;

pub(crate) const AFFAIRS_FILE: &str = "affairs.toml";

/// Each organisation's name is a pattern with `{coined}`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AffairsWords {
    pub utilities: Vec<Pattern>,
    pub clinics: Vec<Pattern>,
    pub pharmacies: Vec<Pattern>,
    pub insurers: Vec<Pattern>,
    pub couriers: Vec<Pattern>,
    /// Those that send parcels.
    pub shops: Vec<Pattern>,
    /// Those that take everyday payments.
    pub merchants: Vec<Pattern>,
    pub landlords: Vec<Pattern>,
    pub plans: Vec<String>,
    pub goods: Vec<String>,
    pub statement: StatementWords,
}

/// How a statement describes an entry. Each has `{party}`, but for `transfer`, which a person's name follows.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StatementWords {
    pub pay: Pattern,
    pub rent: Pattern,
    pub mortgage: Pattern,
    pub bill: Pattern,
    pub purchase: Pattern,
    pub transfer: String,
}

impl AffairsWords {
    pub(super) fn read(file: &File, grammar: &Grammar) -> Result<Self> {
        let words: Self = grammar.read(file, MANUAL)?;
        let location = file.location();
        for (key, names) in [
            ("utilities", &words.utilities),
            ("clinics", &words.clinics),
            ("pharmacies", &words.pharmacies),
            ("insurers", &words.insurers),
            ("couriers", &words.couriers),
            ("shops", &words.shops),
            ("merchants", &words.merchants),
            ("landlords", &words.landlords),
        ] {
            Pattern::check_all(names, &["coined"], &[], &location.key(key))?;
        }
        location.key("plans").filled(&words.plans)?;
        location.key("goods").filled(&words.goods)?;
        let StatementWords { pay, rent, mortgage, bill, purchase, .. } = &words.statement;
        for (key, text) in
            [("pay", pay), ("rent", rent), ("mortgage", mortgage), ("bill", bill), ("purchase", purchase)]
        {
            text.check(&["party"], &[], &location.key("statement").key(key))?;
        }
        Ok(words)
    }
}
