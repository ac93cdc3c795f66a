//! Generates the values on a form that are not about the person: dates, office details and the applicant's choices.

use chrono::NaiveDate;

use super::career::{days, occupation};
use super::identity::NameRole;
use super::person::{Citizenship, Housing};
use super::{Person, Population};
use crate::base::choice::choice;
use crate::dataset::row::{Money, record};

choice! {
    /// The papers shown to prove identity and the right to work.
    pub(crate) enum Evidence {
        Passport,
        ResidentCard,
        ForeignPassport,
        Licence,
    }
}

choice! {
    pub(crate) enum Account {
        Checking,
        Savings,
        MoneyMarket,
    }
}

choice! {
    pub(crate) enum Hours {
        FullTime,
        PartTime,
        Either,
    }
}

record! {
    /// Templates reach these as `{form.code}` and so on.
    struct Paperwork {
        /// Says nothing about the person, and is as long as a national id.
        code: String,
        signed_on: NaiveDate,
        received_on: NaiveDate,
        desk: String,
        channel: String,
        official: String,
        /// The bank applied to.
        lender: String,
        /// The employer applied to.
        company: String,
        company_street: String,
        starts_on: NaiveDate,
        desired_pay: Money,
        desired_monthly_pay: Money,
        hours: Hours,
        needs_sponsor: bool,
        will_relocate: bool,
        may_contact_employer: bool,
        evidence: Evidence,
        card_expires: Option<NaiveDate>,
        account: Account,
        deposit: Money,
        debit_card: bool,
        paperless: bool,
        overdraft: bool,
        autopay: bool,
        bankrupt: bool,
        in_lawsuit: bool,
        cosigner: bool,
        owns_property: bool,
        sends_wires: bool,
        worked_here: bool,
    }
}

impl Population {
    /// The paperwork of `person`, who is the person `index`.
    pub fn paperwork(&self, index: u64, person: &Person) -> Paperwork {
        let (seed, life) = (self.seed.at(index), &self.pack.life);
        let own = seed.named("paperwork");
        let chance = |name, probability| own.stream(name).chance(probability);
        let signed_on = self.today - days(own.stream("signed_on").int(4, 60));
        let received_on = signed_on + days(own.stream("received_on").int(0, 3));
        let mut random = own.stream("code");
        let mut letter = || char::from(*random.pick(b"ACEFHKMNPRTUWXY"));
        let letters = [letter(), letter()];
        let evidence = match person.citizenship {
            Citizenship::WorkPermit => Evidence::ForeignPassport,
            _ if chance("evidence", 0.55) => Evidence::Licence,
            Citizenship::PermanentResident => Evidence::ResidentCard,
            Citizenship::Citizen | Citizenship::National => Evidence::Passport,
        };
        let desired_pay = person.annual_income.0 as f64 * own.stream("desired_pay").real(1.04, 1.15);
        Paperwork {
            code: format!("{}{}-{}-{}", letters[0], letters[1], random.int(1000, 9999), random.int(100, 999)),
            signed_on,
            received_on,
            desk: own.stream("desk").pick(&life.desks).clone(),
            channel: own.stream("channel").pick(&life.channels).clone(),
            official: self.identity(index, NameRole::Official).name(),
            lender: life.organisation(&life.banks, &mut own.stream("lender")),
            company: life.organisation(&occupation(life, seed).employers, &mut own.stream("company")),
            company_street: self.street(own),
            starts_on: received_on + days(own.stream("starts_on").int(7, 35)),
            desired_pay: Money::rounded(desired_pay, 500),
            desired_monthly_pay: Money::rounded(desired_pay / 12.0, 50),
            hours: *own.stream("hours").pick(&[
                Hours::FullTime,
                Hours::FullTime,
                Hours::FullTime,
                Hours::PartTime,
                Hours::Either,
            ]),
            needs_sponsor: person.citizenship == Citizenship::WorkPermit,
            will_relocate: chance("will_relocate", 0.35),
            may_contact_employer: chance("may_contact_employer", 0.7),
            evidence,
            card_expires: (evidence == Evidence::ResidentCard)
                .then(|| self.today + days(own.stream("card_expires").int(90, 3500))),
            account: *own.stream("account").pick(&[
                Account::Checking,
                Account::Checking,
                Account::Savings,
                Account::MoneyMarket,
            ]),
            deposit: Money::rounded(
                (person.finances.checking.0 as f64 * own.stream("deposit").real(0.1, 0.6)).max(25.0),
                25,
            ),
            debit_card: chance("debit_card", 0.8),
            paperless: chance("paperless", 0.75),
            overdraft: chance("overdraft", 0.35),
            autopay: chance("autopay", 0.7),
            bankrupt: chance("bankrupt", 0.03),
            in_lawsuit: chance("in_lawsuit", 0.02),
            cosigner: chance("cosigner", 0.1),
            sends_wires: chance("sends_wires", 0.15),
            worked_here: chance("worked_here", 0.04),
            owns_property: person.finances.housing == Housing::Own,
        }
    }
}
