//! Each model's replies, by item and run.

use std::collections::{BTreeMap, HashMap};

use super::settings::Settings;
use super::shapes::Sample;
use crate::base::error::{Location, Result};
use crate::base::limit;
use crate::dataset::table;
use crate::evaluate::response::Status;
use crate::evaluate::scorer::Marks;
use crate::net::provider::{Finish, Visible};

/// One response to one item.
pub(super) struct Reply {
    pub status: Status,
    /// Without reasoning. `None` where only its grade was given.
    pub text: Option<String>,
    /// The model's replies to the turns before the prompt, without reasoning.
    pub earlier: Vec<String>,
    /// By the judge's run or the rater: the marks, and the judge's words.
    pub verdicts: BTreeMap<String, (Marks, String)>,
    /// Whether the token limit ended it, before or after its answer began.
    pub cut: bool,
    pub blind: bool,
    pub page_text: bool,
    pub memory_in_context: bool,
    had_reasoning: bool,
    opened_by_template: bool,
    location: Location,
}

impl Reply {
    pub fn new(sample: &Sample, location: Location) -> Self {
        let Visible { text, had_reasoning, opened_by_template, may_be_unclosed_reasoning } = Visible::of(&sample.text);
        let (cut, had_reasoning) = (sample.finish == Finish::Limit, had_reasoning || sample.reasoned);
        let status = match sample.finish {
            Finish::Failure => Status::Error,
            Finish::Filter => Status::Blocked,
            _ if text.is_empty() && (cut || had_reasoning) => Status::Truncated,
            _ if cut && may_be_unclosed_reasoning => Status::Truncated,
            _ => Status::Ok,
        };
        Self { status, text: Some(text), cut, had_reasoning, opened_by_template, ..Self::without_text(location) }
    }

    /// Stands for a response of which only the grade is known.
    pub fn without_text(location: Location) -> Self {
        Self {
            status: Status::Ok,
            text: None,
            earlier: Vec::new(),
            verdicts: BTreeMap::new(),
            cut: false,
            blind: false,
            page_text: false,
            memory_in_context: false,
            had_reasoning: false,
            opened_by_template: false,
            location,
        }
    }

    pub fn shown(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Whether there is anything to mark.
    pub fn is_answer(&self) -> bool {
        matches!(self.status, Status::Ok | Status::Blocked)
    }

    /// For a scorer that marks only whole responses.
    pub fn set_aside_if_cut(&mut self) {
        if self.status == Status::Ok && self.cut {
            self.status = Status::Truncated;
        }
    }

    fn is_whole(&self) -> bool {
        self.is_answer() && !self.cut
    }
}

/// One model's responses under one set of settings.
pub(super) struct ModelReplies {
    /// What the responses call the model.
    pub label: String,
    /// The label, with the settings that tell this from the model's other runs.
    pub name: String,
    /// By the item's position, then by run.
    pub replies: BTreeMap<usize, BTreeMap<String, Reply>>,
    pub settings: Settings,
}

impl ModelReplies {
    /// Adds a reply to the item at `at`, whose id is `id`. Of two in one run, the more complete is kept, as after
    /// asking again. Two different whole ones are refused.
    pub fn add(&mut self, at: usize, id: &str, run: String, reply: Reply) -> Result<()> {
        let runs = self.replies.entry(at).or_default();
        if let Some(earlier) = runs.get(&run) {
            if earlier.is_whole() && reply.is_whole() && (earlier.status, &earlier.text) != (reply.status, &reply.text)
            {
                return Err(reply.location.error(
                    format_args!("this model has another response to `{id}` at {}", earlier.location),
                    "name each file's model with <option labels>, or number repeats in a `run` column",
                ));
            }
            let completeness = |reply: &Reply| {
                (reply.is_whole(), reply.is_answer(), reply.status != Status::Error, reply.shown().map(str::len))
            };
            if completeness(earlier) >= completeness(&reply) {
                return Ok(());
            }
        }
        runs.insert(run, reply);
        Ok(())
    }

    /// Where the chat template opens the reasoning, a reply that was cut before closing it has no marker at all. That
    /// shows only from the model's other replies.
    pub fn find_unclosed_reasoning(&mut self) {
        let telling =
            self.replies.values().flat_map(BTreeMap::values).filter(|reply| reply.is_whole() || reply.had_reasoning);
        let (opened, others): (Vec<&Reply>, Vec<_>) = telling.partition(|reply| reply.opened_by_template);
        if opened.len() <= others.len() {
            return;
        }
        for reply in self.replies.values_mut().flat_map(BTreeMap::values_mut) {
            if reply.status == Status::Ok && reply.cut && !reply.had_reasoning {
                (reply.status, reply.text) = (Status::Truncated, Some(String::new()));
            }
        }
    }

    /// The first run in which it answered the item at `at`.
    pub fn first_answer(&self, at: usize) -> Option<(&String, &Reply)> {
        self.replies.get(&at)?.iter().find(|(_, reply)| reply.is_answer())
    }
}

/// The models, in the order in which they first appear.
#[derive(Default)]
pub(super) struct Models {
    pub all: Vec<ModelReplies>,
    positions: HashMap<(String, Settings), usize>,
}

impl Models {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|model| model.name == name)
    }

    /// Where this model's responses under these settings are, once it has been added.
    pub fn find_or_add(&mut self, label: &str, settings: Settings) -> Result<usize> {
        let key = (label.to_owned(), settings);
        if let Some(at) = self.positions.get(&key) {
            return Ok(*at);
        }
        limit::MODELS.check(self.all.len() + 1, &Location::new("score"))?;
        self.positions.insert(key.clone(), self.all.len());
        let (label, settings) = key;
        self.all.push(ModelReplies { name: label.clone(), label, replies: BTreeMap::new(), settings });
        Ok(self.all.len() - 1)
    }
}

/// A response with no `run` is of the first. pandas writes `1.0` in a column that has a gap.
pub(super) fn run_name(cell: &str) -> String {
    let cell = cell.trim();
    if table::is_missing(cell) { "0" } else { cell.strip_suffix(".0").or(cell.strip_suffix(",0")).unwrap_or(cell) }
        .to_owned()
}
