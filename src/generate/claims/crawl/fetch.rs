//! Fetches one address into the raw folder, within the limits on redirects, size and time.

use std::io::{self, Read};
use std::time::{Duration, Instant, SystemTime};

use chrono::{DateTime, SubsecRound, Utc};
use reqwest::blocking::Response;
use reqwest::header::{CONTENT_TYPE, ETAG, HeaderMap, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use url::Url;

use super::hosts::{Hosts, Step};
use super::links::with_parameter;
use crate::base::environment::variable;
use crate::base::error::{Error, Result};
use crate::base::text::regex;
use crate::generate::claims::raw::{Raw, Reply, Role, Stored};
use crate::generate::claims::source::{Route, Source};
use crate::net::http::Retry;

pub(super) const MOST_REDIRECTS: usize = 5;
pub(super) const PAGE_BYTES: u64 = 16 << 20;
pub(super) const LIST_BYTES: u64 = 64 << 20;
const FILE_BYTES: u64 = 1 << 30;
/// After the timeout's seconds, a reply must keep up this many bytes a second.
const SLOWEST: f64 = 16_384.0;

/// Why an address gave nothing.
#[derive(Clone, Debug)]
pub(super) enum Miss {
    Elsewhere,
    Disallowed,
    /// Status 401 or 403.
    Refused(u16),
    /// Any other status that says that asking again will not help.
    Gone(u16),
    Loop,
    TooLarge(u64),
    /// Every try failed, for this reason.
    Failed(String),
    /// Nothing can be fetched from this host, for this reason.
    Down(String),
    Stopped,
}

/// What came of a request.
pub(super) enum Outcome {
    /// Its body is stored, but it is not yet in the index.
    Replied(Reply),
    Missed(Miss),
    /// The raw folder could not be written, which ends the crawl.
    NotStored(Error),
}

pub(super) struct Request<'a> {
    pub url: &'a Url,
    pub role: Role,
    pub name: &'a str,
    pub source: &'a Source,
    pub route: &'a Route,
    /// The reply that the folder holds, which makes the request conditional.
    pub last: Option<&'a Reply>,
}

pub(super) fn now() -> DateTime<Utc> {
    DateTime::<Utc>::from(SystemTime::now()).trunc_subsecs(0)
}

impl Request<'_> {
    /// Fetches the address, following redirects, as far as robots.txt allows.
    pub fn send(&self, hosts: &Hosts<'_>, raw: &Raw) -> Outcome {
        let mut headers = HeaderMap::new();
        if let Some(last) = self.last {
            for (name, value) in [(IF_NONE_MATCH, &last.etag), (IF_MODIFIED_SINCE, &last.last_modified)] {
                headers.extend(value.as_ref().and_then(|value| Some((name, value.parse().ok()?))));
            }
        }
        let key = self.route.key_env.as_deref().and_then(variable);
        let mut url = self.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            // The key goes to the address that it was given for, and never follows a redirect elsewhere.
            let own_key =
                key.as_deref().filter(|_| url.origin() == self.route.url.0.origin() && self.role != Role::Page);
            let sent = own_key.map_or(url.clone(), |key| with_parameter(&url, "key", Some(key)));
            let step = hosts.rules(&url, self.source).and_then(|rules| match rules {
                Some(robot) if !robot.allows(&url) => Err(Miss::Disallowed),
                _ => hosts.get(&sent, self.source, &headers, |response| {
                    self.receive(response, &url, key.as_deref(), hosts, raw)
                }),
            });
            match step {
                Ok(Step::Moved(to)) => url = if key.is_some() { with_parameter(&to, "key", None) } else { to },
                Ok(Step::Arrived(outcome)) => return outcome,
                Err(miss) => return Outcome::Missed(miss),
            }
        }
        Outcome::Missed(Miss::Loop)
    }

    /// A reply with no body yet.
    pub fn reply(&self, status: u16) -> Reply {
        Reply {
            source: self.name.to_owned(),
            route: self.route.url.0.to_string(),
            role: self.role,
            url: self.url.to_string(),
            moved_to: None,
            status,
            sha256: None,
            charset: None,
            etag: None,
            last_modified: None,
            fetched: now(),
        }
    }

    /// Stores the body of a response that is no redirect. An error asks for another try.
    fn receive(
        &self,
        response: Response,
        url: &Url,
        key: Option<&str>,
        hosts: &Hosts<'_>,
        raw: &Raw,
    ) -> Result<Outcome, Retry> {
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
        let most = match self.role {
            Role::Page => PAGE_BYTES,
            Role::List => LIST_BYTES,
            Role::File => FILE_BYTES,
        };
        let mut reply = match (response.status().as_u16(), self.last) {
            (304, Some(last)) => return Ok(Outcome::Replied(Reply { fetched: now(), ..last.clone() })),
            (status @ (401 | 403), _) => return Ok(Outcome::Missed(Miss::Refused(status))),
            (status @ 300.., _) => return Ok(Outcome::Missed(Miss::Gone(status))),
            _ if response.content_length() > Some(most) => return Ok(Outcome::Missed(Miss::TooLarge(most))),
            (status, _) => self.reply(status),
        };
        let media = header(CONTENT_TYPE).unwrap_or_default();
        reply.moved_to = (url != self.url).then(|| url.to_string());
        reply.charset = regex!(r#"(?i)charset="?([\w-]+)"#).captures(&media).map(|found| found[1].to_owned());
        (reply.etag, reply.last_modified) = (header(ETAG), header(LAST_MODIFIED));
        if regex!("^(image|audio|video|font)/|^application/(pdf|zip)").is_match(&media) {
            return Ok(Outcome::Replied(reply));
        }
        let mut body = Limited::new(response, most, hosts.options.timeout);
        let stored = match key {
            // Some servers repeat the key in their reply.
            Some(key) => match io::read_to_string(&mut body) {
                Ok(text) => raw.store(text.replace(key, "[hidden]").as_bytes()),
                Err(_) => Ok(Stored::Unreadable),
            },
            None => raw.store(&mut body),
        };
        match stored {
            Ok(Stored::Whole { sha256 }) => Ok(Outcome::Replied(Reply { sha256: Some(sha256), ..reply })),
            Ok(Stored::Unreadable) if body.read > most => Ok(Outcome::Missed(Miss::TooLarge(most))),
            Ok(Stored::Unreadable) => Err(Retry::cut_off()),
            Err(error) => Ok(Outcome::NotStored(error)),
        }
    }
}

/// Fails once a body is too long or comes too slowly.
pub(super) struct Limited {
    inner: Response,
    read: u64,
    most: u64,
    grace: f64,
    start: Instant,
}

impl Limited {
    pub fn new(inner: Response, most: u64, grace: f64) -> Self {
        Self { inner, read: 0, most, grace, start: Instant::now() }
    }
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.inner.read(buffer)?;
        self.read += size as u64;
        let is_late = self.start.elapsed() > Duration::from_secs_f64(self.grace + self.read as f64 / SLOWEST);
        if self.read > self.most || (is_late && size > 0) { Err(io::ErrorKind::Other.into()) } else { Ok(size) }
    }
}
