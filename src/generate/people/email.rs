//! Writes e-mail addresses. Each spells out a number that nobody else has, which makes it unique and hard to guess.

use std::ops::Range;

use crate::base::text::push_digits;
use crate::generate::locale::Identifiers;

pub(super) const EMAIL_NUMBERS: u64 = 80_000_000;
/// Without the letters that are easily misread, or that would spell rude words.
const CONSONANTS: &[u8] = b"bdjkmnrstvw";
const VOWELS: &[u8] = b"aeiou";

#[derive(Clone, Copy)]
enum Part {
    /// What follows from the person's name.
    Stem,
    Mark(char),
    /// So many, starting with 2 to 9, since a 0 or a 1 after a name reads as one of its letters.
    Digits(u32),
    Syllables(u32),
}

use Part::{Digits, Mark, Stem, Syllables};

const RESERVED: &[&[Part]] = &[&[Stem, Digits(8)]];
/// Each has another count of digits, so that no two can give the same address. The last takes the numbers that are left.
const REALISTIC: &[&[Part]] = &[
    &[Stem, Digits(7)],
    &[Stem, Mark('.'), Syllables(3), Digits(2)],
    &[Syllables(2), Mark('.'), Stem, Digits(4)],
    &[Stem, Mark('.'), Syllables(4)],
    &[Stem, Digits(3), Mark('.'), Syllables(3)],
];

impl Part {
    /// How many ways there are to write it.
    fn capacity(self) -> u64 {
        match self {
            Stem | Mark(_) => 1,
            Digits(count) => 8 * 10_u64.pow(count - 1),
            Syllables(count) => ((CONSONANTS.len() * VOWELS.len()) as u64).pow(count),
        }
    }
}

/// The style that writes `number`, and the numbers that it can write.
fn style_of(number: u64, identifiers: Identifiers) -> (&'static [Part], Range<u64>) {
    let mut start = 0;
    for style in if identifiers == Identifiers::Reserved { RESERVED } else { REALISTIC } {
        let end = start + style.iter().map(|part| part.capacity()).product::<u64>();
        if number < end {
            return (style, start..end);
        }
        start = end;
    }
    unreachable!("the styles can write every number")
}

/// The numbers whose addresses have the same style as that of `number`.
pub(super) fn numbers_like(number: u64, identifiers: Identifiers) -> Range<u64> {
    let numbers = style_of(number, identifiers).1;
    numbers.start..numbers.end.min(EMAIL_NUMBERS)
}

/// `number` is below [`EMAIL_NUMBERS`].
pub(super) fn address(stem: [&str; 3], number: u64, domain: &str, identifiers: Identifiers) -> String {
    let (style, numbers) = style_of(number, identifiers);
    let (mut address, mut rest) = (String::with_capacity(64), number - numbers.start);
    for part in style {
        let mut own = rest % part.capacity();
        rest /= part.capacity();
        match *part {
            Stem => stem.iter().for_each(|piece| address.push_str(piece)),
            Mark(mark) => address.push(mark),
            Digits(count) => push_digits(2 * 10_u64.pow(count - 1) + own, 1, &mut address),
            Syllables(count) => {
                for letters in [CONSONANTS, VOWELS].repeat(count as usize) {
                    address.push(letters[own as usize % letters.len()].into());
                    own /= letters.len() as u64;
                }
            }
        }
    }
    address.push('@');
    address + domain
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, HashSet};

    use super::*;

    #[test]
    fn one_name_gets_another_realistic_address_from_every_number_in_five_styles() {
        let numbers = (0..EMAIL_NUMBERS).step_by(797).chain([EMAIL_NUMBERS - 1]);
        let all: Vec<String> = numbers.map(|one| address(["a", ".", "b"], one, "c", Identifiers::Realistic)).collect();
        assert_eq!(all.iter().collect::<HashSet<_>>().len(), all.len());
        let digits: BTreeSet<usize> = all.iter().map(|one| one.matches(char::is_numeric).count()).collect();
        assert_eq!(digits, BTreeSet::from([0, 2, 3, 4, 7]));
    }
}
