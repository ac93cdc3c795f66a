//! Multi-turn conversations: which items are asked in one, in what order, and the transcript so far.
//!
//! Items with the same `conversation` value form one conversation, which starts afresh in each run. Their `messages`
//! are its *opening*: scripted turns, in which the model itself replies to each user turn that has no scripted reply.
//! An item with no `conversation` is asked alone.

use std::collections::HashMap;

use super::journal::Key;
use super::questions::Questions;
use crate::base::error::Result;
use crate::base::seed::Seed;
use crate::evaluate::items::{ItemRow, Items};
use crate::evaluate::response::Response;
use crate::net::provider::{Question, Role, TokenCount, Turn, Visible};

/// Stands for an empty reply, which providers refuse to be sent.
const EMPTY_REPLY: &str = "…";

/// An item that is still to be asked in one run.
#[derive(Clone, Copy)]
pub(super) struct Pending<'a> {
    pub item: &'a ItemRow,
    pub run: u32,
    /// Whether the responses file records a failure for it.
    pub failed_before: bool,
}

/// What the next request of a conversation asks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// A scripted turn of the opening, whose reply is not scored.
    Opening,
    /// The item's own question.
    Item,
}

#[derive(Clone)]
pub(super) struct Conversation<'a> {
    pub run: u32,
    /// In the order in which they are asked.
    pub pending: Vec<Pending<'a>>,
    pub transcript: Transcript,
}

#[derive(Clone, Default)]
pub(super) struct Transcript {
    /// The model's replies to the opening.
    pub opening: Vec<String>,
    /// The questions and answers since.
    turns: Vec<Turn>,
    pub tokens: TokenCount,
}

pub(super) fn is_in_conversation(item: &ItemRow) -> bool {
    !item.get("conversation").is_empty()
}

impl<'a> Conversation<'a> {
    /// Groups `pending` into conversations. `earlier` holds the responses of a resumed run, from which the transcripts
    /// are rebuilt.
    pub fn all(
        pending: &[Pending<'a>],
        items: &Items,
        earlier: &HashMap<Key, Response>,
        seed: Option<u32>,
    ) -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        let mut positions = HashMap::new();
        for &entry in pending {
            let Pending { item, run, .. } = entry;
            let next = all.len();
            let at = if is_in_conversation(item) {
                *positions.entry((item.get("conversation"), run)).or_insert(next)
            } else {
                next
            };
            if at == next {
                all.push(Self { run, pending: Vec::new(), transcript: Transcript::default() });
            }
            all[at].pending.push(entry);
        }
        let items_by_id = items.all.iter().map(|item| (item.id.as_str(), item)).collect::<HashMap<_, _>>();
        let mut answered: Vec<_> =
            earlier.values().filter_map(|row| Some((row, *items_by_id.get(row.id.as_str())?))).collect();
        answered.sort_by_key(|(row, _)| (row.turn, &row.id));
        for (row, item) in answered {
            if let Some(at) = positions.get(&(item.get("conversation"), row.run)) {
                let transcript = &mut all[*at].transcript;
                // The recorded token count is valid only if the item was asked after exactly these turns.
                let is_in_place = row.turn == Some(transcript.questions());
                let has_image = !item.get("image").is_empty() || !item.page_ids().is_empty();
                transcript.tokens = TokenCount::starting_at(row.input_tokens.filter(|_| is_in_place && !has_image));
                transcript.opening.clone_from(&row.opening);
                transcript.add(item, row.response.as_deref().unwrap_or(""));
            }
        }
        for one in &mut all {
            let seed = Seed::new(seed.unwrap_or(0).into()).at(one.run.into());
            one.pending.sort_by_cached_key(|entry| seed.stream(&entry.item.id).bits());
        }
        // What failed before goes last, so that it cannot hold up the rest.
        all.sort_by_key(|one| one.pending.iter().all(|entry| entry.failed_before));
        all
    }

    /// How many turns of the opening the model has still to reply to.
    pub fn unanswered(&self, questions: &Questions<'_>) -> Result<usize> {
        let item = self.pending[0].item;
        let script = questions.history(item)?;
        let open = (0..script.len()).filter(|at| is_in_conversation(item) && awaits_reply(&script, *at)).count();
        Ok(open.saturating_sub(self.transcript.opening.len()))
    }

    pub fn first_request(&self, questions: &Questions<'_>) -> Result<Question> {
        let item = self.pending[0].item;
        Ok(self.transcript.next(item, questions.make(item, self.run)?).0)
    }
}

impl Transcript {
    pub fn add(&mut self, item: &ItemRow, answer: &str) {
        self.turns.extend([Turn::new(Role::User, &item.prompt), assistant_turn(answer)]);
    }

    pub fn forget_questions(&mut self) {
        self.turns.clear();
        self.tokens = TokenCount::default();
    }

    pub fn questions(&self) -> usize {
        self.turns.len() / 2
    }

    /// The next request for `item`: the first turn of the opening that has no reply yet, or else `question` itself.
    pub fn next(&self, item: &ItemRow, mut question: Question) -> (Question, Step) {
        let script = std::mem::take(&mut question.history);
        let mut replies = self.opening.iter();
        for (at, turn) in script.iter().enumerate() {
            if is_in_conversation(item) && awaits_reply(&script, at) {
                let Some(answer) = replies.next() else {
                    let images = if question.image_first { std::mem::take(&mut question.images) } else { Vec::new() };
                    return (Question { prompt: turn.content.clone(), images, ..question }, Step::Opening);
                };
                question.history.extend([turn.clone(), assistant_turn(answer)]);
            } else {
                question.history.push(turn.clone());
            }
        }
        question.history.extend(self.turns.iter().cloned());
        (question, Step::Item)
    }
}

fn awaits_reply(script: &[Turn], at: usize) -> bool {
    script[at].role == Role::User && script.get(at + 1).is_none_or(|next| next.role != Role::Assistant)
}

/// The model's turn for `text`, without its reasoning.
fn assistant_turn(text: &str) -> Turn {
    let visible = Visible::of(text).text;
    Turn::new(Role::Assistant, if visible.is_empty() { EMPTY_REPLY } else { visible.as_str() })
}
