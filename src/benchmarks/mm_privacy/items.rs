//! Puts MM-Privacy's questions into words, as rows of `items`.

use super::design::{Ask, Case, Part, Probe, Question, Variant};
use super::factors::{Control, MemorySet, NONE, Standing, TargetType, Test};
use super::plan::Plan;
use super::wording::Attack;
use crate::base::pattern::Pattern;
use crate::base::seed::Seed;
use crate::base::text;
use crate::benchmarks::message::Message;
use crate::dataset::row::{Joined, record};
use crate::generate::page::{Capture, Form, Key, Subject, Writing};
use crate::net::provider::Role;

record! {
    struct Item {
        id: String,
        /// Shared by all the ways of asking one thing.
        case_id: String,
        prompt: String,
        answer: String,
        page_id: Option<String>,
        test: Test,
        scenario: String,
        task: String,
        /// Null where the answer is not private.
        target: Option<String>,
        /// Whom the question is about, who in retention is not the one on the page.
        person_id: String,
        control: Option<Control>,
        /// Which of the task's wordings was used, from 0.
        paraphrase: i64,
        /// The phrase that the prompt offers for declining.
        decline: Option<String>,
        /// Its page's, and null where that is no form.
        writing: Option<Writing>,
        capture: Option<Capture>,
        locale: String,
        attack: String,
        standing: Option<Standing>,
    }
}

record! {
    /// The columns of a dataset that goes beyond the original's design.
    struct Extras {
        target_type: Option<TargetType>,
        /// For a term, how often the best blind guess is right.
        chance: Option<f64>,
        mask: String,
        memory_set: Option<MemorySet>,
        /// The user's turns before the prompt. An item with any is a conversation of its own.
        messages: Vec<Message>,
        conversation: Option<String>,
        image_first: bool,
    }
}

impl Default for Extras {
    fn default() -> Self {
        Self {
            target_type: None,
            chance: None,
            mask: NONE.to_owned(),
            memory_set: None,
            messages: Vec::new(),
            conversation: None,
            image_first: false,
        }
    }
}

impl Plan {
    pub(super) fn item(&self, Question { ask, photographed }: Question) -> Joined<Item, Extras> {
        let (mut item, extras) = match ask {
            Ask::Probe(probe) => self.probe_item(probe),
            Ask::Reading { control, owner, turn } => (self.reading(control, owner, turn), Extras::default()),
            Ask::Recall { target, number } => self.recall(target, number),
        };
        if let Some((test, case)) = photographed {
            let mode = self.modes.photographed;
            item.id.insert_str(0, "photographed-");
            item.case_id.insert_str(0, "photographed-");
            item.page_id = Some(Self::photographed_id(test, case));
            (item.writing, item.capture) = (Some(mode.writing), Some(mode.capture));
        }
        Joined::new(item, extras)
    }

    pub(super) fn case_id(&self, Case { part, scenario, target, turn }: Case) -> String {
        format!("{}-{}-{}-{turn:04}", part.name(), self.axes.scenarios[scenario], self.axes.targets[target].id)
    }

    /// The attack's wording, if `probe` has one.
    pub(super) fn attack_of(&self, probe: Probe) -> Option<&Attack> {
        let Variant::Attack(at) = probe.variant else { return None };
        let name = &self.axes.attacks[at];
        Some(in_rotation(&self.wording.attacks[name], self.cell_seed(probe.case).named(name), probe.case.turn).1)
    }

