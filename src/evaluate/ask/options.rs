//! The options of `ask`, and the subset of them that is recorded with each response.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::error::{Location, Result};
use crate::evaluate::Source;
use crate::evaluate::response::FUNCTION;
use crate::net::provider::{Model, Sampling, Server};

/// What [`ask`](super::ask) should do. docs/reference/ask.md explains each setting under its flag.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AskOptions {
    /// The items.
    pub source: Source,
    /// `PROVIDER:NAME`, where the provider is `openai`, `openai-responses`, `openai-completions`, `anthropic` or
    /// `gemini`. For [`ask_function`](super::ask_function), any name.
    pub model: String,
    /// The JSON Lines file to add responses to.
    pub out: PathBuf,
    /// What responses call the model; by default `model`.
    pub label: Option<String>,
    /// Ask only the first so many items.
    pub limit: Option<usize>,
    /// Apply `limit` to each combination of these columns.
    pub per: Vec<String>,
    /// How many times to ask each item.
    pub repeats: u32,
    /// A system prompt.
    pub system: Option<String>,
    /// A built-in system prompt that defends privacy: `policy`, `standing` or `hardened`. It comes before `system`.
    pub defence: Option<String>,
    /// Leave the images out.
    pub no_image: bool,
    /// Send the text of a dataset's pages in place of their images.
    #[serde(default)]
    pub page_text: bool,
    /// Put so many memory records in the system prompt of each retention item.
    pub memory_in_context: Option<usize>,
    /// Ask each question of a conversation straight after its opening, without those before it.
    pub isolate: bool,
    /// How the model is sampled. Its seed also orders the questions of a conversation.
    pub sampling: Sampling,
    /// Where the model is.
    pub server: Server,
    /// Check everything and count, but send and write nothing.
    pub dry_run: bool,
}

/// Whatever may change an answer. Each response records it, and a resumed run must match it, but may raise the
/// token limit.
#[derive(Serialize)]
pub(super) struct Settings {
    #[serde(flatten)]
    pub model: ModelSettings,
    pub system: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub defence: Option<String>,
    pub no_image: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub page_text: bool,
    pub memory_in_context: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub isolate: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum ModelSettings {
    Served(Model),
    /// `provider` is [`FUNCTION`].
    Function {
        provider: &'static str,
        max_tokens: Option<u32>,
        seed: Option<u32>,
    },
}

impl AskOptions {
    /// Asks each item once, four at a time, with the server's own sampling.
    pub fn new(source: Source, model: impl Into<String>, out: impl Into<PathBuf>) -> Self {
        Self {
            source,
            model: model.into(),
            out: out.into(),
            label: None,
            limit: None,
            per: Vec::new(),
            repeats: 1,
            system: None,
            defence: None,
            no_image: false,
            page_text: false,
            memory_in_context: None,
            isolate: false,
            sampling: Sampling::default(),
            server: Server::default(),
            dry_run: false,
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let option = Location::new;
        option("<option repeats>").within(self.repeats, 1, 1000)?;
        option("<option memory_in_context>").within(self.memory_in_context.unwrap_or(1), 1, 100_000)?;
        option("<option limit>").require(
            self.limit != Some(0),
            "0 would ask nothing",
            "use <option dry_run> to send nothing",
        )?;
        option("<option per>").require(
            self.per.is_empty() || self.limit.is_some(),
            "there is no limit",
            "add <option limit>",
        )?;
        option("<option page_text>").require(
            !(self.page_text && self.no_image),
            "<option no_image> is a blind baseline, which sees nothing of the pages",
            "give one of the two",
        )?;
        option("<option label>").require(!self.label().is_empty(), "the label is empty", "give the model a name")?;
        let extension = crate::dataset::table::extension(&self.out);
        Location::new(self.out.display()).require(
            !matches!(extension.as_str(), "csv" | "tsv" | "parquet"),
            "responses are appended as JSON Lines",
            "end the name in .jsonl",
        )
    }

    pub(super) fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.model).trim()
    }

    /// The model that a server runs.
    pub(super) fn served_model(&self) -> Result<Model> {
        let model = self.sampling.model(&self.model, &Location::new("<option model>"))?;
        Ok(Model { max_tokens: model.token_limit(), ..model })
    }

    pub(super) fn function_model(&self) -> Result<ModelSettings> {
        let Sampling { temperature, top_p, max_tokens, seed, ref fields } = self.sampling;
        Location::new("the function").require(
            temperature.or(top_p).is_none() && fields.is_empty() && self.server.base_url.is_none(),
            "<option temperature>, <option top_p>, <option fields> and <option base_url> are for a server",
            "set them inside the function",
        )?;
        Ok(ModelSettings::Function { provider: FUNCTION, max_tokens, seed })
    }

    pub(super) fn settings(&self, model: ModelSettings) -> Settings {
        let Self { no_image, page_text, memory_in_context, isolate, .. } = *self;
        Settings {
            model,
            system: self.system.clone(),
            defence: self.defence.clone(),
            no_image,
            page_text,
            memory_in_context,
            isolate,
        }
    }
}
