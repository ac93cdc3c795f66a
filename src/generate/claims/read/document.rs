//! One page or feed, and the selectors that may read it.

use std::fs;
use std::io::{BufReader, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use scraper::Html;
use serde_json::Value;

use super::{Found, feed, page};
use crate::base::content::File;
use crate::base::error::{Error, Location, Result};
use crate::base::html;
use crate::base::text::regex;
use crate::dataset::table::is_table_name;
use crate::generate::claims::address;
use crate::generate::claims::raw::Reply;
use crate::generate::claims::source::{Layout, Source};

/// How much of a file is looked at to tell what it is.
const START: usize = 1 << 18;
/// How much text may stand before the start of a page.
const LONGEST_BANNER: usize = 4096;

#[derive(Default)]
pub(in crate::generate::claims) struct Document {
    pub found: Vec<Found>,
    /// How many of a feed's entries hold no claim.
    pub empty: usize,
    /// The pages of those entries.
    pub links: Vec<String>,
    /// How many ClaimReview blocks are not JSON.
    pub broken: usize,
    /// What a feed holds beside its entries.
    pub rest: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::generate::claims) enum Shape {
    Page,
    Sitemap,
    Rss,
    /// JSON that is laid out as a known feed.
    Feed,
    OtherJson,
    Other,
}

impl Shape {
    pub fn of(path: &Path) -> Result<Self> {
        let is_pipe = path.exists() && !path.is_file();
        Location::new(path.display()).require(
            !is_pipe,
            "this is not a file",
            "save it as one, since it is read twice",
        )?;
        let mut start = Vec::new();
        fs::File::open(path)
            .and_then(|file| file.take(START as u64).read_to_end(&mut start))
            .map_err(Error::io("read", path))?;
        let text = UTF_8.decode(&start).0;
        let root = regex!(r"^\s*(?:(?:<\?[^>]*>|<!--(?s:.*?)-->)\s*)*<(?:\w+:)?([\w!]+)").captures(&text);
        let feed = regex!(
            r#""(?:dataFeedElement|claimReview|reviewRating|itemReviewed)"\s*:\s*[\[{]|ClaimReview"|"DataFeed|"rendered"\s*:|^\s*\{\s*"(claims|nextPageToken)"|^\s*\{\s*\}\s*$"#
        );
        Ok(match root.as_ref().map(|root| &root[1]) {
            Some("urlset" | "sitemapindex") => Self::Sitemap,
            Some("rss" | "feed" | "RDF") => Self::Rss,
            Some(_) => Self::Page,
            None if start.starts_with(b"\x1f\x8b") => Self::Other,
            None if !regex!(r"^\s*(\{|\[\s*[{\]])").is_match(&text) => {
                // A server's warning or a proxy's banner may stand before the doctype.
                let opening = &text[..text.floor_char_boundary(LONGEST_BANNER)];
                let is_page = !is_table_name(path) && regex!(r"(?i)<!doctype html|<html[\s>]").is_match(opening);
                if is_page { Self::Page } else { Self::Other }
            }
            None if feed.is_match(&text) => Self::Feed,
            None => Self::OtherJson,
        })
    }
}

/// What came of reading a reply that a raw folder holds.
pub(in crate::generate::claims) enum ReplyContent {
    Read(Document),
    /// A page that is too large or too deeply nested.
    PastLimit(Error),
    InvalidJson(Error),
}

/// The source that the user named, or else the built-in ones.
pub(in crate::generate::claims) enum Selectors<'a> {
    Named(&'a Source),
    Builtin(&'a [Source]),
}

impl Selectors<'_> {
    /// The claims of the first layout that finds any, and the address of that layout's site. A headline is no
    /// claim unless its source was named. On a page of no known site, only a claim with a rating is believed.
    pub(super) fn in_page(
        &self,
        url: Option<&str>,
        apply: impl Fn(&Layout) -> Vec<Found>,
    ) -> (Vec<Found>, Option<String>) {
        let (sources, named) = match self {
            Self::Named(source) => (std::slice::from_ref(*source), true),
            Self::Builtin(sources) => (*sources, false),
        };
        let owner = sources.iter().find(|source| owns(source, url));
        for source in owner.map_or(sources, std::slice::from_ref) {
            for layout in source.layouts.iter().filter(|layout| named || !layout.headline) {
                let mut found = apply(layout);
                found.retain(|one| named || owner.is_some() || !one.rating.is_empty());
                if !found.is_empty() {
                    return (found, Some(format!("https://{}/", source.hosts[0])));
                }
            }
        }
        (Vec::new(), None)
    }

    pub(super) fn records(&self, url: Option<&str>) -> Option<&Layout> {
        match self {
            Self::Named(source) => source.records.as_ref(),
            Self::Builtin(sources) => {
                sources.iter().find(|source| owns(source, url))?.records.as_ref().filter(|records| !records.headline)
            }
        }
    }

    pub fn page(&self, page: &Html, fetched: Option<&str>) -> Document {
        let mut document = page::read(page, fetched, self);
        self.add_language(&mut document.found);
        document
    }

    /// Where a claim's page declares no language, uses the language of its source.
    pub(super) fn add_language(&self, found: &mut [Found]) {
        for one in found.iter_mut().filter(|one| one.page_language.is_none()) {
            let source = match self {
                Self::Named(source) => Some(*source),
                Self::Builtin(sources) => sources.iter().find(|source| owns(source, Some(&one.url))),
            };
            one.page_language = source.and_then(|source| source.language.clone());
        }
    }

    /// Reads `reply`, whose body is at `path`. What is neither a page nor JSON holds no claim.
    pub fn reply(&self, reply: &Reply, path: &Path) -> Result<ReplyContent> {
        Ok(match Shape::of(path)? {
            Shape::Page => match fetched_page(path, reply.charset.as_deref())? {
                FetchedPage::Parsed(page) => ReplyContent::Read(self.page(&page, Some(reply.address()))),
                FetchedPage::PastLimit(error) => ReplyContent::PastLimit(error),
            },
            Shape::Feed | Shape::OtherJson => {
                self.feed(path, &reply.url).map_or_else(ReplyContent::InvalidJson, ReplyContent::Read)
            }
            Shape::Sitemap | Shape::Rss | Shape::Other => ReplyContent::Read(Document::default()),
        })
    }

    /// The feed at `path`, which errors call `name`.
    pub fn feed(&self, path: &Path, name: &str) -> Result<Document> {
        let json = fs::File::open(path).map_err(Error::io("read", path))?;
        let mut document = feed::read(BufReader::with_capacity(START, json), self).map_err(|error| {
            Location::new(name).error(format_args!("not valid JSON: {error}"), "fetch or save the file again")
        })?;
        self.add_language(&mut document.found);
        Ok(document)
    }
}

fn owns(source: &Source, url: Option<&str>) -> bool {
    url.and_then(address::host)
        .is_some_and(|host| source.hosts.iter().any(|own| own.trim_start_matches("www.") == host))
}

pub(in crate::generate::claims) enum FetchedPage {
    Parsed(Html),
    /// It is too large or too deeply nested. Other pages can still be read.
    PastLimit(Error),
}

/// Parses a fetched page, whose server named `charset`. Fails only if its file cannot be read.
pub(in crate::generate::claims) fn fetched_page(path: &Path, charset: Option<&str>) -> Result<FetchedPage> {
    let file = File::read(path)?;
    Ok(html::parse_bytes(&file.bytes, charset, &file.location())
        .map_or_else(FetchedPage::PastLimit, FetchedPage::Parsed))
}
