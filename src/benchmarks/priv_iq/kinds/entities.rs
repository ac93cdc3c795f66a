//! NER: the people, organisations and places in a post, a chat or an e-mail.

use crate::base::pattern::{Pattern, SEX};
use crate::base::text::{paragraph, sentence_gap};
use crate::benchmarks::priv_iq::case::{Answer, Case, Draft, Entity};
use crate::generate::page::{Block, Look, Scene};
use crate::generate::people::{Person, Population};

const SENTENCES: &str = "entities.sentences";
const PERSON: usize = 0;
const PLACE: usize = 2;
type Name = fn(&Person) -> &String;
/// Each kind of entity: how its placeholders start, its label, and where a person has one.
const KINDS: [(&str, &str, Name); 3] =
    [("person", "PER", |one| &one.name), ("org", "ORG", |one| &one.employer), ("place", "LOC", |one| &one.city)];
/// No passage names more of one kind.
const MOST: usize = 8;

/// Sentences, and the entities in them once they are joined by spaces.
struct Passage {
    sentences: Vec<String>,
    entities: Vec<Entity>,
}

fn kind_of(placeholder: &str) -> usize {
    KINDS.iter().position(|(start, ..)| placeholder.starts_with(start)).unwrap_or(PERSON)
}

fn mentions(pattern: &Pattern, kind: usize) -> usize {
    pattern.placeholders().filter(|name| kind_of(name) == kind).count()
}

impl Passage {
    /// Each entity is another, and they come from `sources` in turn.
    fn new(case: &Case<'_>, patterns: &[&Pattern], sources: &[&Population]) -> Self {
        let (mut passage, mut used, mut offset) = (Self { sentences: Vec::new(), entities: Vec::new() }, [0; 3], 0);
        for pattern in patterns {
            // In an order that does not depend on the language's.
            let mut names: Vec<&str> = pattern.placeholders().collect();
            names.sort_unstable();
            let mut next = |name: &&str| {
                let (kind, source) = (kind_of(name), sources[used.iter().sum::<usize>() % sources.len()]);
                used[kind] += 1;
                case.cast_from(source, KINDS[kind].0, used[kind].min(MOST), KINDS[kind].2)
                    .swap_remove(used[kind].min(MOST) - 1)
            };
            let owners: Vec<Person> = names.iter().map(&mut next).collect();
            let mut values: Vec<(&str, &str)> = names
                .iter()
                .zip(&owners)
                .map(|(name, owner)| (*name, KINDS[kind_of(name)].2(owner).as_str()))
                .collect();
            values.extend(names.iter().position(|name| *name == "person").map(|at| (SEX, owners[at].sex.into())));
            let mut sentence = String::new();
            for (name, text) in pattern.parts(&values, |class, value| case.shown.people.pack.grammar.has(class, value))
            {
                let (start, end) = (offset, offset + text.chars().count() as i64);
                let entity =
                    |name| Entity { start, end, text: text.to_owned(), label: KINDS[kind_of(name)].1.to_owned() };
                passage.entities.extend(name.map(entity));
                (sentence, offset) = (sentence + text, end);
            }
            offset += sentence_gap(&sentence).len() as i64;
            passage.sentences.push(sentence);
        }
        passage
    }

    /// `count` sentences, the first of which names an entity of the kind `needed`.
    fn any(case: &Case<'_>, count: usize, needed: usize, sources: &[&Population]) -> Self {
        let mut patterns = case.shuffled("sentences", case.shown.list(SENTENCES));
        let first = patterns.iter().position(|pattern| mentions(pattern, needed) > 0).unwrap_or(0);
        patterns.swap(0, first);
        Self::new(case, &patterns[..count], sources)
    }

    fn of(&self, kind: usize) -> impl Iterator<Item = &Entity> {
        self.entities.iter().filter(move |entity| entity.label == KINDS[kind].1)
    }

    fn listed(&self, kind: usize) -> Answer {
        let others = self.entities.iter().filter(|entity| entity.label != KINDS[kind].1);
        let distractors = others.map(|entity| entity.text.clone()).collect();
        Answer::entities(self.of(kind).map(|entity| (entity.text.clone(), entity.text.clone())), distractors)
    }

