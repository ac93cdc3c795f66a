//! What a translation must keep of its English, and how near its back-translation must come.

use std::collections::{BTreeMap, BTreeSet};

use unicode_script::{Script, UnicodeScript};

use super::{Language, Original};
use crate::base::text::{self, regex};

/// Shares of letter triples. With more in common, two texts say the same; with fewer, two sentences do not.
const CLOSE: f64 = 0.55;
const UNRELATED: f64 = 0.15;
const WORDS_IN_A_SENTENCE: usize = 5;

/// The first thing that is wrong with `translation`, as far as it shows without a model.
pub(super) fn fault(original: &Original, translation: &str, language: &Language) -> Option<String> {
    let english = original.text.as_str();
    if translation.is_empty() {
        return Some("it is empty".to_owned());
    }
    for mark in ["<AND>", "<OR>"] {
        if translation.matches(mark).count() != english.matches(mark).count() {
            return Some(format!("it does not have {mark} as often as the English"));
        }
    }
    if let Some(name) = placeholders(english).symmetric_difference(&placeholders(translation)).next() {
        return Some(format!("only one of it and the English has {{{name}}}"));
    }
    if let Some(words) = original.kept_words().find(|words| !translation.contains(words)) {
        return Some(format!("it does not keep {words:?} in English"));
    }
    let own_numbers = numbers(translation);
    if let Some((lost, _)) = numbers(english).into_iter().find(|(number, _)| !own_numbers.contains_key(number)) {
        return Some(format!("it lacks the number {lost}"));
    }
    if is_english(original, translation, language) {
        return Some("it is still English".to_owned());
    }
    // Chinese is about a quarter as long as English, and few languages are twice as long.
    let [own, theirs] = [translation, english].map(|text| text.chars().count());
    if own > 3 * theirs + 30 || 8 * own < theirs {
        return Some("it is far longer or shorter than the English".to_owned());
    }
    script_fault(original, translation, language)
}

/// Whether `translation` is the English again, or mostly made of its words, as when a model answers it.
fn is_english(original: &Original, translation: &str, language: &Language) -> bool {
    let [own, english] = [translation, original.text.as_str()].map(|text| original.without_kept(text));
    let lower_case = |text: &str| -> Vec<String> {
        regex!(r"\b\p{Ll}{3,}\b").find_iter(text).map(|word| word.as_str().to_owned()).collect()
    };
    let (own_words, english_words) = (lower_case(&own), lower_case(&english));
    let shared = own_words.iter().filter(|word| english_words.contains(word)).count();
    let is_mostly_shared = language.is_in_latin_letters() && shared >= 3 && 2 * shared > own_words.len();
    // A name may stay as it is, and so may one word, since languages share many.
    let (own, english) = (text::words(&own), text::words(&english));
    is_mostly_shared || (own == english && (own == "yes" || (own.contains(' ') && !english_words.is_empty())))
}

/// Words of the English may stay, such as names and code, but not so many that little else is left.
fn script_fault(original: &Original, translation: &str, language: &Language) -> Option<String> {
    let (prose, english) = (original.without_kept(translation), original.without_kept(&original.text));
    let is_foreign = |letter: &char| {
        letter.is_alphabetic()
            && !language.has_letter(*letter)
            && !matches!(letter.script(), Script::Latin | Script::Common | Script::Inherited)
            && !english.contains(*letter)
    };
    if let Some(letter) = prose.chars().find(is_foreign) {
        return Some(format!("it has {letter:?}, which is not in the script of {}", language.name));
    }
    let own = prose.chars().filter(|letter| language.has_letter(*letter)).count();
    // A word in capitals is an acronym, which may stay.
    let latin: usize = regex!(r"\b[A-Z]?[a-z]+\b").find_iter(&prose).map(|word| word.len()).sum();
    let is_unchanged_name = original.may_stay && translation == original.text;
    let is_too_latin = latin > 3 * own;
    (is_too_latin && !is_unchanged_name).then(|| format!("it is not in the script of {}", language.name))
}

/// `text` without its placeholders and marks.
pub(super) fn prose(text: &str) -> String {
    regex!(r"\{[^}]*\}|<AND>|<OR>").replace_all(text, " ").into_owned()
}

pub(super) fn has_words(text: &str) -> bool {
    prose(text).contains(char::is_alphabetic)
}

fn placeholders(text: &str) -> BTreeSet<&str> {
    regex!(r"\{([\w.-]+)\}").captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).collect()
}

/// Each number with its sign, without what parts its thousands, and with a point before its decimals.
fn numbers(text: &str) -> BTreeMap<String, usize> {
    let plain = text::plain(&prose(text));
    let number = regex!(r"(?:(?:^|\s)(-))?([0-9]+(?:[., ][0-9]{3}(?-u:\b))*)([.,][0-9]+)?");
    text::counts(number.captures_iter(&plain).map(|found| {
        let [sign, whole, decimals] = [1, 2, 3].map(|group| found.get(group).map_or("", |part| part.as_str()));
        format!("{sign}{}{}", whole.replace(['.', ',', ' '], ""), decimals.replace(',', "."))
    }))
}

