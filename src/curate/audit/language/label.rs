//! Reads a language label, such as `pt`, `pt_BR`, `por_Latn` or `Brazilian Portuguese`.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;
use unicode_script::Script;
use whatlang::Lang;

use crate::base::language_code::two_letters;
use crate::curate::vocabulary::builtin_vocabulary;

pub(super) static LANGUAGES: LazyLock<Languages> = LazyLock::new(Languages::load);

/// `content/vocabularies/languages.toml`, which describes each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Languages {
    alike: Vec<Vec<String>>,
    romanised: Vec<String>,
    pub only_chinese: String,
    pub common_words: BTreeMap<String, String>,
    languages: BTreeMap<String, Language>,
    /// The two-letter code for each code and name, in lower case.
    #[serde(skip)]
    codes: HashMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Language {
    scripts: Vec<String>,
    names: Vec<String>,
}

impl Languages {
    fn load() -> Self {
        let mut all: Self = builtin_vocabulary("languages");
        for (code, language) in &all.languages {
            all.codes.extend(language.names.iter().chain([code]).map(|name| (name.to_lowercase(), code.clone())));
        }
        all
    }

    fn code(&self, name: &str) -> Option<&str> {
        self.codes.get(&name.to_lowercase()).map(String::as_str)
    }

    fn scripts(&self, code: &str) -> impl Iterator<Item = Script> {
        self.languages[code].scripts.iter().filter_map(|name| Script::from_short_name(name))
    }

    /// The script that a subtag or a word names.
    fn script(&self, word: &str) -> Option<Script> {
        let word = word.to_lowercase();
        if self.romanised.contains(&word) {
            return Some(Script::Latin);
        }
        Script::from_short_name(&crate::base::text::capitalised(&word))
    }

    /// The English name of a language that the detector gives.
    pub fn name(&self, lang: Lang) -> &str {
        two_letters(lang).and_then(|code| self.languages.get(code)).map_or(lang.eng_name(), |known| &known.names[0])
    }

    pub fn are_alike(&self, a: Lang, b: Lang) -> bool {
        let has = |group: &[String], lang| group.iter().any(|code| Some(code.as_str()) == two_letters(lang));
        a == b || self.alike.iter().any(|group| has(group, a) && has(group, b))
    }
}

/// What a label allows.
#[derive(Debug, PartialEq)]
pub(super) struct Label {
    pub scripts: Vec<Script>,
    /// Its language and that language's usual script, if it has one language and the detector knows it.
    pub detectable: Option<(Lang, Script)>,
}

impl Label {
    /// `None` if the label is no known language, or is a list with such an entry.
    pub fn parse(label: &str) -> Option<Self> {
        let (mut codes, mut scripts) = (Vec::new(), Vec::new());
        for entry in label.split([',', ';', '|', '+', '/']) {
            let (own_codes, script) = parse_entry(entry)?;
            match script {
                Some(script) => scripts.push(script),
                None => scripts.extend(own_codes.iter().flat_map(|code| LANGUAGES.scripts(code))),
            }
            codes.extend(own_codes);
        }
        codes.dedup();
        let detectable = match codes[..] {
            [code] => {
                let lang = Lang::all().iter().copied().find(|lang| two_letters(*lang) == Some(code));
                lang.zip(LANGUAGES.scripts(code).next().filter(|usual| scripts.contains(usual)))
            }
            _ => None,
        };
        Some(Self { scripts, detectable })
    }
}

/// The languages of one entry, which has two if it is a pair such as `en-de`, and the script that it names.
fn parse_entry(entry: &str) -> Option<(Vec<&'static str>, Option<Script>)> {
    // As in fastText's `__label__en`, and in `en_US.UTF-8`.
    let entry = entry.trim().trim_start_matches("__label__").split('.').next()?;
    if let Some(code) = LANGUAGES.code(entry) {
        return Some((vec![code], None));
    }
    let is_separator = |c: char| c.is_whitespace() || c.is_ascii_punctuation();
    let words: Vec<&str> = entry.split(is_separator).filter(|word| !word.is_empty()).collect();
    let is_code = |word: &str| word.len() <= 3;
    // A code comes first, but a name may follow an adjective.
    let first = words.iter().position(|word| is_code(word) || LANGUAGES.code(word).is_some())?;
    let rest = &words[first + 1..];
    let mut codes = vec![LANGUAGES.code(words[first]).filter(|_| first == 0 || !is_code(words[first]))?];
    // A region is in capitals, as in `es-AR`.
    let others = rest.iter().filter(|word| word.contains(char::is_lowercase) && LANGUAGES.script(word).is_none());
    codes.extend(others.filter_map(|word| LANGUAGES.code(word)));
    let mut other_words = words[..first].iter().chain(rest);
    Some((codes, other_words.find_map(|word| LANGUAGES.script(word))))
}
