//! Has a model rewrite and label prompts, and word the claims that the rules could not.

mod faithful;
mod reply;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::label::Labels;
use super::languages::ENGLISH;
use super::{Curator, Prompt, Reason, Worded, Wording};
use crate::base::content::{Inputs, sha256};
use crate::base::error::{Location, Result};
use crate::base::progress::Progress;
use crate::base::text::number;
use crate::generate::claims::{Claim, Located};
use crate::net::provider::{Question, ReplyCache, Sampling, Server};
use reply::{Reply, instructions};

/// A model that rewrites and labels prompts.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelOptions {
    /// `PROVIDER:NAME`, as [`ask`](crate::ask) takes it.
    pub name: String,
    /// The JSON Lines file that keeps its replies. What is there is not asked again.
    pub replies: PathBuf,
    /// Whether its wording is used.
    pub rewrite: bool,
    /// Whether its labels are used.
    pub label: bool,
    /// Whether it also words the claims that the rules reject as a fragment or a headline.
    pub rescue: bool,
    /// The server; empty for the provider's own. Like the next two, it is not recorded in a dataset.
    #[serde(skip_serializing)]
    pub base_url: String,
    /// The environment variable that holds the key; empty for the provider's usual one.
    #[serde(skip_serializing)]
    pub key_env: String,
    /// Requests under way at once.
    #[serde(skip_serializing)]
    pub concurrency: usize,
}

impl ModelOptions {
    /// Rewrites, labels and rescues, four prompts at a time.
    pub fn new(name: impl Into<String>, replies: impl Into<PathBuf>) -> Self {
        Self {
            name: name.into(),
            replies: replies.into(),
            rewrite: true,
            label: true,
            rescue: true,
            base_url: String::new(),
            key_env: String::new(),
            concurrency: 4,
        }
    }

    /// What the columns `rewritten_by` and `by` call it.
    fn credit(&self) -> String {
        format!("model:{}", self.name)
    }

    fn replies_to(
        &self,
        count: usize,
        question: impl Fn(usize) -> Question + Sync,
        progress: &dyn Progress,
    ) -> Result<Vec<String>> {
        Location::new("model").key("concurrency").within(self.concurrency, 1, 256)?;
        let model = Sampling::default().model(&self.name, &Location::new("the model"))?;
        let [base_url, key_variable] =
            [&self.base_url, &self.key_env].map(|text| Some(text.clone()).filter(|text| !text.is_empty()));
        let server = Server { base_url, key_variable, concurrency: self.concurrency, ..Server::default() };
        // A dataset's recipe does not record the server, and must build again from its file of replies.
        let cache = ReplyCache { model: &model, server: &server, by_server: false, path: &self.replies, progress };
        let replies = cache.replies(count, question, |_, _| true)?.require_all(&self.name, "a prompt")?;
        Ok(replies.into_iter().map(|reply| reply.text).collect())
    }
}

/// A claim that the model worded after the rules had rejected it.
pub(super) struct Rescued {
    /// Its position among the claims.
    pub at: usize,
    pub worded: Worded,
    /// `None` if the model's labels are not asked for or not usable.
    pub labels: Option<Labels>,
}

