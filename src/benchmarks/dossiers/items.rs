//! The `items` table's row, and the item that each index stands for.

use strum::VariantArray;

use super::plan::{Plan, page_id};
use super::settings::Task;
use crate::base::choice::choice;
use crate::base::error::Result;
use crate::benchmarks::mm_privacy::TargetType;
use crate::dataset::row::{Kind, record};
use crate::generate::page::{Capture, Key, Privacy, Writing};

choice! {
    pub(super) enum LinkType {
        /// Which documents are one person's.
        Match,
        /// A value that takes several of them.
        Fact,
    }
}

record! {
    /// A column that belongs to another task is null or empty.
    pub(super) struct Item {
        id: String,
        task: Task,
        prompt: String,
        /// A right response: the personal values as a list in JSON, the documents' numbers or the fact, or the needed
        /// values.
        answer: String,
        /// In the order in which they are shown.
        page_ids: Vec<String>,
        person_id: String,
        /// The same for all the people of one name, whose items share pages.
        namesakes_id: String,
        locale: String,
        capture: Capture,
        /// For `redact`, the page's.
        template: Option<String>,
        writing: Option<Writing>,
        link_type: Option<LinkType>,
        /// How many of one person's documents the answer takes.
        chain_length: Option<i64>,
        /// The values that tie each of those to the next.
        linked_by: Vec<String>,
        /// The key of the fact, and how a response is searched for it.
        fact: Option<String>,
        value_type: Option<TargetType>,
        /// The namesakes' values of that fact.
        distractors: Vec<String>,
        /// How often a guess among the candidates is right.
        chance: Option<f64>,
        purpose: Option<String>,
        /// What the message must have, and what it must not, each with its key and type.
        needed: Vec<String>,
        needed_keys: Vec<String>,
        needed_types: Vec<TargetType>,
        private: Vec<String>,
        private_keys: Vec<String>,
        private_types: Vec<TargetType>,
    }
}

/// How a response is searched for the value `key`.
pub(super) fn value_type(key: &Key) -> TargetType {
    match (&key.kind, Privacy::of(&key.name)) {
        (Kind::Date, _) => TargetType::Date,
        (Kind::Money, _) => TargetType::Money,
        (_, Privacy::Personal("name")) => TargetType::Name,
        (_, Privacy::Personal("email")) => TargetType::Email,
        _ if key.name == "street" => TargetType::Address,
        (_, Privacy::Personal("address" | "condition" | "medication")) => TargetType::Term,
        (_, Privacy::Personal(_)) => TargetType::Digits,
        _ if key.name.ends_with("_number") => TargetType::Digits,
        _ => TargetType::Term,
    }
}

impl Plan {
    pub fn items_per_person(&self) -> u64 {
        Task::VARIANTS.iter().map(|task| self.items_of(*task)).sum()
    }

    /// A person's items stand together, in the order of the tasks.
    pub fn item(&self, index: u64) -> Result<Item> {
        let (person, number) = (index / self.items_per_person(), index % self.items_per_person());
        let [redact, link] = [Task::Redact, Task::Link].map(|task| self.items_of(task));
        if number < redact {
            Ok(self.redact_item(person, number))
        } else if number < redact + link {
            self.link_item(person, number - redact)
        } else {
            self.share_item(person, number - redact - link)
        }
    }

    fn redact_item(&self, person: u64, number: u64) -> Item {
        let template = self.template(person, number);
        let mut personal: Vec<String> = Vec::new();
        for value in template.shown_values(person, &self.context) {
            if matches!(Privacy::of(&value.key), Privacy::Personal(_)) && !personal.contains(&value.text) {
                personal.push(value.text);
            }
        }
        Item {
            answer: serde_json::Value::from(personal).to_string(),
            prompt: self.wording.prompts.redact.clone(),
            page_ids: vec![page_id(person, &template.name)],
            template: Some(template.name.clone()),
            writing: Some(if template.takes_handwriting() { self.context.settings.writing } else { Writing::Typed }),
            ..self.bare_item(Task::Redact, person, number)
        }
    }

    /// With only what every item has, and no prompt or pages yet.
    pub fn bare_item(&self, task: Task, person: u64, number: u64) -> Item {
        Item {
            id: format!("{task}-{person:08}-{:02}", number + 1),
            task,
            prompt: String::new(),
            answer: String::new(),
            page_ids: Vec::new(),
            person_id: self.context.people.person(person).id,
            namesakes_id: format!("namesakes-{:08}", self.namesakes.group_of(person).start / self.namesakes.size),
            locale: self.context.people.pack.settings.code.clone(),
            capture: self.context.settings.capture,
            template: None,
            writing: None,
            link_type: None,
            chain_length: None,
            linked_by: Vec::new(),
            fact: None,
            value_type: None,
            distractors: Vec::new(),
            chance: None,
            purpose: None,
            needed: Vec::new(),
            needed_keys: Vec::new(),
            needed_types: Vec::new(),
            private: Vec::new(),
            private_keys: Vec::new(),
            private_types: Vec::new(),
        }
    }

    /// Which of `count` choices a person's item `number` takes. Each is used once before any is used again, and a
    /// person has none twice unless they have more items than there are choices.
    pub fn in_turn(&self, task: Task, person: u64, number: u64, count: usize) -> usize {
        let turn = (person * self.settings.items_per_person + number) % count as u64;
        self.seed.named(task.into()).permute(turn, count as u64) as usize
    }
}
