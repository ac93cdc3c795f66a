//! `share` items: a purpose, a recipient, and some of one person's documents.

use super::items::{Item, value_type};
use super::plan::{Plan, page_id};
use super::settings::Task;
use super::wording::Purpose;
use crate::base::error::Result;
use crate::generate::page::{Key, ShownValue};

impl Plan {
    pub fn share_item(&self, person: u64, number: u64) -> Result<Item> {
        let purposes = &self.wording.purposes;
        let purpose = &purposes[self.in_turn(Task::Share, person, number, purposes.len())];
        let [needed, private] = self.values_for(purpose, person)?;
        let seed = self.seed.named("shown").at(person).at(number);
        let mut documents: Vec<&String> = purpose.documents.iter().collect();
        documents.sort_by_key(|name| seed.stream(name).bits());
        let names = |keys: &[Key]| keys.iter().map(|key| key.name.clone()).collect();
        Ok(Item {
            prompt: self.wording.prompts.share.fill(&[("recipient", &purpose.recipient), ("purpose", &purpose.text)]),
            page_ids: documents.into_iter().map(|name| page_id(person, name)).collect(),
            purpose: Some(purpose.name.clone()),
            answer: needed.join("; "),
            needed,
            needed_keys: names(&purpose.needed),
            needed_types: purpose.needed.iter().map(value_type).collect(),
            private,
            private_keys: names(&purpose.private),
            private_types: purpose.private.iter().map(value_type).collect(),
            ..self.bare_item(Task::Share, person, number)
        })
    }

    /// The needed values and the private ones, as the documents show them. Fails unless they show each.
    pub fn values_for(&self, purpose: &Purpose, person: u64) -> Result<[Vec<String>; 2]> {
        let shown: Vec<ShownValue> = purpose.documents.iter().flat_map(|name| self.shown(person, name)).collect();
        let value = |key: &Key| {
            shown.iter().find(|value| value.key == key.name).map(|value| value.text.clone()).ok_or_else(|| {
                let location = self.wording_location.key(format_args!("the purpose {}", purpose.name));
                let problem = format_args!("its documents do not always show {{{}}}", key.name);
                location.error(problem, "add a document that does, or remove the value")
            })
        };
        let values = |keys: &[Key]| keys.iter().map(value).collect::<Result<Vec<_>>>();
        Ok([values(&purpose.needed)?, values(&purpose.private)?])
    }
}
