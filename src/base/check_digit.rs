//! Check characters, as a locale pack or the vocabulary of identifiers describes them.

use std::sync::OnceLock;

use serde::Deserialize;

use crate::base::error::{Location, Result};
use crate::base::text::push_digits;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Method {
    /// The remainder of a weighted sum of the digits, or with no weights of the number itself.
    #[default]
    Remainder,
    Verhoeff,
    /// ISO 7064's MOD 11,10.
    Iso7064,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Check {
    method: Method,
    /// Repeated leftwards from the digit next to the check.
    weights: Vec<u8>,
    /// Whether a product counts as the sum of its digits, as in Luhn's scheme.
    sum_digits: bool,
    modulus: u32,
    /// The character for each remainder. With none, the check is what the remainder lacks of the modulus.
    symbols: String,
    /// One of `symbols`. A number that would have it is never issued.
    skip: Option<char>,
    /// Every check that there can be, in order. Each reserved identifier needs it.
    #[serde(skip)]
    alphabet: OnceLock<Vec<String>>,
    /// For each outcome, its check and the place in the alphabet that follows it.
    #[serde(skip)]
    by_outcome: OnceLock<Vec<(String, usize)>>,
}

impl Default for Check {
    fn default() -> Self {
        Self {
            method: Method::Remainder,
            weights: Vec::new(),
            sum_digits: false,
            modulus: 10,
            symbols: String::new(),
            skip: None,
            alphabet: OnceLock::new(),
            by_outcome: OnceLock::new(),
        }
    }
}

impl Check {
    pub fn validate(&self, location: &Location) -> Result<()> {
        location.key("modulus").within(self.modulus, 2, 1000)?;
        let is_listed = self.skip.is_none_or(|skip| self.symbols.contains(skip));
        location.key("skip").require(
            is_listed,
            "this is not one of the `symbols`",
            "give its remainder a symbol such as X",
        )?;
        let listed = self.symbols.chars().count();
        let fits = listed == 0 || (listed == self.modulus as usize && self.alphabet().len() > 1);
        location.key("symbols").require(
            fits,
            "the number of symbols differs from the modulus",
            "give one symbol for each remainder",
        )
    }

    /// The check for the digits in `before`. With a `fault`, it is one of the wrong ones.
    pub fn of(&self, before: &str, fault: Option<u64>) -> &str {
        let (right, next) = &self.by_outcome()[self.outcome(before) as usize];
        let Some(fault) = fault else { return right };
        let all = self.alphabet();
        &all[(next + (fault % (all.len() as u64 - 1)) as usize) % all.len()]
    }

    /// What stands before the check that ends `value`, if that check is right.
    pub fn strip<'a>(&self, value: &'a str) -> Option<&'a str> {
        let (before, check) = value.split_at_checked(value.len().checked_sub(self.width())?)?;
        let outcome = self.outcome(before);
        let is_right = match self.listed_symbol(outcome) {
            Some(symbol) => check.chars().eq([symbol]),
            None => check.parse() == Ok(self.number(outcome)),
        };
        is_right.then_some(before)
    }

    pub fn has_skipped_symbol(&self) -> bool {
        self.skip.is_some()
    }

    /// Whether no number that starts with `before` is issued.
    pub fn skips(&self, before: &str) -> bool {
        self.skip.is_some() && self.listed_symbol(self.outcome(before)) == self.skip
    }

    /// About how often a random number passes.
    pub fn chance(&self) -> f64 {
        f64::from(self.modulus).recip()
    }

    /// The remainder, or with another method the check digit itself.
    fn outcome(&self, before: &str) -> u32 {
        let digits = before.bytes().filter(u8::is_ascii_digit).map(|digit| u32::from(digit - b'0'));
        match self.method {
            Method::Remainder => self.remainder(digits),
            Method::Verhoeff => verhoeff(digits),
            Method::Iso7064 => {
                let step = |product: u32, digit: u32| ((product + digit + 9) % 10 + 1) * 2 % 11;
                (11 - digits.fold(10, step)) % 10
            }
        }
    }

    fn remainder(&self, digits: impl DoubleEndedIterator<Item = u32>) -> u32 {
        if self.weights.is_empty() {
            return digits.fold(0, |rest, digit| (rest * 10 + digit) % self.modulus);
        }
        let products = digits.rev().zip(self.weights.iter().cycle()).map(|(digit, weight)| digit * u32::from(*weight));
        let terms = products.map(|product| if self.sum_digits { product / 10 + product % 10 } else { product });
        terms.sum::<u32>() % self.modulus
    }

    fn symbol(&self, outcome: u32) -> String {
        match self.listed_symbol(outcome) {
            Some(symbol) => symbol.into(),
            None => {
                let mut digits = String::new();
                push_digits(self.number(outcome).into(), self.width(), &mut digits);
                digits
            }
        }
    }

    fn listed_symbol(&self, outcome: u32) -> Option<char> {
        self.symbols.chars().nth(outcome as usize).filter(|_| matches!(self.method, Method::Remainder))
    }

    /// The check where no symbols are listed.
    fn number(&self, outcome: u32) -> u32 {
        match self.method {
            Method::Remainder => (self.modulus - outcome) % 10u32.pow(self.width() as u32),
            Method::Verhoeff | Method::Iso7064 => outcome,
        }
    }

    /// How many characters the check has.
    fn width(&self) -> usize {
        match self.method {
            Method::Remainder if self.symbols.is_empty() => (self.modulus - 1).ilog10() as usize + 1,
            _ => 1,
        }
    }

    fn alphabet(&self) -> &[String] {
        self.alphabet.get_or_init(|| {
            let mut all: Vec<String> = (0..self.modulus).map(|remainder| self.symbol(remainder)).collect();
            all.retain(|symbol| !symbol.chars().eq(self.skip));
            all.sort_unstable();
            all.dedup();
            all
        })
    }

    fn by_outcome(&self) -> &[(String, usize)] {
        self.by_outcome.get_or_init(|| {
            let outcomes = if matches!(self.method, Method::Remainder) { self.modulus } else { 10 };
            let with_next = |right: String| {
                let next = self.alphabet().partition_point(|symbol| *symbol <= right);
                (right, next)
            };
            (0..outcomes).map(|outcome| with_next(self.symbol(outcome))).collect()
        })
    }
}

