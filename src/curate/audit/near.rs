//! Finds texts that share most of their words, by MinHash. Time grows with their number, not with its square.

use rayon::prelude::*;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::base::disjoint_sets::DisjointSets;
use crate::base::minhash::{Band, are_similar};
use crate::base::seed::Seed;
use crate::dataset::table::counts;

/// Two texts are near duplicates if the Jaccard similarity of their words is at least this.
const LEAST_SIMILARITY: f64 = 0.8;
/// A text with fewer distinct words is never a near duplicate.
const FEWEST_WORDS: usize = 5;
/// With this many bands, 99.7% of the pairs at the least similarity share a bucket.
const BANDS: u64 = 8;
/// A text is compared with at most this many earlier texts in its bucket.
const NEIGHBOURS: usize = 3;

/// A text's words, as hashes.
#[derive(Default)]
pub(super) struct Words {
    /// One hash of all the words in order, which ignores case and spacing.
    pub all: u64,
    /// One hash of the numbers and signs in order. Texts that differ in these are not duplicates.
    pub numbers: u64,
    /// The distinct words, sorted.
    set: Box<[u32]>,
}

/// Folds `more` into `hash`.
pub(super) fn mixed(hash: u64, more: u64) -> u64 {
    let product = (hash.rotate_left(26) ^ more).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ (product >> 29)
}

impl Words {
    /// In a script without spaces, each pair of characters is a word. Punctuation is ignored, and signs such as `+` are
    /// not.
    pub fn of(text: &str) -> Self {
        match text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
            true => Self::of_composed(text),
            false => Self::of_composed(&text.nfc().collect::<String>()),
        }
    }

    fn of_composed(text: &str) -> Self {
        let (mut words, mut set) = (Self::default(), Vec::with_capacity(text.len() / 4));
        let mut add = |hash: u64, is_number: bool| {
            words.all = mixed(words.all, hash);
            if is_number {
                words.numbers = mixed(words.numbers, hash);
            }
            set.push((hash >> 32) as u32 ^ hash as u32);
        };
        // The hash of the word so far, and the last character of a script without spaces.
        let (mut word, mut has_digit, mut before) = (0, false, 0);
        for (at, c) in text.char_indices() {
            if c.is_ascii_alphanumeric() {
                (word, has_digit) = (mixed(word, c.to_ascii_lowercase().into()) | 1, has_digit | c.is_ascii_digit());
                continue;
            }
            let is_unspaced = matches!(c, '\u{E01}'..='\u{E5B}' | '\u{3041}'..='\u{9FFF}');
            if !c.is_ascii() && !is_unspaced && c.is_alphanumeric() {
                let lower = c.to_lowercase().next().unwrap_or(c);
                (word, has_digit) = (mixed(word, lower.into()) | 1, has_digit || c.is_numeric());
                continue;
            }
            // A hyphen is a minus before a number, or with spaces between two numbers.
            let is_spaced_minus = || {
                let left = text[..at].strip_suffix(' ').is_some_and(|left| left.ends_with(char::is_numeric));
                left && text[at + 1..].strip_prefix(' ').is_some_and(|right| right.starts_with(char::is_numeric))
            };
            let is_minus = c == '−'
                || (c == '-' && word == 0 && (text[at + 1..].starts_with(char::is_numeric) || is_spaced_minus()));
            if word != 0 {
                add(word, has_digit);
                (word, has_digit) = (0, false);
            }
            if is_unspaced {
                add(mixed(before, c.into()), false);
                before = c.into();
            } else if is_minus {
                add('-'.into(), true);
            } else if c != ' ' && "+*/=<>^%$€£¥×÷≤≥≠±√".contains(c) {
                add(c.into(), true);
            }
        }
        if word != 0 {
            add(word, has_digit);
        }
        set.sort_unstable();
        set.dedup();
        Self { set: set.into(), ..words }
    }

    pub fn is_near(&self, other: &Self) -> bool {
        are_similar(&self.set, &other.set, LEAST_SIMILARITY)
    }
}

