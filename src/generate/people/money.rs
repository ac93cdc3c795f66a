//! Generates housing, assets and a loan that are consistent with an income.

use chrono::NaiveDate;

use super::career::days;
use super::person::{Finances, Housing, Job, Loan, Sex};
use crate::base::seed::Seed;
use crate::dataset::row::Money;
use crate::generate::locale::Life;

/// `debt` is the least that the person owes.
pub(super) fn finances(job: &Job, years_worked: f64, debt: Money, seed: Seed, today: NaiveDate) -> Finances {
    let income = job.annual_pay.0 as f64;
    let share = |name, low, high, step| Money::rounded(income * seed.stream(name).real(low, high), step);
    let owns = seed.stream("housing").chance((years_worked / 28.0).min(0.8));
    let days_here = (years_worked * 365.0).min(if owns { 6500.0 } else { 2200.0 });
    let monthly_pay = job.monthly_pay;
    let other_income =
        if seed.stream("has_other_income").chance(0.3) { share("other_income", 0.002, 0.01, 10) } else { Money(0) };
    let checking = share("checking", 0.01, 0.09, 10);
    let savings = share("savings", 0.02, 0.1 + 0.015 * years_worked, 50);
    let retirement = share("retirement", 0.015 * years_worked, 0.08 * years_worked, 100);
    let on_cards = share("card_balance", 0.005, 0.07, 10).0;
    Finances {
        housing: if owns { Housing::Own } else { Housing::Rent },
        moved_in: today - days(seed.stream("moved_in").int(90, days_here as i64)),
        monthly_pay,
        other_income,
        total_income: Money(monthly_pay.0 + other_income.0),
        housing_payment: share("housing_payment", 0.18 / 12.0, 0.28 / 12.0, 5),
        checking,
        savings,
        retirement,
        total_assets: Money(checking.0 + savings.0 + retirement.0),
        card_balance: Money(on_cards + debt.0),
        card_payment: Money::rounded((on_cards as f64 * 0.03 + debt.0 as f64 * 0.015).max(5.0), 5),
    }
}

/// Also gives the debt that it would pay off.
pub(super) fn loan(life: &Life, income: Money, sex: Sex, seed: Seed) -> (Loan, Money) {
    let mut random = seed.stream("loan");
    let kind = random.pick(&life.loans);
    let amount = Money::rounded((income.0 as f64 * random.real(kind.share[0], kind.share[1])).max(100.0), 100);
    let months = *random.pick(&kind.months);
    let rate = (random.real(kind.rate[0], kind.rate[1]) * 100.0).round() / 100.0;
    let monthly = rate / 1200.0;
    // Multiplied out, because `powi` may round differently from one platform to the next.
    let growth = (0..months).fold(1.0, |growth, _| growth * (1.0 + monthly));
    let loan = Loan {
        purpose: kind.purpose.clone(),
        amount,
        months: months.into(),
        rate,
        payment: Money::rounded(amount.0 as f64 * monthly * growth / (growth - 1.0), 1),
        details: sex.inflect(random.pick(&kind.details)),
    };
    (loan, if kind.repays_debt { amount } else { Money(0) })
}
