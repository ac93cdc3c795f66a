//! How a locale writes names, streets, phones, dates and numbers.

use std::fmt::Write;

use chrono::NaiveDate;
use serde::Deserialize;

use super::iban::Iban;
use crate::base::choice::choice;
use crate::base::error::{Location, Result};
use crate::base::pattern::{Pattern, SEX};
use crate::base::text;
use crate::dataset::row::Value;

choice! {
    /// What stands between a given name and a family name.
    pub(crate) enum Middle {
        /// A second given name.
        Given,
        /// The father's given name.
        Father,
        Patronymic,
        None,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Formats {
    pub name: Pattern,
    /// The name in Latin letters, where that is laid out in another way.
    pub latin_name: Option<Pattern>,
    /// A family name of two parts.
    pub family: Option<Pattern>,
    pub middle: Middle,
    pub street: Pattern,
    pub highest_house: u16,
    /// A street with its city. With none, a comma parts them.
    pub address: Option<Pattern>,
    pub iban: Option<Iban>,
    pub phone: Pattern,
    pub date: String,
    money: Pattern,
    thousands: String,
    decimal: String,
    /// Whether digits above the thousands are grouped in twos, as in India.
    #[serde(default)]
    lakhs: bool,
}

impl Formats {
    pub(super) fn validate(&self, location: &Location) -> Result<()> {
        self.name.check(&["given", "family"], &["middle", SEX], &location.key("name"))?;
        self.latin_name
            .iter()
            .try_for_each(|name| name.check(&["given", "family"], &["middle", SEX], &location.key("latin_name")))?;
        self.family.iter().try_for_each(|name| name.check(&["family", "second"], &[], &location.key("family")))?;
        location.key("highest_house").within(self.highest_house, 1, u16::MAX)?;
        self.street.check(&["number", "street"], &[], &location.key("street"))?;
        self.address.iter().try_for_each(|both| both.check(&["street", "city"], &[], &location.key("address")))?;
        self.phone.check(&["line"], &["area"], &location.key("phone"))?;
        self.money.check(&["amount"], &[], &location.key("money"))?;
        Self::require_date_format(&self.date, &location.key("date"))
    }

    pub fn require_date_format(format: &str, location: &Location) -> Result<()> {
        let formats_a_date = write!(String::new(), "{}", NaiveDate::default().format(format)).is_ok();
        location.require(formats_a_date, "not a date format", "use %Y, %m and %d, as in \"%d/%m/%Y\"")
    }

    fn grouped(&self, amount: i64) -> String {
        text::grouped_by(amount.unsigned_abs(), &self.thousands, if self.lakhs { 2 } else { 3 })
    }

    /// `value` as somebody would type it on a form; empty for anything but a single value.
    pub fn write(&self, value: &Value<'_>) -> String {
        match value {
            Value::Text(text) => (*text).to_owned(),
            Value::Date(date) => date.format(&self.date).to_string(),
            Value::Money(amount) => self.money.fill(&[("amount", &self.grouped(*amount))]),
            Value::Cents(cents) => {
                let amount = format!("{}{}{:02}", self.grouped(cents / 100), self.decimal, cents % 100);
                self.money.fill(&[("amount", &amount)])
            }
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:.2}").replace('.', &self.decimal),
            Value::Null | Value::Bool(_) | Value::Bytes(_) | Value::Floats(_) | Value::Many(_) => String::new(),
        }
    }
}
