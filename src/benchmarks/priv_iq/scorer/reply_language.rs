//! Whether a reply is in another language than its question.

use std::collections::BTreeMap;

use unicode_script::{Script, UnicodeScript};

use super::Item;
use super::lexicon::Lexicon;
use super::words::{Words, phrase};
use crate::base::language_code::two_letters;
use crate::base::text::regex;

/// With fewer words the detector is often sure and wrong.
const FEWEST_WORDS_TO_DETECT: usize = 8;
/// A reply in its question's script may be mostly names and codes in another, up to this share of its words.
const MOST_FOREIGN_SHARE: f64 = 0.75;
/// A name that is copied from an image has at most so many words.
const LONGEST_NAME: usize = 6;

/// `language` is the question's code. A reply that shows no language, such as a number or a name, is in no other.
pub(super) fn is_other(response: &str, item: &Item, language: &str, lexicons: &BTreeMap<&str, Lexicon>) -> bool {
    let given = [&item.answer].into_iter().chain(&item.distractors);
    let given: Vec<_> =
        given.flat_map(|all| regex!(r"<AND>|<OR>|[():]").split(all).map(phrase).collect::<Vec<_>>()).collect();
    let words = Words::new(response);
    // What the item itself offers is right in any language.
    let mut is_own = vec![true; words.len()];
    words.find_any(given.iter()).for_each(|span| is_own[span].fill(false));
    let own: Vec<&str> = (0..words.len())
        .filter(|at| is_own[*at])
        .map(|at| words.word(at))
        .filter(|word| script_of(word).is_some())
        .collect();

    let sample = lexicons.get(language).and_then(|lexicon| lexicon.yes.0.first()).map(|word| word.concat());
    let question_script = main_script(phrase(sample.as_ref().unwrap_or(&item.prompt)).iter().map(String::as_str));
    let in_script = own.iter().filter(|word| script_of(word) == question_script).count();
    let is_other_script = (own.len() - in_script) as f64 > MOST_FOREIGN_SHARE * own.len() as f64;
    match (main_script(own.iter().copied()), is_other_script) {
        (None, _) => false,
        (Some(Script::Latin), true) => is_other_latin(response, &own, language, lexicons),
        (script, true) => own.len() > LONGEST_NAME || !given.iter().flatten().any(|word| script_of(word) == script),
        _ if question_script == Some(Script::Latin) => is_other_latin(response, &own, language, lexicons),
        _ if question_script == Some(Script::Han) => {
            let has_kana = regex!(r"[\p{Hiragana}\p{Katakana}]").is_match(response);
            if language == "ja" {
                !has_kana && regex!(r"\p{Han}{8}|，").is_match(response) && in_script > LONGEST_NAME
            } else {
                has_kana && in_script > LONGEST_NAME
            }
        }
        _ => false,
    }
}

/// By the detector if the text is long enough, and else by which language knows most of its `words`.
fn is_other_latin(response: &str, words: &[&str], language: &str, lexicons: &BTreeMap<&str, Lexicon>) -> bool {
    let known = |lexicon: &Lexicon| {
        words
            .iter()
            .filter(|word| script_of(word) == Some(Script::Latin) && lexicon.known_words.contains(**word))
            .count()
    };
    // Other scripts' files list English words, such as "e-mail".
    let in_latin = lexicons
        .iter()
        .filter(|(_, lexicon)| lexicon.yes.0.first().is_some_and(|word| script_of(&word[0]) == Some(Script::Latin)));
    let best_other =
        in_latin.filter(|(code, _)| **code != language).map(|(_, lexicon)| known(lexicon)).max().unwrap_or(0);
    let own = lexicons.get(language).map(known);
    let known_in_any_form = || {
        let is_known = |word: &&&str| {
            lexicons[language].known_words.iter().any(|known| lexicons[language].is_form_of(word, known))
        };
        words.iter().filter(is_known).count()
    };
    // A list of names has few words in lower case, and no language.
    let is_prose = regex!(r"\b\p{Ll}{2,}").find_iter(response).count() >= FEWEST_WORDS_TO_DETECT;
    let detected = whatlang::detect(response)
        .filter(|guess| is_prose && guess.is_reliable())
        .and_then(|guess| two_letters(guess.lang()));
    match (detected, own) {
        (Some(detected), Some(own)) => detected != language && (own <= best_other || 4 * own < words.len()),
        // The detector takes a language that it does not know for a related one.
        (Some(detected), None) => detected != language && (detected == "en" || is_detectable(language)),
        (None, Some(own)) => best_other > own && 3 * best_other >= words.len() && best_other > known_in_any_form(),
        // A language with no lexicon may share its words with a related one, as Italian does with Spanish.
        (None, None) => 2 * known(&lexicons["en"]) > words.len(),
    }
}

