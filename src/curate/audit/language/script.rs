//! Whether a text is plainly in another script than its label allows.

use std::sync::LazyLock;

use unicode_script::{Script, UnicodeScript};

use super::label::LANGUAGES;

/// A text is in its label's script if one letter in so many is. The rest may be names, code or a quotation.
const ONE_IN: usize = 10;
/// The fewest letters that are more than a name, in a script with no capitals.
const FEWEST_LETTERS: usize = 12;
/// In a script with capitals: the fewest words, and how many must be in lower case unless there are `MANY_WORDS`.
const FEWEST_WORDS: usize = 3;
const FEWEST_LOWER_CASE_WORDS: usize = 2;
const MANY_WORDS: usize = 7;
/// The fewest kana that make a text Japanese, and the fewest Han characters that make one Chinese.
const FEWEST_KANA: usize = 4;
const FEWEST_HAN: usize = 8;
const FIRST_BYTES: usize = 48;

/// The script of each letter in the Basic Multilingual Plane. Looking each one up takes ten times as long.
static SCRIPTS: LazyLock<Vec<Option<Script>>> =
    LazyLock::new(|| (0..=0xFFFF).map(|code| char::from_u32(code).and_then(look_up)).collect());

fn look_up(c: char) -> Option<Script> {
    Some(c.script()).filter(|script| !matches!(script, Script::Common | Script::Inherited | Script::Unknown))
}

fn script_of(c: char) -> Option<Script> {
    SCRIPTS.get(c as usize).copied().unwrap_or_else(|| look_up(c))
}

/// How many letters a character stands for.
fn weight(script: Script) -> usize {
    match script {
        Script::Han | Script::Hangul => 3,
        Script::Hiragana | Script::Katakana => 2,
        _ => 1,
    }
}

/// Whether it is a word, and no address, tag, number or piece of code.
pub(super) fn is_word(word: &str) -> bool {
    let inner = word.trim_end_matches(|c: char| c.is_ascii_punctuation());
    !inner.bytes().any(|c| matches!(c, b'0'..=b'9' | b'@' | b'#' | b'/' | b'\\' | b'_' | b'=' | b'.' | b'<' | b'{'))
}

/// What `text` is written in, if that is none of `allowed`.
pub(super) fn other_script(text: &str, allowed: &[Script]) -> Option<&'static str> {
    if has_enough(text, allowed) {
        return chinese_or_japanese(text, allowed);
    }
    // With no letter of the label's script, the start of a text is mostly enough.
    let has_own_letter = !text.is_ascii() && text.chars().filter_map(script_of).any(|script| allowed.contains(&script));
    let at_start = || foreign_prose(&text[..text.floor_char_boundary(FIRST_BYTES)], allowed);
    (!has_own_letter).then(at_start).flatten().or_else(|| foreign_prose(text, allowed))
}

/// The script of `text`, if few of its letters are in an `allowed` one and the rest are more than a name.
fn foreign_prose(text: &str, allowed: &[Script]) -> Option<&'static str> {
    let uses = uses(text);
    let own: usize = uses.iter().filter(|one| allowed.contains(&one.script)).map(ScriptCounts::own_letters).sum();
    let other = uses.iter().filter(|one| !allowed.contains(&one.script)).max_by_key(|one| one.letters)?;
    // Beside words in the label's script, capitalised ones in another are names.
    let foreign = if own > 0 && other.is_cased() { other.lower_case_letters } else { other.letters };
    (own * ONE_IN < own + foreign && other.is_prose()).then(|| other.script.full_name())
}

/// A quick test that most texts pass.
fn has_enough(text: &str, allowed: &[Script]) -> bool {
    if allowed.contains(&Script::Latin) && (text.is_ascii() || is_mostly_latin(text)) {
        return true;
    }
    if text.is_ascii() {
        return false;
    }
    // Latin letters may be those of names and addresses, so they take the full count.
    let own = text.chars().filter_map(script_of).filter(|script| *script != Script::Latin && allowed.contains(script));
    let mut letters = 0;
    own.map(weight).any(|weight| {
        letters += weight;
        letters * ONE_IN >= text.len()
    })
}

/// In UTF-8 these bytes start the letters of other scripts, but also some marks of punctuation and Vietnamese letters.
fn is_mostly_latin(text: &str) -> bool {
    text.bytes().filter(|byte| *byte >= 0xCD).count() * ONE_IN < text.len()
}

/// Whether a text has letters of this script, and few of any other.
pub(super) fn is_mainly(text: &str, script: Script) -> bool {
    let (mut own, mut all) = (0, 0);
    for found in text.chars().filter_map(script_of) {
        own += usize::from(found == script);
        all += weight(found);
    }
    own * 5 > all * 4
}

/// Both use Han characters, but only Japanese uses kana.
fn chinese_or_japanese(text: &str, allowed: &[Script]) -> Option<&'static str> {
    let count = |script| text.chars().filter(|c| script_of(*c) == Some(script)).count();
    let has_kana = || text.as_bytes().array_windows().any(|pair| matches!(pair, [0xE3, 0x81..=0x83]));
    match allowed {
        [Script::Han] if has_kana() => {
            let hiragana = count(Script::Hiragana);
            (hiragana >= FEWEST_KANA && hiragana * 3 >= count(Script::Han)).then_some("Japanese")
        }
        [Script::Han, Script::Hiragana, Script::Katakana] if !has_kana() => {
            let is_chinese = count(Script::Han) >= FEWEST_HAN && text.contains(|c| LANGUAGES.only_chinese.contains(c));
            is_chinese.then_some("Chinese")
        }
        _ => None,
    }
}

/// How much of a text is in one script.
struct ScriptCounts {
    script: Script,
    letters: usize,
    words: usize,
    capitalised_words: usize,
    lower_case_words: usize,
    lower_case_letters: usize,
}

impl ScriptCounts {
    /// Names in Latin letters stand in texts of every script, so they say nothing for a label.
    fn own_letters(&self) -> usize {
        if self.script == Script::Latin { self.lower_case_letters } else { self.letters }
    }

    /// Whether its script has upper and lower case.
    fn is_cased(&self) -> bool {
        self.capitalised_words + self.lower_case_words > 0
    }

    /// Whether there is more of it than a name or a term.
    fn is_prose(&self) -> bool {
        if !self.is_cased() {
            return self.letters >= FEWEST_LETTERS;
        }
        self.words >= MANY_WORDS || (self.words >= FEWEST_WORDS && self.lower_case_words >= FEWEST_LOWER_CASE_WORDS)
    }
}

fn uses(text: &str) -> Vec<ScriptCounts> {
    let mut uses: Vec<ScriptCounts> = Vec::new();
    for word in text.split_ascii_whitespace().filter(|word| !word.is_ascii() || (word.len() > 1 && is_word(word))) {
        let (mut current, mut is_lower_case) = (None, false);
        for (c, script) in word.chars().filter_map(|c| Some((c, script_of(c)?))) {
            let at = uses.iter().position(|one| one.script == script).unwrap_or(uses.len());
            if at == uses.len() {
                uses.push(ScriptCounts {
                    script,
                    letters: 0,
                    words: 0,
                    capitalised_words: 0,
                    lower_case_words: 0,
                    lower_case_letters: 0,
                });
            }
            let own = &mut uses[at];
            if current.replace(script) != Some(script) {
                is_lower_case = c.is_lowercase();
                own.words += 1;
                own.lower_case_words += usize::from(is_lower_case);
                own.capitalised_words += usize::from(c.is_uppercase());
            }
            own.letters += weight(script);
            own.lower_case_letters += usize::from(is_lower_case);
        }
    }
    uses
}
