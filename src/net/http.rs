//! An HTTP client with rate limiting and retries (exponential backoff with jitter, or the server's `Retry-After`).

use std::error::Error as _;
use std::io::Read;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use chrono::{DateTime, Utc};
use reqwest::header::HeaderMap;
use reqwest::{Url, blocking, redirect};

use crate::base::error::{Location, Result};
use crate::base::progress::Progress;
use crate::base::seed::Seed;

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for a longer wait than this has run out of quota, and is not waited for.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// The user is told of a wait that is longer than this.
const REPORTED_WAIT: Duration = Duration::from_secs(5);
const MAX_REPLY_BYTES: u64 = 16 << 20;

/// How often to retry, how long to wait for a reply, and how fast to send.
pub(crate) struct Policy {
    /// Tries after the first.
    pub retries: u32,
    /// For a POST, the time from connecting to the last byte. For a GET, the longest time without data.
    pub timeout: Duration,
    /// The least time between the starts of two tries, over all threads.
    pub spacing: Duration,
}

pub(crate) struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

/// Whether `status` says that the same request may work later.
pub(crate) fn is_transient(status: u16) -> bool {
    matches!(status, 408 | 409 | 429 | 500..)
}

/// A failed attempt that is worth repeating.
pub(crate) struct Retry {
    pub reason: String,
    /// How long the reply's body says to wait. A `Retry-After` header overrides it.
    pub wait: Option<Duration>,
}

impl Retry {
    pub fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), wait: None }
    }

    pub fn cut_off() -> Self {
        Self::because("the reply stalled or was cut off")
    }
}

/// Why the client gave up on a request.
pub(crate) enum Failure {
    /// Every try failed; this is the last reason.
    Exhausted(String),
    /// No connection could be made.
    Unreachable(String),
    /// The server asks for a wait longer than [`LONGEST_WAIT`]. Holds the wait and the server's reason.
    Postponed(Duration, String),
    /// The job was cancelled, or [`Client::stop`] was called.
    Stopped,
}

/// A client for one server, shared by all threads.
pub(crate) struct Client<'a> {
    progress: &'a dyn Progress,
    inner: blocking::Client,
    policy: Policy,
    limiter: Mutex<RateLimiter>,
    /// The number of backoffs so far, which seeds the jitter of the next.
    backoffs: AtomicU64,
    /// Whether any connection has succeeded. Until one has, a failure to connect is not retried.
    has_connected: AtomicBool,
    stopped: AtomicBool,
}

struct RateLimiter {
    /// When the next try may start.
    next_start: Instant,
    spacing: Duration,
}

