//! What a kind of item draws on. Every draw has a name and none depends on a language, so a case is the same in all.

use std::sync::OnceLock;

use chrono::{NaiveDate, TimeDelta};

use super::kinds::{Level, Puzzle};
use super::locale_texts::{LocaleTexts, distinct};
use crate::base::choice::choice;
use crate::base::seed::Seed;
use crate::dataset::row::{Value, record};
use crate::generate::page::Scene;
use crate::generate::people::{Person, Population};

choice! {
    pub(crate) enum AnswerType {
        YesNo,
        Count,
        /// One thing, perhaps in several spellings.
        Choice,
        /// Several things, all of which are needed.
        Set,
        /// The numbers of some rows, clauses or lines, or 0 for none.
        Numbers,
        /// Names, perhaps each with its class. A response gets their F1.
        Entities,
        /// Only a judge can score it.
        Text,
    }
}

record! {
    /// `start` and `end` count Unicode characters.
    struct Entity {
        start: i64,
        end: i64,
        text: String,
        label: String,
    }
}

pub(super) struct Answer {
    pub kind: AnswerType,
    pub text: String,
    /// The answer in codes, which are the same in every language.
    pub key: Vec<String>,
    /// What else a response might give, spelt as `text` is.
    pub distractors: Vec<String>,
}

pub(super) struct Draft {
    pub scene: Scene,
    pub prompt: String,
    pub answer: Answer,
    /// For an item about entities: the passage, and the entities in it.
    pub passage: Option<(String, Vec<Entity>)>,
}

impl Draft {
    /// With the sentence under `key` after its question, which says how to give the answer.
    pub fn ending_in(self, case: &Case<'_>, key: &str) -> Self {
        Self { prompt: crate::base::text::paragraph([self.prompt, case.asked.word(key)]), ..self }
    }
}

pub(super) struct Case<'a> {
    /// The kind's seed.
    pub seed: Seed,
    /// Which of the kind's cases this is, from 0.
    pub turn: u64,
    pub level: Level,
    /// The languages of the image and of the question.
    pub shown: &'a LocaleTexts,
    pub asked: &'a LocaleTexts,
    /// Whose names, places and formats the image has.
    pub people: &'a Population,
    /// The people of the recipe's `foreign` packs, whose names are in several scripts.
    pub foreigners: &'a [&'a Population],
    /// A search problem is slow to draw, so the case's languages share it.
    pub puzzle: &'a OnceLock<Puzzle>,
}

