//! Sends questions to one model's server, and hides the API key in every answer and error that it returns.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use super::fault::{self, Fault};
use super::secrets::{self, HIDDEN, is_secret_name};
use super::{Answer, Api, Model, Question, Server, context};
use crate::base::environment::{is_name, variable};
use crate::base::error::{Error, Location, Result};
use crate::base::progress::Progress;
use crate::base::text::{self, regex};
use crate::net::http::{Client, Failure, Reply, Retry, is_local};

/// The shortest secret that is hidden in a model's answer. A shorter key is a placeholder, such as vLLM's `EMPTY`, and
/// hiding it would corrupt ordinary words.
const MIN_SECRET_LEN_IN_ANSWER: usize = 8;
/// The shortest secret that is hidden in an error message. Messages are not scored, so hiding too much does no harm.
const MIN_SECRET_LEN_IN_MESSAGE: usize = 3;
const LONGEST_MESSAGE: usize = 400;
/// After this many consecutive failures the run stops, since the cause is the server or a setting and not the items.
const FAILURES_IN_A_ROW: usize = 25;
pub(super) const RESUME_HINT: &str = "what was answered is kept, so run the same command again to resume";

/// What became of one question.
#[derive(Clone)]
pub(crate) enum Outcome {
    Answered(Answer),
    /// This item failed, for this reason.
    Failed(String),
    /// The prompt overflowed the context window and the server dropped part of it, so the answer is not valid. Holds
    /// the evidence.
    Overflowed(String),
    /// The run was stopped before this item was answered.
    Stopped,
}

/// What a reply means, when there is no point in retrying the request.
enum FinalReply {
    /// It settles this question, and the run goes on.
    Settled(Outcome),
    /// Every other question would fail too, as with a wrong key.
    Fatal(Error),
}

/// A model, its server's URL and its credentials. All threads of a run share one.
pub(crate) struct Endpoint<'a> {
    model: &'a Model,
    api: &'static dyn Api,
    url: Url,
    /// The position in [`Api::limit_names`] of the field name that is sent for the token limit.
    limit_name: AtomicUsize,
    headers: HeaderMap,
    /// The name of the environment variable for the key, if a key is required and it is not set.
    missing_key_variable: Option<String>,
    /// Whether the provider's usual key is set, and is not sent because the server is somebody else's.
    is_key_withheld: bool,
    secrets: Vec<String>,
    /// Whether the server has answered this model, in this run or an earlier one.
    key_accepted: AtomicBool,
    failures_in_a_row: AtomicUsize,
    token_counts: context::Counts,
    concurrency: usize,
    progress: &'a dyn Progress,
    client: Client<'a>,
}

impl<'a> Endpoint<'a> {
    pub fn new(model: &'a Model, server: &Server, progress: &'a dyn Progress) -> Result<Self> {
        let api = model.provider.api();
        let defaults = api.defaults();
        let url = url_of(model, server)?;
        let is_official_host = Url::parse(defaults.url).is_ok_and(|official| official.host() == url.host());
        let named = server.key_variable.as_deref();
        let names = named.as_ref().map_or(defaults.key_variables, std::slice::from_ref);
        let mut key = names.iter().find_map(|name| variable(name));
        let own_servers = [Some(defaults.url.to_owned()), variable(defaults.url_variable)];
        let is_key_withheld = key.is_some() && named.is_none() && !may_have_usual_key(&url, &own_servers);
        if is_key_withheld {
            key = None;
        }
        let missing_key_variable =
            (key.is_none() && !is_key_withheld && (is_official_host || named.is_some())).then(|| names[0].to_owned());
        let mut headers: Vec<(&str, String)> = api.headers(key.as_deref(), model);
        headers.push(("content-type", "application/json".to_owned()));
        let mut secrets: Vec<String> = key.into_iter().chain(url.password().map(str::to_owned)).collect();
        for line in &server.headers {
            headers.push(parse_header(line, &mut secrets)?);
        }
        let named = headers.iter().map(|(name, value)| ((*name).into(), value.into())).chain(url.query_pairs());
        secrets.extend(
            named
                .filter(|(name, _)| regex!("(?i)key|auth|token|secret").is_match(name))
                .filter_map(|(_, value)| value.rsplit(' ').next().map(str::to_owned)),
        );
        for (path, value) in &model.fields {
            secrets::collect(path.split('.').any(is_secret_name), value, &mut secrets);
        }
        secrets.retain(|secret| secret.len() >= MIN_SECRET_LEN_IN_MESSAGE);
        let client = Client::new(&url, server.policy()?, progress)?;
        Ok(Self {
            model,
            api,
            url,
            limit_name: AtomicUsize::new(0),
            headers: header_map(headers)?,
            missing_key_variable,
            is_key_withheld,
            secrets,
            key_accepted: AtomicBool::new(false),
            failures_in_a_row: AtomicUsize::new(0),
            token_counts: context::Counts::default(),
            concurrency: server.concurrency,
            progress,
            client,
        })
    }