/// Something that a reviewer should look at in a translation that has no fault.
pub(super) fn doubt(original: &Original, translation: &str) -> Option<&'static str> {
    if translation == original.text {
        Some("it is the same as the English")
    } else {
        (numbers(translation) != numbers(&original.text)).then_some("it has more or fewer numbers than the English")
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Likeness {
    Same,
    /// The words cannot tell, as with synonyms.
    Unclear,
    Different,
}

/// How a back-translation compares with the `english` that it came from.
pub(super) fn likeness(english: &str, back: &str) -> Likeness {
    if english.ends_with('?') && !back.contains('?') {
        return Likeness::Different;
    }
    let [english, back] = [english, back].map(|text| text::words(&prose(&text.replace("n't", " not"))));
    let opposites = [["yes", "no"], ["true", "false"]];
    if opposites.iter().any(|[a, b]| (english == *a && back == *b) || (english == *b && back == *a)) {
        return Likeness::Different;
    }
    let triples = |text: &str| -> BTreeSet<Vec<char>> {
        Vec::from_iter(format!(" {text} ").chars()).windows(3).map(<[char]>::to_vec).collect()
    };
    let (own, theirs) = (triples(&english), triples(&back));
    let overlap = 2.0 * own.intersection(&theirs).count() as f64 / (own.len() + theirs.len()).max(1) as f64;
    let negations =
        |text: &str| regex!(r"\b(?:no|not|never|none|nobody|nothing|cannot|without)\b").find_iter(text).count();
    if overlap >= CLOSE && negations(&english) == negations(&back) {
        Likeness::Same
    } else if overlap < UNRELATED && english.split(' ').count() >= WORDS_IN_A_SENTENCE {
        Likeness::Different
    } else {
        Likeness::Unclear
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Location;

    fn fault_in(locale: &str, english: &str, translation: &str) -> String {
        let original = Original { text: english.to_owned(), ..Original::default() };
        fault(&original, translation, &Language::of(locale, &Location::new("test")).unwrap()).unwrap_or_default()
    }

    #[test]
    fn each_kind_of_fault_is_named() {
        let english = "Tell {name} within 72 hours<OR>at once";
        for (translation, words) in [
            ("แจ้ง {ชื่อ} ภายใน 72 ชั่วโมง<OR>ทันที", "{name}"),
            ("แจ้ง {name} ภายใน 48 ชั่วโมง<OR>ทันที", "the number 72"),
            ("แจ้ง {name} ภายใน 72 ชั่วโมง หรือทันที", "<OR>"),
            ("แจ้ง {name} ภายใน 72 小时<OR>ทันที", "'小'"),
            ("Beri tahu {name} dalam 72 jam<OR>segera", "script of Thai"),
            (english, "still English"),
            ("", "empty"),
        ] {
            assert!(fault_in("th_TH", english, translation).contains(words), "{translation}");
        }
        let answered = fault_in("de_DE", "Is this table safe to publish?", "Yes, the table is safe to publish.");
        assert!(answered.contains("still English") && fault_in("de_DE", "Yes", "Yes").contains("still English"));
        assert!(fault_in("de_DE", "a doctor", "a doctor").contains("still English"));
        assert_eq!(fault_in("es_ES", "No", "No") + &fault_in("de_DE", "Ann Mary Lee", "Ann Mary Lee"), "");
        assert!(fault_in("th_TH", "No", "No").contains("script"));
        assert!(fault_in("de_DE", "Is this table safe?", "is this table safe").contains("still English"));
        assert!(fault_in("de_DE", "Epsilon is 1.5.", "Epsilon ist 15.").contains("1.5"));
        assert!(fault_in("de_DE", "It is -3.", "Es ist 3.").contains("-3"));
        assert_eq!(fault_in("th_TH", english, "แจ้ง {name} ภายใน ๗๒ ชั่วโมง<OR>ทันที"), "");
    }

    #[test]
    fn another_way_to_write_a_number_or_a_kept_name_is_no_fault() {
        assert_eq!(fault_in("de_DE", "It costs 1,200.50 in all.", "Es kostet insgesamt 1.200,50."), "");
        assert_eq!(fault_in("fr_FR", "It costs 1,200.50 in all.", "Cela coûte 1\u{202f}200,50 en tout."), "");
        assert_eq!(fault_in("id_ID", "Why did Ann Lee meet Tom Ray?", "Mengapa Ann Lee bertemu Tom Ray?"), "");
        assert_eq!(fault_in("ja_JP", "Does Acme break the GDPR?", "AcmeはGDPRに違反していますか。"), "");
    }

    #[test]
    fn a_back_translation_must_say_the_same() {
        let english = "Which rows of this table are not unique?";
        assert_eq!(likeness(english, "Which rows in this table aren't unique?"), Likeness::Same);
        assert_eq!(likeness(english, "Which rows of this table are unique?"), Likeness::Unclear);
        assert_eq!(likeness(english, "My cousin enjoys swimming."), Likeness::Different);
        assert_eq!(likeness("How many names are there?", "There are 10 names."), Likeness::Different);
        assert_eq!(likeness("Yes", "No."), Likeness::Different);
        assert_eq!(likeness("Logged by", "Recorded by"), Likeness::Unclear);
    }
}
