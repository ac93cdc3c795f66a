//! Mends a claim's quotes, brackets and stops, and changes no word.

use super::english::Sentence;
use super::english::words::Words;
use crate::base::text::{regex, squeeze};

const DOUBLE_QUOTES: [char; 3] = ['"', '“', '”'];
/// Words that have a capital only at the start of a sentence.
static SENTENCE_OPENERS: Words = Words::new(
    "and but so yet now then today also still even in if by when not another every he she it its it's they we you that \
     this these there",
);

/// `text` with every quote and bracket in a pair, and no mark at either end that a sentence does not need.
pub(super) fn mend(text: &str) -> String {
    let text = regex!(r"''|``|„|&quot;").replace_all(text, "\"");
    // An editor's square brackets hold words that the sentence needs, and so do round ones around a verb.
    let text = regex!(r"(\p{Lu}\w+) \[((?:the|an?) [^\]]+)\]").replace_all(&text, "$1 ($2)");
    let text = regex!(r"(?i)[\[(]sic[\])]|\[\d+\]|[\[\]\u{200B}\u{FEFF}]").replace_all(&text, "");
    let text = regex!(r"\((and|but|(?:\w+ )?(?:is|are|was|were|has|have|had|will|would)(?: an?| the| been)?)\)")
        .replace_all(&text, "$1");
    let text = pair_quotes(&squeeze(&text));
    let sentence = Sentence::new(&text);
    let tokens = &sentence.tokens;
    let first = tokens.iter().position(|token| token.is_word()).unwrap_or(0);
    let last = tokens.iter().rposition(|token| token.is_word()).unwrap_or(0);
    let whole = sentence.quotations.iter().find(|(open, close)| *open < first && *close > last);
    // "(Ida) Quill" is an editor's too.
    let supplied =
        tokens.first().filter(|token| token.bracketed).and_then(|_| tokens.iter().position(|token| token.text == ")"));
    let parts_clauses = |at: usize| {
        let Some(before) = tokens[..at].last() else { return false };
        let has_verb = tokens[..at].iter().any(|token| token.is_auxiliary() || token.forms.past);
        let may_end = before.is_word() && !before.is_grammatical() && !before.is_auxiliary() && !before.is_reporting();
        let Some(next) = tokens.get(at + 1).filter(|_| may_end) else { return false };
        let opens_sentence = next.is_capitalised() && SENTENCE_OPENERS.has(&next.lower);
        let opens_clause = next.is(&["the", "he", "she", "they", "we", "it", "i", "there", "this"]);
        opens_sentence || (opens_clause && has_verb && !before.forms.past && !before.forms.ing)
    };
    let mended = sentence.edited(0..tokens.len(), |at, token| {
        let ellipsis = token.text.starts_with("..") || token.text == "…";
        let outside = at < first || at > last;
        let stray = match token.text {
            "(" | ")" => !token.bracketed || supplied.is_some_and(|close| at <= close),
            "'" | "’" | "‘" => outside && !token.quoted && !(at == last + 1 && tokens[last].lower.ends_with('s')),
            "." | "!" | "," | ";" | ":" | "*" | "•" => outside,
            _ => outside && (ellipsis || token.is_dash()),
        };
        let goes = stray || whole.is_some_and(|(open, close)| [*open, *close].contains(&at));
        if goes {
            Some(String::new())
        } else {
            (ellipsis && (!token.quoted || whole.is_some()))
                .then(|| if parts_clauses(at) { ". " } else { " " }.to_owned())
        }
    });
    regex!(r" ([,;:)”]|\.(?: |$))").replace_all(&mended, "$1").into_owned()
}

/// Drops a double quote that has no partner, or a pair around the whole text; closes a quotation that
/// was cut off. Scrapers often lose the quote at one end.
fn pair_quotes(text: &str) -> String {
    let mut chars: Vec<Option<char>> = text.chars().map(Some).collect();
    let mut open: Vec<(usize, char)> = Vec::new();
    let mut before = ' ';
    let last = text.trim_end_matches(['.', ' ']).chars().count().saturating_sub(1);
    for (at, c) in text.chars().enumerate() {
        let opens = c == '“' || (c == '"' && at < last && (before.is_whitespace() || "([—–/".contains(before)));
        if opens {
            open.push((at, c));
        } else if DOUBLE_QUOTES.contains(&c) {
            match open.pop() {
                Some((0, _)) if at == last => (chars[0], chars[at]) = (None, None),
                // After a digit, and short of the end, it is a mark for inches.
                None if at == last || !before.is_ascii_digit() => chars[at] = None,
                _ => {}
            }
        }
        before = c;
    }
    for (at, c) in open.into_iter().rev() {
        if at == 0 { chars[0] = None } else { chars.push(Some(if c == '“' { '”' } else { '"' })) }
    }
    chars.into_iter().flatten().collect::<String>().trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::Seed;
    use crate::base::text::ascii_key;

    #[test]
    fn mending_keeps_every_word() {
        let pieces = ["The", "eel", "İ", "U.S.", "7", " ", " ", "\"", "“", "”", "'", ".", "(", ")", "…", "--"];
        for case in 0..3000 {
            let mut random = Seed::new(case).stream("claim");
            let claim: String = (0..random.int(0, 9)).map(|_| *random.pick(&pieces)).collect();
            assert_eq!(ascii_key(&mend(&claim)), ascii_key(&claim), "{claim}");
        }
    }
}