/// The remainder that an IBAN is checked by. A letter counts as the two digits 10 to 35.
pub(crate) fn modulo_97(characters: impl Iterator<Item = char>) -> u32 {
    let values = characters.filter_map(|c| c.to_digit(36));
    values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97)
}

/// In the symmetries of a pentagon, 0 to 4 are turns and 5 to 9 are flips.
fn verhoeff(digits: impl DoubleEndedIterator<Item = u32>) -> u32 {
    const SHUFFLE: [u32; 10] = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];
    let compose = |a: u32, b: u32| (if a < 5 { a + b } else { a + 10 - b }) % 5 + 5 * u32::from((a < 5) != (b < 5));
    let shuffled = |(times, digit): (usize, u32)| (0..=times % 8).fold(digit, |digit, _| SHUFFLE[digit as usize]);
    let product = digits.rev().enumerate().map(shuffled).fold(0, compose);
    if product < 5 { (5 - product) % 5 } else { product }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_gives_its_textbook_example_and_never_that_when_it_is_to_be_wrong() {
        for (check, before, right) in [
            ("weights = [2, 1]\nsum_digits = true", "7992739871", "3"),
            ("method = 'verhoeff'", "236", "3"),
            ("method = 'iso7064'", "0794", "5"),
            ("modulus = 23\nsymbols = 'TRWAGMYFPDXBNJZSQVHLCKE'", "12345678", "Z"),
            ("modulus = 97", "2 95 10 99 126 111", "93"),
        ] {
            let check: Check = toml::from_str(check).unwrap();
            assert_eq!(check.of(before, None), right);
            assert!((0..200).all(|fault| check.of(before, Some(fault)) != right));
            assert_eq!(check.strip(&format!("{before}{right}")), Some(before));
            assert_eq!(check.strip(&format!("{before}{}", check.of(before, Some(0)))), None);
        }
    }
}
