//! Cuts a sentence into words and marks, and notes which are quoted or bracketed.

use std::ops::Range;

use super::lexicon::{Forms, LEXICON, Verbal};
use super::words::*;
use crate::base::text::regex;

pub(in crate::generate::prompts) struct Token<'a> {
    pub text: &'a str,
    /// In lower case, with straight apostrophes.
    pub lower: String,
    pub start: usize,
    /// Empty for a word with a capital, which is taken for a name.
    pub forms: Forms,
    /// A pair's own marks count as inside it.
    pub quoted: bool,
    pub bracketed: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is(&self, words: &[&str]) -> bool {
        words.contains(&self.lower.as_str())
    }

    /// Whether it is one of `words`, and no name such as "WHO" or "May".
    pub fn among(&self, words: &Words) -> bool {
        (!self.is_capitalised() || self.start == 0 || self.text == "I") && !self.is_acronym() && words.has(&self.lower)
    }

    pub fn is_word(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }

    pub fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    fn is_acronym(&self) -> bool {
        self.text.len() > 1 && !self.text.contains(char::is_lowercase) && self.text.contains(char::is_uppercase)
    }

    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit() || "$£€".contains(c))
            || NUMBERS.has(self.lower.split('-').next().unwrap_or(""))
    }

    pub fn is_year(&self) -> bool {
        self.text.len() == 4 && self.text.parse().is_ok_and(|year: u16| (1500..2200).contains(&year))
    }

    pub fn is_quote(&self) -> bool {
        self.quoted && self.is(&["\"", "'", "“", "”", "‘"])
    }

    pub fn is_dash(&self) -> bool {
        self.text.starts_with(['-', '–', '—'])
    }

    pub fn is_adverb(&self) -> bool {
        !self.is_capitalised() && LEXICON.is_adverb(&self.lower)
    }

    pub fn is_plural(&self) -> bool {
        LEXICON.is_plural(&self.lower) && !self.text.ends_with('S')
    }

    pub fn is_possessive(&self) -> bool {
        self.lower.ends_with("'s") || (self.lower == "'" && !self.quoted)
    }

    /// A form of "be", "have" or "do", or a modal.
    pub fn is_auxiliary(&self) -> bool {
        !self.is_capitalised() && [&BE, &HAVE, &DO, &MODALS].iter().any(|class| class.has(&self.lower))
    }

    /// A past tense that is not also a base form, as "cut" is.
    pub fn is_past(&self) -> bool {
        self.forms.past && self.forms.base.is_none()
    }

    /// A past participle that is not also a base form, as "cut" is.
    pub fn is_participle(&self) -> bool {
        self.forms.participle && self.forms.base.is_none()
    }

    pub fn is_reporting(&self) -> bool {
        REPORTING.has(&self.forms.lemma)
    }

    /// Whether it belongs to a closed class.
    pub fn is_grammatical(&self) -> bool {
        [&ARTICLES, &QUANTIFIERS, &PREPOSITIONS, &CONJUNCTIONS, &RELATIVES, &SUBORDINATORS, &SUBJECTS]
            .iter()
            .any(|class| self.among(class))
    }
}

