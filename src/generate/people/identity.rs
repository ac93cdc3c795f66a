//! Generates names, e-mail addresses, phones and identifiers. A seeded permutation of the index keeps each unique.

use std::ops::Range;

use super::email::{self, EMAIL_NUMBERS};
use super::person::Sex;
use super::{NAMES_PER_PERSON, Population, shuffles};
use crate::base::pattern::{Pattern, SEX};
use crate::base::seed::Seed;
use crate::generate::locale::{Area, Holder, Identifiers, Middle, Name, Scheme, Spelling};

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

/// What shuffles the phone numbers within each area.
pub(super) struct LineSeeds {
    of_area: Vec<Seed>,
    /// It differs if any of the others does.
    of_all: Seed,
}

impl LineSeeds {
    pub fn new(people: Seed, areas: &[Area]) -> Self {
        let seed = people.named("line");
        Self {
            of_area: areas.iter().map(|area| seed.named(&area.code)).collect(),
            of_all: areas.iter().fold(seed, |all, area| all.named(&area.code)),
        }
    }
}

/// Somebody's sex and names. What is spelt from them is made on demand.
pub(super) struct Identity<'a> {
    pub sex: Sex,
    pub given: &'a Spelling,
    family: &'a Spelling,
    people: &'a Population,
    /// The place of the e-mail address among all, and that of the name, which namesakes share.
    slot: u64,
    name_slot: u64,
}

impl<'a> Identity<'a> {
    pub fn middle(&self) -> Option<&'a Spelling> {
        let (pack, female) = (&self.people.pack, self.sex == Sex::Female);
        let list = match pack.settings.formats.middle {
            Middle::Given if female => &pack.names.female,
            Middle::Given | Middle::Father => &pack.names.male,
            Middle::Patronymic => &pack.names.patronymics,
            Middle::None => return None,
        };
        Some(another(list, self.given, female, self.people.seed.at(self.name_slot).named("middle")))
    }

    pub fn family_name(&self) -> String {
        self.family_in(|name| &name.written)
    }

    pub fn name(&self) -> String {
        self.name_in(&self.people.pack.settings.formats.name, |name| &name.written)
    }

    pub fn latin_name(&self) -> String {
        let formats = &self.people.pack.settings.formats;
        self.name_in(formats.latin_name.as_ref().unwrap_or(&formats.name), |name| &name.latin)
    }

    fn family_in(&self, form: fn(&Spelling) -> &str) -> String {
        let Population { pack, seed, .. } = self.people;
        let Some(pattern) = &pack.settings.formats.family else { return form(self.family).to_owned() };
        let seed = seed.at(self.name_slot).named("second");
        let second = another(&pack.names.family, self.family, self.sex == Sex::Female, seed);
        pattern.fill(&[("family", form(self.family)), ("second", form(second))])
    }

    fn name_in(&self, pattern: &Pattern, form: fn(&Spelling) -> &str) -> String {
        let (middle, family) = (self.middle().map_or("", form), self.family_in(form));
        pattern.fill(&[("given", form(self.given)), ("middle", middle), ("family", &family), (SEX, self.sex.into())])
    }

    pub fn email(&self) -> String {
        let (stem, number, domain) = self.email_parts();
        email::address(stem, number, domain, self.people.identifiers)
    }

    /// The parts of the address which follow from the name, its number, and its domain.
    fn email_parts(&self) -> ([&'a str; 3], u64, &'a str) {
        let Population { pack, seed, identifiers, .. } = self.people;
        let mut random = seed.at(self.slot).stream("email");
        let (first, last) = (self.given.ascii.as_str(), self.family.ascii.as_str());
        let stem = match random.below(4) {
            0 | 1 => [first, ".", last],
            2 => [first, "", last],
            // In a sans-serif font a lone l cannot be told from a capital I.
            _ if first.starts_with('l') => [first, ".", last],
            _ => [first.get(..1).unwrap_or(""), "", last],
        };
        let domain = random.pick(match identifiers {
            Identifiers::Reserved => &pack.settings.email.reserved,
            Identifiers::Realistic => &pack.settings.email.realistic,
        });
        (stem, permute_slot(seed.named("email"), self.slot, EMAIL_NUMBERS), domain)
    }
}

