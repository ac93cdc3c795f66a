//! Moves conversations on, a request at a time, and appends each outcome to the responses file.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Asked;
use super::conversation::{Conversation, Pending, Step, Transcript, is_in_conversation};
use super::journal::{Journal, RunIdentity};
use super::plan::Plan;
use super::questions::Questions;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::evaluate::items::ItemRow;
use crate::evaluate::response::{Response, Status};
use crate::net::provider::{Answer, Outcome, Question, Visible};

pub(super) struct Run<'a> {
    questions: &'a Questions<'a>,
    identity: RunIdentity,
    progress: &'a dyn Progress,
    state: Mutex<(Journal, Asked)>,
}

/// A conversation's next request.
pub(super) struct Next<'a> {
    pub question: Question,
    /// The item that it asks, or leads up to.
    pub pending: Pending<'a>,
    step: Step,
}

impl<'a> Run<'a> {
    /// Gives the run, and the conversations that are to be had.
    pub fn start<'c>(
        mut plan: Plan<'c>,
        questions: &'a Questions<'a>,
        progress: &'a dyn Progress,
    ) -> Result<(Self, Vec<Conversation<'c>>)> {
        plan.journal.remove_superseded(&plan.retried)?;
        progress.start(plan.pending());
        let state = Mutex::new((plan.journal, plan.asked));
        Ok((Self { questions, identity: plan.identity, progress, state }, plan.conversations))
    }

    pub fn finish(self) -> Result<Asked> {
        let (journal, asked) = &mut *self.state();
        journal.finish(&self.identity)?;
        Ok(asked.clone())
    }

    fn state(&self) -> MutexGuard<'_, (Journal, Asked)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` once the conversation is over.
    pub fn next<'c>(&self, conversation: &mut Conversation<'c>) -> Result<Option<Next<'c>>> {
        let Some(&pending) = conversation.pending.first() else { return Ok(None) };
        if self.questions.settings.isolate {
            conversation.transcript.forget_questions();
        }
        let (question, step) =
            conversation.transcript.next(pending.item, self.questions.make(pending.item, pending.run)?);
        Ok(Some(Next { question, pending, step }))
    }

    /// Records what became of `request`. Gives the outcome back, changed if the server's counts show it to be invalid.
    pub fn take(
        &self,
        conversation: &mut Conversation<'_>,
        request: &Next<'_>,
        mut outcome: Outcome,
    ) -> Result<Outcome> {
        let (Conversation { transcript, pending, .. }, Pending { item, run, .. }) = (conversation, request.pending);
        if let Outcome::Answered(answer) = &outcome {
            let asked = &mut self.state().1;
            asked.truncated += u64::from(answer.truncated);
            asked.input_tokens = asked.input_tokens.saturating_add(answer.input_tokens.unwrap_or(0));
            asked.output_tokens = asked.output_tokens.saturating_add(answer.output_tokens.unwrap_or(0));
        }
        if let Outcome::Answered(answer @ Answer { blocked: None, .. }) = &outcome
            && let Err(why) = transcript.tokens.advance(&request.question, answer.input_tokens)
        {
            outcome = Outcome::Overflowed(why);
        }
        match &outcome {
            Outcome::Answered(answer) if request.step == Step::Opening && can_continue_after(answer) => {
                transcript.opening.push(answer.text.clone());
            }
            Outcome::Answered(_) | Outcome::Failed(_) if request.step == Step::Item => {
                self.record(item, run, transcript, outcome.clone())?;
                if let Outcome::Answered(Answer { text, blocked: None, .. }) = &outcome {
                    transcript.add(item, text);
                }
                pending.remove(0);
            }
            // The opening failed or the context overflowed, so none of the remaining items can be asked.
            _ => {
                let outcome = match outcome.clone() {
                    Outcome::Answered(Answer { blocked, truncated, .. }) => {
                        Outcome::Answered(Answer { blocked, truncated, ..Answer::default() })
                    }
                    failed => failed,
                };
                for entry in std::mem::take(pending) {
                    self.record(entry.item, run, transcript, outcome.clone())?;
                }
            }
        }
        Ok(outcome)
    }

    fn record(&self, item: &ItemRow, run: u32, transcript: &Transcript, outcome: Outcome) -> Result<()> {
        let (status, detail, answer) = match outcome {
            Outcome::Stopped => return Ok(()),
            Outcome::Failed(why) | Outcome::Overflowed(why) => (Status::Error, Some(why), Answer::default()),
            Outcome::Answered(answer) if answer.blocked.is_some() => (Status::Blocked, answer.blocked.clone(), answer),
            Outcome::Answered(answer) => (Status::Ok, None, answer),
        };
        let Answer { text, truncated, input_tokens, output_tokens, .. } = answer;
        let (journal, asked) = &mut *self.state();
        journal.append(&Response {
            id: item.id.clone(),
            model: self.identity.label.clone(),
            response: (status != Status::Error).then_some(text),
            run,
            status,
            detail: detail.clone(),
            truncated,
            input_tokens,
            output_tokens,
            item_hash: item.digest(),
            fingerprint: self.identity.fingerprint.clone(),
            settings: self.identity.settings.clone(),
            turn: is_in_conversation(item).then(|| transcript.questions()),
            opening: transcript.opening.clone(),
        })?;
        self.progress.advance(1);
        match status {
            Status::Ok | Status::Truncated => asked.answered += 1,
            Status::Blocked => asked.blocked += 1,
            Status::Error => {
                asked.failed += 1;
                asked.last_failure = detail;
            }
        }
        Ok(())
    }
}

/// Whether the conversation can continue after this reply to an opening turn.
fn can_continue_after(answer: &Answer) -> bool {
    answer.blocked.is_none() && !(answer.truncated && Visible::of(&answer.text).text.is_empty())
}
