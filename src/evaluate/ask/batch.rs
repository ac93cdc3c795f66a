//! Writes requests into files for a provider's batch API, in place of sending them.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::conversation::{Conversation, is_in_conversation};
use super::options::ModelSettings;
use super::plan::{self, Plan};
use super::{AskOptions, Questions};
use crate::base::error::{Error, Location, Result};
use crate::base::output::{self, StagedFile};
use crate::base::progress::{Progress, advance_unless_cancelled};
use crate::dataset::table::{extension, json_line};
use crate::evaluate::batch_id::BatchId;
use crate::net::provider::{BatchFormat, Endpoint};

/// What [`write_batch`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchFiles {
    /// Each is one batch, within the provider's limits.
    pub paths: Vec<PathBuf>,
    /// In all of them.
    pub requests: u64,
    /// Requests that were left out because the responses file has answered them.
    pub kept: u64,
}

/// Writes the requests that [`ask`](super::ask) would send to `path`, as OpenAI's or Anthropic's batch API takes them.
/// Past the size of one batch it goes on in `<name>-2.jsonl`, and so on. `options.out` is only read, and may be empty.
/// [`score`](crate::score) reads the provider's files of results.
///
/// # Errors
///
/// If the items or options are faulty, a question depends on an earlier reply, or a file cannot be written.
pub fn write_batch(options: &AskOptions, path: &Path, progress: &dyn Progress) -> Result<BatchFiles> {
    options.validate()?;
    let location = Location::new(path.display());
    location.require(extension(path) == "jsonl", "a batch is written as JSON Lines", "end the name in .jsonl")?;
    let model = options.served_model()?;
    let format = BatchFormat::of(model.provider).ok_or_else(|| {
        location.error(format_args!("there are no batch files for `{}`", model.provider), "use OpenAI or Anthropic")
    })?;
    let endpoint = Endpoint::new(&model, &options.server, progress)?;
    let (items, settings) = (plan::items(options)?, options.settings(ModelSettings::Served(model.clone())));
    let questions = Questions::new(&items, &settings)?;
    let plan = Plan::new(options, &questions, true)?;
    plan.require_suited_to(&model)?;
    plan.conversations.iter().try_for_each(|one| require_independent(one, &questions))?;

    progress.start(plan.pending());
    let inputs = [options.source.path.clone(), options.out.clone()];
    let mut parts: Vec<BatchFile> = Vec::new();
    for pending in plan.conversations.iter().flat_map(|one| &one.pending) {
        let id = BatchId::new(pending.item, pending.run, &plan.identity.fingerprint, &plan.identity.settings);
        let body = endpoint.request_body(&questions.make(pending.item, pending.run)?);
        let mut line = Vec::new();
        json_line(&format.line(&id.to_string(), body), &mut line)?;
        let has_room =
            |part: &BatchFile| part.requests < format.most_requests && part.bytes + line.len() <= format.most_bytes;
        if !parts.last().is_some_and(has_room) {
            parts.push(BatchFile::begin(path, parts.len() + 1, &inputs)?);
        }
        parts.last_mut().map_or(Ok(()), |part| part.add(&line))?;
        advance_unless_cancelled(progress, 1)?;
    }
    let paths = parts.iter().map(|part| part.path.clone()).collect();
    parts.into_iter().try_for_each(|part| part.staged.finish().map(drop))?;
    Ok(BatchFiles { paths, requests: plan.pending(), kept: plan.asked.kept })
}

/// Fails if a question of `conversation` follows a reply of the model's.
fn require_independent(conversation: &Conversation<'_>, questions: &Questions<'_>) -> Result<()> {
    let item = conversation.pending[0].item;
    let has_own_opening = conversation.unanswered(questions)? > 0 || !conversation.transcript.opening.is_empty();
    let hint = if has_own_opening {
        "ask it without a batch, or leave it out with <option filters> conversation=none"
    } else {
        "add <option isolate>, or ask it without a batch"
    };
    questions.items.location_of(item).require(
        !has_own_opening && (questions.settings.isolate || !is_in_conversation(item)),
        "this question follows the model's earlier replies in its conversation, which a batch cannot wait for",
        hint,
    )
}

/// One file of requests.
struct BatchFile {
    path: PathBuf,
    staged: StagedFile,
    requests: usize,
    bytes: usize,
}

impl BatchFile {
    /// `number` counts from 1.
    fn begin(first: &Path, number: usize, inputs: &[PathBuf]) -> Result<Self> {
        let numbered =
            || first.with_file_name(format!("{}-{number}.jsonl", first.file_stem().unwrap_or_default().display()));
        let path = if number == 1 { first.to_owned() } else { numbered() };
        Ok(Self { staged: output::begin(&path, inputs)?, path, requests: 0, bytes: 0 })
    }

    fn add(&mut self, line: &[u8]) -> Result<()> {
        self.requests += 1;
        self.bytes += line.len();
        self.staged.file.write_all(line).map_err(Error::io("write", &self.path))
    }
}