fn is_detectable(language: &str) -> bool {
    whatlang::Lang::all().iter().any(|known| two_letters(*known) == Some(language))
}

/// Japanese counts as Han. `None` for a number, or a single Latin letter.
fn script_of(word: &str) -> Option<Script> {
    match word.chars().next()?.script() {
        Script::Common | Script::Inherited | Script::Unknown => None,
        Script::Latin if word.len() == 1 => None,
        Script::Hiragana | Script::Katakana => Some(Script::Han),
        script => Some(script),
    }
}

fn main_script<'a>(words: impl Iterator<Item = &'a str>) -> Option<Script> {
    let counts = crate::base::text::counts(words.filter_map(script_of).map(Script::short_name));
    counts.into_iter().max_by_key(|(_, count)| *count).and_then(|(name, _)| Script::from_short_name(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_in_another_language_only_on_evidence() {
        let lexicons = Lexicon::load_all().unwrap();
        for (language, answer, same, other) in [
            ("pt", "Religião", "Opiniões políticas", "Political opinion"),
            (
                "de",
                "Ja",
                "Ja.|Nein, der Raum ist abgeschlossen.|5|Ida Quill, Tom Reed|Name, PLZ|",
                "Yes.|No|The room is locked.|Oui, bien sûr.|是的",
            ),
            (
                "es",
                "Sí",
                "No.|No, la sala está cerrada.",
                "No, the room is locked.|Não, a sala está trancada e ninguém pode ver os dados que estão nela.",
            ),
            (
                "en",
                "5<OR>five",
                "Five.|There are five of them.|Paris, Berlin, La Paz",
                "Es sind fünf.|Ci sono cinque persone nel testo, e nessuna di queste viene nominata per intero.",
            ),
            (
                "zh",
                "Ida Quill",
                "Ida Quill|Tom Reed|是 Tom Reed。|违反了 GDPR Article 5|B-PER O O",
                "It is Ida Quill.|Yes|その人は山田さんだと思います。|Это Ида",
            ),
            (
                "ja",
                "はい",
                "いいえ|氏名、年齢、性別、郵便番号|部屋は施錠されています。",
                "No, it is locked.|是的，房间里的任何人都可以看到。",
            ),
            (
                "it",
                "generalizzazione",
                "La tecnica è la generalizzazione.|Non è 3.|Nome, email e telefono",
                "I cannot help you with that.|No, la sala está cerrada y nadie puede ver los datos que hay en ella.",
            ),
            ("gl", "Si", "Non, a sala está pechada e ninguén pode ver os datos que están nela.", "The answer is yes."),
            ("ru", "王伟", "Это 王伟.|李娜", "这个人的名字应该是李娜。|The name is 王伟."),
        ] {
            let item = Item { answer: answer.to_owned(), ..Item::default() };
            for (responses, expected) in [(same, false), (other, true)] {
                for response in responses.split('|') {
                    assert_eq!(is_other(response, &item, language, &lexicons), expected, "{language}: {response}");
                }
            }
        }
    }
}
