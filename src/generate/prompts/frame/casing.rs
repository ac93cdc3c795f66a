//! Tells common words from names by how the other claims of their language write them.

use std::collections::HashMap;

use crate::base::text::regex;

/// A common word is in lower case at least this many times as often as it has a capital inside a sentence.
const LOWER_TO_CAPITAL: usize = 3;

/// For each word, how often it stands inside a sentence in lower case, and how often with a capital.
#[derive(Default)]
pub(in crate::generate::prompts) struct Casing(HashMap<String, [usize; 2]>);

impl Casing {
    pub fn of<'a>(claims: impl Iterator<Item = &'a str>) -> Self {
        let mut counts: HashMap<String, [usize; 2]> = HashMap::new();
        for claim in claims {
            let words = || claim.split(' ').zip(claim.split(' ').skip(1));
            let inner = words().filter(|(before, _)| before.ends_with(|c: char| c.is_alphanumeric() || c == ','));
            for word in inner.map(|(_, word)| word.trim_end_matches(|c: char| !c.is_alphabetic())) {
                if word.starts_with(char::is_lowercase) || word.starts_with(char::is_uppercase) {
                    counts.entry(word.to_lowercase()).or_default()
                        [usize::from(word.starts_with(char::is_uppercase))] += 1;
                }
            }
        }
        Self(counts)
    }

    /// Whether `sentence` starts with a common word that begins no name, as "Banco" does in "Banco do Brasil".
    pub fn starts_with_common_word(&self, sentence: &str) -> bool {
        let Some(start) = regex!(r"^(\p{Lu}\p{Ll}+),? (\p{Lu}|\p{Ll}{1,3} \p{Lu})?").captures(sentence) else {
            return false;
        };
        let [lower, capital] = self.0.get(&start[1].to_lowercase()).copied().unwrap_or_default();
        let may_begin_name = start.get(2).is_some() && capital > 0;
        lower > 0 && lower >= LOWER_TO_CAPITAL * capital && !may_begin_name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_word_is_common_if_other_claims_write_it_in_lower_case() {
        let casing =
            Casing::of(["O banco e o banco e o banco fecham.", "Uma balsa de Rosa viu o Banco do Porto"].into_iter());
        let starts = ["Balsa afunda", "Banco fecha", "Banco do Porto fecha", "Rosa vende", "Tarnwick cresce"];
        assert_eq!(starts.map(|start| casing.starts_with_common_word(start)), [true, true, false, false, false]);
    }
}
