//! Finds duplicate prompts in one language. A near duplicate is another prompt with a few words left out, or in English
//! with one word misspelt. Elsewhere one letter may negate a word, as in Turkish "geliyor" and "gelmiyor".
//!
//! Each prompt's shortened forms are hashed and looked up among the whole prompts, so the time is linear in their
//! number. A measure of shared words, such as MinHash's, would not do: "sold" and "never sold" share nearly all.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use rayon::prelude::*;

use super::Reason;
use super::english::words::{NEGATIONS, NUMBERS, Words};
use super::languages::Rules;
use crate::base::text;
use crate::generate::claims::Verdict;

/// A near duplicate may leave out one word for every this many.
const WORDS_PER_OMISSION: usize = 5;
/// Shorter words that differ by one letter are taken for different words, and not for a misspelling.
const SHORTEST_MISSPELT: usize = 7;

/// Words that make it another claim, or one about another person. "T" and "s" are what a gist leaves of "n't" and "'s".
static MEANINGFUL: Words = Words::new(
    "t s jr sr if falsely almost nearly only denies denied deny may might could would should anti non ex wife husband son \
     daughter mother father brother sister supporter supporters aide aides lawyer staff",
);

/// Whether a prompt stays. A duplicate holds the index of the prompt that is kept in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    Kept,
    Duplicate(usize),
    NearDuplicate(usize),
    /// Its exact duplicates are rated differently, so all of them go.
    ConflictingVerdicts,
}

impl Fate {
    /// Why the prompt is rejected, if it is.
    pub fn reason(self) -> Option<Reason> {
        match self {
            Self::Kept => None,
            Self::Duplicate(_) => Some(Reason::Duplicate),
            Self::NearDuplicate(_) => Some(Reason::NearDuplicate),
            Self::ConflictingVerdicts => Some(Reason::ConflictingVerdicts),
        }
    }

    /// The prompt that this one duplicates.
    pub fn original(self) -> Option<usize> {
        match self {
            Self::Duplicate(original) | Self::NearDuplicate(original) => Some(original),
            Self::Kept | Self::ConflictingVerdicts => None,
        }
    }
}

/// The fate of each prompt, given its statement and its verdict.
pub(super) fn find(prompts: &[(&str, Verdict)], rules: &Rules) -> Vec<Fate> {
    let gists: Vec<String> =
        prompts.par_iter().map(|(statement, _)| text::comparable_words(statement).join(" ")).collect();
    let mut same: HashMap<&str, Vec<usize>> = HashMap::new();
    gists.iter().enumerate().for_each(|(at, gist)| same.entry(gist).or_default().push(at));
    let mut fates = vec![Fate::Kept; prompts.len()];
    for group in same.values() {
        let kept = group.iter().copied().find(|at| prompts[*at].1 != Verdict::Other).unwrap_or(group[0]);
        let agreed = group.iter().all(|at| [Verdict::Other, prompts[kept].1].contains(&prompts[*at].1));
        for at in group.iter().filter(|at| !agreed || **at != kept) {
            fates[*at] = if agreed { Fate::Duplicate(kept) } else { Fate::ConflictingVerdicts };
        }
    }

    let left: Vec<usize> = (0..prompts.len()).filter(|at| fates[*at] == Fate::Kept).collect();
    let texts: Vec<Text<'_>> = left.par_iter().map(|at| Text::new(&gists[*at], prompts[*at].1, rules)).collect();
    let mut pairs = shortened_pairs(&texts, rules);
    if matches!(rules, Rules::English) {
        pairs.extend(misspelt_pairs(&texts));
    }
    pairs.sort_unstable();
    for (later, earlier) in pairs.into_iter().map(|(later, earlier)| (left[later], left[earlier])) {
        if fates[later] == Fate::Kept {
            fates[later] = Fate::NearDuplicate(fates[earlier].original().unwrap_or(earlier));
        }
    }
    // An exact duplicate's original may itself have turned out to be a near duplicate.
    let redirected = |fate: &Fate| match *fate {
        Fate::Duplicate(original) => Fate::Duplicate(fates[original].original().unwrap_or(original)),
        other => other,
    };
    fates.iter().map(redirected).collect()
}

struct Text<'a> {
    /// In English, without articles.
    words: Vec<&'a str>,
    hashes: Vec<u64>,
    verdict: Verdict,
}

impl<'a> Text<'a> {
    fn new(gist: &'a str, verdict: Verdict, rules: &Rules) -> Self {
        let mut words: Vec<&str> = gist.split(' ').collect();
        if matches!(rules, Rules::English) {
            // "Few" without "a" is a negation, which dropping the articles would hide.
            let negates = words.contains(&"few") && !words.windows(2).any(|pair| pair == ["a", "few"]);
            words.retain(|word| !["a", "an", "the", "that"].contains(word));
            if negates {
                words.push("not");
            }
        }
        Self { hashes: words.iter().map(|word| hash(word)).collect(), words, verdict }
    }