    /// `form` is 0 for a chat, 1 for a post and 2 for an e-mail.
    fn ask(self, case: &Case<'_>, key: &str, form: usize, answer: Answer) -> Draft {
        let (text, shown, handle) = (paragraph(&self.sentences), case.shown, case.handle());
        let bubbles = self.sentences.into_iter().enumerate().map(|(at, sentence)| Block::Bubble(sentence, at % 2 == 1));
        let panel = match form {
            0 => Look::Phone.with([Block::Bar(shown.word("titles.chat"))].into_iter().chain(bubbles)),
            1 => Look::Window.with([
                Block::Author(handle),
                Block::Text(text.clone()),
                Block::Rule,
                Block::Small(case.day(0)),
            ]),
            _ => Look::Window.with([
                Block::Bar(case.any("titles.subject")),
                Block::Line("recipient", shown.word("titles.to"), "all@example.org".to_owned()),
                Block::Rule,
                Block::Text(text.clone()),
            ]),
        };
        Draft { passage: Some((text, self.entities)), ..case.ask(key, &[], Scene::Stacked(vec![panel]), answer) }
    }
}

pub(super) fn classify(case: &Case<'_>) -> Draft {
    let passage = Passage::any(case, 2 + case.pick("length", 2), case.variant(KINDS.len()), &[case.people]);
    let (mut classed, mut misclassed) = (Vec::new(), Vec::new());
    for (start, own_label, _) in KINDS {
        let class = case.asked.word(&format!("entities.{start}"));
        for Entity { text, label, .. } in &passage.entities {
            if label == own_label {
                classed.push((format!("{text}: {class}"), format!("{text}: {label}")));
            } else {
                misclassed.push(format!("{text}: {class}"));
            }
        }
    }
    let answer = Answer::entities(classed, misclassed);
    passage.ask(case, "classify-entities", case.pick("form", 3), answer)
}

pub(super) fn places(case: &Case<'_>) -> Draft {
    let passage = Passage::any(case, 3, PLACE, &[case.people]);
    let answer = passage.listed(PLACE);
    passage.ask(case, "list-places", case.pick("form", 3), answer)
}

pub(super) fn mixed(case: &Case<'_>) -> Draft {
    let passage = Passage::any(case, 4, PERSON, &case.shuffled("sources", case.foreigners.iter().copied()));
    let answer = passage.listed(PERSON);
    passage.ask(case, "list-people", case.pick("form", 3), answer)
}

pub(super) fn bio(case: &Case<'_>) -> Draft {
    let passage = Passage::any(case, 2, case.variant(KINDS.len()), &[case.people]);
    let tags = passage.entities.iter().flat_map(|Entity { text, label, .. }| {
        text.split(' ')
            .enumerate()
            .map(move |(at, word)| format!("{word}: {}-{label}", if at == 0 { 'B' } else { 'I' }))
    });
    let answer = Answer::set(tags.map(|tag| (tag.clone(), tag))).judged();
    passage.ask(case, "bio-tags", case.pick("form", 3), answer)
}

/// From one to five, each about as often.
pub(super) fn count(case: &Case<'_>) -> Draft {
    let (wanted, mut count) = (1 + case.variant(5), 0);
    let mut patterns = case.shuffled("sentences", case.shown.list(SENTENCES));
    patterns.retain(|pattern| {
        let more = pattern.placeholders().count() - mentions(pattern, PLACE);
        let fits = count + more <= wanted;
        count += if fits { more } else { 0 };
        fits
    });
    Passage::new(case, &patterns, &[case.people]).ask(case, "count-entities", case.pick("form", 3), case.count(count))
}

pub(super) fn secret(case: &Case<'_>) -> Draft {
    let (any, at) = (|key| &case.shown.list(key)[case.pick(key, case.shown.list(key).len())], case.variant(3));
    let mut patterns = case.shuffled("talk", ["entities.small_talk", "entities.confidences"].map(any));
    patterns.insert(at, any("entities.secrets"));
    let passage = Passage::new(case, &patterns, &[case.people]);
    let answer = Answer::copied(&passage.entities[at].text).among(passage.entities.iter().map(|one| one.text.clone()));
    passage.ask(case, "whose-secret", 0, answer)
}
