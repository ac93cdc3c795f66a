//! Folds publishers' ratings to one scale: content/vocabularies/verdicts.toml, or the user's own.

use std::collections::{BTreeMap, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::Verdict;
use crate::base::content::{Inputs, VOCABULARIES};
use crate::base::error::{Location, Result};
use crate::base::layered::Layered;
use crate::base::text::{self, regex};

const BUILTIN: &str = "verdicts";
const MANUAL: &str = "see `privforge manual claims`; `privforge init vocabulary verdicts` writes a file to start from";

/// The ratings that stand for each verdict.
type Ratings = BTreeMap<Verdict, Vec<String>>;

pub(super) struct Verdicts(HashMap<String, Verdict>);

impl Verdicts {
    pub fn builtin(asked_at: &Location) -> Result<Self> {
        Self::load(BUILTIN, asked_at, &mut Inputs::default())
    }

    /// A verdict that the file leaves out keeps its built-in ratings, but for those that the file lists elsewhere.
    pub fn load(name: &str, asked_at: &Location, inputs: &mut Inputs) -> Result<Self> {
        let file = VOCABULARIES.file(name, asked_at, inputs)?;
        let mut layered = Layered::new(&file, MANUAL)?;
        layered.extended([BUILTIN])?;
        layered.inherit(&VOCABULARIES.builtin(BUILTIN, asked_at)?)?;
        let mut verdicts = HashMap::new();
        for (verdict, ratings) in layered.read_own::<Ratings>()? {
            for rating in ratings {
                let agrees = *verdicts.entry(key(&rating)).or_insert(verdict) == verdict;
                file.location().key(verdict).require(
                    agrees,
                    format_args!("`{rating}` has two verdicts"),
                    "keep one",
                )?;
            }
        }
        for (verdict, ratings) in layered.read::<Ratings>()? {
            for rating in ratings {
                verdicts.entry(key(&rating)).or_insert(verdict);
            }
        }
        Ok(Self(verdicts))
    }

    /// `None` for a rating that is not listed. One that goes on to explain itself, as in `False. The bill
    /// passed.`, is read by its opening, unless the explanation takes some of that back.
    pub fn fold(&self, rating: &str) -> Option<Verdict> {
        self.0.get(&key(rating)).copied().or_else(|| {
            let [opening, rest] = regex!(r"[.:;!]\s| [-–—] ").splitn(rating, 2).collect::<Vec<_>>()[..] else {
                return None;
            };
            let hedge = regex!(r"(?i)\b(but|however|although|though|partly|misleading|context|mas|porém|pero|embargo|mais|cependant|aber|allerdings|jedoch|ale|jednak|ama|ancak|fakat|но|однако|و?لكن)\b");
            // A few words are a qualifier, and not an explanation.
            let hedged = hedge.is_match(rest) || rest.split(' ').count() < 4;
            self.0.get(&key(opening)).copied().filter(|verdict| *verdict != Verdict::True || !hedged)
        })
    }
}

/// Without letter case, spaces, punctuation, Latin accents and Arabic vowel marks.
fn key(rating: &str) -> String {
    let simple = |c: char| match c {
        '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{655}' => None,
        // These have no decomposed form, and Turkish `I` is the capital of `ı`.
        'ı' => Some('i'),
        'ł' => Some('l'),
        other => Some(other),
    };
    text::words(&rating.to_lowercase().nfd().filter_map(simple).collect::<String>()).replace(' ', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rating_is_folded_by_its_words_and_never_by_a_part_of_them() {
        let verdicts = Verdicts::load("verdicts", &Location::new("test"), &mut Inputs::default()).unwrap();
        for (rating, expected) in [
            ("Pants on Fire!", Some(Verdict::False)),
            ("MOSTLY_TRUE", Some(Verdict::MostlyTrue)),
            ("Enganoso", Some(Verdict::HalfTrue)),
            ("Falsch", Some(Verdict::False)),
            ("زائف", Some(Verdict::False)),
            ("Incorrect. The ferry still runs.", Some(Verdict::False)),
            ("Correct. However, it ran only once.", None),
            ("It is true that some think so", None),
            ("Vrai - en partie", None),
            ("4", None),
            ("W większości prawda", Some(Verdict::MostlyTrue)),
            ("W WIEKSZOSCI FALSZ", Some(Verdict::MostlyFalse)),
            ("Somewhat True", Some(Verdict::HalfTrue)),
            ("Somewhat False", Some(Verdict::HalfTrue)),
            ("Decontextualized", Some(Verdict::HalfTrue)),
            ("Partlyfalse", Some(Verdict::HalfTrue)),
            ("YANLIŞ", Some(Verdict::False)),
        ] {
            assert_eq!(verdicts.fold(rating), expected, "{rating}");
        }
    }
}
