//! Parses HTML within the limits, and turns it into text.

use encoding_rs::{Encoding, UTF_8};
use html5ever::TokenizerResult;
use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Html, HtmlTreeSink, Node};

use crate::base::error::{Location, Result};
use crate::base::limit;
use crate::base::text::{self, regex};

/// The parser's time grows with the square of the nesting, so that is looked at after every so many bytes.
const CHUNK: usize = 4096;

/// How many bytes of a page are searched for its `<meta charset>`.
const HEAD: usize = 32 << 10;

/// Elements that run on in their line, with no break before or after them.
const INLINE: [&str; 24] = [
    "a", "abbr", "b", "bdi", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "label", "mark", "q", "s",
    "small", "span", "strong", "sub", "sup", "time", "u", "wbr",
];

/// Elements whose text is no part of what a page says.
const OUTSIDE_THE_DOCUMENT: [&str; 7] = ["head", "noscript", "template", "svg", "nav", "select", "iframe"];

/// A fixed selector, parsed when it is first used.
macro_rules! css {
    ($selector:expr) => {{
        static PARSED: std::sync::LazyLock<scraper::Selector> =
            std::sync::LazyLock::new(|| scraper::Selector::parse($selector).expect("the selector is fixed"));
        &*PARSED
    }};
}

pub(crate) use css;

/// Parses a page's bytes in the encoding that a browser would take: that of its byte-order mark, else the `charset` that
/// its server named, else that of its `<meta>`, else UTF-8.
pub(crate) fn parse_bytes(bytes: &[u8], charset: Option<&str>, location: &Location) -> Result<Html> {
    let encoding = charset.and_then(|label| Encoding::for_label(label.as_bytes())).or_else(|| meta_encoding(bytes));
    parse(&encoding.unwrap_or(UTF_8).decode(bytes).0, location)
}

/// The first encoding that the parser reports from a `<meta>` element.
fn meta_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    parser.input_buffer.push_back(String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD)]).as_ref().into());
    loop {
        match parser.tokenizer.feed(&parser.input_buffer) {
            TokenizerResult::EncodingIndicator(label) => {
                if let Some(encoding) = Encoding::for_label(label.as_bytes()) {
                    // A `<meta>` that could be read as ASCII is not in UTF-16, whatever it says.
                    return Some(encoding.output_encoding());
                }
            }
            TokenizerResult::Script(_) => {}
            TokenizerResult::Done => return None,
        }
    }
}

pub(crate) fn parse(mut source: &str, location: &Location) -> Result<Html> {
    limit::MARKUP.check(source.len(), location)?;
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    while !source.is_empty() {
        let (chunk, rest) = source.split_at(source.ceil_char_boundary(CHUNK));
        parser.process(chunk.into());
        source = rest;
        let page = parser.tokenizer.sink.sink.0.borrow();
        limit::NODES.check(page.tree.nodes().len(), location)?;
        limit::DEPTH.check(page.tree.nodes().next_back().map_or(0, |last| last.ancestors().count()), location)?;
    }
    Ok(parser.finish())
}

/// The text that a reader sees in `element`, on one line, with a space between its paragraphs.
pub(crate) fn shown_text(element: ElementRef<'_>) -> String {
    text::squeeze(&to_text(element, Style::Plain))
}

/// The text of the page's `main`, or else of all of it, with a line for each paragraph, heading or table row. Lines may
/// be blank, and their white space is as it was written.
pub(crate) fn document_text(page: &Html) -> String {
    let mains: Vec<ElementRef<'_>> = page.select(css!("main")).collect();
    to_text(if let [main] = mains[..] { main } else { page.root_element() }, Style::Document)
}

/// The text of a string in which a publisher may have left tags and entities, such as a value in a JSON feed.
///
/// Only common formatting tags are taken for markup, so `x<y`, `<name>` and the `&copy=1` of an address stay. So do the
/// tags of a string that is past the limits of [`parse`].
pub(crate) fn fragment_text(fragment: &str) -> String {
    let tag = regex!(
        r"(?i)(</?(?:p|br|div|li|h\d))\b[^<>]*>|(</?(?:a|b|i|u|em|strong|span|font|sup|sub|ul|ol))(?:\s[^<>]*=[^<>]*)?>"
    );
    if !tag.is_match(fragment) {
        return text::spaced(&decode_entities(fragment));
    }
    // The parser gets each tag without its attributes, and everything else escaped.
    let mut source = String::new();
    let mut texts = tag.split(fragment).map(html_escape::encode_text);
    for found in tag.captures_iter(fragment) {
        let (_, [opening]) = found.extract();
        source.extend(texts.next());
        source.extend([opening, ">"]);
    }
    source.extend(texts);
    let shown = match parse(&source, &Location::new("a fragment")) {
        Ok(page) => to_text(page.root_element(), Style::Plain),
        Err(_) => fragment.to_owned(),
    };
    text::spaced(&decode_entities(&shown))
}

/// Decodes twice, since WordPress escapes what editors have already escaped.
fn decode_entities(text: &str) -> String {
    html_escape::decode_html_entities(&html_escape::decode_html_entities(text)).into_owned()
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// The words alone.
    Plain,
    /// Also list markers, which answers cite, and ` | ` between table cells. Leaves out [`OUTSIDE_THE_DOCUMENT`].
    Document,
}

