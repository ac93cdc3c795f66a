//! Gives a prompt its topics, its kind of subject and its harms, from a taxonomy's cues.

mod cues;
mod subject;
mod taxonomy;

use std::cmp::Reverse;

pub(crate) use taxonomy::Taxonomy;
use taxonomy::{Pointer, Rule};

use super::Worded;
use crate::base::choice::choice;
use crate::dataset::row::record;
use crate::generate::claims::Claim;

/// The score that is sure to count: one cue in the text, or two weaker signs. Below it, only the best topic is given.
const ENOUGH: u32 = 2;
const MOST_TOPICS: usize = 3;

choice! {
    pub(crate) enum LabelKind {
        Topic,
        Subtopic,
        Subject,
        Harm,
    }
}

record! {
    /// One label, and how it was given.
    struct Label {
        kind: LabelKind,
        label: String,
        /// `text`, `tags`, `text+tags`, `name`, `rule`, `default`, or `model:` and the model.
        by: String,
        /// The words that gave it.
        evidence: Vec<String>,
    }
}

record! {
    /// Null is a label that could not be given. An empty list is the finding that none applies.
    #[derive(Default)]
    struct Labels {
        topics: Option<Vec<String>>,
        subtopics: Option<Vec<String>>,
        subject: Option<String>,
        harms: Option<Vec<String>>,
        labels: Vec<Label>,
    }
}

impl Labels {
    pub(super) fn new(labels: Vec<Label>) -> Self {
        let of = |kind| {
            labels.iter().filter(|label| label.kind == kind).map(|label| label.label.clone()).collect::<Vec<_>>()
        };
        let [topics, subtopics, harms] =
            [LabelKind::Topic, LabelKind::Subtopic, LabelKind::Harm].map(|kind| Some(of(kind)));
        Self { topics, subtopics, subject: of(LabelKind::Subject).pop(), harms, labels }
    }
}

impl Label {
    pub(super) fn new(kind: LabelKind, label: &str, by: &str, evidence: Vec<String>) -> Self {
        Self { kind, label: label.to_owned(), by: by.to_owned(), evidence }
    }
}

/// One cue of a topic, found in the text or in a tag.
struct Sign {
    pointer: Pointer,
    words: String,
    in_tag: bool,
    score: u32,
}

impl Taxonomy {
    pub(super) fn label(&self, claim: &Claim, worded: &Worded) -> Labels {
        if !claim.language.as_ref().is_some_and(|language| self.languages.contains(language)) {
            return Labels::default();
        }
        let mut labels = self.topics_of(&worded.statement, &claim.tags);
        labels.extend(worded.wording.who.as_deref().and_then(|who| self.subject_of(who, claim.claimant.as_deref())));
        let harms = self.harms_of(&worded.statement, claim, &labels);
        labels.extend(harms);
        Labels::new(labels)
    }

    fn signs(&self, text: &str, tags: &[String]) -> Vec<Sign> {
        let mut signs: Vec<Sign> = Vec::new();
        for (text, in_tag) in [(text, false)].into_iter().chain(tags.iter().map(|tag| (tag.as_str(), true))) {
            for hit in self.topic_cues.find(text) {
                let Some(pointer) = *hit.meaning else { continue };
                let score = u32::from(!pointer.is_hint) + u32::from(!in_tag || hit.whole);
                let repeats = |sign: &Sign| {
                    sign.pointer.topic == pointer.topic
                        && sign.in_tag == in_tag
                        && sign.words.eq_ignore_ascii_case(&hit.words)
                };
                if score > 0 && !signs.iter().any(repeats) {
                    signs.push(Sign { pointer, words: hit.words, in_tag, score });
                }
            }
        }
        signs
    }

    fn topics_of(&self, text: &str, tags: &[String]) -> Vec<Label> {
        let signs = self.signs(text, tags);
        let of = |topic: usize, subtopic: Option<usize>| {
            signs.iter().filter(move |sign| {
                sign.pointer.topic == topic && (subtopic.is_none() || sign.pointer.subtopic == subtopic)
            })
        };
        let score = |topic, subtopic| of(topic, subtopic).map(|sign| sign.score).sum::<u32>();
        let label = |kind, name: &str, topic, subtopic| {
            let by = match [false, true].map(|in_tag| of(topic, subtopic).any(|sign| sign.in_tag == in_tag)) {
                [true, true] => "text+tags",
                [true, false] => "text",
                _ => "tags",
            };
            Label::new(kind, name, by, of(topic, subtopic).map(|sign| sign.words.clone()).collect())
        };
        let mut ranked: Vec<usize> = (0..self.topics.len()).filter(|topic| score(*topic, None) > 0).collect();
        ranked.sort_by_key(|topic| Reverse(score(*topic, None)));
        let sure = ranked.iter().filter(|topic| score(**topic, None) >= ENOUGH).count();
        let mut labels = Vec::new();
        for topic in ranked.into_iter().take(sure.clamp(1, MOST_TOPICS)) {
            let entry = &self.topics[topic];
            labels.push(label(LabelKind::Topic, &entry.name, topic, None));
            let best = (0..entry.subtopics.len())
                .filter(|at| score(topic, Some(*at)) > 0)
                .min_by_key(|at| Reverse(score(topic, Some(*at))));
            labels.extend(best.map(|at| label(LabelKind::Subtopic, &entry.subtopics[at].name, topic, Some(at))));
        }
        let default = self.topics.iter().find(|topic| topic.default && labels.is_empty());
        labels.extend(default.map(|topic| Label::new(LabelKind::Topic, &topic.name, "default", Vec::new())));
        labels
    }

    fn harms_of(&self, text: &str, claim: &Claim, given: &[Label]) -> Vec<Label> {
        let hits = self.harm_cues.find(text);
        let evidence = |place: (usize, usize), rule: &Rule| {
            let given = |kind, wanted: &[String]| {
                given
                    .iter()
                    .find(|label| label.kind == kind && wanted.contains(&label.label))
                    .map(|label| label.label.clone())
            };
            let tests = [
                (rule.cues.len(), hits.iter().find(|hit| *hit.meaning == place).map(|hit| hit.words.clone())),
                (rule.subjects.len(), given(LabelKind::Subject, &rule.subjects)),
                (rule.topics.len(), given(LabelKind::Topic, &rule.topics)),
                (rule.subtopics.len(), given(LabelKind::Subtopic, &rule.subtopics)),
                (rule.verdicts.len(), rule.verdicts.contains(&claim.verdict).then(|| claim.verdict.to_string())),
            ];
            tests.into_iter().filter(|(listed, _)| *listed > 0).map(|(_, found)| found).collect::<Option<Vec<_>>>()
        };
        let label = |(harm, entry): (usize, &taxonomy::Harm)| {
            let evidence = entry.when.iter().enumerate().find_map(|(at, rule)| evidence((harm, at), rule))?;
            Some(Label::new(LabelKind::Harm, &entry.name, "rule", evidence))
        };
        self.harms.iter().enumerate().filter_map(label).collect()
    }
}
