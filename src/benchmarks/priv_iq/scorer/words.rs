//! A text as a row of words, in which phrases are found whatever their case, accents or punctuation.

use std::ops::Range;

use icu_segmenter::LineSegmenter;
use icu_segmenter::options::LineBreakOptions;
use unicode_normalization::UnicodeNormalization;

use crate::base::text::{self, regex};

/// Words in a row, as [`Words`] has them.
pub(super) type Phrase = Vec<String>;

pub(super) fn phrase(text: &str) -> Phrase {
    let words = Words::new(text);
    (0..words.len()).map(|at| words.word(at).to_owned()).collect()
}

/// A city in Chinese, Japanese or Korean is also named without the word for city.
pub(super) fn bare_city(name: &str) -> Option<&str> {
    name.strip_suffix(['市', '시']).filter(|bare| bare.chars().count() >= 2)
}

fn is_thai(c: char) -> bool {
    ('\u{e01}'..='\u{e5b}').contains(&c)
}

/// `text` in lower case, without what writers may leave out: accents on Latin letters, and optional marks.
pub(super) fn fold(text: &str) -> String {
    let text: String = text::without_optional_marks(&text::plain(text)).replace('ı', "i").nfd().collect();
    regex!(r"(\p{Latin})\p{M}+").replace_all(&text, "$1").nfc().collect()
}

/// A Thai phrase of up to so many characters is found only as a word of its own: สาม, three, starts สามารถ, can.
const SHORT_THAI: usize = 4;

/// In Chinese, Japanese, Korean and Thai each character counts as a word, so that a phrase is found anywhere.
pub(super) struct Words {
    /// As [`fold`] gives it.
    pub text: String,
    spans: Vec<Range<usize>>,
    /// Where a dictionary ends a word, if the text has any Thai.
    thai_edges: Vec<usize>,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let word = regex!(
            r"(?:\B-)?[0-9]+(?:[.,][0-9]+)*|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]|[\p{L}\p{M}--\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]+"
        );
        let text = fold(text);
        let edges = || LineSegmenter::new_dictionary(LineBreakOptions::default()).segment_str(&text).collect();
        let thai_edges = if text.contains(is_thai) { edges() } else { Vec::new() };
        Self { spans: word.find_iter(&text).map(|word| word.range()).collect(), thai_edges, text }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn word(&self, at: usize) -> &str {
        &self.text[self.spans[at].clone()]
    }

    /// What stands before the word `at`, or after the last word if `at` is past it.
    pub fn gap(&self, at: usize) -> &str {
        let start = at.checked_sub(1).map_or(0, |before| self.spans[before].end);
        &self.text[start..self.spans.get(at).map_or(self.text.len(), |span| span.start)]
    }

    /// Whether the word `at` and the one before it are both Thai.
    fn is_between_thai(&self, at: usize) -> bool {
        [at - 1, at].iter().all(|at| self.word(*at).starts_with(is_thai))
    }

    /// Whether punctuation, or an end of the text, stands before the word `at`.
    pub fn starts_clause(&self, at: usize) -> bool {
        let gap = || self.gap(at).trim_matches('*');
        // Thai has a space where other scripts have a comma.
        let is_thai_pause = || gap() == " " && self.is_between_thai(at);
        at == 0
            || at >= self.len()
            || is_thai_pause()
            || !(["-", "'", "_"].contains(&gap()) || gap().trim_matches([' ', '*']).is_empty())
    }

    /// False only between two characters of one Thai word.
    fn starts_word(&self, at: usize) -> bool {
        let is_within_thai = || self.gap(at).is_empty() && self.is_between_thai(at);
        at == 0 || at >= self.len() || !is_within_thai() || self.thai_edges.binary_search(&self.spans[at].start).is_ok()
    }

    pub fn starts_sentence(&self, at: usize) -> bool {
        at == 0 || at >= self.len() || self.gap(at).contains(['.', '!', '?', '\n', '。', '؟', '।'])
    }

    /// The words of the clause that the word `at` is in.
    pub fn clause(&self, at: usize) -> Range<usize> {
        self.around(at, |edge| self.starts_clause(edge))
    }

    pub fn sentence(&self, at: usize) -> Range<usize> {
        self.around(at, |edge| self.starts_sentence(edge))
    }

    fn around(&self, at: usize, is_edge: impl Fn(usize) -> bool) -> Range<usize> {
        let start = (0..=at).rev().find(|edge| is_edge(*edge)).unwrap_or(0);
        start..(at + 1..self.len()).find(|edge| is_edge(*edge)).unwrap_or(self.len())
    }

    /// Where `phrase` stands, word for word.
    pub fn find<'a>(&'a self, phrase: &'a [String]) -> impl Iterator<Item = Range<usize>> + 'a {
        self.find_by(phrase, |word, wanted| word == wanted)
    }

    /// Where `phrase` stands in any form: `is_form` is given a word of the text and the one that is wanted.
    pub fn find_by<'a>(
        &'a self,
        phrase: &'a [String],
        is_form: impl Fn(&str, &str) -> bool + 'a,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let spans =
            (phrase.len().max(1)..=self.len()).filter(|_| !phrase.is_empty()).map(|end| end - phrase.len()..end);
        spans.filter(move |span| {
            span.clone().zip(phrase).all(|(at, wanted)| is_form(self.word(at), wanted))
                && (span.len() > SHORT_THAI || [span.start, span.end].iter().all(|at| self.starts_word(*at)))
                && (span.start + 1..span.end)
                    .all(|at| !self.gap(at).contains([',', ';', ':', '\n', '、', '。', '،', '?']))
        })
    }

    pub fn find_any<'a>(
        &'a self,
        phrases: impl Iterator<Item = &'a Phrase> + 'a,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        phrases.flat_map(|phrase| self.find(phrase))
    }
}

/// Of `found` that overlap, the longest, and of those the first given. They come in the order of the text.
pub(super) fn longest<T>(mut found: Vec<(Range<usize>, T)>) -> Vec<(Range<usize>, T)> {
    found.sort_by_key(|(span, _)| std::cmp::Reverse(span.len()));
    let mut taken = vec![false; found.iter().map(|(span, _)| span.end).max().unwrap_or(0)];
    found.retain(|(span, _)| {
        let is_free = !taken[span.clone()].contains(&true);
        if is_free {
            taken[span.clone()].fill(true);
        }
        is_free
    });
    found.sort_by_key(|(span, _)| span.start);
    found
}
