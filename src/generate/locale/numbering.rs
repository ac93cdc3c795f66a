//! The sets of numbers that identifiers are drawn from, as a pack writes them: `{900-999}-{11-16}`.

use chrono::{Datelike, NaiveDate};
use serde::Deserialize;

use super::Formats;
use crate::base::check_digit::Check;
use crate::base::choice::choice;
use crate::base::error::{Location, Result};
use crate::base::pattern::{Choice, Pattern, Piece, SEX};
use crate::base::seed::Seed;

/// Where a check skips a symbol, a value is one of so many neighbours. Two that differ in one digit never both have it.
const CANDIDATES: u64 = 4;
/// How many values of such a scheme are tried when a pack is loaded.
const TRIED_FOR_SKIPS: u64 = 1000;

choice! {
    /// Which numbers and addresses people are given.
    pub enum Identifiers {
        /// Values outside what is issued, where the format has such a range. Others are only invalid, so that their
        /// digits without the check may be somebody's, or are not provable. A dataset's card says which.
        Reserved,
        /// Values that pass validators, and so may coincide with a real person's.
        Realistic,
    }
}

/// What an identifier may tell of its holder.
#[derive(Clone, Copy, Default)]
pub(crate) struct Holder {
    pub birth_date: NaiveDate,
    pub female: bool,
}

/// One kind of identifier, in both modes.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scheme {
    /// With none, the realistic pattern serves, and its check is made wrong.
    reserved: Option<Numbering>,
    realistic: Numbering,
    check: Option<Check>,
    /// For a second `{check}`, where that follows another rule.
    second_check: Option<Check>,
    /// Why a reserved value is outside what is issued, or that it is only invalid, for the dataset card.
    pub why: String,
}

impl Scheme {
    pub(super) fn validate(&self, location: &Location) -> Result<()> {
        let checked = |numbering: &Numbering| numbering.parts.contains(&NumberPiece::Check);
        location.require(
            self.reserved.iter().chain([&self.realistic]).any(checked) == self.check.is_some(),
            "{check} and the key `check` go together",
            "give both, or neither",
        )?;
        let safe = self.reserved.is_some() || self.check.is_some();
        location.require(
            safe,
            "this pattern could produce a real person's identifier",
            "give a `reserved` pattern, or a {check}",
        )?;
        self.check.iter().chain(&self.second_check).try_for_each(|check| check.validate(&location.key("check")))?;
        let mode = Identifiers::Realistic;
        let tried = if self.candidates(mode) > 1 { self.capacity(mode).min(TRIED_FOR_SKIPS) } else { 0 };
        location.require(
            self.capacity(mode) > 0 && (0..tried).all(|index| self.issued(mode, index, Holder::default()).is_some()),
            "`skip` rules out too many numbers",
            "start the pattern with a range of digits that the check depends on",
        )
    }

    /// How many neighbouring numbers each value is chosen from, so that one of them is issued.
    fn candidates(&self, mode: Identifiers) -> u64 {
        let has_skip = self.check.iter().chain(&self.second_check).any(Check::has_skipped_symbol);
        if has_skip && mode == Identifiers::Realistic { CANDIDATES } else { 1 }
    }

    fn numbering(&self, mode: Identifiers) -> &Numbering {
        self.reserved.as_ref().filter(|_| mode == Identifiers::Reserved).unwrap_or(&self.realistic)
    }

    /// How many different values there are, whoever holds them.
    pub fn capacity(&self, mode: Identifiers) -> u64 {
        self.numbering(mode).capacity / self.candidates(mode)
    }

    /// The value numbered `index`, below the capacity. A reserved check is wrong on purpose.
    pub fn nth(&self, mode: Identifiers, index: u64, holder: Holder) -> String {
        match self.candidates(mode) {
            1 => self.write(mode, index, holder).0,
            count => self.issued(mode, index, holder).unwrap_or_else(|| self.write(mode, index * count, holder).0),
        }
    }

    /// One of the candidates for `index` that has no skipped check. Each index starts at another, for variety.
    fn issued(&self, mode: Identifiers, index: u64, holder: Holder) -> Option<String> {
        let first = Seed::new(index).stream("candidate").below(CANDIDATES);
        let numbers = (0..CANDIDATES).map(|turn| index * CANDIDATES + (first + turn) % CANDIDATES);
        numbers.map(|number| self.write(mode, number, holder)).find(|(_, is_skipped)| !is_skipped).map(|(text, _)| text)
    }

