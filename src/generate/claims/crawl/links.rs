//! The addresses that a sitemap, a news feed or a page leads to.

use std::fs;
use std::io::Read;
use std::path::Path;

use chrono::NaiveDate;
use flate2::read::GzDecoder;
use scraper::{Html, Selector};
use serde::Deserialize;
use url::Url;

use super::fetch::LIST_BYTES;
use crate::base::html::css;
use crate::base::text::regex;
use crate::dataset::table::find_date;

pub(super) struct Link {
    pub url: Url,
    /// When its list says that it last changed.
    pub date: Option<NaiveDate>,
}

#[derive(Deserialize)]
struct Sitemap {
    #[serde(default)]
    url: Vec<Entry>,
    #[serde(default)]
    sitemap: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    loc: String,
    lastmod: Option<String>,
}

/// A sitemap's pages and its further sitemaps, each newest first. It is XML, or text with an address a line.
pub(super) fn in_sitemap(path: &Path, base: &Url) -> Result<[Vec<Link>; 2], String> {
    let mut bytes = fs::read(path).map_err(|error| error.to_string())?;
    if bytes.starts_with(b"\x1f\x8b") {
        let packed = std::mem::take(&mut bytes);
        GzDecoder::new(&packed[..]).take(LIST_BYTES).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.trim_start().starts_with("http") {
        let addresses = text.lines().filter(|line| line.trim_start().starts_with("http"));
        let links = addresses.filter_map(|address| Some(Link { url: resolve(address, base)?, date: None }));
        return Ok([links.collect(), Vec::new()]);
    }
    let sitemap: Sitemap = quick_xml::de::from_str(&escaped(&text)).map_err(|error| error.to_string())?;
    Ok([sitemap.url, sitemap.sitemap].map(|entries| {
        let link = |entry: Entry| {
            Some(Link { url: resolve(&entry.loc, base)?, date: find_date(&entry.lastmod.unwrap_or_default()) })
        };
        let mut links: Vec<Link> = entries.into_iter().filter_map(link).collect();
        links.sort_by_key(|link| std::cmp::Reverse(link.date));
        links
    }))
}

/// Sites write the `&` of an address as it is, which XML forbids outside CDATA.
fn escaped(xml: &str) -> String {
    let escape = |found: &regex::Captures<'_>| if &found[0] == "&" { "&amp;".to_owned() } else { found[0].to_owned() };
    regex!(r"(?s)<!\[CDATA\[.*?\]\]>|&#?\w+;|&").replace_all(xml.trim_start(), escape).into_owned()
}

/// The articles of an RSS or Atom feed.
pub(super) fn in_rss(path: &Path, base: &Url) -> Result<Vec<Link>, String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    let feed = feed_rs::parser::parse(bytes.trim_ascii_start()).map_err(|error| error.to_string())?;
    let link = |entry: feed_rs::model::Entry| {
        let link = entry.links.iter().find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"));
        let link = link.map(|link| &link.href).or(Some(&entry.id).filter(|id| id.starts_with("http")))?;
        Some(Link { url: resolve(link, base)?, date: entry.published.max(entry.updated).map(|time| time.date_naive()) })
    };
    Ok(feed.entries.into_iter().filter_map(link).collect())
}

/// Where the elements that `selector` finds lead.
pub(super) fn in_page(page: &Html, selector: &Selector, address: &Url) -> Vec<Url> {
    let base = page.select(css!("base[href]")).next().and_then(|base| address.join(base.attr("href")?).ok());
    page.select(selector).filter_map(|link| resolve(link.attr("href")?, base.as_ref().unwrap_or(address))).collect()
}

/// A web address without what only tracks its visitor.
pub(super) fn resolve(link: &str, base: &Url) -> Option<Url> {
    let mut url = base
        .join(link.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && !link.trim().is_empty())?;
    url.set_fragment(None);
    Some(without(&url, |name| regex!("^([ui]tm_.*|_ga|_gl|fbclid|gclid|replytocom|share)$").is_match(name)))
}

/// `url` with the query parameter `name` set, or taken out.
pub(super) fn with_parameter(url: &Url, name: &str, value: Option<&str>) -> Url {
    let mut url = without(url, |other| other == name);
    if let Some(value) = value {
        url.query_pairs_mut().append_pair(name, value);
    }
    url
}

fn without(url: &Url, is_dropped: impl Fn(&str) -> bool) -> Url {
    let pairs = url.query().unwrap_or("").split('&').filter(|pair| !is_dropped(pair.split('=').next().unwrap_or("")));
    let (query, mut url) = (pairs.collect::<Vec<_>>().join("&"), url.clone());
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url
}
