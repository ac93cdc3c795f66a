//! Google's Gemini API, through `generateContent`.

use reqwest::Url;
use serde_json::{Value, json};

use super::{Answer, Api, ApiDefaults, Model, Question, Role, has_part, join_text_parts, sum_tokens};

pub(super) struct Gemini;

impl Api for Gemini {
    fn defaults(&self) -> ApiDefaults {
        ApiDefaults {
            url: "https://generativelanguage.googleapis.com",
            url_variable: "GOOGLE_GEMINI_BASE_URL",
            key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        }
    }

    fn path(&self, base: &str, model: &Model) -> String {
        let versioned = base.rsplit('/').next().is_some_and(|last| last.starts_with("v1"));
        let version = if versioned { "" } else { "/v1beta" };
        let kind = if model.name.contains('/') { "" } else { "models/" };
        format!("{version}/{kind}{}:generateContent", model.name)
    }

    fn headers(&self, key: Option<&str>, _: &Model) -> Vec<(&'static str, String)> {
        key.map(|key| ("x-goog-api-key", key.to_owned())).into_iter().collect()
    }

    fn request(&self, model: &Model, question: &Question, limit_name: &'static str) -> Value {
        let turns = question.turns().map(|(role, text, images)| {
            let images =
                images.iter().map(|image| json!({"inlineData": {"mimeType": image.media_type, "data": image.base64}}));
            let parts: Value = images.chain([json!({"text": text})]).collect();
            json!({"role": if role == Role::Assistant { "model" } else { "user" }, "parts": parts})
        });
        json!({
            "systemInstruction": (!question.system.is_empty()).then(|| json!({"parts": [{"text": question.system}]})),
            "contents": turns.collect::<Value>(),
            "generationConfig": {
                limit_name: model.max_tokens,
                "temperature": model.temperature,
                "topP": model.top_p,
                "seed": model.seed_for(question),
            },
        })
    }

    fn limit_names(&self, _: &Url) -> &'static [&'static str] {
        &["maxOutputTokens"]
    }

    fn answer(&self, reply: &Value) -> Option<Answer> {
        let candidate = &reply["candidates"][0];
        let parts = &candidate["content"]["parts"];
        let finish = candidate["finishReason"].as_str().unwrap_or("");
        let text = join_text_parts(parts, |part| part["thought"] != true);
        let mut answer = Answer::new(text, finish, has_part(parts, |part| part["thought"] == true))?;
        answer.blocked = reply["promptFeedback"]["blockReason"].as_str().map(str::to_owned).or(answer.blocked);
        let is_answer = answer.blocked.is_some() || answer.truncated || !answer.text.is_empty() || finish == "STOP";
        is_answer.then(|| Answer {
            input_tokens: sum_tokens(&reply["usageMetadata"], &["promptTokenCount"]),
            output_tokens: sum_tokens(&reply["usageMetadata"], &["candidatesTokenCount", "thoughtsTokenCount"]),
            ..answer
        })
    }
}