/// Pairs of near duplicates by their positions, the later first: enough to link each cluster. Each text comes with the
/// hash of its context. Texts with different contexts or numbers never pair. The order of the texts does not matter.
pub(super) fn pairs(texts: &[(&Words, u64)]) -> Vec<[usize; 2]> {
    let (mut clusters, mut pairs) = (DisjointSets::new(texts.len()), Vec::new());
    let long_enough: Vec<u32> =
        (0..texts.len() as u32).filter(|at| texts[*at as usize].0.set.len() >= FEWEST_WORDS).collect();
    let mut keys = Vec::new();
    for band in (0..BANDS).map(Band::new) {
        let key = |at: &u32| {
            let (words, context) = texts[*at as usize];
            band.key(&words.set, Seed::new(mixed(context, words.numbers))).unwrap_or_default()
        };
        long_enough.par_iter().map(key).collect_into_vec(&mut keys);
        let bucket = |index: usize| (keys[index], texts[long_enough[index] as usize].0.all as u32, long_enough[index]);
        let mut keyed: Vec<(u64, u32, u32)> = counts::maybe_repeated(&keys).into_iter().map(bucket).collect();
        keyed.par_sort_unstable();
        // A text that is there many times is compared once, so that it does not crowd out its neighbours.
        let mut found = Vec::new();
        keyed.dedup_by(|later, first| {
            let [a, b] = [later.2, first.2].map(|at| at as usize);
            let is_same = later.0 == first.0 && later.1 == first.1 && texts[a].0.all == texts[b].0.all;
            if is_same {
                found.push([a, b]);
            }
            is_same
        });
        let firsts = clusters.firsts();
        let near_pair = |at: usize| {
            let (key, own) = (keyed[at].0, keyed[at].2 as usize);
            let neighbours = keyed[..at].iter().rev().take(NEIGHBOURS).take_while(|other| other.0 == key);
            let is_new_match = |other: &usize| firsts[*other] != firsts[own] && texts[own].0.is_near(texts[*other].0);
            neighbours.map(|other| other.2 as usize).find(is_new_match).map(|other| [own.max(other), own.min(other)])
        };
        found.par_extend((0..keyed.len()).into_par_iter().filter_map(near_pair));
        pairs.extend(found.into_iter().filter(|[a, b]| clusters.join(*a, *b)));
    }
    pairs
}

/// For each of `count` texts, the first of the cluster that `pairs` link it to.
pub(super) fn firsts(count: usize, pairs: &[[usize; 2]]) -> Vec<usize> {
    let mut clusters = DisjointSets::new(count);
    for [a, b] in pairs {
        clusters.join(*a, *b);
    }
    clusters.firsts().to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_word_is_found_among_unrelated_texts_and_a_changed_number_is_not() {
        let mut random = Seed::new(1).stream("words");
        let mut word = || (0..5).map(|_| char::from(b'a' + random.below(26) as u8)).collect::<String>();
        let texts: Vec<String> = (0..1000).map(|_| (0..11).map(|_| word() + " ").collect::<String>() + "7").collect();
        let changed = texts.iter().map(|text| format!("other{}", &text[5..]));
        let all = texts.iter().cloned().chain(changed).chain(texts.iter().map(|text| text.replace('7', "8")));
        let words: Vec<Words> = all.map(|text| Words::of(&text)).collect();
        let found = firsts(words.len(), &pairs(&words.iter().map(|words| (words, 0)).collect::<Vec<_>>()));
        assert!((1000..2000).filter(|at| found[*at] == at - 1000).count() >= 995);
        assert!((0..1000).chain(2000..3000).all(|at| found[at] == at));
        assert_eq!(Words::of("Où est-il?").all, Words::of(" OU\u{300} est il").all);
        assert_ne!(Words::of("by -3").all, Words::of("by 3").all);
        assert_ne!(Words::of("2 + 2").all, Words::of("2 * 2").all);
    }
}
