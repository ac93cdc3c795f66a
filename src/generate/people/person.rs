//! The `people` table's row. docs/reference/people.md lists these columns for users.

// The columns' names say what they hold.
#![allow(missing_docs)]

use chrono::NaiveDate;

use crate::base::choice::choice;
use crate::base::pattern::{Pattern, SEX};
use crate::dataset::row::{Money, record};

choice! {
    pub enum Sex {
        Female,
        Male,
    }
}

impl Sex {
    /// `text` in the form for this sex.
    pub(super) fn inflect(self, text: &Pattern) -> String {
        text.fill(&[(SEX, self.into())])
    }
}

choice! {
    pub enum MaritalStatus {
        Single,
        Married,
        Divorced,
    }
}

choice! {
    pub enum Citizenship {
        Citizen,
        /// A national who is not a citizen.
        National,
        PermanentResident,
        /// A foreigner allowed to work until a date.
        WorkPermit,
    }
}

choice! {
    pub enum Housing {
        Own,
        Rent,
    }
}

record! {
    /// One invented person.
    pub struct Person {
        id: String,
        locale: String,
        name: String,
        title: String,
        given_name: String,
        middle_name: Option<String>,
        family_name: String,
        latin_name: String,
        sex: Sex,
        birth_date: NaiveDate,
        age: i64,
        marital_status: MaritalStatus,
        dependents: i64,
        street: String,
        unit: Option<String>,
        city: String,
        region: String,
        postcode: String,
        phone: String,
        email: String,
        national_id: String,
        citizenship: Citizenship,
        passport_country: String,
        passport_number: String,
        passport_expires: NaiveDate,
        licence_number: String,
        licence_expires: NaiveDate,
        immigration_number: Option<String>,
        admission_number: Option<String>,
        work_permit_expires: Option<NaiveDate>,
        employer: String,
        occupation: String,
        annual_income: Money,
        /// The current job first.
        jobs: Vec<Job>,
        /// The highest degree first.
        education: Vec<Schooling>,
        references: Vec<Reference>,
        finances: Finances,
        bank: String,
        routing_number: String,
        account_number: String,
        card_number: String,
        card_expires: NaiveDate,
        loan: Loan,
        /// A diagnosis, and the drug that is taken for it. Null if the pack lists none.
        condition: Option<String>,
        medication: Option<String>,
        /// These two are null where the country has none.
        district: Option<String>,
        iban: Option<String>,
    }
}

record! {
    pub struct Job {
        employer: String,
        title: String,
        start: NaiveDate,
        end: Option<NaiveDate>,
        annual_pay: Money,
        monthly_pay: Money,
        duties: String,
    }
}

record! {
    pub struct Schooling {
        school: String,
        degree: String,
        field: Option<String>,
        year: i64,
    }
}

record! {
    /// Somebody who vouches for a person, and who is never a row of `people`.
    pub struct Reference {
        name: String,
        relationship: String,
        employer: String,
        email: String,
    }
}

record! {
    /// Payments and incomes are monthly.
    pub struct Finances {
        housing: Housing,
        moved_in: NaiveDate,
        monthly_pay: Money,
        other_income: Money,
        total_income: Money,
        housing_payment: Money,
        checking: Money,
        savings: Money,
        retirement: Money,
        total_assets: Money,
        card_balance: Money,
        card_payment: Money,
    }
}

record! {
    /// The loan that a person would ask for.
    pub struct Loan {
        purpose: String,
        amount: Money,
        months: i64,
        /// In percent a year.
        rate: f64,
        payment: Money,
        details: String,
    }
}
