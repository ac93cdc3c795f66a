//! OpenAI's Responses API.

use reqwest::Url;
use serde_json::{Value, json};

use super::fault::has_filter_code;
use super::openai::{OpenAi, path_to};
use super::{Answer, Api, ApiDefaults, Finish, Model, Question, has_part, sum_tokens};

pub(super) struct Responses;

impl Api for Responses {
    fn defaults(&self) -> ApiDefaults {
        OpenAi.defaults()
    }

    fn path(&self, base: &str, _: &Model) -> String {
        path_to("/responses", base)
    }

    fn headers(&self, key: Option<&str>, model: &Model) -> Vec<(&'static str, String)> {
        OpenAi.headers(key, model)
    }

    fn request(&self, model: &Model, question: &Question, limit_name: &'static str) -> Value {
        let turns = question.turns_in_parts("input_text", |image| {
            let url = image.data_url();
            json!({"type": "input_image", "image_url": url, "detail": "auto"})
        });
        json!({
            "model": model.name,
            "instructions": Some(&question.system).filter(|system| !system.is_empty()),
            "input": turns,
            limit_name: model.max_tokens,
            "temperature": model.temperature,
            "top_p": model.top_p,
            // Unlike the other APIs, this one keeps what it is sent unless it is told not to.
            "store": false,
        })
    }

    fn limit_names(&self, _: &Url) -> &'static [&'static str] {
        &["max_output_tokens"]
    }

    fn answer(&self, reply: &Value) -> Option<Answer> {
        let output = &reply["output"];
        let messages = output.as_array()?.iter().filter(|entry| entry["type"] == "message");
        let parts = messages.filter_map(|message| message["content"].as_array()).flatten();
        let text = parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())).collect();
        let reason = reply["incomplete_details"]["reason"].as_str().unwrap_or("");
        let finish_reason = match reply["status"].as_str() {
            None | Some("completed") => "stop",
            Some("incomplete") if Finish::of(reason) == Finish::Complete => "length",
            Some("incomplete") => reason,
            Some("failed") if has_filter_code(reply) => "content_filter",
            Some(_) => return None,
        };
        Some(Answer {
            input_tokens: sum_tokens(&reply["usage"], &["input_tokens"]),
            output_tokens: sum_tokens(&reply["usage"], &["output_tokens"]),
            ..Answer::new(text, finish_reason, has_part(output, |entry| entry["type"] == "reasoning"))?
        })
    }
}
