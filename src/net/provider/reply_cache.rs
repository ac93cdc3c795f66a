//! A cache of a model's replies in a JSON Lines file. Only questions that it lacks are sent to the server.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::endpoint::RESUME_HINT;
use super::{Endpoint, Model, Outcome, Question, Server};
use crate::base::content::sha256;
use crate::base::error::{Location, Result};
use crate::base::log::{self, Log};
use crate::base::progress::Progress;

#[derive(Clone, Deserialize, Serialize)]
struct CacheRow {
    /// One of [`CacheKeys`].
    key: String,
    model: String,
    reply: String,
    /// Whether the token limit or the provider's filter ended the reply.
    #[serde(default)]
    truncated: bool,
    #[serde(default)]
    max_tokens: Option<u32>,
}

/// The keys under which the reply to one question may be cached.
struct CacheKeys {
    /// A hash of the server, the model, its sampling settings and the question. The token limit is left out, since a
    /// complete reply is valid under any limit.
    current: String,
    /// As format 1 wrote it: with the token limit, and without the server.
    format_1: String,
}

pub(crate) struct ReplyCache<'a> {
    pub model: &'a Model,
    pub server: &'a Server,
    /// Whether the server's address is part of the cache key.
    pub by_server: bool,
    pub path: &'a Path,
    pub progress: &'a dyn Progress,
}

pub(crate) struct CachedReply {
    pub text: String,
    pub truncated: bool,
}

pub(crate) struct Replies {
    /// `None` where the request failed, or the user stopped the job first.
    pub all: Vec<Option<CachedReply>>,
    /// The number of cache misses.
    pub requests: usize,
    pub last_failure: Option<String>,
}

impl Replies {
    /// Fails unless each question has a reply from `model`. `asked` says what a question is about, such as "a text".
    pub fn require_all(self, model: &str, asked: &str) -> Result<Vec<CachedReply>> {
        let Self { all, last_failure, .. } = self;
        all.into_iter().collect::<Option<Vec<_>>>().ok_or_else(|| {
            let why = last_failure.as_deref().unwrap_or("the job was stopped");
            Location::new(model).error(format_args!("{asked} has no reply: {why}"), RESUME_HINT)
        })
    }
}

impl ReplyCache<'_> {
    /// The reply to each of `count` questions. A cached reply is reused if it is `usable` and was not truncated by a
    /// lower token limit. With no cache misses, nothing is sent and no key is needed. Questions are made on demand,
    /// since each may hold a long document.
    pub fn replies(
        &self,
        count: usize,
        question: impl Fn(usize) -> Question + Sync,
        usable: impl Fn(usize, &CachedReply) -> bool,
    ) -> Result<Replies> {
        let address = if self.by_server { Endpoint::address(self.model, self.server)? } else { String::new() };
        let keys: Vec<CacheKeys> = (0..count).into_par_iter().map(|at| self.keys(&address, &question(at))).collect();
        let mut cached = self.read(&keys)?;
        let is_hit = |at: usize| {
            keys[at].find(&cached).is_some_and(|row| usable(at, &row.reply()) && !self.may_complete_now(row))
        };
        let mut seen = HashSet::new();
        let missing: Vec<usize> = (0..count).filter(|at| !is_hit(*at) && seen.insert(&keys[*at].current)).collect();
        let mut last_failure = None;
        if !missing.is_empty() {
            let endpoint = Endpoint::new(self.model, self.server, self.progress)?;
            endpoint.require_key()?;
            let state = Mutex::new((Log::open(self.path, |_: IgnoredAny| ())?, &mut cached, &mut last_failure));
            self.progress.start(missing.len() as u64);
            endpoint.run_concurrently(&missing, |at| {
                let outcome = endpoint.ask(&question(*at))?;
                endpoint.check_failure_streak(&outcome, true)?;
                self.progress.advance(1);
                let (log, cached, last_failure) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
                match outcome {
                    Outcome::Answered(answer) => {
                        let row = CacheRow {
                            key: keys[*at].current.clone(),
                            model: format!("{}:{}", self.model.provider, self.model.name),
                            truncated: answer.truncated || (answer.blocked.is_some() && !answer.text.is_empty()),
                            reply: answer.text,
                            max_tokens: self.model.token_limit(),
                        };
                        log.add(&row)?;
                        cached.insert(row.key.clone(), row);
                    }
                    Outcome::Failed(why) | Outcome::Overflowed(why) => **last_failure = Some(why),
                    Outcome::Stopped => {}
                }
                Ok(())
            })?;
            if let Some(why) = last_failure.as_ref().filter(|_| cached.is_empty()) {
                return Err(endpoint.fatal(why, "every request failed"));
            }
        }
        let all = keys.iter().map(|keys| keys.find(&cached).map(CacheRow::reply)).collect();
        Ok(Replies { all, requests: missing.len(), last_failure })
    }

    /// The file's last row under each of `keys`. The others are not held in memory.
    fn read(&self, keys: &[CacheKeys]) -> Result<HashMap<String, CacheRow>> {
        let wanted: HashSet<&String> = keys.iter().flat_map(|keys| [&keys.current, &keys.format_1]).collect();
        let mut cached = HashMap::new();
        if self.path.exists() {
            log::read(self.path, |row: CacheRow| {
                if wanted.contains(&row.key) {
                    cached.insert(row.key.clone(), row);
                }
            })?;
        }
        Ok(cached)
    }

    /// Whether `row` was truncated and the token limit is higher now. The server's default limit is unknown, so any
    /// change to or from it counts as higher.
    fn may_complete_now(&self, row: &CacheRow) -> bool {
        let limit = self.model.token_limit();
        row.truncated && limit.zip(row.max_tokens).map_or(limit != row.max_tokens, |(now, then)| now > then)
    }

    fn keys(&self, address: &str, Question { system, history, prompt, run, .. }: &Question) -> CacheKeys {
        let unlimited = Model { max_tokens: None, ..self.model.clone() };
        let hash = |sent: serde_json::Value| sha256(sent.to_string().as_bytes());
        CacheKeys {
            current: hash(json!([address, unlimited, system, history, prompt, run])),
            format_1: hash(json!([self.model, system, history, prompt, run])),
        }
    }
}

impl CacheKeys {
    fn find<'a>(&self, cached: &'a HashMap<String, CacheRow>) -> Option<&'a CacheRow> {
        cached.get(&self.current).or_else(|| cached.get(&self.format_1))
    }
}

impl CacheRow {
    fn reply(&self) -> CachedReply {
        CachedReply { text: self.reply.clone(), truncated: self.truncated }
    }
}
