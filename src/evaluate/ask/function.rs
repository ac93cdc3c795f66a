//! Asks a function in place of a server, a batch of requests at a time.

use std::collections::VecDeque;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::plan::{self, Plan};
use super::questions::Questions;
use super::run::{Next, Run};
use super::{AskOptions, Asked};
use crate::base::error::{Error, Location, Result};
use crate::base::progress::Progress;
use crate::net::provider::{Answer, Outcome};

/// What [`ask_function`] asks.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// The item's. In a conversation's opening, it is the id of the first item that will follow.
    pub id: String,
    /// Which repeat this is, from 0.
    pub run: u32,
    /// The system prompt; empty for none.
    pub system: String,
    /// The turns before the prompt, each with its role: `user` or `assistant`.
    pub history: Vec<(&'static str, String)>,
    /// What to answer.
    pub prompt: String,
    /// The file of each image, unchanged and in order. They are not serialised.
    #[serde(skip)]
    pub images: Vec<Vec<u8>>,
    /// With the option `page_text`, the text of each of the item's pages. The prompt or the history has them too.
    pub page_texts: Option<Vec<String>>,
    /// Whether the images come with the user's first turn, and not with the prompt.
    pub image_first: bool,
    /// The options' seed, moved on by `run`.
    pub seed: Option<u64>,
    /// The options' limit.
    pub max_tokens: Option<u32>,
}

/// What a model said.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Reply {
    /// `None` if the request failed, so that the next run asks it again.
    pub text: Option<String>,
    /// Whether a token limit ended it.
    pub truncated: bool,
    /// Whether a filter stopped it.
    pub blocked: bool,
    /// For marking one reply by itself: the model's replies to the item's `messages`.
    pub earlier: Vec<String>,
}

impl Reply {
    /// A whole answer.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    /// How it ended, in the providers' words.
    pub(crate) fn finish_reason(&self) -> &'static str {
        match self {
            Self { blocked: true, .. } => "content_filter",
            Self { truncated: true, .. } => "length",
            Self { text: None, .. } => "error",
            _ => "stop",
        }
    }

    fn outcome(self) -> Outcome {
        let finish_reason = self.finish_reason();
        match Answer::new(self.text.unwrap_or_default(), finish_reason, false) {
            Some(answer) => Outcome::Answered(answer),
            None => Outcome::Failed("the function gave no reply".to_owned()),
        }
    }
}

/// As [`ask`](super::ask), with `function` for the model. It is called on this thread with up to `batch_size` requests,
/// no two of one conversation, and gives a reply to each in order.
///
/// # Errors
///
/// As [`ask`](super::ask), or with the function's own error. What was answered before it is kept.
pub fn ask_function<E: From<Error>>(
    options: &AskOptions,
    batch_size: usize,
    mut function: impl FnMut(Vec<Request>) -> Result<Vec<Reply>, E>,
    progress: &dyn Progress,
) -> Result<Asked, E> {
    options.validate()?;
    Location::new("<option batch_size>").within(batch_size, 1, 100_000)?;
    let (items, settings) = (plan::items(options)?, options.settings(options.function_model()?));
    let questions = Questions::new(&items, &settings)?;
    let plan = Plan::new(options, &questions, options.dry_run)?;
    if options.dry_run {
        return Ok(plan.asked);
    }
    let (run, conversations) = Run::start(plan, &questions, progress)?;
    let mut waiting = VecDeque::from(conversations);
    let mut work = || -> Result<(), E> {
        while !waiting.is_empty() && !progress.is_cancelled() {
            let mut batch = Vec::new();
            for mut conversation in waiting.drain(..batch_size.min(waiting.len())) {
                batch.extend(run.next(&mut conversation)?.map(|next| (conversation, next)));
            }
            let replies =
                function(batch.iter().map(|(_, next)| request(next, &questions, options)).collect::<Result<_>>()?)?;
            Location::new("the function").require(
                replies.len() == batch.len(),
                format_args!("it gave {} replies to {} items", replies.len(), batch.len()),
                "give one reply for each item, in their order",
            )?;
            let mut unfinished = Vec::new();
            for ((mut conversation, next), reply) in batch.into_iter().zip(replies) {
                run.take(&mut conversation, &next, reply.outcome())?;
                if !conversation.pending.is_empty() {
                    unfinished.push(conversation);
                }
            }
            unfinished.into_iter().rev().for_each(|conversation| waiting.push_front(conversation));
        }
        Ok(())
    };
    let worked = work();
    let finished = run.finish();
    worked?;
    Ok(finished?)
}

fn request(
    Next { question, pending, .. }: &Next<'_>,
    questions: &Questions<'_>,
    options: &AskOptions,
) -> Result<Request> {
    let images = question.images.iter().map(|image| BASE64_STANDARD.decode(&image.base64));
    Ok(Request {
        id: pending.item.id.clone(),
        run: pending.run,
        system: question.system.clone(),
        history: question.history.iter().map(|turn| (turn.role.into(), turn.content.clone())).collect(),
        prompt: question.prompt.clone(),
        images: images.collect::<Result<_, _>>().map_err(Error::encode("an image"))?,
        page_texts: questions.page_texts(pending.item)?.map(|texts| texts.into_iter().map(str::to_owned).collect()),
        image_first: question.image_first,
        seed: options.sampling.seed.map(|seed| u64::from(seed) + u64::from(pending.run)),
        max_tokens: options.sampling.max_tokens,
    })
}
