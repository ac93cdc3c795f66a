//! A month's pay, bill, visit to a clinic and parcel, and the person's health insurance.

use chrono::{Datelike, NaiveDate};

use super::Month;
use crate::dataset::row::{Cents, Money, record};
use crate::generate::people::career::days;

record! {
    struct Pay {
        employee_number: String,
        first_day: NaiveDate,
        /// The last day of the month, on which it is paid.
        paid_on: NaiveDate,
        gross: Cents,
        income_tax: Cents,
        social_insurance: Cents,
        pension: Cents,
        health_plan: Cents,
        deductions: Cents,
        net: Cents,
        /// The last four digits of the account that it goes to.
        account_ending: String,
    }
}

record! {
    /// For the electricity of the month before.
    struct Bill {
        company: String,
        customer_number: String,
        issued_on: NaiveDate,
        due_on: NaiveDate,
        earlier_read_on: NaiveDate,
        read_on: NaiveDate,
        earlier_reading: i64,
        reading: i64,
        usage: i64,
        usage_charge: Cents,
        standing_charge: Cents,
        tax: Cents,
        amount: Cents,
    }
}

record! {
    /// A visit to the doctor, and the prescription that was filled that day.
    struct Visit {
        clinic: String,
        patient_number: String,
        date: NaiveDate,
        next_date: NaiveDate,
        blood_pressure: String,
        pulse: i64,
        pharmacy: String,
        prescription_number: String,
        refills: i64,
        price: Cents,
    }
}

record! {
    /// A health plan from the person's employer.
    struct Insurance {
        company: String,
        plan: String,
        member_number: String,
        group: String,
        since: NaiveDate,
        visit_fee: Money,
    }
}

record! {
    /// Something that the person bought online. It is a present, and their friend pays half.
    struct Parcel {
        shop: String,
        goods: String,
        order_number: String,
        ordered_on: NaiveDate,
        price: Cents,
        half_price: Cents,
        /// The last four digits of the card that paid.
        card_ending: String,
        courier: String,
        tracking_number: String,
        sent_on: NaiveDate,
        /// In kilograms.
        weight: f64,
    }
}

impl Month<'_> {
    pub(super) fn pay(&self) -> Pay {
        let gross = (self.person.annual_income.0 as f64 * 100.0 / 12.0).round() as i64;
        let deductions = [
            self.amount("income_tax", 0.08, 0.16),
            self.amount("social_insurance", 0.07, 0.08),
            self.amount("pension", 0.02, 0.06),
            self.amount("health_plan", 0.015, 0.04),
        ];
        let total = deductions.iter().map(|amount| amount.0).sum();
        let [income_tax, social_insurance, pension, health_plan] = deductions;
        Pay {
            employee_number: self.record_number("E", 6),
            first_day: self.first_day,
            paid_on: self.last_day(),
            gross: Cents(gross),
            income_tax,
            social_insurance,
            pension,
            health_plan,
            deductions: Cents(total),
            net: Cents(gross - total),
            account_ending: last_four(&self.person.account_number),
        }
    }

    pub(super) fn bill(&self) -> Bill {
        let mut random = self.seed.stream("meter");
        let (earlier_reading, usage) = (random.int(10_000, 89_000), random.int(300, 900));
        let usage_charge = Cents(self.amount("unit_price", 0.025, 0.035).0 * usage / 600);
        let standing_charge = self.amount("standing_charge", 0.002, 0.004);
        let tax = Cents((usage_charge.0 + standing_charge.0) * 6 / 100);
        let issued_on = self.day("bill", 2, 6);
        Bill {
            company: self.organisation("utility", &self.words.utilities),
            customer_number: self.record_number("C", 8),
            issued_on,
            due_on: issued_on + days(21),
            earlier_read_on: issued_on - days(33),
            read_on: issued_on - days(3),
            earlier_reading,
            reading: earlier_reading + usage,
            usage,
            usage_charge,
            standing_charge,
            tax,
            amount: Cents(usage_charge.0 + standing_charge.0 + tax.0),
        }
    }

    pub(super) fn visit(&self) -> Visit {
        let (mut random, date) = (self.seed.stream("visit"), self.day("visit_day", 5, 24));
        Visit {
            clinic: self.organisation("clinic", &self.words.clinics),
            patient_number: self.record_number("P", 7),
            date,
            next_date: date + days(7 * random.int(10, 16)),
            blood_pressure: format!("{}/{}", random.int(108, 138), random.int(66, 88)),
            pulse: random.int(58, 92),
            pharmacy: self.organisation("pharmacy", &self.words.pharmacies),
            prescription_number: self.record_number("R", 7),
            refills: random.int(1, 5),
            price: self.amount("prescription", 0.002, 0.009),
        }
    }

    pub(super) fn insurance(&self) -> Insurance {
        let mut random = self.seed.stream("insurance");
        let new_year = self.first_day.with_month(1).unwrap_or(self.first_day);
        Insurance {
            company: self.organisation("insurer", &self.words.insurers),
            plan: random.pick(&self.words.plans).clone(),
            member_number: self.record_number("M", 9),
            group: format!("G{}", random.int(10_000, 99_999)),
            since: new_year.max(self.person.jobs[0].start),
            visit_fee: Money::rounded((self.amount("visit_fee", 0.004, 0.008).0 as f64 / 100.0).max(5.0), 5),
        }
    }

    pub(super) fn parcel(&self) -> Parcel {
        let (mut random, ordered_on) = (self.seed.stream("parcel"), self.day("order_day", 6, 20));
        let half_price = self.amount("present", 0.005, 0.016);
        Parcel {
            shop: self.organisation("shop", &self.words.shops),
            goods: random.pick(&self.words.goods).clone(),
            order_number: self.record_number("W", 8),
            ordered_on,
            price: Cents(2 * half_price.0),
            half_price,
            card_ending: last_four(&self.person.card_number),
            courier: self.organisation("courier", &self.words.couriers),
            tracking_number: self.record_number("ZZ", 11),
            sent_on: ordered_on + days(1),
            weight: random.int(8, 70) as f64 * 0.05,
        }
    }
}

fn last_four(number: &str) -> String {
    let digits: Vec<char> = number.chars().filter(char::is_ascii_digit).collect();
    digits[digits.len().saturating_sub(4)..].iter().collect()
}