impl Curator<'_> {
    /// The model's reply to each claim, which is given with its statement.
    fn ask(&self, model: &ModelOptions, claims: &[(&Claim, &str)], inputs: &mut Inputs) -> Result<Vec<Reply>> {
        if claims.is_empty() {
            return Ok(Vec::new());
        }
        let [for_english, for_others] = [true, false].map(|is_english| instructions(self.taxonomy, is_english));
        let question = |at: usize| {
            let (claim, statement) = claims[at];
            let mut request = json!({ "statement": statement, "verdict": claim.verdict, "tags": claim.tags });
            let mut system = &for_english;
            if claim.language.as_deref() != Some(ENGLISH) {
                (request["language"], system) = (json!(claim.language), &for_others);
            }
            Question { system: system.clone(), prompt: request.to_string(), ..Question::default() }
        };
        let replies = model.replies_to(claims.len(), question, self.progress)?;
        // Only the replies that are used count, so that the file may grow without making a new version.
        let hash = inputs.0.entry(model.replies.display().to_string()).or_default();
        *hash = sha256(format!("{hash}{}", replies.join("\0")).as_bytes());
        Ok(replies.iter().map(|text| Reply::read(text)).collect())
    }

    /// Has the model word the claims that the rules rejected only for their own limits. `outcomes` are the rules'
    /// results, one for each claim. Adds a note on how many it worded.
    pub(super) fn rescue(
        &self,
        claims: &[Located],
        outcomes: &[Result<Worded, Reason>],
        inputs: &mut Inputs,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Rescued>> {
        let Some(model) = self.model.filter(|model| model.rewrite) else { return Ok(Vec::new()) };
        let candidate = |(at, (located, outcome)): (usize, (&Located, &Result<Worded, Reason>))| {
            let reason = *outcome.as_ref().err()?;
            if reason != Reason::NoFrame && !(model.rescue && reason.is_a_limit_of_the_rules()) {
                return None;
            }
            let rules = self.languages.rules(&located.claim)?;
            Some((at, rules, rules.statement_for_a_model(&located.claim)?))
        };
        let candidates: Vec<_> = claims.iter().zip(outcomes).enumerate().filter_map(candidate).collect();
        let requests: Vec<_> =
            candidates.iter().map(|(at, _, statement)| (&claims[*at].claim, statement.as_str())).collect();
        let (replies, by) = (self.ask(model, &requests, inputs)?, model.credit());
        let (asked, mut rescued) = (replies.len(), Vec::new());
        for ((at, rules, statement), reply) in candidates.into_iter().zip(replies) {
            let language = claims[at].claim.language.as_deref().unwrap_or_default();
            if let Some(wording) = reply.wording(&statement, language, rules, &by) {
                let labels = reply.labels(self.taxonomy, &by).filter(|_| model.label);
                rescued.push(Rescued { at, worded: Worded { statement, wording }, labels });
            }
        }
        if asked > 0 {
            let (rescued, asked) = (number(rescued.len()), number(asked));
            notes.push(format!(
                "the model gave a faithful wording for {rescued} of {asked} claims that the rules could not word"
            ));
        }
        Ok(rescued)
    }

    /// Has the model revise the `prompts` that the rules worded. A prompt whose reply is unusable keeps what the rules
    /// gave it, and the notes count those.
    pub(crate) fn revise(&self, prompts: &mut [Prompt], inputs: &mut Inputs) -> Result<Vec<String>> {
        let Some(model) = self.model else { return Ok(Vec::new()) };
        let by = model.credit();
        let prompts: Vec<&mut Prompt> = prompts.iter_mut().filter(|one| one.wording.rewritten_by != by).collect();
        let requests: Vec<_> = prompts.iter().map(|one| (&one.from.claim, one.statement.as_str())).collect();
        let replies = self.ask(model, &requests, inputs)?;
        let (mut unfaithful, mut unlabelled) = (0, 0);
        for (one, reply) in prompts.into_iter().zip(replies) {
            let rules = self.languages.rules(&one.from.claim);
            match rules.and_then(|rules| reply.wording(&one.statement, one.language(), rules, &by)) {
                Some(wording) if model.rewrite => one.wording = Wording { media: one.wording.media, ..wording },
                _ => unfaithful += usize::from(model.rewrite),
            }
            match reply.labels(self.taxonomy, &by) {
                Some(labels) if model.label => one.labels = labels,
                _ => unlabelled += usize::from(model.label),
            }
        }
        let counted = [
            (unfaithful, "wording, since the model's was unreadable or changed the claim's words"),
            (unlabelled, "labels, since the model's were unreadable or not in the taxonomy"),
        ];
        Ok(counted
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} prompts keep the rules' {what}", number(*count)))
            .collect())
    }
}
