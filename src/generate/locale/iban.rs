//! An IBAN, made of a person's own bank code and account number.

use serde::Deserialize;

use super::Identifiers;
use crate::base::check_digit::modulo_97;
use crate::base::error::Location;
use crate::base::pattern::Pattern;

/// Never the check digits of a real IBAN, which run from 02 to 98.
const UNISSUED_CHECK: &str = "00";

/// A pack writes it as in `DE{check}{routing}{account}`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Iban {
    country: String,
    /// What follows the check digits.
    account: Pattern,
}

impl TryFrom<String> for Iban {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let unlike = || format!("{pattern:?} is not a pattern like \"DE{{check}}{{routing}}{{account}}\"");
        let (country, rest) = pattern.split_once("{check}").ok_or_else(unlike)?;
        let account = Pattern::try_from(rest.to_owned()).map_err(|_| unlike())?;
        let optional: &[&str] = if ["ES", "FR"].contains(&country) { &["key"] } else { &[] };
        let is_country = country.len() == 2 && country.bytes().all(|letter| letter.is_ascii_uppercase());
        if !is_country || account.check(&["routing", "account"], optional, &Location::new("")).is_err() {
            return Err(unlike());
        }
        Ok(Self { country: country.to_owned(), account })
    }
}

impl Iban {
    pub fn of(&self, routing: &str, account: &str, mode: Identifiers) -> String {
        let [routing, account] = [routing, account].map(|text| text.replace(|c: char| !c.is_ascii_alphanumeric(), ""));
        let key = match self.country.as_str() {
            "ES" => format!("{}{}", spanish_digit(&routing), spanish_digit(&account)),
            "FR" => format!("{:02}", 97 - modulo_97(format!("{routing}{account}00").chars())),
            _ => String::new(),
        };
        let (country, rest) =
            (&self.country, self.account.fill(&[("routing", &routing), ("account", &account), ("key", &key)]));
        match mode {
            Identifiers::Reserved => format!("{country}{UNISSUED_CHECK}{rest}"),
            Identifiers::Realistic => {
                let check = 98 - modulo_97(format!("{rest}{country}00").chars());
                format!("{country}{check:02}{rest}")
            }
        }
    }
}

/// One of the two control digits of a Spanish account.
fn spanish_digit(number: &str) -> u32 {
    const WEIGHTS_FROM_THE_RIGHT: [u32; 10] = [6, 3, 7, 9, 10, 5, 8, 4, 2, 1];
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10));
    match digits.zip(WEIGHTS_FROM_THE_RIGHT).map(|(digit, weight)| digit * weight).sum::<u32>() % 11 {
        rest @ (0 | 1) => rest,
        rest => 11 - rest,
    }
}