    /// The pattern's value numbered `index`, and whether its check is one that is skipped.
    fn write(&self, mode: Identifiers, index: u64, holder: Holder) -> (String, bool) {
        let (mut text, mut rest, mut check) = (String::with_capacity(20), index, self.check.as_ref());
        let mut is_skipped = false;
        for part in &self.numbering(mode).parts {
            // A division is slow, and fixed text needs none.
            let digit;
            (digit, rest) = if part.len() == 1 { (0, rest) } else { (rest % part.len(), rest / part.len()) };
            match part {
                NumberPiece::Text(literal) => text.push_str(literal),
                NumberPiece::Ranges(ranges) => ranges.write(digit, &mut text),
                NumberPiece::BySex(forms) => {
                    let sex = if holder.female { "female" } else { "male" };
                    let own = format!("{sex}{}", holder.birth_date.year() / 100);
                    forms
                        .iter()
                        .filter(|(key, _)| own.starts_with(key))
                        .max_by_key(|(key, _)| key.len())
                        .into_iter()
                        .for_each(|(_, ranges)| ranges.write(digit, &mut text));
                }
                NumberPiece::Birth(format) => text += &holder.birth_date.format(format).to_string(),
                NumberPiece::OneRepeat => text.extend(one_repeat(digit).into_iter().map(char::from)),
                NumberPiece::Check => {
                    let fault = (mode == Identifiers::Reserved).then_some(index);
                    is_skipped |= check.is_some_and(|check| check.skips(&text));
                    let symbol = check.map_or("", |check| check.of(&text, fault));
                    text += symbol;
                    check = self.second_check.as_ref().or(check);
                }
            }
        }
        (text, is_skipped)
    }
}

/// Orders of nine digits that do not start with 0, times the pairs of places for the one that repeats.
const ONE_REPEATS: u64 = 9 * 362_880 * 45;

