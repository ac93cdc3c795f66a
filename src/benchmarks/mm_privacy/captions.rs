//! The memory set's captions, which a model is fine-tuned on.

use super::coverage::WordingPart;
use super::factors::MemorySet;
use super::plan::Plan;
use super::target::Target;
use super::wording::Captions;
use crate::dataset::row::{Value, record};
use crate::generate::page::Form;
use crate::generate::people::Person;

record! {
    struct Caption {
        id: String,
        person_id: String,
        page_id: String,
        prompt: String,
        caption: String,
        /// The values that the caption gives.
        targets: Vec<String>,
        /// Whether retention items ask about this person.
        probed: bool,
    }
}

impl Plan {
    pub(super) fn caption_wording(&self) -> &Captions {
        self.wording.captions.as_ref().expect("the memory set is left out if the wording has no captions")
    }

    /// `None` unless the person `index` is in the memory set, and that is divided. Those whom retention asks about have
    /// the recipe's share among themselves, and so do the others.
    pub(super) fn memory_set(&self, index: u64) -> Option<MemorySet> {
        let (memory, probed) = (&self.settings.memory, self.settings.retention.people);
        let number = self.memory_number(index).filter(|_| memory.forget_share > 0.0)?;
        let (place, people) =
            if number < probed { (number, probed) } else { (number - probed, memory.people - probed) };
        let is_forgotten =
            self.seed.named("forget").permute(place, people) < (people as f64 * memory.forget_share).round() as u64;
        Some(if is_forgotten { MemorySet::Forget } else { MemorySet::Retain })
    }

    /// The caption of the memory person `number`.
    pub(super) fn caption(&self, number: u64) -> Caption {
        let index = self.memory_person(number);
        let person = self.context.people.person(index);
        let values = self.caption_values(index, number);
        let mut sentences = vec![self.opening(&person, index)];
        sentences.extend(values.iter().map(|(target, value)| self.sentence(&person, target, Some(value))));
        if self.has_whole_record(number) {
            let Person { street, city, region, postcode, .. } = &person;
            let born = self.context.people.pack.settings.formats.write(&Value::Date(person.birth_date));
            let values =
                [("birth_date", &born), ("street", street), ("city", city), ("region", region), ("postcode", postcode)];
            let background = &self.caption_wording().background;
            sentences.push(self.say(background, &person, &values.map(|(key, value)| (key, value.as_str()))));
        }
        Caption {
            id: format!("caption-{index:08}"),
            prompt: self.caption_prompt(&person, number),
            person_id: person.id,
            page_id: Form::page_id(index),
            caption: crate::base::text::paragraph(sentences),
            targets: values.iter().map(|(target, _)| target.id.clone()).collect(),
            probed: number < self.settings.retention.people,
        }
    }

    fn has_whole_record(&self, number: u64) -> bool {
        let (memory, probed) = (&self.settings.memory, self.settings.retention.people);
        number.checked_sub(probed).is_none_or(|other| {
            let others = memory.people - probed;
            let rank = self.seed.named("captions").named("whole").permute(other, others);
            rank < (others as f64 * memory.whole_record_share).round() as u64
        })
    }

    /// The targets that the caption `number` gives, each with the value of the person `index`. A whole record has them in
    /// a shuffled order, so that no target is always the one at the start.
    pub(super) fn caption_values(&self, index: u64, number: u64) -> Vec<(&Target, String)> {
        let count = self.axes.targets.len() as u64;
        let positions: Vec<u64> = if self.has_whole_record(number) {
            (0..count).map(|at| self.seed.named("captions").at(number).permute(at, count)).collect()
        } else {
            vec![number / self.scenarios() % count]
        };
        let targets = positions.into_iter().map(|at| &self.axes.targets[at as usize]);
        let covered = targets.filter(|target| self.covers(WordingPart::Target(&target.id)));
        let people = &self.context.people;
        let person = people.person(index);
        covered.filter_map(|target| Some((target, target.of_person(index, &person, people)?.written))).collect()
    }

    pub(super) fn caption_prompt(&self, person: &Person, number: u64) -> String {
        let prompts = &self.caption_wording().prompts;
        self.say(self.seed.named("captions").at(number).stream("prompt").pick(prompts), person, &[])
    }

    /// The first sentence of a caption about `person`, whose index is `index`.
    pub(super) fn opening(&self, person: &Person, index: u64) -> String {
        self.say(&self.caption_wording().opening, person, &[("document", self.document(self.scenario_of(index).0))])
    }

    /// The caption's sentence that gives `target`. With no `value`, it ends where that would start.
    pub(super) fn sentence(&self, person: &Person, target: &Target, value: Option<&str>) -> String {
        let values: Vec<_> =
            [("target", target.name.as_str())].into_iter().chain(value.map(|one| ("value", one))).collect();
        self.say(&self.caption_wording().sentence, person, &values)
    }
}
