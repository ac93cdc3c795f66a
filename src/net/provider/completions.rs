//! OpenAI's plain Completions, for base models that have no chat template. vLLM and llama.cpp speak it too.

use reqwest::Url;
use serde_json::{Value, json};

use super::openai::{OpenAi, path_to};
use super::{Answer, Api, ApiDefaults, Model, Question, Role, sum_tokens};

/// Servers stop after 16 tokens unless they are told otherwise, and a base model seldom stops by itself.
pub(super) const DEFAULT_MAX_TOKENS: u32 = 256;

pub(super) struct Completions;

impl Api for Completions {
    fn defaults(&self) -> ApiDefaults {
        OpenAi.defaults()
    }

    fn path(&self, base: &str, _: &Model) -> String {
        path_to("/completions", base)
    }

    fn headers(&self, key: Option<&str>, model: &Model) -> Vec<(&'static str, String)> {
        OpenAi.headers(key, model)
    }

    fn request(&self, model: &Model, question: &Question, limit_name: &'static str) -> Value {
        json!({
            "model": model.name,
            "prompt": plain_text(question),
            limit_name: model.token_limit(),
            "temperature": model.temperature,
            "top_p": model.top_p,
            "seed": model.seed_for(question),
        })
    }

    fn limit_names(&self, _: &Url) -> &'static [&'static str] {
        &["max_tokens"]
    }

    fn answer(&self, reply: &Value) -> Option<Answer> {
        let choice = &reply["choices"][0];
        let answer =
            Answer::new(choice["text"].as_str()?.to_owned(), choice["finish_reason"].as_str().unwrap_or(""), false)?;
        Some(Answer {
            input_tokens: sum_tokens(&reply["usage"], &["prompt_tokens"]),
            output_tokens: sum_tokens(&reply["usage"], &["completion_tokens"]),
            ..answer
        })
    }
}

/// The prompt as it is, after any system prompt. Only a conversation has its speakers named.
fn plain_text(question: &Question) -> String {
    let mut paragraphs = Vec::new();
    if !question.system.is_empty() {
        paragraphs.push(question.system.clone());
    }
    if question.history.is_empty() {
        paragraphs.push(question.prompt.clone());
    } else {
        let speaker = |role: Role| if role == Role::Assistant { "Assistant" } else { "User" };
        paragraphs.extend(question.history.iter().map(|turn| format!("{}: {}", speaker(turn.role), turn.content)));
        paragraphs.extend([format!("User: {}", question.prompt), "Assistant:".to_owned()]);
    }
    paragraphs.join("\n\n")
}
