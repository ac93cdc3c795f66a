//! What the user may set about a model and its server.

use std::time::Duration;

use serde_json::Value;

use super::{Model, Provider};
use crate::base::error::{Location, Result};
use crate::net::http::Policy;

/// How a model is sampled. Only what is set is sent.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sampling {
    /// From 0 up.
    pub temperature: Option<f64>,
    /// Nucleus sampling.
    pub top_p: Option<f64>,
    /// The longest answer.
    pub max_tokens: Option<u32>,
    /// The model's seed for the first run; each repeat takes the next.
    pub seed: Option<u32>,
    /// Dotted paths in the request's body, each with JSON or plain text. `null` removes the field.
    pub fields: Vec<(String, String)>,
}

/// How to reach a model. None of this is recorded with what it says.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Server {
    /// The address, if not the provider's own.
    pub base_url: Option<String>,
    /// The environment variable that holds the key, if not the provider's usual one.
    pub key_variable: Option<String>,
    /// Each is `Name: value`. `${NAME}` is read from the environment.
    pub headers: Vec<String>,
    /// Requests under way at once.
    pub concurrency: usize,
    /// The most requests to start in a minute, retries included.
    pub requests_per_minute: Option<f64>,
    /// Tries after the first.
    pub retries: u32,
    /// Seconds for one try.
    pub timeout: f64,
}

impl Sampling {
    /// `name` is `PROVIDER:NAME`.
    pub(crate) fn model(&self, name: &str, asked_at: &Location) -> Result<Model> {
        let Self { temperature, top_p, max_tokens, seed, .. } = *self;
        Location::new("<option temperature>").within(temperature.unwrap_or(0.0), 0.0, 100.0)?;
        Location::new("<option top_p>").within(top_p.unwrap_or(0.0), 0.0, 1.0)?;
        let (provider, name) = Provider::split(name, asked_at)?;
        let field = |(path, text): &(String, String)| {
            (path.clone(), serde_json::from_str(text).unwrap_or_else(|_| Value::from(text.as_str())))
        };
        let fields = self.fields.iter().map(field).collect();
        Ok(Model { provider, name, temperature, top_p, max_tokens, seed, fields })
    }
}

impl Default for Server {
    /// The provider's own, four requests at a time.
    fn default() -> Self {
        Self {
            base_url: None,
            key_variable: None,
            headers: Vec::new(),
            concurrency: 4,
            requests_per_minute: None,
            retries: 5,
            timeout: 600.0,
        }
    }
}

impl Server {
    pub(super) fn policy(&self) -> Result<Policy> {
        let option = Location::new;
        option("<option concurrency>").within(self.concurrency, 1, 1024)?;
        option("<option retries>").within(self.retries, 0, 100)?;
        option("<option timeout>").within(self.timeout, 0.01, 86_400.0)?;
        option("<option requests_per_minute>").within(self.requests_per_minute.unwrap_or(1.0), 0.01, 1e7)?;
        let spacing = self.requests_per_minute.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(60.0 / rate));
        Ok(Policy { retries: self.retries, timeout: Duration::from_secs_f64(self.timeout), spacing })
    }
}
