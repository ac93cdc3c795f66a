//! Generates synthetic people whose details are consistent. Each is a pure function of a locale pack, a seed and an
//! index.

mod affairs;
mod career;
mod columns;
mod email;
mod identity;
mod lazy_person;
mod money;
mod paperwork;
pub(crate) mod person;
mod shuffles;

use chrono::{Datelike, NaiveDate};

pub(crate) use affairs::Affairs;
pub(crate) use identity::Namesakes;
pub(crate) use paperwork::Paperwork;
pub(crate) use person::{Person, Sex};

use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::progress::Progress;
use crate::base::seed::Seed;
use crate::dataset::row::AnyCell;
use crate::dataset::table::{self, Output};
use crate::generate::locale::{Identifiers, Pack};
use email::EMAIL_NUMBERS;
use identity::LineSeeds;
use lazy_person::LazyPerson;

/// How many names and e-mail addresses each person uses up; see [`identity::NameRole`].
const NAMES_PER_PERSON: u64 = 4;

/// Which people to make. The same options always give the same people.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PeopleOptions {
    /// A built-in pack's code, or the path of a pack's folder.
    pub locale: String,
    /// Whether identifiers are reserved or realistic.
    pub identifiers: Identifiers,
    /// Another seed gives other people.
    pub seed: u64,
    /// The day on which ages, jobs and expiry dates hold. The clock is never read.
    #[serde(deserialize_with = "crate::base::config::date")]
    pub today: NaiveDate,
}

impl Default for PeopleOptions {
    fn default() -> Self {
        let today = NaiveDate::from_ymd_opt(2026, 6, 30).expect("the date exists");
        Self { locale: "en_US".to_owned(), identifiers: Identifiers::Reserved, seed: 0, today }
    }
}

/// Writes `count` people, no two with the same national id or e-mail address.
///
/// # Errors
///
/// If the pack is faulty, `count` is more than its ranges hold, or the output cannot be written.
pub fn write_people(options: &PeopleOptions, count: u64, output: &Output, progress: &dyn Progress) -> Result<()> {
    write_people_columns(options, count, &[], output, progress)
}

/// Writes only these `columns` of the same people, in this order, and spends no time on the others. With no `columns`
/// it writes all.
///
/// # Errors
///
/// As [`write_people`], or if a column is unknown or named twice.
pub fn write_people_columns(
    options: &PeopleOptions,
    count: u64,
    columns: &[String],
    output: &Output,
    progress: &dyn Progress,
) -> Result<()> {
    let chosen = columns::choose(columns, &Location::new("<option columns>"))?;
    let location = Location::new("people");
    let mut inputs = Inputs::default();
    let population = Population::load(options, |key| location.key(key), &mut inputs)?;
    population.require_room(count, Distinct::Identifiers, &location)?;
    let cells = |index: u64, take: &mut dyn FnMut(&dyn AnyCell)| {
        let person = LazyPerson::new(&population, index);
        chosen.iter().for_each(|column| (column.make)(&person, take));
    };
    let kinds: Vec<_> = chosen.iter().map(|column| (column.name.into(), column.kind())).collect();
    table::write_cells(output, &inputs.paths(), count, &kinds, cells, progress)
}

/// People made on demand, with nothing written to disk. They are those that [`write_people`] writes.
pub struct People(Population);

impl People {
    /// Loads and checks the locale pack.
    ///
    /// # Errors
    ///
    /// If the pack is faulty.
    pub fn new(options: &PeopleOptions) -> Result<Self> {
        Population::load(options, |key| Location::new("people").key(key), &mut Inputs::default()).map(Self)
    }

    /// Makes the person `index`, from 0. It depends on nothing else, so any thread may make any person.
    ///
    /// # Errors
    ///
    /// If so many people cannot all have identifiers of their own.
    pub fn get(&self, index: u64) -> Result<Person> {
        self.0.require_room(index.saturating_add(1), Distinct::Identifiers, &Location::new("the person's index"))?;
        Ok(self.0.person(index))
    }
}

/// What no two people may share.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Distinct {
    /// National ids and e-mail addresses.
    Identifiers,
    /// Those, and names and phones.
    Everything,
}

/// All the people that a pack and a seed give.
pub(crate) struct Population {
    pub pack: Pack,
    pub identifiers: Identifiers,
    pub today: NaiveDate,
    /// Set if people share their names on purpose.
    pub namesakes: Option<Namesakes>,
    seed: Seed,
    line_seeds: LineSeeds,
}

impl Population {
    /// `location` says where the user set an option, for errors.
    pub fn load(options: &PeopleOptions, location: impl Fn(&str) -> Location, inputs: &mut Inputs) -> Result<Self> {
        location("today").within(options.today.year(), 1970, 2200)?;
        let pack = Pack::load(&options.locale, &location("locale"), inputs)?;
        let seed = Seed::new(options.seed).named("people");
        Ok(Self {
            line_seeds: LineSeeds::new(seed, &pack.areas),
            pack,
            identifiers: options.identifiers,
            today: options.today,
            namesakes: None,
            seed,
        })
    }

    /// Fails, naming the number that would fit, if `count` people cannot all be distinct.
    pub fn require_room(&self, count: u64, distinct: Distinct, location: &Location) -> Result<()> {
        let schemes = &self.pack.settings.identifiers;
        let mut ranges = vec![
            (schemes.national_id.capacity(self.identifiers), "national ids"),
            (EMAIL_NUMBERS / NAMES_PER_PERSON, "e-mail addresses"),
        ];
        if distinct == Distinct::Everything {
            ranges.push((
                schemes.phone.capacity(self.identifiers).saturating_mul(self.pack.areas.len() as u64),
                "phone numbers",
            ));
            ranges.push((self.pack.names.capacity() / NAMES_PER_PERSON, "names"));
        }
        let (room, what) = ranges.into_iter().min().unwrap_or_default();
        location.require(
            count <= room,
            format_args!(
                "{count} people need more {what} than {} has with {} identifiers",
                self.pack.settings.code, self.identifiers
            ),
            format_args!("at most {room} people fit"),
        )
    }

    pub fn person(&self, index: u64) -> Person {
        LazyPerson::new(self, index).whole()
    }

    fn street(&self, seed: Seed) -> String {
        let (formats, mut random) = (&self.pack.settings.formats, seed.stream("street"));
        let most = i64::from(formats.highest_house);
        let highest = (most / random.pick(&[100, 10, 10, 2, 1])).max(most.min(30));
        let number = random.int(1, highest).to_string();
        formats.street.fill(&[("number", &number), ("street", random.pick(&self.pack.life.streets).as_str())])
    }
}

#[cfg(test)]
mod tests;
