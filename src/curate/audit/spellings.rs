//! Finds the labels that are one value spelt in several ways.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

/// What all the spellings of a label have in common. Letter case, Unicode form and the marks between words do not
/// count, and nor does the `.0` that pandas gives a whole number.
pub(in crate::curate) fn key(label: &str) -> String {
    if !label.contains(char::is_alphabetic) {
        return label.strip_suffix(".0").unwrap_or(label).to_owned();
    }
    if label.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return label.to_ascii_lowercase();
    }
    let letters: Vec<char> = label.nfkc().flat_map(char::to_lowercase).collect();
    let counts = |at: usize| {
        let is_digit = |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|c| c.is_numeric());
        let starts_word = at == 0 || !letters[at - 1].is_alphanumeric();
        // A final minus makes another value, as in the grades `A` and `A-`. So does a mark within a number, or a sign.
        let is_minus = letters[at] == '-' && (at + 1 == letters.len() || (starts_word && is_digit(Some(at + 1))));
        !" _.,-".contains(letters[at]) || is_minus || (is_digit(at.checked_sub(1)) && is_digit(Some(at + 1)))
    };
    (0..letters.len()).filter(|at| counts(*at)).map(|at| letters[at]).collect()
}

/// The groups of two or more `labels` that are one value. Each keeps their order.
pub(in crate::curate) fn groups<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<Vec<&'a str>> {
    let mut by_key = BTreeMap::<String, Vec<&str>>::new();
    labels.for_each(|label| by_key.entry(key(label)).or_default().push(label));
    by_key.into_values().filter(|spellings| spellings.len() > 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_the_marks_between_words_make_no_other_value() {
        let labels =
            ["Half True", "A", "half-true", "A-", "v1.2", "v12", "1", "1.0", "1.5", "15", "C++", "C", "HALF_TRUE"];
        assert_eq!(groups(labels.into_iter()), [vec!["1", "1.0"], vec!["Half True", "half-true", "HALF_TRUE"]]);
        assert_eq!([key("Cafe\u{301}"), key("ｃａｆé.")], ["café"; 2]);
        assert_ne!(key("score -1"), key("score 1"));
        assert_eq!(key("level-1"), key("Level 1"));
    }
}
