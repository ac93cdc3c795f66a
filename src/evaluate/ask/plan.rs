//! What is left to ask: the chosen items, less those that the responses file has answered.

use std::collections::{HashMap, HashSet};

use super::conversation::{Conversation, Pending, is_in_conversation};
use super::journal::{Journal, Key, RunIdentity, State};
use super::questions::{COLUMNS, Questions};
use super::{AskOptions, Asked};
use crate::base::error::{Error, Location, Result};
use crate::evaluate::items::{ItemRow, Items};
use crate::net::provider::Model;

pub(super) struct Plan<'a> {
    pub identity: RunIdentity,
    pub journal: Journal,
    pub conversations: Vec<Conversation<'a>>,
    /// What failed before, and is asked again.
    pub retried: HashSet<Key>,
    /// With the counts that are known before any request.
    pub asked: Asked,
    has_conversations: bool,
}

pub(super) fn items(options: &AskOptions) -> Result<Items> {
    let items = Items::load(&options.source, &COLUMNS, &options.per)?;
    items.require_prompts()?;
    Ok(items)
}

impl<'a> Plan<'a> {
    /// Checks every chosen item. With `read_only`, the responses file is neither made nor locked.
    pub fn new(options: &'a AskOptions, questions: &Questions<'a>, read_only: bool) -> Result<Self> {
        let items = questions.items;
        let chosen =
            within_limit(items, options).map(|item| Ok((item, questions.check(item)?))).collect::<Result<Vec<_>>>()?;
        let recorded = serde_json::to_value(questions.settings).map_err(Error::encode("JSON"))?;
        let identity = RunIdentity::new(options.label(), questions.fingerprint(), recorded);
        let journal = Journal::open(&options.out, &identity, read_only)?;

        let earlier = journal.states();
        let benchmark = items.dataset().map(|dataset| dataset.manifest.benchmark.clone());
        let mut asked = Asked { benchmark, ..Asked::default() };
        let mut pending = Vec::new();
        for (run, &(item, has_image)) in (0..options.repeats).flat_map(|run| chosen.iter().map(move |item| (run, item)))
        {
            match earlier.get(&(item.id.clone(), run)) {
                Some(State::Done) => asked.kept += 1,
                state => {
                    pending.push(Pending { item, run, failed_before: state == Some(&State::Failed) });
                    asked.images += u64::from(has_image);
                }
            }
        }
        let failed = pending.iter().filter(|entry| entry.failed_before);
        let retried = failed.map(|entry| (entry.item.id.clone(), entry.run)).collect();
        let conversations = Conversation::all(&pending, items, &journal.turns(), options.sampling.seed);
        for one in &conversations {
            asked.requests += (one.pending.len() + one.unanswered(questions)?) as u64;
        }
        let has_conversations = chosen.iter().any(|(item, _)| is_in_conversation(item));
        Ok(Self { identity, journal, conversations, retried, asked, has_conversations })
    }

    /// Fails if the model's API would ignore the seed or the images.
    pub fn require_suited_to(&self, model: &Model) -> Result<()> {
        // A seed also orders the questions of a conversation.
        Location::new("<option seed>").require(
            model.seed.is_none() || model.provider.takes_seed() || self.has_conversations,
            format_args!("the API of `{}` takes no seed", model.provider),
            "leave it out",
        )?;
        Location::new("<option model>").require(
            self.asked.images == 0 || model.provider.takes_images(),
            format_args!("the API of `{}` takes no images, and {} items have one", model.provider, self.asked.images),
            "use openai:NAME, or add <option page_text> or <option no_image>",
        )
    }

    /// How many responses are still to come.
    pub fn pending(&self) -> u64 {
        self.conversations.iter().map(|one| one.pending.len() as u64).sum()
    }
}

/// The first `options.limit` items, for each combination of the columns in `options.per`.
fn within_limit<'a>(items: &'a Items, options: &'a AskOptions) -> impl Iterator<Item = &'a ItemRow> {
    let mut taken: HashMap<Vec<&str>, usize> = HashMap::new();
    items.chosen().filter(move |item| {
        let count = taken.entry(options.per.iter().map(|column| item.get(column)).collect()).or_default();
        *count += 1;
        options.limit.is_none_or(|limit| *count <= limit)
    })
}
