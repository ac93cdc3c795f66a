//! The month's bank statement: the person's dealings, among everyday payments.

use chrono::NaiveDate;

use super::{Contact, Month};
use crate::base::pattern::Pattern;
use crate::dataset::row::{Cents, record};
use crate::generate::people::career::days;
use crate::generate::people::person::Housing;

record! {
    struct Statement {
        first_day: NaiveDate,
        last_day: NaiveDate,
        opening: Cents,
        paid_in: Cents,
        paid_out: Cents,
        closing: Cents,
        /// By date.
        entries: Vec<Entry>,
    }
}

record! {
    struct Entry {
        date: NaiveDate,
        description: String,
        /// The other party, if that is a person.
        name: Option<String>,
        paid_in: Option<Cents>,
        paid_out: Option<Cents>,
        balance: Cents,
    }
}

impl Month<'_> {
    pub(super) fn statement(&self, friend: &Contact) -> Statement {
        let mut entries = self.entries(friend);
        entries.sort_by_key(|entry| entry.date);
        let total =
            |amount: fn(&Entry) -> Option<Cents>| entries.iter().filter_map(amount).map(|one| one.0).sum::<i64>();
        let (paid_in, paid_out) = (total(|entry| entry.paid_in), total(|entry| entry.paid_out));
        // Pay comes on the last day, so the account starts with enough to cover the month.
        let opening = self.person.finances.checking.0 * 100 + paid_out;
        let mut balance = opening;
        for entry in &mut entries {
            balance += entry.paid_in.map_or(0, |amount| amount.0) - entry.paid_out.map_or(0, |amount| amount.0);
            entry.balance = Cents(balance);
        }
        Statement {
            first_day: self.first_day,
            last_day: self.last_day(),
            opening: Cents(opening),
            paid_in: Cents(paid_in),
            paid_out: Cents(paid_out),
            closing: Cents(balance),
            entries,
        }
    }

    /// Without their balances.
    fn entries(&self, friend: &Contact) -> Vec<Entry> {
        let (words, finances) = (&self.words.statement, &self.person.finances);
        let (pay, bill, visit, parcel) = (self.pay(), self.bill(), self.visit(), self.parcel());
        let entry = |date, description| Entry {
            date,
            description,
            name: None,
            paid_in: None,
            paid_out: None,
            balance: Cents(0),
        };
        let payment = |date, wording: &Pattern, party: &str, amount| Entry {
            paid_out: Some(amount),
            ..entry(date, wording.fill(&[("party", party)]))
        };
        let (housing, landlord) = match finances.housing {
            Housing::Rent => (&words.rent, self.organisation("landlord", &self.words.landlords)),
            Housing::Own => (&words.mortgage, self.organisation("mortgage", &self.people.pack.life.banks)),
        };
        let bill_paid_on = bill.issued_on + days(self.seed.stream("bill_paid").int(3, 20));
        let mut entries = vec![
            payment(self.day("housing", 1, 3), housing, &landlord, Cents(finances.housing_payment.0 * 100)),
            payment(bill_paid_on, &words.bill, &bill.company, bill.amount),
            payment(visit.date, &words.purchase, &visit.pharmacy, visit.price),
            payment(parcel.ordered_on, &words.purchase, &parcel.shop, parcel.price),
            Entry {
                name: Some(friend.name.clone()),
                paid_in: Some(parcel.half_price),
                ..entry(parcel.sent_on, words.transfer.clone())
            },
            Entry { paid_in: Some(pay.net), ..entry(pay.paid_on, words.pay.fill(&[("party", &self.person.employer)])) },
        ];
        for number in 0..self.seed.stream("purchases").int(4, 9) {
            let name = |part: &str| format!("purchase {number} {part}");
            let merchant = self.organisation(&name("merchant"), &self.words.merchants);
            let amount = self.amount(&name("amount"), 0.002, 0.03);
            entries.push(payment(self.day(&name("day"), 1, 27), &words.purchase, &merchant, amount));
        }
        entries
    }
}
