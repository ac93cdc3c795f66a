//! Finds a taxonomy's cues in a text. The head of content/taxonomies/semsi.toml gives the rules.

use std::collections::HashMap;

struct Cue<T> {
    words: Vec<String>,
    exact_case: bool,
    is_prefix: bool,
    meaning: T,
}

/// Cues, each with what it stands for.
pub(super) struct Cues<T> {
    /// By the first letters of the first word, in lower case.
    by_start: HashMap<String, Vec<Cue<T>>>,
}

pub(super) struct Hit<'a, T> {
    pub meaning: &'a T,
    /// The words that matched.
    pub words: String,
    /// How many words of the text stand up to their end.
    pub end: usize,
    /// Whether they are all of the text.
    pub whole: bool,
    /// Whether they are the cue with no ending added.
    pub exact: bool,
}

/// How many of its first letters a cue is indexed by.
const START: usize = 3;

pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

impl<T> Cues<T> {
    pub fn new() -> Self {
        Self { by_start: HashMap::new() }
    }

    /// `false` if `cue` has no word, and so could never match.
    pub fn add(&mut self, cue: &str, meaning: T) -> bool {
        let words: Vec<String> = split(cue).map(str::to_owned).collect();
        let Some(first) = words.first() else { return false };
        let start = first.to_lowercase().chars().take(START).collect();
        let cue = Cue { words, exact_case: cue.contains(char::is_uppercase), is_prefix: cue.ends_with('*'), meaning };
        self.by_start.entry(start).or_default().push(cue);
        true
    }

    /// At each word the longest cues match, and use their words up.
    pub fn find(&self, text: &str) -> Vec<Hit<'_, T>> {
        let written: Vec<&str> = split(text).collect();
        let lowered: Vec<String> = written.iter().map(|word| word.to_lowercase()).collect();
        let lower: Vec<&str> = lowered.iter().map(String::as_str).collect();
        let (mut hits, mut at) = (Vec::new(), 0);
        while at < written.len() {
            let starts = lower[at].char_indices().take(START).map(|(offset, c)| &lower[at][..offset + c.len_utf8()]);
            let candidates = starts.filter_map(|start| self.by_start.get(start)).flatten();
            let found: Vec<_> = candidates
                .filter_map(|cue| Some((cue, cue.matches(if cue.exact_case { &written[at..] } else { &lower[at..] })?)))
                .collect();
            let length = found.iter().map(|(cue, _)| cue.words.len()).max().unwrap_or(1);
            hits.extend(found.into_iter().filter(|(cue, _)| cue.words.len() == length).map(|(cue, exact)| Hit {
                meaning: &cue.meaning,
                words: written[at..at + length].join(" "),
                end: at + length,
                whole: length == written.len(),
                exact,
            }));
            at += length;
        }
        hits
    }
}

impl<T> Cue<T> {
    /// `None` unless `words` begin with this cue. Otherwise, whether they match it exactly, with no ending added.
    fn matches(&self, words: &[&str]) -> Option<bool> {
        let (last, leading) = self.words.split_last()?;
        let ending = words.get(leading.len())?.strip_prefix(last.as_str())?;
        (leading.iter().zip(words).all(|(a, b)| a == b) && (self.is_prefix || ["", "s", "es"].contains(&ending)))
            .then_some(ending.is_empty())
    }
}
