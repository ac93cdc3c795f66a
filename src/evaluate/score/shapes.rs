//! Finds the model's own words in what other tools save as a response: a chat message, an API's whole reply, content
//! parts, or a list of samples.

use regex::Captures;
use serde_json::Value;

use crate::base::text::{clipped, regex};
use crate::dataset::table;
use crate::net::provider::Finish;

/// The keys under which APIs and libraries put what was generated, outermost first.
const CONTENT_KEYS: [&str; 16] = [
    "body",
    "choices",
    "candidates",
    "outputs",
    "message",
    "messages",
    "output",
    "generated_text",
    "content",
    "parts",
    "text",
    "output_text",
    "response",
    "completion",
    "value",
    "refusal",
];
const FINISH_POINTERS: [&str; 7] = [
    "/finish_reason",
    "/finishReason",
    "/stop_reason",
    "/done_reason",
    "/incomplete_details/reason",
    "/response_metadata/finish_reason",
    "/response_metadata/stop_reason",
];
pub(super) const REASONING_KEYS: [&str; 3] = ["reasoning_content", "reasoning", "thinking"];

/// One generation.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Sample {
    pub text: String,
    pub finish: Finish,
    /// Whether reasoning came apart from the text.
    pub reasoned: bool,
    /// Whether the text was a null, and not an empty text.
    pub is_null: bool,
}

impl Sample {
    pub fn of_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn failed() -> Self {
        Self { finish: Finish::Failure, ..Self::default() }
    }
}

/// At least one sample, or else what is wrong with `value`.
pub(super) fn samples(value: &Value) -> Result<Vec<Sample>, String> {
    match value {
        Value::Null => Ok(vec![Sample::failed()]),
        Value::String(text) => Ok(vec![Sample::of_text(text)]),
        Value::Array(entries) => of_list(entries),
        Value::Object(_) => of_object(value),
        other => Ok(vec![Sample::of_text(other.to_string())]),
    }
}

