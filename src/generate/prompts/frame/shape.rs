//! Gives each word of a sentence a class, so that a frame's rules can match its shape, such as `article word verb name`.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::tidy::DOUBLE_QUOTES;
use crate::base::config::Expression;
use crate::base::text::{regex, without_optional_marks};

/// The classes of the words that a frame's own do not cover.
const NAME: &str = "name";
const NUMBER: &str = "number";
const OTHER_WORD: &str = "word";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Class {
    name: String,
    /// Separated by white space.
    #[serde(default)]
    words: String,
    /// For words that no class lists.
    pattern: Option<Expression>,
    /// Whether the pattern is also tried on a first word that has a capital, and so may be a name.
    #[serde(default)]
    first_word: bool,
}

pub(super) struct Tagger {
    classes: Vec<Class>,
    /// Each listed word, and the first class that lists it.
    listed: HashMap<String, usize>,
    word: Option<Expression>,
    abbreviations: HashSet<String>,
}

/// A sentence and the classes of its words.
pub(super) struct Tagged<'a> {
    pub text: &'a str,
    /// Each word's class and each mark, with a space between them. Every double quote is `"`.
    pub shape: String,
    /// Whether the first word has a capital only because it is first.
    pub starts_with_common_word: bool,
}

/// The spelling in which words are compared.
fn folded(word: &str) -> String {
    without_optional_marks(&word.to_lowercase())
}

impl Tagger {
    pub fn new(classes: Vec<Class>, word: Option<Expression>, abbreviations: &str) -> Self {
        let mut listed = HashMap::new();
        for (at, class) in classes.iter().enumerate() {
            for word in class.words.split_whitespace() {
                listed.entry(folded(word)).or_insert(at);
            }
        }
        let abbreviations = abbreviations.split_whitespace().map(|word| folded(word.trim_end_matches('.'))).collect();
        Self { classes, listed, word, abbreviations }
    }

    pub fn tag<'a>(&self, text: &'a str) -> Tagged<'a> {
        let usual = regex!(r"\d+(?:[.,:]\d+)+|[\p{L}\p{M}\p{N}]+(?:[-'’.\u{200C}][\p{L}\p{M}\p{N}]+)*");
        let pattern = self.word.as_ref().map_or(usual, |word| &word.0);
        let (mut shape, mut end, mut starts_with_common_word) = (String::new(), 0, false);
        for found in pattern.find_iter(text).filter(|found| !found.is_empty()) {
            push_marks(text.get(end..found.start()).unwrap_or(""), &mut shape);
            let class = self.class_of(found.as_str(), end == 0);
            starts_with_common_word |= found.start() == 0 && class != NAME;
            shape.extend([class, " "]);
            let has_own_stop = text[found.end()..].starts_with('.') && self.is_abbreviation(found.as_str());
            end = found.end() + usize::from(has_own_stop);
        }
        push_marks(&text[end..], &mut shape);
        shape.pop();
        Tagged { text, shape, starts_with_common_word }
    }

    /// `text` without its full stop, unless that is an abbreviation's.
    pub fn without_last_stop<'a>(&self, text: &'a str) -> &'a str {
        let Some(rest) = text.strip_suffix('.') else { return text };
        let last_word = rest.rsplit(' ').next().unwrap_or(rest);
        if self.is_abbreviation(last_word) { text } else { rest.trim_end() }
    }

    /// Initials, such as `J` and `U.S`, need not be listed.
    fn is_abbreviation(&self, word: &str) -> bool {
        regex!(r"^(?:\p{Lu}\.)*\p{Lu}$").is_match(word) || self.abbreviations.contains(&folded(word))
    }

    fn class_of(&self, word: &str, is_first: bool) -> &str {
        if word.starts_with(char::is_numeric) {
            return NUMBER;
        }
        let has_capital = word.starts_with(char::is_uppercase);
        if has_capital && (!is_first || word.chars().skip(1).any(char::is_uppercase)) {
            return NAME;
        }
        let word = folded(word);
        let matches = |class: &&Class| {
            (class.first_word || !has_capital)
                && class.pattern.as_ref().is_some_and(|pattern| pattern.0.is_match(&word))
        };
        match self.listed.get(&word).map(|at| &self.classes[*at]).or_else(|| self.classes.iter().find(matches)) {
            Some(class) => &class.name,
            None if has_capital => NAME,
            None => OTHER_WORD,
        }
    }
}

fn push_marks(between_words: &str, shape: &mut String) {
    for mark in between_words.chars().filter(|c| !c.is_whitespace()) {
        shape.extend([if DOUBLE_QUOTES.contains(&mark) { '"' } else { mark }, ' ']);
    }
}

impl Tagged<'_> {
    /// Whether a sentence ends before the text does. One inside a quotation does not count.
    pub fn is_several(&self) -> bool {
        let mut outside_quotes = self.shape.split('"').step_by(2);
        // Scrapers lose the space between two sentences.
        outside_quotes.any(|part| part.contains(['.', '!', '?', '…', '。', '！', '？', '؟', '।']))
            || regex!(r"\p{Ll}{2}\.\p{Lu}").is_match(self.text)
    }
}
