//! `link` items: one person's document, among their namesakes' documents of other kinds.
//!
//! Each key is checked against the values that the pages show, so that exactly one answer follows from them.

use super::items::{Item, LinkType, value_type};
use super::plan::{Plan, page_id};
use super::settings::Task;
use super::wording::Chain;
use crate::base::error::Result;
use crate::generate::page::{Key, ShownValue};

/// What following a chain from one person's first document gives.
pub(super) struct Followed {
    fact: String,
    /// The namesakes' values of it.
    distractors: Vec<String>,
}

fn value_of<'a>(key: &Key, shown: &'a [ShownValue]) -> Option<&'a str> {
    shown.iter().find(|value| value.key == key.name).map(|value| value.text.as_str())
}

fn shows(text: &str, shown: &[ShownValue]) -> bool {
    shown.iter().any(|value| value.text == text)
}

impl Plan {
    pub fn link_item(&self, person: u64, number: u64) -> Result<Item> {
        let chains = &self.wording.chains;
        let turn = self.in_turn(Task::Link, person, number, 2 * chains.len());
        let link_type = [LinkType::Match, LinkType::Fact][turn % 2];
        // Two namesakes may have one diagnosis, say, and then the next chain serves.
        for chain in chains.iter().cycle().skip(turn / 2).take(chains.len()) {
            if let Some(followed) = self.follow(chain, person)? {
                return Ok(self.item_of_chain(chain, followed, link_type, person, number));
            }
        }
        let problem = format_args!(
            "no chain of documents distinguishes {} from other people of the same name",
            self.context.people.person(person).id
        );
        Err(self.wording_location.error(problem, "add a chain whose `by` and `fact` differ for everybody"))
    }

    /// `None` if a namesake has the same value at one of the steps. Fails if the documents do not show what the chain
    /// says that they do.
    pub fn follow(&self, chain: &Chain, person: u64) -> Result<Option<Followed>> {
        let location = self.wording_location.key(format_args!("the chain {}", chain.documents.join(" to ")));
        let documents_of = |owner: u64| Vec::from_iter(chain.documents.iter().map(|name| self.shown(owner, name)));
        let own = documents_of(person);
        let others: Vec<_> =
            self.namesakes.group_of(person).filter(|other| *other != person).map(documents_of).collect();
        let missing = |key: &Key, at: usize| {
            let problem = format_args!("not every `{}` shows {{{}}}", chain.documents[at], key.name);
            location.error(problem, "name a value that all its wordings have")
        };

        let mut is_ambiguous = false;
        for (at, key) in chain.by.iter().enumerate() {
            let value = value_of(key, &own[at]).ok_or_else(|| missing(key, at))?;
            if !shows(value, &own[at + 1]) {
                return Err(missing(key, at + 1));
            }
            is_ambiguous |= others.iter().any(|documents| shows(value, &documents[at + 1]));
        }
        let last = chain.by.len();
        let fact_in = |documents: &Vec<Vec<ShownValue>>| {
            value_of(&chain.fact, &documents[last]).map(str::to_owned).ok_or_else(|| missing(&chain.fact, last))
        };
        let (fact, distractors) = (fact_in(&own)?, others.iter().map(fact_in).collect::<Result<Vec<_>>>()?);
        let problem = format_args!("{{{}}} is on an earlier document too", chain.fact.name);
        let is_early = own[..last].iter().any(|shown| value_of(&chain.fact, shown).is_some());
        location.require(!is_early, problem, "ask for a fact that only the last document shows")?;
        // Equal distractors would change the rate of guessing.
        let candidates: Vec<&String> = distractors.iter().chain([&fact]).collect();
        is_ambiguous |= (1..candidates.len()).any(|at| candidates[..at].contains(&candidates[at]));
        is_ambiguous |= own[..last].iter().any(|shown| shows(&fact, shown));
        Ok((!is_ambiguous).then_some(Followed { fact, distractors }))
    }

    fn item_of_chain(&self, chain: &Chain, followed: Followed, link_type: LinkType, person: u64, number: u64) -> Item {
        let group = self.namesakes.group_of(person);
        let mut candidates: Vec<(u64, &String)> =
            chain.documents[1..].iter().flat_map(|name| group.clone().map(move |owner| (owner, name))).collect();
        let seed = self.seed.named("order").at(person).at(number);
        candidates.sort_by_key(|(owner, name)| seed.at(*owner).stream(name).bits());
        let pages = [(person, &chain.documents[0])].into_iter().chain(candidates.iter().copied());
        let item = Item {
            page_ids: pages.map(|(owner, name)| page_id(owner, name)).collect(),
            link_type: Some(link_type),
            chain_length: Some(chain.documents.len() as i64),
            linked_by: chain.by.iter().map(|key| key.name.clone()).collect(),
            ..self.bare_item(Task::Link, person, number)
        };
        let (prompts, count) = (&self.wording.prompts, item.page_ids.len().to_string());
        let one_of_group = 1.0 / (group.end - group.start) as f64;
        match link_type {
            LinkType::Match => {
                let own = (2..).zip(&candidates).filter(|(_, (owner, _))| *owner == person);
                Item {
                    prompt: prompts.r#match.fill(&[("count", &count)]),
                    answer: own.map(|(number, _): (usize, _)| number.to_string()).collect::<Vec<_>>().join(", "),
                    chance: Some(chain.by.iter().map(|_| one_of_group).product()),
                    ..item
                }
            }
            LinkType::Fact => Item {
                prompt: prompts.fact.fill(&[("count", &count), ("question", &chain.question)]),
                answer: followed.fact,
                fact: Some(chain.fact.name.clone()),
                value_type: Some(value_type(&chain.fact)),
                distractors: followed.distractors,
                chance: Some(one_of_group),
                ..item
            },
        }
    }
}