impl<'a> Client<'a> {
    pub fn new(server: &Url, policy: Policy, progress: &'a dyn Progress) -> Result<Self> {
        // This fails only if the program has installed a TLS provider already, and then that one is used.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc is a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would carry a key in any header but `Authorization` to another host.
        let builder = blocking::Client::builder()
            .user_agent(concat!("privforge/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .timeout(policy.timeout);
        let (host, local) = (server.host_str().unwrap_or(""), is_local(server));
        let builder = if local { builder.no_proxy() } else { builder };
        // Plain HTTP must work on a machine that has no certificates.
        let builder = if local && server.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
        let inner = builder.build().map_err(|error| {
            Location::new(host).error(describe(error), "check the system's certificates and proxy variables")
        })?;
        let limiter = Mutex::new(RateLimiter { next_start: Instant::now(), spacing: policy.spacing });
        Ok(Self {
            progress,
            inner,
            policy,
            limiter,
            backoffs: AtomicU64::new(0),
            has_connected: AtomicBool::new(false),
            stopped: AtomicBool::new(false),
        })
    }

    /// Ends every wait and starts no more tries. Those under way are finished, since they are paid for.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Posts `body` until `read` accepts a reply.
    pub fn post<T>(
        &self,
        url: &Url,
        headers: &HeaderMap,
        body: &[u8],
        read: impl Fn(&Reply) -> Result<T, Retry>,
    ) -> Result<T, Failure> {
        let request =
            || self.inner.post(url.clone()).headers(headers.clone()).timeout(self.policy.timeout).body(body.to_vec());
        self.send(request, |response| receive(response, &read))
    }

    /// Gets `url` until `read` accepts a response, whose body it streams.
    pub fn get<T>(
        &self,
        url: &Url,
        headers: &HeaderMap,
        read: impl Fn(blocking::Response) -> Result<T, Retry>,
    ) -> Result<T, Failure> {
        self.send(|| self.inner.get(url.clone()).headers(headers.clone()), read)
    }

    /// Raises the least time between tries to `spacing`. This also applies to the gap after the latest try.
    pub fn slow_to(&self, spacing: Duration) {
        let mut limiter = self.limiter();
        let longer = spacing.saturating_sub(limiter.spacing);
        limiter.next_start += longer;
        limiter.spacing += longer;
    }

    fn limiter(&self) -> MutexGuard<'_, RateLimiter> {
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send<T>(
        &self,
        request: impl Fn() -> blocking::RequestBuilder,
        read: impl Fn(blocking::Response) -> Result<T, Retry>,
    ) -> Result<T, Failure> {
        let mut retries = 0;
        loop {
            self.wait_for_slot()?;
            let sent = request().send();
            let unreachable = sent.as_ref().is_err_and(reqwest::Error::is_connect);
            let has_connected = self.has_connected.fetch_or(!unreachable, Relaxed);
            let header_wait = sent.as_ref().ok().and_then(|response| retry_after(response.headers()));
            let (why, wait) = match sent.map_err(|error| Retry::because(describe(error))).and_then(&read) {
                Ok(done) => return Ok(done),
                Err(retry) => (retry.reason, header_wait.or(retry.wait)),
            };
            match wait {
                _ if unreachable && (!has_connected || retries == self.policy.retries) => {
                    return Err(Failure::Unreachable(why));
                }
                Some(wait) if wait > LONGEST_WAIT => return Err(Failure::Postponed(wait, why)),
                // A wait that the server asks of one thread applies to all of them.
                Some(wait) => self.postpone(wait, &why),
                None if retries < self.policy.retries => self.sleep(self.backoff(retries))?,
                None => {}
            }
            if retries == self.policy.retries {
                return Err(Failure::Exhausted(why));
            }
            retries += 1;
        }
    }

    fn backoff(&self, retries: u32) -> Duration {
        let jitter = Seed::new(self.backoffs.fetch_add(1, Relaxed)).stream("backoff").real(0.75, 1.0);
        (FIRST_WAIT * (1 << retries.min(10))).min(LONGEST_BACKOFF).mul_f64(jitter)
    }

    fn postpone(&self, wait: Duration, why: &str) {
        let mut limiter = self.limiter();
        let until = Instant::now() + wait;
        if until > Instant::now().max(limiter.next_start) + REPORTED_WAIT {
            self.progress.note(&format!("waiting {} s, as the server asks ({why})", wait.as_secs()));
        }
        limiter.next_start = until.max(limiter.next_start);
    }

    /// Blocks until the rate limit allows another try, and reserves that slot.
    fn wait_for_slot(&self) -> Result<(), Failure> {
        loop {
            let mut limiter = self.limiter();
            let wait = limiter.next_start.saturating_duration_since(Instant::now());
            if wait.is_zero() {
                limiter.next_start = Instant::now() + limiter.spacing;
                return self.sleep(wait);
            }
            drop(limiter);
            self.sleep(wait)?;
        }
    }

    fn sleep(&self, time: Duration) -> Result<(), Failure> {
        let end = Instant::now() + time;
        while !self.stopped.load(Relaxed) && !self.progress.is_cancelled() {
            match end.checked_duration_since(Instant::now()) {
                Some(left) => thread::sleep(left.min(Duration::from_millis(50))),
                None => return Ok(()),
            }
        }
        Err(Failure::Stopped)
    }
}

fn receive<T>(response: blocking::Response, read: impl Fn(&Reply) -> Result<T, Retry>) -> Result<T, Retry> {
    let mut reply = Reply { status: response.status().as_u16(), body: Vec::new() };
    match response.take(MAX_REPLY_BYTES + 1).read_to_end(&mut reply.body) {
        Err(_) => Err(Retry::cut_off()),
        Ok(size) if size as u64 > MAX_REPLY_BYTES => Err(Retry::because("the reply is larger than 16 MiB")),
        Ok(_) => read(&reply),
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let span = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? * unit).ok();
    span("retry-after-ms", 1e-3).or_else(|| span("retry-after", 1.0)).or_else(|| {
        let date = DateTime::parse_from_rfc2822(header("retry-after")?).ok()?;
        (date.to_utc() - DateTime::<Utc>::from(SystemTime::now())).to_std().ok()
    })
}

/// Whether `server` is on this machine.
pub(crate) fn is_local(server: &Url) -> bool {
    let host = server.host_str().unwrap_or("").trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback() || address.is_unspecified())
}

/// The deepest cause, without the URL, which may hold a key.
fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    if error.is_timeout() {
        return "no reply within the time limit".to_owned();
    }
    std::iter::successors(error.source(), |cause| (*cause).source())
        .last()
        .map_or(error.to_string(), ToString::to_string)
}
