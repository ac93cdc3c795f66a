//! Which language a claim is in.
//!
//! A declared language comes first, and two detectors check it. whichlang is accurate on short texts, but knows only
//! sixteen languages and always names one. whatlang knows seventy and gives a confidence, but errs on short texts.

use rayon::prelude::*;
use whatlang::{Detector, Info, Lang};

use crate::base::language_code::{code, two_letters};
use crate::base::text::{counts, regex};

/// With less confidence than this, whatlang alone does not decide.
const LEAST_CONFIDENCE: f64 = 0.5;
/// A language is common in a file if it is detected in at least this many claims, and in one claim of every 20.
const COMMON_LANGUAGE_CLAIMS: usize = 10;
const COMMON_LANGUAGE_ONE_IN: usize = 20;

/// A claim, and what its file says of its language.
pub(super) struct Text<'a> {
    pub text: &'a str,
    /// The claim's own language; empty if none is given.
    pub declared: &'a str,
    /// The language of its page or its source.
    pub of_page: Option<&'a str>,
}

/// The language of each claim of one file, or `None` where the evidence does not decide.
pub(super) fn of_claims(claims: &[Text<'_>]) -> Vec<Option<String>> {
    // English is the default of many tools, so a claim that is declared English is checked like any other.
    let declared: Vec<Option<String>> = claims.iter().map(|claim| code(claim.declared)).collect();
    let guess = |(claim, declared): (&Text<'_>, &Option<String>)| {
        declared.as_deref().is_none_or(|code| code == "en").then(|| Guesses::of(claim.text)).flatten()
    };
    let guesses: Vec<Option<Guesses>> = claims.par_iter().zip(&declared).map(guess).collect();
    let detected = counts(guesses.iter().flatten().filter_map(Guesses::likeliest).filter_map(two_letters));
    let majority = detected.iter().find(|(_, count)| 2 * **count > claims.len()).map(|(code, _)| *code);
    let least = COMMON_LANGUAGE_CLAIMS.max(claims.len() / COMMON_LANGUAGE_ONE_IN);
    let common: Vec<&str> = detected.iter().filter(|(_, count)| **count >= least).map(|(code, _)| *code).collect();

    let settle = |((claim, declared), guesses): ((&Text<'_>, Option<String>), Option<Guesses>)| {
        let expected = declared.or_else(|| claim.of_page.and_then(code));
        let Some(guesses) = guesses else { return expected };
        let language = match (expected.as_deref(), majority) {
            (Some(expected), _) if guesses.supports(expected) || !guesses.rules_out(expected, claim.text) => {
                Some(expected)
            }
            (None, Some(usual)) if guesses.supports(usual) => Some(usual),
            (None, Some(usual)) if !guesses.rules_out(usual, claim.text) => None,
            _ => guesses.likeliest_among(&common, claim.text),
        };
        language.map(str::to_owned)
    };
    claims.par_iter().zip(declared).zip(guesses).map(settle).collect()
}

/// The language of a text of many sentences.
pub(crate) fn of_document(text: &str) -> Option<&'static str> {
    whatlang::detect(text).filter(Info::is_reliable).and_then(|guess| two_letters(guess.lang()))
}

/// What the two detectors say of one text.
struct Guesses {
    by_whichlang: Option<Lang>,
    by_whatlang: Info,
    /// Whether it has a word that is common in English and in few other languages. This only breaks ties.
    has_english_word: bool,
}

impl Guesses {
    /// `None` for a text with no letter.
    fn of(text: &str) -> Option<Self> {
        let english = regex!(
            r"(?i-u)\b(the|of|and|that|with|from|were|has|have|been|this|than|their|they|who|said|says|shows|after|his|her|not|would|will)\b"
        );
        Some(Self {
            by_whatlang: whatlang::detect(text)?,
            by_whichlang: Lang::from_code(whichlang::detect_language(text).three_letter_code()),
            has_english_word: english.is_match(text),
        })
    }

    /// whatlang's guess, if it has this confidence in a language that whichlang could not have named.
    fn rarer_language(&self, confidence: f64) -> Option<Lang> {
        let guess = self.by_whatlang.lang();
        let is_known_to_both = whichlang::LANGUAGES.iter().any(|known| known.three_letter_code() == guess.code());
        (!is_known_to_both && self.by_whatlang.confidence() >= confidence).then_some(guess)
    }

    /// The language by the text alone.
    fn likeliest(&self) -> Option<Lang> {
        match self.by_whichlang {
            Some(guess) if guess == self.by_whatlang.lang() => Some(guess),
            Some(Lang::Eng) if self.has_english_word && self.rarer_language(1.0).is_none() => Some(Lang::Eng),
            _ => self.rarer_language(LEAST_CONFIDENCE),
        }
    }

    /// The same, where one detector's word is enough for a language that is `common` in the claim's file.
    fn likeliest_among<'a>(&self, common: &[&'a str], text: &str) -> Option<&'a str> {
        let likeliest = self.likeliest().and_then(two_letters);
        if likeliest.is_some_and(|code| common.contains(&code)) {
            return likeliest;
        }
        let named = [self.by_whichlang, Some(self.by_whatlang.lang())].into_iter().flatten().filter_map(two_letters);
        let mut named =
            named.filter(|code| common.contains(code) && self.supports(code) && !self.rules_out(code, text));
        named.next().or(likeliest)
    }

    /// Whether a detector names the language `code`, and the other is not sure of one that the first does not know.
    fn supports(&self, code: &str) -> bool {
        let names = |guess: Option<Lang>| guess.and_then(two_letters) == Some(code);
        let is_undisputed = self.rarer_language(1.0).is_none() || (code == "en" && self.has_english_word);
        names(Some(self.by_whatlang.lang())) || (names(self.by_whichlang) && is_undisputed)
    }

    /// Whether whatlang, choosing between its guess and the language `code`, has no doubt. A language that it does not
    /// know would lose to any neighbour, so only plain English rules that out.
    fn rules_out(&self, code: &str, text: &str) -> bool {
        let guess = self.by_whatlang.lang();
        let Some(expected) = Lang::all().iter().find(|known| two_letters(**known) == Some(code)) else {
            return guess == Lang::Eng && self.by_whatlang.is_reliable();
        };
        let choice = Detector::with_allowlist(vec![guess, *expected]).detect(text);
        choice.is_some_and(|choice| choice.lang() != *expected && choice.confidence() >= 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POLISH: &str = "Nie udało się naprawić promu, który był w porcie przed dwoma laty, i to jest fakt.";
    const PORTUGUESE: &str = "A prefeita vendeu a ponte do porto a um banco por 3 milhões.";

    fn language(text: &str, declared: &str, of_page: Option<&str>) -> Option<String> {
        of_claims(&[Text { text, declared, of_page }]).remove(0)
    }

    #[test]
    fn a_claim_in_another_language_is_not_english_whatever_its_page_says() {
        for (declared, of_page) in [("", None), ("", Some("en-US")), ("English", None)] {
            assert_eq!(language(POLISH, declared, of_page).as_deref(), Some("pl"));
            assert_eq!(language(PORTUGUESE, declared, of_page).as_deref(), Some("pt"));
            assert_eq!(language("市長が橋を売ったと主張している", declared, of_page).as_deref(), Some("ja"));
        }
    }

    #[test]
    fn a_declared_language_stands_unless_the_text_rules_it_out() {
        assert_eq!(language("Tarnwick banned eels.", "", Some("en-US")).as_deref(), Some("en"));
        assert_eq!(language("The mayor of the town has sold a bridge.", "", Some("es")).as_deref(), Some("en"));
        assert_eq!(language("Meya wa mji aliuza daraja kwa benki.", "", Some("sw")).as_deref(), Some("sw"));
        assert_eq!(language(PORTUGUESE, "gl", None).as_deref(), Some("gl"));
        let like_catalan = "Chef Isaura Pemberlock serves frozen supermarket meals at her flagship restaurant.";
        assert_eq!(language(like_catalan, "", Some("en")).as_deref(), Some("en"));
        assert_eq!(language("2018", "", None), None);
        assert_eq!(["pt-BR", "English", "deu", "Chinese"].map(|name| code(name).unwrap()), ["pt", "en", "de", "zh"]);
    }
}