    /// Records that the key works. From now on a 403 fails only its own item, and does not stop the run.
    pub fn mark_key_accepted(&self) {
        self.key_accepted.store(true, Relaxed);
    }

    /// Fails if a key is needed and there is none.
    pub fn require_key(&self) -> Result<()> {
        self.missing_key_variable.as_ref().map_or(Ok(()), |name| {
            let name = if is_name(name) { name } else { "the variable that <option key_variable> names" };
            Err(self.location().error(format_args!("{name} is not set"), "put the key in that environment variable"))
        })
    }

    /// The address without its user, password or query.
    pub fn location(&self) -> Location {
        Location::new(without_credentials(&self.url))
    }

    /// The server's URL without credentials, which identifies it in a cache. Needs no request and no key.
    pub fn address(model: &Model, server: &Server) -> Result<String> {
        url_of(model, server).map(|url| without_credentials(&url))
    }

    /// The request's body as it may be printed.
    pub fn shown_body(&self, question: &Question) -> String {
        self.mask_secrets(format!("{:#}", self.request_body(question)), MIN_SECRET_LEN_IN_MESSAGE)
    }

    /// The body that would be sent now.
    pub fn request_body(&self, question: &Question) -> Value {
        self.body(question, self.limit_name.load(Relaxed))
    }

    fn body(&self, question: &Question, limit_name: usize) -> Value {
        let mut body = self.api.request(self.model, question, self.api.limit_names(&self.url)[limit_name]);
        remove_nulls(&mut body);
        for (path, value) in &self.model.fields {
            set_field(&mut body, path, value);
        }
        body
    }

    /// Asks one question. An `Err` means that every other question would fail too.
    pub fn ask(&self, question: &Question) -> Result<Outcome> {
        let names = self.api.limit_names(&self.url);
        let tried = self.limit_name.load(Relaxed);
        match self.send(&self.body(question, tried).to_string())? {
            // The URL does not say for sure what the token limit is called, so if one name is refused, try the next.
            Outcome::Failed(why) if tried + 1 < names.len() && fault::refuses_field(&why, names[tried]) => {
                self.limit_name.store(tried + 1, Relaxed);
                self.ask(question)
            }
            Outcome::Answered(answer) => {
                let dropped = answer.input_tokens.and_then(|counted| self.token_counts.too_few(question, counted));
                Ok(dropped.map_or(Outcome::Answered(answer), Outcome::Overflowed))
            }
            outcome => Ok(outcome),
        }
    }

