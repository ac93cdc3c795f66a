//! Finds a page's claims: in JSON-LD, else in microdata or RDFa, else by a source's selectors.

use scraper::{ElementRef, Html};
use serde_json::{Map, Value};
use url::Url;

use super::{Document, Found, Selectors, layout, review};
use crate::base::html::{css, shown_text};
use crate::base::text::{self, regex};
use crate::dataset::table::find_date;

/// `fetched` is the address that the page came from, if that is known.
pub(super) fn read(page: &Html, fetched: Option<&str>, selectors: &Selectors<'_>) -> Document {
    let values = |selector| {
        let value =
            |element: ElementRef<'_>| ["content", "href"].iter().find_map(|name| element.attr(name)).map(text::squeeze);
        page.select(selector).filter_map(value).filter(|value| !value.is_empty())
    };
    let declared = values(css!("link[rel=canonical], meta[property='og:url']")).find(|url| url.starts_with("http"));
    let own_url = declared.as_deref().or(fetched);

    let mut document = Document::default();
    let mut found = Vec::new();
    for script in page.select(css!("script[type*='ld+json' i]")) {
        let source: String = script.text().collect();
        let blocks = json_blocks(&source);
        let before = found.len();
        blocks.iter().for_each(|block| review::collect(block, block, &mut found));
        found.retain(|one| !one.claim.is_empty());
        document.broken += usize::from(found.len() == before && source.contains("claimReviewed"));
    }
    if found.is_empty() {
        for item in page.select(css!("[itemtype*='ClaimReview' i], [typeof*='ClaimReview' i]")) {
            let syntax = if item.attr("itemtype").is_some() { &MICRODATA } else { &RDFA };
            review::collect(&syntax.properties(item, 0), &Value::Null, &mut found);
        }
        found.retain(|one| !one.claim.is_empty());
    }
    let (selected, home) = selectors.in_page(own_url, |layout| layout::in_page(layout, page));
    match (&mut found[..], &selected[..]) {
        ([], _) => found = selected,
        ([marked], [shown]) => complete(marked, shown),
        _ => {}
    }

    let published = values(css!("meta[property='article:published_time']")).find_map(|time| find_date(&time));
    let tags: Vec<String> = values(css!("meta[property='article:tag'], meta[property='article:section']")).collect();
    let is_alone = found.len() == 1;
    for mut one in found {
        // What is said of the page is not said of the other pages that it lists.
        if is_alone || one.url.is_empty() {
            one.date = one.date.or(published);
            one.tags.extend(tags.iter().cloned());
        }
        one.url = absolute(&one.url, own_url.or(home.as_deref().filter(|_| !one.url.is_empty())));
        one.page_language = one.page_language.or_else(|| page.root_element().attr("lang").map(str::to_owned));
        let same = |other: &Found| (&other.claim, &other.url, &other.rating) == (&one.claim, &one.url, &one.rating);
        if !document.found.iter().rev().take(20).any(same) {
            document.found.push(one);
        }
    }
    document
}

/// Markup often leaves out what the page shows.
fn complete(marked: &mut Found, shown: &Found) {
    if shown.headline {
        return;
    }
    if marked.rating.is_empty() {
        marked.rating.clone_from(&shown.rating);
    }
    marked.date = marked.date.or(shown.date);
    marked.is_dated |= shown.is_dated;
    marked.tags.extend(shown.tags.iter().cloned());
}

/// The JSON values in a script, past the faults that browsers never show: control characters, a wrapping
/// comment or CDATA, a stray semicolon or comma, and quotes that are written as entities or are not escaped.
fn json_blocks(script: &str) -> Vec<Value> {
    let parse = |text: &str| -> Vec<Value> {
        let start = regex!(r"\{|\[\s*\{").find(text).map_or("", |start| &text[start.start()..]);
        serde_json::Deserializer::from_str(start).into_iter().map_while(Result::ok).collect()
    };
    let script = script.replace("<![CDATA[", "");
    let script = regex!(r#"\}\s*;\s*\{\s*""#).replace_all(&script, "} {\"").replace(char::is_control, " ");
    let mended = || regex!(r#"(["}\]\d])\s*,\s*([}\]])"#).replace_all(&script, "$1$2").replace("\\'", "'");
    // A quote is inside a string if neither of its neighbours is JSON's own punctuation.
    let escaped = || regex!(r#"([^\s{\[,:\\]\s*)"(\s*[^\s,:}\]])"#).replace_all(&script, "$1\\\"$2").into_owned();
    let decoded = || html_escape::decode_html_entities(&script).into_owned();
    let attempts: [&dyn Fn() -> String; 4] = [&|| script.clone(), &mended, &decoded, &escaped];
    attempts.iter().map(|attempt| parse(&attempt())).find(|blocks| !blocks.is_empty()).unwrap_or_default()
}

/// A way to mark up things and their properties with the attributes of HTML elements.
struct Syntax {
    /// The attributes that make an element a thing.
    things: &'static [&'static str],
    /// The attribute that names the properties whose value an element holds.
    property: &'static str,
}

static MICRODATA: Syntax = Syntax { things: &["itemscope", "itemtype"], property: "itemprop" };
static RDFA: Syntax = Syntax { things: &["typeof"], property: "property" };

impl Syntax {
    /// A thing's properties, as the JSON-LD that says the same.
    fn properties(&self, thing: ElementRef<'_>, depth: usize) -> Value {
        const DEEPEST: usize = 4;
        // A thing is read again under each of its names.
        const MOST_NAMES: usize = 4;
        let mut properties = Map::new();
        let is_thing = |element: &ElementRef<'_>| self.things.iter().any(|name| element.attr(name).is_some());
        for element in thing.descendent_elements() {
            let Some(names) = element.attr(self.property) else { continue };
            if element.ancestors().filter_map(ElementRef::wrap).find(is_thing) != Some(thing) {
                continue;
            }
            for name in names.split_whitespace().take(MOST_NAMES) {
                let name = regex!(r"^(?:schema:|https?://schema\.org/)").replace(name, "");
                let link = element.attr("href").or(element.attr("resource")).filter(|_| name == "url");
                let given = ["content", "datetime", "alt"].iter().find_map(|name| element.attr(name)).or(link);
                let value = match given {
                    _ if is_thing(&element) && depth < DEEPEST => self.properties(element, depth + 1),
                    Some(text) => text.into(),
                    None => shown_text(element).into(),
                };
                if let Value::Array(values) = properties.entry(name).or_insert(Value::Array(Vec::new())) {
                    values.push(value);
                }
            }
        }
        if properties.is_empty() { shown_text(thing).into() } else { properties.into() }
    }
}

/// `url` resolved against `base`, so an empty one gives `base`. Some sites leave out the scheme.
fn absolute(url: &str, base: Option<&str>) -> String {
    if url.contains("://") {
        return url.to_owned();
    }
    if regex!(r"^[\w-]+(\.[\w-]+)+/").is_match(url) {
        return format!("https://{url}");
    }
    base.and_then(|base| Url::parse(base).ok()?.join(url).ok()).map_or(url.to_owned(), String::from)
}
