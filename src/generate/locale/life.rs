//! A pack's life.toml: streets, organisations, schooling, work, borrowing and health.

use serde::Deserialize;

use super::{Grammar, MANUAL};
use crate::base::content::File;
use crate::base::error::{Location, Result, suggest};
use crate::base::pattern::{Pattern, SEX};
use crate::base::seed::Stream;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Life {
    pub streets: Vec<String>,
    pub units: Vec<Pattern>,
    /// Parts of a town, where an address names one.
    #[serde(default)]
    pub districts: Vec<String>,
    /// Invented words that organisations are named after.
    coined: Vec<String>,
    pub banks: Vec<Pattern>,
    pub countries: Vec<String>,
    pub relationships: Vec<Pattern>,
    pub desks: Vec<String>,
    pub channels: Vec<String>,
    /// With none, people have no health data.
    #[serde(default)]
    pub conditions: Vec<HealthCondition>,
    /// The first is the one that everybody has.
    pub degrees: Vec<Degree>,
    pub occupations: Vec<Occupation>,
    pub loans: Vec<Loan>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HealthCondition {
    pub name: String,
    pub medication: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Degree {
    id: String,
    name: String,
    earlier: Option<EarlierName>,
    /// At graduation.
    pub age: i64,
    pub schools: Vec<Pattern>,
}

/// What was awarded in a degree's place until the year before `before`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EarlierName {
    before: i64,
    name: String,
}

impl Degree {
    pub fn name_in(&self, year: i64) -> &str {
        self.earlier.as_ref().filter(|earlier| year < earlier.before).map_or(&self.name, |earlier| &earlier.name)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Occupation {
    /// From junior to senior.
    pub titles: Vec<Pattern>,
    degree: String,
    /// Where `degree` stands in [`Life::degrees`].
    #[serde(skip)]
    pub level: usize,
    pub field: String,
    /// Yearly pay at the start and at the top of the career.
    pub income: [f64; 2],
    pub employers: Vec<Pattern>,
    pub duties: Vec<Pattern>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Loan {
    pub purpose: String,
    /// The least and the most, as shares of yearly income.
    pub share: [f64; 2],
    pub months: Vec<u16>,
    /// The least and the most, in percent a year.
    pub rate: [f64; 2],
    pub details: Vec<Pattern>,
    /// Whether it pays off debts, which its applicant then has.
    #[serde(default)]
    pub repays_debt: bool,
}

impl Life {
    pub(super) fn read(file: &File, grammar: &Grammar) -> Result<Self> {
        let mut life: Self = grammar.read(file, MANUAL)?;
        let location = file.location();
        let lists = [
            ("streets", &life.streets),
            ("coined", &life.coined),
            ("countries", &life.countries),
            ("desks", &life.desks),
            ("channels", &life.channels),
        ];
        lists.iter().try_for_each(|(key, list)| location.key(key).filled(list))?;
        let gendered = |texts: &[Pattern], location: Location| Pattern::check_all(texts, &[], &[SEX], &location);
        gendered(&life.relationships, location.key("relationships"))?;
        Pattern::check_all(&life.units, &["unit"], &[], &location.key("units"))?;
        Pattern::check_all(&life.banks, &["coined"], &[], &location.key("banks"))?;
        location.key("occupations").filled(&life.occupations)?;
        location.key("loans").filled(&life.loans)?;
        for (at, degree) in life.degrees.iter().enumerate() {
            let location = location.entry("degrees", at);
            location.key("age").within(degree.age, 14, 40)?;
            Pattern::check_all(&degree.schools, &["coined"], &[], &location.key("schools"))?;
        }
        for (at, occupation) in life.occupations.iter_mut().enumerate() {
            let location = location.entry("occupations", at);
            let ids = || life.degrees.iter().map(|degree| &degree.id);
            let unknown = || location.key("degree").error("no such degree", suggest(&occupation.degree, ids()));
            occupation.level = ids().position(|id| *id == occupation.degree).ok_or_else(unknown)?;
            gendered(&occupation.titles, location.key("titles"))?;
            gendered(&occupation.duties, location.key("duties"))?;
            occupation.income.iter().try_for_each(|pay| location.key("income").within(*pay, 1000.0, 1e12))?;
            Pattern::check_all(&occupation.employers, &["coined"], &[], &location.key("employers"))?;
        }
        for (at, loan) in life.loans.iter().enumerate() {
            let location = location.entry("loans", at);
            location.key("months").filled(&loan.months)?;
            gendered(&loan.details, location.key("details"))?;
            loan.months.iter().try_for_each(|months| location.key("months").within(*months, 1, 600))?;
            loan.share.iter().try_for_each(|share| location.key("share").within(*share, 0.001, 20.0))?;
            loan.rate.iter().try_for_each(|rate| location.key("rate").within(*rate, 0.01, 200.0))?;
        }
        Ok(life)
    }

    /// The invented words that organisations are named after.
    pub fn coined(&self) -> &[String] {
        &self.coined
    }

    /// The name of an invented organisation, after one of `patterns`.
    pub fn organisation(&self, patterns: &[Pattern], random: &mut Stream) -> String {
        random.pick(patterns).fill(&[("coined", random.pick(&self.coined).as_str())])
    }
}
