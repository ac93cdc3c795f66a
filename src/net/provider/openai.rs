//! OpenAI's Chat Completions, which vLLM, Ollama and llama.cpp speak too.

use reqwest::Url;
use serde_json::{Value, json};

use super::{Answer, Api, ApiDefaults, Model, Question, has_part, join_text_parts, sum_tokens};

/// The first of Azure's dated API versions that knows `max_completion_tokens`.
const AZURE_NEW_LIMIT_SINCE: &str = "2024-09-01";

pub(super) struct OpenAi;

/// What to add to the path `base`, so that it ends in `endpoint`.
pub(super) fn path_to(endpoint: &str, base: &str) -> String {
    match base {
        "" => format!("/v1{endpoint}"),
        _ if base.ends_with(endpoint) => String::new(),
        _ => endpoint.to_owned(),
    }
}

impl Api for OpenAi {
    fn defaults(&self) -> ApiDefaults {
        ApiDefaults {
            url: "https://api.openai.com/v1",
            url_variable: "OPENAI_BASE_URL",
            key_variables: &["OPENAI_API_KEY"],
        }
    }

    fn path(&self, base: &str, _: &Model) -> String {
        path_to("/chat/completions", base)
    }

    fn headers(&self, key: Option<&str>, _: &Model) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    fn request(&self, model: &Model, question: &Question, limit_name: &'static str) -> Value {
        let turns = question.turns().map(|(role, text, images)| {
            let parts = images.iter().map(|image| json!({"type": "image_url", "image_url": {"url": image.data_url()}}));
            let parts = parts.chain([json!({"type": "text", "text": text})]);
            let content: Value = if images.is_empty() { text.into() } else { parts.collect() };
            json!({"role": role, "content": content})
        });
        let system = (!question.system.is_empty()).then(|| json!({"role": "system", "content": question.system}));
        let messages: Value = system.into_iter().chain(turns).collect();
        json!({
            "model": model.name,
            "messages": messages,
            limit_name: model.max_tokens,
            "temperature": model.temperature,
            "top_p": model.top_p,
            "seed": model.seed_for(question),
        })
    }

    /// OpenAI's newer models reject `max_tokens`, on Azure too, while many other servers accept only that name.
    fn limit_names(&self, url: &Url) -> &'static [&'static str] {
        let host = url.host_str().unwrap_or("");
        let is_azure = host.contains(".azure.")
            || ["/openai/deployments/", "/openai/v1/"].iter().any(|path| url.path().contains(path));
        let is_old =
            url.query_pairs().any(|(name, version)| name == "api-version" && *version < *AZURE_NEW_LIMIT_SINCE);
        if host.ends_with("api.openai.com") || (is_azure && !is_old) {
            &["max_completion_tokens", "max_tokens"]
        } else {
            &["max_tokens", "max_completion_tokens"]
        }
    }

    fn answer(&self, reply: &Value) -> Option<Answer> {
        let choice = &reply["choices"][0];
        let message = &choice["message"];
        if choice["text"].is_string() && !message.is_object() {
            // This is a reply of the Completions API.
            return None;
        }
        let content = &message["content"];
        let text =
            content.as_str().map_or_else(|| join_text_parts(content, |part| part["type"] == "text"), str::to_owned);
        let reasoned = ["reasoning_content", "reasoning"].iter().any(|key| message[key].as_str() > Some(""))
            || has_part(content, |part| part["type"] == "thinking");
        let text = text + message["refusal"].as_str().unwrap_or("");
        let answer = Answer::new(text, choice["finish_reason"].as_str().unwrap_or(""), reasoned)?;
        (message.is_object() || answer.blocked.is_some() || answer.truncated).then(|| Answer {
            input_tokens: sum_tokens(&reply["usage"], &["prompt_tokens"]),
            output_tokens: sum_tokens(&reply["usage"], &["completion_tokens"]),
            ..answer
        })
    }
}
