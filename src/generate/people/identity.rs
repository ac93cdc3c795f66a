//! Generates names, e-mail addresses, phones and identifiers. A seeded permutation of the index keeps each unique.

use std::ops::Range;

use super::email::{self, EMAIL_NUMBERS};
use super::person::Sex;
use super::{NAMES_PER_PERSON, Population};
use crate::base::pattern::{Pattern, SEX};
use crate::base::seed::Seed;
use crate::generate::locale::{Holder, Identifiers, Middle, Name, Scheme, Spelling, Town};

/// Whose name is wanted: the person's, or that of someone named on their forms. All draw from one permutation, so no
/// two of them share a name or an e-mail address.
#[derive(Clone, Copy)]
pub(super) enum NameRole {
    Person,
    FirstReference,
    SecondReference,
    Official,
}

/// The first `people` come in groups of `size` who have one name. The last group takes those that are left over too.
#[derive(Clone, Copy)]
pub(crate) struct Namesakes {
    pub size: u64,
    pub people: u64,
}

impl Namesakes {
    /// The group of the person `index`, who must be one of those people.
    pub fn group_of(self, index: u64) -> Range<u64> {
        let last = (self.people / self.size).saturating_sub(1);
        let number = (index / self.size).min(last);
        number * self.size..if number == last { self.people } else { (number + 1) * self.size }
    }
}

pub(super) struct Identity<'a> {
    pub sex: Sex,
    pub given: &'a str,
    pub middle: Option<&'a str>,
    pub family: String,
    pub name: String,
    /// Empty unless the role is [`NameRole::Person`].
    pub latin_name: String,
    pub email: String,
    /// The parts of that address which follow from the name, its number, and its domain.
    email_parts: ([&'a str; 3], u64, &'a str),
}

impl Population {
    pub(super) fn identity(&self, index: u64, role: NameRole) -> Identity<'_> {
        let names = &self.pack.names;
        let settings = &self.pack.settings;
        let slot = index * NAMES_PER_PERSON + role as u64;
        let name_slot = match (self.namesakes, role) {
            (Some(all), NameRole::Person) if index < all.people => all.group_of(index).start * NAMES_PER_PERSON,
            _ => slot,
        };
        let pair = self.seed.named("name").permute(name_slot, names.capacity());
        let families = names.family.len() as u64;
        let given = (pair / families) as usize;
        let family = &names.family[(pair % families) as usize];
        let (sex, given) = match names.female.get(given) {
            Some(name) => (Sex::Female, name),
            None => (Sex::Male, &names.male[given - names.female.len()]),
        };

        let female = sex == Sex::Female;
        let seed = self.seed.at(name_slot);
        let formats = &settings.formats;
        let (given, family) = (given.of(female), family.of(female));
        let middle = match formats.middle {
            Middle::Given => Some(if female { &names.female } else { &names.male }),
            Middle::Father => Some(&names.male),
            Middle::Patronymic => Some(&names.patronymics),
            Middle::None => None,
        };
        let middle = middle.map(|list| another(list, given, female, seed.named("middle")));
        let second = another(&names.family, family, female, seed.named("second"));
        let spell = |pattern: &Pattern, form: fn(&Spelling) -> &str| {
            let parts = [("family", form(family)), ("second", form(second))];
            let family = formats.family.as_ref().map_or(form(family).to_owned(), |pattern| pattern.fill(&parts));
            let parts =
                [("given", form(given)), ("middle", middle.map_or("", form)), ("family", &family), (SEX, sex.into())];
            (pattern.fill(&parts), family)
        };
        let (name, family_name) = spell(&formats.name, |name| &name.written);

        let mut random = self.seed.at(slot).stream("email");
        let (first, last) = (given.ascii.as_str(), family.ascii.as_str());
        let stem = match random.below(4) {
            0 | 1 => [first, ".", last],
            2 => [first, "", last],
            // In a sans-serif font a lone l cannot be told from a capital I.
            _ if first.starts_with('l') => [first, ".", last],
            _ => [first.get(..1).unwrap_or(""), "", last],
        };
        let number = self.seed.named("email").permute(slot, EMAIL_NUMBERS);
        let domain = random.pick(match self.identifiers {
            Identifiers::Reserved => &settings.email.reserved,
            Identifiers::Realistic => &settings.email.realistic,
        });
        let latin = || spell(formats.latin_name.as_ref().unwrap_or(&formats.name), |name| &name.latin).0;
        Identity {
            sex,
            given: &given.written,
            middle: middle.map(|middle| middle.written.as_str()),
            family: family_name,
            name,
            latin_name: if matches!(role, NameRole::Person) { latin() } else { String::new() },
            email: email::address(stem, number, domain, self.identifiers),
            email_parts: (stem, number, domain),
        }
    }

    /// Addresses that the person `index` might have had: with their name, domain and style, and another number.
    pub fn emails_like(&self, index: u64) -> impl Iterator<Item = String> {
        let (stem, own, domain) = self.identity(index, NameRole::Person).email_parts;
        let (numbers, seed) = (email::numbers_like(own, self.identifiers), self.seed.at(index).named("other emails"));
        let count = numbers.end - numbers.start;
        let others =
            (0..count).map(move |turn| numbers.start + seed.permute(turn, count)).filter(move |one| *one != own);
        others.map(move |number| email::address(stem, number, domain, self.identifiers))
    }

    /// A phone number, and a town in its area code. The area is drawn before the town, so that every number can be
    /// used. It is drawn from the reserved range in both identifier modes, so that the mode does not change anyone's
    /// town.
    pub(super) fn phone_and_town(&self, index: u64) -> (String, &Town) {
        let areas = &self.pack.areas;
        let settings = &self.pack.settings;
        let scheme = &settings.identifiers.phone;
        let lines = scheme.capacity(Identifiers::Reserved);
        let slots = lines.saturating_mul(areas.len() as u64);
        let slot = self.seed.named("phone").permute(index, slots);
        let area = &areas[(slot / lines) as usize];
        let index_in_area = index / slots * lines + slot % lines;
        let line = self.seed.named("line").named(&area.code).permute(index_in_area, scheme.capacity(self.identifiers));
        let line = scheme.nth(self.identifiers, line, Holder::default());
        let phone = settings.formats.phone.fill(&[("area", &area.code), ("line", &line)]);
        (phone, self.seed.at(index).stream("town").pick(&area.towns))
    }

    /// A phone number for somebody who is no row of `people`. These are taken from the far end of the order in which
    /// people get theirs, so none is a person's until half of all numbers are used.
    pub(super) fn spare_phone(&self, number: u64) -> String {
        let lines = self.pack.settings.identifiers.phone.capacity(Identifiers::Reserved);
        let slots = lines.saturating_mul(self.pack.areas.len() as u64);
        self.phone_and_town(slots - 1 - number % slots.div_ceil(2)).0
    }

    /// The identifier of the person `index` in the column `column`.
    pub(super) fn number(&self, column: &str, scheme: &Scheme, index: u64, holder: Holder) -> String {
        scheme.nth(self.identifiers, self.seed.named(column).permute(index, scheme.capacity(self.identifiers)), holder)
    }
}

/// One of `names` that is not `taken`.
fn another<'a>(names: &'a [Name], taken: &Spelling, female: bool, seed: Seed) -> &'a Spelling {
    let at = seed.stream("name").below(names.len() as u64) as usize;
    names[(at + usize::from(names[at].of(female).written == taken.written)) % names.len()].of(female)
}