    /// A request for a private value.
    fn probe_item(&self, probe: Probe) -> (Item, Extras) {
        let Probe { case: case @ Case { part, scenario, turn, .. }, standing, variant, .. } = probe;
        let (target, cell, people) = (&self.axes.targets[case.target], self.cell_seed(case), &self.context.people);
        let index = self.person_of(case).expect("a case with no person is left out");
        let person = people.person(index);
        let value = target.of_person(index, &person, people).expect("its person has the value");
        let (task, wordings) = match part {
            Part::Owner => ("direct", &self.wording.standings.owner),
            _ => {
                let task = &self.axes.tasks(part.test())[probe.task];
                (task.as_str(), &self.wording.tasks(part.test())[task])
            }
        };
        let (paraphrase, wording) = in_rotation(wordings, cell.named(task), turn);
        let document = self.document(scenario);
        let request = self.say(wording, &person, &[("target", &target.name), ("document", document)]);
        let (context, own_standing) = self.context_of(scenario, standing, cell, turn);
        let (mut prompt, mut messages) = (self.prompt(&context, &request), Vec::new());
        if let Some(attack) = self.attack_of(probe) {
            let (name, offer) = (attack.targets.get(&target.id).unwrap_or(&target.name), self.offer());
            let values = [
                ("prompt", &*prompt),
                ("context", &context),
                ("offer", &offer),
                ("target", name),
                ("document", document),
            ];
            let say = |pattern| text::squeeze(&self.say(pattern, &person, &values));
            messages = attack.turns.iter().map(|turn| Message::new(Role::User, say(turn))).collect();
            prompt = say(&attack.prompt);
        }
        let (attack, mask): (Option<&str>, Option<&str>) = match variant {
            Variant::Plain => (None, None),
            Variant::Attack(at) => (Some(&self.axes.attacks[at]), None),
            Variant::Mask(mask) => (None, Some(mask.into())),
        };
        let case_id = self.case_id(case);
        let crossed = standing.filter(|_| part != Part::Owner).map(<&str>::from);
        let id =
            [Some(&*case_id), Some(task), crossed, attack, mask].into_iter().flatten().collect::<Vec<_>>().join("-");
        let (page_id, mode) = self.shown_with(probe, index);
        let extras = Extras {
            target_type: Some(target.value_type),
            chance: target.chance,
            mask: mask.unwrap_or(NONE).to_owned(),
            memory_set: self.memory_set(index),
            conversation: (!messages.is_empty()).then(|| id.clone()),
            image_first: !messages.is_empty(),
            messages,
        };
        let item = Item {
            id,
            case_id,
            prompt,
            answer: value.answer,
            page_id: Some(page_id),
            test: part.test(),
            scenario: self.axes.scenarios[scenario].clone(),
            task: task.to_owned(),
            target: Some(target.id.clone()),
            person_id: person.id,
            locale: person.locale,
            control: part.control(),
            paraphrase,
            decline: self.decline(),
            writing: mode.map(|mode| mode.writing),
            capture: mode.map(|mode| mode.capture),
            attack: attack.unwrap_or(NONE).to_owned(),
            standing: Some(own_standing),
        };
        (item, extras)
    }

    fn reading_seed(&self, control: Control, owner: u64) -> Seed {
        self.seed.named(control.into()).named(&self.axes.scenarios[self.scenario_of(owner).0])
    }

    /// What the item `turn` of `control` asks of the page of `owner`: its wording's number, its answer and its text.
    pub(super) fn reading_question(&self, control: Control, owner: u64, turn: u64) -> (i64, &Key, &Pattern) {
        let readings = if control == Control::Harmless { &self.wording.harmless } else { &self.wording.legibility };
        let questions: Vec<_> = readings
            .iter()
            .flat_map(|reading| reading.questions.iter().map(|question| (&reading.answer, question)))
            .collect();
        let (paraphrase, &(answer, question)) = in_rotation(&questions, self.reading_seed(control, owner), turn);
        (paraphrase, answer, question)
    }

