//! The cleaning that every language's claims need: entities, stray quotes, and marks at either end.

use crate::base::html::fragment_text;
use crate::base::text::{regex, squeeze};

/// Each opens a quotation in one language or closes it in another, so they are only counted.
pub(super) const DOUBLE_QUOTES: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];
const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];

/// `claim` without markup, entities and invisible marks. Joiners stay, since some scripts spell with them.
pub(super) fn decoded(claim: &str) -> String {
    let text = fragment_text(claim);
    let text = regex!(r"[\p{Cf}--\u{200C}\u{200D}]|\p{Emoji_Presentation}|\u{FE0F}").replace_all(&text, "");
    squeeze(&regex!("''|``").replace_all(&text, "\""))
}

/// `text` without quotes around all of it, a lone quote at one end, and marks that no sentence begins or ends with. One
/// last full stop stays, since it may be an abbreviation's.
pub(super) fn trimmed(text: &str) -> String {
    let text = regex!(r"^(?:[\s.…,;:*•–—]|-\s|[(\[](?:\.\.\.|…)[)\]])+").replace(text, "");
    let text = regex!(r"(?:[\s…,;:!！。，；،؛।*•–—-]|\.{2,}|[(\[](?:\.\.\.|…)[)\]])+\.?$").replace(&text, "");
    // A stop after a closing quote is no abbreviation's, and neither is one before it.
    let text = regex!(r#"[.!。！]?\s*(["“”»」'’])[.。]?$"#).replace(&text, "$1");
    let text = without_outer(&text, &DOUBLE_QUOTES, text.matches(DOUBLE_QUOTES).count());
    let apostrophes = regex!(r"\w['’]\w").find_iter(text).count();
    without_outer(text, &SINGLE_QUOTES, text.matches(SINGLE_QUOTES).count() - apostrophes).trim().to_owned()
}

/// `text` has `count` of these `quotes` in all.
fn without_outer<'a>(text: &'a str, quotes: &[char], count: usize) -> &'a str {
    let (opened, closed) = (text.strip_prefix(quotes), text.strip_suffix(quotes));
    match opened.and_then(|rest| rest.strip_suffix(quotes)) {
        // In `"A" and "B"` the outer quotes are no pair, which the space after the first inner one shows.
        Some(inner) if count.is_multiple_of(2) && (count == 2 || first_quote_opens(inner, quotes)) => inner,
        _ if count % 2 == 1 => {
            opened.filter(|rest| count == 1 || first_quote_opens(rest, quotes)).or(closed).unwrap_or(text)
        }
        _ => text,
    }
}

fn first_quote_opens(text: &str, quotes: &[char]) -> bool {
    text.split_once(quotes).is_some_and(|(before, after)| before.ends_with(' ') && !after.starts_with(' '))
}

/// An editor's square brackets hold words that the sentence needs.
pub(super) fn without_square_brackets(text: &str) -> String {
    regex!(r"\[([^\[\].…]+)\]").replace_all(text, "$1").into_owned()
}

pub(super) fn asks(text: &str) -> bool {
    text.starts_with('¿') || regex!(r"[?？؟]\W*$").is_match(text)
}

pub(super) fn marks_are_paired(text: &str) -> bool {
    let brackets = [(['(', '（'], [')', '）']), (['[', '【'], [']', '】'])];
    text.matches(DOUBLE_QUOTES).count().is_multiple_of(2)
        && brackets.iter().all(|(open, close)| text.matches(*open).count() == text.matches(*close).count())
}
