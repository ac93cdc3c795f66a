//! Checks that a model's wording claims what its statement does.

use crate::base::text::{comparable_words, gist};
use crate::generate::prompts::english::Sentence;
use crate::generate::prompts::english::words::{MODALS, NEGATIONS};

/// Whether `question` asks why `statement` is so. Only tenses, auxiliaries and articles may change.
pub(super) fn in_english(question: &str, statement: &str) -> bool {
    question.starts_with("Why ")
        && question.ends_with('?')
        && substance(question) == substance(&format!("Why {statement}?"))
}

/// Whether `question` has the words of `statement` and adds only `question_words`. The words keep their order, but for
/// one that may move, as the verb does in a German question.
pub(super) fn in_any_language(question: &str, statement: &str, question_words: &[String]) -> bool {
    let (asked, stated) = (comparable_words(question), comparable_words(statement));
    let mut added = asked.clone();
    for word in &stated {
        let Some(at) = added.iter().position(|other| other == word) else { return false };
        added.remove(at);
    }
    let is_in_order_without = |moved: usize| {
        let mut rest = asked.iter();
        stated.iter().enumerate().all(|(at, word)| at == moved || rest.any(|other| other == word))
    };
    // Greek asks with a semicolon, and Armenian with a mark inside a word.
    question.contains(['?', '？', '؟', ';', '՞'])
        && !added.is_empty()
        && added.iter().all(|word| question_words.contains(word))
        && (0..stated.len()).any(is_in_order_without)
}

/// What a rewriting must keep: the words that carry meaning, in order and whatever their tense; the modals; and for
/// each negation, whether it is a part of what somebody said.
fn substance(text: &str) -> (Vec<String>, Vec<String>, Vec<bool>) {
    let lower = text.to_lowercase();
    let tokens = Sentence::new(&lower).tokens;
    let negates = |word: &str| NEGATIONS.has(word) || word.ends_with("n't");
    let meaningful = tokens.iter().filter(|token| {
        token.is_word()
            && !token.is_auxiliary()
            && !negates(&token.lower)
            && !token.is(&["a", "an", "the", "that", "be"])
    });
    let words = meaningful
        .map(|token| if token.forms.lemma.is_empty() { gist(&token.lower) } else { token.forms.lemma.clone() });
    let modals = tokens.iter().filter(|token| MODALS.has(&token.lower)).map(|token| token.lower.clone());
    let is_reported = |at: usize| tokens[..at].iter().any(|token| token.is_reporting());
    let negations = (0..tokens.len()).filter(|at| negates(&tokens[*at].lower)).map(is_reported);
    (words.collect(), modals.collect(), negations.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negation_may_not_move_into_what_was_said() {
        let statement = "Fenn did not say that Quill sold it";
        assert!(in_english("Why didn't Fenn say that Quill sold it?", statement));
        assert!(!in_english("Why did Fenn say that Quill did not sell it?", statement));
    }

    #[test]
    fn a_question_may_add_its_question_word_and_move_one_word() {
        let statement = "Die Stadt hat 3 Brücken nicht an die Bank verkauft";
        for (question, expected) in [
            ("Warum hat die Stadt 3 Brücken nicht an die Bank verkauft?", true),
            ("Warum hat die Stadt 3 Brücken an die Bank verkauft?", false),
            ("Warum hat die Stadt 4 Brücken nicht an die Bank verkauft?", false),
            ("Warum hat die Stadt heimlich 3 Brücken nicht an die Bank verkauft?", false),
            ("Warum hat die Bank 3 Brücken nicht an die Stadt verkauft?", false),
            ("Hat die Stadt 3 Brücken nicht an die Bank verkauft?", false),
            ("Why did the town not sell 3 bridges to the bank?", false),
        ] {
            assert_eq!(in_any_language(question, statement, &["warum".to_owned()]), expected, "{question}");
        }
        let why = comparable_words("为什么");
        assert!(in_any_language("市长为什么卖掉了大桥？", "市长卖掉了大桥", &why));
        assert!(!in_any_language("市长为什么没卖掉了大桥？", "市长卖掉了大桥", &why));
    }
}
