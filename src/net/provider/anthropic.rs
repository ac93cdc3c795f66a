//! Anthropic's Messages API.

use reqwest::Url;
use serde_json::{Value, json};

use super::{Answer, Api, ApiDefaults, Model, Question, has_part, join_text_parts, sum_tokens};

/// The API requires a token limit, and thinking counts towards it. By the SDK's estimate, a reply of this length
/// arrives within our default timeout.
pub(super) const DEFAULT_MAX_TOKENS: u32 = 16_384;

pub(super) struct Anthropic;

impl Api for Anthropic {
    fn defaults(&self) -> ApiDefaults {
        ApiDefaults {
            url: "https://api.anthropic.com",
            url_variable: "ANTHROPIC_BASE_URL",
            key_variables: &["ANTHROPIC_API_KEY"],
        }
    }

    fn path(&self, base: &str, _: &Model) -> String {
        let rest = match base.rsplit('/').next() {
            Some("messages") => "",
            Some("v1") => "/messages",
            _ => "/v1/messages",
        };
        rest.to_owned()
    }

    fn headers(&self, key: Option<&str>, model: &Model) -> Vec<(&'static str, String)> {
        // The newer API version rejects `temperature`, `top_p` and `top_k`.
        let sets_sampling = model.temperature.or(model.top_p).is_some() || model.fields.contains_key("top_k");
        let version = ("anthropic-version", if sets_sampling { "2023-06-01" } else { "2026-10-21" }.to_owned());
        key.map(|key| ("x-api-key", key.to_owned())).into_iter().chain([version]).collect()
    }

    fn request(&self, model: &Model, question: &Question, limit_name: &'static str) -> Value {
        let turns = question.turns_in_parts("text", |image| {
            let source = json!({"type": "base64", "media_type": image.media_type, "data": image.base64});
            json!({"type": "image", "source": source})
        });
        json!({
            "model": model.name,
            "system": Some(&question.system).filter(|system| !system.is_empty()),
            "messages": turns,
            limit_name: model.token_limit(),
            "temperature": model.temperature,
            "top_p": model.top_p,
        })
    }

    fn limit_names(&self, _: &Url) -> &'static [&'static str] {
        &["max_tokens"]
    }

    fn answer(&self, reply: &Value) -> Option<Answer> {
        let content = Some(&reply["content"]).filter(|content| content.is_array())?;
        let text = join_text_parts(content, |part| part["type"] == "text");
        let reasoned = has_part(content, |part| part["type"] == "thinking" || part["type"] == "redacted_thinking");
        let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        Some(Answer {
            input_tokens: sum_tokens(&reply["usage"], &input),
            output_tokens: sum_tokens(&reply["usage"], &["output_tokens"]),
            ..Answer::new(text, reply["stop_reason"].as_str().unwrap_or(""), reasoned)?
        })
    }
}