impl Population {
    pub(super) fn identity(&self, index: u64, role: NameRole) -> Identity<'_> {
        let names = &self.pack.names;
        let slot = index * NAMES_PER_PERSON + role as u64;
        let name_slot = match (self.namesakes, role) {
            (Some(all), NameRole::Person) if index < all.people => all.group_of(index).start * NAMES_PER_PERSON,
            _ => slot,
        };
        let pair = permute_slot(self.seed.named("name"), name_slot, names.capacity());
        let families = names.family.len() as u64;
        let given = (pair / families) as usize;
        let family = &names.family[(pair % families) as usize];
        let (sex, given) = match names.female.get(given) {
            Some(name) => (Sex::Female, name),
            None => (Sex::Male, &names.male[given - names.female.len()]),
        };
        let female = sex == Sex::Female;
        Identity { sex, given: given.of(female), family: family.of(female), people: self, slot, name_slot }
    }

    /// Addresses that the person `index` might have had: with their name, domain and style, and another number.
    pub fn emails_like(&self, index: u64) -> impl Iterator<Item = String> {
        let (stem, own, domain) = self.identity(index, NameRole::Person).email_parts();
        let (numbers, seed) = (email::numbers_like(own, self.identifiers), self.seed.at(index).named("other emails"));
        let count = numbers.end - numbers.start;
        let others =
            (0..count).map(move |turn| numbers.start + seed.permute(turn, count)).filter(move |one| *one != own);
        others.map(move |number| email::address(stem, number, domain, self.identifiers))
    }

    /// How many reserved phone numbers an area has, and how many all areas have.
    fn phone_counts(&self) -> (u64, u64) {
        let lines = self.pack.settings.identifiers.phone.capacity(Identifiers::Reserved);
        (lines, lines.saturating_mul(self.pack.areas.len() as u64))
    }

    /// The place of a person's phone among all, which decides their area. The area is drawn before the town, so that
    /// every number can be used. It is drawn from the reserved range in both identifier modes, so that the mode does not
    /// change anyone's town.
    pub(super) fn phone_slot(&self, index: u64) -> u64 {
        shuffles::permute(self.seed.named("phone"), index, [1, 0], self.phone_counts().1)
    }

    pub(super) fn area(&self, phone_slot: u64) -> &Area {
        &self.pack.areas[(phone_slot / self.phone_counts().0) as usize]
    }

    pub(super) fn phone(&self, index: u64, phone_slot: u64) -> String {
        let ((lines, slots), area, settings) = (self.phone_counts(), self.area(phone_slot), &self.pack.settings);
        let scheme = &settings.identifiers.phone;
        let capacity = scheme.capacity(self.identifiers);
        let shuffle_of = |person: u64| {
            let slot = self.phone_slot(person);
            (self.line_seeds.of_area[(slot / lines) as usize], person / slots * lines + slot % lines)
        };
        let line =
            shuffles::permute_by((self.line_seeds.of_all, [capacity, lines, slots]), index, capacity, shuffle_of);
        let line = scheme.nth(self.identifiers, line, Holder::default());
        settings.formats.phone.fill(&[("area", &area.code), ("line", &line)])
    }

    /// A phone number for somebody who is no row of `people`. These are taken from the far end of the order in which
    /// people get theirs, so none is a person's until half of all numbers are used.
    pub(super) fn spare_phone(&self, number: u64) -> String {
        let slots = self.phone_counts().1;
        let index = slots - 1 - number % slots.div_ceil(2);
        self.phone(index, self.phone_slot(index))
    }

    /// The identifier of the person `index` in the column `column`.
    #[inline(always)]
    pub(super) fn number(&self, column: &str, scheme: &Scheme, index: u64, holder: Holder) -> String {
        let place = shuffles::permute(self.seed.named(column), index, [1, 0], scheme.capacity(self.identifiers));
        scheme.nth(self.identifiers, place, holder)
    }
}

fn permute_slot(seed: Seed, slot: u64, len: u64) -> u64 {
    shuffles::permute(seed, slot / NAMES_PER_PERSON, [NAMES_PER_PERSON, slot % NAMES_PER_PERSON], len)
}

/// One of `names` that is not `taken`.
fn another<'a>(names: &'a [Name], taken: &Spelling, female: bool, seed: Seed) -> &'a Spelling {
    let at = seed.stream("name").below(names.len() as u64) as usize;
    names[(at + usize::from(names[at].of(female).written == taken.written)) % names.len()].of(female)
}
