//! A source: the hosts of a fact-checker, the routes by which its pages are found, and where they hold a claim.

use scraper::Selector;
use serde::Deserialize;
use url::Url;

use crate::base::choice::choice;
use crate::base::config::Expression;
use crate::base::content::{File, Inputs, SOURCES};
use crate::base::error::{Location, Result};
use crate::base::layered::Layered;

const MANUAL: &str = "see `privforge manual crawl`; `privforge init source NAME` writes one to start from";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Source {
    /// Each is a host's name, with its port if that is not the usual one.
    pub hosts: Vec<String>,
    /// The language of its claims, where a page does not declare one.
    pub language: Option<String>,
    /// Seconds between two requests to a host, unless its robots.txt asks for more.
    pub delay: Option<f64>,
    #[serde(default)]
    pub routes: Vec<Route>,
    /// For pages. The first that finds a claim is used.
    #[serde(default)]
    pub layouts: Vec<Layout>,
    /// For JSON that is not ClaimReview.
    pub records: Option<Layout>,
}

choice! {
    pub(crate) enum RouteKind {
        /// Whatever the address turns out to be, and the pages that it leads to.
        Site,
        Listing,
        Sitemap,
        /// RSS or Atom.
        Rss,
        Wordpress,
        /// One file that holds every claim.
        File,
        Api,
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Route {
    pub kind: RouteKind,
    pub url: Address,
    /// Taken only if the routes before it gave no claim.
    #[serde(default)]
    pub fallback: bool,
    /// Only the pages whose address matches are fetched.
    pub follow: Option<Expression>,
    /// Only the sitemaps of an index whose address matches are fetched.
    pub sitemaps: Option<Expression>,
    /// The links of a listing page that lead to fact-checks.
    pub links: Option<Css>,
    /// A listing's link to its next page.
    pub next: Option<Css>,
    /// The query parameter that holds the page's number or token.
    pub page: Option<String>,
    /// The key of an API's reply that holds the next page's token.
    pub token: Option<String>,
    /// The environment variable that holds a key, which is sent as the parameter `key`.
    pub key_env: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Address(pub Url);

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| format!("`{text}` is no address that starts with http:// or https://"))?;
        let is_secret =
            |name: &str| ["key", "apikey", "api_key", "access_token"].contains(&name.to_lowercase().as_str());
        if url.password().is_some() || url.query_pairs().any(|(name, _)| is_secret(&name)) {
            return Err("the address holds a key or a password, and addresses are recorded".to_owned());
        }
        Ok(Self(url))
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Css(pub Selector);

impl TryFrom<String> for Css {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Selector::parse(&text).map(Self).map_err(|_| format!("`{text}` is not a CSS selector"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layout {
    /// What holds one claim, where a page has several or the claim is one among others.
    pub each: Option<Css>,
    /// The key of a JSON reply that holds its list of records.
    pub list: Option<String>,
    /// Whether `claim` finds the article's headline.
    #[serde(default)]
    pub headline: bool,
    pub claim: Pick,
    pub verdict: Option<Pick>,
    pub claimant: Option<Pick>,
    pub date: Option<Pick>,
    pub url: Option<Pick>,
    pub tags: Option<Pick>,
}

/// Where a value stands.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pick {
    /// In a page.
    pub css: Option<Css>,
    /// In a record: keys joined by dots.
    pub field: Option<String>,
    /// The attribute to take in place of the text.
    pub attribute: Option<String>,
    /// Whether to leave out the text of elements inside.
    #[serde(default)]
    pub own_text: bool,
    /// Whether to look outside `each` too.
    #[serde(default)]
    pub whole_page: bool,
    /// Keeps only the first group of its last match.
    pub pattern: Option<Expression>,
    /// Whether the value is a name written as `ida-quill`.
    #[serde(default)]
    pub slug: bool,
}

impl Source {
    pub fn parse(file: &File) -> Result<Self> {
        let mut source: Self = layered(file)?.read()?;
        let location = file.location();
        location.key("hosts").filled(&source.hosts)?;
        location.key("delay").within(source.delay.unwrap_or(0.0), 0.0, 600.0)?;
        source.hosts.iter_mut().for_each(|host| *host = host.to_lowercase());
        for (at, route) in source.routes.iter().enumerate() {
            let (location, url) = (location.entry("routes", at), &route.url.0);
            let listed =
                source.hosts.iter().any(|host| *host == authority(url) || Some(host.as_str()) == url.host_str());
            location.require(listed, format_args!("`{}` is not among `hosts`", authority(url)), "add it there")?;
            location.require(
                route.token.is_none() || route.page.is_some(),
                "`token` needs `page`",
                "name the parameter that takes the token",
            )?;
            source.hosts.push(authority(url));
        }
        for (at, layout) in source.layouts.iter().enumerate() {
            layout.require(&location.entry("layouts", at), "css", |pick| pick.css.is_some())?;
        }
        if let Some(records) = &source.records {
            records.require(&location.key("records"), "field", |pick| pick.field.is_some())?;
        }
        Ok(source)
    }

    /// `file` with the keys of the source that it extends, so that a stored copy does not change with the built-in one.
    pub fn whole_file(file: &File) -> Result<File> {
        layered(file)?.to_whole_file()
    }

    pub fn builtin() -> Result<Vec<Self>> {
        let location = Location::new("source");
        SOURCES.names().map(|name| Self::parse(&SOURCES.file(name, &location, &mut Inputs::default())?)).collect()
    }

    /// The source that a bare address stands for: its host, with and without `www.`.
    pub fn of_address(url: Address) -> Self {
        let host = authority(&url.0).trim_start_matches("www.").to_owned();
        let route = Route {
            kind: RouteKind::Site,
            url,
            fallback: false,
            follow: None,
            sitemaps: None,
            links: None,
            next: None,
            page: None,
            token: None,
            key_env: None,
        };
        Self {
            hosts: vec![format!("www.{host}"), host],
            language: None,
            delay: None,
            routes: vec![route],
            layouts: Vec::new(),
            records: None,
        }
    }

    pub fn owns(&self, url: &Url) -> bool {
        matches!(url.scheme(), "http" | "https") && self.hosts.contains(&authority(url))
    }
}

impl Layout {
    fn require(&self, location: &Location, key: &str, has_key: impl Fn(&Pick) -> bool) -> Result<()> {
        let optional = [&self.verdict, &self.claimant, &self.date, &self.url, &self.tags];
        let sound = optional.into_iter().flatten().chain([&self.claim]).all(has_key);
        location.require(
            sound,
            format_args!("each value here needs `{key}`"),
            format_args!("write claim = {{ {key} = \"...\" }}"),
        )
    }
}

fn layered(file: &File) -> Result<Layered<'_>> {
    let mut layered = Layered::new(file, MANUAL)?;
    layered.inherit_extended(&SOURCES)?;
    Ok(layered)
}

/// The host, with its port if that is not the usual one.
pub(super) fn authority(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}{port}", url.host_str().unwrap_or(""))
}