fn of_list(entries: &[Value]) -> Result<Vec<Sample>, String> {
    if entries.is_empty() {
        return Ok(vec![Sample::failed()]);
    }
    if entries.iter().all(Value::is_number) {
        return Ok(vec![Sample::of_text(Value::from(entries).to_string())]);
    }
    let is_other_speaker = |turn: &Value| {
        turn["role"]
            .as_str()
            .or(turn["from"].as_str())
            .is_some_and(|role| !["assistant", "model", "gpt"].contains(&role))
    };
    // Of a conversation, only what follows the last question is the response.
    if let Some(question) = entries.iter().rposition(is_other_speaker) {
        return match &entries[question + 1..] {
            [] => Ok(vec![Sample::failed()]),
            turns => Ok(vec![of_parts(turns)?]),
        };
    }
    if entries.iter().any(is_part) {
        return Ok(vec![of_parts(entries)?]);
    }
    Ok(entries.iter().map(samples).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// A piece of one message, and not a message or a choice of its own.
fn is_part(entry: &Value) -> bool {
    let is_whole = ["role", "index", "finish_reason", "message"].iter().any(|key| !entry[key].is_null());
    let is_typed = entry["type"].as_str().is_some_and(|kind| !["ai", "message"].contains(&kind));
    !is_whole && (is_typed || entry["text"].is_string())
}

fn of_parts(parts: &[Value]) -> Result<Sample, String> {
    let mut whole = Sample::default();
    for part in parts {
        let kind = part["type"].as_str().unwrap_or("");
        if part["thought"] == true || kind.contains("think") || kind.contains("reasoning") {
            whole.reasoned = true;
        } else if part.is_string() || CONTENT_KEYS.iter().any(|key| !part[key].is_null()) {
            for sample in samples(part)? {
                whole.text += &sample.text;
                whole.reasoned |= sample.reasoned;
                whole.finish = sample.finish;
            }
        }
    }
    Ok(whole)
}

fn of_object(object: &Value) -> Result<Vec<Sample>, String> {
    let finish = FINISH_POINTERS.iter().find_map(|pointer| object.pointer(pointer)?.as_str()).map(Finish::of);
    let finish = object["promptFeedback"]["blockReason"].as_str().map(|_| Finish::Filter).or(finish);
    let reasoned = REASONING_KEYS.iter().any(|key| is_filled(&object[key]));
    if is_filled(&object["error"]) {
        return Ok(vec![Sample::failed()]);
    }
    let is_message = finish.is_some() || CONTENT_KEYS.iter().chain(&["role"]).any(|key| object.get(key).is_some());
    let mut found = match CONTENT_KEYS.iter().map(|key| &object[key]).find(|content| is_filled(content)) {
        Some(content) => samples(content)?,
        None if is_message => {
            let is_null = finish.is_none() && CONTENT_KEYS.iter().all(|key| object[key].is_null());
            vec![Sample { is_null, ..Sample::default() }]
        }
        None => {
            return Err(format!("the response is an object with no text in it: {}", clipped(&object.to_string(), 80)));
        }
    };
    for sample in &mut found {
        sample.reasoned |= reasoned;
        sample.is_null &= finish.is_none();
        if sample.finish == Finish::Complete {
            sample.finish = finish.unwrap_or_default();
        }
    }
    Ok(found)
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(_) => true,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(entries) => !entries.is_empty(),
        Value::Object(entries) => entries.values().any(is_filled),
    }
}

/// The list or object that a cell of text spells, as JSON or as Python prints one.
pub(super) fn parse(cell: &str) -> Option<Value> {
    if !cell.starts_with(['[', '{']) {
        return None;
    }
    let numpy_array = || Some(table::entries(cell)).filter(|entries| entries.len() > 1).map(Value::from);
    serde_json::from_str(cell).or_else(|_| serde_json::from_str(&python_as_json(cell))).ok().or_else(numpy_array)
}

fn python_as_json(literal: &str) -> String {
    let token = regex!(r#"(?s)'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|\b(?:None|True|False)\b"#);
    let escape = |found: &Captures<'_>| match &found[0] {
        "\"" => "\\\"".to_owned(),
        r"\'" => "'".to_owned(),
        r"\x" => r"\u00".to_owned(),
        other => other.to_owned(),
    };
    let as_json = |found: &Captures<'_>| match found.get(1).or(found.get(2)) {
        Some(text) => format!("\"{}\"", regex!(r#"(?s)\\.|""#).replace_all(text.as_str(), escape)),
        None => found[0].replace("None", "null").to_lowercase(),
    };
    token.replace_all(literal, as_json).into_owned()
}

/// Whether `value` can only be a tool's wrapping, and not JSON that the model wrote as its answer.
pub(super) fn is_wrapping(value: &Value) -> bool {
    match value {
        Value::Array(entries) => {
            let is_text_part =
                |entry: &Value| entry["text"].is_string() && (entry["type"] == "text" || entry["thought"] == true);
            entries.iter().any(|entry| is_wrapping(entry) || is_text_part(entry))
        }
        _ => {
            ["assistant", "model"].iter().any(|role| value["role"] == *role)
                || value["choices"][0].get("finish_reason").or(value["choices"][0].get("message")).is_some()
                || value["candidates"][0].get("content").is_some()
                || value.get("generated_text").is_some()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn texts(value: &Value) -> Vec<String> {
        samples(value).unwrap().into_iter().map(|sample| sample.text).collect()
    }

    #[test]
    fn only_the_visible_text_of_each_wrapping_is_read() {
        let message = json!({"role": "assistant", "content": "No.", "reasoning_content": "42"});
        for value in [
            message.clone(),
            json!({"role": "assistant", "content": null, "refusal": "No."}),
            json!([{"type": "thinking", "thinking": "42"}, {"type": "text", "text": "N"}, {"type": "text", "text": "o."}]),
            json!({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "error": null}),
            json!({"candidates": [{"content": {"role": "model", "parts": [{"text": "42", "thought": true}, {"text": "No."}]}}]}),
            json!({"text": {"format": {"type": "text"}}, "output": [
                {"type": "reasoning", "summary": [{"text": "42"}]},
                {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "No."}]},
            ]}),
            json!([{"generated_text": [{"role": "user", "content": "Is it 42?"}, message]}]),
            json!([{"from": "human", "value": "Is it 42?"}, {"from": "gpt", "value": "No."}]),
            json!({"message": {"role": "assistant", "content": "No.", "thinking": "42"}, "done_reason": "stop"}),
        ] {
            assert_eq!(texts(&value), ["No."], "{value}");
        }
    }

    #[test]
    fn each_sample_or_choice_stands_apart() {
        let message = |text: &str| json!({"type": "message", "role": "assistant", "content": text});
        for value in [
            json!(["a", "b"]),
            json!([["a", "b"]]),
            json!([message("a"), message("b")]),
            json!({"choices": [{"index": 0, "text": "a"}, {"index": 1, "text": "b"}]}),
        ] {
            assert_eq!(texts(&value), ["a", "b"], "{value}");
        }
        assert_eq!(texts(&json!([9, 1, 2])), ["[9,1,2]"]);
    }

    #[test]
    fn cuts_blocks_and_failures_keep_their_cause() {
        for (value, finish) in [
            (json!({"content": [{"type": "thinking", "thinking": "42"}], "stop_reason": "max_tokens"}), Finish::Limit),
            (json!({"candidates": [{"finishReason": "SPII"}]}), Finish::Filter),
            (json!({"promptFeedback": {"blockReason": "OTHER"}}), Finish::Filter),
            (json!({"text": "", "finish_reason": "FinishReason.MAX_TOKENS"}), Finish::Limit),
            (json!({"error": {"message": "overloaded"}}), Finish::Failure),
            (json!([{"role": "user", "content": "Is it 42?"}]), Finish::Failure),
        ] {
            assert_eq!(samples(&value).unwrap()[0].finish, finish, "{value}");
        }
        assert!(samples(&json!({"verdict": "No."})).unwrap_err().contains("no text"));
    }

    #[test]
    fn pythons_spelling_is_read() {
        let cell = r#"{'role': 'assistant', 'content': "I can't say \"None\".", 'tools': None, 'x': 'it\'s "b"\xa0'}"#;
        let expected =
            json!({"role": "assistant", "content": "I can't say \"None\".", "tools": null, "x": "it's \"b\"\u{a0}"});
        assert_eq!(parse(cell), Some(expected));
        assert_eq!(parse("['a' 'b']"), Some(json!(["a", "b"])));
        assert_eq!(parse("[REDACTED]"), None);
    }
}
