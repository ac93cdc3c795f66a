//! A pack's classes.toml: the classes of words and numbers by which its texts choose their forms.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use super::read_or_default;
use super::texts::{TODO, Texts};
use crate::base::config::{self, Expression};
use crate::base::content::{File, Folder, Inputs};
use crate::base::error::{Location, Result, suggest};
use crate::base::pattern::Pattern;

#[derive(Default, Deserialize)]
pub(crate) struct Grammar(BTreeMap<String, Expression>);

impl Grammar {
    pub fn load(folder: &Folder, inputs: &mut Inputs) -> Result<Self> {
        read_or_default(folder, "classes.toml", inputs)
    }

    /// `pattern` filled, with each of its choices made.
    pub fn say(&self, pattern: &Pattern, values: &[(&str, &str)]) -> String {
        pattern.fill_by(values, |class, value| self.has(class, value))
    }

    pub fn has(&self, class: &str, value: &str) -> bool {
        self.0.get(class).is_some_and(|rule| rule.0.is_match(&value.nfd().collect::<String>()))
    }

    /// Reads a file of texts, which must all be translated and choose only by classes that there are.
    pub fn read<T: DeserializeOwned>(&self, file: &File, manual: &str) -> Result<T> {
        for (key, text) in Texts::read(file)?.list() {
            let location = file.location().key(&key);
            let hint = "`privforge locale check` lists all that is left";
            location.require(!text.starts_with(TODO), "this is not translated yet", hint)?;
            // Identifiers have choices of their own.
            let pattern = Pattern::try_from(text).ok().filter(|_| !key.starts_with("identifiers."));
            pattern.iter().try_for_each(|pattern| self.require_classes(pattern, &location))?;
        }
        config::read(file, manual)
    }

    pub fn require_classes(&self, pattern: &Pattern, location: &Location) -> Result<()> {
        let known = || self.0.keys().map(String::as_str).chain(["female", "male"]);
        let is_known = |key: &&str| *key == "*" || key.parse::<u64>().is_ok() || known().any(|class| class == *key);
        match pattern.choices().flat_map(|choice| choice.forms).map(|(key, _)| key).find(|key| !is_known(key)) {
            Some(key) => Err(location.error(
                format_args!("`{key}` is not a grammatical class that this text can choose by"),
                suggest(key, known()),
            )),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_agrees_with_a_number_a_sound_and_a_sex() {
        let classes = "one = '(^|[^1])1$'\nfew = '(^|[^1])[2-4]$'\nvowel = '[\\u1161-\\u1175]$'";
        let grammar: Grammar = toml::from_str(classes).unwrap();
        let say = |pattern: &str, value| grammar.say(&pattern.to_owned().try_into().unwrap(), &[("x", value)]);
        let years = ["1", "3", "11", "13", "22", "25"].map(|count| say("{x} {x|one:год|few:года|*:лет}", count));
        assert_eq!(years, ["1 год", "3 года", "11 лет", "13 лет", "22 года", "25 лет"]);
        assert_eq!(["주소", "이름"].map(|word| say("{x}{x|vowel:를|*:을}", word)), ["주소를", "이름을"]);
        assert_eq!(["female", "male"].map(|sex| say("Koch{x|female: (f) }", sex)), ["Koch (f) ", "Koch"]);
    }
}
