//! Generates a birth date, education and job history that are consistent with each other.

use chrono::{Datelike, NaiveDate, TimeDelta};

use super::person::{Job, Schooling, Sex};
use crate::base::seed::Seed;
use crate::dataset::row::Money;
use crate::generate::locale::{Life, Occupation};

const OLDEST: i64 = 65;
const JOBS_LISTED: usize = 3;
/// Years of work after which pay stops rising.
const YEARS_TO_TOP_PAY: f64 = 25.0;

pub(super) struct Career {
    pub birth_date: NaiveDate,
    pub age: i64,
    pub education: Vec<Schooling>,
    /// Never empty; the current job first.
    pub jobs: Vec<Job>,
    pub years_worked: f64,
}

pub(super) fn days(count: i64) -> TimeDelta {
    TimeDelta::days(count)
}

pub(super) fn occupation(life: &Life, seed: Seed) -> &Occupation {
    seed.stream("occupation").pick(&life.occupations)
}

pub(super) fn career(life: &Life, sex: Sex, seed: Seed, today: NaiveDate) -> Career {
    let occupation = occupation(life, seed);
    let degree = &life.degrees[occupation.level];
    // Three years past graduation age, so that the year of graduating is over and a job has begun.
    let birth_date = today - days(seed.stream("birth_date").int((degree.age + 3) * 366, (OLDEST + 1) * 365));

    let mut random = seed.stream("education");
    let year = |level: usize| i64::from(birth_date.year()) + life.degrees[level].age;
    let mut school = |level: usize| Schooling {
        school: life.organisation(&life.degrees[level].schools, &mut random),
        degree: life.degrees[level].name_in(year(level)).to_owned(),
        field: (level > 0).then(|| occupation.field.clone()),
        year: year(level),
    };
    let mut education = vec![school(occupation.level)];
    if occupation.level > 0 {
        education.push(school(0));
    }

    let free_to_work = NaiveDate::from_ymd_opt(education[0].year as i32 + 1, 1, 1).unwrap_or(today);
    Career {
        birth_date,
        age: today.years_since(birth_date).map_or(0, i64::from),
        education,
        jobs: jobs(life, occupation, sex, seed, free_to_work, today),
        years_worked: years(free_to_work, today),
    }
}

fn years(from: NaiveDate, to: NaiveDate) -> f64 {
    (to - from).num_days() as f64 / 365.25
}

/// Walks back from today, with a short gap between jobs, until schooling is reached.
fn jobs(
    life: &Life,
    occupation: &Occupation,
    sex: Sex,
    seed: Seed,
    first_day: NaiveDate,
    today: NaiveDate,
) -> Vec<Job> {
    let mut random = seed.stream("jobs");
    let pay_factor = random.real(0.93, 1.07);
    let first_duty = random.below(occupation.duties.len() as u64) as usize;
    let [lowest, highest] = occupation.income;
    let mut jobs: Vec<Job> = Vec::new();
    let mut last_day = today;
    while jobs.len() < JOBS_LISTED && (jobs.is_empty() || last_day - first_day > days(180)) {
        let start = (last_day - days(random.int(240, 2900))).max(first_day + days(random.int(1, 90)));
        let progress = (years(first_day, last_day) / YEARS_TO_TOP_PAY).min(1.0);
        let highest_rank = occupation.titles.len().saturating_sub(jobs.len() + 1);
        let rank = ((progress.sqrt() * occupation.titles.len() as f64) as usize).min(highest_rank);
        // An earlier job paid less than the one after it, even at the top of a career.
        let ceiling = jobs.last().map_or(f64::MAX, |later| later.annual_pay.0 as f64 * 0.94);
        // Try for an employer that is not listed yet, and take the eighth draw whatever it is.
        let is_new = |(attempt, name): &(u8, String)| *attempt == 7 || jobs.iter().all(|job| job.employer != *name);
        let mut employers = (0..).zip(std::iter::repeat_with(|| life.organisation(&occupation.employers, &mut random)));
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
