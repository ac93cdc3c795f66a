//! A document's text as a reader sees it, from plain text, Markdown or HTML. A line is a paragraph, heading or row.

use std::collections::HashSet;

use pulldown_cmark::html::push_html;
use pulldown_cmark::{Options, Parser};
use regex::Captures;

use crate::base::content::File;
use crate::base::error::Result;
use crate::base::html;
use crate::base::limit;
use crate::base::text::{regex, spaced};
use crate::dataset::table;

pub(super) fn read(file: &File) -> Result<String> {
    let extension = table::extension(file.name.as_ref());
    let is_other = matches!(extension.as_str(), "json" | "rtf" | "doc" | "xml" | "csv" | "mht" | "mhtml")
        || [b"%PDF".as_slice(), b"PK\x03\x04", b"{\\rtf"].iter().any(|start| file.bytes.starts_with(start));
    file.location().require(!is_other, "this is not text, Markdown or HTML", "save it as one of those")?;
    limit::MARKUP.check(file.bytes.len(), &file.location())?;
    let read = |page: &str| html::parse(page, &file.location()).map(|page| html::document_text(&page));
    if matches!(extension.as_str(), "html" | "htm") {
        return paragraphs(&html::document_text(&html::parse_bytes(&file.bytes, None, &file.location())?), file);
    }
    let source = file.text()?;
    let source = regex!("\r\n?").replace_all(&source, "\n");
    let text = match extension.as_str() {
        "md" | "markdown" => {
            let mut options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES;
            // A sentence between two rules is no front matter.
            options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, regex!(r"^---\n(#.*\n)*[\w-]+:").is_match(&source));
            let mut page = String::new();
            // Kramdown's attributes, as in {: #id }, are no text.
            push_html(&mut page, Parser::new_ext(&regex!(r"\{:[^}\n]*\}").replace_all(&source, ""), options));
            read(&with_brackets_as_text(&page))?
        }
        // In HTML, <script/> would stay open over all that follows.
        "xhtml" => read(&regex!(r"<(script|style|title|textarea|iframe)\b[^<>]*/>").replace_all(&source, ""))?,
        _ if regex!(r"(?i)^\s*(<!--(?s:.*?)-->\s*|<\?xml[^>]*>\s*)*<(!doctype|html)").is_match(&source) => {
            read(&source)?
        }
        // A line that starts in lower case goes on from a wrapped one.
        _ => regex!(r"\n[ \t]*(\p{Ll}[^).])").replace_all(&source, " $1").into_owned(),
    };
    paragraphs(&text, file)
}

/// The lines of `text` that are not empty. Fails if there are none, or if letters were lost in decoding `file`.
fn paragraphs(text: &str, file: &File) -> Result<String> {
    file.location().require(
        !text.contains(char::REPLACEMENT_CHARACTER) || file.text().is_ok(),
        "the text is not UTF-8, and the page does not declare its encoding",
        "save the file with the encoding UTF-8",
    )?;
    let lines: Vec<String> = text.lines().map(spaced).filter(|line| !line.is_empty()).collect();
    file.location().require(!lines.is_empty(), "there is no text", "if a script draws the page, save it as text")?;
    Ok(lines.join("\n"))
}

/// Markdown takes `<Company name>` for a tag. A real one has attributes, is closed somewhere, or need not be.
fn with_brackets_as_text(page: &str) -> String {
    const NEVER_CLOSED: [&str; 14] =
        ["br", "hr", "wbr", "img", "col", "p", "li", "dt", "dd", "tr", "td", "th", "thead", "tbody"];
    let closed = regex!(r"</([\w-]+)").captures_iter(page).map(|tag| tag[1].to_lowercase());
    let tags: HashSet<String> = closed.chain(NEVER_CLOSED.map(str::to_owned)).collect();
    let escaped = |tag: &Captures<'_>| match tags.contains(&tag[1].to_lowercase()) {
        true => tag[0].to_owned(),
        false => tag[0].replace('<', "&lt;"),
    };
    regex!(r"<([A-Za-z][\w-]*)[^<>=/]*>").replace_all(page, escaped).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(name: &str, source: &str) -> String {
        read(&File { name: name.to_owned(), bytes: source.as_bytes().to_vec().into() }).unwrap()
    }

    #[test]
    fn markdown_html_and_wrapped_text_give_the_same_lines() {
        let expected = "Data\nWe keep your rides & routes.\n3. One\n4. Two\n- Three\nKind | Days\nLogs | 30";
        let markdown = "---\ntitle: x\n---\n# Data {: #data }\n<!-- note -->\nWe keep *your*\nrides & [routes](a.html).\n\n\
                        3. One\n\n4. Two\n\n- Three\n\n|Kind|Days|\n|-|-|\n|Logs|30|\n";
        let html = "<!DOCTYPE html><title>x</title><header>Shop</header><main><nav>Home</nav><h1>Data</h1><script>x()</script>\
                    <p>We keep <b>your</b>\nrides &amp; routes.<ol start=3><li><p>One<li>Two</ol><ul><li>Three</ul>\
                    <table><tr><th>Kind<th>Days<tr><td>Logs<td>30</table></main>";
        assert_eq!([text("a.md", markdown), text("a.HTM", html), text("a.txt", html)], [expected; 3]);
        assert_eq!(text("a.html", "<ol type=a><li>x<li>y</ol><ol type=I start=14><li>z"), "a. x\nb. y\nXIV. z");
        assert_eq!(text("a.txt", &expected.replace(" rides", "\nrides").replace('\n', "\r\n")), expected);
    }

    #[test]
    fn words_in_angle_brackets_stay_in_markdown_and_tags_do_not() {
        let source = "<Company name>\n\nWrite to <B>us</b> at <address>,<br>by <date>.<img src=a.png><x-icon />";
        assert_eq!(text("a.md", source), "<Company name>\nWrite to us at <address>,\nby <date>.");
    }
}
