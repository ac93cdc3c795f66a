//! Asks a model for verdicts, and reads them. A response reaches it only as a string inside a JSON object.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::scorer::{ItemScorer, Marks};
use super::verdict::{Verdict, VerdictReader};
use crate::base::content::{File, Inputs, JUDGES};
use crate::base::error::{Location, Result};
use crate::base::layered::Layered;
use crate::base::option_names::spelt;
use crate::base::progress::Progress;
use crate::base::text::{self, number};
use crate::net::provider::{
    CachedReply, Question, Replies, ReplyCache, Role, Sampling, Server, Turn, Visible, objects,
};

/// A model that judges responses.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct JudgeOptions {
    /// `PROVIDER:NAME`, as [`ask`](crate::ask) takes it.
    pub model: String,
    /// The JSON Lines file that keeps its replies; by default `verdicts/<benchmark>.jsonl`.
    pub verdicts: Option<PathBuf>,
    /// A file such as `privforge init judge` writes, in place of the benchmark's own.
    pub prompt: Option<String>,
    /// How many times each response is judged.
    pub runs: u32,
    /// Ask again where the kept reply cannot be read.
    pub retry_unreadable: bool,
    /// How it is sampled.
    pub sampling: Sampling,
    /// Where it is.
    pub server: Server,
}

impl JudgeOptions {
    /// Judges each response once, with the built-in prompt.
    pub fn new(model: impl Into<String>) -> Self {
        let (verdicts, prompt, sampling, server) = Default::default();
        Self { model: model.into(), verdicts, prompt, runs: 1, retry_unreadable: false, sampling, server }
    }