    fn send(&self, body: &str) -> Result<Outcome> {
        match self.client.post(&self.url, &self.headers, body.as_bytes(), |reply| self.read(reply)) {
            Ok(FinalReply::Settled(outcome)) => Ok(outcome),
            Ok(FinalReply::Fatal(error)) => Err(error),
            Err(Failure::Exhausted(why)) => Ok(Outcome::Failed(why)),
            Err(Failure::Stopped) => Ok(Outcome::Stopped),
            Err(Failure::Unreachable(why)) => Err(self
                .fatal(&format!("cannot connect: {why}"), "check <option base_url>, and that the server is running")),
            Err(Failure::Postponed(wait, why)) => {
                Err(self.fatal(&why, &format!("the server asks for a wait of {} minutes", wait.as_secs().div_ceil(60))))
            }
        }
    }

    /// Does `jobs` on several threads, until one fails or the user stops them.
    pub fn run_concurrently<J: Sync>(&self, jobs: &[J], work: impl Fn(&J) -> Result<()> + Sync) -> Result<()> {
        let next = AtomicUsize::new(0);
        let fatal = OnceLock::new();
        let step = || {
            let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) else { return false };
            if let Err(error) = work(job) {
                fatal.get_or_init(|| error);
                self.client.stop();
            }
            fatal.get().is_none() && !self.progress.is_cancelled()
        };
        // The first job runs alone, so that a wrong key or model name costs only one request.
        if step() {
            thread::scope(|scope| {
                for _ in 0..self.concurrency.min(jobs.len()) {
                    scope.spawn(|| while step() {});
                }
            });
        }
        fatal.into_inner().map_or(Ok(()), Err)
    }

    /// A circuit breaker: fails after [`FAILURES_IN_A_ROW`] consecutive failures. `is_new` is false for an item that
    /// failed in an earlier run too, and such a failure is not counted.
    pub fn check_failure_streak(&self, outcome: &Outcome, is_new: bool) -> Result<()> {
        match outcome {
            Outcome::Answered(_) => self.failures_in_a_row.store(0, Relaxed),
            Outcome::Failed(why) if is_new && self.failures_in_a_row.fetch_add(1, Relaxed) + 1 >= FAILURES_IN_A_ROW => {
                return Err(self.fatal(why, &format!("{FAILURES_IN_A_ROW} requests in a row failed")));
            }
            _ => {}
        }
        Ok(())
    }

    /// An error that stops the run, and says that it can be resumed.
    pub fn fatal(&self, why: &str, hint: &str) -> Error {
        self.location().error(why, format_args!("{hint}; {RESUME_HINT}"))
    }

    fn read(&self, reply: &Reply) -> Result<FinalReply, Retry> {
        let json = serde_json::from_slice(&reply.body).unwrap_or_default();
        if let Some(answer) = self.api.answer(&json).filter(|_| reply.status < 300) {
            self.mark_key_accepted();
            let text = self.mask_secrets(answer.text, MIN_SECRET_LEN_IN_ANSWER);
            return Ok(FinalReply::Settled(Outcome::Answered(Answer { text, ..answer })));
        }
        let why = text::squeeze(&self.mask_secrets(fault::message(reply, &json), MIN_SECRET_LEN_IN_MESSAGE))
            .chars()
            .take(LONGEST_MESSAGE)
            .collect();
        match Fault::of(reply, &json, self.key_accepted.load(Relaxed)) {
            Fault::Transient(wait) => Err(Retry { reason: why, wait }),
            Fault::Blocked => {
                Ok(FinalReply::Settled(Outcome::Answered(Answer { blocked: Some(why), ..Answer::default() })))
            }
            Fault::Rejected => Ok(FinalReply::Settled(Outcome::Failed(why))),
            Fault::Fatal(_) if self.is_key_withheld && [401, 403].contains(&reply.status) => {
                let hint = "no key was sent, since this is not the provider's server; name the variable that holds its \
                            key with <option key_variable>";
                Ok(FinalReply::Fatal(self.fatal(&why, hint)))
            }
            Fault::Fatal(hint) => Ok(FinalReply::Fatal(self.fatal(&why, hint))),
        }
    }

    /// Masks each secret of at least `shortest` bytes in `text`. Some servers repeat the key in their errors.
    fn mask_secrets(&self, text: String, shortest: usize) -> String {
        self.secrets
            .iter()
            .filter(|secret| secret.len() >= shortest)
            .fold(text, |text, secret| text.replace(secret, HIDDEN))
    }
}

