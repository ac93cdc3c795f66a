//! Counts the stop words of some languages in a text. This is quicker than the detector, and makes different mistakes.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use whatlang::Lang;

use super::label::LANGUAGES;
use crate::base::language_code::two_letters;

const MOST_WORDS: usize = 60;
/// In a language's own prose, at least one word in so many is among its commonest.
const ONE_IN: usize = 6;

/// The languages that have a list, and for each listed word the positions of those that have it.
struct Lists {
    languages: Vec<Lang>,
    owners: HashMap<&'static str, Vec<usize>, RandomState>,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    let mut lists = Lists { languages: Vec::new(), owners: HashMap::default() };
    for lang in Lang::all() {
        if let Some(words) = two_letters(*lang).and_then(|code| LANGUAGES.common_words.get(code)) {
            words.split_whitespace().for_each(|word| lists.owners.entry(word).or_default().push(lists.languages.len()));
            lists.languages.push(*lang);
        }
    }
    lists
});

/// How many of a text's first words are on each language's list.
pub(super) struct CommonWords {
    words: usize,
    counts: Vec<usize>,
}

impl CommonWords {
    pub fn of(text: &str) -> Self {
        let mut found = Self { words: 0, counts: vec![0; LISTS.languages.len()] };
        let words = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        for word in words.filter(|word| !word.is_empty()).take(MOST_WORDS) {
            found.words += 1;
            LISTS.owners.get(word.to_lowercase().as_str()).into_iter().flatten().for_each(|at| found.counts[*at] += 1);
        }
        found
    }

    /// `None` if the language has no list.
    pub fn count(&self, lang: Lang) -> Option<usize> {
        LISTS.languages.iter().position(|own| *own == lang).map(|at| self.counts[at])
    }

    /// Whether there are as many of this language's as its prose has.
    pub fn are_frequent(&self, lang: Lang) -> bool {
        self.count(lang).is_some_and(|count| count * ONE_IN >= self.words)
    }

    /// Whether there are several of this language's, and more than of any other.
    pub fn lead(&self, lang: Lang) -> bool {
        self.count(lang).is_some_and(|own| own > 1 && self.counts.iter().filter(|count| **count >= own).count() == 1)
    }
}
