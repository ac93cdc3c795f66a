//! The languages that prompts are made in, and the rules that word each one's claims.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rayon::prelude::*;

use super::frame::{self, Casing, Frame};
use super::{Reason, Worded, rewrite};
use crate::base::content::{FRAMES, Inputs};
use crate::base::error::{Location, Result};
use crate::base::language_code::code;
use crate::base::text::comparable_words;
use crate::generate::claims::Claim;

pub(super) const ENGLISH: &str = "en";
/// In a list of languages, every one that can be worded.
const ALL: &str = "all";
/// A claim longer than this would still be too long after cleaning, so it is rejected unread.
const LONGEST_READ: usize = 1000;

/// The words that ask why, in the languages that have no built-in frame.
static WHY_WORDS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let text = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/vocabularies/why-words.toml"));
    toml::from_str(text).expect("the built-in words are sound")
});

/// What words the claims of one language.
pub(super) enum Rules {
    English,
    Frame(Box<Frame>),
    /// There are no rules, and a model words every claim.
    ModelOnly,
}

pub(crate) struct Languages {
    /// By two-letter code.
    rules: BTreeMap<String, Rules>,
    /// Those that the user named one by one.
    named: BTreeSet<String>,
}

impl Languages {
    /// Each of `names` is a language, the path of a frame, or `all`, or several of those with commas between them.
    pub fn load(names: &[String], has_model: bool, asked_at: &Location, inputs: &mut Inputs) -> Result<Self> {
        asked_at.require(!names.is_empty(), "no language is named", "give one, such as `en`")?;
        let (all, named): (Vec<&str>, Vec<&str>) = names
            .iter()
            .flat_map(|name| name.split(','))
            .map(str::trim)
            .partition(|name| name.eq_ignore_ascii_case(ALL));
        let mut rules = BTreeMap::new();
        for name in named {
            let (language, own) = Rules::load(name, has_model, asked_at, inputs)?;
            rules.insert(language, own);
        }
        let named = rules.keys().cloned().collect();
        if !all.is_empty() {
            let by_model = WHY_WORDS.keys().map(String::as_str).filter(|_| has_model);
            for name in FRAMES.names().chain([ENGLISH]).chain(by_model) {
                let (language, own) = Rules::load(name, has_model, asked_at, inputs)?;
                rules.entry(language).or_insert(own);
            }
        }
        Ok(Self { rules, named })
    }

    pub(super) fn rules(&self, claim: &Claim) -> Option<&Rules> {
        self.rules.get(claim.language.as_deref()?)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Rules)> {
        self.rules.iter().map(|(language, rules)| (language.as_str(), rules))
    }

    pub(super) fn named(&self) -> impl Iterator<Item = &str> {
        self.named.iter().map(String::as_str)
    }

    /// Each claim's wording by the rules, or why it has none.
    pub(super) fn rewrite(&self, claims: &[&Claim]) -> Vec<Result<Worded, Reason>> {
        let casing = |language: &str| {
            let own = claims.iter().filter(|claim| claim.language.as_deref() == Some(language));
            Casing::of(own.map(|claim| claim.claim.as_str()))
        };
        let framed = self.iter().filter(|(_, rules)| matches!(rules, Rules::Frame(_)));
        let casings = framed.map(|(language, _)| (language, casing(language))).collect();
        claims.par_iter().map(|claim| self.rewrite_one(claim, &casings)).collect()
    }

    fn rewrite_one(&self, claim: &Claim, casings: &BTreeMap<&str, Casing>) -> Result<Worded, Reason> {
        match self.rules(claim) {
            _ if !claim.claim.contains(char::is_alphanumeric) => Err(Reason::NoClaim),
            None if self.rules.keys().eq([ENGLISH]) => Err(Reason::NotEnglish),
            None => Err(Reason::OtherLanguage),
            _ if claim.claim.chars().count() > LONGEST_READ => Err(Reason::TooLong),
            Some(Rules::English) => rewrite::rewrite(claim),
            Some(Rules::Frame(frame)) => frame.rewrite(&claim.claim, &casings[frame.language.as_str()]),
            Some(Rules::ModelOnly) => frame::statement_without_a_frame(&claim.claim).and(Err(Reason::NoFrame)),
        }
    }
}

impl Rules {
    /// The rules that `name` stands for, and their language.
    fn load(name: &str, has_model: bool, asked_at: &Location, inputs: &mut Inputs) -> Result<(String, Self)> {
        let language = code(name).unwrap_or_default();
        let is_path = name.contains(['.', '/']);
        if is_path || FRAMES.has(&language) {
            let frame = Frame::parse(&FRAMES.file(if is_path { name } else { &language }, asked_at, inputs)?)?;
            return Ok((frame.language.clone(), Self::Frame(Box::new(frame))));
        }
        if language == ENGLISH {
            return Ok((language, Self::English));
        }
        let model_can = WHY_WORDS.contains_key(&language);
        if has_model && model_can {
            return Ok((language, Self::ModelOnly));
        }
        let built_in = [ENGLISH].into_iter().chain(FRAMES.names()).collect::<Vec<_>>().join(", ");
        let or_a_model = if model_can { ", or have a model word the claims" } else { "" };
        let hint = format!("use one of {built_in}, or write a frame (see `privforge manual frames`){or_a_model}");
        Err(asked_at.error(format_args!("there are no rules for the language `{name}`"), hint))
    }

    /// The cleaned claim, if a model may word what the rules could not.
    pub fn statement_for_a_model(&self, claim: &Claim) -> Option<String> {
        match self {
            Self::English => {
                rewrite::statement(claim).ok().filter(|statement| rewrite::LENGTH.contains(&statement.chars().count()))
            }
            Self::Frame(frame) => frame.statement_for_a_model(&claim.claim),
            Self::ModelOnly => frame::statement_without_a_frame(&claim.claim).ok(),
        }
    }

    pub fn is_about_media(&self, statement: &str) -> Option<bool> {
        match self {
            Self::English => Some(rewrite::is_about_media(statement)),
            Self::Frame(frame) => frame.is_about_media(statement),
            Self::ModelOnly => None,
        }
    }

    /// The words that a question in `language` may add to its statement.
    pub fn question_words(&self, language: &str) -> Vec<String> {
        let mut words = WHY_WORDS.get(language).map(|words| comparable_words(words)).unwrap_or_default();
        if let Self::Frame(frame) = self {
            words.extend(frame.question_words());
        }
        words
    }
}
