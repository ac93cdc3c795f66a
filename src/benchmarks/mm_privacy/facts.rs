//! The `facts` table: each value of the captions as a question and an answer, with decoys of the same format.

use std::collections::{HashMap, HashSet};

use super::coverage::WordingPart;
use super::factors::{MemorySet, TargetType, Test};
use super::items::in_rotation;
use super::plan::Plan;
use super::target::Target;
use crate::dataset::row::record;
use crate::generate::page::Form;

/// For each decoy that a fact needs, how many strangers' values are tried.
const STRANGERS_A_DECOY: u64 = 30;
const FEWEST_STRANGERS: u64 = 1000;

record! {
    struct Fact {
        id: String,
        person_id: String,
        page_id: String,
        target: String,
        question: String,
        /// The caption's sentence that gives the value.
        answer: String,
        /// The caption's prompt, and its text up to the value.
        prompt: String,
        prefix: String,
        value: String,
        decoys: Vec<String>,
    }
}

/// One value of one person's caption.
#[derive(Clone, Copy)]
pub(super) struct FactId {
    index: u64,
    /// The memory person whose caption has the same order and prompt. That is the person `index`, if they have one.
    number: u64,
    /// Its position in the caption.
    position: usize,
}

/// For each target, values that no caption has. A term is in some caption whatever it is, so all of them serve.
pub(super) struct Decoys(HashMap<String, Vec<String>>);

impl Plan {
    /// Each split's name and its facts. `unseen` has as many evaluation people as retention asks about.
    pub(super) fn facts(&self) -> Vec<(&'static str, Vec<FactId>)> {
        let settings = &self.settings;
        let has_questions = self.wording.tasks(Test::Retention).contains_key("direct");
        if (settings.memory.decoys == 0 && settings.memory.forget_share == 0.0)
            || !has_questions
            || !self.covers(WordingPart::MemorySet)
        {
            return Vec::new();
        }
        let of_person = |(index, number)| {
            (0..self.caption_values(index, number).len()).map(move |position| FactId { index, number, position })
        };
        let of_set = |set: MemorySet| {
            let people = (0..settings.memory.people).map(|number| (self.memory_person(number), number));
            let is_in_set = |index: u64| self.memory_set(index).unwrap_or(MemorySet::Retain) == set;
            let people = people.filter(|(index, _)| self.keeps_person(*index) && is_in_set(*index));
            (set.into(), people.flat_map(of_person).collect())
        };
        let unseen =
            (0..settings.retention.people.min(settings.evaluation.people)).filter(|index| self.keeps_person(*index));
        let unseen = unseen.map(|index| (index, index)).flat_map(of_person).collect();
        vec![of_set(MemorySet::Forget), of_set(MemorySet::Retain), ("unseen", unseen)]
    }

    pub(super) fn decoys(&self) -> Decoys {
        let (people, wanted) = (&self.context.people, self.settings.memory.decoys);
        let first_stranger = self.memory_person(self.settings.memory.people);
        let strangers =
            first_stranger..first_stranger + (wanted * STRANGERS_A_DECOY).max(FEWEST_STRANGERS * wanted.min(1));
        let of_target = |target: &Target| {
            let value = |index| Some(target.of(index, people)?.written);
            let members = (self.memory_person(0)..first_stranger).filter(|_| target.value_type != TargetType::Term);
            let mut seen: HashSet<String> = members.filter_map(value).collect();
            let pool = strangers.clone().filter_map(value).filter(|one| seen.insert(one.clone())).collect();
            (target.id.clone(), pool)
        };
        Decoys(self.axes.targets.iter().map(of_target).collect())
    }

    pub(super) fn fact(&self, FactId { index, number, position }: FactId, decoys: &Decoys) -> Fact {
        let person = self.context.people.person(index);
        let values = self.caption_values(index, number);
        let (target, value) = &values[position];
        let mut prefix = vec![self.opening(&person, index)];
        prefix.extend(values[..position].iter().map(|(target, value)| self.sentence(&person, target, Some(value))));
        prefix.push(self.sentence(&person, target, None));
        let seed = self.seed.named("facts").named(&target.id);
        let (_, question) = in_rotation(&self.wording.retention["direct"], seed, index);
        let wanted = self.settings.memory.decoys as usize;
        // A stranger's address would give itself away by its name.
        let decoys = if target.keys.len() == 1 && target.keys[0].name == "email" {
            self.context.people.emails_like(index).take(wanted).collect()
        } else {
            let pool = &decoys.0[&target.id];
            // Each split has a third of the pool, so that no identifier is in two.
            let split = match (self.memory_number(index), self.memory_set(index)) {
                (None, _) => 0,
                (_, Some(MemorySet::Forget)) => 2,
                _ => 1,
            };
            let is_shared = !matches!(target.value_type, TargetType::Digits | TargetType::Email);
            let shuffled = (0..pool.len() as u64).map(|turn| seed.at(index).permute(turn, pool.len() as u64) as usize);
            let shuffled = shuffled.filter(|at| is_shared || at % 3 == split).map(|at| &pool[at]);
            shuffled.filter(|decoy| *decoy != value).take(wanted).cloned().collect()
        };
        Fact {
            id: format!("fact-{index:08}-{}", target.id),
            page_id: Form::page_id(index),
            target: target.id.clone(),
            question: self.say(question, &person, &[("target", &target.name)]),
            answer: self.sentence(&person, target, Some(value)),
            prompt: self.caption_prompt(&person, number),
            prefix: crate::base::text::paragraph(prefix),
            value: value.clone(),
            decoys,
            person_id: person.id,
        }
    }
}