pub(in crate::generate::prompts) struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    /// The opening and the closing mark of each quotation.
    pub quotations: Vec<(usize, usize)>,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        let pattern = regex!(
            r"[\p{Sc}#@]?(?:\d+(?:[,:]\d+)+|[\p{L}\p{M}\p{N}])+(?:[-‑'’&/.*]+(?:\d+(?:,\d+)+|[\p{L}\p{M}\p{N}])+)*%?|--+|\.\.+|\S"
        );
        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some(found) = pattern.find_at(text, at) {
            // Two words with only a dash or an ellipsis between them are still two.
            let cut = ["--", ".."].iter().filter_map(|mark| found.as_str().find(mark)).filter(|cut| *cut > 0).min();
            at = cut.map_or(found.end(), |cut| found.start() + cut);
            let rest = &text[at..];
            at += usize::from(
                rest.starts_with('.') && !rest.starts_with("..") && has_own_stop(&text[found.start()..at], rest),
            );
            let word = &text[found.start()..at];
            // In "World War I" it is no pronoun.
            let is_numeral = word == "I"
                && tokens.last().is_some_and(|last: &Token<'_>| {
                    last.is_capitalised()
                        && !last.is_grammatical()
                        && !LEXICON.is_adverb(&last.lower)
                        && !last.is(&["says"])
                });
            let lower = if is_numeral { "1st".to_owned() } else { word.to_lowercase().replace('’', "'") };
            let forms = if word.starts_with(char::is_uppercase) { Forms::default() } else { forms(&lower) };
            tokens.push(Token { text: word, lower, start: found.start(), forms, quoted: false, bracketed: false });
        }
        let mut sentence = Self { text, tokens, quotations: Vec::new() };
        sentence.pair_marks();
        sentence
    }

    fn pair_marks(&mut self) {
        let (mut double, mut single, mut brackets) = (Vec::new(), None, Vec::new());
        for at in 0..self.tokens.len() {
            let token = &self.tokens[at];
            let after_space = self.text[..token.start].chars().next_back().is_none_or(|c| " ([“\"—".contains(c));
            let opened = match token.text {
                "“" => {
                    double.push(at);
                    None
                }
                "\"" if after_space && double.is_empty() => {
                    double.push(at);
                    None
                }
                "\"" | "”" => double.pop(),
                "'" | "‘" | "’" if after_space && single.is_none() => {
                    single = Some(at);
                    None
                }
                "'" | "’" => single.take(),
                "(" => {
                    brackets.push(at);
                    None
                }
                ")" => {
                    let open = brackets.pop().unwrap_or(at);
                    self.tokens[open..=at].iter_mut().for_each(|token| token.bracketed = true);
                    None
                }
                _ => None,
            };
            if let Some(open) = opened {
                self.tokens[open..=at].iter_mut().for_each(|token| token.quoted = true);
                self.quotations.push((open, at));
            }
        }
    }

    /// The text of these tokens.
    pub fn slice(&self, range: Range<usize>) -> &'a str {
        if range.is_empty() { "" } else { &self.text[self.tokens[range.start].start..self.tokens[range.end - 1].end()] }
    }

    /// The text without the tokens that `goes` picks.
    pub fn without(&self, goes: impl Fn(usize, &Token<'_>) -> bool) -> String {
        self.edited(0..self.tokens.len(), |at, token| goes(at, token).then(String::new))
    }

    /// The text of these tokens, with those replaced for which `edit` has other words.
    pub fn edited(&self, range: Range<usize>, edit: impl Fn(usize, &Token<'_>) -> Option<String>) -> String {
        let mut text = String::new();
        for at in range.clone() {
            let token = &self.tokens[at];
            if at > range.start {
                text += &self.text[self.tokens[at - 1].end()..token.start];
            }
            text += edit(at, token).as_deref().unwrap_or(token.text);
        }
        crate::base::text::squeeze(&text)
    }

    /// The first token after `at` that is no adverb, quotation mark or aside in brackets.
    pub fn after(&self, at: usize) -> Option<usize> {
        (at + 1..self.tokens.len()).find(|at| !self.is_filler(*at))
    }

    /// The same, before `at` and from `start`.
    pub fn before(&self, at: usize, start: usize) -> Option<usize> {
        (start..at).rfind(|at| !self.is_filler(*at))
    }

    fn is_filler(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        token.is_adverb() || token.bracketed || token.is_quote()
    }

    /// Whether a sentence ends before the text does. One inside quoted speech does not count.
    pub fn is_several(&self) -> bool {
        self.tokens.iter().enumerate().any(|(at, token)| {
            let rest = &self.tokens[at + 1..];
            let Some(next) = rest.iter().find(|next| next.is_word()) else { return false };
            let is_speech = |open: usize| {
                open + 6 > at
                    || self.tokens[..open]
                        .iter()
                        .any(|token| token.is_reporting() || token.is(&[",", ":", "read", "reads", "reading"]))
            };
            let goes_on_quoted = self
                .quotations
                .iter()
                .any(|(open, close)| *open < at && next.start < self.tokens[*close].start && is_speech(*open));
            let opens =
                regex!(r"^(The|A|An|He|She|It|They|We|I|You|That|This|These|There|But|And|Now|In|If|So)(['’]|$)")
                    .is_match(next.text);
            let stop = match token.text {
                "." => !token.quoted || next.is_capitalised(),
                "!" | "?" => next.is_capitalised() && (!token.quoted || opens),
                word => word.ends_with('.') && word.len() > 2 && token.is_word() && opens && rest[0].is_word(),
            };
            // Scrapers lose the space between two sentences, or the stop.
            let joined = !token.quoted && regex!(r"\p{Ll}{2}\.\p{Lu}(\p{Ll}|$)").is_match(token.text);
            let unstopped = !token.quoted
                && token.is_word()
                && !token.is_capitalised()
                && !token.is_reporting()
                && rest.len() > 2
                && matches!(rest[0].text, "He" | "She" | "They" | "We" | "It")
                && !rest[1].is_capitalised();
            joined || unstopped || (stop && !goes_on_quoted && !token.bracketed)
        })
    }

    /// Whether it begins with a verb whose subject is left out, as in "Denies that he said so".
    pub fn starts_with_verb(&self) -> bool {
        let mut words = self.tokens.iter().filter(|token| token.is_word());
        let (Some(first), Some(next)) = (words.next(), words.next()) else { return false };
        let forms = forms(&first.lower);
        let is_reporting = REPORTING.has(&forms.lemma) || ["accuse", "blame", "quote"].contains(&forms.lemma.as_str());
        let has_object = next.among(&ARTICLES) || next.among(&SUBJECTS) || next.is_number() || next.is(&["that"]);
        let is_verb_in_s = match forms.third {
            Some(Verbal::Mostly) => is_reporting || has_object,
            Some(_) => is_reporting && (has_object || next.is_capitalised()),
            None => false,
        };
        is_verb_in_s || (forms.past && forms.base.is_none() && is_reporting && has_object)
    }

    /// Whether the first word has its capital only for being first. Any that may be a name keeps it.
    pub fn starts_with_common_word(&self) -> bool {
        let Some(first) = self.tokens.first().filter(|first| !first.text.chars().skip(1).any(char::is_uppercase))
        else {
            return false;
        };
        let word = first.lower.split(['-', '\'']).next().unwrap_or("");
        let in_title = matches!(&self.tokens[1..], [of, name, ..] if of.is(&["of", "for"]) && name.is_capitalised())
            && (!LEXICON.common_words.contains(word) || BEGIN_NAMES.has(word));
        let in_title = in_title
            || (BEGIN_NAMES.has(word)
                && matches!(&self.tokens[1..], [and, name, ..] if and.is(&["and"]) && name.is_capitalised()));
        let before_name = in_title || self.tokens.get(1).is_some_and(Token::is_capitalised);
        let forms = forms(word);
        let leads_to_names = first.is_grammatical() || first.is_number() || forms.ing || LEXICON.is_adverb(word);
        let known = LEXICON.common_words.contains(word)
            || (first.is_grammatical() && word != "i")
            || NUMBERS.has(word)
            || (!before_name && (forms.ing || (forms.third.is_some() && !LEXICON.singulars.contains(word))));
        known && (!before_name || leads_to_names || BEFORE_NAMES.has(word))
    }
}

/// Common words that often stand before a name and seldom begin one.
static BEFORE_NAMES: Words = Words::new(
    "former then late actor actress singer rapper comedian billionaire activist video photo footage image photograph only \
     illegal undocumented retired average young proposed",
);

/// Common words that begin names such as "Bank of America" and "Health and Human Services".
static BEGIN_NAMES: Words =
    Words::new("bank department university office bureau house church board secretary health immigration customs bath");

fn has_own_stop(word: &str, rest: &str) -> bool {
    let (lower, capital) = (word.to_lowercase(), word.starts_with(char::is_uppercase));
    // In "D-Fla." and "then-Sen." it is the last part that is short.
    let last = lower.rsplit('-').next().unwrap_or("");
    let initials = last.split('.').all(|part| part.len() == 1 && part != "i" && part.starts_with(char::is_alphabetic));
    let goes_on = rest.len() > 1;
    (initials && (last.contains('.') || (goes_on && (capital || last == "v"))))
        || regex!(r"^(\p{L}\.)+\p{L}$").is_match(last)
        || ABBREVIATIONS.has(last)
        || (capital && goes_on && CAPITAL_ABBREVIATIONS.has(last))
}

fn forms(word: &str) -> Forms {
    if let Some(forms) = LEXICON.forms.get(word) {
        return forms.clone();
    }
    match word.rsplit_once('-') {
        Some((prefix @ ("co" | "re" | "de" | "un" | "pre" | "out" | "over" | "flip" | "fact"), verb)) => {
            let forms = LEXICON.forms.get(verb).cloned().unwrap_or_default();
            Forms { lemma: format!("{prefix}-{}", forms.lemma), ..forms }
        }
        Some(_) => Forms::default(),
        // A past that is not listed has no lemma, so no question is made from it.
        None => {
            let past = word.len() > 5
                && word.ends_with("ed")
                && !word.ends_with("eed")
                && !word.starts_with("un")
                && word != "hundred";
            Forms { past, participle: past, ..Forms::default() }
        }
    }
}
