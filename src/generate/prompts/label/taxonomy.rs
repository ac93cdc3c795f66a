//! A taxonomy's file, checked and with its cues indexed.

use serde::Deserialize;

use super::cues::Cues;
use crate::base::content::{Inputs, TAXONOMIES};
use crate::base::error::{Location, Result, suggest};
use crate::base::language_code::code;
use crate::base::layered::Layered;
use crate::generate::claims::Verdict;
use crate::generate::prompts::languages::ENGLISH;

const MANUAL: &str = "`privforge manual semsi` describes a taxonomy, and `privforge init taxonomy` writes one";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    /// The languages that its cues are written in. English if there are none.
    #[serde(default)]
    languages: Vec<String>,
    #[serde(default)]
    neutral: Vec<String>,
    topics: Vec<Topic>,
    #[serde(default)]
    subjects: Vec<Subject>,
    #[serde(default)]
    harms: Vec<Harm>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::generate::prompts) struct Topic {
    pub name: String,
    /// Whether a prompt with no cue has this topic.
    pub default: bool,
    cues: Vec<String>,
    hints: Vec<String>,
    pub subtopics: Vec<Subtopic>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::generate::prompts) struct Subtopic {
    pub name: String,
    cues: Vec<String>,
    hints: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::generate::prompts) struct Subject {
    pub name: String,
    cues: Vec<String>,
    /// Whether a subject that looks like a person's name is of this kind.
    pub names: bool,
    pub default: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::generate::prompts) struct Harm {
    pub name: String,
    pub when: Vec<Rule>,
}

/// It holds if each list that it gives has a match.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::generate::prompts) struct Rule {
    pub cues: Vec<String>,
    pub subjects: Vec<String>,
    pub topics: Vec<String>,
    pub subtopics: Vec<String>,
    pub verdicts: Vec<Verdict>,
}

/// What a topic's cue points to.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub topic: usize,
    pub subtopic: Option<usize>,
    pub is_hint: bool,
}

pub(crate) struct Taxonomy {
    pub(super) languages: Vec<String>,
    pub(in crate::generate::prompts) topics: Vec<Topic>,
    pub(in crate::generate::prompts) subjects: Vec<Subject>,
    pub(in crate::generate::prompts) harms: Vec<Harm>,
    /// A neutral phrase points to nothing.
    pub(super) topic_cues: Cues<Option<Pointer>>,
    pub(super) subject_cues: Cues<usize>,
    /// The harm and its rule.
    pub(super) harm_cues: Cues<(usize, usize)>,
}

impl Taxonomy {
    pub fn load(name: &str, asked_at: &Location, inputs: &mut Inputs) -> Result<Self> {
        let file = TAXONOMIES.file(name, asked_at, inputs)?;
        let location = file.location();
        let mut layered = Layered::new(&file, MANUAL)?;
        // The built-in harms name the built-in topics, so a file with its own topics is whole.
        if !layered.inherit_extended(&TAXONOMIES)? && !layered.gives("topics") {
            layered.inherit(&TAXONOMIES.builtin("semsi", asked_at)?)?;
        }
        let lists: Lists = layered.read()?;
        lists.check(&location)?;
        let (mut topic_cues, mut subject_cues, mut harm_cues) = (Cues::new(), Cues::new(), Cues::new());
        add(&mut topic_cues, &lists.neutral, None, &location.key("neutral"))?;
        for (topic, entry) in lists.topics.iter().enumerate() {
            let inner =
                entry.subtopics.iter().enumerate().map(|(at, subtopic)| (Some(at), &subtopic.cues, &subtopic.hints));
            for (subtopic, cues, hints) in inner.chain([(None, &entry.cues, &entry.hints)]) {
                for (list, is_hint) in [(cues, false), (hints, true)] {
                    add(
                        &mut topic_cues,
                        list,
                        Some(Pointer { topic, subtopic, is_hint }),
                        &location.entry("topics", topic),
                    )?;
                }
            }
        }
        for (at, subject) in lists.subjects.iter().enumerate() {
            add(&mut subject_cues, &subject.cues, at, &location.entry("subjects", at))?;
        }
        for (harm, entry) in lists.harms.iter().enumerate() {
            for (at, rule) in entry.when.iter().enumerate() {
                add(&mut harm_cues, &rule.cues, (harm, at), &location.entry("harms", harm))?;
            }
        }
        let mut languages: Vec<String> = lists.languages.iter().filter_map(|name| code(name)).collect();
        if languages.is_empty() {
            languages.push(ENGLISH.to_owned());
        }
        Ok(Self {
            languages,
            topics: lists.topics,
            subjects: lists.subjects,
            harms: lists.harms,
            topic_cues,
            subject_cues,
            harm_cues,
        })
    }

    pub fn topic_names(&self) -> impl Iterator<Item = &str> {
        self.topics.iter().map(|topic| topic.name.as_str())
    }

    pub fn harm_names(&self) -> impl Iterator<Item = &str> {
        self.harms.iter().map(|harm| harm.name.as_str())
    }
}

fn add<T: Copy>(cues: &mut Cues<T>, list: &[String], meaning: T, location: &Location) -> Result<()> {
    list.iter().try_for_each(|cue| {
        location.require(cues.add(cue, meaning), format_args!("the cue {cue:?} has no word"), "remove it")
    })
}

impl Lists {
    fn check(&self, location: &Location) -> Result<()> {
        location.key("topics").filled(&self.topics)?;
        let topics: Vec<&String> = self.topics.iter().map(|topic| &topic.name).collect();
        let subtopics: Vec<&String> =
            self.topics.iter().flat_map(|topic| &topic.subtopics).map(|subtopic| &subtopic.name).collect();
        let subjects: Vec<&String> = self.subjects.iter().map(|subject| &subject.name).collect();
        let harms: Vec<&String> = self.harms.iter().map(|harm| &harm.name).collect();
        for (key, names) in
            [("topics", &topics), ("topics.subtopics", &subtopics), ("subjects", &subjects), ("harms", &harms)]
        {
            for (at, name) in names.iter().enumerate() {
                location.key(key).require(!name.trim().is_empty(), "an entry has no name", "give it a `name`")?;
                location.key(key).require(
                    !names[..at].contains(name),
                    format_args!("`{name}` is there twice"),
                    "rename one",
                )?;
            }
        }
        for (at, harm) in self.harms.iter().enumerate() {
            for rule in &harm.when {
                for (named, known) in
                    [(&rule.topics, &topics), (&rule.subtopics, &subtopics), (&rule.subjects, &subjects)]
                {
                    if let Some(unknown) = named.iter().find(|name| !known.contains(name)) {
                        return Err(location
                            .entry("harms", at)
                            .error(format_args!("the taxonomy has no `{unknown}`"), suggest(unknown, known)));
                    }
                }
            }
        }
        Ok(())
    }
}
