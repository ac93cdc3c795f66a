//! Where in a text a number may start and end, and what stands before it.

use std::borrow::Cow;

/// The fewest digits and characters of any number that is looked for, and the most characters.
const FEWEST_DIGITS: usize = 7;
const SHORTEST: usize = 9;
const LONGEST: usize = 42;
/// How many characters before a number may say what it is.
const CHARACTERS_BEFORE: usize = 40;

/// `text` with the digits, spaces and dashes of other scripts as ASCII; `None` if it has too few digits for a number.
pub(super) fn with_ascii_digits(text: &str) -> Option<Cow<'_, str>> {
    if text.len() < SHORTEST {
        return None;
    }
    if text.is_ascii() {
        return (text.bytes().filter(u8::is_ascii_digit).count() >= FEWEST_DIGITS).then_some(text.into());
    }
    let plain = || text.chars().map(as_ascii);
    plain().filter(char::is_ascii_digit).nth(FEWEST_DIGITS - 1).map(|_| plain().collect())
}

fn as_ascii(c: char) -> char {
    let moved = |from: char, to: u8| char::from(to + (u32::from(c) - u32::from(from)) as u8);
    match c {
        ..'\u{A0}' => c,
        '\u{A0}' | '\u{2009}' | '\u{202F}' => ' ',
        '\u{2010}'..='\u{2013}' | '\u{2212}' => '-',
        '٠'..='٩' => moved('٠', b'0'),
        '۰'..='۹' => moved('۰', b'0'),
        '०'..='९' => moved('०', b'0'),
        '০'..='৯' => moved('০', b'0'),
        '๐'..='๙' => moved('๐', b'0'),
        '０'..='９' | '（' | '）' | '＋' | '－' => moved('！', b'!'),
        _ => c,
    }
}

/// The first place from `from` on where a number may start.
pub(super) fn next_start(text: &[u8], from: usize) -> Option<usize> {
    let has_digit_soon = |at: usize| text[at + 1..at + 3].iter().any(u8::is_ascii_digit);
    (from..(text.len() + 1).saturating_sub(SHORTEST)).find(|at| match text[*at] {
        b'0'..=b'9' => is_boundary(&text[..*at]),
        b'+' | b'(' | b'A'..=b'Z' => has_digit_soon(*at) && is_boundary(&text[..*at]),
        _ => false,
    })
}

/// Whether what follows `before` is no part of a word, a fraction or a longer code.
fn is_boundary(before: &[u8]) -> bool {
    match before {
        // A line break, as JSON writes it.
        [.., b'\\', b'n'] => true,
        [.., last] if last.is_ascii_alphanumeric() || matches!(last, b'_' | b'+') => false,
        [.., b'0'..=b'9', b'.' | b'-'] => false,
        // A decimal comma has few digits before it, and one in a list of long numbers has many.
        [rest @ .., b','] => !(1..=3).contains(&rest.iter().rev().take(4).take_while(|c| c.is_ascii_digit()).count()),
        _ => true,
    }
}

/// Each place where a number that begins at `start` may end, the last first.
pub(super) fn ends(text: &[u8], start: usize) -> impl Iterator<Item = usize> {
    let is_part =
        |c: &&u8| matches!(c, b'0'..=b'9' | b'A'..=b'Z' | b'x' | b' ' | b'(' | b')' | b'+' | b'-' | b'.' | b'/');
    let length = text[start..].iter().take(LONGEST).take_while(is_part).count();
    (start + SHORTEST..=start + length).rev().filter(move |end| {
        let goes_on = match text[*end..] {
            [b'.' | b'-', b'0'..=b'9', ..] | [b'_', ..] => true,
            [next, ..] => next.is_ascii_alphanumeric(),
            [] => false,
        };
        !goes_on && text[end - 1].is_ascii_alphanumeric() && !is_in_series(text, start, *end)
    })
}

/// Whether these groups of digits are only some of a longer series of like groups, such as a list of years.
fn is_in_series(text: &[u8], start: usize, end: usize) -> bool {
    fn digits<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
        bytes.take_while(|c| c.is_ascii_digit()).count()
    }
    let number = &text[start..end];
    let (first, last) = (digits(number.iter()), digits(number.iter().rev()));
    let continues_before = text[..start].strip_suffix(b" ").is_some_and(|before| digits(before.iter().rev()) == first);
    let continues_after = text[end..].strip_prefix(b" ").is_some_and(|after| digits(after.iter()) == last);
    (continues_before && number.get(first) == Some(&b' '))
        || (continues_after && number[..number.len() - last].ends_with(b" "))
}

/// The last words of `before`, back to the number before them or the start of their line.
pub(super) fn words_before(before: &str) -> &str {
    // A label that ends in a colon may stand on the line above.
    let before = before.trim_end().strip_suffix([':', '：']).unwrap_or(before);
    let words =
        before.char_indices().rev().take(CHARACTERS_BEFORE).take_while(|(_, c)| !c.is_ascii_digit() && *c != '\n');
    words.last().map_or("", |(start, _)| &before[start..])
}

/// Whether what follows `before` is part of a web address or a path.
pub(super) fn is_in_address(before: &str) -> bool {
    let word = before.bytes().rev().take(500).take_while(|c| c.is_ascii_graphic() && !matches!(c, b'"' | b'\''));
    let mut from_slash = word.skip_while(|c| *c != b'/');
    from_slash.any(|c| c.is_ascii_alphabetic())
}