/// The text under `root`, with a line break around each block element. It does not recurse, as pages can be deep.
fn to_text(root: ElementRef<'_>, style: Style) -> String {
    enum Step<'a> {
        /// An element, and its position among its parent's elements, from 1.
        Enter(ElementRef<'a>, usize),
        Write(&'a str),
        Break,
    }
    let is_document = style == Style::Document;
    let mut text = String::new();
    // A list entry's marker waits for the entry's first words, which may be in a paragraph of their own.
    let mut marker = String::new();
    let mut steps = vec![Step::Enter(root, 1)];
    while let Some(step) = steps.pop() {
        match step {
            Step::Break => text.push('\n'),
            Step::Write(words) => {
                if !words.trim().is_empty() {
                    text += &std::mem::take(&mut marker);
                }
                text += &words.replace('\n', " ");
            }
            Step::Enter(element, position) => {
                let name = element.value().name();
                match name {
                    _ if is_document && OUTSIDE_THE_DOCUMENT.contains(&name) => continue,
                    "script" | "style" => continue,
                    _ if INLINE.contains(&name) => {}
                    "td" | "th" if is_document => text += if position > 1 { " | " } else { "" },
                    _ => {
                        text.push('\n');
                        steps.push(Step::Break);
                    }
                }
                if is_document && name == "li" {
                    let list = element.parent().and_then(ElementRef::wrap).filter(|list| list.value().name() == "ol");
                    marker = list.map_or("- ".to_owned(), |list| entry_number(list, position) + ". ");
                }
                let (first_child, mut elements) = (steps.len(), 0);
                for child in element.children() {
                    if let Node::Text(words) = child.value() {
                        steps.push(Step::Write(words));
                    } else if let Some(child) = ElementRef::wrap(child) {
                        elements += 1;
                        steps.push(Step::Enter(child, elements));
                    }
                }
                steps[first_child..].reverse();
            }
        }
    }
    text
}

/// What an ordered `list` shows before its entry at `position`, counting from 1.
fn entry_number(list: ElementRef<'_>, position: usize) -> String {
    const ROMAN: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let number = list.attr("start").and_then(|start| start.parse::<u16>().ok()).map_or(1, usize::from) + position - 1;
    let style = list.attr("type").unwrap_or("1");
    let shown = match (style, number) {
        ("a" | "A", 1..=26) => char::from(b'a' + number as u8 - 1).to_string(),
        ("i" | "I", 1..40) => "x".repeat(number / 10) + ROMAN[number % 10],
        _ => number.to_string(),
    };
    if matches!(style, "A" | "I") { shown.to_uppercase() } else { shown }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_parted_around_a_block_and_not_inside_a_line() {
        let page =
            parse("<h2>Tax</h2>rose <b>f</b>ast<p>in May</p>again<script>x()</script>", &Location::new("a")).unwrap();
        assert_eq!(shown_text(page.root_element()), "Tax rose fast in May again");
    }

    #[test]
    fn only_a_document_has_list_markers_and_cell_borders_and_drops_navigation() {
        let source = "<nav>Home</nav><ol><li>One</ol><table><tr><td>Logs<td>30</table>";
        let page = parse(source, &Location::new("a")).unwrap();
        assert_eq!(shown_text(page.root_element()), "Home One Logs 30");
        assert_eq!(text::spaced(&document_text(&page)), "1. One Logs | 30");
    }

    #[test]
    fn a_fragment_loses_its_tags_and_entities_and_keeps_what_only_looks_like_them() {
        for (fragment, expected) in [
            ("<p>Tax <B>r</B>ose</p><p class=a>in<br/>May", "Tax rose in May"),
            ("<a href=\"x>Tom &amp;amp; Ida&#8217;s</a>", "Tom & Ida’s"),
            ("<i>If</i> x<y, <name> wrote &lt;b&gt;", "If x<y, <name> wrote <b>"),
            ("a <b and c> d", "a <b and c> d"),
            ("<p>example.org/?a=1&copy=2", "example.org/?a=1&copy=2"),
        ] {
            assert_eq!(fragment_text(fragment), expected);
        }
    }

    #[test]
    fn the_server_outranks_the_meta_element_and_a_byte_order_mark_outranks_both() {
        let late = format!("<script>{}</script><meta charset=latin1>", " ".repeat(2000));
        for (head, charset, letter) in [
            ("<meta charset=latin1>", None, &b"\xe9"[..]),
            ("<meta http-equiv=Content-Type content='text/html;charset=GB2312'>", None, b"\xa8\xa6"),
            ("<!-- <meta charset=koi8-r> --><meta charset=nonsense><meta charset=latin1>", None, b"\xe9"),
            (&late, None, b"\xe9"),
            ("<meta charset=utf-8>", Some("iso-8859-1"), b"\xe9"),
            ("<meta charset=utf-16>", None, "é".as_bytes()),
            ("\u{feff}<meta charset=latin1>", Some("latin1"), "é".as_bytes()),
            ("", None, "é".as_bytes()),
        ] {
            let page = parse_bytes(&[head.as_bytes(), b"<p>", letter].concat(), charset, &Location::new("a")).unwrap();
            assert_eq!(shown_text(page.root_element()), "é", "{head}");
        }
    }

    #[test]
    fn a_letter_or_a_tag_may_lie_across_two_chunks() {
        let source = "<p>é&amp;語</p>\r\n".repeat(CHUNK);
        assert!(parse(&source, &Location::new("a")).unwrap().html() == Html::parse_document(&source).html());
    }
}
