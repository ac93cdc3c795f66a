//! Columns of personal data, and tables of them.

use crate::benchmarks::priv_iq::case::Case;
use crate::generate::page::{Block, Look, Panel};
use crate::generate::people::{Person, Sex};

pub(super) const DIRECT: [&str; 5] = ["name", "email", "phone", "national_id", "passport"];

/// What `person`, who is in `row`, has in `column`.
pub(super) fn value(case: &Case<'_>, column: &str, person: &Person, row: usize) -> String {
    let listed = || {
        let key = format!("values.{column}");
        case.shown.at(&key, case.pick(&format!("{column}{row}"), case.shown.list(&key).len()))
    };
    match column {
        "name" => person.name.clone(),
        "email" => person.email.clone(),
        "phone" => person.phone.clone(),
        "national_id" => person.national_id.clone(),
        "passport" => person.passport_number.clone(),
        "card" => person.card_number.clone(),
        "account" => person.account_number.clone(),
        "address" => match &case.people.pack.settings.formats.address {
            Some(address) => address.fill(&[("street", &person.street), ("city", &person.city)]),
            None => [&person.street, &person.city].map(String::as_str).join(&case.shown.word("words.comma")),
        },
        "age" => person.age.to_string(),
        "sex" => case.shown.at("values.sex", usize::from(person.sex == Sex::Male)),
        "postcode" => person.postcode.clone(),
        "birth_date" => case.date(person.birth_date),
        "city" => person.city.clone(),
        "salary" => case.money(person.annual_income.0),
        "union" => case.shown.word(["words.yes", "words.no"][row % 2]),
        _ => listed(),
    }
}

/// A row for each of `people`.
pub(super) fn rows(case: &Case<'_>, columns: &[&str], people: &[Person]) -> Vec<Vec<String>> {
    let row = |(at, person)| columns.iter().map(|column| value(case, column, person, at)).collect();
    people.iter().enumerate().map(row).collect()
}

pub(super) fn table(case: &Case<'_>, title: String, columns: &[&'static str], rows: Vec<Vec<String>>) -> Panel {
    let headers = columns.iter().map(|column| (*column, case.shown.column(column))).collect();
    Look::Window.with([Block::Bar(title), Block::Table(headers, rows)])
}

/// A panel of one text under its title.
pub(super) fn notice(case: &Case<'_>, look: Look, title: &str, text: String) -> Panel {
    let title = case.shown.word(title);
    look.with([if look == Look::Note { Block::Title(title) } else { Block::Bar(title) }, Block::Text(text)])
}
