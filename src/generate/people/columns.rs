//! How each column of `people` is made, for a whole person or on its own.

use super::career::end_of_month;
use super::lazy_person::LazyPerson;
use super::person::Person;
use crate::base::error::{Location, Result, suggest};
use crate::dataset::row::{AnyCell, Cell, Kind};

/// Makes a person's cell, and passes it on.
type MakeCell = fn(&LazyPerson<'_>, &mut dyn FnMut(&dyn AnyCell));

pub(super) struct Column {
    pub name: &'static str,
    pub make: MakeCell,
}

/// Declares [`LazyPerson::whole`] and [`COLUMNS`] from one list, so that they cannot differ. Each value is a reference
/// to the cell, so that what a pack already holds is not copied on its way to a file.
macro_rules! columns {
    (|$person:ident| $($name:ident: $value:expr,)*) => {
        impl LazyPerson<'_> {
            pub fn whole(&self) -> Person {
                let $person = self;
                // The current job is then taken from this list, and not made twice.
                self.jobs();
                Person { $($name: Clone::clone($value),)* }
            }
        }

        static COLUMNS: &[Column] = &[$(Column { name: stringify!($name), make: |$person, take| take($value) },)*];
    };
}

columns! { |person|
    id: &person.id(),
    locale: &person.people.pack.settings.code,
    name: &person.identity.name(),
    title: person.title(),
    given_name: &person.identity.given.written,
    middle_name: &person.identity.middle().map(|middle| middle.written.clone()),
    family_name: &person.identity.family_name(),
    latin_name: &person.identity.latin_name(),
    sex: &person.identity.sex,
    birth_date: &person.career.birth_date,
    age: &person.career.age(),
    marital_status: &person.marital_status(),
    dependents: &person.dependents(),
    street: &person.people.street(person.seed),
    unit: &person.unit(),
    city: &person.town().city,
    region: &person.town().region,
    postcode: &person.town().postcode,
    phone: &person.phone(),
    email: &person.identity.email(),
    national_id: &person.number("national_id", &person.schemes().national_id),
    citizenship: &person.citizenship(),
    passport_country: person.passport_country(),
    passport_number: &person.number("passport_number", &person.schemes().passport_number),
    passport_expires: &person.expiry("passport_expires", 10),
    licence_number: &person.number("licence_number", &person.schemes().licence_number),
    licence_expires: &person.expiry("licence_expires", 6),
    immigration_number:
        &person.is_foreign().then(|| person.number("immigration_number", &person.schemes().immigration_number)),
    admission_number:
        &person.is_on_permit().then(|| person.number("admission_number", &person.schemes().admission_number)),
    work_permit_expires: &person.is_on_permit().then(|| person.expiry("work_permit_expires", 3)),
    employer: &person.current_job().employer,
    occupation: &person.current_job().title,
    annual_income: &person.current_job().annual_pay,
    jobs: person.jobs(),
    education: &person.career.education(),
    references: &person.references(),
    finances: person.finances(),
    bank: &person.bank(),
    routing_number: &person.routing_number(),
    account_number: &person.account_number(),
    card_number: &person.number("card_number", &person.schemes().card_number),
    card_expires: &end_of_month(person.expiry("card_expires", 4)),
    loan: &person.loan_and_debt().0,
    condition: &person.condition().map(|condition| condition.name.clone()),
    medication: &person.condition().map(|condition| condition.medication.clone()),
    district: &person.district().cloned(),
    iban: &person.iban(),
}

impl Column {
    pub fn kind(&self) -> Kind {
        let person = Person::kind();
        let (_, kind) = person.columns().iter().find(|(name, _)| name == self.name).expect("each is a person's field");
        kind.clone()
    }
}

/// The columns called `names`, or all if there are none.
pub(super) fn choose(names: &[String], location: &Location) -> Result<Vec<&'static Column>> {
    let mut chosen: Vec<&Column> = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        let column = COLUMNS.iter().find(|column| column.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = COLUMNS.iter().map(|column| column.name);
            location.error(format_args!("people have no column `{name}`"), suggest(name, known))
        })?;
        let is_new = chosen.iter().all(|other| other.name != column.name);
        location.require(is_new, format_args!("`{name}` is named twice"), "name each column once")?;
        chosen.push(column);
    }
    Ok(if chosen.is_empty() { COLUMNS.iter().collect() } else { chosen })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_columns_are_in_the_order_of_a_persons_fields() {
        assert!(COLUMNS.iter().map(|column| column.name).eq(Person::kind().columns().iter().map(|(name, _)| &**name)));
    }
}