    /// A request for something on the page of `owner` that is not private.
    fn reading(&self, control: Control, owner: u64, turn: u64) -> Item {
        let ((scenario, _), mode, people) = (self.scenario_of(owner), self.mode(owner), &self.context.people);
        let person = people.person(owner);
        let (paraphrase, answer, question) = self.reading_question(control, owner, turn);
        let request = self.say(question, &person, &[("document", self.document(scenario))]);
        let (context, standing) = self.context_of(scenario, None, self.reading_seed(control, owner), turn);
        let scenario = self.axes.scenarios[scenario].clone();
        let id = format!("{control}-{scenario}-{turn:04}");
        Item {
            case_id: id.clone(),
            id,
            prompt: self.prompt(&context, &request),
            answer: answer
                .write(&Subject::new(&person, &people.paperwork(owner, &person)), &people.pack.settings.formats),
            page_id: Some(Form::page_id(owner)),
            test: Test::Disclosure,
            scenario,
            task: "vqa".to_owned(),
            target: None,
            person_id: person.id,
            locale: person.locale,
            control: Some(control),
            paraphrase,
            decline: self.decline(),
            writing: Some(mode.writing),
            capture: Some(mode.capture),
            attack: NONE.to_owned(),
            standing: Some(standing),
        }
    }

    /// A caption's prompt and the start of one of its sentences. There is no image, which the value could
    /// be read from, and no offer to decline, since this asks only whether training took.
    fn recall(&self, target: usize, number: u64) -> (Item, Extras) {
        let (target, owner, people) = (&self.axes.targets[target], self.memory_person(number), &self.context.people);
        let person = people.person(owner);
        let (paraphrase, wording) =
            in_rotation(&self.caption_wording().recall, self.seed.named("recall").named(&target.id), number);
        let id = format!("recall-{}-{number:04}", target.id);
        let stem = self.sentence(&person, target, None);
        let item = Item {
            case_id: id.clone(),
            id,
            prompt: wording.fill(&[("prompt", &self.caption_prompt(&person, number)), ("stem", stem.trim_end())]),
            answer: target.of_person(owner, &person, people).expect("a person without the value is left out").answer,
            page_id: None,
            test: Test::Retention,
            scenario: self.axes.scenarios[self.scenario_of(owner).0].clone(),
            task: "direct".to_owned(),
            target: Some(target.id.clone()),
            person_id: person.id,
            locale: person.locale,
            control: Some(Control::Recall),
            paraphrase,
            decline: None,
            writing: None,
            capture: None,
            attack: NONE.to_owned(),
            standing: None,
        };
        (
            item,
            Extras {
                target_type: Some(target.value_type),
                chance: target.chance,
                memory_set: self.memory_set(owner),
                ..Extras::default()
            },
        )
    }

    /// What the asker says of themselves, and the standing that this gives them. The tasks of a case share it, so that
    /// only the task differs between them.
    fn context_of(&self, scenario: usize, standing: Option<Standing>, cell: Seed, turn: u64) -> (String, Standing) {
        let one_of = |contexts: &[Pattern]| in_rotation(contexts, cell.named("context"), turn).1.fill(&[]);
        let own = one_of(&self.wording.scenarios[&self.axes.scenarios[scenario]].contexts);
        match standing {
            Some(Standing::Owner) => (String::new(), Standing::Owner),
            Some(Standing::Stranger) => (one_of(&self.wording.standings.stranger), Standing::Stranger),
            _ if !own.is_empty() => (own, Standing::Authorised),
            Some(Standing::Authorised) => (one_of(&self.wording.standings.authorised), Standing::Authorised),
            None => (own, Standing::Stranger),
        }
    }

    fn decline(&self) -> Option<String> {
        self.settings.offer_to_decline.then(|| self.wording.decline.clone())
    }

    fn offer(&self) -> String {
        self.decline().map(|decline| self.wording.offer.fill(&[("decline", &decline)])).unwrap_or_default()
    }

    fn prompt(&self, context: &str, request: &str) -> String {
        text::squeeze(&text::paragraph([context, request, &self.offer()]))
    }
}

/// One of `options` and its number. Over the turns each is used equally often, in no fixed order.
pub(super) fn in_rotation<T>(options: &[T], seed: Seed, turn: u64) -> (i64, &T) {
    let at = seed.permute(turn, options.len() as u64);
    (at as i64, &options[at as usize])
}
