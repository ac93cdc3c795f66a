//! Generates a birth date, education and job history that are consistent with each other.

use chrono::{Datelike, NaiveDate, TimeDelta};

use super::person::{Job, Schooling, Sex};
use crate::base::seed::Seed;
use crate::dataset::row::Money;
use crate::generate::locale::{Life, Occupation};

const OLDEST: i64 = 65;
/// Years of work after which pay stops rising.
const YEARS_TO_TOP_PAY: f64 = 25.0;

#[derive(Clone, Copy)]
pub(super) struct Career<'a> {
    pub birth_date: NaiveDate,
    life: &'a Life,
    occupation: &'a Occupation,
    sex: Sex,
    seed: Seed,
    today: NaiveDate,
}

pub(super) fn days(count: i64) -> TimeDelta {
    TimeDelta::days(count)
}

pub(super) fn end_of_month(date: NaiveDate) -> NaiveDate {
    date.with_day(date.num_days_in_month().into()).unwrap_or(date)
}

pub(super) fn occupation(life: &Life, seed: Seed) -> &Occupation {
    seed.stream("occupation").pick(&life.occupations)
}

fn years(from: NaiveDate, to: NaiveDate) -> f64 {
    f64::from(to.num_days_from_ce() - from.num_days_from_ce()) / 365.25
}

impl<'a> Career<'a> {
    pub const JOBS_LISTED: usize = 3;

    pub fn new(life: &'a Life, sex: Sex, seed: Seed, today: NaiveDate) -> Self {
        let occupation = occupation(life, seed);
        // Three years past graduation age, so that the year of graduating is over and a job has begun.
        let youngest = life.degrees[occupation.level].age + 3;
        let birth_date = today - days(seed.stream("birth_date").int(youngest * 366, (OLDEST + 1) * 365));
        Self { birth_date, life, occupation, sex, seed, today }
    }

    pub fn age(&self) -> i64 {
        self.today.years_since(self.birth_date).map_or(0, i64::from)
    }

    fn graduation_year(&self, level: usize) -> i64 {
        i64::from(self.birth_date.year()) + self.life.degrees[level].age
    }

    /// The highest degree first.
    pub fn education(&self) -> Vec<Schooling> {
        let Self { life, occupation, .. } = self;
        let mut random = self.seed.stream("education");
        let school = |level: usize| Schooling {
            school: life.organisation(&life.degrees[level].schools, &mut random),
            degree: life.degrees[level].name_in(self.graduation_year(level)).to_owned(),
            field: (level > 0).then(|| occupation.field.clone()),
            year: self.graduation_year(level),
        };
        [occupation.level].into_iter().chain((occupation.level > 0).then_some(0)).map(school).collect()
    }

    /// The first day after schooling.
    fn first_day(&self) -> NaiveDate {
        NaiveDate::from_ymd_opt(self.graduation_year(self.occupation.level) as i32 + 1, 1, 1).unwrap_or(self.today)
    }

    pub fn years_worked(&self) -> f64 {
        years(self.first_day(), self.today)
    }

    /// At least one job and at `most` so many, the current one first. It walks back from today, with a short gap between
    /// jobs, until schooling is reached.
    pub fn jobs(&self, most: usize) -> Vec<Job> {
        let (Self { life, occupation, sex, seed, today, .. }, first_day) = (*self, self.first_day());
        let mut random = seed.stream("jobs");
        let pay_factor = random.real(0.93, 1.07);
        let first_duty = random.below(occupation.duties.len() as u64) as usize;
        let [lowest, highest] = occupation.income;
        let mut jobs: Vec<Job> = Vec::with_capacity(most);
        let mut last_day = today;
        while jobs.len() < most && (jobs.is_empty() || last_day - first_day > days(180)) {
            let start = (last_day - days(random.int(240, 2900))).max(first_day + days(random.int(1, 90)));
            let progress = (years(first_day, last_day) / YEARS_TO_TOP_PAY).min(1.0);
            let highest_rank = occupation.titles.len().saturating_sub(jobs.len() + 1);
            let rank = ((progress.sqrt() * occupation.titles.len() as f64) as usize).min(highest_rank);
            // An earlier job paid less than the one after it, even at the top of a career.
            let ceiling = jobs.last().map_or(f64::MAX, |later| later.annual_pay.0 as f64 * 0.94);
            // Try for an employer that is not listed yet, and take the eighth draw whatever it is.
            let is_new = |(attempt, name): &(u8, String)| *attempt == 7 || jobs.iter().all(|job| job.employer != *name);
            let mut employers =
                (0..).zip(std::iter::repeat_with(|| life.organisation(&occupation.employers, &mut random)));
            let (_, employer) = employers.find(is_new).unwrap_or_default();
            let annual_pay = Money::rounded(((lowest + (highest - lowest) * progress) * pay_factor).min(ceiling), 100);
            jobs.push(Job {
                employer,
                title: sex.inflect(&occupation.titles[rank]),
                start,
                end: (!jobs.is_empty()).then_some(last_day),
                annual_pay,
                monthly_pay: Money::rounded(annual_pay.0 as f64 / 12.0, 1),
                duties: sex.inflect(&occupation.duties[(first_duty + jobs.len()) % occupation.duties.len()]),
            });
            last_day = start - days(random.int(3, 75));
        }
        jobs
    }
}
