//! A client for each host, shared by all sources, and each host's robots.txt.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::blocking::Response;
use reqwest::header::{HeaderMap, LOCATION};
use url::Url;

use super::CrawlOptions;
use super::fetch::{Limited, MOST_REDIRECTS, Miss};
use super::robots::RobotsTxt;
use crate::base::progress::Progress;
use crate::generate::claims::source::{Source, authority};
use crate::net::http::{Client, Failure, LONGEST_WAIT, Policy, Retry, is_transient};

const USUAL_DELAY: f64 = 1.0;
const ROBOTS_BYTES: u64 = 512 << 10;
const ROBOTS_LIFE: Duration = Duration::from_secs(24 * 3600);

/// `None` where there is no robots.txt, which allows everything.
type Rules = Result<Option<Arc<RobotsTxt>>, Miss>;

/// Rules, with the time that they were fetched.
type Fetched = Option<(Instant, Rules)>;

pub(super) struct Hosts<'a> {
    pub options: &'a CrawlOptions,
    pub progress: &'a dyn Progress,
    clients: Mutex<HashMap<String, Arc<Client<'a>>>>,
    /// By origin.
    rules: Mutex<HashMap<String, Arc<Mutex<Fetched>>>>,
}

/// A response that is no redirect, or where the redirect leads.
pub(super) enum Step<T> {
    Arrived(T),
    Moved(Url),
}

impl<'a> Hosts<'a> {
    pub fn new(options: &'a CrawlOptions, progress: &'a dyn Progress) -> Self {
        Self { options, progress, clients: Mutex::default(), rules: Mutex::default() }
    }

    fn client(&self, url: &Url, source: &Source) -> Result<Arc<Client<'a>>, Miss> {
        let spacing = Duration::from_secs_f64(self.options.delay.or(source.delay).unwrap_or(USUAL_DELAY));
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&authority(url)) {
            client.slow_to(spacing);
            return Ok(Arc::clone(client));
        }
        let policy =
            Policy { retries: self.options.retries, timeout: Duration::from_secs_f64(self.options.timeout), spacing };
        let client = Arc::new(Client::new(url, policy, self.progress).map_err(|error| Miss::Down(error.to_string()))?);
        clients.insert(authority(url), Arc::clone(&client));
        Ok(client)
    }

    /// One request, tried again while its fault may pass. Nothing is sent to a host that is not the source's.
    pub fn get<T>(
        &self,
        url: &Url,
        source: &Source,
        headers: &HeaderMap,
        read: impl Fn(Response) -> Result<T, Retry>,
    ) -> Result<Step<T>, Miss> {
        if !source.owns(url) {
            return Err(Miss::Elsewhere);
        }
        let step = self.client(url, source)?.get(url, headers, |response| {
            let status = response.status().as_u16();
            let location = response.headers().get(LOCATION).map(|to| String::from_utf8_lossy(to.as_bytes()));
            match location.and_then(|to| url.join(&to).ok()) {
                Some(to) if matches!(status, 301..=303 | 307 | 308) => Ok(Step::Moved(to)),
                _ if is_transient(status) => Err(Retry::because(format!("status {status}"))),
                _ => read(response).map(Step::Arrived),
            }
        });
        step.map_err(|failure| match failure {
            Failure::Exhausted(why) => Miss::Failed(why),
            Failure::Unreachable(why) => Miss::Down(format!("cannot connect to {}: {why}", authority(url))),
            Failure::Postponed(wait, why) => {
                Miss::Down(format!("{} asks for a wait of {} minutes ({why})", authority(url), wait.as_secs() / 60))
            }
            Failure::Stopped => Miss::Stopped,
        })
    }

    pub fn rules(&self, url: &Url, source: &Source) -> Rules {
        if !source.owns(url) {
            return Err(Miss::Elsewhere);
        }
        let origin = url.origin().ascii_serialization();
        let slot = Arc::clone(self.rules.lock().unwrap_or_else(PoisonError::into_inner).entry(origin).or_default());
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|(fetched, _)| fetched.elapsed() > ROBOTS_LIFE);
        slot.get_or_insert_with(|| (Instant::now(), self.fetch_rules(url, source))).1.clone()
    }

    fn fetch_rules(&self, url: &Url, source: &Source) -> Rules {
        let host = authority(url);
        let unknown = |why: &str| {
            Miss::Down(format!("the robots.txt of {host} cannot be read ({why}), so nothing may be fetched"))
        };
        let mut address = url.join("/robots.txt").map_err(|error| unknown(&error.to_string()))?;
        for _ in 0..=MOST_REDIRECTS {
            let step = self.get(&address, source, &HeaderMap::new(), |response| {
                let (is_there, mut text) = (response.status().is_success(), Vec::new());
                Limited::new(response, u64::MAX, self.options.timeout)
                    .take(ROBOTS_BYTES)
                    .read_to_end(&mut text)
                    .map_err(|_| Retry::cut_off())?;
                Ok(is_there.then_some(text))
            });
            let text = match step {
                Ok(Step::Moved(to)) => {
                    address = to;
                    continue;
                }
                Ok(Step::Arrived(None)) => break,
                Ok(Step::Arrived(Some(text))) => text,
                Err(Miss::Failed(why)) => return Err(unknown(&why)),
                Err(Miss::Elsewhere) => {
                    return Err(unknown(&format!("it is on {}, which is not the source's", authority(&address))));
                }
                Err(miss) => return Err(miss),
            };
            let robot = RobotsTxt::parse(&text, env!("CARGO_PKG_NAME"));
            if let Some(delay) = robot.crawl_delay() {
                let seconds = delay.as_secs_f64();
                if delay > LONGEST_WAIT {
                    let why = format!("{host} asks for {seconds} s between requests, which is past our limit");
                    return Err(Miss::Down(why));
                }
                self.client(url, source)?.slow_to(delay);
                if seconds > 2.0 {
                    self.progress.note(&format!("{host} asks for {seconds} s between requests"));
                }
            }
            return Ok(Some(Arc::new(robot)));
        }
        Ok(None)
    }
}
