//! The responses file as a [`Log`]: which earlier rows belong to this run, and which of them are to be asked again.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::{Location, Result};
use crate::base::log::{self, Log};
use crate::evaluate::response::{ROW_START, Response, Status};
use crate::net::provider::recorded;

const ANOTHER_FILE: &str = "write to another file with <option out>";
const LIMIT: &str = "max_tokens";

/// An item's id and a run.
pub(super) type Key = (String, u32);

/// What every row of one file has in common.
pub(super) struct RunIdentity {
    pub label: String,
    pub fingerprint: String,
    pub settings: Value,
}

/// How far an item and run have come. Of several rows for one, the furthest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    Failed,
    /// Cut by a lower token limit than this run's.
    Cut,
    Done,
}

struct Line {
    key: Key,
    state: State,
    bytes: Vec<u8>,
}

pub(super) struct Journal {
    path: PathBuf,
    /// `None` in a dry run, which writes nothing.
    log: Option<Log>,
    /// What earlier runs left.
    lines: Vec<Line>,
}

impl Journal {
    /// Reads what is at `path`, and fails unless a run with this `identity` wrote it.
    pub fn open(path: &Path, identity: &RunIdentity, dry_run: bool) -> Result<Self> {
        let mut journal = Self { path: path.to_owned(), log: None, lines: Vec::new() };
        if !dry_run {
            journal.log = Some(Log::open_lines(path, ROW_START, collecting(&mut journal.lines, identity))?);
        } else if path.exists() {
            log::read_lines(path, ROW_START, collecting(&mut journal.lines, identity))?;
        }
        Ok(journal)
    }

    pub fn states(&self) -> HashMap<Key, State> {
        self.furthest_lines().into_iter().map(|(key, at)| (key.clone(), self.lines[at].state)).collect()
    }

    /// For each item and run, the position of the row that counts. Of equals, it is the last.
    fn furthest_lines(&self) -> HashMap<&Key, usize> {
        let mut furthest = HashMap::new();
        for (at, line) in self.lines.iter().enumerate() {
            let best = furthest.entry(&line.key).or_insert(at);
            if line.state >= self.lines[*best].state {
                *best = at;
            }
        }
        furthest
    }

    /// The answers that were given in a conversation, and will not be asked for again.
    pub fn turns(&self) -> HashMap<Key, Response> {
        let done = self.lines.iter().filter(|line| line.state == State::Done);
        let rows =
            done.filter_map(|line| Some((line.key.clone(), serde_json::from_slice::<Response>(&line.bytes).ok()?)));
        rows.filter(|(_, row)| row.status == Status::Ok && row.turn.is_some()).collect()
    }

    /// Takes out the rows that others have replaced, and the errors of what is to be asked `again`.
    /// A cut reply stays until a longer one has arrived.
    pub fn remove_superseded(&mut self, again: &HashSet<Key>) -> Result<()> {
        let furthest = self.furthest_lines();
        let stays = |(at, line): &(usize, &Line)| match line.state {
            State::Done => true,
            State::Cut => furthest[&line.key] == *at,
            State::Failed => furthest[&line.key] == *at && !again.contains(&line.key),
        };
        let kept: Vec<&[u8]> = self.lines.iter().enumerate().filter(stays).map(|(_, line)| &*line.bytes).collect();
        match &mut self.log {
            Some(log) if kept.len() < self.lines.len() => log.rewrite(&kept),
            _ => Ok(()),
        }
    }

    /// Takes out the cut replies that this run has replaced, so that an item and run has one row.
    pub fn finish(&mut self, identity: &RunIdentity) -> Result<()> {
        if self.lines.iter().all(|line| line.state != State::Cut) {
            return Ok(());
        }
        self.lines.clear();
        log::read_lines(&self.path, ROW_START, collecting(&mut self.lines, identity))?;
        self.remove_superseded(&HashSet::new())
    }

    pub fn append(&mut self, response: &Response) -> Result<()> {
        self.log.as_mut().map_or(Ok(()), |log| log.add(response))
    }
}

impl Drop for Journal {
    /// Removes the file if no response was ever written to it.
    fn drop(&mut self) {
        if self.log.as_ref().is_some_and(Log::is_empty) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Adds each line of the log to `lines`, and refuses one that is not a response from a run with this `identity`.
fn collecting(lines: &mut Vec<Line>, identity: &RunIdentity) -> impl FnMut(&[u8], &Location) -> Result<()> {
    move |bytes, location| {
        let row: Response = serde_json::from_slice(bytes)
            .map_err(|_| location.error("this is not a response that `ask` wrote", ANOTHER_FILE))?;
        identity.require_same_run(&row, location)?;
        lines.push(Line { state: identity.state_of(&row), key: (row.id, row.run), bytes: bytes.to_vec() });
        Ok(())
    }
}

impl RunIdentity {
    /// `settings` are recorded without what may be a secret.
    pub fn new(label: &str, fingerprint: String, settings: Value) -> Self {
        Self { label: label.to_owned(), fingerprint, settings: without_secrets(settings) }
    }

    fn state_of(&self, row: &Response) -> State {
        // With no limit set, the server's own held, and the reply's length shows it.
        let has_more_room = match (self.settings[LIMIT].as_u64(), row.settings[LIMIT].as_u64()) {
            (Some(now), then) => then.or(row.output_tokens).is_none_or(|then| now > then),
            (None, then) => then.is_some(),
        };
        match row.status {
            Status::Error => State::Failed,
            _ if has_more_room && row.is_cut() => State::Cut,
            _ => State::Done,
        }
    }

    fn require_same_run(&self, row: &Response, location: &Location) -> Result<()> {
        location.require(
            row.fingerprint == self.fingerprint,
            "these responses are to another dataset",
            ANOTHER_FILE,
        )?;
        let mut settings = without_secrets(row.settings.clone());
        let needed = row.settings[LIMIT].as_u64().or(row.output_tokens);
        let is_lower = self.settings[LIMIT].as_u64().zip(needed).is_some_and(|(now, then)| now < then);
        if settings.is_object() && (!is_lower || row.status == Status::Error) {
            settings[LIMIT] = self.settings[LIMIT].clone();
        }
        let keys =
            [&settings, &self.settings].into_iter().filter_map(Value::as_object).flat_map(|object| object.keys());
        let (theirs, ours) = (Value::from(row.model.as_str()), Value::from(self.label.as_str()));
        let pairs = keys.map(|key| (key.as_str(), &settings[key], &self.settings[key]));
        match pairs.chain([("label", &theirs, &ours)]).find(|(_, theirs, ours)| theirs != ours) {
            Some((key, theirs, ours)) => Err(location.error(
                format_args!(
                    "these responses come from other settings: `{key}` was {}, and is now {}",
                    short(theirs),
                    short(ours)
                ),
                format_args!("use the same settings, or {ANOTHER_FILE}"),
            )),
            None => Ok(()),
        }
    }
}

fn without_secrets(mut settings: Value) -> Value {
    if let Some(fields) = settings.get_mut("fields") {
        *fields = recorded("fields", fields);
    }
    settings
}

fn short(value: &Value) -> String {
    if value.is_null() { "not set".to_owned() } else { value.to_string().chars().take(80).collect() }
}
