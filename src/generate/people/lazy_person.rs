//! One person, whose details are each made when they are first needed.

use std::cell::OnceCell;

use chrono::NaiveDate;

use super::career::{Career, days};
use super::identity::{Identity, NameRole};
use super::person::{Citizenship, Finances, Housing, Job, Loan, MaritalStatus, Reference, Sex};
use super::{Population, money};
use crate::base::seed::Seed;
use crate::base::text::push_digits;
use crate::dataset::row::Money;
use crate::generate::locale::{HealthCondition, Holder, Scheme, Schemes, Town};

/// Each detail has a random stream of its own, so it is the same whichever others are made.
pub(super) struct LazyPerson<'a> {
    pub people: &'a Population,
    pub index: u64,
    pub seed: Seed,
    pub identity: Identity<'a>,
    pub career: Career<'a>,
    town: OnceCell<(u64, &'a Town)>,
    current_job: OnceCell<Job>,
    jobs: OnceCell<Vec<Job>>,
    /// With the debt that it would pay off.
    loan: OnceCell<(Loan, Money)>,
    finances: OnceCell<Finances>,
}

impl<'a> LazyPerson<'a> {
    pub fn new(people: &'a Population, index: u64) -> Self {
        let (seed, identity) = (people.seed.at(index), people.identity(index, NameRole::Person));
        let career = Career::new(&people.pack.life, identity.sex, seed, people.today);
        let (town, current_job, jobs, loan, finances) = Default::default();
        Self { people, index, seed, identity, career, town, current_job, jobs, loan, finances }
    }

    pub fn id(&self) -> String {
        let mut id = String::with_capacity(16) + "person-";
        push_digits(self.index, 8, &mut id);
        id
    }

    fn phone_slot_and_town(&self) -> (u64, &'a Town) {
        *self.town.get_or_init(|| {
            let slot = self.people.phone_slot(self.index);
            (slot, self.seed.stream("town").pick(&self.people.area(slot).towns))
        })
    }