fn url_of(model: &Model, server: &Server) -> Result<Url> {
    let api = model.provider.api();
    let defaults = api.defaults();
    let base = server.base_url.clone().or_else(|| variable(defaults.url_variable));
    let url = Url::parse(base.as_deref().unwrap_or(defaults.url)).ok().filter(|url| url.scheme().starts_with("http"));
    let mut url = url.ok_or_else(|| {
        Location::new("<option base_url>").error("this is not a web address", "write it as http://localhost:8000/v1")
    })?;
    let base_path = url.path().trim_end_matches('/').to_owned();
    url.set_path(&(base_path.clone() + &api.path(&base_path, model)));
    Ok(url)
}

/// Whether the key in the provider's usual variable may go to `url`: only if that is on this machine, or is one of the
/// servers that the key belongs to.
fn may_have_usual_key(url: &Url, own_servers: &[Option<String>]) -> bool {
    let is_own = |server: &String| Url::parse(server).is_ok_and(|server| server.origin() == url.origin());
    is_local(url) || own_servers.iter().flatten().any(is_own)
}

fn without_credentials(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// Splits `Name: value`, and fills in a `${VARIABLE}`, whose value joins `secrets`.
fn parse_header<'a>(line: &'a str, secrets: &mut Vec<String>) -> Result<(&'a str, String)> {
    let location = Location::new("<option headers>");
    let (name, value) =
        line.split_once(':').ok_or_else(|| location.error("there is no colon", "write it as 'Name: value'"))?;
    let Some((before, (inner, after))) =
        value.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return Ok((name.trim(), value.trim().to_owned()));
    };
    let secret = variable(inner)
        .ok_or_else(|| location.error(format_args!("{inner} is not set"), "set that environment variable"))?;
    let value = format!("{before}{secret}{after}").trim().to_owned();
    secrets.push(secret);
    Ok((name.trim(), value))
}

/// A later header replaces an earlier one of its name.
fn header_map(headers: Vec<(&str, String)>) -> Result<HeaderMap> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            return Err(Location::new(format_args!("the header `{name}`")).error(
                "it has a character that is not allowed in an HTTP header",
                "check the key, or <option headers>",
            ));
        };
        map.insert(name, value);
    }
    Ok(map)
}

/// Takes out nulls, and then objects that held nothing else.
fn remove_nulls(value: &mut Value) {
    if let Value::Object(object) = value {
        object.values_mut().for_each(remove_nulls);
        object.retain(|_, inner| !inner.is_null() && inner.as_object().is_none_or(|inner| !inner.is_empty()));
    }
}

/// Sets the field at a dotted `path`, creating objects on the way. A null `value` removes the field.
fn set_field(body: &mut Value, path: &str, value: &Value) {
    if !body.is_object() {
        *body = Map::new().into();
    }
    match path.split_once('.') {
        Some((key, rest)) => set_field(&mut body[key], rest, value),
        None if value.is_null() => drop(body.as_object_mut().and_then(|object| object.shift_remove(path))),
        None => body[path] = value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_key_goes_only_to_this_machine_and_to_its_own_servers() {
        let own = [Some("https://provider.test/v1".to_owned()), Some("https://proxy.test:8443/v1".to_owned())];
        for (url, may_have) in [
            ("https://provider.test/v1/chat", true),
            ("https://proxy.test:8443/other", true),
            ("http://localhost:8000/v1", true),
            ("http://[::1]:8000/v1", true),
            ("http://provider.test/v1", false),
            ("https://proxy.test/v1", false),
            ("https://localhost.other.test/v1", false),
        ] {
            assert_eq!(may_have_usual_key(&Url::parse(url).unwrap(), &own), may_have, "{url}");
        }
    }
}