/// Ten digits of which exactly one stands twice, as in a German tax id.
fn one_repeat(mut index: u64) -> Vec<u8> {
    let (mut left, mut digits) = (b"1234567890".to_vec(), Vec::new());
    for choices in [9, 9, 8, 7, 6, 5, 4, 3, 2] {
        digits.push(left.remove((index % choices) as usize));
        index /= choices;
    }
    let mut pairs = (1..10).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs.nth(index as usize).into_iter().for_each(|(first, second)| digits.insert(second, digits[first]));
    digits
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Pattern")]
struct Numbering {
    parts: Vec<NumberPiece>,
    capacity: u64,
}

#[derive(Debug, PartialEq)]
enum NumberPiece {
    Text(String),
    Ranges(Ranges),
    /// Each key is `male` or `female`, perhaps with a century of birth as in `male19`. All have as many values.
    BySex(Vec<(String, Ranges)>),
    /// A format for the date of birth.
    Birth(String),
    OneRepeat,
    Check,
}

impl NumberPiece {
    fn parse(placeholder: &str) -> Result<Self, String> {
        if let Some(format) = placeholder.strip_prefix("birth:") {
            let valid = Formats::require_date_format(format, &Location::new(""));
            return valid
                .map(|()| Self::Birth(format.to_owned()))
                .map_err(|_| format!("{format} is not a format like %y%m%d"));
        }
        let Some(Choice { by, forms }) = Choice::parse(placeholder) else {
            return Ok(match placeholder {
                "check" => Self::Check,
                "one-repeat" => Self::OneRepeat,
                list => Self::Ranges(Ranges::parse(list)?),
            });
        };
        let forms = forms.into_iter().map(|(key, list)| Ok((key.to_owned(), Ranges::parse(list)?)));
        let forms = forms.collect::<Result<Vec<_>, String>>()?;
        let has = |sex| forms.iter().any(|(key, _)| key == sex);
        if by == SEX && has("male") && has("female") && forms.iter().all(|(_, one)| one.len == forms[0].1.len) {
            return Ok(Self::BySex(forms));
        }
        Err(format!(
            "{{{placeholder}}} must give each sex the same number of values, as in {{sex|male:1,3|female:2,4}}"
        ))
    }

    fn len(&self) -> u64 {
        match self {
            Self::Ranges(ranges) => ranges.len,
            Self::BySex(forms) => forms[0].1.len,
            Self::OneRepeat => ONE_REPEATS,
            Self::Text(_) | Self::Birth(_) | Self::Check => 1,
        }
    }
}

#[derive(Debug, PartialEq)]
struct Ranges {
    spans: Vec<Span>,
    len: u64,
}

/// Consecutive numbers of `digits` digits, or consecutive letters where `digits` is 0.
#[derive(Debug, PartialEq)]
struct Span {
    first: u64,
    len: u64,
    digits: usize,
}

impl Span {
    fn parse(text: &str) -> Option<Self> {
        let (low, high) = text.trim().split_once('-').unwrap_or((text.trim(), text.trim()));
        let (first, last, digits) = match (low.as_bytes(), high.as_bytes()) {
            ([a @ b'A'..=b'Z'], [b @ b'A'..=b'Z']) => (u64::from(*a), u64::from(*b), 0),
            _ if low.len() == high.len() && low.len() <= 18 => (low.parse().ok()?, high.parse().ok()?, low.len()),
            _ => return None,
        };
        Some(Self { first, len: last.checked_sub(first)? + 1, digits })
    }
}

impl Ranges {
    fn parse(list: &str) -> Result<Self, String> {
        // Rising and of one width, so that different indices never spell the same value.
        let rising = |spans: &Vec<Span>| spans.is_sorted_by(|a, b| a.digits == b.digits && a.first + a.len <= b.first);
        let spans = list.split(',').map(Span::parse).collect::<Option<Vec<_>>>().filter(rising).ok_or_else(|| {
            format!("{{{list}}} is not a rising list of ranges of one width, like {{01-04,10-49}} or {{A-Z}}")
        })?;
        Ok(Self { len: spans.iter().map(|span| span.len).sum(), spans })
    }

    fn write(&self, mut index: u64, text: &mut String) {
        for span in &self.spans {
            if index >= span.len {
                index -= span.len;
            } else if span.digits == 0 {
                return text.push(char::from((span.first + index) as u8));
            } else {
                return crate::base::text::push_digits(span.first + index, span.digits, text);
            }
        }
    }
}

impl TryFrom<Pattern> for Numbering {
    type Error = String;

    fn try_from(pattern: Pattern) -> Result<Self, String> {
        let part = |piece: &Piece| match piece {
            Piece::Text(text) => Ok(NumberPiece::Text(text.clone())),
            Piece::Placeholder(name) => NumberPiece::parse(name),
        };
        let parts = pattern.pieces().iter().map(part).collect::<Result<Vec<_>, _>>()?;
        let capacity = parts.iter().try_fold(1u64, |capacity, part| capacity.checked_mul(part.len()));
        Ok(Self { capacity: capacity.ok_or("the pattern has more than 2^64 values")?, parts })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scheme(pattern: &str, check: &str) -> Result<Scheme, toml::de::Error> {
        toml::from_str(&format!("reserved = '{pattern}'\nrealistic = '{pattern}'\nwhy = ''\n{check}"))
    }

    #[test]
    fn a_pattern_lists_each_of_its_values_once() {
        let scheme = scheme("{A-B}-{08-09,12}", "").unwrap();
        let mode = Identifiers::Reserved;
        let values: Vec<String> =
            (0..scheme.capacity(mode)).map(|index| scheme.nth(mode, index, Holder::default())).collect();
        assert_eq!(values, ["A-08", "B-08", "A-09", "B-09", "A-12", "B-12"]);
    }

    #[test]
    fn an_id_tells_its_holders_sex_and_birth_and_its_check_is_wrong_when_reserved() {
        let id = scheme("{birth:%y%m}-{sex|female19:2|male:3|female:4}{check}", "check = { weights = [1] }").unwrap();
        let holder = |year| Holder { birth_date: NaiveDate::from_ymd_opt(year, 3, 1).unwrap(), female: true };
        assert_eq!([1990, 2001].map(|year| id.nth(Identifiers::Realistic, 0, holder(year))), ["9003-26", "0103-42"]);
        assert_eq!(id.nth(Identifiers::Reserved, 0, holder(1990)), "9003-27");
    }

    #[test]
    fn a_dutch_number_passes_the_eleven_test_and_never_has_the_skipped_check() {
        let check = "check = { weights = [2, 3, 4, 5, 6, 7, 8, 9], modulus = 11, symbols = '0123456789X', skip = 'X' }";
        let id = scheme("{10000000-10019999}{check}", check).unwrap();
        id.validate(&Location::new("")).unwrap();
        for (mode, passes) in [(Identifiers::Realistic, true), (Identifiers::Reserved, false)] {
            let all: std::collections::BTreeSet<_> =
                (0..id.capacity(mode)).map(|index| id.nth(mode, index, Holder::default())).collect();
            assert!(all.len() >= 5000 && all.len() as u64 == id.capacity(mode));
            for value in all {
                let digits = value.chars().map(|c| c.to_digit(10).unwrap() as i32);
                let sum: i32 = digits.zip([9, 8, 7, 6, 5, 4, 3, 2, -1]).map(|(digit, weight)| digit * weight).sum();
                assert_eq!(sum % 11 == 0, passes, "{value}");
            }
        }
        assert!(scheme("{A-Z}{0000-9999}{check}", check).unwrap().validate(&Location::new("")).is_err());
    }

    #[test]
    fn numbers_with_one_repeat_differ_and_have_nine_digits_each() {
        let all: std::collections::BTreeSet<Vec<u8>> = (0..ONE_REPEATS).step_by(14_689).map(one_repeat).collect();
        assert_eq!(all.len() as u64, ONE_REPEATS.div_ceil(14_689));
        assert!(all.iter().all(|digits| digits[0] != b'0'
            && digits.len() == 10
            && crate::base::text::counts(digits.iter()).len() == 9));
    }

    #[test]
    fn ranges_that_could_repeat_a_value_are_refused() {
        for pattern in ["{01-20,10-30}", "{1-10}", "{9-1}", "{x}"] {
            assert!(scheme(pattern, "").is_err(), "{pattern}");
        }
    }
}