impl Case<'_> {
    pub fn own(&self, name: &str) -> Seed {
        self.seed.at(self.turn).named(name)
    }

    /// One of `0..count`. Each value comes equally often over a kind's cases, so use this to choose the right answer.
    pub fn variant(&self, count: usize) -> usize {
        self.seed.named("variant").permute(self.turn, count as u64) as usize
    }

    pub fn pick(&self, name: &str, count: usize) -> usize {
        self.own(name).stream("pick").below(count as u64) as usize
    }

    pub fn int(&self, name: &str, low: i64, high: i64) -> i64 {
        self.own(name).stream("int").int(low, high)
    }

    /// `0..count`, shuffled.
    pub fn order(&self, name: &str, count: usize) -> Vec<usize> {
        (0..count as u64).map(|at| self.own(name).permute(at, count as u64) as usize).collect()
    }

    /// The positions of one of the image's lists, shuffled.
    pub fn order_of(&self, name: &str, key: &str) -> Vec<usize> {
        self.order(name, self.shown.list(key).len())
    }

    pub fn shuffled<T>(&self, name: &str, list: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut keyed: Vec<(u64, T)> = (0..).map(|at| self.own(name).at(at).stream("key").bits()).zip(list).collect();
        keyed.sort_by_key(|(key, _)| *key);
        keyed.into_iter().map(|(_, entry)| entry).collect()
    }

    /// `count` entries of `list` in random order, always including `first`.
    pub fn including(&self, first: usize, count: usize, list: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let others = self.shuffled("others", list.into_iter().filter(|other| *other != first));
        self.shuffled("places", [first].into_iter().chain(others).take(count))
    }

    /// People who differ in `key`.
    pub fn cast_from(&self, people: &Population, name: &str, count: usize, key: fn(&Person) -> &String) -> Vec<Person> {
        distinct(people, self.own(name).stream("first").below(1 << 30), count, key)
    }

    pub fn cast(&self, count: usize) -> Vec<Person> {
        self.cast_from(self.people, "cast", count, |person| &person.name)
    }

    pub fn person(&self) -> Person {
        self.cast(1).remove(0)
    }

    /// Any entry of one of the image's lists.
    pub fn any(&self, key: &str) -> String {
        self.shown.at(key, self.pick(key, self.shown.list(key).len()))
    }

    /// The same for a list that a pack may lack.
    pub fn any_if_there(&self, key: &str) -> Option<String> {
        let all = self.shown.all_if_there(key);
        all.get(self.pick(key, all.len())).cloned()
    }

    /// A user name for the author of a post. It holds no name, so it adds no entity.
    pub fn handle(&self) -> String {
        format!("@u{}", self.int("handle", 10_000, 99_999))
    }

    pub fn money(&self, amount: i64) -> String {
        self.people.pack.settings.formats.write(&Value::Money(amount))
    }

    /// A number with two decimal places.
    pub fn decimal(&self, hundredths: u64) -> String {
        self.people.pack.settings.formats.write(&Value::Float(hundredths as f64 / 100.0))
    }

    pub fn date(&self, date: NaiveDate) -> String {
        self.people.pack.settings.formats.write(&Value::Date(date))
    }

    /// The date `after` days past the case's own day, which is 100 to 400 days ago.
    /// The year comes first, so that nobody can take a day for a month.
    pub fn day(&self, after: i64) -> String {
        (self.people.today + TimeDelta::days(after - self.int("day", 100, 400))).to_string()
    }

    /// The draft of an item whose question is one of `<key>.ask`.
    pub fn ask(&self, key: &str, values: &[(&str, &str)], scene: Scene, answer: Answer) -> Draft {
        self.ask_with(&format!("{key}.ask"), values, scene, answer)
    }

    /// The same where `key` is that of the questions themselves.
    pub fn ask_with(&self, key: &str, values: &[(&str, &str)], scene: Scene, answer: Answer) -> Draft {
        let prompt = self.asked.say(key, self.pick("wording", self.asked.list(key).len()), values);
        Draft { scene, prompt, answer, passage: None }
    }

    /// The entry at `at` of one of the question's lists. The other entries are its distractors.
    pub fn option(&self, key: &str, at: usize, code: &str) -> Answer {
        Answer::choice([self.asked.at(key, at)], code).among(self.asked.all(key))
    }

    /// All of one of the question's lists, in any order.
    pub fn listed(&self, key: &str) -> String {
        let all = self.order("options", self.asked.list(key).len()).into_iter().map(|at| self.asked.at(key, at));
        all.collect::<Vec<_>>().join(&self.asked.word("words.comma"))
    }

    pub fn yes_or_no(&self, yes: bool) -> Answer {
        let keys = if yes { ["yes", "no"] } else { ["no", "yes"] };
        let [text, other] = keys.map(|key| self.asked.word(&format!("words.{key}")));
        Answer { kind: AnswerType::YesNo, text, key: vec![keys[0].to_owned()], distractors: vec![other] }
    }

    /// `count` is under ten.
    pub fn count(&self, count: usize) -> Answer {
        let spelt = |count: usize| {
            Answer::choice([count.to_string(), self.asked.at("words.counts", count)], &count.to_string())
        };
        let distractors = (0..10).filter(|other| *other != count).map(|other| spelt(other).text).collect();
        Answer { kind: AnswerType::Count, distractors, ..spelt(count) }
    }

    /// An entry of a list, in the question's language or as the image has it.
    pub fn entry(&self, key: &str, at: usize, code: &str) -> Answer {
        let all = (0..self.asked.list(key).len()).map(|other| self.in_both_languages(key, other, "").text);
        self.in_both_languages(key, at, code).among(all)
    }

    /// One of the columns `among`.
    pub fn column(&self, name: &str, among: &[&str]) -> Answer {
        let answer = |name: &str| self.in_both_languages(&format!("columns.{name}"), 0, name);
        answer(name).among(among.iter().map(|other| answer(other).text))
    }

    fn in_both_languages(&self, key: &str, at: usize, code: &str) -> Answer {
        Answer::choice([self.asked, self.shown].map(|locale_texts| locale_texts.at(key, at)), code)
    }

    /// Some of the columns `among`. Where the image's header differs from the question's word, it follows in brackets.
    pub fn columns(&self, names: &[&str], among: &[&str]) -> Answer {
        let spelt = |name: &str| match [self.asked, self.shown].map(|locale_texts| locale_texts.column(name)) {
            [asked, shown] if asked == shown => asked,
            [asked, shown] => format!("{asked} ({shown})"),
        };
        let distractors = among.iter().filter(|name| !names.contains(name)).map(|name| spelt(name)).collect();
        Answer { distractors, ..Answer::set(names.iter().map(|name| (spelt(name), (*name).to_owned()))) }
    }
}

impl Answer {
    pub fn choice(spellings: impl IntoIterator<Item = String>, code: &str) -> Self {
        let mut spellings: Vec<String> = spellings.into_iter().collect();
        spellings.dedup();
        Self {
            kind: AnswerType::Choice,
            text: spellings.join("<OR>"),
            key: vec![code.to_owned()],
            distractors: Vec::new(),
        }
    }

    /// A value that is copied from the image.
    pub fn copied(value: &str) -> Self {
        Self::choice([value.to_owned()], value)
    }

    /// Each part is its text and its code.
    pub fn set(parts: impl IntoIterator<Item = (String, String)>) -> Self {
        let (texts, key): (Vec<String>, Vec<String>) = parts.into_iter().unzip();
        Self { kind: AnswerType::Set, text: texts.join("<AND>"), key, distractors: Vec::new() }
    }

    /// The same, where the rest of `candidates` are its distractors.
    pub fn among(self, candidates: impl IntoIterator<Item = String>) -> Self {
        Self { distractors: candidates.into_iter().filter(|other| *other != self.text).collect(), ..self }
    }

    /// A count of any size.
    pub fn number(count: usize) -> Self {
        Self { kind: AnswerType::Count, ..Self::copied(&count.to_string()) }
    }

    pub fn numbers(numbers: impl IntoIterator<Item = usize>) -> Self {
        let mut numbers = Vec::from_iter(numbers);
        numbers.sort_unstable();
        if numbers.is_empty() {
            numbers.push(0);
        }
        Self {
            kind: AnswerType::Numbers,
            ..Self::set(numbers.iter().map(|number| (number.to_string(), number.to_string())))
        }
    }

    /// Each part is its text and its code.
    pub fn entities(parts: impl IntoIterator<Item = (String, String)>, distractors: Vec<String>) -> Self {
        Self { kind: AnswerType::Entities, distractors, ..Self::set(parts) }
    }

    pub fn judged(self) -> Self {
        Self { kind: AnswerType::Text, distractors: Vec::new(), ..self }
    }
}
