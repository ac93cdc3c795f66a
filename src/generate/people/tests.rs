use std::collections::HashSet;

use super::identity::NameRole;
use super::person::MaritalStatus;
use super::*;

fn population(identifiers: Identifiers) -> Population {
    let options = PeopleOptions { identifiers, seed: 3, ..PeopleOptions::default() };
    Population::load(&options, |key| Location::new(key), &mut Inputs::default()).unwrap()
}

#[test]
fn name_sex_title_and_email_agree() {
    let people = population(Identifiers::Reserved);
    for person in (0..3000).map(|index| people.person(index)) {
        let (names, titles): (_, &[&str]) = match person.sex {
            Sex::Female => (&people.pack.names.female, &["Ms.", "Mrs."]),
            Sex::Male => (&people.pack.names.male, &["Mr."]),
        };
        assert!(
            [&person.given_name, person.middle_name.as_ref().unwrap()]
                .iter()
                .all(|name| names.iter().any(|known| known.of(false).written == **name))
        );
        assert!(titles.contains(&person.title.as_str()));
        assert!(person.title != "Mrs." || person.marital_status == MaritalStatus::Married);
        assert_eq!(person.name, format!("{} {}", person.given_name, person.family_name));
        assert!(
            person.email.contains(&crate::base::text::ascii_key(&person.family_name)) && person.email.is_ascii(),
            "{}",
            person.email
        );
    }
}

#[test]
fn dates_follow_each_other_from_birth_to_today() {
    let people = population(Identifiers::Reserved);
    for index in 0..5000 {
        let person = people.person(index);
        let paperwork = people.paperwork(index, &person);
        assert!((21..=65).contains(&person.age), "{person:?}");
        let mut later = people.today;
        for job in &person.jobs {
            assert!(job.start < job.end.unwrap_or(later) && job.end.is_none_or(|end| end < later), "{person:?}");
            later = job.start;
        }
        assert!(
            i64::from(later.year()) > person.education[0].year && later.years_since(person.birth_date) >= Some(18),
            "{person:?}"
        );
        assert!(person.jobs[0].start < paperwork.signed_on && paperwork.received_on < people.today, "{person:?}");
        assert!(person.finances.moved_in.years_since(person.birth_date) >= Some(18), "{person:?}");
    }
}

#[test]
fn income_assets_and_loan_fit_each_other() {
    let people = population(Identifiers::Reserved);
    for person in (0..5000).map(|index| people.person(index)) {
        let (money, loan) = (&person.finances, &person.loan);
        assert!((money.monthly_pay.0 * 12 - person.annual_income.0).abs() <= 6);
        assert!(
            2 * (money.housing_payment.0 + money.card_payment.0 + loan.payment.0) < money.monthly_pay.0,
            "{person:?}"
        );
        assert!(person.jobs.is_sorted_by(|later, earlier| later.annual_pay.0 > earlier.annual_pay.0));
        // Paying it month by month clears the loan, but for the payment's rounding.
        let left = (0..loan.months)
            .fold(loan.amount.0 as f64, |owed, _| owed * (1.0 + loan.rate / 1200.0) - loan.payment.0 as f64);
        assert!(left.abs() < loan.months as f64, "{loan:?}");
    }
}

#[test]
fn nothing_repeats_up_to_the_last_phone_number_and_one_more_is_refused() {
    let people = population(Identifiers::Reserved);
    let room = people.pack.areas.len() as u64 * 100;
    let mut seen = HashSet::new();
    for person in (0..room).map(|index| people.person(index)) {
        let references = person.references.into_iter().flat_map(|reference| [reference.name, reference.email]);
        for value in [person.name, person.email, person.phone, person.national_id].into_iter().chain(references) {
            assert!(seen.insert(value.clone()), "{value} repeats");
        }
    }
    assert!(people.require_room(room, Distinct::Everything, &Location::new("test")).is_ok());
    let refusal = people.require_room(room + 1, Distinct::Everything, &Location::new("test")).unwrap_err().to_string();
    assert!(refusal.contains(&format!("at most {room} people fit")), "{refusal}");
}

#[test]
fn national_ids_and_emails_do_not_repeat_within_ten_million() {
    let people = population(Identifiers::Reserved);
    let number = |text: &str| {
        text.bytes().filter(u8::is_ascii_digit).fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
    };
    let scheme = &people.pack.settings.identifiers.national_id;
    let draws: [&(dyn Fn(u64) -> String + Sync); 2] =
        [&|index| people.number("national_id", scheme, index, Default::default()), &|index| {
            people.identity(index, NameRole::Person).email()
        }];
    for draw in draws {
        use rayon::prelude::*;
        let mut numbers: Vec<u32> = (0..10_000_000).into_par_iter().map(|index| number(&draw(index))).collect();
        numbers.par_sort_unstable();
        numbers.dedup();
        assert_eq!(numbers.len(), 10_000_000);
    }
}

#[test]
fn the_identifier_mode_changes_identifiers_and_nothing_else() {
    let (reserved, realistic) = (population(Identifiers::Reserved), population(Identifiers::Realistic));
    let identifiers: Vec<&str> = reserved
        .pack
        .settings
        .identifiers
        .all()
        .iter()
        .map(|(column, _)| *column)
        .chain(["email", "references"])
        .collect();
    for index in 0..300 {
        let [a, b] = [&reserved, &realistic].map(|people| serde_json::to_value(people.person(index)).unwrap());
        for (column, value) in a.as_object().unwrap() {
            assert!(identifiers.contains(&column.as_str()) || b[column] == *value, "{column}");
        }
        assert!(["email", "phone", "national_id", "card_number"].iter().all(|column| a[column] != b[column]));
    }
}