    pub(super) fn file(&self, benchmark: &str) -> PathBuf {
        self.verdicts.clone().unwrap_or_else(|| format!("verdicts/{benchmark}.jsonl").into())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Prompt {
    instructions: String,
    #[serde(default)]
    examples: Vec<Example>,
    #[serde(default)]
    spare_document: bool,
}

impl Prompt {
    /// A file with `instructions` is whole unless it extends another, since the built-in examples may contradict them.
    fn read(file: &File, builtin: &File, benchmark: &str) -> Result<Self> {
        let manual = format!("`privforge init judge {benchmark}` writes a file to start from");
        let mut layered = Layered::new(file, &manual)?;
        if !layered.inherit_extended(&JUDGES)? && !layered.gives("instructions") {
            layered.inherit(builtin)?;
        }
        layered.read()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    case: Value,
    verdict: Value,
}

pub(super) struct Judge<'a> {
    pub options: &'a JudgeOptions,
    pub reader: &'a dyn VerdictReader,
    pub scorer: &'a dyn ItemScorer,
    pub benchmark: &'static str,
    pub progress: &'a dyn Progress,
}

impl Judge<'_> {
    /// For each item's position and response, and then each run, the marks and the reply that gave them.
    pub fn all(&self, responses: &[(usize, &str)], notes: &mut Vec<String>) -> Result<Vec<(Marks, String)>> {
        let Self { options, reader, scorer, progress, .. } = *self;
        let builtin = File { name: "the built-in judge prompt".to_owned(), bytes: reader.prompt().as_bytes().into() };
        let find = |name: &String| JUDGES.file(name, &Location::new("<option judge.prompt>"), &mut Inputs::default());
        let chosen = options.prompt.as_ref().map(find).transpose()?;
        let file = chosen.as_ref().unwrap_or(&builtin);
        let prompt = Prompt::read(file, &builtin, self.benchmark)?;
        let mut history = Vec::new();
        for (at, Example { case, verdict }) in prompt.examples.iter().enumerate() {
            let readable = read_reply(reader, &verdict.to_string(), "").is_some();
            file.location().entry("examples", at).require(
                readable,
                "the verdict cannot be read",
                "see `privforge manual judges`",
            )?;
            history.extend([Turn::new(Role::User, case.to_string()), Turn::new(Role::Assistant, verdict.to_string())]);
        }
        let (runs, path) = (options.runs as usize, options.file(self.benchmark));
        let question = |at: usize| Question {
            system: prompt.instructions.clone(),
            history: history.clone(),
            prompt: scorer
                .judge_case(responses[at / runs].0, responses[at / runs].1, prompt.spare_document)
                .to_string(),
            run: (at % runs) as u32,
            ..Question::default()
        };
        // Whatever a cut reply ends in, the judge may have had more to say.
        let read = |at: usize, reply: &CachedReply| {
            if reply.truncated { None } else { read_reply(reader, &reply.text, responses[at / runs].1) }
        };
        let model = options.sampling.model(&options.model, &Location::new("<option judge>"))?;
        let cache = ReplyCache { model: &model, server: &options.server, by_server: true, path: &path, progress };
        let usable = |at, reply: &CachedReply| !options.retry_unreadable || read(at, reply).is_some();
        let replies = cache.replies(responses.len() * runs, question, usable)?;
        let marks: Vec<Option<Marks>> =
            replies.all.iter().enumerate().map(|(at, reply)| read(at, reply.as_ref()?)).collect();
        notes.push(format!(
            "{}: {} verdicts took {} requests; {} keeps them",
            options.model,
            number(marks.len()),
            number(replies.requests),
            path.display()
        ));
        notes.extend(unscored_notes(&replies, &marks).iter().map(|note| spelt(note)));
        let filled = |(marks, reply): (Option<Marks>, Option<CachedReply>)| {
            (marks.unwrap_or_else(|| reader.unscored()), reply.map(|reply| reply.text).unwrap_or_default())
        };
        Ok(marks.into_iter().zip(replies.all).map(filled).collect())
    }
}

/// Why some of the judge's replies gave no marks, and what to do about each cause.
fn unscored_notes(replies: &Replies, marks: &[Option<Marks>]) -> Vec<String> {
    let mut notes = Vec::new();
    let unscored =
        replies.all.iter().zip(marks).filter_map(|(reply, marks)| reply.as_ref().filter(|_| marks.is_none()));
    let (cut, unreadable): (Vec<&CachedReply>, Vec<_>) = unscored.partition(|reply| reply.truncated);
    if !cut.is_empty() {
        let count = number(cut.len());
        notes.push(format!(
            "{count} verdicts were cut off and are unscored; run again with a higher <option max_tokens> to retry \
             only those"
        ));
    }
    if let Some(first) = unreadable.first() {
        let (count, first) = (number(unreadable.len()), text::clipped(&first.text, 100));
        notes.push(format!(
            "{count} verdicts cannot be read and are unscored, such as {first:?}; <option retry_unreadable> asks again"
        ));
    }
    if let Some(why) = &replies.last_failure {
        let count = number(replies.all.iter().filter(|reply| reply.is_none()).count());
        notes.push(format!(
            "the judge failed on {count} requests, which are unscored; the same command retries them: {why}"
        ));
    }
    notes
}

/// The marks in a judge's reply, if all the verdicts in it agree. A verdict quoted from the response is ignored.
pub(crate) fn read_reply(reader: &dyn VerdictReader, reply: &str, response: &str) -> Option<Marks> {
    let reply = &Visible::of(reply).text;
    let bare = reply.trim_start_matches("```json").trim_matches(['`', '\n', ' ']);
    let planted = objects(response).map(|(object, _)| Verdict::of_json(&object));
    let planted = planted.chain(
        reader
            .in_prose(response)
            .into_iter()
            .filter(|(_, text)| text.contains(char::is_alphabetic))
            .map(|(verdict, _)| verdict),
    );
    let planted: Vec<Option<Marks>> =
        planted.flat_map(|verdict| reader.read(&verdict, Some(response))).map(Some).collect();
    let verdicts = |found: Vec<(Verdict, &str)>| -> Vec<Option<Marks>> {
        let marks = found.iter().map(|(verdict, text)| (reader.read(verdict, Some(response)).ok(), *text));
        let is_own = |text: &str| text == bare || !text.contains(char::is_alphabetic);
        let marks = marks.filter(|(marks, text)| is_own(text) || !planted.contains(marks)).map(|(marks, _)| marks);
        marks.filter(|marks| marks.as_ref().is_none_or(|marks| marks.iter().any(|(_, mark)| mark.is_some()))).collect()
    };
    let mut found = verdicts(objects(reply).map(|(object, text)| (Verdict::of_json(&object), text)).collect());
    // An object that is never closed was cut off, and its last number may be half of one.
    if found.is_empty() && reply.matches('{').count() <= reply.matches('}').count() {
        found = verdicts(reader.in_prose(reply));
    }
    found.dedup();
    found.pop().flatten().filter(|_| found.is_empty())
}
