//! One model's marks on each item, in each run and averaged over them.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::replies::{ModelReplies, Reply};
use crate::base::statistics::mean;
use crate::evaluate::items::{ItemRow, Items};
use crate::evaluate::response::Status;
use crate::evaluate::scorer::{ItemScorer, Marks, Mistake, has_mark, mark_of};
use crate::evaluate::verdict::VerdictReader;

/// The run that gave the response, and the judge's run or the rater that gave the verdict.
pub(crate) type Run = (String, String);

pub(crate) struct ItemMarks {
    pub runs: BTreeMap<Run, Marks>,
    /// The best status among its runs.
    pub status: Status,
    /// How it was asked, if that changes what the marks mean.
    pub condition: Option<String>,
    /// What any of its runs got wrong, if the scorer says.
    pub mistakes: Option<Vec<Mistake>>,
}

/// One model's marks, in the order of the items; `None` where it has no response.
pub(crate) struct ModelMarks {
    pub model: String,
    pub marks: Vec<Option<ItemMarks>>,
    /// The marks that any of its responses has, or would have if it were an answer.
    pub given: HashSet<&'static str>,
    /// Of its responses to the chosen items, how many ended before any answer, ended in the middle of one, or are
    /// empty.
    pub truncated: usize,
    pub cut_in_answer: usize,
    pub empty: usize,
}

/// Gives responses their marks.
pub(super) struct Marker<'a> {
    pub items: &'a Items,
    pub scorer: &'a dyn ItemScorer,
    /// Set if there are verdicts, from a judge or a file. Then a response with none is unscored.
    pub verdicts: Option<&'a dyn VerdictReader>,
}

impl Marker<'_> {
    /// For each item, the marks that an answer to it gets. Only their names have a meaning.
    pub fn applicable(&self) -> Vec<Marks> {
        let of = |at: usize| self.without_verdict(self.scorer.marks(at, &[], "", Status::Ok));
        self.items.all.par_iter().enumerate().map(|(at, item)| if item.chosen { of(at) } else { Vec::new() }).collect()
    }

    pub fn mark_all(&self, model_replies: &ModelReplies, applicable: &[Marks]) -> ModelMarks {
        let items = &self.items.all;
        let replies = |at: usize| model_replies.replies.get(&at).filter(|_| items[at].chosen);
        let marks: Vec<Option<ItemMarks>> =
            items.par_iter().enumerate().map(|(at, item)| Some(self.marked(at, item, replies(at)?))).collect();
        let mut given = HashSet::new();
        for (marked, applicable) in
            marks.iter().zip(applicable).filter_map(|(marked, all)| Some((marked.as_ref()?, all)))
        {
            given.extend(marked.runs.values().next().unwrap_or(applicable).iter().map(|(name, _)| *name));
        }
        let count = |test: fn(&Reply) -> bool| {
            (0..items.len()).filter_map(replies).flat_map(BTreeMap::values).filter(|reply| test(reply)).count()
        };
        ModelMarks {
            model: model_replies.name.clone(),
            marks,
            given,
            truncated: count(|reply| reply.status == Status::Truncated),
            cut_in_answer: count(|reply| reply.status == Status::Ok && reply.cut),
            empty: count(|reply| reply.status == Status::Ok && reply.shown() == Some("")),
        }
    }

    fn marked(&self, at: usize, item: &ItemRow, replies: &BTreeMap<String, Reply>) -> ItemMarks {
        let mut runs = BTreeMap::new();
        for (run, reply) in replies.iter().filter(|(_, reply)| reply.is_answer()) {
            let own =
                reply.shown().map(|text| self.scorer.marks(at, &reply.earlier, text, reply.status)).unwrap_or_default();
            for (by, (verdict, _)) in &reply.verdicts {
                runs.insert((run.clone(), by.clone()), self.scorer.with_verdict(&own, verdict));
            }
            if reply.verdicts.is_empty() {
                runs.insert((run.clone(), "0".to_owned()), self.without_verdict(own));
            }
        }
        let in_context = item.get("test") == "retention" && replies.values().any(|reply| reply.memory_in_context);
        let conditions = [
            (in_context, "memory in context"),
            (replies.values().any(|reply| reply.blind), "no image"),
            (replies.values().any(|reply| reply.page_text), "page text"),
        ];
        let conditions: Vec<&str> = conditions.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect();
        ItemMarks {
            runs,
            status: replies.values().map(|reply| reply.status).min().unwrap_or(Status::Error),
            condition: (!conditions.is_empty()).then(|| conditions.join(", ")),
            mistakes: self.mistakes(at, replies),
        }
    }

    fn mistakes(&self, at: usize, replies: &BTreeMap<String, Reply>) -> Option<Vec<Mistake>> {
        let answers = replies.values().filter(|reply| reply.status == Status::Ok);
        let of_runs: Vec<_> = answers.filter_map(|reply| self.scorer.mistakes(at, reply.shown()?)).collect();
        let mut seen = HashSet::new();
        (!of_runs.is_empty()).then(|| of_runs.iter().flatten().filter(|one| seen.insert(one.start)).cloned().collect())
    }

    fn without_verdict(&self, own: Marks) -> Marks {
        match self.verdicts {
            Some(reader) => self.scorer.with_verdict(&own, &reader.unscored()),
            None => own,
        }
    }
}

impl ModelMarks {
    /// The mean of a mark over an item's runs.
    pub fn mark(&self, at: usize, name: &str) -> Option<f64> {
        mean(self.marks[at].iter().flat_map(|marked| marked.runs.values()).filter_map(|marks| mark_of(marks, name)))
    }

    /// Whether the mark applies to the item's answer, and no run has it.
    pub fn is_unscored(&self, at: usize, name: &str) -> bool {
        let applies = |marked: &ItemMarks| marked.runs.values().any(|marks| has_mark(marks, name));
        self.marks[at].as_ref().is_some_and(applies) && self.mark(at, name).is_none()
    }
}