    /// A hash of the verdict and of the words outside `gaps`.
    fn key(&self, gaps: &[Range<usize>]) -> u64 {
        let kept = self.hashes.iter().enumerate().filter(|(at, _)| !gaps.iter().any(|gap| gap.contains(at)));
        kept.fold(self.verdict as u64, |key, (_, word)| {
            (key.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        })
    }

    /// The keys of this text with a run of words or any two left out. Numbers and negations always stay.
    fn shortened(&self, rules: &Rules) -> Vec<u64> {
        let (length, most) = (self.words.len(), self.words.len() / WORDS_PER_OMISSION);
        let spare: Vec<bool> = self.words.iter().map(|word| !changes_the_claim(word, rules)).collect();
        let mut keys = vec![self.key(&[])];
        for first in (0..length).filter(|at| spare[*at]) {
            let ends = (first + 1..=length.min(first + most)).take_while(|end| spare[end - 1]);
            keys.extend(ends.map(|end| self.key(std::slice::from_ref(&(first..end)))));
            let seconds = (first + 2..length).filter(|second| most > 1 && spare[*second]);
            keys.extend(seconds.map(|second| self.key(&[first..first + 1, second..second + 1])));
        }
        keys
    }
}

fn hash(word: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(word)
}

/// Where a language lists no such words, any word may be a negation.
fn changes_the_claim(word: &str, rules: &Rules) -> bool {
    match rules {
        _ if !word.starts_with(char::is_alphabetic) => true,
        Rules::English => NUMBERS.has(word) || NEGATIONS.has(word) || MEANINGFUL.has(word),
        Rules::Frame(frame) => frame.meaningful_words.is_empty() || frame.meaningful_words.contains(word),
        Rules::ModelOnly => true,
    }
}

/// The pairs in which one text is the other with words left out, as `(later, earlier)` indices.
fn shortened_pairs(texts: &[Text<'_>], rules: &Rules) -> Vec<(usize, usize)> {
    let whole: HashMap<u64, usize> = texts.iter().enumerate().rev().map(|(at, text)| (text.key(&[]), at)).collect();
    let shorter = |(at, text): (usize, &Text<'_>)| {
        let found = text.shortened(rules).into_iter().filter_map(|key| whole.get(&key).copied());
        found.filter(|other| *other != at).map(|other| (at.max(other), at.min(other))).collect::<Vec<_>>()
    };
    texts.par_iter().enumerate().flat_map_iter(shorter).collect()
}

/// The same for English misspellings: a word that no other text has, one letter from the word in the same place.
fn misspelt_pairs(texts: &[Text<'_>]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let uses = text::counts(texts.iter().flat_map(|text| &text.hashes));
    let mut around: HashMap<(u64, usize), Vec<usize>> = HashMap::new();
    for (at, text) in texts.iter().enumerate() {
        for (position, word) in text
            .words
            .iter()
            .enumerate()
            .filter(|(_, word)| word.len() >= SHORTEST_MISSPELT && !changes_the_claim(word, &Rules::English))
        {
            let start: String = word.chars().take(2).collect();
            let others = around
                .entry((text.key(std::slice::from_ref(&(position..position + 1))) ^ hash(&start), position))
                .or_default();
            let misspelt = |other: &&usize| {
                let other = &texts[**other];
                uses[&other.hashes[position]].min(uses[&text.hashes[position]]) == 1
                    && strsim::osa_distance(word, other.words[position]) == 1
            };
            pairs.extend(others.iter().rev().take(50).find(misspelt).map(|other| (at, *other)));
            others.push(at);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "Why Ida Quill sold 3 bridges of Tarnwick to a foreign company last winter?";

    fn fate(other: &str, verdict: Verdict) -> Option<Reason> {
        find(&[(BASE, Verdict::False), (other, verdict)], &Rules::English)[1].reason()
    }

    #[test]
    fn a_word_more_or_a_misspelling_is_the_same_claim() {
        assert_eq!(fate(&BASE.to_uppercase(), Verdict::Other), Some(Reason::Duplicate));
        assert_eq!(fate(BASE, Verdict::True), Some(Reason::ConflictingVerdicts));
        for (old, new) in
            [("Ida", "Mayor Ida"), (" last winter", ""), ("foreign", "foriegn"), ("a foreign", "the foreign")]
        {
            assert_eq!(fate(&BASE.replace(old, new), Verdict::False), Some(Reason::NearDuplicate), "{new}");
        }
    }

    #[test]
    fn another_number_name_verdict_or_a_negation_is_another_claim() {
        for (old, new) in [
            ("3", "4"),
            ("3 ", ""),
            ("Quill", "Fenn"),
            ("sold", "never sold"),
            ("sold", "bought"),
            ("Ida", "the wife of Ida"),
            ("sold", "almost sold"),
        ] {
            assert_eq!(fate(&BASE.replace(old, new), Verdict::False), None, "{new}");
        }
        assert_eq!(fate(&BASE.replace("Ida", "Mayor Ida"), Verdict::True), None);
    }
}
