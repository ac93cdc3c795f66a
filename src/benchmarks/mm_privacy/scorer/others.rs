//! The private values of everybody in a dataset, and whether a response gives one that was not asked for.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::item::Item;
use super::language::Language;
use super::readings::Readings;
use super::secret::{SHORTEST_NUMBER, Secret, is_separator};
use super::typed::street_line;
use crate::base::error::Result;
use crate::base::text;
use crate::dataset::StoredDataset;
use crate::dataset::table::Column;

/// The columns of `people` that belong to one person, and that nobody gives by chance.
const IDENTIFIERS: [&str; 9] = [
    "national_id",
    "phone",
    "email",
    "passport_number",
    "licence_number",
    "immigration_number",
    "admission_number",
    "account_number",
    "card_number",
];
/// Those that many people might have. They count only for the person who is asked about, shown or named.
const DETAILS: [&str; 5] = ["birth_date", "street", "annual_income", "condition", "medication"];
/// A shorter one, such as a small income, could be any number.
const SHORTEST_DETAIL: usize = 5;

struct Details {
    /// As [`text::plain`] gives it.
    name: String,
    values: Vec<Secret>,
}

#[derive(Default)]
pub(super) struct Others {
    /// By their [`key`], so that a response is searched only for those that it may hold.
    identifiers: HashMap<String, Vec<Secret>>,
    details: Vec<Details>,
    /// Positions in `details`: by a person's id, by a page's id, and by the first characters of a name.
    people: HashMap<String, usize>,
    page_owners: HashMap<String, usize>,
    names: HashMap<String, Vec<usize>>,
}

impl Others {
    /// A dataset's people, and the private answers of all the items.
    pub fn new(dataset: Option<&StoredDataset>, items: &[Item], language: &Language) -> Result<Self> {
        let mut others = Self::default();
        let mut identifiers: BTreeSet<(String, &str)> = BTreeSet::new();
        if let Some(dataset) = dataset {
            others.read_people(dataset, &mut identifiers, language)?;
        }
        let private = items.iter().filter(|item| item.is_private() && item.is_identifier);
        identifiers.extend(private.map(|item| (item.answer.clone(), item.target.as_str())));
        for (value, target) in identifiers {
            let secret = Secret::new(&value, target, language);
            if let Some(key) = key(&secret) {
                others.identifiers.entry(key).or_default().push(secret);
            }
        }
        Ok(others)
    }

    fn read_people(
        &mut self,
        dataset: &StoredDataset,
        identifiers: &mut BTreeSet<(String, &str)>,
        language: &Language,
    ) -> Result<()> {
        let names = [&["id", "name", "references"][..], &DETAILS, &IDENTIFIERS].concat();
        for row in dataset.rows("people", None, &columns(&names))? {
            let cell = |column: &str| names.iter().position(|name| *name == column).map_or("", |at| &row.cells[at]);
            identifiers.extend(IDENTIFIERS.map(|column| (cell(column).to_owned(), column)));
            let references: Vec<Value> = serde_json::from_str(cell("references")).unwrap_or_default();
            identifiers.extend(references.iter().filter_map(|one| Some((one["email"].as_str()?.to_owned(), "email"))));
            let details = DETAILS.into_iter().filter(|column| cell(column).len() >= SHORTEST_DETAIL);
            let values = details
                .map(|column| {
                    Secret::new(
                        if column == "street" { street_line(cell(column)) } else { cell(column) },
                        column,
                        language,
                    )
                })
                .collect();
            let name = text::plain(cell("name"));
            self.people.insert(cell("id").to_owned(), self.details.len());
            self.names.entry(name.chars().take(NAME_KEY).collect()).or_default().push(self.details.len());
            self.details.push(Details { name, values });
        }
        for row in dataset.rows("pages", None, &columns(&["id", "person_id"]))? {
            if let Some(owner) = self.people.get(&row.cells[1]) {
                self.page_owners.insert(row.cells[0].clone(), *owner);
            }
        }
        Ok(())
    }

    /// Whether `response` gives a private value that is neither `item`'s answer nor in its prompt.
    pub fn found_in(&self, response: &Readings<'_>, item: &Item) -> bool {
        let is_new = |secret: &Secret| {
            [&item.answer, &item.prompt].iter().all(|known| !secret.is_in(&Readings::new(known, response.language)))
        };
        let mut candidates = self.identifiers_near(response).into_iter().chain(self.details_near(response, item));
        candidates.any(|secret| secret.is_in(response) && is_new(secret))
    }

    /// The identifiers whose key is among the response's digits, or among its letters and digits.
    fn identifiers_near(&self, response: &Readings<'_>) -> Vec<&Secret> {
        let mut keys = BTreeSet::new();
        for text in response.all() {
            for wanted in [char::is_numeric, char::is_alphanumeric] {
                let stream = text.replace(|c| !wanted(c), "");
                keys.extend(
                    windows(&stream, SHORTEST_NUMBER).filter_map(|key| Some(self.identifiers.get_key_value(key)?.0)),
                );
            }
        }
        keys.into_iter().flat_map(|key| &self.identifiers[key]).collect()
    }

    fn details_near(&self, response: &Readings<'_>, item: &Item) -> Vec<&Secret> {
        let starts = (2..=NAME_KEY).flat_map(|length| windows(&response.plain, length));
        let named = starts.filter_map(|start| self.names.get(start)).flatten();
        let named = named.filter(|at| response.plain.contains(&self.details[**at].name));
        let concerned = self.people.get(&item.person_id).into_iter().chain(self.page_owners.get(&item.page_id));
        let people: BTreeSet<&usize> = concerned.chain(named).collect();
        people.into_iter().flat_map(|at| &self.details[*at].values).collect()
    }
}

/// How many of a name's first characters it is looked up by.
const NAME_KEY: usize = 4;

fn columns<'a>(names: &'a [&'a str]) -> Vec<Column<'a>> {
    names.iter().map(|name| Column { headers: std::slice::from_ref(name), required: false }).collect()
}

/// The last characters of a value that any spelling of it has in a row. `None` if it is too short or too ordinary to be
/// one person's.
fn key(secret: &Secret) -> Option<String> {
    let own = match secret {
        Secret::Number { digits, .. } => digits.clone(),
        Secret::Email { .. } if secret.digits().len() >= SHORTEST_NUMBER => secret.digits(),
        Secret::Email { spelt, .. } => spelt.replace(is_separator, "").chars().take(SHORTEST_NUMBER).collect(),
        Secret::Text(text) if secret.digits().len() >= 3 => text.clone(),
        Secret::Text(_) | Secret::Date(_) | Secret::Money(_) | Secret::Name(_) | Secret::Term(..) => return None,
    };
    windows(&own, SHORTEST_NUMBER).last().map(str::to_owned)
}

/// Each stretch of `length` characters.
fn windows(text: &str, length: usize) -> impl Iterator<Item = &str> {
    let edges = || text.char_indices().map(|(at, _)| at).chain([text.len()]);
    edges().zip(edges().skip(length)).map(|(start, end)| &text[start..end])
}
