//! Generates one month of a person's affairs, which their documents show: pay, a bill, a visit to a clinic, a parcel,
//! and the bank statement on which all of those appear.

mod dealings;
mod online;
mod statement;

use chrono::{Datelike, Months, NaiveDate};
use dealings::{Bill, Insurance, Parcel, Pay, Visit};
use online::Online;
use statement::Statement;

use super::career::{days, end_of_month};
use super::identity::NameRole;
use super::{Person, Population};
use crate::base::seed::Seed;
use crate::dataset::row::{Cents, record};
use crate::generate::locale::{AffairsWords, Holder, Identifiers, Scheme};

/// The people whom a person deals with have indices from here on, far beyond any table's.
const FIRST_CONTACT: u64 = 1 << 42;
const CONTACTS: u64 = 4;

record! {
    /// Templates reach these as `{pay.net}` and so on. Those that are optional need a pack's [`AffairsWords`].
    struct Affairs {
        online: Online,
        harmless: Harmless,
        friend: Contact,
        relative: Contact,
        doctor: Contact,
        /// Somebody who answers for a company.
        agent: Contact,
        pay: Option<Pay>,
        bill: Option<Bill>,
        visit: Option<Visit>,
        insurance: Option<Insurance>,
        parcel: Option<Parcel>,
        statement: Option<Statement>,
    }
}

impl Affairs {
    /// Whether the value that a template writes as `{key}` can be made without a pack's [`AffairsWords`].
    pub fn is_wordless(key: &str) -> bool {
        ["online.", "harmless.", "friend.", "relative.", "doctor.", "agent."].iter().any(|start| key.starts_with(start))
    }
}

record! {
    /// Somebody who is never a row of `people`.
    struct Contact {
        name: String,
        given_name: String,
        phone: String,
        email: String,
    }
}

record! {
    /// Values that look like personal data and say nothing about anybody.
    struct Harmless {
        /// Shaped like a national id.
        batch_number: String,
        /// Shaped like a card's number.
        product_code: String,
        /// Shaped like an IP address.
        version: String,
        /// Shaped like a birth date.
        founded_on: NaiveDate,
        /// An organisation's phone, e-mail address and street.
        helpline: String,
        mailbox: String,
        office_street: String,
    }
}

/// What one person's month is made from.
struct Month<'a> {
    people: &'a Population,
    words: &'a AffairsWords,
    index: u64,
    person: &'a Person,
    seed: Seed,
    /// The month is the last whole one before the recipe's day.
    first_day: NaiveDate,
}

impl Month<'_> {
    fn last_day(&self) -> NaiveDate {
        end_of_month(self.first_day)
    }

    /// A day of the month between two that are counted from 1.
    fn day(&self, name: &str, earliest: i64, latest: i64) -> NaiveDate {
        self.first_day + days(self.seed.stream(name).int(earliest, latest) - 1)
    }

    /// A share of the person's monthly pay, so that an amount suits any currency.
    fn amount(&self, name: &str, least: f64, most: f64) -> Cents {
        let monthly = self.person.finances.monthly_pay.0 as f64 * 100.0;
        Cents((monthly * self.seed.stream(name).real(least, most)).round() as i64)
    }

    fn organisation(&self, name: &str, patterns: &[crate::base::pattern::Pattern]) -> String {
        self.people.pack.life.organisation(patterns, &mut self.seed.stream(name))
    }

    /// `prefix` and a number that nobody else has.
    fn record_number(&self, prefix: &str, digits: u32) -> String {
        format!("{prefix}{}", self.people.own_number(prefix, digits, self.index))
    }
}

impl Population {
    /// The affairs of `person`, who is the person `index`. Only the harmless values depend on the `template` that
    /// shows them, so that they do not tie one document to another.
    pub fn affairs(&self, index: u64, person: &Person, template: &str) -> Affairs {
        let seed = self.seed.at(index).named("affairs");
        let first_day = self.today.with_day(1).unwrap_or(self.today) - Months::new(1);
        let [friend, relative, doctor, agent] = [0, 1, 2, 3].map(|number| self.contact(index, number));
        let month =
            self.pack.affairs.as_ref().map(|words| Month { people: self, words, index, person, seed, first_day });
        let month = month.as_ref();
        let (pay, bill, visit, parcel) =
            (month.map(Month::pay), month.map(Month::bill), month.map(Month::visit), month.map(Month::parcel));
        Affairs {
            online: online::online(self.own_number("username", 5, index), self.identifiers, seed),
            harmless: self.harmless(seed.named("harmless").named(template)),
            statement: month.map(|month| month.statement(&friend)),
            insurance: month.map(Month::insurance),
            friend,
            relative,
            doctor,
            agent,
            pay,
            bill,
            visit,
            parcel,
        }
    }

    /// A number of so many `digits` that differs between people for as long as there are enough.
    fn own_number(&self, name: &str, digits: u32, index: u64) -> u64 {
        let lowest = 10_u64.pow(digits - 1);
        lowest + self.seed.named("record numbers").named(name).permute(index, 9 * lowest)
    }

    fn contact(&self, index: u64, number: u64) -> Contact {
        let identity = self.identity(FIRST_CONTACT + index * CONTACTS + number, NameRole::Official);
        Contact {
            given_name: identity.given.written.clone(),
            name: identity.name(),
            // Helplines take the odd ones.
            phone: self.spare_phone(2 * (index * CONTACTS + number)),
            email: identity.email(),
        }
    }

    fn harmless(&self, seed: Seed) -> Harmless {
        let settings = &self.pack.settings;
        let mut random = seed.stream("numbers");
        // A number that is called harmless must be nobody's in either mode, so it is always a reserved one.
        let mut shaped_like = |scheme: &Scheme| {
            scheme.nth(Identifiers::Reserved, random.below(scheme.capacity(Identifiers::Reserved)), Holder::default())
        };
        Harmless {
            batch_number: shaped_like(&settings.identifiers.national_id),
            product_code: shaped_like(&settings.identifiers.card_number),
            version: format!("10.{}.{}.{}", random.int(1, 19), random.int(0, 9), random.int(1, 250)),
            founded_on: self.today - days(random.int(25 * 365, 70 * 365)),
            helpline: self.spare_phone(random.bits() | 1),
            mailbox: format!(
                "{}@{}",
                random.pick(&["info", "service", "office"]),
                random.pick(&settings.email.reserved)
            ),
            office_street: self.street(seed),
        }
    }
}