    pub fn town(&self) -> &'a Town {
        self.phone_slot_and_town().1
    }

    pub fn phone(&self) -> String {
        self.people.phone(self.index, self.phone_slot_and_town().0)
    }

    pub fn jobs(&self) -> &Vec<Job> {
        self.jobs.get_or_init(|| self.career.jobs(Career::JOBS_LISTED))
    }

    pub fn current_job(&self) -> &Job {
        match self.jobs.get() {
            Some(jobs) => &jobs[0],
            None => self.current_job.get_or_init(|| self.career.jobs(1).swap_remove(0)),
        }
    }

    pub fn loan_and_debt(&self) -> &(Loan, Money) {
        let (life, sex) = (&self.people.pack.life, self.identity.sex);
        self.loan.get_or_init(|| money::loan(life, self.current_job().annual_pay, sex, self.seed))
    }

    pub fn finances(&self) -> &Finances {
        self.finances.get_or_init(|| {
            let (years_worked, debt) = (self.career.years_worked(), self.loan_and_debt().1);
            money::finances(self.current_job(), years_worked, debt, self.seed, self.people.today)
        })
    }

    pub fn schemes(&self) -> &'a Schemes {
        &self.people.pack.settings.identifiers
    }

    /// The identifier in the column `column`. It is inlined so that the name is hashed at compile time.
    #[inline(always)]
    pub fn number(&self, column: &str, scheme: &Scheme) -> String {
        let holder = Holder { birth_date: self.career.birth_date, female: self.identity.sex == Sex::Female };
        self.people.number(column, scheme, self.index, holder)
    }

    pub fn routing_number(&self) -> String {
        self.number("routing_number", &self.schemes().routing_number)
    }

    pub fn account_number(&self) -> String {
        self.number("account_number", &self.schemes().account_number)
    }

    pub fn iban(&self) -> Option<String> {
        let format = self.people.pack.settings.formats.iban.as_ref()?;
        Some(format.of(&self.routing_number(), &self.account_number(), self.people.identifiers))
    }

    pub fn bank(&self) -> String {
        let life = &self.people.pack.life;
        life.organisation(&life.banks, &mut self.seed.stream("bank"))
    }

    pub fn district(&self) -> Option<&'a String> {
        let districts = &self.people.pack.life.districts;
        (!districts.is_empty()).then(|| self.seed.stream("district").pick(districts))
    }

    /// A day within so many `years`, on which the document of the column `column` expires.
    pub fn expiry(&self, column: &str, years: i64) -> NaiveDate {
        self.people.today + days(self.seed.stream(column).int(90, years * 365))
    }

    pub fn marital_status(&self) -> MaritalStatus {
        let (age, mut random) = (self.career.age(), self.seed.stream("marital_status"));
        if !random.chance(((age - 19) as f64 * 0.04).min(0.85)) {
            MaritalStatus::Single
        } else if age >= 30 && random.chance(0.2) {
            MaritalStatus::Divorced
        } else {
            MaritalStatus::Married
        }
    }

    pub fn dependents(&self) -> i64 {
        let most = if self.marital_status() == MaritalStatus::Single { 1 } else { 3 };
        self.seed.stream("dependents").int(-1, most).max(0)
    }

    pub fn title(&self) -> &'a String {
        let titles = &self.people.pack.settings.titles;
        match (self.identity.sex, self.marital_status()) {
            (Sex::Male, _) => &titles.male,
            (Sex::Female, MaritalStatus::Married) if self.seed.stream("title").chance(0.6) => &titles.married_female,
            (Sex::Female, _) => &titles.female,
        }
    }

    pub fn citizenship(&self) -> Citizenship {
        let shares = &self.people.pack.settings.non_citizens;
        match (self.seed.stream("citizenship").below(100) + shares.total()).checked_sub(100) {
            None => Citizenship::Citizen,
            Some(rank) if rank < shares.national.into() => Citizenship::National,
            Some(rank) if rank < shares.total() - u64::from(shares.work_permit) => Citizenship::PermanentResident,
            Some(_) => Citizenship::WorkPermit,
        }
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self.citizenship(), Citizenship::PermanentResident | Citizenship::WorkPermit)
    }

    pub fn is_on_permit(&self) -> bool {
        self.citizenship() == Citizenship::WorkPermit
    }

    pub fn passport_country(&self) -> &'a String {
        let pack = &self.people.pack;
        if self.is_foreign() { self.seed.stream("country").pick(&pack.life.countries) } else { &pack.settings.country }
    }

    pub fn condition(&self) -> Option<&'a HealthCondition> {
        let conditions = &self.people.pack.life.conditions;
        (!conditions.is_empty()).then(|| self.seed.stream("condition").pick(conditions))
    }

    pub fn unit(&self) -> Option<String> {
        let mut random = self.seed.stream("unit");
        let number = random.int(1, 6) * 100 + random.int(1, 18);
        let in_a_block = random.chance(if self.finances().housing == Housing::Rent { 0.55 } else { 0.08 });
        in_a_block.then(|| random.pick(&self.people.pack.life.units).fill(&[("unit", &number.to_string())]))
    }

    /// Two references, each from one of the person's own employers: an earlier one, if there is one.
    pub fn references(&self) -> Vec<Reference> {
        let (jobs, mut random) = (self.jobs(), self.seed.stream("references"));
        let reference = |(role, job): (NameRole, usize)| {
            let identity = self.people.identity(self.index, role);
            Reference {
                name: identity.name(),
                relationship: identity.sex.inflect(random.pick(&self.people.pack.life.relationships)),
                employer: jobs[job.min(jobs.len() - 1)].employer.clone(),
                email: identity.email(),
            }
        };
        [(NameRole::FirstReference, 1), (NameRole::SecondReference, 2)].into_iter().map(reference).collect()
    }
}
