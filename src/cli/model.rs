//! The flags that say how a model is sampled and where it is, for `ask` and for a judge.

use clap::Args;
use privforge::{Sampling, Server};

use super::args::assignment;

#[derive(Args)]
pub struct Model {
    /// [default: the server's]
    #[arg(long, value_name = "T", help_heading = "What is sent")]
    temperature: Option<f64>,
    /// [default: the server's]
    #[arg(long, value_name = "P", help_heading = "What is sent")]
    top_p: Option<f64>,
    /// The longest answer, with its reasoning [default: the server's; 16384 for Anthropic, 256 for completions]
    #[arg(long, value_name = "N", help_heading = "What is sent")]
    max_tokens: Option<u32>,
    /// Set a field of the request's body by its dotted path; null removes it; may be repeated
    #[arg(long, value_name = "KEY=JSON", value_parser = assignment, help_heading = "What is sent")]
    field: Vec<(String, String)>,

    /// The server, such as http://localhost:8000/v1 [default: the provider's own]
    #[arg(long, alias = "judge-base-url", value_name = "URL", help_heading = "The server")]
    base_url: Option<String>,
    /// The variable that holds the key [default: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, but only for
    /// the provider's server or one on this machine]
    #[arg(long, value_name = "VARIABLE", help_heading = "The server")]
    key_env: Option<String>,
    /// Add or replace a header, such as 'api-key: ${AZURE_KEY}'; may be repeated
    #[arg(long, value_name = "NAME: VALUE", help_heading = "The server")]
    header: Vec<String>,
    /// Requests under way at once [default: 4]
    #[arg(long, value_name = "N", help_heading = "The server")]
    concurrency: Option<usize>,
    /// The most requests to start in a minute
    #[arg(long, visible_alias = "rpm", value_name = "N", help_heading = "The server")]
    requests_per_minute: Option<f64>,
    /// Tries after the first [default: 5]
    #[arg(long, value_name = "N", help_heading = "The server")]
    retries: Option<u32>,
    /// The time for one try [default: 600]
    #[arg(long, value_name = "SECONDS", help_heading = "The server")]
    timeout: Option<f64>,
}

impl Model {
    pub fn options(self, seed: Option<u32>) -> (Sampling, Server) {
        let (mut sampling, mut server) = (Sampling::default(), Server::default());
        (sampling.temperature, sampling.top_p, sampling.max_tokens) = (self.temperature, self.top_p, self.max_tokens);
        (sampling.seed, sampling.fields, server.requests_per_minute) = (seed, self.field, self.requests_per_minute);
        (server.base_url, server.key_variable, server.headers) = (self.base_url, self.key_env, self.header);
        server.concurrency = self.concurrency.unwrap_or(server.concurrency);
        server.retries = self.retries.unwrap_or(server.retries);
        server.timeout = self.timeout.unwrap_or(server.timeout);
        (sampling, server)
    }
}
