//! The `ask` command: sends items to a model and records its responses. An interrupted run can be resumed.

mod batch;
mod conversation;
mod function;
mod journal;
mod memory;
mod options;
mod plan;
mod questions;
mod run;
mod table;

pub use batch::{BatchFiles, write_batch};
use conversation::Conversation;
pub use function::{Reply, Request, ask_function};
pub use options::AskOptions;
use options::ModelSettings;
use plan::Plan;
use questions::Questions;
use run::Run;
pub use table::write_responses;

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::net::provider::{Endpoint, Outcome};

/// What [`ask`] did, or in a dry run would do.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Asked {
    /// The address that requests go to, without any credentials.
    pub address: String,
    /// The dataset's benchmark; `None` for a table.
    pub benchmark: Option<String>,
    /// Responses that the file held already.
    pub kept: u64,
    /// Requests that were left to make, those that open a conversation included.
    pub requests: u64,
    /// How many of those have an image.
    pub images: u64,
    /// Requests that the model answered.
    pub answered: u64,
    /// Requests that the provider's filter stopped.
    pub blocked: u64,
    /// Requests that failed, and that another run asks again.
    pub failed: u64,
    /// Why the last of those failed.
    pub last_failure: Option<String>,
    /// Answers that the token limit ended. A run with a higher limit asks them again.
    pub truncated: u64,
    /// As the provider counted them, in this run.
    pub input_tokens: u64,
    /// As the provider counted them, in this run, with those spent on reasoning.
    pub output_tokens: u64,
    /// In a dry run, the body of the first request as JSON, with its image's data left out.
    pub first_request: Option<String>,
}

/// Puts items to a model, and appends each response to `options.out` as it comes. What that file has
/// answered already is not asked again, unless a lower token limit cut it short.
///
/// # Errors
///
/// If the items or options are faulty, the file comes from other items or settings, or the server
/// cannot be reached, refuses the key or the model, or answers nothing. What has arrived is kept.
pub fn ask(options: &AskOptions, progress: &dyn Progress) -> Result<Asked> {
    options.validate()?;
    let model = options.served_model()?;
    let endpoint = Endpoint::new(&model, &options.server, progress)?;
    let (items, settings) = (plan::items(options)?, options.settings(ModelSettings::Served(model.clone())));
    let questions = Questions::new(&items, &settings)?;
    let mut plan = Plan::new(options, &questions, options.dry_run)?;
    plan.require_suited_to(&model)?;
    plan.asked.address = endpoint.location().to_string();

    if options.dry_run {
        let first = plan.conversations.first().map(|first| first.first_request(&questions)).transpose()?;
        let first_request = first.map(|mut question| {
            question.images.iter_mut().for_each(|image| image.base64 = "...".to_owned());
            endpoint.shown_body(&question)
        });
        return Ok(Asked { first_request, ..plan.asked });
    }
    if !plan.conversations.is_empty() {
        endpoint.require_key()?;
    }
    if plan.asked.kept > 0 {
        endpoint.mark_key_accepted();
    }
    let (run, conversations) = Run::start(plan, &questions, progress)?;
    let worked = endpoint.run_concurrently(&conversations, |one| converse(one.clone(), &run, &endpoint, progress));
    let finished = run.finish();
    let asked = worked.and(finished)?;
    match &asked.last_failure {
        Some(why) if asked.kept + asked.answered + asked.blocked == 0 => {
            Err(endpoint.fatal(why, "every request failed"))
        }
        _ => Ok(asked),
    }
}

/// Sends a conversation's requests in order.
fn converse(
    mut conversation: Conversation<'_>,
    run: &Run<'_>,
    endpoint: &Endpoint<'_>,
    progress: &dyn Progress,
) -> Result<()> {
    while let Some(next) = run.next(&mut conversation)? {
        let outcome = endpoint.ask(&next.question)?;
        if matches!(outcome, Outcome::Stopped) {
            break;
        }
        let outcome = run.take(&mut conversation, &next, outcome)?;
        endpoint.check_failure_streak(&outcome, !next.pending.failed_before)?;
        if progress.is_cancelled() {
            break;
        }
    }
    Ok(())
}
