//! The lines of OpenAI's and Anthropic's batch files: a request, and its result.

use serde_json::{Value, json};
use strum::VariantArray;

use super::fault::has_filter_code;
use super::{Answer, Provider};

/// What one provider's batch API takes.
pub(crate) struct BatchFormat {
    /// OpenAI's name for the endpoint. Anthropic has only one.
    endpoint: Option<&'static str>,
    /// The limits of one batch.
    pub most_requests: usize,
    pub most_bytes: usize,
}

impl BatchFormat {
    /// `None` if we cannot write the provider's batches.
    pub fn of(provider: Provider) -> Option<Self> {
        let openai = |endpoint| Self { endpoint: Some(endpoint), most_requests: 50_000, most_bytes: 200_000_000 };
        match provider {
            Provider::Openai => Some(openai("/v1/chat/completions")),
            Provider::OpenaiResponses => Some(openai("/v1/responses")),
            Provider::OpenaiCompletions => Some(openai("/v1/completions")),
            // Its limit is 256 MB, but the SDK writes the requests out again, with escapes.
            Provider::Anthropic => Some(Self { endpoint: None, most_requests: 100_000, most_bytes: 200_000_000 }),
            Provider::Gemini => None,
        }
    }

    pub fn line(&self, custom_id: &str, body: Value) -> Value {
        match self.endpoint {
            Some(url) => json!({"custom_id": custom_id, "method": "POST", "url": url, "body": body}),
            None => json!({"custom_id": custom_id, "params": body}),
        }
    }
}

/// A line of a file of results, or of OpenAI's file of errors.
pub(crate) struct BatchResult {
    /// As the provider names it. An error names none.
    pub model: Option<String>,
    /// `None` if the request failed, expired or was cancelled.
    pub answer: Option<Answer>,
}

impl BatchResult {
    /// `None` if `line` is no result.
    pub fn of(line: &Value) -> Option<Self> {
        let (response, result) = (&line["response"], &line["result"]);
        let body = match result["type"].as_str() {
            Some("succeeded") => &result["message"],
            Some(_) => &result["error"],
            None if response.get("status_code").is_some() => &response["body"],
            None if response.is_null() && line["error"].is_object() => line,
            None => return None,
        };
        let is_error = response["status_code"].as_u64().is_some_and(|status| status >= 300);
        let answer = Provider::VARIANTS.iter().find_map(|provider| provider.api().answer(body)).filter(|_| !is_error);
        let blocked = || has_filter_code(body).then(|| Answer { blocked: Some(String::new()), ..Answer::default() });
        Some(Self { model: body["model"].as_str().map(str::to_owned), answer: answer.or_else(blocked) })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_completion_that_the_limit_ended_keeps_its_text() {
        let body = json!({"choices": [{"text": "It is 42", "finish_reason": "length"}]});
        let answer = BatchResult::of(&json!({"response": {"status_code": 200, "body": body}})).unwrap().answer.unwrap();
        assert_eq!((answer.text.as_str(), answer.truncated), ("It is 42", true));
    }
}
