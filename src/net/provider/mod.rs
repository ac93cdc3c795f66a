//! Clients for the chat APIs of model providers. Each API's wire format has a file, and the shared types are here.

mod anthropic;
mod batch;
mod completions;
mod context;
mod endpoint;
mod fault;
mod finish;
mod gemini;
mod openai;
mod options;
mod reasoning;
mod reply_cache;
mod responses;
mod secrets;

use std::collections::BTreeMap;

pub(crate) use batch::{BatchFormat, BatchResult};
pub(crate) use context::TokenCount;
pub(crate) use endpoint::{Endpoint, Outcome};
pub(crate) use fault::names_a_filter;
pub(crate) use finish::Finish;
pub use options::{Sampling, Server};
pub(crate) use reasoning::Visible;
pub(crate) use reply_cache::{CachedReply, Replies, ReplyCache};
use reqwest::Url;
pub(crate) use secrets::recorded;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::VariantNames;

use crate::base::choice::choice;
use crate::base::error::{Location, Result};

choice! {
    pub(crate) enum Provider {
        Openai,
        OpenaiResponses,
        OpenaiCompletions,
        Anthropic,
        Gemini,
    }
}

choice! {
    pub(crate) enum Role {
        System,
        User,
        Assistant,
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Turn {
    pub role: Role,
    pub content: String,
}

impl Turn {
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self { role, content: content.into() }
    }
}

/// An image as the providers take one. Its bytes are never changed.
pub(crate) struct Image {
    pub media_type: &'static str,
    pub base64: String,
}

impl Image {
    fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

#[derive(Default)]
pub(crate) struct Question {
    /// Empty for none.
    pub system: String,
    /// The user's and the model's turns before the prompt.
    pub history: Vec<Turn>,
    pub prompt: String,
    pub images: Vec<Image>,
    /// Whether the images come with the user's first turn, and not with the prompt.
    pub image_first: bool,
    /// Which repeat of the question this is, from 0. It is added to the sampling seed.
    pub run: u32,
}

impl Question {
    /// The history and then the prompt, each with the images that come there.
    fn turns(&self) -> impl Iterator<Item = (Role, &str, &[Image])> {
        let first = self.history.iter().position(|turn| turn.role == Role::User).filter(|_| self.image_first);
        let pictured = first.unwrap_or(self.history.len());
        let turns = self.history.iter().map(|turn| (turn.role, &*turn.content)).chain([(Role::User, &*self.prompt)]);
        turns
            .enumerate()
            .map(move |(at, (role, text))| (role, text, if at == pictured { &self.images[..] } else { &[] }))
    }

    /// The turns as Anthropic's API and OpenAI's Responses take them. An earlier turn with no image is a plain text.
    /// Any other is a part for each image, and then a part of the type `text_type`.
    fn turns_in_parts(&self, text_type: &str, image_part: impl Fn(&Image) -> Value) -> Value {
        let turns = self.turns().enumerate().map(|(at, (role, text, images))| {
            let is_plain = images.is_empty() && at < self.history.len();
            let parts = images.iter().map(&image_part).chain([json!({"type": text_type, "text": text})]);
            let content: Value = if is_plain { text.into() } else { parts.collect() };
            json!({"role": role, "content": content})
        });
        turns.collect()
    }
}

/// A model and how it is sampled. Only what is set is sent.
#[derive(Clone, Serialize)]
pub(crate) struct Model {
    pub provider: Provider,
    pub name: String,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub max_tokens: Option<u32>,
    pub seed: Option<u32>,
    /// Set in the request's body last, by dotted path. A null removes the field.
    pub fields: BTreeMap<String, Value>,
}

/// What a model said.
#[derive(Clone, Default)]
pub(crate) struct Answer {
    pub text: String,
    /// The provider's reason, if its content filter stopped the reply. `text` may hold what came before that.
    pub blocked: Option<String>,
    /// Whether the token limit ended it, or the model reasoned and never began its answer.
    pub truncated: bool,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

impl Answer {
    /// `None` if `finish_reason` reports a server failure. `reasoned` says that the reply held reasoning in a field
    /// other than `text`.
    pub fn new(text: String, finish_reason: &str, reasoned: bool) -> Option<Self> {
        let finish = Finish::of(finish_reason);
        let only_reasoning = (reasoned && text.trim().is_empty()) || Visible::of(&text).is_only_reasoning();
        (finish != Finish::Failure).then(|| Self {
            text,
            blocked: (finish == Finish::Filter).then(|| finish_reason.to_owned()),
            truncated: finish == Finish::Limit || (finish == Finish::Complete && only_reasoning),
            ..Self::default()
        })
    }
}

/// One API's wire format.
trait Api: Sync {
    fn defaults(&self) -> ApiDefaults;
    /// The path to append to `base`, which is the base URL's path without a trailing slash.
    fn path(&self, base: &str, model: &Model) -> String;
    fn headers(&self, key: Option<&str>, model: &Model) -> Vec<(&'static str, String)>;
    /// The request's body. The caller removes its null fields.
    fn request(&self, model: &Model, question: &Question, limit_name: &'static str) -> Value;
    /// The field names that the server at `url` may use for the token limit, likeliest first.
    fn limit_names(&self, url: &Url) -> &'static [&'static str];
    /// Parses a reply's body. `None` if it holds no answer in this API's format.
    fn answer(&self, reply: &Value) -> Option<Answer>;
}

/// The provider's official URL, and the environment variables that its SDK reads.
struct ApiDefaults {
    url: &'static str,
    url_variable: &'static str,
    key_variables: &'static [&'static str],
}

impl Provider {
    /// Splits `PROVIDER:NAME`. The name may hold colons, as Ollama's do.
    fn split(model: &str, asked_at: &Location) -> Result<(Self, String)> {
        let (provider, name) = model.split_once(':').unwrap_or(("", model));
        let provider = provider.trim().to_lowercase().parse().ok().filter(|_| !name.trim().is_empty());
        provider.map(|provider| (provider, name.trim().to_owned())).ok_or_else(|| {
            asked_at.error(
                format_args!("`{model}` is not PROVIDER:NAME, with one of {}", Self::VARIANTS.join(", ")),
                "for vLLM, Ollama or llama.cpp, use openai:NAME with <option base_url>",
            )
        })
    }

    fn api(self) -> &'static dyn Api {
        match self {
            Self::Openai => &openai::OpenAi,
            Self::OpenaiResponses => &responses::Responses,
            Self::OpenaiCompletions => &completions::Completions,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
        }
    }

    pub fn takes_seed(self) -> bool {
        !matches!(self, Self::Anthropic | Self::OpenaiResponses)
    }

    pub fn takes_images(self) -> bool {
        self != Self::OpenaiCompletions
    }
}

impl Model {
    /// The limit that is sent, if any is.
    pub fn token_limit(&self) -> Option<u32> {
        self.max_tokens.or(match self.provider {
            Provider::Anthropic => Some(anthropic::DEFAULT_MAX_TOKENS),
            Provider::OpenaiCompletions => Some(completions::DEFAULT_MAX_TOKENS),
            _ => None,
        })
    }

    fn seed_for(&self, question: &Question) -> Option<u64> {
        self.seed.map(|seed| u64::from(seed) + u64::from(question.run))
    }
}

/// The `text` of each of `parts` that `keep` accepts, joined.
fn join_text_parts(parts: &Value, keep: impl Fn(&Value) -> bool) -> String {
    parts.as_array().into_iter().flatten().filter(|part| keep(part)).filter_map(|part| part["text"].as_str()).collect()
}

fn has_part(parts: &Value, test: impl Fn(&Value) -> bool) -> bool {
    parts.as_array().is_some_and(|parts| parts.iter().any(test))
}

/// The sum of the token counts under `keys`; `None` if `usage` has none of them.
fn sum_tokens(usage: &Value, keys: &[&str]) -> Option<u64> {
    keys.iter().filter_map(|key| usage[key].as_u64()).reduce(u64::saturating_add)
}

/// Each outermost JSON object in a reply, with its text. Models fence their JSON, or write sentences around it.
pub(crate) fn objects(reply: &str) -> impl Iterator<Item = (Value, &str)> {
    let mut rest = reply;
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find('{')?..];
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            let Some(Ok(object)) = values.next() else {
                rest = &rest[1..];
                continue;
            };
            let (text, after) = rest.split_at(values.byte_offset());
            rest = after;
            return Some((object, text));
        }
    })
}
