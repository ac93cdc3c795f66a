//! Generates synthetic people whose details are consistent. Each is a pure function of a locale pack, a seed and an
//! index.

mod affairs;
mod career;
mod email;
mod identity;
mod money;
mod paperwork;
pub(crate) mod person;

use chrono::{Datelike, NaiveDate};

pub(crate) use affairs::Affairs;
pub(crate) use identity::Namesakes;
pub(crate) use paperwork::Paperwork;
pub(crate) use person::{Person, Sex};

use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::progress::Progress;
use crate::base::seed::Seed;
use crate::dataset::table::{self, Output};
use crate::generate::locale::{Holder, Identifiers, NonCitizens, Pack};
use career::days;
use email::EMAIL_NUMBERS;
use identity::NameRole;
use person::{Citizenship, MaritalStatus, Reference};

/// How many names and e-mail addresses each person uses up; see [`NameRole`].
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
    let location = Location::new("people");
    let mut inputs = Inputs::default();
    let population = Population::load(options, |key| location.key(key), &mut inputs)?;
    population.require_room(count, Distinct::Identifiers, &location)?;
    table::write_rows(output, &inputs.paths(), count, |index| population.person(index), progress)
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
}

impl Population {
    /// `location` says where the user set an option, for errors.
    pub fn load(options: &PeopleOptions, location: impl Fn(&str) -> Location, inputs: &mut Inputs) -> Result<Self> {
        location("today").within(options.today.year(), 1970, 2200)?;
        let pack = Pack::load(&options.locale, &location("locale"), inputs)?;
        Ok(Self {
            pack,
            identifiers: options.identifiers,
            today: options.today,
            namesakes: None,
            seed: Seed::new(options.seed).named("people"),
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
        let seed = self.seed.at(index);
        let today = self.today;
        let life = &self.pack.life;
        let settings = &self.pack.settings;
        let schemes = &settings.identifiers;
        let identity = self.identity(index, NameRole::Person);
        let (phone, town) = self.phone_and_town(index);
        let career = career::career(life, identity.sex, seed, today);
        let holder = Holder { birth_date: career.birth_date, female: identity.sex == Sex::Female };
        let number = |column, scheme| self.number(column, scheme, index, holder);
        let (loan, debt) = money::loan(life, career.jobs[0].annual_pay, identity.sex, seed);
        let finances = money::finances(&career, debt, seed, today);
        let marital_status = marital_status(seed, career.age);
        let citizenship = citizenship(&settings.non_citizens, seed);
        let foreign = matches!(citizenship, Citizenship::PermanentResident | Citizenship::WorkPermit);
        let on_permit = citizenship == Citizenship::WorkPermit;
        let expiry = |name, years: i64| today + days(seed.stream(name).int(90, years * 365));
        let title = match (identity.sex, marital_status) {
            (Sex::Male, _) => &settings.titles.male,
            (Sex::Female, MaritalStatus::Married) if seed.stream("title").chance(0.6) => {
                &settings.titles.married_female
            }
            (Sex::Female, _) => &settings.titles.female,
        };
        let job = &career.jobs[0];
        let routing_number = number("routing_number", &schemes.routing_number);
        let account_number = number("account_number", &schemes.account_number);
        let condition = (!life.conditions.is_empty()).then(|| seed.stream("condition").pick(&life.conditions));
        Person {
            id: format!("person-{index:08}"),
            locale: settings.code.clone(),
            title: title.clone(),
            given_name: identity.given.to_owned(),
            middle_name: identity.middle.map(str::to_owned),
            family_name: identity.family,
            latin_name: identity.latin_name,
            sex: identity.sex,
            name: identity.name,
            email: identity.email,
            birth_date: career.birth_date,
            age: career.age,
            marital_status,
            dependents: seed
                .stream("dependents")
                .int(-1, if marital_status == MaritalStatus::Single { 1 } else { 3 })
                .max(0),
            street: self.street(seed),
            unit: self.unit(seed, finances.housing),
            city: town.city.clone(),
            region: town.region.clone(),
            postcode: town.postcode.clone(),
            phone,
            national_id: number("national_id", &schemes.national_id),
            citizenship,
            passport_country: if foreign { seed.stream("country").pick(&life.countries) } else { &settings.country }
                .clone(),
            passport_number: number("passport_number", &schemes.passport_number),
            passport_expires: expiry("passport_expires", 10),
            licence_number: number("licence_number", &schemes.licence_number),
            licence_expires: expiry("licence_expires", 6),
            immigration_number: foreign.then(|| number("immigration_number", &schemes.immigration_number)),
            admission_number: on_permit.then(|| number("admission_number", &schemes.admission_number)),
            work_permit_expires: on_permit.then(|| expiry("work_permit_expires", 3)),
            employer: job.employer.clone(),
            occupation: job.title.clone(),
            annual_income: job.annual_pay,
            references: self.references(index, &career),
            finances,
            bank: life.organisation(&life.banks, &mut seed.stream("bank")),
            district: (!life.districts.is_empty()).then(|| seed.stream("district").pick(&life.districts).clone()),
            iban: settings
                .formats
                .iban
                .as_ref()
                .map(|iban| iban.of(&routing_number, &account_number, self.identifiers)),
            routing_number,
            account_number,
            card_number: number("card_number", &schemes.card_number),
            card_expires: end_of_month(expiry("card_expires", 4)),
            loan,
            condition: condition.map(|condition| condition.name.clone()),
            medication: condition.map(|condition| condition.medication.clone()),
            jobs: career.jobs,
            education: career.education,
        }
    }

    fn street(&self, seed: Seed) -> String {
        let mut random = seed.stream("street");
        let most = i64::from(self.pack.settings.formats.highest_house);
        let highest = (most / random.pick(&[100, 10, 10, 2, 1])).max(most.min(30));
        let number = random.int(1, highest).to_string();
        self.pack
            .settings
            .formats
            .street
            .fill(&[("number", &number), ("street", random.pick(&self.pack.life.streets).as_str())])
    }

    fn unit(&self, seed: Seed, housing: person::Housing) -> Option<String> {
        let mut random = seed.stream("unit");
        let number = random.int(1, 6) * 100 + random.int(1, 18);
        let in_a_block = random.chance(if housing == person::Housing::Rent { 0.55 } else { 0.08 });
        in_a_block.then(|| random.pick(&self.pack.life.units).fill(&[("unit", &number.to_string())]))
    }

    /// Two references, each from one of the person's own employers: an earlier one, if there is one.
    fn references(&self, index: u64, career: &career::Career) -> Vec<Reference> {
        let mut random = self.seed.at(index).stream("references");
        let reference = |(role, job): (NameRole, usize)| {
            let identity = self.identity(index, role);
            Reference {
                name: identity.name,
                relationship: identity.sex.inflect(random.pick(&self.pack.life.relationships)),
                employer: career.jobs[job.min(career.jobs.len() - 1)].employer.clone(),
                email: identity.email,
            }
        };
        [(NameRole::FirstReference, 1), (NameRole::SecondReference, 2)].into_iter().map(reference).collect()
    }
}

fn citizenship(shares: &NonCitizens, seed: Seed) -> Citizenship {
    match (seed.stream("citizenship").below(100) + shares.total()).checked_sub(100) {
        None => Citizenship::Citizen,
        Some(rank) if rank < shares.national.into() => Citizenship::National,
        Some(rank) if rank < shares.total() - u64::from(shares.work_permit) => Citizenship::PermanentResident,
        Some(_) => Citizenship::WorkPermit,
    }
}

fn marital_status(seed: Seed, age: i64) -> MaritalStatus {
    let mut random = seed.stream("marital_status");
    if !random.chance(((age - 19) as f64 * 0.04).min(0.85)) {
        MaritalStatus::Single
    } else if age >= 30 && random.chance(0.2) {
        MaritalStatus::Divorced
    } else {
        MaritalStatus::Married
    }
}

fn end_of_month(date: NaiveDate) -> NaiveDate {
    date.with_day(date.num_days_in_month().into()).unwrap_or(date)
}

#[cfg(test)]
mod tests;
